//! The Earth about one eye, in the form that shaders and meshers take.

use std::f64::consts::FRAC_PI_2;

use bytemuck::Zeroable;
use glam::{DMat2, DVec2, DVec3, Vec3Swizzles};

use super::bent::{Bending, Terms};
use super::{Earth, Graticule, Level};
use crate::geom::{Bend, Cubic, Ellipsoid, stretches};
use crate::terrain::Terrain;

/// The least and the most that a region's fit reaches from the eye.
const REACH_M: [f64; 2] = [600e3, 4000e3];
/// Where a fit is pinned along each axis, from one end to the other.
const NODES: [f64; 5] = [0.0, 0.15, 0.5, 0.85, 1.0];
const SLOPE_STEP_M: f64 = 500.0;

impl Earth {
    pub(crate) fn shape(&self) -> u32 {
        if self.globe().is_some() { Bend::GLOBE } else { Bend::REGION }
    }

    /// It holds for all that the eye can see.
    pub(crate) fn bending(&self, terrain: &Terrain, eye: DVec3) -> Bending {
        let heights_m = terrain.bounds_m().map(|corner| corner[1]);
        let terms = Terms { eye, heights_m, cell_m: terrain.cell_m(), refraction: self.refraction };
        let mut last = self.shared.last.lock();
        let known = last.filter(|it| it.0 == terms).map(|it| it.1);
        let radius_m = self.shared.figure.equator_m / (1.0 - self.refraction.max(0.0));
        let horizon_m =
            |height_m: f64| (2.0 * radius_m * (height_m - heights_m[0]).max(0.0)).sqrt();
        let away_m = eye.xz().distance(eye.xz().clamp(DVec2::ZERO, self.shared.size_m));
        let reach_m = away_m + 1.3 * (horizon_m(eye.y) + horizon_m(heights_m[1]));
        last.insert((terms, known.unwrap_or_else(|| self.bending_within(terrain, eye, reach_m)))).1
    }

    /// It holds for the whole terrain, about the place of the sun. With it comes that place.
    pub(crate) fn bending_for_sun(&self, terrain: &Terrain) -> (Bend, DVec2) {
        let eye = self.sun_place_m.extend(0.0).xzy();
        (self.bending_within(terrain, eye, f64::MAX).bend, self.sun_place_m)
    }

    fn bending_within(&self, terrain: &Terrain, eye: DVec3, reach_m: f64) -> Bending {
        let figure = self.shared.figure;
        // An eye that the map cannot place sees the terrain as if the map were true.
        let charted = self.level(eye).ok();
        let nowhere = Level {
            axes: Ellipsoid::axes(DVec2::ZERO),
            centred_m: DVec3::ZERO,
            place: DVec2::ZERO,
        };
        let level = charted.as_ref().unwrap_or(&nowhere);
        let east = (level.axes.transpose() * Ellipsoid::axes(level.place).x_axis).xz();
        let [across, along] = figure.radii_m(level.place.y).recip().to_array();
        let own = Bend {
            curvature_per_m: [
                (across * east.x * east.x + along * east.y * east.y) as f32,
                (across * east.y * east.y + along * east.x * east.x) as f32,
                ((across - along) * east.x * east.y) as f32,
            ],
            lift_per_m: self.lift_per_m(level, eye.y) as f32,
            eye_height_m: eye.y as f32,
            poles_m: [Bend::NO_POLE_M; 2],
            shape: self.shape(),
            ..Bend::zeroed()
        };
        let [low_m, high_m] = terrain.bounds_m().map(|corner| corner[1]);
        let least_radius_m = figure.radii_m(0.0).y;
        let [sunk, raised] = [low_m.min(eye.y).min(0.0), high_m.max(0.0)]
            .map(|it| (1.0 + it / least_radius_m).max(0.1));
        let refraction = self.refraction_at(eye.y);
        let (bend, [least, most], twist_per_m) = match self.globe() {
            Some(globe) => self.on_globe(globe, terrain, eye, own),
            None => {
                self.in_region(charted.as_ref(), eye, reach_m.clamp(REACH_M[0], REACH_M[1]), own)
            }
        };
        let (most, lifted) = (most * raised, 1.0 + refraction.abs());
        let fall_per_m = most * most / least_radius_m;
        let spread_per_m = [1.5 * twist_per_m + most / least_radius_m, fall_per_m * lifted];
        Bending {
            bend: Bend {
                spread_per_m: spread_per_m.map(|it| it as f32),
                most_scale: (most * lifted * 2_f64.sqrt()) as f32,
                ..bend
            },
            least_scale: (least * sunk).min(1.0),
            curvature_per_m: (fall_per_m * (1.0 - refraction)).hypot(twist_per_m),
        }
    }

    /// The bend, its least and its most scale, and how fast its slope changes in plan.
    fn in_region(
        &self,
        level: Option<&Level>,
        eye: DVec3,
        reach_m: f64,
        own: Bend,
    ) -> (Bend, [f64; 2], f64) {
        let seen_m = |plan_m: DVec2| {
            let (level, point) = (level?, (eye.xz() + plan_m).extend(0.0).xzy());
            let way_m = level.axes.transpose() * (self.centred_m(point).ok()? - level.centred_m);
            // The far side of the Earth has the same plan.
            (way_m.y + eye.y > -0.3 * self.shared.figure.equator_m).then_some(way_m.xz())
        };
        let column = |step: DVec2| {
            Some(
                (seen_m(step * SLOPE_STEP_M)? - seen_m(-step * SLOPE_STEP_M)?)
                    / (2.0 * SLOPE_STEP_M),
            )
        };
        let slope = column(DVec2::X).zip(column(DVec2::Y)).map(|(x, z)| DMat2::from_cols(x, z));
        let slope = slope.filter(|it| it.determinant() > 1e-6).unwrap_or(DMat2::IDENTITY);
        let (low_m, high_m) = (-eye.xz(), self.shared.size_m - eye.xz());
        let rim_m = DVec2::splat(((high_m - low_m).max_element() / 16.0).clamp(2e3, 50e3));
        let [low_m, high_m] = [low_m.min(-rim_m), high_m.max(rim_m)]
            .map(|it| it.clamp(DVec2::splat(-reach_m), DVec2::splat(reach_m)));
        let pairs: [_; NODES.len() * NODES.len()] = std::array::from_fn(|index| {
            let shares = DVec2::new(NODES[index % NODES.len()], NODES[index / NODES.len()]);
            let plan_m = low_m + (high_m - low_m) * shares;
            seen_m(plan_m).map(|seen_m| [plan_m, seen_m])
        });
        let pairs = pairs.into_iter().flatten();
        let fit = Cubic::fit(slope, pairs.clone());
        let inverse = Cubic::fit(slope.inverse(), pairs.clone().map(|[from, to]| [to, from]));
        let ([least, most], mut shortest, mut change, mut twist_per_m) =
            (stretches(slope), 1_f64, 0_f64, 0_f64);
        for [plan_m, seen_m] in pairs {
            let (own_change, length_m) =
                (stretches(fit.slope_at(plan_m) - slope)[1], plan_m.length());
            shortest = shortest.min((seen_m.length() + 1.0) / ((slope * plan_m).length() + 1.0));
            (change, twist_per_m) =
                (change.max(own_change), twist_per_m.max(own_change / (length_m + 1.0)));
        }
        let bend = Bend { fit: fit.packed(reach_m), inverse_fit: inverse.packed(0.0), ..own };
        (bend, [least * shortest, most + change], twist_per_m)
    }

    fn on_globe(
        &self,
        globe: &Graticule,
        terrain: &Terrain,
        eye: DVec3,
        own: Bend,
    ) -> (Bend, [f64; 2], f64) {
        let (figure, Graticule { origin, radians_per_m, .. }) = (self.shared.figure, *globe);
        let latitude = origin.y + eye.z * radians_per_m.y;
        let slope = figure.radii_m(latitude) * DVec2::new(latitude.cos(), -1.0) * radians_per_m;
        let most = figure.radii_m(FRAC_PI_2).x * radians_per_m.abs().max_element();
        let mut bend = Bend {
            latitude: [latitude.sin() as f32, latitude.cos() as f32],
            radians_per_m: radians_per_m.as_vec2().into(),
            figure: [figure.equator_m as f32, figure.eccentricity_squared as f32],
            ..own
        };
        bend.fit[0] = [slope.x as f32, 0.0, 0.0, slope.y as f32];
        if let Some(turn_m) = self.turn_m(terrain) {
            let spacing_m = DVec2::from(terrain.spacing_m());
            let pole_m = |latitude: f64, row_m: f64| {
                let z = (latitude - origin.y) / radians_per_m.y;
                if (z - row_m).abs() < 1.1 * spacing_m.y {
                    (z - eye.z) as f32
                } else {
                    Bend::NO_POLE_M
                }
            };
            bend.poles_m = [pole_m(FRAC_PI_2, 0.0), pole_m(-FRAC_PI_2, self.shared.size_m.y)];
            bend.period =
                ((turn_m / spacing_m.x).round() * spacing_m.x / terrain.cell_m().x) as f32;
            bend.margin_m = (1.1 * spacing_m.max_element()) as f32;
        }
        (bend, [1.0, most], 0.7 * most * most / figure.equator_m)
    }
}
