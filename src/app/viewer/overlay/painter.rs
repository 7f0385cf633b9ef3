//! Draws egui's triangles. Its one texture, the font atlas, is uploaded within the frame.
//!
//! egui-ash-renderer 0.13 cannot stand in: its pipeline has one sample, so it cannot draw in a
//! multisampled scope, and it idles the queue for each new glyph, which would show in frame timings.

use std::sync::Arc;

use ash::vk;
use egui::epaint::{ClippedPrimitive, ImageDelta, Primitive, Vertex};

use crate::gpu::{
    Binding, Bindings, Commands, Depth, Gpu, Graphics, Image, Owned, Pipeline, Staging, sampler,
};
use crate::render::{OVERLAY_FRAGMENT, OVERLAY_VERTEX};
use crate::{Frame, Result, Target};

struct Font {
    pipeline: Pipeline,
    _bindings: Bindings,
    image: Image,
}

pub struct Painter {
    pub shapes: Vec<ClippedPrimitive>,
    pub pixels_per_point: f32,
    /// Changes to the font atlas that no frame has uploaded yet.
    pub font_changes: Vec<ImageDelta>,
    font: Option<Font>,
    /// Outgrown atlases, each with the first frame that did not use it.
    retired: Vec<(u64, Font)>,
    sampler: Owned<vk::Sampler>,
    staging: Staging,
    target: Target,
    gpu: Arc<Gpu>,
}

impl Painter {
    pub fn new(gpu: &Arc<Gpu>, target: Target) -> Result<Self> {
        Ok(Self {
            shapes: Vec::new(),
            pixels_per_point: 1.0,
            font_changes: Vec::new(),
            font: None,
            retired: Vec::new(),
            sampler: sampler(gpu, vk::Filter::LINEAR, vk::SamplerAddressMode::CLAMP_TO_EDGE, 0.0)?,
            staging: Staging::new(gpu),
            target,
            gpu: Arc::clone(gpu),
        })
    }

    /// Comes before the rendering scope.
    pub fn upload(&mut self, commands: Commands<'_>, frame: &Frame) -> Result<()> {
        self.staging.begin(frame);
        self.retired.retain(|(unused_from, _)| *unused_from > frame.first_unfinished);
        for ImageDelta { image: egui::ImageData::Color(patch), pos, .. } in
            std::mem::take(&mut self.font_changes)
        {
            let [corner, size] =
                [pos.unwrap_or_default(), patch.size].map(|pair| pair.map(|px| px as u32));
            if pos.is_none() {
                let old = self.font.replace(self.new_font(size)?);
                self.retired.extend(old.map(|font| (frame.number + 1, font)));
            }
            if let Some(Font { image, .. }) = &self.font {
                commands.open_texture(image, pos.is_none());
                commands.copy_to_image(
                    self.staging.put(&patch.pixels)?,
                    image,
                    [corner, size],
                    [0; 2],
                );
                commands.close_texture(image);
            }
        }
        Ok(())
    }

    pub fn draw(&mut self, commands: Commands<'_>, size_px: [u32; 2]) -> Result<()> {
        let Some(Font { pipeline, .. }) = &self.font else { return Ok(()) };
        commands.bind(pipeline);
        commands.push(pipeline, &size_px.map(|px| px as f32 / self.pixels_per_point));
        for ClippedPrimitive { clip_rect, primitive } in &self.shapes {
            let Primitive::Mesh(mesh) = primitive else { continue };
            let [first, last] = [clip_rect.min, clip_rect.max].map(|corner| {
                [0, 1].map(|axis| {
                    ((corner[axis] * self.pixels_per_point).round() as u32).min(size_px[axis])
                })
            });
            commands.scissor([first, [0, 1].map(|axis| last[axis].saturating_sub(first[axis]))]);
            commands.bind_vertices(0, self.staging.put(&mesh.vertices)?);
            commands.bind_indices(self.staging.put(&mesh.indices)?, vk::IndexType::UINT32);
            commands.draw_indexed(mesh.indices.len() as u32, 0..1);
        }
        Ok(())
    }

    fn new_font(&self, size: [u32; 2]) -> Result<Font> {
        use vk::Format as F;
        let image = Image::texture(&self.gpu, "font atlas", size, F::R8G8B8A8_UNORM, false)?;
        let bindings = Bindings::new(&self.gpu, &[Binding::Sampled(&image, *self.sampler)])?;
        let attribute = |location, format, offset: usize| vk::VertexInputAttributeDescription {
            location,
            binding: 0,
            format,
            offset: offset as u32,
        };
        let state = Graphics {
            vertex: OVERLAY_VERTEX,
            fragment: OVERLAY_FRAGMENT,
            target: self.target,
            depth: Depth::Ignore,
            cull_back_faces: false,
            blend: true,
            buffers: &[
                vk::VertexInputBindingDescription::default().stride(size_of::<Vertex>() as u32)
            ],
            attributes: &[
                attribute(0, F::R32G32_SFLOAT, std::mem::offset_of!(Vertex, pos)),
                attribute(1, F::R32G32_SFLOAT, std::mem::offset_of!(Vertex, uv)),
                attribute(2, F::R8G8B8A8_UNORM, std::mem::offset_of!(Vertex, color)),
            ],
        };
        let encodes =
            matches!(F::from_raw(self.target.color_format), F::B8G8R8A8_SRGB | F::R8G8B8A8_SRGB);
        let pipeline = Pipeline::graphics(&self.gpu, &state, &[&bindings], &[encodes.into()])?;
        Ok(Font { pipeline, _bindings: bindings, image })
    }
}
