//! The height curve: a monotone cubic that reshapes heights normalised to their range.

use std::fmt::{self, Display};
use std::str::FromStr;

use rayon::prelude::*;

use crate::advice::Setting;
use crate::terrain::grid::{Grid, RowSource};
use crate::{Error, Result};

/// A smooth curve that never falls, through points written as `x:y,x:y,...`.
#[derive(Clone, Debug, PartialEq)]
pub struct HeightCurve {
    /// Ordered by x, from 0 to 1.
    points: Vec<[f64; 2]>,
    slopes: Vec<f64>,
}

impl HeightCurve {
    /// The curve at `x`. Outside 0 to 1 it goes on in a straight line.
    pub fn at(&self, x: f64) -> f64 {
        let after = self.points.partition_point(|point| point[0] <= x);
        if after == 0 || after == self.points.len() {
            let end = after.saturating_sub(1);
            return self.points[end][1] + self.slopes[end] * (x - self.points[end][0]);
        }
        let ([x0, y0], [x1, y1]) = (self.points[after - 1], self.points[after]);
        let t = (x - x0) / (x1 - x0);
        let bend = self.slopes[after - 1] * (1.0 - t) - self.slopes[after] * t;
        // Written as a change from y0, which is exactly zero between level points.
        y0 + (y1 - y0) * t * t * (3.0 - 2.0 * t) + (x1 - x0) * t * (1.0 - t) * bend
    }

    /// Reshapes `source`. With no `range_m`, one pass finds its lowest and highest samples.
    pub fn shape(
        &self,
        mut source: Box<dyn RowSource>,
        range_m: Option<[f64; 2]>,
    ) -> Result<Box<dyn RowSource>> {
        let mut grid = Grid { quantisation: None, ..source.grid().clone() };
        let [low_m, high_m] = match range_m {
            Some(range_m) => range_m,
            None => {
                let [low_m, high_m] = extremes_m(source.as_mut())?;
                grid.assumptions.push(format!(
                    "The height curve spans the lowest to the highest sample, {low_m} to {high_m} m."
                ));
                [low_m.into(), high_m.into()]
            }
        };
        if low_m == high_m {
            return Ok(source);
        }
        Ok(Box::new(Shaped { source, grid, curve: self.clone(), low_m, span_m: high_m - low_m }))
    }
}

fn extremes_m(source: &mut dyn RowSource) -> Result<[f32; 2]> {
    const STRIP_ROWS: u32 = 64;
    let Grid { width, height, .. } = *source.grid();
    let mut strip = Vec::new();
    let mut extremes = [f32::INFINITY, f32::NEG_INFINITY];
    for first_row in (0..height).step_by(STRIP_ROWS as usize) {
        strip.resize(STRIP_ROWS.min(height - first_row) as usize * width as usize, 0.0);
        source.read_rows(first_row, &mut strip)?;
        extremes = strip.iter().fold(extremes, |[low, high], &h| [low.min(h), high.max(h)]);
    }
    if extremes[0] > extremes[1] {
        return Err(Error::data("every sample is no-data").advising("check {}", [Setting::NoData]));
    }
    Ok(extremes)
}

/// Weighted harmonic means of the neighbouring secants, which cannot overshoot (Fritsch–Butland).
fn monotone_slopes(points: &[[f64; 2]]) -> Vec<f64> {
    let width = |span: usize| points[span + 1][0] - points[span][0];
    let secant = |span: usize| (points[span + 1][1] - points[span][1]) / width(span);
    let slope = |point: usize| {
        let (left, right) = (point.saturating_sub(1), point.min(points.len() - 2));
        if secant(left) == 0.0 || secant(right) == 0.0 {
            return 0.0;
        }
        let weights = [2.0 * width(right) + width(left), width(right) + 2.0 * width(left)];
        (weights[0] + weights[1]) / (weights[0] / secant(left) + weights[1] / secant(right))
    };
    (0..points.len()).map(slope).collect()
}

fn parse_point(text: &str) -> Result<[f64; 2]> {
    let numbers = text.split_once(':').map(|(x, y)| (x.trim().parse(), y.trim().parse()));
    match numbers {
        Some((Ok(x), Ok(y))) if (0.0..=1.0).contains(&x) && (-100.0..=100.0).contains(&y) => {
            Ok([x, y])
        }
        _ => Err(Error::setting(format_args!(
            "'{text}' is not a point x:y with x from 0 to 1 and y from -100 to 100; \
             a curve looks like 0:0,0.4:0.1,1:1"
        ))),
    }
}

impl FromStr for HeightCurve {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let mut points = text.split(',').map(parse_point).collect::<Result<Vec<_>>>()?;
        if points.len() < 2 {
            return Err(Error::setting("a curve needs two points or more, as in 0:0,0.4:0.1,1:1"));
        }
        for (&[x0, y0], &[x1, y1]) in points.iter().zip(&points[1..]) {
            if x1 < x0 + 1e-9 || y1 < y0 {
                return Err(Error::setting(format_args!(
                    "{x1}:{y1} cannot follow {x0}:{y0}; x must rise and y must not fall"
                )));
            }
        }
        let (first, last) = (points[0], points[points.len() - 1]);
        if first[0] >= 1e-9 {
            points.insert(0, [0.0, first[1].min(0.0)]);
        }
        if last[0] + 1e-9 <= 1.0 {
            points.push([1.0, last[1].max(1.0)]);
        }
        Ok(Self { slopes: monotone_slopes(&points), points })
    }
}

impl Display for HeightCurve {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let points: Vec<_> = self.points.iter().map(|[x, y]| format!("{x}:{y}")).collect();
        formatter.write_str(&points.join(","))
    }
}

struct Shaped {
    source: Box<dyn RowSource>,
    grid: Grid,
    curve: HeightCurve,
    low_m: f64,
    span_m: f64,
}

impl RowSource for Shaped {
    fn grid(&self) -> &Grid {
        &self.grid
    }

    fn read_rows(&mut self, first_row: u32, heights_m: &mut [f32]) -> Result<()> {
        self.source.read_rows(first_row, heights_m)?;
        let Self { curve, low_m, span_m, .. } = &*self;
        heights_m.par_chunks_mut(1 << 14).for_each(|chunk| {
            for height_m in chunk.iter_mut().filter(|height_m| !height_m.is_nan()) {
                let shaped = curve.at((f64::from(*height_m) - low_m) / span_m);
                *height_m = ((low_m + shaped * span_m) as f32).clamp(f32::MIN, f32::MAX);
            }
        });
        Ok(())
    }
}
