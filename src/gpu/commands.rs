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
use super::{Bound, Buffer, BufferPlace, Gpu, Image, RawImage};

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

/// How an image is used, and its layout for that.
#[derive(Clone, Copy)]
pub struct ImageState {
    usage: Usage,
    layout: vk::ImageLayout,
}

impl Usage {
    pub const fn in_layout(self, layout: vk::ImageLayout) -> ImageState {
        ImageState { usage: self, layout }
    }
}

/// A rectangle of one layer and mip.
#[derive(Clone, Copy, Default)]
pub struct Region {
    pub corner: [u32; 2],
    pub size: [u32; 2],
    pub layer: u32,
    pub mip: u32,
}

impl Region {
    pub fn new(corner: [u32; 2], size: [u32; 2]) -> Self {
        Self { corner, size, ..Self::default() }
    }
}

/// The two states of a texture.
const FILLED: ImageState = Usage::TRANSFER.in_layout(vk::ImageLayout::TRANSFER_DST_OPTIMAL);
const SHADED: ImageState =
    usage!(COMPUTE_SHADER | VERTEX_SHADER | FRAGMENT_SHADER: SHADER_READ | SHADER_WRITE)
        .in_layout(vk::ImageLayout::GENERAL);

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
    pub fn transition(self, image: RawImage, before: ImageState, after: ImageState) {
        let change = vk::ImageMemoryBarrier::default()
            .image(image.handle)
            .subresource_range(whole(image.format))
            .src_access_mask(before.usage.1)
            .dst_access_mask(after.usage.1)
            .old_layout(before.layout)
            .new_layout(after.layout);
        record!(self.cmd_pipeline_barrier(
            before.usage.0,
            after.usage.0,
            Default::default(),
            &[],
            &[],
            &[change]
        ));
    }

    /// Readies a texture for copies and clears, once all earlier use of it has ended. A new one
    /// has no contents to keep.
    pub(super) fn open_texture(self, texture: RawImage, is_new: bool) {
        let layout = if is_new { vk::ImageLayout::UNDEFINED } else { SHADED.layout };
        self.transition(texture, SHADED.usage.in_layout(layout), FILLED);
    }

    /// Hands a texture back to the shaders.
    pub(super) fn close_texture(self, texture: RawImage) {
        self.transition(texture, FILLED, SHADED);
    }

    pub fn clear_image(self, image: &Image) {
        let (zero, range) = (vk::ClearColorValue::default(), [whole(image.format)]);
        record!(self.cmd_clear_color_image(image.handle(), FILLED.layout, &zero, &range));
    }

    pub fn clear_buffer(self, buffer: &Buffer) {
        record!(self.cmd_fill_buffer(buffer.handle(), 0, vk::WHOLE_SIZE, 0));
    }

    /// Writes up to 64 KiB, which travel in the command buffer.
    pub fn update<T: Pod>(self, buffer: &Buffer, values: &[T]) {
        record!(self.cmd_update_buffer(buffer.handle(), 0, bytemuck::cast_slice(values)));
    }

    pub fn copy(self, from: BufferPlace, to: BufferPlace, size: u64) {
        let region = vk::BufferCopy { src_offset: from.offset, dst_offset: to.offset, size };
        if size > 0 {
            record!(self.cmd_copy_buffer(from.buffer, to.buffer, &[region]));
        }
    }

    pub fn copy_to_image(self, from: BufferPlace, image: &Image, to: Region) {
        let region = image_copy(image.format, to).buffer_offset(from.offset);
        record!(self.cmd_copy_buffer_to_image(
            from.buffer,
            image.handle(),
            FILLED.layout,
            &[region]
        ));
    }

    /// Copies all of an attachment that is in the transfer source layout.
    pub fn copy_from_image(self, image: &Image, to: &Buffer) {
        let regions = [image_copy(image.format, Region::new([0; 2], image.size))];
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
        let (texture, Some((framebuffer, pass))) = (image.raw(), &image.scope) else { return };
        let drawn = Usage::ATTACHMENT.in_layout(vk::ImageLayout::DEPTH_STENCIL_ATTACHMENT_OPTIMAL);
        self.transition(
            texture,
            (Usage::COMPUTE | Usage::DRAW).in_layout(vk::ImageLayout::UNDEFINED),
            drawn,
        );
        let depth_stencil = vk::ClearDepthStencilValue { depth: far_depth, stencil: 0 };
        let ([width, height], clear) = (image.size, [vk::ClearValue { depth_stencil }]);
        let info =
            vk::RenderPassBeginInfo::default().render_pass(**pass).framebuffer(**framebuffer);
        let info = info.render_area(vk::Extent2D { width, height }.into()).clear_values(&clear);
        record!(self.cmd_begin_render_pass(&info, vk::SubpassContents::INLINE));
        self.viewport(image.size);
        draw();
        record!(self.cmd_end_render_pass());
        self.transition(
            texture,
            drawn,
            (Usage::COMPUTE | Usage::DRAW).in_layout(vk::ImageLayout::GENERAL),
        );
    }

    pub fn end_rendering(self) {
        record!(self.cmd_end_rendering());
    }

    /// Sets the viewport and the scissor to all of a target.
    pub fn viewport(self, size: [u32; 2]) {
        let [width, height] = size.map(|side| side as f32);
        let viewport = vk::Viewport { width, height, max_depth: 1.0, ..Default::default() };
        record!(self.cmd_set_viewport(0, &[viewport]));
        self.scissor([0; 2], size);
    }

    pub fn scissor(self, [x, y]: [u32; 2], [width, height]: [u32; 2]) {
        let offset = vk::Offset2D { x: x as i32, y: y as i32 };
        record!(
            self.cmd_set_scissor(
                0,
                &[vk::Rect2D { offset, extent: vk::Extent2D { width, height } }]
            )
        );
    }

    pub fn bind_vertices(self, from: BufferPlace) {
        record!(self.cmd_bind_vertex_buffers(0, &[from.buffer], &[from.offset]));
    }

    pub fn bind_indices(self, from: BufferPlace, kind: vk::IndexType) {
        record!(self.cmd_bind_index_buffer(from.buffer, from.offset, kind));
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

fn image_copy(format: vk::Format, region: Region) -> vk::BufferImageCopy {
    let Region { corner: [x, y], size: [width, height], layer, mip } = region;
    let layers = vk::ImageSubresourceLayers::default().aspect_mask(aspect(format)).layer_count(1);
    vk::BufferImageCopy::default()
        .image_subresource(layers.base_array_layer(layer).mip_level(mip))
        .image_offset(vk::Offset3D { x: x as i32, y: y as i32, z: 0 })
        .image_extent(vk::Extent3D { width, height, depth: 1 })
}
