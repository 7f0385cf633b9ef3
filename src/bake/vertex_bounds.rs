//! Vertex bounds: measured tile by tile, then raised and written a row of squares at a time.

use std::collections::VecDeque;
use std::io::{self, Seek, Write};

use rayon::prelude::*;

use super::square_error::{SquareErrors, base_level, measure_squares, squares_over};
use crate::geom::{Address, Array2, Layout};
use crate::terrain::format::Writer;
use crate::terrain::format::bounds_codec::{self, StoredSquare, TopSteps, stored_error_m};
use crate::terrain::tile::{Samples, greater};
use crate::terrain::vertex_bounds::{VertexBound, leaf_bounds};

/// What one tile adds.
pub struct TileErrors {
    /// On level 0, the bounds of its own squares' centres.
    centres: Option<Array2<VertexBound>>,
    /// The squares of each level that is measured in it.
    levels: Vec<(u32, Array2<SquareErrors>)>,
}

pub struct VertexBounds {
    layout: Layout,
    spacing_m: [f64; 2],
    /// From level 1 up.
    levels: Vec<Level>,
}

/// The rows of one level that are on their way. Each row, once it has its children and the row
/// after it, hands its centres to the level above.
#[derive(Default)]
struct Level {
    level: u32,
    own: VecDeque<Vec<SquareErrors>>,
    /// Of squares that are wider than a tile: their measured rows, which wait for the end, and the
    /// worst bound of the base level under each.
    wide: Vec<Vec<SquareErrors>>,
    base_errors_m: Array2<f32>,
    children: VecDeque<Vec<VertexBound>>,
    rows_joined: usize,
    /// The last row that was joined. Its south midpoints have yet to meet the next.
    open: Vec<Square>,
    rows_closed: usize,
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
        let centres = || {
            let (bounds, squares) = (leaf_bounds(samples), squares_over(layout, 0, tile));
            Array2::from_fn(squares.size(), |x, y| bounds[[2 * x + 1, 2 * y + 1]])
        };
        let measure = |level| {
            (
                level,
                measure_squares(layout, level, tile, samples, squares_over(layout, level, tile)),
            )
        };
        let levels = (1..=layout.root_level).filter(|&it| base_level(layout, it) == tile.level);
        Self { centres: (tile.level == 0).then(centres), levels: levels.map(measure).collect() }
    }
}

impl VertexBounds {
    pub fn new(layout: Layout, spacing_m: [f64; 2]) -> Self {
        let new = |level| {
            let mut new = Level { level, ..Level::default() };
            if base_level(&layout, level) > 0 {
                new.base_errors_m = Array2::filled(new.squares(&layout), 0.0);
            }
            new
        };
        Self { layout, spacing_m, levels: (1..=layout.root_level).map(new).collect() }
    }

    /// Takes the next row of tiles of any level, and writes all tiles that it completes.
    pub fn add_row(
        &mut self,
        tiles: &[TileErrors],
        writer: &mut Writer<impl Write + Seek>,
    ) -> io::Result<()> {
        let centres: Vec<_> = tiles.iter().flat_map(|tile| &tile.centres).collect();
        for (index, &(level, _)) in tiles[0].levels.iter().enumerate() {
            let rows = side_by_side(tiles.iter().map(|tile| &tile.levels[index].1).collect());
            let level = &mut self.levels[level as usize - 1];
            if centres.is_empty() { level.wide.extend(rows) } else { level.own.extend(rows) }
        }
        side_by_side(centres).try_for_each(|row| self.advance(vec![row], writer))
    }

    /// Writes the levels whose squares are wider than a tile.
    pub fn finish(mut self, writer: &mut Writer<impl Write + Seek>) -> io::Result<()> {
        for index in 0..self.levels.len() {
            let Level { own, wide, base_errors_m, .. } = &mut self.levels[index];
            own.extend(wide.drain(..).enumerate().map(|(y, row)| {
                row.iter().zip(base_errors_m.row(y)).map(|(it, &more_m)| it.plus(more_m)).collect()
            }));
            self.advance(Vec::new(), writer)?;
        }
        Ok(())
    }

    fn advance(
        &mut self,
        mut centres: Vec<Vec<VertexBound>>,
        writer: &mut Writer<impl Write + Seek>,
    ) -> io::Result<()> {
        let mut levels = &mut self.levels[..];
        while let Some((level, coarser)) = levels.split_first_mut() {
            level.children.extend(centres.drain(..));
            while let Some(row) = level.join(&self.layout) {
                centres.extend(level.close(row, &self.layout));
            }
            let is_base = |it: &&mut Level| base_level(&self.layout, it.level) == level.level;
            if let Some(wide) = coarser.iter_mut().find(is_base) {
                (level.rows_closed..)
                    .zip(&centres)
                    .for_each(|(y, row)| wide.add_base(level, y, row));
            }
            level.rows_closed += centres.len();
            levels = coarser;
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

    fn add_base(&mut self, base: &Self, y: usize, centres: &[VertexBound]) {
        let shift = self.level - base.level;
        for (x, centre) in centres.iter().enumerate() {
            let worst_m = &mut self.base_errors_m[[x >> shift, y >> shift]];
            *worst_m = greater(*worst_m, stored_error_m(centre.error_m));
        }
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
        let stored = |square: &Square| StoredSquare {
            centre: square.midpoints.into_iter().fold(square.centre, VertexBound::raised_over),
            midpoints_m: [0, 2].map(|side| square.midpoints[side].error_m),
        };
        // Collecting in place would keep three times the room.
        let finished: Vec<_> = std::mem::replace(&mut self.open, row).iter().map(stored).collect();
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

/// The rows that some planes make together.
fn side_by_side<T: Copy>(planes: Vec<&Array2<T>>) -> impl Iterator<Item = Vec<T>> {
    (0..planes.first().map_or(0, |plane| plane.height()))
        .map(move |y| planes.iter().map(|plane| plane.row(y)).collect::<Vec<_>>().concat())
}
