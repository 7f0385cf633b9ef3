//! Which frames are flown when, and in what order the variants take their turns.

use std::ops::Range;

use super::args::{Args, MAX_FRAMES};
use crate::app::timings::statistics::BLOCKS;
use crate::{Error, Result};

const DEFAULT_ROUNDS: usize = 3;

#[derive(Clone, Copy)]
pub struct Schedule {
    pub rounds: usize,
    pub warmup: u32,
    /// Untimed frames before and after a block with frames in flight, which fill the queue and
    /// let a GPU's clock rise.
    pub lead_in: usize,
    pub lead_out: usize,
    /// The frames of each block that `full` flies, which is far the slowest.
    pub slow_frames: usize,
}

impl Schedule {
    /// `frames` are those of the longest path.
    pub fn new(args: &Args, software: bool, frames: usize) -> Result<Self> {
        let most_rounds = (MAX_FRAMES as usize / frames).max(1);
        let rounds = args.rounds.map_or(DEFAULT_ROUNDS.min(most_rounds), |rounds| rounds as usize);
        if rounds > most_rounds {
            return Err(Error::setting(format!(
                "{rounds} rounds of {frames} frames are over the limit of {MAX_FRAMES} frames a path"
            )));
        }
        Ok(Self {
            rounds,
            warmup: args.warmup.unwrap_or(if software { 1 } else { 30 }),
            lead_in: if software { 1 } else { 8 },
            lead_out: args.in_flight as usize - 1,
            slow_frames: if software { 1 } else { 8 },
        })
    }

    /// The blocks of one round of a path, each with its number among those of all rounds.
    pub fn blocks(
        &self,
        round: usize,
        frames: usize,
    ) -> impl Iterator<Item = (usize, Range<usize>)> + use<> {
        let count = BLOCKS.div_ceil(self.rounds).min(frames);
        let start = move |block: usize| block * frames / count;
        (0..count).map(move |block| (round * count + block, start(block)..start(block + 1)))
    }
}

/// The order of `count` variants in a block. It rotates, and every other block runs it backwards,
/// so that no variant is always early, or always follows the same one.
pub fn turns(block: usize, count: usize) -> impl Iterator<Item = usize> {
    let place = move |turn| if block.is_multiple_of(2) { turn } else { count - 1 - turn };
    (0..count).map(move |turn| (place(turn) + block / 2) % count)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_round_flies_every_frame_once() {
        for (rounds, frames) in [(1, 1), (3, 8), (5, 241), (20, 3)] {
            let schedule = Schedule { rounds, warmup: 0, lead_in: 0, lead_out: 0, slow_frames: 1 };
            let blocks: Vec<_> = (0..rounds).flat_map(|it| schedule.blocks(it, frames)).collect();
            assert!(blocks.iter().map(|(number, _)| *number).eq(0..blocks.len()));
            let flown = blocks.into_iter().flat_map(|(_, frames)| frames);
            assert!(flown.eq((0..rounds).flat_map(|_| 0..frames)));
        }
    }

    #[test]
    fn each_variant_comes_before_each_other_as_often_as_after_it() {
        let mut before = [[0; 5]; 5];
        for order in (0..12).map(|block| turns(block, 5).collect::<Vec<_>>()) {
            for (place, &first) in order.iter().enumerate() {
                order[place + 1..].iter().for_each(|&later| before[first][later] += 1);
            }
        }
        assert!((0..5).all(|a| (0..5).all(|b| before[a][b] == if a == b { 0 } else { 6 })));
    }
}
