//! The depth and multisample attachments around an output image, and their rendering scope.

use std::sync::Arc;

use ash::vk::{self, AttachmentStoreOp as StoreOp, ImageLayout};

use crate::Result;
use crate::gpu::{Commands, Gpu, Image, RawImage, Target, Usage};
use crate::render::{Shading, View};

const DEPTH_FORMAT: vk::Format = vk::Format::D32_SFLOAT;

/// The single-sampled image that a frame ends up in.
#[derive(Clone, Copy)]
pub struct Output {
    pub image: vk::Image,
    pub view: vk::ImageView,
}

pub struct Attachments {
    pub depth: Image,
    multisampled: Option<Image>,
    format: vk::Format,
    pub is_depth_read: bool,
}

impl Attachments {
    pub fn target(format: vk::Format, samples: u32) -> Target {
        Target { samples, ..Target::new(format.as_raw(), DEPTH_FORMAT.as_raw()) }
    }

    /// With one sample, the depth can be read after the scope.
    pub fn new(gpu: &Arc<Gpu>, size_px: [u32; 2], target: Target) -> Result<Self> {
        gpu.check_samples(target.samples)?;
        let format = vk::Format::from_raw(target.color_format);
        let image = |name, format| Image::attachment(gpu, name, size_px, format, target.samples);
        let multisampled =
            (target.samples > 1).then(|| image("multisampled image", format)).transpose()?;
        let depth = image("depth image", DEPTH_FORMAT)?;
        Ok(Self { depth, is_depth_read: multisampled.is_none(), multisampled, format })
    }

    /// Only the output outlasts the scope.
    pub fn for_color_only(gpu: &Arc<Gpu>, size_px: [u32; 2], target: Target) -> Result<Self> {
        Ok(Self { is_depth_read: false, ..Self::new(gpu, size_px, target)? })
    }

    /// Opens a scope cleared to suit `view`, with the viewport set. It leaves `output` in the
    /// colour attachment layout.
    pub fn begin<'a>(
        &self,
        commands: Commands<'_>,
        output: Output,
        view: impl Into<Option<&'a View>>,
    ) {
        let view = view.into();
        let (color_layout, depth_layout) =
            (ImageLayout::COLOR_ATTACHMENT_OPTIMAL, ImageLayout::DEPTH_STENCIL_ATTACHMENT_OPTIMAL);
        let discarded = (Usage::ATTACHMENT | Usage::TRANSFER).in_layout(ImageLayout::UNDEFINED);
        for image in self.multisampled.iter().map(Image::handle).chain([output.image]) {
            commands.transition(
                RawImage { handle: image, format: self.format },
                discarded,
                Usage::ATTACHMENT.in_layout(color_layout),
            );
        }
        commands.transition(self.depth.raw(), discarded, Usage::ATTACHMENT.in_layout(depth_layout));

        let cleared = |view, layout, value| {
            let info = vk::RenderingAttachmentInfo::default().image_view(view).image_layout(layout);
            info.load_op(vk::AttachmentLoadOp::CLEAR).clear_value(value)
        };
        let float32 = if view.is_some_and(|view| view.settings().transparent_background) {
            [0.0; 4]
        } else if view.is_none_or(|view| view.settings().shading == Shading::Shadow) {
            [0.2, 0.2, 0.2, 1.0]
        } else {
            [0.36, 0.5, 0.7, 1.0]
        };
        let mut color = cleared(
            output.view,
            color_layout,
            vk::ClearValue { color: vk::ClearColorValue { float32 } },
        )
        .store_op(store_op(self.multisampled.is_none()));
        if let Some(multisampled) = &self.multisampled {
            color = color
                .image_view(multisampled.view())
                .resolve_mode(vk::ResolveModeFlags::AVERAGE)
                .resolve_image_view(output.view)
                .resolve_image_layout(color_layout);
        }
        let depth_stencil = vk::ClearDepthStencilValue {
            depth: f32::from(view.is_some_and(|view| !view.camera().reversed_depth())),
            stencil: 0,
        };
        let depth = cleared(self.depth.view(), depth_layout, vk::ClearValue { depth_stencil })
            .store_op(store_op(self.is_depth_read));
        let ([width, height], colors) = (self.depth.size, [color]);
        let info = vk::RenderingInfo::default()
            .render_area(vk::Extent2D { width, height }.into())
            .layer_count(1);
        commands.begin_rendering(&info.color_attachments(&colors).depth_attachment(&depth));
        commands.viewport(self.depth.size);
    }
}

/// A tiled GPU never writes to memory an attachment that is not stored. It is resolved all the same.
fn store_op(is_read_afterwards: bool) -> StoreOp {
    if is_read_afterwards { StoreOp::STORE } else { StoreOp::DONT_CARE }
}
