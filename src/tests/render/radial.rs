//! The radial rule is the classic three-list loop.

use std::collections::BTreeMap;

use fastrand::Rng;

use crate::terrain::grid::MemorySource;
use crate::tests::render::support::*;
use crate::{Camera, LodRule, Selection, Shading};

/// The share of its reach by which a node must be within it for its weight to round above 0.
const FIRST_STEP: f64 = 1.0 / (32.0 * 1024.0);

/// Each node is its corner and its side.
fn three_lists(eye: [f64; 2], range: f64) -> BTreeMap<[u32; 3], ()> {
    let (mut list_a, mut finished) = (vec![[0, 0, 4096]], BTreeMap::new());
    while !list_a.is_empty() {
        let mut list_b = Vec::new();
        for [x, z, side] in list_a {
            let half = side / 2;
            let distance = (f64::from(x + half) - eye[0]).hypot(f64::from(z + half) - eye[1]);
            if side > 128 && distance < range * f64::from(side) {
                list_b.extend(
                    [[x, z], [x + half, z], [x, z + half], [x + half, z + half]]
                        .map(|[x, z]| [x, z, half]),
                );
            } else {
                finished.insert([x, z, side], ());
            }
        }
        list_a = list_b;
    }
    finished
}

#[test]
fn it_picks_the_same_nodes_out_of_1365_in_six_levels() {
    let terrain = bake(&mut MemorySource::new([4097; 2], [1.0; 2], vec![0.0; 4097 * 4097]), 128);
    assert_eq!((terrain.layout().node_count(), terrain.layout().root_level + 1), (1365, 6));
    on_gpu(|context| {
        let (mut headless, mut random) =
            (stage(context, &terrain, Shading::Plain), Rng::with_seed(1));
        for selection in [Selection::Gpu, Selection::Cpu].repeat(5) {
            let [x, z] = [(); 2].map(|()| 4600.0 * random.f64() - 250.0);
            headless.set_camera(Camera::look_at([x, 300.0, z], [0.0; 3], 60.0).unwrap());
            set(&mut headless, |it| {
                (it.rule, it.selection, it.culling) = (LodRule::Radial(0.8), selection, false)
            });
            let node = |patch: &[[f64; 3]]| {
                [patch[0][0], patch[0][2], patch[128][0] - patch[0][0]].map(|m| m as u32)
            };
            let mesh = headless.select_mesh().unwrap();
            let case = format!("from {x}, {z}");
            assert_closed(&mesh, &terrain, &case);
            let nodes = mesh.vertices.chunks(129 * 129).map(|patch| (node(patch), ())).collect();
            let classic =
                [1.0 - FIRST_STEP - TIE, 1.0 + TIE].map(|factor| three_lists([x, z], 0.8 * factor));
            assert_equal_but_for_ties(&nodes, &classic, &case);
        }
        let mut settings = *headless.view.settings();
        settings.rule = LodRule::Radial(0.7);
        assert!(headless.view.set_settings(settings).is_err());
    });
}
