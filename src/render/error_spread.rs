//! A histogram of pixel errors, for percentiles over more points than memory would hold.

/// Bins are the top bits of the squared error as an `f32`, so each spans under 1% of the error.
const DROPPED_BITS: u32 = 17;
/// Errors from 2⁻¹² to 2¹² px are told apart.
const FIRST_BIN: u32 = (127 - 24) << (23 - DROPPED_BITS);
const BINS: usize = 48 << (23 - DROPPED_BITS);

#[derive(Clone)]
pub struct ErrorSpread {
    counts: Vec<u64>,
    worst_squared_px: f64,
}

impl Default for ErrorSpread {
    fn default() -> Self {
        Self { counts: vec![0; BINS], worst_squared_px: 0.0 }
    }
}

impl ErrorSpread {
    #[inline]
    pub(super) fn add_squared(&mut self, squared_px: f64, is_counted: bool) {
        // The eye may stand on a point that is drawn exactly, which makes 0 / 0.
        let squared_px = squared_px.max(0.0);
        let bin = ((squared_px as f32).to_bits() >> DROPPED_BITS).saturating_sub(FIRST_BIN);
        self.counts[(bin as usize).min(BINS - 1)] += u64::from(is_counted);
        self.worst_squared_px = self.worst_squared_px.max(squared_px);
    }

    #[inline]
    pub(super) fn worst_squared_px(&self) -> f64 {
        self.worst_squared_px
    }

    pub fn merge(&mut self, other: &Self) {
        self.counts.iter_mut().zip(&other.counts).for_each(|(count, more)| *count += more);
        self.worst_squared_px = self.worst_squared_px.max(other.worst_squared_px);
    }

    pub fn worst_px(&self) -> f64 {
        self.worst_squared_px.sqrt()
    }

    /// The error that `percent` of the points stay within, rounded up to the end of its bin.
    pub fn percentile_px(&self, percent: u64) -> f64 {
        let rank = (self.counts.iter().sum::<u64>() * percent).div_ceil(100);
        let mut passed = 0;
        let bin = self.counts[..BINS - 1].iter().position(|count| {
            passed += count;
            passed >= rank
        });
        let end = |bin| f64::from(f32::from_bits((FIRST_BIN + bin as u32 + 1) << DROPPED_BITS));
        bin.map_or(f64::INFINITY, end).min(self.worst_squared_px).sqrt()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_percentile_is_never_too_low_and_at_most_one_percent_too_high() {
        for scale_px in [1e-3, 0.0137, 2.0] {
            let [mut spread, mut other] = [(); 2].map(|()| ErrorSpread::default());
            for step in 1..=1000 {
                let half = if step % 2 == 0 { &mut spread } else { &mut other };
                half.add_squared((f64::from(step) * scale_px).powi(2), true);
            }
            spread.merge(&other);
            for percent in [50, 99, 100] {
                let share = spread.percentile_px(percent) / (10.0 * percent as f64 * scale_px);
                assert!((1.0 - 1e-9..1.01).contains(&share), "{percent}% of {scale_px}: {share}");
            }
        }
        assert_eq!(ErrorSpread::default().percentile_px(99), 0.0);
    }
}
