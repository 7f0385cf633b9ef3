//! Joins the plan, the slots and the loader, once a frame.

use std::cmp::Reverse;

use super::pages::{
    Payload, {self},
};
use super::plan::Plan;
use super::residency::Residency;
use super::{Capacity, ObjectLodParams, Objects};
use crate::stream::{Loader, Retries};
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

pub struct ObjectStreamer {
    objects: Objects,
    options: Streaming,
    residency: Residency,
    plan: Plan,
    loader: Loader<u32, Payload>,
    /// The root's proxy, loaded up front so that there is always something to draw.
    first_parts: Vec<(u32, Payload)>,
    /// What the plan was made for; `None` before the first update.
    demands: Option<Vec<ObjectLodParams>>,
    /// Resident parts that the plan does not hold. The last was wanted longest ago.
    spare: Vec<u32>,
    retries: Retries<u32>,
    /// Parts that are on their way, and those of them that a picture needs.
    pub pending: usize,
    pub pending_needed: usize,
}

impl ObjectStreamer {
    /// The capacity must hold the root's proxy.
    pub fn new(objects: &Objects, options: Streaming) -> Result<Self> {
        let (directory, source) = (objects.directory(), objects.clone());
        let load = |part| Ok((part, pages::load(objects, part)?));
        Ok(Self {
            objects: objects.clone(),
            options,
            residency: Residency::new(objects, options.capacity),
            plan: Plan::new(directory, options.capacity),
            first_parts: directory
                .with_needs(directory.nodes[0].proxy)
                .map(load)
                .collect::<Result<_>>()?,
            loader: Loader::new(move |part| pages::load(&source, part))?,
            demands: None,
            spare: Vec::new(),
            retries: Retries::default(),
            pending: 1,
            pending_needed: 1,
        })
    }

    /// Each node's flags.
    pub fn states(&self) -> &[u32] {
        &self.residency.states
    }

    pub fn resident_bytes(&self) -> u64 {
        self.residency.used.bytes(self.objects.directory())
    }

    pub fn budget_hit(&self) -> bool {
        self.plan.budget_hit
    }

    /// The first failure since the last call. Each part is reported once.
    pub fn take_error(&mut self) -> Option<Error> {
        self.retries.take_error()
    }

    /// Advances by `seconds`.
    pub fn update(
        &mut self,
        seconds: f32,
        demands: &[ObjectLodParams],
        sink: &mut dyn FnMut(Upload<'_>) -> Result<()>,
    ) -> Result<()> {
        let may_retry = self.retries.advance(seconds);
        let is_first = self.demands.is_none();
        let replans =
            is_first || !self.options.everything && self.demands.as_deref() != Some(demands);
        if replans {
            self.replan(demands);
        }
        for (part, payload) in std::mem::take(&mut self.first_parts) {
            self.place(part, &payload, sink)?;
        }
        let arrived = self.receive(sink)?;
        if arrived || is_first {
            let changed = self.residency.refresh_states();
            let changed = if is_first { 0..self.states().len() } else { changed };
            sink(Upload::States { first_node: changed.start, states: &self.states()[changed] })?;
        }
        if may_retry || arrived || replans {
            self.request_missing();
        }
        Ok(())
    }

    fn replan(&mut self, demands: &[ObjectLodParams]) {
        let Self { objects, plan, residency, spare, .. } = self;
        spare.extend(plan.parts.iter().map(|&(part, _)| part).filter(|&it| residency.holds(it)));
        if self.options.everything {
            plan.want_all(objects.directory());
        } else {
            plan.remake(objects.directory(), &residency.states, demands);
        }
        spare.retain(|&part| !plan.holds(part));
        demands.clone_into(self.demands.get_or_insert_default());
    }

    /// Places finished loads, up to the frame's cap. Returns whether there were any.
    fn receive(&mut self, sink: &mut dyn FnMut(Upload<'_>) -> Result<()>) -> Result<bool> {
        let (mut arrived, mut bytes) = (false, 0);
        while bytes < self.options.bytes_per_frame
            && let Some((part, loaded)) = self.loader.take()
        {
            if !std::mem::replace(&mut arrived, true) {
                self.spare.sort_unstable_by_key(|&it| Reverse(self.plan.last_wanted[it as usize]));
            }
            match loaded {
                Ok(payload) if self.plan.holds(part) && !self.residency.holds(part) => {
                    self.place(part, &payload, sink)?;
                    let directory = self.objects.directory();
                    bytes += Capacity::of(directory, [part].into_iter()).bytes(directory);
                }
                Ok(_stale) => {}
                Err(error) => self.retries.failed(part, error),
            }
        }
        Ok(arrived)
    }

    /// The plan fits the memory, so spare parts can always make room for one that it holds.
    fn place(
        &mut self,
        part: u32,
        payload: &Payload,
        sink: &mut dyn FnMut(Upload<'_>) -> Result<()>,
    ) -> Result<()> {
        let Self { residency, spare, .. } = self;
        while !residency.has_room_for(part) {
            let found = spare.iter().rposition(|&it| residency.pool(it) == residency.pool(part));
            let index = found.ok_or_else(|| Error::device("the objects' memory is too small"))?;
            residency.evict(spare.remove(index));
        }
        self.retries.succeeded(&part);
        let first_slot = self.objects.first_slot(part);
        sink(Upload::Part { first_slot, slots: residency.place(part), payload })
    }

    fn request_missing(&mut self) {
        let is_missing = |&&(part, needed): &&(u32, bool)| {
            (needed || self.options.prefetch) && !self.residency.holds(part)
        };
        let missing = || self.plan.parts.iter().filter(is_missing);
        self.loader
            .request(missing().map(|&(part, _)| part).filter(|part| !self.retries.is_paused(part)));
        (self.pending, self.pending_needed) =
            (missing().count(), missing().filter(|(_, needed)| *needed).count());
    }
}
