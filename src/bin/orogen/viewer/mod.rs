//! `orogen view`: the window, its controls and its overlay. docs/viewer.md is the manual.

mod actions;
mod app;
mod command_line;
mod display;
mod faults;
mod input;
mod loading;
mod overlay;
mod pilot;
mod playback;
mod recorder;
mod swapchain;
mod world;

use std::ffi::OsString;
use std::path::PathBuf;
use std::time::Duration;

use orogen::{Error, Result};
use serde_json::{Map, Value};
use winit::event_loop::EventLoop;

use crate::input::InputArgs;
use crate::view_args::ViewArgs;

/// Most bad input fails within this time, and then no window flashes up.
const HEAD_START: Duration = Duration::from_millis(200);

#[derive(clap::Args, Clone)]
pub struct Args {
    /// Exit after this many frames of terrain
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u64).range(1..))]
    frames: Option<u64>,
    /// Start in full screen
    #[arg(long)]
    fullscreen: bool,
    /// Draw as fast as possible, not in step with the display
    #[arg(long)]
    no_vsync: bool,
    /// Start with the overlay hidden
    #[arg(long)]
    no_overlay: bool,
    /// Play a camera path that the viewer recorded
    #[arg(long, value_name = "F.json", value_hint = clap::ValueHint::FilePath)]
    path: Option<PathBuf>,
    /// Draw each camera of --path once, write the timings that bench does in this folder, and exit
    #[arg(long, value_name = "DIR", requires = "path")]
    timings: Option<PathBuf>,
    /// A name for the timings
    #[arg(long, value_name = "TEXT")]
    label: Option<String>,
    /// For tests: what a window system may do, as FRAME:WHAT
    #[arg(long, hide = true, value_delimiter = ',')]
    inject: Vec<faults::Planned>,
    #[command(flatten)]
    input: InputArgs,
    #[command(flatten)]
    view: ViewArgs,
}

/// `arguments` is the whole command line, which is parsed again when a scene changes.
pub fn run(args: Args, arguments: Vec<OsString>, flags: Map<String, Value>) -> Result<()> {
    let play = |path| playback::Playback::new(path, args.timings.as_deref(), flags);
    let playback = args.path.as_deref().map(play).transpose()?;
    if let Some(folder) = &args.timings {
        let inputs = [args.input.files(), args.view.files(), Vec::from_iter(args.path.clone())];
        crate::timings::prepare_folder(folder, &inputs.concat())?;
    }
    let mut loading = loading::Loading::start(arguments);
    let early = loading.wait(HEAD_START).transpose()?;
    let event_loop = EventLoop::new().map_err(|_| {
        Error::device(
            "cannot open a window: there is no display, or its libraries are missing; \
             `orogen render -o view.png` needs none",
        )
    })?;
    let proxy = event_loop.create_proxy();
    // The loop may have ended, and then nobody needs waking.
    loading.wake_with(move || _ = proxy.send_event(()));
    args.view.validated(|log| app::run(event_loop, &args, log, loading, early, playback))
}
