//! Draws egui's triangles. Its one texture, the font atlas, is uploaded within the frame.
//!
//! egui-ash-renderer 0.13 cannot stand in: its pipeline has one sample, so it cannot draw in a
//! multisampled scope, and it idles the queue for each new glyph, which would show in frame timings.

use ash::vk::{self, Format};
use egui::epaint::{ClippedPrimitive, ImageDelta, Primitive};

use crate::gpu::{
    Bound, Commands, Depth, Graphics, Image, Inputs, Owned, Pipelines, Recorder, Region, Staging,
    sampler,
};
use crate::render::shaders::{self, constant, slot};
use crate::{Device, Frame, Result, Target};

pub struct Painter {
    pub shapes: Vec<ClippedPrimitive>,
    pub pixels_per_point: f32,
    /// Changes to the font atlas that no frame has uploaded yet.
    pub font_changes: Vec<ImageDelta>,
    font: Option<(Image, Bound)>,
    pipelines: Pipelines,
    sampler: Owned<vk::Sampler>,
    staging: Staging,
    target: Target,
    device: Device,
}

impl Painter {
    pub fn new(device: &Device, target: Target) -> Result<Self> {
        Ok(Self {
            shapes: Vec::new(),
            pixels_per_point: 1.0,
            font_changes: Vec::new(),
            font: None,
            pipelines: device.pipelines(),
            sampler: sampler(
                device.gpu(),
                vk::Filter::LINEAR,
                vk::SamplerAddressMode::CLAMP_TO_EDGE,
                0.0,
            )?,
            staging: Staging::new(device.gpu()),
            target,
            device: device.clone(),
        })
    }

    /// Comes before the rendering scope.
    pub fn upload(&mut self, commands: Commands<'_>, frame: &Frame) -> Result<()> {
        self.staging.begin(frame);
        for ImageDelta { image: egui::ImageData::Color(patch), pos, .. } in
            self.font_changes.drain(..)
        {
            let recorder = &mut Recorder::new(commands, &mut self.staging);
            let [corner, size] =
                [pos.unwrap_or_default(), patch.size].map(|pair| pair.map(|px| px as u32));
            if pos.is_none() {
                let image = Image::texture(
                    self.device.gpu(),
                    "font atlas",
                    size,
                    Format::R8G8B8A8_UNORM,
                    false,
                )?;
                let format = Format::from_raw(self.target.color_format);
                let mut inputs = Inputs::default();
                inputs.sampled(slot::FONT, &image, *self.sampler).constant(
                    constant::TARGET_ENCODES,
                    matches!(format, Format::B8G8R8A8_SRGB | Format::R8G8B8A8_SRGB),
                );
                let state = Graphics {
                    blend: true,
                    attributes: &[
                        (Format::R32G32_SFLOAT, 8),
                        (Format::R32G32_SFLOAT, 8),
                        (Format::R8G8B8A8_UNORM, 4),
                    ],
                    ..Graphics::new(
                        [shaders::OVERLAY_VERT, shaders::OVERLAY_FRAG],
                        self.target,
                        Depth::Ignore,
                    )
                };
                let pipeline = self.pipelines.graphics(recorder, state, &inputs)?;
                recorder.retire(self.font.replace((image, pipeline)));
            }
            if let Some((image, _)) = &self.font {
                recorder.write_texels(image, Region::new(corner, size), &patch.pixels)?;
            }
        }
        Ok(())
    }

    pub fn draw(&mut self, commands: Commands<'_>, size_px: [u32; 2]) -> Result<()> {
        let Some((_, pipeline)) = &self.font else { return Ok(()) };
        commands.bind(pipeline);
        commands.push(pipeline, &size_px.map(|px| px as f32 / self.pixels_per_point));
        for ClippedPrimitive { clip_rect, primitive } in &self.shapes {
            let Primitive::Mesh(mesh) = primitive else { continue };
            let [first, last] = [clip_rect.min, clip_rect.max].map(|corner| {
                [0, 1].map(|axis| {
                    ((corner[axis] * self.pixels_per_point).round() as u32).min(size_px[axis])
                })
            });
            commands.scissor(first, [0, 1].map(|axis| last[axis].saturating_sub(first[axis])));
            commands.bind_vertices(self.staging.put(&mesh.vertices)?);
            commands.bind_indices(self.staging.put(&mesh.indices)?, vk::IndexType::UINT32);
            commands.draw_indexed(mesh.indices.len() as u32, 0..1);
        }
        Ok(())
    }
}
