//! Generations of gullies, each of which runs down the flanks that those before it have left.

use glam::Vec4;

use super::lattice::{Lattice, Places, Sloped};
use super::noise::Noise;

/// Gullies across one cell of their lattice.
const PER_CELL: f32 = 0.9;
/// The share of a generation's slope by which it turns the next.
const BEND: f32 = 0.6;

pub struct Gullies {
    lattice: Lattice,
    /// From crest to crest.
    width: f32,
    /// Rise over run of their flanks.
    steepness: f32,
}

/// Ground that is being cut.
#[derive(Clone, Copy)]
pub struct Hillside {
    pub ground: Sloped,
    /// How much of the gullies it takes, from 0 to 1.
    pub depth: Vec4,
    /// 1 on a crest and -1 in a bed, which finer gullies deepen where they find no slope.
    pub crest: Vec4,
    /// Less than 1 near those, which finer gullies would break up.
    pub freedom: Vec4,
}

impl Hillside {
    pub fn new(ground: Sloped, depth: Vec4, crest: Vec4) -> Self {
        Self { ground, depth, crest, freedom: Vec4::ONE }
    }
}

impl Gullies {
    pub fn new(noise: Noise, places: &Places, width: f64, steepness: f32) -> Self {
        let lattice = Lattice::new(noise, places, width * f64::from(PER_CELL));
        Self { lattice, width: width as f32, steepness }
    }

    /// As [`Self::cut`], for things too small to follow the slope: lumps with creases between them.
    pub fn roughen(&self, row: usize, hillsides: &mut [Hillside]) {
        let rise = self.steepness * self.width / 4.0;
        for (it, cell) in hillsides.iter_mut().zip(self.lattice.row(row)) {
            it.ground.height += rise * it.depth * (3.0 * cell.noise().height.abs() - 1.0);
        }
    }

    /// Cuts a row of the places. Ground with less than `full_slope` takes less.
    pub fn cut(&self, row: usize, hillsides: &mut [Hillside], full_slope: f32) {
        let (rise, per_slope) = (self.steepness * self.width / 4.0, full_slope.recip());
        for (it, cell) in hillsides.iter_mut().zip(self.lattice.row(row)) {
            let [east, south] = it.ground.rise;
            // The addends turn gullies slowly around a summit. Quick turns would leave needles.
            let squared = (east * east + south * south) * per_slope * per_slope;
            let per_rise = PER_CELL * per_slope / (squared + 0.28).sqrt();
            let across = [-south * per_rise, east * per_rise];
            let [height, fall] = cell.stripes(across);
            let share = (squared + 0.06).sqrt().min(Vec4::ONE);
            let share = share * (2.0 - share) * it.freedom;
            it.crest = 0.6 * it.crest * (1.0 - share) + height * share;
            it.ground.height += rise * it.crest * it.depth;
            let fall = (1.3 * fall).clamp(Vec4::NEG_ONE, Vec4::ONE);
            let turn = fall * share * it.depth * (-BEND * self.steepness / PER_CELL);
            it.ground.rise = [east + turn * across[0], south + turn * across[1]];
            let nearness = 1.0 - fall.abs();
            it.freedom = 1.0 - 0.6 * nearness * nearness;
        }
    }
}
