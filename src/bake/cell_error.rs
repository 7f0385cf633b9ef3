//! How far a coarse grid strays from a fine one, cell by cell.

use std::hint::select_unpredictable;

use crate::geom::Array2;
use crate::terrain::tile::greater;

/// A piece of a grid. Lines are evenly spaced, but for the last one along each axis.
pub struct Block<'a> {
    pub heights_m: &'a Array2<f32>,
    /// Where in `heights_m` the block starts.
    pub first: [usize; 2],
    /// The source column of each of the block's columns, and the source row of each row.
    pub lines: [Vec<u32>; 2],
}

/// The coarse surface along one row of its cells, spread over the fine columns.
struct CellRow {
    north_m: Vec<f32>,
    south_m: Vec<f32>,
    west_drop_m: Vec<f32>,
    east_drop_m: Vec<f32>,
}

impl Block<'_> {
    /// For each cell of the grid that keeps every `stride`-th line, the largest vertical distance
    /// between its two triangles and this block's.
    pub fn cell_errors_m(&self, stride: usize) -> Array2<f32> {
        let width = self.lines[0].len();
        let cells = [0, 1].map(|axis| (self.lines[axis].len() - 1).div_ceil(stride));
        let columns: Vec<_> = (0..cells[0]).map(|x| self.ends(0, x, stride)).collect();
        let mut across = vec![0.0; width];
        for &ends in &columns {
            (ends[0]..=ends[1]).for_each(|x| across[x] = self.share(0, ends, x));
        }
        let zeros = || vec![0.0; width];
        let (north_m, south_m, west_drop_m, east_drop_m) = (zeros(), zeros(), zeros(), zeros());
        let mut surface = CellRow { north_m, south_m, west_drop_m, east_drop_m };
        let (mut worst_m, mut errors_m) = (zeros(), Array2::filled(cells, 0.0));
        for y in 0..cells[1] {
            let rows = self.ends(1, y, stride);
            surface.spread(self.row(rows[0]), self.row(rows[1]), &columns, &across);
            worst_m.fill(0.0);
            for row in rows[0]..=rows[1] {
                surface.compare(self.row(row), &across, self.share(1, rows, row), &mut worst_m);
            }
            let height = self.length(1, rows);
            for (x, &ends) in columns.iter().enumerate() {
                let mut error_m = worst_m[ends[0]..=ends[1]].iter().copied().fold(0.0, greater);
                if self.length(0, ends) != height {
                    error_m = error_m.max(self.diagonal_error_m(ends, rows));
                }
                errors_m[[x, y]] = error_m;
            }
        }
        errors_m
    }

    /// The diagonal of a cell that the terrain's edge cuts short does not run through samples.
    /// The surfaces can then differ most where it crosses the fine triangles' edges.
    fn diagonal_error_m(&self, columns: [usize; 2], rows: [usize; 2]) -> f32 {
        let [start_m, end_m] = [0, 1].map(|end| self.row(rows[end])[columns[end]]);
        let ([mut x, mut y], mut worst_m) = ([columns[0], rows[0]], 0.0_f32);
        while x < columns[1] && y < rows[1] {
            let [west, east] = [x, x + 1].map(|line| self.share(0, columns, line));
            let [north, south] = [y, y + 1].map(|line| self.share(1, rows, line));
            let [nw, ne, sw, se] =
                [[x, y], [x + 1, y], [x, y + 1], [x + 1, y + 1]].map(|[x, y]| self.row(y)[x]);
            let (width, height, leave) = (east - west, south - north, east.min(south));
            let fine_diagonal = (west * height - north * width) / (height - width);
            for along in [leave, fine_diagonal] {
                if along >= west.max(north) && along <= leave {
                    let (u, v) = ((along - west) / width, (along - north) / height);
                    let [rise_x, rise_y] =
                        if u > v { [ne - nw, se - ne] } else { [se - sw, sw - nw] };
                    let fine_m = nw - start_m + rise_x * u + rise_y * v;
                    worst_m = worst_m.max((fine_m - (end_m - start_m) * along).abs());
                }
            }
            x += usize::from(east <= south);
            y += usize::from(south <= east);
        }
        worst_m
    }

    fn row(&self, y: usize) -> &[f32] {
        &self.heights_m.row(y + self.first[1])[self.first[0]..][..self.lines[0].len()]
    }

    /// The first and last fine line of a coarse cell.
    fn ends(&self, axis: usize, cell: usize, stride: usize) -> [usize; 2] {
        [cell * stride, ((cell + 1) * stride).min(self.lines[axis].len() - 1)]
    }

    fn length(&self, axis: usize, [from, to]: [usize; 2]) -> u32 {
        self.lines[axis][to] - self.lines[axis][from]
    }

    /// How far a line lies through a coarse cell, from 0 to 1.
    fn share(&self, axis: usize, ends: [usize; 2], line: usize) -> f32 {
        self.length(axis, [ends[0], line]) as f32 / self.length(axis, ends) as f32
    }
}

impl CellRow {
    fn spread(&mut self, north: &[f32], south: &[f32], columns: &[[usize; 2]], across: &[f32]) {
        for &[west, east] in columns {
            let [nw, ne, sw, se] = [north[west], north[east], south[west], south[east]];
            let end = east + usize::from(east + 1 == across.len());
            for (x, share) in (west..).zip(&across[west..end]) {
                self.north_m[x] = nw + (ne - nw) * share;
                self.south_m[x] = sw + (se - sw) * share;
                self.west_drop_m[x] = sw - nw;
                self.east_drop_m[x] = se - ne;
            }
        }
    }

    /// Raises `worst_m` to the errors of one fine row, which lies `down` through the cells.
    fn compare(&self, fine_m: &[f32], across: &[f32], down: f32, worst_m: &mut [f32]) {
        // Slices of one known length, and a selection in place of a branch, let the loop vectorise.
        let count = fine_m.len();
        let (north_m, south_m) = (&self.north_m[..count], &self.south_m[..count]);
        let (west_m, east_m) = (&self.west_drop_m[..count], &self.east_drop_m[..count]);
        let (across, worst_m) = (&across[..count], &mut worst_m[..count]);
        for x in 0..count {
            let upper_m = north_m[x] + east_m[x] * down;
            let lower_m = south_m[x] - west_m[x] * (1.0 - down);
            let coarse_m = select_unpredictable(across[x] > down, upper_m, lower_m);
            worst_m[x] = greater(worst_m[x], (fine_m[x] - coarse_m).abs());
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn errors(heights_m: &Array2<f32>, stride: usize) -> Vec<f32> {
        let lines = [heights_m.width, heights_m.height()].map(|count| (0..count as u32).collect());
        Block { heights_m, first: [0; 2], lines }.cell_errors_m(stride).values
    }

    #[test]
    fn a_spike_counts_in_every_cell_that_touches_it() {
        let heights_m =
            Array2::from_fn([9, 9], |x, y| if [x, y] == [4, 1] { 5.0 } else { x as f32 });
        assert_eq!(errors(&heights_m, 4), [1.0, 1.0, 0.0, 0.0]);
    }

    #[test]
    fn a_twist_in_a_cut_cell_is_found_between_the_samples() {
        let heights_m = Array2::from_fn([2, 3], |x, y| (x * y) as f32);
        assert_eq!(errors(&heights_m, 2), [0.5]);
    }
}
