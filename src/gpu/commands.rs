//! Recording into a command buffer.
//!
//! Making a [`Commands`] is unsafe, and carries the duty to record only what Vulkan allows; the
//! tests hold all callers to that under the validation layer. The methods then need no ceremony.

use std::cell::Cell;
use std::ops::BitOr;

use ash::vk::{self, AccessFlags as Access, PipelineStageFlags as Stage};
use bytemuck::Pod;

use super::image::{aspect, whole};
use super::pipeline::PUSH_STAGES;
use super::{Bound, Buffer, Gpu, Image};

/// One side of a barrier: some stages, and what they do to memory.
#[derive(Clone, Copy)]
pub struct Usage(Stage, Access);

macro_rules! usage {
    ($($stage:ident)|+ : $($access:ident)|*) => {
        Usage(
            Stage::from_raw(0 $(| Stage::$stage.as_raw())+),
            Access::from_raw(0 $(| Access::$access.as_raw())*),
        )
    };
}

impl Usage {
    pub const TRANSFER: Self = usage!(TRANSFER: TRANSFER_READ | TRANSFER_WRITE);
    pub const COMPUTE: Self = usage!(
        DRAW_INDIRECT | COMPUTE_SHADER:
        INDIRECT_COMMAND_READ | UNIFORM_READ | SHADER_READ | SHADER_WRITE
    );
    pub const DRAW: Self = usage!(
        DRAW_INDIRECT | VERTEX_INPUT | VERTEX_SHADER | FRAGMENT_SHADER:
        INDIRECT_COMMAND_READ | INDEX_READ | VERTEX_ATTRIBUTE_READ | UNIFORM_READ | SHADER_READ
    );
    pub const ATTACHMENT: Self = usage!(
        EARLY_FRAGMENT_TESTS | LATE_FRAGMENT_TESTS | COLOR_ATTACHMENT_OUTPUT:
        COLOR_ATTACHMENT_READ | COLOR_ATTACHMENT_WRITE | DEPTH_STENCIL_ATTACHMENT_READ
            | DEPTH_STENCIL_ATTACHMENT_WRITE
    );
    pub const HOST: Self = usage!(HOST: HOST_READ);
    pub const NOTHING: Self = usage!(BOTTOM_OF_PIPE:);
}

/// The two states of a texture.
const FILLED: (Usage, vk::ImageLayout) = (Usage::TRANSFER, vk::ImageLayout::TRANSFER_DST_OPTIMAL);
const SHADED: (Usage, vk::ImageLayout) = (
    usage!(COMPUTE_SHADER | VERTEX_SHADER | FRAGMENT_SHADER: SHADER_READ | SHADER_WRITE),
    vk::ImageLayout::GENERAL,
);

impl BitOr for Usage {
    type Output = Self;

    fn bitor(self, other: Self) -> Self {
        Self(self.0 | other.0, self.1 | other.1)
    }
}

#[derive(Clone, Copy)]
pub struct Commands<'a> {
    device: &'a ash::Device,
    pub buffer: vk::CommandBuffer,
    draws: Option<&'a Cell<u32>>,
}

macro_rules! record {
    ($commands:ident.$method:ident($($argument:expr),* $(,)?)) => {
        // SAFETY: see the top of this module.
        unsafe { $commands.device.$method($commands.buffer, $($argument),*) }
    };
}

impl<'a> Commands<'a> {
    /// # Safety
    ///
    /// `buffer` belongs to `gpu`, is recording, and is used by no other thread. What is recorded
    /// is valid where it stands, and what it names outlives its execution.
    pub unsafe fn new(gpu: &'a Gpu, buffer: vk::CommandBuffer) -> Self {
        Self { device: &gpu.device, buffer, draws: None }
    }

    /// Returns how many draw commands `record` recorded.
    pub fn count_draws(self, record: impl FnOnce(Commands<'_>)) -> u32 {
        let draws = Cell::new(0);
        record(Commands { device: self.device, buffer: self.buffer, draws: Some(&draws) });
        self.count(draws.get());
        draws.get()
    }

    fn count(self, more: u32) {
        if let Some(draws) = self.draws {
            draws.set(draws.get() + more);
        }
    }

    pub fn barrier(self, before: Usage, after: Usage) {
        let memory =
            vk::MemoryBarrier::default().src_access_mask(before.1).dst_access_mask(after.1);
        record!(self.cmd_pipeline_barrier(
            before.0,
            after.0,
            Default::default(),
            &[memory],
            &[],
            &[]
        ));
    }

    /// Changes the layout of a whole image.
    pub fn transition(
        self,
        (image, format): (vk::Image, vk::Format),
        (before, old_layout): (Usage, vk::ImageLayout),
        (after, new_layout): (Usage, vk::ImageLayout),
    ) {
        let change = vk::ImageMemoryBarrier::default()
            .image(image)
            .subresource_range(whole(format))
            .src_access_mask(before.1)
            .dst_access_mask(after.1)
            .old_layout(old_layout)
            .new_layout(new_layout);
        record!(self.cmd_pipeline_barrier(
            before.0,
            after.0,
            Default::default(),
            &[],
            &[],
            &[change]
        ));
    }

    /// Readies a texture for copies and clears, once all earlier use of it has ended. A new one
    /// has no contents to keep.
    pub(super) fn open_texture(self, texture: (vk::Image, vk::Format), is_new: bool) {
        let layout = if is_new { vk::ImageLayout::UNDEFINED } else { SHADED.1 };
        self.transition(texture, (SHADED.0, layout), FILLED);
    }

    /// Hands a texture back to the shaders.
    pub(super) fn close_texture(self, texture: (vk::Image, vk::Format)) {
        self.transition(texture, FILLED, SHADED);
    }

    pub fn clear_image(self, image: &Image) {
        let (zero, range) = (vk::ClearColorValue::default(), [whole(image.format)]);
        record!(self.cmd_clear_color_image(image.handle(), FILLED.1, &zero, &range));
    }

    pub fn clear_buffer(self, buffer: &Buffer) {
        record!(self.cmd_fill_buffer(buffer.handle(), 0, vk::WHOLE_SIZE, 0));
    }

    /// Writes up to 64 KiB, which travel in the command buffer.
    pub fn update<T: Pod>(self, buffer: &Buffer, values: &[T]) {
        record!(self.cmd_update_buffer(buffer.handle(), 0, bytemuck::cast_slice(values)));
    }

    /// Each side is a buffer and an offset.
    pub fn copy(self, from: (vk::Buffer, u64), to: (&Buffer, u64), size: u64) {
        let region = vk::BufferCopy { src_offset: from.1, dst_offset: to.1, size };
        if size > 0 {
            record!(self.cmd_copy_buffer(from.0, to.0.handle(), &[region]));
        }
    }

    /// Fills the rectangle `[corner, size]` of one layer and mip of a texture.
    pub fn copy_to_image(
        self,
        from: (vk::Buffer, u64),
        image: &Image,
        rectangle: [[u32; 2]; 2],
        [layer, mip]: [u32; 2],
    ) {
        let mut region = region(image.format, rectangle).buffer_offset(from.1);
        region.image_subresource.base_array_layer = layer;
        region.image_subresource.mip_level = mip;
        record!(self.cmd_copy_buffer_to_image(from.0, image.handle(), FILLED.1, &[region]));
    }

    /// Copies all of an attachment that is in the transfer source layout.
    pub fn copy_from_image(self, image: &Image, to: &Buffer) {
        let regions = [region(image.format, [[0; 2], image.size])];
        let layout = vk::ImageLayout::TRANSFER_SRC_OPTIMAL;
        record!(self.cmd_copy_image_to_buffer(image.handle(), layout, to.handle(), &regions));
    }

    pub fn bind(self, it: &Bound) {
        record!(self.cmd_bind_pipeline(it.point, it.pipeline));
        record!(self.cmd_bind_descriptor_sets(it.point, it.layout, 0, &[it.set], &[]));
    }

    pub fn push<T: Pod>(self, pipeline: &Bound, value: &T) {
        record!(self.cmd_push_constants(
            pipeline.layout,
            PUSH_STAGES,
            0,
            bytemuck::bytes_of(value)
        ));
    }

    pub fn dispatch(self, [x, y]: [u32; 2]) {
        record!(self.cmd_dispatch(x, y, 1));
    }

    pub fn dispatch_indirect(self, buffer: &Buffer, offset: usize) {
        record!(self.cmd_dispatch_indirect(buffer.handle(), offset as u64));
    }

    pub fn begin_rendering(self, info: &vk::RenderingInfo<'_>) {
        record!(self.cmd_begin_rendering(info));
    }

    /// Clears a depth map, lets `draw` record into it, and hands it to the shaders. It changes the
    /// viewport and the scissor.
    pub fn draw_depth(self, image: &Image, far_depth: f32, draw: impl FnOnce()) {
        let texture = (image.handle(), image.format);
        let drawn = (Usage::ATTACHMENT, vk::ImageLayout::DEPTH_STENCIL_ATTACHMENT_OPTIMAL);
        self.transition(texture, (Usage::DRAW, vk::ImageLayout::UNDEFINED), drawn);
        let depth_stencil = vk::ClearDepthStencilValue { depth: far_depth, stencil: 0 };
        let depth = vk::RenderingAttachmentInfo::default()
            .image_view(image.view())
            .image_layout(drawn.1)
            .load_op(vk::AttachmentLoadOp::CLEAR)
            .store_op(vk::AttachmentStoreOp::STORE)
            .clear_value(vk::ClearValue { depth_stencil });
        // Pipelines always name one colour attachment, so the scope has one with no image.
        let colors = [vk::RenderingAttachmentInfo::default()];
        let [width, height] = image.size;
        let info = vk::RenderingInfo::default().render_area(vk::Extent2D { width, height }.into());
        self.begin_rendering(
            &info.layer_count(1).color_attachments(&colors).depth_attachment(&depth),
        );
        self.viewport([[0; 2], image.size]);
        draw();
        self.end_rendering();
        self.transition(texture, drawn, (Usage::DRAW, vk::ImageLayout::GENERAL));
    }

    pub fn end_rendering(self) {
        record!(self.cmd_end_rendering());
    }

    /// Sets the viewport and the scissor to the rectangle `[corner, size]`.
    pub fn viewport(self, rectangle: [[u32; 2]; 2]) {
        let [[x, y], [width, height]] = rectangle.map(|pair| pair.map(|value| value as f32));
        let viewport = vk::Viewport { x, y, width, height, min_depth: 0.0, max_depth: 1.0 };
        record!(self.cmd_set_viewport(0, &[viewport]));
        self.scissor(rectangle);
    }

    pub fn scissor(self, [[x, y], [width, height]]: [[u32; 2]; 2]) {
        let offset = vk::Offset2D { x: x as i32, y: y as i32 };
        record!(
            self.cmd_set_scissor(
                0,
                &[vk::Rect2D { offset, extent: vk::Extent2D { width, height } }]
            )
        );
    }

    pub fn bind_vertices(self, number: u32, (buffer, offset): (vk::Buffer, u64)) {
        record!(self.cmd_bind_vertex_buffers(number, &[buffer], &[offset]));
    }

    pub fn bind_indices(self, (buffer, offset): (vk::Buffer, u64), kind: vk::IndexType) {
        record!(self.cmd_bind_index_buffer(buffer, offset, kind));
    }

    pub fn draw(self, vertices: u32) {
        self.count(1);
        record!(self.cmd_draw(vertices, 1, 0, 0));
    }

    pub fn draw_indexed(self, indices: u32, instances: std::ops::Range<u32>) {
        self.count(1);
        record!(self.cmd_draw_indexed(indices, instances.len() as u32, 0, 0, instances.start));
    }

    pub fn draw_indexed_indirect(self, buffer: &Buffer, offset: usize) {
        self.count(1);
        record!(self.cmd_draw_indexed_indirect(buffer.handle(), offset as u64, 1, 0));
    }

    pub fn reset_queries(self, pool: vk::QueryPool, count: u32) {
        record!(self.cmd_reset_query_pool(pool, 0, count));
    }

    /// Notes when all earlier commands have finished.
    pub fn timestamp(self, pool: vk::QueryPool, query: u32) {
        record!(self.cmd_write_timestamp(Stage::BOTTOM_OF_PIPE, pool, query));
    }
}

fn region(format: vk::Format, [[x, y], [width, height]]: [[u32; 2]; 2]) -> vk::BufferImageCopy {
    vk::BufferImageCopy::default()
        .image_subresource(
            vk::ImageSubresourceLayers::default().aspect_mask(aspect(format)).layer_count(1),
        )
        .image_offset(vk::Offset3D { x: x as i32, y: y as i32, z: 0 })
        .image_extent(vk::Extent3D { width, height, depth: 1 })
}
