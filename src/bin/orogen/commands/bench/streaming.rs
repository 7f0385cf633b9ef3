//! A fast flight from a cold start, with tiles arriving as they would in the viewer, then a jump.

use std::sync::Arc;
use std::time::Instant;

use orogen::tooling::host::{Context, FrameReport, Headless, HeadlessOptions};
use orogen::{RendererOptions, Result, Terrain};

use super::paths::crossing;
use super::results::{Percentiles, Streaming};
use super::{Args, carry_on};
use crate::commands::render::stage;
use crate::console;

pub fn fly(
    args: &Args,
    context: &Arc<Context>,
    terrain: &Terrain,
    frames: u32,
) -> Result<Streaming> {
    let camera =
        |progress| crossing(terrain, progress, 10.0 * terrain.spacing_m()[0], 8.0, args.view.fov);
    let cameras: Vec<_> = (0..frames)
        .map(|frame| camera(0.6 * f64::from(frame) / f64::from(frames)))
        .collect::<Result<_>>()?;
    let (far_camera, bytes_before) = (camera(1.0)?, terrain.bytes_read());
    let mut options = HeadlessOptions {
        samples: args.view.msaa,
        renderer: RendererOptions::default(),
        ..HeadlessOptions::still(args.view.size)
    };
    options.renderer.surface = args.view.surface.load(terrain)?;
    let (start, bar) = (Instant::now(), console::progress_bar("streaming", frames.into()));
    let mut flight =
        Flight { headless: stage(context, terrain, &args.view, options)?, last_frame: start };
    flight.headless.set_camera(cameras[0]);
    flight.frame()?;
    let (first_frame_ms, mut reports) = (elapsed_ms(start), Vec::new());
    for camera in bar.wrap_iter(cameras.into_iter()) {
        flight.headless.set_camera(camera);
        reports.push(flight.frame()?);
    }
    flight.settle()?;
    flight.headless.set_camera(far_camera);
    let jump = Instant::now();
    let jump_frames = flight.settle()?;
    Ok(Streaming {
        frames,
        first_frame_ms,
        frame_ms: Percentiles::of(reports.iter().map(|report| report.frame_ms)),
        cpu_ms: Percentiles::of(reports.iter().map(|report| report.cpu_ms)),
        bytes_loaded: terrain.bytes_read() - bytes_before,
        jump_settle_ms: elapsed_ms(jump),
        jump_frames,
        budget_limit_hit: flight.headless.renderer.stats().budget_limit_hit,
    })
}

struct Flight {
    headless: Headless,
    last_frame: Instant,
}

impl Flight {
    fn frame(&mut self) -> Result<FrameReport> {
        carry_on()?;
        let seconds =
            std::mem::replace(&mut self.last_frame, Instant::now()).elapsed().as_secs_f32();
        let report = self.headless.draw(seconds)?;
        self.headless.renderer.take_load_error().map_or(Ok(report), Err)
    }

    /// Draws until the error bound holds, and returns how many frames that took.
    fn settle(&mut self) -> Result<u32> {
        let mut frames = 0;
        while frames == 0 || !self.headless.renderer.stats().settled {
            self.frame()?;
            frames += 1;
        }
        Ok(frames)
    }
}

fn elapsed_ms(start: Instant) -> f64 {
    start.elapsed().as_secs_f64() * 1e3
}
