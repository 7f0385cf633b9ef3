//! `orogen import`.

use std::path::PathBuf;

use orogen::tooling::{is_terrain_file, refuse_overwriting};
use orogen::{Error, Result};

use crate::input::InputArgs;
use crate::{console, load, view_args};

#[derive(clap::Args)]
pub struct Args {
    /// The .orogen file to write
    #[arg(short, long, value_name = "F.orogen")]
    output: PathBuf,
    /// Cells along a patch's side: 8, 16, 32, 64 or 128 [default: 8]
    #[arg(long, value_name = "N", value_parser = view_args::patch_size)]
    patch_size: Option<u32>,
    #[command(flatten)]
    input: InputArgs,
}

pub fn run(Args { output, patch_size, input }: &Args) -> Result<()> {
    if !is_terrain_file(output) {
        return Err(Error::setting(format!(
            "{}: the output's name must end in .orogen",
            output.display()
        )));
    }
    refuse_overwriting(output, &input.files())?;
    let mut source = input.open_source()?;
    load::note_assumptions(&source.grid().assumptions);
    if input.exaggeration() != 1.0 {
        console::note(
            "note: exaggeration is not stored; give --exaggeration when you open the file",
        );
    }
    let length = load::import(
        &mut *source,
        &load::bake_options(input, *patch_size),
        &load::name(input),
        output,
    )?;
    let (width, height, mib) =
        (source.grid().width, source.grid().height, length as f64 / f64::from(1 << 20));
    console::print(format_args!(
        "{}: {width} x {height} samples in {mib:.1} MiB",
        output.display()
    ));
    Ok(())
}
