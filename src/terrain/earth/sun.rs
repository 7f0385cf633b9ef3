//! Where the sun stands, by NREL's solar position algorithm.

use glam::{DVec2, DVec3};
use solar_positioning::time::JulianDate;
use solar_positioning::{Location, RefractionCorrection, SolarPositions, delta_t};

use super::Earth;
use crate::geom::Ellipsoid;
use crate::{Error, Result};

const DAY_SECONDS: f64 = 86_400.0;
const UNIX_JULIAN_DAY: f64 = 2_440_587.5;

impl Earth {
    /// The x and z over which the sun stands in the zenith. `way` leads to it from the sun's place.
    pub(crate) fn under_sun_m(&self, way: DVec3) -> Option<DVec2> {
        let up = Ellipsoid::axes(self.charted(self.sun_place_m).ok()?) * way;
        self.shared.chart.plan_m(DVec2::new(up.y.atan2(up.x), up.z.clamp(-1.0, 1.0).asin()))
    }

    /// The sun's azimuth from true north and its elevation, as seen from `eye` at a moment of the years 1 to
    /// 2999. `unix_seconds` count from 1970 in UTC. The standard atmosphere refracts it, unless this has no refraction.
    pub fn sun(&self, eye: [f64; 3], unix_seconds: f64) -> Result<[f64; 2]> {
        if self.shared.figure != Ellipsoid::WGS84 {
            return Err(Error::setting("the sun's place is known only for a terrain of the Earth"));
        }
        let ([latitude, longitude], days) =
            (self.place(eye[0], eye[2])?, unix_seconds / DAY_SECONDS);
        let (year, height_m) = (1970.0 + days / 365.2425, eye[1].clamp(0.0, 11e3));
        let kelvin = 288.15 - 0.0065 * height_m;
        let air =
            RefractionCorrection::new(1013.25 * (kelvin / 288.15).powf(5.256), kelvin - 273.15);
        let air = air.ok().filter(|_| self.refraction_at(eye[1]) != 0.0);
        let find = || {
            let date = JulianDate::new(UNIX_JULIAN_DAY + days, delta_t::estimate(year)?)?;
            SolarPositions::new().at_from_julian(
                date,
                Location { latitude, longitude },
                height_m,
                air,
            )
        };
        let sun = find().ok().filter(|_| (0.99..3000.01).contains(&year));
        sun.map(|it| [it.azimuth(), it.elevation_angle()])
            .ok_or_else(|| Error::setting("the time must lie in the years 1 to 2999"))
    }
}
