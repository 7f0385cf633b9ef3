//! The rows of one level that are still needed: enough for its next row of tiles.

use rayon::prelude::*;

use crate::geom::{Address, Array2, Layout};
use crate::terrain::tile::{MASK_DATA, Samples, tent};

pub struct Strip {
    layout: Layout,
    level: u32,
    /// The level's row at which the planes start.
    first_row: usize,
    pub rows: Samples,
    next_tile_row: u32,
    next_coarse_row: usize,
}

impl Strip {
    pub fn new(layout: Layout, level: u32, has_voids: bool) -> Self {
        let plane = || Array2 { width: layout.cells(level)[0] as usize + 1, values: Vec::new() };
        let (smooth_m, mask) = ((level > 0).then(plane), has_voids.then(plane));
        let rows = Samples { heights_m: plane(), smooth_m, mask };
        Self { layout, level, first_row: 0, rows, next_tile_row: 0, next_coarse_row: 0 }
    }

    /// The first row that has not arrived.
    pub fn end_row(&self) -> usize {
        self.first_row + self.rows.heights_m.height()
    }

    /// How many more rows the next row of tiles needs; `None` after the last.
    pub fn rows_wanted(&self) -> Option<usize> {
        let south_rim = ((self.next_tile_row as usize + 1) << self.layout.tile_log2) + 1;
        (self.next_tile_row < self.layout.tiles(self.level)[1])
            .then(|| (south_rim.min(self.last_row()) + 1).saturating_sub(self.end_row()))
    }

    /// The next row of tiles, whose rows must have arrived.
    pub fn tiles(&self) -> impl IndexedParallelIterator<Item = (Address, Samples)> {
        (0..self.layout.tiles(self.level)[0]).into_par_iter().map(|x| {
            let address = Address::new(self.level, x, self.next_tile_row);
            let cut = |plane| self.cut(plane, address);
            let has_voids =
                |mask: &Array2<f32>| mask.values.iter().any(|&value| value != MASK_DATA);
            let samples = Samples {
                heights_m: cut(&self.rows.heights_m),
                smooth_m: self.rows.smooth_m.as_ref().map(cut),
                mask: self.rows.mask.as_ref().map(cut).filter(has_voids),
            };
            (address, samples)
        })
    }

    /// Moves on to the next row of tiles, handing the level above all that can be made for it.
    pub fn advance(&mut self, coarser: Option<&mut Self>) {
        if let Some(coarser) = coarser {
            self.feed(coarser);
        }
        self.next_tile_row += 1;
        let north_rim = ((self.next_tile_row as usize) << self.layout.tile_log2) - 1;
        let done = north_rim.min(self.end_row()) - self.first_row;
        let Samples { heights_m, smooth_m, mask } = &mut self.rows;
        for plane in [Some(heights_m), smooth_m.as_mut(), mask.as_mut()].into_iter().flatten() {
            plane.values.drain(..done * plane.width);
        }
        self.first_row += done;
    }

    fn feed(&mut self, coarser: &mut Self) {
        let complete = self.end_row() > self.last_row();
        let end = if complete { coarser.last_row() + 1 } else { self.end_row() / 2 };
        let rows = self.next_coarse_row..end;
        let Samples { heights_m, smooth_m, mask } = &self.rows;
        let jobs = [
            (Some(heights_m), Some(&mut coarser.rows.heights_m), decimate as fn(_, &mut [f32])),
            (smooth_m.as_ref().or(Some(heights_m)), coarser.rows.smooth_m.as_mut(), filter),
            (mask.as_ref(), coarser.rows.mask.as_mut(), filter),
        ];
        for (fine, coarse, reduce) in jobs {
            let (Some(fine), Some(coarse)) = (fine, coarse) else { continue };
            let start = coarse.values.len();
            coarse.values.reserve_exact(rows.len() * coarse.width);
            coarse.values.resize(start + rows.len() * coarse.width, 0.0);
            let new_rows = coarse.values[start..].par_chunks_mut(coarse.width);
            new_rows.zip(rows.clone()).for_each(|(out, y)| {
                reduce([-1, 0, 1].map(|step| self.row(fine, 2 * y as isize + step)), out);
            });
        }
        self.next_coarse_row = end;
    }

    fn cut(&self, plane: &Array2<f32>, tile: Address) -> Array2<f32> {
        let side = Samples::side(&self.layout);
        let [west, north] = [tile.x, tile.y].map(|line| (line as usize) << self.layout.tile_log2);
        let end = (west + side - 1).min(plane.width);
        let mut values = Vec::with_capacity(side * side);
        for y in 0..side {
            let row = self.row(plane, (north + y) as isize - 1);
            values.push(row[west.saturating_sub(1)]);
            values.extend_from_slice(&row[west..end]);
            values.resize((y + 1) * side, row[end - 1]);
        }
        Array2 { width: side, values }
    }

    fn row<'a>(&self, plane: &'a Array2<f32>, y: isize) -> &'a [f32] {
        plane.row((y.max(0) as usize).min(self.last_row()) - self.first_row)
    }

    fn last_row(&self) -> usize {
        self.layout.cells(self.level)[1] as usize
    }
}

fn decimate([_, row, _]: [&[f32]; 3], out: &mut [f32]) {
    for (x, value) in out.iter_mut().enumerate() {
        *value = row[(2 * x).min(row.len() - 1)];
    }
}

/// A 3 x 3 tent filter.
fn filter([north, row, south]: [&[f32]; 3], out: &mut [f32]) {
    let columns: Vec<f32> =
        north.iter().zip(row).zip(south).map(|((&a, &b), &c)| tent(a, b, c)).collect();
    let column = |x: usize| columns[x.min(columns.len() - 1)];
    for (x, value) in out.iter_mut().enumerate() {
        *value = tent(column((2 * x).saturating_sub(1)), column(2 * x), column(2 * x + 1));
    }
}
