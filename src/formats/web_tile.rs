//! Tiles of a web map, which are placed by the zoom, x and y at the end of their paths.

use std::f64::consts::PI;

use glam::DVec2;

use super::geo::geodesy::{WEB_MERCATOR, WGS84_M};
use super::geo::{Crs, Placement};
use super::mosaic::seams;
use super::raster::{Meaning, Raster};
use crate::Result;
use crate::advice::Setting;

pub const HALF_WORLD_M: f64 = PI * WGS84_M[0];
const UNNAMED_SPACING_M: f64 = 30.0;

#[derive(Clone, Copy)]
pub struct WebTile {
    pub zoom: u32,
    x: u32,
    y: u32,
}

impl WebTile {
    /// Only a square colour image with no place of its own is one.
    pub fn of(raster: &Raster) -> Option<Self> {
        let is_colour = raster.meaning == Meaning::Colour || raster.pixels.packing.is_some();
        let path = std::path::absolute(&raster.path).ok()?.with_extension("");
        let path = path.to_string_lossy();
        let words = path.trim_end_matches("@2x").rsplit(['/', '\\', '-', '_', '.']);
        let numbers: Vec<u32> = words.map_while(|word| word.parse().ok()).take(3).collect();
        let [y, x, zoom @ 0..=24] = numbers[..] else { return None };
        let is_tile = is_colour && raster.placement.is_none() && raster.size[0] == raster.size[1];
        (is_tile && x.max(y) < 1 << zoom).then_some(Self { zoom, x, y })
    }

    fn side_m(self) -> f64 {
        2.0 * HALF_WORLD_M / f64::from(1 << self.zoom)
    }

    /// The south-west and the north-east corner, in Mercator metres.
    pub fn bounds(self) -> [DVec2; 2] {
        let low = DVec2::new(f64::from(self.x), -f64::from(self.y + 1)) * self.side_m()
            + DVec2::new(-HALF_WORLD_M, HALF_WORLD_M);
        [low, low + self.side_m()]
    }

    /// Whether it touches the box around Japan, from 122° to 154° east and 20° to 46° north.
    pub fn is_near_japan(self) -> bool {
        let [low, high] = self.bounds();
        high.cmpgt(DVec2::new(13.58e6, 2.27e6)).all()
            && low.cmplt(DVec2::new(17.15e6, 5.79e6)).all()
    }

    /// The metres on the ground between `side` samples.
    pub fn spacing_m(self, side: u32) -> f64 {
        self.side_m() / f64::from(side) / (self.bounds()[0].y / WGS84_M[0]).cosh()
    }

    fn placement(self, side: u32) -> Placement {
        let border = border(side);
        let step = self.side_m() / f64::from(side - 2 * border);
        let [low, high] = self.bounds();
        let inset = (0.5 - f64::from(border)) * step;
        Placement { origin: Some([low.x + inset, high.y - inset]), step: [step, -step] }
    }
}

/// Some services add a border of one or two pixels from the neighbouring tiles.
pub fn border(side: u32) -> u32 {
    let spare = side - (1 << side.ilog2());
    if matches!(spare, 2 | 4) { spare / 2 } else { 0 }
}

/// Places the rasters of packed heights that have no place yet. Returns what was assumed.
pub fn place(rasters: &mut [Raster]) -> Result<Vec<String>> {
    let tiles: Vec<_> = rasters
        .iter()
        .map(|raster| WebTile::of(raster).filter(|_| raster.pixels.packing.is_some()))
        .collect();
    let indices = tiles
        .iter()
        .enumerate()
        .filter_map(|(number, tile)| tile.map(|it| ([it.x, it.y], number)))
        .collect();
    let [southwards, northwards] = seams::compare(1, &indices, rasters)?;
    // gdal2tiles leaves this file at the top of a tree whose rows count from the south.
    let has_tms_file = rasters[0]
        .path
        .ancestors()
        .nth(3)
        .is_some_and(|top| top.join("tilemapresource.xml").is_file());
    let is_tms = if southwards.has_relief {
        2.0 * northwards.mismatch < southwards.mismatch
    } else {
        has_tms_file
    };
    let mut notes = Vec::new();
    for (raster, tile) in rasters.iter_mut().zip(tiles) {
        let reason = match tile {
            Some(mut tile) => {
                tile.y = if is_tms { (1 << tile.zoom) - 1 - tile.y } else { tile.y };
                raster.placement = Some(tile.placement(raster.size[0]));
                raster.crs = Crs::from_epsg(WEB_MERCATOR, false);
                let rows = if is_tms { ", with y counting from the south as in TMS" } else { "" };
                format!("The name is read as a web map tile's zoom, x and y{rows}")
            }
            None if raster.pixels.packing.is_some() && raster.placement.is_none() => {
                raster.set_spacing([UNNAMED_SPACING_M; 2]);
                format!(
                    "The name gives no zoom, x and y, so samples are taken as {UNNAMED_SPACING_M} m apart"
                )
            }
            None => continue,
        };
        notes.push(format!("{reason}; {} overrides.", Setting::Spacing));
    }
    Ok(notes)
}
