//! The first view of a terrain: the best of many that a light aircraft could have, or for a small
//! terrain, all of it from outside.

mod survey;

use glam::{DVec2, DVec3, Vec3Swizzles};
use survey::Survey;

use crate::Terrain;
use crate::app::site::Site;

/// The slopes of the picture's middle and of its lower edge.
const DIP: f64 = -0.24;
const BOTTOM: f64 = -0.9;
/// With fewer samples across, the ground would be blurred from an aircraft.
const LEAST_SAMPLES: f64 = 530.0;
const PLACES: u32 = 13;
const HEADINGS: u32 = 16;

/// An eye and a point to look at, keeping whichever the user gave.
pub fn complete(
    terrain: &Terrain,
    eye: Option<[f64; 3]>,
    target: Option<[f64; 3]>,
    sun_azimuth_degrees: f64,
) -> [[f64; 3]; 2] {
    let (survey, to_sun) =
        (Survey::new(terrain), DVec2::from_angle((sun_azimuth_degrees - 90.0).to_radians()));
    let samples = ((survey.max - survey.min).xz() / DVec2::from(terrain.spacing_m()))
        .element_product()
        .sqrt();
    let aerial = (samples > LEAST_SAMPLES).then(|| aerial(terrain, &survey, to_sun)).flatten();
    let [own_eye, own_target] = aerial.unwrap_or_else(|| whole(&survey));
    let middle = survey.min.midpoint(survey.max);
    match (eye.map(DVec3::from), target.map(DVec3::from)) {
        (Some(eye), None) if eye == middle || terrain.description().is_endless() => {
            [eye, eye + own_target - own_eye]
        }
        (Some(eye), target) => [eye, target.unwrap_or(middle)],
        (None, Some(target)) => {
            [(target + own_eye - own_target).with_y(own_eye.y.max(target.y + 1.0)), target]
        }
        (None, None) => [own_eye, own_target],
    }
    .map(Into::into)
}

/// A globe from straight over a point, or over its middle.
pub fn from_space(
    terrain: &Terrain,
    site: &Site,
    target: Option<[f64; 3]>,
) -> Option<[[f64; 3]; 2]> {
    let earth = site.curved.as_ref().filter(|it| it.globe().is_some())?;
    let [low, high] = terrain.bounds_m().map(DVec3::from);
    let altitude_m =
        high.y + (0.7 * (high - low).max_element()).min(1.3 * earth.figure().equator_m);
    let target = target.map_or(low.midpoint(high), DVec3::from);
    Some([target.with_y(altitude_m).into(), target.into()])
}

/// From the south, with north up as on a map.
fn whole(Survey { min, max, cell_m, .. }: &Survey) -> [DVec3; 2] {
    let (middle, size_m) = (min.midpoint(*max), *max - *min);
    let distance_m =
        (0.62 * size_m.x).max(1.3 * size_m.y).max(0.62 * size_m.z).max(cell_m.x) + 0.35 * size_m.z;
    [middle + DVec3::new(0.0, 0.6, 0.8) * distance_m, middle + DVec3::Z * 0.06 * size_m.z]
}

fn aerial(terrain: &Terrain, survey: &Survey, to_sun: DVec2) -> Option<[DVec3; 2]> {
    let (size_m, cell_m) =
        (survey.max - survey.min, DVec2::from(terrain.spacing_m()).max_element());
    // Far enough over the ground for a cell to look small.
    let clearance_m = (0.22 * size_m.y).max(14.0 * cell_m);
    // An endless world is seen from over its summits, since its horizon is the sight.
    let least_m =
        survey.min.y + size_m.y * if terrain.description().is_endless() { 1.05 } else { 0.78 };
    let eyes = (0..PLACES * PLACES).filter_map(|at| {
        let share =
            (DVec2::new((at % PLACES).into(), (at / PLACES).into()) + 0.5) / f64::from(PLACES);
        let plan = survey.min.xz() + size_m.xz() * share;
        let height_m = (survey.height_m(plan)? + clearance_m).max(least_m);
        Some(DVec3::new(plan.x, height_m, plan.y))
    });
    let ahead =
        |turn| DVec2::from_angle(std::f64::consts::TAU * f64::from(turn) / f64::from(HEADINGS));
    let views = eyes.flat_map(|eye| (0..HEADINGS).map(move |turn| (eye, ahead(turn))));
    let scored = views.map(|(eye, ahead)| {
        let columns = (-4..=4).map(|column| {
            appeal(survey, eye, ahead + ahead.perp() * f64::from(column) / 4.0, clearance_m)
        });
        // Light from the side, and a little from behind, shows relief best.
        let light = 1.0 - 0.6 * (ahead.dot(to_sun) + 0.2).abs();
        (columns.sum::<f64>() * light, eye, ahead)
    });
    let (_, eye, ahead) = scored.filter(|view| view.0 > 0.0).max_by(|a, b| a.0.total_cmp(&b.0))?;
    let ground_m = terrain.nearest_height_m(eye.x, eye.z).unwrap_or(eye.y);
    let eye = eye.with_y(eye.y.max(ground_m + clearance_m / 2.0));
    Some([eye, eye + DVec3::new(ahead.x, DIP, ahead.y) * 4.0 * clearance_m])
}

/// Scores one column of a picture: high ground in the middle distance counts for it, the more so
/// over a valley. Ground close by, and a void under the horizon, count against it.
fn appeal(survey: &Survey, eye: DVec3, ray: DVec2, clearance_m: f64) -> f64 {
    let relief_m = (survey.max.y - survey.min.y).max(1e-3);
    // Sums over the column of its worth, its heights and their squares.
    let (mut covered, mut sums, mut distance_m) = (BOTTOM, DVec3::ZERO, clearance_m / 2.0);
    while distance_m < survey.min.distance(survey.max) {
        if let Some(ground_m) = survey.height_m(eye.xz() + ray * distance_m) {
            let (slope, height) =
                ((ground_m - eye.y) / distance_m, (ground_m - survey.min.y) / relief_m);
            let off_middle = (distance_m / clearance_m / 8.0).ln();
            let worth = (0.03 + height.powi(2)) * (-off_middle * off_middle).exp()
                - 0.3 * (-1.1 - off_middle).max(0.0);
            sums += (slope - covered).max(0.0) * DVec3::new(worth, height, height * height);
            covered = covered.max(slope);
        }
        distance_m += (0.06 * distance_m).max(survey.cell_m.min_element());
    }
    let means = sums / (covered - BOTTOM).max(1e-9);
    let spread = (means.z - means.y * means.y).max(0.0).sqrt();
    means.x * (0.3 + 12.0 * spread) + 4.0 * covered.min(0.0)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Camera;

    #[test]
    fn the_first_view_is_above_the_ground_and_looks_at_it() {
        let hills = |x: u32, y: u32| 400.0 * (x as f32 / 40.0).sin() * (y as f32 / 55.0).sin();
        let islet = |x: u32, y: u32| if x > 600 && y < 90 { 5.0 } else { f32::NAN };
        type Shape = fn(u32, u32) -> f32;
        let cases: [(_, Shape); 5] = [
            ([2, 2], |_, _| 0.0),
            ([900, 3], hills),
            ([700, 700], hills),
            ([700, 700], |_, _| 9.0),
            ([700, 700], islet),
        ];
        for (size, height_m) in cases {
            let heights_m =
                (0..size[0] * size[1]).map(|at| height_m(at % size[0], at / size[0])).collect();
            let terrain = Terrain::from_heights(size, [20.0; 2], heights_m).unwrap();
            let [eye, target] = complete(&terrain, None, None, 235.0);
            let camera = Camera::look_at(eye, target, 60.0).unwrap();
            assert!(
                terrain.height_at(eye[0], eye[2]).unwrap().is_none_or(|ground_m| ground_m < eye[1])
            );
            let hits = (0..400).filter(|&row| {
                terrain.raycast(eye, camera.ray([400; 2], [200.0, row.into()])).unwrap().is_some()
            });
            assert!(hits.count() >= size[1].min(100) as usize / 4, "{size:?}");
        }
    }
}
