//! What happens to heights between a reader and a writer: filling, exaggeration and resampling.
//!
//! The sources here give their rows only in order, from north to south, which is how writers ask.

use crate::Result;
use crate::bake::voids::{Filled, Voids};
use crate::formats::geo::placement;
use crate::terrain::grid::{Grid, Mask, Quantisation, RowSource};

#[derive(Clone, Copy, Debug)]
pub struct Adjustments {
    /// Give every no-data sample a height.
    pub fill: bool,
    pub exaggeration: f64,
    /// The spacing is the user's, and the georeference must be brought in line with it.
    pub is_respaced: bool,
    /// Resample to this many columns and rows, over the same ground.
    pub size: Option<[u32; 2]>,
}

/// `source` with the adjustments made, to be read once from north to south.
pub fn prepared<'a>(
    source: &'a mut dyn RowSource,
    adjustments: Adjustments,
) -> Result<Box<dyn RowSource + 'a>> {
    let Adjustments { fill, exaggeration, is_respaced, size } = adjustments;
    let mut grid = source.grid().clone();
    if is_respaced {
        grid.georeference = placement::respaced(&grid);
    }
    grid.quantisation = grid.quantisation.map(|Quantisation { step_m, offset_m }| Quantisation {
        step_m: step_m * exaggeration,
        offset_m: offset_m * exaggeration,
    });
    let rows = if fill {
        Rows::Filled(Box::new(Filled::new(source, Voids::Fill)?))
    } else {
        Rows::Plain(source)
    };
    let adjusted = Adjusted { rows, grid, exaggeration };
    Ok(match size.filter(|&size| size != [adjusted.grid.width, adjusted.grid.height]) {
        Some(size) => Box::new(Resampled::new(adjusted, size)),
        None => Box::new(adjusted),
    })
}

enum Rows<'a> {
    Plain(&'a mut dyn RowSource),
    Filled(Box<Filled<'a>>),
}

struct Adjusted<'a> {
    rows: Rows<'a>,
    grid: Grid,
    exaggeration: f64,
}

impl RowSource for Adjusted<'_> {
    fn grid(&self) -> &Grid {
        &self.grid
    }

    fn read_rows(&mut self, first_row: u32, heights_m: &mut [f32]) -> Result<()> {
        match &mut self.rows {
            Rows::Plain(source) => source.read_rows(first_row, heights_m)?,
            Rows::Filled(filled) => {
                filled.next_rows(heights_m, &mut vec![Mask::Data; heights_m.len()])?
            }
        }
        for height_m in heights_m {
            *height_m = (f64::from(*height_m) * self.exaggeration) as f32;
        }
        Ok(())
    }
}

/// Bilinear interpolation that keeps the four corners where they are.
struct Resampled<'a> {
    source: Adjusted<'a>,
    grid: Grid,
    /// The last two rows read, and how many have been.
    pair: [Vec<f32>; 2],
    rows_read: u32,
}

impl<'a> Resampled<'a> {
    fn new(source: Adjusted<'a>, [width, height]: [u32; 2]) -> Self {
        let old = &source.grid;
        let stretch = [
            f64::from(old.width - 1) / f64::from(width - 1),
            f64::from(old.height - 1) / f64::from(height - 1),
        ];
        let stretched = |step: [f64; 2]| [step[0] * stretch[0], step[1] * stretch[1]];
        let mut grid = Grid {
            width,
            height,
            spacing_m: stretched(old.spacing_m),
            quantisation: None,
            ..old.clone()
        };
        if let Some(georeference) = &mut grid.georeference {
            georeference.step = stretched(georeference.step);
        }
        let pair = [(); 2].map(|()| vec![0.0; old.width as usize]);
        Self { source, grid, pair, rows_read: 0 }
    }
}

/// The old cell that holds a new sample, and how far into it the sample lies.
fn locate(sample: u32, new_count: u32, old_count: u32) -> (u32, f64) {
    let position = f64::from(sample) * f64::from(old_count - 1) / f64::from(new_count - 1);
    let cell = (position as u32).min(old_count - 2);
    (cell, position - f64::from(cell))
}

impl RowSource for Resampled<'_> {
    fn grid(&self) -> &Grid {
        &self.grid
    }

    fn read_rows(&mut self, first_row: u32, heights_m: &mut [f32]) -> Result<()> {
        let mix = |from: f64, to: f64, share: f64| from + (to - from) * share;
        for (row, heights_m) in (first_row..).zip(heights_m.chunks_mut(self.grid.width as usize)) {
            let (north, down) = locate(row, self.grid.height, self.source.grid.height);
            while self.rows_read < north + 2 {
                self.pair.swap(0, 1);
                self.source.read_rows(self.rows_read, &mut self.pair[1])?;
                self.rows_read += 1;
            }
            for (column, height_m) in (0..).zip(heights_m) {
                let (west, across) = locate(column, self.grid.width, self.source.grid.width);
                let along = |row: &[f32]| {
                    mix(row[west as usize].into(), row[west as usize + 1].into(), across)
                };
                *height_m = mix(along(&self.pair[0]), along(&self.pair[1]), down) as f32;
            }
        }
        Ok(())
    }
}
