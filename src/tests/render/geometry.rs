//! The grid's mesh is closed, within its bound and the same on both paths. Neither mesh pops.

use std::collections::BTreeMap;

use fastrand::Rng;

use crate::headless::{Headless, HeadlessOptions};
use crate::render::ErrorMeter;
use crate::terrain::grid::MemorySource;
use crate::tests::render::support::*;
use crate::{Camera, LodRule, Mesh, Mesher, Selection, Shading, Terrain};

/// The bits of each patch's vertices, by those of its first and last, which never move.
fn by_node(mesh: &Mesh, patch_size: u32) -> BTreeMap<[[u64; 3]; 2], Vec<[u64; 3]>> {
    let entry = |patch: &[[f64; 3]]| {
        let bits: Vec<_> = patch.iter().map(|vertex| vertex.map(f64::to_bits)).collect();
        ([bits[0], bits[bits.len() - 1]], bits)
    };
    mesh.vertices.chunks((patch_size as usize + 1).pow(2)).map(entry).collect()
}

fn grid_stage(context: &std::sync::Arc<crate::HeadlessDevice>, terrain: &Terrain) -> Headless {
    let mut headless = stage(context, terrain, Shading::Plain);
    set(&mut headless, |it| it.mesher = Some(Mesher::Grid));
    headless
}

fn with_split_scaled(rule: LodRule, factor: f64) -> LodRule {
    match rule {
        LodRule::Error(max_px) => LodRule::Error(max_px / factor),
        LodRule::Distance(range) => LodRule::Distance(range * factor),
        LodRule::Radial(range) => LodRule::Radial(range * factor),
        other => other,
    }
}

#[test]
fn the_mesh_is_closed_under_every_rule_and_patch_size_and_both_paths_agree() {
    on_gpu(|context| {
        let mut patches = 0;
        let mut tied = 0;
        for (seed, patch_size) in (0..).zip([8, 16, 32, 64, 128]) {
            let mut random = Rng::with_seed(seed);
            let size = [260 + 2 * patch_size + random.u32(..200), random.u32(130..300)];
            let terrain = bake(&mut hostile(size, &mut random), patch_size);
            let mut headless = grid_stage(context, &terrain);
            let radial = LodRule::Radial(LodRule::min_radial_range(patch_size) * (1.0 + 2.0 * TIE));
            let rules = [
                LodRule::Error(1.0),
                LodRule::Error(30.0),
                LodRule::Distance(0.1),
                LodRule::Distance(2.0),
                radial,
            ];
            for rule in rules.repeat(3).into_iter().chain([LodRule::Full]) {
                headless.set_camera(any_camera(&terrain, &mut random));
                let mut mesh_of = |selection, rule| {
                    set(&mut headless, |it| {
                        (it.rule, it.selection, it.culling) = (rule, selection, false)
                    });
                    headless.select_mesh().unwrap()
                };
                let case = format!("{rule:?} with patches of {patch_size}");
                let on_gpu = mesh_of(Selection::Gpu, rule);
                assert_closed(&on_gpu, &terrain, &case);
                let on_cpu = [1.0 - TIE, 1.0 + TIE].map(|factor| {
                    by_node(&mesh_of(Selection::Cpu, with_split_scaled(rule, factor)), patch_size)
                });
                tied += assert_equal_but_for_ties(&by_node(&on_gpu, patch_size), &on_cpu, &case);
                patches += on_gpu.triangles.len() / (2 * patch_size.pow(2)) as usize;
            }
        }
        assert!(tied < patches / 20, "ties let off {tied} of {patches} patches");
    });
}

#[test]
fn the_error_stays_within_the_bound_at_any_size_and_exaggeration() {
    on_gpu(|context| {
        let sizes =
            [([2, 2], 8), ([3, 700], 8), ([401, 258], 8), ([333, 300], 16), ([600, 77], 64)];
        let mut closest = 0.0_f64;
        for (seed, (size, patch_size)) in (10..).zip(sizes) {
            let mut random = Rng::with_seed(seed);
            let terrain = bake(&mut hostile(size, &mut random), patch_size);
            let terrain = terrain.exaggerated(0.3 + 2.0 * random.f64()).unwrap();
            let mut headless = grid_stage(context, &terrain);
            for max_px in [0.5, 1.0, 2.0, 6.0].repeat(3) {
                let camera = any_camera(&terrain, &mut random);
                headless.set_camera(camera);
                set(&mut headless, |it| (it.rule, it.culling) = (LodRule::Error(max_px), false));
                let mesh = headless.select_mesh().unwrap();
                assert_closed(&mesh, &terrain, &format!("{size:?}"));
                let meter = ErrorMeter {
                    eye: camera.eye().into(),
                    focal_px: camera.focal_px(SIZE_PX),
                    frustum: None,
                };
                let share = meter.worst_error_px(&terrain, &mesh).unwrap() / max_px;
                assert!(share <= 1.01, "{size:?} at {max_px} px: {share} of the bound");
                closest = closest.max(share);
            }
        }
        assert!(closest > 0.8, "the meshes are needlessly fine: {closest}");
    });
}

#[test]
fn a_full_patch_buffer_is_reported_and_leaves_the_mesh_closed() {
    on_gpu(|context| {
        let mut random = Rng::with_seed(20);
        let terrain = bake(&mut hostile([400, 400], &mut random), 8);
        for max_patches in [1, 150] {
            let options =
                HeadlessOptions { max_patches: Some(max_patches), ..HeadlessOptions::new(SIZE_PX) };
            let mut headless = Headless::new(context, &terrain, &options).unwrap();
            for selection in [Selection::Gpu, Selection::Cpu, Selection::CpuThreads] {
                headless.set_camera(any_camera(&terrain, &mut random));
                set(&mut headless, |it| {
                    (it.rule, it.shading) = (LodRule::Error(0.1), Shading::Plain)
                });
                set(&mut headless, |it| (it.selection, it.culling) = (selection, false));
                assert_closed(&headless.select_mesh().unwrap(), &terrain, "capped");
                let stats = headless.select().unwrap().stats;
                assert!(stats.patch_limit_hit && stats.patches <= max_patches, "{stats:?}");
            }
        }
    });
}

#[test]
fn flat_ground_is_one_patch_or_the_coarsest_squares() {
    on_gpu(|context| {
        let terrain = Terrain::from_heights([900, 500], [3.0; 2], vec![12.5; 900 * 500]).unwrap();
        let mut headless = stage(context, &terrain, Shading::Plain);
        headless.set_camera(Camera::look_at([5.0, 14.0, 5.0], [900.0, 0.0, 900.0], 60.0).unwrap());
        for (mesher, patches) in [(Mesher::Grid, 1), (Mesher::Adaptive, 8)] {
            set(&mut headless, |it| it.mesher = Some(mesher));
            let stats = headless.draw_settled().unwrap().stats;
            assert_eq!([stats.patches, stats.draw_calls], [patches, 1]);
        }
    });
}

#[test]
fn the_surface_follows_the_eye_without_a_pop() {
    let terrain = bake(&mut mountains([257, 257]), 8);
    [Mesher::Adaptive, Mesher::Grid].into_iter().for_each(|it| assert_no_pop(&terrain, it));
}

#[test]
fn nor_does_invented_ground_pop() {
    let coarse = Terrain::from_heights([33; 2], [128.0; 2], mountains([33; 2]).heights_m).unwrap();
    assert_no_pop(&coarse.exaggerated(4.0).unwrap().detailed(4).unwrap(), Mesher::Adaptive);
    assert_no_pop(&Terrain::endless(crate::Preset::Alpine, 1).unwrap(), Mesher::Adaptive);
}

fn assert_no_pop(terrain: &Terrain, mesher: Mesher) {
    on_gpu(|context| {
        let mut headless = stage(context, terrain, Shading::Plain);
        headless.set_camera(
            Camera::look_at([2048.0, 4e4, 2048.0], [2048.0, 0.0, 2048.0], 3.0).unwrap(),
        );
        set(&mut headless, |it| (it.rule, it.mesher) = (LodRule::Error(40.0), Some(mesher)));
        let mut surface = |height_m: f64| {
            set(&mut headless, |it| it.lod_eye = Some([2048.0, height_m, 2048.0]));
            (height_m, depth_m(&mut headless))
        };
        let change_m = |(_, a): &(f64, Vec<f32>), (_, b): &(f64, Vec<f32>)| {
            a.iter().zip(b).map(|(a, b)| (a - b).abs()).fold(0.0, f32::max)
        };
        // Weights are whole numbers, and a vertex may slide by 100 m.
        const ONE_WEIGHT_STEP_M: f32 = 0.2;
        // A morph shrinks with the eye's step, and a pop does not.
        let mut whole_m = 0.0;
        for step in 0..10 {
            let mut ends = [step, step + 1].map(|step| surface(9000.0 * 0.88_f64.powi(step)));
            let first_m = change_m(&ends[0], &ends[1]);
            for _ in 0..10 {
                let between = surface(ends[0].0.midpoint(ends[1].0));
                let far = usize::from(change_m(&ends[0], &between) > change_m(&between, &ends[1]));
                ends[far] = between;
            }
            let left_m = change_m(&ends[0], &ends[1]);
            assert!(
                left_m <= 0.02 * first_m + ONE_WEIGHT_STEP_M,
                "{left_m} m of {first_m} m at once"
            );
            whole_m += first_m;
        }
        assert!(whole_m > 30.0, "the surface moved only {whole_m} m");
    });
}

#[test]
fn millimetre_steps_look_the_same_at_500_km_as_at_the_origin() {
    on_gpu(|context| {
        let height_m = |at: u32| 900.0 + ((at % 16_385 % 8 * 37 + at / 16_385 * 11) % 9) as f32;
        let heights_m = (0..16_385 * 17).map(height_m).collect();
        let terrain = bake(&mut MemorySource::new([16_385, 17], [32.0; 2], heights_m), 8);
        let mut headless = stage(context, &terrain, Shading::Plain);
        let eye_m = terrain.height_at(2058.0, 40.0).unwrap().unwrap() + 1.7;
        let [near, far] = [2058.0, 2058.0 + 1952.0 * 256.0].map(|start_m| {
            let ground = |step| {
                let x = start_m + 1e-3 * f64::from(step);
                headless.set_camera(
                    Camera::look_at([x, eye_m, 40.0], [x, eye_m - 5.0, 42.0], 40.0).unwrap(),
                );
                let depths_m = depth_m(&mut headless);
                depths_m.iter().map(|&depth_m| f64::from(depth_m)).sum::<f64>()
                    / depths_m.len() as f64
            };
            let means_m: Vec<_> = (0..12).map(ground).collect();
            means_m.windows(2).map(|pair| pair[1] - pair[0]).collect::<Vec<_>>()
        });
        assert!(near[0].abs() > 1e-5, "{near:?}");
        for step_m in near.iter().chain(&far) {
            assert!((step_m / near[0] - 1.0).abs() < 0.2, "{near:?} and {far:?}");
        }
    });
}

#[test]
fn all_threads_select_what_one_does_in_the_same_order() {
    on_gpu(|context| {
        let terrain = bake(&mut mountains([700, 600]), 8);
        for max_patches in [None, Some(3000)] {
            let options = HeadlessOptions { max_patches, ..HeadlessOptions::new(SIZE_PX) };
            let mut headless = Headless::new(context, &terrain, &options).unwrap();
            headless.set_camera(Camera::look_at([0.0, 3e3, 0.0], [5e3, 0.0, 5e3], 60.0).unwrap());
            let [one, all] = [Selection::Cpu, Selection::CpuThreads].map(|selection| {
                set(&mut headless, |it| it.mesher = Some(Mesher::Grid));
                set(&mut headless, |it| {
                    (it.selection, it.rule, it.shading) =
                        (selection, LodRule::Error(0.05), Shading::Plain)
                });
                (headless.select_mesh().unwrap().vertices, headless.view.stats(0))
            });
            assert!(one == all && one.1.patches > 1000);
            assert_eq!(one.1.patch_limit_hit, max_patches.is_some());
        }
    });
}
