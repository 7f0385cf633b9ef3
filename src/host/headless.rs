//! Frames without a window: one view, drawn and read back.

use std::sync::Arc;
use std::time::{Duration, Instant};

use ash::vk::{self, Handle, ImageLayout};

use super::{Attachments, Context, FrameLoop, GpuTimes, Mark, Output};
use crate::Result;
use crate::geom::Camera;
use crate::gpu::{Buffer, Image, Usage};
use crate::render::{Capture, Gauge, Mesh, Renderer, RendererOptions, View, ViewStats};
use crate::terrain::Terrain;

const FORMAT: vk::Format = vk::Format::R8G8B8A8_UNORM;
const POLL: Duration = Duration::from_micros(300);

#[derive(Clone, Debug)]
pub struct HeadlessOptions {
    pub size_px: [u32; 2],
    pub samples: u32,
    pub max_patches: Option<u32>,
    pub renderer: RendererOptions,
}

impl HeadlessOptions {
    /// For stills: nothing fades, waits for a later frame, or is loaded ahead.
    pub fn still(size_px: [u32; 2]) -> Self {
        let renderer = RendererOptions {
            uploads_per_frame: u32::MAX,
            fade_seconds: 0.0,
            prefetch: false,
            ..Default::default()
        };
        Self { size_px, samples: 1, max_patches: None, renderer }
    }
}

#[derive(Clone, Copy, Debug)]
pub struct FrameReport {
    pub stats: ViewStats,
    pub gpu: GpuTimes,
    /// Streaming, selecting and recording, without waits.
    pub cpu_ms: f64,
    /// From the start of recording until the GPU had finished.
    pub frame_ms: f64,
}

/// The frame loop comes first, so that dropping it waits for the GPU before anything else goes.
pub struct Headless {
    frames: FrameLoop,
    pub view: View,
    pub renderer: Renderer,
    capture: Option<Capture>,
    attachments: Attachments,
    color: Image,
    context: Arc<Context>,
}

impl Headless {
    pub fn new(
        context: &Arc<Context>,
        terrain: &Terrain,
        options: &HeadlessOptions,
    ) -> Result<Self> {
        let (gpu, target) = (context.gpu(), Attachments::target(FORMAT, options.samples));
        let renderer = Renderer::new(&context.device, terrain, &options.renderer)?;
        Ok(Self {
            frames: FrameLoop::new(context)?,
            view: renderer.create_view(target, options.max_patches)?,
            renderer,
            capture: None,
            color: Image::attachment(gpu, "image", options.size_px, FORMAT, 1)?,
            attachments: Attachments::new(gpu, options.size_px, target)?,
            context: Arc::clone(context),
        })
    }

    pub fn size_px(&self) -> [u32; 2] {
        self.color.size
    }

    pub fn set_camera(&mut self, camera: Camera) {
        self.view.set_camera(camera, self.size_px());
    }

    /// Streams, without drawing, until the view has all that it needs. A tile that fails to load
    /// is an error.
    pub fn settle(&mut self) -> Result<()> {
        loop {
            let frame = self.frames.begin(1.0)?;
            // SAFETY: the buffer is recording, and is submitted next.
            unsafe {
                self.renderer.update(self.frames.commands().buffer.as_raw(), frame, &[&self.view])
            }?;
            self.frames.submit(None)?;
            if let Some(error) = self.renderer.take_load_error() {
                return Err(error);
            }
            if self.renderer.stats().settled {
                return self.frames.finish();
            }
            std::thread::sleep(POLL);
        }
    }

    /// Draws one frame, `seconds` after the last, and waits for it.
    pub fn draw(&mut self, seconds: f32) -> Result<FrameReport> {
        self.frame(seconds, true)
    }

    /// A frame that selects, but draws nothing.
    pub fn select(&mut self) -> Result<FrameReport> {
        self.frame(0.0, false)
    }

    fn frame(&mut self, seconds: f32, draw: bool) -> Result<FrameReport> {
        let frame = self.frames.begin(seconds)?;
        let (start, buffer) = (Instant::now(), self.frames.commands().buffer.as_raw());
        let output = Output { image: self.color.handle(), view: self.color.view() };
        // SAFETY: the buffer is recording, the scope matches the view's target, and the frame
        // loop keeps count of what has finished.
        unsafe {
            self.renderer.update(buffer, frame, &[&self.view])?;
            self.frames.mark(Mark::Uploaded);
            self.renderer.select(buffer, &mut self.view)?;
            self.frames.mark(Mark::Selected);
            if draw {
                self.attachments.begin(self.frames.commands(), output, &self.view);
                self.renderer.draw(buffer, &self.view);
                self.renderer.draw_sky(buffer, &self.view);
                self.frames.commands().end_rendering();
            }
        }
        self.frames.mark(Mark::Drawn);
        let elapsed_ms = || start.elapsed().as_secs_f64() * 1e3;
        let cpu_ms = elapsed_ms();
        self.frames.submit(None)?;
        self.frames.finish()?;
        let stats = self.view.stats(self.frames.first_unfinished);
        Ok(FrameReport { frame_ms: elapsed_ms(), cpu_ms, gpu: self.frames.times, stats })
    }

    /// Settles, and draws the frame.
    pub fn draw_settled(&mut self) -> Result<FrameReport> {
        self.settle()?;
        self.draw(1.0)
    }

    /// The last frame's sRGB pixels, top row first.
    pub fn read_color(&mut self) -> Result<Vec<[u8; 4]>> {
        read(&self.context, &mut self.frames, &self.color, ImageLayout::COLOR_ATTACHMENT_OPTIMAL)
    }

    /// The last frame's distances along the view axis, top row first; infinite where nothing was
    /// drawn. The frame must not be multisampled.
    pub fn read_depth_m(&mut self) -> Result<Vec<f32>> {
        let layout = ImageLayout::DEPTH_STENCIL_ATTACHMENT_OPTIMAL;
        let texels =
            read(&self.context, &mut self.frames, &self.attachments.depth, layout)?.into_iter();
        Ok(texels
            .map(|bytes| self.view.camera().view_distance_m(f32::from_ne_bytes(bytes)))
            .collect())
    }

    /// Settles and selects, without drawing, and returns the mesh that a draw would make.
    pub fn read_mesh(&mut self) -> Result<Mesh> {
        self.settle()?;
        self.select()?;
        self.read_last_mesh()
    }

    /// The mesh of the last frame or selection.
    pub fn read_last_mesh(&mut self) -> Result<Mesh> {
        let mut whole = Mesh::empty(self.renderer.terrain().layout().patch_cells());
        self.each_batch(|_, batch| {
            whole.vertices.append(&mut batch.vertices);
            Ok(())
        })?;
        Ok(whole)
    }

    /// The worst error of the last frame or selection, in memory that does not grow with it.
    pub fn worst_error_px(&mut self, gauge: &Gauge) -> Result<f64> {
        let mut worst_px = 0.0_f64;
        self.each_batch(|terrain, batch| {
            gauge.worst_error_px(terrain, batch).map(|error_px| worst_px = worst_px.max(error_px))
        })?;
        Ok(worst_px)
    }

    fn each_batch(
        &mut self,
        mut visit: impl FnMut(&Terrain, &mut Mesh) -> Result<()>,
    ) -> Result<()> {
        let terrain = self.renderer.terrain();
        let capture = match &mut self.capture {
            Some(capture) => capture,
            none => none.insert(Capture::new(self.context.gpu(), terrain, &self.view)?),
        };
        let mut mesh = Mesh::empty(terrain.layout().patch_cells());
        for batch in capture.batches(self.view.stats(self.frames.first_unfinished).patches) {
            self.frames.begin(0.0)?;
            capture.record(self.frames.commands(), &batch);
            self.frames.submit(None)?;
            self.frames.finish()?;
            mesh.vertices.clear();
            capture.read(terrain, &self.view, &batch, &mut mesh);
            visit(terrain, &mut mesh)?;
        }
        Ok(())
    }
}

/// The texels of an attachment of four bytes each, which is left in the layout that it had.
fn read(
    context: &Context,
    frames: &mut FrameLoop,
    image: &Image,
    layout: ImageLayout,
) -> Result<Vec<[u8; 4]>> {
    let buffer = Buffer::readback(
        context.gpu(),
        "read-back",
        4 * u64::from(image.size[0]) * u64::from(image.size[1]),
    )?;
    let (drawn, copied) =
        ((Usage::ATTACHMENT, layout), (Usage::TRANSFER, ImageLayout::TRANSFER_SRC_OPTIMAL));
    frames.begin(0.0)?;
    let commands = frames.commands();
    commands.transition((image.handle(), image.format), drawn, copied);
    commands.copy_from_image(image, &buffer);
    commands.transition((image.handle(), image.format), copied, drawn);
    commands.barrier(Usage::TRANSFER, Usage::HOST);
    frames.submit(None)?;
    frames.finish()?;
    Ok(buffer.bytes().as_chunks().0.to_vec())
}
