//! Chooses the tiles to hold: best first, with all that they rest on, until the slots run out.

use std::collections::BinaryHeap;

use super::plan::{Demand, Entry, Need, Plan, Want};
use super::residency::Residency;
use crate::geom::Layout;

/// A tile that is showing keeps its place against one that is this much more urgent.
const INCUMBENT_BONUS: f32 = 1.15;
/// Spare slots take tiles whose urgency is at least this.
const PREFETCH_URGENCY: f32 = 0.75;

pub struct Planner {
    pub plan: Plan,
    layout: Layout,
    candidates: BinaryHeap<Entry>,
    prefetch: bool,
}

impl Planner {
    /// It reserves all that it will need, so that no frame allocates.
    pub fn new(layout: Layout, slots: usize, prefetch: bool) -> Self {
        let mut plan = Plan::default();
        plan.entries.reserve(slots + 128);
        plan.stamps.reserve(8 * slots + 512);
        Self { plan, layout, candidates: BinaryHeap::with_capacity(3 * slots + 4), prefetch }
    }

    /// Only resident tiles tell what lies under them, so a plan deepens as tiles arrive.
    pub fn remake(&mut self, residency: &Residency, demand: &Demand<'_>) {
        let slots = residency.capacity();
        let least_spare_urgency = match self.prefetch {
            true if self.layout.tile_count() <= slots as u64 => 0.0,
            true => PREFETCH_URGENCY,
            false => f32::INFINITY,
        };
        if self.plan.stamps.len() > 2 * slots {
            self.plan.stamps.retain(|&tile, _| residency.resident.page(tile).is_resident());
        }
        self.plan.number = self.plan.number.wrapping_add(1);
        self.plan.entries.clear();
        self.plan.budget_hit = false;
        self.candidates.clear();
        let tile = self.layout.root();
        self.candidates.push(Entry {
            need: Need::Geometry,
            urgency_bits: f32::MAX.to_bits(),
            tile,
            in_view: true,
        });
        while let Some(entry) = self.candidates.pop() {
            let before = self.plan.entries.len();
            self.admit(entry);
            if self.plan.entries.len() > slots {
                let Plan { entries, stamps, number, .. } = &mut self.plan;
                stamps.extend(entries.drain(before..).map(|it| (it.tile, number.wrapping_sub(1))));
                self.plan.budget_hit = entry.need > Need::Spare;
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
        if !self.plan.holds(entry.tile) {
            self.layout.supports(entry.tile).for_each(|tile| self.admit(Entry { tile, ..entry }));
            self.plan.stamps.insert(entry.tile, self.plan.number);
            self.plan.entries.push(entry);
        }
    }
}
