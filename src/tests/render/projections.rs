//! Cameras of every kind keep the bound, and show what they should.

use fastrand::Rng;
use glam::{DMat4, DVec3};

use crate::tests::render::support::*;
use crate::{Camera, LodRule, Mesher, Ray, Shading, Terrain};

fn remade(camera: &Camera, change: DMat4, is_reversed: bool) -> Camera {
    let matrix = change * camera.clip_from(camera.eye, SIZE_PX);
    Camera::from_matrix(camera.eye(), matrix.to_cols_array_2d(), is_reversed).unwrap()
}

/// The pixels for a metre at a distance.
type Scale = fn(f64) -> f64;

/// Off-centre, orthographic, and both mirrored with reversed depth.
fn kinds(camera: Camera) -> [(Camera, Scale); 4] {
    let shifted = camera
        .with_window([-0.2, 1.0, -0.5, 0.175])
        .unwrap()
        .with_ordinary_depth(2.0, 9e3)
        .unwrap();
    let parallel = camera.with_orthographic([-400.0, 800.0, -300.0, 375.0], -2e3, 9e3).unwrap();
    let turned = DMat4::from_translation(DVec3::Z) * DMat4::from_scale(DVec3::new(-1.0, 1.0, -1.0));
    let (near, same): (Scale, Scale) = (|it| 200.0 / it, |_| 0.2);
    [
        (shifted, near),
        (parallel, same),
        (remade(&shifted, turned, true), near),
        (remade(&parallel, turned, true), same),
    ]
}

fn ray(camera: &Camera, index: usize) -> [DVec3; 2] {
    let point_px =
        [index as u32 % SIZE_PX[0], index as u32 / SIZE_PX[0]].map(|it| f64::from(it) + 0.5);
    [camera.ray_origin(SIZE_PX, point_px), camera.ray(SIZE_PX, point_px)].map(DVec3::from)
}

#[test]
fn every_pixel_is_within_the_bound_and_none_is_missing() {
    on_gpu(|context| {
        let (terrain, mut random) = (bake(&mut mountains([513, 400]), 8), Rng::with_seed(3));
        let (mut headless, mut closest) = (stage(context, &terrain, Shading::Plain), [0.0_f64; 4]);
        for mesher in [Mesher::Adaptive, Mesher::Adaptive, Mesher::Grid] {
            set(&mut headless, |it| (it.rule, it.mesher) = (LodRule::Error(2.0), Some(mesher)));
            let eye = [
                2e3 + 4e3 * random.f64(),
                terrain.bounds_m()[1][1] + 20.0,
                2e3 + 2e3 * random.f64(),
            ];
            let camera = Camera::look_at(eye, [eye[0] + 900.0, 0.0, eye[2] + 600.0], 60.0).unwrap();
            for (kind, (camera, px_per_m)) in kinds(camera).into_iter().enumerate() {
                headless.set_camera(camera);
                let (mut missing, mut seen) = (0, 0);
                for (index, depth_m) in depth_m(&mut headless).into_iter().enumerate().step_by(3) {
                    let [origin, direction] = ray(&camera, index);
                    if depth_m.is_infinite() {
                        missing += usize::from(
                            terrain
                                .hit(Ray::new(origin.into(), direction.into(), 8e3))
                                .unwrap()
                                .is_some(),
                        );
                        continue;
                    }
                    let point = origin
                        + direction
                            * (f64::from(depth_m) - camera.forward.dot(origin - camera.eye));
                    let error_m =
                        (point.y - terrain.nearest_height_m(point.x, point.z).unwrap()).abs();
                    let error_px = error_m * px_per_m(point.distance(camera.eye));
                    assert!(error_px < 2.1, "{error_px} px with {camera:?}");
                    (closest[kind], seen) = (closest[kind].max(error_px), seen + 1);
                }
                assert!(seen > 3000 && missing < seen / 100, "{missing} of {seen} with {camera:?}");
            }
        }
        assert!(closest.iter().all(|&it| it > 1.0), "needlessly fine: {closest:?}");
    });
}

#[test]
fn tiles_make_up_the_whole_picture_and_a_hosts_matrix_gives_the_same() {
    on_gpu(|context| {
        let terrain = bake(&mut mountains([257, 257]), 8);
        let camera = Camera::look_at([500.0, 1500.0, 500.0], [2e3, 900.0, 2e3], 60.0).unwrap();
        let ([x, y], mut headless) =
            (camera.half_tangents(SIZE_PX), stage(context, &terrain, Shading::Lit));
        set(&mut headless, |it| it.deferred_shading = true);
        let [same, half] =
            [-x, 0.0].map(|left| camera.with_window([left, left + 2.0 * x, -y, y]).unwrap());
        let [whole, same, half, hosts] =
            [camera, same, half, remade(&camera, DMat4::IDENTITY, true)].map(|camera| {
                headless.set_camera(camera);
                color(&mut headless)
            });
        let part = |pixels: &[[u8; 4]], first: usize| {
            Vec::from_iter(pixels.chunks(240).flat_map(|row| &row[first..first + 120]).copied())
        };
        assert!(mean_difference(&whole, &same) < 0.05 && mean_difference(&whole, &hosts) < 0.05);
        assert!(mean_difference(&part(&whole, 120), &part(&half, 0)) < 0.6);
    });
}

#[test]
fn the_far_plane_culls_and_an_orthographic_view_loads_only_what_it_shows() {
    on_gpu(|context| {
        let mut headless = stage(context, &bake(&mut mountains([513, 513]), 8), Shading::Plain);
        let camera = Camera::look_at([0.0, 2e3, 0.0], [3e3, 500.0, 3e3], 60.0).unwrap();
        for selection in [crate::Selection::Gpu, crate::Selection::Cpu] {
            set(&mut headless, |it| it.selection = selection);
            let [near, far] = [3e3, 3e4].map(|far_m| {
                headless.set_camera(camera.with_ordinary_depth(10.0, far_m).unwrap());
                (headless.draw_settled().unwrap().stats.triangles, headless.read_depth_m().unwrap())
            });
            assert!(2 * near.0 < far.0, "{} {}", near.0, far.0);
            assert!(
                near.1
                    .iter()
                    .zip(&far.1)
                    .all(|(near, far)| *far > 2990.0 || (near - far).abs() < 1.0)
            );
        }
        let mut options = crate::HeadlessOptions::new(SIZE_PX);
        options.renderer.prefetch = false;
        let world = Terrain::endless(crate::Preset::Hills, 1).unwrap();
        let mut headless = crate::Headless::new(context, &world, &options).unwrap();
        let down = Camera::look_at([9e4, 2e3, 9e4], [9e4, 0.0, 9e4], 60.0).unwrap();
        headless
            .set_camera(down.with_orthographic([-480.0, 480.0, -270.0, 270.0], 0.0, 3e3).unwrap());
        assert!(depth_m(&mut headless).iter().all(|it| it.is_finite()));
        assert!(
            headless.renderer().stats().resident_mib < 80.0,
            "{:?}",
            headless.renderer().stats()
        );
    });
}
