//! The flags of `export`.

use std::path::PathBuf;

use super::engine::{ENGINES, Engine};
use super::maps::{MAPS, Map};
use crate::Result;
use crate::app::input::{InputArgs, value};
use crate::app::load;
use crate::app::surface_args::SurfaceArgs;
use crate::render::paint::Painter;
use crate::terrain::grid::MAX_SIDE;

#[derive(clap::Args)]
pub struct ExportArgs {
    /// The file to write: .png (16-bit), .r16, .r32, .exr, .tif or .glb; --for adds the ending
    #[arg(short, long, value_name = "FILE")]
    pub output: PathBuf,
    /// Choose the format, size and row order for an editor, and print what to type into it
    #[arg(long = "for", value_name = "ENGINE", value_parser = value::one_of(ENGINES), ignore_case = true, conflicts_with = "hlod")]
    pub engine: Option<Engine>,
    /// Also write these pictures of the ground, as FILE_normal.png and so on
    #[arg(long, value_name = "A,B,...", value_delimiter = ',', value_parser = value::one_of(MAPS), ignore_case = true)]
    pub maps: Vec<Map>,
    /// Pixels along the sides of those pictures [default: the heightmap's samples]
    #[arg(long, value_name = "N[xM]", value_parser = value::grid_size)]
    pub map_size: Option<[u32; 2]>,
    /// Height of still water, in the source's metres: the pictures get its beaches
    #[arg(long, value_name = "M", value_parser = value::within(-1e9, 1e9), allow_hyphen_values = true)]
    water_level: Option<f64>,
    /// Resample a heightmap to this Unreal Landscape size
    #[arg(long, value_name = "N[xM]", value_parser = value::grid_size)]
    pub landscape: Option<[u32; 2]>,
    /// Samples along the side of a .glb chunk
    #[arg(long, value_name = "N", default_value_t = 241, value_parser = clap::value_parser!(u32).range(2..=i64::from(MAX_SIDE)))]
    pub chunk_size: u32,
    /// Sample strides of a .glb chunk's levels of detail; each must divide the chunk size less one
    #[arg(long, value_name = "A,B,...", default_value = "1", value_delimiter = ',')]
    pub strides: Vec<u32>,
    /// Write a .glb file as a quadtree of simplified, coloured meshes
    #[arg(long, conflicts_with_all = ["strides", "landscape"])]
    pub hlod: bool,
    /// With --hlod: vertices along each side of a node, corners included
    #[arg(long, value_name = "N", default_value_t = 121, requires = "hlod", value_parser = clap::value_parser!(u32).range(2..))]
    pub border_vertices: u32,
    /// With --hlod: the share of each node's triangles that is kept
    #[arg(long, value_name = "SHARE", default_value_t = 0.25, requires = "hlod", value_parser = value::within(0.0, 1.0), allow_hyphen_values = true)]
    pub keep: f64,
    /// With --hlod: texels along the side of each node's texture
    #[arg(long, value_name = "N", default_value_t = 256, requires = "hlod", value_parser = clap::value_parser!(u32).range(2..=4096))]
    pub texture_size: u32,
    /// Print one JSON object
    #[arg(long)]
    pub json: bool,
    #[command(flatten)]
    pub input: InputArgs,
    #[command(flatten)]
    pub surface: SurfaceArgs,
}

impl ExportArgs {
    /// Bakes the terrain, and reads the user's colours.
    pub fn painter(&self) -> Result<Painter> {
        let terrain = load::edited(&self.input, None)?.exaggerated(self.input.exaggeration())?;
        Ok(Painter::new(&terrain, &self.surface.load(&terrain)?, self.water_level))
    }
}
