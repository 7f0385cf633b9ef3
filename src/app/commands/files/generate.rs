//! `orogen generate`: a procedural terrain as a file.

use std::path::PathBuf;

use super::export::heightmap::Heightmap;
use crate::app::commands::import;
use crate::app::input::{RecipeArgs, value};
use crate::app::{load, view_args};
use crate::bake::BakeOptions;
use crate::bake::generator::Generator;
use crate::formats::write::Format;
use crate::open::is_terrain_file;
use crate::terrain::grid::RowSource;
use crate::{Error, Result};

#[derive(clap::Args)]
pub struct GenerateArgs {
    /// The file to write: .png (16-bit), .r16, .r32, .exr, .tif or .orogen
    #[arg(short, long, value_name = "FILE")]
    output: PathBuf,
    /// Samples along each side
    #[arg(long, value_name = "N[xM]", default_value = "1025", value_parser = value::grid_size)]
    size: [u32; 2],
    /// Write the window of the endless world whose north-west sample is this one. Without it, the ground is that of the built-in terrain
    #[arg(long, value_name = "COL,ROW", value_parser = value::sample, allow_hyphen_values = true)]
    origin: Option<[i32; 2]>,
    /// Metres between samples [default: the preset's]
    #[arg(long, value_name = "X[,Z]", value_parser = value::spacing, allow_hyphen_values = true)]
    spacing: Option<[f64; 2]>,
    /// Metres at stored 0 and at 65535 [default: those that give the preset's slopes]
    #[arg(long, value_name = "A,B", value_parser = value::height_range, allow_hyphen_values = true)]
    height_range: Option<[f64; 2]>,
    /// For an .orogen file, the cells along a patch's side [default: 8]
    #[arg(long, value_name = "N", value_parser = view_args::patch_size)]
    patch_size: Option<u32>,
    /// Print one JSON object
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    recipe: RecipeArgs,
}

pub fn run(arguments: &GenerateArgs) -> Result<()> {
    let GenerateArgs { output, size, spacing, height_range, json, .. } = arguments;
    crate::store::check_output(output)?;
    let recipe = arguments.recipe.recipe(*spacing, *height_range);
    let mut generator = Generator::new(&recipe, *size, arguments.recipe.seed)?;
    if let Some(origin) = arguments.origin {
        generator = generator.at(origin)?;
    }
    if is_terrain_file(output) {
        let patch_size = arguments.patch_size.unwrap_or(BakeOptions::default().patch_size);
        let options = BakeOptions { patch_size, ..BakeOptions::default() };
        let grid = generator.grid().clone();
        let length = load::import(
            crate::Heights::new(Box::new(generator), "generated terrain"),
            &options,
            output,
        )?;
        import::report(output, &grid, length, *json);
        return Ok(());
    }
    let format = Format::of(output).ok_or_else(|| {
        Error::setting(format_args!(
            "{}: name a .png, .r16, .r32, .exr, .tif or .orogen file to write",
            output.display()
        ))
    })?;
    let heightmap =
        Heightmap { target: output, format, range_m: recipe.full_range_m(), engine: None };
    heightmap.write(&mut generator).map(|report| report.print(*json))
}
