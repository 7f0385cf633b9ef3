//! Flies every variant along every path: frame by frame, and then with frames in flight.

use std::ops::Range;
use std::sync::Arc;

use indicatif::ProgressBar;

use super::accuracy::Accuracy;
use super::args::Args;
use super::paths::{Path, spread};
use super::schedule::{Schedule, turns};
use super::sculpt::{SCULPT, Sculptor};
use super::stage::{self, show};
use super::sweep;
use super::variant::{self, Variant};
use crate::app::console;
use crate::app::timings::comparison;
use crate::app::timings::results::{Flown, Results, Run, Sample, Stretch, Thumbnail};
use crate::app::view_args::{QUALITIES, SHADINGS, name_of};
use crate::headless::{FrameTimes, Headless, HeadlessDevice};
use crate::{Camera, Earth, Result, Terrain, ViewSettings};

const PRIMED_FRAMES: usize = 8;

pub struct Flights<'a> {
    variants: &'a [Variant],
    schedule: Schedule,
    headless: Headless,
    base: ViewSettings,
    /// That of `gpu-earth`, if that is flown. The others are then flat.
    earth: Option<Earth>,
    /// That of the distance rule.
    range: f64,
    software: bool,
    bar: ProgressBar,
    /// While the path is `sculpt`.
    sculptor: Option<Sculptor>,
}

impl<'a> Flights<'a> {
    pub fn new(
        args: &'a Args,
        context: &Arc<HeadlessDevice>,
        terrain: &Terrain,
        schedule: Schedule,
    ) -> Result<Self> {
        let (mut headless, site) = (stage::roomy(args, context, terrain)?, &args.view.site);
        let curved = || site.curved.clone().map_or_else(|| site.earth_to_curve(terrain), Ok);
        let earth = args.variants.contains(&Variant::GpuEarth).then(curved).transpose()?;
        earth.iter().try_for_each(|_| headless.set_earth(None))?;
        Ok(Self {
            earth,
            base: *headless.view.settings(),
            variants: &args.variants,
            schedule,
            headless,
            range: 0.0,
            sculptor: None,
            software: context.is_software(),
            bar: console::progress_bar("benchmark", 0),
        })
    }

    pub fn fly(&mut self, paths: &[Path], results: &mut Results) -> Result<()> {
        results.note("quality", name_of(QUALITIES, &self.headless.renderer.quality()));
        let flown = self.fly_each(paths, results);
        let pairs = variant::pairs(self.variants, self.base);
        comparison::add(results, &pairs);
        flown?;
        if pairs.iter().any(|pair| pair.a.starts_with("gpu") && pair.b.starts_with("cpu")) {
            self.bar.set_message("selection alone");
            let most_patches = if self.software { 20_000 } else { sweep::ENOUGH_PATCHES };
            sweep::by_patches(&mut self.headless, self.base, most_patches, &mut results.scaling)?;
        }
        Ok(())
    }

    fn fly_each(&mut self, paths: &[Path], results: &mut Results) -> Result<()> {
        let frames: usize = paths.iter().map(|path| path.cameras.len()).sum();
        self.bar.set_length((frames * self.variants.len() * self.schedule.rounds) as u64);
        self.bar.set_message("measuring errors");
        self.bar.tick();
        let mut accuracy = Accuracy::new(&mut self.headless, paths, self.base);
        let errors: Vec<_> =
            self.variants.iter().map(|&it| accuracy.of(it)).collect::<Result<_>>()?;
        self.range = accuracy.range;
        self.bar.reset_eta();
        for (index, path) in paths.iter().enumerate() {
            self.bar.set_message(path.name.clone());
            for ((&variant, flown), errors) in
                self.variants.iter().zip(self.time(path)?).zip(&errors)
            {
                let shading = name_of(SHADINGS, &self.settings(variant).shading);
                results.runs.push(Run {
                    // Errors are measured against flat ground.
                    error: Some(errors[index]).filter(|_| variant != Variant::GpuEarth),
                    lod_range: variant.has_range().then_some(self.range),
                    ..Run::new(variant.name(), &path.name, shading, flown)
                });
            }
            results.note_path(&path.name, &path.cameras);
            self.show(Variant::Gpu, path.cameras[path.cameras.len() / 2])?;
            self.headless.draw(0.0)?;
            let pixels = self.headless.read_color()?;
            results.thumbnails.push(Thumbnail::new(&path.name, self.headless.size_px(), pixels)?);
        }
        Ok(())
    }

    /// Each variant's frames on one path.
    fn time(&mut self, path: &Path) -> Result<Vec<Flown>> {
        self.sculptor =
            (path.name == SCULPT).then(|| Sculptor::new(self.headless.renderer.terrain()));
        for &variant in self.variants {
            // Which pipelines a frame needs depends on its camera, and none is made while timing.
            for frame in spread(path.cameras.len(), path.cameras.len().min(PRIMED_FRAMES)) {
                self.show(variant, path.cameras[frame])?;
                self.headless.select()?;
            }
            self.show(variant, path.cameras[0])?;
            for _ in self.frames_of(variant, 0..self.schedule.warmup as usize) {
                self.dab()?;
                self.headless.draw(0.0)?;
            }
        }
        let mut flown = vec![Flown::default(); self.variants.len()];
        for round in 0..self.schedule.rounds {
            for (block, frames) in self.schedule.blocks(round, path.cameras.len()) {
                for turn in turns(block, flown.len()) {
                    let variant = self.variants[turn];
                    for frame in self.frames_of(variant, frames.clone()) {
                        self.show(variant, path.cameras[frame])?;
                        let call_ms = self.dab()?;
                        let report = self.headless.draw(0.0)?;
                        flown[turn]
                            .edits_ms
                            .extend(call_ms.map(|call_ms| call_ms + report.times.cpu_ms));
                        flown[turn].waited.push(Sample { round, block, frame, report });
                        flown[turn].budget_limit_hit |=
                            self.headless.renderer.stats().budget_limit_hit;
                    }
                    self.bar.inc(frames.len() as u64);
                }
                // The frames above have loaded and lit all that these need.
                for turn in turns(block, flown.len()) {
                    let stretch = self.sustain(self.variants[turn], path, block, frames.clone())?;
                    flown[turn].sustained.push(stretch);
                }
            }
        }
        self.sculptor.take().map_or(Ok(()), Sculptor::finish).map(|()| flown)
    }

    fn dab(&mut self) -> Result<Option<f64>> {
        self.sculptor.as_mut().map(Sculptor::dab).transpose()
    }

    fn sustain(
        &mut self,
        variant: Variant,
        path: &Path,
        block: usize,
        frames: Range<usize>,
    ) -> Result<Stretch> {
        let Schedule { lead_in, lead_out, .. } = self.schedule;
        let frames = self.frames_of(variant, frames);
        let cameras = &path.cameras[frames.clone()];
        self.show(variant, cameras[0])?;
        let padded = std::iter::repeat_n(cameras[0], lead_in)
            .chain(cameras.iter().copied())
            .chain(std::iter::repeat_n(cameras[cameras.len() - 1], lead_out));
        let mut dabbed = Ok(());
        let dab = |_: &Camera| {
            if let (Some(sculptor), Ok(())) = (&mut self.sculptor, &dabbed) {
                dabbed = sculptor.dab().map(drop);
            }
        };
        let times = self.headless.stream(padded.inspect(dab))?;
        dabbed?;
        let interval_ms = |[before, frame]: &[FrameTimes; 2]| {
            (frame.start - before.start).as_secs_f64() * 1e3 + frame.frame_ms - before.frame_ms
        };
        let intervals_ms = times[lead_in - 1..].array_windows().map(interval_ms);
        Ok(Stretch { block, intervals_ms: frames.zip(intervals_ms).collect(), times })
    }

    fn frames_of(&self, variant: Variant, frames: Range<usize>) -> Range<usize> {
        match variant {
            Variant::Full => frames.start..frames.end.min(frames.start + self.schedule.slow_frames),
            _ => frames,
        }
    }

    fn settings(&self, variant: Variant) -> ViewSettings {
        variant.settings(self.base, self.range)
    }

    fn show(&mut self, variant: Variant, camera: Camera) -> Result<()> {
        let settings = self.settings(variant);
        if let Some(earth) = &self.earth {
            self.headless.set_earth(Some(earth).filter(|_| variant == Variant::GpuEarth))?;
        }
        show(&mut self.headless, settings, camera)
    }
}
