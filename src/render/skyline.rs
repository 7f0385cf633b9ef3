//! What the loaded ground hides from one eye, so that the tiles behind it need not be downloaded.
//!
//! It is worked out on the flat map. The Earth's curve lowers far ground more than near, and only hides more.

use std::f64::consts::TAU;

use glam::{DVec2, DVec3, Vec3Swizzles};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::geom::{Aabb, Address, Rect};
use crate::terrain::Terrain;
use crate::terrain::resident::Resident;
use crate::terrain::tile::NodeRecord;

const BEARINGS: i32 = 4096;
const RINGS: usize = 96;
const RINGS_PER_DOUBLING: f64 = 4.0;

pub struct Skyline {
    terrain: Terrain,
    eye: DVec3,
    /// By how much of a slope the drawn ground may differ from the source.
    tolerance: f64,
    /// An eye that turns out to be under the ground sees past it.
    is_buried: bool,
    /// For each bearing and each ring, the slope under which every ray has met nearer ground.
    slopes: Vec<[f32; RINGS]>,
    /// The highest point of each node of the tiles that it has seen.
    tops_m: FxHashMap<Address, Vec<f32>>,
    /// Tiles, with the margins that they were found to be hidden with. It only rises, so they stay so.
    hidden: FxHashSet<(Address, u32)>,
}

/// A box as the eye sees it.
struct Sector {
    /// In steps of a turn over [`BEARINGS`], which may run past it.
    bearings: [f64; 2],
    distances_m: [f64; 2],
}

impl Skyline {
    /// `None` where a ray could get under the ground: through a hole, or from beyond the edge.
    pub fn new(terrain: &Terrain, eye: DVec3, tolerance: f64) -> Option<Self> {
        let [low, high] = terrain.bounds_m().map(|corner| DVec3::from(corner).xz());
        (eye.xz().clamp(low, high) == eye.xz() && !terrain.outline().has_holes).then(|| Self {
            terrain: terrain.clone(),
            eye,
            tolerance,
            is_buried: false,
            slopes: vec![[f32::MIN; RINGS]; BEARINGS as usize],
            tops_m: FxHashMap::default(),
            hidden: FxHashSet::default(),
        })
    }

    /// The order of the tiles makes no difference.
    pub fn add(&mut self, tile: Address, slot: u32, resident: &Resident) {
        let layout = *self.terrain.layout();
        let mut tops_m = vec![f32::MAX; layout.nodes_per_tile()];
        for node in
            self.nodes(tile.level, Rect::point(tile.point()).finer(layout.tile_nodes_log2()))
        {
            let record = resident.record(slot, node);
            tops_m[layout.tile_of(node).1] = record.max_m;
            self.raise(&self.box_of(node, record));
        }
        self.tops_m.insert(tile, tops_m);
    }

    fn raise(&mut self, bounds: &Aabb) {
        let gap_m = bounds.gap(self.eye);
        self.is_buried |= gap_m.xz() == DVec2::ZERO && self.eye.y < bounds.min.y;
        let Some(Sector { bearings: [from, to], distances_m }) = self.sector(bounds) else {
            return;
        };
        let [near, far] = distances_m.map(|it| (bounds.min.y - self.eye.y) / it);
        let (slope, ring) = (near.min(far) as f32, self.ring(distances_m[1]) + 1);
        for bearing in from.ceil() as i32..to.floor() as i32 {
            let beyond = &mut self.slopes[bearing.rem_euclid(BEARINGS) as usize][ring..];
            beyond.iter_mut().take_while(|it| **it < slope).for_each(|it| *it = slope);
        }
    }

    /// Whether nothing shows of a tile below the root, nor of `margin_cells` of its level around it.
    pub fn hides(&mut self, tile: Address, margin_cells: u32) -> bool {
        let layout = self.terrain.layout();
        let above = Rect::point(tile.point()).finer(layout.tile_nodes_log2() - 1);
        let above = above.grown(margin_cells.div_ceil(2 * layout.patch_cells()) as i32);
        let is_hidden = self.hidden.contains(&(tile, margin_cells))
            || self.nodes(tile.level + 1, above).all(|node| self.hides_node(node));
        if is_hidden {
            self.hidden.insert((tile, margin_cells));
        }
        is_hidden && !self.is_buried
    }

    fn hides_node(&self, node: Address) -> bool {
        let layout = self.terrain.layout();
        let top_m = (0..=layout.root_level - node.level).find_map(|up| {
            let (tile, place) =
                layout.tile_of(Address::new(node.level + up, node.x >> up, node.y >> up));
            Some(self.tops_m.get(&tile)?[place])
        });
        let Some(max_m) = top_m else { return false };
        let bounds = self.box_of(node, &NodeRecord { min_m: max_m, max_m, ..NodeRecord::EMPTY });
        self.sector(&bounds).is_some_and(|Sector { bearings: [from, to], distances_m }| {
            let [near, far] = distances_m.map(|it| (bounds.max.y - self.eye.y) / it);
            let (slope, ring) = (near.max(far), self.ring(distances_m[0]));
            // A pixel spans more of a slope that is steep.
            let slope = (slope + self.tolerance * (1.0 + slope * slope)) as f32;
            (from.floor() as i32..to.ceil() as i32)
                .all(|bearing| slope < self.slopes[bearing.rem_euclid(BEARINGS) as usize][ring])
        })
    }

    fn nodes(&self, level: u32, rect: Rect) -> impl Iterator<Item = Address> + use<> {
        let all = Rect::of_size(self.terrain.layout().nodes(level));
        rect.within(all).points().map(move |at| Address::at(level, at))
    }

    fn box_of(&self, node: Address, record: &NodeRecord) -> Aabb {
        let layout = self.terrain.layout();
        self.terrain.box_over(layout.span(node, layout.patch_log2, 0), record)
    }

    fn ring(&self, distance_m: f64) -> usize {
        let cells = distance_m / self.terrain.cell_m().min_element();
        ((RINGS_PER_DOUBLING * cells.log2()) as usize).min(RINGS - 1)
    }

    /// `None` if the eye is over or under it.
    fn sector(&self, bounds: &Aabb) -> Option<Sector> {
        let [low, high] = [bounds.min, bounds.max].map(|corner| (corner - self.eye).xz());
        let near_m = Some(DVec2::ZERO.clamp(low, high).length()).filter(|&it| it > 0.0)?;
        let (middle, corners) =
            (low.midpoint(high), [low, high, low.with_x(high.x), high.with_x(low.x)]);
        let turned = corners.map(|corner| middle.perp_dot(corner).atan2(middle.dot(corner)));
        let ends = [f64::min, f64::max].map(|pick| turned.into_iter().fold(0.0, pick));
        Some(Sector {
            bearings: ends.map(|it| (middle.to_angle() + it) * f64::from(BEARINGS) / TAU),
            distances_m: [near_m, low.abs().max(high.abs()).length()],
        })
    }
}
