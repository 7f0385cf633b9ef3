//! Samples a raster wherever the samples of another grid lie on it, a strip at a time.
//!
//! A strip may cross the raster at any angle, and rasters are quick to read only from north to south,
//! so rows that have been read wait in the system's temporary folder.

use std::io::{self, Read, Seek, SeekFrom, Write};

use bytemuck::Pod;
use glam::{DVec2, IVec2, UVec2};
use parking_lot::Mutex;
use rayon::prelude::*;
use tempfile::SpooledTempFile;

use super::geo::Convert;
use crate::geom::Rect;
use crate::store::cannot_write;
use crate::{Error, Result};

/// The most that one raster may put in that folder.
const MAX_SAMPLES: u64 = 1 << 32;
const MAX_MEMORY_BYTES: usize = 1 << 20;
const STRIP_SAMPLES: usize = 1 << 20;
/// One thread's share of a strip, and the most of the raster that it holds.
const BATCH_SAMPLES: usize = 1 << 13;
const WINDOW_SAMPLES: i64 = 1 << 17;
/// Places are worked out this many rows apart, and interpolated if that is within the tolerance.
const RUN_ROWS: i32 = 32;
const TOLERANCE_CELLS: f64 = 0.005;

/// What can be resampled.
pub trait Blend: Pod + Send + Sync {
    /// `corners` are north-west, north-east, south-west and south-east, and `share` is the place among them.
    fn blend(corners: [Self; 4], share: DVec2) -> Self;

    /// Whether what lies under it shows.
    fn is_blank(self) -> bool;
}

pub type ReadRows<'a, T> = dyn FnMut(u32, &mut [T]) -> Result<()> + 'a;

pub struct Resampler {
    size: IVec2,
    /// From the grid's columns and rows to the raster's.
    to_raster: Box<Convert>,
    store: Mutex<SpooledTempFile>,
    stored_rows: i32,
}

impl Resampler {
    pub fn new(size: [u32; 2], to_raster: Box<Convert>) -> Result<Self> {
        if u64::from(size[0]) * u64::from(size[1]) > MAX_SAMPLES {
            let cause =
                format!("has over {MAX_SAMPLES} samples to turn or reproject; crop it first");
            return Err(Error::data(cause).with_limit(MAX_SAMPLES as f64));
        }
        let store = Mutex::new(SpooledTempFile::new(MAX_MEMORY_BYTES));
        Ok(Self { size: UVec2::from(size).as_ivec2(), to_raster, store, stored_rows: 0 })
    }

    /// Fills what is blank in `part` of `out`, which holds the samples of `rows`.
    pub fn fill<T: Blend>(
        &mut self,
        read: &mut ReadRows<'_, T>,
        part: Rect,
        rows: Rect,
        out: &mut [T],
    ) -> Result<()> {
        let Rect { first: [left, top], end: [right, bottom] } = part.within(rows);
        let strip_rows = (STRIP_SAMPLES / (right - left).max(1) as usize).clamp(1, 128);
        for first in (top..bottom).step_by(strip_rows) {
            let strip =
                Rect { first: [left, first], end: [right, bottom.min(first + strip_rows as i32)] };
            let places = self.places(strip);
            self.store_rows(read, self.window_of(&places).end[1])?;
            let mut values = vec![T::zeroed(); places.len()];
            (places.par_chunks(BATCH_SAMPLES).zip(values.par_chunks_mut(BATCH_SAMPLES)))
                .try_for_each(|(places, values)| self.sample(places, values))
                .map_err(failed)?;
            let [height, width] = [strip.size()[1], rows.size()[0]];
            let [column, row] = rows.place(strip.first);
            out[row * width..].par_chunks_mut(width).take(height).enumerate().for_each(
                |(row, out)| {
                    for (out, index) in
                        out[column..].iter_mut().zip((row..places.len()).step_by(height))
                    {
                        if out.is_blank() && !places[index].is_nan() {
                            *out = values[index];
                        }
                    }
                },
            );
        }
        Ok(())
    }

    /// Column by column, and NaN off the raster. They do not depend on how the grid is cut into strips.
    fn places(&self, strip: Rect) -> Vec<DVec2> {
        let [width, height] = strip.size();
        let mut places = vec![DVec2::NAN; width * height];
        places.par_chunks_mut(height).enumerate().for_each(|(column, places)| {
            let x = f64::from(strip.first[0]) + column as f64;
            let exact =
                |row: i32| (self.to_raster)(DVec2::new(x, row.into())).unwrap_or(DVec2::NAN);
            let mut ends = None;
            for (row, place) in (strip.first[1]..).zip(places) {
                let start = row - row % RUN_ROWS;
                if row == start || row == strip.first[1] {
                    let [first, middle, last] =
                        [0, RUN_ROWS / 2, RUN_ROWS].map(|it| exact(start + it));
                    ends = (first.midpoint(last).distance(middle) < TOLERANCE_CELLS)
                        .then_some([first, last]);
                }
                let share = f64::from(row - start) / f64::from(RUN_ROWS);
                let found =
                    ends.map_or_else(|| exact(row), |[first, last]| first.lerp(last, share));
                let is_on = found.cmpge(DVec2::splat(-0.5)).all()
                    && found.cmple(self.size.as_dvec2() - 0.5).all();
                *place = if is_on { found } else { DVec2::NAN };
            }
        });
        places
    }

    /// The raster's samples around `places`.
    fn window_of(&self, places: &[DVec2]) -> Rect {
        let on_raster = places.iter().filter(|it| !it.is_nan());
        let [low, high] = on_raster
            .fold([DVec2::MAX, DVec2::MIN], |[low, high], &it| [low.min(it), high.max(it)]);
        let rect = Rect {
            first: low.floor().as_ivec2().into(),
            end: (high.floor() + 2.0).as_ivec2().into(),
        };
        rect.within(Rect::of_size(self.size.as_uvec2().into()))
    }

    fn store_rows<T: Blend>(&mut self, read: &mut ReadRows<'_, T>, end_row: i32) -> Result<()> {
        let (store, mut strip) = (self.store.get_mut(), Vec::new());
        while self.stored_rows < end_row {
            let most = (STRIP_SAMPLES as i32 / self.size.x).clamp(1, 128);
            let rows = most.min(self.size.y - self.stored_rows);
            strip.resize((rows * self.size.x) as usize, T::zeroed());
            read(self.stored_rows as u32, &mut strip)?;
            store.seek(offset::<T>(self.size, [0, self.stored_rows])).map_err(failed)?;
            store.write_all(bytemuck::cast_slice(&strip)).map_err(failed)?;
            self.stored_rows += rows;
        }
        Ok(())
    }

    fn sample<T: Blend>(&self, places: &[DVec2], values: &mut [T]) -> io::Result<()> {
        let rect = self.window_of(places);
        if rect.is_empty() {
            return Ok(());
        }
        let [width, height] = rect.size();
        if width as i64 * height as i64 > WINDOW_SAMPLES {
            let half = places.len().div_ceil(2);
            let mut halves = places.chunks(half).zip(values.chunks_mut(half));
            return halves.try_for_each(|(places, values)| self.sample(places, values));
        }
        let mut window = vec![T::zeroed(); width * height];
        let mut store = self.store.lock();
        for (row, out) in (rect.first[1]..).zip(window.chunks_mut(width)) {
            store.seek(offset::<T>(self.size, [rect.first[0], row]))?;
            store.read_exact(bytemuck::cast_slice_mut(out))?;
        }
        drop(store);
        for (place, value) in places.iter().zip(values).filter(|(place, _)| !place.is_nan()) {
            let first = place.floor();
            let corners = [IVec2::ZERO, IVec2::X, IVec2::Y, IVec2::ONE].map(|step| {
                let [x, y] =
                    rect.place((first.as_ivec2() + step).clamp(IVec2::ZERO, self.size - 1).into());
                window[y * width + x]
            });
            *value = T::blend(corners, place - first);
        }
        Ok(())
    }
}

fn offset<T>(size: IVec2, [column, row]: [i32; 2]) -> SeekFrom {
    SeekFrom::Start((row as u64 * size.x as u64 + column as u64) * size_of::<T>() as u64)
}

fn failed(cause: io::Error) -> Error {
    cannot_write(&std::env::temp_dir(), cause)
}

/// Bilinear among the corners that have data, and no-data where the nearest has none, as in GDAL.
impl Blend for f32 {
    fn blend(corners: [Self; 4], DVec2 { x, y }: DVec2) -> Self {
        let nearest = corners[usize::from(x >= 0.5) + 2 * usize::from(y >= 0.5)];
        if nearest.is_nan() {
            return nearest;
        }
        let weights = [(1.0 - x) * (1.0 - y), x * (1.0 - y), (1.0 - x) * y, x * y];
        let known = corners.into_iter().zip(weights).filter(|(value, _)| !value.is_nan());
        let sums: DVec2 = known.map(|(value, weight)| weight * DVec2::new(value.into(), 1.0)).sum();
        (sums.x / sums.y) as f32
    }

    fn is_blank(self) -> bool {
        self.is_nan()
    }
}
