//! Shadows are true, and shading does not depend on the mesh.

use std::sync::Arc;

use glam::DVec3;

use crate::headless::{Headless, HeadlessDevice, HeadlessOptions};
use crate::tests::render::streaming::{rest, streaming_stage};
use crate::tests::render::support::*;
use crate::{Camera, LodRule, Shading, Terrain};

/// Marches toward the sun in steps of a quarter of a cell.
fn sees_sun(terrain: &Terrain, point: DVec3, to_sun: DVec3) -> bool {
    let start = point.with_y(terrain.nearest_height_m(point.x, point.z).unwrap() + 0.05);
    let top_m = terrain.bounds_m()[1][1];
    let path =
        (1..).map(|step| start + to_sun * 4.0 * f64::from(step)).take_while(|at| at.y < top_m);
    path.map_while(|at| Some(at.y > terrain.height_at(at.x, at.z).unwrap()?))
        .all(|is_clear| is_clear)
}

/// The share of terrain pixels that agree with the march, and the share that it puts in shadow.
fn agreement(
    headless: &mut Headless,
    terrain: &Terrain,
    [azimuth, elevation]: [f64; 2],
) -> [f64; 2] {
    let mut environment = *headless.renderer.environment();
    (environment.sun_azimuth_degrees, environment.sun_elevation_degrees) = (azimuth, elevation);
    headless.renderer.set_environment(environment).unwrap();
    set(headless, |it| it.shading = Shading::Shadow);
    rest(headless);
    let ((east, north), (up, level)) =
        (azimuth.to_radians().sin_cos(), elevation.to_radians().sin_cos());
    let (to_sun, camera) = (DVec3::new(east * level, up, -north * level), *headless.view.camera());
    let pixels = headless.read_color().unwrap().into_iter().zip(headless.read_depth_m().unwrap());
    let mut counts = [0.0; 3];
    for (index, (color, depth_m)) in
        (0..).zip(pixels).step_by(7).filter(|(_, (_, depth_m))| depth_m.is_finite())
    {
        let ray = camera
            .ray(SIZE_PX, [index % SIZE_PX[0], index / SIZE_PX[0]].map(|px| f64::from(px) + 0.5));
        let is_lit = sees_sun(
            terrain,
            DVec3::from(camera.eye()) + DVec3::from(ray) * f64::from(depth_m),
            to_sun,
        );
        for (count, happened) in counts.iter_mut().zip([is_lit == (color[0] > 187), !is_lit, true])
        {
            *count += f64::from(happened);
        }
    }
    [counts[0] / counts[2], counts[1] / counts[2]]
}

#[test]
fn shadows_agree_with_a_ray_march_both_resident_and_streamed() {
    on_gpu(|context| {
        let bytes = file_of(&mut mountains([1025, 769]), &Default::default());
        let terrain = Terrain::from_source(bytes.clone(), "near").unwrap();
        let streamed = Terrain::from_source(Unreliable::new(bytes), "far").unwrap();
        for (source, budget_mib) in [(&terrain, 512), (&streamed, 11)] {
            let mut headless = streaming_stage(context, source, budget_mib);
            headless.set_camera(Camera::look_at([5e3, 3e3, 8e3], [7e3, 400.0, 6e3], 60.0).unwrap());
            for sun in [[110.0, 10.0], [250.0, 30.0]] {
                let [agreeing, shadowed] = agreement(&mut headless, &terrain, sun);
                assert!(
                    agreeing >= 0.97 && shadowed > 0.03,
                    "{sun:?} in {budget_mib} MiB: {agreeing}, {shadowed}"
                );
            }
        }
    });
}

#[test]
fn a_wall_shades_the_ground_20_km_away() {
    on_gpu(|context| {
        let heights_m =
            (0..1025 * 65).map(|at| if (20..60).contains(&(at % 1025)) { 4e3 } else { 0.0 });
        let terrain = Terrain::from_heights([1025, 65], [30.0; 2], heights_m.collect()).unwrap();
        let mut headless = stage(context, &terrain, Shading::Shadow);
        let mut environment = *headless.renderer.environment();
        (environment.sun_azimuth_degrees, environment.sun_elevation_degrees) = (270.0, 10.0);
        headless.renderer.set_environment(environment).unwrap();
        let brightness = [22e3, 27e3].map(|x| {
            headless.set_camera(Camera::look_at([x, 300.0, 900.0], [x, 0.0, 900.0], 60.0).unwrap());
            color(&mut headless)[(SIZE_PX[0] * SIZE_PX[1] / 2) as usize][0]
        });
        assert_eq!(brightness, [0, 255]);
        environment.sun_elevation_degrees = 90.0;
        headless.renderer.set_environment(environment).unwrap();
        assert_eq!(color(&mut headless)[(SIZE_PX[0] * SIZE_PX[1] / 2) as usize][0], 255);
    });
}

#[test]
fn the_lit_picture_hardly_changes_with_the_error_bound() {
    on_gpu(|context| {
        let terrain = bake(&mut mountains([769, 769]), 8);
        let mut headless =
            Headless::new(context, &terrain, &HeadlessOptions::new([960, 540])).unwrap();
        headless.set_camera(Camera::look_at([1e3, 1900.0, 11e3], [6e3, 600.0, 6e3], 60.0).unwrap());
        let [fine, coarse] = [0.5, 2.0].map(|max_px| {
            set(&mut headless, |it| it.rule = LodRule::Error(max_px));
            color(&mut headless)
        });
        let difference = mean_difference(&fine, &coarse);
        assert!(difference > 0.0 && difference < 2.0, "{difference}");
    });
}

/// It looks down on all 89 tiles of a plain, from near enough to shade from each.
fn plain_in_89_tiles(context: &Arc<HeadlessDevice>, uploads_per_frame: u32) -> Headless {
    let terrain = Terrain::from_heights([1025; 2], [1.0; 2], vec![0.0; 1025 * 1025]).unwrap();
    let mut options = HeadlessOptions::new([128; 2]);
    options.renderer.uploads_per_frame = uploads_per_frame;
    let mut headless = Headless::new(context, &terrain, &options).unwrap();
    headless
        .set_camera(Camera::look_at([512.0, 400.0, 512.0], [512.0, 0.0, 512.0], 100.0).unwrap());
    headless
}

fn set_sun_elevation(headless: &mut Headless, degrees: f64) {
    let mut environment = *headless.renderer.environment();
    environment.sun_elevation_degrees = degrees;
    headless.renderer.set_environment(environment).unwrap();
}

/// Of the last frame, which showed [`Shading::Shadow`].
fn sunlit_share(headless: &mut Headless) -> f64 {
    let pixels = headless.read_color().unwrap();
    pixels.iter().filter(|pixel| pixel[0] > 0).count() as f64 / pixels.len() as f64
}

#[test]
fn many_tiles_are_lit_over_several_frames_and_none_is_shown_without_its_light() {
    on_gpu(|context| {
        let mut headless = plain_in_89_tiles(context, u32::MAX);
        set(&mut headless, |it| it.shading = Shading::Plain);
        headless.settle().unwrap();
        set_sun_elevation(&mut headless, -5.0);
        set(&mut headless, |it| it.shading = Shading::Shadow);
        for is_last in [false, true] {
            headless.draw(1.0).unwrap();
            assert_eq!(sunlit_share(&mut headless), 0.0);
            assert_eq!(headless.renderer.stats().settled, is_last);
        }
    });
}

#[test]
fn a_still_waits_for_all_its_light_even_if_no_frame_before_it_selects() {
    on_gpu(|context| {
        let mut headless = plain_in_89_tiles(context, 5);
        set(&mut headless, |it| it.shading = Shading::Shadow);
        for (elevation_degrees, share) in [(-5.0, 0.0), (60.0, 1.0)] {
            set_sun_elevation(&mut headless, elevation_degrees);
            assert!(!headless.renderer.stats().settled);
            headless.draw_settled().unwrap();
            assert_eq!(sunlit_share(&mut headless), share);
        }
    });
}

#[test]
fn a_dragged_sun_reaches_every_tile() {
    on_gpu(|context| {
        let mut headless = plain_in_89_tiles(context, 18);
        set(&mut headless, |it| it.shading = Shading::Shadow);
        set_sun_elevation(&mut headless, 60.0);
        headless.draw_settled().unwrap();
        for frame in 0..5 {
            assert!(sunlit_share(&mut headless) > 0.0);
            set_sun_elevation(&mut headless, -5.0 - 0.1 * f64::from(frame));
            headless.draw(0.02).unwrap();
        }
        assert_eq!(sunlit_share(&mut headless), 0.0);
    });
}
