//! One camera's share of the objects.

use std::sync::Arc;
use std::sync::atomic::{AtomicU32, Ordering};

use super::lists::{DRAWS, SHADOW_DRAW};
use super::store::Store;
use super::work::{ObjectDrawCounters, Work};
use super::{ObjectSettings, ObjectStats};
#[cfg(test)]
use crate::gpu::Buffer;
use crate::gpu::{Bound, Commands, Device, Inputs, Pipelines, Program, Recorder};
#[cfg(test)]
use crate::objects::Batch;
use crate::objects::{ObjectLodParams, ObjectSelector};
use crate::render::scene::Scene;
use crate::render::shaders::{self, constant};
use crate::render::shadow_map::{Aim, DrawnShadows};
use crate::render::stats::CounterRing;
use crate::render::{Shading, View};
use crate::{Error, Result};

/// The objects of one [`View`], made by [`ObjectRenderer::create_view`](crate::ObjectRenderer).
/// Drop it only when the GPU has finished the frames that used it.
pub struct ObjectView {
    settings: ObjectSettings,
    pub(super) selector: ObjectSelector,
    /// The number of the last selection; 1 before the first.
    pub(super) number: u32,
    /// The pipeline of each draw that the last selection makes.
    pub(super) chosen: [Option<Bound>; DRAWS],
    /// What this view drew to the shadow map, if every selection since has had the same casters.
    pub(super) shadows: Option<DrawnShadows>,
    /// The draws that the last selection recorded for the shadow map, and the last picture.
    pub(super) shadow_draws: u32,
    pub(super) picture_draws: AtomicU32,
    pub(super) pipelines: Pipelines,
    pub(super) counter_ring: CounterRing<ObjectDrawCounters>,
    pub(super) work: Work,
    pub(super) store: Arc<Store>,
    /// The identity of the terrain view that this one was made for.
    partner: Arc<()>,
}

impl ObjectView {
    pub(super) fn new(
        device: &Device,
        store: &Arc<Store>,
        view: &View,
        max_triangles: Option<u64>,
    ) -> Result<Self> {
        Ok(Self {
            settings: ObjectSettings::default(),
            selector: ObjectSelector::default(),
            number: 1,
            chosen: [None; DRAWS],
            shadows: None,
            shadow_draws: 0,
            picture_draws: AtomicU32::new(0),
            pipelines: device.pipelines(),
            counter_ring: CounterRing::new(device.gpu())?,
            work: Work::new(device.gpu(), store, max_triangles)?,
            store: Arc::clone(store),
            partner: Arc::clone(&view.identity),
        })
    }

    /// Changes how this view selects objects.
    pub fn set_settings(&mut self, settings: ObjectSettings) -> Result<()> {
        settings.rule.check()?;
        if settings.shadow_range_m != 0.0 && !(1e-3..=1e6).contains(&settings.shadow_range_m) {
            return Err(Error::setting("the objects' shadow range must be 0, or 0.001 to 1e6 m"));
        }
        self.settings = settings;
        Ok(())
    }

    /// The current settings.
    pub fn settings(&self) -> &ObjectSettings {
        &self.settings
    }

    /// The counts of the newest selection in a frame numbered below `first_unfinished`.
    pub fn stats(&self, first_unfinished: u64) -> ObjectStats {
        let Some(totals) = self.counter_ring.latest(first_unfinished) else {
            return ObjectStats::default();
        };
        ObjectStats {
            originals: totals.originals,
            proxies: totals.proxies,
            triangles: (0..SHADOW_DRAW).map(|draw| totals.triangles(draw)).sum(),
            shadow_triangles: totals.triangles(SHADOW_DRAW),
            vertices: (0..DRAWS).map(|draw| totals.shaded_vertices(draw)).sum(),
            draw_calls: self.shadow_draws + self.picture_draws.load(Ordering::Relaxed),
            limit_hit: totals.limit_hit != 0,
        }
    }

    /// Records a copy of the finished last selection's batches, into a new buffer for the CPU.
    #[cfg(test)]
    pub(crate) fn copy_batches(
        &self,
        gpu: &Arc<crate::gpu::Gpu>,
        commands: Commands<'_>,
        first_unfinished: u64,
    ) -> Result<Buffer> {
        let count = self.counter_ring.latest(first_unfinished).map_or(0, |totals| totals.batches);
        let buffer =
            Buffer::readback(gpu, "batches", u64::from(count) * size_of::<Batch>() as u64)?;
        commands.copy(self.work.state.at(self.work.batches_offset()), buffer.at(0), buffer.size);
        Ok(buffer)
    }

    pub(super) fn belongs_to(&self, store: &Arc<Store>, view: &View) -> bool {
        Arc::ptr_eq(&self.store, store) && Arc::ptr_eq(&self.partner, &view.identity)
    }

    /// What a selection goes by, and where its shadow map lies if it has one.
    pub(super) fn params(
        &self,
        view: &View,
        scene: &Scene<'_>,
        lifts_m: [f32; 2],
    ) -> (ObjectLodParams, Option<Aim>) {
        let (camera, ObjectSettings { rule, shadow_range_m }) =
            (&view.selection.camera, self.settings);
        let to_sun = scene.to_sun(camera.eye, true);
        let has_shadows = matches!(view.settings().shading, Shading::Lit | Shading::Shadow)
            && to_sun.y > 0.0
            && shadow_range_m > 0.0;
        let aim = has_shadows.then(|| view.pass.object_shadows.aim(camera, to_sun, shadow_range_m));
        let (focal_px, size_px) = (view.selection.detail().focal_px, view.selection.size_px);
        let params = ObjectLodParams::new(
            rule,
            [view.selection.lod_eye(), camera.eye],
            [focal_px, focal_px / f64::from(size_px[1])],
            view.settings().culling.then(|| camera.frustum(size_px, 1.0)),
            aim.map(|aim| aim.about(camera.eye)),
        );
        (ObjectLodParams { lifts_m, bend: scene.bend(camera.eye), ..params }, aim)
    }

    pub(super) fn make_pipelines(&mut self, view: &View, scene: &Scene<'_>) -> Result<()> {
        for moment in scene.moments() {
            let mut inputs = view.pass.specialise(view.selection.inputs.clone(), scene, moment);
            for draw in (0..DRAWS).filter(|&draw| self.work.lists.lengths[draw] > 0) {
                let state = super::draw::state(
                    self.store.objects.directory(),
                    &view.pass,
                    draw,
                    &mut inputs,
                );
                self.pipelines.prepare(Program::Graphics(state), &inputs)?;
            }
            for has_leaks in [false, true] {
                inputs.constant(constant::HAS_LEAKS, has_leaks);
                for shader in [
                    shaders::OBJECT_TRAVERSE_COMP,
                    shaders::OBJECT_EXPAND_COMP,
                    shaders::OBJECT_INDEX_COMP,
                ] {
                    self.pipelines.prepare(Program::Compute(shader), &inputs)?;
                }
            }
        }
        Ok(())
    }

    /// Chooses the pipelines of the next draws, and returns what the selection's passes take.
    pub(super) fn prepare(
        &mut self,
        recorder: &mut Recorder<'_>,
        view: &View,
        draws_shadows: bool,
    ) -> Result<Inputs> {
        let mut inputs = view.pass.inputs.clone();
        self.work.offer(&mut inputs, &self.store);
        self.chosen = [None; DRAWS];
        for draw in (0..DRAWS).filter(|&draw| draw != SHADOW_DRAW || draws_shadows) {
            if self.work.lists.lengths[draw] > 0 {
                let state = super::draw::state(
                    self.store.objects.directory(),
                    &view.pass,
                    draw,
                    &mut inputs,
                );
                self.chosen[draw] = Some(self.pipelines.graphics(recorder, state, &inputs)?);
            }
        }
        Ok(inputs)
    }

    /// The most clusters that each chosen draw may write indices for. A wireframe needs every
    /// triangle to have corners of its own.
    pub(super) fn indexed_lengths(&self, wireframe: bool) -> [u32; DRAWS] {
        std::array::from_fn(|draw| {
            let shares = self.chosen[draw].is_some() && (draw == SHADOW_DRAW || !wireframe);
            if shares { self.work.lists.indexed_lengths[draw] } else { 0 }
        })
    }

    pub(super) fn draw(&self, commands: Commands<'_>, draw: usize) {
        if let Some(pipeline) = &self.chosen[draw] {
            self.work.draw(commands, pipeline, draw);
        }
    }
}
