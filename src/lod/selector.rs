//! The grid mesher on the CPU: level by level, four siblings at a time, with no allocation once warm.
//! shaders/refine.comp is its twin.

use bytemuck::{Pod, Zeroable};
use rayon::prelude::*;

use super::LodParams;
use crate::geom::{Address, Layout};
use crate::terrain::page_table::{FULL, Page};
use crate::terrain::resident::Resident;

/// Fewer families than this are refined sooner than they are handed to another thread.
const FAMILIES_PER_TASK: usize = 64;
/// A few tasks for each thread even out their lengths.
const TASKS_PER_THREAD: usize = 4;

/// A node to draw. *Coarseness* is a continuous level, in steps of `1 / FULL`: a patch of level
/// `l` runs from just under `l + 1`, where it looks like its parent, down to `l`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Pod, Zeroable)]
#[repr(C)]
pub struct Patch {
    pub x: u32,
    pub y: u32,
    /// The coarseness of the west and east, then the north and south edge.
    pub edges: [[u16; 2]; 2],
    pub coarseness: u16,
    /// The slot of the tile that holds the node.
    pub slot: u16,
}

/// The four children of a node. `block` has the parent's column and row, and all else as the
/// children inherit it.
#[derive(Clone, Copy)]
struct Family {
    block: Patch,
    inside_frustum: bool,
}

/// What refining some families gives.
#[derive(Default)]
struct Refined {
    next: Vec<Family>,
    patches: Vec<Patch>,
    limit_hit: bool,
}

#[derive(Default)]
pub struct Selector {
    current: Vec<Family>,
    all: Refined,
    /// One for each task of a level that several threads refine.
    parts: Vec<Refined>,
}

/// What stays the same throughout one level.
struct Level<'a> {
    params: &'a LodParams,
    resident: &'a Resident,
    layout: &'a Layout,
    level: u32,
    margin: u32,
    nodes: [u32; 2],
    capped: bool,
}

impl Selector {
    /// Reserves room for any selection of up to `max_patches`.
    pub fn with_capacity(max_patches: usize) -> Self {
        let families = || Vec::with_capacity(max_patches);
        let patches = Vec::with_capacity(max_patches);
        let all = Refined { next: families(), patches, limit_hit: false };
        Self { current: families(), all, parts: Vec::new() }
    }

    /// The last selection, finest first, which is roughly near to far.
    pub fn patches(&self) -> &[Patch] {
        &self.all.patches
    }

    /// Whether the last selection was coarser than the rule asks, for lack of room.
    pub fn limit_hit(&self) -> bool {
        self.all.limit_hit
    }

    pub fn select(&mut self, params: &LodParams, resident: &Resident) {
        self.select_in_tasks(params, resident, 1);
    }

    /// Gives the same patches in the same order as [`Self::select`].
    pub fn select_on_all_threads(&mut self, params: &LodParams, resident: &Resident) {
        // Waking the pool costs about as much as a thousand patches do. The last selection is the
        // best guess at this one's size.
        if (1..1000).contains(&self.patches().len()) {
            return self.select(params, resident);
        }
        // Inside the pool, the levels follow each other with no thread going to sleep.
        rayon::scope(|_| {
            let most_tasks = TASKS_PER_THREAD * rayon::current_num_threads();
            self.select_in_tasks(params, resident, most_tasks);
        });
    }

    fn select_in_tasks(&mut self, params: &LodParams, resident: &Resident, most_tasks: usize) {
        let layout = &resident.layout;
        let coarseness = (layout.root_level * FULL) as u16;
        let slot = resident.page(layout.root()).slot() as u16;
        let block = Patch { x: 0, y: 0, edges: [[coarseness; 2]; 2], coarseness, slot };
        self.all.clear();
        self.all.next.push(Family { block, inside_frustum: false });
        for level in (0..=layout.root_level).rev() {
            std::mem::swap(&mut self.current, &mut self.all.next);
            self.all.next.clear();
            let most = self.all.patches.len() + 16 * self.current.len();
            let capped = most > params.patch_limit as usize;
            let (margin, nodes) = (layout.margin(level), layout.nodes(level));
            let level = Level { params, resident, layout, level, margin, nodes, capped };
            match most_tasks.min(self.current.len() / FAMILIES_PER_TASK) {
                0 | 1 => level.refine_all(&self.current, &mut self.all),
                tasks => self.refine_in_parallel(&level, tasks),
            }
        }
        self.all.patches.reverse();
    }

    fn refine_in_parallel(&mut self, level: &Level<'_>, tasks: usize) {
        self.parts.resize_with(tasks.max(self.parts.len()), Refined::default);
        let shares = self.current.par_chunks(self.current.len().div_ceil(tasks));
        let parts = &mut self.parts[..shares.len()];
        shares.zip(&mut *parts).for_each(|(families, part)| {
            // Neighbouring parts share cache lines, so each is filled away from the others.
            let mut own = std::mem::take(part);
            own.clear();
            level.refine_all(families, &mut own);
            *part = own;
        });
        for part in parts {
            self.all.next.extend_from_slice(&part.next);
            self.all.patches.extend_from_slice(&part.patches);
            self.all.limit_hit |= part.limit_hit;
        }
    }
}

impl Refined {
    fn clear(&mut self) {
        self.next.clear();
        self.patches.clear();
        self.limit_hit = false;
    }
}

impl Level<'_> {
    fn refine_all(&self, families: &[Family], into: &mut Refined) {
        for family in families {
            into.limit_hit |= self.refine(family, &mut into.next, &mut into.patches);
        }
    }

    /// Sends each visible child to `next` or `patches`. Returns whether the cap held one back.
    #[inline]
    fn refine(&self, family: &Family, next: &mut Vec<Family>, patches: &mut Vec<Patch>) -> bool {
        let block = family.block;
        let slot = u32::from(block.slot);
        let parent = Address::new(self.level + 1, block.x, block.y);
        let mut splits = [(FULL, Page::default()); 4];
        let may_split = self.level > 0 && u32::from(block.coarseness) == self.level * FULL;
        for (quadrant, split) in (0..).zip(&mut splits) {
            if self.exists(parent.child(quadrant)) {
                *split =
                    if may_split { self.split(parent.child(quadrant), slot) } else { NO_SPLIT };
            }
        }
        let mut held_back = false;
        for (quadrant, (weight, children)) in (0..4).zip(splits) {
            let node = parent.child(quadrant as u32);
            let Some(inside_frustum) = self.containment(family, node) else { continue };
            let mut patch = Patch { x: node.x, y: node.y, ..block };
            let outer = [quadrant & 1, quadrant >> 1];
            (0..2).for_each(|axis| patch.edges[axis][1 - outer[axis]] = block.coarseness);
            if weight == 0 || self.capped {
                held_back |= weight > 0;
                patches.push(patch);
                continue;
            }
            for (axis, edges) in patch.edges.iter_mut().enumerate() {
                let sibling = splits[quadrant ^ (1 << axis)].0;
                edges[1 - outer[axis]] -= weight.min(sibling) as u16;
                if edges[outer[axis]] == block.coarseness {
                    edges[outer[axis]] -= weight.min(self.across(node, axis, outer[axis])) as u16;
                }
            }
            patch.coarseness -= weight as u16;
            patch.slot = children.slot() as u16;
            next.push(Family { block: patch, inside_frustum });
        }
        held_back
    }

    #[inline]
    fn exists(&self, node: Address) -> bool {
        node.x < self.nodes[0] && node.y < self.nodes[1]
    }

    #[inline]
    fn containment(&self, family: &Family, node: Address) -> Option<bool> {
        let record = self.resident.record(family.block.slot.into(), node);
        if !self.exists(node) || record.drawn < self.params.skip_holes {
            return None;
        }
        if family.inside_frustum {
            return Some(true);
        }
        self.params.containment(self.layout, node, record)
    }

    /// A node's weight, and the page of its children.
    #[inline]
    fn split(&self, node: Address, slot: u32) -> (u32, Page) {
        let record = self.resident.record(slot, node);
        let weight = self.params.weight(self.layout, node, self.margin, record);
        if weight == 0 {
            return NO_SPLIT;
        }
        let children = self.resident.page(self.layout.tile_of(node.child(0)).0);
        (weight.min(children.fade()), children)
    }

    /// The weight of the neighbour before (side 0) or after (side 1) a node. None sets no limit.
    #[inline]
    fn across(&self, node: Address, axis: usize, side: usize) -> u32 {
        let mut place = [node.x, node.y];
        place[axis] = (place[axis] + 2 * side as u32).wrapping_sub(1);
        let neighbour = Address::new(self.level, place[0], place[1]);
        if !self.exists(neighbour) {
            return FULL;
        }
        self.split(neighbour, self.resident.page(self.layout.tile_of(neighbour).0).slot()).0
    }
}

const NO_SPLIT: (u32, Page) = (0, Page::ABSENT);
