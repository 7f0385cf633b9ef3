//! Generated trees and rocks, baked in memory when a scene opens.

use std::io::Cursor;

use super::shapes;
use crate::objects::Material;
use crate::objects::bake::{Batcher, Options, bake};
use crate::objects::scatter::Scatter;
use crate::objects::source::Source;
use crate::{Error, Objects, Result, Terrain};

/// Beyond this many of a kind, a scene would be slow to open.
const MAX_COUNT: f64 = 400_000.0;
/// Land with less relief is taken to be all lowland, as the ground's colours take it.
const ALPINE_RELIEF_M: f64 = 2200.0;

struct Species {
    shape: fn(u64) -> crate::objects::Mesh,
    /// Its part of the trees, and of the rocks.
    shares: [f64; 2],
    /// From the lowest land to the highest.
    altitude: [f64; 2],
    slope_degrees: [f64; 2],
    scale: [f64; 2],
    grove_radius_m: f64,
}

const CONIFER: Species = Species {
    shape: shapes::conifer,
    shares: [0.4, 0.0],
    altitude: [0.0, 0.44],
    slope_degrees: [6.0, 36.0],
    scale: [15.0, 28.0],
    grove_radius_m: 210.0,
};
const BROADLEAF: Species = Species {
    shape: shapes::broadleaf,
    shares: [0.2, 0.0],
    altitude: [0.0, 0.25],
    slope_degrees: [0.0, 22.0],
    scale: [11.0, 20.0],
    grove_radius_m: 260.0,
};
const BOULDER: Species = Species {
    shape: shapes::boulder,
    shares: [0.0, 0.5],
    altitude: [0.15, 0.75],
    slope_degrees: [4.0, 34.0],
    scale: [2.0, 9.0],
    grove_radius_m: 400.0,
};

/// `per_km2` gives the densities of trees and of rocks. `None` if nothing finds a place.
pub fn grow(
    terrain: &Terrain,
    per_km2: [f64; 2],
    environment: &crate::Environment,
) -> Result<Option<Objects>> {
    let [east_m, south_m] = terrain.home_m();
    let counts = per_km2.map(|density| (density * east_m * south_m / 1e6).min(MAX_COUNT));
    let [low_m, high_m] = terrain.description().range_m.map(f64::from);
    let least_relief_m = ALPINE_RELIEF_M.min(east_m.max(south_m) / 8.0) / terrain.exaggeration();
    let shore_m = environment
        .water_level_m
        .map_or(low_m, |level_m| low_m.max(level_m + 0.01 * least_relief_m));
    let relief_m = (high_m - shore_m).max(least_relief_m);

    let mut source = Source::default();
    source.material(Material::default());
    for (seed, species) in (0..).zip([CONIFER, CONIFER, BROADLEAF, BOULDER, BOULDER]) {
        let mut height_m = species.altitude.map(|share| shore_m + share * relief_m);
        if let Some(line_m) = environment.tree_line_m.filter(|_| species.shares[0] > 0.0) {
            height_m[1] = shore_m + (line_m - shore_m) * species.altitude[1] / CONIFER.altitude[1];
        }
        let scatter = Scatter {
            count: (species.shares[0] * counts[0] + species.shares[1] * counts[1]) as u32,
            tries_each: 6,
            seed,
            slope_degrees: species.slope_degrees,
            height_m,
            scale: species.scale,
            grove_radius_m: species.grove_radius_m,
        };
        let model = source.add_model((species.shape)(seed));
        scatter.strew(&mut source, model, terrain)?;
    }
    if source.objects.is_empty() {
        return Ok(None);
    }
    // These models have only vertex colours, which need no atlas.
    let options = Options { batcher: Batcher::Material, chunk_size_m: 512.0, ..Options::default() };
    let mut bytes = Cursor::new(Vec::new());
    bake(&source, &options, &|_, _| {})?.write(&mut bytes, &|_, _| {}).map_err(Error::data)?;
    Objects::from_source(bytes.into_inner(), "generated objects").map(Some)
}
