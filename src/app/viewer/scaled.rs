//! The picture that the world is drawn into when its size is not the window's.

use ash::vk::{self, ImageLayout};

use crate::gpu::{
    Bound, Commands, Depth, Graphics, Image, Inputs, Owned, Pipelines, Recorder, Staging, Usage,
    sampler,
};
use crate::headless::{Attachments, Output};
use crate::render::shaders::{self, slot};
use crate::{Device, Result, Target};

/// Drop it only when the device is idle.
pub struct Scaled {
    pub attachments: Attachments,
    image: Image,
    stretch: Bound,
    _pipelines: Pipelines,
    _sampler: Owned<vk::Sampler>,
}

impl Scaled {
    pub fn new(
        device: &Device,
        commands: Commands<'_>,
        target: Target,
        size_px: [u32; 2],
    ) -> Result<Self> {
        let gpu = device.gpu();
        let image = Image::attachment(
            gpu,
            "scaled picture",
            size_px,
            vk::Format::from_raw(target.color_format),
            1,
        )?;
        let sampler = sampler(gpu, vk::Filter::LINEAR, vk::SamplerAddressMode::CLAMP_TO_EDGE, 0.0)?;
        let mut pipelines = device.pipelines();
        let stretch = pipelines.graphics(
            &mut Recorder::new(commands, &mut Staging::new(gpu)),
            Graphics::new([shaders::STRETCH_VERT, shaders::STRETCH_FRAG], target, Depth::Ignore),
            Inputs::default().sampled(slot::SCALED_PICTURE, &image, *sampler),
        )?;
        let attachments = Attachments::for_color_only(gpu, size_px, target)?;
        Ok(Self { attachments, image, stretch, _pipelines: pipelines, _sampler: sampler })
    }

    /// Opens the world's rendering scope.
    pub fn begin(&self, commands: Commands<'_>, view: &crate::View) {
        commands.barrier(Usage::DRAW, Usage::ATTACHMENT);
        self.attachments.begin(
            commands,
            Output { image: self.image.handle(), view: self.image.view() },
            view,
        );
    }

    pub fn end(&self, commands: Commands<'_>) {
        commands.end_rendering();
        let drawn = Usage::ATTACHMENT.in_layout(ImageLayout::COLOR_ATTACHMENT_OPTIMAL);
        commands.transition(self.image.raw(), drawn, Usage::DRAW.in_layout(ImageLayout::GENERAL));
    }

    /// Fills the window's scope with the picture.
    pub fn stretch(&self, commands: Commands<'_>) {
        commands.bind(&self.stretch);
        commands.draw(3);
    }
}
