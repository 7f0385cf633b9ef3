//! `orogen view`: the window, its controls and its overlay. docs/viewer.md is the manual.

mod actions;
mod app;
mod args;
mod command_line;
mod display;
mod faults;
mod input;
mod keeper;
mod keys;
mod loading;
mod memory;
mod names;
mod overlay;
mod pilot;
mod playback;
mod recorder;
mod saving;
mod scaled;
mod sculpt;
mod swapchain;
mod world;

use std::time::Duration;

use serde_json::{Map, Value};
use winit::event_loop::EventLoop;

use self::args::ReadScene;
pub use self::args::{Args, Scene};
use crate::{Error, Result};

/// Most bad input fails within this time, and then no window flashes up.
const HEAD_START: Duration = Duration::from_millis(200);

pub fn run(args: Args, read_scene: ReadScene, flags: Map<String, Value>) -> Result<()> {
    let play = |path| playback::Playback::new(path, args.timings.as_deref(), flags);
    let playback = args.path.as_deref().map(play).transpose()?;
    if let Some(folder) = &args.timings {
        let inputs = [args.input.files(), args.view.files(), Vec::from_iter(args.path.clone())];
        crate::app::timings::prepare_folder(folder, &inputs.concat())?;
    }
    let mut loading = loading::Loading::start(read_scene);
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
