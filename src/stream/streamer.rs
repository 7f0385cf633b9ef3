//! Streams a pyramid of tiles: joins the plan, the slots and the pump, once a frame.

use std::cmp::Reverse;
use std::sync::Arc;
use std::time::{Duration, Instant};

use super::plan::{Demand, Entry, Need, Quadrant};
use super::planner::Planner;
use super::pump::{Pump, Receiver};
use super::residency::Residency;
use crate::geom::{Address, Layout};
use crate::terrain::page_table::FULL;
use crate::terrain::resident::Resident;
use crate::{Error, Result};

/// In uploads, what a frame pays for a tile that it has to read itself.
const OVERTAKEN_COST: u64 = 6;
/// Gradually, tiles of these urgencies come one band after another.
const URGENCY_BANDS: [f32; 2] = [4.0, 2.0];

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

/// Makes tiles ready for their slots, on the loader threads.
pub trait TileLoader: Send + Sync + 'static {
    type Tile: Send + 'static;

    fn load(&self, tile: Address) -> Result<Self::Tile>;

    /// At least what has changed of a tile since the revision that its slot holds.
    fn reload(&self, tile: Address, _held: u64) -> Result<Self::Tile> {
        self.load(tile)
    }

    /// Of what was loaded, which may be a part.
    fn quadrants(tile: &Self::Tile) -> [Quadrant; 4];

    /// As those of [`TileSource`](crate::terrain::TileSource).
    fn revision(&self) -> u64 {
        0
    }

    fn revision_of(&self, _tile: Address) -> u64 {
        0
    }

    /// Distant tiles are loaded many at a time, and only when they are needed.
    fn is_remote(&self) -> bool {
        false
    }
}

/// Fills a slot with a tile.
pub type Sink<'a, Tile> = dyn FnMut(Address, u32, Tile, &mut Resident) -> Result<()> + 'a;

pub struct Streamer<L: TileLoader> {
    /// Each tile comes with the revision that it is at least as new as.
    pump: Pump<Address, (u64, L::Tile)>,
    state: State<L>,
    fade_seconds: f32,
    unmet: Option<Need>,
    /// Counts the updates that changed a page or a tile.
    pub version: u64,
    /// Whether far tiles wait for the near ones, which may turn out to hide them.
    pub is_gradual: bool,
}

struct State<L> {
    loader: Arc<L>,
    residency: Residency,
    planner: Planner,
    missing: Vec<Entry>,
    /// That of the source, when the slots were last compared with it.
    revision: u64,
}

struct Turn<'a, 'b, L: TileLoader> {
    state: &'a mut State<L>,
    demand: &'a Demand<'b>,
    sink: &'a mut Sink<'b, L::Tile>,
    is_gradual: bool,
    has_planned: bool,
}

impl<L: TileLoader> Streamer<L> {
    pub fn new(layout: Layout, loader: L, options: StreamOptions) -> Result<Self> {
        let loader = Arc::new(loader);
        let (shared, revision) = (Arc::clone(&loader), loader.revision());
        let load = move |tile| Ok((shared.revision_of(tile), shared.load(tile)?));
        let root = [layout.root()].into_iter();
        let mut pump =
            Pump::new(load.clone(), root, options.uploads_per_frame.into(), options.in_order)?;
        if loader.is_remote() {
            pump.widen(load)?;
        }
        let prefetch = options.prefetch && !loader.is_remote();
        Ok(Self {
            pump,
            state: State {
                loader,
                residency: Residency::new(layout, options.slots),
                planner: Planner::new(layout, options.slots, prefetch),
                missing: Vec::new(),
                revision,
            },
            fade_seconds: options.fade_seconds,
            unmet: Some(Need::Geometry),
            version: 0,
            is_gradual: false,
        })
    }

    pub fn resident(&self) -> &Resident {
        &self.state.residency.resident
    }

    /// What is resident, and the tiles whose page or contents the last update changed.
    pub fn changes(&mut self) -> (&mut Resident, &[Address]) {
        (&mut self.state.residency.resident, &self.state.residency.changed)
    }

    pub fn tiles(&self) -> impl Iterator<Item = Address> {
        self.state.residency.tiles().map(|(tile, _)| tile)
    }

    pub fn resident_tiles(&self) -> usize {
        self.state.residency.tile_count()
    }

    pub fn pending_tiles(&self) -> usize {
        self.pump.pending()
    }

    /// Whether all that the picture needs, and that fits, has arrived and faded in.
    pub fn is_settled(&self) -> bool {
        self.unmet <= Some(Need::Spare) && !self.is_outdated()
    }

    /// Whether nothing is on its way, spare tiles included.
    pub fn is_idle(&self) -> bool {
        self.unmet.is_none() && self.is_settled()
    }

    pub fn budget_hit(&self) -> bool {
        self.state.planner.plan.budget_hit
    }

    pub fn report_failures_again(&mut self) {
        self.pump.report_failures_again();
    }

    /// The first failure since the last call. Each tile is reported once.
    pub fn take_error(&mut self) -> Option<Error> {
        self.pump.take_error()
    }

    pub fn loader(&self) -> &L {
        &self.state.loader
    }

    /// Begins a frame: reads the resident tiles again that the source has changed, all at once, so
    /// that no frame shows a part of a change. The source must not change meanwhile. Returns whether
    /// other tiles may be wanted now.
    pub fn revise(&mut self, sink: &mut Sink<'_, L::Tile>) -> Result<bool> {
        let State { loader, residency, revision, .. } = &mut self.state;
        let newest = loader.revision();
        // The root that was loaded up front is compared once it has its slot.
        if newest == *revision || residency.tile_count() == 0 {
            return Ok(false);
        }
        let stale: Vec<_> =
            residency.tiles().filter(|&(tile, held)| held < loader.revision_of(tile)).collect();
        let mut has_grown = false;
        for (&(tile, _), loaded) in stale.iter().zip(reload(&**loader, &stale)?) {
            has_grown |= residency.revise(tile, L::quadrants(&loaded), newest);
            sink(tile, residency.resident.page(tile).slot(), loaded, &mut residency.resident)?;
        }
        *revision = newest;
        self.version += u64::from(!stale.is_empty());
        if has_grown {
            self.unmet = Some(Need::Geometry);
        }
        Ok(has_grown)
    }

    /// Hides every tile but the root. Each keeps its slot until that is needed.
    pub fn hide_all(&mut self) {
        self.state.residency.hide_all();
        self.unmet = Some(Need::Geometry);
        self.version += 1;
    }

    /// Whether [`Self::revise`] has anything to do.
    pub fn is_outdated(&self) -> bool {
        self.state.revision != self.state.loader.revision()
    }

    /// Advances by `seconds`, after [`Self::revise`]. `changed` says that `demand` differs from the
    /// last call's, or that tiles have outgrown it.
    pub fn update<'a>(
        &mut self,
        seconds: f32,
        demand: &Demand<'a>,
        changed: bool,
        sink: &mut Sink<'a, L::Tile>,
    ) -> Result<()> {
        self.state.residency.changed.clear();
        let all_resident = self.resident_tiles() as u64 == self.resident().layout.tile_count();
        let holds_all =
            all_resident && self.state.planner.plan.entries.len() == self.resident_tiles();
        if self.unmet.is_none() && (holds_all || !changed) {
            return Ok(());
        }
        // Nothing waits for a tile that may never come.
        let is_gradual = self.is_gradual && !self.pump.has_failures();
        let mut turn =
            Turn { state: &mut self.state, demand, sink, is_gradual, has_planned: false };
        self.pump.turn(seconds, changed, &mut turn)?;
        // In order, nothing fades until a whole batch has come, so that slots are freed alike.
        let is_held = self.pump.is_waiting() && !turn.has_planned && turn.has_room();
        let share = if self.fade_seconds > 0.0 { seconds / self.fade_seconds } else { 1.0 };
        let step = if is_held { 0 } else { ((share * FULL as f32).ceil() as u32).min(FULL) };
        let State { residency, planner, .. } = &mut self.state;
        self.unmet = residency.fade(&planner.plan, step);
        residency.changed.sort_unstable();
        residency.changed.dedup();
        self.version += u64::from(!residency.changed.is_empty());
        Ok(())
    }
}

impl<L: TileLoader> Receiver<Address, (u64, L::Tile)> for Turn<'_, '_, L> {
    fn has_room(&self) -> bool {
        self.state.residency.free_slot(&self.state.planner.plan).is_some()
    }

    fn receive(
        &mut self,
        tile: Address,
        (mut revision, mut loaded): (u64, L::Tile),
    ) -> Result<u64> {
        let State { loader, residency, planner, revision: shown, .. } = self.state;
        let is_root = tile == residency.resident.layout.root();
        let is_wanted = is_root || planner.plan.holds(tile);
        let Some(slot) = residency.free_slot(&planner.plan).filter(|_| is_wanted) else {
            return Ok(0);
        };
        // Under a brush every load is overtaken, so one that has been is read again here.
        let is_overtaken =
            !is_root && revision != loader.revision_of(tile) && loader.revision() == *shown;
        if is_overtaken {
            revision = loader.revision_of(tile);
            let Ok(again) = loader.load(tile) else { return Ok(OVERTAKEN_COST) };
            loaded = again;
        }
        // One that is newer than the tiles around it is asked for again.
        if !is_root && (revision > *shown || revision != loader.revision_of(tile)) {
            return Ok(0);
        }
        let quadrants = L::quadrants(&loaded);
        (self.sink)(tile, slot, loaded, &mut residency.resident)?;
        residency.place(tile, slot, quadrants, revision);
        Ok(if is_overtaken { OVERTAKEN_COST } else { 1 })
    }

    /// Needed before spare; then coarse first, what is in view, and the largest error on screen.
    fn list_missing(&mut self, tiles: &mut Vec<Address>) {
        let State { residency, planner, missing, .. } = self.state;
        self.has_planned = true;
        planner.remake(residency, self.demand);
        missing.clear();
        missing.extend(
            planner
                .plan
                .entries
                .iter()
                .filter(|it| !residency.resident.page(it.tile).is_resident()),
        );
        let is_open =
            |band: &u32| self.is_gradual && missing.iter().any(|it| it.urgency_bits >= *band);
        if let Some(band) = URGENCY_BANDS.map(f32::to_bits).into_iter().find(is_open) {
            missing.retain(|entry| entry.urgency_bits >= band);
        }
        missing.sort_unstable_by_key(|entry| {
            Reverse((entry.need > Need::Spare, entry.tile.level, entry.in_view, entry.urgency_bits))
        });
        tiles.extend(missing.iter().map(|entry| entry.tile));
    }
}

/// Small parts are read here, and what takes longer on all cores. Rayon's threads may all be a
/// host's, and waiting to edit.
fn reload<L: TileLoader>(loader: &L, mut stale: &[(Address, u64)]) -> Result<Vec<L::Tile>> {
    let (start, mut loaded) = (Instant::now(), Vec::with_capacity(stale.len()));
    let read = |&(tile, held): &(Address, u64)| loader.reload(tile, held);
    while start.elapsed() < Duration::from_millis(2)
        && let Some(next) = stale.split_off_first()
    {
        loaded.push(read(next)?);
    }
    let share = stale.len().div_ceil(rayon::current_num_threads()).max(1);
    std::thread::scope(|scope| {
        let spawn = |part: &'_ [(Address, u64)]| {
            let part = part.to_vec();
            scope.spawn(move || part.iter().map(read).collect::<Result<Vec<_>>>())
        };
        for thread in stale.chunks(share).map(spawn).collect::<Vec<_>>() {
            loaded.extend(thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))?);
        }
        Ok(loaded)
    })
}
