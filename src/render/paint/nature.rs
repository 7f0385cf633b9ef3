//! The twin of shaders/include/nature.glsl, with its names.

use glam::{DVec3, FloatExt, Vec2, Vec3, Vec4, Vec4Swizzles, vec3};

use super::noise::{octave_noise, octave_weight, smoothstep};
use crate::render::environment::OCTAVES;

const GRASS: Vec4 = Vec4::X;
const FOREST: Vec4 = Vec4::Y;
const BARE: Vec4 = Vec4::Z;
const SNOW: Vec4 = Vec4::W;

pub struct Climate {
    /// The heights between which materials run from valley to summit.
    pub range_m: [f32; 2],
    pub water_level_m: Option<f32>,
    pub spacing_m: f32,
}

pub struct Spot {
    pub place_m: DVec3,
    pub normal: Vec3,
    pub convexity: Vec2,
    pub pixel_m: f32,
}

pub struct Material {
    pub albedo: Vec3,
    /// Of grass, forest, bare ground and snow. They sum to 1.
    pub shares: Vec4,
}

impl Material {
    fn cover(&mut self, kind: Vec4, albedo: Vec3, share: f32) {
        self.albedo = self.albedo.lerp(albedo, share);
        self.shares = self.shares.lerp(kind, share);
    }
}

fn creased(noise: Vec4) -> Vec4 {
    noise * (-14.0 * noise.w).clamp(-1.0, 1.0)
}

pub fn nature(climate: &Climate, spot: &Spot) -> Material {
    let Spot { place_m, normal, convexity, pixel_m } = *spot;
    let n: [Vec4; OCTAVES] = std::array::from_fn(|octave| octave_noise(octave, place_m, pixel_m));
    let sum = |first: usize, weights: &[f32]| -> Vec4 {
        n[first..].iter().zip(weights).map(|(noise, weight)| noise * weight).sum()
    };
    let region = sum(0, &[0.6, 0.6, 0.3]).w;
    let patches = sum(2, &[0.4, 0.45, 0.45, 0.38, 0.22, 0.14, 0.1, 0.06]).w;
    let grain = sum(6, &[0.3, 0.35, 0.35, 0.5, 0.7]).w;
    let crag_weights = [0.12, 0.22, 0.26, 0.26, 0.22, 0.18, 0.14, 0.1];
    let crags: Vec4 =
        n[2..].iter().zip(crag_weights).map(|(&it, weight)| weight * creased(it)).sum();

    let relief_m = climate.range_m[1] - climate.range_m[0];
    let height = (place_m.y as f32 - climate.range_m[0]) / relief_m;
    let coarseness = (climate.spacing_m / 20.0).clamp(1.0, 6.0);
    let slope = normal.x.hypot(normal.z) / normal.y.max(0.05) * coarseness.powf(0.17);
    let northness = -normal.z;
    let altitude = height + 0.05 * region + 0.025 * patches;
    let alpine = smoothstep(0.42, 0.8, altitude);

    let dryness = smoothstep(-0.6, 0.8, region + 0.6 * patches + convexity.y);
    let meadow = vec3(0.075, 0.115, 0.035).lerp(vec3(0.14, 0.145, 0.055), dryness);
    let exposure = smoothstep(-0.5, 0.6, patches + convexity.x);
    let tundra = vec3(0.095, 0.115, 0.048).lerp(vec3(0.18, 0.155, 0.09), exposure);
    let grass = meadow.lerp(tundra, smoothstep(0.3, 0.62, altitude - 0.1 * northness));
    let mut material = Material { albedo: grass * (1.0 + 0.45 * grain), shares: GRASS };
    let mut bump = sum(3, &[0.04, 0.05, 0.05, 0.05, 0.06, 0.06, 0.08, 0.12]).xyz();

    let wooded = ((0.47 - altitude + 0.1 * northness) * 7.0)
        .min(0.1 + 2.2 * (slope.min(0.45) - 0.16) + 0.5 * northness + 0.5 * region);
    let forest = smoothstep(-0.22, 0.22, wooded + 0.55 * patches + 0.2 * n[6].w);
    let lushness = smoothstep(-0.7, 0.9, patches + region - 2.0 * height + 0.5);
    let canopy = vec3(0.024, 0.044, 0.022).lerp(vec3(0.05, 0.072, 0.026), lushness);
    material.cover(FOREST, canopy * (1.0 + sum(4, &[0.3, 0.55]).w + 0.4 * grain), forest);
    bump += forest * sum(4, &[0.1, 0.25]).xyz();

    let loose = slope + 0.85 * alpine - 0.35 * convexity.x + 0.2 * patches;
    let piecemeal = 1.0 + 9.0 * octave_weight(9, pixel_m);
    let pieces = sum(7, &[0.25, 0.3, 0.2, 0.1]).w;
    let scree = smoothstep(0.95, 1.15, loose) * smoothstep(0.1, 0.5, alpine);
    let scree =
        ((scree - 0.5 + pieces) * piecemeal + 0.5).clamp(0.0, 1.0) * smoothstep(0.0, 0.05, scree);
    material.cover(BARE, vec3(0.21, 0.215, 0.2) * (1.0 + 0.15 * patches + 0.55 * grain), scree);

    let bare =
        slope + 0.48 * alpine + 0.4 * convexity.x + (0.3 + 0.15 * forest) * patches - 0.26 * forest;
    let rock = ((bare - 1.03 + 0.2 * pieces) * 8.0 * piecemeal + 0.5).clamp(0.0, 1.0);
    let paleness = smoothstep(-0.9, 0.9, region + 0.7 * n[3].w);
    let stone = vec3(0.11, 0.12, 0.125).lerp(vec3(0.215, 0.205, 0.175), paleness);
    let wear = Vec4::new(n[3].w, n[4].w, n[5].w, n[6].w).abs().dot([0.3, 0.35, 0.35, 0.3].into());
    let shade = 0.9 + 0.2 * alpine - 0.6 * wear + 0.2 * patches + 0.3 * grain;
    material.cover(BARE, stone * shade, rock);
    bump += smoothstep(0.8, 1.1, bare) * crags.xyz();

    if let Some(level_m) = climate.water_level_m {
        let shore = (place_m.y as f32 - level_m) / relief_m + 0.002 * patches + 0.006 * slope;
        let sand = (1.0 - smoothstep(0.002, 0.006, shore)) * (1.0 - rock);
        material.cover(BARE, vec3(0.42, 0.36, 0.24) * (1.0 + 0.15 * grain), sand);
    }

    let bumped = (normal - bump + normal * bump.dot(normal)).normalize();
    let cold = altitude - 0.72 + 0.14 * northness - 0.2 * convexity.x + 0.03 * patches
        - 0.5 * (0.8 - FloatExt::lerp(normal.y, bumped.y, 0.7)).max(0.0);
    let snow = smoothstep(-0.006, 0.006, cold) * (1.0 - smoothstep(1.52, 1.6, bare));
    material.cover(SNOW, vec3(0.76, 0.79, 0.84), snow);
    material
}
