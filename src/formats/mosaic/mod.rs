//! One or more rasters as one terrain in metres.

mod by_name;
mod by_place;
mod groups;
mod misfit;
mod rows;
pub mod seams;
mod stretch;

pub use self::by_name::index as name_index;
pub use self::by_place::same_system;
pub use self::groups::{groups, keep_within, restrict};
pub use self::misfit::misfit;
pub use self::rows::Mosaic;
use super::geo::Placement;
use super::options::ReadOptions;
use super::raster::Raster;
use crate::Result;
use crate::terrain::grid::MAX_SIDE;

/// Empty ground is baked like any other. Past this many samples, it may be at most
/// [`MAX_EMPTY_RATIO`] times the ground that the tiles cover.
const MAX_EMPTY_SAMPLES: u64 = 1 << 27;
const MAX_EMPTY_RATIO: u64 = 100;

/// Where the rasters lie in the terrain.
pub struct Layout {
    pub size: [u32; 2],
    /// The column and row of each raster's north-west sample.
    pub corners: Vec<[u32; 2]>,
    pub placement: Option<Placement>,
}

fn area([width, height]: [u32; 2]) -> u64 {
    u64::from(width) * u64::from(height)
}

pub fn is_too_empty(size: [u32; 2], covered: u64) -> bool {
    area(size) > MAX_EMPTY_SAMPLES.max(MAX_EMPTY_RATIO * covered)
}

pub fn arrange(
    rasters: &mut Vec<Raster>,
    options: &ReadOptions,
    notes: &mut Vec<String>,
) -> Result<Layout> {
    stretch::to_finest_columns(rasters, notes);
    let mut placement = rasters[0].placement;
    let corners = if rasters.len() == 1 {
        vec![[0, 0]]
    } else if let Some(corners) = by_place::corners(rasters)? {
        corners
    } else {
        placement = placement.map(|placement| Placement { origin: None, ..placement });
        by_name::corners(rasters, options, notes)?
    };
    let mut start = [0; 2];
    let mut size = [0; 2];
    let mut farthest = [0; 2];
    for axis in 0..2 {
        let end = |index: &usize| corners[*index][axis] + i64::from(rasters[*index].size[axis]);
        let first = (0..rasters.len()).min_by_key(|&index| corners[index][axis]).unwrap_or(0);
        let last = (0..rasters.len()).max_by_key(end).unwrap_or(0);
        start[axis] = corners[first][axis];
        let span = end(&last) - start[axis];
        if span > i64::from(MAX_SIDE) {
            let cause = format!(
                "together they span {span} samples, and the limit is {MAX_SIDE}; open fewer tiles"
            );
            return Err(misfit(&rasters[first], &rasters[last], &cause).with_limit(MAX_SIDE));
        }
        size[axis] = span as u32;
        farthest = if first == last { farthest } else { [first, last] };
    }
    let covered: u64 = rasters.iter().map(|raster| area(raster.size)).sum();
    if is_too_empty(size, covered) {
        let [width, height] = size;
        let cause = format!(
            "they lie so far apart that the tiles' {covered} samples span {width} × {height}; open each group of neighbours by itself"
        );
        return Err(misfit(&rasters[farthest[0]], &rasters[farthest[1]], &cause)
            .with_limit(MAX_EMPTY_RATIO as f64));
    }
    if let Some(Placement { origin: Some(origin), step, .. }) = &mut placement {
        *origin = [0, 1].map(|axis| origin[axis] + step[axis] * start[axis] as f64);
    }
    let corners =
        corners.iter().map(|corner| [0, 1].map(|axis| (corner[axis] - start[axis]) as u32));
    Ok(Layout { size, corners: corners.collect(), placement })
}
