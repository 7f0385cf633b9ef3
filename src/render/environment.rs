//! Sun, air and water, as the host sets them and as shaders/include/environment.glsl reads them.

use bytemuck::Zeroable;
use glam::{DMat3, DVec3};

use super::Quality;
use super::atmosphere::{Daylight, HORIZON_TERMS, NIGHT_DEGREES, densities};
use super::nature::Plants;
use super::weather::Weather;
use crate::terrain::Terrain;
use crate::{Error, Result};

pub const OCTAVES: usize = 11;
pub const LONGEST_WAVE_M: f64 = 1458.0;
const NOISE_PERIOD: f64 = 256.0;
/// Every motion of plants and waves repeats after this.
const CLOCK_SECONDS: f64 = 1024.0;
const WIND_M_PER_S: DVec3 = DVec3::new(8.0, 0.0, 4.0);
const NO_WATER_M: f32 = -1e30;
pub const MAX_BANDS: usize = 16;
/// As shares of the height range.
const TREE_LINE: f32 = 0.47;
const SNOW_LINE: f32 = 0.72;

/// The colours of natural ground.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Palette {
    /// Meadow, forest and grey rock.
    #[default]
    Temperate,
    /// Sand, scrub and banded red rock. It has snow only over a given snow line.
    Arid,
}

/// What surrounds the terrain, for all views of a renderer.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Environment {
    /// The sun's bearing, clockwise from north: the map's, or on the [`Earth`](crate::Earth), true north.
    pub sun_azimuth_degrees: f64,
    /// The sun's height over the horizon. Under -6, a full moon shines from the opposite point.
    pub sun_elevation_degrees: f64,
    /// The thickness of the air before the ground: 0 is none, and 1 a clear day.
    pub haze: f64,
    /// The height of still water, before exaggeration.
    pub water_level_m: Option<f64>,
    /// The height between contour lines, before exaggeration.
    pub contour_interval_m: Option<f64>,
    /// `None` suits the device.
    pub quality: Option<Quality>,
    /// The share of the sky that clouds cover, from 0 to 1. They lie over the highest summit.
    pub clouds: f64,
    /// How far mist fills the valleys, from 0 to 1.
    pub mist: f64,
    /// The height at which snow begins, before exaggeration. `None` follows the terrain's range.
    pub snow_line_m: Option<f64>,
    /// The same for where forest ends.
    pub tree_line_m: Option<f64>,
    /// The colours of natural ground.
    pub palette: Palette,
    /// Whether lit ground has forests, stones, grass and jointed rock, and water mirrors it.
    /// [`select`](crate::Renderer::select) then draws their shadows, so the host must set its
    /// viewport and scissor after it.
    pub nature: bool,
    /// The clock by which plants sway, waves run and clouds drift.
    pub seconds: f64,
    /// Whether [`draw_sky`](crate::Renderer::draw_sky) closes the terrain's sides, as those of a block.
    pub block_base: bool,
}

impl Default for Environment {
    fn default() -> Self {
        Self {
            sun_azimuth_degrees: 235.0,
            sun_elevation_degrees: 26.0,
            haze: 1.0,
            water_level_m: None,
            contour_interval_m: None,
            quality: None,
            clouds: 0.0,
            mist: 0.0,
            snow_line_m: None,
            tree_line_m: None,
            palette: Palette::default(),
            nature: false,
            seconds: 0.0,
            block_base: false,
        }
    }
}

impl Environment {
    pub(super) fn check(&self) -> Result<()> {
        let sound = self.sun_azimuth_degrees.is_finite()
            && self.seconds.is_finite()
            && self.sun_elevation_degrees.abs() <= 90.0
            && (0.0..=1e3).contains(&self.haze)
            && [self.clouds, self.mist].iter().all(|share| (0.0..=1.0).contains(share))
            && [self.water_level_m, self.snow_line_m, self.tree_line_m]
                .iter()
                .flatten()
                .all(|it| it.is_finite())
            && self.contour_interval_m.is_none_or(|interval_m| interval_m > 0.0);
        let rules = "the sun's elevation must be -90 to 90, haze 0 to 1000, clouds and mist 0 to 1, \
                     the contour interval above 0, and all of the environment finite";
        sound.then_some(()).ok_or_else(|| Error::setting(rules))
    }

    pub(super) fn is_night(&self) -> bool {
        self.sun_elevation_degrees < NIGHT_DEGREES
    }

    /// The same, with the sun where the light that casts shadows is: at night, at the moon.
    pub(super) fn lit_by(mut self) -> Self {
        if self.is_night() {
            self.sun_azimuth_degrees += 180.0;
            self.sun_elevation_degrees *= -1.0;
        }
        self
    }

    pub(crate) fn to_sun(self) -> DVec3 {
        let (azimuth, elevation) =
            (self.sun_azimuth_degrees.to_radians(), self.sun_elevation_degrees.to_radians());
        DVec3::new(
            azimuth.sin() * elevation.cos(),
            elevation.sin(),
            -azimuth.cos() * elevation.cos(),
        )
    }
}

shared_struct! {
    pub struct DrapeMap {
        /// The eye in the image, as a whole pixel and the way from there.
        anchor: [i32; 2],
        offset_px: [f32; 2],
        pixels_per_m: [f32; 2],
        size_px: [i32; 2],
        root_level: i32,
        columns_log2: i32,
        /// Out to this distance, level 0 is read.
        texel_distance_m: f32,
        unused: i32,
    }
}

shared_struct! {
    pub struct EnvironmentParams {
        to_sun: [f32; 3],
        haze: f32,
        sunlight: [f32; 3],
        water_level_m: f32,
        skylight: [f32; 3],
        /// 0 draws none.
        contour_interval_m: f32,
        /// The heights between which materials run from valley to summit.
        height_range_m: [f32; 2],
        band_count: u32,
        band_blend_m: f32,
        /// The eye in each octave's lattice, and the lattice cells in a metre.
        noise_origins: [[f32; 4]; OCTAVES],
        /// sRGB colour and height.
        bands: [[f32; 4]; MAX_BANDS],
        /// The eye in each layer's texture space, and its repeats in a metre.
        layer_origins: [[f32; 4]; 4],
        horizon_light: [[f32; 4]; HORIZON_TERMS],
        near_veil: [f32; 3],
        /// A coarse grid understates slopes.
        slope_gain: f32,
        /// The densities of the air and of its haze at the eye, relative to sea level.
        eye_air: [f32; 2],
        /// Where forest and snow begin, as shares of the height range.
        lines: [f32; 2],
        weather: Weather,
        drape: DrapeMap,
        plants: Plants,
        /// The heights of the block's foot, and of the highest summit.
        summits_m: [f32; 2],
        seconds: f32,
        /// That of the elevation which the sky and its light were made for.
        daylight_sine: f32,
    }
}

impl EnvironmentParams {
    pub fn new(
        terrain: &Terrain,
        environment: &Environment,
        daylight: Option<&Daylight>,
        eye: DVec3,
    ) -> Self {
        let exaggerated = |height_m: f64| (height_m * terrain.exaggeration()) as f32;
        let range_m @ [low_m, high_m] = material_range_m(terrain, environment);
        let share = |height_m| (exaggerated(height_m) - low_m) / (high_m - low_m);
        let usual_snow = if environment.palette == Palette::Arid { 9.0 } else { SNOW_LINE };
        let [[_, foot_m, _], [east_m, top_m, south_m]] = terrain.bounds_m();
        let mut params = Self {
            lines: [
                environment.tree_line_m.map_or(TREE_LINE, share),
                environment.snow_line_m.map_or(usual_snow, share),
            ],
            weather: Weather::new(
                terrain,
                [environment.clouds, environment.mist],
                range_m,
                eye - WIND_M_PER_S * environment.seconds,
            ),
            summits_m: [foot_m - 0.1 * (top_m - foot_m) - 0.005 * east_m.min(south_m), top_m]
                .map(|it| it as f32),
            seconds: environment.seconds.rem_euclid(CLOCK_SECONDS) as f32,
            daylight_sine: environment.lit_by().to_sun().y as f32,
            haze: environment.haze as f32,
            water_level_m: environment.water_level_m.map_or(NO_WATER_M, exaggerated),
            contour_interval_m: environment.contour_interval_m.map_or(0.0, exaggerated),
            height_range_m: range_m,
            slope_gain: (terrain.spacing_m()[1] / 20.0).clamp(1.0, 6.0).powf(0.17) as f32,
            ..Self::zeroed()
        };
        if let Some(daylight) = daylight {
            (params.sunlight, params.skylight) =
                (daylight.sunlight.into(), daylight.skylight.into());
            params.horizon_light = daylight.horizon;
            params.near_veil = daylight.near_veil.into();
            params.eye_air = densities(eye.y.max(0.0) as f32);
            params.noise_origins = std::array::from_fn(|octave| noise_origin(octave, eye));
        }
        params
    }
}

/// The land's own range. Gentle land gets a higher top, so that a low hill is not capped in snow.
pub fn material_range_m(terrain: &Terrain, environment: &Environment) -> [f32; 2] {
    const ALPINE_RELIEF_M: f64 = 2200.0;
    let [low_m, high_m] = terrain.description().range_m.map(f64::from);
    let low_m = environment.water_level_m.map_or(low_m, |level_m| level_m.max(low_m));
    let [low_m, high_m] = [low_m, high_m].map(|height_m| height_m * terrain.exaggeration());
    let [east_m, _, south_m] = terrain.bounds_m()[1];
    let least_relief_m = ALPINE_RELIEF_M.min(east_m.max(south_m) / 8.0);
    [low_m as f32, high_m.max(low_m + least_relief_m) as f32]
}

pub fn noise_origin(octave: usize, eye: DVec3) -> [f32; 4] {
    let turn = DMat3::from_cols_array(&[1.0, 2.0, 2.0, 2.0, 1.0, -2.0, 2.0, -2.0, 1.0]) / 3.0;
    let per_metre = 3_f64.powi(octave as i32) / LONGEST_WAVE_M;
    let point = if octave % 2 == 1 { turn * eye } else { eye } * per_metre + 17.31 * octave as f64;
    point.rem_euclid(DVec3::splat(NOISE_PERIOD)).extend(per_metre).as_vec4().into()
}

/// The level that gives a point its large shadows and its cover, wherever a finer one is shaded.
pub fn broad_level(terrain: &Terrain, environment: &Environment) -> u32 {
    const LEAST_CELL_M: f64 = 4.0;
    let for_cover = (LEAST_CELL_M / terrain.cell_m().y).log2().ceil() as u32;
    let level = terrain.description().detail.max(if environment.nature { for_cover } else { 0 });
    level.min(terrain.layout().root_level)
}
