//! Endless worlds: the same ground everywhere, a closed mesh, and estimates that nearly hold.

use fastrand::Rng;
use glam::DVec3;

use crate::bake::generator::{ENDLESS_REACH, Generator, Recipe};
use crate::render::{ErrorMeter, ErrorSpread};
use crate::terrain::grid::RowSource;
use crate::tests::render::support::*;
use crate::{Brush, Camera, Headless, LodRule, Mesher, Preset, Region, Shading, Terrain};

const PRESETS: [Preset; 4] = [Preset::Alpine, Preset::Hills, Preset::Canyon, Preset::Islands];

fn over(terrain: &Terrain, [x, z]: [f64; 2], above_m: f64) -> Camera {
    let eye = DVec3::new(x, terrain.height_at(x, z).unwrap().unwrap() + above_m, z);
    Camera::look_at(eye.into(), (eye + DVec3::new(0.8, -0.2, 0.6)).into(), 60.0).unwrap()
}

fn far_place(terrain: &Terrain, random: &mut Rng) -> [f64; 2] {
    [0, 2].map(|axis| terrain.bounds_m()[1][axis] * (1.8 * random.f64() - 0.9))
}

fn errors(headless: &mut Headless, camera: Camera) -> ErrorSpread {
    headless.set_camera(camera);
    headless.draw_settled().unwrap();
    let (focal_px, frustum) = (camera.focal_px(SIZE_PX), Some(camera.frustum(SIZE_PX, 0.0)));
    let mut spread = ErrorSpread::default();
    headless.add_errors(&ErrorMeter { eye: camera.eye, focal_px, frustum }, &mut spread).unwrap();
    spread
}

#[test]
fn any_window_that_is_generated_on_any_threads_is_the_worlds_ground() {
    let corners =
        [[0, 0], [-70, -3], [2_000_001, -1_999_777], [-ENDLESS_REACH, ENDLESS_REACH - 89]];
    for (threads, (preset, first)) in (1..).zip(PRESETS.into_iter().zip(corners)) {
        let (size, mut window_m) = ([301, 90], vec![0.0; 301 * 90]);
        let mut generator =
            Generator::new(&Recipe::of(preset), size, 5).unwrap().at(first).unwrap();
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
        pool.install(|| generator.read_rows(0, &mut window_m)).unwrap();
        let [world, other] = [5, 6].map(|seed| Terrain::endless(preset, seed).unwrap());
        assert!(world.heights(Region { first, size }).unwrap() == window_m, "{preset:?}");
        let [x, z] = [0, 1].map(|axis| f64::from(first[axis] + 1) * world.spacing_m()[axis]);
        assert_eq!(world.height_at(x, z).unwrap(), Some(window_m[302].into()));
        let wide = Region { first: first.map(|it| it / 2), size: [3000, 1] };
        assert!(world.heights(wide).unwrap() != other.heights(wide).unwrap(), "{preset:?}");
    }
}

#[test]
fn the_mesh_is_closed_and_its_error_near_the_bound_for_every_preset() {
    let random = &mut Rng::with_seed(1);
    on_gpu(|context| {
        for (preset, above_m) in PRESETS.into_iter().zip([40.0, 2.0, 900.0, 300.0]) {
            let world = Terrain::endless(preset, random.u64(..)).unwrap();
            let mut headless = stage(context, &world, Shading::Plain);
            let spread = errors(&mut headless, over(&world, far_place(&world, random), above_m));
            set(&mut headless, |it| (it.culling, it.rule) = (false, LodRule::Error(3.0)));
            assert_closed(&headless.select_mesh().unwrap(), &world, &format!("{preset:?}"));
            let [usual_px, worst_px] = [spread.percentile_px(99), spread.worst_px()];
            assert!(usual_px <= 1.0 && (0.3..=2.0).contains(&worst_px), "{usual_px} {worst_px}");
        }
    });
}

#[test]
fn a_hosts_function_is_drawn_closed_even_where_no_estimate_could_know_it() {
    let spiky = |x: f64, z: f64| match (x as i64 * 31 + z as i64 * 17) % 1009 {
        0 => 1e9,
        1 => f32::NAN,
        _ => (30.0 * (x / 300.0).sin() * (z / 170.0).cos()) as f32,
    };
    let world = Terrain::from_fn([3.0, 5.0], [-40.0, 60.0], spiky).unwrap();
    assert_eq!(world.height_at(0.0, 0.0).unwrap(), Some(60.0));
    assert_eq!(world.height_at(-300.0, 55.0).unwrap(), Some(spiky(-300.0, 55.0).into()));
    on_gpu(|context| {
        let mut headless = stage(context, &world, Shading::Plain);
        headless.set_camera(over(&world, [-7e6, 9e6], 20.0));
        for mesher in [Mesher::Adaptive, Mesher::Grid] {
            set(&mut headless, |it| {
                (it.mesher, it.rule, it.culling) = (Some(mesher), LodRule::Error(4.0), false)
            });
            assert_closed(&headless.select_mesh().unwrap(), &world, &format!("{mesher:?}"));
        }
    });
    assert!(Terrain::from_fn([1.0; 2], [1.0, 1.0], spiky).is_err());
    assert!(Terrain::from_fn([0.0; 2], [0.0, 1.0], spiky).is_err());
}

#[test]
fn edits_of_an_endless_world_are_closed_within_the_bound_undone_and_saved() {
    let (folder, random) = (tempfile::tempdir().unwrap(), &mut Rng::with_seed(2));
    let [world, again, other] =
        [3, 3, 4].map(|seed| Terrain::endless(Preset::Hills, seed).unwrap());
    let (place, path) = (far_place(&world, random), folder.path().join("a.edits"));
    on_gpu(|context| {
        let mut headless = stage(context, &world, Shading::Plain);
        set(&mut headless, |it| it.culling = false);
        let camera = over(&world, place, 500.0);
        headless.set_camera(camera);
        let first = depth_m(&mut headless);
        let brushes = [Brush::Raise(9000.0), Brush::Lower(700.0), Brush::Smooth(1.0), Brush::Hole];
        for (brush, radius_m) in brushes.into_iter().zip([40.0, 300.0, 900.0, 100.0]) {
            let centre_m = place.map(|at| at + 1000.0 + 3000.0 * random.f64());
            world.stroke().paint(brush, centre_m, radius_m).unwrap();
            headless.draw(0.01).unwrap();
            assert_closed(&headless.read_mesh().unwrap(), &world, &format!("{brush:?}"));
        }
        set(&mut headless, |it| it.culling = true);
        assert!(errors(&mut headless, camera).worst_px() <= 2.0);
        set(&mut headless, |it| it.culling = false);
        assert!(world.save_edits(&path).unwrap() < 200_000);
        again.load_edits(&path).unwrap();
        let first_sample = [0, 1].map(|axis| (place[axis] / world.spacing_m()[axis]) as i32);
        let all = Region { first: first_sample, size: [500; 2] };
        let [made, reopened] = [&world, &again].map(|it| format!("{:?}", it.heights(all).unwrap()));
        assert!(made == reopened && depth_m(&mut headless) != first);
        while world.undo().unwrap() {}
        assert!(depth_m(&mut headless) == first);
    });
    assert!(other.load_edits(&path).unwrap_err().to_string().contains("another terrain"));
    let refusal = world.save(folder.path().join("a.orogen"), crate::open::carry_on).unwrap_err();
    assert!(refusal.to_string().contains("endless"), "{refusal}");
}
