//! Random numbers and smooth noise, as pure functions of a position.

use glam::Vec2;

use super::world::Area;

/// A seed for one purpose, so that no two uses are correlated.
#[derive(Clone, Copy)]
pub struct Noise(u64);

/// The finaliser of SplitMix64.
fn scramble(mut bits: u64) -> u64 {
    bits = (bits ^ (bits >> 30)).wrapping_mul(0xbf58_476d_1ce4_e5b9);
    bits = (bits ^ (bits >> 27)).wrapping_mul(0x94d0_49bb_1331_11eb);
    bits ^ (bits >> 31)
}

fn ease(t: f32) -> f32 {
    t * t * (3.0 - 2.0 * t)
}

pub fn smoothstep(from: f32, to: f32, value: f32) -> f32 {
    ease(((value - from) / (to - from)).clamp(0.0, 1.0))
}

pub fn mix(from: f32, to: f32, share: f32) -> f32 {
    from + (to - from) * share
}

/// Rounds down without the library call that `f32::floor` is on baseline x86-64.
pub fn floor(value: f32) -> i32 {
    let truncated = value as i32;
    truncated - i32::from(truncated as f32 > value)
}

impl Noise {
    pub fn new(seed: u64, purpose: u64) -> Self {
        Self(scramble(scramble(seed).wrapping_add(purpose.wrapping_mul(0x9e37_79b9_7f4a_7c15))))
    }

    /// Four independent numbers from -1 to 1.
    pub fn random(self, x: i32, y: i32) -> [f32; 4] {
        let bits = scramble(self.0 ^ (u64::from(x as u32) << 32 | u64::from(y as u32)));
        [0, 16, 32, 48].map(|shift| f32::from((bits >> shift) as i16) / 32768.0)
    }

    /// Gradient noise of about -1 to 1, with features one unit apart.
    pub fn at(self, point: Vec2) -> f32 {
        let (x, y) = (floor(point.x), floor(point.y));
        let inside = point - Vec2::new(x as f32, y as f32);
        let corner = |east: i32, south: i32| {
            let [slope_x, slope_y, level, _] = self.random(x + east, y + south);
            slope_x * (inside.x - east as f32) + slope_y * (inside.y - south as f32) + 0.6 * level
        };
        let along = |south| mix(corner(0, south), corner(1, south), ease(inside.x));
        1.3 * mix(along(0), along(1), ease(inside.y))
    }

    /// Adds `amplitude` times the same kind of noise, with features `period` samples apart, to a
    /// whole area. Corners are drawn once for each row of cells, and the rest vectorises.
    pub fn add_to(self, values: &mut [f32], area: Area, period: f32, amplitude: f32) {
        let locate = |sample: i32| {
            let position = f64::from(sample) / f64::from(period);
            (position.floor() as i32, (position - position.floor()) as f32)
        };
        let columns: Vec<_> = (area.min[0]..).take(area.size[0]).map(locate).collect();
        // Along a lattice row, the noise is a level plus a slope to the south.
        let lattice_row = |y: i32| -> (Vec<f32>, Vec<f32>) {
            let blend = |&(x, inside): &(i32, f32)| {
                let (west, east) = (self.random(x, y), self.random(x + 1, y));
                let levels =
                    [west[0] * inside + 0.6 * west[2], east[0] * (inside - 1.0) + 0.6 * east[2]];
                (mix(levels[0], levels[1], ease(inside)), mix(west[1], east[1], ease(inside)))
            };
            columns.iter().map(blend).unzip()
        };
        let mut cell = locate(area.min[1]).0;
        let (mut north, mut south) = (lattice_row(cell), lattice_row(cell + 1));
        for (row, values) in (area.min[1]..).zip(values.chunks_mut(area.size[0])) {
            let (y, inside) = locate(row);
            while cell < y {
                cell += 1;
                north = std::mem::replace(&mut south, lattice_row(cell + 1));
            }
            let rows = north.0.iter().zip(&north.1).zip(south.0.iter().zip(&south.1));
            for (value, (north, south)) in values.iter_mut().zip(rows) {
                let ends = [north.0 + north.1 * inside, south.0 + south.1 * (inside - 1.0)];
                *value += 1.3 * amplitude * mix(ends[0], ends[1], ease(inside));
            }
        }
    }
}
