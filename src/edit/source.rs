//! A source with edits over it, and the log of what they changed.

use std::any::Any;
use std::collections::VecDeque;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use parking_lot::{Mutex, RwLock};
use rustc_hash::FxHashMap;

use super::derive::Deriver;
use super::ground::Ground;
use super::history::{History, Step, blocks};
use super::overlay::{Held, NODES, Overlay, Tiles};
use crate::geom::{Address, Rect};
use crate::terrain::tile::{MASK_HOLE, Samples, Tile};

use crate::terrain::{Description, Drape, Outline, Part, Terrain, TileSource};
use crate::{Error, Result};

/// Older changes are merged, of each tile and of the terrain.
const TILE_CHANGES: usize = 8;
const TERRAIN_CHANGES: usize = 4096;

pub struct Edited {
    base: Arc<dyn TileSource>,
    /// Readers take it recursively, since [`TileSource::while_still`] holds it around them. Nothing
    /// waits for rayon under it: a host may edit from all of that pool's threads.
    state: RwLock<State>,
    /// Copies that are read without waiting for an edit.
    revision: AtomicU64,
    outline: Mutex<Outline>,
}

struct State {
    overlay: Overlay,
    deriver: Deriver,
    history: History,
    tile_logs: FxHashMap<Address, Log>,
    log: Log,
}

/// Rectangles, each with the last revision that changed it, oldest first.
#[derive(Default)]
struct Log(VecDeque<(u64, Rect)>);

/// An edit in progress. It takes effect whole or not at all.
pub struct Edit<'a> {
    state: &'a mut State,
    /// What it has replaced.
    step: Step,
    changed: Vec<Rect>,
    has_made_holes: bool,
}

impl Log {
    fn add(&mut self, revision: u64, rect: Rect, most: usize) {
        self.0.push_back((revision, rect));
        if self.0.len() > most
            && let Some((_, oldest)) = self.0.pop_front()
        {
            self.0[0].1 = self.0[0].1.union(oldest);
        }
    }

    fn since(&self, revision: u64) -> impl Iterator<Item = Rect> {
        let first = self.0.partition_point(|&(at, _)| at <= revision);
        self.0.range(first..).map(|&(_, rect)| rect)
    }
}

impl Edit<'_> {
    /// Past the terrain, its edge repeats.
    pub fn read(&mut self, rect: Rect) -> Result<Ground> {
        Ground::read(&mut self.state.overlay, rect)
    }

    pub fn write(&mut self, rect: Rect, ground: &Ground) -> Result<()> {
        let State { overlay, deriver, history, .. } = self.state;
        let earlier = history.continued(self.step.stroke);
        for block in blocks(rect, overlay.layout.lines(0)) {
            let is_kept = |step: &Step| step.blocks.contains_key(&block.first);
            if !(is_kept(&self.step) || earlier.is_some_and(is_kept) || self.step.is_too_large()) {
                self.step.blocks.insert(block.first, Ground::read(overlay, block)?);
            }
        }
        self.has_made_holes |= ground.mask.values.contains(&MASK_HOLE);
        self.changed.push(deriver.write(overlay, rect, ground)?);
        Ok(())
    }

    /// Puts a step's ground back, and returns the step that reverses that.
    fn replay(&mut self, step: &Step) -> Result<Step> {
        for (&first, ground) in &step.blocks {
            self.write(ground.heights_m.rect().moved(first), ground)?;
        }
        Ok(std::mem::take(&mut self.step))
    }
}

impl Edited {
    pub fn new(base: impl TileSource) -> Self {
        let outline = base.outline();
        Self::with(Arc::new(base), Tiles::default(), outline)
    }

    fn with(base: Arc<dyn TileSource>, tiles: Tiles, outline: Outline) -> Self {
        let mut state = State {
            deriver: Deriver::default(),
            history: History::default(),
            tile_logs: FxHashMap::default(),
            log: Log::default(),
            overlay: Overlay::new(Arc::clone(&base), tiles),
        };
        state.history.has_forgotten = !state.overlay.edited.is_empty();
        Self {
            base,
            state: RwLock::new(state),
            revision: AtomicU64::new(0),
            outline: outline.into(),
        }
    }

    /// The edits of a terrain, which lie under any detail.
    pub fn of(terrain: &Terrain) -> Result<&Self> {
        let source: &dyn Any = terrain.coarse().source();
        source.downcast_ref().ok_or_else(|| Error::setting("this terrain cannot be edited"))
    }

    /// A copy that later edits leave as it is. It shares all tiles until then.
    pub fn snapshot(&self) -> Self {
        let state = self.state.read_recursive();
        Self::with(Arc::clone(&self.base), state.overlay.edited.clone(), self.outline())
    }

    pub fn base(&self) -> &dyn TileSource {
        &*self.base
    }

    /// The edited tiles of level 0, in order.
    pub fn leaves(&self) -> Vec<Address> {
        let state = self.state.read_recursive();
        let mut tiles: Vec<_> =
            state.overlay.edited.keys().filter(|it| it.level == 0).copied().collect();
        tiles.sort_unstable();
        tiles
    }

    /// How many steps can be undone, and how many redone.
    pub fn steps(&self) -> [usize; 2] {
        let history = &self.state.read_recursive().history;
        [history.done.len(), history.undone.len()]
    }

    /// One step of the history, or a part of `stroke`'s.
    pub fn edit(
        &self,
        stroke: Option<u64>,
        work: impl FnOnce(&mut Edit<'_>) -> Result<()>,
    ) -> Result<()> {
        let mut state = self.state.write();
        let revision = self.revision();
        let step = self.apply(&mut state, stroke, |edit| {
            work(edit).map(|()| std::mem::take(&mut edit.step))
        })?;
        if self.revision() != revision {
            state.history.add(step);
        }
        Ok(())
    }

    /// Makes the edits so far final.
    pub fn forget_history(&self) {
        let State { history, overlay, .. } = &mut *self.state.write();
        *history = History::default();
        history.has_forgotten = !overlay.edited.is_empty();
    }

    pub fn undo(&self) -> Result<bool> {
        let state = &mut *self.state.write();
        let Some(step) = state.history.done.pop_back() else { return Ok(false) };
        let reverse = self.apply(state, None, |edit| edit.replay(&step));
        let reverse = reverse.inspect_err(|_| state.history.done.push_back(step))?;
        state.history.undone.push(reverse);
        if state.history.done.is_empty() && !state.history.has_forgotten {
            self.uncover_the_source(state);
        }
        Ok(true)
    }

    pub fn redo(&self) -> Result<bool> {
        let state = &mut *self.state.write();
        let Some(step) = state.history.undone.pop() else { return Ok(false) };
        let reverse = self.apply(state, None, |edit| edit.replay(&step));
        let reverse = reverse.inspect_err(|_| state.history.undone.push(step))?;
        state.history.done.push_back(reverse);
        Ok(true)
    }

    fn apply<T>(
        &self,
        state: &mut State,
        stroke: Option<u64>,
        work: impl FnOnce(&mut Edit<'_>) -> Result<T>,
    ) -> Result<T> {
        let step = Step { stroke, ..Step::default() };
        let mut edit = Edit { state, step, changed: Vec::new(), has_made_holes: false };
        let outcome = work(&mut edit);
        let Edit { state, mut changed, has_made_holes, .. } = edit;
        let State { overlay, deriver, tile_logs, log, .. } = state;
        let root_level = overlay.layout.root_level;
        let outcome =
            outcome.and_then(|it| Ok((it, overlay.read(&NODES, root_level, Rect::point([0; 2]))?)));
        let (outcome, root) = outcome.inspect_err(|_| {
            overlay.revert();
            *deriver = Deriver::default();
        })?;
        let revision = self.revision() + 1;
        for (tile, lines) in overlay.keep() {
            tile_logs.entry(tile).or_default().add(revision, lines, TILE_CHANGES);
        }
        changed.retain(|rect| !rect.is_empty());
        if !changed.is_empty() {
            changed.into_iter().for_each(|rect| log.add(revision, rect, TERRAIN_CHANGES));
            let has_holes = self.outline().has_holes || has_made_holes;
            self.publish(revision, Outline { root: root.values[0], has_holes });
        }
        Ok(outcome)
    }

    /// With no edit left, the copies go. The source's own bounds may be estimates, or an earlier
    /// release's, and they count again.
    fn uncover_the_source(&self, State { overlay, deriver, tile_logs, .. }: &mut State) {
        let (revision, all) =
            (self.revision() + 1, Rect::of_size([overlay.layout.tile_cells(); 2]));
        for (tile, _) in overlay.edited.drain() {
            tile_logs.entry(tile).or_default().add(revision, all, TILE_CHANGES);
        }
        *deriver = Deriver::default();
        self.publish(revision, self.base.outline());
    }

    fn publish(&self, revision: u64, outline: Outline) {
        *self.outline.lock() = outline;
        self.revision.store(revision, Ordering::Release);
    }

    fn held(&self, address: Address) -> Option<Arc<Held>> {
        self.state.read_recursive().overlay.edited.get(&address).cloned()
    }
}

impl TileSource for Edited {
    fn name(&self) -> &str {
        self.base.name()
    }

    fn description(&self) -> &Description {
        self.base.description()
    }

    fn outline(&self) -> Outline {
        *self.outline.lock()
    }

    fn tile(&self, address: Address) -> Result<Tile> {
        self.held(address).map_or_else(|| self.base.tile(address), |held| Ok(held.tile.clone()))
    }

    fn whole(&self, address: Address) -> Result<Part> {
        let Some(held) = self.held(address) else { return self.base.whole(address) };
        let bounds = self.description().has_vertex_bounds.then(|| held.bounds.clone());
        Ok(Part::of(held.tile.clone(), bounds))
    }

    fn is_remote(&self) -> bool {
        self.base.is_remote()
    }

    fn expect(&self, tiles: &[Address]) -> Result<()> {
        self.base.expect(tiles)
    }

    fn revision(&self) -> u64 {
        self.revision.load(Ordering::Acquire)
    }

    fn revision_of(&self, tile: Address) -> u64 {
        let state = self.state.read_recursive();
        state.tile_logs.get(&tile).and_then(|log| log.0.back()).map_or(0, |&(at, _)| at)
    }

    fn revision_in(&self, lines: Rect) -> u64 {
        let (state, tile_log2) = (self.state.read_recursive(), self.description().layout.tile_log2);
        let of_tile = |at: [i32; 2]| {
            let own = lines.from(at.map(|line| line << tile_log2));
            let mut changes = state.tile_logs.get(&Address::at(0, at))?.0.iter();
            changes.rfind(|(_, rect)| !rect.within(own).is_empty()).map(|&(revision, _)| revision)
        };
        lines.coarser(tile_log2).points().filter_map(of_tile).max().unwrap_or(0)
    }

    fn few_samples(&self, lines: Rect) -> Option<Result<Samples>> {
        let tiles = lines.coarser(self.description().layout.tile_log2);
        let is_edited = tiles.points().any(|at| self.held(Address::at(0, at)).is_some());
        if is_edited { None } else { self.base.few_samples(lines) }
    }

    fn changed_part(&self, address: Address, since: u64) -> Result<Part> {
        let state = self.state.read_recursive();
        let (Some(held), Some(log)) =
            (state.overlay.edited.get(&address), state.tile_logs.get(&address))
        else {
            return self.whole(address);
        };
        // A sample's neighbours have slopes that depend on it. A change of nodes alone has no samples.
        let all = Rect::of_size([self.description().layout.tile_cells(); 2]);
        let changed = log.since(since).fold(Rect::EMPTY, Rect::union).grown(1);
        let cells = if changed.is_empty() { Rect::point([0; 2]) } else { changed.clamped(all) };
        let lines = cells.coarser(Part::STEP_LOG2).finer(Part::STEP_LOG2).corners();
        let samples = held.tile.samples.cut(lines.grown(1).moved([1; 2]));
        let bounds = self.description().has_vertex_bounds.then(|| held.bounds.cut(lines));
        Ok(Part { lines, bounds, tile: Tile { address, samples, nodes: held.tile.nodes.clone() } })
    }

    fn changes_since(&self, revision: u64) -> Vec<Rect> {
        self.state.read_recursive().log.since(revision).collect()
    }

    fn unedited(&self) -> Option<Box<dyn TileSource>> {
        Some(Box::new(Self::with(Arc::clone(&self.base), Tiles::default(), self.base.outline())))
    }

    fn while_still(&self, work: &mut dyn FnMut()) {
        let _state = self.state.read();
        work();
    }

    fn drape(&self) -> Option<&Drape> {
        self.base.drape()
    }

    fn bytes_read(&self) -> u64 {
        self.base.bytes_read()
    }
}
