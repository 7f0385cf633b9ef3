//! Chooses the tiles to hold: best first, with all that they rest on, until the slots run out.

use std::collections::BinaryHeap;

use super::residency::{Residency, supports};
use crate::geom::{Address, Layout};
use crate::terrain::resident::PageGrid;
use crate::terrain::tile::NodeRecord;

/// A tile that is showing keeps its place against one that is this much more urgent.
const INCUMBENT_BONUS: f32 = 1.15;
/// Spare slots take tiles whose urgency is at least this.
const PREFETCH_URGENCY: f32 = 0.75;

/// Why a tile is wanted, weakest first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Need {
    Spare,
    /// Ground in view is shaded from it.
    Shading,
    /// The mesh needs it. This depends on the eye's position alone.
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

/// How much a tile is wanted, given the union of the records of the nodes above it.
pub type Demand<'a> = dyn Fn(Address, &NodeRecord) -> Want + 'a;

/// Positive floats sort as their bits do.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Entry {
    pub need: Need,
    pub urgency_bits: u32,
    pub tile: Address,
    pub in_view: bool,
}

pub struct Plan {
    layout: Layout,
    grid: PageGrid,
    /// Each tile comes after those that it rests on.
    pub entries: Vec<Entry>,
    /// Whether a tile that is needed, not just spare, was left out.
    pub budget_hit: bool,
    /// For each tile, the number of the last plan that held it.
    stamps: Vec<u32>,
    number: u32,
    candidates: BinaryHeap<Entry>,
}

impl Plan {
    pub fn new(layout: Layout, slots: usize) -> Self {
        let grid = PageGrid::new(&layout);
        Self {
            layout,
            grid,
            entries: Vec::with_capacity(slots + 64),
            budget_hit: false,
            stamps: vec![0; grid.entries()],
            number: 0,
            candidates: BinaryHeap::with_capacity(3 * slots + 4),
        }
    }

    /// How many plans ago a tile was last held.
    pub fn age(&self, tile: Address) -> u32 {
        self.number.wrapping_sub(self.stamps[self.grid.index(tile)])
    }

    pub fn holds(&self, tile: Address) -> bool {
        self.age(tile) == 0
    }

    /// Only resident tiles tell what lies under them, so a plan deepens as tiles arrive.
    pub fn remake(&mut self, residency: &Residency, demand: &Demand<'_>, prefetch: bool) {
        let slots = residency.capacity();
        let least_spare_urgency = match prefetch {
            true if self.layout.tile_count() <= slots as u64 => 0.0,
            true => PREFETCH_URGENCY,
            false => f32::INFINITY,
        };
        self.number = self.number.wrapping_add(1);
        self.entries.clear();
        self.candidates.clear();
        self.budget_hit = false;
        let (urgency_bits, tile) = (f32::MAX.to_bits(), self.layout.root());
        self.candidates.push(Entry { need: Need::Geometry, urgency_bits, tile, in_view: true });
        while let Some(entry) = self.candidates.pop() {
            let before = self.entries.len();
            self.admit(entry);
            if self.entries.len() > slots {
                for dropped in self.entries.drain(before..) {
                    self.stamps[self.grid.index(dropped.tile)] = self.number.wrapping_sub(1);
                }
                self.budget_hit = entry.need > Need::Spare;
                return;
            }
            for (tile, above) in residency.children(entry.tile) {
                let Want { need, urgency, in_view } = demand(tile, &above);
                let bonus = if residency.is_showing(tile) { INCUMBENT_BONUS } else { 1.0 };
                if need > Need::Spare || urgency >= least_spare_urgency {
                    let rank = (need, (urgency * bonus).to_bits());
                    let (need, urgency_bits) = rank.min((entry.need, entry.urgency_bits));
                    self.candidates.push(Entry { need, urgency_bits, tile, in_view });
                }
            }
        }
    }

    fn admit(&mut self, entry: Entry) {
        if !self.holds(entry.tile) {
            supports(self.layout, entry.tile).for_each(|tile| self.admit(Entry { tile, ..entry }));
            self.stamps[self.grid.index(entry.tile)] = self.number;
            self.entries.push(entry);
        }
    }
}
