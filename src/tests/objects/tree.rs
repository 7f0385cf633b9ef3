//! What the baker makes.

use std::collections::HashMap;

use glam::{DVec3, Vec2, Vec3};

use crate::Objects;
use crate::objects::bake::{Batcher, Options};
use crate::objects::scatter::Scatter;
use crate::objects::source::Object;
use crate::objects::{NONE, Node, Role};
use crate::tests::objects::scenes::*;

fn count(objects: &Objects, part: u32) -> u32 {
    objects.directory().part(part).map_or(0, |part| part.count)
}

fn leaves(objects: &Objects) -> impl Iterator<Item = &Node> {
    objects.directory().nodes.iter().filter(|node| node.child_count == 0)
}

#[test]
fn every_object_has_one_node_and_boxes_hold_all_that_is_drawn() {
    let mut source = town(&plain(), 30);
    source.objects.push(Object::upright(0, DVec3::new(450.0, 0.0, 450.0), 0.0, 60.0));
    let objects = baked(&source, &options());
    let directory = objects.directory();
    assert_eq!(directory.nodes.iter().map(|it| count(&objects, it.originals)).sum::<u32>(), 901);
    let inner = directory.nodes.iter().filter(|node| node.child_count > 0);
    assert_eq!(
        inner.map(|it| count(&objects, it.originals)).sum::<u32>(),
        1,
        "only the giant stays up"
    );
    assert!(leaves(&objects).all(|leaf| leaf.max[0] - leaf.min[0] <= 2.0 * 96.0));
    for node in &directory.nodes {
        let size = Vec3::from(node.max) - Vec3::from(node.min);
        let parts = [node.proxy, node.originals].into_iter().filter(|&part| part != NONE);
        for placement in parts.flat_map(|part| objects.placements(part).unwrap()) {
            for vertex in objects.mesh(placement.mesh).unwrap().vertices {
                let point = placement.transform().transform_point3(vertex.position.into());
                assert!(point.min(size - point).min_element() > -1e-3);
            }
        }
    }
    let models = directory.parts.iter().filter(|part| part.role == Role::Model);
    assert_eq!(models.count(), 2, "originals stay instanced");
}

#[test]
fn proxies_get_coarser_with_each_level() {
    let objects = baked(&town(&plain(), 44), &options());
    let directory = objects.directory();
    let totals: Vec<_> = (0..=directory.nodes[0].level)
        .map(|level| {
            let nodes = || directory.nodes.iter().filter(move |node| node.level == level);
            let pages: u32 = nodes().map(|node| directory.parts[node.proxy as usize].slots).sum();
            (pages, nodes().map(|node| node.error_m).fold(0.0, f32::max))
        })
        .collect();
    assert!(totals.len() >= 5 && totals[0].0 > 5 * totals[4].0, "{totals:?}");
    assert!(totals.windows(2).all(|it| it[1].0 < it[0].0 && it[1].1 > 1.5 * it[0].1), "{totals:?}");
}

#[test]
fn the_options_shape_the_tree() {
    let mut source = town(&plain(), 20);
    let crowded = baked(&source, &Options { chunk_size_m: 1e4, max_objects: 9, ..options() });
    assert_eq!(leaves(&crowded).map(|leaf| count(&crowded, leaf.originals)).max(), Some(9));

    let low = baked(&source, &Options { merge_levels: 2, ..options() });
    assert!(low.directory().nodes[0].level > 2);
    assert!(
        low.directory()
            .nodes
            .iter()
            .all(|it| (it.proxy != NONE) == (it.level < 2) && it.has_proxy() == (it.level < 2))
    );

    source.objects.iter_mut().step_by(4).for_each(|object| object.transform.matrix3 *= 0.5);
    let sparse = baked(&source, &Options { min_object_size_m: 9.0, ..options() });
    let total =
        |part: fn(&Node) -> u32| leaves(&sparse).map(|it| count(&sparse, part(it))).sum::<u32>();
    assert_eq!((total(|it| it.originals), total(|it| it.proxy)), (400, 300));

    source.objects = vec![source.objects[0]; 50];
    let stacked = baked(&source, &Options { max_objects: 1, ..options() });
    assert_eq!(
        leaves(&stacked).map(|leaf| count(&stacked, leaf.originals)).collect::<Vec<_>>(),
        [50]
    );
}

#[test]
fn the_material_batcher_adds_no_texture_and_no_material() {
    let objects = baked(&town(&plain(), 20), &Options { batcher: Batcher::Material, ..options() });
    let directory = objects.directory();
    assert_eq!(directory.parts.iter().filter(|part| part.role == Role::Image).count(), 1);
    assert_eq!(directory.materials.len(), 2);
}

#[test]
fn no_two_triangles_of_an_atlas_read_the_same_texel() {
    let objects = baked(&town(&plain(), 30), &options());
    let (directory, mut owners) = (objects.directory(), HashMap::new());
    let pieces = (0..).zip(&directory.parts).filter(|(_, part)| part.role == Role::Piece);
    for (piece, _) in pieces {
        for (triangle, (material, corners)) in objects.mesh(piece).unwrap().triangles().enumerate()
        {
            let material = directory.materials[material as usize];
            assert!(material.atlas);
            // The texels that a bilinear read of the second mip gives any weight.
            let [a, b, c] =
                corners.map(|it| Vec2::from(it.uv) * directory.texture_side as f32 / 2.0 - 0.5);
            let (low, high) =
                (a.min(b).min(c).floor().as_ivec2(), a.max(b).max(c).ceil().as_ivec2());
            for texel in (low.y..=high.y).flat_map(|y| (low.x..=high.x).map(move |x| [x, y])) {
                assert!(
                    texel.iter().all(|line| (0..directory.texture_side as i32 / 2).contains(line))
                );
                assert_eq!(owners.insert((material.image, texel), (piece, triangle)), None);
            }
        }
    }
    assert!(owners.len() > 500);
}

#[test]
fn a_scatter_follows_its_seed_slope_and_height_on_any_number_of_threads() {
    let bowl = |index: usize| ((index % 65) as f32).powi(2) / 4.0;
    let terrain =
        crate::Terrain::from_heights([65; 2], [20.0; 2], (0..65 * 65).map(bowl).collect()).unwrap();
    let strewn = |seed, threads| {
        let (slope_degrees, height_m, scale) = ([10.0, 90.0], [0.0, 400.0], [1.0, 2.0]);
        let scatter = Scatter {
            count: 3000,
            tries_each: 20,
            seed,
            slope_degrees,
            height_m,
            scale,
            grove_radius_m: 0.0,
        };
        rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap().install(|| {
            let mut source = houses();
            assert_eq!(scatter.strew(&mut source, 1, &terrain).unwrap(), 3000);
            (file_of(&source, &options()), source.objects)
        })
    };
    let (bytes, objects) = strewn(1, 1);
    assert!(bytes == strewn(1, 3).0 && bytes != strewn(2, 1).0);
    for DVec3 { x, y, z } in objects.iter().map(|object| object.transform.translation) {
        // The slope passes 10 degrees at sample 7, and the height 400 m at sample 40.
        assert!((140.0..=800.0).contains(&x) && terrain.height_at(x, z).unwrap() == Some(y));
    }
}
