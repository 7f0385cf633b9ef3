//! The order of a frame, and the barriers within it.

use std::sync::Arc;
use std::sync::atomic::Ordering;

use ash::vk::{
    Handle, {self},
};
use bytemuck::Zeroable;

use super::atlas::Atlas;
use super::atmosphere::{Daylight, SKY_SIZE};
use super::demand::ViewDemand;
use super::drape::DrapeStream;
use super::environment::EnvironmentParams;
use super::passes::light::LightPass;
use super::passes::occlusion::Occlusion;
use super::uniforms::{
    Projection, {self},
};
use super::view::Selected;
use super::{
    Environment, GroundColors, Quality, RendererOptions, Selection, Shading, Stage, StreamStats,
    View,
};
use crate::gpu::{Commands, Device, Frame, Gpu, Staging, Target, Usage};
use crate::lod::Selector;
use crate::stream::{Event, Payload, StreamOptions, Streamer, Want};
use crate::terrain::Terrain;
use crate::{Error, Result};

const DEFAULT_BUDGET_BYTES: u64 = 512 << 20;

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
pub struct Renderer {
    terrain: Terrain,
    environment: Environment,
    streamer: Streamer,
    surface: GroundColors,
    drape: Option<DrapeStream>,
    demands: Vec<ViewDemand>,
    light: LightPass,
    /// The sun's elevation that the sky table holds, and the light that goes with it.
    daylight: Option<(f64, Daylight)>,
    any_view_is_lit: bool,
    /// `None` until the first update.
    frame: Option<Frame>,
    staging: Staging,
    atlas: Arc<Atlas>,
    gpu: Arc<Gpu>,
}

impl Renderer {
    /// Allocates the tile atlas, reads the coarsest tile and starts the loader threads.
    pub fn new(device: &Device, terrain: &Terrain, options: &RendererOptions) -> Result<Self> {
        let RendererOptions {
            memory_budget_mib, uploads_per_frame, fade_seconds, prefetch, ..
        } = *options;
        let mut surface = options.ground_colors.clone();
        surface.drape = surface.drape.or_else(|| terrain.drape().cloned());
        let gpu = Arc::clone(&device.0);
        let default_bytes = DEFAULT_BUDGET_BYTES.min(gpu.local_bytes / 4);
        let budget_bytes = memory_budget_mib.map_or(default_bytes, |mib| u64::from(mib) << 20);
        let atlas = Atlas::new(&gpu, terrain.description(), &surface, budget_bytes)?;
        let stream = |slots: u32| StreamOptions {
            slots: slots as usize,
            uploads_per_frame,
            fade_seconds,
            prefetch,
            in_order: options.repeatable,
        };
        let drape = |drape| DrapeStream::new(drape, terrain, stream(atlas.drape.slots.count));
        let source = terrain.clone();
        let load = move |tile| Payload::load(&source, tile);
        Ok(Self {
            terrain: terrain.clone(),
            environment: Environment::default(),
            streamer: Streamer::new(*terrain.layout(), load, stream(atlas.slots.count))?,
            drape: surface.drape.as_ref().map(drape).transpose()?,
            surface,
            demands: Vec::new(),
            light: LightPass::new(atlas.slots.count, uploads_per_frame),
            daylight: None,
            any_view_is_lit: false,
            frame: None,
            staging: Staging::new(&gpu),
            atlas: Arc::new(atlas),
            gpu,
        })
    }

    /// Makes a view that draws into attachments like `target`. By default its patch buffer holds
    /// any ordinary view at 4K; a full one makes the terrain coarser, never open.
    pub fn create_view(&self, target: Target, max_patches: Option<u32>) -> Result<View> {
        View::new(&self.gpu, (&self.terrain, &self.atlas), target, max_patches)
    }

    /// The terrain as it is drawn, with the current exaggeration.
    pub fn terrain(&self) -> &Terrain {
        &self.terrain
    }

    /// Changes the factor on the terrain's stored heights. Nothing is loaded again.
    pub fn set_exaggeration(&mut self, factor: f64) -> Result<()> {
        self.terrain = self.terrain.exaggerated(factor)?;
        self.aim_light();
        Ok(())
    }

    /// The current sun, air and water.
    pub fn environment(&self) -> &Environment {
        &self.environment
    }

    /// Changes sun, air and water. Shadows follow a moved sun over the next few frames.
    pub fn set_environment(&mut self, environment: Environment) -> Result<()> {
        environment.check()?;
        self.environment = environment;
        self.aim_light();
        Ok(())
    }

    /// Where streaming stands.
    pub fn stats(&self) -> StreamStats {
        let mut stats = StreamStats::of(&self.streamer, self.atlas.slots.bytes_each);
        let is_lighting = self.any_view_is_lit && self.light.queue.has_work();
        stats.settled &= !is_lighting;
        stats.idle &= !is_lighting;
        let colours = |drape: &DrapeStream| {
            StreamStats::of(&drape.streamer, self.atlas.drape.slots.bytes_each)
        };
        self.drape.as_ref().map(colours).map_or(stats, |colours| stats.and(colours))
    }

    /// The first tile that failed to load since the last call. The ground there stays coarser,
    /// and the tile is tried again at growing intervals without being reported again.
    pub fn take_load_error(&mut self) -> Option<Error> {
        self.streamer.take_error().or_else(|| self.drape.as_mut()?.streamer.take_error())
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
        self.aim_light();
        let demand_changed = self.refresh_demands(views) || self.frame.is_none();
        let Self { gpu, terrain, atlas, staging, light, demands, .. } = self;
        // SAFETY: the caller vouches for the command buffer.
        let commands = unsafe { Commands::new(gpu, vk::CommandBuffer::from_raw(command_buffer)) };
        staging.begin(&frame);
        if self.frame.replace(frame).is_none() {
            atlas.initialise(commands);
            atlas.surface.upload(commands, staging, &self.surface)?;
        }
        if let Some(drape) = &mut self.drape {
            drape.update(
                (commands, staging, &atlas.drape),
                (terrain, demands, demand_changed),
                frame.seconds,
            )?;
        }
        let demand = |tile, above: &_| {
            Want::strongest(demands.iter().map(|demand| demand.want(terrain, tile, above)))
        };
        let mut uploading = false;
        let mut follow = |event: Event<'_>| {
            if !std::mem::replace(&mut uploading, true) {
                atlas.open(commands);
            }
            atlas.follow(commands, staging, &light.follow(event))
        };
        let outcome = self.streamer.update(frame.seconds, &demand, demand_changed, &mut follow);
        if uploading {
            atlas.close(commands);
        }
        outcome?;
        after(Stage::Upload);

        light.queue.begin_frame(demand_changed);
        light.queue.outdate_neighbours(self.streamer.resident());
        if self.any_view_is_lit {
            light.queue.refresh(|tile, extent| {
                demands.iter().any(|demand| demand.shades(terrain, tile, extent))
            });
            light.record(gpu, commands, staging, atlas, self.streamer.resident())?;
            after(Stage::Light);
        }
        Ok(())
    }

    /// Records the selection of a view's patches, and all else that its draw needs.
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
        let Some(frame) = self.frame.filter(|_| Arc::ptr_eq(&view.atlas, &self.atlas)) else {
            return Err(Error::setting(
                "select needs a view of this renderer, and an update first",
            ));
        };
        let gpu = Arc::clone(&self.gpu);
        // SAFETY: the caller vouches for the command buffer.
        let commands = unsafe { Commands::new(&gpu, vk::CommandBuffer::from_raw(command_buffer)) };
        view.prepare(&gpu, self.quality(), &self.environment)?;
        let wanted = view.wanted_selection(&self.terrain, self.streamer.version);
        let is_new = !view.settings.reuse_selection || view.selected != Some(wanted);
        let passes =
            (is_new && wanted.selection == Selection::Gpu).then_some(wanted.occlusion.is_some());

        commands.barrier(Usage::TRANSFER | Usage::COMPUTE | Usage::DRAW, Usage::TRANSFER);
        self.upload_view(commands, view, &wanted)?;
        if let Some(use_horizon) = passes {
            view.work.reset(commands, use_horizon);
        } else if is_new {
            let select = match wanted.selection {
                Selection::CpuThreads => Selector::select_on_all_threads,
                _ => Selector::select,
            };
            select(&mut view.selector, &wanted.params, self.streamer.resident());
            let patches = view.selector.patches();
            commands.copy(
                self.staging.put(patches)?,
                (&view.work.drawn, 0),
                size_of_val(patches) as u64,
            );
        }
        view.selected = Some(wanted);
        after(Stage::List);

        commands.barrier(Usage::TRANSFER | Usage::DRAW, Usage::COMPUTE | Usage::DRAW);
        if let (Some(use_horizon), Some((refine, occlusion))) = (passes, &view.compute) {
            refine.record(commands, &view.work, self.terrain.layout().root_level);
            after(Stage::Refine);
            commands.barrier(Usage::COMPUTE, Usage::COMPUTE);
            occlusion.record(commands, &view.work, use_horizon);
            after(Stage::Cull);
        }
        commands.barrier(Usage::COMPUTE, Usage::DRAW | Usage::TRANSFER);
        if passes.is_some() {
            view.counter_ring.record(commands, &view.work.state, &frame);
            commands.barrier(Usage::TRANSFER, Usage::HOST);
        }
        Ok(())
    }

    /// Records the terrain's draw, as the last [`select`](Self::select) left it. The host sets the
    /// viewport and scissor; this changes the bound pipeline, descriptor sets and buffers.
    ///
    /// # Safety
    ///
    /// See [`Renderer`]. A dynamic rendering scope is open whose attachments match the view's
    /// [`Target`].
    pub unsafe fn draw(&self, command_buffer: u64, view: &View) {
        // SAFETY: the caller vouches for the command buffer.
        let commands =
            unsafe { Commands::new(&self.gpu, vk::CommandBuffer::from_raw(command_buffer)) };
        if let Some(Selected { selection, .. }) = view.selected {
            let patches = view.selector.patches().len() as u32;
            let draws = commands.count_draws(|commands| {
                view.terrain_pass.draw(commands, &view.work, selection, patches);
            });
            view.draw_calls.store(draws, Ordering::Relaxed);
        }
    }

    /// Records the sky wherever depth is still clear, so it is cheapest after all that is opaque.
    /// Only [`Shading::Lit`] has a sky.
    ///
    /// # Safety
    ///
    /// As for [`draw`](Self::draw).
    pub unsafe fn draw_sky(&self, command_buffer: u64, view: &View) {
        // SAFETY: the caller vouches for the command buffer.
        let commands =
            unsafe { Commands::new(&self.gpu, vk::CommandBuffer::from_raw(command_buffer)) };
        if view.settings.shading == Shading::Lit {
            view.sky_pass.draw(commands);
        }
    }

    /// The quality in use, with the device's default filled in.
    pub fn quality(&self) -> Quality {
        let suited = if self.gpu.software { Quality::Medium } else { Quality::High };
        self.environment.quality.unwrap_or(suited)
    }

    /// Returns whether any view has outgrown its demand.
    fn refresh_demands(&mut self, views: &[&View]) -> bool {
        let (terrain, quality) = (&self.terrain, self.quality());
        self.any_view_is_lit = views.iter().any(|view| view.settings.shading != Shading::Plain);
        let covered = |(demand, view): (&ViewDemand, &&View)| demand.covers(view, terrain, quality);
        let changed =
            self.demands.len() != views.len() || !self.demands.iter().zip(views).all(covered);
        if changed {
            self.demands.clear();
            self.demands.extend(views.iter().map(|view| ViewDemand::new(view, terrain, quality)));
        }
        changed
    }

    fn upload_view(
        &mut self,
        commands: Commands<'_>,
        view: &mut View,
        selected: &Selected,
    ) -> Result<()> {
        let (terrain, elevation) = (&self.terrain, self.environment.sun_elevation_degrees);
        let is_lit = view.settings.shading == Shading::Lit;
        if is_lit && self.daylight.as_ref().is_none_or(|(held, _)| *held != elevation) {
            let daylight = Daylight::new(elevation.to_radians() as f32);
            let whole = [[0; 2], [SKY_SIZE as u32; 2]];
            let texels = self.staging.put(&daylight.sky)?;
            commands.open_texture(&self.atlas.sky, false);
            commands.copy_to_image(texels, &self.atlas.sky, whole, [0; 2]);
            commands.close_texture(&self.atlas.sky);
            self.daylight = Some((elevation, daylight));
        }
        let daylight = self.daylight.as_ref().filter(|_| is_lit).map(|(_, daylight)| daylight);
        let (eye, texel_distance_m) =
            (view.camera.eye, view.texel_distance_m(terrain, self.quality()));
        let mut scenery = EnvironmentParams::new(terrain, &self.environment, daylight, eye);
        self.surface.describe(terrain, eye, &mut scenery);
        if let Some(drape) = &self.drape {
            scenery.drape = drape.map(terrain, &self.atlas.drape, eye, texel_distance_m);
        }
        commands.update(&view.scenery, &[scenery]);
        let block = uniforms::View {
            params: selected.params,
            occlusion: selected.occlusion.unwrap_or(Occlusion::zeroed()),
            projection: Projection::new(
                terrain,
                &view.camera,
                view.size_px,
                texel_distance_m,
                view.settings.rule,
            ),
        };
        commands.update(&view.uniforms, &[block]);
        view.object_shadows.reset(commands);
        view.terrain_pass.upload(commands, &mut self.staging)
    }

    fn aim_light(&mut self) {
        self.light.aim(&self.terrain, &self.environment, self.quality());
    }
}
