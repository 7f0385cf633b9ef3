//! What a benchmark found, as bench.json and frames.csv hold it.

use std::fmt::Write;

use orogen::tooling::host::{Context, FrameReport};
use orogen::{Result, Terrain};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::Args;
use super::compare::Comparison;
use super::flights::Flown;
use super::sweep::Sweep;
use super::variant::Variant;
use crate::view_args::{RULES, SHADINGS, name_of};
use crate::{frame_files, load, shell};

#[derive(Serialize)]
pub struct Results {
    pub version: &'static str,
    pub command: String,
    pub device: Device,
    pub settings: Value,
    pub runs: Vec<Run>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub streaming: Option<Streaming>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub objects: Vec<super::objects::ObjectRun>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub sweep: Option<Sweep>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub comparison: Option<Comparison>,
    #[serde(skip)]
    pub thumbnails: Vec<Thumbnail>,
}

#[derive(Serialize, Deserialize)]
pub struct Device {
    pub name: String,
    pub software: bool,
    pub driver: String,
}

#[derive(Serialize)]
pub struct Run {
    pub variant: &'static str,
    pub path: String,
    pub frames: usize,
    pub patches: f64,
    pub triangles: f64,
    pub draw_calls: f64,
    pub patch_limit_hit: bool,
    pub budget_limit_hit: bool,
    pub measured_error_px: f64,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub lod_range: Option<f64>,
    pub cpu_ms: Percentiles,
    pub gpu_select_ms: Percentiles,
    pub gpu_draw_ms: Percentiles,
    pub frame_ms: Percentiles,
    /// Each timed frame's `frame_ms`, so that a later run can be compared frame by frame.
    pub each_frame_ms: Vec<f64>,
    #[serde(skip)]
    pub reports: Vec<(usize, FrameReport)>,
}

#[derive(Serialize)]
pub struct Streaming {
    pub frames: u32,
    /// From creating the renderer until its first frame had been drawn.
    pub first_frame_ms: f64,
    pub frame_ms: Percentiles,
    pub cpu_ms: Percentiles,
    pub bytes_loaded: u64,
    /// From a jump across the terrain until the error bound held again.
    pub jump_settle_ms: f64,
    pub jump_frames: u32,
    pub budget_limit_hit: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct Percentiles {
    pub p50: f64,
    pub p95: f64,
    pub p99: f64,
    pub max: f64,
}

pub struct Thumbnail {
    pub path: String,
    pub png: Vec<u8>,
}

impl Results {
    pub fn new(args: &Args, context: &Context, terrain: &Terrain) -> Self {
        let (adapter, view) = (&context.adapter, &args.view);
        Self {
            version: env!("CARGO_PKG_VERSION"),
            command: shell::command(std::env::args_os().skip(1)),
            device: Device {
                name: adapter.name.clone(),
                software: adapter.is_software(),
                driver: adapter.driver.clone(),
            },
            settings: json!({
                "input": load::name(&args.input), "samples": terrain.size(), "size": view.size,
                "fov": view.fov, "lod": name_of(RULES, &view.lod), "max_error_px": view.max_error,
                "patch_size": terrain.layout().patch_cells(), "msaa": view.msaa,
                "shading": name_of(SHADINGS, &view.shading.unwrap_or_default()),
            }),
            runs: Vec::new(),
            streaming: None,
            objects: Vec::new(),
            sweep: None,
            comparison: None,
            thumbnails: Vec::new(),
        }
    }

    pub fn frames_csv(&self) -> String {
        let mut csv = "variant,path,frame,patches,triangles,draw_calls,cpu_ms,gpu_select_ms,gpu_draw_ms,frame_ms\n".to_owned();
        for Run { variant, path, reports, .. } in &self.runs {
            let quoted = format!("\"{}\"", path.replace('"', "\"\""));
            let path = if path.contains([',', '"', '\n', '\r']) { &quoted } else { path };
            for (frame, FrameReport { stats, gpu, cpu_ms, frame_ms, .. }) in reports {
                let counts = format!("{},{},{}", stats.patches, stats.triangles, stats.draw_calls);
                let times =
                    format!("{cpu_ms:.4},{:.4},{:.4},{frame_ms:.4}", gpu.select_ms, gpu.draw_ms);
                let _ = writeln!(csv, "{variant},{path},{frame},{counts},{times}");
            }
        }
        csv
    }
}

impl Run {
    pub fn new(
        variant: Variant,
        path: &str,
        flown: Flown,
        measured_error_px: f64,
        lod_range: Option<f64>,
    ) -> Self {
        let each = |value: fn(&FrameReport) -> f64| {
            flown.frames.iter().map(move |(_, report)| value(report))
        };
        let mean = |value| each(value).sum::<f64>() / flown.frames.len() as f64;
        Self {
            variant: variant.name(),
            path: path.to_owned(),
            frames: flown.frames.len(),
            patches: mean(|report| report.stats.patches.into()),
            triangles: mean(|report| report.stats.triangles as f64),
            draw_calls: mean(|report| report.stats.draw_calls.into()),
            patch_limit_hit: flown.frames.iter().any(|(_, report)| report.stats.patch_limit_hit),
            budget_limit_hit: flown.budget_limit_hit,
            measured_error_px,
            lod_range,
            cpu_ms: Percentiles::of(each(|report| report.cpu_ms)),
            gpu_select_ms: Percentiles::of(each(|report| report.gpu.select_ms)),
            gpu_draw_ms: Percentiles::of(each(|report| report.gpu.draw_ms)),
            frame_ms: Percentiles::of(each(|report| report.frame_ms)),
            each_frame_ms: each(|report| report.frame_ms).collect(),
            reports: flown.frames,
        }
    }
}

impl Percentiles {
    pub fn of(values: impl Iterator<Item = f64>) -> Self {
        let [p50, p95, p99, max] = ranks(values, [50, 95, 99, 100]);
        Self { p50, p95, p99, max }
    }
}

/// Percentiles by nearest rank, so each is a value that occurred.
pub fn ranks<const N: usize>(values: impl Iterator<Item = f64>, percents: [usize; N]) -> [f64; N] {
    let mut sorted: Vec<_> = values.collect();
    sorted.sort_by(f64::total_cmp);
    percents.map(|percent| {
        sorted.get((sorted.len() * percent).div_ceil(100).max(1) - 1).copied().unwrap_or(0.0)
    })
}

impl Thumbnail {
    const WIDTH_PX: u32 = 320;

    /// Shrinks a frame by averaging squares of pixels.
    pub fn new(path: &str, size_px: [u32; 2], pixels: &[[u8; 4]]) -> Result<Self> {
        let step = size_px[0].div_ceil(Self::WIDTH_PX).min(size_px[1]);
        let [width, height] = size_px.map(|side| side / step);
        let average = |index: u32| {
            let first = (index / width * size_px[0] + index % width) * step;
            let square = (0..step * step)
                .map(|i| pixels[(first + i / step * size_px[0] + i % step) as usize]);
            [0, 1, 2, 3].map(|channel| {
                (square.clone().map(|pixel| u32::from(pixel[channel])).sum::<u32>() / (step * step))
                    as u8
            })
        };
        let small: Vec<_> = (0..width * height).map(average).collect();
        Ok(Self { path: path.to_owned(), png: frame_files::png_bytes([width, height], &small)? })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn percentiles_take_the_nearest_rank() {
        let expected = Percentiles { p50: 100.0, p95: 190.0, p99: 198.0, max: 200.0 };
        assert_eq!(Percentiles::of((1..=200).rev().map(f64::from)), expected);
        assert_eq!(Percentiles::of([7.0].into_iter()).p50, 7.0);
    }
}
