//! Plays a recorded path in the window, and times its frames if asked to.

use std::collections::VecDeque;
use std::path::{Path, PathBuf};

use serde_json::{Map, Value};

use super::display::Display;
use super::pilot::Pilot;
use super::recorder::FRAMES_PER_SECOND;
use super::world::World;
use crate::app::camera_path::CameraPath;
use crate::app::timings::results::{Flown, Results, Run, Sample, Stretch};
use crate::app::timings::{self, sections};
use crate::app::view_args::{QUALITIES, SELECTIONS, SHADINGS, name_of};
use crate::app::{camera_path, console};
use crate::headless::{FrameLoop, FrameReport};
use crate::{Camera, Result, Selection, ViewStats};

pub struct Playback {
    name: String,
    path: CameraPath,
    /// They are placed with the first frame.
    cameras: Vec<Camera>,
    /// How far along the path the next frame is; `None` until the first view has loaded.
    place: Option<f64>,
    timing: Option<Timing>,
}

struct Timing {
    folder: PathBuf,
    flags: Map<String, Value>,
    /// The counts that the CPU knew of each frame in flight.
    in_flight: VecDeque<ViewStats>,
    flown: Flown,
}

impl Playback {
    pub fn new(path: &Path, folder: Option<&Path>, flags: Map<String, Value>) -> Result<Self> {
        let timing = folder.map(|folder| Timing {
            folder: folder.to_owned(),
            flags,
            in_flight: VecDeque::new(),
            flown: Flown::default(),
        });
        let (name, path) = (path.display().to_string(), camera_path::read(path)?);
        Ok(Self { name, path, cameras: Vec::new(), place: None, timing })
    }

    pub fn is_timed(&self) -> bool {
        self.timing.is_some()
    }

    pub fn is_over(&self) -> bool {
        self.place.is_some_and(|place| place as usize >= self.cameras.len())
    }

    /// Places the camera for a frame whose slot has been waited for.
    pub fn before_frame(&mut self, frames: &mut FrameLoop, world: &mut World) -> Result<()> {
        if self.cameras.is_empty() {
            self.cameras = self.path.cameras(0..self.path.len(), world.terrain(), &world.site)?;
        }
        let frame = self.place.unwrap_or(0.0) as usize;
        world.pilot = Pilot::new(&self.cameras[frame.min(self.cameras.len() - 1)]);
        if let Some(timing) = &mut self.timing {
            world.controls.settings.reuse_selection = false;
            if self.place.is_some() && frames.log.is_none() {
                frames.finish()?;
                frames.log = Some(Vec::new());
            }
            timing.collect(frames, world);
        }
        Ok(())
    }

    /// Timed frames take one camera each. Otherwise the path keeps the pace of its recording.
    pub fn after_frame(&mut self, world: &World, seconds: f64) {
        match (&mut self.place, &mut self.timing) {
            (None, _) => self.place = world.is_settled().then_some(0.0),
            (Some(place), None) => *place += seconds * FRAMES_PER_SECOND,
            (Some(place), Some(timing)) => {
                timing.in_flight.push_back(world.view.stats(0));
                *place += 1.0;
            }
        }
    }

    /// Writes the timings of as much as has been played, if anything has.
    pub fn save(self, display: &mut Display, world: &World) -> Result<()> {
        let Some(mut timing) = self.timing else { return Ok(()) };
        display.frames.finish()?;
        timing.collect(&mut display.frames, world);
        let Timing { folder, flags, mut flown, .. } = timing;
        if flown.waited.is_empty() {
            return Ok(());
        }
        let interval_ms = |[before, it]: &[Sample; 2]| {
            (it.frame, (it.report.times.start - before.report.times.start).as_secs_f64() * 1e3)
        };
        let intervals_ms = flown.waited.array_windows().map(interval_ms).collect();
        flown.sustained.push(Stretch { block: 0, intervals_ms, times: Vec::new() });

        let mut view = world.scene.view.clone();
        view.size = display.size_px();
        let mut results =
            Results::new(&display.context, world.terrain(), &world.scene.input, &view, flags)?;
        results.device.present_mode = display.present_mode_name().map(Into::into);
        results.note("size", format_args!("{}x{}", view.size[0], view.size[1]));
        results.note("quality", name_of(QUALITIES, &world.renderer.quality()));
        results.note_path(&self.name, &self.cameras[..flown.waited.len()]);
        let settings = world.view.settings();
        let variant = match settings.selection {
            Selection::Gpu if !settings.occlusion => "gpu-no-occlusion",
            selection => name_of(SELECTIONS, &selection),
        };
        results.runs.push(Run::new(
            variant,
            &self.name,
            name_of(SHADINGS, &settings.shading),
            flown,
        ));
        timings::conclude(&mut results);
        timings::save(&folder, &results)?;
        console::note(format_args!("wrote {} in {}", timings::FILES.join(", "), folder.display()));
        console::print(sections::text(&results));
        Ok(())
    }
}

impl Timing {
    /// Takes in the frames that have finished, before a new one can replace their counts.
    fn collect(&mut self, frames: &mut FrameLoop, world: &World) {
        for times in frames.log.iter_mut().flat_map(|log| log.drain(..)) {
            let Some(known) = self.in_flight.pop_front() else { continue };
            let on_gpu = world.view.settings().selection == Selection::Gpu;
            let stats = if on_gpu { world.view.stats(times.number + 1) } else { known };
            let report = FrameReport {
                stats,
                objects: Default::default(),
                object_streaming: Default::default(),
                times,
            };
            let frame = self.flown.waited.len();
            self.flown.waited.push(Sample { round: 0, block: 0, frame, report });
            self.flown.budget_limit_hit |= world.renderer.stats().budget_limit_hit;
        }
    }
}
