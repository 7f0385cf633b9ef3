//! The commands that work on files and need no GPU.

mod export;
mod generate;
mod info;
mod landscape;
mod unreal;

pub use self::export::heightmap::save_heightmap;
use crate::Result;

#[derive(clap::Subcommand)]
pub enum Command {
    /// Say what an input is, and what was assumed in reading it
    Info(info::InfoArgs),
    /// Make a procedural terrain
    Generate(generate::GenerateArgs),
    /// Write a heightmap or chunk meshes for another tool
    Export(export::ExportArgs),
    /// List the Unreal Landscape layouts that fit a terrain
    Landscape(landscape::LandscapeArgs),
}

impl Command {
    pub fn run(self) -> Result<()> {
        match self {
            Self::Info(arguments) => info::run(&arguments),
            Self::Generate(arguments) => generate::run(&arguments),
            Self::Export(arguments) => export::run(&arguments),
            Self::Landscape(arguments) => landscape::run(&arguments),
        }
    }
}
