//! The timed frames in Chrome's trace format, which Perfetto and chrome://tracing open.

use std::io::Write;
use std::path::Path;
use std::time::Instant;

use serde_json::{Value, json};

use super::results::Results;
use crate::Result;
use crate::headless::{FrameTimes, PASSES};
use crate::store::{cannot_write, write_whole};

const HOST: u32 = 1;
const DEVICE: u32 = 2;

pub fn write(path: &Path, results: &Results) -> Result<()> {
    let mut stretches: Vec<(String, Vec<FrameTimes>)> = Vec::new();
    for run in &results.runs {
        let name = |kind| format!("{} on {}, {kind}", run.variant, run.path);
        for block in run.flown.waited.chunk_by(|a, b| a.block == b.block) {
            stretches.push((name("waited"), block.iter().map(|it| it.report.times).collect()));
        }
        let sustained = run.flown.sustained.iter().filter(|it| !it.times.is_empty());
        stretches.extend(sustained.map(|it| (name("in flight"), it.times.clone())));
    }
    stretches.extend(results.streaming.iter().map(|it| ("streaming".into(), it.times.clone())));
    let starts = stretches.iter().filter_map(|(_, frames)| Some(frames.first()?.start));
    let origin = starts.min().unwrap_or_else(Instant::now);

    let tracks = [(HOST, "host"), (DEVICE, "device")].map(|(track, name)| {
        json!({"ph": "M", "name": "thread_name", "pid": 1, "tid": track, "args": {"name": name}})
    });
    let events = stretches.iter().flat_map(|(name, frames)| events(name, frames, origin));
    write_whole(path, |file| {
        let mut separators =
            std::iter::once("{\"traceEvents\": [\n").chain(std::iter::repeat(",\n"));
        (tracks.into_iter().chain(events).zip(&mut separators))
            .try_for_each(|(event, separator)| write!(file, "{separator}{event}"))
            .and_then(|()| writeln!(file, "\n]}}"))
            .map_err(|cause| cannot_write(path, cause))
    })
}

fn events(name: &str, frames: &[FrameTimes], origin: Instant) -> Vec<Value> {
    let start_ms = |frame: &FrameTimes| (frame.start - origin).as_secs_f64() * 1e3;
    // The device has a clock of its own. No frame starts there before it is submitted, so the
    // clocks are taken to differ by just enough for that.
    let offsets_ms = frames.iter().map(|it| start_ms(it) + it.cpu_ms - it.gpu.start_ms);
    let offset_ms = offsets_ms.fold(f64::MIN, f64::max);
    let mut events = Vec::new();
    for frame in frames {
        let mut track = |track, mut at_ms: f64, spans: &mut dyn Iterator<Item = (&str, f64)>| {
            for (span, ms) in spans.filter(|(_, ms)| *ms > 0.0) {
                events.push(json!({
                    "ph": "X", "name": span, "cat": name, "pid": 1, "tid": track,
                    "ts": 1e3 * at_ms, "dur": 1e3 * ms, "args": {"frame": frame.number},
                }));
                at_ms += ms;
            }
        };
        let host = [("record", frame.cpu_ms), ("submit", frame.submit_ms)];
        track(HOST, start_ms(frame), &mut host.into_iter());
        let device = &mut PASSES.into_iter().zip(frame.gpu.passes_ms);
        track(DEVICE, frame.gpu.start_ms + offset_ms, device);
    }
    events
}
