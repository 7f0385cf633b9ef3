//! On the Earth: the bound, closure, culling, picking, light and water all agree with the ellipsoid.

use fastrand::Rng;
use glam::{DVec2, DVec3};

use crate::geom::Ellipsoid;
use crate::headless::Headless;
use crate::open::carry_on;
use crate::tests::render::support::*;
use crate::{
    Camera, Earth, Environment, Heights, Line, LodRule, Mesher, Ray, Selection, Shading, Terrain,
};

const RADIUS_M: f64 = Ellipsoid::WGS84.equator_m;

/// `corner` and `cell` are in the system's units.
pub fn placed(
    (crs, corner, cell): (&str, [f64; 2], f64),
    size: [u32; 2],
    height_m: impl Fn(f32, f32) -> f32 + Send + 'static,
) -> (Terrain, Earth) {
    let read_row = move |row: u32, out: &mut [f32]| {
        (0_u16..).zip(out).for_each(|(column, it)| *it = height_m(column.into(), row as f32));
        Ok(())
    };
    let heights =
        Heights::from_map(size, [corner[0], cell, 0.0, corner[1], 0.0, -cell], crs, read_row);
    let terrain = heights.unwrap().bake(&Default::default(), carry_on).unwrap();
    let earth = Earth::of(&terrain).unwrap();
    (terrain, earth)
}

/// Ranges beside a plain, with a hole in them.
fn ranges(x: f32, y: f32) -> f32 {
    let height_m =
        1500.0 * (x / 17.0).sin() * (y / 23.0).sin() + 700.0 * (x / 5.0 + y / 7.0).sin() + 8.0 * x
            - 900.0;
    if (200.0..215.0).contains(&x) && y < 90.0 { f32::NAN } else { height_m.max(0.0) }
}

/// In degrees far north, in UTM far from its meridian, around a pole, and across the date line in
/// Web Mercator and in degrees.
fn regions() -> impl Iterator<Item = (Terrain, Earth)> {
    let systems = [
        ("EPSG:4326", [14.0, 69.0], 0.008),
        ("EPSG:32632", [650e3, 5300e3], 600.0),
        ("EPSG:3857", [19.8e6, 9e6], 2000.0),
        ("EPSG:3031", [-100e3, 70e3], 700.0),
        ("EPSG:4326", [179.0, -40.0], 0.006),
    ];
    systems.into_iter().map(|system| placed(system, [300, 230], ranges))
}

/// With samples in the middles of cells, and on the very poles and the date line. The seam's two sides differ.
fn globes() -> impl Iterator<Item = (Terrain, Earth)> {
    let grids = [
        ([-180.0, 90.0], 1.25, [288, 144]),
        ([-180.351_562_5, 90.351_562_5], 0.703_125, [513, 257]),
    ];
    let rough = |x: f32, y: f32| 2500.0 * (1.3 * x).sin() * (0.9 * y + x / 50.0).sin() + 3.0 * x;
    grids
        .into_iter()
        .map(move |(corner, cell, size)| placed(("EPSG:4326", corner, cell), size, rough))
}

fn curved(
    context: &std::sync::Arc<crate::HeadlessDevice>,
    (terrain, earth): &(Terrain, Earth),
    shading: Shading,
) -> Headless {
    let mut headless = stage(context, terrain, shading);
    headless.set_earth(Some(earth)).unwrap();
    headless
}

fn any_view((terrain, earth): &(Terrain, Earth), random: &mut Rng) -> Camera {
    let [eye, target] = [(); 2].map(|()| any_camera(terrain, random).eye);
    let target = target.with_y(terrain.nearest_height_m(target.x, target.z).unwrap());
    earth.look_at((eye + DVec3::Y * 40.0).into(), target.into(), 3.0 + 50.0 * random.f64()).unwrap()
}

fn over(
    earth: &Earth,
    [latitude, longitude, height_m]: [f64; 3],
    [heading, pitch, fov]: [f64; 3],
) -> Camera {
    let [x, z] = earth.position(latitude, longitude).unwrap();
    earth.camera([x, height_m, z], heading, pitch, fov).unwrap()
}

fn rays(camera: &Camera) -> impl Iterator<Item = DVec3> {
    let middle = |at: u32| [at % SIZE_PX[0], at / SIZE_PX[0]].map(|it| f64::from(it) + 0.5);
    (0..SIZE_PX[0] * SIZE_PX[1]).map(move |at| camera.ray(SIZE_PX, middle(at)).into())
}

#[test]
fn points_are_seen_where_the_ellipsoid_and_the_air_put_them() {
    let (_, earth) = placed(("EPSG:4326", [-1.0, 1.0], 0.5), [9, 4], |_, _| 0.0);
    let point = |latitude, longitude| {
        earth.position(latitude, longitude).map(|[x, z]| [x, 0.0, z]).unwrap()
    };
    let seen = |earth: &Earth, to| DVec3::from(earth.seen(point(0.0, 0.0), to).unwrap());
    let (airless, angle) =
        (earth.with_refraction(0.0).unwrap(), DVec2::from_angle(1_f64.to_radians()));
    let east = RADIUS_M * DVec3::new(angle.y, angle.x - 1.0, 0.0);
    assert!(seen(&airless, point(0.0, 1.0)).abs_diff_eq(east, 1e-6));
    // The first degree of a meridian is 110,574.39 m long, and its chord 1.40 m less.
    assert!((seen(&airless, point(1.0, 0.0)).length() - 110_572.99).abs() < 0.02);
    assert!((seen(&earth, point(0.0, 1.0)).y / east.y - 0.87).abs() < 1e-3);
    assert!(earth.with_refraction(1.0).is_err() && earth.position(91.0, 0.0).is_err());
    assert!(Earth::of(&Terrain::from_heights([2; 2], [1.0; 2], vec![0.0; 4]).unwrap()).is_err());
}

#[test]
fn a_heading_is_from_true_north_in_any_projection() {
    for (terrain, earth) in regions() {
        let [x, z] = terrain.home_m().map(|it| 0.8 * it);
        let [latitude, longitude] = earth.place(x, z).unwrap();
        let [north_x, north_z] = earth.position(latitude + 0.05, longitude).unwrap();
        let toward = earth.look_at([x, 0.0, z], [north_x, 0.0, north_z], 60.0).unwrap();
        let north = earth.camera([x, 0.0, z], 0.0, 0.0, 60.0).unwrap();
        assert!(toward.right.abs_diff_eq(north.right, 1e-5), "{earth:?}");
    }
}

#[test]
fn the_sun_is_that_of_the_example_in_nrels_report() {
    let (_, earth) = placed(("EPSG:32613", [480e3, 4405e3], 1e3), [9, 9], |_, _| 0.0);
    let [x, z] = earth.position(39.742_476, -105.178_6).unwrap();
    // 17 October 2003, 12:30:30 at UTC-7.
    let [azimuth, elevation] = earth.sun([x, 1830.14, z], 1_066_419_030.0).unwrap();
    assert!((azimuth - 194.340_24).abs() < 1e-3 && (elevation - 39.888_38).abs() < 1e-3);
    assert!(earth.sun([x, 0.0, z], 1e12).is_err() && earth.sun([x, 0.0, z], f64::NAN).is_err());
}

#[test]
fn the_bound_holds_against_the_ellipsoid_and_picking_finds_what_is_drawn() {
    on_gpu(|context| {
        let (mut random, mut points, mut picked) = (Rng::with_seed(1), 0, 0);
        for place @ (terrain, earth) in &Vec::from_iter(regions()) {
            let mut headless = curved(context, place, Shading::Plain);
            for _ in 0..5 {
                let camera = any_view(place, &mut random);
                headless.set_camera(camera);
                let drawn = depth_m(&mut headless).into_iter().zip(rays(&camera)).step_by(37);
                for (depth_m, ray) in drawn.filter(|it| it.0.is_finite()) {
                    let (seen_m, focal_px) = (ray * f64::from(depth_m), camera.focal_px(SIZE_PX));
                    let point = earth.point_seen(camera.eye, seen_m).unwrap();
                    // A cell's own triangles are straight.
                    let error_m =
                        (point.y - terrain.nearest_height_m(point.x, point.z).unwrap()).abs() - 0.1;
                    assert!(
                        error_m * focal_px / seen_m.length() < 1.0,
                        "{earth:?}: {error_m} m from {camera:?}"
                    );
                    let hit = earth
                        .hit(terrain, Ray::new(camera.eye(), ray.into(), f64::INFINITY))
                        .unwrap();
                    let way =
                        |it: crate::Hit| DVec3::from(earth.seen(camera.eye(), it.point).unwrap());
                    assert!(
                        hit.is_none_or(|it| way(it).angle_between(ray) * focal_px < 0.1),
                        "{earth:?}"
                    );
                    points += 1;
                    picked +=
                        u32::from(hit.is_some_and(|it| {
                            (it.distance_m / seen_m.length() - 1.0).abs() < 0.02
                        }));
                }
            }
        }
        // The others graze a crest or a plain.
        assert!(points > 8000 && picked > points * 8 / 10, "{picked} of {points}");
    });
}

#[test]
fn culling_changes_no_pixel_and_the_cpu_draws_the_same() {
    on_gpu(|context| {
        let (mut random, mut totals) = (Rng::with_seed(2), [0; 3]);
        for place in &Vec::from_iter(regions().step_by(2).chain(globes())) {
            let mut headless = curved(context, place, Shading::Plain);
            for round in 0..8 {
                let camera = any_view(place, &mut random);
                headless.set_camera(camera);
                set(&mut headless, |it| it.mesher = (round % 4 == 3).then_some(Mesher::Grid));
                let cases = [
                    (false, false, Selection::Gpu),
                    (true, false, Selection::Gpu),
                    (true, true, Selection::Gpu),
                    (true, false, Selection::Cpu),
                ];
                let [whole, culled, occluded, twin] = cases.map(|case| {
                    set(&mut headless, |it| (it.culling, it.occlusion, it.selection) = case);
                    (
                        headless.draw_settled().unwrap().stats.triangles,
                        headless.read_depth_m().unwrap(),
                    )
                });
                assert!(
                    whole.1 == culled.1 && whole.1 == occluded.1,
                    "{:?} from {camera:?}",
                    place.1
                );
                let unlike = whole
                    .1
                    .iter()
                    .zip(&twin.1)
                    .filter(|(a, b)| a != b && (*a / *b - 1.0).abs() > 1e-3)
                    .count();
                assert!(
                    unlike < 20 && twin.0.abs_diff(culled.0) <= 16 + culled.0 / 10,
                    "{unlike} pixels, {} and {} triangles",
                    twin.0,
                    culled.0
                );
                totals = std::array::from_fn(|index| {
                    totals[index] + [whole.0, culled.0, occluded.0][index]
                });
            }
        }
        assert!(totals[1] < totals[0] / 2 && totals[2] < totals[1], "{totals:?}");
    });
}

#[test]
fn the_mesh_is_closed_and_level_ground_does_not_pop() {
    on_gpu(|context| {
        let place = &placed(("EPSG:4326", [10.0, 3.0], 0.01), [700, 600], |_, _| 0.0);
        let mut headless = curved(context, place, Shading::Plain);
        let camera = over(&place.1, [0.0, 16.7, 3e3], [0.0, -90.0, 120.0]);
        headless.set_camera(camera);
        let depths_m = Vec::from_iter((0..150).map(|step| {
            let lod_eye = camera.eye + DVec3::Y * 4e3 * 1.01_f64.powi(step);
            set(&mut headless, |it| {
                (it.lod_eye, it.rule, it.culling) =
                    (Some(lod_eye.into()), LodRule::Error(0.002), false)
            });
            if step % 30 == 0 {
                assert_closed(&headless.select_mesh().unwrap(), &place.0, "a plain");
            }
            depth_m(&mut headless)
        }));
        let change_m =
            |a: &[f32], b: &[f32]| a.iter().zip(b).map(|(a, b)| (a - b).abs()).fold(0.0, f32::max);
        let whole_m = change_m(&depths_m[0], &depths_m[149]);
        let worst_m = depths_m.array_windows().map(|[a, b]| change_m(a, b)).fold(0.0, f32::max);
        assert!(whole_m > 0.2 && worst_m < 0.15 * whole_m, "{worst_m} m of {whole_m} m");
    });
}

#[test]
fn a_globe_has_no_gap_at_the_date_line_or_the_poles() {
    on_gpu(|context| {
        let views = [
            ([10.0, 180.0, 9e6], [0.0, -90.0, 22.0]),
            ([10.3, 179.99, 2e4], [20.0, -90.0, 30.0]),
            ([-35.0, 179.5, 6e3], [90.0, -12.0, 12.0]),
            ([-35.0, -179.5, 6e3], [270.0, -12.0, 12.0]),
            ([50.0, -179.99, 8e3], [0.0, -20.0, 30.0]),
            ([90.0, 0.0, 3e4], [0.0, -90.0, 90.0]),
            ([-89.6, 33.0, 9e3], [180.0, -17.0, 20.0]),
            ([80.0, 170.0, 2e6], [0.0, -70.0, 25.0]),
        ];
        for place @ (_, earth) in &Vec::from_iter(globes()) {
            let mut headless = curved(context, place, Shading::Plain);
            for (round, (eye, aim)) in views.repeat(2).into_iter().enumerate() {
                set(&mut headless, |it| {
                    it.selection = [Selection::Gpu, Selection::Cpu][round / views.len()]
                });
                let camera = over(earth, eye, aim);
                headless.set_camera(camera);
                for (depth_m, ray) in depth_m(&mut headless).into_iter().zip(rays(&camera)) {
                    let height_m =
                        earth.point_seen(camera.eye, ray * f64::from(depth_m)).map(|it| it.y);
                    let slack_m = 1e3 + 2.0 * f64::from(depth_m) / camera.focal_px(SIZE_PX);
                    assert!(
                        height_m.is_some_and(|it| (it - 770.0).abs() < 3270.0 + slack_m),
                        "{height_m:?} from {eye:?}"
                    );
                }
            }
        }
    });
}

#[test]
fn nothing_stands_out_of_a_globe() {
    on_gpu(|context| {
        for place @ (_, earth) in &Vec::from_iter(globes()) {
            let mut headless = curved(context, place, Shading::Plain);
            let camera = over(earth, [0.0, 70.0, 2e7], [0.0, -90.0, 60.0]);
            headless.set_camera(camera);
            let limb = (RADIUS_M / (RADIUS_M + 2e7)).asin();
            for (depth_m, ray) in depth_m(&mut headless).into_iter().zip(rays(&camera)) {
                let past_px = (ray.angle_between(camera.forward) - limb) * camera.focal_px(SIZE_PX);
                assert!(past_px.abs() < 1.2 || depth_m.is_finite() == (past_px < 0.0), "{past_px}");
            }
        }
    });
}

#[test]
fn a_cascade_has_its_leaders_curved_mesh() {
    on_gpu(|context| {
        let place @ (terrain, earth) = &regions().next().unwrap();
        let mut headless = curved(context, place, Shading::Plain);
        set(&mut headless, |it| it.culling = false);
        let camera = earth.camera([9e3, 4e3, 9e3], 120.0, -10.0, 60.0).unwrap();
        headless.set_camera(camera);
        let own = headless.select_mesh().unwrap().triangles.len();
        let mut leader = headless.renderer.create_view(headless.view.pass.target, None).unwrap();
        leader.set_camera(camera, SIZE_PX);
        let side_m = terrain.home_m()[1];
        let above = camera.with_orthographic([-side_m, side_m, -side_m, side_m], 0.0, 1e4).unwrap();
        headless.view.follow(&leader, above, SIZE_PX).unwrap();
        assert_eq!(headless.select_mesh().unwrap().triangles.len(), own);
    });
}

#[test]
fn shading_from_depth_finds_the_ground_that_the_triangles_have() {
    on_gpu(|context| {
        for place @ (terrain, earth) in &Vec::from_iter(regions().take(2).chain([placed(
            ("EPSG:4326", [-180.0, 90.0], 1.0),
            [360, 180],
            |x, y| 3e3 * (x * 0.14).sin() * (y / 9.0).sin(),
        )])) {
            let mut headless = curved(context, place, Shading::Lit);
            headless
                .set_environment(Environment {
                    haze: 0.1,
                    water_level_m: Some(100.0),
                    ..Default::default()
                })
                .unwrap();
            let [x, z] = terrain.home_m().map(|it| 0.45 * it);
            for camera in [(x, z / 10.0, -20.0), (x / 50.0, z, -80.0)]
                .map(|(x, y, pitch)| earth.camera([x, y, z], 300.0, pitch, 60.0).unwrap())
            {
                headless.set_camera(camera);
                let [forward, deferred] = [false, true].map(|defers| {
                    set(&mut headless, |it| it.deferred_shading = defers);
                    color(&mut headless)
                });
                assert!(
                    mean_difference(&forward, &deferred) < 0.5,
                    "{earth:?}: {}",
                    mean_difference(&forward, &deferred)
                );
            }
        }
    });
}

/// A wall of 1,000 m along the west of a plain on the equator, whose cells are 556.6 m.
fn walled_plain(plain_m: f32) -> (Terrain, Earth) {
    placed(
        ("EPSG:4326", [0.0, 0.1], 0.005),
        [480, 40],
        move |x, _| if x < 4.0 { 1000.0 } else { plain_m },
    )
}

#[test]
fn the_earths_curve_lengthens_shadows_and_brings_on_the_night() {
    on_gpu(|context| {
        let (terrain, earth) = walled_plain(0.0);
        let (width_m, south_m) = terrain.home_m().into();
        let earth = earth.with_refraction(0.0).unwrap().with_sun_over(0.0, south_m / 2.0).unwrap();
        let mut headless = stage(context, &terrain, Shading::Shadow);
        let above = Camera::heading([0.0, 2e3, south_m / 2.0], 0.0, -90.0, 60.0).unwrap();
        headless.set_camera(above.with_orthographic([0.0, width_m, -9e3, 9e3], 0.0, 3e3).unwrap());
        headless
            .set_environment(Environment {
                sun_azimuth_degrees: 270.0,
                sun_elevation_degrees: 1.8,
                ..Default::default()
            })
            .unwrap();
        let [flat, round] = [None, Some(&earth)].map(|earth| {
            headless.set_earth(earth).unwrap();
            let row = color(&mut headless).split_off((67 * SIZE_PX[0]) as usize);
            let lit = Vec::from_iter((5..SIZE_PX[0]).filter(|&x| row[x as usize][0] > 188));
            [lit[0], lit[lit.len() - 1] + 1]
                .map(|x| f64::from(x) * width_m / f64::from(SIZE_PX[0]) / 1e3)
        });
        // The crest is 1.7 km east. A ray from it falls by tan 1.8°, and the ground by the distance over 2R.
        assert!((flat[0] - 33.5).abs() < 1.5 && flat[1] > 265.0, "{flat:?}");
        assert!((round[0] - 36.9).abs() < 1.5 && (round[1] - 1.8 * 111.3).abs() < 4.0, "{round:?}");
    });
}

#[test]
fn the_sea_has_a_horizon_that_hides_a_far_shore() {
    on_gpu(|context| {
        let place @ (_, earth) = &walled_plain(-3000.0);
        let mut headless = curved(context, place, Shading::Lit);
        let sea = Environment {
            water_level_m: Some(0.0),
            haze: 0.0,
            sun_azimuth_degrees: 90.0,
            ..Default::default()
        };
        headless.set_environment(sea).unwrap();
        // The wall is 100 km off. From 20 m the horizon is 17.1 km off, dips 0.134°, and hides its lowest 469 m.
        let [facing, away] = [270.0, 0.0].map(|heading| {
            headless.set_camera(over(earth, [0.0, 0.9158, 20.0], [heading, -0.134, 1.0]));
            let pixels = color(&mut headless);
            Vec::from_iter(pixels.chunks(SIZE_PX[0] as usize).map(|row| row[120]))
        });
        let step = |column: &[[u8; 4]], row: usize| {
            mean_difference(&column[row - 1..row], &column[row + 1..row + 2])
        };
        assert!(step(&facing, 67) > 15.0 && step(&facing, 26) > 15.0, "{facing:?}");
        assert!(step(&away, 67) > 5.0 * step(&away, 55).max(1.0), "{away:?}");
        assert!((70..110).all(|row| step(&facing, row) < 15.0), "the wall shows through the sea");
    });
}

#[test]
fn a_line_follows_the_ground_has_its_width_and_hides_behind_a_ridge() {
    on_gpu(|context| {
        let place @ (terrain, earth) =
            &placed(("EPSG:32631", [5e5, 5e6], 100.0), [300, 300], |_, y| {
                800.0 * (-(y - 150.0).powi(2) / 200.0).exp()
            });
        let mut headless = curved(context, place, Shading::Plain);
        let across = |z: f64, color| Line::new(vec![[-1e6, z], [1e6, z]], color, 4.0);
        headless.set_lines(&[across(16e3, [255, 0, 0]), across(13e3, [0, 0, 255])]).unwrap();
        let camera = earth.camera([15e3, 600.0, 22e3], 0.0, 0.0, 30.0).unwrap();
        headless.set_camera(camera);
        let (pixels, depths_m) = (color(&mut headless), depth_m(&mut headless));
        let rows = |color: [u8; 3]| {
            Vec::from_iter(
                (0..SIZE_PX[1])
                    .filter(|row| pixels[(row * SIZE_PX[0] + 120) as usize][..3] == color),
            )
        };
        let ground = [15e3, terrain.height_at(15e3, 16e3).unwrap().unwrap(), 16e3];
        let seen_m = DVec3::from(earth.seen(camera.eye(), ground).unwrap());
        let ground_px = 67.5 + camera.focal_px(SIZE_PX) * seen_m.y / seen_m.z;
        let red = rows([255, 0, 0]);
        assert!(
            (3..=4).contains(&red.len()) && (f64::from(red[2]) - ground_px).abs() < 4.0,
            "{red:?} and {ground_px}"
        );
        assert!(rows([0, 0, 255]).is_empty());
        headless.set_lines(&[]).unwrap();
        assert!(color(&mut headless) != pixels && depth_m(&mut headless) == depths_m);
        assert!(headless.set_lines(&[across(f64::NAN, [0; 3])]).is_err());
    });
}
