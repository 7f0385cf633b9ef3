//! The window's frames: acquiring an image, recording into it and presenting it.

use std::sync::Arc;

use ash::vk::{self, Handle, ImageLayout};
use winit::raw_window_handle::HasDisplayHandle;
use winit::window::Window;

use super::faults::Fault;
use super::overlay::Painter;
use super::scaled::Scaled;
use super::swapchain::{Surface, Swapchain, Wish};
use super::world::World;
use crate::app::device;
use crate::app::view_args::ViewArgs;
use crate::gpu::{Buffer, Image, ImageState, Owned, RawImage, Usage, VkResultExt};
use crate::headless::{
    Attachments, FrameLoop, HeadlessDevice, Instance, Mark, Output, ValidationLog,
};
use crate::{Result, Target};

const DRAWN: ImageState = Usage::ATTACHMENT.in_layout(ImageLayout::COLOR_ATTACHMENT_OPTIMAL);

/// An image of the swapchain that has yet to be drawn.
#[derive(Clone, Copy)]
struct Acquired {
    index: u32,
    /// Signalled when the image may be written.
    ready: vk::Semaphore,
}

pub struct Display {
    pub frames: FrameLoop,
    pub painter: Painter,
    /// For acquiring: one for each frame in flight, the longest unused first.
    semaphores: Vec<Owned<vk::Semaphore>>,
    acquired: Option<Acquired>,
    images: Option<(Swapchain, Attachments)>,
    surface: Surface,
    /// Made on first use.
    scaled: Option<Scaled>,
    pub target: Target,
    pub vsync: bool,
    pub window: Arc<Window>,
    pub context: Arc<HeadlessDevice>,
}

impl Display {
    pub fn new(window: Window, args: &ViewArgs, log: Option<&ValidationLog>) -> Result<Self> {
        let window = Arc::new(window);
        let display = window.display_handle().or_fail("reach the display")?.as_raw();
        let extensions = ash_window::enumerate_required_extensions(display);
        let instance = Arc::new(Instance::new(extensions.or_fail("draw on this display")?, log)?);
        let surface = Surface::new(&instance, &window)?;
        let context = device::open(instance, args.device.as_deref(), Some(surface.handle))?;
        let (gpu, frames) = (context.gpu(), FrameLoop::new(&context)?);
        gpu.check_samples(args.msaa)?;
        let target = Attachments::target(surface.format(&context)?, args.msaa);
        // SAFETY: a semaphore needs no description.
        let semaphore =
            |_| unsafe { Owned::new(gpu, gpu.device.create_semaphore(&Default::default(), None)) };
        Ok(Self {
            acquired: None,
            semaphores: (0..frames.in_flight()).map(semaphore).collect::<Result<_>>()?,
            painter: Painter::new(&context.device, target)?,
            images: None,
            scaled: None,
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

    /// `None` while the window has no area.
    pub fn present_mode_name(&self) -> Option<&'static str> {
        self.images.as_ref().map(|(swapchain, _)| swapchain.present_mode_name())
    }

    /// Does all of a frame's waiting, for its slot and for an image of the window's present size.
    /// The image is kept until it is drawn, so a second call does not wait.
    pub fn acquire(&mut self, fault: Option<&Fault>) -> Result<()> {
        let size_px = if fault == Some(&Fault::ZeroSize) { [0; 2] } else { self.size_px() };
        self.fit(Wish { size_px, format: self.format(), vsync: self.vsync })?;
        self.frames.wait_for_slot()?;
        let (Some((swapchain, _)), None) = (&mut self.images, self.acquired) else { return Ok(()) };
        let ready = *self.semaphores[0];
        match swapchain.acquire(ready, fault.and_then(Fault::on_acquire))? {
            Some(index) => {
                self.acquired = Some(Acquired { index, ready });
                self.semaphores.rotate_left(1);
            }
            None => self.window.request_redraw(),
        }
        Ok(())
    }

    /// Draws and presents the acquired image. Returns false if there was none.
    pub fn draw(
        &mut self,
        world: Option<&mut World>,
        seconds: f32,
        fault: Option<&Fault>,
    ) -> Result<bool> {
        let (Some((swapchain, attachments)), Some(Acquired { index, ready })) =
            (&mut self.images, self.acquired)
        else {
            return Ok(false);
        };
        let (output, drawn) = swapchain.image(index);
        let canvas = Canvas {
            frames: &mut self.frames,
            context: &self.context,
            target: self.target,
            attachments,
            output,
            scaled: &mut self.scaled,
        };
        canvas.record(world, Some(&mut self.painter), seconds)?;
        let shown = Usage::NOTHING.in_layout(ImageLayout::PRESENT_SRC_KHR);
        self.frames.commands().transition(
            RawImage { handle: output.image, format: swapchain.wish.format },
            DRAWN,
            shown,
        );
        self.frames.submit(Some([ready, drawn]))?;
        self.acquired = None;
        // On Wayland, this holds back the next redraw until the compositor asks for a frame.
        if swapchain.is_synchronised() {
            self.window.pre_present_notify();
        }
        swapchain.present(*self.context.queue(), index, fault.and_then(Fault::on_present))?;
        Ok(true)
    }

    /// The size and sRGB pixels of a frame without the overlay.
    pub fn screenshot(&mut self, world: &mut World) -> Result<([u32; 2], Vec<[u8; 4]>)> {
        let (gpu, format, size_px) =
            (self.context.gpu(), self.format(), self.size_px().map(|px| px.max(1)));
        let attachments = Attachments::for_color_only(gpu, size_px, self.target)?;
        let image = Image::attachment(gpu, "screenshot", size_px, format, 1)?;
        let bytes = Buffer::readback(gpu, "screenshot", 4 * u64::from(size_px[0] * size_px[1]))?;
        let output = Output { image: image.handle(), view: image.view() };
        let canvas = Canvas {
            frames: &mut self.frames,
            context: &self.context,
            target: self.target,
            attachments: &attachments,
            output,
            scaled: &mut self.scaled,
        };
        canvas.record(Some(world), None, 0.0)?;
        let commands = self.frames.commands();
        let copied = Usage::TRANSFER.in_layout(ImageLayout::TRANSFER_SRC_OPTIMAL);
        commands.transition(image.raw(), DRAWN, copied);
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
        self.abandon_image()?;
        self.context.wait_idle();
        let old = self.images.take().map(|(swapchain, _)| swapchain);
        if !wish.size_px.contains(&0)
            && let Some(new) = Swapchain::new(&self.context, &self.surface, wish, old.as_ref())?
        {
            let attachments =
                Attachments::for_color_only(self.context.gpu(), new.size_px, self.target)?;
            self.images = Some((new, attachments));
        }
        Ok(())
    }

    /// Has the queue wait on the semaphore of an image that will not be drawn, so that it is free
    /// once the device is idle. The image comes back only with a new swapchain.
    fn abandon_image(&mut self) -> Result<()> {
        let Some(Acquired { ready, .. }) = self.acquired.take() else { return Ok(()) };
        let info = vk::SubmitInfo::default()
            .wait_semaphores(std::slice::from_ref(&ready))
            .wait_dst_stage_mask(&[vk::PipelineStageFlags::ALL_COMMANDS]);
        let device = &self.context.gpu().device;
        // SAFETY: acquiring signals the semaphore, and nothing else has waited on it.
        unsafe { device.queue_submit(*self.context.queue(), &[info], vk::Fence::null()) }
            .or_fail("give up an image")
    }
}

impl Drop for Display {
    fn drop(&mut self) {
        // A lost device has nothing left to wait for.
        let _ = self.abandon_image();
        self.context.wait_idle();
    }
}

/// Where one frame is drawn.
struct Canvas<'a> {
    frames: &'a mut FrameLoop,
    context: &'a HeadlessDevice,
    target: Target,
    attachments: &'a Attachments,
    output: Output,
    scaled: &'a mut Option<Scaled>,
}

impl Canvas<'_> {
    /// Begins a frame and records all of it, leaving the output as a colour attachment.
    fn record(
        self,
        mut world: Option<&mut World>,
        mut painter: Option<&mut Painter>,
        seconds: f32,
    ) -> Result<()> {
        let Self { frames, attachments, output, .. } = self;
        let frame = frames.begin(seconds)?;
        let commands = frames.commands();
        let buffer = commands.buffer.as_raw();
        let size_px = attachments.depth.size;
        let drawn_px = world.as_ref().map_or(size_px, |it| it.scene.view.scaled(size_px));
        if drawn_px != size_px
            && self.scaled.as_ref().is_none_or(|it| it.attachments.depth.size != drawn_px)
        {
            self.context.wait_idle();
            *self.scaled =
                Some(Scaled::new(&self.context.device, commands, self.target, drawn_px)?);
        }
        let scaled = self.scaled.as_ref().filter(|_| drawn_px != size_px);
        if let Some(painter) = &mut painter {
            painter.upload(commands, &frame)?;
        }
        // SAFETY: the buffer is recording, the frame loop made `frame`, and both scopes have the
        // target that the view was made for.
        unsafe {
            if let Some(world) = &mut world {
                world.prepare(buffer, frame, drawn_px, |stage| frames.mark(stage))?;
                if world.objects().is_some() {
                    world.prepare_objects(buffer, frame)?;
                    frames.mark(Mark::OBJECTS);
                }
            }
            if let Some((scaled, world)) = scaled.zip(world.as_ref()) {
                scaled.begin(commands, &world.view);
                world.draw(buffer);
                scaled.end(commands);
            }
            attachments.begin(commands, output, world.as_ref().map(|world| &world.view));
            match (scaled, &world) {
                (Some(scaled), _) => scaled.stretch(commands),
                (None, Some(world)) => world.draw(buffer),
                (None, None) => {}
            }
        }
        if let Some(painter) = painter {
            painter.draw(commands, size_px)?;
        }
        commands.end_rendering();
        if world.is_some() {
            frames.mark(Mark::DRAW);
        }
        Ok(())
    }
}
