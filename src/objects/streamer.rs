//! Joins the plan, the slots and the pump, once a frame.

use std::cmp::Reverse;
use std::sync::{Arc, OnceLock};

use rustc_hash::FxHashSet;

use super::footing::{Footing, Lifts};
use super::pages::{self, Payload};
use super::plan::Plan;
use super::residency::Residency;
use super::{Capacity, ObjectLodParams, Objects};
use crate::stream::{Pump, Receiver};
use crate::terrain::Terrain;
use crate::{Error, Result};

#[derive(Clone, Copy, Debug)]
pub struct Streaming {
    pub capacity: Capacity,
    /// Whether every part is wanted, whatever the views are.
    pub everything: bool,
    /// Whether parts that are not needed yet are loaded too.
    pub prefetch: bool,
    /// A frame takes no more parts once it has uploaded this much.
    pub bytes_per_frame: u64,
}

/// A change that the GPU's copy must follow.
pub enum Upload<'a> {
    Part { first_slot: u32, slots: &'a [u32], payload: &'a Payload, has_moved: bool },
    States { first_node: usize, states: &'a [u32] },
}

type Sink<'a> = dyn FnMut(Upload<'_>) -> Result<()> + 'a;

pub struct ObjectStreamer {
    pump: Pump<u32, Loaded>,
    state: State,
    /// What the plan was made for; `None` before the first update.
    demands: Option<Vec<ObjectLodParams>>,
}

struct Loaded {
    payload: Payload,
    /// That of the terrain, which the objects' places are at least as new as.
    revision: u64,
    lifts_m: Lifts,
}

struct State {
    objects: Objects,
    options: Streaming,
    residency: Residency,
    plan: Plan,
    /// Resident parts that the plan does not hold. The last was wanted longest ago.
    spare: Vec<u32>,
    pending: Pending,
    /// Set at the terrain's first edit.
    footing: Arc<OnceLock<Footing>>,
    revision: u64,
    /// The parts whose ground has changed since they were loaded, and whether any is new among them.
    moved: FxHashSet<u32>,
    has_news: bool,
    lifts_m: Lifts,
}

#[derive(Clone, Copy)]
pub struct Pending {
    /// Those that are on their way.
    pub parts: usize,
    /// Those of them that a picture needs.
    pub needed: usize,
}

impl ObjectStreamer {
    /// The capacity must hold the root's proxy.
    pub fn new(objects: &Objects, options: Streaming) -> Result<Self> {
        let directory = objects.directory();
        let footing = Arc::new(OnceLock::new());
        let (source, shared) = (objects.clone(), Arc::clone(&footing));
        let first = directory.with_needs(directory.nodes[0].proxy);
        Ok(Self {
            pump: Pump::new(
                move |part| load(&source, part, shared.get()),
                first,
                options.bytes_per_frame,
                false,
            )?,
            state: State {
                objects: objects.clone(),
                options,
                residency: Residency::new(objects, options.capacity),
                plan: Plan::new(directory, options.capacity),
                spare: Vec::new(),
                pending: Pending { parts: 1, needed: 1 },
                footing,
                revision: 0,
                moved: FxHashSet::default(),
                has_news: false,
                lifts_m: [0.0; 2],
            },
            demands: None,
        })
    }

    /// Each node's flags.
    pub fn states(&self) -> &[u32] {
        &self.state.residency.states
    }

    pub fn resident_bytes(&self) -> u64 {
        self.state.residency.used.bytes(self.state.objects.directory())
    }

    pub fn budget_hit(&self) -> bool {
        self.state.plan.budget_hit
    }

    pub fn pending(&self) -> Pending {
        self.state.pending
    }

    pub fn report_failures_again(&mut self) {
        self.pump.report_failures_again();
    }

    /// The first failure since the last call. Each part is reported once.
    pub fn take_error(&mut self) -> Option<Error> {
        self.pump.take_error()
    }

    pub fn lifts_m(&self) -> Lifts {
        self.state.lifts_m
    }

    /// Has the parts loaded again whose ground has changed.
    pub fn follow_edits(&mut self, terrain: &Terrain) {
        let State { objects, residency, footing, revision, moved, has_news, .. } = &mut self.state;
        let last = std::mem::replace(revision, terrain.source().revision());
        if last != *revision && footing.get().is_none() {
            Footing::new(objects, terrain).map(|it| footing.set(it));
        }
        let Some(footing) = footing.get().filter(|_| last != *revision) else { return };
        let has_moved = footing.has_moved(last);
        let parts = (0..).zip(&objects.directory().parts);
        moved.extend(parts.filter(|&(at, it)| residency.holds(at) && has_moved(it)).map(|it| it.0));
        *has_news = true;
    }

    /// Advances by `seconds`.
    pub fn update(
        &mut self,
        seconds: f32,
        demands: &[ObjectLodParams],
        sink: &mut Sink<'_>,
    ) -> Result<()> {
        let is_first = self.demands.is_none();
        let replans =
            is_first || !self.state.options.everything && self.demands.as_deref() != Some(demands);
        if replans {
            self.state.replan(demands);
            demands.clone_into(self.demands.get_or_insert_default());
        }
        let has_news = std::mem::take(&mut self.state.has_news);
        if self.pump.turn(seconds, replans || has_news, &mut (&mut self.state, &mut *sink))?
            || is_first
        {
            let changed = self.state.residency.refresh_states();
            let changed = if is_first { 0..self.states().len() } else { changed };
            sink(Upload::States { first_node: changed.start, states: &self.states()[changed] })?;
        }
        Ok(())
    }
}

fn load(objects: &Objects, part: u32, footing: Option<&Footing>) -> Result<Loaded> {
    let (revision, mut lifts_m) = (footing.map_or(0, Footing::revision), [0.0; 2]);
    let payload = pages::load(objects, part, |part, placements| {
        footing.map_or(Ok(()), |it| it.settle(part, placements).map(|own_m| lifts_m = own_m))
    })?;
    Ok(Loaded { payload, revision, lifts_m })
}

impl State {
    fn replan(&mut self, demands: &[ObjectLodParams]) {
        let Self { objects, plan, residency, spare, .. } = self;
        spare.extend(plan.parts.iter().map(|&(part, _)| part).filter(|&it| residency.holds(it)));
        if self.options.everything {
            plan.want_all(objects.directory());
        } else {
            plan.remake(objects.directory(), &residency.states, demands);
        }
        spare.retain(|&part| !plan.holds(part));
    }
}

impl Receiver<u32, Loaded> for (&mut State, &mut Sink<'_>) {
    /// The plan fits the memory, so spare parts can always make room for one that it holds.
    fn has_room(&self) -> bool {
        true
    }

    fn receive(&mut self, part: u32, loaded: Loaded) -> Result<u64> {
        let (State { objects, residency, plan, spare, footing, moved, lifts_m, .. }, sink) = self;
        let has_moved = residency.holds(part);
        if !plan.holds(part) || has_moved && !moved.contains(&part) {
            return Ok(0);
        }
        let listed = &objects.directory().parts[part as usize];
        match footing.get().is_some_and(|it| it.has_moved(loaded.revision)(listed)) {
            true => moved.insert(part),
            false => moved.remove(&part),
        };
        *lifts_m = [lifts_m[0].min(loaded.lifts_m[0]), lifts_m[1].max(loaded.lifts_m[1])];
        if !has_moved && !residency.has_room_for(part) {
            spare.sort_unstable_by_key(|&it| Reverse(plan.last_wanted[it as usize]));
        }
        while !has_moved && !residency.has_room_for(part) {
            let found = spare.iter().rposition(|&it| residency.pool(it) == residency.pool(part));
            let index = found.ok_or_else(|| Error::device("the objects' memory is too small"))?;
            residency.evict(spare.remove(index));
        }
        let first_slot = objects.first_slot(part);
        let slots = if has_moved { residency.slots(part) } else { residency.place(part) };
        sink(Upload::Part { first_slot, slots, payload: &loaded.payload, has_moved })?;
        Ok(Capacity::of(objects.directory(), [part].into_iter()).bytes(objects.directory()))
    }

    fn list_missing(&mut self, parts: &mut Vec<u32>) {
        let State { options, residency, plan, pending, moved, .. } = self.0;
        let lacks = |part| !residency.holds(part) || moved.contains(&part);
        let missing = plan
            .parts
            .iter()
            .filter(|&&(part, needed)| (needed || options.prefetch) && lacks(part));
        parts.extend(missing.clone().map(|&(part, _)| part));
        *pending =
            Pending { parts: parts.len(), needed: missing.filter(|(_, needed)| *needed).count() };
    }
}
