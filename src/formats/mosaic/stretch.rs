//! Tiles in degrees have fewer columns towards the poles. These get the columns of the finest.

use std::ops::Range;

use crate::formats::decoder::Decoder;
use crate::formats::fault::Decoded;
use crate::formats::geo::{MapUnit, Placement};
use crate::formats::pixels::Pixels;
use crate::formats::raster::Raster;
use crate::geom::Rect;
use crate::terrain::grid::MAX_SIDE;

/// Copernicus's polar tiles have a tenth of the columns.
const MAX_RATIO: f64 = 10.5;

/// Interpolates along each row.
struct Stretched {
    source: Raster,
    width: usize,
    /// Where the first new column lies among the old ones, and how far each next one.
    start: f64,
    pace: f64,
}

pub fn to_finest_columns(rasters: &mut Vec<Raster>, notes: &mut Vec<String>) {
    let in_degrees = |raster: &Raster| {
        let placement =
            raster.placement.filter(|_| matches!(raster.crs.unit, MapUnit::Angle(_)))?;
        Some((placement.origin?, placement.step, raster.size[0]))
    };
    let Some(all) = rasters.iter().map(in_degrees).collect::<Option<Vec<_>>>() else { return };
    let Some(&([anchor, _], fine, fine_width)) =
        all.iter().min_by(|a, b| a.1[0].total_cmp(&b.1[0]))
    else {
        return;
    };
    let stretch = |(raster, (origin, step, width)): (Raster, ([f64; 2], [f64; 2], u32))| {
        let ratio = step[0] / fine[0];
        let columns = f64::from(width) * ratio;
        if (step[1] / fine[1] - 1.0).abs() > 1e-6
            || !(1.01..MAX_RATIO).contains(&ratio)
            || columns > f64::from(MAX_SIDE)
        {
            return raster;
        }
        // A tile's first sample lies on its western edge, or half a cell in; its last may lie on
        // the eastern edge.
        let has_both_edges = (columns - ratio - f64::from(fine_width - 1)).abs() < 0.1;
        let tiles_away = (origin[0] - anchor) / (columns * fine[0]);
        let starts_on_edge =
            has_both_edges || (tiles_away - tiles_away.round()).abs() * columns < 0.1;
        let start = if starts_on_edge { 0.0 } else { 0.5 / ratio - 0.5 };
        let width = if has_both_edges { fine_width } else { columns.round() as u32 };
        notes.push(
            "Tiles with wider cells are interpolated to the columns of the narrowest.".into(),
        );
        let placement =
            Placement { origin: Some([origin[0] + start * step[0], origin[1]]), step: fine };
        Stretched { source: raster, width: width as usize, start, pace: ratio.recip() }
            .into_raster(placement)
    };
    *rasters = std::mem::take(rasters).into_iter().zip(all).map(stretch).collect();
}

impl Stretched {
    fn into_raster(self, placement: Placement) -> Raster {
        let Raster { pixels, meaning, vertical, size: [_, height], .. } = self.source;
        let path = self.source.path.clone();
        let crs = self.source.crs.clone();
        let mut raster = Raster::new(&path, [self.width as u32, height], pixels, self);
        raster.meaning = meaning;
        raster.vertical = vertical;
        raster.crs = crs;
        raster.placement = Some(placement);
        raster.holds_integers = false;
        raster
    }
}

impl Decoder for Stretched {
    fn decode(&mut self, first_row: u32, _: &Pixels, values: &mut [f32]) -> Decoded<()> {
        let old_width = self.source.size[0] as usize;
        let mut stored = vec![0.0; values.len() / self.width * old_width];
        self.source.read_rows(first_row, &mut stored)?;
        for (new, old) in values.chunks_mut(self.width).zip(stored.chunks(old_width)) {
            for (column, value) in new.iter_mut().enumerate() {
                let place =
                    (self.start + self.pace * column as f64).clamp(0.0, (old_width - 1) as f64);
                let [west, east] = [place.floor(), place.ceil()].map(|column| old[column as usize]);
                let between = west + (east - west) * place.fract() as f32;
                *value = if between.is_nan() { old[place.round() as usize] } else { between };
            }
        }
        Ok(())
    }

    fn restrict(&mut self, columns: &[Range<u32>]) {
        let old = |column: u32| (self.start + self.pace * f64::from(column)) as i32;
        let height = self.source.size[1] as i32;
        let window = |it: &Range<u32>| Rect {
            first: [old(it.start) - 1, 0],
            end: [old(it.end) + 2, height],
        };
        self.source.restrict(&columns.iter().map(window).collect::<Vec<_>>());
    }

    fn rest(&mut self) {
        self.source.rest();
    }
}
