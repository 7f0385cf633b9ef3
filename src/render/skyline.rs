//! What the loaded ground hides from one eye, so that the tiles behind it need not be downloaded.
//!
//! It is worked out on the flat map. The Earth's curve lowers far ground more than near, and only hides more.

use std::f64::consts::TAU;

use glam::{DVec2, DVec3, DVec4, UVec2, Vec3Swizzles, uvec2};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::geom::{Aabb, Address, Rect};
use crate::terrain::Terrain;
use crate::terrain::resident::Resident;
use crate::terrain::tile::NodeRecord;

const BEARINGS: i32 = 4096;
const RINGS: usize = 96;
const RINGS_PER_DOUBLING: f64 = 4.0;

/// What a skyline allows for.
#[derive(Clone, Copy, PartialEq)]
pub struct Margins {
    /// By how much of a slope the drawn ground may differ from the source.
    pub slope: f64,
    /// No point of the near plane is farther from the eye.
    pub clearance_m: f64,
    /// The height of what stands on the tiles.
    pub plants_m: f64,
}

pub struct Skyline {
    terrain: Terrain,
    eye: DVec3,
    margins: Margins,
    /// The finest tile under the eye so far.
    footing: Option<Address>,
    /// Whether the eye is over that tile's ground, once that has been asked. One that is not sees past it.
    is_clear: Option<bool>,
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
    pub fn new(terrain: &Terrain, eye: DVec3, margins: Margins) -> Option<Self> {
        let [low, high] = terrain.bounds_m().map(|corner| DVec3::from(corner).xz());
        (eye.xz().clamp(low, high) == eye.xz() && !terrain.outline().has_holes).then(|| Self {
            terrain: terrain.clone(),
            eye,
            margins,
            footing: None,
            is_clear: None,
            slopes: vec![[f32::MIN; RINGS]; BEARINGS as usize],
            tops_m: FxHashMap::default(),
            hidden: FxHashSet::default(),
        })
    }

    pub fn margins(&self) -> Margins {
        self.margins
    }

    pub fn set_margins(&mut self, margins: Margins) {
        if std::mem::replace(&mut self.margins, margins) != margins {
            self.hidden.clear();
            self.is_clear = None;
        }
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
        let is_under = self.cell_under(tile.level).0 >> layout.tile_log2 == uvec2(tile.x, tile.y);
        if is_under && self.footing.is_none_or(|it| it.level > tile.level) {
            (self.footing, self.is_clear) = (Some(tile), None);
        }
    }

    /// The cell of a level that is under the eye, and how far across it that lies.
    fn cell_under(&self, level: u32) -> (UVec2, DVec2) {
        let last = UVec2::from(self.terrain.layout().last);
        let point = self.terrain.samples_at(self.eye.xz()).clamp(DVec2::ZERO, last.as_dvec2());
        let cell = point.as_uvec2().min(last - 1) >> level;
        let [first, next] = [cell, cell + 1].map(|it| (it << level).min(last).as_dvec2());
        (cell, (point - first) / (next - first))
    }

    /// The tile has been downloaded, so reading it again waits for nothing.
    fn is_clear_of(&self, tile: Address) -> bool {
        let Ok(read) = self.terrain.source().tile(tile) else { return false };
        let (cell, within) = self.cell_under(tile.level);
        let [x, y] =
            (cell % self.terrain.layout().tile_cells()).to_array().map(|it| it as usize + 1);
        let heights = [[x, y], [x + 1, y], [x, y + 1], [x + 1, y + 1]]
            .map(|at| f64::from(read.samples.heights_m[at]) * self.terrain.exaggeration());
        let [nw, ne, sw, se] = heights;
        // The cell may be split along either diagonal.
        let twists = [within.min_element(), (within.element_sum() - 1.0).max(0.0)];
        let [one, other] = twists.map(|it| it * (nw - ne - sw + se));
        let ground_m = nw + within.dot(DVec2::new(ne - nw, sw - nw)) + one.max(other);
        let relief_m = DVec4::from(heights).max_element() - DVec4::from(heights).min_element();
        let cell_m = self.terrain.cell_m().min_element() * f64::from(1 << tile.level);
        let Margins { clearance_m, .. } = self.margins;
        clearance_m < cell_m
            && self.eye.y > ground_m + clearance_m * (1.0 + 2.0 * relief_m / cell_m)
    }

    fn raise(&mut self, bounds: &Aabb) {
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
        if is_hidden && self.is_clear.is_none() {
            self.is_clear = self.footing.map(|tile| self.is_clear_of(tile));
        }
        is_hidden && self.is_clear == Some(true)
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
            let rise_m = bounds.max.y + self.margins.plants_m - self.eye.y;
            let [near, far] = distances_m.map(|it| rise_m / it);
            let (slope, ring) = (near.max(far), self.ring(distances_m[0]));
            // A pixel spans more of a slope that is steep.
            let slope = (slope + self.margins.slope * (1.0 + slope * slope)) as f32;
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
