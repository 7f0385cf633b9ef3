//! Why tiles are wanted, and the list of those to hold.

use rustc_hash::FxHashMap;

use crate::geom::Address;
use crate::terrain::tile::NodeRecord;
use crate::terrain::vertex_bounds::VertexBound;

/// What a resident tile tells of one of its children.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Quadrant {
    /// The union of the records of the nodes above it.
    pub nodes: NodeRecord,
    /// A bound on all its vertices.
    pub vertices: VertexBound,
    /// The same for the errors in each part of it, row by row. They are infinite where they are not known.
    pub part_errors_m: [f32; Self::PARTS],
}

impl Quadrant {
    pub const SIDE_PARTS_LOG2: u32 = 2;
    pub const PARTS: usize = 1 << (2 * Self::SIDE_PARTS_LOG2);

    /// The column and row of a part among those of its level, given those of its tile.
    pub fn part([x, y]: [i32; 2], index: usize) -> [i32; 2] {
        let side = 1 << Self::SIDE_PARTS_LOG2;
        [x * side + index as i32 % side, y * side + index as i32 / side]
    }

    pub fn of_nodes(nodes: NodeRecord) -> Self {
        Self { nodes, vertices: VertexBound::NONE, part_errors_m: [f32::INFINITY; Self::PARTS] }
    }

    /// This, if it bounds `other`. What must grow gets room to spare, so that the next edits of a
    /// stroke need no new plan.
    pub fn covering(self, other: Self) -> Self {
        let NodeRecord { min_m, max_m, drawn, .. } = self.nodes.union(other.nodes);
        let room_m = (max_m - min_m).max(0.0) / 8.0;
        let over = |old: f32, new: f32, room: f32| if new > old { new + room } else { old };
        let error_m = |old_m, new_m| over(old_m, new_m, new_m / 4.0);
        let nodes = NodeRecord {
            min_m: -over(-self.nodes.min_m, -min_m, room_m),
            max_m: over(self.nodes.max_m, max_m, room_m),
            error_m: error_m(self.nodes.error_m, other.nodes.error_m),
            drawn,
        };
        let vertices = VertexBound {
            error_m: error_m(self.vertices.error_m, other.vertices.error_m),
            top_m: over(self.vertices.top_m, other.vertices.top_m, room_m),
            ..self.vertices
        };
        let part_errors_m =
            std::array::from_fn(|at| error_m(self.part_errors_m[at], other.part_errors_m[at]));
        Self { nodes, vertices, part_errors_m }
    }
}

/// Why a tile is wanted, weakest first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Need {
    Spare,
    /// Ground in view is shaded from it.
    Shading,
    /// The mesh needs it. Unless the ground is invented or remote, this depends on the eye's position alone.
    Geometry,
}

#[derive(Clone, Copy, Debug)]
pub struct Want {
    pub need: Need,
    /// The distance from which the tile is needed, over its actual distance.
    pub urgency: f32,
    pub in_view: bool,
}

impl Want {
    /// What counts when several views want a tile.
    pub fn strongest(wants: impl Iterator<Item = Self>) -> Self {
        let unwanted = Self { need: Need::Spare, urgency: 0.0, in_view: false };
        wants.max_by_key(|want| (want.need, want.urgency.to_bits())).unwrap_or(unwanted)
    }
}

/// How much a tile is wanted, given what its parent tells of it.
pub type Demand<'a> = dyn Fn(Address, &Quadrant) -> Want + 'a;

/// Positive floats sort as their bits do.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Entry {
    pub need: Need,
    pub urgency_bits: u32,
    pub tile: Address,
    pub in_view: bool,
}

#[derive(Default)]
pub struct Plan {
    /// Each tile comes after those that it rests on.
    pub entries: Vec<Entry>,
    /// Whether a tile that is needed, not just spare, was left out.
    pub budget_hit: bool,
    /// The number of the last plan that held a tile, for at least those that are resident.
    pub stamps: FxHashMap<Address, u32>,
    pub number: u32,
}

impl Plan {
    /// How many plans ago a tile was last held.
    pub fn age(&self, tile: Address) -> u32 {
        self.stamps.get(&tile).map_or(u32::MAX, |&stamp| self.number.wrapping_sub(stamp))
    }

    pub fn holds(&self, tile: Address) -> bool {
        self.age(tile) == 0
    }
}
