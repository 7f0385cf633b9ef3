//! Camera paths: one camera a frame, as JSON. See docs/viewer.md.

use std::path::Path;

use glam::DVec3;
use serde::{Deserialize, Serialize};

use crate::store::write_bytes;
use crate::{Camera, Error, Result};

const VERSION: u32 = 1;

#[derive(Serialize, Deserialize)]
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
struct Header {
    version: u32,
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
    let text = std::fs::read_to_string(path)
        .map_err(|cause| Error::file(path, format_args!("cannot read: {cause}")))?;
    let text = text.trim_start_matches('\u{feff}');
    let unreadable = |cause| Error::file(path, format_args!("not a camera path: {cause}"));
    let Header { version } = serde_json::from_str(text).map_err(unreadable)?;
    if version > VERSION {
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
