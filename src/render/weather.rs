//! Where clouds and mist lie. See shaders/include/weather.glsl.

use glam::{DVec2, DVec3, Vec3Swizzles};

use crate::terrain::Terrain;

/// The longest wave of the clouds' noise, and the number of them after which it repeats.
const CLOUD_WAVE_M: f64 = 3600.0;
const PERIOD: f64 = 2048.0;

shared_struct! {
    pub struct Weather {
        /// The eye in the clouds' lattice.
        origin: [f32; 2],
        waves_per_m: f32,
        cover: f32,
        cloud_height_m: f32,
        mist_top_m: f32,
        /// How much a metre of mist takes away, for each metre that it lies under the top.
        mist_per_m2: f32,
        /// By how much its top rises and sinks.
        mist_swell_m: f32,
    }
}

pub fn cloud_height_m(terrain: &Terrain) -> f64 {
    f64::from(terrain.description().root.max_m) * terrain.exaggeration() + 700.0
}

impl Weather {
    /// `range_m` runs from the valleys to the summits.
    pub fn new(
        terrain: &Terrain,
        [clouds, mist]: [f64; 2],
        [low_m, high_m]: [f32; 2],
        eye: DVec3,
    ) -> Self {
        let depth_m = (high_m - low_m) * (0.12 + 0.45 * mist as f32);
        Self {
            origin: (eye.xz() / CLOUD_WAVE_M).rem_euclid(DVec2::splat(PERIOD)).as_vec2().into(),
            waves_per_m: CLOUD_WAVE_M.recip() as f32,
            cover: clouds as f32,
            cloud_height_m: cloud_height_m(terrain) as f32,
            mist_top_m: low_m + depth_m,
            mist_per_m2: 2e-3 * mist.sqrt() as f32 / depth_m,
            mist_swell_m: 0.22 * depth_m,
        }
    }
}
