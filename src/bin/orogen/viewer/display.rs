//! The window's frames: acquiring an image, recording into it and presenting it.

use std::sync::Arc;

use ash::vk::{self, ImageLayout};
use orogen::tooling::gpu::{Buffer, Image, Owned, Usage, VkResultExt};
use orogen::tooling::host::{
    Attachments, Context, FrameLoop, Instance, Mark, Output, ValidationLog,
};
use orogen::{Result, Target};
use winit::raw_window_handle::HasDisplayHandle;
use winit::window::Window;

use super::faults::Fault;
use super::overlay::Painter;
use super::swapchain::{Surface, Swapchain, Wish};
use super::world::World;
use crate::view_args::ViewArgs;

const DRAWN: (Usage, ImageLayout) = (Usage::ATTACHMENT, ImageLayout::COLOR_ATTACHMENT_OPTIMAL);

/// The frame loop comes first, so that dropping it waits for the GPU before anything else goes.
pub struct Display {
    pub frames: FrameLoop,
    pub painter: Painter,
    /// One for each frame in flight.
    acquired: Vec<Owned<vk::Semaphore>>,
    images: Option<(Swapchain, Attachments)>,
    surface: Surface,
    pub target: Target,
    pub vsync: bool,
    pub window: Arc<Window>,
    pub context: Arc<Context>,
}

impl Display {
    pub fn new(window: Window, args: &ViewArgs, log: Option<&ValidationLog>) -> Result<Self> {
        let window = Arc::new(window);
        let display = window.display_handle().or_fail("reach the display")?.as_raw();
        let extensions = ash_window::enumerate_required_extensions(display);
        let instance = Arc::new(Instance::new(extensions.or_fail("draw on this display")?, log)?);
        let surface = Surface::new(&instance, &window)?;
        let context = Context::new(instance, args.device.as_deref(), Some(surface.handle))?;
        let (gpu, frames) = (context.gpu(), FrameLoop::new(&context)?);
        gpu.check_samples(args.msaa)?;
        let target = Attachments::target(surface.format(&context)?, args.msaa);
        // SAFETY: a semaphore needs no description.
        let semaphore =
            |_| unsafe { Owned::new(gpu, gpu.device.create_semaphore(&Default::default(), None)) };
        Ok(Self {
            acquired: (0..frames.in_flight()).map(semaphore).collect::<Result<_>>()?,
            painter: Painter::new(gpu, target)?,
            images: None,
            vsync: true,
            frames,
            surface,
            target,
            window,
            context,
        })
    }

    pub fn size_px(&self) -> [u32; 2] {
        self.window.inner_size().into()
    }

    /// Draws and presents a frame. Returns false if there was nothing to draw on.
    pub fn draw(
        &mut self,
        world: Option<&mut World>,
        seconds: f32,
        fault: Option<&Fault>,
    ) -> Result<bool> {
        let size_px = if fault == Some(&Fault::ZeroSize) { [0; 2] } else { self.size_px() };
        self.fit(Wish { size_px, format: self.format(), vsync: self.vsync })?;
        self.frames.wait_for_slot()?;
        let Some((swapchain, attachments)) = &mut self.images else { return Ok(false) };
        let stale = vk::Result::ERROR_OUT_OF_DATE_KHR;
        let (on_acquire, on_present) = match fault {
            Some(Fault::StaleOnAcquire) => (Some(stale), None),
            Some(Fault::LostSurface) => (Some(vk::Result::ERROR_SURFACE_LOST_KHR), None),
            Some(Fault::StaleOnPresent) => (None, Some(stale)),
            Some(Fault::LostDevice) => (None, Some(vk::Result::ERROR_DEVICE_LOST)),
            _ => (None, None),
        };
        let acquired = *self.acquired[self.frames.slot_index()];
        let Some(index) = swapchain.acquire(acquired, on_acquire)? else {
            self.window.request_redraw();
            return Ok(false);
        };
        let ((output, drawn), format) = (swapchain.image(index), swapchain.wish.format);
        record(&mut self.frames, (attachments, output), world, Some(&mut self.painter), seconds)?;
        let shown = (Usage::NOTHING, ImageLayout::PRESENT_SRC_KHR);
        self.frames.commands().transition((output.image, format), DRAWN, shown);
        self.frames.submit(Some([acquired, drawn]))?;
        self.window.pre_present_notify();
        swapchain.present(self.context.queue, index, on_present).map(|()| true)
    }

    /// The size and sRGB pixels of a frame without the overlay.
    pub fn screenshot(&mut self, world: &mut World) -> Result<([u32; 2], Vec<[u8; 4]>)> {
        let (gpu, format, size_px) =
            (self.context.gpu(), self.format(), self.size_px().map(|px| px.max(1)));
        let attachments = Attachments::new(gpu, size_px, self.target)?;
        let image = Image::attachment(gpu, "screenshot", size_px, format, 1)?;
        let bytes = Buffer::readback(gpu, "screenshot", 4 * u64::from(size_px[0] * size_px[1]))?;
        let output = Output { image: image.handle(), view: image.view() };
        record(&mut self.frames, (&attachments, output), Some(world), None, 0.0)?;
        let commands = self.frames.commands();
        let copied = (Usage::TRANSFER, ImageLayout::TRANSFER_SRC_OPTIMAL);
        commands.transition((output.image, format), DRAWN, copied);
        commands.copy_from_image(&image, &bytes);
        commands.barrier(Usage::TRANSFER, Usage::HOST);
        self.frames.submit(None)?;
        self.frames.finish()?;
        let mut pixels: Vec<[u8; 4]> = bytes.bytes().as_chunks().0.to_vec();
        if matches!(format, vk::Format::B8G8R8A8_UNORM | vk::Format::B8G8R8A8_SRGB) {
            pixels.iter_mut().for_each(|pixel| pixel.swap(0, 2));
        }
        Ok((size_px, pixels))
    }

    fn format(&self) -> vk::Format {
        vk::Format::from_raw(self.target.color_format)
    }

    /// Makes the swapchain anew if it has to be.
    fn fit(&mut self, wish: Wish) -> Result<()> {
        if self.images.as_ref().is_some_and(|(it, _)| it.wish == wish && !it.is_stale) {
            return Ok(());
        }
        self.context.wait_idle();
        let old = self.images.take().map(|(swapchain, _)| swapchain);
        if !wish.size_px.contains(&0)
            && let Some(new) = Swapchain::new(&self.context, &self.surface, wish, old.as_ref())?
        {
            let attachments = Attachments::new(self.context.gpu(), new.size_px, self.target)?;
            self.images = Some((new, attachments));
        }
        Ok(())
    }
}

/// Begins a frame and records all of it, leaving `output` as a colour attachment.
fn record(
    frames: &mut FrameLoop,
    (attachments, output): (&Attachments, Output),
    mut world: Option<&mut World>,
    mut painter: Option<&mut Painter>,
    seconds: f32,
) -> Result<()> {
    let (frame, size_px) = (frames.begin(seconds)?, attachments.depth.size);
    if let Some(painter) = &mut painter {
        painter.upload(frames.commands(), &frame)?;
    }
    if let Some(world) = &mut world {
        world.prepare(frames, frame, size_px)?;
    }
    let commands = frames.commands();
    attachments.begin(commands, output, world.as_ref().map(|world| &world.view));
    if let Some(world) = &world {
        world.draw(commands);
    }
    if let Some(painter) = painter {
        painter.draw(commands, size_px)?;
    }
    commands.end_rendering();
    if world.is_some() {
        frames.mark(Mark::Drawn);
    }
    Ok(())
}
