//! How long a frame took, on the host and on the device.

use std::time::Instant;

use crate::render::Stage;

/// The names of the passes that are timed. Timestamps stand outside rendering scopes, since some
/// drivers time wrongly inside them.
pub const PASSES: [&str; 9] =
    ["upload", "light", "list", "refine", "cull", "depth", "plants", "objects", "draw"];

/// What a timestamp ends: a place in [`PASSES`].
#[derive(Clone, Copy)]
pub struct Mark(pub(super) u32);

impl Mark {
    pub const OBJECTS: Self = Self(7);
    /// The rendering scope.
    pub const DRAW: Self = Self(8);
}

impl From<Stage> for Mark {
    fn from(stage: Stage) -> Self {
        Self(stage as u32)
    }
}

/// From the device's timestamps; all zero on a queue that has none.
#[derive(Clone, Copy, Debug, Default)]
pub struct GpuTimes {
    /// When the frame began, on the device's own clock.
    pub start_ms: f64,
    /// In the order of [`PASSES`].
    pub passes_ms: [f64; PASSES.len()],
    pub upload_ms: f64,
    /// All that neither uploads nor draws the picture.
    pub select_ms: f64,
    pub draw_ms: f64,
}

impl GpuTimes {
    /// `ticks` are the frame's start and then each mark, or `None` for a pass that was left out.
    pub(super) fn new(ticks: &[Option<u64>; PASSES.len() + 1], bits: u32, tick_ms: f64) -> Self {
        let mask = u64::MAX >> (64 - bits);
        let start = ticks[0].unwrap_or(0);
        let since_start = ticks.map(|tick| Some(tick?.wrapping_sub(start) & mask));
        // A pass took the time since the mark before its own, in whatever order they were made.
        let passes_ms: [f64; PASSES.len()] = std::array::from_fn(|pass| {
            let Some(end) = since_start[pass + 1] else { return 0.0 };
            let marks =
                since_start.iter().enumerate().filter_map(|(at, tick)| Some(((*tick)?, at)));
            let before = marks.filter(|&mark| mark < (end, pass + 1)).max();
            (end - before.map_or(0, |(tick, _)| tick)) as f64 * tick_ms
        });
        let [upload_ms, select_ms @ .., depth_ms, plants_ms, objects_ms, draw_ms] = passes_ms;
        Self {
            start_ms: (start & mask) as f64 * tick_ms,
            passes_ms,
            upload_ms,
            select_ms: select_ms.iter().sum::<f64>() + plants_ms + objects_ms,
            draw_ms: depth_ms + draw_ms,
        }
    }
}

#[derive(Clone, Copy, Debug)]
pub struct FrameTimes {
    pub number: u64,
    /// When recording began.
    pub start: Instant,
    /// Streaming, selecting and recording, without waits.
    pub cpu_ms: f64,
    /// Ending the command buffer and handing it to the queue.
    pub submit_ms: f64,
    /// From the start until the host saw that the device had finished.
    pub frame_ms: f64,
    pub gpu: GpuTimes,
}

pub fn elapsed_ms(start: Instant) -> f64 {
    start.elapsed().as_secs_f64() * 1e3
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_pass_that_was_left_out_takes_no_time_and_the_clock_may_wrap() {
        let ticks =
            [Some(250), Some(254), None, None, Some(6), None, Some(10), None, Some(12), Some(28)];
        let times = GpuTimes::new(&ticks, 8, 0.5);
        assert_eq!(times.passes_ms, [2.0, 0.0, 0.0, 4.0, 0.0, 2.0, 0.0, 1.0, 8.0]);
        assert_eq!([times.upload_ms, times.select_ms, times.draw_ms], [2.0, 5.0, 10.0]);
    }
}
