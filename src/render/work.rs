//! The buffers in which patches are selected. See shaders/include/work.glsl.

use std::mem::offset_of;
use std::sync::Arc;

use ash::vk::BufferUsageFlags as Use;
use bytemuck::Zeroable;

use super::mesh::grid_indices;
use super::payload::BLOCK_CELLS;
use super::shaders::{constant, slot};
use crate::Result;
use crate::geom::Layout;
use crate::gpu::{Buffer, Gpu, Inputs, Recorder};
use crate::lod::Patch;

pub const GROUP: u32 = 64;
pub const LEVELS: usize = 28;
pub const BINS: u32 = 512;
pub const RINGS: u32 = 128;
/// What the guaranteed 65,535 workgroups can cover.
const MAX_PATCHES: u32 = 65_535 * GROUP;
/// Enough for a 4K view at half a pixel, which seldom takes a quarter of it.
const DEFAULT_CELLS: u32 = 1 << 26;

shared_struct! {
    /// Starts with the indirect draw's arguments.
    pub struct DrawCounters {
        index_count: u32,
        drawn: u32,
        draw_offsets: [u32; 3],
        /// Patches before occlusion culling.
        selected: u32,
        limit_hit: u32,
        eye_exposed: u32,
    }
}

shared_struct! {
    pub struct LevelWork {
        groups: [u32; 3],
        families: u32,
        patches: u32,
    }
}

shared_struct! {
    pub struct Counters {
        totals: DrawCounters,
        patch_groups: [u32; 3],
        block_groups: [u32; 3],
        levels: [LevelWork; LEVELS],
    }
}

impl Counters {
    /// As a selection begins.
    pub fn new(layout: &Layout) -> Self {
        let blocks = layout.patch_cells() / BLOCK_CELLS as u32;
        let mut levels = [LevelWork { groups: [0, 1, 1], families: 0, patches: 0 }; LEVELS];
        // The root is the only child of a family that the shader makes up.
        levels[layout.root_level as usize].families = 1;
        Self {
            totals: DrawCounters {
                index_count: 6 * layout.patch_cells().pow(2),
                ..DrawCounters::zeroed()
            },
            patch_groups: [0, 1, 1],
            block_groups: [0, blocks * blocks, 1],
            levels,
        }
    }

    /// A buffer for the counters, and then the horizon map.
    pub fn buffer(gpu: &Arc<Gpu>) -> Result<Buffer> {
        let bytes = size_of::<Self>() as u64 + u64::from(4 * BINS * RINGS);
        Buffer::local(gpu, "selection counters", bytes, Use::STORAGE_BUFFER | Use::INDIRECT_BUFFER)
    }

    /// Where a level's dispatch arguments lie.
    pub fn level_groups(level: u32) -> usize {
        offset_of!(Self, levels) + level as usize * size_of::<LevelWork>()
    }
}

pub struct PatchBuffers {
    lists: Buffer,
    /// The draw's instances.
    pub drawn: Buffer,
    /// Those of the one grid.
    pub indices: Buffer,
    family_capacity: u32,
}

impl PatchBuffers {
    /// What the buffers hold if the host asks for `max_patches`.
    pub fn capacity(layout: &Layout, max_patches: Option<u32>) -> u32 {
        let asked = max_patches.unwrap_or(DEFAULT_CELLS >> (2 * layout.patch_log2));
        asked.min(nodes(layout, 0)).min(MAX_PATCHES)
    }

    pub fn new(
        gpu: &Arc<Gpu>,
        recorder: &mut Recorder<'_>,
        layout: &Layout,
        capacity: u32,
    ) -> Result<Self> {
        let family_capacity =
            if capacity == nodes(layout, 0) { nodes(layout, 1) } else { capacity / 4 + 1 };
        let bytes = |patches: u32| u64::from(patches) * size_of::<Patch>() as u64;
        let grid = grid_indices(layout.patch_cells() as u16);
        let this = Self {
            lists: Buffer::local(
                gpu,
                "node lists",
                bytes(2 * family_capacity + capacity),
                Use::STORAGE_BUFFER,
            )?,
            drawn: Buffer::local(
                gpu,
                "patch list",
                bytes(capacity),
                Use::STORAGE_BUFFER | Use::VERTEX_BUFFER,
            )?,
            indices: Buffer::local(
                gpu,
                "patch grid",
                size_of_val(&grid[..]) as u64,
                Use::INDEX_BUFFER,
            )?,
            family_capacity,
        };
        recorder.write_buffer(&this.indices, 0, &grid).map(|()| this)
    }

    pub fn offer(&self, inputs: &mut Inputs) {
        inputs
            .storage(slot::PATCH_LISTS, &self.lists)
            .storage(slot::DRAWN_PATCHES, &self.drawn)
            .constant(constant::FAMILY_CAPACITY, self.family_capacity);
    }
}

fn nodes(layout: &Layout, level: u32) -> u32 {
    let [columns, rows] = layout.nodes(level);
    columns.saturating_mul(rows)
}
