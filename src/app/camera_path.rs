//! Camera paths: one camera a frame, or keyframes, as JSON. See docs/viewer.md.

use std::path::Path;

use glam::DVec3;
use serde::{Deserialize, Serialize};

use crate::app::keyframes;
use crate::formats::{Limit, read_text};
use crate::store::write_bytes;
use crate::{Camera, Error, Result};

/// It adds keyframes. A path of frames is still written as version 1.
const VERSION: u32 = 2;
pub const FRAMES_PER_SECOND: f64 = 30.0;
const MAX_SECONDS: f64 = 36_000.0;
const CAMERA_PATH: Limit = Limit { mib: 256, kind: "a camera path" };
const EXAMPLE: &str =
    r#"{"version": 1, "frames": [{"eye": [0, 900, 0], "look_at": [500, 0, 500]}]}"#;

#[derive(Serialize, Deserialize)]
#[serde(expecting = "a frame with an eye and a look_at")]
struct Frame {
    /// Of a keyframe, in seconds.
    #[serde(skip_serializing_if = "Option::is_none")]
    time: Option<f64>,
    eye: [f64; 3],
    look_at: [f64; 3],
    #[serde(default = "default_fov")]
    fov: f64,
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

/// At least one camera.
pub fn read(path: &Path) -> Result<Vec<Camera>> {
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
    let camera = |(number, frame): (usize, &Frame)| {
        Camera::look_at(frame.eye, frame.look_at, frame.fov)
            .map_err(|cause| Error::file(path, format_args!("frame {number}: {cause}")))
    };
    let cameras =
        |frames: &[Frame]| frames.iter().enumerate().map(camera).collect::<Result<Vec<_>>>();
    match (frames.is_empty(), keyframes.is_empty()) {
        (true, true) => Err(Error::file(path, "the path has no frames, and no keyframes")),
        (false, true) => cameras(&frames),
        (false, false) => {
            Err(Error::file(path, "the path has both frames and keyframes; keep one list"))
        }
        (true, false) => {
            let times = times(&keyframes).map_err(|cause| Error::file(path, cause))?;
            let (first, last) = (times[0], times[times.len() - 1]);
            let keys: Vec<_> = times.into_iter().zip(cameras(&keyframes)?).collect();
            let at = |frame: u32| {
                keyframes::camera_at(&keys, first + f64::from(frame) / FRAMES_PER_SECOND)
            };
            (0..=((last - first) * FRAMES_PER_SECOND).round() as u32).map(at).collect()
        }
    }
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
    let cause = cause.replace("f64", "a number").replace("an array of length 3", "three numbers");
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
pub fn write(path: &Path, cameras: &[Camera], seconds_apart: Option<f64>) -> Result<()> {
    let line = |(number, camera): (u32, &Camera)| {
        serde_json::json!(Frame {
            time: seconds_apart.map(|seconds| seconds * f64::from(number)),
            eye: camera.eye(),
            look_at: look_at(camera),
            fov: camera.fov_degrees()
        })
        .to_string()
    };
    let lines = (0..).zip(cameras).map(line).collect::<Vec<_>>().join(",\n");
    let (version, list) =
        if seconds_apart.is_some() { (VERSION, "keyframes") } else { (1, "frames") };
    write_bytes(path, format!("{{\"version\": {version}, \"{list}\": [\n{lines}\n]}}\n").as_bytes())
}
