//! Frames without a window: one view, drawn and read back.

use std::sync::Arc;
use std::time::Duration;

use ash::vk::{self, Handle, ImageLayout};

use super::{Attachments, DEFAULT_IN_FLIGHT, FrameLoop, FrameTimes, HeadlessDevice, Mark, Output};
use crate::advice::Setting;
use crate::geom::Camera;
use crate::gpu::{Buffer, Device, Frame, Image, Usage};
#[cfg(test)]
use crate::objects::Batch;
use crate::objects::{ObjectRule, Objects};
use crate::render::objects::{
    ObjectOptions, ObjectRenderer, ObjectSettings, ObjectStats, ObjectView,
};
use crate::render::{
    Capture, Environment, ErrorMeter, ErrorSpread, Line, Mesh, MeshCopy, Mesher, Renderer,
    RendererOptions, StreamStats, View, ViewSettings, ViewStats,
};
use crate::terrain::{Earth, Terrain};
use crate::{Error, Result};

const FORMAT: vk::Format = vk::Format::R8G8B8A8_UNORM;
const POLL: Duration = Duration::from_micros(300);

/// What a [`Headless`] is made with.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct HeadlessOptions {
    /// The picture's width and height.
    pub size_px: [u32; 2],
    /// Samples per pixel. Depth can be read only with one.
    pub samples: u32,
    /// As for [`Renderer::create_view`].
    pub max_patches: Option<u32>,
    /// By default nothing fades, waits for a later frame or is loaded ahead, and pictures repeat.
    pub renderer: RendererOptions,
    /// What stands on the terrain.
    pub objects: Option<ObjectScene>,
    /// The most frames that [`Headless::stream`] has in flight.
    pub(crate) in_flight: usize,
}

/// Objects, and how to stream and select them.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct ObjectScene {
    /// The objects.
    pub objects: Objects,
    /// How they stream.
    pub options: ObjectOptions,
    /// How they are selected.
    pub settings: ObjectSettings,
}

impl ObjectScene {
    /// With the default settings, and options that suit stills.
    pub fn new(objects: &Objects) -> Self {
        Self { objects: objects.clone(), options: Default::default(), settings: Default::default() }
            .still()
    }

    /// The same for stills: nothing waits for a later frame, or is loaded ahead.
    pub(crate) fn still(mut self) -> Self {
        (self.options.upload_mib_per_frame, self.options.prefetch) = (64, false);
        self
    }

    /// A renderer, and its counterpart of `view`. With no proxies, that has room for everything.
    pub(crate) fn stage(
        &self,
        device: &Device,
        view: &View,
    ) -> Result<(ObjectRenderer, ObjectView)> {
        let renderer = ObjectRenderer::new(device, &self.objects, &self.options)?;
        let max_triangles = (self.settings.rule == ObjectRule::Originals).then_some(u64::MAX);
        let mut own = renderer.create_view(view, max_triangles)?;
        own.set_settings(self.settings)?;
        Ok((renderer, own))
    }
}

impl HeadlessOptions {
    /// Those that suit stills of this size.
    pub fn new(size_px: [u32; 2]) -> Self {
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

/// The counts of one finished frame.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct FrameReport {
    /// The terrain's.
    pub stats: ViewStats,
    /// The objects'.
    pub objects: ObjectStats,
    /// Where the objects' streaming stands; [`Renderer::stats`] has the terrain's.
    pub object_streaming: StreamStats,
    pub(crate) times: FrameTimes,
}

/// A renderer and one view with a frame loop of their own, which draw pictures to memory.
///
/// ```no_run
/// use orogen::{Camera, Headless, HeadlessDevice, HeadlessOptions, Terrain};
///
/// let terrain = Terrain::open("alps.orogen")?;
/// let options = HeadlessOptions::new([1920, 1080]);
/// let mut headless = Headless::new(&HeadlessDevice::open(None)?, &terrain, &options)?;
/// headless.set_camera(Camera::look_at([0.0, 4e3, 0.0], [9e3, 2e3, 9e3], 60.0)?);
/// headless.draw_settled()?;
/// let pixels = headless.read_color()?;
/// # Ok::<(), orogen::Error>(())
/// ```
pub struct Headless {
    /// It comes first, so that dropping it waits for the GPU before anything else goes.
    frames: FrameLoop,
    pub(crate) objects: Option<(ObjectRenderer, ObjectView)>,
    pub(crate) view: View,
    pub(crate) renderer: Renderer,
    has_drawn: bool,
    /// That of the last frame or selection.
    last_camera: Camera,
    capture: Option<Capture>,
    attachments: Attachments,
    color: Image,
    context: Arc<HeadlessDevice>,
}

impl Headless {
    /// Allocates the picture, and starts to stream.
    pub fn new(
        context: &Arc<HeadlessDevice>,
        terrain: &Terrain,
        options: &HeadlessOptions,
    ) -> Result<Self> {
        if options.size_px.contains(&0) {
            return Err(Error::setting("a picture must be at least one pixel wide and high"));
        }
        let gpu = context.gpu();
        let target = Attachments::target(FORMAT, options.samples);
        let renderer = Renderer::new(&context.device, terrain, &options.renderer)?;
        let view = renderer.create_view(target, options.max_patches)?;
        Ok(Self {
            frames: FrameLoop::with_in_flight(context, options.in_flight)?,
            objects: options
                .objects
                .as_ref()
                .map(|it| it.stage(&context.device, &view))
                .transpose()?,
            last_camera: *view.camera(),
            view,
            renderer,
            has_drawn: false,
            capture: None,
            color: Image::attachment(gpu, "image", options.size_px, FORMAT, 1)?,
            attachments: Attachments::new(gpu, options.size_px, target)?,
            context: Arc::clone(context),
        })
    }

    /// The renderer, for its terrain and its statistics.
    pub fn renderer(&self) -> &Renderer {
        &self.renderer
    }

    /// The view, for its camera and its settings.
    pub fn view(&self) -> &View {
        &self.view
    }

    /// As [`View::set_settings`].
    pub fn set_settings(&mut self, settings: ViewSettings) -> Result<()> {
        self.view.set_settings(settings)
    }

    /// As [`Renderer::set_environment`].
    pub fn set_environment(&mut self, environment: Environment) -> Result<()> {
        self.renderer.set_environment(environment)
    }

    /// As [`Renderer::set_earth`].
    pub fn set_earth(&mut self, earth: Option<&Earth>) -> Result<()> {
        self.renderer.set_earth(earth)
    }

    /// As [`Renderer::set_lines`].
    pub fn set_lines(&mut self, lines: &[Line]) -> Result<()> {
        self.renderer.set_lines(lines)
    }

    pub(crate) fn size_px(&self) -> [u32; 2] {
        self.color.size
    }

    /// Sets the camera of the next frames.
    pub fn set_camera(&mut self, camera: Camera) {
        self.view.set_camera(camera, self.size_px());
    }

    /// Streams, without drawing, until the view has all that it needs. A tile that fails to load
    /// is an error.
    pub(crate) fn settle(&mut self) -> Result<()> {
        self.renderer.report_failures_again();
        self.objects.iter_mut().for_each(|(objects, _)| objects.report_failures_again());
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

    /// Has the next settled picture be that of a new renderer, without loading or lighting tiles again.
    /// It holds unless a budget is hit. Objects have a memory of their own, so they start anew.
    #[cfg(feature = "cli")]
    pub(crate) fn restart(&mut self, objects: Option<&ObjectScene>) -> Result<()> {
        self.frames.finish()?;
        self.renderer.world.restart();
        self.objects = None;
        self.objects = objects.map(|it| it.stage(&self.context.device, &self.view)).transpose()?;
        Ok(())
    }

    /// A failed load of the terrain or of the objects.
    pub(crate) fn take_load_error(&mut self) -> Option<Error> {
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
    pub(crate) fn draw(&mut self, seconds: f32) -> Result<FrameReport> {
        self.frame(seconds, true)
    }

    /// A frame that selects, but draws nothing.
    pub(crate) fn select(&mut self) -> Result<FrameReport> {
        self.frame(0.0, false)
    }

    /// Draws a frame from each camera as a game does, waiting only for a free slot.
    pub(crate) fn stream(
        &mut self,
        cameras: impl Iterator<Item = Camera>,
    ) -> Result<Vec<FrameTimes>> {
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
        let object_streaming = self.objects.as_ref().map(|(it, _)| it.stats()).unwrap_or_default();
        self.has_drawn |= draw;
        Ok(FrameReport { times, stats, objects: objects.unwrap_or_default(), object_streaming })
    }

    fn submit(&mut self, seconds: f32, draw: bool) -> Result<()> {
        let frame = self.frames.begin(seconds)?;
        self.last_camera = *self.view.camera();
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
                self.frames.mark(Mark::OBJECTS);
            }
            if draw {
                self.attachments.begin(self.frames.commands(), output, &self.view);
                self.objects.iter().for_each(|(objects, own)| objects.draw(buffer, own));
                self.renderer.draw(buffer, &self.view);
                self.renderer.draw_sky(buffer, &self.view);
                self.renderer.draw_lines(buffer, &self.view);
                self.frames.commands().end_rendering();
            }
        }
        self.frames.mark(Mark::DRAW);
        self.frames.submit(None)
    }

    /// Waits for all that the view needs, and draws it. A tile that fails to load is an error.
    pub fn draw_settled(&mut self) -> Result<FrameReport> {
        self.settle()?;
        loop {
            let report = self.draw(1.0)?;
            let next = self.frames.first_unfinished;
            if !self.view.selection.grow_if_full(next, next) {
                return Ok(report);
            }
        }
    }

    /// The last frame's sRGB pixels, top row first.
    pub fn read_color(&mut self) -> Result<Vec<[u8; 4]>> {
        self.check_drawn()?;
        read_attachment(
            &self.context,
            &mut self.frames,
            &self.color,
            ImageLayout::COLOR_ATTACHMENT_OPTIMAL,
        )
    }

    /// The last frame's distances along the view axis, top row first; infinite where nothing was
    /// drawn. The frame must not be multisampled.
    pub fn read_depth_m(&mut self) -> Result<Vec<f32>> {
        self.check_drawn()?;
        if !self.attachments.is_depth_read {
            let error = Error::setting("a multisampled frame has no depth to read");
            return Err(error.advising("draw with {}", [Setting::Samples.to(1)]));
        }
        let layout = ImageLayout::DEPTH_STENCIL_ATTACHMENT_OPTIMAL;
        let texels =
            read_attachment(&self.context, &mut self.frames, &self.attachments.depth, layout)?
                .into_iter();
        Ok(self.last_camera.view_distances_m(self.size_px(), texels.map(f32::from_ne_bytes)))
    }

    /// The proxies and the nodes' originals of the last frame or selection, in order.
    #[cfg(test)]
    pub(crate) fn read_object_batches(&mut self) -> Result<Vec<Batch>> {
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
    #[cfg(test)]
    pub(crate) fn twin_object_batches(&mut self) -> Vec<Batch> {
        let Some((objects, own)) = &mut self.objects else { return Vec::new() };
        let mut batches = objects.twin_batches(&self.renderer, &self.view, own);
        batches.sort_unstable();
        batches
    }

    /// Settles and selects, without drawing, and returns the mesh that a draw would make.
    #[cfg(test)]
    pub(crate) fn select_mesh(&mut self) -> Result<Mesh> {
        self.settle()?;
        self.select()?;
        self.read_mesh()
    }

    /// The terrain's triangles in the last frame.
    pub fn read_mesh(&mut self) -> Result<Mesh> {
        let mut whole = Mesh::default();
        self.each_batch(|_, batch| {
            whole.append(batch);
            Ok(())
        })?;
        Ok(whole)
    }

    /// The worst error of the last frame or selection, in memory that does not grow with it.
    pub(crate) fn worst_error_px(&mut self, meter: &ErrorMeter) -> Result<f64> {
        let mut worst_px = 0.0_f64;
        self.each_batch(|terrain, batch| {
            meter.worst_error_px(terrain, batch).map(|error_px| worst_px = worst_px.max(error_px))
        })?;
        Ok(worst_px)
    }

    /// Adds the error of every point of the last frame or selection to `spread`.
    pub(crate) fn add_errors(
        &mut self,
        meter: &ErrorMeter,
        spread: &mut ErrorSpread,
    ) -> Result<()> {
        self.each_batch(|terrain, batch| meter.spread(terrain, batch).map(|it| spread.merge(&it)))
    }

    fn check_drawn(&self) -> Result<()> {
        self.has_drawn.then_some(()).ok_or_else(|| Error::setting("no frame has been drawn yet"))
    }

    fn each_batch(&mut self, mut visit: impl FnMut(&Terrain, &Mesh) -> Result<()>) -> Result<()> {
        let terrain = self.renderer.terrain();
        if self.view.selection.selected.is_some_and(|it| it.mesher == Mesher::Adaptive) {
            let first_unfinished = self.frames.begin(0.0)?.first_unfinished;
            let copy = MeshCopy::record(
                self.context.gpu(),
                self.frames.commands(),
                &self.view,
                first_unfinished,
            )?;
            self.frames.submit(None)?;
            self.frames.finish()?;
            let copy = copy.map(|copy| copy.read());
            let mesh = copy.as_ref().unwrap_or(self.view.selection.adaptive_mesher.mesh());
            return visit(terrain, &Mesh::of_adaptive(mesh, terrain));
        }
        let capture = match &mut self.capture {
            Some(capture) => capture,
            none => none.insert(Capture::new(&self.context.device, terrain)?),
        };
        for batch in capture.batches(self.view.stats(self.frames.first_unfinished).patches) {
            self.frames.begin(0.0)?;
            capture.record(self.frames.commands(), &self.view, &batch)?;
            self.frames.submit(None)?;
            self.frames.finish()?;
            visit(terrain, &capture.read(terrain, &self.last_camera, &batch))?;
        }
        Ok(())
    }
}

/// The texels of an attachment of four bytes each, which is left in the layout that it had.
pub fn read_attachment(
    context: &HeadlessDevice,
    frames: &mut FrameLoop,
    image: &Image,
    layout: ImageLayout,
) -> Result<Vec<[u8; 4]>> {
    let buffer = Buffer::readback(
        context.gpu(),
        "read-back",
        4 * u64::from(image.size[0]) * u64::from(image.size[1]),
    )?;
    let (drawn, copied) = (
        Usage::ATTACHMENT.in_layout(layout),
        Usage::TRANSFER.in_layout(ImageLayout::TRANSFER_SRC_OPTIMAL),
    );
    frames.begin(0.0)?;
    let commands = frames.commands();
    commands.transition(image.raw(), drawn, copied);
    commands.copy_from_image(image, &buffer);
    commands.transition(image.raw(), copied, drawn);
    commands.barrier(Usage::TRANSFER, Usage::HOST);
    frames.submit(None)?;
    frames.finish()?;
    Ok(buffer.bytes().as_chunks().0.to_vec())
}
