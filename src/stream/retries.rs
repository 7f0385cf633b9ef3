//! Loads that failed, and when each is tried again.

use std::collections::HashMap;
use std::hash::Hash;

use crate::Error;

const FIRST_PAUSE_SECONDS: f64 = 1.0;
const LONGEST_PAUSE_SECONDS: f64 = 30.0;

struct Failure {
    /// Infinite once the time has come.
    retry_at_seconds: f64,
    pause_seconds: f64,
    is_reported: bool,
}

#[derive(Default)]
pub struct Retries<Key> {
    failures: HashMap<Key, Failure>,
    error: Option<Error>,
    clock_seconds: f64,
}

impl<Key: Eq + Hash> Retries<Key> {
    /// Each further failure doubles the pause, and is not reported again.
    pub fn failed(&mut self, key: Key, error: Error) {
        let last = self.failures.get(&key);
        let pause_seconds = last
            .map_or(FIRST_PAUSE_SECONDS, |it| (2.0 * it.pause_seconds).min(LONGEST_PAUSE_SECONDS));
        if !last.is_some_and(|it| it.is_reported) {
            self.error.get_or_insert(error);
        }
        let retry_at_seconds = self.clock_seconds + pause_seconds;
        self.failures.insert(key, Failure { retry_at_seconds, pause_seconds, is_reported: true });
    }

    pub fn report_again(&mut self) {
        self.failures.values_mut().for_each(|failure| failure.is_reported = false);
    }

    pub fn succeeded(&mut self, key: &Key) {
        self.failures.remove(key);
    }

    /// Lets time pass, and returns whether any pause has ended.
    pub fn advance(&mut self, seconds: f32) -> bool {
        self.clock_seconds += f64::from(seconds);
        let due = self.failures.values_mut().filter(|it| it.retry_at_seconds <= self.clock_seconds);
        due.map(|failure| failure.retry_at_seconds = f64::INFINITY).count() > 0
    }

    pub fn is_empty(&self) -> bool {
        self.failures.is_empty()
    }

    pub fn is_paused(&self, key: &Key) -> bool {
        self.failures.get(key).is_some_and(|failure| failure.retry_at_seconds.is_finite())
    }

    /// The first new failure since the last call.
    pub fn take_error(&mut self) -> Option<Error> {
        self.error.take()
    }
}
