//! Culling never changes a pixel.

use fastrand::Rng;

use crate::headless::Headless;
use crate::tests::render::support::*;
use crate::{Camera, LodRule, Shading};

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
                LodRule::Distance(0.3),
                LodRule::Radial(0.9),
            ];
            for (round, rule) in rules.repeat(6).into_iter().enumerate() {
                let (camera, elsewhere) =
                    (any_camera(&terrain, &mut random), any_camera(&terrain, &mut random));
                set(&mut headless, |it| {
                    (it.rule, it.lod_eye) = (rule, (round % 3 == 0).then(|| elsewhere.eye()))
                });
                let [x, y, z] = camera.eye();
                let camera = match round % 5 {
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
