//! Culling never changes a pixel.

use fastrand::Rng;

use crate::headless::Headless;
use crate::tests::render::support::*;
use crate::{Camera, LodRule, Mesher, Shading};

/// The patches drawn with no culling, with the frustum alone, and with occlusion too.
#[track_caller]
fn counts_with_equal_depth(headless: &mut Headless, camera: Camera) -> [u32; 3] {
    headless.set_camera(camera);
    let frames = [(false, false), (true, false), (true, true)].map(|switches| {
        set(headless, |it| (it.culling, it.occlusion) = switches);
        (headless.draw_settled().unwrap().stats.patches, headless.read_depth_m().unwrap())
    });
    assert!(frames[0].1 == frames[1].1, "the frustum hid something from {camera:?}");
    assert!(frames[0].1 == frames[2].1, "the horizon hid something from {camera:?}");
    frames.map(|(patches, _)| patches)
}

#[test]
fn near_the_ground_most_patches_are_culled_and_none_is_missed() {
    on_gpu(|context| {
        let (terrain, mut random) = (bake(&mut mountains([400, 400]), 8), Rng::with_seed(1));
        let (mut headless, mut totals) = (stage(context, &terrain, Shading::Plain), [0; 3]);
        for _ in 0..12 {
            let [x, z] = [(); 2].map(|()| 6300.0 * random.f64());
            let y = terrain.nearest_height_m(x, z).unwrap() + 11.0;
            let camera = Camera::look_at([x, y, z], [3200.0, y, 3200.0], 60.0).unwrap();
            let counts = counts_with_equal_depth(&mut headless, camera);
            (0..3).for_each(|index| totals[index] += counts[index]);
        }
        assert!(totals[1] < totals[0] * 3 / 4 && totals[2] < totals[1] / 2, "{totals:?}");
    });
}

#[test]
fn no_pixel_changes_under_any_rule_from_any_camera_or_through_holes() {
    on_gpu(|context| {
        for (seed, patch_size, has_holes) in [(2, 8, false), (3, 32, false), (4, 8, true)] {
            let mut random = Rng::with_seed(seed);
            let mut source = hostile([300, 230], &mut random);
            for (at, height_m) in source.heights_m.iter_mut().enumerate() {
                if has_holes && at % 300 / 20 % 4 == 1 && at / 300 < 160 {
                    *height_m = f32::NAN;
                }
            }
            let terrain = bake(&mut source, patch_size);
            assert_eq!(terrain.description().hole_count > 0, has_holes);
            let mut headless = stage(context, &terrain, Shading::Plain);
            let rules = [
                LodRule::Error(1.0),
                LodRule::Error(25.0),
                LodRule::Error(0.2),
                LodRule::Distance(0.3),
                LodRule::Radial(0.9),
            ];
            for (round, rule) in rules.repeat(7).into_iter().enumerate() {
                let (camera, elsewhere) =
                    (any_camera(&terrain, &mut random), any_camera(&terrain, &mut random));
                set(&mut headless, |it| {
                    (it.rule, it.lod_eye) = (rule, (round % 3 == 0).then(|| elsewhere.eye()))
                });
                set(&mut headless, |it| it.mesher = (round % 4 == 3).then_some(Mesher::Grid));
                let [x, y, z] = camera.eye();
                let camera = match round % 7 {
                    0 => Camera::look_at([x, y - 30.0, z], elsewhere.eye(), 100.0),
                    1 => camera.with_up([0.6, 0.5, 0.2]),
                    2 => camera.with_ordinary_depth(8.0, 1e5),
                    _ => Ok(camera),
                };
                counts_with_equal_depth(&mut headless, camera.unwrap());
            }
        }
    });
}

/// A walker who faces the middle of the terrain from up to `spread` of its side away.
fn walker(terrain: &crate::Terrain, spread: f64, random: &mut Rng) -> Camera {
    let [x, z] = [(); 2].map(|()| 3200.0 + 6400.0 * spread * (2.0 * random.f64() - 1.0));
    let y = terrain.nearest_height_m(x, z).unwrap() + 15.0;
    Camera::look_at([x, y, z], [3200.0, y, 3200.0], 60.0).unwrap()
}

#[test]
fn holes_and_an_eye_outside_leave_occlusion_on_and_hide_nothing_that_shows_through() {
    on_gpu(|context| {
        let filled = bake(&mut mountains([400, 400]), 8);
        let holed = |is_hole: fn(usize, usize) -> bool| {
            let mut source = mountains([400, 400]);
            let samples = source.heights_m.iter_mut().enumerate();
            samples
                .filter(|(at, _)| is_hole(at % 400, at / 400))
                .for_each(|(_, it)| *it = f32::NAN);
            let options = crate::BakeOptions { voids: crate::Voids::Hole, ..Default::default() };
            crate::Terrain::from_source(file_of(&mut source, &options), "holed").unwrap()
        };
        let terrains = [
            filled.clone(),
            holed(|x, y| x < 6 && y < 9),
            holed(|x, y| x % 50 < 14 && y % 70 < 20),
        ];
        for mesher in [Mesher::Adaptive, Mesher::Grid] {
            let [whole, cornered, _] = terrains.each_ref().map(|terrain| {
                let mut headless = stage(context, terrain, Shading::Plain);
                set(&mut headless, |it| (it.mesher, it.rule) = (Some(mesher), LodRule::Error(0.3)));
                let mut random = Rng::with_seed(5);
                let mut total = |spread| {
                    let counts = (0..6).map(|_| {
                        counts_with_equal_depth(&mut headless, walker(&filled, spread, &mut random))
                    });
                    counts.map(glam::UVec3::from).sum::<glam::UVec3>()
                };
                [total(0.45), total(0.7)]
            });
            assert!(5 * cornered[0].z <= 6 * whole[0].z, "{mesher:?}: {cornered:?} and {whole:?}");
            assert!(5 * whole[1].z < 4 * whole[1].y, "{mesher:?}: {whole:?}");
        }
    });
}

#[test]
fn a_full_buffer_never_takes_away_what_hid_the_culled_ground() {
    on_gpu(|context| {
        let terrain = bake(&mut mountains([400, 400]), 8);
        let mut headless = stage(context, &terrain, Shading::Plain);
        let mut random = Rng::with_seed(6);
        let mut limited = 0;
        for max_triangles in [1500, 4000, 9000].repeat(5) {
            let camera = walker(&terrain, 0.45, &mut random);
            headless.set_camera(camera);
            set(&mut headless, |it| {
                (it.rule, it.max_triangles) = (LodRule::Error(1.0), Some(max_triangles))
            });
            let stats = headless.draw_settled().unwrap().stats;
            assert!(stats.triangles <= max_triangles.into());
            limited += usize::from(stats.patch_limit_hit);
            // With a level camera, sky under ground is a gap, unless the coarse ground has risen over the eye.
            let depths_m = headless.read_depth_m().unwrap();
            let below = depths_m[SIZE_PX[0] as usize..].iter();
            let gaps = depths_m
                .iter()
                .zip(below)
                .filter(|(above, below)| above.is_finite() && !below.is_finite());
            let starts_under =
                depths_m.iter().rev().take(SIZE_PX[0] as usize).any(|it| !it.is_finite());
            assert!(starts_under || gaps.count() == 0, "a gap from {camera:?}");
        }
        assert!(limited >= 5, "only {limited} frames were limited");
    });
}

#[test]
fn the_roughest_ground_never_outgrows_its_room_with_occlusion_on() {
    on_gpu(|context| {
        let mut random = Rng::with_seed(7);
        let heights_m =
            (0..129 * 129).map(|at| random.f32() * if at % 129 < 20 { 9.0 } else { 0.02 });
        let terrain =
            crate::Terrain::from_heights([129; 2], [1.0; 2], heights_m.collect()).unwrap();
        let mut headless = stage(context, &terrain, Shading::Plain);
        headless.set_camera(Camera::look_at([60.0, 9.5, 64.0], [0.0, 4.0, 64.0], 100.0).unwrap());
        for max_triangles in (6000..40_000).step_by(700) {
            set(&mut headless, |it| {
                (it.rule, it.max_triangles) = (LodRule::Error(0.02), Some(max_triangles))
            });
            let stats = headless.draw_settled().unwrap().stats;
            assert!(stats.triangles <= max_triangles.into(), "{stats:?} in {max_triangles}");
        }
    });
}
