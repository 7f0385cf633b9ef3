//! Joins the plan, the slots and the pump, once a frame.

use std::cmp::Reverse;

use super::pages::{self, Payload};
use super::plan::Plan;
use super::residency::Residency;
use super::{Capacity, ObjectLodParams, Objects};
use crate::stream::{Pump, Receiver};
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
    Part { first_slot: u32, slots: &'a [u32], payload: &'a Payload },
    States { first_node: usize, states: &'a [u32] },
}

type Sink<'a> = dyn FnMut(Upload<'_>) -> Result<()> + 'a;

pub struct ObjectStreamer {
    pump: Pump<u32, Payload>,
    state: State,
    /// What the plan was made for; `None` before the first update.
    demands: Option<Vec<ObjectLodParams>>,
}

struct State {
    objects: Objects,
    options: Streaming,
    residency: Residency,
    plan: Plan,
    /// Resident parts that the plan does not hold. The last was wanted longest ago.
    spare: Vec<u32>,
    pending: Pending,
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
        let source = objects.clone();
        let first = directory.with_needs(directory.nodes[0].proxy);
        Ok(Self {
            pump: Pump::new(
                move |part| pages::load(&source, part),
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
        if self.pump.turn(seconds, replans, &mut (&mut self.state, &mut *sink))? || is_first {
            let changed = self.state.residency.refresh_states();
            let changed = if is_first { 0..self.states().len() } else { changed };
            sink(Upload::States { first_node: changed.start, states: &self.states()[changed] })?;
        }
        Ok(())
    }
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

impl Receiver<u32, Payload> for (&mut State, &mut Sink<'_>) {
    /// The plan fits the memory, so spare parts can always make room for one that it holds.
    fn has_room(&self) -> bool {
        true
    }

    fn receive(&mut self, part: u32, payload: Payload) -> Result<u64> {
        let (State { objects, residency, plan, spare, .. }, sink) = self;
        if !plan.holds(part) || residency.holds(part) {
            return Ok(0);
        }
        if !residency.has_room_for(part) {
            spare.sort_unstable_by_key(|&it| Reverse(plan.last_wanted[it as usize]));
        }
        while !residency.has_room_for(part) {
            let found = spare.iter().rposition(|&it| residency.pool(it) == residency.pool(part));
            let index = found.ok_or_else(|| Error::device("the objects' memory is too small"))?;
            residency.evict(spare.remove(index));
        }
        let first_slot = objects.first_slot(part);
        sink(Upload::Part { first_slot, slots: residency.place(part), payload: &payload })?;
        Ok(Capacity::of(objects.directory(), [part].into_iter()).bytes(objects.directory()))
    }

    fn list_missing(&mut self, parts: &mut Vec<u32>) {
        let State { options, residency, plan, pending, .. } = self.0;
        let missing = plan
            .parts
            .iter()
            .filter(|&&(part, needed)| (needed || options.prefetch) && !residency.holds(part));
        parts.extend(missing.clone().map(|&(part, _)| part));
        *pending =
            Pending { parts: parts.len(), needed: missing.filter(|(_, needed)| *needed).count() };
    }
}
