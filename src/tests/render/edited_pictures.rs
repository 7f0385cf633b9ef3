//! Edits, as they are drawn.

use std::sync::atomic::{AtomicBool, Ordering};

use fastrand::Rng;

use crate::tests::render::support::*;
use crate::{Brush, Camera, Headless, Mesher, Selection, Shading, Terrain};

/// In an order that does not depend on which thread was first.
fn triangles(headless: &mut Headless) -> Vec<[[u64; 3]; 3]> {
    headless.draw_settled().unwrap();
    let mesh = headless.select_mesh().unwrap();
    let mut all: Vec<_> = mesh.corners().map(|it| it.map(|at| at.map(f64::to_bits))).collect();
    all.sort_unstable();
    all
}

#[test]
fn the_mesh_after_any_edits_is_that_of_a_fresh_bake_and_undo_restores_the_first() {
    let ways = [
        (Mesher::Adaptive, Selection::Gpu),
        (Mesher::Adaptive, Selection::Cpu),
        (Mesher::Grid, Selection::Gpu),
    ];
    on_gpu(|context| {
        for (seed, (mesher, selection)) in (0..6).zip(ways.into_iter().cycle()) {
            let random = &mut Rng::with_seed(seed);
            let terrain =
                bake(&mut hostile([random.u32(200..700), random.u32(130..500)], random), 8);
            let camera = any_camera(&terrain, random);
            let staged = |terrain: &Terrain| {
                let mut headless = stage(context, terrain, Shading::Plain);
                set(&mut headless, |it| {
                    (it.mesher, it.selection, it.culling) = (Some(mesher), selection, false)
                });
                headless.set_camera(camera);
                headless
            };
            let mut headless = staged(&terrain);
            let first = triangles(&mut headless);
            for round in 0..12 {
                (0..=round % 3).for_each(|_| any_edit(&terrain, random));
                headless.draw(0.01).unwrap();
                assert_closed(
                    &headless.select_mesh().unwrap(),
                    &terrain,
                    &format!("{seed}, {round}"),
                );
            }
            let mut afresh = staged(&baked_afresh(&terrain));
            assert!(triangles(&mut headless) != first);
            assert!(triangles(&mut headless) == triangles(&mut afresh), "seed {seed}");
            assert!(depth_m(&mut headless) == depth_m(&mut afresh), "seed {seed}");
            while terrain.undo().unwrap() {}
            assert!(triangles(&mut headless) == first, "seed {seed}, undone");
        }
    });
}

#[test]
fn the_very_next_frame_shows_a_hill_and_a_first_hole() {
    let terrain = Terrain::from_heights([300; 2], [1.0; 2], vec![0.0; 90_000]).unwrap();
    let middle = (SIZE_PX[0] * (SIZE_PX[1] / 2) + SIZE_PX[0] / 2) as usize;
    on_gpu(|context| {
        let mut headless = stage(context, &terrain, Shading::Lit);
        headless
            .set_camera(Camera::look_at([128.0, 200.0, 128.1], [128.0, 0.0, 128.0], 30.0).unwrap());
        headless.draw_settled().unwrap();
        let mut depth_after_m = |brush| {
            terrain.stroke().paint(brush, [128.0; 2], 60.0).unwrap();
            headless.draw(0.001).unwrap();
            headless.read_depth_m().unwrap()[middle]
        };
        assert!((depth_after_m(Brush::Raise(50.0)) - 150.0).abs() < 0.5);
        assert!(depth_after_m(Brush::Hole).is_infinite());
        assert!((depth_after_m(Brush::Mend) - 150.0).abs() < 0.5);
        assert!((depth_after_m(Brush::Lower(900.0)) - 1050.0).abs() < 20.0);
    });
}

#[test]
fn a_new_peak_casts_its_shadow_on_other_tiles_within_a_few_frames() {
    // A spike sets the relief, so that the edit does not change how far the sky is searched.
    let heights_m = (0..700 * 700).map(|at| if at == 0 { 400.0 } else { 0.0 }).collect();
    let terrain = Terrain::from_heights([700; 2], [10.0; 2], heights_m).unwrap();
    let [east_m, top_m, _] = terrain.bounds_m()[1];
    let staged = |context: &_, terrain: &Terrain| {
        let mut headless = stage(context, terrain, Shading::Lit);
        let mut environment = *headless.renderer.environment();
        (environment.sun_azimuth_degrees, environment.sun_elevation_degrees) = (270.0, 4.0);
        headless.renderer.set_environment(environment).unwrap();
        let [eye, target] = [[0.5, 0.2, 0.51], [0.5, 0.0, 0.5]].map(|at| at.map(|it| it * east_m));
        headless.set_camera(Camera::look_at(eye, target, 40.0).unwrap());
        headless
    };
    on_gpu(|context| {
        let mut headless = staged(context, &terrain);
        let before = color(&mut headless);
        terrain
            .stroke()
            .paint(Brush::Raise(top_m), [0.1 * east_m, 0.5 * east_m], 0.08 * east_m)
            .unwrap();
        (0..6).for_each(|_| _ = headless.draw(0.016).unwrap());
        let (after, lit_afresh) =
            (headless.read_color().unwrap(), color(&mut staged(context, &terrain)));
        assert!(mean_difference(&before, &lit_afresh) > 2.0);
        assert!(mean_difference(&after, &lit_afresh) < 0.1);
    });
}

#[test]
fn no_frame_is_open_while_another_thread_edits() {
    let random = &mut Rng::with_seed(9);
    let terrain = bake(&mut hostile([600, 500], random), 8);
    let is_done = AtomicBool::new(false);
    on_gpu(|context| {
        let mut headless = stage(context, &terrain, Shading::Plain);
        set(&mut headless, |it| it.culling = false);
        let cameras = [(); 4].map(|()| any_camera(&terrain, random));
        let meshes: Vec<_> = std::thread::scope(|scope| {
            scope.spawn(|| {
                let random = &mut Rng::with_seed(10);
                (0..400)
                    .take_while(|_| !is_done.load(Ordering::Relaxed))
                    .for_each(|_| any_edit(&terrain, random));
            });
            let frame = |number: usize| {
                headless.set_camera(cameras[number / 6]);
                headless.draw(0.2).and_then(|_| headless.select_mesh())
            };
            let meshes = (0..24).map(frame).collect();
            is_done.store(true, Ordering::Relaxed);
            meshes
        });
        meshes.into_iter().for_each(|mesh| assert_closed(&mesh.unwrap(), &terrain, "racing"));
    });
}
