//! The objects' part of a frame, and the barriers within it.

use std::sync::Arc;
use std::sync::atomic::Ordering;

use super::lists::SHADOW_DRAW;
use super::store::Store;
use super::work::ObjectFrame;
use super::{ObjectOptions, ObjectView};
use crate::gpu::{Device, Frame, Recorder, Staging, Usage};
#[cfg(test)]
use crate::objects::Batch;
use crate::objects::{
    ObjectLodParams, ObjectRule, ObjectStreamer, Objects, Streaming, Upload, split_point,
};
use crate::render::renderer::commands;
use crate::render::shadow_map::Casters;
use crate::render::{Renderer, Selection, StreamStats, View};
use crate::{Error, Result};

/// A mark has 31 bits for the number of its selection.
const LAST_NUMBER: u32 = u32::MAX >> 1;

/// Streams [`Objects`] and draws them on a [`Renderer`]'s terrain, in at most four indirect draws.
///
/// Each frame, call [`update`](Self::update) once, then [`select`](Self::select) for each view
/// after the terrain's own, and [`draw`](Self::draw) inside the rendering scope. The safety
/// contract is that of [`Renderer`].
pub struct ObjectRenderer {
    streamer: ObjectStreamer,
    demands: Vec<ObjectLodParams>,
    /// `None` until the first update.
    frame: Option<Frame>,
    /// Rises whenever what the nodes can show changes.
    states_version: u64,
    staging: Staging,
    store: Arc<Store>,
    device: Device,
}

impl ObjectRenderer {
    /// Allocates the objects' memory, reads the coarsest proxy and starts the loader threads.
    pub fn new(device: &Device, objects: &Objects, options: &ObjectOptions) -> Result<Self> {
        let gpu = device.gpu();
        let store = Store::new(gpu, objects, options)?;
        let streaming = Streaming {
            capacity: store.capacity,
            everything: options.resident,
            prefetch: options.prefetch,
            bytes_per_frame: u64::from(options.upload_mib_per_frame.max(1)) << 20,
        };
        Ok(Self {
            streamer: ObjectStreamer::new(objects, streaming)?,
            demands: Vec::new(),
            frame: None,
            states_version: 0,
            staging: Staging::new(gpu),
            store: Arc::new(store),
            device: device.clone(),
        })
    }

    /// Makes the objects' counterpart of `view`. By default each of its draws has room for 16
    /// million triangles. Whatever `max_triangles` asks, the picture's draws together get at most
    /// 100 million, to keep a frame within a GPU's watchdog. What does not fit is left out, and
    /// reported.
    pub fn create_view(&self, view: &View, max_triangles: Option<u64>) -> Result<ObjectView> {
        if view.pass.target.colors().count() != 1 {
            return Err(Error::setting("objects need a view with one colour attachment"));
        }
        view.pass.object_shadows.has_objects.store(true, std::sync::atomic::Ordering::Relaxed);
        ObjectView::new(&self.device, &self.store, view, max_triangles)
    }

    /// As [`Renderer::prepare`], which must come after [`create_view`](Self::create_view) too.
    pub fn prepare(&self, renderer: &Renderer, view: &View, own: &mut ObjectView) -> Result<()> {
        renderer.check_view(view)?;
        own.make_pipelines(view, &renderer.world.scene(&view.selection))
    }

    pub(crate) fn report_failures_again(&mut self) {
        self.streamer.report_failures_again();
    }

    /// Where streaming stands. Meshes and textures count as tiles.
    pub fn stats(&self) -> StreamStats {
        StreamStats {
            resident_mib: self.streamer.resident_bytes() as f64 / f64::from(1 << 20),
            pending_tiles: self.streamer.pending().parts,
            settled: self.streamer.pending().needed == 0,
            idle: self.streamer.pending().parts == 0,
            budget_limit_hit: self.streamer.budget_hit(),
        }
    }

    /// The first mesh or texture that failed to load since the last call. A coarser proxy stays
    /// in its place, and it is tried again at growing intervals without being reported again.
    pub fn take_load_error(&mut self) -> Option<Error> {
        self.streamer.take_error()
    }

    /// Asks for what `views` need, and records the upload of what has arrived.
    ///
    /// # Safety
    ///
    /// See [`Renderer`]. No rendering scope is open.
    pub unsafe fn update(
        &mut self,
        command_buffer: u64,
        frame: Frame,
        renderer: &Renderer,
        views: &[(&View, &ObjectView)],
    ) -> Result<()> {
        frame.check_after(self.frame)?;
        let Self { device, store, staging, demands, states_version, .. } = self;
        // SAFETY: the caller vouches for the command buffer.
        let commands = unsafe { commands(device, command_buffer) };
        staging.begin(&frame);
        demands.clear();
        let lifts_m = self.streamer.lifts_m();
        demands.extend(views.iter().map(|(view, own)| {
            own.params(view, &renderer.world.scene(&view.selection), lifts_m).0
        }));
        self.streamer.follow_edits(renderer.terrain());
        let recorder = &mut Recorder::new(commands, staging);
        if self.frame.replace(frame).is_none() {
            store.initialise(recorder)?;
        }
        self.streamer.update(frame.seconds, demands, &mut |upload| {
            let shows = matches!(
                upload,
                Upload::States { states: [_, ..], .. } | Upload::Part { has_moved: true, .. }
            );
            *states_version += u64::from(shows);
            store.follow(recorder, upload)
        })
    }

    /// Records the selection of a view's objects, and draws their shadow map unless it would come
    /// out the same. It may change the viewport and the scissor.
    ///
    /// # Safety
    ///
    /// See [`Renderer`]. No rendering scope is open. `own` was made for `view`, which `renderer`
    /// has selected in this frame.
    pub unsafe fn select(
        &mut self,
        command_buffer: u64,
        renderer: &Renderer,
        view: &View,
        own: &mut ObjectView,
    ) -> Result<()> {
        let frame = self.frame.filter(|_| own.belongs_to(&self.store, view));
        let Some((frame, selected)) = frame.zip(view.selection.selected) else {
            let needs = "an update, the terrain's selection, and the views that were made together";
            return Err(Error::setting(format!("selecting objects needs {needs}")));
        };
        // SAFETY: the caller vouches for the command buffer.
        let commands = unsafe { commands(&self.device, command_buffer) };
        let (params, aim) =
            own.params(view, &renderer.world.scene(&view.selection), self.streamer.lifts_m());
        let on_cpu = selected.selection != Selection::Gpu;
        let starts_over = own.number == 1 || own.number == LAST_NUMBER;
        let casters = aim.map(|_| Casters { params, on_cpu, states_version: self.states_version });
        let keeps_shadows = view.settings().reuse_selection
            && !starts_over
            && own
                .shadows
                .is_some_and(|drawn| view.pass.object_shadows.still_holds(drawn, casters));
        if !keeps_shadows {
            own.shadows = None;
        }
        let new_casters = casters.filter(|_| !keeps_shadows);
        let recorder = &mut Recorder::new(commands, &mut self.staging);
        let inputs = own.prepare(recorder, view, new_casters.is_some())?;

        commands.barrier(Usage::TRANSFER | Usage::COMPUTE | Usage::DRAW, Usage::TRANSFER);
        if starts_over {
            (own.number, own.selector) = (1, Default::default());
            commands.clear_buffer(&own.work.state);
            own.work.lists.initialise(recorder);
            commands.barrier(Usage::TRANSFER, Usage::TRANSFER);
        }
        own.number += 1;
        let directory = self.store.objects.directory();
        if on_cpu {
            own.selector.select(directory, self.streamer.states(), &params, own.number);
        }
        let block = ObjectFrame {
            params,
            eye: split_point(view.pass.camera.eye),
            list_starts: own.work.lists.starts,
            list_lengths: own.work.lists.lengths,
            indexed_starts: own.work.lists.indexed_starts,
            indexed_lengths: own.indexed_lengths(view.settings().wireframe),
            number: own.number,
            node_count: directory.nodes.len() as u32,
            page_columns_log2: self.store.pages.slots.columns_log2,
            use_horizon: (selected.occlusion.is_some()
                && own.settings().rule != ObjectRule::Originals)
                .into(),
        };
        own.work.reset(
            recorder,
            block,
            on_cpu.then(|| own.selector.batches()),
            own.chosen.map(|pipeline| pipeline.is_some()),
        )?;
        aim.inspect(|aim| view.pass.object_shadows.upload(commands, aim, view.pass.camera.eye));

        recorder.finish_uploads();
        commands.barrier(Usage::TRANSFER | Usage::COMPUTE, Usage::COMPUTE | Usage::DRAW);
        if !on_cpu {
            own.work.record_traversal(recorder, &mut own.pipelines, &inputs)?;
        }
        own.work.record_expansion(recorder, &mut own.pipelines, &inputs)?;
        commands.barrier(Usage::COMPUTE, Usage::DRAW | Usage::TRANSFER);
        own.counter_ring.record(commands, &own.work.state, &frame);
        commands.barrier(Usage::TRANSFER, Usage::HOST);
        own.shadow_draws = commands.count_draws(|commands| {
            if let Some(casters) = new_casters {
                let draw = || own.draw(commands, SHADOW_DRAW);
                own.shadows = Some(view.pass.object_shadows.record(commands, casters, draw));
            }
        });
        Ok(())
    }

    /// What the CPU would have chosen in place of the GPU's last selection. It must have
    /// followed each one before that too.
    #[cfg(test)]
    pub(crate) fn twin_batches(
        &self,
        renderer: &Renderer,
        view: &View,
        own: &mut ObjectView,
    ) -> Vec<Batch> {
        let (params, _) =
            own.params(view, &renderer.world.scene(&view.selection), self.streamer.lifts_m());
        own.selector.select(
            self.store.objects.directory(),
            self.streamer.states(),
            &params,
            own.number,
        );
        own.selector.batches().to_vec()
    }

    /// Records the objects' draws, as the last [`select`](Self::select) left them. Drawing them
    /// before the terrain saves shading the ground behind them.
    ///
    /// # Safety
    ///
    /// As for [`Renderer::draw`]. The [`View`] that `own` was made for is alive.
    pub unsafe fn draw(&self, command_buffer: u64, own: &ObjectView) {
        // SAFETY: the caller vouches for the command buffer.
        let commands = unsafe { commands(&self.device, command_buffer) };
        let draws = commands
            .count_draws(|commands| (0..SHADOW_DRAW).for_each(|draw| own.draw(commands, draw)));
        own.picture_draws.store(draws, Ordering::Relaxed);
    }
}
