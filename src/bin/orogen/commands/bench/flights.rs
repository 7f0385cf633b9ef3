//! Flies every variant along every path, with streaming settled before each timed frame.

use std::sync::Arc;

use indicatif::ProgressBar;
use orogen::tooling::host::{Context, FrameReport, Headless, HeadlessOptions};
use orogen::tooling::{Gauge, slot_bytes};
use orogen::{Camera, Result, Terrain, ViewSettings};

use super::paths::{Path, spread};
use super::results::{Results, Run, Thumbnail};
use super::variant::Variant;
use super::{Args, carry_on};
use crate::commands::render::stage;
use crate::console;

const MEASURED_FRAMES: usize = 8;
/// In software, `full` takes seconds a frame.
const SLOW_FRAMES: usize = 4;
/// The search for the `distance` variant's range ends within this factor of the smallest.
const RANGE_PRECISION: f64 = 1.02;
const LEAST_RANGE: f64 = 1.0 / 16.0;

pub struct Flights<'a> {
    args: &'a Args,
    paths: &'a [Path],
    headless: Headless,
    base: ViewSettings,
    range: f64,
    software: bool,
    bar: ProgressBar,
}

impl<'a> Flights<'a> {
    pub fn new(
        args: &'a Args,
        context: &Arc<Context>,
        terrain: &Terrain,
        paths: &'a [Path],
    ) -> Result<Self> {
        let mut options = HeadlessOptions {
            samples: args.view.msaa,
            max_patches: Some(u32::MAX),
            ..HeadlessOptions::still(args.view.size)
        };
        options.renderer.surface = args.view.surface.load(terrain)?;
        // A drape may take half of the budget.
        let shares =
            1 + u64::from(options.renderer.surface.drape.is_some() || terrain.drape().is_some());
        options.renderer.memory_budget_mib = Some(budget_for_all_mib(context, terrain, shares));
        Ok(Self {
            headless: stage(context, terrain, &args.view, options)?,
            base: args.view.settings(terrain),
            range: LEAST_RANGE,
            software: context.adapter.is_software(),
            bar: console::progress_bar("benchmark", 0),
            args,
            paths,
        })
    }

    pub fn fly(&mut self, results: &mut Results) -> Result<()> {
        let frames = self.paths.iter().map(|path| path.cameras.len() * self.args.variants.len());
        self.bar.set_length(frames.sum::<usize>() as u64);
        self.bar.set_message("measuring errors");
        let own_errors_px = self.errors_px(Variant::GpuNoOcclusion)?;
        let mut errors_px = Vec::new();
        for &variant in &self.args.variants {
            // Hidden ground counts, so `gpu` is measured without occlusion; and draws alone set
            // `cpu-draws` apart from `cpu`.
            errors_px.push(match (variant, errors_px.last()) {
                (Variant::Gpu | Variant::GpuNoOcclusion, _) => own_errors_px.clone(),
                (Variant::CpuDraws, Some(last)) if self.args.variants.contains(&Variant::Cpu) => {
                    Vec::clone(last)
                }
                (Variant::Distance, _) => {
                    self.match_range(own_errors_px.iter().copied().fold(0.0, f64::max))?
                }
                _ => self.errors_px(variant)?,
            });
        }
        self.bar.reset_eta();
        for (index, path) in self.paths.iter().enumerate() {
            self.bar.set_message(path.name.clone());
            for ((&variant, flown), errors_px) in
                self.args.variants.iter().zip(self.time(path)?).zip(&errors_px)
            {
                let range = (variant == Variant::Distance).then_some(self.range);
                results.runs.push(Run::new(variant, &path.name, flown, errors_px[index], range));
            }
            self.show(
                Variant::Gpu.settings(self.base, self.range),
                path.cameras[path.cameras.len() / 2],
            )?;
            self.headless.draw(0.0)?;
            results.thumbnails.push(Thumbnail::new(
                &path.name,
                self.args.view.size,
                &self.headless.read_color()?,
            )?);
        }
        Ok(())
    }

    /// Each variant's timed frames, and whether the budget ever held it back.
    fn time(&mut self, path: &Path) -> Result<Vec<Flown>> {
        let (variants, count) = (&self.args.variants, path.cameras.len());
        let slow_frames: Vec<_> =
            spread(count, if self.software { SLOW_FRAMES.min(count) } else { count }).collect();
        let warmup = self.args.warmup.unwrap_or(if self.software { 1 } else { 30 });
        let is_quick = |variant: &&Variant| !self.software || **variant != Variant::Full;
        let quick: Vec<_> = variants.iter().filter(is_quick).collect();
        for &&variant in (0..warmup).flat_map(|_| &quick) {
            self.show(variant.settings(self.base, self.range), path.cameras[0])?;
            self.headless.draw(0.0)?;
        }
        let mut flown = vec![Flown::default(); variants.len()];
        for (frame, &camera) in path.cameras.iter().enumerate() {
            // Taking turns to go first evens out what one variant leaves in the caches.
            for index in (0..variants.len()).map(|turn| (turn + frame) % variants.len()) {
                self.bar.inc(1);
                if variants[index] != Variant::Full || slow_frames.binary_search(&frame).is_ok() {
                    self.show(variants[index].settings(self.base, self.range), camera)?;
                    // This makes any new pipeline and lights any new tile, untimed.
                    self.headless.select()?;
                    flown[index].frames.push((frame, self.headless.draw(0.0)?));
                    flown[index].budget_limit_hit |=
                        self.headless.renderer.stats().budget_limit_hit;
                }
            }
        }
        Ok(flown)
    }

    fn show(&mut self, settings: ViewSettings, camera: Camera) -> Result<()> {
        carry_on()?;
        self.bar.tick();
        self.headless.view.set_settings(settings)?;
        self.headless.set_camera(camera);
        self.headless.settle()
    }

    fn error_px(&mut self, settings: ViewSettings, camera: Camera) -> Result<f64> {
        self.show(settings, camera)?;
        self.headless.select()?;
        let size_px = self.args.view.size;
        let gauge = Gauge {
            eye: camera.eye().into(),
            focal_px: camera.focal_px(size_px),
            frustum: Some(camera.frustum(size_px, 0.0)),
        };
        self.headless.worst_error_px(&gauge)
    }

    /// Each path's worst error.
    fn errors_px(&mut self, variant: Variant) -> Result<Vec<f64>> {
        let (paths, settings) = (self.paths, variant.settings(self.base, self.range));
        let count =
            if variant == Variant::Full && self.is_large() { 1 } else { self.measured_frames() };
        let worst_px = |path| {
            measured(path, count).try_fold(0.0, |worst_px, camera| {
                Ok(self.error_px(settings, camera)?.max(worst_px))
            })
        };
        paths.iter().map(worst_px).collect()
    }

    /// Measuring a frame reads every source sample in view.
    fn is_large(&self) -> bool {
        self.headless.renderer.terrain().size().map(u64::from).iter().product::<u64>() > 1 << 25
    }

    fn measured_frames(&self) -> usize {
        if self.is_large() { MEASURED_FRAMES / 2 } else { MEASURED_FRAMES }
    }

    /// Finds the smallest range whose worst error is no more than `target_px`, and returns each
    /// path's worst error at it. The cameras take turns to raise it, until all hold in a row.
    fn match_range(&mut self, target_px: f64) -> Result<Vec<f64>> {
        let count = self.measured_frames();
        let of_path = |(index, path)| measured(path, count).map(move |camera| (index, camera));
        let cameras: Vec<_> = self.paths.iter().enumerate().flat_map(of_path).collect();
        let (mut errors_px, mut holding) = (vec![0.0_f64; self.paths.len()], 0);
        for &(path, camera) in cameras.iter().cycle() {
            let before = self.range;
            let error_px = self.raise_range(camera, target_px)?;
            if self.range > before {
                errors_px.fill(0.0);
                holding = 0;
            }
            (errors_px[path], holding) = (errors_px[path].max(error_px), holding + 1);
            if holding == cameras.len() {
                break;
            }
        }
        Ok(errors_px)
    }

    /// Raises the range just enough for one camera, and returns its error then. The search ends at
    /// a range that splits every node, where only a small budget could still leave an error.
    fn raise_range(&mut self, camera: Camera, target_px: f64) -> Result<f64> {
        let (mut low, mut high) = (self.range, self.range);
        let mut at = |range| self.error_px(Variant::Distance.settings(self.base, range), camera);
        let (mut error_px, target_px) = (at(high)?, target_px + 1e-9);
        while error_px > target_px && high < 1e6 {
            // The error falls about as the range rises.
            (low, high) = (high, high * (error_px / target_px).clamp(1.1, 4.0));
            error_px = at(high)?;
        }
        while high / low > RANGE_PRECISION {
            let middle = (low * high).sqrt();
            match at(middle)? {
                lower_px if lower_px <= target_px => (high, error_px) = (middle, lower_px),
                _ => low = middle,
            }
        }
        self.range = high;
        Ok(error_px)
    }
}

#[derive(Clone, Default)]
pub struct Flown {
    pub frames: Vec<(usize, FrameReport)>,
    pub budget_limit_hit: bool,
}

fn measured(path: &Path, count: usize) -> impl Iterator<Item = Camera> {
    spread(path.cameras.len(), count.min(path.cameras.len())).map(|frame| path.cameras[frame])
}

/// Room for every tile so many `times`, so that no variant is held back, as far as the device goes.
pub fn budget_for_all_mib(context: &Context, terrain: &Terrain, times: u64) -> u32 {
    let tiles = terrain.layout().tile_count();
    let bytes = times * (tiles + 2 * tiles.isqrt()) * slot_bytes(terrain.layout(), true);
    bytes.min(context.gpu().local_bytes / 4 * 3).div_ceil(1 << 20) as u32
}
