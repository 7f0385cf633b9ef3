//! The viewer's flags, and the scene that they and a scene file describe.

use std::ffi::OsString;
use std::path::PathBuf;
use std::sync::Arc;

use super::faults;
use crate::Result;
use crate::app::input::InputArgs;
use crate::app::view_args::ViewArgs;

#[derive(clap::Args, Clone)]
pub struct Args {
    /// Exit after this many frames of terrain
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u64).range(1..))]
    pub frames: Option<u64>,
    /// Start in full screen
    #[arg(long)]
    pub fullscreen: bool,
    /// Draw as fast as possible, not in step with the display
    #[arg(long)]
    pub no_vsync: bool,
    /// Start with the overlay hidden
    #[arg(long)]
    pub no_overlay: bool,
    /// Play a camera path that the viewer recorded
    #[arg(long, value_name = "F.json", value_hint = clap::ValueHint::FilePath)]
    pub path: Option<PathBuf>,
    /// Draw each camera of --path once, write the timings that bench does in this folder, and exit
    #[arg(long, value_name = "DIR", requires = "path")]
    pub timings: Option<PathBuf>,
    /// A name for the timings
    #[arg(long, value_name = "TEXT")]
    pub label: Option<String>,
    /// For tests: what a window system may do, as FRAME:WHAT
    #[arg(long, hide = true, value_delimiter = ',')]
    pub inject: Vec<faults::Planned>,
    #[command(flatten)]
    pub input: InputArgs,
    #[command(flatten)]
    pub view: ViewArgs,
}

/// What is on show.
#[derive(Clone)]
pub struct Scene {
    pub input: InputArgs,
    pub view: ViewArgs,
    /// What the user typed that `render` takes too, each with its flag's name.
    pub typed: Vec<(String, OsString)>,
    /// The same, with what the scene adds.
    pub given: Vec<(String, OsString)>,
    /// Timings are of what `bench` would draw.
    pub is_timed: bool,
}

impl Scene {
    pub fn files(&self) -> Vec<PathBuf> {
        [self.input.files(), self.view.files()].concat()
    }
}

/// Reads the scene of some dropped files, or with none, that of the command line again.
pub type ReadScene = Arc<dyn Fn(&[PathBuf]) -> Result<Scene> + Send + Sync>;
