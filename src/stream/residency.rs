//! Slots and fades: a deterministic state machine with no threads and no GPU.
//!
//! Its invariant keeps the mesh closed: a tile shows (its fade is above 0) only while every tile
//! that it rests on has fully faded in.

use super::plan::{Need, Plan, Quadrant};
use crate::geom::{Address, Layout};
use crate::terrain::page_table::{FULL, Page};
use crate::terrain::resident::Resident;

struct Slot {
    tile: Address,
    quadrants: [Quadrant; 4],
    revision: u64,
    /// How many showing tiles rest on this one.
    dependants: u32,
}

pub struct Residency {
    pub resident: Resident,
    slots: Vec<Slot>,
    capacity: usize,
    /// Tiles whose page has changed since this list was last emptied.
    pub changed: Vec<Address>,
    leaving: Vec<Address>,
}

impl Residency {
    pub fn new(layout: Layout, capacity: usize) -> Self {
        let (slots, changed, leaving) = Default::default();
        Self { resident: Resident::new(layout, capacity), slots, capacity, changed, leaving }
    }

    pub fn capacity(&self) -> usize {
        self.capacity
    }

    pub fn tile_count(&self) -> usize {
        self.slots.len()
    }

    pub fn is_showing(&self, tile: Address) -> bool {
        self.resident.page(tile).fade() > 0
    }

    /// The tiles under a resident tile.
    pub fn children(&self, tile: Address) -> impl Iterator<Item = (Address, Quadrant)> {
        let page = self.resident.page(tile);
        let count = if page.is_resident() && tile.level > 0 { 4 } else { 0 };
        (0..count)
            .map(move |i| (tile.child(i), self.slots[page.slot() as usize].quadrants[i as usize]))
            .filter(|&(child, _)| self.resident.layout.has_tile(child))
    }

    /// A new slot, or else that of the hidden tile that has been unwanted for longest.
    pub fn free_slot(&self, plan: &Plan) -> Option<u32> {
        if self.slots.len() < self.capacity {
            return Some(self.slots.len() as u32);
        }
        let oldest = self.evictable(plan).max_by_key(|&tile| plan.age(tile))?;
        Some(self.resident.page(oldest).slot())
    }

    /// Puts a tile, still hidden, in a slot that [`Self::free_slot`] gave. The root shows at once.
    pub fn place(&mut self, tile: Address, slot: u32, quadrants: [Quadrant; 4], revision: u64) {
        let new = Slot { tile, quadrants, revision, dependants: 0 };
        if let Some(old) = self.slots.get_mut(slot as usize) {
            let evicted = std::mem::replace(old, new).tile;
            self.set_page(evicted, Page::default());
        } else {
            self.slots.push(new);
        }
        let is_root = tile == self.resident.layout.root();
        self.set_page(tile, Page::new(slot, if is_root { FULL } else { 0 }));
    }

    /// Each resident tile, and the revision of what its slot holds.
    pub fn tiles(&self) -> impl Iterator<Item = (Address, u64)> {
        self.slots.iter().map(|slot| (slot.tile, slot.revision))
    }

    /// Notes that a tile's slot has been filled anew, or a part of it. Returns whether it has
    /// outgrown what was known of it.
    pub fn revise(&mut self, tile: Address, quadrants: [Quadrant; 4], revision: u64) -> bool {
        let slot = &mut self.slots[self.resident.page(tile).slot() as usize];
        slot.revision = revision;
        let known = slot.quadrants;
        slot.quadrants = std::array::from_fn(|index| known[index].covering(quadrants[index]));
        // A tile of level 0 has no children to want.
        tile.level > 0 && slot.quadrants != known
    }

    /// Fades planned tiles in by `step`, and others out if their slots are needed. Returns the
    /// strongest need that is still unmet.
    pub fn fade(&mut self, plan: &Plan, step: u32) -> Option<Need> {
        let (mut unmet, mut missing) = (None, 0);
        for entry in &plan.entries {
            let page = self.resident.page(entry.tile);
            if page.fade() == FULL {
                continue;
            }
            let is_full = |tile| self.resident.page(tile).fade() == FULL;
            if page.is_resident() && self.resident.layout.supports(entry.tile).all(is_full) {
                self.set_fade(entry.tile, (page.fade() + step).min(FULL));
            }
            missing += usize::from(!page.is_resident());
            if self.resident.page(entry.tile).fade() < FULL {
                unmet = unmet.max(Some(entry.need));
            }
        }
        let unused = self.capacity - self.slots.len();
        if missing > unused && missing > unused + self.evictable(plan).count() {
            self.fade_out(plan, step);
        }
        unmet
    }

    pub fn hide_all(&mut self) {
        self.changed.clear();
        for slot in 0..self.slots.len() {
            let tile = self.slots[slot].tile;
            if tile != self.resident.layout.root() {
                self.set_fade(tile, 0);
            }
        }
    }

    fn fade_out(&mut self, plan: &Plan, step: u32) {
        let mut leaving = std::mem::take(&mut self.leaving);
        let tiles = self.slots.iter().map(|slot| slot.tile);
        leaving.extend(tiles.filter(|&tile| !plan.holds(tile) && self.is_showing(tile)));
        leaving.sort_unstable();
        for tile in leaving.drain(..) {
            let page = self.resident.page(tile);
            if self.slots[page.slot() as usize].dependants == 0 {
                self.set_fade(tile, page.fade().saturating_sub(step));
            }
        }
        self.leaving = leaving;
    }

    fn evictable(&self, plan: &Plan) -> impl Iterator<Item = Address> {
        let tiles = self.slots.iter().map(|slot| slot.tile);
        tiles.filter(|&tile| !plan.holds(tile) && !self.is_showing(tile))
    }

    fn set_fade(&mut self, tile: Address, fade: u32) {
        let page = self.resident.page(tile);
        for support in self.resident.layout.supports(tile) {
            let count = &mut self.slots[self.resident.page(support).slot() as usize].dependants;
            *count = *count + u32::from(fade > 0) - u32::from(page.fade() > 0);
        }
        self.set_page(tile, Page::new(page.slot(), fade));
    }

    fn set_page(&mut self, tile: Address, page: Page) {
        self.resident.table.set(tile, page);
        self.changed.push(tile);
    }
}
