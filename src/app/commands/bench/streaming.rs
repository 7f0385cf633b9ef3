//! A fast flight from a cold start, with tiles arriving as they would in the viewer, then a jump.
//!
//! The camera follows the clock, so a quicker device does not outrun its disk, and a slower one
//! gains no time to load.

use std::sync::Arc;
use std::time::{Duration, Instant};

use super::args::Args;
use super::interrupt::carry_on;
use super::paths::crossing;
use super::stage;
use crate::app::timings::results::Streaming;
use crate::app::timings::statistics::Percentiles;
use crate::headless::{FrameTimes, Headless, HeadlessDevice, elapsed_ms};
use crate::{Result, Terrain};

/// No frame follows another sooner, as on a display of 60 Hz.
const FRAME: Duration = Duration::from_micros(16_667);
/// The flight crosses this share of the terrain in the time of this many such frames. If it is to
/// have more, it turns back.
const LEG_FRAMES: usize = 240;
const LEG_SHARE: f64 = 0.6;

pub fn fly(args: &Args, context: &Arc<HeadlessDevice>, terrain: &Terrain) -> Result<Streaming> {
    let camera =
        |share| crossing(terrain, share, 10.0 * terrain.spacing_m()[0], 8.0, args.view.fov);
    let cameras: Vec<_> = (0..=LEG_FRAMES)
        .map(|step| camera(LEG_SHARE * step as f64 / LEG_FRAMES as f64))
        .collect::<Result<_>>()?;
    let far_camera = camera(1.0)?;
    let mut options = stage::options(args, terrain)?;
    let surface = std::mem::take(&mut options.renderer).ground_colors;
    options.renderer.ground_colors = surface;

    let bytes_before = terrain.source().bytes_read();
    let cold = Instant::now();
    let headless = crate::app::stills::stage(context, terrain, &args.view, options)?;
    let mut flight = Flight { headless, last_frame: cold };
    flight.headless.set_camera(cameras[0]);
    flight.frame()?;
    let first_frame_ms = elapsed_ms(cold);

    let start = Instant::now();
    let mut times = Vec::new();
    let mut step = 0;
    while args.frames.map_or(step < LEG_FRAMES, |frames| times.len() < frames as usize) {
        flight.wait_for_display();
        step = start.elapsed().div_duration_f64(FRAME) as usize;
        flight
            .headless
            .set_camera(cameras[LEG_FRAMES - (step % (2 * LEG_FRAMES)).abs_diff(LEG_FRAMES)]);
        times.push(flight.frame()?);
    }
    let seconds = start.elapsed().as_secs_f64();
    flight.settle()?;
    flight.headless.set_camera(far_camera);
    let jump = Instant::now();
    let jump_frames = flight.settle()?;
    Ok(Streaming {
        frames: times.len() as u32,
        seconds,
        first_frame_ms,
        frame_ms: Percentiles::of(times.iter().map(|it| it.frame_ms)),
        cpu_ms: Percentiles::of(times.iter().map(|it| it.cpu_ms)),
        bytes_loaded: terrain.source().bytes_read() - bytes_before,
        jump_settle_ms: elapsed_ms(jump),
        jump_frames,
        budget_limit_hit: flight.headless.renderer.stats().budget_limit_hit,
        times,
    })
}

struct Flight {
    headless: Headless,
    last_frame: Instant,
}

impl Flight {
    fn wait_for_display(&self) {
        std::thread::sleep(FRAME.saturating_sub(self.last_frame.elapsed()));
    }

    fn frame(&mut self) -> Result<FrameTimes> {
        carry_on()?;
        let seconds =
            std::mem::replace(&mut self.last_frame, Instant::now()).elapsed().as_secs_f32();
        let report = self.headless.draw(seconds)?;
        self.headless.renderer.take_load_error().map_or(Ok(report.times), Err)
    }

    /// Draws until the error bound holds, and returns how many frames that took.
    fn settle(&mut self) -> Result<u32> {
        let mut frames = 0;
        while frames == 0 || !self.headless.renderer.stats().settled {
            self.wait_for_display();
            self.frame()?;
            frames += 1;
        }
        Ok(frames)
    }
}
