//! Reads the drawn mesh back, for export and for measuring. The grid's is made by shaders/capture.comp.

use std::ops::Range;
use std::sync::Arc;

use ash::vk;
use glam::DVec2;

use crate::Result;
use crate::geom::Camera;
use crate::gpu::{
    Buffer, Commands, Device, Gpu, MemoryLocation, Pipelines, Recorder, Staging, Usage,
};
use crate::lod::{AdaptiveMesh, Eye, MeshVertex};
use crate::render::Selection;
use crate::render::shaders::{self, slot};
use crate::render::work::DrawCounters;
use crate::render::work::GROUP;
use crate::render::{Mesh, View};
use crate::terrain::Terrain;

const BATCH_VERTICES: u32 = 1 << 20;

pub struct Capture {
    pipelines: Pipelines,
    staging: Staging,
    vertices: Buffer,
    patch_vertices: u32,
}

impl Capture {
    pub fn new(device: &Device, terrain: &Terrain) -> Result<Self> {
        let gpu: &Arc<Gpu> = device.gpu();
        let usage = vk::BufferUsageFlags::STORAGE_BUFFER;
        Ok(Self {
            pipelines: device.pipelines(),
            staging: Staging::new(gpu),
            vertices: Buffer::new(
                gpu,
                "captured mesh",
                16 * u64::from(BATCH_VERTICES),
                usage,
                MemoryLocation::GpuToCpu,
            )?,
            patch_vertices: (terrain.layout().patch_cells() + 1).pow(2),
        })
    }

    /// Splits the drawn patches into runs that fit the buffer.
    pub fn batches(&self, patches: u32) -> impl Iterator<Item = Range<u32>> + use<> {
        let most = BATCH_VERTICES / self.patch_vertices;
        (0..patches).step_by(most as usize).map(move |first| first..patches.min(first + most))
    }

    pub fn record(
        &mut self,
        commands: Commands<'_>,
        view: &View,
        batch: &Range<u32>,
    ) -> Result<()> {
        let mut inputs = view.pass.inputs.clone();
        inputs.storage(slot::CAPTURED, &self.vertices);
        commands.barrier(Usage::TRANSFER | Usage::COMPUTE, Usage::COMPUTE);
        let recorder = &mut Recorder::new(commands, &mut self.staging);
        let pipeline = self.pipelines.compute(recorder, shaders::CAPTURE_COMP, &inputs)?;
        commands.push(&pipeline, &[batch.start, batch.len() as u32]);
        commands.dispatch([(batch.len() as u32 * self.patch_vertices).div_ceil(GROUP), 1]);
        commands.barrier(Usage::COMPUTE, Usage::HOST);
        Ok(())
    }

    /// A batch that has finished, moved from the eye's frame to world space.
    pub fn read(&self, terrain: &Terrain, camera: &Camera, batch: &Range<u32>) -> Mesh {
        let anchor = DVec2::from(Eye::new(terrain, camera.eye).anchor.map(f64::from));
        let points: &[[f32; 4]] = bytemuck::cast_slice(self.vertices.bytes());
        let points = points[..batch.len() * self.patch_vertices as usize].iter();
        let to_world = |&[x, y, z, _]: &[f32; 4]| {
            let plan_m = terrain.place_m(DVec2::new(x.into(), z.into()) + anchor);
            [plan_m.x, f64::from(y) * terrain.exaggeration(), plan_m.y]
        };
        Mesh::of_patches(points.map(to_world).collect(), terrain.layout().patch_cells())
    }
}

/// A copy of the adaptive mesh that the GPU made.
pub struct MeshCopy {
    vertices: Buffer,
    indices: Buffer,
}

impl MeshCopy {
    /// `None` if the GPU has made none.
    pub fn record(
        gpu: &Arc<Gpu>,
        commands: Commands<'_>,
        view: &View,
        first_unfinished: u64,
    ) -> Result<Option<Self>> {
        let selection = &view.selection;
        let is_from_gpu = selection.selected.is_some_and(|it| it.selection == Selection::Gpu);
        let totals = selection.counter_ring.latest(first_unfinished).filter(|_| is_from_gpu);
        let (Some(buffers), Some(DrawCounters { index_count, draw_offsets, vertices, .. })) =
            (&selection.mesh, totals)
        else {
            return Ok(None);
        };
        commands.barrier(Usage::COMPUTE, Usage::TRANSFER);
        let copy = |from: &Buffer, offset: u64, bytes: u64| {
            let to = Buffer::readback(gpu, "captured mesh", bytes)?;
            commands.copy(from.at(offset), to.at(0), bytes);
            Ok::<_, crate::Error>(to)
        };
        let vertices =
            copy(&buffers.vertices, 0, u64::from(vertices) * size_of::<MeshVertex>() as u64)?;
        let indices =
            copy(&buffers.indices, 4 * u64::from(draw_offsets[0]), 4 * u64::from(index_count))?;
        commands.barrier(Usage::TRANSFER, Usage::HOST);
        Ok(Some(Self { vertices, indices }))
    }

    pub fn read(&self) -> AdaptiveMesh {
        AdaptiveMesh {
            vertices: bytemuck::cast_slice(self.vertices.bytes()).to_vec(),
            triangles: bytemuck::cast_slice(self.indices.bytes()).to_vec(),
        }
    }
}
