//! Camera paths: one camera a frame, or keyframes, as JSON. See docs/viewer.md.

use std::fmt::Display;
use std::path::{Path, PathBuf};

use glam::{DVec2, DVec3};
use serde::Deserialize;
use serde_json::json;

use crate::app::keyframes;
use crate::app::pose::{EYE_HEIGHT_M, Pose};
use crate::app::site::Site;
use crate::formats::{Limit, read_text};
use crate::store::write_bytes;
use crate::{Camera, Error, Result, Terrain};

/// It adds keyframes and places. A path of frames is still written as version 1.
const VERSION: u32 = 2;
pub const FRAMES_PER_SECOND: f64 = 30.0;
const MAX_SECONDS: f64 = 36_000.0;
const CAMERA_PATH: Limit = Limit { mib: 256, kind: "a camera path" };
const EXAMPLE: &str =
    r#"{"version": 1, "frames": [{"eye": [0, 900, 0], "look_at": [500, 0, 500]}]}"#;

#[derive(Deserialize)]
#[serde(expecting = "a frame with an eye and a look_at")]
struct Frame {
    /// Of a keyframe, in seconds.
    time: Option<f64>,
    eye: Option<[f64; 3]>,
    look_at: Option<[f64; 3]>,
    /// Latitude and longitude.
    at: Option<[f64; 2]>,
    altitude: Option<f64>,
    #[serde(alias = "above-ground")]
    above_ground: Option<f64>,
    heading: Option<f64>,
    pitch: Option<f64>,
    toward: Option<[f64; 2]>,
    #[serde(alias = "toward-altitude")]
    toward_altitude: Option<f64>,
    #[serde(alias = "toward-above-ground")]
    toward_above_ground: Option<f64>,
    #[serde(default = "default_fov")]
    fov: f64,
}

impl Frame {
    fn pose(&self) -> Result<Pose, String> {
        let Self {
            eye,
            look_at,
            altitude,
            above_ground,
            heading,
            pitch,
            toward_altitude,
            toward_above_ground,
            ..
        } = *self;
        let [at, toward] = [self.at, self.toward]
            .map(|it| it.map(|[latitude, longitude]| DVec2::new(longitude, latitude)));
        let pose = Pose {
            eye,
            look_at,
            at,
            altitude,
            above_ground,
            heading,
            pitch,
            toward,
            toward_altitude,
            toward_above_ground,
        };
        pose.check()?;
        let is_aimed = look_at.is_some() || pose.has_places() || heading.or(pitch).is_some();
        match (eye.is_some() || at.is_some(), is_aimed) {
            (false, _) => {
                Err(format!("missing field `eye`, or `at`; write it in the form {EXAMPLE}"))
            }
            (_, false) => Err(format!(
                "missing field `look_at`, `toward` or `heading`; write it in the form {EXAMPLE}"
            )),
            _ => Ok(pose),
        }
    }
}

fn default_fov() -> f64 {
    60.0
}

#[derive(Deserialize)]
#[serde(expecting = "an object with a version and frames")]
struct Header {
    version: f64,
}

#[derive(Deserialize)]
struct File {
    #[serde(default)]
    frames: Vec<Frame>,
    #[serde(default)]
    keyframes: Vec<Frame>,
}

/// A point ahead of the camera, far enough to give its direction back exactly.
pub fn look_at(camera: &Camera) -> [f64; 3] {
    (DVec3::from(camera.eye()) + DVec3::from(camera.forward()) * 1000.0).into()
}

/// A flight that is higher over the ground than this does not follow its bumps.
const MAX_CLEARANCE_M: f64 = 50.0;

/// At least one frame. Its places become cameras once the terrain is known.
pub struct CameraPath {
    pub file: PathBuf,
    frames: Vec<Frame>,
    /// Those of keyframes.
    times: Option<Vec<f64>>,
}

impl CameraPath {
    pub fn len(&self) -> usize {
        let spanned = |times: &Vec<f64>| {
            ((times[times.len() - 1] - times[0]) * FRAMES_PER_SECOND).round() as usize + 1
        };
        self.times.as_ref().map_or(self.frames.len(), spanned)
    }

    /// The first frame that names a place, or else the first of all.
    pub fn first_place(&self) -> Option<Pose> {
        let poses = || self.frames.iter().flat_map(Frame::pose);
        poses().find(Pose::has_places).or_else(|| poses().next())
    }

    /// That place is used before any camera is made, and its fault is the file's.
    pub fn check_first_place(&self, terrain: &Terrain) -> Result<()> {
        let mut places = self.frames.iter().map(|frame| frame.pose().ok()?.at).enumerate();
        let Some((number, place)) = places.find_map(|(number, at)| Some((number, at?))) else {
            return Ok(());
        };
        let position = Site::flat(terrain).position(terrain, place);
        position.map(drop).map_err(|cause| self.of_frame(number, cause))
    }

    fn of_frame(&self, number: usize, cause: impl Display) -> Error {
        Error::file(&self.file, format_args!("frame {number}: {cause}"))
    }

    /// Those of some frames, each below [`Self::len`].
    pub fn cameras(
        &self,
        numbers: impl Iterator<Item = usize>,
        terrain: &Terrain,
        site: &Site,
    ) -> Result<Vec<Camera>> {
        let camera = |(number, frame): (usize, &Frame)| {
            let pose = frame.pose().map_err(|cause| self.of_frame(number, cause))?;
            pose.camera(terrain, site, frame.fov, |_, _| Default::default())
                .map_err(|cause| self.of_frame(number, cause))
        };
        let mut cameras: Vec<_> =
            self.frames.iter().enumerate().map(camera).collect::<Result<_>>()?;
        let Some(times) = &self.times else { return Ok(numbers.map(|it| cameras[it]).collect()) };
        // A flight over a globe takes the shorter way round.
        for index in 1..cameras.len() {
            cameras[index].eye = site.beside(terrain, cameras[index].eye, cameras[index - 1].eye);
        }
        let keys: Vec<_> = times.iter().copied().zip(cameras).collect();
        let at = |frame: usize| {
            let seconds = times[0] + frame as f64 / FRAMES_PER_SECOND;
            let mut camera = keyframes::camera_at(&keys, seconds)?;
            camera.eye = site.brought_round(terrain, camera.eye);
            let [_, [_, top_m, _]] = terrain.bounds_m();
            let above_m = self.clearance_m(times, seconds).map(|it| it * terrain.exaggeration());
            if let Some(above_m) =
                above_m.filter(|it| camera.eye.y < site.floor_m(terrain, top_m) + it)
            {
                let ground_m = terrain.nearest_height_m(camera.eye.x, camera.eye.z)?;
                let least_m = site.floor_m(terrain, ground_m) + above_m;
                camera.eye.y = camera.eye.y.max(least_m);
            }
            Ok(camera)
        };
        numbers.map(at).collect()
    }

    /// The least height over the ground, between two keyframes that both stand on it.
    fn clearance_m(&self, times: &[f64], seconds: f64) -> Option<f64> {
        let next = times.partition_point(|&time| time <= seconds);
        let above_m = |number: usize| {
            let frame =
                self.frames.get(number).filter(|it| it.at.is_some() && it.altitude.is_none())?;
            Some(frame.above_ground.unwrap_or(EYE_HEIGHT_M).min(MAX_CLEARANCE_M))
        };
        let (from_m, to_m) = (above_m(next.checked_sub(1)?)?, above_m(next)?);
        Some(
            from_m
                + (to_m - from_m) * (seconds - times[next - 1]) / (times[next] - times[next - 1]),
        )
    }
}

pub fn read(path: &Path) -> Result<CameraPath> {
    let text = &read_text(path, CAMERA_PATH)?;
    let unreadable = |cause| Error::file(path, explain(&cause, text));
    let Header { version } = serde_json::from_str(text).map_err(unreadable)?;
    if version > VERSION.into() {
        return Err(Error::file(
            path,
            format_args!("version {version} is newer than this release reads; upgrade Orogen"),
        ));
    }
    let File { frames, keyframes } = serde_json::from_str(text).map_err(unreadable)?;
    let (times, frames) = match (frames.is_empty(), keyframes.is_empty()) {
        (true, true) => return Err(Error::file(path, "the path has no frames, and no keyframes")),
        (false, false) => {
            return Err(Error::file(path, "the path has both frames and keyframes; keep one list"));
        }
        (false, true) => (None, frames),
        (true, false) => {
            (Some(times(&keyframes).map_err(|cause| Error::file(path, cause))?), keyframes)
        }
    };
    let path = CameraPath { file: path.to_owned(), frames, times };
    for (number, frame) in path.frames.iter().enumerate() {
        frame.pose().map_err(|cause| path.of_frame(number, cause))?;
        if let Some((eye, target)) = frame.eye.zip(frame.look_at) {
            Camera::look_at(eye, target, frame.fov)
                .map_err(|cause| path.of_frame(number, cause))?;
        }
    }
    Ok(path)
}

fn times(keyframes: &[Frame]) -> Result<Vec<f64>, String> {
    let mut times = Vec::new();
    for (number, Frame { time, .. }) in keyframes.iter().enumerate() {
        let is_later = |time: &f64| {
            (0.0..=MAX_SECONDS).contains(time) && times.last().is_none_or(|last| time > last)
        };
        times.push(time.filter(is_later).ok_or(format!("keyframe {number} needs a time in seconds, later than the one before and from 0 to {MAX_SECONDS}"))?);
    }
    Ok(times)
}

/// The line, the cause and the remedy, without the names of Rust's types.
fn explain(error: &serde_json::Error, text: &str) -> String {
    let line = text.lines().nth(error.line().saturating_sub(1)).unwrap_or("");
    let cause = error.to_string();
    let cause = cause.rsplit_once(" at line ").map_or(&*cause, |(cause, _)| cause);
    let cause = cause
        .replace("f64", "a number")
        .replace("an array of length 3", "three numbers")
        .replace("an array of length 2", "a latitude and a longitude");
    let remedy = if error.is_eof() {
        "it is empty or cut short; record it again".into()
    } else if line.contains(['“', '”', '‘', '’']) {
        "replace the curly quotes with straight ones".into()
    } else if line.starts_with("```") {
        "remove the code fence".into()
    } else {
        format!("write plain JSON with no comments, and decimals as 1.5, in the form {EXAMPLE}")
    };
    format!(
        "line {}, column {}: not a camera path: {cause}; {remedy}",
        error.line(),
        error.column()
    )
}

/// With `seconds_apart`, the cameras are keyframes.
pub fn write(
    path: &Path,
    cameras: &[Camera],
    site: &Site,
    seconds_apart: Option<f64>,
) -> Result<()> {
    let line = |(number, camera): (u32, &Camera)| {
        let mut frame = json!({"eye": camera.eye(), "look_at": site.target_of(camera), "fov": camera.fov_degrees()});
        seconds_apart.inspect(|seconds| frame["time"] = json!(seconds * f64::from(number)));
        frame.to_string()
    };
    let lines = (0..).zip(cameras).map(line).collect::<Vec<_>>().join(",\n");
    let (version, list) =
        if seconds_apart.is_some() { (VERSION, "keyframes") } else { (1, "frames") };
    write_bytes(path, format!("{{\"version\": {version}, \"{list}\": [\n{lines}\n]}}\n").as_bytes())
}
