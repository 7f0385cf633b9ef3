//! Heights as every reader and generator delivers them: a description, and rows.

use crate::geom::Rect;
use crate::{Error, Result};

/// The most samples along either side of a terrain.
pub const MAX_SIDE: u32 = crate::geom::Layout::MAX_STORED_SIDE;

/// The NaN for ground that no file covers, such as a mosaic's missing tile. `Voids::Auto` leaves
/// it a hole even where data surrounds it.
pub const UNCOVERED: f32 = f32::from_bits(0x7fc0_0001);

/// What a grid of heights is, without the heights.
#[derive(Clone, Debug, PartialEq)]
pub struct Grid {
    /// Samples from west to east, from 2 to [`MAX_SIDE`].
    pub width: u32,
    /// Samples from north to south, from 2 to [`MAX_SIDE`].
    pub height: u32,
    /// Ground distance between samples along x and z.
    pub spacing_m: [f64; 2],
    /// Set when heights come from integers, so that they can be stored as integers again.
    pub quantisation: Option<Quantisation>,
    pub georeference: Option<Georeference>,
    /// Every guess made while reading, as a sentence with the setting that overrides it.
    pub assumptions: Vec<String>,
    /// Whom to credit wherever the terrain is shown, or nothing.
    pub credit: String,
}

impl Grid {
    /// Refuses a spacing whose distances `f32` could not hold.
    pub(crate) fn check_spacing(&self) -> Result<()> {
        if self.spacing_m.iter().all(|spacing_m| (1e-9..=1e9).contains(spacing_m)) {
            return Ok(());
        }
        let [x, z] = self.spacing_m;
        Err(Error::setting(format!("a spacing of {x} by {z} m is not within 1e-9 to 1e9 m")))
    }
}

/// The linear map from stored integers to metres.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Quantisation {
    pub step_m: f64,
    pub offset_m: f64,
}

impl Quantisation {
    /// The height of a stored integer. Readers use this very expression, so codes round-trip.
    pub fn height_m(self, code: f64) -> f32 {
        (code * self.step_m + self.offset_m) as f32
    }

    /// The stored integer nearest to a height.
    pub fn code(self, height_m: f32) -> f64 {
        ((f64::from(height_m) - self.offset_m) / self.step_m).round_ties_even()
    }
}

/// Where a grid lies on Earth, in the units of its coordinate reference system.
#[derive(Clone, Debug, PartialEq)]
pub struct Georeference {
    /// Easting and northing (or longitude and latitude) of the north-west sample's centre.
    pub origin: [f64; 2],
    /// Change of those coordinates per column and per row; the second is negative.
    pub step: [f64; 2],
    /// Whether the coordinates are degrees.
    pub geographic: bool,
    /// The system as GeoTIFF states it: the key directory, its doubles and its text.
    pub geo_keys: Vec<u16>,
    pub geo_doubles: Vec<f64>,
    pub geo_text: String,
}

/// A grid of heights that is read in strips, so that it need not fit in memory.
pub trait RowSource: Send {
    fn grid(&self) -> &Grid;

    /// Fills `heights_m`, a whole number of rows, from `first_row` (0 is north) on. No-data is
    /// NaN; every other height is finite. Any order works; north to south is the fast one.
    fn read_rows(&mut self, first_row: u32, heights_m: &mut [f32]) -> Result<()>;

    /// Says that only these samples matter from now on. Others may be left unread, and be anything.
    fn restrict(&mut self, _windows: &[Rect]) {}

    /// Whether its voids are filled already, so that [`Self::read_masked_rows`] gives no NaN.
    fn has_mask(&self) -> bool {
        false
    }

    /// As [`Self::read_rows`]. `mask` is empty unless the source has one.
    fn read_masked_rows(
        &mut self,
        first_row: u32,
        heights_m: &mut [f32],
        _mask: &mut [Mask],
    ) -> Result<()> {
        self.read_rows(first_row, heights_m)
    }

    /// A stored value among those read so far that looks like an undeclared mark for no data.
    fn suspected_nodata(&self) -> Option<f32> {
        None
    }
}

/// Whichever of the lowest and the highest value is one that programs write for no data.
pub fn nodata_mark([lowest, highest]: [f32; 2]) -> Option<f32> {
    const LOW: [f32; 9] =
        [-999.0, -9999.0, -32767.0, -32768.0, -99999.0, -999_999.0, -1e6, i32::MIN as f32, -1e10];
    const HIGH: [f32; 4] = [9999.0, 32767.0, 65535.0, 99999.0];
    LOW.contains(&lowest).then_some(lowest).or(HIGH.contains(&highest).then_some(highest))
}

/// What the source had at a sample.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(u8)]
pub enum Mask {
    Data,
    /// No data; the filled height is drawn.
    Filled,
    /// No data; the filled height shapes the mesh, but nothing is drawn.
    Hole,
}

/// A grid held in memory, row by row.
pub struct MemorySource {
    pub grid: Grid,
    pub heights_m: Vec<f32>,
}

impl MemorySource {
    /// Plain heights with no georeference.
    pub fn new(size: [u32; 2], spacing_m: [f64; 2], heights_m: Vec<f32>) -> Self {
        let grid = Grid {
            width: size[0],
            height: size[1],
            spacing_m,
            quantisation: None,
            georeference: None,
            assumptions: Vec::new(),
            credit: String::new(),
        };
        Self { grid, heights_m }
    }
}

impl RowSource for MemorySource {
    fn grid(&self) -> &Grid {
        &self.grid
    }

    fn read_rows(&mut self, first_row: u32, heights_m: &mut [f32]) -> Result<()> {
        let start = first_row as usize * self.grid.width as usize;
        heights_m.copy_from_slice(&self.heights_m[start..start + heights_m.len()]);
        Ok(())
    }
}
