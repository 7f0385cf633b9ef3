//! Percentiles of frame times, and ratios with their confidence intervals.

use serde::Serialize;

/// An interval needs about this many blocks to be narrow.
pub const BLOCKS: usize = 12;
/// The share of blocks that is set aside at each end, so that a stall cannot decide a ratio.
const TRIMMED_SHARE: f64 = 0.2;
/// One block gives no interval. JSON has no infinity, so this factor stands in for it.
const WIDEST_FACTOR: f64 = 1e6;

#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct Percentiles {
    pub p50: f64,
    pub p95: f64,
    pub p99: f64,
    pub max: f64,
}

impl Percentiles {
    pub fn of(values: impl Iterator<Item = f64>) -> Self {
        let [p50, p95, p99, max] = ranks(values, [50, 95, 99, 100]);
        Self { p50, p95, p99, max }
    }
}

/// Percentiles by nearest rank, so each is a value that occurred.
pub fn ranks<const N: usize>(values: impl Iterator<Item = f64>, percents: [usize; N]) -> [f64; N] {
    let sorted = sorted(values);
    percents.map(|percent| {
        sorted.get((sorted.len() * percent).div_ceil(100).max(1) - 1).copied().unwrap_or(0.0)
    })
}

/// Between the two middle values of an even number, so that it leans to neither side.
pub fn median(values: impl Iterator<Item = f64>) -> Option<f64> {
    let sorted = sorted(values);
    Some(sorted.get(sorted.len() / 2)?.midpoint(sorted[(sorted.len() - 1) / 2]))
}

fn sorted(values: impl Iterator<Item = f64>) -> Vec<f64> {
    let mut values: Vec<_> = values.collect();
    values.sort_by(f64::total_cmp);
    values
}

/// The logarithm of `b` over `a`, for times that may be too short for the clock.
pub fn log_ratio(a_ms: f64, b_ms: f64) -> f64 {
    (b_ms.max(1e-6) / a_ms.max(1e-6)).ln()
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct Ratio {
    pub ratio: f64,
    pub low: f64,
    pub high: f64,
}

impl Ratio {
    /// That of two counts, which no noise touches. Nothing counts as one.
    pub fn exact(a: f64, b: f64) -> Self {
        let ratio = b.max(1.0) / a.max(1.0);
        Self { ratio, low: ratio, high: ratio }
    }

    /// From one log ratio for each block of frames: Tukey and McLaughlin's interval for a trimmed
    /// mean. By Bonferroni's rule, `family` such intervals all hold at once with 95% confidence.
    pub fn estimate(log_ratios: impl Iterator<Item = f64>, family: usize) -> Option<Self> {
        let all = sorted(log_ratios);
        let trimmed = (all.len() as f64 * TRIMMED_SHARE) as usize;
        let kept = &all[trimmed..all.len() - trimmed];
        let winsorised = kept
            .first()
            .zip(kept.last())
            .map(|(&least, &most)| all.iter().map(move |value| value.clamp(least, most)))?;
        let count = kept.len() as f64;
        let mean = kept.iter().sum::<f64>() / count;
        let centre = winsorised.clone().sum::<f64>() / all.len() as f64;
        let squares: f64 = winsorised.map(|value| (value - centre).powi(2)).sum();
        let standard_error = (squares / (count * (count - 1.0))).sqrt();
        let quantile = distrs::StudentsT::ppf(1.0 - 0.025 / family as f64, count - 1.0);
        // `min` also takes the place of the NaN that a single block gives.
        let half_width = (quantile * standard_error).min(WIDEST_FACTOR.ln());
        let [ratio, low, high] = [mean, mean - half_width, mean + half_width].map(f64::exp);
        Some(Self { ratio, low, high })
    }

    pub fn is_tie(&self) -> bool {
        self.low <= 1.0 && 1.0 <= self.high
    }

    /// A tie whose interval is too wide to say that the two are alike.
    pub fn is_undecided(&self) -> bool {
        self.is_tie() && self.high > 4.0 * self.low
    }

    pub fn inverse(self) -> Self {
        Self { ratio: self.ratio.recip(), low: self.high.recip(), high: self.low.recip() }
    }

    /// As in "1.25 to 1.40".
    pub fn interval(&self) -> String {
        if self.high > 1e3 * self.ratio {
            return "too few frames to tell".into();
        }
        format!("{} to {}", rounded(self.low), rounded(self.high))
    }
}

/// To about three figures.
pub fn rounded(value: f64) -> String {
    let decimals = [100.0, 10.0, 0.1, 0.01].iter().filter(|&&step| value < step).count();
    format!("{value:.decimals$}")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn percentiles_take_the_nearest_rank() {
        let expected = Percentiles { p50: 100.0, p95: 190.0, p99: 198.0, max: 200.0 };
        assert_eq!(Percentiles::of((1..=200).rev().map(f64::from)), expected);
        assert_eq!(Percentiles::of([7.0].into_iter()).p50, 7.0);
        assert_eq!(median([4.0, 1.0, 9.0, 2.0].into_iter()), Some(3.0));
    }

    /// How many of 2,000 intervals miss the truth, and how many call it a tie. One block in ten
    /// stalls on one side or the other.
    fn misses_and_ties(truth: f64, blocks: usize) -> [usize; 2] {
        let mut random = fastrand::Rng::with_seed(blocks as u64);
        let mut noise = || {
            let stall = if random.u32(..20) == 0 { 2.0 * random.f64() } else { 0.0 };
            0.1 * (0..3).map(|_| random.f64()).sum::<f64>() + stall
        };
        let mut estimate =
            || Ratio::estimate((0..blocks).map(|_| truth.ln() + noise() - noise()), 1);
        let all: Vec<_> = (0..2000).map(|_| estimate().unwrap()).collect();
        let misses = all.iter().filter(|it| !(it.low..=it.high).contains(&truth)).count();
        [misses, all.iter().filter(|it| it.is_tie()).count()]
    }

    #[test]
    fn the_interval_holds_the_truth_19_times_in_20_and_still_tells_a_difference() {
        for blocks in [6, 12, 40] {
            let [misses, _] = misses_and_ties(1.0, blocks);
            assert!((40..=130).contains(&misses), "{blocks} blocks: {misses}");
        }
        assert!(misses_and_ties(1.4, 12)[1] < 40);
    }

    #[test]
    fn one_block_decides_nothing_and_none_gives_no_ratio() {
        assert!(Ratio::estimate([2.0].into_iter(), 1).unwrap().is_tie());
        assert_eq!(Ratio::estimate([].into_iter(), 1), None);
    }
}
