//! `orogen import`.

use std::path::{Path, PathBuf};

use serde_json::json;

use crate::app::input::InputArgs;
use crate::app::{console, load, surface_args, view_args};
use crate::formats::with_sidecars;
use crate::open::is_terrain_file;
use crate::store::refuse_overwriting;
use crate::terrain::grid::Grid;
use crate::{Error, Result};

#[derive(clap::Args)]
pub struct Args {
    /// The .orogen file to write
    #[arg(short, long, value_name = "F.orogen")]
    output: PathBuf,
    /// Cells along a patch's side: 8, 16, 32, 64 or 128 [default: 8]
    #[arg(long, value_name = "N", value_parser = view_args::patch_size)]
    patch_size: Option<u32>,
    /// A colour image or orthophoto to store with the heights: PNG, JPEG or TIFF
    #[arg(long, value_name = "IMAGE", value_hint = clap::ValueHint::FilePath)]
    drape: Option<PathBuf>,
    /// Print one JSON object
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    input: InputArgs,
}

pub fn run(Args { output, patch_size, drape, json, input }: &Args) -> Result<()> {
    check_name(output)?;
    refuse_overwriting(
        output,
        &[input.files(), with_sidecars(Vec::from_iter(drape.clone()))].concat(),
    )?;
    let baked = load::baked(input)?;
    let source = load::rows_of(input, baked.as_ref())?;
    if input.exaggeration() != 1.0 {
        console::note(
            "note: exaggeration is not stored; give --exaggeration when you open the file",
        );
    }
    let grid = source.grid().clone();
    let (mut heights, options) = load::heights(input, source, baked.as_ref(), *patch_size);
    if let Some(path) = drape {
        heights.drape = Some(surface_args::drape_source(path, &grid)?);
    }
    report(output, &grid, load::import(heights, &options, output)?, *json);
    Ok(())
}

pub fn check_name(output: &Path) -> Result<()> {
    let misnamed = || Error::setting("the output's name must end in .orogen").in_file(output);
    is_terrain_file(output).then_some(()).ok_or_else(misnamed)
}

/// Says that a file of `length` bytes was written.
pub fn report(output: &Path, Grid { width, height, .. }: &Grid, length: u64, json: bool) {
    let (name, mib) = (output.display().to_string(), length as f64 / f64::from(1 << 20));
    if json {
        console::print(json!({"output": name, "width": width, "height": height, "bytes": length}));
    } else {
        console::print(format_args!("Wrote {name}: {width} × {height} samples in {mib:.1} MiB"));
    }
}
