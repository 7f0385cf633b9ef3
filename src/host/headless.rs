//! Frames without a window: one view, drawn and read back.

use std::sync::Arc;
use std::time::Duration;

use ash::vk::{self, Handle, ImageLayout};

use super::{Attachments, Context, DEFAULT_IN_FLIGHT, FrameLoop, FrameTimes, Output};
use crate::geom::Camera;
use crate::gpu::{Buffer, Frame, Image, Usage};
use crate::hlod::{Batch, ObjectRule, Objects};
use crate::render::objects::{
    ObjectOptions, ObjectRenderer, ObjectSettings, ObjectStats, ObjectView,
};
use crate::render::{
    Capture, ErrorSpread, Gauge, Mesh, Renderer, RendererOptions, Stage, View, ViewStats,
};
use crate::terrain::Terrain;
use crate::{Error, Result};

const FORMAT: vk::Format = vk::Format::R8G8B8A8_UNORM;
const POLL: Duration = Duration::from_micros(300);

#[derive(Clone, Debug)]
pub struct HeadlessOptions {
    pub size_px: [u32; 2],
    pub samples: u32,
    /// The most frames that [`Headless::stream`] has in flight.
    pub in_flight: usize,
    pub max_patches: Option<u32>,
    pub renderer: RendererOptions,
    pub objects: Option<ObjectScene>,
}

/// Objects, and how to stream and select them.
#[derive(Clone, Debug)]
pub struct ObjectScene {
    pub objects: Objects,
    pub options: ObjectOptions,
    pub settings: ObjectSettings,
}

impl ObjectScene {
    /// The same for stills: nothing waits for a later frame, or is loaded ahead.
    pub fn still(mut self) -> Self {
        (self.options.upload_mib_per_frame, self.options.prefetch) = (64, false);
        self
    }

    /// A renderer, and its counterpart of `view`. With no proxies, that has room for everything.
    pub fn stage(&self, context: &Context, view: &View) -> Result<(ObjectRenderer, ObjectView)> {
        let renderer = ObjectRenderer::new(&context.device, &self.objects, &self.options)?;
        let max_triangles = (self.settings.rule == ObjectRule::Originals).then_some(u64::MAX);
        let mut own = renderer.create_view(view, max_triangles)?;
        own.set_settings(self.settings)?;
        Ok((renderer, own))
    }
}

impl HeadlessOptions {
    /// For stills: nothing fades, waits for a later frame, or is loaded ahead.
    pub fn still(size_px: [u32; 2]) -> Self {
        let renderer = RendererOptions {
            uploads_per_frame: u32::MAX,
            fade_seconds: 0.0,
            prefetch: false,
            repeatable: true,
            ..Default::default()
        };
        let in_flight = DEFAULT_IN_FLIGHT;
        Self { size_px, samples: 1, in_flight, max_patches: None, renderer, objects: None }
    }
}

#[derive(Clone, Copy, Debug)]
pub struct FrameReport {
    pub stats: ViewStats,
    pub objects: ObjectStats,
    pub times: FrameTimes,
}

/// The frame loop comes first, so that dropping it waits for the GPU before anything else goes.
pub struct Headless {
    frames: FrameLoop,
    pub objects: Option<(ObjectRenderer, ObjectView)>,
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
        let view = renderer.create_view(target, options.max_patches)?;
        Ok(Self {
            frames: FrameLoop::with_in_flight(context, options.in_flight)?,
            objects: options.objects.as_ref().map(|it| it.stage(context, &view)).transpose()?,
            view,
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
            self.update(frame)?;
            self.update_objects(frame)?;
            self.frames.submit(None)?;
            if let Some(error) = self.take_load_error() {
                return Err(error);
            }
            let objects_settled = self.objects.iter().all(|(objects, _)| objects.stats().settled);
            if self.renderer.stats().settled && objects_settled {
                return self.frames.finish();
            }
            std::thread::sleep(POLL);
        }
    }

    /// A failed load of the terrain or of the objects.
    pub fn take_load_error(&mut self) -> Option<Error> {
        self.renderer.take_load_error().or_else(|| self.objects.as_mut()?.0.take_load_error())
    }

    /// Streams the terrain in a frame that has begun.
    fn update(&mut self, frame: Frame) -> Result<()> {
        let buffer = self.frames.commands().buffer.as_raw();
        let mark = |stage| self.frames.mark(stage);
        // SAFETY: the buffer is recording, and the frame loop keeps count of what has finished.
        unsafe { self.renderer.update_in_passes(buffer, frame, &[&self.view], mark) }
    }

    fn update_objects(&mut self, frame: Frame) -> Result<()> {
        let Some((objects, own)) = &mut self.objects else { return Ok(()) };
        let buffer = self.frames.commands().buffer.as_raw();
        // SAFETY: as for the terrain.
        unsafe { objects.update(buffer, frame, &self.renderer, &[(&self.view, own)]) }
    }

    /// Draws one frame, `seconds` after the last, and waits for it.
    pub fn draw(&mut self, seconds: f32) -> Result<FrameReport> {
        self.frame(seconds, true)
    }

    /// A frame that selects, but draws nothing.
    pub fn select(&mut self) -> Result<FrameReport> {
        self.frame(0.0, false)
    }

    /// Draws a frame from each camera as a game does, waiting only for a free slot.
    pub fn stream(&mut self, cameras: impl Iterator<Item = Camera>) -> Result<Vec<FrameTimes>> {
        self.frames.finish()?;
        self.frames.log = Some(Vec::with_capacity(cameras.size_hint().0));
        for camera in cameras {
            self.set_camera(camera);
            self.submit(0.0, true)?;
        }
        self.frames.finish()?;
        Ok(self.frames.log.take().unwrap_or_default())
    }

    fn frame(&mut self, seconds: f32, draw: bool) -> Result<FrameReport> {
        self.submit(seconds, draw)?;
        self.frames.finish()?;
        let times = self.frames.last.ok_or_else(|| Error::device("no frame has finished"))?;
        let stats = self.view.stats(self.frames.first_unfinished);
        let objects = self.objects.as_ref().map(|(_, own)| own.stats(self.frames.first_unfinished));
        Ok(FrameReport { times, stats, objects: objects.unwrap_or_default() })
    }

    fn submit(&mut self, seconds: f32, draw: bool) -> Result<()> {
        let frame = self.frames.begin(seconds)?;
        let buffer = self.frames.commands().buffer.as_raw();
        let output = Output { image: self.color.handle(), view: self.color.view() };
        self.update(frame)?;
        // SAFETY: the buffer is recording, the scope matches the view's target, and the frame
        // loop keeps count of what has finished.
        unsafe {
            let mark = |stage| self.frames.mark(stage);
            self.renderer.select_in_passes(buffer, &mut self.view, mark)?;
            self.update_objects(frame)?;
            if let Some((objects, own)) = &mut self.objects {
                objects.select(buffer, &self.renderer, &self.view, own)?;
                self.frames.mark(Stage::Objects);
            }
            if draw {
                self.attachments.begin(self.frames.commands(), output, &self.view);
                self.objects.iter().for_each(|(objects, own)| objects.draw(buffer, own));
                self.renderer.draw(buffer, &self.view);
                self.renderer.draw_sky(buffer, &self.view);
                self.frames.commands().end_rendering();
            }
        }
        self.frames.mark(Stage::Draw);
        self.frames.submit(None)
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

    /// The proxies and the nodes' originals of the last frame or selection, in order.
    pub fn read_object_batches(&mut self) -> Result<Vec<Batch>> {
        let Some((_, own)) = &self.objects else { return Ok(Vec::new()) };
        let first_unfinished = self.frames.begin(0.0)?.first_unfinished;
        let commands = self.frames.commands();
        commands.barrier(Usage::TRANSFER | Usage::COMPUTE, Usage::TRANSFER);
        let buffer = own.copy_batches(self.context.gpu(), commands, first_unfinished)?;
        commands.barrier(Usage::TRANSFER, Usage::HOST);
        self.frames.submit(None)?;
        self.frames.finish()?;
        let mut batches: Vec<Batch> =
            buffer.bytes().chunks(4).map(bytemuck::pod_read_unaligned).collect();
        batches.sort_unstable();
        Ok(batches)
    }

    /// As [`Self::read_object_batches`], but from the CPU twin. Call it after each GPU selection.
    pub fn twin_object_batches(&mut self) -> Vec<Batch> {
        let Some((objects, own)) = &mut self.objects else { return Vec::new() };
        let mut batches = objects.twin_batches(&self.renderer, &self.view, own);
        batches.sort_unstable();
        batches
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

    /// Adds the error of every point of the last frame or selection to `spread`.
    pub fn add_errors(&mut self, gauge: &Gauge, spread: &mut ErrorSpread) -> Result<()> {
        self.each_batch(|terrain, batch| gauge.spread(terrain, batch).map(|it| spread.merge(&it)))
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
