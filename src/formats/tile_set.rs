//! The tiles of a web map that cover an area, read as one grid of heights.

use std::f64::consts::PI;
use std::io::Cursor;
use std::path::Path;

use glam::DVec2;
use image::{ColorType, ImageDecoder};
use rayon::prelude::*;

use super::fault::Fault;
use super::geo::geodesy::WEB_MERCATOR;
use super::geo::map::Map;
use super::geo::{Bounds, Crs};
use super::options::{ByteOrder, Encoding};
use super::picture::decode_picture;
use super::pixels::{Pixels, Sample};
use super::web_tile::{HALF_WORLD_M, border};
use crate::geom::Rect;
use crate::terrain::grid::{Grid, MAX_SIDE, MemorySource, RowSource, UNCOVERED};
use crate::{Error, Result};

/// Where the map ends, to the north and to the south.
pub const MAX_LATITUDE_DEG: f64 = 85.051_128_779_806_6;
const MAX_TILE_SIDE: u32 = 2048 + 4;

#[derive(Clone, Copy)]
pub struct TileSet {
    pub zoom: u32,
    /// Past the date line, its columns count on.
    rect: Rect,
}

/// A tile's heights, without any border.
pub struct TileHeights {
    pub side: u32,
    heights_m: Vec<f32>,
}

/// Gives the tile with this x and y, or `None` if there is none.
type ReadTile = dyn Fn([u32; 2]) -> Result<Option<TileHeights>> + Send + Sync;

impl TileHeights {
    pub fn decode(bytes: &[u8], encoding: Encoding, name: &Path) -> Result<Self> {
        let reader = image::ImageReader::new(Cursor::new(bytes)).with_guessed_format().ok();
        let is_known = |it: &_| matches!(it, image::ImageFormat::Png | image::ImageFormat::WebP);
        let decode = || {
            let reader = reader.filter(|it| it.format().as_ref().is_some_and(is_known));
            let reader = reader
                .ok_or_else(|| Fault::new("is not a PNG or a WebP, as a tile of heights is"))?;
            let decoder = reader.into_decoder()?;
            if is_lossy_webp(bytes) {
                return Err(Fault::new(
                    "is a lossy WebP, which garbles heights; use lossless tiles",
                ));
            }
            if !matches!(decoder.color_type(), ColorType::Rgb8 | ColorType::Rgba8) {
                return Err(Fault::new("is not an 8-bit RGB image, as a tile of heights is"));
            }
            let (width, height) = decoder.dimensions();
            if width != height || !(2..=MAX_TILE_SIDE).contains(&width) {
                let cause = format!(
                    "has {width} × {height} pixels, and a tile is a square of 2 to {MAX_TILE_SIDE}"
                );
                return Err(Fault::new(cause).with_limit(MAX_TILE_SIDE));
            }
            decode_picture(bytes)
        };
        let (picture, _) = decode().map_err(|fault| fault.in_file(name))?;
        let [whole, border] = [picture.size[0], border(picture.size[0])].map(|it| it as usize);
        let side = whole - 2 * border;
        let bytes = Pixels::single(Sample::U8, ByteOrder::Little);
        let pixels =
            Pixels { channels: 4, alpha: Some(3), packing: Some(encoding.packing()), ..bytes };
        let mut heights_m = vec![0.0; side * side];
        for (out, row) in heights_m.chunks_mut(side).zip(picture.pixels.chunks(whole).skip(border))
        {
            pixels.convert(row[border..].as_flattened(), out);
        }
        heights_m.iter_mut().for_each(|it| *it = encoding.scale().height_m(f64::from(*it)));
        Ok(Self { side: side as u32, heights_m })
    }
}

/// Whether one of a RIFF file's chunks is a VP8 frame.
fn is_lossy_webp(bytes: &[u8]) -> bool {
    let chunks = std::iter::successors(bytes.get(12..), |chunk| {
        let length = u32::from_le_bytes(*chunk.get(4..)?.first_chunk()?) as usize;
        chunk.get(8..)?.get(length.checked_next_multiple_of(2)?..)
    });
    bytes.starts_with(b"RIFF") && chunks.into_iter().any(|chunk| chunk.starts_with(b"VP8 "))
}

impl TileSet {
    /// `None` if the bounds lie wholly off the map. `zoom` is at most 24.
    pub fn covering(Bounds([low, high]): Bounds, zoom: u32) -> Option<Self> {
        const ON_EDGE: f64 = 1e-7;
        let count = f64::from(1 << zoom);
        let on_map = |longitude_deg: f64, latitude_deg: f64| {
            let latitude = latitude_deg.clamp(-MAX_LATITUDE_DEG, MAX_LATITUDE_DEG).to_radians();
            count * (0.5 + DVec2::new(longitude_deg / 360.0, -latitude.tan().asinh() / (2.0 * PI)))
        };
        let first = (on_map(low.x, high.y) + ON_EDGE).floor();
        let end = (on_map(high.x, low.y) - ON_EDGE).ceil().clamp(first + 1.0, first + count);
        let rect = Rect { first: first.as_ivec2().into(), end: end.as_ivec2().into() };
        (low.y < MAX_LATITUDE_DEG && high.y > -MAX_LATITUDE_DEG && first.y < count)
            .then_some(Self { zoom, rect })
    }

    /// Its columns and rows of tiles.
    pub fn size(self) -> [u64; 2] {
        self.rect.size().map(|side| side as u64)
    }

    pub fn count(self) -> u64 {
        self.size().iter().product()
    }

    /// The x and y of each tile.
    pub fn tiles(self) -> impl Iterator<Item = [u32; 2]> {
        self.rect.points().map(move |at| self.wrapped(at))
    }

    fn wrapped(self, [x, y]: [i32; 2]) -> [u32; 2] {
        [x.rem_euclid(1 << self.zoom) as u32, y as u32]
    }

    /// The samples that tiles of `side` make, if a terrain can have them.
    pub fn samples(self, side: u32) -> Result<[u32; 2]> {
        let [width, height] = self.size().map(|tiles| tiles * u64::from(side));
        if width.max(height) > MAX_SIDE.into() {
            let cause = format!(
                "at zoom {} the area spans {width} × {height} samples, and a side may have {MAX_SIDE}; \
                 take a smaller area or a lower zoom",
                self.zoom
            );
            return Err(Error::setting(cause).with_limit(MAX_SIDE));
        }
        Ok([width as u32, height as u32])
    }

    /// Every tile must have `side`. A missing one is a hole.
    pub fn open(
        self,
        side: u32,
        encoding: Encoding,
        credit: &str,
        read: Box<ReadTile>,
    ) -> Result<Box<dyn RowSource>> {
        let size = self.samples(side)?;
        let step =
            DVec2::new(2.0, -2.0) * HALF_WORLD_M / (f64::from(1 << self.zoom) * f64::from(side));
        let first = DVec2::from(self.rect.first.map(f64::from)) * f64::from(side) + 0.5;
        let origin = DVec2::new(-HALF_WORLD_M, HALF_WORLD_M) + first * step;
        let map = Map { crs: Crs::from_epsg(WEB_MERCATOR, false), origin, step, size };
        let bare = MemorySource::new(size, [1.0; 2], Vec::new()).grid;
        let grid = Grid {
            quantisation: Some(encoding.scale()),
            credit: credit.to_owned(),
            ..map.applied_to(&bare, None)
        };
        Ok(Box::new(TileRows { set: self, side, grid, read, strip: Vec::new(), strip_y: None }))
    }
}

struct TileRows {
    set: TileSet,
    side: u32,
    grid: Grid,
    read: Box<ReadTile>,
    /// The row of tiles that was read last.
    strip: Vec<Option<TileHeights>>,
    strip_y: Option<i32>,
}

impl RowSource for TileRows {
    fn grid(&self) -> &Grid {
        &self.grid
    }

    fn read_rows(&mut self, first_row: u32, heights_m: &mut [f32]) -> Result<()> {
        let (Rect { first, end }, side) = (self.set.rect, self.side as usize);
        for (row, out) in (first_row..).zip(heights_m.chunks_mut(self.grid.width as usize)) {
            let y = first[1] + (row / self.side) as i32;
            if self.strip_y != Some(y) {
                (self.strip, self.strip_y) = (Vec::new(), None);
                let tiles = (first[0]..end[0])
                    .into_par_iter()
                    .map(|x| (self.read)(self.set.wrapped([x, y])));
                self.strip = tiles.collect::<Result<_>>()?;
                self.strip_y = Some(y);
            }
            for (out, tile) in out.chunks_mut(side).zip(&self.strip) {
                match tile {
                    Some(tile) if tile.side != self.side => {
                        return Err(Error::data("its tiles differ in size"));
                    }
                    Some(tile) => {
                        out.copy_from_slice(&tile.heights_m[row as usize % side * side..][..side])
                    }
                    None => out.fill(UNCOVERED),
                }
            }
        }
        Ok(())
    }
}
