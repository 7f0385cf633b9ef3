//! The ground's colour on the CPU, for export: the twin of `surface` in shaders/include/colors.glsl,
//! as it looks from far above. tests/program/maps.rs holds the two together.

mod colors;
mod nature;
mod noise;
mod relief;

use glam::{DVec2, UVec2, Vec3};

use self::colors::{Colors, DrapeTiles};
use self::nature::{Climate, Spot, nature};
use self::relief::Relief;
use super::environment::material_range_m;
use super::{Environment, GroundColors};
use crate::Result;
use crate::terrain::{Terrain, color};

/// As in shaders/include/colors.glsl, so that a painted picture shows the same when it is draped.
const ALBEDO_OF_WHITE: f32 = 0.7;

/// Evenly spaced points, in the terrain's columns and rows.
#[derive(Clone, Copy)]
pub struct Lattice {
    pub first: DVec2,
    pub step: DVec2,
    pub size: UVec2,
}

#[derive(Clone, Copy)]
pub struct Paint {
    pub normal: Vec3,
    /// sRGB, with no light baked in.
    pub color: [u8; 3],
    /// The shares of grass, forest, bare ground and snow in the natural material.
    pub shares: [u8; 4],
}

pub struct Painter {
    terrain: Terrain,
    colors: Colors,
    climate: Climate,
}

impl Painter {
    pub fn new(terrain: &Terrain, colors: &GroundColors, water_level_m: Option<f64>) -> Self {
        let environment = Environment { water_level_m, ..Environment::default() };
        let climate = Climate {
            range_m: material_range_m(terrain, &environment),
            water_level_m: water_level_m.map(|level_m| (level_m * terrain.exaggeration()) as f32),
            spacing_m: terrain.spacing_m()[1] as f32,
        };
        Self { terrain: terrain.clone(), colors: Colors::new(terrain, colors), climate }
    }

    /// Row by row. Each call works its tiles out anew, so a lattice should be a few hundred wide.
    pub fn paint(&self, Lattice { first, step, size }: Lattice) -> Result<Vec<Paint>> {
        let spacing_m = DVec2::from(self.terrain.spacing_m());
        let step_m = (step * spacing_m).max_element() as f32;
        let mut relief = Relief::new(&self.terrain, step.min_element());
        let mut drape_tiles = DrapeTiles::default();
        let paint = |index: u32| {
            let sample = first + step * UVec2::new(index % size.x, index / size.x).as_dvec2();
            let ground = relief.at(sample)?;
            let plan_m = sample * spacing_m;
            let spot = Spot {
                place_m: [plan_m.x, ground.height_m.into(), plan_m.y].into(),
                normal: ground.normal,
                convexity: ground.convexity,
                pixel_m: step_m / ground.normal.y.max(0.08).sqrt(),
            };
            let material = nature(&self.climate, &spot);
            let over = self.colors.at(sample, step.max_element(), &spot, &mut drape_tiles)?;
            let light = over.truncate() + (1.0 - over.w) * material.albedo / ALBEDO_OF_WHITE;
            let [red, green, blue, _] = color::srgb(light.extend(1.0));
            let shares = summing_to_255(material.shares.into());
            Ok(Paint { normal: ground.normal, color: [red, green, blue], shares })
        };
        (0..size.element_product()).map(paint).collect()
    }
}

/// Rounds the running total, so that no weight is lost or gained.
fn summing_to_255(shares: [f32; 4]) -> [u8; 4] {
    let mut total = 0.0;
    shares.map(|share| {
        let before = total;
        total += 255.0 * share;
        (f32::round(total) - f32::round(before)) as u8
    })
}
