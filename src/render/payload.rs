//! A tile in the form that the GPU takes, made on a loader thread.

use half::f16;
use half::slice::HalfFloatSliceExt;

use crate::Result;
use crate::geom::{Address, Array2};
use crate::stream::{Quadrant, TileLoader};
use crate::terrain::Terrain;
use crate::terrain::resident::MeshTile;
use crate::terrain::tile::{NodeRecord, Samples};
use crate::terrain::vertex_bounds::{BoundPacking, VertexBound};

/// Cells along the side of a block, the unit of occlusion culling.
pub const BLOCK_CELLS: usize = 4;

/// Planes hold the tile's samples, edges included, without the rim.
pub struct Payload {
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

pub struct TerrainLoader(pub Terrain);

impl TileLoader for TerrainLoader {
    type Tile = Payload;

    fn load(&self, tile: Address) -> Result<Payload> {
        Payload::load(&self.0, tile)
    }

    fn quadrants(tile: &Payload) -> [Quadrant; 4] {
        tile.quadrants
    }

    fn revision(&self) -> u64 {
        self.0.source().revision()
    }

    fn revision_of(&self, tile: Address) -> u64 {
        self.0.source().revision_of(tile)
    }
}

impl Payload {
    pub fn load(terrain: &Terrain, address: Address) -> Result<Self> {
        let tile = terrain.source().tile(address)?;
        let Samples { heights_m, smooth_m, mask } = &tile.samples;
        let side = heights_m.width - 2;
        let mask = (terrain.description().hole_count > 0).then(|| match mask {
            Some(mask) => mask.without_rim().into_iter().map(|value| value as u8).collect(),
            None => vec![u8::MAX; side * side],
        });
        let blocks = Array2::from_fn([side / BLOCK_CELLS; 2], |x, y| {
            let first = [x, y].map(|line| line * BLOCK_CELLS + 1);
            let heights_m = heights_m.window(first, first.map(|line| line + BLOCK_CELLS));
            let extent = NodeRecord::of_heights(heights_m);
            [extent.min_m, extent.max_m]
        });
        let mesh = MeshTile::new(terrain, &tile)?;
        let nodes = tile.quadrants();
        let packing = BoundPacking::new(&terrain.description().root);
        let quadrant = |index| Quadrant {
            nodes: nodes[index],
            vertices: over_midpoints(&mesh.bounds, side, index, packing),
        };
        Ok(Self {
            quadrants: std::array::from_fn(quadrant),
            mesh,
            slopes: slopes(terrain, address, smooth_m.as_ref().unwrap_or(heights_m)),
            mask,
            blocks_m: blocks.values,
            nodes: tile.nodes.values,
        })
    }
}

/// A bound on the midpoints in a quadrant of a tile, which are the parents of the tile under it.
fn over_midpoints(
    bounds: &[u32],
    side: usize,
    quadrant: usize,
    packing: BoundPacking,
) -> VertexBound {
    let [west, north] = [quadrant & 1, quadrant >> 1].map(|half| half * (side / 2));
    let rows = bounds.chunks(side).enumerate().skip(north).take(side / 2 + 1);
    let midpoints =
        rows.flat_map(|(y, row)| row[west + 1 - y % 2..=west + side / 2].iter().step_by(2));
    let unpacked = |&it: &u32| VertexBound {
        error_m: BoundPacking::error_m(it),
        top_m: packing.top_m(it),
        has_hole: false,
    };
    midpoints.map(unpacked).fold(VertexBound::NONE, VertexBound::raised_over)
}

/// Central differences, over the true distances where the terrain's edge shortens them.
fn slopes(terrain: &Terrain, tile: Address, heights_m: &Array2<f32>) -> Vec<u16> {
    let (layout, side) = (terrain.layout(), heights_m.width - 2);
    let [per_metre_x, per_metre_z] = [0, 1].map(|axis| {
        let first = i64::from([tile.x, tile.y][axis]) << layout.tile_log2;
        let at = |line| layout.sample(axis, tile.level, line);
        let run_m =
            |line| f64::from((at(line + 1) - at(line - 1)).max(1)) * terrain.spacing_m()[axis];
        (first..first + side as i64).map(|line| run_m(line).recip() as f32).collect::<Vec<_>>()
    });
    let steepest = f16::MAX.to_f32();
    let mut slopes = Vec::with_capacity(side * side);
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
