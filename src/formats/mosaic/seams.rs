//! How well the edges of numbered tiles meet.

use std::collections::BTreeMap;

use crate::Result;
use crate::formats::raster::Raster;

/// Pairs of neighbours to read along each axis, at most, in search of edges that are not flat.
const MAX_PAIRS: usize = 32;

#[derive(Clone, Copy, Default)]
pub struct Seam {
    /// The sum of the differences across the seam.
    pub mismatch: f64,
    pub has_relief: bool,
}

/// The seams between neighbours along `axis`, if the index counts east or south, and if it counts
/// the other way.
pub fn compare(
    axis: usize,
    tiles: &BTreeMap<[u32; 2], usize>,
    rasters: &mut [Raster],
) -> Result<[Seam; 2]> {
    let pairs = tiles.iter().filter_map(|(&(mut index), &number)| {
        index[axis] = index[axis].checked_add(1)?;
        Some((number, *tiles.get(&index)?))
    });
    let mut seams = [Seam::default(); 2];
    for (one, next) in pairs.take(MAX_PAIRS) {
        let (one, next) = (edges(&mut rasters[one], axis)?, edges(&mut rasters[next], axis)?);
        for (seam, (a, b)) in seams.iter_mut().zip([(&one[1], &next[0]), (&one[0], &next[1])]) {
            let differences = a.iter().zip(b).map(|(a, b)| f64::from(a - b).abs());
            seam.mismatch += differences.filter(|difference| !difference.is_nan()).sum::<f64>();
            seam.has_relief |= a.windows(2).any(|pair| (pair[0] - pair[1]).abs() > 0.0);
        }
        if seams.iter().all(|seam| seam.has_relief) {
            break;
        }
    }
    Ok(seams)
}

/// The first and last column, or the first and last row.
fn edges(raster: &mut Raster, axis: usize) -> Result<[Vec<f32>; 2]> {
    let (width, last_row) = (raster.size[0] as usize, raster.size[1] as usize - 1);
    let mut edges = [Vec::new(), Vec::new()];
    let mut row = 0;
    let _ = raster.scan(|strip| {
        for values in strip.chunks(width) {
            if axis == 0 {
                edges[0].push(values[0]);
                edges[1].push(values[width - 1]);
            } else if row == 0 || row == last_row {
                edges[usize::from(row > 0)] = values.to_vec();
            }
            row += 1;
        }
        std::ops::ControlFlow::Continue(())
    })?;
    if axis == 1 && raster.south_first {
        edges.reverse();
    }
    Ok(edges)
}
