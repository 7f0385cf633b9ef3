//! Cameras and lines of sight on the Earth.

use glam::{DVec2, DVec3, Vec3Swizzles};

use super::{Earth, Level};
use crate::geom::{Camera, Ellipsoid};
use crate::terrain::{Hit, Ray, Terrain};
use crate::{Error, Result};

/// A line of sight is followed in straight pieces of world space, which stray from it by this share of
/// their distance, or by the least.
const STRAY: f64 = 2e-6;
const LEAST_STRAY_M: f64 = 2e-3;

impl Earth {
    /// Where `point` is seen from `eye`, less the eye. The axes are level at the eye, and z runs down the
    /// map's columns there; a [`Camera`]'s directions are in the same. Draw your own geometry there.
    pub fn seen(&self, eye: [f64; 3], point: [f64; 3]) -> Result<[f64; 3]> {
        Ok(self.viewer(eye.into())?(point.into())?.into())
    }

    /// [`seen`](Self::seen), for many points.
    pub(crate) fn viewer(
        &self,
        eye: DVec3,
    ) -> Result<impl Fn(DVec3) -> Result<DVec3> + Sync + use<'_>> {
        let level = self.level(eye)?;
        let lift_per_m = self.lift_per_m(&level, eye.y);
        Ok(move |point| {
            let seen_m = level.axes.transpose() * (self.centred_m(point)? - level.centred_m);
            Ok(seen_m + DVec3::Y * lift_per_m * seen_m.xz().length_squared())
        })
    }

    /// The point that is seen at `seen_m`.
    pub(crate) fn point_seen(&self, eye: DVec3, seen_m: DVec3) -> Option<DVec3> {
        self.unbent(&self.level(eye).ok()?, eye.y, seen_m)
    }

    fn unbent(&self, level: &Level, eye_m: f64, seen_m: DVec3) -> Option<DVec3> {
        let true_m =
            seen_m - DVec3::Y * self.lift_per_m(level, eye_m) * seen_m.xz().length_squared();
        let (place, height_m) = self.shared.figure.place_of(level.centred_m + level.axes * true_m);
        Some(self.shared.chart.plan_m(place)?.extend(height_m).xzy()).filter(|it| it.is_finite())
    }

    /// The bearing of the map's north at `x`, `z`, clockwise from true north.
    pub(crate) fn convergence_degrees(&self, plan_m: DVec2) -> f64 {
        self.level(plan_m.extend(0.0).xzy()).map_or(0.0, |level| {
            let north = Ellipsoid::axes(level.place).transpose() * -level.axes.z_axis;
            north.x.atan2(-north.z).to_degrees()
        })
    }

    /// A camera whose `heading` runs clockwise from true north, and whose `pitch` is above the eye's level.
    pub fn camera(
        &self,
        eye: [f64; 3],
        heading: f64,
        pitch: f64,
        fov_degrees: f64,
    ) -> Result<Camera> {
        self.level(eye.into())?;
        Camera::heading(
            eye,
            heading - self.convergence_degrees(DVec3::from(eye).xz()),
            pitch,
            fov_degrees,
        )
    }

    /// A camera that sees `target` in the middle of its picture.
    pub fn look_at(&self, eye: [f64; 3], target: [f64; 3], fov_degrees: f64) -> Result<Camera> {
        Camera::look_at(eye, target, fov_degrees)?;
        // Rounding would otherwise decide which way is up.
        let is_plumb = [0, 2].iter().all(|&axis| eye[axis] == target[axis]);
        let seen_m = DVec3::from(eye) + DVec3::from(self.seen(eye, target)?);
        Camera::look_at(eye, if is_plumb { target } else { seen_m.into() }, fov_degrees)
    }

    /// As [`Terrain::hit`], along a line of sight: the ray's direction is as it is [seen](Self::seen) from its
    /// origin, which is what [`Camera::ray`] gives.
    pub fn hit(&self, terrain: &Terrain, ray: Ray) -> Result<Option<Hit>> {
        self.cast(terrain, ray, false)
    }

    /// With `holes_are_filled`, no ray passes through one.
    pub(crate) fn cast(
        &self,
        terrain: &Terrain,
        ray: Ray,
        holes_are_filled: bool,
    ) -> Result<Option<Hit>> {
        self.check(terrain)?;
        let (eye, direction) =
            (DVec3::from(ray.origin), DVec3::from(ray.direction).try_normalize());
        let direction =
            direction.filter(|_| eye.is_finite() && ray.range_m >= 0.0).ok_or_else(|| {
                Error::setting("a ray needs a finite origin, a direction, and a range of 0 or more")
            })?;
        let (level, radius_m) = (self.level(eye)?, self.shared.figure.equator_m);
        let [low_m, high_m] = terrain.bounds_m().map(|corner| corner[1]);
        let range_m = ray.range_m.min(2.0 * radius_m + eye.y.abs() + high_m.abs());
        let own_m =
            terrain.height_at(eye.x, eye.z)?.filter(|it| (it - eye.y).abs() <= terrain.touch_m());
        let (mut from, mut from_m) =
            (Some(own_m.map_or(eye, |it| eye.with_y(it + terrain.touch_m()))), 0.0);
        while from_m < range_m {
            let clear_m = from.map_or(0.0, |it| it.y - high_m);
            let step_m = (4.0 * radius_m * LEAST_STRAY_M.max(STRAY * from_m)).sqrt();
            let to_m = range_m.min(from_m + step_m.max(clear_m / 2.0));
            let to = self.unbent(&level, eye.y, direction * to_m);
            if let Some((from, to)) = from.zip(to) {
                let piece = self.hit_between(terrain, [from, to], holes_are_filled)?;
                if let Some((hit, share)) = piece {
                    return Ok(Some(Hit { distance_m: from_m + share * (to_m - from_m), ..hit }));
                }
                if to.y > high_m.max(from.y) || to.y < low_m.min(from.y) - 0.01 * radius_m {
                    break;
                }
            }
            (from, from_m) = (to, to_m);
        }
        Ok(None)
    }

    /// With the share of the way. One that crosses a globe's seam is tried on both sides.
    fn hit_between(
        &self,
        terrain: &Terrain,
        [from, to]: [DVec3; 2],
        holes_are_filled: bool,
    ) -> Result<Option<(Hit, f64)>> {
        let turn_m =
            self.shared.chart.graticule().map(|it| std::f64::consts::TAU / it.radians_per_m.x);
        let jump_m = DVec3::X * turn_m.map_or(0.0, |it| it * ((to.x - from.x) / it).round());
        let way_m = to - from - jump_m;
        for start in [Some(from), (jump_m.x != 0.0).then_some(from + jump_m)].into_iter().flatten()
        {
            let piece = Ray::new(start.into(), way_m.into(), way_m.length());
            if let Some(hit) = terrain.first_hit(piece, holes_are_filled)? {
                return Ok(Some((hit, hit.distance_m / way_m.length())));
            }
        }
        Ok(None)
    }

    /// As [`Terrain::sees`], along a line of sight.
    pub fn sees(&self, terrain: &Terrain, from: [f64; 3], to: [f64; 3]) -> Result<bool> {
        let margin_m = LEAST_STRAY_M.max(2.0 * STRAY * DVec3::from(self.seen(from, to)?).length());
        let [from, to] = [(from, LEAST_STRAY_M), (to, margin_m)]
            .map(|(it, up_m)| DVec3::from(it) + DVec3::Y * (up_m + terrain.touch_m()));
        let way_m = self.viewer(from)?(to)?;
        let ray = Ray::new(from.into(), way_m.into(), way_m.length());
        Ok(way_m == DVec3::ZERO || self.hit(terrain, ray)?.is_none())
    }

    /// The way to a light whose true azimuth and elevation over the sun's place give `way`, in the axes
    /// that are level at `plan_m`.
    pub(crate) fn to_sun(&self, way: DVec3, plan_m: Option<DVec2>) -> DVec3 {
        let [there, here] = [self.sun_place_m, plan_m.unwrap_or(self.sun_place_m)]
            .map(|it| self.level(it.extend(0.0).xzy()).ok());
        there.zip(here).map_or(way, |(there, here)| {
            here.axes.transpose() * (Ellipsoid::axes(there.place) * way)
        })
    }
}
