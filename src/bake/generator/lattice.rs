//! Noise and gullies on a square lattice, for four samples at a time. A value depends on its place
//! alone, and is as sharp a million cells out as at the origin.

use glam::Vec4;

use super::noise::Noise;
use crate::geom::Rect;

/// The places at which a pattern is wanted: every column on every row.
pub struct Places {
    pub columns: Vec<f64>,
    pub rows: Vec<f64>,
}

/// Heights, and their rise per unit to the east and to the south.
#[derive(Clone, Copy, Default)]
pub struct Sloped {
    pub height: Vec4,
    pub rise: [Vec4; 2],
}

/// Where places lie between two lattice lines, and a random number for each line.
#[derive(Clone, Copy)]
struct Between {
    share: Vec4,
    eased: Vec4,
    keys: [Vec4; 2],
}

pub struct Lattice {
    period: f32,
    columns: Vec<Between>,
    rows: Vec<Between>,
}

/// The lattice cells around four places.
pub struct Cell<'a> {
    period: f32,
    between: [&'a Between; 2],
}

/// 1 at whole numbers, -1 halfway between them, and straight in between.
#[inline]
pub fn zigzag(turns: Vec4) -> Vec4 {
    // Adding this leaves no bit for a fraction.
    const ROUNDER: f32 = 12_582_912.0;
    1.0 - 4.0 * (turns - ((turns + ROUNDER) - ROUNDER)).abs()
}

#[inline]
pub fn smoothstep(from: f32, to: f32, value: Vec4) -> Vec4 {
    let share = ((value - from) * (to - from).recip()).clamp(Vec4::ZERO, Vec4::ONE);
    share * share * (3.0 - 2.0 * share)
}

/// Four at a time. The last repeats to fill the last four.
pub fn fours<T: Copy>(values: &[T]) -> impl Iterator<Item = [T; 4]> {
    values.chunks(4).map(|some| [0, 1, 2, 3].map(|lane| some[lane.min(some.len() - 1)]))
}

impl Places {
    /// Those of grid lines that are `step` apart, where line 0 is at `start`.
    pub fn of(lines: Rect, step: [f64; 2], start: [f64; 2]) -> Self {
        let [columns, rows] = [0, 1].map(|axis| {
            let lines = lines.first[axis]..lines.end[axis];
            lines.map(|line| start[axis] + f64::from(line) * step[axis]).collect()
        });
        Self { columns, rows }
    }
}

impl Lattice {
    pub fn new(noise: Noise, places: &Places, period: f64) -> Self {
        let locate = |axis: i32, place: f64| {
            let place = place / period + f64::from(noise.random(axis, 2)[0]);
            let line = place as i64 - i64::from(place < 0.0);
            let key = |line: i64| {
                let [coarse, fine, ..] = noise.random(line as i32, axis);
                12.0 + 4.0 * coarse + fine / 8192.0
            };
            [(place - line as f64) as f32, key(line), key(line + 1)]
        };
        let between = |lanes: [[f32; 3]; 4]| {
            let [share, one, other] = [0, 1, 2].map(|part| Vec4::from(lanes.map(|it| it[part])));
            Between { share, eased: smoothstep(0.0, 1.0, share), keys: [one, other] }
        };
        let columns: Vec<_> = places.columns.iter().map(|&place| locate(0, place)).collect();
        Self {
            period: period as f32,
            columns: fours(&columns).map(between).collect(),
            rows: places.rows.iter().map(|&place| between([locate(1, place); 4])).collect(),
        }
    }

    #[inline]
    pub fn row(&self, row: usize) -> impl Iterator<Item = Cell<'_>> {
        let (period, row) = (self.period, &self.rows[row]);
        self.columns.iter().map(move |column| Cell { period, between: [column, row] })
    }
}

impl Cell<'_> {
    /// A number with a random fraction for each corner, from the north-west and row by row.
    #[inline]
    fn turns(&self) -> [Vec4; 4] {
        let ([west, east], [north, south]) = (self.between[0].keys, self.between[1].keys);
        [west * north, east * north, west * south, east * south]
    }

    #[inline]
    fn blend(&self, [nw, ne, sw, se]: [Vec4; 4]) -> Vec4 {
        let [x, y] = self.between;
        let (north, south) = (nw + (ne - nw) * x.eased, sw + (se - sw) * x.eased);
        north + (south - north) * y.eased
    }

    /// Smooth bumps from -1 to 1, one period apart.
    #[inline]
    pub fn bumps(&self) -> Vec4 {
        let [nw, ne, sw, se] = self.turns();
        self.blend([zigzag(nw), zigzag(ne), zigzag(sw), zigzag(se)])
    }

    /// Gradient noise of about -1 to 1, which hides the lattice better.
    #[inline]
    pub fn noise(&self) -> Sloped {
        let ([x, y], turns) = (self.between, self.turns());
        let [mut east, mut south, mut planes] = [[Vec4::ZERO; 4]; 3];
        for (corner, turn) in turns.into_iter().enumerate() {
            (east[corner], south[corner]) = (zigzag(1.37 * turn), zigzag(2.11 * turn));
            planes[corner] = east[corner] * (x.share - (corner % 2) as f32)
                + south[corner] * (y.share - (corner / 2) as f32)
                + 0.5 * zigzag(turn);
        }
        let [nw, ne, sw, se] = planes;
        let (twist, pace) = (se - sw - ne + nw, |it: &Between| 6.0 * it.share * (1.0 - it.share));
        let east = self.blend(east) + pace(x) * (ne - nw + twist * y.eased);
        let south = self.blend(south) + pace(y) * (sw - nw + twist * x.eased);
        let per_unit = 1.4 / self.period;
        Sloped { height: 1.4 * self.blend(planes), rise: [east * per_unit, south * per_unit] }
    }

    /// Stripes with sharp crests, of which a step of one period east and south crosses `across`.
    /// Each corner has its own, so they fork. Returns their height, from -1 to 1, and that of
    /// stripes a quarter further on, which is above 0 where the first fall.
    #[inline]
    pub fn stripes(&self, across: [Vec4; 2]) -> [Vec4; 2] {
        let ([x, y], [nw, ne, sw, se]) = (self.between, self.turns());
        let (own, [east, south]) = (across[0] * x.share + across[1] * y.share, across);
        let [nw, ne, sw, se] =
            [own + nw, own + ne - east, own + sw - south, own + se - east - south];
        let height = self.blend([zigzag(nw), zigzag(ne), zigzag(sw), zigzag(se)]);
        let fall = self.blend([
            zigzag(nw - 0.25),
            zigzag(ne - 0.25),
            zigzag(sw - 0.25),
            zigzag(se - 0.25),
        ]);
        // Where the corners disagree their sum is faint, and this restores it.
        let gain = (height.abs() + fall.abs()).max(Vec4::splat(0.73)).recip();
        [height * gain, fall * gain]
    }
}
