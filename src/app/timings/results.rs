//! What was measured, as bench.json holds it.

use std::collections::BTreeMap;

use serde::Serialize;
use serde_json::{Map, Value, json};

use super::machine::{Build, Device, Machine};
use super::statistics::{Percentiles, Ratio, median};
use crate::app::input::InputArgs;
use crate::app::view_args::{RULES, SHADINGS, ViewArgs, name_of};
use crate::app::{frame_files, load, shell};
use crate::headless::{FrameReport, FrameTimes, HeadlessDevice, PASSES};
use crate::{Camera, Result, Terrain};

/// Flags that say where results go or what they are called, and not what is drawn.
const NOT_WORKLOAD: [&str; 7] = ["out", "json", "label", "trace", "compare", "timings", "device"];
/// Defaults that are left out, so that a record compares with one from before the flag.
const UNSAID: [(&str, &str); 4] =
    [("edge", "block"), ("clock", "0"), ("mist", "0"), ("palette", "temperate")];

#[derive(Serialize)]
pub struct Results {
    pub version: &'static str,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub label: Option<String>,
    pub command: String,
    pub verdict: Vec<String>,
    pub device: Device,
    pub machine: Machine,
    pub build: Build,
    pub settings: Value,
    /// Every flag that bears on the frames, with defaults filled in, and digests of the data.
    pub workload: Map<String, Value>,
    pub runs: Vec<Run>,
    pub comparisons: Vec<Comparison>,
    pub sustained_comparisons: Vec<Comparison>,
    /// Over all paths together.
    pub overall_comparisons: Vec<Comparison>,
    /// Selection alone on the same terrain, with ever tighter bounds.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub scaling: Vec<Point>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub streaming: Option<Streaming>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub objects: Vec<ObjectRun>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub sweep: Option<Sweep>,
    #[serde(rename = "comparison", skip_serializing_if = "Option::is_none")]
    pub change: Option<Change>,
    #[serde(skip)]
    pub thumbnails: Vec<Thumbnail>,
}

/// One variant on one path.
#[derive(Serialize)]
pub struct Run {
    pub variant: &'static str,
    pub path: String,
    pub shading: &'static str,
    /// In each round.
    pub frames: usize,
    pub rounds: usize,
    pub patches: f64,
    pub triangles: f64,
    pub draw_calls: f64,
    pub patch_limit_hit: bool,
    pub budget_limit_hit: bool,
    #[serde(flatten)]
    pub error: Option<MeasuredError>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub lod_range: Option<f64>,
    pub fps: f64,
    pub cpu_ms: Percentiles,
    pub submit_ms: Percentiles,
    pub gpu_select_ms: Percentiles,
    pub gpu_draw_ms: Percentiles,
    pub frame_ms: Percentiles,
    /// From the call that edits until the frame that shows it has been recorded.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub edit_ms: Option<Percentiles>,
    pub passes_ms: BTreeMap<&'static str, Percentiles>,
    /// Each frame's median `frame_ms`, so that a later run can be compared frame by frame.
    pub each_frame_ms: Vec<f64>,
    #[serde(skip)]
    pub flown: Flown,
}

#[derive(Clone, Copy, Serialize)]
pub struct MeasuredError {
    #[serde(rename = "measured_error_px")]
    pub worst_px: f64,
    #[serde(rename = "measured_error_p99_px")]
    pub p99_px: f64,
}

/// The timed frames of a run, in the order of flying.
#[derive(Clone, Default)]
pub struct Flown {
    pub waited: Vec<Sample>,
    pub sustained: Vec<Stretch>,
    pub edits_ms: Vec<f64>,
    pub budget_limit_hit: bool,
}

#[derive(Clone, Copy)]
pub struct Sample {
    pub round: usize,
    /// Counted over all rounds. The variants fly a block one after the other.
    pub block: usize,
    pub frame: usize,
    pub report: FrameReport,
}

/// Frames that were in flight together.
#[derive(Clone)]
pub struct Stretch {
    pub block: usize,
    /// Each timed frame's number on the path, and the time since the one before it finished.
    pub intervals_ms: Vec<(usize, f64)>,
    pub times: Vec<FrameTimes>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Figure {
    Triangles,
    FrameMs,
    SustainedMs,
    CpuMs,
}

/// `b` over `a`.
#[derive(Serialize)]
pub struct Comparison {
    pub a: &'static str,
    pub b: &'static str,
    pub differs: &'static str,
    pub path: String,
    pub figure: Figure,
    #[serde(flatten)]
    pub ratio: Ratio,
    /// The better variant, or `tie`.
    pub verdict: &'static str,
}

#[derive(Serialize)]
pub struct Streaming {
    pub frames: u32,
    /// How long the flight took; it keeps the same speed over the ground on any device.
    pub seconds: f64,
    /// From creating the renderer until its first frame had been drawn.
    pub first_frame_ms: f64,
    pub frame_ms: Percentiles,
    pub cpu_ms: Percentiles,
    pub bytes_loaded: u64,
    /// From a jump across the terrain until the error bound held again.
    pub jump_settle_ms: f64,
    pub jump_frames: u32,
    pub budget_limit_hit: bool,
    #[serde(skip)]
    pub times: Vec<FrameTimes>,
}

#[derive(Serialize)]
pub struct ObjectRun {
    pub view: &'static str,
    pub variant: &'static str,
    pub frames: usize,
    pub originals: u32,
    pub proxies: u32,
    pub object_triangles: u64,
    pub object_draw_calls: u32,
    pub limit_hit: bool,
    pub cpu_ms: Percentiles,
    pub gpu_select_ms: Percentiles,
    pub frame_ms: Percentiles,
}

#[derive(Default, Serialize)]
pub struct Sweep {
    /// On the largest terrain, with ever tighter bounds.
    pub by_patches: Vec<Point>,
    /// At the bound that was asked for.
    pub by_size: Vec<Point>,
    /// From this many patches up, the GPU path was quicker than one core at every point.
    pub crossover_patches: Option<u32>,
}

/// Medians of selection alone. Each path's time is the host's plus the device's.
#[derive(Serialize)]
pub struct Point {
    pub samples: u32,
    pub max_error_px: f64,
    pub patches: u32,
    pub gpu_ms: f64,
    pub cpu_ms: f64,
    pub cpu_threads_ms: f64,
    /// The host's share of `gpu_ms`.
    pub gpu_host_ms: f64,
    pub cpu_over_gpu: Ratio,
    pub cpu_threads_over_gpu: Ratio,
}

/// These results beside earlier ones.
#[derive(Serialize)]
pub struct Change {
    /// What differs between the two, besides the program.
    pub caveats: Vec<String>,
    pub same_workload: bool,
    pub runs: Vec<RunChange>,
}

/// New over old.
#[derive(Serialize)]
pub struct RunChange {
    pub variant: &'static str,
    pub path: String,
    pub triangles: f64,
    /// The 10th, 50th and 90th percentile of the frames' ratios.
    pub frame_time: [f64; 3],
    pub frame_ms: Ratio,
}

pub struct Thumbnail {
    pub path: String,
    pub png: Vec<u8>,
}

impl Results {
    pub fn new(
        context: &HeadlessDevice,
        terrain: &Terrain,
        input: &InputArgs,
        view: &ViewArgs,
        mut flags: Map<String, Value>,
    ) -> Result<Self> {
        let label = flags.get("label").and_then(Value::as_str).map(Into::into);
        flags.retain(|name, _| !NOT_WORKLOAD.contains(&name.as_str()));
        flags.retain(|name, value| !UNSAID.iter().any(|it| it.0 == name && value == it.1));
        // What was drawn counts, whether or not a flag asked for it.
        flags.remove("nature");
        flags.extend((view.nature == Some(true)).then(|| ("nature".into(), "on".into())));
        for (name, count) in [("trees", view.objects.trees), ("rocks", view.objects.rocks)] {
            flags.extend((count > 0.0).then(|| (name.into(), count.to_string().into())));
        }
        flags.insert("terrain-digest".into(), terrain_digest(terrain)?.into());
        Ok(Self {
            version: env!("CARGO_PKG_VERSION"),
            label,
            command: shell::command(
                std::env::args_os()
                    .skip(1)
                    .map(|it| crate::store::public_name(it.as_ref()).into_os_string()),
            ),
            verdict: Vec::new(),
            device: Device::of(context),
            machine: Machine::this(),
            build: Build::this(),
            settings: json!({
                "input": load::name(input), "samples": terrain.size(), "size": view.size,
                "fov": view.fov, "lod": name_of(RULES, &view.lod), "max_error_px": view.max_error,
                "patch_size": terrain.layout().patch_cells(), "msaa": view.msaa,
                "shading": name_of(SHADINGS, &view.shading.unwrap_or_default()),
            }),
            workload: flags,
            runs: Vec::new(),
            comparisons: Vec::new(),
            sustained_comparisons: Vec::new(),
            overall_comparisons: Vec::new(),
            scaling: Vec::new(),
            streaming: None,
            objects: Vec::new(),
            sweep: None,
            change: None,
            thumbnails: Vec::new(),
        })
    }

    /// Records a setting that the flags leave to the device or to a file.
    pub fn note(&mut self, name: &str, value: impl ToString) {
        self.workload.insert(name.into(), value.to_string().into());
    }

    pub fn note_path(&mut self, name: &str, cameras: &[Camera]) {
        let pose = |it: &Camera| [it.eye(), it.forward(), [it.fov_degrees(); 3]];
        // Single precision hides how two systems round a sine.
        let numbers: Vec<f32> =
            cameras.iter().flat_map(pose).flatten().map(|it| it as f32).collect();
        let digest = crc32fast::hash(bytemuck::cast_slice(&numbers));
        self.note(&format!("path {name}"), format_args!("{} cameras, {digest:08x}", cameras.len()));
    }

    pub fn is_empty(&self) -> bool {
        self.runs.is_empty()
            && self.streaming.is_none()
            && self.objects.is_empty()
            && self.sweep.as_ref().is_none_or(|sweep| sweep.by_size.is_empty())
    }
}

/// The root tile holds bounds on all the heights, so other ground all but surely changes it.
fn terrain_digest(terrain: &Terrain) -> Result<String> {
    let root = terrain.tile(terrain.layout().root())?;
    let bytes: [&[u8]; 2] = [
        bytemuck::cast_slice(&root.samples.heights_m.values),
        bytemuck::cast_slice(&root.nodes.values),
    ];
    let [columns, rows] = terrain.size();
    Ok(format!("{columns}x{rows}, {:08x}", crc32fast::hash(&bytes.concat())))
}

impl Run {
    pub fn new(variant: &'static str, path: &str, shading: &'static str, flown: Flown) -> Self {
        let reports = || flown.waited.iter().map(|sample| &sample.report);
        let mean = |count: fn(&FrameReport) -> f64| {
            reports().map(count).sum::<f64>() / flown.waited.len().max(1) as f64
        };
        let spread =
            |ms: &dyn Fn(&FrameTimes) -> f64| Percentiles::of(reports().map(|it| ms(&it.times)));
        let mut by_frame = BTreeMap::<_, Vec<_>>::new();
        for sample in &flown.waited {
            by_frame.entry(sample.frame).or_default().push(sample.report.times.frame_ms);
        }
        let intervals_ms = || flown.sustained.iter().flat_map(|it| &it.intervals_ms).map(|it| it.1);
        Self {
            variant,
            path: path.to_owned(),
            shading,
            frames: by_frame.len(),
            rounds: flown.waited.last().map_or(0, |sample| sample.round + 1),
            patches: mean(|it| it.stats.patches.into()),
            triangles: mean(|it| it.stats.triangles as f64),
            draw_calls: mean(|it| it.stats.draw_calls.into()),
            patch_limit_hit: reports().any(|it| it.stats.patch_limit_hit),
            budget_limit_hit: flown.budget_limit_hit,
            error: None,
            lod_range: None,
            fps: 1e3 * intervals_ms().count() as f64 / intervals_ms().sum::<f64>().max(1e-9),
            cpu_ms: spread(&|it| it.cpu_ms),
            submit_ms: spread(&|it| it.submit_ms),
            gpu_select_ms: spread(&|it| it.gpu.select_ms),
            gpu_draw_ms: spread(&|it| it.gpu.draw_ms),
            frame_ms: spread(&|it| it.frame_ms),
            edit_ms: (!flown.edits_ms.is_empty())
                .then(|| Percentiles::of(flown.edits_ms.iter().copied())),
            passes_ms: (0..PASSES.len())
                .map(|pass| (PASSES[pass], spread(&|it| it.gpu.passes_ms[pass])))
                .collect(),
            each_frame_ms: by_frame.into_values().filter_map(|ms| median(ms.into_iter())).collect(),
            flown,
        }
    }
}

impl Thumbnail {
    const WIDTH_PX: u32 = 320;

    pub fn new(path: &str, size: [u32; 2], pixels: Vec<[u8; 4]>) -> Result<Self> {
        let step = size[0].max(size[1]).div_ceil(Self::WIDTH_PX);
        let small = crate::Picture { size, pixels }
            .resized(size.map(|px| px.div_ceil(step)), crate::terrain::color::Encoding::Srgb);
        Ok(Self {
            path: path.to_owned(),
            png: frame_files::png_bytes(small.size, &small.pixels, false)?,
        })
    }
}
