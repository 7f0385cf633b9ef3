//! A colour image laid over a terrain, as a pyramid of tiles.

use std::fmt;
use std::sync::Arc;

use glam::DVec2;

use super::format::drape_codec;
use crate::Result;
use crate::geom::{Address, Layout, Rect};
use crate::store::container::Container;

pub use super::drape_shape::{DrapeShape, Pixel, ReadPixels};

/// An image that is read in strips, so that it need not fit in memory.
pub struct DrapeSource {
    pub shape: DrapeShape,
    pub read_rows: Box<ReadPixels>,
}

/// A colour image that is laid over a terrain, and streamed as its heights are. Clones are cheap.
#[derive(Clone)]
pub struct Drape {
    file: Arc<Container>,
    pub(crate) shape: DrapeShape,
    /// A pixel is a cell of this layout.
    pub(crate) layout: Layout,
}

impl Drape {
    /// The drape that a file holds, if any.
    pub(crate) fn of(file: &Arc<Container>) -> Result<Option<Self>> {
        let Some(shape) = file.section::<DrapeShape>(drape_codec::SHAPE, 1 << 10)? else {
            return Ok(None);
        };
        let is_placed = shape.pixel_span().iter().all(|span| (1e-9..1e9).contains(span));
        let layout = shape.layout().ok().filter(|_| is_placed);
        let layout = layout.ok_or_else(|| file.damaged("the drape", "its shape is impossible"))?;
        Ok(Some(Self { file: Arc::clone(file), shape, layout }))
    }

    /// The pixels of a tile and its rim, row by row.
    pub(crate) fn tile(&self, tile: Address) -> Result<Vec<Pixel>> {
        let number = self.layout.tile_number(tile);
        let bytes = self.file.indexed(drape_codec::INDEX, number, drape_codec::MAX_BYTES);
        let pixels = bytes.and_then(|bytes| Ok(drape_codec::decode(&bytes)?));
        pixels.map_err(|cause| self.file.damaged(format_args!("colour tile {tile}"), cause))
    }

    /// The image that this was made from.
    pub(crate) fn source(self) -> DrapeSource {
        let shape = self.shape;
        self.pixels_from([0; 2], shape)
    }

    /// The part of it over some of the terrain's samples, as a drape for those alone.
    pub(crate) fn cut(self, samples: Rect) -> Option<DrapeSource> {
        let (corner, span) =
            (DVec2::from(self.shape.corners[0]), DVec2::from(self.shape.pixel_span()));
        let [origin, last] =
            [samples.first, samples.last()].map(|it| DVec2::from(it.map(f64::from)));
        let first = ((origin - corner) / span).floor().max(DVec2::ZERO);
        let end = ((last - corner) / span).ceil().min(self.shape.size_px.map(f64::from).into());
        let corners = [first, end].map(|pixel| (corner + pixel * span - origin).into());
        let shape = DrapeShape { size_px: (end - first).as_uvec2().into(), corners };
        first.cmplt(end).all().then(|| self.pixels_from(first.as_uvec2().into(), shape))
    }

    fn pixels_from(self, [left, top]: [u32; 2], shape: DrapeShape) -> DrapeSource {
        const TILE: u32 = DrapeShape::TILE_PX as u32;
        let (mut strip, mut strip_y, mut line) = (Vec::new(), None, Vec::new());
        let columns = left / TILE..(left + shape.size_px[0]).div_ceil(TILE);
        let read_rows = move |first_row: u32, pixels: &mut [Pixel]| {
            for (row, out) in (top + first_row..).zip(pixels.chunks_mut(shape.size_px[0] as usize))
            {
                let y = row / TILE;
                if strip_y != Some(y) {
                    let tiles = columns.clone().map(|x| Address::new(0, x, y));
                    strip = tiles.map(|tile| self.tile(tile)).collect::<Result<_>>()?;
                    strip_y = Some(y);
                }
                let start = (row % TILE + 1) as usize * DrapeShape::SLOT_PX + 1;
                line.clear();
                strip
                    .iter()
                    .for_each(|tile| line.extend_from_slice(&tile[start..][..TILE as usize]));
                out.copy_from_slice(&line[(left % TILE) as usize..][..out.len()]);
            }
            Ok(())
        };
        DrapeSource { shape, read_rows: Box::new(read_rows) }
    }
}

impl fmt::Debug for Drape {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "Drape({}, {:?})", self.file.name(), self.shape)
    }
}
