//! The shape of the ground as shading knows it: the twin of the slopes in a tile's payload, and of
//! `surroundings` in shaders/light.comp.

use std::collections::hash_map::Entry;
use std::sync::Arc;

use glam::{DVec2, I64Vec2, UVec2, Vec2, Vec3};
use rustc_hash::FxHashMap;

use crate::Result;
use crate::geom::Address;
use crate::terrain::Terrain;
use crate::terrain::tile::{MASK_DATA, Samples, Tile};

/// Out to this many cells, a point's own level is read.
const OWN_CELLS: i64 = 32;
const DIRECTIONS: [[i64; 2]; 4] = [[1, 0], [1, 1], [0, 1], [-1, 1]];

pub struct Ground {
    pub height_m: f32,
    pub normal: Vec3,
    pub convexity: Vec2,
}

/// What is known at a point of the level's grid.
#[derive(Clone, Copy, Default)]
struct Corner {
    height_m: f32,
    slope: Vec2,
    convexity: Vec2,
}

pub struct Relief<'a> {
    terrain: &'a Terrain,
    level: u32,
    last: I64Vec2,
    sky_radius_m: f64,
    tiles: FxHashMap<Address, Arc<Tile>>,
    corners: FxHashMap<I64Vec2, Corner>,
}

impl<'a> Relief<'a> {
    /// On the coarsest level whose cells are no wider than `step` samples.
    pub fn new(terrain: &'a Terrain, step: f64) -> Self {
        let [[_, low_m, _], [east_m, high_m, south_m]] = terrain.bounds_m();
        Self {
            terrain,
            level: (step as u32).max(1).ilog2().min(terrain.layout().root_level),
            last: UVec2::from(terrain.layout().last).as_i64vec2(),
            sky_radius_m: (1.5 * (high_m - low_m)).min(east_m.max(south_m)),
            tiles: FxHashMap::default(),
            corners: FxHashMap::default(),
        }
    }

    pub fn at(&mut self, sample: DVec2) -> Result<Ground> {
        let cell = sample.as_i64vec2().min(self.last - 1) >> self.level;
        let [near, far] = [cell, cell + 1].map(|line| self.sample_of(line).as_dvec2());
        let within = ((sample - near) / (far - near)).as_vec2();
        let mut sum = Corner::default();
        for step in [[0, 0], [1, 0], [0, 1], [1, 1]].map(I64Vec2::from) {
            let weight = (1.0 - step.as_vec2() - within).abs().element_product();
            if weight > 0.0 {
                let corner = self.corner(cell + step)?;
                sum.height_m += weight * corner.height_m;
                sum.slope += weight * corner.slope;
                sum.convexity += weight * corner.convexity;
            }
        }
        let exaggeration = self.terrain.exaggeration() as f32;
        let slope = sum.slope * exaggeration;
        Ok(Ground {
            height_m: sum.height_m * exaggeration,
            normal: Vec3::new(-slope.x, 1.0, -slope.y).normalize(),
            convexity: sum.convexity,
        })
    }

    fn sample_of(&self, line: I64Vec2) -> I64Vec2 {
        (line << self.level).clamp(I64Vec2::ZERO, self.last)
    }

    /// The planes that hold a point of a level's grid, and its place in them.
    fn locate(&mut self, level: u32, line: I64Vec2) -> Result<(&Samples, [usize; 2])> {
        let tile_log2 = self.terrain.layout().tile_log2;
        let tile = line.min((self.last - 1) >> level) >> tile_log2;
        let place = (line - (tile << tile_log2) + 1).to_array().map(|it| it as usize);
        let address = Address::new(level, tile.x as u32, tile.y as u32);
        let tile = match self.tiles.entry(address) {
            Entry::Occupied(known) => known.into_mut(),
            Entry::Vacant(entry) => entry.insert(self.terrain.tile(address)?),
        };
        Ok((&tile.samples, place))
    }

    fn corner(&mut self, line: I64Vec2) -> Result<Corner> {
        if let Some(&known) = self.corners.get(&line) {
            return Ok(known);
        }
        let run = self.sample_of(line + 1) - self.sample_of(line - 1);
        let run_m = (run.as_dvec2() * DVec2::from(self.terrain.spacing_m())).as_vec2();
        let (samples, [x, y]) = self.locate(self.level, line)?;
        let height_m = samples.heights_m[[x, y]];
        let smooth_m = samples.smooth_m.as_ref().unwrap_or(&samples.heights_m);
        let rise_m = Vec2::new(
            smooth_m[[x + 1, y]] - smooth_m[[x - 1, y]],
            smooth_m[[x, y + 1]] - smooth_m[[x, y - 1]],
        );
        let convexity = self.convexity(self.sample_of(line), height_m)?;
        let corner = Corner { height_m, slope: rise_m / run_m, convexity };
        self.corners.insert(line, corner);
        Ok(corner)
    }

    /// Above 0 on crests and below it in hollows, nearby and over the landscape.
    fn convexity(&mut self, origin: I64Vec2, height_m: f32) -> Result<Vec2> {
        let mut rise = Vec2::ZERO;
        let mut weights = Vec2::splat(1e-3);
        for direction in DIRECTIONS {
            let pace = I64Vec2::from(direction) << self.level;
            let step_m = (pace.as_dvec2() * DVec2::from(self.terrain.spacing_m())).length();
            let mut cells = 1;
            while cells < 4 || cells as f64 * step_m < self.sky_radius_m {
                let mut rise_m = 0.0;
                for point in [origin + pace * cells, origin - pace * cells] {
                    rise_m += self.ground_m(point, cells)?.map_or(0.0, |far_m| far_m - height_m);
                }
                let per_metre = self.terrain.exaggeration() / (cells as f64 * step_m);
                let weight = Vec2::new(f32::from(cells < 4), f32::from(cells > 2));
                rise += weight * rise_m * per_metre as f32;
                weights += weight;
                cells *= 3;
            }
        }
        let convexity = -rise / weights;
        Ok(convexity / (convexity.abs() + 0.25))
    }

    /// The height nearest to a point that lies `cells` away, on a level as coarse as that allows.
    fn ground_m(&mut self, point: I64Vec2, cells: i64) -> Result<Option<f32>> {
        let layout = self.terrain.layout();
        let steps = (cells.ilog2() + 2).saturating_sub(layout.tile_log2).max(1);
        let level =
            (self.level + if cells <= OWN_CELLS { 0 } else { steps }).min(layout.root_level);
        let line = (point.clamp(I64Vec2::ZERO, self.last) + (1 << level) / 2) >> level;
        let (samples, place) = self.locate(level, line)?;
        let is_ground = samples.mask.as_ref().is_none_or(|mask| mask[place] >= MASK_DATA / 2.0);
        Ok(is_ground.then(|| samples.heights_m[place]))
    }
}
