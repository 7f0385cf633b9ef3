//! Where a camera stands and where it looks, as flags and camera paths give it.

use clap::Args;
use glam::{DVec2, DVec3};

use crate::app::input::value::within;
use crate::app::site::{Site, place};
use crate::{Camera, Error, Result, Terrain};

pub const CAMERA: &str = "Camera";
pub const EYE_HEIGHT_M: f64 = 2.0;
/// From higher up, a level look shows nothing of the curved Earth.
const ORBIT_M: f64 = 500e3;

#[derive(Args, Clone, Debug, Default)]
pub struct Pose {
    /// Camera position in metres: x east, y up, z south [default: a view that frames the terrain]
    #[arg(long, value_name = "X,Y,Z", value_parser = point, allow_hyphen_values = true, help_heading = CAMERA)]
    pub eye: Option<[f64; 3]>,
    /// The point in the middle of the picture
    #[arg(long, value_name = "X,Y,Z", value_parser = point, allow_hyphen_values = true, help_heading = CAMERA)]
    pub look_at: Option<[f64; 3]>,
    /// Camera position in WGS84 degrees, as in 45.98,7.66 or "45°59'N 7°40'E"
    #[arg(long, value_name = "LAT,LON", value_parser = place, conflicts_with = "eye", allow_hyphen_values = true, help_heading = CAMERA)]
    pub at: Option<DVec2>,
    /// The camera's height at that place, in the source's metres
    #[arg(long, value_name = "M", value_parser = within(-1e9, 1e9), conflicts_with = "eye", allow_hyphen_values = true, help_heading = CAMERA)]
    pub altitude: Option<f64>,
    /// Or its height over the ground there [default: 2]
    #[arg(long, value_name = "M", value_parser = within(0.0, 1e9), conflicts_with_all = ["eye", "altitude"], allow_hyphen_values = true, help_heading = CAMERA)]
    pub above_ground: Option<f64>,
    /// The way to look, clockwise from true north [default with --at: 0]
    #[arg(long, value_name = "DEG", value_parser = within(-360.0, 360.0), conflicts_with_all = ["look_at", "toward"], allow_hyphen_values = true, help_heading = CAMERA)]
    pub heading: Option<f64>,
    /// The angle above the eye's level [default with --at: 0]
    #[arg(long, value_name = "DEG", value_parser = within(-90.0, 90.0), conflicts_with_all = ["look_at", "toward"], allow_hyphen_values = true, help_heading = CAMERA)]
    pub pitch: Option<f64>,
    /// The place in the middle of the picture, in WGS84 degrees
    #[arg(long, value_name = "LAT,LON", value_parser = place, conflicts_with = "look_at", allow_hyphen_values = true, help_heading = CAMERA)]
    pub toward: Option<DVec2>,
    /// That place's height, in the source's metres
    #[arg(long, value_name = "M", value_parser = within(-1e9, 1e9), conflicts_with_all = ["look_at", "heading", "pitch"], allow_hyphen_values = true, help_heading = CAMERA)]
    pub toward_altitude: Option<f64>,
    /// Or its height over the ground [default: 0]
    #[arg(long, value_name = "M", value_parser = within(0.0, 1e9), conflicts_with_all = ["look_at", "heading", "pitch", "toward_altitude"], allow_hyphen_values = true, help_heading = CAMERA)]
    pub toward_above_ground: Option<f64>,
}

impl Pose {
    /// The long names of its flags.
    pub const FLAGS: [&str; 10] = [
        "eye",
        "look-at",
        "at",
        "altitude",
        "above-ground",
        "heading",
        "pitch",
        "toward",
        "toward-altitude",
        "toward-above-ground",
    ];

    pub fn has_places(&self) -> bool {
        self.at.or(self.toward).is_some()
    }

    pub fn is_given(&self) -> bool {
        self.has_places()
            || self.eye.or(self.look_at).is_some()
            || self.heading.or(self.pitch).is_some()
    }

    /// Refuses what contradicts itself, in words that suit a flag and a key alike.
    pub fn check(&self) -> Result<(), &'static str> {
        let own = [self.altitude, self.above_ground].iter().flatten().count();
        let other = [self.toward_altitude, self.toward_above_ground].iter().flatten().count();
        let aims =
            [self.look_at.is_some(), self.toward.is_some(), self.heading.or(self.pitch).is_some()];
        Err(match () {
            () if own > 0 && self.at.is_none() => {
                "an altitude or a height above the ground needs 'at' for its place"
            }
            () if other > 0 && self.toward.is_none() => {
                "the height to look toward needs 'toward' for its place"
            }
            () if own.max(other) > 1 => {
                "a place has an altitude or a height above the ground, not both"
            }
            () if self.eye.is_some() && self.at.is_some() => "give 'eye' or 'at', not both",
            () if aims.iter().filter(|it| **it).count() > 1 => {
                "give one way to look: at a point, toward a place, or by heading and pitch"
            }
            () => return Ok(()),
        })
    }

    /// `complete` finds an eye and a point to look at, and keeps those that it is given.
    pub fn camera(
        &self,
        terrain: &Terrain,
        site: &Site,
        fov_degrees: f64,
        complete: impl FnOnce(Option<[f64; 3]>, Option<[f64; 3]>) -> [[f64; 3]; 2],
    ) -> Result<Camera> {
        let stand = |place: Option<DVec2>, altitude_m, above_m| {
            place.map(|it| point_at(terrain, site, it, altitude_m, above_m)).transpose()
        };
        let eye =
            stand(self.at, self.altitude, self.above_ground.unwrap_or(EYE_HEIGHT_M))?.or(self.eye);
        let target =
            stand(self.toward, self.toward_altitude, self.toward_above_ground.unwrap_or(0.0))?;
        let target = target.or(self.look_at);
        if self.heading.or(self.pitch).is_some() || self.at.is_some() && target.is_none() {
            let eye = eye.unwrap_or_else(|| complete(None, None)[0]);
            let usual_pitch = if site.curved.is_some() && eye[1] > ORBIT_M { -90.0 } else { 0.0 };
            let (heading, pitch) = (self.heading.unwrap_or(0.0), self.pitch.unwrap_or(usual_pitch));
            return Camera::heading(eye, heading - site.north_degrees(eye), pitch, fov_degrees);
        }
        let [eye, target] = eye.zip(target).map_or_else(|| complete(eye, target), Into::into);
        site.look_at(eye, target, fov_degrees)
    }
}

fn point_at(
    terrain: &Terrain,
    site: &Site,
    place: DVec2,
    altitude_m: Option<f64>,
    above_m: f64,
) -> Result<[f64; 3]> {
    let DVec2 { x, y: z } = site.position(terrain, place)?;
    let y = match altitude_m {
        Some(altitude_m) => altitude_m * terrain.exaggeration(),
        None if site.distance_off_m(terrain, DVec2::new(x, z)) > 0.0 => {
            return Err(Error::setting(format!(
                "{}; there it needs an altitude",
                site.off_terrain(terrain, place)
            )));
        }
        None => {
            site.floor_m(terrain, terrain.nearest_height_m(x, z)?)
                + above_m * terrain.exaggeration()
        }
    };
    Ok(DVec3::new(x, y, z).into())
}

pub fn numbers<const N: usize>(text: &str, form: &str) -> Result<[f64; N], String> {
    let numbers: Vec<f64> = text.split(',').map(within(-1e15, 1e15)).collect::<Result<_, _>>()?;
    numbers.try_into().map_err(|_| format!("give {N} numbers, as in {form}"))
}

pub fn point(text: &str) -> Result<[f64; 3], String> {
    numbers(text, "1000,2500,-40")
}
