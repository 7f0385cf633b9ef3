//! A tile in the form that the GPU takes, made on a loader thread.

use half::f16;
use half::slice::HalfFloatSliceExt;
use parking_lot::Mutex;

use crate::Result;
use crate::geom::{Address, Array2, Rect};
use crate::stream::{Quadrant, TileLoader};
use crate::terrain::resident::MeshTile;
use crate::terrain::tile::{NodeRecord, Samples};
use crate::terrain::vertex_bounds::{BoundPacking, VertexBound};
use crate::terrain::{Part, Terrain};

/// Cells along the side of a block, the unit of occlusion culling.
pub const BLOCK_CELLS: usize = 1 << Part::STEP_LOG2;

/// A guessed error is mostly that of the vertex itself. This share is left for the tile under it.
const GUESSED_SHARE: f32 = 0.62;

/// Planes hold `lines` of the tile's samples: all of them, edges included, or those of an edit.
pub struct Payload {
    pub lines: Rect,
    pub nodes: Vec<NodeRecord>,
    pub quadrants: [Quadrant; 4],
    pub mesh: MeshTile,
    /// Rise per metre along x and z of the filtered heights, as pairs of half floats.
    pub slopes: Vec<u16>,
    /// The drawn share of each sample, for a terrain with holes.
    pub mask: Option<Vec<u8>>,
    /// The lowest and highest of this level's heights in each block.
    pub blocks_m: Vec<[f32; 2]>,
}

/// What all tiles on the GPU must have in common.
#[derive(Clone, Copy, PartialEq)]
pub struct Form {
    pub packing: BoundPacking,
    pub has_mask: bool,
}

pub struct TerrainLoader {
    terrain: Terrain,
    /// And how often it has changed, which counts as a change of every tile.
    form: Mutex<(Form, u64)>,
}

/// The bits of a revision that are the source's. Those above count the forms.
const SOURCE_BITS: u32 = 44;

impl TerrainLoader {
    pub fn new(terrain: &Terrain) -> Self {
        let form = Form { packing: terrain.packing(), has_mask: terrain.outline().has_holes };
        Self { terrain: terrain.clone(), form: Mutex::new((form, 0)) }
    }

    pub fn form(&self) -> Form {
        self.form.lock().0
    }

    /// Takes the form that the terrain needs now. A mask, once there, stays.
    pub fn follow_edits(&self) {
        let (form, count) = &mut *self.form.lock();
        let has_mask = form.has_mask || self.terrain.outline().has_holes;
        let old = std::mem::replace(form, Form { packing: self.terrain.packing(), has_mask });
        *count += u64::from(*form != old);
    }

    fn forms(&self) -> u64 {
        self.form.lock().1 << SOURCE_BITS
    }
}

impl TileLoader for TerrainLoader {
    type Tile = Payload;

    fn load(&self, tile: Address) -> Result<Payload> {
        Ok(Payload::new(&self.terrain, self.terrain.source().whole(tile)?, self.form()))
    }

    fn reload(&self, tile: Address, held: u64) -> Result<Payload> {
        let Some(since) = held.checked_sub(self.forms()) else { return self.load(tile) };
        Ok(Payload::new(
            &self.terrain,
            self.terrain.source().changed_part(tile, since)?,
            self.form(),
        ))
    }

    fn quadrants(tile: &Payload) -> [Quadrant; 4] {
        tile.quadrants
    }

    fn is_remote(&self) -> bool {
        self.terrain.source().is_remote()
    }

    fn revision(&self) -> u64 {
        self.forms() + self.terrain.source().revision()
    }

    fn revision_of(&self, tile: Address) -> u64 {
        self.forms() + self.terrain.source().revision_of(tile)
    }
}

impl Payload {
    fn new(terrain: &Terrain, part: Part, form: Form) -> Self {
        let Samples { heights_m, smooth_m, mask } = &part.tile.samples;
        let size = part.lines.size();
        let mask = form.has_mask.then(|| match mask {
            Some(mask) => mask.without_rim().into_iter().map(|value| value as u8).collect(),
            None => vec![u8::MAX; size[0] * size[1]],
        });
        let blocks = Array2::from_fn(size.map(|side| side / BLOCK_CELLS), |x, y| {
            let first = [x, y].map(|line| line * BLOCK_CELLS + 1);
            let heights_m = heights_m.window(first, first.map(|line| line + BLOCK_CELLS));
            let extent = NodeRecord::of_heights(heights_m);
            [extent.min_m, extent.max_m]
        });
        let mesh = MeshTile::new(&part, form.packing);
        let nodes = part.tile.quadrants();
        let share =
            if terrain.has_guessed_children(part.tile.address) { GUESSED_SHARE } else { 1.0 };
        let bound = |square: [i32; 2], halvings: u32| {
            let lines = Rect::point(square).finer(terrain.layout().tile_log2 - halvings).corners();
            let lines = lines.within(part.lines).from(part.lines.first);
            let vertices = over_midpoints(&mesh.bounds, size[0], lines, form.packing);
            VertexBound { error_m: share * vertices.error_m, ..vertices }
        };
        let quadrant = |index: usize| {
            let square = [index as i32 & 1, index as i32 >> 1];
            let part_errors_m = std::array::from_fn(|at| match terrain.source().is_remote() {
                true => bound(Quadrant::part(square, at), 1 + Quadrant::SIDE_PARTS_LOG2).error_m,
                false => f32::INFINITY,
            });
            Quadrant { nodes: nodes[index], vertices: bound(square, 1), part_errors_m }
        };
        Self {
            lines: part.lines,
            quadrants: std::array::from_fn(quadrant),
            mesh,
            slopes: slopes(terrain, &part, smooth_m.as_ref().unwrap_or(heights_m)),
            mask,
            blocks_m: blocks.values,
            nodes: part.tile.nodes.values,
        }
    }

    pub fn extent(&self) -> NodeRecord {
        self.quadrants.iter().fold(NodeRecord::EMPTY, |all, it| all.union(it.nodes))
    }
}

/// A bound on the midpoints in a quadrant of a tile, which are the parents of the tile under it.
fn over_midpoints(bounds: &[u32], width: usize, lines: Rect, packing: BoundPacking) -> VertexBound {
    let ([west, north], [columns, rows]) = (lines.first.map(|line| line as usize), lines.size());
    let rows = bounds.chunks(width).enumerate().skip(north).take(rows);
    let midpoints =
        rows.flat_map(|(y, row)| row[west + 1 - y % 2..west + columns].iter().step_by(2));
    let unpacked = |&it: &u32| VertexBound {
        error_m: BoundPacking::error_m(it),
        top_m: packing.top_m(it),
        has_hole: false,
    };
    midpoints.map(unpacked).fold(VertexBound::NONE, VertexBound::raised_over)
}

/// Central differences, over the true distances where the terrain's edge shortens them.
fn slopes(terrain: &Terrain, part: &Part, heights_m: &Array2<f32>) -> Vec<u16> {
    let (layout, tile, size @ [side, _]) = (terrain.layout(), part.tile.address, part.lines.size());
    let [per_metre_x, per_metre_z] = [0, 1].map(|axis| {
        let first = i64::from((tile.point()[axis] << layout.tile_log2) + part.lines.first[axis]);
        let at = |line| layout.sample(axis, tile.level, line);
        let run_m = |line| f64::from((at(line + 1) - at(line - 1)).max(1)) * terrain.cell_m()[axis];
        (first..first + size[axis] as i64)
            .map(|line| run_m(line).recip() as f32)
            .collect::<Vec<_>>()
    });
    let steepest = f16::MAX.to_f32();
    let mut slopes = Vec::with_capacity(size[0] * size[1]);
    for (y, per_metre_z) in per_metre_z.into_iter().enumerate() {
        let [north, row, south] = [y, y + 1, y + 2].map(|y| &heights_m.row(y)[..side + 2]);
        slopes.extend((0..side).map(|x| {
            let east = (row[x + 2] - row[x]) * per_metre_x[x];
            [east, (south[x + 1] - north[x + 1]) * per_metre_z]
                .map(|s| s.clamp(-steepest, steepest))
        }));
    }
    let mut halves = vec![f16::ZERO; 2 * slopes.len()];
    halves.convert_from_f32_slice(slopes.as_flattened());
    halves.reinterpret_cast().to_vec()
}
