//! Shadows and sky occlusion, kept with each tile: shaders/light.comp.
//!
//! They are fixed to the ground, so they cannot swim, and cost nothing while the sun stands still.

mod queue;

use bytemuck::Zeroable;

use self::queue::{Due, LightQueue, MAX_TILES_PER_FRAME};
use crate::Result;
use crate::geom::Address;
use crate::gpu::{Inputs, Pipelines, Recorder};
use crate::render::{Environment, Quality, shaders};
use crate::terrain::Terrain;
use crate::terrain::resident::Resident;
use crate::terrain::tile::NodeRecord;

const GROUP_SIDE: u32 = 8;

shared_struct! {
    pub struct LightJob {
        last: [u32; 2],
        spacing_m: [f32; 2],
        to_sun: [f32; 2],
        sun_slope: f32,
        exaggeration: f32,
        tile: [u32; 2],
        level: u32,
        slot: u32,
        top_m: f32,
        sky_radius_m: f32,
        steps_per_doubling: f32,
    }
}

pub struct LightPass {
    job: LightJob,
    pub queue: LightQueue,
    /// The tiles that this frame lights.
    due: Vec<Due>,
}

impl LightPass {
    pub fn new(slots: u32, stale_per_frame: u32) -> Self {
        Self {
            job: LightJob::zeroed(),
            queue: LightQueue::new(slots, stale_per_frame),
            due: Vec::with_capacity(MAX_TILES_PER_FRAME as usize),
        }
    }

    /// Follows the changes of a frame, and marks the pages of the tiles that show without light.
    pub fn follow(&mut self, resident: &mut Resident, changed: &[Address]) {
        for &tile in changed {
            let page = resident.page(tile);
            resident.table.set(tile, page.unlit(self.queue.follow(tile, page)));
        }
        self.queue.outdate_neighbours(resident);
    }

    /// Chooses the waiting tiles that this frame has room for, and lets shading read them.
    pub fn choose(
        &mut self,
        resident: &mut Resident,
        in_view: impl Fn(Address, &NodeRecord) -> bool,
    ) {
        self.queue.refresh(in_view);
        self.due.extend(std::iter::from_fn(|| self.queue.take()));
        for due in self.due.iter().filter(|due| due.was_unlit) {
            resident.table.set(due.tile, resident.page(due.tile).unlit(false));
        }
    }

    pub fn has_chosen(&self) -> bool {
        !self.due.is_empty()
    }

    /// Outdates every tile if the light has changed.
    pub fn aim(&mut self, terrain: &Terrain, environment: &Environment, quality: Quality) {
        let job = LightJob::new(terrain, environment, quality);
        if job != self.job {
            self.job = job;
            self.queue.outdate_all();
        }
    }

    /// Lights the chosen tiles, each of `side` samples.
    pub fn record(
        &mut self,
        recorder: &mut Recorder<'_>,
        pipelines: &mut Pipelines,
        inputs: &Inputs,
        side: u32,
    ) -> Result<()> {
        let pipeline = pipelines.compute(recorder, shaders::LIGHT_COMP, inputs)?;
        for Due { tile, slot, .. } in self.due.drain(..) {
            let job = LightJob { tile: [tile.x, tile.y], level: tile.level, slot, ..self.job };
            recorder.commands.push(&pipeline, &job);
            recorder.commands.dispatch([side.div_ceil(GROUP_SIDE); 2]);
        }
        Ok(())
    }
}

impl LightJob {
    fn new(terrain: &Terrain, environment: &Environment, quality: Quality) -> Self {
        let (azimuth, root) =
            (environment.sun_azimuth_degrees.to_radians(), terrain.description().root);
        let [[_, low_m, _], [east_m, high_m, south_m]] = terrain.bounds_m();
        Self {
            last: terrain.layout().last,
            spacing_m: terrain.spacing_m().map(|spacing_m| spacing_m as f32),
            to_sun: [azimuth.sin() as f32, -azimuth.cos() as f32],
            sun_slope: environment.sun_elevation_degrees.clamp(-89.0, 89.0).to_radians().tan()
                as f32,
            exaggeration: terrain.exaggeration() as f32,
            top_m: root.max_m,
            sky_radius_m: (1.5 * (high_m - low_m)).min(east_m.max(south_m)) as f32,
            steps_per_doubling: match quality {
                Quality::Low => 6.0,
                Quality::Medium => 24.0,
                Quality::High => 48.0,
            },
            ..Self::zeroed()
        }
    }
}
