//! Counts that come back from a frame, without any frame waiting for them.

use std::sync::Arc;

use super::Mesher;
use super::work::DrawCounters;
use crate::Result;
use crate::gpu::{Buffer, Commands, Frame, Gpu};
use crate::stream::{Streamer, TileLoader};

const SLOTS: usize = 8;

/// What one view submitted.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct ViewStats {
    /// What made the mesh.
    pub mesher: Mesher,
    /// The grid's patches that were drawn, or the adaptive mesh's squares.
    pub patches: u32,
    /// Triangles submitted, collapsed ones included.
    pub triangles: u64,
    /// The commands that were recorded to draw the mesh in the last frame.
    pub draw_calls: u32,
    /// Whether the mesh's capacity made the terrain coarser than the rule asks.
    pub patch_limit_hit: bool,
    /// The triangles of plants and stones, and of their shadows.
    pub plant_triangles: u64,
    /// The commands that drew those.
    pub plant_draw_calls: u32,
}

impl DrawCounters {
    pub(super) fn stats(&self) -> ViewStats {
        let is_adaptive = self.vertices > 0;
        ViewStats {
            mesher: if is_adaptive { Mesher::Adaptive } else { Mesher::Grid },
            patches: if is_adaptive { self.selected } else { self.drawn },
            triangles: u64::from(self.drawn) * u64::from(self.index_count / 3),
            patch_limit_hit: self.limit_hit != 0,
            ..ViewStats::default()
        }
    }
}

/// Where streaming stands after the last update.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct StreamStats {
    /// GPU memory that resident tiles take.
    pub resident_mib: f64,
    /// Tiles that are wanted and have not arrived.
    pub pending_tiles: usize,
    /// Whether every tile that the views need, and that fits, has faded in and been lit.
    pub settled: bool,
    /// Whether further frames would change nothing: no tile is loading, fading or being lit.
    pub idle: bool,
    /// Whether the memory budget keeps out tiles that the views need.
    pub budget_limit_hit: bool,
}

impl StreamStats {
    pub(super) fn of(streamer: &Streamer<impl TileLoader>, tile_bytes: u64) -> Self {
        Self {
            resident_mib: (streamer.resident_tiles() as u64 * tile_bytes) as f64
                / f64::from(1 << 20),
            pending_tiles: streamer.pending_tiles(),
            settled: streamer.is_settled(),
            idle: streamer.is_idle(),
            budget_limit_hit: streamer.budget_hit(),
        }
    }

    pub(super) fn and(self, other: Self) -> Self {
        Self {
            resident_mib: self.resident_mib + other.resident_mib,
            pending_tiles: self.pending_tiles + other.pending_tiles,
            settled: self.settled && other.settled,
            idle: self.idle && other.idle,
            budget_limit_hit: self.budget_limit_hit || other.budget_limit_hit,
        }
    }
}

/// Copies of the counters of the last few selections.
pub struct CounterRing<T = DrawCounters> {
    buffer: Buffer,
    frames: [Option<u64>; SLOTS],
    kind: std::marker::PhantomData<T>,
}

impl<T: bytemuck::Pod> CounterRing<T> {
    pub fn new(gpu: &Arc<Gpu>) -> Result<Self> {
        let buffer = Buffer::readback(gpu, "statistics", (SLOTS * size_of::<T>()) as u64)?;
        Ok(Self { buffer, frames: [None; SLOTS], kind: Default::default() })
    }

    /// Copies the totals at the start of `work`, unless every slot is still in flight.
    pub fn record(&mut self, commands: Commands<'_>, work: &Buffer, frame: &Frame) {
        let newest = self.newest(frame.first_unfinished);
        let is_free = |&slot: &usize| {
            Some(slot) != newest && self.frames[slot].is_none_or(|n| n < frame.first_unfinished)
        };
        let this_frame = self.frames.iter().position(|&number| number == Some(frame.number));
        if let Some(slot) = this_frame.or_else(|| (0..SLOTS).find(is_free)) {
            let size = size_of::<T>() as u64;
            commands.copy(work.at(0), self.buffer.at(slot as u64 * size), size);
            self.frames[slot] = Some(frame.number);
        }
    }

    pub fn latest(&self, first_unfinished: u64) -> Option<T> {
        let start = self.newest(first_unfinished)? * size_of::<T>();
        Some(bytemuck::pod_read_unaligned(&self.buffer.bytes()[start..][..size_of::<T>()]))
    }

    fn newest(&self, first_unfinished: u64) -> Option<usize> {
        let finished = |&slot: &usize| self.frames[slot].is_some_and(|n| n < first_unfinished);
        (0..SLOTS).filter(finished).max_by_key(|&slot| self.frames[slot])
    }
}
