//! The promises hold while tiles arrive late, out of order or never.

use std::sync::Arc;

use fastrand::Rng;

use crate::headless::{Headless, HeadlessDevice, HeadlessOptions};
use crate::tests::render::support::*;
use crate::{Camera, LodRule, RendererOptions, Shading, Terrain};

const FRAME_SECONDS: f32 = 0.07;

pub fn streaming_stage(
    context: &Arc<HeadlessDevice>,
    terrain: &Terrain,
    budget_mib: u32,
) -> Headless {
    let mut renderer = RendererOptions::default();
    (renderer.memory_budget_mib, renderer.uploads_per_frame) = (Some(budget_mib), 3);
    Headless::new(context, terrain, &HeadlessOptions { renderer, ..HeadlessOptions::new(SIZE_PX) })
        .unwrap()
}

/// Runs frames until nothing more would change.
pub fn rest(headless: &mut Headless) {
    for _ in 0..5000 {
        headless.draw(0.5).unwrap();
        if headless.renderer.stats().idle {
            return;
        }
    }
    panic!("streaming never came to rest");
}

fn unreliable_mountains() -> (Unreliable, Terrain) {
    let source = Unreliable::new(file_of(&mut mountains([900, 700]), &Default::default()));
    (source.clone(), Terrain::from_source(source, "far away").unwrap())
}

#[test]
fn every_frame_is_closed_and_within_a_tiny_budget_which_does_not_thrash() {
    on_gpu(|context| {
        let ((source, terrain), mut random) = (unreliable_mountains(), Rng::with_seed(1));
        let mut headless = streaming_stage(context, &terrain, 5);
        source.fail_share(0.1);
        set(&mut headless, |it| (it.shading, it.rule) = (Shading::Plain, LodRule::Error(2.0)));
        let sound = bake(&mut mountains([900, 700]), 8);
        for frame in 0..240 {
            if frame % 40 == 0 {
                let [x, _, z] = any_camera(&sound, &mut random).eye();
                let y = sound.nearest_height_m(x, z).unwrap() + 20.0;
                headless.set_camera(Camera::look_at([x, y, z], [7e3, y, 5e3], 60.0).unwrap());
            }
            set(&mut headless, |it| it.culling = false);
            headless.draw(FRAME_SECONDS).unwrap();
            assert_closed(&headless.read_mesh().unwrap(), &terrain, &format!("frame {frame}"));
            assert!(headless.renderer.stats().resident_mib <= 5.0);
        }
        let error = headless.renderer.take_load_error().unwrap().to_string();
        assert!(
            error.contains("far away") && error.contains("tile") && error.contains("line is down"),
            "{error}"
        );
        source.fail_share(0.0);
        set(&mut headless, |it| it.rule = LodRule::Full);
        rest(&mut headless);
        assert!(headless.renderer.stats().budget_limit_hit);
        let bytes = terrain.source().bytes_read();
        (0..10).for_each(|_| _ = headless.draw(FRAME_SECONDS).unwrap());
        assert_eq!(terrain.source().bytes_read(), bytes);
    });
}

#[test]
fn occlusion_changes_no_pixel_while_tiles_fade() {
    on_gpu(|context| {
        let terrain = bake(&mut mountains([500, 500]), 8);
        let headless = &mut streaming_stage(context, &terrain, 64);
        set(headless, |it| it.shading = Shading::Plain);
        let y = terrain.nearest_height_m(900.0, 900.0).unwrap() + 60.0;
        headless.set_camera(Camera::look_at([900.0, y, 900.0], [7e3, y, 7e3], 60.0).unwrap());
        let mut compared = 0;
        for _ in 0..60 {
            // Nothing fades in a frame of no length, so both have the same surface.
            let [with, without] = [true, false].map(|occlusion| {
                set(headless, |it| it.occlusion = occlusion);
                headless.draw(if occlusion { FRAME_SECONDS } else { 0.0 }).unwrap();
                headless.read_depth_m().unwrap()
            });
            compared += usize::from(!headless.renderer.stats().settled);
            assert!(with == without);
        }
        assert!(compared > 5);
    });
}

#[test]
fn a_flight_through_failures_ends_in_the_picture_of_a_resident_terrain() {
    on_gpu(|context| {
        let ((source, terrain), mut random) = (unreliable_mountains(), Rng::with_seed(2));
        let sound = bake(&mut mountains([900, 700]), 8);
        let camera = Camera::look_at([4e3, 1500.0, 3e3], [0.0, 300.0, 0.0], 60.0).unwrap();
        let mut flown = streaming_stage(context, &terrain, 10);
        source.fail_share(0.1);
        for _ in 0..8 {
            flown.set_camera(any_camera(&sound, &mut random));
            (0..5).for_each(|_| _ = flown.draw(FRAME_SECONDS).unwrap());
        }
        let mut resident = streaming_stage(context, &sound, 512);
        for headless in [&mut flown, &mut resident] {
            headless.set_camera(camera);
            rest(headless);
        }
        let [few, all] = [&flown, &resident].map(|headless| headless.renderer.stats());
        assert!(!few.budget_limit_hit && few.resident_mib < all.resident_mib, "{few:?} {all:?}");
        assert!(flown.read_depth_m().unwrap() == resident.read_depth_m().unwrap());
        // Tiles in other slots round differently, which moves a few pixels by one step.
        assert!(
            mean_difference(&flown.read_color().unwrap(), &resident.read_color().unwrap()) < 1e-3
        );
    });
}

#[test]
fn a_still_is_the_same_to_the_last_bit_however_its_tiles_arrive() {
    on_gpu(|context| {
        let bytes = file_of(&mut mountains([900, 700]), &Default::default());
        let near = Terrain::from_source(bytes.clone(), "near").unwrap();
        let far = Terrain::from_source(Unreliable::new(bytes), "far").unwrap();
        for budget_mib in [6, 64] {
            let [a, b] = [&near, &far].map(|terrain| {
                let mut options = HeadlessOptions::new([480, 270]);
                options.renderer.memory_budget_mib = Some(budget_mib);
                let mut headless = Headless::new(context, terrain, &options).unwrap();
                headless.set_camera(
                    Camera::look_at([2e3, 2500.0, 2e3], [6e3, 0.0, 5e3], 60.0).unwrap(),
                );
                color(&mut headless)
            });
            assert!(a == b, "in {budget_mib} MiB");
        }
    });
}

#[test]
fn a_tile_that_keeps_failing_fails_every_still() {
    on_gpu(|context| {
        let (source, terrain) = unreliable_mountains();
        let mut headless = stage(context, &terrain, Shading::Plain);
        headless.set_camera(Camera::look_at([2e3, 2500.0, 2e3], [6e3, 0.0, 5e3], 60.0).unwrap());
        source.fail_share(1.0);
        assert!((0..6).all(|_| headless.draw_settled().is_err()));
        source.fail_share(0.0);
        assert!((0..9).any(|_| headless.draw_settled().is_ok()));
    });
}
