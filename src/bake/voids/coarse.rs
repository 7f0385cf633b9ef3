//! A small, complete version of the terrain, which carries heights across voids of any size.

use super::membrane::Membrane;

const MAX_CELLS: usize = 1 << 21;

/// Sums of the valid samples in each coarse cell.
pub struct CoarseSums {
    cell_side: usize,
    cells_across: usize,
    sums: Vec<(f64, u32)>,
    rows_seen: usize,
    extremes_m: [f32; 2],
}

impl CoarseSums {
    pub fn new(width: usize, height: usize) -> Self {
        let cells = |side: usize| width.div_ceil(side) * height.div_ceil(side);
        let mut cell_side = 4;
        while cells(cell_side) > MAX_CELLS {
            cell_side *= 2;
        }
        Self {
            cell_side,
            cells_across: width.div_ceil(cell_side),
            sums: vec![(0.0, 0); cells(cell_side)],
            rows_seen: 0,
            extremes_m: [f32::INFINITY, f32::NEG_INFINITY],
        }
    }

    pub fn add_row(&mut self, heights_m: &[f32]) {
        let cells = &mut self.sums[self.rows_seen / self.cell_side * self.cells_across..];
        let [mut low_m, mut high_m] = self.extremes_m;
        for ((sum, count), heights_m) in cells.iter_mut().zip(heights_m.chunks(self.cell_side)) {
            for &height_m in heights_m.iter().filter(|height_m| !height_m.is_nan()) {
                *sum += f64::from(height_m);
                *count += 1;
                (low_m, high_m) = (low_m.min(height_m), high_m.max(height_m));
            }
        }
        self.extremes_m = [low_m, high_m];
        self.rows_seen += 1;
    }

    /// `None` if there was no valid sample.
    pub fn into_surface(self) -> Option<CoarseSurface> {
        let Self { cell_side, cells_across, sums, extremes_m, .. } = self;
        if extremes_m[0] > extremes_m[1] {
            return None;
        }
        let values = sums.iter().map(|&(sum, count)| (sum / f64::from(count)) as f32).collect();
        let mut cells = Membrane { width: cells_across, height: sums.len() / cells_across, values };
        // Small levels are cheap, and decide the shape of large voids. These reach a single cell.
        let sweeps: [u32; 18] = std::array::from_fn(|level| 24 << level.min(4));
        cells.fill(&sweeps);
        Some(CoarseSurface { cell_side, cells, extremes_m })
    }
}

pub struct CoarseSurface {
    cell_side: usize,
    cells: Membrane,
    extremes_m: [f32; 2],
}

impl CoarseSurface {
    pub fn height_m(&self, column: usize, row: usize) -> f32 {
        self.cells.magnified(column, row, self.cell_side)
    }

    /// Keeps a filled height within the data's range, so that filling never widens the bounds.
    pub fn clamp(&self, height_m: f32) -> f32 {
        height_m.max(self.extremes_m[0]).min(self.extremes_m[1])
    }
}
