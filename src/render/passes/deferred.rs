//! Lit shading in two steps: the terrain's depth alone, and then each pixel once. See
//! shaders/terrain_depth.frag, shaders/strips.comp and shaders/terrain_deferred.frag. Coarse shading does
//! one pixel in four: see shaders/terrain_coarse.comp and shaders/terrain_spread.frag.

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
const COARSE_GROUP_SIDE: u32 = 8;

pub fn depth_state(mesher: Mesher) -> Graphics {
    terrain::state(Target::depth_map(FORMAT), true, mesher, shaders::TERRAIN_DEPTH_FRAG)
}

pub fn shading_state(target: Target, is_coarse: bool) -> Graphics {
    let depth = Depth::Test { reversed: true, write: true };
    let fragment =
        if is_coarse { shaders::TERRAIN_SPREAD_FRAG } else { shaders::TERRAIN_DEFERRED_FRAG };
    Graphics::new([shaders::STRIPS_VERT, fragment], target, depth)
}

pub struct Deferred {
    pub strips: Bound,
    pub coarse: Option<Bound>,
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
    coarse: Option<(Image, Owned<vk::Sampler>)>,
}

impl TerrainDepth {
    pub fn new(gpu: &Arc<Gpu>, size_px: [u32; 2], is_coarse: bool) -> Result<Self> {
        let clamped = |filter| sampler(gpu, filter, vk::SamplerAddressMode::CLAMP_TO_EDGE, 0.0);
        let coarse = || -> Result<_> {
            let (size, format) =
                (size_px.map(|it| it.div_ceil(2)), vk::Format::R16G16B16A16_SFLOAT);
            Ok((
                Image::texture(gpu, "coarse colour", size, format, true)?,
                clamped(vk::Filter::LINEAR)?,
            ))
        };
        Ok(Self {
            coarse: is_coarse.then(coarse).transpose()?,
            image: Image::depth_map(gpu, size_px, FORMAT)?,
            strips: Buffer::local(
                gpu,
                "strips",
                8 * u64::from(STRIPS),
                vk::BufferUsageFlags::STORAGE_BUFFER,
            )?,
            sampler: clamped(vk::Filter::NEAREST)?,
        })
    }

    pub fn suits(&self, size_px: [u32; 2], is_coarse: bool) -> bool {
        (self.image.size, self.coarse.is_some()) == (size_px, is_coarse)
    }

    pub fn offer(&self, inputs: &mut Inputs) {
        if let Some((image, sampler)) = &self.coarse {
            inputs.written(shaders::slot::COARSE_COLOR_OUT, image).sampled(
                shaders::slot::COARSE_COLOR,
                image,
                **sampler,
            );
        }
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

    /// It comes after the depth and the plants' shadows.
    pub fn shade_coarsely(&self, commands: Commands<'_>, pipelines: &Deferred) {
        let Some(((image, _), pipeline)) = self.coarse.as_ref().zip(pipelines.coarse.as_ref())
        else {
            return;
        };
        let unused = (Usage::COMPUTE | Usage::DRAW).in_layout(vk::ImageLayout::UNDEFINED);
        commands.transition(
            image.raw(),
            unused,
            Usage::COMPUTE.in_layout(vk::ImageLayout::GENERAL),
        );
        commands.bind(pipeline);
        commands.dispatch(image.size.map(|it| it.div_ceil(COARSE_GROUP_SIDE)));
        commands.barrier(Usage::COMPUTE, Usage::DRAW);
    }
}
