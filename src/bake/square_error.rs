//! How far the source strays from the triangles of the adaptive mesh, square by square.

use std::hint::select_unpredictable;

use crate::geom::{Address, Array2, Layout, Rect};
use crate::terrain::tile::{Samples, greater};
use crate::terrain::vertex_bounds::detail_m;

/// A square's own errors, before they are raised over its descendants'.
#[derive(Clone, Copy, Debug, Default)]
pub struct SquareErrors {
    /// Of the two triangles that its centre would split.
    pub centre_m: f32,
    /// Of the triangle between its centre and its west, east, north and south side.
    pub sides_m: [f32; 4],
}

impl SquareErrors {
    /// Each of them, raised by the error of the grid that they were measured against.
    pub fn plus(self, more_m: f32) -> Self {
        Self { centre_m: self.centre_m + more_m, sides_m: self.sides_m.map(|it| it + more_m) }
    }
}

/// The level in whose tiles the squares of `level` are measured. Those that fit in a tile of the
/// source are exact. Wider ones are measured against the corners of this level's squares, and the
/// worst bound of those squares is added, so that they too follow from one tile.
pub fn base_level(layout: &Layout, level: u32) -> u32 {
    if level < layout.tile_log2 { 0 } else { level - 5 }
}

/// The squares of `level` that lie over a tile of its base level.
pub fn squares_over(layout: &Layout, level: u32, tile: Address) -> Rect {
    let squares = Rect::point(tile.point()).finer(layout.tile_log2 - (level + 1 - tile.level));
    squares.within(Rect::of_size(layout.cells(level + 1)))
}

/// Measures some of [`squares_over`] a tile, to the same bits as when all are measured.
pub fn measure_squares(
    layout: &Layout,
    level: u32,
    tile: Address,
    samples: &Samples,
    squares: Rect,
) -> Array2<SquareErrors> {
    let (heights_m, shift) = (&samples.heights_m, level + 1 - tile.level);
    let plane = Rect::point(tile.point()).finer(layout.tile_log2).grown(1);
    let parity = |[x, y]: [i32; 2]| (x + y) as usize % 2;
    if tile.level > 0 {
        let measure = |at| {
            let cells = Rect::point(at).finer(shift - 1);
            let cells = cells.within(Rect::of_size(layout.cells(tile.level + 1)));
            let [west, north] = plane.place(cells.finer(1).first);
            let corner = |x, y| heights_m[[west + 2 * x, north + 2 * y]];
            let heights_m = &Array2::from_fn(cells.corners().size(), corner);
            let piece = Piece { heights_m, first: [0; 2], cells: cells.size() };
            piece.square_errors(1 << (shift - 1), parity(at))[[0, 0]]
        };
        return Array2 {
            width: squares.size()[0],
            values: squares.points().map(measure).collect(),
        };
    }
    // The column between two squares is rounded as the eastern one's.
    let wider = Rect { end: [squares.end[0] + 1, squares.end[1]], ..squares };
    let cells = wider.within(squares_over(layout, level, tile)).finer(shift);
    let cells = cells.within(Rect::of_size(layout.last));
    let piece = Piece { heights_m, first: plane.place(cells.first), cells: cells.size() };
    piece.square_errors(1 << shift, parity(squares.first)).cut(squares.from(squares.first))
}

/// A piece of a grid. Past its last column and row, those repeat.
struct Piece<'a> {
    heights_m: &'a Array2<f32>,
    /// Where in `heights_m` the piece starts.
    first: [usize; 2],
    cells: [usize; 2],
}

/// A square's corners, less its centre. Shares of a side run from -1/2 to 1/2 across it.
#[derive(Clone, Copy)]
struct Fan {
    centre_m: f32,
    /// North then south, each west then east.
    corners_m: [[f32; 2]; 2],
    /// The centre over the square's diagonal.
    detail_m: f32,
}

/// The fans of one row of squares, spread over the fine columns, and the worst errors in each.
#[derive(Default)]
struct Columns {
    /// How far a column is from its square's centre, as a share of the side.
    across: Vec<f32>,
    centre_m: Vec<f32>,
    detail_m: Vec<f32>,
    /// The west or the east triangle, and the north or the south one, each as a line down the
    /// column: its height on the centre's row, and its rise over a whole side.
    lines_m: [[Vec<f32>; 2]; 2],
    worst_m: [Vec<f32>; 3],
}

const FLANK: usize = 0;
const CAP: usize = 1;
const WHOLE: usize = 2;

impl Piece<'_> {
    /// The squares of `side` cells. `first_parity` is that of the first one's column plus its row.
    fn square_errors(&self, side: usize, first_parity: usize) -> Array2<SquareErrors> {
        let size = self.cells.map(|cells| cells.div_ceil(side));
        let mut errors = Array2::filled(size, SquareErrors::default());
        let mut columns = Columns::new(self.cells[0] + 1, side);
        let mut fans = Vec::new();
        for (y, row) in errors.values.chunks_mut(size[0]).enumerate() {
            fans.clear();
            fans.extend((0..=size[0]).map(|x| self.fan([x, y], side, first_parity)));
            for half in 0..2 {
                columns.spread(&fans, side, half);
                let first = y * side + half * side / 2;
                for line in first..=(first + side / 2).min(self.cells[1]) {
                    columns.compare(self.row(line), (line - y * side) as f32 / side as f32 - 0.5);
                }
                columns.gather(row, side, half);
            }
            for (x, square) in row.iter_mut().enumerate() {
                self.add_cell_centres([x * side, y * side], side, &fans[x], square);
            }
        }
        errors
    }

    fn fan(&self, [x, y]: [usize; 2], side: usize, first_parity: usize) -> Fan {
        let centre_m = self.height_m(x * side + side / 2, y * side + side / 2);
        let corners_m =
            [y, y + 1].map(|y| [x, x + 1].map(|x| self.height_m(x * side, y * side) - centre_m));
        let odd = (x + y + first_parity) % 2;
        Fan {
            centre_m,
            corners_m,
            detail_m: detail_m(0.0, [corners_m[0][odd], corners_m[1][1 - odd]]),
        }
    }

    /// The line from the south-west to the north-east corner crosses the cells' own diagonals, so
    /// the surfaces can differ most there, between the samples.
    fn add_cell_centres(
        &self,
        [west, north]: [usize; 2],
        side: usize,
        fan: &Fan,
        square: &mut SquareErrors,
    ) {
        for step in 0..side {
            let [x, y] = [west + step, north + side - 1 - step];
            if x >= self.cells[0] || y >= self.cells[1] {
                continue;
            }
            let is_east = usize::from(2 * step >= side);
            let outward = ((2 * step + 1) as f32 / side as f32 - 1.0).abs();
            let source_m = -detail_m(fan.centre_m, [self.row(y)[x], self.row(y + 1)[x + 1]]);
            let off_m = source_m - outward * fan.corners_m[1 - is_east][is_east];
            for side in [is_east, 3 - is_east] {
                square.sides_m[side] = greater(square.sides_m[side], off_m.abs());
            }
            square.centre_m =
                greater(square.centre_m, (off_m + (1.0 - outward) * fan.detail_m).abs());
        }
    }

    fn row(&self, y: usize) -> &[f32] {
        &self.heights_m.row(y + self.first[1])[self.first[0]..][..=self.cells[0]]
    }

    fn height_m(&self, x: usize, y: usize) -> f32 {
        self.row(y.min(self.cells[1]))[x.min(self.cells[0])]
    }
}

impl Columns {
    fn new(count: usize, side: usize) -> Self {
        let zeros = || vec![0.0; count];
        Self {
            across: (0..count).map(|x| (x % side) as f32 / side as f32 - 0.5).collect(),
            centre_m: zeros(),
            detail_m: zeros(),
            lines_m: [[zeros(), zeros()], [zeros(), zeros()]],
            worst_m: [zeros(), zeros(), zeros()],
        }
    }

    /// Readies the north (0) or the south half of the squares. A column between two squares is the
    /// eastern one's, and has the same error in both.
    fn spread(&mut self, fans: &[Fan], side: usize, half: usize) {
        let shift = side.ilog2();
        let [[flank_m, flank_rise_m], [cap_m, cap_rise_m]] = &mut self.lines_m;
        for (x, &across) in self.across.iter().enumerate() {
            let Fan { centre_m, corners_m, detail_m } = fans[x >> shift];
            let [west_m, east_m] = corners_m[half];
            cap_m[x] = across * (east_m - west_m);
            cap_rise_m[x] = if half == 0 { -(west_m + east_m) } else { west_m + east_m };
            if half == 0 {
                let [north_m, south_m] = corners_m.map(|row| row[usize::from(across > 0.0)]);
                flank_m[x] = across.abs() * (north_m + south_m);
                flank_rise_m[x] = south_m - north_m;
                self.centre_m[x] = centre_m;
                self.detail_m[x] = detail_m;
            }
        }
        self.worst_m.iter_mut().for_each(|worst_m| worst_m.fill(0.0));
    }

    /// Raises the worst errors to those of a fine row, which lies `down` from the centres.
    fn compare(&mut self, fine_m: &[f32], down: f32) {
        // Slices of one known length, and selections in place of branches, let the loop vectorise.
        let count = fine_m.len();
        let (across, centre_m) = (&self.across[..count], &self.centre_m[..count]);
        let detail_m = &self.detail_m[..count];
        let [[flank_m, flank_rise_m], [cap_m, cap_rise_m]] = &self.lines_m;
        let (flank_m, flank_rise_m) = (&flank_m[..count], &flank_rise_m[..count]);
        let (cap_m, cap_rise_m) = (&cap_m[..count], &cap_rise_m[..count]);
        let [worst_flank_m, worst_cap_m, worst_whole_m] = &mut self.worst_m;
        let (worst_flank_m, worst_cap_m) = (&mut worst_flank_m[..count], &mut worst_cap_m[..count]);
        let worst_whole_m = &mut worst_whole_m[..count];
        for x in 0..count {
            let source_m = fine_m[x] - centre_m[x];
            let off_flank_m = source_m - (flank_m[x] + flank_rise_m[x] * down);
            let off_cap_m = source_m - (cap_m[x] + cap_rise_m[x] * down);
            let (in_flank, in_cap) = (across[x].abs() >= down.abs(), across[x].abs() <= down.abs());
            let hat = 1.0 - 2.0 * greater(across[x].abs(), down.abs());
            let off_whole_m =
                select_unpredictable(in_flank, off_flank_m, off_cap_m) + hat * detail_m[x];
            worst_flank_m[x] =
                greater(worst_flank_m[x], select_unpredictable(in_flank, off_flank_m.abs(), 0.0));
            worst_cap_m[x] =
                greater(worst_cap_m[x], select_unpredictable(in_cap, off_cap_m.abs(), 0.0));
            worst_whole_m[x] = greater(worst_whole_m[x], off_whole_m.abs());
        }
    }

    fn gather(&self, squares: &mut [SquareErrors], side: usize, half: usize) {
        for (x, square) in squares.iter_mut().enumerate() {
            let [west, middle, east] = [x * side, x * side + side / 2, (x + 1) * side];
            let raise = |error_m: &mut f32, kind: usize, first: usize, last: usize| {
                let worst_m = &self.worst_m[kind];
                let run_m = worst_m.get(first..=last.min(worst_m.len() - 1)).unwrap_or_default();
                *error_m = run_m.iter().copied().fold(*error_m, greater);
            };
            raise(&mut square.sides_m[0], FLANK, west, middle);
            raise(&mut square.sides_m[1], FLANK, middle, east);
            raise(&mut square.sides_m[2 + half], CAP, west, east);
            raise(&mut square.centre_m, WHOLE, west, east);
        }
    }
}
