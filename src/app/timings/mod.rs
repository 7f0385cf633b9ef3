//! Frame timings as the benchmark and the viewer record them, and the files that show them.
//! docs/benchmark.md is the manual.

mod chart;
pub mod comparison;
pub mod earlier;
mod frames_csv;
mod machine;
mod report;
pub mod results;
pub mod sections;
pub mod statistics;
mod table;
pub mod trace;
mod verdict;

use std::path::Path;

use self::results::Results;
use crate::store::{cannot_write, write_bytes};
use crate::{Error, Result};

pub const FILES: [&str; 3] = ["bench.json", "frames.csv", "report.html"];

/// Finds out before any frame is timed whether the files can be written.
pub fn prepare_folder(folder: &Path, inputs: &[impl AsRef<Path>]) -> Result<()> {
    std::fs::create_dir_all(folder).map_err(|cause| cannot_write(folder, cause))?;
    tempfile::tempfile_in(folder).map_err(|cause| cannot_write(folder, cause))?;
    FILES.iter().try_for_each(|name| crate::store::refuse_overwriting(&folder.join(name), inputs))
}

pub fn json(results: &Results) -> Result<String> {
    serde_json::to_string_pretty(results).map_err(Error::data)
}

pub fn save(folder: &Path, results: &Results) -> Result<()> {
    let contents =
        [json(results)?.into(), frames_csv::bytes(&results.runs)?, report::html(results)?.into()];
    FILES.iter().zip(contents).try_for_each(|(name, bytes)| write_bytes(&folder.join(name), &bytes))
}

/// Adds the sentences that answer the user's question to finished results.
pub fn conclude(results: &mut Results) {
    results.verdict = verdict::sentences(results);
}
