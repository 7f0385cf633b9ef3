//! A benchmark beside an earlier one, frame by frame.

use std::collections::BTreeSet;
use std::fs::File;
use std::io::BufReader;
use std::path::Path;

use serde::Deserialize;
use serde_json::{Map, Value};

use super::machine::{Build, Device, Machine};
use super::results::{Change, Results, Run, RunChange};
use super::statistics::{BLOCKS, Ratio, log_ratio, median, ranks};
use crate::{Error, Result};

/// Above the largest that `bench` writes.
const MAX_BYTES: u64 = 2 << 30;

#[derive(Deserialize)]
pub struct Earlier {
    device: Device,
    machine: Option<Machine>,
    build: Option<Build>,
    #[serde(default)]
    settings: Map<String, Value>,
    workload: Option<Map<String, Value>>,
    runs: Vec<EarlierRun>,
}

#[derive(Deserialize)]
struct EarlierRun {
    variant: String,
    path: String,
    triangles: f64,
    each_frame_ms: Vec<f64>,
}

impl Earlier {
    pub fn read(path: &Path) -> Result<Self> {
        let file = File::open(path)
            .map_err(|cause| Error::file(path, format_args!("cannot read: {cause}")))?;
        if file.metadata().is_ok_and(|it| it.len() > MAX_BYTES) {
            return Err(Error::file(path, "is not a bench.json: it is over 2 GiB"));
        }
        let not_ours = |cause| Error::file(path, format_args!("is not a bench.json: {cause}"));
        serde_json::from_reader(BufReader::new(file)).map_err(not_ours)
    }

    pub fn compare(&self, new: &Results) -> Change {
        let differences = match (&self.workload, new.settings.as_object()) {
            (None, Some(settings)) => differences(&self.settings, settings),
            (workload, _) => differences(workload.as_ref().unwrap_or(&Map::new()), &new.workload),
        };
        let mut caveats = self.other_circumstances(new);
        if !differences.is_empty() {
            caveats.push(format!("The workloads differ: {}.", differences.join("; ")));
        }
        if self.workload.is_none() {
            caveats.push("The earlier file records only a part of its workload.".into());
        }
        let runs: Vec<_> = new.runs.iter().filter_map(|run| self.change_of(run)).collect();
        if runs.is_empty() {
            caveats.push("The two have no variant and path in common.".into());
        }
        Change { caveats, same_workload: differences.is_empty(), runs }
    }

    fn other_circumstances(&self, new: &Results) -> Vec<String> {
        let mut caveats = Vec::new();
        let Device { name, driver, present_mode, .. } = &self.device;
        if (name, driver.trim()) != (&new.device.name, &new.device.driver) {
            caveats.push(format!("The old device was {name} ({driver})."));
        }
        if *present_mode != new.device.present_mode {
            let mode = present_mode.as_deref().unwrap_or("none");
            caveats.push(format!("The old present mode was {mode}."));
        }
        if let Some(Machine { cpu, threads, os, .. }) =
            self.machine.as_ref().filter(|it| **it != new.machine)
        {
            caveats.push(format!("The old machine had {threads} threads of {cpu}, under {os}."));
        }
        if let Some(build) = self.build.as_ref().filter(|it| it.profile != new.build.profile) {
            caveats.push(format!("The old build was a {} one.", build.profile));
        }
        caveats
    }

    fn change_of(&self, run: &Run) -> Option<RunChange> {
        let old =
            self.runs.iter().find(|old| old.variant == run.variant && old.path == run.path)?;
        // Frames pair up by how far along the path they are.
        let (count, old_count) = (run.each_frame_ms.len(), old.each_frame_ms.len());
        let logs = run.each_frame_ms.iter().enumerate().filter_map(|(frame, &ms)| {
            Some(log_ratio(*old.each_frame_ms.get((2 * frame + 1) * old_count / (2 * count))?, ms))
        });
        // Neighbouring frames share their noise, so a run of them counts once.
        let logs: Vec<_> = logs.collect();
        let blocks = logs.chunks(logs.len().div_ceil(BLOCKS).max(1));
        Some(RunChange {
            variant: run.variant,
            path: run.path.clone(),
            triangles: run.triangles / old.triangles.max(1.0),
            frame_time: ranks(logs.iter().copied().map(f64::exp), [10, 50, 90]),
            frame_ms: Ratio::estimate(blocks.filter_map(|block| median(block.iter().copied())), 1)?,
        })
    }
}

fn differences(old: &Map<String, Value>, new: &Map<String, Value>) -> Vec<String> {
    let spell = |value: Option<&Value>| match value {
        None => "not set".to_owned(),
        Some(Value::String(text)) => text.clone(),
        Some(other) => other.to_string(),
    };
    let names: BTreeSet<_> = old.keys().chain(new.keys()).collect();
    let changed = names.into_iter().filter(|&name| old.get(name) != new.get(name));
    changed
        .map(|name| format!("{name} was {} and is {}", spell(old.get(name)), spell(new.get(name))))
        .collect()
}
