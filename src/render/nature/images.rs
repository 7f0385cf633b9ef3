//! The flora on the device.

use std::sync::Arc;

use ash::vk::{self, Format};

use super::flora::{FLORA, Flora};
use super::sheet::{MIPS, SIDE};
use crate::Result;
use crate::gpu::{Gpu, Image, Inputs, Owned, Recorder, Region, sampler};
use crate::render::shaders::slot;

pub struct FloraImages {
    cards: Image,
    corners: Image,
    /// One that filters, and one that does not.
    samplers: [Owned<vk::Sampler>; 2],
}

impl FloraImages {
    pub fn new(gpu: &Arc<Gpu>, recorder: &mut Recorder<'_>) -> Result<Self> {
        let Flora { layers, corners, .. } = &*FLORA;
        let shape = [layers.len() as u32, MIPS as u32];
        let size = [Flora::WIDTH, corners.len() / Flora::WIDTH].map(|it| it as u32);
        let clamped =
            |filter, mips| sampler(gpu, filter, vk::SamplerAddressMode::CLAMP_TO_EDGE, mips);
        let it = Self {
            cards: Image::layered(gpu, "plants", [SIDE as u32; 2], Format::R8G8B8A8_UNORM, shape)?,
            corners: Image::texture(gpu, "plants", size, Format::R32G32B32A32_SFLOAT, false)?,
            samplers: [
                clamped(vk::Filter::LINEAR, vk::LOD_CLAMP_NONE)?,
                clamped(vk::Filter::NEAREST, 0.0)?,
            ],
        };
        recorder.write_texels(&it.corners, Region::new([0; 2], size), corners)?;
        for (layer, mips) in (0..).zip(layers) {
            for (mip, texels) in (0..).zip(mips) {
                let region = Region { layer, mip, ..Region::new([0; 2], [SIDE as u32 >> mip; 2]) };
                recorder.write_texels(&it.cards, region, texels)?;
            }
        }
        Ok(it)
    }

    pub fn offer(&self, inputs: &mut Inputs) {
        inputs.sampled(slot::PLANT_CARDS, &self.cards, *self.samplers[0]).sampled(
            slot::PLANT_CORNERS,
            &self.corners,
            *self.samplers[1],
        );
    }
}
