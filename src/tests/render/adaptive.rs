//! The adaptive mesh is closed and within its bound, on the CPU with no device, and the GPU makes the same.

use std::collections::BTreeSet;

use fastrand::Rng;
use glam::{DVec2, DVec3, Vec3Swizzles};

use crate::geom::Address;
use crate::lod::{AdaptiveMesher, LodParams, Viewpoint};
use crate::terrain::grid::MemorySource;
use crate::terrain::page_table::{FULL, Page};
use crate::terrain::resident::Resident;
use crate::tests::render::support::*;
use crate::{Camera, LodRule, Mesh, Mesher, Selection, Shading, Terrain};

const FOCAL_PX: f64 = 300.0;

fn source_of(size: [u32; 2], mut height_m: impl FnMut(u32, u32) -> f32) -> MemorySource {
    let heights_m = (0..size[0] * size[1]).map(|at| height_m(at % size[0], at / size[0])).collect();
    MemorySource::new(size, [3.0, 5.0], heights_m)
}

/// Random ground, and ground whose error hides where few samples or none would show it.
fn grounds(random: &mut Rng) -> Vec<MemorySource> {
    vec![
        hostile([2, 2], random),
        hostile([3, 700], random),
        hostile([401, 258], random),
        hostile([600, 77], random),
        mountains([257, 257]),
        mountains([530, 290]),
        source_of([140, 131], |_, _| 20.0 * random.f32()),
        source_of([130, 70], |x, y| ((x + y) % 2) as f32),
        source_of([300, 300], |x, y| 9.0 * f32::from(x + y == 255)),
        source_of([513, 513], |x, y| 1e-3 * (x * y) as f32),
        source_of([520, 260], |x, y| 40.0 * f32::from([x, y] == [257, 127] || x == 519)),
    ]
}

fn mesh_of(
    terrain: &Terrain,
    resident: &Resident,
    lod_eye: DVec3,
    max_px: f64,
    capacity: u32,
) -> Mesh {
    let from = Viewpoint { lod_eye, focal_px: FOCAL_PX, frustum: None };
    let params =
        LodParams { capacity, ..LodParams::new(terrain, LodRule::Error(max_px), &from, 0) };
    let mut mesher = AdaptiveMesher::default();
    mesher.select(&params, resident);
    let mesh = mesher.mesh();
    assert!(mesh.triangles.len().max(mesh.vertices.len()) <= capacity as usize);
    Mesh::of_adaptive(mesh, terrain)
}

/// At every half cell, which takes in all points where the two surfaces can differ most.
fn worst_error_px(mesh: &Mesh, source: &MemorySource, exaggeration: f64, eye: DVec3) -> f64 {
    let step_m = DVec2::from(source.grid.spacing_m) / 2.0;
    let sample_m =
        |x: u32, y: u32| f64::from(source.heights_m[(y * source.grid.width + x) as usize]);
    let mut worst_px = 0.0_f64;
    for corners in mesh.corners() {
        let corners = corners.map(DVec3::from);
        let [a, b, c] = corners.map(|corner| (corner.xz() / step_m).round());
        let [first, last] = [a.min(b).min(c), a.max(b).max(c)].map(|it| it.as_uvec2());
        for (x, y) in (first.y..=last.y).flat_map(|y| (first.x..=last.x).map(move |x| (x, y))) {
            let point = DVec2::new(x.into(), y.into());
            let areas =
                [[b, c], [c, a], [a, b]].map(|[from, to]| (to - point).perp_dot(from - point));
            if areas.iter().all(|&area| area >= 0.0) {
                let drawn_m = DVec3::from(areas).dot(corners.map(|it| it.y).into())
                    / areas.iter().sum::<f64>();
                let source_m = exaggeration
                    * sample_m(x / 2, y / 2).midpoint(sample_m(x.div_ceil(2), y.div_ceil(2)));
                let distance_m = eye.distance((point * step_m).extend(source_m).xzy());
                // Heights are `f32`.
                let error_m = (drawn_m - source_m).abs()
                    - 3e-7 * corners.iter().map(|it| it.y.abs()).sum::<f64>();
                worst_px = worst_px.max(error_m * FOCAL_PX / distance_m);
            }
        }
    }
    worst_px
}

#[test]
fn the_bound_holds_with_no_slack_on_random_and_on_contrived_ground() {
    let mut random = Rng::with_seed(1);
    let mut closest = 0.0_f64;
    for (number, mut source) in grounds(&mut random).into_iter().enumerate() {
        let patch_size = [8, 8, 128, 32][number % 4];
        let terrain = bake(&mut source, patch_size).exaggerated(0.3 + 2.0 * random.f64()).unwrap();
        let resident = Resident::whole(&terrain).unwrap();
        for max_px in [0.5, 1.0, 3.0, 9.0, 30.0] {
            let eye = any_camera(&terrain, &mut random).eye;
            let mesh = mesh_of(&terrain, &resident, eye, max_px, u32::MAX);
            let case = format!("ground {number} at {max_px} px");
            assert_closed(&mesh, &terrain, &case);
            let share = worst_error_px(&mesh, &source, terrain.exaggeration(), eye) / max_px;
            assert!(share <= 1.0, "{case}: {share} of the bound");
            closest = closest.max(share);
        }
    }
    assert!(closest > 0.85, "the meshes are needlessly fine: {closest}");
}

#[test]
fn the_mesh_is_closed_under_any_fades_and_in_any_room() {
    let mut random = Rng::with_seed(2);
    let terrain = bake(&mut hostile([450, 330], &mut random), 8);
    let mut resident = Resident::whole(&terrain).unwrap();
    for capacity in [u32::MAX, 400, 3000, 40_000].repeat(10) {
        let tile = Address::new(0, random.u32(..4), random.u32(..3));
        let fade = [0, random.u32(..FULL), FULL][random.usize(..3)];
        resident.table.set(tile, Page::new(resident.page(tile).slot(), fade));
        let eye = any_camera(&terrain, &mut random).eye;
        assert_closed(&mesh_of(&terrain, &resident, eye, 2.0, capacity), &terrain, "faded");
    }
}

#[test]
fn the_gpu_and_any_number_of_threads_make_one_closed_mesh() {
    on_gpu(|context| {
        let mut random = Rng::with_seed(3);
        for (mut source, patch_size) in
            [(hostile([333, 270], &mut random), 8), (mountains([600, 400]), 64)]
        {
            let terrain = bake(&mut source, patch_size);
            let mut headless = stage(context, &terrain, Shading::Plain);
            for (max_px, max_triangles) in
                [(0.2, None), (0.2, Some(30_000)), (3.0, None), (3.0, Some(1))]
            {
                headless.set_camera(any_camera(&terrain, &mut random));
                let [gpu, cpu, threads] = [Selection::Gpu, Selection::Cpu, Selection::CpuThreads]
                    .map(|selection| {
                        set(&mut headless, |it| {
                            it.selection = selection;
                            it.rule = LodRule::Error(max_px);
                            it.max_triangles = max_triangles;
                            it.culling = false;
                        });
                        headless.select_mesh().unwrap()
                    });
                assert_closed(&gpu, &terrain, &format!("{max_px} px in {max_triangles:?}"));
                assert!(cpu.vertices == threads.vertices && cpu.triangles == threads.triangles);
                let in_plan = |mesh: &Mesh| -> BTreeSet<_> {
                    mesh.corners().map(|it| it.map(|[x, _, z]| [x, z].map(f64::to_bits))).collect()
                };
                // A vertex whose need is within rounding of its threshold may go either way.
                assert!(in_plan(&gpu).symmetric_difference(&in_plan(&cpu)).count() <= 24);
                let volume = |mesh: &Mesh| mesh.corners().flatten().map(|[_, y, _]| y).sum::<f64>();
                assert!((volume(&gpu) / volume(&cpu) - 1.0).abs() < 1e-4);
            }
        }
    });
}

#[test]
fn it_draws_a_third_of_the_grids_triangles_at_the_most() {
    on_gpu(|context| {
        let terrain = bake(&mut mountains([700, 700]), 8);
        let mut headless = stage(context, &terrain, Shading::Plain);
        headless.set_camera(Camera::look_at([500.0, 3e3, 500.0], [5e3, 0.0, 5e3], 60.0).unwrap());
        let [usual, grid] = [None, Some(Mesher::Grid)].map(|mesher| {
            set(&mut headless, |it| it.mesher = mesher);
            headless.draw_settled().unwrap().stats
        });
        assert_eq!([usual.mesher, grid.mesher], [Mesher::Adaptive, Mesher::Grid]);
        assert!(3 * usual.triangles <= grid.triangles, "{usual:?} and {grid:?}");
    });
}

#[test]
fn a_coast_and_its_materials_do_not_follow_the_triangles() {
    on_gpu(|context| {
        let terrain = bake(&mut mountains([300, 300]), 8);
        let mut headless = stage(context, &terrain, Shading::Lit);
        let [low_m, high_m] = terrain.description().range_m.map(f64::from);
        let mut environment = *headless.renderer.environment();
        environment.water_level_m = Some(0.7 * low_m + 0.3 * high_m);
        environment.haze = 0.0;
        headless.set_environment(environment).unwrap();
        headless.set_camera(
            Camera::look_at([2400.0, 1e6, 2400.0], [2400.0, 0.0, 2400.0], 0.14).unwrap(),
        );
        let [fine, coarse] = [0.05, 200.0].map(|max_px| {
            set(&mut headless, |it| it.rule = LodRule::Error(max_px));
            color(&mut headless)
        });
        assert!(headless.draw(0.0).unwrap().stats.triangles < 200);
        assert!(mean_difference(&fine, &coarse) < 1.0, "{}", mean_difference(&fine, &coarse));
    });
}

#[test]
fn deferred_shading_gives_the_same_depth_and_picture() {
    on_gpu(|context| {
        let mut source = mountains([300, 300]);
        source.heights_m[..300 * 60].fill(f32::NAN);
        let terrain = bake(&mut source, 8);
        let mut headless = stage(context, &terrain, Shading::Lit);
        headless
            .set_camera(Camera::look_at([2e3, 1900.0, 4e3], [2400.0, 500.0, 1e3], 60.0).unwrap());
        // Low quality shades one pixel in four, and so small a picture has detail in each.
        for (mesher, quality, difference) in [
            (Mesher::Adaptive, crate::Quality::Medium, 0.0..0.1),
            (Mesher::Grid, crate::Quality::Medium, 0.0..0.1),
            (Mesher::Adaptive, crate::Quality::Low, 0.1..8.0),
        ] {
            let environment = *headless.renderer().environment();
            headless
                .set_environment(crate::Environment { quality: Some(quality), ..environment })
                .unwrap();
            let [forward, deferred] = [false, true].map(|is_deferred| {
                set(&mut headless, |it| {
                    (it.mesher, it.deferred_shading) = (Some(mesher), is_deferred)
                });
                let report = headless.draw_settled().unwrap();
                assert_eq!(report.stats.draw_calls, 1);
                assert_eq!(
                    report.times.gpu.passes_ms[crate::Stage::Depth as usize] > 0.0,
                    is_deferred
                );
                (headless.read_depth_m().unwrap(), headless.read_color().unwrap())
            });
            assert!(forward.0 == deferred.0);
            let found = mean_difference(&forward.1, &deferred.1);
            assert!(difference.contains(&found), "{quality:?}: {found}");
        }
    });
}

#[test]
fn a_default_capacity_that_is_too_small_grows() {
    on_gpu(|context| {
        let mut random = Rng::with_seed(4);
        let terrain = bake(&mut source_of([700, 700], |_, _| 300.0 * random.f32()), 8);
        let mut headless = stage(context, &terrain, Shading::Plain);
        headless.set_camera(Camera::look_at([1e3, 4e3, 1.7e3], [1e3, 0.0, 1.7e3], 60.0).unwrap());
        headless.settle().unwrap();
        assert!(headless.select().unwrap().stats.patch_limit_hit);
        assert!(!headless.select().unwrap().stats.patch_limit_hit);
    });
}
