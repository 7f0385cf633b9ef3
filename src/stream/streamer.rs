//! Joins the plan, the slots and the loader, once a frame.

use std::cmp::Reverse;
use std::collections::HashMap;

use super::loader::Loader;
use super::payload::Payload;
use super::plan::{Demand, Entry, Need, Plan};
use super::residency::Residency;
use super::retries::Retries;
use crate::geom::{Address, Layout};
use crate::terrain::resident::{FULL, Page, Resident};
use crate::terrain::tile::NodeRecord;
use crate::{Error, Result};

#[derive(Clone, Copy, Debug)]
pub struct StreamOptions {
    pub slots: usize,
    pub uploads_per_frame: u32,
    pub fade_seconds: f32,
    pub prefetch: bool,
    /// Tiles take their slots in the order of the requests, however they arrive. A slot's place in
    /// the atlas affects rounding, so only then is a picture the same to the last bit every time.
    pub in_order: bool,
}

/// What a loaded tile tells of the ground.
pub trait Streamed: Send + 'static {
    /// Bounds on what lies under each child tile.
    fn quadrants(&self) -> [NodeRecord; 4];

    /// The records that selection reads.
    fn nodes(&self) -> &[NodeRecord] {
        &[]
    }
}

/// A change that the GPU's copy must follow.
pub enum Event<'a, P = Payload> {
    Tile { tile: Address, slot: u32, payload: &'a P },
    Page { tile: Address, page: Page },
}

pub struct Streamer<P = Payload> {
    options: StreamOptions,
    residency: Residency,
    plan: Plan,
    loader: Loader<Address, P>,
    /// Loaded up front, so that there is always something to draw.
    root: Option<P>,
    requests: Vec<Entry>,
    /// When in order: how many requests have been answered, and the answers that came early.
    answered: usize,
    early: HashMap<Address, Result<P>>,
    retries: Retries<Address>,
    unmet: Option<Need>,
    /// Counts the updates that changed a page.
    pub version: u64,
}

impl<P: Streamed> Streamer<P> {
    pub fn new(
        layout: Layout,
        load: impl Fn(Address) -> Result<P> + Clone + Send + 'static,
        options: StreamOptions,
    ) -> Result<Self> {
        Ok(Self {
            options,
            residency: Residency::new(layout, options.slots),
            plan: Plan::new(layout, options.slots),
            root: Some(load(layout.root())?),
            loader: Loader::new(load)?,
            requests: Vec::new(),
            answered: 0,
            early: HashMap::new(),
            retries: Retries::default(),
            unmet: Some(Need::Geometry),
            version: 0,
        })
    }

    pub fn resident(&self) -> &Resident {
        &self.residency.resident
    }

    pub fn resident_tiles(&self) -> usize {
        self.residency.tile_count()
    }

    pub fn pending_tiles(&self) -> usize {
        self.requests.len() - self.answered
    }

    /// Whether all that the picture needs, and that fits, has arrived and faded in.
    pub fn is_settled(&self) -> bool {
        self.unmet <= Some(Need::Spare)
    }

    /// Whether nothing is on its way, spare tiles included.
    pub fn is_idle(&self) -> bool {
        self.unmet.is_none()
    }

    pub fn budget_hit(&self) -> bool {
        self.plan.budget_hit
    }

    /// The first failure since the last call. Each tile is reported once.
    pub fn take_error(&mut self) -> Option<Error> {
        self.retries.take_error()
    }

    /// Advances by `seconds`. `demand_changed` says that `demand` differs from the last call's.
    pub fn update(
        &mut self,
        seconds: f32,
        demand: &Demand<'_>,
        demand_changed: bool,
        sink: &mut dyn FnMut(Event<'_, P>) -> Result<()>,
    ) -> Result<()> {
        let all_resident = self.resident_tiles() as u64 == self.resident().layout.tile_count();
        let holds_all = all_resident && self.plan.entries.len() == self.resident_tiles();
        if self.is_idle() && (holds_all || !demand_changed) {
            return Ok(());
        }
        let may_retry = self.retries.advance(seconds);
        let arrived = self.receive(sink)?;
        let is_waiting = self.options.in_order && self.pending_tiles() > 0;
        let is_held =
            is_waiting && !demand_changed && self.residency.free_slot(&self.plan).is_some();
        if may_retry || (arrived && !is_waiting) || demand_changed {
            self.plan.remake(&self.residency, demand, self.options.prefetch);
            self.request_missing();
        }
        let share =
            if self.options.fade_seconds > 0.0 { seconds / self.options.fade_seconds } else { 1.0 };
        let step = if is_held { 0 } else { ((share * FULL as f32).ceil() as u32).min(FULL) };
        self.unmet = self.residency.fade(&self.plan, step);
        let Residency { changed, resident, .. } = &mut self.residency;
        self.version += u64::from(!changed.is_empty());
        changed.sort_unstable();
        changed.dedup();
        changed.drain(..).try_for_each(|tile| sink(Event::Page { tile, page: resident.page(tile) }))
    }

    /// Places finished loads, up to the frame's cap. Returns whether there were any.
    fn receive(&mut self, sink: &mut dyn FnMut(Event<'_, P>) -> Result<()>) -> Result<bool> {
        let (root, mut arrived, mut placed) = (self.resident().layout.root(), false, 0);
        while placed < self.options.uploads_per_frame.max(1)
            && let Some(slot) = self.residency.free_slot(&self.plan)
            && let Some((tile, loaded)) =
                self.root.take().map(|payload| (root, Ok(payload))).or_else(|| self.next_load())
        {
            arrived = true;
            match loaded {
                Ok(payload) if tile == root || self.plan.holds(tile) => {
                    sink(Event::Tile { tile, slot, payload: &payload })?;
                    self.residency.place(tile, slot, payload.quadrants());
                    self.residency.resident.set_records(slot, payload.nodes());
                    self.retries.succeeded(&tile);
                    placed += 1;
                }
                Ok(_stale) => {}
                Err(error) => self.retries.failed(tile, error),
            }
        }
        Ok(arrived)
    }

    fn next_load(&mut self) -> Option<(Address, Result<P>)> {
        if !self.options.in_order {
            return self.loader.take();
        }
        let tile = self.requests.get(self.answered)?.tile;
        while !self.early.contains_key(&tile) {
            self.early.extend([self.loader.take()?]);
        }
        self.answered += 1;
        self.early.remove_entry(&tile)
    }

    /// Needed before spare; then coarse first, what is in view, and the largest error on screen.
    fn request_missing(&mut self) {
        let missing = |tile| {
            !self.residency.resident.page(tile).is_resident() && !self.retries.is_paused(&tile)
        };
        self.requests.clear();
        self.early.clear();
        self.answered = 0;
        self.requests.extend(self.plan.entries.iter().filter(|entry| missing(entry.tile)));
        self.requests.sort_unstable_by_key(|entry| {
            Reverse((entry.need > Need::Spare, entry.tile.level, entry.in_view, entry.urgency_bits))
        });
        self.loader.request(self.requests.iter().map(|entry| entry.tile));
    }
}
