//! The counters of a selection, and the buffers in which patches are selected. See
//! shaders/include/work.glsl.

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
use crate::lod::{Bulge, Patch, Seeds};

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
        /// Patches before occlusion culling, or squares.
        selected: u32,
        limit_hit: u32,
        eye_exposed: u32,
        /// Those of the adaptive mesh.
        vertices: u32,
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
    pub struct MeshUsage {
        triangles: u32,
        vertices: u32,
        cuts: u32,
    }
}

shared_struct! {
    pub struct MeshLevel {
        groups: [u32; 3],
        squares: u32,
        edge_squares: u32,
        is_stopped: u32,
        /// By the levels above.
        before: MeshUsage,
        own: MeshUsage,
    }
}

shared_struct! {
    pub struct Counters {
        totals: DrawCounters,
        patch_groups: [u32; 3],
        block_groups: [u32; 3],
        levels: [LevelWork; LEVELS],
        kept_groups: [u32; 3],
        cut_groups: [u32; 3],
        kept_edge_squares: u32,
        cut_triangles: u32,
        cut_vertices: u32,
        mesh_levels: [MeshLevel; LEVELS],
    }
}

impl Counters {
    /// As the adaptive mesher begins. For it, `levels` counts the kept squares.
    pub fn of_squares(layout: &Layout, bulge: &Bulge) -> Self {
        let (seeds, root) = (Seeds::of(layout, bulge), layout.root_level as usize);
        let mut this = Self {
            totals: DrawCounters { drawn: 1, selected: seeds.count, ..DrawCounters::zeroed() },
            kept_groups: [(4 * seeds.count).div_ceil(GROUP), 1, 1],
            cut_groups: [1; 3],
            kept_edge_squares: seeds.on_edge,
            // A level with no squares still hands on what has been used.
            mesh_levels: [MeshLevel { groups: [1; 3], ..MeshLevel::zeroed() }; LEVELS],
            ..Self::of_patches(layout)
        };
        this.levels[root].families = seeds.count;
        this.mesh_levels[root].squares = seeds.count;
        this.mesh_levels[root].edge_squares = seeds.on_edge;
        this.mesh_levels[root + 1].own.vertices = 4 * seeds.count;
        this
    }

    /// As the grid mesher begins.
    pub fn of_patches(layout: &Layout) -> Self {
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
            ..Self::zeroed()
        }
    }

    /// A buffer for the counters, and then the horizon map and the leak map.
    pub fn buffer(gpu: &Arc<Gpu>) -> Result<Buffer> {
        let bytes = size_of::<Self>() as u64 + u64::from(8 * BINS * RINGS);
        Buffer::local(gpu, "selection counters", bytes, Use::STORAGE_BUFFER | Use::INDIRECT_BUFFER)
    }

    pub fn mesh_level_groups(level: u32) -> usize {
        offset_of!(Self, mesh_levels) + level as usize * size_of::<MeshLevel>()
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

    pub fn family_capacity(layout: &Layout, capacity: u32) -> u32 {
        if capacity == nodes(layout, 0) { nodes(layout, 1) } else { capacity / 4 + 1 }
    }

    pub fn new(
        gpu: &Arc<Gpu>,
        recorder: &mut Recorder<'_>,
        layout: &Layout,
        capacity: u32,
    ) -> Result<Self> {
        let family_capacity = Self::family_capacity(layout, capacity);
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
