//! The user's own colours for the ground. See shaders/include/colors.glsl.

use std::sync::Arc;

use ash::vk::{self, Format};
use glam::DVec3;

use super::environment::{EnvironmentParams, MAX_BANDS};
use super::shaders::{constant, slot};
use crate::gpu::{Gpu, Image, Inputs, Owned, Recorder, Region, sampler};
use crate::terrain::color::Encoding;
use crate::terrain::picture::Picture;
use crate::terrain::{Drape, Terrain};
use crate::{Error, Result};

/// A colour that starts at a height.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Band {
    /// Not exaggerated.
    pub height_m: f64,
    /// In sRGB.
    pub color: [u8; 3],
}

impl Band {
    /// A band, with its fields in order.
    pub fn new(height_m: f64, color: [u8; 3]) -> Self {
        Self { height_m, color }
    }
}

/// A texture that repeats over the ground.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Layer {
    /// In sRGB.
    pub picture: Arc<Picture>,
    /// What it covers before it repeats.
    pub size_m: f64,
}

impl Layer {
    /// A layer, with its fields in order.
    pub fn new(picture: Arc<Picture>, size_m: f64) -> Self {
        Self { picture, size_m }
    }
}

/// What replaces the natural materials in lit shading. Layers lie over bands, and a drape over both.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct GroundColors {
    /// Up to 16, at rising heights.
    pub bands: Vec<Band>,
    /// The height over which one band turns into the next.
    pub band_blend_m: f64,
    /// Up to 4.
    pub layers: Vec<Layer>,
    /// Covers the terrain, with each layer's weight in one channel. Without it, the first layer
    /// is everywhere.
    pub splat: Option<Arc<Picture>>,
    /// In place of the one that the terrain may have.
    pub drape: Option<Drape>,
}

impl GroundColors {
    pub(crate) const MAX_BANDS: usize = MAX_BANDS;
    pub(crate) const MAX_LAYERS: usize = 4;
    /// Every device has images of this size.
    const MAX_TEXTURE_PX: u32 = 4096;

    fn check(&self) -> Result<()> {
        let heights_m = || self.bands.iter().map(|band| band.height_m);
        let flaw = if self.bands.len() > MAX_BANDS || self.layers.len() > Self::MAX_LAYERS {
            "there can be at most 16 bands and 4 layers"
        } else if !(heights_m().all(f64::is_finite) && heights_m().is_sorted()) {
            "the bands' heights must be finite, and rise"
        } else if !(0.0..=1e9).contains(&self.band_blend_m) {
            "the bands' blend must be 0 to 1e9 m"
        } else if !self.layers.iter().all(|layer| (1e-3..=1e7).contains(&layer.size_m)) {
            "a layer must cover 0.001 to 1e7 m"
        } else {
            return Ok(());
        };
        Err(Error::setting(flaw))
    }

    /// The side that all layers are resized to.
    pub(crate) fn layer_side_px(&self) -> u32 {
        let sides = self.layers.iter().flat_map(|layer| layer.picture.size);
        sides.max().unwrap_or(1).next_power_of_two().min(Self::MAX_TEXTURE_PX)
    }

    /// Fills in the fields of `params` that describe these colours.
    pub(super) fn describe(&self, terrain: &Terrain, eye: DVec3, params: &mut EnvironmentParams) {
        params.band_count = self.bands.len() as u32;
        params.band_blend_m = (self.band_blend_m * terrain.exaggeration()) as f32;
        for (band, &Band { height_m, color }) in params.bands.iter_mut().zip(&self.bands) {
            let [red, green, blue] = color.map(|value| f32::from(value) / 255.0);
            *band = [red, green, blue, (height_m * terrain.exaggeration()) as f32];
        }
        for (origin, &Layer { size_m, .. }) in params.layer_origins.iter_mut().zip(&self.layers) {
            *origin = (eye / size_m).fract_gl().extend(size_m.recip()).as_vec4().into();
        }
    }
}

/// The layers and the splat map on the GPU. Without them, each is one texel.
pub struct ColorTextures {
    layers: Image,
    splat: Image,
    repeating: Owned<vk::Sampler>,
    clamped: Owned<vk::Sampler>,
}

impl ColorTextures {
    pub fn new(gpu: &Arc<Gpu>, colors: &GroundColors) -> Result<Self> {
        colors.check()?;
        let most_px = gpu.limits.max_image_dimension2_d;
        let splat_size = colors.splat.as_ref().map_or([1; 2], |splat| splat.size);
        let image = |name, size: [u32; 2], format, layers: usize| {
            Image::layered(gpu, name, size, format, [layers.max(1) as u32, mip_count(size)])
        };
        let filtered = |address| sampler(gpu, vk::Filter::LINEAR, address, vk::LOD_CLAMP_NONE);
        let (side_px, count) = (colors.layer_side_px(), colors.layers.len());
        Ok(Self {
            layers: image("texture layers", [side_px; 2], Format::R8G8B8A8_SRGB, count)?,
            splat: image(
                "splat map",
                splat_size.map(|px| px.min(most_px)),
                Format::R8G8B8A8_UNORM,
                1,
            )?,
            repeating: filtered(vk::SamplerAddressMode::REPEAT)?,
            clamped: filtered(vk::SamplerAddressMode::CLAMP_TO_EDGE)?,
        })
    }

    pub fn offer(&self, inputs: &mut Inputs, colors: &GroundColors) {
        inputs
            .sampled(slot::LAYER_TEXTURES, &self.layers, *self.repeating)
            .sampled(slot::SPLAT_MAP, &self.splat, *self.clamped)
            .constant(constant::HAS_BANDS, !colors.bands.is_empty())
            .constant(constant::LAYER_COUNT, colors.layers.len() as u32)
            .constant(constant::HAS_DRAPE, colors.drape.is_some());
    }

    /// Records the one upload that these textures get.
    pub fn upload(&self, recorder: &mut Recorder<'_>, colors: &GroundColors) -> Result<()> {
        let first_layer_alone = Picture { size: [1; 2], pixels: vec![[u8::MAX, 0, 0, 0]] };
        let splat = vec![colors.splat.as_deref().unwrap_or(&first_layer_alone)];
        let layers = colors.layers.iter().map(|layer| &*layer.picture).collect();
        for (image, pictures, encoding) in
            [(&self.layers, layers, Encoding::Srgb), (&self.splat, splat, Encoding::Linear)]
        {
            recorder.open(image);
            for (layer, picture) in (0..).zip(pictures) {
                for (mip, picture) in
                    (0..).zip(picture.resized(image.size, encoding).mips(encoding))
                {
                    recorder.write_texels(
                        image,
                        Region { corner: [0; 2], size: picture.size, layer, mip },
                        &picture.pixels,
                    )?;
                }
            }
        }
        Ok(())
    }
}

fn mip_count([width, height]: [u32; 2]) -> u32 {
    width.max(height).ilog2() + 1
}
