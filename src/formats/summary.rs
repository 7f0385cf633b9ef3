//! One pass over a terrain, for its statistics.

use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicU32, AtomicUsize};

use rayon::prelude::*;

use crate::Result;
use crate::terrain::grid::{Grid, RowSource};

/// Distinct heights are counted up to this many.
pub const MAX_LEVELS: usize = 1 << 16;

/// Shows `visit` each strip of rows and its first row, from north to south.
pub fn for_each_strip(
    source: &mut dyn RowSource,
    mut visit: impl FnMut(u32, &[f32]) -> Result<()>,
) -> Result<()> {
    let Grid { width, height, .. } = *source.grid();
    // A power of two lines up with the tiles of most files, which saves a copy.
    let strip_rows = ((1 << 22) / width).next_power_of_two().min(512);
    let mut strip = vec![0.0; strip_rows.min(height) as usize * width as usize];
    for first_row in (0..height).step_by(strip_rows as usize) {
        strip.truncate((height - first_row) as usize * width as usize);
        source.read_rows(first_row, &mut strip)?;
        visit(first_row, &strip)?;
    }
    Ok(())
}

/// Statistics of the valid samples.
#[derive(Clone, Copy, Debug)]
pub struct Summary {
    pub min_m: f32,
    pub max_m: f32,
    pub count_at_min: u64,
    pub count_at_max: u64,
    pub nodata_count: u64,
    /// Distinct heights, unless there are more than [`MAX_LEVELS`].
    pub levels: Option<usize>,
}

impl Summary {
    const EMPTY: Self = Self {
        min_m: f32::INFINITY,
        max_m: f32::NEG_INFINITY,
        count_at_min: 0,
        count_at_max: 0,
        nodata_count: 0,
        levels: None,
    };

    /// Reads all of `source`, and shows `watch` each strip as [`for_each_strip`] does.
    pub fn of(source: &mut dyn RowSource, mut watch: impl FnMut(u32, &[f32])) -> Result<Self> {
        let levels = LevelSet::new();
        let mut summary = Self::EMPTY;
        for_each_strip(source, |first_row, heights_m| {
            watch(first_row, heights_m);
            let batches = heights_m.par_chunks(1 << 13).map(|batch| {
                levels.add(batch);
                Self::of_batch(batch, &summary)
            });
            summary = batches.reduce(|| Self::EMPTY, Self::merge).merge(summary);
            Ok(())
        })?;
        Ok(Self { levels: levels.count(), ..summary })
    }

    /// Counts at the extremes are left at zero where `so_far` already lies beyond them.
    fn of_batch(heights_m: &[f32], so_far: &Self) -> Self {
        // Independent lanes, and comparisons that skip NaN, let this loop vectorise.
        const LANES: usize = 16;
        let (mut low, mut high) = ([f32::INFINITY; LANES], [f32::NEG_INFINITY; LANES]);
        let (groups, rest) = heights_m.as_chunks::<LANES>();
        for group in groups {
            for lane in 0..LANES {
                low[lane] = if group[lane] < low[lane] { group[lane] } else { low[lane] };
                high[lane] = if group[lane] > high[lane] { group[lane] } else { high[lane] };
            }
        }
        let min_m = low.iter().chain(rest).copied().fold(f32::INFINITY, f32::min);
        let max_m = high.iter().chain(rest).copied().fold(f32::NEG_INFINITY, f32::max);
        Self {
            min_m,
            max_m,
            count_at_min: if min_m <= so_far.min_m { count(heights_m, |h| h == min_m) } else { 0 },
            count_at_max: if max_m >= so_far.max_m { count(heights_m, |h| h == max_m) } else { 0 },
            nodata_count: count(heights_m, f32::is_nan),
            levels: None,
        }
    }

    fn merge(self, other: Self) -> Self {
        let (min_m, max_m) = (self.min_m.min(other.min_m), self.max_m.max(other.max_m));
        let parts = [self, other];
        Self {
            min_m,
            max_m,
            count_at_min: parts.iter().filter(|p| p.min_m == min_m).map(|p| p.count_at_min).sum(),
            count_at_max: parts.iter().filter(|p| p.max_m == max_m).map(|p| p.count_at_max).sum(),
            nodata_count: self.nodata_count + other.nodata_count,
            levels: None,
        }
    }
}

fn count(heights_m: &[f32], test: impl Fn(f32) -> bool) -> u64 {
    heights_m.iter().map(|&height_m| u32::from(test(height_m))).sum::<u32>().into()
}

/// A hash set of heights that all threads share, and that stops growing past [`MAX_LEVELS`].
struct LevelSet {
    slots: Vec<AtomicU32>,
    count: AtomicUsize,
}

impl LevelSet {
    const BITS: u32 = 18;
    /// A NaN, so no height has these bits.
    const FREE: u32 = u32::MAX;

    fn new() -> Self {
        let slots = (0..1 << Self::BITS).map(|_| AtomicU32::new(Self::FREE)).collect();
        Self { slots, count: AtomicUsize::new(0) }
    }

    fn count(&self) -> Option<usize> {
        Some(self.count.load(Relaxed)).filter(|&count| count <= MAX_LEVELS)
    }

    fn add(&self, heights_m: &[f32]) {
        if self.count().is_none() {
            return;
        }
        for height_m in heights_m.iter().filter(|height_m| !height_m.is_nan()) {
            // Adding zero turns -0 into 0.
            let bits = (height_m + 0.0).to_bits();
            let slot =
                (u64::from(bits).wrapping_mul(0x9e37_79b9_7f4a_7c15) >> (64 - Self::BITS)) as usize;
            if self.slots[slot].load(Relaxed) != bits {
                self.insert(slot, bits);
            }
        }
    }

    fn insert(&self, mut slot: usize, bits: u32) {
        while self.count().is_some() {
            match self.slots[slot].load(Relaxed) {
                held if held == bits => return,
                Self::FREE => {
                    if self.slots[slot].compare_exchange(Self::FREE, bits, Relaxed, Relaxed).is_ok()
                    {
                        self.count.fetch_add(1, Relaxed);
                    }
                }
                _ => slot = (slot + 1) % self.slots.len(),
            }
        }
    }
}
