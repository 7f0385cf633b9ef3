//! A benchmark beside an older one, frame by frame.

use std::path::Path;

use orogen::{Error, Result};
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::results::{Device, Results, ranks};

#[derive(Deserialize)]
pub struct Old {
    device: Device,
    #[serde(default)]
    settings: Value,
    runs: Vec<OldRun>,
}

#[derive(Deserialize)]
struct OldRun {
    variant: String,
    path: String,
    triangles: f64,
    each_frame_ms: Vec<f64>,
}

#[derive(Serialize)]
pub struct Comparison {
    /// What differs between the two, besides the program.
    pub caveats: Vec<String>,
    pub runs: Vec<Ratios>,
}

/// New over old.
#[derive(Serialize)]
pub struct Ratios {
    pub variant: &'static str,
    pub path: String,
    pub triangles: f64,
    /// The 10th, 50th and 90th percentile of the frames' ratios.
    pub frame_time: [f64; 3],
}

impl Old {
    pub fn read(path: &Path) -> Result<Self> {
        let bytes = std::fs::read(path)
            .map_err(|cause| Error::file(path, format_args!("cannot read: {cause}")))?;
        let not_ours = |cause| Error::file(path, format_args!("is not a bench.json: {cause}"));
        serde_json::from_slice(&bytes).map_err(not_ours)
    }

    pub fn compare(&self, new: &Results) -> Comparison {
        let mut caveats = Vec::new();
        if (&self.device.name, &self.device.driver) != (&new.device.name, &new.device.driver) {
            caveats
                .push(format!("The old device was {} ({}).", self.device.name, self.device.driver));
        }
        for (key, value) in new.settings.as_object().into_iter().flatten() {
            if self.settings[key] != *value {
                caveats.push(format!("{key} was {} and is {value}.", self.settings[key]));
            }
        }
        let ratios = new.runs.iter().filter_map(|run| {
            let old =
                self.runs.iter().find(|old| old.variant == run.variant && old.path == run.path)?;
            // Frames pair up by how far along the path they are.
            let (count, old_count) = (run.each_frame_ms.len(), old.each_frame_ms.len());
            let ratio = |(frame, ms): (usize, &f64)| {
                Some(ms / old.each_frame_ms.get((2 * frame + 1) * old_count / (2 * count))?)
            };
            let frame_time =
                ranks(run.each_frame_ms.iter().enumerate().filter_map(ratio), [10, 50, 90]);
            let triangles = run.triangles / old.triangles.max(1.0);
            Some(Ratios { variant: run.variant, path: run.path.clone(), triangles, frame_time })
        });
        let runs: Vec<_> = ratios.collect();
        if runs.is_empty() {
            caveats.push("The two have no variant and path in common.".into());
        }
        Comparison { caveats, runs }
    }
}
