//! Resamples an image that is rotated, or in another system, onto the terrain's grid.

use glam::{DVec2, IVec2, UVec2, Vec4};
use rayon::prelude::*;

use super::photo::Photo;
use crate::formats::decoder::MAX_BLOCK_BYTES;
use crate::formats::fault::{Decoded, Fault};
use crate::formats::geo::Convert;
use crate::terrain::drape::{DrapeShape, DrapeSource, Pixel};

/// Projections are worked out this many pixels apart, and interpolated between.
const EXACT_EVERY: usize = 16;
/// A rectangle's image is bounded by that of a lattice with this many cells a side.
const LATTICE: u32 = 32;

/// The part of the image that lies over the terrain.
struct Window {
    first: IVec2,
    size: IVec2,
    pixels: Vec<Pixel>,
}

/// The box around the image of a box, as far as it has one.
fn bounds(convert: &Convert, [low, high]: [DVec2; 2]) -> [DVec2; 2] {
    let shares = (0..=LATTICE)
        .flat_map(|y| (0..=LATTICE).map(move |x| UVec2::new(x, y).as_dvec2() / f64::from(LATTICE)));
    let points = shares.filter_map(|share| convert(low + share * (high - low)));
    points.fold([DVec2::MAX, DVec2::MIN], |[low, high], point| [low.min(point), high.max(point)])
}

/// `to_pixel` leads from the terrain's samples, which end at `last`, to the image's pixels, and
/// `to_sample` back. `None` if they do not overlap.
pub fn warp(
    mut photo: Photo,
    to_pixel: Box<Convert>,
    to_sample: &Convert,
    last: DVec2,
) -> Decoded<Option<DrapeSource>> {
    let size = UVec2::from(photo.raster.size).as_dvec2();
    let [low, high] = bounds(&*to_pixel, [DVec2::ZERO, last]);
    let [first_px, end_px] = [(low - 2.0).max(DVec2::ZERO).floor(), (high + 3.0).min(size).ceil()];
    if first_px.cmpge(end_px).any() {
        return Ok(None);
    }
    let [low, high] = bounds(to_sample, [first_px - 0.5, end_px - 0.5]);
    let [low, high] = [low.max(DVec2::ZERO), high.min(last)];
    let density = |axis: DVec2| {
        Some(to_pixel(low.midpoint(high) + axis)?.distance(to_pixel(low.midpoint(high))?))
    };
    let Some(density) = density(DVec2::X).zip(density(DVec2::Y)).filter(|_| low.cmplt(high).all())
    else {
        return Ok(None);
    };
    let size_px = ((high - low) * DVec2::from(density)).ceil().max(DVec2::ONE);
    let most = (MAX_BLOCK_BYTES / 4) as f64;
    if (end_px - first_px).element_product().max(size_px.element_product() / 4.0) > most {
        let cause = "is too large to turn or reproject in memory; do that with `gdalwarp`";
        return Err(Fault::new(cause).with_limit(most));
    }
    let window = Window::read(&mut photo, first_px.as_ivec2(), end_px.as_ivec2())?;
    let shape =
        DrapeShape { size_px: size_px.as_uvec2().into(), corners: [low.into(), high.into()] };
    let read_rows = move |first_row: u32, out: &mut [Pixel]| {
        out.par_chunks_mut(size_px.x as usize).enumerate().for_each(|(row, out)| {
            let exact = |column: usize| {
                let centre = DVec2::new(column as f64, f64::from(first_row) + row as f64) + 0.5;
                to_pixel(low + centre / size_px * (high - low))
            };
            for (start, run) in (0..).step_by(EXACT_EVERY).zip(out.chunks_mut(EXACT_EVERY)) {
                let ends = exact(start).zip(exact(start + EXACT_EVERY));
                for (step, pixel) in run.iter_mut().enumerate() {
                    let share = step as f64 / EXACT_EVERY as f64;
                    *pixel = ends.map_or([0; 4], |(from, to)| window.at(from.lerp(to, share)));
                }
            }
        });
        Ok(())
    };
    Ok(Some(DrapeSource { shape, read_rows: Box::new(read_rows) }))
}

impl Window {
    fn read(photo: &mut Photo, first: IVec2, end: IVec2) -> Decoded<Self> {
        let mut row = vec![[0; 4]; photo.raster.size[0] as usize];
        let mut pixels = Vec::new();
        for y in first.y..end.y {
            photo.read_rows(y as u32, &mut row)?;
            pixels.extend_from_slice(&row[first.x as usize..end.x as usize]);
        }
        Ok(Self { first, size: end - first, pixels })
    }

    /// Bilinear, and clear outside.
    fn at(&self, point: DVec2) -> Pixel {
        let point = point - self.first.as_dvec2();
        if point.cmplt(DVec2::splat(-0.5)).any() || point.cmpgt(self.size.as_dvec2() - 0.5).any() {
            return [0; 4];
        }
        let corner = |x: i32, y: i32| {
            let at =
                (point.floor().as_ivec2() + IVec2::new(x, y)).clamp(IVec2::ZERO, self.size - 1);
            Vec4::from(self.pixels[(at.y * self.size.x + at.x) as usize].map(f32::from))
        };
        let share = point.fract_gl().as_vec2();
        let along = |y| corner(0, y).lerp(corner(1, y), share.x);
        (along(0).lerp(along(1), share.y) + 0.5).as_u8vec4().into()
    }
}
