//! The flags that put a view on the Earth, at a moment.

use clap::Args;
use glam::{DVec2, DVec3, Vec3Swizzles};
use jiff::Timestamp;
use jiff::civil::DateTime;

use crate::app::console;
use crate::app::input::value::{Names, one_of, within};
use crate::app::pose::Pose;
use crate::app::site::Site;
use crate::{Error, Result, Terrain};

pub const SWITCH: Names<bool> = &[("on", true), ("off", false)];
const EARTH: &str = "The Earth";
const EXAMPLE: &str = "2025-06-21T05:30:00+02:00";

#[derive(Args, Clone, Debug)]
pub struct EarthArgs {
    /// Draw on the WGS84 ellipsoid [default: on with --at or --toward, and in the viewer for a georeferenced terrain]
    #[arg(long, value_name = "STATE", value_parser = one_of(SWITCH), ignore_case = true, help_heading = EARTH)]
    pub curvature: Option<bool>,
    /// How much the air bends light: the Earth's radius over a ray's [default: 0.13]
    #[arg(long, value_name = "K", value_parser = within(-1.0, 0.9), allow_hyphen_values = true, help_heading = EARTH)]
    pub refraction: Option<f64>,
    /// Place the sun for a moment, with its offset from UTC, as in 2025-06-21T05:30:00+02:00
    #[arg(long, value_name = "TIME", value_parser = time, conflicts_with = "sun", help_heading = EARTH)]
    pub time: Option<Timestamp>,
}

impl EarthArgs {
    /// Settles whether the view is curved. Unasked, the viewer's is wherever the terrain has a place.
    pub fn site(&self, terrain: &Terrain, pose: &Pose, is_viewer: bool) -> Result<Site> {
        let mut site = Site::flat(terrain);
        let is_usual = pose.has_places()
            || self.refraction.is_some()
            || is_viewer && site.located.is_some()
            || self.time.is_some() && site.goes_round(terrain);
        let at = pose.at.map(|it| site.position(terrain, it)).transpose()?;
        let eye_m = at.or(pose.eye.map(|it| DVec3::from(it).xz()));
        let fit = |earth: crate::Earth| {
            let earth = eye_m.and_then(|it| earth.with_sun_over(it.x, it.y).ok()).unwrap_or(earth);
            self.refraction.map_or(Ok(earth.clone()), |it| earth.with_refraction(it))
        };
        site.located = site.located.take().map(fit).transpose()?;
        if self.curvature.unwrap_or(is_usual) {
            let earth = site.curved.insert(fit(site.earth_to_curve(terrain)?)?);
            let width_m = DVec2::from(terrain.home_m()).max_element();
            if earth.globe().is_none() && width_m > 0.4 * earth.figure().equator_m {
                console::warn_once(
                    "from high up, so wide a projection is curved only roughly; --crs EPSG:4326 makes it exact.",
                );
            }
        }
        Ok(site)
    }

    /// The true azimuth and the elevation at this time, if one was given.
    pub fn sun_from(&self, terrain: &Terrain, site: &Site, eye: DVec3) -> Result<Option<[f64; 2]>> {
        let find = |time: Timestamp| {
            let eye = eye.with_y(eye.y / terrain.exaggeration()).into();
            site.earth(terrain)?.sun(eye, time.as_duration().as_secs_f64())
        };
        self.time.map(find).transpose()
    }

    /// The same as the renderer takes it.
    pub fn sun(&self, terrain: &Terrain, site: &Site, pose: &Pose) -> Result<Option<[f64; 2]>> {
        if self.time.is_none() {
            return Ok(None);
        }
        let DVec2 { x, y: z } = site.earth(terrain)?.sun_place_m();
        let given_m =
            pose.altitude.map(|it| it * terrain.exaggeration()).or(pose.eye.map(|it| it[1]));
        let eye =
            DVec3::new(x, given_m.map_or_else(|| terrain.coarse().nearest_height_m(x, z), Ok)?, z);
        let north = if site.curved.is_some() { 0.0 } else { site.north_degrees(eye.into()) };
        Ok(self
            .sun_from(terrain, site, eye)?
            .map(|[azimuth, elevation]| [azimuth - north, elevation]))
    }
}

/// What to say of a place that has no terrain yet.
pub fn offer_to_fetch(DVec2 { x: longitude, y: latitude }: DVec2) -> Error {
    let at = format!("--at={latitude},{longitude}");
    Error::setting(format!(
        "a place needs its elevations, and no input is named. To download its surroundings, and then see them:\n  \
         orogen fetch {at} --source aws -o here.orogen\n  orogen here.orogen {at}"
    ))
}

fn time(text: &str) -> Result<Timestamp, String> {
    let text = text.trim().to_uppercase().replace('−', "-").replace(" +", "+").replace(" -", "-");
    let text = ["UTC", "GMT"].iter().fold(text, |text, zone| match text.strip_suffix(zone) {
        Some(rest) => format!("{}Z", rest.trim_end()),
        None => text,
    });
    text.parse().map_err(|_| match text.parse::<DateTime>() {
        Ok(local) => format!("it has no offset from UTC, so it is ambiguous; add one, as in {local}+02:00 or {local}Z"),
        Err(_) => format!("give the year first, and an offset from UTC, as in {EXAMPLE}"),
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_time_is_read_in_its_usual_spellings_and_needs_an_offset() {
        for text in [
            EXAMPLE,
            "2025-06-21 05:30 +02:00",
            "2025-06-21t03:30z",
            "2025-06-21 03:30:00 UTC",
            "20250620T233000-0400",
        ] {
            assert_eq!(time(text).map(Timestamp::as_second), Ok(1_750_476_600), "{text}");
        }
        for text in ["2025-06-21T05:30:00", "2025-06-21"] {
            assert!(time(text).unwrap_err().contains("ambiguous"), "{text}");
        }
        for text in ["", "06/07/2025 05:30+02:00", "2025-02-30T05:30Z", "2025-06-21 05:30 CEST"] {
            assert!(time(text).unwrap_err().contains("year first"), "{text}");
        }
    }
}
