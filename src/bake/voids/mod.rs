//! Heights for samples that have no data, found without holding the terrain in memory.
//!
//! A survey pass tells holes from voids and builds a coarse, complete surface. The second pass
//! starts each void from that surface and bends it to meet the data around it.

mod coarse;
mod membrane;
mod regions;

use std::ops::Range;

use rayon::prelude::*;

use self::coarse::{CoarseSums, CoarseSurface};
use self::membrane::Membrane;
use self::regions::{HoleMarker, RegionSurvey};
use crate::advice::Setting;
use crate::terrain::grid::{Grid, Mask, RowSource};
use crate::{Error, Result};

/// Voids are filled in squares of this many samples a side.
const BLOCK: usize = 256;
/// Data farther than this from a block has no visible effect on it.
const MARGIN: usize = 64;
/// Few enough levels and sweeps that a mismatch with the coarse surface fades within [`MARGIN`].
const FADE_SWEEPS: [u32; 4] = [2, 6, 4, 4];

/// What becomes of samples with no data.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Voids {
    /// Enclosed voids are filled; collars and missing tiles are holes.
    #[default]
    Auto,
    /// All are filled.
    Fill,
    /// All are holes.
    Hole,
}

/// A source read from north to south, with a finite height at every sample.
pub struct Filled<'a> {
    source: &'a mut dyn RowSource,
    mode: Voids,
    surface: CoarseSurface,
    marker: HoleMarker,
    /// Source rows of the current band of blocks and its margins.
    window: Vec<f32>,
    window_rows: Range<usize>,
    band_m: Vec<f32>,
    band_rows: Range<usize>,
    next_row: usize,
    /// The samples given so far that are filled and no hole.
    pub count: u64,
}

impl<'a> Filled<'a> {
    /// Surveys `source` in one pass.
    pub fn new(source: &'a mut dyn RowSource, mode: Voids) -> Result<Self> {
        let (width, height) = (source.grid().width as usize, source.grid().height as usize);
        let mut sums = CoarseSums::new(width, height);
        let mut regions = RegionSurvey::new(width, height);
        let mut strip = Vec::new();
        for first_row in (0..height).step_by(BLOCK) {
            strip.resize(BLOCK.min(height - first_row) * width, 0.0);
            source.read_rows(first_row as u32, &mut strip)?;
            let rows = || strip.chunks(width);
            rayon::join(
                || rows().for_each(|row| sums.add_row(row)),
                || rows().filter(|_| mode == Voids::Auto).for_each(|row| regions.add_row(row)),
            );
        }
        let empty =
            || Error::data("every sample is no-data").advising("check {}", [Setting::NoData]);
        Ok(Self {
            source,
            mode,
            surface: sums.into_surface().ok_or_else(empty)?,
            marker: regions.into_marker(),
            window: Vec::new(),
            window_rows: 0..0,
            band_m: Vec::new(),
            band_rows: 0..0,
            next_row: 0,
            count: 0,
        })
    }

    pub fn grid(&self) -> &Grid {
        self.source.grid()
    }

    /// Fills both slices with the next whole rows.
    pub fn next_rows(&mut self, heights_m: &mut [f32], mask: &mut [Mask]) -> Result<()> {
        let (width, height) = (self.grid().width as usize, self.grid().height as usize);
        if self.next_row + heights_m.len() / width > height {
            return Err(Error::setting("rows were asked for past the terrain's last"));
        }
        for (heights_m, mask) in heights_m.chunks_mut(width).zip(mask.chunks_mut(width)) {
            if self.next_row == self.band_rows.end {
                self.band_rows = self.next_row..height.min(self.next_row + BLOCK);
                self.slide_window(width, height)?;
                self.fill_band(width);
            }
            let band_row = self.next_row - self.band_rows.start;
            heights_m.copy_from_slice(&self.band_m[band_row * width..][..width]);
            let stored = &self.window[(self.next_row - self.window_rows.start) * width..][..width];
            let void = if self.mode == Voids::Hole { Mask::Hole } else { Mask::Filled };
            for (mask, stored) in mask.iter_mut().zip(stored) {
                *mask = if stored.is_nan() { void } else { Mask::Data };
            }
            if self.mode == Voids::Auto {
                self.marker.mark_row(stored, mask);
            }
            self.count += mask.iter().filter(|&&mask| mask == Mask::Filled).count() as u64;
            self.next_row += 1;
        }
        Ok(())
    }

    fn slide_window(&mut self, width: usize, height: usize) -> Result<()> {
        let rows = with_margin(&self.band_rows, height);
        self.window.drain(..(rows.start - self.window_rows.start) * width);
        let kept = self.window.len();
        self.window.resize(rows.len() * width, 0.0);
        if kept < self.window.len() {
            self.source.read_rows(self.window_rows.end as u32, &mut self.window[kept..])?;
        }
        self.window_rows = rows;
        Ok(())
    }

    fn fill_band(&mut self, width: usize) {
        let start = (self.band_rows.start - self.window_rows.start) * width;
        self.band_m.clear();
        self.band_m.extend_from_slice(&self.window[start..][..self.band_rows.len() * width]);
        let mut blocks: Vec<Vec<&mut [f32]>> = Vec::new();
        blocks.resize_with(width.div_ceil(BLOCK), Vec::new);
        for row in self.band_m.chunks_mut(width) {
            blocks.iter_mut().zip(row.chunks_mut(BLOCK)).for_each(|(block, row)| block.push(row));
        }
        let quantisation = self.source.grid().quantisation;
        let Self { surface, window, window_rows, band_rows, .. } = self;
        blocks.into_par_iter().enumerate().for_each(|(index, block)| {
            if !block.iter().any(|row| row.iter().any(|height_m| height_m.is_nan())) {
                return;
            }
            let columns = with_margin(&(index * BLOCK..(index + 1) * BLOCK), width);
            let near = fill_near_data(surface, window, window_rows, &columns);
            for (row, heights_m) in band_rows.clone().zip(block) {
                let samples = (index * BLOCK..).zip(heights_m);
                for (column, height_m) in samples.filter(|(_, height_m)| height_m.is_nan()) {
                    let filled_m = surface.clamp(match &near {
                        Some(near) => near.get(column - columns.start, row - window_rows.start),
                        None => surface.height_m(column, row),
                    });
                    *height_m = quantisation.map_or(filled_m, |q| q.height_m(q.code(filled_m)));
                }
            }
        });
    }
}

fn with_margin(range: &Range<usize>, limit: usize) -> Range<usize> {
    range.start.saturating_sub(MARGIN)..limit.min(range.end + MARGIN)
}

/// Part of `window` with its voids filled, or `None` if it has no data to fill them from.
fn fill_near_data(
    surface: &CoarseSurface,
    window: &[f32],
    rows: &Range<usize>,
    columns: &Range<usize>,
) -> Option<Membrane> {
    let stored = window.chunks(window.len() / rows.len()).map(|row| &row[columns.clone()]);
    let values = stored.collect::<Vec<_>>().concat();
    if values.iter().all(|height_m| height_m.is_nan()) {
        return None;
    }
    let (width, height) = (columns.len(), rows.len());
    let mut ground = Membrane { width, height, values };
    let samples = rows.clone().flat_map(|row| columns.clone().map(move |column| (column, row)));
    let coarse_m: Vec<_> = samples.map(|(column, row)| surface.height_m(column, row)).collect();
    let values = ground
        .values
        .iter()
        .zip(&coarse_m)
        .map(|(height_m, coarse_m)| height_m - coarse_m)
        .collect();
    let mut mismatch = Membrane { width, height, values };
    mismatch.fill(&FADE_SWEEPS);
    let voids = ground.unknown();
    for index in voids.iter().map(|(column, row)| row * width + column) {
        ground.values[index] = coarse_m[index] + mismatch.values[index];
    }
    // This irons out the creases of the coarse cells.
    ground.smooth(&voids, 8);
    Some(ground)
}
