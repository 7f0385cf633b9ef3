//! Detail adds relief between a source's samples, and moves none of them.

use fastrand::Rng;

use crate::render::{ErrorMeter, ErrorSpread};
use crate::tests::render::support::*;
use crate::{Brush, LodRule, Mesher, Shading, Terrain};

fn height_m(terrain: &Terrain, [column, row]: [f64; 2]) -> Option<f64> {
    let [east_m, south_m] = terrain.spacing_m();
    terrain.height_at(column * east_m, row * south_m).unwrap()
}

#[test]
fn samples_stay_level_ground_stays_level_and_slopes_get_relief() {
    let ramp_m = |at: u32| 20.0 * (at % 40).saturating_sub(20) as f32;
    let plain = Terrain::from_heights([40; 2], [32.0; 2], (0..1600).map(ramp_m).collect()).unwrap();
    let (fine, random) = (plain.detailed(7).unwrap(), &mut Rng::with_seed(1));
    assert_eq!((fine.size(), fine.spacing_m()), (plain.size(), plain.spacing_m()));
    let mut squares_m2 = 0.0;
    for _ in 0..400 {
        let sample = [(); 2].map(|()| f64::from(random.u32(..40)));
        assert_eq!(height_m(&fine, sample), height_m(&plain, sample));
        let [level, sloped] =
            [0.0, 20.0].map(|west| [west + 19.0 * random.f64(), 39.0 * random.f64()]);
        assert_eq!(height_m(&fine, level), Some(0.0));
        let rise_m = height_m(&fine, sloped).unwrap() - height_m(&plain, sloped).unwrap();
        assert!(rise_m.abs() <= 0.3 * 32.0);
        squares_m2 += rise_m * rise_m / 400.0;
    }
    assert!(squares_m2 > 0.25, "{squares_m2}");
    assert!(plain.detailed(13).unwrap_err().to_string().contains("at most 12"));
}

#[test]
fn rays_meet_the_refined_surface_and_edits_reach_it() {
    let random = &mut Rng::with_seed(2);
    let plain = bake(&mut mountains([140, 90]), 8);
    let fine = plain.detailed(5).unwrap();
    for _ in 0..40 {
        let [x, z] = [0, 2].map(|axis| plain.bounds_m()[1][axis] * random.f64());
        let hit = fine.raycast([x, 1e4, z], [0.0, -1.0, 0.0]).unwrap().unwrap();
        assert!((hit[1] - fine.height_at(x, z).unwrap().unwrap()).abs() < 1e-3);
    }
    let (before_m, cell_m) = (height_m(&fine, [50.5; 2]).unwrap(), plain.spacing_m()[0]);
    plain.stroke().paint(Brush::Raise(200.0), [50.0 * cell_m; 2], 20.0 * cell_m).unwrap();
    assert!((height_m(&fine, [50.5; 2]).unwrap() - before_m - 200.0).abs() < 12.0);
    fine.stroke().paint(Brush::Hole, [50.0 * cell_m; 2], 3.0 * cell_m).unwrap();
    assert_eq!([&plain, &fine].map(|it| height_m(it, [50.5; 2])), [None; 2]);
    while fine.undo().unwrap() {}
    assert_eq!(height_m(&fine, [50.5; 2]), Some(before_m));
}

#[test]
fn the_mesh_is_closed_and_near_its_bound_before_and_after_edits() {
    let random = &mut Rng::with_seed(3);
    on_gpu(|context| {
        for (mut source, levels) in [(mountains([200, 150]), 6), (hostile([131, 67], random), 3)] {
            let terrain = bake(&mut source, 8).detailed(levels).unwrap();
            let mut headless = stage(context, &terrain, Shading::Plain);
            for mesher in [Mesher::Adaptive, Mesher::Grid, Mesher::Adaptive, Mesher::Adaptive] {
                set(&mut headless, |it| {
                    (it.mesher, it.rule, it.culling) = (Some(mesher), LodRule::Error(2.0), false)
                });
                let camera = any_camera(&terrain, random);
                let case = format!("{levels} levels, {mesher:?}");
                headless.set_camera(camera);
                assert_closed(&headless.select_mesh().unwrap(), &terrain, &case);
                let focal_px = camera.focal_px(SIZE_PX);
                let meter = ErrorMeter { eye: camera.eye, focal_px, frustum: None };
                let mut spread = ErrorSpread::default();
                headless.add_errors(&meter, &mut spread).unwrap();
                let [usual_px, worst_px] = [spread.percentile_px(99), spread.worst_px()];
                assert!(usual_px <= 2.0 && worst_px <= 4.0, "{case}: {usual_px} {worst_px}");
                any_edit(&terrain, random);
                headless.draw(0.01).unwrap();
                assert_closed(&headless.read_mesh().unwrap(), &terrain, &case);
            }
        }
    });
}

#[test]
fn culling_invented_ground_changes_no_pixel_from_eye_height() {
    let (steep, random) = (bake(&mut mountains([200, 200]), 8), &mut Rng::with_seed(4));
    let endless = Terrain::endless(crate::Preset::Canyon, 1).unwrap();
    on_gpu(|context| {
        for terrain in [steep.detailed(6).unwrap(), endless.detailed(2).unwrap()] {
            let mut headless = stage(context, &terrain, Shading::Plain);
            for _ in 0..4 {
                let [eye, target] = [1.7, 0.0].map(|above_m| {
                    let [x, z] = [(); 2].map(|()| 3000.0 * random.f64());
                    [x, terrain.height_at(x, z).unwrap().unwrap() + above_m, z]
                });
                headless.set_camera(crate::Camera::look_at(eye, target, 60.0).unwrap());
                let [all, culled] = [false, true].map(|occlusion| {
                    set(&mut headless, |it| {
                        (it.occlusion, it.rule) = (occlusion, LodRule::Error(2.0))
                    });
                    depth_m(&mut headless)
                });
                assert!(all == culled, "from {eye:?}");
            }
        }
    });
}
