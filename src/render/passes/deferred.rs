//! Lit shading in two steps: the terrain's depth alone, and then each pixel once. See
//! shaders/terrain_depth.frag, shaders/strips.comp and shaders/terrain_deferred.frag.

use std::sync::Arc;

use ash::vk;

use super::terrain;
use crate::Result;
use crate::gpu::{
    Bound, Buffer, Commands, Depth, Gpu, Graphics, Image, Inputs, Owned, Target, Usage, sampler,
};
use crate::render::{Mesher, shaders};

const FORMAT: vk::Format = vk::Format::D32_SFLOAT;
/// As in shaders/include/strips.glsl.
const STRIPS: u32 = 16;
const ROWS_PER_GROUP: u32 = 128;

pub fn depth_state(mesher: Mesher) -> Graphics {
    terrain::state(Target::depth_map(FORMAT), true, mesher, shaders::TERRAIN_DEPTH_FRAG)
}

pub fn shading_state(target: Target) -> Graphics {
    let depth = Depth::Test { reversed: true, write: true };
    Graphics::new([shaders::STRIPS_VERT, shaders::TERRAIN_DEFERRED_FRAG], target, depth)
}

pub struct Deferred {
    pub strips: Bound,
    pub shading: Bound,
}

impl Deferred {
    pub fn shade(&self, commands: Commands<'_>) {
        commands.bind(&self.shading);
        commands.draw(6 * STRIPS);
    }
}

pub struct TerrainDepth {
    pub image: Image,
    strips: Buffer,
    sampler: Owned<vk::Sampler>,
}

impl TerrainDepth {
    pub fn new(gpu: &Arc<Gpu>, size_px: [u32; 2]) -> Result<Self> {
        Ok(Self {
            image: Image::depth_map(gpu, size_px, FORMAT)?,
            strips: Buffer::local(
                gpu,
                "strips",
                8 * u64::from(STRIPS),
                vk::BufferUsageFlags::STORAGE_BUFFER,
            )?,
            sampler: sampler(gpu, vk::Filter::NEAREST, vk::SamplerAddressMode::CLAMP_TO_EDGE, 0.0)?,
        })
    }

    pub fn offer(&self, inputs: &mut Inputs) {
        inputs
            .sampled(shaders::slot::TERRAIN_DEPTH, &self.image, *self.sampler)
            .storage(shaders::slot::STRIPS, &self.strips);
    }

    /// Lets `draw_mesh` fill the depth, and finds the ground in it.
    pub fn record(&self, commands: Commands<'_>, pipelines: &Deferred, draw_mesh: impl FnOnce()) {
        commands.barrier(Usage::COMPUTE | Usage::DRAW, Usage::TRANSFER);
        commands.clear_buffer(&self.strips);
        commands.draw_depth(&self.image, 0.0, draw_mesh);
        commands.barrier(Usage::TRANSFER, Usage::COMPUTE);
        commands.bind(&pipelines.strips);
        commands.dispatch([self.image.size[1].div_ceil(ROWS_PER_GROUP), STRIPS]);
        commands.barrier(Usage::COMPUTE, Usage::DRAW);
    }
}
