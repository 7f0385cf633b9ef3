//! Shadows and sky occlusion, kept with each tile: shaders/light.comp.
//!
//! They are fixed to the ground, so they cannot swim, and cost nothing while the sun stands still.

mod queue;

use std::sync::Arc;

use bytemuck::Zeroable;

use self::queue::{Due, LightQueue, MAX_TILES_PER_FRAME};
use crate::Result;
use crate::geom::Address;
use crate::gpu::{Commands, Gpu, Pipeline, Staging, Usage};
use crate::render::atlas::Atlas;
use crate::render::{Environment, Quality, shaders};
use crate::stream::Event;
use crate::terrain::Terrain;
use crate::terrain::resident::{Page, Resident};
use crate::terrain::tile::NodeRecord;

/// A texel in full sun, under an open sky, on even ground.
pub const UNLIT: [u8; 4] = [255, 255, 128, 128];
/// Set in the GPU's page of a tile that shows, but has no light yet. See shaders/include/atlas.glsl.
const PAGE_UNLIT: u32 = 1 << 14;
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
    /// Made on first use, since plain shading needs none.
    pipeline: Option<Pipeline>,
    job: LightJob,
    pub queue: LightQueue,
    /// The tiles that one recording lights for the first time.
    first_lit: Vec<Address>,
}

impl LightPass {
    pub fn new(slots: u32, stale_per_frame: u32) -> Self {
        Self {
            pipeline: None,
            job: LightJob::zeroed(),
            queue: LightQueue::new(slots, stale_per_frame),
            first_lit: Vec::with_capacity(MAX_TILES_PER_FRAME as usize),
        }
    }

    /// Returns the change as the atlas is to follow it, with the page of an unlit tile marked.
    pub fn follow<'a>(&mut self, event: Event<'a>) -> Event<'a> {
        match event {
            Event::Tile { tile, slot, payload } => {
                let extent =
                    payload.quadrants.into_iter().fold(NodeRecord::EMPTY, NodeRecord::union);
                self.queue.place(tile, slot, extent);
                event
            }
            Event::Page { tile, page } => {
                let mark = if self.queue.follow(tile, page) { PAGE_UNLIT } else { 0 };
                Event::Page { tile, page: Page(page.0 | mark) }
            }
        }
    }

    /// Outdates every tile if the light has changed.
    pub fn aim(&mut self, terrain: &Terrain, environment: &Environment, quality: Quality) {
        let job = LightJob::new(terrain, environment, quality);
        if job != self.job {
            self.job = job;
            self.queue.outdate_all();
        }
    }

    /// Lights the waiting tiles that this frame has room for, and lets shading read them.
    pub fn record(
        &mut self,
        gpu: &Arc<Gpu>,
        commands: Commands<'_>,
        staging: &mut Staging,
        atlas: &Atlas,
        resident: &Resident,
    ) -> Result<()> {
        if !self.queue.has_work() {
            return Ok(());
        }
        let pipeline = match &mut self.pipeline {
            Some(pipeline) => pipeline,
            none => none.insert(Pipeline::compute(
                gpu,
                shaders::LIGHT,
                &[&atlas.bindings],
                &atlas.constants,
            )?),
        };
        commands.barrier(Usage::COMPUTE | Usage::DRAW, Usage::COMPUTE);
        commands.bind(pipeline);
        while let Some(Due { tile, slot, was_unlit }) = self.queue.take() {
            let job = LightJob { tile: [tile.x, tile.y], level: tile.level, slot, ..self.job };
            commands.push(pipeline, &job);
            commands.dispatch([atlas.side.div_ceil(GROUP_SIDE); 2]);
            self.first_lit.extend(was_unlit.then_some(tile));
        }
        if !self.first_lit.is_empty() {
            atlas.restore_pages(commands, staging, resident, &self.first_lit)?;
            self.first_lit.clear();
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
