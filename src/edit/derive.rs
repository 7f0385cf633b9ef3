//! Writes samples of level 0, and brings every level into line with them.

use super::bounds::{self, Squares};
use super::ground::{Changes, Ground};
use super::overlay::{HEIGHTS, MASK, Overlay, Plane, SMOOTH};
use super::records::{self, Cells};
use crate::Result;
use crate::geom::{Array2, Rect};
use crate::terrain::tile::tent;

#[derive(Default)]
pub struct Deriver {
    squares: Squares,
    cells: Cells,
}

impl Deriver {
    /// Returns the samples that changed.
    pub fn write(&mut self, overlay: &mut Overlay, rect: Rect, ground: &Ground) -> Result<Rect> {
        let heights = overlay.write(&HEIGHTS, 0, rect, &ground.heights_m)?;
        let mask = overlay.write(&MASK, 0, rect, &ground.mask)?;
        let samples = heights.union(mask);
        if samples.is_empty() {
            return Ok(samples);
        }
        let has_bounds = overlay.base.description().has_vertex_bounds;
        let centres = if has_bounds { bounds::of_leaves(overlay, samples)? } else { Rect::EMPTY };
        let nodes = records::of_leaves(overlay, samples)?;
        let mut levels = vec![Changes { heights, smooth: heights, mask, centres, nodes }];
        for level in 1..=overlay.layout.root_level {
            let finer = levels[level as usize - 1];
            let mut own = Changes {
                heights: reduce(overlay, &HEIGHTS, level, finer.heights, |_, own, _| own)?,
                smooth: reduce(overlay, &SMOOTH, level, finer.smooth, tent)?,
                mask: reduce(overlay, &MASK, level, finer.mask, tent)?,
                ..Changes::default()
            };
            if has_bounds {
                own.centres = self.squares.update(overlay, level, &levels)?;
            }
            own.nodes = self.cells.update(overlay, level, &levels)?;
            levels.push(own);
        }
        Ok(samples)
    }
}

/// Makes the samples again that lie over `finer`, which changed one level down.
fn reduce(
    overlay: &mut Overlay,
    plane: &Plane<f32>,
    level: u32,
    finer: Rect,
    filter: impl Fn(f32, f32, f32) -> f32,
) -> Result<Rect> {
    if finer.is_empty() {
        return Ok(finer);
    }
    let lines = finer.map(|first| first >> 1, |end| (end >> 1) + 1);
    let lines = lines.within(overlay.layout.lines(level));
    let fine = overlay.read(plane, level - 1, lines.finer(1).touching())?;
    let column = |x, y: usize| filter(fine[[x, 2 * y]], fine[[x, 2 * y + 1]], fine[[x, 2 * y + 2]]);
    let values = Array2::from_fn(lines.size(), |x, y| {
        filter(column(2 * x, y), column(2 * x + 1, y), column(2 * x + 2, y))
    });
    overlay.write(plane, level, lines, &values)
}
