//! Resamples an image that is rotated, or in another system, onto the terrain's grid.

use glam::{DVec2, UVec2, Vec4};

use super::photo::Photo;
use crate::formats::fault::Decoded;
use crate::formats::geo::Convert;
use crate::formats::resample::{Blend, Resampler};
use crate::geom::Rect;
use crate::terrain::drape::{DrapeShape, DrapeSource, Pixel};

/// A rectangle's image is bounded by that of a lattice with this many cells a side.
const LATTICE: u32 = 32;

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
    let shape =
        DrapeShape { size_px: size_px.as_uvec2().into(), corners: [low.into(), high.into()] };
    let to_window = move |pixel: DVec2| {
        Some(to_pixel(low + (pixel + 0.5) / size_px * (high - low))? - first_px)
    };
    let [first, window] = [first_px, end_px - first_px].map(|it| it.as_uvec2());
    let mut resampler = Resampler::new(window.into(), Box::new(to_window))?;
    photo
        .raster
        .restrict(&[Rect::new(first.as_ivec2().into(), [window.x as usize, window.y as usize])]);
    let mut whole_row = vec![[0; 4]; photo.raster.size[0] as usize];
    let mut read_window = move |first_row: u32, out: &mut [Pixel]| {
        for (row, out) in (first.y + first_row..).zip(out.chunks_mut(window.x as usize)) {
            photo.read_rows(row, &mut whole_row)?;
            out.copy_from_slice(&whole_row[first.x as usize..][..out.len()]);
        }
        Ok(())
    };
    let read_rows = move |first_row: u32, out: &mut [Pixel]| {
        let width = shape.size_px[0] as usize;
        let rows = Rect::new([0, first_row as i32], [width, out.len() / width]);
        out.fill([0; 4]);
        resampler.fill(&mut read_window, rows, rows, out)
    };
    Ok(Some(DrapeSource { shape, read_rows: Box::new(read_rows) }))
}

impl Blend for Pixel {
    fn blend(corners: [Self; 4], share: DVec2) -> Self {
        let (share, corners) = (share.as_vec2(), corners.map(|it| Vec4::from(it.map(f32::from))));
        let along = |row: usize| corners[2 * row].lerp(corners[2 * row + 1], share.x);
        (along(0).lerp(along(1), share.y) + 0.5).as_u8vec4().into()
    }

    fn is_blank(self) -> bool {
        self[3] == 0
    }
}
