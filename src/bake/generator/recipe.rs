//! The settings of a generated terrain, and the landforms behind its presets.

use crate::advice::Setting;
use crate::terrain::grid::Quantisation;
use crate::{Error, Result};

/// A kind of landscape.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Preset {
    /// High ranges between flat valleys, with samples 16 m apart.
    #[default]
    Alpine,
    /// Low, round hills, with samples 10 m apart.
    Hills,
    /// Mountains in a sea at height 0, with samples 14 m apart.
    Islands,
    /// A plateau with stepped cliffs, with samples 10 m apart.
    Canyon,
}

/// What to generate. Start from [`Recipe::of`] and change what you need.
#[derive(Clone, Debug, PartialEq)]
pub struct Recipe {
    pub preset: Preset,
    /// Samples between the main valleys. Heights grow with it, so slopes stay the same.
    pub feature_size: f64,
    /// Generations of valleys, the main ones included. Those too fine for the grid are left out.
    pub octaves: u32,
    /// Relief that each generation adds, relative to the one before.
    pub persistence: f64,
    /// How many times closer each generation's valleys lie than those of the one before.
    pub lacunarity: f64,
    pub spacing_m: [f64; 2],
    /// Metres at codes 0 and 65535; by default, those that give the preset's natural slopes.
    pub height_range_m: Option<[f64; 2]>,
}

/// The constants of a preset. Lengths and heights are shares of the feature size.
pub struct Landform {
    /// Rise over run of the first tributaries.
    pub gradient: f32,
    /// Rise over run of the hillsides.
    pub slope: f32,
    /// Half the width of a main valley's floor.
    pub floor: f32,
    /// Depth of the sediment in the valleys.
    pub sediment: f32,
    /// Steepness of the lowlands, as a share of that of the ranges.
    pub lowland: f32,
    /// How much higher the ranges' valleys lie than the lowlands'.
    pub swell: f32,
    /// Height of the bumps on the hillsides, as a share of their width.
    pub roughness: f32,
    /// Passes of smoothing, which round the ridges.
    pub rounding: usize,
    /// The heights at codes 0 and 65535.
    pub range: [f32; 2],
}

impl Preset {
    pub(super) fn landform(self) -> Landform {
        let alpine = Landform {
            gradient: 0.15,
            slope: 0.95,
            floor: 0.014,
            sediment: 0.03,
            lowland: 0.35,
            swell: 0.10,
            roughness: 0.13,
            rounding: 1,
            range: [0.0, 0.5],
        };
        match self {
            Self::Alpine => alpine,
            Self::Hills => Landform {
                gradient: 0.035,
                slope: 0.34,
                floor: 0.01,
                sediment: 0.008,
                lowland: 0.5,
                swell: 0.03,
                roughness: 0.03,
                rounding: 10,
                range: [0.0, 0.25],
            },
            Self::Islands => Landform {
                floor: 0.005,
                sediment: 0.01,
                lowland: 0.45,
                swell: 0.14,
                range: [-0.2, 0.4],
                ..alpine
            },
            Self::Canyon => Landform {
                gradient: 0.11,
                slope: 0.8,
                floor: 0.006,
                sediment: 0.004,
                lowland: 0.8,
                swell: 0.02,
                roughness: 0.05,
                range: [0.0, 0.25],
                ..alpine
            },
        }
    }
}

impl Recipe {
    pub fn of(preset: Preset) -> Self {
        let (feature_size, octaves, persistence, spacing_m) = match preset {
            Preset::Alpine => (560.0, 7, 0.95, 16.0),
            Preset::Hills => (400.0, 5, 0.9, 10.0),
            Preset::Islands => (280.0, 6, 0.95, 14.0),
            Preset::Canyon => (640.0, 7, 1.0, 10.0),
        };
        Self {
            preset,
            feature_size,
            octaves,
            persistence,
            lacunarity: 1.8,
            spacing_m: [spacing_m; 2],
            height_range_m: None,
        }
    }

    /// Metres at codes 0 and 65535.
    pub fn full_range_m(&self) -> [f64; 2] {
        let feature_m = self.feature_size * (self.spacing_m[0] * self.spacing_m[1]).sqrt();
        let natural_m = self.preset.landform().range.map(|share| f64::from(share) * feature_m);
        // Whole metres are easier to type into an engine, where the terrain is large enough.
        let tidy_m = if feature_m > 100.0 { natural_m.map(f64::round) } else { natural_m };
        self.height_range_m.unwrap_or(tidy_m)
    }

    /// Heights have 16 bits.
    pub fn quantisation(&self) -> Quantisation {
        let [low_m, high_m] = self.full_range_m();
        Quantisation { step_m: (high_m - low_m) / 65535.0, offset_m: low_m }
    }

    pub fn check(&self) -> Result<()> {
        let limits = [
            (Setting::FeatureSize, self.feature_size, 16.0, 16384.0),
            (Setting::Octaves, f64::from(self.octaves), 1.0, 16.0),
            (Setting::Persistence, self.persistence, 0.1, 1.5),
            (Setting::Lacunarity, self.lacunarity, 1.3, 4.0),
            (Setting::Spacing, self.spacing_m[0], 1e-6, 1e7),
            (Setting::Spacing, self.spacing_m[1], 1e-6, 1e7),
        ];
        for (setting, value, low, high) in limits {
            if !(low..=high).contains(&value) {
                return Err(Error::setting(format_args!("{value} is not from {low} to {high}"))
                    .with_limit(value.clamp(low, high))
                    .advising("change {}", [setting]));
            }
        }
        Ok(())
    }
}

impl Default for Recipe {
    fn default() -> Self {
        Self::of(Preset::default())
    }
}
