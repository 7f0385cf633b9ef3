//! The grid mesher's selection, with no GPU.

use std::collections::BTreeMap;

use fastrand::Rng;
use glam::DVec3;

use super::*;
use crate::Terrain;
use crate::geom::Address;
use crate::terrain::page_table::{FULL, Page};
use crate::terrain::resident::Resident;
use crate::tests::gpu::mountains;

fn terrain() -> Terrain {
    Terrain::from_heights([400, 300], [16.0, 11.0], mountains([400, 300]).heights_m).unwrap()
}

fn any_params(terrain: &Terrain, max_patches: u32, random: &mut Rng) -> LodParams {
    let lod_eye = DVec3::new(7e3 * random.f64(), 4e3 * random.f64(), 4e3 * random.f64());
    let rules =
        [LodRule::Error(20.0 * random.f64()), LodRule::Distance(2.0), LodRule::Radial(0.85)];
    let from = Viewpoint { lod_eye, focal_px: 300.0, frustum: None };
    LodParams::new(terrain, rules[random.usize(..3)], &from, max_patches)
}

/// The patch over each node of level 0.
fn cover(terrain: &Terrain, patches: &[Patch]) -> BTreeMap<[u32; 2], Patch> {
    let [columns, rows] = terrain.layout().nodes(0);
    let mut cover = BTreeMap::new();
    for patch in patches {
        let level = u32::from(patch.coarseness) / FULL;
        for y in patch.y << level..rows.min((patch.y + 1) << level) {
            for x in patch.x << level..columns.min((patch.x + 1) << level) {
                assert_eq!(cover.insert([x, y], *patch), None, "two patches overlap");
            }
        }
    }
    assert_eq!(cover.len() as u32, columns * rows, "some ground has no patch");
    cover
}

#[test]
fn patches_cover_the_ground_once_and_agree_on_their_edges_under_any_limit_and_fade() {
    let terrain = terrain();
    let mut resident = Resident::whole(&terrain).unwrap();
    let mut random = Rng::with_seed(1);
    let mut selector = Selector::default();
    for limit in [u32::MAX, 40, 300].repeat(20) {
        let tile = Address::new(0, random.u32(..4), random.u32(..3));
        resident.table.set(tile, Page::new(resident.page(tile).slot(), random.u32(..=FULL)));
        selector.select(&any_params(&terrain, limit, &mut random), &resident);
        assert!(selector.patches().len() <= limit as usize);
        let cover = cover(&terrain, selector.patches());
        for (&[x, y], own) in &cover {
            for (axis, beside) in [[x + 1, y], [x, y + 1]].iter().enumerate() {
                if let Some(other) = cover.get(beside).filter(|&other| other != own) {
                    assert_eq!(own.edges[axis][1], other.edges[axis][0], "{own:?} and {other:?}");
                    assert_eq!(own.edges[axis][1], own.coarseness.max(other.coarseness));
                }
            }
        }
    }
}

#[test]
fn a_node_has_weight_only_once_its_parent_has_all_of_it() {
    let terrain = terrain();
    let resident = Resident::whole(&terrain).unwrap();
    let layout = terrain.layout();
    let mut random = Rng::with_seed(2);
    let mut partial = 0;
    for _ in 0..200 {
        let lod_eye = DVec3::new(7e3 * random.f64(), 4e3 * random.f64(), 4e3 * random.f64());
        let from = Viewpoint { lod_eye, focal_px: 300.0, frustum: None };
        let params = LodParams::new(&terrain, LodRule::Error(30.0 * random.f64()), &from, 1);
        let weight = |node: Address| {
            let record = resident.record(resident.page(layout.tile_of(node).0).slot(), node);
            params.weight(layout, node, layout.margin(node.level), record)
        };
        for level in 1..layout.root_level {
            let [x, y] = layout.nodes(level).map(|count| random.u32(..count));
            let own = weight(Address::new(level, x, y));
            partial += usize::from(own > 0 && own < FULL);
            assert!(own == 0 || weight(Address::new(level + 1, x / 2, y / 2)) >= FULL - 1);
        }
    }
    assert!(partial > 20, "only {partial} nodes were morphing");
}

#[test]
fn a_rule_that_could_not_keep_the_mesh_closed_is_refused_with_its_limit() {
    assert_eq!(LodRule::Radial(0.84).check(8).unwrap_err().limit(), Some(0.85));
    assert!(LodRule::Radial(0.84).check(16).is_ok());
    assert!([0.0, f64::NAN, f64::INFINITY].iter().all(|&px| LodRule::Error(px).check(8).is_err()));
}
