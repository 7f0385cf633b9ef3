//! Steepness by Horn's method, as GIS programs give it.

use glam::DVec2;

use super::sheet::Sheet;
use crate::Result;
use crate::app::site::Site;
use crate::formats::write::geotiff::NODATA;
use crate::geom::Rect;
use crate::terrain::tile::MASK_DATA;

/// The degrees of a row of pixels, from true heights.
pub fn row(sheet: &Sheet<'_>, site: &Site, row: u32, degrees: &mut [f32]) -> Result<()> {
    let (ground, row) = (sheet.terrain.coarse(), sheet.sample(1, row));
    let last = ground.layout().last.map(|it| it as i32);
    let window = ground.window(0, Rect { first: [-1, row - 1], end: [last[0] + 2, row + 2] })?;
    let cell_m =
        site.cell_m(ground, ground.place_m(DVec2::new(f64::from(last[0]) / 2.0, row.into())));
    // At the edge, the difference spans one cell.
    let span = |line: i32, last: i32| f64::from((line + 1).min(last) - (line - 1).max(0));
    for (pixel, degrees) in (0..).zip(degrees) {
        let column = sheet.sample(0, pixel);
        let at = |x: usize, y: usize| f64::from(window.heights_m[[column as usize + x, y]]);
        let weighted = |of: &dyn Fn(usize) -> f64| (of(0) + 2.0 * of(1) + of(2)) / 4.0;
        let rise_m =
            DVec2::new(weighted(&|y| at(2, y) - at(0, y)), weighted(&|x| at(x, 2) - at(x, 0)));
        let slope = rise_m / (cell_m * DVec2::new(span(column, last[0]), span(row, last[1])));
        let around = || (0..9).map(|index| [column as usize + index % 3, index / 3]);
        let is_hole =
            window.mask.as_ref().is_some_and(|it| around().any(|at| it[at] < MASK_DATA / 2.0));
        *degrees = if is_hole { NODATA } else { slope.length().atan().to_degrees() as f32 };
    }
    Ok(())
}
