//! Which tiles a frame lights: a deterministic state machine with no GPU.

use std::cmp::Reverse;

use crate::geom::Address;
use crate::terrain::page_table::Page;
use crate::terrain::resident::Resident;
use crate::terrain::tile::NodeRecord;

/// A tile takes some 15 million texture reads, so this keeps a submission far inside the two
/// seconds after which a driver resets even a slow GPU.
pub const MAX_TILES_PER_FRAME: u32 = 48;

#[derive(Clone, Copy, PartialEq)]
enum State {
    Hidden,
    Unlit,
    /// Lit for another sun, or before a neighbour arrived.
    Stale,
    Lit,
}

#[derive(Clone, Copy)]
struct Slot {
    tile: Address,
    extent: NodeRecord,
    state: State,
    /// How many lightings there had been, up to this tile's last.
    turn: u64,
    /// The neighbours that showed when it was lit, unless anything else has changed since.
    lit_among: Option<u16>,
}

/// A tile to light now.
pub struct Due {
    pub tile: Address,
    pub slot: u32,
    /// Whether shading has passed the tile over until now.
    pub was_unlit: bool,
}

pub struct LightQueue {
    slots: Vec<Slot>,
    newly_shown: Vec<Address>,
    /// The slots that are in view and need light, the most urgent last.
    waiting: Vec<u32>,
    /// Whether `waiting` must be made again.
    is_outdated: bool,
    turns: u64,
    stale_per_frame: u32,
    /// What this frame may still light: in all, and of stale tiles.
    tiles_left: u32,
    stale_left: u32,
}

impl LightQueue {
    pub fn new(slots: u32, stale_per_frame: u32) -> Self {
        Self {
            slots: vec![Slot::hidden(Address::default(), NodeRecord::EMPTY); slots as usize],
            newly_shown: Vec::new(),
            waiting: Vec::with_capacity(slots as usize),
            is_outdated: false,
            turns: 0,
            stale_per_frame: stale_per_frame.max(1),
            tiles_left: 0,
            stale_left: 0,
        }
    }

    pub fn begin_frame(&mut self, demand_changed: bool) {
        self.tiles_left = MAX_TILES_PER_FRAME;
        self.stale_left = self.stale_per_frame;
        self.is_outdated |= demand_changed;
    }

    pub fn place(&mut self, tile: Address, slot: u32, extent: NodeRecord) {
        self.slots[slot as usize] = Slot::hidden(tile, extent);
    }

    /// Follows an edit of the tile in a slot. It keeps its light until it gets new.
    pub fn revise(&mut self, slot: u32, extent: NodeRecord) {
        let slot = &mut self.slots[slot as usize];
        slot.extent = extent;
        slot.void();
        self.is_outdated = true;
    }

    /// Follows a change of a tile's page. Returns whether the tile shows, but has no light.
    pub fn follow(&mut self, tile: Address, page: Page) -> bool {
        if page.fade() == 0 {
            if page.is_resident() {
                self.slots[page.slot() as usize].state = State::Hidden;
            }
            self.is_outdated = true;
            return false;
        }
        let state = &mut self.slots[page.slot() as usize].state;
        if *state == State::Hidden {
            *state = State::Unlit;
            self.newly_shown.push(tile);
            self.is_outdated = true;
        }
        *state == State::Unlit
    }

    /// Outdates the neighbours of the tiles that the last changes showed.
    pub fn outdate_neighbours(&mut self, resident: &Resident) {
        for tile in self.newly_shown.drain(..) {
            pages_around(resident, tile)
                .filter(|page| page.is_resident())
                .for_each(|page| self.slots[page.slot() as usize].outdate());
        }
    }

    /// Whether a tile that is due lacks the light that it would get, which it then counts as having.
    pub fn claim(&mut self, due: &Due, resident: &Resident) -> bool {
        let showing = pages_around(resident, due.tile)
            .fold(0, |bits, page| bits << 1 | u16::from(page.fade() > 0));
        self.slots[due.slot as usize].lit_among.replace(showing) != Some(showing)
    }

    pub fn outdate_all(&mut self) {
        self.outdate(|_, _| true);
    }

    pub fn outdate(&mut self, is_affected: impl Fn(Address, &NodeRecord) -> bool) {
        self.slots.iter_mut().filter(|it| is_affected(it.tile, &it.extent)).for_each(Slot::void);
        self.is_outdated = true;
    }

    /// Whether a tile in view needs light, or may do so until the next [`Self::refresh`].
    pub fn has_work(&self) -> bool {
        self.is_outdated || !self.waiting.is_empty()
    }

    /// Unlit tiles go first, and coarse before fine, since shading falls back on coarser ones.
    /// Stale ones follow, the stalest first, so that all get their turn while the sun is dragged.
    pub fn refresh(&mut self, in_view: impl Fn(Address, &NodeRecord) -> bool) {
        if !std::mem::take(&mut self.is_outdated) {
            return;
        }
        let Self { slots, waiting, .. } = self;
        let is_waiting = |&number: &u32| {
            let slot = &slots[number as usize];
            matches!(slot.state, State::Unlit | State::Stale) && in_view(slot.tile, &slot.extent)
        };
        waiting.clear();
        waiting.extend((0..slots.len() as u32).filter(is_waiting));
        waiting.sort_unstable_by_key(|&number| {
            let Slot { tile, state, turn, .. } = slots[number as usize];
            (Reverse((state == State::Stale).then_some(turn)), tile.level)
        });
    }

    /// The next tile that this frame has room for, which then counts as lit.
    pub fn take(&mut self) -> Option<Due> {
        let number = *self.waiting.last()?;
        let slot = &mut self.slots[number as usize];
        let was_unlit = slot.state == State::Unlit;
        self.stale_left = self.stale_left.checked_sub(u32::from(!was_unlit))?;
        self.tiles_left = self.tiles_left.checked_sub(1)?;
        self.waiting.pop();
        self.turns += 1;
        slot.state = State::Lit;
        slot.turn = self.turns;
        Some(Due { tile: slot.tile, slot: number, was_unlit })
    }
}

/// Its own among them.
fn pages_around(
    resident: &Resident,
    Address { level, x, y }: Address,
) -> impl Iterator<Item = Page> {
    let around =
        move |i: u32| Address::new(level, (x + i % 3).wrapping_sub(1), (y + i / 3).wrapping_sub(1));
    (0..9)
        .map(around)
        .filter(|&tile| resident.layout.has_tile(tile))
        .map(|tile| resident.page(tile))
}

impl Slot {
    fn hidden(tile: Address, extent: NodeRecord) -> Self {
        Self { tile, extent, state: State::Hidden, turn: 0, lit_among: None }
    }

    fn void(&mut self) {
        self.lit_among = None;
        self.outdate();
    }

    fn outdate(&mut self) {
        if self.state == State::Lit {
            self.state = State::Stale;
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const TILES: u32 = 200;

    /// Every tile shows, and those in later slots are coarser.
    fn unlit_queue(stale_per_frame: u32) -> LightQueue {
        let mut queue = LightQueue::new(TILES, stale_per_frame);
        for slot in 0..TILES {
            let tile = Address::new(slot / 20, slot, 0);
            queue.place(tile, slot, NodeRecord::EMPTY);
            assert!(queue.follow(tile, Page::new(slot, 1)));
        }
        queue
    }

    fn frame(queue: &mut LightQueue) -> Vec<Address> {
        queue.begin_frame(false);
        queue.refresh(|_, _| true);
        std::iter::from_fn(|| queue.take()).map(|due| due.tile).collect()
    }

    #[test]
    fn no_frame_lights_more_than_the_cap_and_coarse_tiles_come_first() {
        let mut queue = unlit_queue(u32::MAX);
        for _ in 0..2 {
            let mut lit = Vec::new();
            while queue.has_work() {
                let tiles = frame(&mut queue);
                assert!((1..=MAX_TILES_PER_FRAME as usize).contains(&tiles.len()));
                lit.extend(tiles);
            }
            assert_eq!(lit.len(), TILES as usize);
            assert!(lit.is_sorted_by_key(|tile| Reverse(tile.level)));
            queue.outdate_all();
        }
    }

    #[test]
    fn every_tile_gets_its_turn_while_the_sun_moves_in_each_frame() {
        let mut queue = unlit_queue(10);
        while !frame(&mut queue).is_empty() {}
        let mut relit = std::collections::BTreeSet::new();
        for _ in 0..TILES / 10 {
            queue.outdate_all();
            relit.extend(frame(&mut queue));
        }
        assert_eq!(relit.len(), TILES as usize);
    }
}
