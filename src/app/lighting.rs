//! One sun over all the Earth, given to the renderer as it stands where the picture is taken.
//!
//! The renderer takes its sky and the colour of its light from the place at which the sun is given.

use glam::{DVec2, DVec3, Vec3Swizzles};

use crate::app::site::Site;
use crate::{Camera, Earth, Environment, Terrain};

/// That place moves in steps of this, since each lights every tile again.
const STEP_M: f64 = 10e3;
/// From higher up, a globe's day side must not have the colours of a dusk or a night under the eye.
const SPACE_M: f64 = 100e3;
const LOW_DEGREES: f64 = 20.0;
/// A map that is this dark in its middle takes its light from its brightest corner.
const DARK_DEGREES: f64 = -2.0;

/// The azimuth and the elevation of an environment's sun, as they are at a place.
pub fn sun_at(site: &Site, plan_m: DVec2, environment: &Environment) -> [f64; 2] {
    let given = [environment.sun_azimuth_degrees, environment.sun_elevation_degrees];
    let Some(earth) = site.curved.as_ref().filter(|it| it.sun_place_m() != plan_m) else {
        return given;
    };
    let way = earth.to_sun(environment.to_sun(), Some(plan_m));
    let azimuth = way.x.atan2(-way.z).to_degrees() + earth.convergence_degrees(plan_m);
    [azimuth.rem_euclid(360.0), way.y.clamp(-1.0, 1.0).asin().to_degrees()]
}

/// What the renderer is given for a camera. It does not depend on the cameras before.
pub fn for_camera(
    site: &Site,
    terrain: &Terrain,
    camera: &Camera,
    environment: Environment,
) -> (Option<Earth>, Environment) {
    let Some(earth) = &site.curved else { return (None, environment) };
    let (given_m, is_map) = (earth.sun_place_m(), camera.is_orthographic());
    let elevation = |plan_m: &DVec2| sun_at(site, *plan_m, &environment)[1];
    let near_m = if is_map {
        given_m
    } else {
        given_m + ((camera.eye.xz() - given_m) / STEP_M).round() * STEP_M
    };
    let place_m = if earth.globe().is_some()
        && (is_map || camera.eye.y > SPACE_M)
        && elevation(&near_m) < LOW_DEGREES
    {
        earth.under_sun_m(environment.to_sun())
    } else if is_map && elevation(&near_m) < DARK_DEGREES {
        let size_m = DVec3::from(terrain.bounds_m()[1]).xz();
        let corners = [DVec2::ZERO, DVec2::X, DVec2::Y, DVec2::ONE].map(|it| it * size_m);
        corners.into_iter().max_by(|a, b| elevation(a).total_cmp(&elevation(b)))
    } else {
        Some(near_m)
    };
    let Some(moved) = place_m.and_then(|it| earth.with_sun_over(it.x, it.y).ok()) else {
        return (Some(earth.clone()), environment);
    };
    let [sun_azimuth_degrees, sun_elevation_degrees] =
        sun_at(site, moved.sun_place_m(), &environment);
    (Some(moved), Environment { sun_azimuth_degrees, sun_elevation_degrees, ..environment })
}
