//! Tiles of a surface that cannot be measured whole. Their bounds are guessed from their own
//! samples, and then cut down to their parents', which keeps the mesh closed whatever the guess.

use glam::Vec4;

use crate::Result;
use crate::geom::{Address, Array2, Layout, Rect};
use crate::terrain::Part;
use crate::terrain::tile::{MASK_FILLED, MORPH_BAND, NodeRecord, Samples, Tile, greater, lesser};
use crate::terrain::vertex_bounds::{VertexBound, detail_m, leaf_bounds};

/// What finer levels are taken to add to a vertex's error, as a share of the largest detail near it.
const UNSEEN: f32 = 0.65;
/// However smooth the samples are, a level is left this share of its parent's error.
const LEAST_SHARE: f32 = 0.42;

/// What a child may have of its parent's [`Limit`]. Nodes need room to morph.
const INHERITED: Vec4 = Vec4::new(1.0, 1.0 - MORPH_BAND, 1.0, 1.0);

/// A vertex's error, its nodes' error, its top and its bottom negated. None may exceed a parent's.
pub type Limit = Vec4;

pub trait Field {
    fn layout(&self) -> Layout;

    /// Of some lines of a level, all on the terrain.
    fn samples(&self, level: u32, lines: Rect) -> Result<Glimpse>;

    /// The limits on all that lies in some cells of a level, unless they are to be guessed.
    fn limits(&self, level: u32, cells: Rect) -> Result<Option<Array2<Limit>>>;

    /// The error that may hide between a level's samples with no sign.
    fn least_error_m(&self, _level: u32) -> f32 {
        0.0
    }
}

/// Some lines of a level.
pub struct Glimpse {
    pub samples: Samples,
    /// The error that may hide around each, if the field can tell.
    pub hidden_m: Option<Array2<f32>>,
}

/// Some squares of a level.
struct Window {
    /// With a rim of two.
    samples: Samples,
    hidden_m: Option<Array2<f32>>,
    /// What the level above allows each square, with a rim of one.
    ceilings: Array2<Limit>,
}

pub fn tile(field: &impl Field, address: Address) -> Result<Tile> {
    if address.level > 0 {
        return whole(field, address).map(|part| part.tile);
    }
    let layout = field.layout();
    let lines = Rect::point(address.point()).finer(layout.tile_log2).corners().grown(1);
    Ok(Tile::leaf(&layout, address, samples(field, 0, lines)?.samples))
}

pub fn whole(field: &impl Field, address: Address) -> Result<Part> {
    let layout = field.layout();
    let squares = Rect::point(address.point()).finer(layout.tile_log2 - 1);
    let window = Window::new(field, address.level, squares)?;
    let samples = window.samples.cut(window.samples.heights_m.rect().grown(-1));
    let (tile, mut bounds) = if address.level == 0 {
        let bounds = window.leaf_bounds(&samples);
        (Tile::leaf(&layout, address, samples), bounds)
    } else {
        let Array2 { width, values } = window.limits(field.least_error_m(address.level));
        let bound = |it: Limit| VertexBound { error_m: it.x, top_m: it.z, has_hole: false };
        let nodes = window.nodes(&layout, address, &samples);
        let bounds = Array2 { width, values: values.into_iter().map(bound).collect() };
        (Tile { address, samples, nodes }, bounds)
    };
    if let Some(mask) = &tile.samples.mask {
        for at in squares.from(squares.first).points() {
            let centre = at.map(|line| 2 * line as usize + 1);
            let mut around = mask.window(centre, centre.map(|line| line + 2));
            bounds[centre].has_hole = around.any(|value| value < MASK_FILLED - 1.0);
        }
    }
    Ok(Part::of(tile, Some(bounds)))
}

/// Past the terrain, its edge repeats.
fn samples(field: &impl Field, level: u32, lines: Rect) -> Result<Glimpse> {
    let inside = lines.clamped(field.layout().lines(level));
    let (own, all) = (field.samples(level, inside)?, lines.from(inside.first));
    if inside == lines {
        return Ok(own);
    }
    Ok(Glimpse {
        samples: own.samples.cut(all),
        hidden_m: own.hidden_m.map(|it| it.cut_repeating(all)),
    })
}

fn cell_limits(field: &impl Field, level: u32, cells: Rect) -> Result<Array2<Limit>> {
    let inside = cells.clamped(Rect::of_size(field.layout().cells(level)));
    if let Some(limits) = field.limits(level, inside)? {
        return Ok(limits.cut_repeating(cells.from(inside.first)));
    }
    let squares = inside.coarser(1);
    let limits = Window::new(field, level, squares)?.limits(field.least_error_m(level));
    let [west, north] = squares.finer(1).place(inside.first);
    let limits = Array2::from_fn(inside.size(), |x, y| {
        let [one, other] = parents([west + x, north + y]);
        limits[one].min(limits[other]) * INHERITED
    });
    Ok(limits.cut_repeating(cells.from(inside.first)))
}

/// The two corners of a cell that are midpoints.
#[inline]
pub fn parents([x, y]: [usize; 2]) -> [[usize; 2]; 2] {
    let odd = (x + y) % 2;
    [[x + 1 - odd, y], [x + odd, y + 1]]
}

impl Window {
    fn new(field: &impl Field, level: u32, squares: Rect) -> Result<Self> {
        let Glimpse { samples, hidden_m } =
            samples(field, level, squares.finer(1).corners().grown(2))?;
        Ok(Self { samples, hidden_m, ceilings: cell_limits(field, level + 1, squares.grown(1))? })
    }

    /// Each square's largest detail, twice, then its highest sample and its lowest negated. The
    /// rim counts too.
    fn roughness(&self) -> Array2<Vec4> {
        let heights_m = &self.samples.heights_m;
        Array2::from_fn([self.ceilings.width, self.ceilings.height()], |x, y| {
            let [[nw, n, ne], [w, centre, e], [sw, s, se]] = [0, 1, 2].map(|down| {
                let row = &heights_m.row(2 * y + down)[2 * x..][..3];
                [row[0], row[1], row[2]]
            });
            let (sides, corners) = (Vec4::new(n, e, s, w), Vec4::new(nw, ne, se, sw));
            let details = sides - 0.5 * (corners + Vec4::new(ne, se, sw, nw));
            let diagonals =
                greater(detail_m(centre, [nw, se]).abs(), detail_m(centre, [ne, sw]).abs());
            let largest = greater(details.abs().max_element(), 0.7 * diagonals);
            let top = greater(sides.max(corners).max_element(), centre);
            Vec4::new(largest, diagonals, top, -lesser(sides.min(corners).min_element(), centre))
        })
    }

    /// Of every vertex.
    fn limits(&self, least_error_m: f32) -> Array2<Limit> {
        let (heights_m, roughness) = (&self.samples.heights_m, self.roughness());
        let size @ [width, height] = [heights_m.width - 4, heights_m.height() - 4];
        let mut limits = Array2::filled(size, Vec4::new(0.0, 0.0, f32::MIN, f32::MIN));
        for y in 0..height {
            // The way from a midpoint to the ends of its edge, and to its two squares.
            let (along, across) = if y % 2 == 0 { ([1, 0], [0, 1]) } else { ([0, 1], [1, 0]) };
            for x in (1 - y % 2..width).step_by(2) {
                let after = [x / 2 + 1, y / 2 + 1];
                let squares = [[after[0] - across[0], after[1] - across[1]], after];
                // Its descendants reach into the squares before and after those.
                let near = squares.into_iter().fold(Vec4::MIN, |most, [x, y]| {
                    let before = roughness[[x - along[0], y - along[1]]];
                    most.max(before)
                        .max(roughness[[x, y]])
                        .max(roughness[[x + along[0], y + along[1]]])
                });
                let ends_m = [
                    heights_m[[x + 2 - along[0], y + 2 - along[1]]],
                    heights_m[[x + 2 + along[0], y + 2 + along[1]]],
                ];
                let ceiling = self.ceilings[squares[0]].min(self.ceilings[squares[1]]);
                let hidden_m = self
                    .hidden_m
                    .as_ref()
                    .map_or(0.0, |it| it.window([x + 1, y + 1], [x + 3, y + 3]).fold(0.0, greater));
                let own_m = detail_m(heights_m[[x + 2, y + 2]], ends_m).abs();
                let error_m = greater(own_m + UNSEEN * near.x, 0.55 * own_m + hidden_m);
                let error_m = greater(error_m, greater(least_error_m, LEAST_SHARE * ceiling.x));
                let extent = near * Vec4::new(0.0, 0.0, 1.0, 1.0);
                limits[[x, y]] = (extent + error_m * Vec4::new(1.0, 1.0, 2.0, 2.0)).min(ceiling);
            }
        }
        for [x, y] in centres(size) {
            let (square, sides) = ([x / 2 + 1, y / 2 + 1], sides([x, y]).map(|at| limits[at]));
            let own = roughness[square];
            let own = Vec4::new(own.y + UNSEEN * own.x, 0.0, own.z, own.w);
            limits[[x, y]] = sides.into_iter().fold(own.min(self.ceilings[square]), Vec4::max);
        }
        limits
    }

    /// Level 0 is measured, but its parents have the last word.
    fn leaf_bounds(&self, samples: &Samples) -> Array2<VertexBound> {
        let mut bounds = leaf_bounds(samples);
        let side = bounds.width;
        for (y, row) in bounds.values.chunks_mut(side).enumerate() {
            for (x, bound) in row.iter_mut().enumerate() {
                let before = self.ceilings[[x.div_ceil(2), y.div_ceil(2)]];
                let ceiling = before.min(self.ceilings[[x / 2 + 1, y / 2 + 1]]);
                bound.error_m = lesser(bound.error_m, ceiling.x);
                bound.top_m = lesser(bound.top_m, ceiling.z);
            }
        }
        bounds
    }

    /// A node answers for a square around it, and so for every finer node that touches it.
    fn nodes(&self, layout: &Layout, tile: Address, samples: &Samples) -> Array2<NodeRecord> {
        let (shift, cells) = (layout.tile_nodes_log2(), layout.patch_cells() as usize);
        Array2::from_fn([1 << shift; 2], |x, y| {
            let node = [(tile.x << shift) + x as u32, (tile.y << shift) + y as u32];
            if !layout.has_node(Address::new(tile.level, node[0], node[1])) {
                return NodeRecord::EMPTY;
            }
            let first = [x * cells / 2, y * cells / 2];
            let ceilings = self.ceilings.window(first, first.map(|line| line + cells / 2 + 1));
            let most = ceilings.fold(Vec4::MIN, Vec4::max);
            let drawn = match samples.mask {
                Some(_) => samples.extent([x * cells, y * cells], cells).drawn,
                None => 1,
            };
            NodeRecord { min_m: -most.w, max_m: most.z, error_m: most.y, drawn }
        })
    }
}

fn centres([width, height]: [usize; 2]) -> impl Iterator<Item = [usize; 2]> {
    (1..height).step_by(2).flat_map(move |y| (1..width).step_by(2).map(move |x| [x, y]))
}

fn sides([x, y]: [usize; 2]) -> [[usize; 2]; 4] {
    [[x - 1, y], [x + 1, y], [x, y - 1], [x, y + 1]]
}
