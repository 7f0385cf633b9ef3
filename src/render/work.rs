//! The buffers in which a view's patches are selected. See shaders/include/work.glsl.

use std::mem::offset_of;
use std::sync::Arc;

use ash::vk::BufferUsageFlags as Use;
use bytemuck::Zeroable;

use crate::geom::Layout;
use crate::gpu::{Buffer, Commands, Gpu, Usage};
use crate::lod::Patch;
use crate::stream::BLOCK_CELLS;
use crate::{Error, Result};

pub const GROUP: u32 = 64;
pub const BINS: u32 = 512;
pub const RINGS: u32 = 128;
/// What the guaranteed 65,535 workgroups can cover.
pub const MAX_PATCHES: u32 = 65_535 * GROUP;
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
        levels: [LevelWork; 16],
    }
}

pub struct Work {
    /// The counters, then the horizon map.
    pub state: Buffer,
    pub lists: Buffer,
    /// The draw's instances.
    pub drawn: Buffer,
    pub max_patches: u32,
    pub family_capacity: u32,
    start: Counters,
}

impl Work {
    pub fn new(gpu: &Arc<Gpu>, layout: &Layout, max_patches: Option<u32>) -> Result<Self> {
        let max_patches = max_patches.unwrap_or(DEFAULT_CELLS >> (2 * layout.patch_log2));
        if max_patches == 0 {
            return Err(Error::setting("the patch buffer must hold at least one patch"));
        }
        let [leaves, parents] = [0, 1].map(|level| layout.nodes(level).iter().product::<u32>());
        let max_patches = max_patches.min(leaves).min(MAX_PATCHES);
        let family_capacity = if max_patches == leaves { parents } else { max_patches / 4 + 1 };
        let bytes = |patches: u32| u64::from(patches) * size_of::<Patch>() as u64;
        let state_bytes = size_of::<Counters>() as u64 + u64::from(4 * BINS * RINGS);
        let list_bytes = bytes(2 * family_capacity + max_patches);
        let storage = |name, size, more| Buffer::local(gpu, name, size, Use::STORAGE_BUFFER | more);
        Ok(Self {
            state: storage("selection counters", state_bytes, Use::INDIRECT_BUFFER)?,
            lists: storage("node lists", list_bytes, Use::empty())?,
            drawn: storage("patch list", bytes(max_patches), Use::VERTEX_BUFFER)?,
            max_patches,
            family_capacity,
            start: starting_counters(layout),
        })
    }

    /// Transfers that ready the counters for a selection, and the horizon map if it will be used.
    pub fn reset(&self, commands: Commands<'_>, horizon: bool) {
        if horizon {
            commands.clear_buffer(&self.state);
            commands.barrier(Usage::TRANSFER, Usage::TRANSFER);
        }
        commands.update(&self.state, &[self.start]);
    }

    /// Where a level's dispatch arguments lie in `state`.
    pub fn level_groups(level: u32) -> usize {
        offset_of!(Counters, levels) + level as usize * size_of::<LevelWork>()
    }
}

fn starting_counters(layout: &Layout) -> Counters {
    let blocks = layout.patch_cells() / BLOCK_CELLS as u32;
    let mut levels = [LevelWork { groups: [0, 1, 1], families: 0, patches: 0 }; 16];
    // The root is the only child of a family that the shader makes up.
    levels[layout.root_level as usize].families = 1;
    Counters {
        totals: DrawCounters {
            index_count: 6 * layout.patch_cells().pow(2),
            ..DrawCounters::zeroed()
        },
        patch_groups: [0, 1, 1],
        block_groups: [0, blocks * blocks, 1],
        levels,
    }
}
