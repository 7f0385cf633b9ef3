//! A drape's resident tiles, streamed as the heights are. See shaders/include/colors.glsl.

use std::sync::Arc;

use ash::vk::Format;
use glam::{DVec2, DVec3};

use super::atlas::Slots;
use super::demand::ViewDemand;
use crate::Result;
use crate::geom::{Aabb, Address};
use crate::gpu::{Commands, Gpu, Image, Staging};
use crate::stream::{Event, StreamOptions, Streamed, Streamer, Want};
use crate::terrain::drape::{DrapeShape, Pixel};
use crate::terrain::resident::PageGrid;
use crate::terrain::tile::NodeRecord;
use crate::terrain::{Drape, Terrain};

const SLOT_PX: u32 = DrapeShape::SLOT_PX as u32;

shared_struct! {
    pub struct DrapeMap {
        /// The eye in the image, as a whole pixel and the way from there.
        anchor: [i32; 2],
        offset_px: [f32; 2],
        pixels_per_m: [f32; 2],
        size_px: [i32; 2],
        root_level: i32,
        page_span: i32,
        columns_log2: i32,
        /// Out to this distance, level 0 is read.
        texel_distance_m: f32,
    }
}

/// Without a drape, each image is one texel.
pub struct DrapeAtlas {
    pub pages: Image,
    pub pixels: Image,
    pub slots: Slots,
}

impl DrapeAtlas {
    pub fn new(gpu: &Arc<Gpu>, drape: Option<&Drape>, budget_bytes: u64) -> Result<Self> {
        let mut slots =
            Slots { count: 0, columns_log2: 0, bytes_each: 4 * u64::from(SLOT_PX).pow(2) };
        let mut sizes = [[1; 2]; 2];
        if let Some(Drape { layout, .. }) = drape {
            slots = Slots::new(gpu, layout.tile_count(), SLOT_PX, slots.bytes_each, budget_bytes)?;
            sizes = [PageGrid::new(layout).size, slots.image_size(SLOT_PX)];
        }
        Ok(Self {
            pages: Image::texture(gpu, "drape page table", sizes[0], Format::R32_UINT, false)?,
            pixels: Image::texture(gpu, "drape atlas", sizes[1], Format::R8G8B8A8_UNORM, false)?,
            slots,
        })
    }
}

pub struct DrapeTile {
    pixels: Vec<Pixel>,
    /// The heights of the ground under each child.
    quadrants: [NodeRecord; 4],
}

impl Streamed for DrapeTile {
    fn quadrants(&self) -> [NodeRecord; 4] {
        self.quadrants
    }
}

pub struct DrapeStream {
    drape: Drape,
    pub streamer: Streamer<DrapeTile>,
}

impl DrapeStream {
    pub fn new(drape: &Drape, terrain: &Terrain, options: StreamOptions) -> Result<Self> {
        let (source, terrain) = (drape.clone(), terrain.clone());
        let load = move |tile: Address| {
            let under = |quadrant| match tile.level {
                0 => NodeRecord::EMPTY,
                _ => ground_under(&terrain, samples_under(&source, tile.child(quadrant))),
            };
            Ok(DrapeTile { pixels: source.tile(tile)?, quadrants: [0, 1, 2, 3].map(under) })
        };
        Ok(Self { drape: drape.clone(), streamer: Streamer::new(drape.layout, load, options)? })
    }

    /// Asks for the tiles that `demands` see, and records the upload of those that have arrived.
    pub fn update(
        &mut self,
        (commands, staging, atlas): (Commands<'_>, &mut Staging, &DrapeAtlas),
        (terrain, demands, demand_changed): (&Terrain, &[ViewDemand], bool),
        seconds: f32,
    ) -> Result<()> {
        let (drape, spacing_m) = (&self.drape, DVec2::from(terrain.spacing_m()));
        let demand = |tile: Address, ground: &NodeRecord| {
            let [first, last] = samples_under(drape, tile).map(|sample| sample * spacing_m);
            let [low_m, high_m] = ground.heights_m(terrain.exaggeration());
            let (min, max) =
                (DVec3::new(first.x, low_m, first.y), DVec3::new(last.x, high_m, last.y));
            let coarseness = coarseness(&drape.shape) * f64::from(1 << tile.level);
            Want::strongest(demands.iter().map(|it| it.want_colour(&Aabb { min, max }, coarseness)))
        };
        let (grid, images) = (PageGrid::new(&drape.layout), [&atlas.pages, &atlas.pixels]);
        let mut uploading = false;
        let mut follow = |event: Event<'_, DrapeTile>| {
            if !std::mem::replace(&mut uploading, true) {
                images.into_iter().for_each(|image| commands.open_texture(image, false));
            }
            let (bytes, image, place) = match event {
                Event::Page { tile, page } => {
                    (staging.put(&[page.0])?, images[0], [grid.texel(tile), [1; 2]])
                }
                Event::Tile { slot, payload, .. } => {
                    (staging.put(&payload.pixels)?, images[1], atlas.slots.rectangle(slot, SLOT_PX))
                }
            };
            commands.copy_to_image(bytes, image, place, [0; 2]);
            Ok(())
        };
        let outcome = self.streamer.update(seconds, &demand, demand_changed, &mut follow);
        if uploading {
            images.into_iter().for_each(|image| commands.close_texture(image));
        }
        outcome
    }

    /// `texel_distance_m` is the distance at which a cell of the terrain is about a pixel wide.
    pub fn map(
        &self,
        terrain: &Terrain,
        atlas: &DrapeAtlas,
        eye: DVec3,
        texel_distance_m: f64,
    ) -> DrapeMap {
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
            page_span: PageGrid::new(layout).span as i32,
            columns_log2: atlas.slots.columns_log2 as i32,
            texel_distance_m: (texel_distance_m * coarseness(shape)) as f32,
        }
    }
}

/// How many of the terrain's cells a pixel is wide.
fn coarseness(shape: &DrapeShape) -> f64 {
    DVec2::from(shape.pixel_span()).element_product().sqrt()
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
        terrain.tile(tile).map_or(terrain.description().root, |tile| tile.nodes.values[place])
    };
    (0..4).map(record).fold(NodeRecord::EMPTY, NodeRecord::union)
}
