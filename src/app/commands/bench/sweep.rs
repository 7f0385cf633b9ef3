//! Selection alone, on each path, against the number of patches and the size of the terrain.

use std::sync::Arc;

use super::args::Args;
use super::schedule::turns;
use super::stage::{self, show};
use super::variant::Variant;
use crate::app::timings::results::{Point, Sweep};
use crate::app::timings::statistics::{Ratio, log_ratio, ranks};
use crate::app::{console, load};
use crate::bake::generator::{Generator, Recipe};
use crate::headless::{FrameReport, Headless, HeadlessDevice};
use crate::open::{Heights, carry_on};
use crate::{Camera, Error, LodRule, Result, Shading, ViewSettings};

const PATHS: [Variant; 3] = [Variant::GpuNoOcclusion, Variant::Cpu, Variant::CpuThreads];
const REPEATS: usize = 18;
const COARSEST_PX: f64 = 512.0;
const FINEST_PX: f64 = 1e-3;
pub const ENOUGH_PATCHES: u32 = 1_000_000;

pub fn run(args: &Args, context: &Arc<HeadlessDevice>, sweep: &mut Sweep) -> Result<()> {
    let mut sizes = args.sweep_sizes.clone();
    sizes.sort_unstable();
    sizes.dedup();
    let bar = console::progress_bar("sweep", sizes.len() as u64);
    for &side in bar.wrap_iter(sizes.iter()) {
        let source = Generator::new(&Recipe::default(), [side; 2], 0)?;
        let options = load::bake_options(&args.input, args.view.patch_size);
        let terrain = Heights::new(Box::new(source), "sweep").bake(&options, carry_on)?;
        let mut headless = stage::bare(args, context, &terrain)?;
        let base = *headless.view.settings();
        sweep.by_size.push(measure(&mut headless, base, args.view.max_error)?);
        if Some(&side) == sizes.last() {
            by_patches(&mut headless, base, ENOUGH_PATCHES, &mut sweep.by_patches)?;
        }
    }
    let lead = sweep.by_patches.iter().rev().take_while(|point| point.gpu_ms < point.cpu_ms);
    sweep.crossover_patches = lead.last().map(|point| point.patches);
    Ok(())
}

/// Halves the bound until there are `most_patches`, or the terrain has no more.
pub fn by_patches(
    headless: &mut Headless,
    base: ViewSettings,
    most_patches: u32,
    points: &mut Vec<Point>,
) -> Result<()> {
    let mut max_error_px = COARSEST_PX;
    let mut before = 0;
    while max_error_px > FINEST_PX && before < most_patches {
        let patches = select(headless, base, Variant::Cpu, max_error_px)?.stats.patches;
        if patches == before && max_error_px < 1.0 {
            break;
        }
        if patches >= most_patches || points.last().is_none_or(|it| patches > 2 * it.patches) {
            points.push(measure(headless, base, max_error_px)?);
        }
        before = patches;
        max_error_px /= 2.0;
    }
    Ok(())
}

/// From over one corner, with the rest in view.
fn select(
    headless: &mut Headless,
    mut settings: ViewSettings,
    variant: Variant,
    max_error_px: f64,
) -> Result<FrameReport> {
    let [[_, low_m, _], [east_m, top_m, south_m]] = headless.renderer.terrain().bounds_m();
    let camera = Camera::look_at([0.0, top_m, 0.0], [east_m, low_m, south_m], 60.0)?;
    settings.rule = LodRule::Error(max_error_px);
    settings.shading = Shading::Plain;
    settings.lod_eye = None;
    show(headless, variant.settings(settings, 0.0), camera)?;
    headless.select()
}

fn measure(headless: &mut Headless, base: ViewSettings, max_error_px: f64) -> Result<Point> {
    let mut reports: [Vec<FrameReport>; PATHS.len()] = Default::default();
    for path in (0..REPEATS).flat_map(|repeat| turns(repeat, PATHS.len())) {
        reports[path].push(select(headless, base, PATHS[path], max_error_px)?);
    }
    let each_ms =
        |path: usize| reports[path].iter().map(|it| it.times.cpu_ms + it.times.gpu.select_ms);
    let over_gpu = |path| {
        let logs = each_ms(0).zip(each_ms(path)).map(|(gpu_ms, ms)| log_ratio(gpu_ms, ms));
        Ratio::estimate(logs, 1).ok_or_else(|| Error::device("no selection was timed"))
    };
    let [gpu_ms, cpu_ms, cpu_threads_ms] = [0, 1, 2].map(|path| ranks(each_ms(path), [50])[0]);
    Ok(Point {
        samples: headless.renderer.terrain().size()[0],
        max_error_px,
        patches: reports[0][0].stats.patches,
        gpu_ms,
        cpu_ms,
        cpu_threads_ms,
        gpu_host_ms: ranks(reports[0].iter().map(|it| it.times.cpu_ms), [50])[0],
        cpu_over_gpu: over_gpu(1)?,
        cpu_threads_over_gpu: over_gpu(2)?,
    })
}
