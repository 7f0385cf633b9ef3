//! One camera's share of the objects.

use std::sync::Arc;
use std::sync::atomic::{AtomicU32, Ordering};

use ash::vk;

use super::draw::Pipelines;
use super::lists::{DRAWS, SHADOW_DRAW};
use super::shadow::{Aim, DrawnShadows};
use super::store::Store;
use super::work::{ObjectDrawCounters, Work};
use super::{ObjectSettings, ObjectStats};
#[cfg(test)]
use crate::gpu::Buffer;
use crate::gpu::{Commands, Gpu};
#[cfg(test)]
use crate::objects::Batch;
use crate::objects::{ObjectLodParams, ObjectSelector};
use crate::render::stats::CounterRing;
use crate::render::{Environment, Shading, View};
use crate::{Error, Result};

/// The objects of one [`View`], made by [`ObjectRenderer::create_view`](crate::ObjectRenderer).
/// Drop it only when the GPU has finished the frames that used it.
pub struct ObjectView {
    settings: ObjectSettings,
    pub(super) selector: ObjectSelector,
    /// The number of the last selection; 1 before the first.
    pub(super) number: u32,
    /// The pipeline of each draw that the last selection makes.
    pub(super) chosen: [Option<usize>; DRAWS],
    /// What this view drew to the shadow map, if every selection since has had the same casters.
    pub(super) shadows: Option<DrawnShadows>,
    /// The draws that the last selection recorded for the shadow map, and the last picture.
    pub(super) shadow_draws: u32,
    pub(super) picture_draws: AtomicU32,
    pub(super) pipelines: Pipelines,
    pub(super) counter_ring: CounterRing<ObjectDrawCounters>,
    pub(super) work: Work,
    pub(super) store: Arc<Store>,
    /// That of the terrain view whose buffers this one reads.
    partner: vk::DescriptorSet,
}

impl ObjectView {
    pub(super) fn new(
        gpu: &Arc<Gpu>,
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
            pipelines: Pipelines::default(),
            counter_ring: CounterRing::new(gpu)?,
            work: Work::new(gpu, store, view, max_triangles)?,
            store: Arc::clone(store),
            partner: view.bindings.set,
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
        gpu: &Arc<Gpu>,
        commands: Commands<'_>,
        first_unfinished: u64,
    ) -> Result<Buffer> {
        let count = self.counter_ring.latest(first_unfinished).map_or(0, |totals| totals.batches);
        let buffer =
            Buffer::readback(gpu, "batches", u64::from(count) * size_of::<Batch>() as u64)?;
        commands.copy(
            (self.work.state.handle(), self.work.batches_offset()),
            (&buffer, 0),
            buffer.size,
        );
        Ok(buffer)
    }

    pub(super) fn belongs_to(&self, store: &Arc<Store>, view: &View) -> bool {
        Arc::ptr_eq(&self.store, store) && self.partner == view.bindings.set
    }

    /// What a selection goes by, and where its shadow map lies if it has one.
    pub(super) fn params(
        &self,
        view: &View,
        environment: &Environment,
    ) -> (ObjectLodParams, Option<Aim>) {
        let (camera, ObjectSettings { rule, shadow_range_m }) =
            (view.selecting_camera(), self.settings);
        let has_shadows = matches!(view.settings.shading, Shading::Lit | Shading::Shadow)
            && environment.sun_elevation_degrees > 0.0
            && shadow_range_m > 0.0;
        let aim = has_shadows
            .then(|| view.object_shadows.aim(camera, environment.to_sun(), shadow_range_m));
        let focal_px = camera.focal_px(view.size_px);
        let params = ObjectLodParams::new(
            rule,
            [view.lod_eye(), camera.eye],
            [focal_px, focal_px / f64::from(view.size_px[1])],
            view.settings.culling.then(|| camera.frustum(view.size_px, 1.0)),
            aim.map(|aim| aim.about(camera.eye)),
        );
        (params, aim)
    }

    /// Chooses the pipelines of the next draws.
    pub(super) fn prepare(
        &mut self,
        gpu: &Arc<Gpu>,
        view: &View,
        draws_shadows: bool,
    ) -> Result<()> {
        self.chosen = [None; DRAWS];
        for draw in (0..DRAWS).filter(|&draw| draw != SHADOW_DRAW || draws_shadows) {
            if self.work.lists.lengths[draw] > 0 {
                self.chosen[draw] =
                    Some(self.pipelines.prepare(gpu, &self.store, &self.work.lists, view, draw)?);
            }
        }
        Ok(())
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
        if let Some(number) = self.chosen[draw] {
            self.work.draw(commands, self.pipelines.get(number), draw);
        }
    }
}
