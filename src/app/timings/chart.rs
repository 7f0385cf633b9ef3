//! The report's charts, as SVG.

use plotters::coord::ranged1d::{AsRangedCoord, ValueFormatter};
use plotters::prelude::*;

use crate::{Error, Result};

/// The first eight are told apart with any kind of colour vision.
pub const COLORS: [[u8; 3]; 11] = [
    [0, 114, 178],
    [86, 180, 233],
    [213, 94, 0],
    [230, 159, 0],
    [0, 158, 115],
    [204, 121, 167],
    [0, 0, 0],
    [220, 208, 46],
    [140, 140, 140],
    [106, 61, 154],
    [140, 81, 10],
];

pub struct Lines<'a> {
    pub x_label: &'a str,
    pub x_is_logarithmic: bool,
    /// Each is a colour's number, and points whose y is milliseconds.
    pub series: Vec<(usize, Vec<(f64, f64)>)>,
}

impl Lines<'_> {
    /// The y axis is logarithmic, since variants differ by orders of magnitude.
    pub fn svg(&self) -> Result<String> {
        let points = self.series.iter().flat_map(|(_, points)| points);
        let span = |value: fn(&(f64, f64)) -> f64| {
            points
                .clone()
                .map(value)
                .fold([f64::MAX, 0.0], |[low, high], it| [low.min(it), high.max(it)])
        };
        let ([left, right], [low_ms, high_ms]) = (span(|point| point.0), span(|point| point.1));
        let range_ms = (low_ms / 1.2).clamp(1e-4, 1e9)..(high_ms * 1.2).max(1e-3);
        if self.x_is_logarithmic {
            self.draw((left.clamp(1.0, 1e9) / 1.1..right.max(1.0) * 1.1).log_scale(), range_ms)
        } else {
            self.draw(0.0..right.max(1.0), range_ms)
        }
    }

    fn draw<X>(&self, x_range: X, range_ms: std::ops::Range<f64>) -> Result<String>
    where
        X: AsRangedCoord<Value = f64, CoordDescType: ValueFormatter<f64>>,
    {
        let mut svg = String::new();
        let area = SVGBackend::with_string(&mut svg, (480, 280)).into_drawing_area();
        let mut builder = ChartBuilder::on(&area);
        builder.margin(10).margin_right(28).x_label_area_size(38).y_label_area_size(54);
        let mut chart =
            builder.build_cartesian_2d(x_range, range_ms.log_scale()).map_err(Error::data)?;
        let short = |value: &f64| ((value * 1e4).round() / 1e4).to_string();
        // Labels at every tick of a logarithmic axis would overlap.
        let sparse = |value: &f64| {
            Some(short(value))
                .filter(|text| text.trim_start_matches(['0', '.']).starts_with(['1', '2', '5']))
                .unwrap_or_default()
        };
        let x_label: &dyn Fn(&f64) -> String = if self.x_is_logarithmic { &sparse } else { &short };
        let mut mesh = chart.configure_mesh();
        mesh.x_desc(self.x_label)
            .y_desc("milliseconds")
            .x_label_formatter(x_label)
            .y_label_formatter(&sparse);
        mesh.x_labels(if self.x_is_logarithmic { 24 } else { 8 })
            .y_labels(20)
            .max_light_lines(0)
            .label_style(("sans-serif", 14));
        mesh.bold_line_style(BLACK.mix(0.08)).draw().map_err(Error::data)?;
        for (color, points) in &self.series {
            let [red, green, blue] = COLORS[color % COLORS.len()];
            let line = LineSeries::new(
                points.iter().copied(),
                RGBColor(red, green, blue).filled().stroke_width(2),
            );
            chart
                .draw_series(line.point_size(u32::from(points.len() < 40) * 2))
                .map_err(Error::data)?;
        }
        area.present().map_err(Error::data)?;
        drop((chart, area));
        Ok(svg)
    }
}
