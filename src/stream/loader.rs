//! Background threads that work through a list of requests, which may be replaced at any time.

use std::collections::{HashSet, VecDeque};
use std::hash::Hash;
use std::sync::{Arc, Condvar, Mutex, MutexGuard, PoisonError};

use crate::{Error, Result};

/// Loading pauses while this many results wait to be taken.
const MAX_WAITING: usize = 128;
const MAX_THREADS: usize = 8;

/// Dropping it waits for the loads that have begun, so that no thread and no source outlives it.
pub struct Loader<Key, Value> {
    shared: Arc<Shared<Key, Value>>,
    threads: Vec<std::thread::JoinHandle<()>>,
}

struct Shared<Key, Value> {
    state: Mutex<State<Key, Value>>,
    work: Condvar,
}

struct State<Key, Value> {
    requests: VecDeque<Key>,
    /// Being loaded, or loaded and not yet taken.
    started: HashSet<Key>,
    results: VecDeque<(Key, Result<Value>)>,
    closed: bool,
}

impl<Key: Copy + Eq + Hash + Send + 'static, Value: Send + 'static> Loader<Key, Value> {
    pub fn new(load: impl Fn(Key) -> Result<Value> + Clone + Send + 'static) -> Result<Self> {
        let (requests, started, results) = Default::default();
        let state = Mutex::new(State { requests, started, results, closed: false });
        let shared = Arc::new(Shared { state, work: Condvar::new() });
        let mut loader = Self { shared, threads: Vec::new() };
        let threads = std::thread::available_parallelism().map_or(2, |count| count.get());
        loader.grow_to(threads.clamp(2, MAX_THREADS), load).map(|()| loader)
    }

    pub fn grow_to(
        &mut self,
        threads: usize,
        load: impl Fn(Key) -> Result<Value> + Clone + Send + 'static,
    ) -> Result<()> {
        while self.threads.len() < threads {
            let (shared, load) = (Arc::clone(&self.shared), load.clone());
            let thread = std::thread::Builder::new()
                .name("orogen-loader".to_owned())
                .spawn(move || {
                    while let Some(key) = shared.next_request() {
                        let result = load(key);
                        shared.lock().results.push_back((key, result));
                    }
                })
                .map_err(|cause| Error::data(format!("cannot start a loader thread: {cause}")))?;
            self.threads.push(thread);
        }
        Ok(())
    }

    /// Replaces the requests that have not started. The first is the most urgent.
    pub fn request(&self, keys: impl Iterator<Item = Key>) {
        let State { requests, started, .. } = &mut *self.shared.lock();
        requests.clear();
        requests.extend(keys.filter(|key| !started.contains(key)));
        if !requests.is_empty() {
            self.shared.work.notify_all();
        }
    }

    /// A finished load, if there is one.
    pub fn take(&self) -> Option<(Key, Result<Value>)> {
        let mut state = self.shared.lock();
        let result = state.results.pop_front()?;
        state.started.remove(&result.0);
        self.shared.work.notify_one();
        Some(result)
    }
}

impl<Key, Value> Shared<Key, Value> {
    fn lock(&self) -> MutexGuard<'_, State<Key, Value>> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl<Key: Copy + Eq + Hash, Value> Shared<Key, Value> {
    fn next_request(&self) -> Option<Key> {
        let idle = |state: &mut State<Key, Value>| {
            !state.closed && (state.requests.is_empty() || state.results.len() >= MAX_WAITING)
        };
        let waited = self.work.wait_while(self.lock(), idle);
        let mut state = waited.unwrap_or_else(PoisonError::into_inner);
        let key = state.requests.pop_front().filter(|_| !state.closed)?;
        state.started.insert(key);
        Some(key)
    }
}

impl<Key, Value> Drop for Loader<Key, Value> {
    fn drop(&mut self) {
        self.shared.lock().closed = true;
        self.shared.work.notify_all();
        // A thread that panicked in the host's source has ended all the same.
        self.threads.drain(..).for_each(|thread| _ = thread.join());
    }
}
