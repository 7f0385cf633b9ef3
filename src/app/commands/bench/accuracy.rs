//! Each variant's true error, and the range at which distance-only LOD is just as accurate.

use super::paths::{Path, spread};
use super::stage::show;
use super::variant::Variant;
use crate::app::timings::results::MeasuredError;
use crate::headless::Headless;
use crate::render::{ErrorMeter, ErrorSpread};
use crate::{Camera, Result, Selection, Shading, ViewSettings};

const MEASURED_FRAMES: usize = 8;
/// The search for the distance rule's range ends within this factor of the smallest.
const RANGE_PRECISION: f64 = 1.02;
const LEAST_RANGE: f64 = 1.0 / 16.0;

pub struct Accuracy<'a> {
    headless: &'a mut Headless,
    paths: &'a [Path],
    base: ViewSettings,
    pub range: f64,
    /// Several variants make the same mesh.
    known: Vec<(ViewSettings, Vec<MeasuredError>)>,
}

impl<'a> Accuracy<'a> {
    pub fn new(headless: &'a mut Headless, paths: &'a [Path], base: ViewSettings) -> Self {
        Self { headless, paths, base, range: LEAST_RANGE, known: Vec::new() }
    }

    /// The variant's error on each path.
    pub fn of(&mut self, variant: Variant) -> Result<Vec<MeasuredError>> {
        if variant.has_range() && self.range == LEAST_RANGE {
            let own = self.of(Variant::Gpu)?;
            self.match_range(own.iter().map(|it| it.worst_px).fold(0.0, f64::max))?;
        }
        let settings = self.settings(variant, self.range);
        if let Some((_, errors)) = self.known.iter().find(|(known, _)| *known == settings) {
            return Ok(errors.clone());
        }
        let count = if variant == Variant::Full { 1 } else { self.measured_frames() };
        let mut errors = Vec::new();
        for path in self.paths {
            let mut all = ErrorSpread::default();
            for camera in measured(path, count) {
                let meter = self.select(settings, camera)?;
                self.headless.add_errors(&meter, &mut all)?;
            }
            errors.push(MeasuredError { worst_px: all.worst_px(), p99_px: all.percentile_px(99) });
        }
        self.known.push((settings, errors.clone()));
        Ok(errors)
    }

    /// Hidden ground counts too, and neither shading, threads nor draws change a mesh.
    fn settings(&self, variant: Variant, range: f64) -> ViewSettings {
        let mut settings = variant.settings(self.base, range);
        settings.occlusion = false;
        settings.shading = Shading::Plain;
        if settings.selection != Selection::Gpu {
            settings.selection = Selection::Cpu;
        }
        settings
    }

    fn select(&mut self, settings: ViewSettings, camera: Camera) -> Result<ErrorMeter> {
        show(self.headless, settings, camera)?;
        self.headless.select()?;
        let size_px = self.headless.size_px();
        Ok(ErrorMeter {
            eye: camera.eye().into(),
            focal_px: camera.focal_px(size_px),
            // A curved mesh has been culled where it is seen.
            frustum: self.headless.renderer.earth().is_none().then(|| camera.frustum(size_px, 0.0)),
        })
    }

    /// Measuring a frame reads every source sample in view.
    fn measured_frames(&self) -> usize {
        let samples: u64 = self.headless.renderer.terrain().size().map(u64::from).iter().product();
        if samples > 1 << 25 { MEASURED_FRAMES / 2 } else { MEASURED_FRAMES }
    }

    /// Finds the smallest range whose worst error is no more than `target_px`. The cameras take
    /// turns to raise it, until all hold in a row.
    fn match_range(&mut self, target_px: f64) -> Result<()> {
        let count = self.measured_frames();
        let cameras: Vec<_> = self.paths.iter().flat_map(|path| measured(path, count)).collect();
        let mut holding = 0;
        for &camera in cameras.iter().cycle() {
            let before = self.range;
            self.raise_range(camera, target_px + 1e-9)?;
            holding = if self.range > before { 1 } else { holding + 1 };
            if holding == cameras.len() {
                break;
            }
        }
        Ok(())
    }

    /// Raises the range just enough for one camera. The search ends at a range that splits every
    /// node, where only a small budget could still leave an error.
    fn raise_range(&mut self, camera: Camera, target_px: f64) -> Result<()> {
        let [mut low, mut high] = [self.range; 2];
        let mut worst_px = |range| {
            let meter = self.select(self.settings(Variant::Distance, range), camera)?;
            self.headless.worst_error_px(&meter)
        };
        let mut error_px = worst_px(high)?;
        while error_px > target_px && high < 1e6 {
            low = high;
            // The error falls about as the range rises.
            high *= (error_px / target_px).clamp(1.1, 4.0);
            error_px = worst_px(high)?;
        }
        while high / low > RANGE_PRECISION {
            let middle = (low * high).sqrt();
            *if worst_px(middle)? <= target_px { &mut high } else { &mut low } = middle;
        }
        self.range = high;
        Ok(())
    }
}

fn measured(path: &Path, count: usize) -> impl Iterator<Item = Camera> {
    spread(path.cameras.len(), count.min(path.cameras.len())).map(|frame| path.cameras[frame])
}
