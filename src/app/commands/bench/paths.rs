//! Camera paths, fixed by the frame's number.

use std::f64::consts::TAU;

use glam::{DVec2, DVec3};

use super::args::Args;
use super::sculpt::{self, SCULPT};
use crate::app::camera_path;
use crate::{Camera, Error, Result, Terrain};

pub const STREAMING: &str = "streaming";

pub struct Path {
    pub name: String,
    pub cameras: Vec<Camera>,
}

/// The paths that the variants fly, each once. A camera in the flags adds a still one.
pub fn all(args: &Args, terrain: &Terrain, frames: u32) -> Result<Vec<Path>> {
    let mut paths: Vec<Path> = Vec::new();
    if args.view.pose.is_given() && args.has_flights() {
        let cameras = vec![args.view.camera(terrain)?; frames as usize];
        paths.push(Path { name: "given".into(), cameras });
    }
    for name in args.paths.iter().filter(|&name| name != STREAMING && name != "none") {
        if paths.iter().all(|path| path.name != *name) {
            paths.push(Path::new(name, args, terrain, frames)?);
        }
    }
    Ok(paths)
}

impl Path {
    fn new(name: &str, args: &Args, terrain: &Terrain, frames: u32) -> Result<Self> {
        let (cell_m, width_m) = (terrain.spacing_m()[0], terrain.home_m()[0]);
        let (above_m, dip_degrees) = match name {
            "ground" => (0.7 * cell_m, 0.0),
            "flight" => (10.0 * cell_m, 8.0),
            "overview" => (width_m / 12.0, 30.0),
            SCULPT => {
                let cameras = vec![sculpt::camera(terrain, args.view.fov)?; frames as usize];
                return Ok(Self { name: name.to_owned(), cameras });
            }
            _ => return Self::recorded(name, args, terrain),
        };
        let camera = |frame| {
            crossing(
                terrain,
                (f64::from(frame) + 0.5) / f64::from(frames),
                above_m,
                dip_degrees,
                args.view.fov,
            )
        };
        Ok(Self { name: name.to_owned(), cameras: (0..frames).map(camera).collect::<Result<_>>()? })
    }

    fn recorded(name: &str, args: &Args, terrain: &Terrain) -> Result<Self> {
        let file = std::path::Path::new(name);
        if file.extension().is_none() && !file.exists() {
            let known = "ground, flight, overview, streaming, sculpt, or a recorded path's file";
            return Err(Error::setting(format!("there is no path '{name}'; give {known}")));
        }
        let path = camera_path::read(file)?;
        let chosen = spread(path.len(), args.frames.map_or(path.len(), |frames| frames as usize));
        Ok(Self { name: name.to_owned(), cameras: path.cameras(chosen, terrain, &args.view.site)? })
    }
}

/// `count` evenly spaced numbers below `total`.
pub fn spread(total: usize, count: usize) -> impl Iterator<Item = usize> {
    (0..count).map(move |step| (2 * step + 1) * total / (2 * count))
}

/// A camera `progress` of the way along a gentle S from the south-west to the north-east.
pub fn crossing(
    terrain: &Terrain,
    progress: f64,
    above_m: f64,
    dip_degrees: f64,
    fov_degrees: f64,
) -> Result<Camera> {
    let [east_m, south_m] = terrain.home_m();
    let place = |progress: f64| {
        let share = DVec2::new(0.1, 0.9)
            + DVec2::new(0.72, -0.72) * progress
            + 0.05 * (TAU * progress).sin();
        share * DVec2::new(east_m, south_m)
    };
    let (here, ahead) = (place(progress), (place(progress + 1e-3) - place(progress)).normalize());
    let eye = DVec3::new(here.x, terrain.nearest_height_m(here.x, here.y)? + above_m, here.y);
    let forward = DVec3::new(ahead.x, -dip_degrees.to_radians().tan(), ahead.y);
    Camera::look_at(eye.into(), (eye + forward * east_m).into(), fov_degrees)
}
