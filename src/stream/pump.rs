//! The streaming loop: takes in finished loads, retries failed ones, and asks for what is missing.

use std::collections::HashMap;
use std::hash::Hash;

use super::loader::Loader;
use super::retries::Retries;
use crate::{Error, Result};

const WAITING_THREADS: usize = 16;

/// What decides which things to hold, and where they go.
pub trait Receiver<Key, Value> {
    /// Whether anything that arrives could be placed now.
    fn has_room(&self) -> bool;

    /// Returns how much of the frame's allowance it took: 0 if it is no longer wanted.
    fn receive(&mut self, key: Key, value: Value) -> Result<u64>;

    /// Lists what is wanted and missing, the most urgent first.
    fn list_missing(&mut self, missing: &mut Vec<Key>);
}

pub struct Pump<Key, Value> {
    loader: Loader<Key, Value>,
    /// Loaded up front, so that there is always something to draw.
    first: Vec<(Key, Value)>,
    requests: Vec<Key>,
    /// A frame takes nothing more once it has taken this much.
    allowance: u64,
    /// Whether things are received in the order of the requests, however they arrive.
    in_order: bool,
    /// When in order: how many requests have been answered, and the answers that came early.
    answered: usize,
    early: HashMap<Key, Result<Value>>,
    retries: Retries<Key>,
}

impl<Key: Copy + Default + Eq + Hash + Send + 'static, Value: Send + 'static> Pump<Key, Value> {
    pub fn new(
        load: impl Fn(Key) -> Result<Value> + Clone + Send + 'static,
        first: impl Iterator<Item = Key>,
        allowance: u64,
        in_order: bool,
    ) -> Result<Self> {
        Ok(Self {
            first: first.map(|key| Ok((key, load(key)?))).collect::<Result<_>>()?,
            loader: Loader::new(load)?,
            requests: Vec::new(),
            allowance: allowance.max(1),
            in_order,
            answered: 0,
            early: HashMap::new(),
            retries: Retries::default(),
        })
    }

    /// Adds threads, for loads that spend their time waiting.
    pub fn widen(
        &mut self,
        load: impl Fn(Key) -> Result<Value> + Clone + Send + 'static,
    ) -> Result<()> {
        self.loader.grow_to(WAITING_THREADS, load)
    }

    /// Requests that have not been answered.
    pub fn pending(&self) -> usize {
        self.requests.len() - self.answered
    }

    pub fn has_failures(&self) -> bool {
        !self.retries.is_empty()
    }

    pub fn report_failures_again(&mut self) {
        self.retries.report_again();
    }

    /// The first failure since the last call. Each thing is reported once.
    pub fn take_error(&mut self) -> Option<Error> {
        self.retries.take_error()
    }

    /// One frame's turn, `seconds` after the last. Returns whether anything arrived.
    pub fn turn(
        &mut self,
        seconds: f32,
        wants_changed: bool,
        receiver: &mut impl Receiver<Key, Value>,
    ) -> Result<bool> {
        let may_retry = self.retries.advance(seconds);
        let mut arrived = !self.first.is_empty();
        self.first.drain(..).try_for_each(|(key, value)| receiver.receive(key, value).map(drop))?;
        let mut taken = 0;
        while taken < self.allowance
            && receiver.has_room()
            && let Some((key, loaded)) = self.next_load()
        {
            arrived = true;
            match loaded {
                Ok(value) => {
                    self.retries.succeeded(&key);
                    taken += receiver.receive(key, value)?;
                }
                Err(error) => self.retries.failed(key, error),
            }
        }
        if may_retry || wants_changed || arrived && !self.is_waiting() {
            self.requests.clear();
            self.early.clear();
            self.answered = 0;
            receiver.list_missing(&mut self.requests);
            self.requests.retain(|key| !self.retries.is_paused(key));
            self.loader.request(self.requests.iter().copied());
        }
        Ok(arrived)
    }

    /// Whether requests that are answered in order are still open.
    pub fn is_waiting(&self) -> bool {
        self.in_order && self.pending() > 0
    }

    fn next_load(&mut self) -> Option<(Key, Result<Value>)> {
        if !self.in_order {
            return self.loader.take();
        }
        let key = *self.requests.get(self.answered)?;
        while !self.early.contains_key(&key) {
            self.early.extend([self.loader.take()?]);
        }
        self.answered += 1;
        self.early.remove_entry(&key)
    }
}
