//! Selection alone, on both paths, against the number of patches and the size of the terrain.

use std::sync::Arc;

use orogen::tooling::bake_in_memory;
use orogen::tooling::generator::{Generator, Recipe};
use orogen::tooling::host::{Context, FrameReport, Headless, HeadlessOptions};
use orogen::{Camera, LodRule, Result, Shading, Terrain, ViewSettings};
use serde::Serialize;

use super::flights::budget_for_all_mib;
use super::results::ranks;
use super::variant::Variant;
use super::{Args, carry_on};
use crate::{console, load};

const REPEATS: usize = 31;
const COARSEST_PX: f64 = 512.0;
const FINEST_PX: f64 = 1e-3;
const ENOUGH_PATCHES: u32 = 1_000_000;

#[derive(Default, Serialize)]
pub struct Sweep {
    /// On the largest terrain, with ever tighter bounds.
    pub by_patches: Vec<Point>,
    /// At the bound that was asked for.
    pub by_size: Vec<Point>,
    /// From this many patches up, the GPU path was the quicker at every point.
    pub crossover_patches: Option<u32>,
}

/// Medians. Each path's time is the host's plus the device's.
#[derive(Serialize)]
pub struct Point {
    pub samples: u32,
    pub max_error_px: f64,
    pub patches: u32,
    pub gpu_ms: f64,
    pub cpu_ms: f64,
    /// The host's share of `gpu_ms`.
    pub gpu_host_ms: f64,
}

pub fn run(args: &Args, context: &Arc<Context>, sweep: &mut Sweep) -> Result<()> {
    let mut sizes = args.sweep_sizes.clone();
    sizes.sort_unstable();
    let bar = console::progress_bar("sweep", sizes.len() as u64);
    for &side in bar.wrap_iter(sizes.iter()) {
        let mut source = Generator::new(&Recipe::default(), [side; 2], 0)?;
        let options = load::bake_options(&args.input, args.view.patch_size);
        let mut headless =
            stage(args, context, &bake_in_memory(&mut source, &options, "sweep", &|_| {})?)?;
        sweep.by_size.push(measure(&mut headless, args.view.max_error)?);
        let mut max_error_px = COARSEST_PX;
        while Some(&side) == sizes.last() && max_error_px > FINEST_PX {
            let point = measure(&mut headless, max_error_px)?;
            let (patches, before) =
                (point.patches, sweep.by_patches.last().map_or(0, |it| it.patches));
            if patches >= ENOUGH_PATCHES || patches > before + before / 4 {
                sweep.by_patches.push(point);
            }
            if patches >= ENOUGH_PATCHES || patches == before && max_error_px < 1.0 {
                break;
            }
            max_error_px /= 2.0;
        }
    }
    sweep.crossover_patches = crossover(&sweep.by_patches);
    Ok(())
}

/// A camera over one corner, wide enough to see the rest.
fn stage(args: &Args, context: &Arc<Context>, terrain: &Terrain) -> Result<Headless> {
    let mut options =
        HeadlessOptions { max_patches: Some(u32::MAX), ..HeadlessOptions::still(args.view.size) };
    options.renderer.memory_budget_mib = Some(budget_for_all_mib(context, terrain, 1));
    let (mut headless, [east_m, top_m, south_m]) =
        (Headless::new(context, terrain, &options)?, terrain.bounds_m()[1]);
    headless.set_camera(Camera::look_at([0.0, top_m, 0.0], [east_m, 0.0, south_m], args.view.fov)?);
    Ok(headless)
}

fn measure(headless: &mut Headless, max_error_px: f64) -> Result<Point> {
    let mut base = ViewSettings::default();
    (base.rule, base.shading) = (LodRule::Error(max_error_px), Shading::Plain);
    let mut reports: [Vec<FrameReport>; 2] = Default::default();
    for _ in 0..REPEATS {
        for (variant, reports) in
            [Variant::GpuNoOcclusion, Variant::Cpu].into_iter().zip(&mut reports)
        {
            carry_on()?;
            headless.view.set_settings(variant.settings(base, 0.0))?;
            headless.settle()?;
            reports.push(headless.select()?);
        }
    }
    let median =
        |path: usize, ms: fn(&FrameReport) -> f64| ranks(reports[path].iter().map(ms), [50])[0];
    let [gpu_ms, cpu_ms] = [0, 1].map(|path| median(path, |it| it.cpu_ms + it.gpu.select_ms));
    Ok(Point {
        samples: headless.renderer.terrain().size()[0],
        patches: reports[0][0].stats.patches,
        gpu_host_ms: median(0, |it| it.cpu_ms),
        max_error_px,
        gpu_ms,
        cpu_ms,
    })
}

fn crossover(points: &[Point]) -> Option<u32> {
    points.iter().rev().take_while(|point| point.gpu_ms < point.cpu_ms).last().map(|it| it.patches)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_crossover_is_where_the_gpu_starts_to_win_for_good() {
        let sweep = |gpu_ms: &[f64]| {
            let point = |(patches, &gpu_ms)| Point {
                samples: 0,
                max_error_px: 1.0,
                patches,
                gpu_ms,
                cpu_ms: 1.0,
                gpu_host_ms: 0.0,
            };
            crossover(&(0..).zip(gpu_ms).map(point).collect::<Vec<_>>())
        };
        assert_eq!(sweep(&[2.0, 0.9, 1.1, 0.8, 0.5]), Some(3));
        assert_eq!(sweep(&[0.5, 2.0]), None);
    }
}
