//! One file's grid of stored values, whatever its format.

use std::ops::{ControlFlow, Range};
use std::path::{Path, PathBuf};

use glam::DAffine2;

use super::decoder::Decoder;
use super::fault::{Decoded, Fault, WARP};
use super::gdal_xml::Metadata;
use super::geo::{Crs, MapUnit, Placement, Vertical, placement, wkt};
use super::pixels::Pixels;
use crate::Result;
use crate::geom::Rect;
use crate::terrain::grid::{MAX_SIDE, Quantisation};

pub const IDENTITY: Quantisation = Quantisation { step_m: 1.0, offset_m: 0.0 };

/// What the stored values say about heights.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Meaning {
    /// Shares of full scale, as in a game's heightmap.
    Relative,
    /// Lengths, or, if they are floats that all lie within 0 to 1, shares.
    Plain,
    /// This map gives lengths.
    Scaled(Quantisation),
    /// Red, green and blue, which may be grey or packed heights.
    Colour,
}

pub struct Raster {
    pub path: PathBuf,
    pub size: [u32; 2],
    pub pixels: Pixels,
    pub meaning: Meaning,
    pub holds_integers: bool,
    pub vertical: Vertical,
    pub crs: Crs,
    /// From a stored sample's column and row to its centre on the map, as the file states it.
    pub to_map: Option<DAffine2>,
    /// The same for rows from north to south, once [`Self::settle`] has run.
    pub placement: Option<Placement>,
    /// A raster of the same size, which is zero where this one has no data.
    pub mask: Option<Box<Raster>>,
    /// The value of each stored index, if there is a palette to apply.
    pub palette: Vec<f32>,
    /// The first stored row is the southern one.
    pub south_first: bool,
    pub notes: Vec<String>,
    /// The samples that matter, with rows counted from the north.
    pub windows: Vec<Rect>,
    decoder: Box<dyn Decoder>,
    /// The last block that was wanted only in part.
    block: Vec<f32>,
    block_rows: Range<u32>,
}

/// The size as the rest of the program needs it, or the reason why it will not do.
pub fn checked_size(width: u64, height: u64) -> Decoded<[u32; 2]> {
    if [width, height].iter().all(|side| (2..=u64::from(MAX_SIDE)).contains(side)) {
        return Ok([width as u32, height as u32]);
    }
    Err(Fault::new(format!(
        "claims {width} × {height} samples, and each side must be 2 to {MAX_SIDE}; \
         if the header is right, crop or resample the file"
    ))
    .with_limit(MAX_SIDE))
}

impl Raster {
    pub fn new(
        path: &Path,
        size: [u32; 2],
        pixels: Pixels,
        decoder: impl Decoder + 'static,
    ) -> Self {
        Self {
            path: path.to_owned(),
            size,
            pixels,
            meaning: Meaning::Plain,
            holds_integers: !pixels.sample.is_float(),
            vertical: Vertical::default(),
            crs: Crs::default(),
            to_map: None,
            placement: None,
            mask: None,
            palette: Vec::new(),
            south_first: false,
            notes: Vec::new(),
            windows: vec![Rect::of_size(size)],
            decoder: Box::new(decoder),
            block: Vec::new(),
            block_rows: 0..0,
        }
    }

    /// Takes in what GDAL has noted, in place of what was known.
    pub fn describe(&mut self, metadata: &Metadata) -> Decoded<()> {
        if let Some(text) = &metadata.wkt {
            let (crs, vertical) = wkt::parse(text);
            self.vertical = vertical.or(self.vertical);
            if crs.unit != MapUnit::Unknown {
                self.crs = crs;
            }
        }
        self.vertical.unit_m = metadata.unit_m.or(self.vertical.unit_m);
        self.to_map = metadata.to_map.or(self.to_map);
        let is_present = |band: &usize| (1..self.pixels.channels).contains(band);
        self.pixels.alpha = metadata.band_of("alpha").filter(is_present).or(self.pixels.alpha);
        self.pixels.nodata = metadata.nodata.or(self.pixels.nodata);
        let known = if let Meaning::Scaled(scale) = self.meaning { scale } else { IDENTITY };
        self.set_scale(Quantisation {
            step_m: metadata.scale.unwrap_or(known.step_m),
            offset_m: metadata.offset.unwrap_or(known.offset_m),
        })
    }

    pub fn set_scale(&mut self, scale: Quantisation) -> Decoded<()> {
        if !((1e-12..1e12).contains(&scale.step_m.abs()) && scale.offset_m.abs() <= 1e12) {
            return Err(Fault::damaged("its scale or offset is zero or out of range"));
        }
        if scale != IDENTITY && self.meaning != Meaning::Colour {
            self.meaning = Meaning::Scaled(scale);
        }
        Ok(())
    }

    /// Works out the placement, once the file and its sidecars have had their say.
    pub fn settle(&mut self) -> Decoded<()> {
        let Some(to_map) = self.to_map else { return Ok(()) };
        placement::check(to_map)?;
        let mut placed = Placement::unlocated([to_map.x_axis, to_map.y_axis].map(|it| it.length()));
        if placement::is_upright(to_map) {
            self.south_first = to_map.y_axis.y > 0.0;
            let north_row = if self.south_first { self.size[1] - 1 } else { 0 };
            let north = to_map.translation.y + to_map.y_axis.y * f64::from(north_row);
            placed.origin = Some([to_map.translation.x, north]);
        } else if matches!(self.crs.unit, MapUnit::Angle(_))
            || self.crs.geodesy.as_ref().is_some_and(|it| it.is_mercator())
        {
            return Err(Fault::new(format_args!(
                "is rotated or mirrored on the map; straighten it with `{WARP} FILE out.tif`"
            )));
        } else {
            self.notes.push("The grid is rotated or mirrored on the map, and is shown as stored; `gdalwarp` turns it north-up.".into());
        }
        self.placement = Some(placed);
        Ok(())
    }

    /// For a file that knows its metres between samples, and no place.
    pub fn set_spacing(&mut self, spacing_m: [f64; 2]) {
        self.placement = Some(Placement::unlocated(spacing_m));
        self.crs.unit = MapUnit::Length(1.0);
    }

    pub fn origin(&self) -> Option<[f64; 2]> {
        self.placement?.origin
    }

    /// Reads whole rows of values, counted from the north.
    pub fn read_rows(&mut self, first_row: u32, values: &mut [f32]) -> Result<()> {
        if !self.south_first {
            return self.read_stored(first_row, values);
        }
        let width = self.size[0] as usize;
        self.read_stored(self.size[1] - first_row - (values.len() / width) as u32, values)?;
        values.reverse();
        values.chunks_mut(width).for_each(<[f32]>::reverse);
        Ok(())
    }

    /// Says that only these samples matter from now on.
    pub fn restrict(&mut self, windows: &[Rect]) {
        let inside = windows.iter().map(|window| window.within(Rect::of_size(self.size)));
        self.windows = inside.filter(|window| !window.is_empty()).collect();
        let columns: Vec<_> =
            self.windows.iter().map(|it| it.first[0] as u32..it.end[0] as u32).collect();
        self.decoder.restrict(&columns);
        self.mask.iter_mut().for_each(|mask| mask.restrict(windows));
        self.block_rows = 0..0;
    }

    /// The rows that matter, counted from the north.
    pub fn wanted_rows(&self) -> Range<u32> {
        let all = self.windows.iter().copied().fold(Rect::EMPTY, Rect::union);
        all.first[1] as u32..all.end[1] as u32
    }

    /// Shows `visit` the rows that matter in stored order until it has seen enough.
    pub fn scan(
        &mut self,
        mut visit: impl FnMut(&[f32]) -> ControlFlow<()>,
    ) -> Result<ControlFlow<()>> {
        let [width, height] = self.size;
        let strip_rows = ((1 << 19) / width).clamp(1, 64);
        let mut strip = Vec::new();
        let mut flow = ControlFlow::Continue(());
        let rows = self.wanted_rows();
        let rows = if self.south_first { height - rows.end..height - rows.start } else { rows };
        for first_row in rows.clone().step_by(strip_rows as usize) {
            strip.resize(strip_rows.min(rows.end - first_row) as usize * width as usize, 0.0);
            self.read_stored(first_row, &mut strip)?;
            flow = visit(&strip);
            if flow.is_break() {
                break;
            }
        }
        self.rest();
        Ok(flow)
    }

    pub fn rest(&mut self) {
        self.decoder.rest();
        self.mask.iter_mut().for_each(|mask| mask.rest());
        (self.block, self.block_rows) = (Vec::new(), 0..0);
    }

    fn read_stored(&mut self, first_row: u32, values: &mut [f32]) -> Result<()> {
        self.read_blocks(first_row, values)?;
        if !self.palette.is_empty() {
            for value in values.iter_mut().filter(|value| !value.is_nan()) {
                *value = self.palette.get(*value as usize).copied().unwrap_or(f32::NAN);
            }
        }
        if let Some(mask) = &mut self.mask {
            let mut marks = vec![0.0; values.len()];
            mask.read_stored(first_row, &mut marks)?;
            values
                .iter_mut()
                .zip(marks)
                .filter(|(_, mark)| *mark == 0.0)
                .for_each(|(value, _)| *value = f32::NAN);
        }
        Ok(())
    }

    fn read_blocks(&mut self, mut row: u32, mut values: &mut [f32]) -> Result<()> {
        let (width, height) = (self.size[0] as usize, self.size[1]);
        let block_rows = self.decoder.block_rows();
        // Bounds what a decoder holds besides the caller's own buffer.
        let most_rows = ((1 << 23) / self.size[0]).max(block_rows);
        while !values.is_empty() {
            let wanted = ((values.len() / width) as u32).min(most_rows);
            let rows;
            if self.block_rows.contains(&row) {
                rows = wanted.min(self.block_rows.end - row);
                let held = &self.block[(row - self.block_rows.start) as usize * width..];
                values[..rows as usize * width].copy_from_slice(&held[..rows as usize * width]);
            } else if row.is_multiple_of(block_rows) && wanted >= block_rows {
                rows = wanted - wanted % block_rows;
                let decoded =
                    self.decoder.decode(row, &self.pixels, &mut values[..rows as usize * width]);
                decoded.map_err(|fault| fault.in_file(&self.path))?;
            } else {
                let start = row - row % block_rows;
                self.load_block(start..height.min(start + block_rows))?;
                continue;
            }
            row += rows;
            values = &mut values[rows as usize * width..];
        }
        Ok(())
    }

    fn load_block(&mut self, rows: Range<u32>) -> Result<()> {
        let length = rows.len() * self.size[0] as usize;
        if self.block.len() != length {
            // Fresh zeroed pages cost nothing until a decoder really has data for them.
            self.block = vec![0.0; length];
        }
        self.block_rows = 0..0;
        let decoded = self.decoder.decode(rows.start, &self.pixels, &mut self.block);
        decoded.map_err(|fault| fault.in_file(&self.path))?;
        self.block_rows = rows;
        Ok(())
    }
}
