//! Shadows and sky occlusion, kept with each tile: shaders/light.comp.
//!
//! They are fixed to the ground, so they cannot swim, and cost nothing while the sun stands still.

mod queue;

use std::sync::Arc;

use bytemuck::Zeroable;
use glam::{DVec2, Vec3Swizzles};

use self::queue::{Due, LightQueue, MAX_TILES_PER_FRAME};
use crate::Result;
use crate::geom::{Address, Bend, Rect};
use crate::gpu::{Buffer, Gpu, Inputs, Pipelines, Recorder, Usage};
use crate::render::environment::broad_level;
use crate::render::{Environment, Quality, shaders};
use crate::terrain::resident::Resident;
use crate::terrain::tile::NodeRecord;
use crate::terrain::{Earth, Terrain};

const GROUP_SIDE: u32 = 8;
/// While edits keep coming, the ground that they may shade is lit again after this many frames.
const EDIT_FRAMES: u32 = 8;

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
        reach_m: f32,
    }
}

shared_struct! {
    /// The Earth about the place at which the sun was given.
    pub struct SunFrame {
        bend: Bend,
        to_sun: [f32; 4],
        /// That place's x and z, and the stored height of the sea beyond the terrain.
        place_m: [f32; 4],
    }
}

pub struct LightPass {
    job: LightJob,
    sun_frame: SunFrame,
    sun_block: Buffer,
    broad_level: u32,
    pub queue: LightQueue,
    /// The tiles that this frame lights.
    due: Vec<Due>,
    /// The terrain's last revision, the edits whose surroundings are yet to be outdated, and for how
    /// many frames they have waited.
    revision: u64,
    edits: Vec<Rect>,
    edit_frames: u32,
}

impl LightPass {
    pub fn new(
        gpu: &Arc<Gpu>,
        inputs: &mut Inputs,
        slots: u32,
        stale_per_frame: u32,
    ) -> Result<Self> {
        let sun_block = Buffer::uniform::<SunFrame>(gpu)?;
        inputs.uniform(shaders::slot::SUN_BLOCK, &sun_block);
        Ok(Self {
            sun_frame: SunFrame::zeroed(),
            sun_block,
            job: LightJob::zeroed(),
            broad_level: 0,
            queue: LightQueue::new(slots, stale_per_frame),
            due: Vec::with_capacity(MAX_TILES_PER_FRAME as usize),
            revision: 0,
            edits: Vec::new(),
            edit_frames: 0,
        })
    }

    /// Follows the changes of a frame, and marks the pages of the tiles that show without light.
    pub fn follow(&mut self, resident: &mut Resident, changed: &[Address]) {
        for &tile in changed {
            let page = resident.page(tile);
            resident.table.set(tile, page.unlit(self.queue.follow(tile, page)));
        }
        self.queue.outdate_neighbours(resident);
    }

    /// Outdates the tiles that edits may shade, or may have shaded, once the edits pause.
    pub fn follow_edits(&mut self, terrain: &Terrain) {
        let last = std::mem::replace(&mut self.revision, terrain.source().revision());
        if last != self.revision {
            self.edits.extend(terrain.source().changes_since(last));
        }
        self.edit_frames += u32::from(!self.edits.is_empty());
        if self.edits.is_empty() || last != self.revision && self.edit_frames < EDIT_FRAMES {
            return;
        }
        let (edited, job) = (self.edits.drain(..).fold(Rect::EMPTY, Rect::union), self.job);
        self.edit_frames = 0;
        self.queue.outdate(|tile, extent| job.reads(terrain, tile, extent, edited));
    }

    /// Whether a tile in view needs light, or may do so.
    pub fn has_work(&self) -> bool {
        self.queue.has_work() || !self.edits.is_empty()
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
        self.due.retain(|due| self.queue.claim(due, resident));
    }

    pub fn has_chosen(&self) -> bool {
        !self.due.is_empty()
    }

    /// Outdates every tile if the light has changed.
    pub fn aim(
        &mut self,
        terrain: &Terrain,
        earth: Option<&Earth>,
        environment: &Environment,
        quality: Quality,
    ) {
        let mut job = LightJob::new(terrain, environment, quality);
        let sun_frame = earth.map_or(SunFrame::zeroed(), |earth| {
            let ((bend, place_m), to_sun) =
                (earth.bending_for_sun(terrain), earth.to_sun(environment.to_sun(), None));
            job.to_sun = to_sun.xz().normalize_or(DVec2::X).as_vec2().into();
            SunFrame {
                // Its bounds follow edits, and the light does not read them.
                bend: Bend { spread_per_m: [0.0; 2], most_scale: 0.0, ..bend },
                to_sun: to_sun.as_vec3().extend(0.0).into(),
                place_m: [
                    place_m.x as f32,
                    place_m.y as f32,
                    terrain.description().range_m[0].min(0.0),
                    0.0,
                ],
            }
        });
        let has_moved = std::mem::replace(&mut self.sun_frame, sun_frame) != sun_frame;
        // An edit of the summit is no reason to light everything again.
        let is_near = (0.8..1.25).contains(&(job.sky_radius_m / self.job.sky_radius_m));
        if is_near && job.exaggeration == self.job.exaggeration {
            job.sky_radius_m = self.job.sky_radius_m;
        }
        let before = std::mem::replace(&mut self.broad_level, broad_level(terrain, environment));
        if (LightJob { top_m: self.job.top_m, ..job }) != self.job
            || before != self.broad_level
            || has_moved
        {
            self.queue.outdate_all();
        }
        self.job = job;
    }

    /// Lights the chosen tiles, each of `side` samples.
    pub fn record(
        &mut self,
        recorder: &mut Recorder<'_>,
        pipelines: &mut Pipelines,
        inputs: &Inputs,
        side: u32,
    ) -> Result<()> {
        recorder.commands.barrier(Usage::TRANSFER | Usage::COMPUTE, Usage::TRANSFER);
        recorder.commands.update(&self.sun_block, &[self.sun_frame]);
        recorder.commands.barrier(Usage::TRANSFER, Usage::COMPUTE);
        let pipeline = pipelines.compute(recorder, shaders::LIGHT_COMP, inputs)?;
        for Due { tile, slot, .. } in self.due.drain(..) {
            let job = LightJob { tile: [tile.x, tile.y], level: tile.level, slot, ..self.job };
            recorder.commands.push(&pipeline, &job.under(self.broad_level));
            recorder.commands.dispatch([side.div_ceil(GROUP_SIDE); 2]);
        }
        Ok(())
    }
}

impl LightJob {
    fn new(terrain: &Terrain, environment: &Environment, quality: Quality) -> Self {
        let (azimuth, root) =
            (environment.sun_azimuth_degrees.to_radians(), terrain.outline().root);
        let [[_, low_m, _], [east_m, high_m, south_m]] = terrain.bounds_m();
        Self {
            last: terrain.layout().last,
            spacing_m: terrain.cell_m().as_vec2().into(),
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
            reach_m: f32::MAX,
            ..Self::zeroed()
        }
    }

    /// A tile that is finer than the broad level looks only at what that is too coarse for.
    fn under(self, broad_level: u32) -> Self {
        let cells_m = |cells: u32, level| (cells << level) as f32 * self.spacing_m[1];
        if self.level >= broad_level {
            return self;
        }
        Self {
            reach_m: cells_m(3, broad_level),
            sky_radius_m: cells_m(10, self.level),
            steps_per_doubling: self.steps_per_doubling / 4.0,
            ..self
        }
    }

    /// Whether the light of a tile can depend on some samples: they are within the sky's radius, or
    /// toward the sun and no farther than the summit's shadow is long.
    fn reads(&self, terrain: &Terrain, tile: Address, extent: &NodeRecord, samples: Rect) -> bool {
        let (layout, spacing_m) = (terrain.layout(), terrain.cell_m());
        let place_m = |at: [f64; 2]| DVec2::from(at) * spacing_m;
        let [first, last] =
            layout.span(tile, layout.tile_log2, 0).map(|at| place_m(at.map(f64::from)));
        let [from, to] = [samples.first, samples.end].map(|at| place_m(at.map(f64::from)));
        let (offset, sizes) = ((from + to - first - last) / 2.0, (to - from + last - first) / 2.0);
        // Far ground is read from coarser levels, whose cells reach farther.
        let slack_m = offset.length() / 16.0 + spacing_m.max_element() * f64::from(4 << tile.level);
        let gap_m = (offset.abs() - sizes).max(DVec2::ZERO).length();
        let to_sun = DVec2::from(self.to_sun.map(f64::from));
        let rise_m = f64::from((self.top_m - extent.min_m) * self.exaggeration);
        let lowest_slope = f64::from(self.sun_slope - 0.05 * (1.0 + self.sun_slope.powi(2)));
        let is_sunward = offset.dot(to_sun) > -sizes.length()
            && offset.perp_dot(to_sun).abs() < sizes.dot(to_sun.perp().abs()) + slack_m
            && gap_m * lowest_slope < rise_m;
        is_sunward || gap_m < f64::from(self.sky_radius_m) + slack_m
    }
}
