//! Camera paths: one camera a frame, as JSON. See docs/viewer.md.

use std::path::Path;

use glam::DVec3;
use serde::{Deserialize, Serialize};

use crate::formats::{Limit, read_text};
use crate::store::write_bytes;
use crate::{Camera, Error, Result};

const VERSION: u32 = 1;
const CAMERA_PATH: Limit = Limit { mib: 256, kind: "a camera path" };
const EXAMPLE: &str =
    r#"{"version": 1, "frames": [{"eye": [0, 900, 0], "look_at": [500, 0, 500]}]}"#;

#[derive(Serialize, Deserialize)]
#[serde(expecting = "a frame with an eye and a look_at")]
struct Frame {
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
    frames: Vec<Frame>,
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
    let File { frames } = serde_json::from_str(text).map_err(unreadable)?;
    if frames.is_empty() {
        return Err(Error::file(path, "the path has no frames"));
    }
    let camera = |(number, frame): (usize, &Frame)| {
        Camera::look_at(frame.eye, frame.look_at, frame.fov)
            .map_err(|cause| Error::file(path, format_args!("frame {number}: {cause}")))
    };
    frames.iter().enumerate().map(camera).collect()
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

pub fn write(path: &Path, cameras: &[Camera]) -> Result<()> {
    let line = |camera: &Camera| {
        serde_json::json!(Frame {
            eye: camera.eye(),
            look_at: look_at(camera),
            fov: camera.fov_degrees()
        })
        .to_string()
    };
    let lines = cameras.iter().map(line).collect::<Vec<_>>().join(",\n");
    write_bytes(path, format!("{{\"version\": {VERSION}, \"frames\": [\n{lines}\n]}}\n").as_bytes())
}
