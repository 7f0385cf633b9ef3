//! XYZ grids: a point on each line, in any order. Points that are left out have no data.

mod points;

use std::fs::File;
use std::io::Cursor;
use std::path::Path;

use rustc_hash::FxHashSet;

pub use self::points::has_points;
use super::decoder::{MAX_BLOCK_BYTES, Seekable};
use super::fault::{Decoded, Fault};
use super::geo::placement::north_up;
use super::options::ByteOrder;
use super::pixels::{Pixels, Sample};
use super::plain::PlainRows;
use super::raster::{Raster, checked_size};
use crate::terrain::grid::MAX_SIDE;

/// How far, in cells, a point may lie from its grid line. Files round their coordinates.
const TOLERANCE: f64 = 0.1;
/// Scattered points with rounded coordinates lie on a grid too, but a nearly empty one.
const MAX_SAMPLES_PER_POINT: u64 = 50;
/// A NaN that no height is stored as.
const UNSET: [u8; 4] = [0xff; 4];

fn scattered() -> Fault {
    Fault::new(
        "holds scattered points, not a regular grid; interpolate them to a raster first, in a GIS or with PDAL",
    )
}

/// Evenly spaced grid lines.
#[derive(Clone, Copy)]
struct Axis {
    lowest: f64,
    step: f64,
    count: u64,
}

impl Axis {
    fn through(coordinates: FxHashSet<u64>) -> Decoded<Self> {
        let mut lines: Vec<_> = coordinates.into_iter().map(f64::from_bits).collect();
        lines.sort_by(f64::total_cmp);
        let gaps = || lines.windows(2).map(|pair| pair[1] - pair[0]);
        let too_few =
            || Fault::new("has fewer than two columns or rows of points; check the export");
        let least = gaps().reduce(f64::min).ok_or_else(too_few)?;
        // Counting gap by gap keeps the rounding of one gap from adding up.
        let cells: f64 = gaps().map(|gap| (gap / least).round()).sum();
        let axis = Self {
            lowest: lines[0],
            step: (lines[lines.len() - 1] - lines[0]) / cells,
            count: (cells + 1.0) as u64,
        };
        lines.iter().all(|&line| axis.index(line).is_some()).then_some(axis).ok_or_else(scattered)
    }

    fn index(self, coordinate: f64) -> Option<usize> {
        let place = (coordinate - self.lowest) / self.step;
        let is_on_line = (place - place.round()).abs() <= TOLERANCE
            && (0.0..self.count as f64).contains(&place.round());
        is_on_line.then_some(place.round() as usize)
    }
}

pub fn open(path: &Path) -> Decoded<Raster> {
    let mut lines = [(); 2].map(|()| FxHashSet::default());
    let mut count = 0_u64;
    let mut holds_integers = true;
    points::read(File::open(path)?, |point| {
        for (lines, coordinate) in lines.iter_mut().zip(point) {
            // Adding zero turns -0 into 0.
            lines.insert((coordinate + 0.0).to_bits());
        }
        count += 1;
        holds_integers &= point[2].is_nan() || point[2].fract() == 0.0;
        lines
            .iter()
            .all(|lines| lines.len() <= MAX_SIDE as usize)
            .then_some(())
            .ok_or_else(scattered)
    })?;
    let [east, north] = lines.map(Axis::through);
    let axes @ [east, north] = [east?, north?];
    let samples = east.count.saturating_mul(north.count);
    if samples > MAX_SAMPLES_PER_POINT * count {
        return Err(scattered());
    }
    if samples > MAX_BLOCK_BYTES / 4 {
        let cause = format!(
            "spans {} × {} samples, too many to hold; convert it with `gdal_translate FILE out.tif`",
            east.count, north.count
        );
        return Err(Fault::new(cause).with_limit((MAX_BLOCK_BYTES / 4) as f64));
    }
    let size = checked_size(east.count, north.count)?;
    let own_path = path.to_owned();
    let rows = PlainRows::new(size[0], Box::new(move || gridded(&own_path, axes)));
    let mut raster = Raster::new(path, size, Pixels::single(Sample::F32, ByteOrder::Little), rows);
    raster.holds_integers = holds_integers;
    let top = north.lowest + north.step * f64::from(size[1] - 1);
    raster.to_map = Some(north_up([east.lowest, top], [east.step, north.step]));
    Ok(raster)
}

/// All samples, row by row from the north.
fn gridded(path: &Path, [east, north]: [Axis; 2]) -> Decoded<Box<dyn Seekable>> {
    let mut samples = vec![UNSET; (east.count * north.count) as usize];
    points::read(File::open(path)?, |[x, y, height]| {
        let (column, row) = east.index(x).zip(north.index(y)).ok_or_else(scattered)?;
        let stored = (height as f32).to_le_bytes();
        let sample = &mut samples[(north.count as usize - 1 - row) * east.count as usize + column];
        if ![UNSET, stored].contains(&std::mem::replace(sample, stored)) {
            return Err(Fault::new(format_args!(
                "{x}, {y} has a second height; keep one point for each place"
            )));
        }
        Ok(())
    })?;
    Ok(Box::new(Cursor::new(samples.into_flattened())))
}
