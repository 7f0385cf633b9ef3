//! Vertex bounds around an edit, to the bit as `bake::vertex_bounds` would store them.

use super::ground::{Changes, Ground};
use super::memo::{Memo, Sheet};
use super::overlay::{BOUNDS, Held, Overlay};
use crate::Result;
use crate::bake::square_error::{SquareErrors, base_level, measure_squares};
use crate::geom::{Address, Array2, Layout, Rect};
use crate::terrain::format::bounds_codec::{TopSteps, stored_error_m};
use crate::terrain::tile::{Samples, greater, lesser};
use crate::terrain::vertex_bounds::{VertexBound, leaf_bounds};

/// The squares' own errors.
#[derive(Default)]
pub struct Squares(Memo<SquareErrors>);

/// Some squares of a level, and all that their bounds follow from.
struct Window {
    squares: Rect,
    on_terrain: Rect,
    own: Array2<SquareErrors>,
    /// The bounds of the centres of the finer squares, which are this level's cells.
    children: Array2<VertexBound>,
    cells: Rect,
    stored: Array2<VertexBound>,
    stored_lines: Rect,
}

/// Returns the squares whose centre changed, as [`Squares::update`] does.
pub fn of_leaves(overlay: &mut Overlay, samples: Rect) -> Result<Rect> {
    let lines = samples.grown(2).coarser(2).finer(2).corners();
    let Ground { heights_m, mask } = Ground::read(overlay, lines.grown(1))?;
    let bounds = leaf_bounds(&Samples { heights_m, smooth_m: None, mask: Some(mask) });
    // The outermost midpoints stay, under the centres beyond them.
    let inner = lines.grown(-1).within(squares(&overlay.layout, 0).finer(1).corners());
    overlay.write(&BOUNDS, 0, inner, &bounds.cut(inner.from(lines.first))).map(centres_in)
}

impl Squares {
    pub fn update(&mut self, overlay: &mut Overlay, level: u32, below: &[Changes]) -> Result<Rect> {
        let layout = overlay.layout;
        let (base, on_terrain) = (base_level(&layout, level), squares(&layout, level));
        let sheet = Sheet { level, block_log2: layout.tile_log2 - (level + 1 - base) };
        let Changes { heights, centres, .. } = below[base as usize];
        let mut moved = heights.touching().coarser(level + 1 - base);
        if base > 0 {
            moved = moved.union(centres.coarser(level - base));
        } else if !moved.is_empty() && moved.first[0] % (1 << sheet.block_log2) != 0 {
            // Within a tile, a square's last column is rounded as the next square's first.
            moved.first[0] -= 1;
        }
        self.0.forget(sheet, moved.within(on_terrain));
        let moved = moved.union(below[level as usize - 1].centres.coarser(1));
        let squares = moved.grown(1).within(on_terrain);
        if squares.is_empty() {
            return Ok(squares);
        }
        let own = self.0.get(sheet, squares, SquareErrors::default(), |tile, squares| {
            Ok(measure(&layout, level, overlay.held(Address::at(base, tile))?, squares))
        })?;
        let cells = squares.finer(1).grown(1).within(Rect::of_size(layout.cells(level)));
        let finer = overlay.read(&BOUNDS, level - 1, cells.finer(1))?;
        let children = Array2::from_fn(cells.size(), |x, y| finer[[2 * x + 1, 2 * y + 1]]);
        let lines = squares.finer(1).corners();
        let stored_lines = lines.grown(1);
        let stored = overlay.read(&BOUNDS, level, stored_lines)?;
        let window = Window { squares, on_terrain, own, children, cells, stored, stored_lines };
        let steps = TopSteps::new(overlay.base.description().grid.spacing_m, level);
        let bounds = match level {
            1 => window.bounds(|top_m| steps.stored_m(top_m)),
            _ => window.bounds(|top_m| steps.over_m(top_m)),
        };
        overlay.write(&BOUNDS, level, lines, &bounds).map(centres_in)
    }
}

fn measure(layout: &Layout, level: u32, held: &Held, wanted: Rect) -> Array2<SquareErrors> {
    let tile = held.tile.address;
    let mut errors = measure_squares(layout, level, tile, &held.tile.samples, wanted);
    let lines = Rect::point(tile.point()).finer(layout.tile_log2);
    for (at, errors) in wanted.points().zip(&mut errors.values).filter(|_| tile.level > 0) {
        let under = Rect::point(at).finer(level - tile.level).within(squares(layout, tile.level));
        let rows = held.bounds.rows(under.finer(1).from(lines.first)).skip(1).step_by(2);
        let centres = rows.flat_map(|row| row[1..].iter().step_by(2));
        *errors = errors.plus(centres.map(|centre| centre.error_m).fold(0.0, greater));
    }
    errors
}

impl Window {
    fn bounds(&self, round_top: impl Fn(f32) -> f32) -> Array2<VertexBound> {
        let lines = self.squares.finer(1).corners();
        let midpoints = || lines.points().filter(|[x, y]| (x + y) % 2 == 1);
        let mut bounds = Array2::filled(lines.size(), VertexBound::NONE);
        midpoints().for_each(|at| bounds[lines.place(at)] = self.midpoint(at));
        for (square, own) in self.squares.points().zip(&self.own.values) {
            let at @ [x, y] = lines.place(square.map(|line| 2 * line + 1));
            let has_hole = self.children_of(square.map(|line| 2 * line + 1)).any(|it| it.has_hole);
            let error_m = stored_error_m(own.centre_m);
            let sides = [[x - 1, y], [x + 1, y], [x, y - 1], [x, y + 1]].map(|at| bounds[at]);
            let own = VertexBound { error_m, has_hole, ..VertexBound::NONE };
            let centre = sides.into_iter().fold(own, VertexBound::raised_over);
            bounds[at] = VertexBound { top_m: round_top(centre.top_m), ..centre };
        }
        for at in midpoints() {
            let [one_m, other_m] = beside(at).map(|(square, _)| {
                let centre = square.map(|line| 2 * line + 1);
                match () {
                    () if self.squares.contains(square) => bounds[lines.place(centre)].top_m,
                    () if self.on_terrain.contains(square) => self.stored(centre).top_m,
                    () if square.contains(&-1) => f32::MAX,
                    () => round_top(bounds[lines.place(at)].top_m),
                }
            });
            bounds[lines.place(at)].top_m = lesser(one_m, other_m);
        }
        bounds
    }

    /// Its top is that of its children, not yet rounded.
    fn midpoint(&self, at: [i32; 2]) -> VertexBound {
        let own_m = beside(at).map(|(square, side)| match () {
            () if self.squares.contains(square) => {
                self.own[self.squares.place(square)].sides_m[side]
            }

            () => 0.0,
        });
        let own = VertexBound { error_m: greater(own_m[0], own_m[1]), ..VertexBound::NONE };
        let raised = self.children_of(at).fold(own, VertexBound::raised_over);
        // Nothing has changed under the outermost, and the square beyond may be an estimate that a
        // measurement would exceed.
        let is_beyond = |square| self.on_terrain.contains(square) && !self.squares.contains(square);
        let is_outermost = beside(at).into_iter().any(|(square, _)| is_beyond(square));
        let error_m =
            if is_outermost { self.stored(at).error_m } else { stored_error_m(raised.error_m) };
        VertexBound { error_m, ..raised }
    }

    fn children_of(&self, at: [i32; 2]) -> impl Iterator<Item = VertexBound> {
        let [x, y] = at;
        let cells = [[x - 1, y - 1], [x, y - 1], [x - 1, y], at].into_iter();
        cells.filter(|&it| self.cells.contains(it)).map(|it| self.children[self.cells.place(it)])
    }

    fn stored(&self, at: [i32; 2]) -> VertexBound {
        self.stored[self.stored_lines.place(at)]
    }
}

/// The two squares that share a midpoint, and which of its sides it is to each.
fn beside([x, y]: [i32; 2]) -> [([i32; 2], usize); 2] {
    let after = [x >> 1, y >> 1];
    match x % 2 {
        0 => [([after[0] - 1, after[1]], 1), (after, 0)],
        _ => [([after[0], after[1] - 1], 3), (after, 2)],
    }
}

fn squares(layout: &Layout, level: u32) -> Rect {
    Rect::of_size(layout.cells(level + 1))
}

/// The squares whose centres are among some samples.
fn centres_in(lines: Rect) -> Rect {
    lines.map(|first| first >> 1, |end| end >> 1)
}
