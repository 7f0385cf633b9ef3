//! The user's own colours for the ground. See shaders/include/surface.glsl.

use std::sync::Arc;

use ash::vk::{self, Format};
use glam::DVec3;

use super::scenery::{MAX_BANDS, Scenery};
use crate::gpu::{Binding, Commands, Gpu, Image, Owned, Staging, sampler};
use crate::terrain::picture::Picture;
use crate::terrain::{Drape, Terrain};
use crate::{Error, Result};

/// What replaces the natural materials. Layers lie over bands, and a drape over both.
#[derive(Clone, Debug, Default)]
pub struct Surface {
    /// Rising heights, not exaggerated, and the sRGB colour that starts at each.
    pub bands: Vec<(f64, [u8; 3])>,
    /// The height over which one band turns into the next.
    pub band_blend_m: f64,
    /// Textures, each with the ground that it covers before it repeats.
    pub layers: Vec<(Arc<Picture>, f64)>,
    /// Covers the terrain, with each layer's weight in one channel.
    pub splat: Option<Arc<Picture>>,
    /// In place of the one that the terrain's file may hold.
    pub drape: Option<Drape>,
}

impl Surface {
    pub const MAX_BANDS: usize = MAX_BANDS;
    pub const MAX_LAYERS: usize = 4;
    /// Every device has images of this size.
    pub const MAX_TEXTURE_PX: u32 = 4096;

    /// The side that all layers are resized to.
    pub fn layer_side_px(&self) -> u32 {
        let sides = self.layers.iter().flat_map(|(picture, _)| picture.size);
        sides.max().unwrap_or(1).next_power_of_two().min(Self::MAX_TEXTURE_PX)
    }

    /// Fills in the fields of `scenery` that describe this surface.
    pub(super) fn describe(&self, terrain: &Terrain, eye: DVec3, scenery: &mut Scenery) {
        scenery.band_count = self.bands.len() as u32;
        scenery.band_blend_m = (self.band_blend_m * terrain.exaggeration()) as f32;
        for (band, &(height_m, color)) in scenery.bands.iter_mut().zip(&self.bands) {
            let [red, green, blue] = color.map(|value| f32::from(value) / 255.0);
            *band = [red, green, blue, (height_m * terrain.exaggeration()) as f32];
        }
        for (origin, &(_, size_m)) in scenery.layer_origins.iter_mut().zip(&self.layers) {
            *origin = (eye / size_m).fract_gl().extend(size_m.recip()).as_vec4().into();
        }
    }
}

/// The layers and the splat map on the GPU. Without them, each is one texel.
pub struct SurfaceTextures {
    layers: Image,
    splat: Image,
    repeating: Owned<vk::Sampler>,
    clamped: Owned<vk::Sampler>,
}

impl SurfaceTextures {
    pub fn new(gpu: &Arc<Gpu>, surface: &Surface) -> Result<Self> {
        if surface.bands.len() > MAX_BANDS || surface.layers.len() > Surface::MAX_LAYERS {
            return Err(Error::setting("a surface has at most 16 bands and 4 layers"));
        }
        let most_px = gpu.limits.max_image_dimension2_d;
        let splat_size = surface.splat.as_ref().map_or([1; 2], |splat| splat.size);
        let image = |name, size: [u32; 2], format, layers: usize| {
            Image::layered(gpu, name, size, format, [layers.max(1) as u32, mip_count(size)])
        };
        let filtered = |address| sampler(gpu, vk::Filter::LINEAR, address, vk::LOD_CLAMP_NONE);
        let (side_px, count) = (surface.layer_side_px(), surface.layers.len());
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

    pub fn bindings(&self) -> [Binding<'_>; 2] {
        [
            Binding::Sampled(&self.layers, *self.repeating),
            Binding::Sampled(&self.splat, *self.clamped),
        ]
    }

    /// Records the one upload that these textures get.
    pub fn upload(
        &self,
        commands: Commands<'_>,
        staging: &mut Staging,
        surface: &Surface,
    ) -> Result<()> {
        let first_layer_alone = Picture { size: [1; 2], pixels: vec![[u8::MAX, 0, 0, 0]] };
        let splat = vec![surface.splat.as_deref().unwrap_or(&first_layer_alone)];
        let layers = surface.layers.iter().map(|(picture, _)| &**picture).collect();
        for (image, pictures) in [(&self.layers, layers), (&self.splat, splat)] {
            commands.open_texture(image, true);
            for (layer, picture) in (0..).zip(pictures) {
                let mut picture = picture.resized(image.size);
                for mip in 0..mip_count(image.size) {
                    let pixels = staging.put(&picture.pixels)?;
                    commands.copy_to_image(pixels, image, [[0; 2], picture.size], [layer, mip]);
                    picture = picture.resized(picture.size.map(|side| (side / 2).max(1)));
                }
            }
            commands.close_texture(image);
        }
        Ok(())
    }
}

fn mip_count([width, height]: [u32; 2]) -> u32 {
    width.max(height).ilog2() + 1
}
