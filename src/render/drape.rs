//! A drape's resident tiles, streamed as the heights are. See shaders/include/colors.glsl.

use std::sync::Arc;

use ash::vk::Format;
use glam::{DVec2, DVec3};

use super::atlas::{Samplers, slots_within};
use super::demand::ViewDemand;
use super::environment::DrapeMap;
use super::page_image;
use super::shaders::{constant, slot};
use crate::Result;
use crate::geom::{Aabb, Address};
use crate::gpu::{Gpu, Image, Inputs, PagedAtlas, Recorder};
use crate::stream::{Quadrant, StreamOptions, Streamer, TileLoader, Want};
use crate::terrain::drape::{DrapeShape, Pixel};
use crate::terrain::tile::NodeRecord;
use crate::terrain::{Drape, Terrain};

const SLOT_PX: u32 = DrapeShape::SLOT_PX as u32;
pub const SLOT_BYTES: u64 = 4 * (SLOT_PX as u64).pow(2);

pub struct DrapeLoader {
    drape: Drape,
    terrain: Terrain,
}

impl TileLoader for DrapeLoader {
    /// The pixels, and the heights of the ground under each child.
    type Tile = (Vec<Pixel>, [Quadrant; 4]);

    fn load(&self, tile: Address) -> Result<Self::Tile> {
        let under = |quadrant| match tile.level {
            0 => NodeRecord::EMPTY,
            _ => ground_under(
                self.terrain.coarse(),
                samples_under(&self.drape, tile.child(quadrant)),
            ),
        };
        Ok((self.drape.tile(tile)?, [0, 1, 2, 3].map(under).map(Quadrant::of_nodes)))
    }

    fn quadrants((_, quadrants): &Self::Tile) -> [Quadrant; 4] {
        *quadrants
    }
}

pub struct DrapeStream {
    drape: Drape,
    pub streamer: Streamer<DrapeLoader>,
    pub pages: Image,
    pub pixels: PagedAtlas,
}

impl DrapeStream {
    pub fn new(
        gpu: &Arc<Gpu>,
        drape: &Drape,
        terrain: &Terrain,
        options: StreamOptions,
        budget_bytes: u64,
    ) -> Result<Self> {
        let slots = slots_within(gpu, &drape.layout, SLOT_PX, SLOT_BYTES, budget_bytes)?;
        let loader = DrapeLoader { drape: drape.clone(), terrain: terrain.clone() };
        let streamer = Streamer::new(
            drape.layout,
            loader,
            StreamOptions { slots: slots.count as usize, ..options },
        )?;
        Ok(Self {
            drape: drape.clone(),
            pages: page_image::new(gpu, &streamer.resident().table)?,
            pixels: PagedAtlas::new(
                gpu,
                "drape atlas",
                slots,
                [SLOT_PX; 2],
                Format::R8G8B8A8_UNORM,
                false,
            )?,
            streamer,
        })
    }

    pub fn offer(&self, inputs: &mut Inputs, samplers: &Samplers) {
        inputs
            .sampled(slot::DRAPE_PAGES, &self.pages, samplers.nearest)
            .sampled(slot::DRAPE_ATLAS, &self.pixels.image, samplers.by_texel)
            .constant(constant::DRAPE_PAGE_SPAN, self.streamer.resident().table.span);
    }

    /// Asks for the tiles that `demands` see, and records the upload of those that have arrived.
    pub fn update(
        &mut self,
        recorder: &mut Recorder<'_>,
        terrain: &Terrain,
        demands: &[ViewDemand],
        demand_changed: bool,
        seconds: f32,
    ) -> Result<()> {
        let Self { drape, streamer, pages, pixels } = self;
        let demand = |tile: Address, ground: &Quadrant| {
            let [first, last] =
                samples_under(drape, tile).map(|it| it * DVec2::from(terrain.spacing_m()));
            let [low_m, high_m] = ground.nodes.heights_m(terrain.exaggeration());
            let bounds = Aabb {
                min: DVec3::new(first.x, low_m, first.y),
                max: DVec3::new(last.x, high_m, last.y),
            };
            let coarseness = coarseness(&drape.shape, terrain) * f64::from(1 << tile.level);
            Want::strongest(demands.iter().map(|it| it.want_colour(&bounds, coarseness)))
        };
        let mut sink = |_, slot, (tile, _): (Vec<Pixel>, _), _: &mut _| {
            pixels.upload(recorder, &[slot], &tile)
        };
        streamer.revise(&mut sink)?;
        streamer.update(seconds, &demand, demand_changed, &mut sink)?;
        page_image::upload_changes(recorder, pages, &mut streamer.changes().0.table)
    }

    /// `texel_distance_m` is the distance at which a cell of the terrain is about a pixel wide.
    pub fn map(&self, terrain: &Terrain, eye: DVec3, texel_distance_m: f64) -> DrapeMap {
        let Drape { shape, layout, .. } = &self.drape;
        let (spacing_m, span) = (DVec2::from(terrain.spacing_m()), DVec2::from(shape.pixel_span()));
        let eye_px = (DVec2::new(eye.x, eye.z) / spacing_m - DVec2::from(shape.corners[0])) / span;
        let anchor = eye_px.round().clamp(DVec2::ZERO, shape.size_px.map(f64::from).into());
        DrapeMap {
            anchor: anchor.as_ivec2().into(),
            offset_px: (eye_px - anchor).as_vec2().into(),
            pixels_per_m: (spacing_m * span).recip().as_vec2().into(),
            size_px: shape.size_px.map(|side| side as i32),
            root_level: layout.root_level as i32,
            unused: 0,
            columns_log2: self.pixels.slots.columns_log2 as i32,
            texel_distance_m: (texel_distance_m * coarseness(shape, terrain)) as f32,
        }
    }
}

/// How many of the terrain's finest cells a pixel is wide.
fn coarseness(shape: &DrapeShape, terrain: &Terrain) -> f64 {
    DVec2::from(shape.pixel_span()).element_product().sqrt()
        * f64::from(1 << terrain.description().detail)
}

/// A tile's corners, in the terrain's columns and rows.
fn samples_under(Drape { shape, layout, .. }: &Drape, tile: Address) -> [DVec2; 2] {
    let (first, span) = (DVec2::from(shape.corners[0]), DVec2::from(shape.pixel_span()));
    layout.span(tile, layout.tile_log2, 0).map(|px| first + span * DVec2::from(px.map(f64::from)))
}

/// Bounds on the heights between two corners. Those of the whole terrain do if a read fails.
fn ground_under(terrain: &Terrain, corners: [DVec2; 2]) -> NodeRecord {
    let layout = terrain.layout();
    let [first, last] =
        corners.map(|at| [0, 1].map(|axis| (at[axis] as u32).min(layout.last[axis] - 1)));
    let cells = (0..2).map(|axis| first[axis].abs_diff(last[axis]) + 1).max().unwrap_or(1);
    // A node of this level is at least as wide, so the nodes at the corners cover everything.
    let shift = cells.next_power_of_two().ilog2().max(layout.patch_log2);
    let record = |corner: usize| {
        let [x, y] = [[first, last][corner % 2][0], [first, last][corner / 2][1]];
        let (tile, place) =
            layout.tile_of(Address::new(shift - layout.patch_log2, x >> shift, y >> shift));
        terrain.tile(tile).map_or(terrain.outline().root, |tile| tile.nodes.values[place])
    };
    (0..4).map(record).fold(NodeRecord::EMPTY, NodeRecord::union)
}
