//! `orogen import`.

use std::path::{Path, PathBuf};

use orogen::tooling::voids::Voids;
use orogen::tooling::{Grid, is_terrain_file, refuse_overwriting};
use orogen::{Error, Result, Terrain};
use serde_json::json;

use crate::input::InputArgs;
use crate::{console, load, surface_args, view_args};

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
    if !is_terrain_file(output) {
        return Err(Error::setting(format!(
            "{}: the output's name must end in .orogen",
            output.display()
        )));
    }
    refuse_overwriting(output, &[input.files(), Vec::from_iter(drape.clone())].concat())?;
    let mut source = input.open_source()?;
    load::note_assumptions(&source.grid().assumptions);
    if input.exaggeration() != 1.0 {
        console::note(
            "note: exaggeration is not stored; give --exaggeration when you open the file",
        );
    }
    let (baked, mut options) = (load::baked(input)?, load::bake_options(input, *patch_size));
    let drape = match drape {
        Some(path) => Some(surface_args::drape_source(path, source.grid())?),
        None => baked.as_ref().and_then(|terrain| Some(terrain.drape()?.clone().source())),
    };
    if let Some(description) = baked.as_ref().map(Terrain::description) {
        options.height_curve.clone_from(&description.height_curve);
        options.voids = match description.hole_count {
            0 => Voids::Fill,
            holes if holes == description.nodata_count => Voids::Hole,
            _ => Voids::Auto,
        };
    }
    let length = load::import((&mut *source, drape), &options, &load::name(input), output)?;
    report(output, source.grid(), length, *json);
    Ok(())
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
