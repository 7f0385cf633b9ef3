//! Warnings of a no-data value that a file does not declare.

use crate::Result;
use crate::app::console;
use crate::terrain::grid::{Grid, RowSource};

/// Zeros are a collar, and no sea, when no other sample comes this near them.
const LEAST_GAP_M: f32 = 50.0;

pub fn nodata_warning(mark: f32) -> String {
    // A float prints with the fewest digits, which are not those of a large integer.
    let mark = f64::from(mark);
    format!("{mark} often marks missing data; if it does here, give --nodata {mark}.")
}

/// Warns as soon as the rows that have been read show it.
pub struct Watched {
    source: Box<dyn RowSource>,
    /// Whether it is on a map, and no sample so far is near zero without being zero.
    may_have_collar: bool,
    has_zero: bool,
    has_ground: bool,
}

impl Watched {
    pub fn new(source: Box<dyn RowSource>) -> Self {
        let may_have_collar = source.grid().georeference.is_some();
        Self { source, may_have_collar, has_zero: false, has_ground: false }
    }

    /// `gdalwarp` fills the corners with zeros unless it is given a no-data value.
    fn watch_for_collar(&mut self, first_row: u32, heights_m: &[f32]) {
        // Without an early exit this vectorises.
        let any =
            |test: fn(f32) -> bool| heights_m.iter().fold(false, |any, h| any | test(h.abs()));
        self.may_have_collar = !any(|it| it > 0.0 && it < LEAST_GAP_M);
        self.has_zero = self.has_zero || any(|it| it == 0.0);
        self.has_ground = self.has_ground || any(|it| it > 0.0);
        let Grid { width, height, .. } = *self.grid();
        let is_last = first_row + (heights_m.len() / width as usize) as u32 == height;
        if is_last && self.may_have_collar && self.has_zero && self.has_ground {
            console::warn_once(&format!(
                "Some heights are 0, and no other is within {LEAST_GAP_M} m of it; if 0 marks missing data, give --nodata 0."
            ));
        }
    }
}

impl RowSource for Watched {
    fn grid(&self) -> &Grid {
        self.source.grid()
    }

    fn read_rows(&mut self, first_row: u32, heights_m: &mut [f32]) -> Result<()> {
        self.source.read_rows(first_row, heights_m)?;
        self.suspected_nodata().inspect(|&mark| console::warn_once(&nodata_warning(mark)));
        if self.may_have_collar {
            self.watch_for_collar(first_row, heights_m);
        }
        Ok(())
    }

    fn suspected_nodata(&self) -> Option<f32> {
        self.source.suspected_nodata()
    }
}
