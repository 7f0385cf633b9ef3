//! The public face of the renderer.

use std::sync::Arc;

use ash::vk::{self, Handle};
use parking_lot::Mutex;

use super::draw_pass::DrawPass;
use super::selection::MeshSelection;
use super::view::unselected;
use super::world::World;
use super::{
    Environment, Line, Quality, RendererOptions, Stage, StreamStats, View, frame, shaders,
};
use crate::gpu::{Commands, Device, Frame, Program, Recorder, Staging, Target};
use crate::terrain::{Earth, Terrain};
use crate::{Error, Result};

/// Streams one terrain and draws it into the host's command buffers. It only records: it takes no
/// queue, and never submits, waits or presents.
///
/// Each frame, call [`update`](Self::update) once, then [`select`](Self::select) for each view,
/// both outside a rendering scope, and [`draw`](Self::draw) inside one.
///
/// ```no_run
/// # use orogen::{Camera, Device, Frame, Renderer, RendererOptions, Target, Terrain};
/// # fn host(device: &Device, target: Target, commands: u64, frame: Frame) -> orogen::Result<()> {
/// let terrain = Terrain::open("alps.orogen")?;
/// let mut renderer = Renderer::new(device, &terrain, &RendererOptions::default())?;
/// let mut view = renderer.create_view(target, None)?;
///
/// view.set_camera(Camera::look_at([0.0, 4e3, 0.0], [9e3, 2e3, 9e3], 60.0)?, [1920, 1080]);
/// unsafe {
///     renderer.update(commands, frame, &[&view])?;
///     renderer.select(commands, &mut view)?;
///     // vkCmdBeginRendering, then the viewport and the scissor.
///     renderer.draw(commands, &view);
///     renderer.draw_sky(commands, &view);
/// }
/// # Ok(())
/// # }
/// ```
///
/// # Safety of the recording calls
///
/// - `command_buffer` is a `VkCommandBuffer` of the device, in the recording state, for a queue
///   with graphics and compute.
/// - Everything recorded is submitted once, to one queue, in the order of recording. After an
///   error, submit what was recorded or drop the renderer.
/// - [`Frame`] tells the truth about which frames have finished.
/// - The renderer and its views are dropped only after the frames that used them have finished.
///
/// Dropping it waits for the reads of tiles that have begun, and ends its loader threads.
pub struct Renderer {
    pub(crate) world: World,
    /// `None` until the first update.
    frame: Option<Frame>,
    pub(crate) staging: Staging,
    failed_draw: Mutex<Option<Error>>,
    /// Its views hold this too.
    identity: Arc<()>,
    device: Device,
}

impl Renderer {
    /// Allocates the tile atlas, reads the coarsest tile and starts the loader threads.
    pub fn new(device: &Device, terrain: &Terrain, options: &RendererOptions) -> Result<Self> {
        Ok(Self {
            world: World::new(device, terrain, options)?,
            frame: None,
            staging: Staging::new(device.gpu()),
            failed_draw: Mutex::default(),
            identity: Arc::default(),
            device: device.clone(),
        })
    }

    /// Makes a view that draws into attachments like `target`. `max_patches` is the capacity of
    /// the grid mesher, and chooses it unless the settings name the other. By default it holds any
    /// ordinary view at 4K; a full buffer makes the terrain coarser, never open.
    pub fn create_view(&self, target: Target, max_patches: Option<u32>) -> Result<View> {
        let (pass, inputs) = (DrawPass::new(&self.device, target)?, self.world.inputs.clone());
        let selection = MeshSelection::new(&self.device, self.terrain(), inputs, max_patches)?;
        Ok(View::new(selection, pass, &self.identity))
    }

    /// Compiles every pipeline that frames of this view can need while only the camera's place and the sun
    /// change, so that none of them does. Call it once the view has its settings and a camera of the
    /// right kind, and again after changing those or the environment, or after the first hole is cut.
    pub fn prepare(&mut self, view: &mut View) -> Result<()> {
        self.check_view(view)?;
        let World { pipelines, inputs, .. } = &mut self.world;
        pipelines.prepare(Program::Compute(shaders::LIGHT_COMP), inputs)?;
        self.world.refresh(&mut view.selection.inputs);
        view.selection.specialise(self.world.earth.as_ref());
        view.selection.make_pipelines()?;
        view.pass.make_pipelines(&view.selection.inputs, &self.world.scene(&view.selection))
    }

    pub(super) fn check_view(&self, view: &View) -> Result<()> {
        match Arc::ptr_eq(&view.renderer, &self.identity) {
            true => Ok(()),
            false => Err(Error::setting(
                "the view belongs to another renderer; use the one that made it",
            )),
        }
    }

    /// The terrain as it is drawn, with the current exaggeration.
    pub fn terrain(&self) -> &Terrain {
        &self.world.terrain
    }

    /// Changes the factor on the terrain's stored heights. Nothing is loaded again.
    pub fn set_exaggeration(&mut self, factor: f64) -> Result<()> {
        self.world.terrain = self.terrain().exaggerated(factor)?;
        self.world.aim_light();
        Ok(())
    }

    /// The current sun, air and water.
    pub fn environment(&self) -> &Environment {
        &self.world.environment
    }

    /// Changes sun, air and water. Shadows follow a moved sun over the next few frames.
    pub fn set_environment(&mut self, environment: Environment) -> Result<()> {
        environment.check()?;
        self.world.environment = environment;
        self.world.aim_light();
        Ok(())
    }

    /// The Earth that the terrain is drawn on, if any.
    pub fn earth(&self) -> Option<&Earth> {
        self.world.earth.as_ref()
    }

    /// Has the terrain drawn curved, or with `None` flat again. An orthographic view is a map, which stays
    /// flat and takes only its shadows from the Earth.
    pub fn set_earth(&mut self, earth: Option<&Earth>) -> Result<()> {
        earth.iter().try_for_each(|it| it.check(self.terrain()))?;
        self.world.set_earth(earth);
        Ok(())
    }

    /// Replaces the lines that [`draw_lines`](Self::draw_lines) draws, from the next update on. They follow
    /// edits and exaggeration. The most is 2²¹ points on the terrain.
    pub fn set_lines(&mut self, lines: &[Line]) -> Result<()> {
        self.world.lines.set(&self.world.terrain, lines)
    }

    /// Where streaming stands.
    pub fn stats(&self) -> StreamStats {
        self.world.stats()
    }

    /// The first tile that failed to load since the last call. The ground there stays coarser,
    /// and the tile is tried again at growing intervals without being reported again.
    pub fn take_load_error(&mut self) -> Option<Error> {
        self.world
            .streamer
            .take_error()
            .or_else(|| self.world.drape.as_mut()?.streamer.take_error())
    }

    /// Has each tile that has failed reported once more, if it fails again.
    pub(crate) fn report_failures_again(&mut self) {
        self.world.streamer.report_failures_again();
        self.world.drape.iter_mut().for_each(|it| it.streamer.report_failures_again());
    }

    /// Asks for the tiles that `views` need, and records the upload of those that have arrived
    /// and the lighting of those that lack it.
    ///
    /// # Safety
    ///
    /// See [`Renderer`]. No rendering scope is open.
    pub unsafe fn update(
        &mut self,
        command_buffer: u64,
        frame: Frame,
        views: &[&View],
    ) -> Result<()> {
        // SAFETY: the contract is the same.
        unsafe { self.update_in_passes(command_buffer, frame, views, |_| {}) }
    }

    /// As [`update`](Self::update), calling `after` when a pass has been recorded, so that the
    /// host can write a timestamp. Passes that a frame does not need are left out.
    ///
    /// # Safety
    ///
    /// See [`Renderer`]. No rendering scope is open.
    pub unsafe fn update_in_passes(
        &mut self,
        command_buffer: u64,
        frame: Frame,
        views: &[&View],
        mut after: impl FnMut(Stage),
    ) -> Result<()> {
        self.failed_draw.get_mut().take().map_or(Ok(()), Err)?;
        views.iter().try_for_each(|view| self.check_view(view))?;
        frame.check_after(self.frame)?;
        // SAFETY: the caller vouches for the command buffer.
        let commands = unsafe { commands(&self.device, command_buffer) };
        self.staging.begin(&frame);
        let is_first = self.frame.replace(frame).is_none();
        let recorder = &mut Recorder::new(commands, &mut self.staging);
        frame::update(recorder, &mut self.world, views, frame.seconds, is_first, &mut after)
    }

    /// Records the selection of a view's mesh, and all else that its draw needs.
    ///
    /// # Safety
    ///
    /// See [`Renderer`]. No rendering scope is open.
    pub unsafe fn select(&mut self, command_buffer: u64, view: &mut View) -> Result<()> {
        // SAFETY: the contract is the same.
        unsafe { self.select_in_passes(command_buffer, view, |_| {}) }
    }

    /// As [`select`](Self::select), calling `after` when a pass has been recorded.
    ///
    /// # Safety
    ///
    /// See [`Renderer`]. No rendering scope is open.
    pub unsafe fn select_in_passes(
        &mut self,
        command_buffer: u64,
        view: &mut View,
        mut after: impl FnMut(Stage),
    ) -> Result<()> {
        self.check_view(view)?;
        let frame = self.frame.ok_or_else(|| Error::setting("select needs an update first"))?;
        // SAFETY: the caller vouches for the command buffer.
        let commands = unsafe { commands(&self.device, command_buffer) };
        let recorder = &mut Recorder::new(commands, &mut self.staging);
        frame::select(recorder, &mut self.world, &mut view.selection, &frame, &mut after)?;
        frame::prepare(
            recorder,
            &mut self.world,
            &view.selection,
            &mut view.pass,
            &frame,
            &mut after,
        )
    }

    /// Records the terrain's draw, as the last [`select`](Self::select) left it. The host sets the
    /// viewport and scissor; this changes the bound pipeline, descriptor sets and buffers. A view that
    /// cannot be drawn is left out, and the next [`update`](Self::update) fails with the cause.
    ///
    /// # Safety
    ///
    /// See [`Renderer`]. A rendering scope or a subpass is open whose attachments match the view's
    /// [`Target`].
    pub unsafe fn draw(&self, command_buffer: u64, view: &View) {
        // SAFETY: the contract is the same.
        if let Err(error) = unsafe { self.try_draw(command_buffer, view) } {
            *self.failed_draw.lock() = Some(error);
        }
    }

    /// As [`draw`](Self::draw), but it fails at once.
    ///
    /// # Safety
    ///
    /// As for [`draw`](Self::draw).
    pub unsafe fn try_draw(&self, command_buffer: u64, view: &View) -> Result<()> {
        self.check_view(view)?;
        view.pass.terrain.and(view.selection.selected).ok_or_else(unselected)?;
        // SAFETY: the caller vouches for the command buffer.
        let commands = unsafe { commands(&self.device, command_buffer) };
        view.pass.draw(commands, &view.selection);
        Ok(())
    }

    /// Records the sky wherever depth is still clear, so it is cheapest after all that is opaque.
    /// Only [`Shading::Lit`](crate::Shading::Lit) has a sky, and only in a target of one colour.
    ///
    /// # Safety
    ///
    /// As for [`draw`](Self::draw).
    pub unsafe fn draw_sky(&self, command_buffer: u64, view: &View) {
        // SAFETY: the caller vouches for the command buffer.
        let commands = unsafe { commands(&self.device, command_buffer) };
        match self.check_view(view) {
            Ok(()) => view.pass.draw_sky(commands),
            Err(error) => *self.failed_draw.lock() = Some(error),
        }
    }

    /// Records the lines, after the sky. They are blended into a target of one colour, and write no depth.
    ///
    /// # Safety
    ///
    /// As for [`draw`](Self::draw).
    pub unsafe fn draw_lines(&self, command_buffer: u64, view: &View) {
        // SAFETY: the caller vouches for the command buffer.
        let commands = unsafe { commands(&self.device, command_buffer) };
        match self.check_view(view) {
            Ok(()) => view.pass.draw_lines(commands),
            Err(error) => *self.failed_draw.lock() = Some(error),
        }
    }

    /// The quality in use, with the device's default filled in.
    pub fn quality(&self) -> Quality {
        self.world.quality()
    }
}

/// # Safety
///
/// See [`Renderer`].
pub(super) unsafe fn commands(device: &Device, command_buffer: u64) -> Commands<'_> {
    // SAFETY: the caller vouches for the command buffer.
    unsafe { Commands::new(device.gpu(), vk::CommandBuffer::from_raw(command_buffer)) }
}
