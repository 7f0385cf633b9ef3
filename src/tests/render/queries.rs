//! Heights, normals and rays agree with the source surface.

use fastrand::Rng;
use glam::DVec3;

use crate::tests::render::support::*;
use crate::{Ray, Terrain};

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

#[test]
fn batches_and_heightfields_equal_single_queries_and_read_each_tile_once() {
    let mut random = Rng::with_seed(4);
    let source = &mut hostile([1100, 700], &mut random);
    source.heights_m[..3300].fill(f32::NAN);
    let terrain = bake(source, 8).exaggerated(1.5).unwrap();
    terrain.set_cache_mib(0);
    let [east_m, _, south_m] = terrain.bounds_m()[1];
    let mut points: Vec<_> =
        (0..3000).map(|_| [east_m, south_m].map(|it| it * (1.1 * random.f64() - 0.05))).collect();
    points.push([f64::NAN, 0.0]);
    let read = |work: &mut dyn FnMut()| {
        let before = terrain.source().bytes_read();
        work();
        terrain.source().bytes_read() - before
    };
    let (mut batch, mut single) = (Vec::new(), Vec::new());
    let batch_bytes = read(&mut || batch = terrain.heights_at(&points).unwrap());
    let mut one_by_one =
        || single = points.iter().map(|&[x, z]| terrain.height_at(x, z).unwrap()).collect();
    assert!(read(&mut one_by_one) > 10 * batch_bytes);
    terrain.set_cache_mib(16);
    assert_eq!([read(&mut one_by_one) <= batch_bytes, read(&mut one_by_one) == 0], [true; 2]);
    assert!(batch == single && batch.contains(&None));
    for terrain in [terrain.clone(), terrain.detailed(2).unwrap()] {
        let field_m = terrain.heightfield([-3.0, 70.0], [2.5, 7.0], [30, 20]).unwrap();
        for (index, height_m) in (0..).zip(field_m) {
            let expected = terrain
                .height_at(2.5 * f64::from(index % 30) - 3.0, 70.0 + 7.0 * f64::from(index / 30));
            assert_eq!(
                Some(height_m).filter(|it| !it.is_nan()),
                expected.unwrap().map(|it| it as f32)
            );
        }
    }
    assert!(terrain.heightfield([0.0; 2], [1.0; 2], [1 << 15; 2]).is_err());
}

#[test]
fn a_ray_keeps_to_its_range_and_does_not_hit_the_ground_that_it_starts_on() {
    let mut random = Rng::with_seed(5);
    let terrain = bake(&mut hostile([200, 150], &mut random), 8);
    let cameras: Vec<_> = (0..200).map(|_| any_camera(&terrain, &mut random)).collect();
    let rays: Vec<_> =
        cameras.iter().map(|it| Ray::new(it.eye(), it.forward(), f64::INFINITY)).collect();
    let found = rays.iter().zip(terrain.hits(&rays).unwrap());
    let mut count = 0;
    for (&ray, hit) in found.filter_map(|(ray, hit)| Some((ray, hit?))) {
        let (point, normal) = (DVec3::from(hit.point), DVec3::from(hit.normal));
        assert!((point.distance(ray.origin.into()) - hit.distance_m).abs() < 1e-6);
        assert!(
            normal.distance(terrain.normal_at(point.x, point.z).unwrap().unwrap().into()) < 1e-6
        );
        let within = |margin_m| {
            terrain.hit(Ray { range_m: hit.distance_m + margin_m, ..ray }).unwrap().is_some()
        };
        assert_eq!([within(1e-3), within(-1e-3)], [true, false]);
        if normal.dot(ray.direction.into()) < -0.1 {
            let beyond = point + DVec3::from(ray.direction) * 0.2 - DVec3::Y;
            assert_eq!(
                [point, beyond].map(|it| terrain.sees(ray.origin, it.into()).unwrap()),
                [true, false]
            );
            for start in [point, point - DVec3::Y * 1e-3] {
                let back =
                    Ray::new(start.into(), (-DVec3::from(ray.direction)).into(), hit.distance_m);
                assert_eq!(terrain.hit(back).unwrap(), None);
            }
            count += 1;
        }
    }
    assert!(count > 50 && terrain.hit(Ray::new([0.0; 3], [0.0; 3], 1.0)).is_err());
}

#[test]
fn a_height_that_cannot_wait_is_within_its_stated_error_and_becomes_exact() {
    let mut random = Rng::with_seed(6);
    let bytes = file_of(&mut hostile([1001, 603], &mut random), &Default::default());
    let open = || Terrain::from_source(bytes.clone(), "test").unwrap().exaggerated(2.0).unwrap();
    let (truth, mut spacings_m) = (open(), Vec::<f64>::new());
    for level in 1..5 {
        for _ in 0..25 {
            let (terrain, [east_m, _, south_m]) = (open(), truth.bounds_m()[1]);
            let [x, z] = [east_m, south_m].map(|it| it * (1.0 - random.f64().powi(4)));
            let [column, row] =
                terrain.samples_at([x, z].into()).as_uvec2().to_array().map(|it| it >> (7 + level));
            if level < 4 {
                terrain.tile(crate::geom::Address::new(level, column, row)).unwrap();
            }
            let (first, height_m) =
                (terrain.height_now(x, z).unwrap(), truth.height_at(x, z).unwrap().unwrap());
            assert!(
                (first.height_m - height_m).abs() <= first.error_m + 1e-3,
                "{first:?} for {height_m}"
            );
            spacings_m.push(first.spacing_m);
            let exact = std::iter::repeat_with(|| terrain.height_now(x, z).unwrap())
                .find(|it| it.spacing_m < 1.5 * spacings_m[0] / 2.0);
            assert_eq!(exact.map(|it| [it.height_m, it.error_m]), Some([height_m, 0.0]));
        }
    }
    spacings_m.dedup();
    assert_eq!(spacings_m.len(), 4);
}

#[test]
fn a_heightfield_at_any_own_spacing_reaches_the_edges() {
    let mut random = Rng::with_seed(7);
    for spacing_m in [30.87].into_iter().chain((0..20).map(|_| 0.1 + 90.0 * random.f64())) {
        let terrain =
            Terrain::from_heights([1025, 7], [spacing_m; 2], vec![3.0; 1025 * 7]).unwrap();
        let field = terrain.heightfield([0.0; 2], terrain.spacing_m(), [1026, 7]).unwrap();
        assert!(field.chunks(1026).all(|row| row[..1025] == [3.0; 1025] && row[1025].is_nan()));
    }
}
