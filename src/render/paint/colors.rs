//! The user's bands, layers and drape: the twin of shaders/include/colors.glsl. Colours are linear,
//! with white as 1.

use std::collections::hash_map::Entry;

use glam::{DVec2, IVec2, UVec2, Vec3, Vec3Swizzles, Vec4, Vec4Swizzles};
use rustc_hash::FxHashMap;

use super::nature::Spot;
use super::noise::{octave_noise, smoothstep};
use crate::Result;
use crate::geom::Address;
use crate::render::GroundColors;
use crate::render::environment::{LONGEST_WAVE_M, OCTAVES};
use crate::terrain::color::Encoding;
use crate::terrain::drape::{DrapeShape, Pixel};
use crate::terrain::{Drape, Picture, Terrain};

pub type DrapeTiles = FxHashMap<Address, Vec<Pixel>>;

pub struct Colors {
    /// Exaggerated heights, and sRGB from 0 to 1.
    bands: Vec<(f32, Vec3)>,
    band_blend_m: f32,
    /// Each with the metres that it covers.
    layers: Vec<(Texture, f64)>,
    splat: Option<Texture>,
    drape: Option<Drape>,
    last: DVec2,
    width_m: f32,
}

struct Texture {
    mips: Vec<Picture>,
    encoding: Encoding,
}

fn linear(srgb: Vec3) -> Vec3 {
    ((srgb + 0.055) / 1.055).powf(2.4)
}

/// `point` counts texels from the corner of the first.
fn bilinear(point: DVec2, texel: impl Fn(IVec2) -> Vec4) -> Vec4 {
    let first = (point - 0.5).floor();
    let share = (point - 0.5 - first).as_vec2();
    let at = |x, y| texel(first.as_ivec2() + IVec2::new(x, y));
    at(0, 0).lerp(at(1, 0), share.x).lerp(at(0, 1).lerp(at(1, 1), share.x), share.y)
}

impl Texture {
    fn new(picture: Picture, encoding: Encoding) -> Self {
        Self { mips: picture.mips(encoding).collect(), encoding }
    }

    /// Colours repeat, and weights end at their edge.
    fn at(&self, place: DVec2, mip: f32) -> Vec4 {
        let repeats = self.encoding == Encoding::Srgb;
        let mip = mip.clamp(0.0, (self.mips.len() - 1) as f32);
        let [fine, coarse] = [mip.floor(), mip.ceil()].map(|mip| {
            let picture = &self.mips[mip as usize];
            let size = UVec2::from(picture.size).as_ivec2();
            bilinear(if repeats { place.fract_gl() } else { place } * size.as_dvec2(), |at| {
                let at =
                    if repeats { at.rem_euclid(size) } else { at.clamp(IVec2::ZERO, size - 1) };
                self.encoding.decode(picture.pixels[(at.y * size.x + at.x) as usize])
            })
        });
        fine.lerp(coarse, mip.fract())
    }

    fn width_px(&self) -> f32 {
        self.mips[0].size[0] as f32
    }
}

impl Colors {
    pub fn new(terrain: &Terrain, colors: &GroundColors) -> Self {
        let exaggerated = |height_m: f64| (height_m * terrain.exaggeration()) as f32;
        let band = |&crate::render::Band { height_m, color: rgb }| {
            (exaggerated(height_m), Vec3::from(rgb.map(f32::from)) / 255.0)
        };
        let layer = |crate::render::Layer { picture, size_m }: &_| {
            let square = picture.resized([colors.layer_side_px(); 2], Encoding::Srgb);
            (Texture::new(square, Encoding::Srgb), *size_m)
        };
        Self {
            bands: colors.bands.iter().map(band).collect(),
            band_blend_m: exaggerated(colors.band_blend_m),
            layers: colors.layers.iter().map(layer).collect(),
            splat: colors.splat.as_deref().map(|it| Texture::new(it.clone(), Encoding::Linear)),
            drape: colors.drape.as_ref().or(terrain.drape()).cloned(),
            last: UVec2::from(terrain.layout().last).as_dvec2(),
            width_m: terrain.bounds_m()[1][0] as f32,
        }
    }

    /// Their colour times their cover, and that cover, for a pixel that is `step` samples wide.
    pub fn at(
        &self,
        sample: DVec2,
        step: f64,
        spot: &Spot,
        tiles: &mut DrapeTiles,
    ) -> Result<Vec4> {
        let drape = self.drape.as_ref().map(|drape| draped(drape, sample, step, tiles));
        let mut over = drape.transpose()?.unwrap_or_default();
        over += (1.0 - over.w) * self.layers_at(sample, spot);
        Ok(over + (1.0 - over.w) * self.bands_at(spot))
    }

    fn bands_at(&self, spot: &Spot) -> Vec4 {
        let [(_, first), others @ ..] = &self.bands[..] else { return Vec4::ZERO };
        let blend_m = self.band_blend_m.max(spot.pixel_m * spot.normal.xz().length()).max(1e-4);
        let color = others.iter().fold(*first, |color, &(from_m, band)| {
            color.lerp(band, smoothstep(-0.5, 0.5, (spot.place_m.y as f32 - from_m) / blend_m))
        });
        linear(color).extend(1.0)
    }

    fn layers_at(&self, sample: DVec2, spot: &Spot) -> Vec4 {
        let weights = self.splat.as_ref().map_or(Vec4::X, |splat| {
            splat.at(sample / self.last, (spot.pixel_m * splat.width_px() / self.width_m).log2())
        });
        let used = self.layers.iter().zip(weights.to_array()).filter(|&(_, weight)| weight > 0.0);
        let sum: Vec4 =
            used.map(|((texture, size_m), weight)| weight * layer(texture, *size_m, spot)).sum();
        sum / sum.w.max(1.0)
    }
}

/// Projected along all three axes, and shifted from region to region to hide its repeats.
fn layer(texture: &Texture, size_m: f64, spot: &Spot) -> Vec4 {
    const SHIFT: DVec2 = DVec2::new(0.754_877_7, 0.569_840_3);
    let place = spot.place_m / size_m;
    let repeats = spot.pixel_m / size_m as f32;
    let mip = (repeats * texture.width_px()).log2() + 4.0 * smoothstep(0.01, 0.08, repeats);
    let octave = ((LONGEST_WAVE_M / size_m / 2.0).log(3.0) as usize).min(OCTAVES - 1);
    let region = 4.0 * octave_noise(octave, spot.place_m, 1e-6).w;
    let untiled = |place: DVec2| {
        let place = place + SHIFT * f64::from(region.floor());
        let share = smoothstep(0.35, 0.65, region - region.floor());
        texture.at(place, mip).lerp(texture.at(place + SHIFT, mip), share).xyz()
    };
    let shares = (spot.normal.abs() - 0.45).max(Vec3::ZERO);
    let planes = [DVec2::new(place.z, -place.y), place.xz(), DVec2::new(place.x, -place.y)];
    let seen = planes.into_iter().zip(shares.to_array()).filter(|&(_, share)| share > 0.0);
    let color: Vec3 = seen.map(|(place, share)| share * untiled(place)).sum();
    (color / shares.element_sum()).extend(1.0)
}

fn draped(drape: &Drape, sample: DVec2, step: f64, tiles: &mut DrapeTiles) -> Result<Vec4> {
    const SIDE: f64 = DrapeShape::TILE_PX as f64;
    let span = DVec2::from(drape.shape.pixel_span());
    let size_px = UVec2::from(drape.shape.size_px);
    let pixel = (sample - DVec2::from(drape.shape.corners[0])) / span;
    if (-pixel).max(pixel - size_px.as_dvec2()).max_element() > 0.01 {
        return Ok(Vec4::ZERO);
    }
    let level = ((step / span.max_element()) as u32).max(1).ilog2().min(drape.layout.root_level);
    let on_level = pixel / f64::from(1 << level);
    let tile = on_level.as_uvec2().min((size_px - 1) >> level) / SIDE as u32;
    let address = Address::new(level, tile.x, tile.y);
    let pixels = match tiles.entry(address) {
        Entry::Occupied(known) => known.into_mut(),
        Entry::Vacant(entry) => entry.insert(drape.tile(address)?),
    };
    let within = (on_level - tile.as_dvec2() * SIDE).clamp(DVec2::ZERO, DVec2::splat(SIDE));
    let color = bilinear(within + 1.0, |at| {
        Encoding::Linear.decode(pixels[at.y as usize * DrapeShape::SLOT_PX + at.x as usize])
    });
    Ok(linear(color.xyz() / color.w.max(1e-3)).extend(1.0) * color.w)
}
