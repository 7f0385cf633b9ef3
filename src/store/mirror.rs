//! The parts of a distant file that have been read, so that none is asked for twice and neighbours
//! are asked for together.

use std::collections::BTreeMap;
use std::io::{self, Read, Seek, SeekFrom, Write};
use std::ops::Range;
use std::sync::{Arc, OnceLock};

use parking_lot::{Condvar, Mutex};
use tempfile::SpooledTempFile;

/// Ranges this near each other cost less as one request.
const JOINED_GAP: u64 = 16 << 10;
const MAX_REQUEST_BYTES: u64 = 4 << 20;
const REQUESTS_AT_ONCE: usize = 8;
/// More goes to the system's temporary folder.
const MAX_MEMORY_BYTES: usize = 32 << 20;
/// Past this, all is forgotten.
const MAX_KEPT_BYTES: u64 = 4 << 30;

/// Clones share what has been read.
#[derive(Clone)]
pub struct Mirror(Arc<Shared>);

type ReadAt = dyn Fn(u64, &mut [u8]) -> io::Result<()> + Send + Sync;

struct Shared {
    origin: Box<ReadAt>,
    length: u64,
    parts: Mutex<Parts>,
    arrival: Condvar,
    first_failure: OnceLock<(io::ErrorKind, String)>,
}

struct Parts {
    /// By their first byte. They do not overlap.
    by_start: BTreeMap<u64, Part>,
    store: SpooledTempFile,
    stored_bytes: u64,
}

#[derive(Clone, Copy)]
struct Part {
    end: u64,
    /// Where it lies in the store, once it has come.
    place: Option<u64>,
}

impl Mirror {
    /// `start` is the first bytes of `origin`, which has `length`.
    pub fn new(origin: Box<ReadAt>, length: u64, start: &[u8]) -> io::Result<Self> {
        let store = SpooledTempFile::new(MAX_MEMORY_BYTES);
        let mut parts = Parts { by_start: BTreeMap::new(), store, stored_bytes: 0 };
        parts.keep(0, start)?;
        let parts = Mutex::new(parts);
        let (arrival, first_failure) = Default::default();
        Ok(Self(Arc::new(Shared { origin, length, parts, arrival, first_failure })))
    }

    pub fn length(&self) -> u64 {
        self.0.length
    }

    /// Fails if any request has.
    pub fn first_failure(&self) -> io::Result<()> {
        self.0
            .first_failure
            .get()
            .map_or(Ok(()), |(kind, cause)| Err(io::Error::new(*kind, &**cause)))
    }

    /// Whether these bytes are here, or on their way.
    pub fn has(&self, range: &Range<u64>) -> bool {
        self.0.parts.lock().gaps(range).is_empty()
    }

    /// Brings what is neither here nor on its way, several requests at a time.
    pub fn fetch(&self, ranges: impl IntoIterator<Item = Range<u64>>) -> io::Result<()> {
        let within = |range: Range<u64>| range.start..range.end.min(self.length());
        let wanted = joined(ranges.into_iter().map(within).collect());
        let mut parts = self.0.parts.lock();
        let claims: Vec<_> = (wanted.iter().flat_map(|range| parts.gaps(range)))
            .flat_map(|Range { start, end }| {
                let starts = (start..end).step_by(MAX_REQUEST_BYTES as usize);
                starts.map(move |start| start..end.min(start.saturating_add(MAX_REQUEST_BYTES)))
            })
            .collect();
        parts
            .by_start
            .extend(claims.iter().map(|it| (it.start, Part { end: it.end, place: None })));
        drop(parts);
        let helpers = claims.len().min(REQUESTS_AT_ONCE).saturating_sub(1);
        let (queue, failure) = (Mutex::new(claims.into_iter()), Mutex::new(None));
        let work = || {
            for claim in std::iter::from_fn(|| queue.lock().next()) {
                let is_worthwhile = failure.lock().is_none();
                if let Err(cause) = self.settle(claim, is_worthwhile) {
                    self.0.first_failure.get_or_init(|| (cause.kind(), cause.to_string()));
                    failure.lock().get_or_insert(cause);
                }
            }
        };
        std::thread::scope(|scope| {
            // The work of a thread that cannot start falls to the others.
            (0..helpers).for_each(|_| drop(std::thread::Builder::new().spawn_scoped(scope, work)));
            work();
        });
        failure.into_inner().map_or(Ok(()), Err)
    }

    /// Fills a claim, or gives it up.
    fn settle(&self, claim: Range<u64>, is_worthwhile: bool) -> io::Result<()> {
        let mut bytes = vec![0; (claim.end - claim.start) as usize];
        let read = is_worthwhile.then(|| (self.0.origin)(claim.start, &mut bytes));
        let mut parts = self.0.parts.lock();
        parts.by_start.remove(&claim.start);
        self.0.arrival.notify_all();
        read.map_or(Ok(()), |read| read.and_then(|()| parts.keep(claim.start, &bytes)))
    }

    /// Has these bytes asked for again, since they are wrong.
    pub fn forget(&self, range: Range<u64>) {
        let mut parts = self.0.parts.lock();
        for (start, _) in parts.over(&range).into_iter().filter(|(_, it)| it.place.is_some()) {
            parts.by_start.remove(&start);
        }
    }

    /// Frees all that has come.
    #[cfg(feature = "codecs")]
    pub fn forget_all(&self) {
        self.0.parts.lock().clear();
    }

    pub fn read_at(&self, offset: u64, buffer: &mut [u8]) -> io::Result<()> {
        let end = offset.checked_add(buffer.len() as u64).filter(|&end| end <= self.length());
        let range = offset..end.ok_or(io::ErrorKind::UnexpectedEof)?;
        loop {
            self.fetch([range.clone()])?;
            let mut parts = self.0.parts.lock();
            let is_coming =
                |parts: &mut Parts| parts.over(&range).iter().any(|it| it.1.place.is_none());
            self.0.arrival.wait_while(&mut parts, is_coming);
            // Another thread's request may have failed.
            if parts.gaps(&range).is_empty() {
                return parts.copy(&range, buffer);
            }
        }
    }
}

impl Parts {
    /// Those that hold any of a range, in order.
    fn over(&self, range: &Range<u64>) -> Vec<(u64, Part)> {
        let before_end =
            self.by_start.range(..range.end).rev().map(|(&start, &part)| (start, part));
        let mut parts: Vec<_> = before_end.take_while(|(_, it)| it.end > range.start).collect();
        parts.reverse();
        parts
    }

    fn gaps(&self, range: &Range<u64>) -> Vec<Range<u64>> {
        let parts = self.over(range);
        let starts = [range.start].into_iter().chain(parts.iter().map(|(_, part)| part.end));
        let ends = parts.iter().map(|(start, _)| *start).chain([range.end]);
        starts.zip(ends).map(|(start, end)| start..end).filter(|gap| !gap.is_empty()).collect()
    }

    fn clear(&mut self) {
        self.by_start.retain(|_, part| part.place.is_none());
        (self.store, self.stored_bytes) = (SpooledTempFile::new(MAX_MEMORY_BYTES), 0);
    }

    fn keep(&mut self, start: u64, bytes: &[u8]) -> io::Result<()> {
        if self.stored_bytes > MAX_KEPT_BYTES {
            self.clear();
        }
        self.store.seek(SeekFrom::Start(self.stored_bytes))?;
        self.store.write_all(bytes)?;
        let part = Part { end: start + bytes.len() as u64, place: Some(self.stored_bytes) };
        self.by_start.insert(start, part);
        self.stored_bytes += bytes.len() as u64;
        Ok(())
    }

    fn copy(&mut self, range: &Range<u64>, buffer: &mut [u8]) -> io::Result<()> {
        for (start, Part { end, place }) in self.over(range) {
            let shared = start.max(range.start)..end.min(range.end);
            self.store.seek(SeekFrom::Start(place.unwrap_or_default() + shared.start - start))?;
            let [from, to] = [shared.start, shared.end].map(|it| (it - range.start) as usize);
            self.store.read_exact(&mut buffer[from..to])?;
        }
        Ok(())
    }
}

fn joined(mut ranges: Vec<Range<u64>>) -> Vec<Range<u64>> {
    ranges.retain(|range| !range.is_empty());
    ranges.sort_unstable_by_key(|range| range.start);
    ranges.dedup_by(|next, last| {
        let is_near = next.start <= last.end.saturating_add(JOINED_GAP);
        if is_near {
            last.end = last.end.max(next.end);
        }
        is_near
    });
    ranges
}

#[cfg(test)]
mod tests {
    use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

    use super::*;
    use crate::store::ByteSource;

    #[test]
    fn threads_that_read_at_random_get_the_right_bytes_and_each_is_sent_once() {
        let file: Vec<u8> = (0..300_000_u32).map(|at| (at % 251) as u8).collect();
        let sent = Arc::new(AtomicU64::new(0));
        let (distant, counter) = (file.clone(), Arc::clone(&sent));
        let origin = move |offset, buffer: &mut [u8]| {
            counter.fetch_add(buffer.len() as u64, Relaxed);
            distant.read_at(offset, buffer)
        };
        let mirror = Mirror::new(Box::new(origin), 300_000, &file[..100]).unwrap();
        let read = |seed| {
            let mut random = fastrand::Rng::with_seed(seed);
            for _ in 0..300 {
                let (start, mut bytes) = (random.usize(..299_000), vec![0; random.usize(..1000)]);
                mirror.read_at(start as u64, &mut bytes).unwrap();
                assert_eq!(bytes, file[start..][..bytes.len()]);
            }
        };
        std::thread::scope(|scope| (0..4).for_each(|seed| drop(scope.spawn(move || read(seed)))));
        mirror.fetch([0..10, 5..u64::MAX]).unwrap();
        assert_eq!(sent.load(Relaxed), 299_900);
        assert!(mirror.read_at(299_999, &mut [0; 2]).is_err());
    }
}
