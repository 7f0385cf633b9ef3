use crate::bake::curve::HeightCurve;
use crate::terrain::grid::MemorySource;
use crate::tests::inputs::support::Terrain;

#[test]
fn a_curve_meets_its_points_and_never_falls() {
    let mut random = fastrand::Rng::with_seed(3);
    for _ in 0..100 {
        let mut y = 0.0;
        let rise = |x: u32| {
            y += random.f64().powi(6) * f64::from(random.u8(0..2));
            [f64::from(x * x) / 25.0, y]
        };
        let points: Vec<_> = (0..=5).map(rise).collect();
        let text: Vec<_> = points.iter().map(|[x, y]| format!("{x}:{y}")).collect();
        let curve: HeightCurve = text.join(",").parse().unwrap();
        assert!(points.iter().all(|&[x, y]| curve.at(x) == y));
        let at = |step: i32| curve.at(f64::from(step) / 500.0);
        assert!((-50..550).all(|step| at(step + 1) >= at(step) - 1e-12), "{curve}");
        assert_eq!(curve.to_string().parse::<HeightCurve>().unwrap(), curve);
    }
}

#[test]
fn level_points_give_exactly_flat_ground() {
    let curve: HeightCurve = "0:0,0.2:0.1,0.5:0.1,1:1".parse().unwrap();
    let heights_m = vec![100.0, 300.0, 333.3, 471.7, 600.0, f32::NAN, 1100.0, 100.0];
    let mut shaped =
        curve.shape(Box::new(MemorySource::new([4, 2], [1.0; 2], heights_m)), None).unwrap();
    let expected_m = [100.0, 200.0, 200.0, 200.0, 200.0, f32::NAN, 1100.0, 100.0];
    Terrain::of(shaped.as_mut()).unwrap().assert_heights(&expected_m);
}

#[test]
fn bad_curves_are_refused() {
    for text in ["", "0:0", "0:0,1", "0:0,0:1", "0:1,1:0", "0:0,2:1", "0:0,1:nan"] {
        assert!(text.parse::<HeightCurve>().is_err(), "{text}");
    }
}
