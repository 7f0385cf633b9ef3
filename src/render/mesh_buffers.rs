//! The buffers in which the adaptive mesh is made. See shaders/include/mesh_work.glsl.

use std::sync::Arc;

use ash::vk::BufferUsageFlags as Use;

use super::shaders::slot;
use crate::Result;
use crate::geom::Layout;
use crate::gpu::{Buffer, Gpu, Inputs};
use crate::lod::{Bulge, MeshVertex, Seeds};

/// `Square` in the shaders.
const SQUARE_BYTES: u64 = 48;
/// What the guaranteed 65,535 workgroups can cover.
const MAX_TRIANGLES: u32 = 15 << 20;
/// The usual capacity is one to four of these.
const STEP: u32 = 1 << 20;

pub struct MeshBuffers {
    squares: Buffer,
    pub vertices: Buffer,
    pub indices: Buffer,
    /// In triangles, and as many vertices.
    pub capacity: u32,
}

impl MeshBuffers {
    /// About twice what rough ground takes at `focal_px` over the bound, which leaves room for the
    /// worst that one more level could add.
    pub fn usual_capacity(focal_per_bound: f64, bounds_in_view: Option<f64>) -> u32 {
        let triangles = match bounds_in_view {
            Some(area) => (3300.0 * focal_per_bound).min(1.5 * area),
            None => 13_200.0 * focal_per_bound,
        };
        (triangles as u32).div_ceil(STEP).clamp(1, 4) * STEP
    }

    /// The capacity that takes a quarter of the device's memory.
    pub fn affordable(gpu: &Gpu) -> u32 {
        let each = SQUARE_BYTES * 5 / 16 + (size_of::<MeshVertex>() + size_of::<[u32; 3]>()) as u64;
        (gpu.local_bytes / 4 / each).min(MAX_TRIANGLES.into()) as u32
    }

    /// What the buffers hold if `asked` is wanted.
    pub fn capacity(gpu: &Gpu, layout: &Layout, bulge: &Bulge, asked: u32) -> u32 {
        let [columns, rows] = layout.last.map(u64::from);
        let never_full =
            10 * columns * rows + 200 * (columns + rows) * u64::from(1 + 2 * bulge.has_seam);
        let device = gpu.limits.max_storage_buffer_range / size_of::<MeshVertex>() as u32;
        let most = never_full.min(device.min(MAX_TRIANGLES).into()) as u32;
        asked.min(most).max(Seeds::of(layout, bulge).least_capacity())
    }

    pub fn new(gpu: &Arc<Gpu>, capacity: u32) -> Result<Self> {
        let count = u64::from(capacity);
        let buffer =
            |name, bytes, usage| Buffer::local(gpu, name, bytes, Use::STORAGE_BUFFER | usage);
        Ok(Self {
            squares: buffer("square lists", (count / 16 * 5 + 5) * SQUARE_BYTES, Use::empty())?,
            vertices: buffer(
                "mesh's vertices",
                count * size_of::<MeshVertex>() as u64,
                Use::VERTEX_BUFFER,
            )?,
            indices: buffer(
                "mesh's indices",
                count * size_of::<[u32; 3]>() as u64,
                Use::INDEX_BUFFER,
            )?,
            capacity,
        })
    }

    pub fn offer(&self, inputs: &mut Inputs) {
        inputs
            .storage(slot::SQUARES, &self.squares)
            .storage(slot::MESH_VERTICES, &self.vertices)
            .storage(slot::MESH_INDICES, &self.indices);
    }
}
