//! Heights, normals and rays agree with the source surface.

use fastrand::Rng;
use glam::DVec3;

use crate::Terrain;
use crate::tests::render::support::*;

#[test]
fn heights_and_normals_are_those_of_the_source_triangles_on_any_thread() {
    let mut source = hostile([300, 200], &mut Rng::with_seed(1));
    let (terrain, [dx, dz]) =
        (bake(&mut source, 16).exaggerated(2.0).unwrap(), source.grid.spacing_m);
    let corner = |x: usize, z: usize| {
        DVec3::new(x as f64 * dx, 2.0 * f64::from(source.heights_m[z * 300 + x]), z as f64 * dz)
    };
    let probe = |seed| {
        let mut random = Rng::with_seed(seed);
        for _ in 0..2000 {
            let (x, z) = (random.usize(..299), random.usize(..199));
            let third = if random.bool() { corner(x + 1, z) } else { corner(x, z + 1) };
            let (a, b) = (corner(x, z), corner(x + 1, z + 1));
            let point =
                a.lerp(b, 0.01 + 0.98 * random.f64()).lerp(third, 0.01 + 0.98 * random.f64());
            assert!((terrain.height_at(point.x, point.z).unwrap().unwrap() - point.y).abs() < 1e-6);
            let normal = DVec3::from(terrain.normal_at(point.x, point.z).unwrap().unwrap());
            assert!(normal.y > 0.0 && normal.dot(b - a).abs() + normal.dot(third - a).abs() < 1e-6);
        }
    };
    std::thread::scope(|scope| (0..3).for_each(|seed| _ = scope.spawn(move || probe(seed))));
}

#[test]
fn a_ray_stops_at_the_first_ground_that_a_march_finds() {
    let mut random = Rng::with_seed(2);
    let (terrain, mut hits) = (bake(&mut hostile([200, 150], &mut random), 8), 0);
    for _ in 0..200 {
        let camera = any_camera(&terrain, &mut random);
        let (eye, direction) = (DVec3::from(camera.eye()), DVec3::from(camera.forward()));
        let hit = terrain.raycast(camera.eye(), camera.forward()).unwrap().map(DVec3::from);
        let above_m = |point: DVec3| Some(point.y - terrain.height_at(point.x, point.z).unwrap()?);
        let reach_m = hit.map_or(8e3, |hit| hit.distance(eye) - 1e-3);
        let sides: Vec<_> =
            (0..reach_m as u32).filter_map(|m| above_m(eye + direction * f64::from(m))).collect();
        assert!(
            sides.windows(2).all(|pair| pair[0] * pair[1] > 0.0),
            "{camera:?} passed through the ground"
        );
        hits += hit.inspect(|&hit| assert!(above_m(hit).unwrap().abs() < 1e-4)).iter().count();
    }
    assert!(hits > 80);
}

#[test]
fn holes_and_nonsense_give_no_answer() {
    let heights_m = (0..40 * 40).map(|at| if at % 40 < 20 { f32::NAN } else { 5.0 }).collect();
    let terrain = Terrain::from_heights([40; 2], [1.0; 2], heights_m).unwrap();
    let down = |x| terrain.raycast([x, 9.0, 7.0], [0.0, -1.0, 0.0]).unwrap();
    assert_eq!([down(3.0), down(30.0), down(f64::NAN)], [None, Some([30.0, 5.0, 7.0]), None]);
    assert_eq!(
        [3.0, f64::NAN, 39.0].map(|x| terrain.height_at(x, 7.0).unwrap()),
        [None, None, Some(5.0)]
    );
    assert_eq!(terrain.raycast([30.0, 9.0, 7.0], [0.0; 3]).unwrap(), None);
    assert!(Terrain::from_heights([3, 3], [1.0; 2], vec![0.0; 8]).is_err());
}
