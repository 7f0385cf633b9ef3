//! Shadows and sky occlusion, kept with each tile: shaders/light.comp.
//!
//! They are fixed to the ground, so they cannot swim, and cost nothing while the sun stands still.

use std::sync::Arc;

use bytemuck::Zeroable;

use crate::Result;
use crate::geom::Address;
use crate::gpu::{Commands, Gpu, Pipeline};
use crate::render::atlas::Atlas;
use crate::render::{Environment, Quality, shaders};
use crate::stream::Event;
use crate::terrain::Terrain;
use crate::terrain::resident::Resident;
use crate::terrain::tile::NodeRecord;

/// A texel in full sun, under an open sky, on even ground.
pub const UNLIT: [u8; 4] = [255, 255, 128, 128];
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
        sky_reach_m: f32,
        steps_per_doubling: f32,
    }
}

#[derive(Clone, Copy, PartialEq)]
enum State {
    Hidden,
    Unlit,
    /// Lit for another sun, or before a neighbour arrived.
    Stale,
    Lit,
}

#[derive(Clone, Copy)]
struct Slot {
    tile: Address,
    extent: NodeRecord,
    state: State,
}

pub struct LightPass {
    /// Made on first use, since plain shading needs none.
    pipeline: Option<Pipeline>,
    job: LightJob,
    slots: Vec<Slot>,
    newly_shown: Vec<Address>,
    /// Whether tiles may be waiting that were not there, or not in view, at the last recording.
    pub has_work: bool,
}

impl LightPass {
    pub fn new(slots: u32) -> Self {
        let empty =
            Slot { tile: Address::default(), extent: NodeRecord::EMPTY, state: State::Hidden };
        let slots = vec![empty; slots as usize];
        Self {
            pipeline: None,
            job: LightJob::zeroed(),
            slots,
            newly_shown: Vec::new(),
            has_work: false,
        }
    }

    pub fn follow(&mut self, event: &Event<'_>) {
        match *event {
            Event::Tile { tile, slot, payload } => {
                let extent =
                    payload.quadrants.into_iter().fold(NodeRecord::EMPTY, NodeRecord::union);
                self.slots[slot as usize] = Slot { tile, extent, state: State::Hidden };
            }
            Event::Page { tile, page } if page.is_resident() => {
                let state = &mut self.slots[page.slot() as usize].state;
                if page.fade() == 0 {
                    *state = State::Hidden;
                } else if *state == State::Hidden {
                    *state = State::Unlit;
                    self.newly_shown.push(tile);
                }
            }
            Event::Page { .. } => {}
        }
    }

    /// Outdates the neighbours of the tiles that the last events showed.
    pub fn finish_events(&mut self, resident: &Resident) {
        for Address { level, x, y } in self.newly_shown.drain(..) {
            let around = (0..9).map(|i| {
                Address::new(level, (x + i % 3).wrapping_sub(1), (y + i / 3).wrapping_sub(1))
            });
            let pages = around
                .filter(|&tile| resident.layout.has_tile(tile))
                .map(|tile| resident.page(tile));
            pages
                .filter(|page| page.is_resident())
                .for_each(|page| outdate(&mut self.slots[page.slot() as usize]));
            self.has_work = true;
        }
    }

    /// Outdates every tile if the light has changed.
    pub fn aim(&mut self, terrain: &Terrain, environment: &Environment, quality: Quality) {
        let job = LightJob::new(terrain, environment, quality);
        if job != self.job {
            (self.job, self.has_work) = (job, true);
            self.slots.iter_mut().for_each(outdate);
        }
    }

    /// Lights every unlit tile that is `in_view`, and up to `max_stale` stale ones.
    pub fn record(
        &mut self,
        (gpu, atlas, commands): (&Arc<Gpu>, &Atlas, Commands<'_>),
        in_view: impl Fn(Address, &NodeRecord) -> bool,
        mut max_stale: u32,
    ) -> Result<()> {
        let pipeline = match &mut self.pipeline {
            Some(pipeline) => pipeline,
            none => none.insert(Pipeline::compute(
                gpu,
                shaders::LIGHT,
                &[&atlas.bindings],
                &atlas.constants,
            )?),
        };
        commands.bind(pipeline);
        self.has_work = false;
        for (number, slot) in (0..).zip(&mut self.slots) {
            if matches!(slot.state, State::Hidden | State::Lit) || !in_view(slot.tile, &slot.extent)
            {
                continue;
            }
            if slot.state == State::Stale && max_stale == 0 {
                self.has_work = true;
                continue;
            }
            max_stale -= u32::from(slot.state == State::Stale);
            let Address { level, x, y } = slot.tile;
            commands.push(pipeline, &LightJob { tile: [x, y], level, slot: number, ..self.job });
            commands.dispatch([atlas.side.div_ceil(GROUP_SIDE); 2]);
            slot.state = State::Lit;
        }
        Ok(())
    }
}

fn outdate(slot: &mut Slot) {
    if slot.state == State::Lit {
        slot.state = State::Stale;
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
            sky_reach_m: (1.5 * (high_m - low_m)).min(east_m.max(south_m)) as f32,
            steps_per_doubling: match quality {
                Quality::Low => 6.0,
                Quality::Medium => 24.0,
                Quality::High => 48.0,
            },
            ..Self::zeroed()
        }
    }
}
