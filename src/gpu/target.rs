//! What a pipeline draws into.

use std::sync::Arc;

use ash::vk::{self, Format, FormatFeatureFlags as Feature};

use super::{Gpu, Owned};
use crate::{Error, Result};

/// Stands for a pass made by [`depth_pass`].
const OWN_PASS: u64 = u64::MAX;

/// The attachments of the rendering scope that a view draws in.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Target {
    /// The `VkFormat` of the first colour attachment, or 0 to draw depth alone. Floating-point formats
    /// receive linear light; all others receive tone-mapped sRGB.
    pub color_format: i32,
    /// Those of further colour attachments, up to the first 0. With any, the view fills a G-buffer.
    pub more_color_formats: [i32; 7],
    /// The `VkFormat` of the depth attachment.
    pub depth_format: i32,
    /// The `VkFormat` of the stencil attachment, or 0 for none. It is left untouched.
    pub stencil_format: i32,
    /// Samples per pixel.
    pub samples: u32,
    /// A `VkRenderPass` that outlives the view, or 0 for dynamic rendering.
    pub render_pass: u64,
    /// The subpass of that.
    pub subpass: u32,
}

impl Target {
    /// Attachments of these `VkFormat`s, without stencil or multisampling.
    pub fn new(color_format: i32, depth_format: i32) -> Self {
        let (more_color_formats, stencil_format, render_pass, subpass) = Default::default();
        Self {
            color_format,
            more_color_formats,
            depth_format,
            stencil_format,
            samples: 1,
            render_pass,
            subpass,
        }
    }

    /// A G-buffer of three attachments: linear albedo, with the share of open sky in alpha; the world's
    /// normal mapped to 0..1, with roughness in alpha; and the motion since the last frame, in shares of
    /// the picture.
    pub fn g_buffer([albedo, normal, motion]: [i32; 3], depth_format: i32) -> Self {
        Self {
            more_color_formats: [normal, motion, 0, 0, 0, 0, 0],
            ..Self::new(albedo, depth_format)
        }
    }

    /// That of a [depth map](super::Image::depth_map). It needs no feature of the device.
    pub(crate) fn depth_map(format: Format) -> Self {
        Self { render_pass: OWN_PASS, ..Self::new(0, format.as_raw()) }
    }

    pub(crate) fn colors(&self) -> impl Iterator<Item = Format> + use<> {
        let all = [self.color_format].into_iter().chain(self.more_color_formats);
        all.take_while(|&it| it != 0).map(Format::from_raw)
    }

    pub(super) fn is_depth_map(&self) -> bool {
        self.render_pass == OWN_PASS
    }

    pub(crate) fn check(&self, gpu: &Gpu) -> Result<()> {
        gpu.check_samples(self.samples)?;
        if self.render_pass == 0 && !gpu.dynamic_rendering {
            return Err(Error::device(
                "the target has no render pass; give it one, or enable the feature dynamicRendering",
            ));
        }
        let (count, most) = (self.colors().count(), gpu.limits.max_color_attachments);
        let named = self.more_color_formats.iter().filter(|&&it| it != 0).count();
        if count > most as usize || named != count.saturating_sub(1) {
            let rule = format!("name at most {most} colour formats, with no 0 before the last");
            return Err(Error::setting(rule).with_limit(most));
        }
        let unusable = |format: Format, role: &str, usual: &str| {
            let cause = format!("this device cannot use the format {format:?} for {role}");
            Err(Error::setting(format!("{cause}; try {usual}")))
        };
        if let Some(format) =
            self.colors().find(|&it| !gpu.features(it).contains(Feature::COLOR_ATTACHMENT))
        {
            return unusable(format, "colour", "R8G8B8A8_SRGB or R16G16B16A16_SFLOAT");
        }
        let [depth, stencil] = [self.depth_format, self.stencil_format].map(Format::from_raw);
        if depth == Format::S8_UINT
            || !gpu.features(depth).contains(Feature::DEPTH_STENCIL_ATTACHMENT)
        {
            return unusable(depth, "depth", "D32_SFLOAT");
        }
        let has_stencil = (Format::D16_UNORM_S8_UINT..=Format::D32_SFLOAT_S8_UINT).contains(&depth);
        if self.stencil_format != 0 && !(stencil == depth && has_stencil) {
            return unusable(stencil, "stencil with this depth", "D32_SFLOAT_S8_UINT for both");
        }
        Ok(())
    }
}

/// A pass that clears and draws one depth attachment, and leaves its layout as it was.
pub(super) fn depth_pass(gpu: &Arc<Gpu>, format: Format) -> Result<Owned<vk::RenderPass>> {
    let layout = vk::ImageLayout::DEPTH_STENCIL_ATTACHMENT_OPTIMAL;
    let attachments = [vk::AttachmentDescription::default()
        .format(format)
        .samples(vk::SampleCountFlags::TYPE_1)
        .load_op(vk::AttachmentLoadOp::CLEAR)
        .stencil_load_op(vk::AttachmentLoadOp::DONT_CARE)
        .stencil_store_op(vk::AttachmentStoreOp::DONT_CARE)
        .initial_layout(layout)
        .final_layout(layout)];
    let depth = vk::AttachmentReference { attachment: 0, layout };
    let subpasses = [vk::SubpassDescription::default().depth_stencil_attachment(&depth)];
    let info = vk::RenderPassCreateInfo::default().attachments(&attachments).subpasses(&subpasses);
    // SAFETY: all that `info` points to outlives the call.
    Owned::new(gpu, unsafe { gpu.device.create_render_pass(&info, None) })
}
