//! What undo and redo put back, within a bound on memory.

use std::collections::{BTreeMap, VecDeque};

use super::ground::Ground;
use crate::geom::Rect;

/// Steps are kept in blocks of this many samples a side, as a power of two.
const BLOCK_LOG2: u32 = 7;
/// Of all steps together: 256 MiB.
const MAX_BLOCKS: usize = 2048;

/// The ground on the other side of one step, by the first sample of each block.
#[derive(Default)]
pub struct Step {
    pub blocks: BTreeMap<[i32; 2], Ground>,
    /// The stroke that made it, and that may add to it.
    pub stroke: Option<u64>,
}

#[derive(Default)]
pub struct History {
    pub done: VecDeque<Step>,
    pub undone: Vec<Step>,
    /// Whether undoing every step leaves some edits.
    pub has_forgotten: bool,
    /// A stroke that has outgrown the memory, so that no part of it can be undone.
    lost_stroke: Option<u64>,
}

/// The blocks that hold any of `rect`, as far as they lie in `lines`.
pub fn blocks(rect: Rect, lines: Rect) -> impl Iterator<Item = Rect> {
    rect.coarser(BLOCK_LOG2).points().map(move |at| Rect::point(at).finer(BLOCK_LOG2).within(lines))
}

impl Step {
    pub fn is_too_large(&self) -> bool {
        self.blocks.len() > MAX_BLOCKS
    }
}

impl History {
    /// The last step, if `stroke` adds to it.
    pub fn continued(&self, stroke: Option<u64>) -> Option<&Step> {
        self.done.back().filter(|last| stroke.is_some() && last.stroke == stroke)
    }

    pub fn add(&mut self, mut step: Step) {
        self.undone.clear();
        if step.stroke.is_some() && step.stroke == self.lost_stroke {
            return self.done.clear();
        }
        let stroke = step.stroke;
        match self.done.back_mut().filter(|last| stroke.is_some() && last.stroke == stroke) {
            Some(last) => last.blocks.append(&mut step.blocks),
            None => self.done.push_back(step),
        }
        let mut count: usize = self.done.iter().map(|step| step.blocks.len()).sum();
        while let Some(oldest) = self.done.pop_front_if(|_| count > MAX_BLOCKS) {
            count -= oldest.blocks.len();
            self.has_forgotten = true;
        }
        if self.done.is_empty() {
            self.lost_stroke = stroke;
        }
    }
}
