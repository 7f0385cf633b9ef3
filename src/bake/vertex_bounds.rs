//! Vertex bounds: measured tile by tile, then raised and written a row of squares at a time.

use std::collections::VecDeque;
use std::io::{self, Seek, Write};

use rayon::prelude::*;

use super::records::summary_level;
use super::square_error::{Piece, SquareErrors};
use crate::geom::{Address, Array2, Layout};
use crate::terrain::format::Writer;
use crate::terrain::format::bounds_codec::{self, StoredSquare, TopSteps};
use crate::terrain::tile::{Samples, greater};
use crate::terrain::vertex_bounds::{VertexBound, leaf_bounds};

/// What one tile of level 0 adds.
pub struct TileErrors {
    /// The bounds of its own squares' centres.
    centres: Array2<VertexBound>,
    /// From level 1 up, the squares that fit in it.
    levels: Vec<Array2<SquareErrors>>,
}

pub struct VertexBounds {
    layout: Layout,
    spacing_m: [f64; 2],
    /// From level 1 up.
    levels: Vec<Level>,
    /// The own error of each square that is a cell of the summary level.
    summary_errors_m: Array2<f32>,
}

/// The rows of one level that are on their way. Each row, once it has its children and the row
/// after it, hands its centres to the level above.
#[derive(Default)]
struct Level {
    level: u32,
    own: VecDeque<Vec<SquareErrors>>,
    children: VecDeque<Vec<VertexBound>>,
    rows_joined: usize,
    /// The last row that was joined. Its south midpoints have yet to meet the next.
    open: Vec<Square>,
    finished: VecDeque<Vec<StoredSquare>>,
    first_finished: usize,
    tile_rows_written: u32,
}

#[derive(Clone, Copy)]
struct Square {
    centre: VertexBound,
    /// West, east, north and south.
    midpoints: [VertexBound; 4],
}

const NO_SQUARE: Square = Square { centre: VertexBound::NONE, midpoints: [VertexBound::NONE; 4] };

impl TileErrors {
    pub fn of_tile(layout: &Layout, tile: Address, samples: &Samples) -> Self {
        let [first, last] = layout.span(tile, layout.tile_log2, 0);
        let cells = [0, 1].map(|axis| (last[axis] - first[axis]) as usize);
        let piece = Piece { heights_m: &samples.heights_m, first: 1, cells };
        let of_level = |level: u32| {
            let [x, y] = first.map(|line| line >> (level + 1));
            piece.square_errors(2 << level, (x + y) as usize % 2)
        };
        let bounds = leaf_bounds(samples);
        let squares = cells.map(|cells| cells.div_ceil(2));
        Self {
            centres: Array2::from_fn(squares, |x, y| bounds[[2 * x + 1, 2 * y + 1]]),
            levels: (1..layout.tile_log2.min(layout.root_level + 1)).map(of_level).collect(),
        }
    }
}

impl VertexBounds {
    pub fn new(layout: Layout, spacing_m: [f64; 2]) -> Self {
        let width = layout.cells(summary_level(&layout))[0] as usize;
        Self {
            layout,
            spacing_m,
            levels: (1..=layout.root_level)
                .map(|level| Level { level, ..Level::default() })
                .collect(),
            summary_errors_m: Array2 { width, values: Vec::new() },
        }
    }

    /// Takes the next row of tiles, and writes all tiles that it completes.
    pub fn add_row(
        &mut self,
        tiles: &[TileErrors],
        writer: &mut Writer<impl Write + Seek>,
    ) -> io::Result<()> {
        for (index, level) in self.levels.iter_mut().enumerate().take(tiles[0].levels.len()) {
            for row in side_by_side(tiles, |tile| &tile.levels[index]) {
                if level.level + 1 == summary_level(&self.layout) {
                    self.summary_errors_m.values.extend(row.iter().map(|it| it.centre_m));
                }
                level.own.push_back(row);
            }
        }
        self.advance(side_by_side(tiles, |tile| &tile.centres).collect(), writer)
    }

    /// Measures the squares that are wider than a tile against the summary level, plus that level's
    /// own error, and writes the remaining tiles.
    pub fn finish(
        mut self,
        summary_m: &Array2<f32>,
        writer: &mut Writer<impl Write + Seek>,
    ) -> io::Result<()> {
        let cells = self.layout.cells(summary_level(&self.layout)).map(|cells| cells as usize);
        let piece = Piece { heights_m: summary_m, first: 0, cells };
        for level in self.levels.iter_mut().filter(|it| it.level >= self.layout.tile_log2) {
            let side = 2 << (level.level - summary_level(&self.layout));
            let errors = piece.square_errors(side, 0);
            let widened = |x: usize, y: usize| {
                let last = [x, y].map(|line| (line + 1) * side - 1);
                let more_m =
                    self.summary_errors_m.window([x * side, y * side], last).fold(0.0, greater);
                let SquareErrors { centre_m, sides_m } = errors[[x, y]];
                SquareErrors { centre_m: centre_m + more_m, sides_m: sides_m.map(|it| it + more_m) }
            };
            let row = |y| (0..errors.width).map(|x| widened(x, y)).collect();
            level.own.extend((0..errors.height()).map(row));
        }
        self.advance(Vec::new(), writer)
    }

    fn advance(
        &mut self,
        mut centres: Vec<Vec<VertexBound>>,
        writer: &mut Writer<impl Write + Seek>,
    ) -> io::Result<()> {
        for level in &mut self.levels {
            level.children.extend(centres.drain(..));
            while let Some(row) = level.join(&self.layout) {
                centres.extend(level.close(row, &self.layout));
            }
            while let Some(tiles) = level.encode(&self.layout, self.spacing_m) {
                tiles.iter().try_for_each(|(tile, bytes)| writer.vertex_bounds(*tile, bytes))?;
            }
        }
        Ok(())
    }
}

impl Level {
    fn squares(&self, layout: &Layout) -> [usize; 2] {
        layout.cells(self.level + 1).map(|count| count as usize)
    }

    /// The next row, raised over its own children, if they have come. Empty squares follow the last
    /// column and the last row, and hold the midpoints of the terrain's edge.
    fn join(&mut self, layout: &Layout) -> Option<Vec<Square>> {
        let [columns, rows] = self.squares(layout);
        let child_rows =
            (layout.cells(self.level)[1] as usize).saturating_sub(2 * self.rows_joined).min(2);
        if self.rows_joined > rows + 1 || self.children.len() < child_rows {
            return None;
        }
        let own = if self.rows_joined < rows { self.own.pop_front()? } else { Vec::new() };
        let children: Vec<_> = self.children.drain(..child_rows).collect();
        let mut row = vec![NO_SQUARE; columns + 1];
        for (x, (square, own)) in row.iter_mut().zip(own).enumerate() {
            let child = |[east, south]: [usize; 2]| {
                *children
                    .get(south)
                    .and_then(|row| row.get(2 * x + east))
                    .unwrap_or(&VertexBound::NONE)
            };
            let [nw, ne, sw, se] = [[0, 0], [1, 0], [0, 1], [1, 1]].map(child);
            let has_hole = nw.has_hole | ne.has_hole | sw.has_hole | se.has_hole;
            square.centre = VertexBound { error_m: own.centre_m, has_hole, ..VertexBound::NONE };
            for (side, [a, b]) in [[nw, sw], [ne, se], [nw, ne], [sw, se]].into_iter().enumerate() {
                let own = VertexBound { error_m: own.sides_m[side], ..VertexBound::NONE };
                square.midpoints[side] = own.raised_over(a).raised_over(b);
            }
        }
        self.rows_joined += 1;
        Some(row)
    }

    /// Shares midpoints between neighbours, which finishes the row before `row`. Returns that one's
    /// centres, if it is on the terrain.
    fn close(&mut self, mut row: Vec<Square>, layout: &Layout) -> Option<Vec<VertexBound>> {
        for x in 1..row.len() {
            let shared = row[x].midpoints[0].raised_over(row[x - 1].midpoints[1]);
            [row[x].midpoints[0], row[x - 1].midpoints[1]] = [shared; 2];
        }
        for (north, south) in self.open.iter_mut().zip(&mut row) {
            [north.midpoints[3], south.midpoints[2]] =
                [north.midpoints[3].raised_over(south.midpoints[2]); 2];
        }
        let stored = |square: Square| StoredSquare {
            centre: square.midpoints.into_iter().fold(square.centre, VertexBound::raised_over),
            midpoints_m: [0, 2].map(|side| square.midpoints[side].error_m),
        };
        let finished: Vec<_> =
            std::mem::replace(&mut self.open, row).into_iter().map(stored).collect();
        let (_, on_terrain) = finished.split_last()?;
        let centres = on_terrain.iter().map(|square| square.centre).collect();
        self.finished.push_back(finished);
        (self.rows_joined <= self.squares(layout)[1] + 1).then_some(centres)
    }

    /// The next row of tiles, if its squares and their rim are finished.
    fn encode(&mut self, layout: &Layout, spacing_m: [f64; 2]) -> Option<Vec<(Address, Vec<u8>)>> {
        let ([tile_columns, tile_rows], last) = (layout.tiles(self.level), self.squares(layout));
        let side = bounds_codec::side(layout);
        let line = |axis: usize, tile: u32, place: usize| {
            (tile as usize * (side - 2) + place).saturating_sub(1).min(last[axis])
        };
        let y = self.tile_rows_written;
        if y == tile_rows || line(1, y, side - 1) >= self.first_finished + self.finished.len() {
            return None;
        }
        let encode = |x| {
            let squares = Array2::from_fn([side; 2], |column, row| {
                let square =
                    self.finished[line(1, y, row) - self.first_finished][line(0, x, column)];
                let repeats = |axis, tile, place| {
                    place > 1 && line(axis, tile, place) == line(axis, tile, place - 1)
                };
                // What only pads a tile is given the values that cost least.
                let pads = repeats(0, x, column) || repeats(1, y, row);
                if pads { StoredSquare { midpoints_m: [f32::MAX; 2], ..square } } else { square }
            });
            let bytes = bounds_codec::encode(&squares, TopSteps::new(spacing_m, self.level));
            (Address::new(self.level, x, y), bytes)
        };
        let tiles = (0..tile_columns).into_par_iter().map(encode).collect();
        let first_needed = line(1, y + 1, 0);
        self.finished.drain(..first_needed - self.first_finished);
        self.first_finished = first_needed;
        self.tile_rows_written += 1;
        Some(tiles)
    }
}

/// The rows that one plane of each tile make together.
fn side_by_side<'a, T: Copy + 'a>(
    tiles: &'a [TileErrors],
    plane: impl Fn(&'a TileErrors) -> &'a Array2<T>,
) -> impl Iterator<Item = Vec<T>> {
    (0..plane(&tiles[0]).height())
        .map(move |y| tiles.iter().map(|tile| plane(tile).row(y)).collect::<Vec<_>>().concat())
}
