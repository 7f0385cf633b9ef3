//! Sorts tiles into those that lie on one grid, and leaves out those that bounds do not touch.

use super::by_place;
use crate::Error;
use crate::Result;
use crate::formats::crop;
use crate::formats::geo::map::Map;
use crate::formats::geo::{Bounds, MapUnit};
use crate::formats::raster::Raster;

/// Each is resampled by itself, through a temporary file.
const MAX_GROUPS: usize = 200;

/// Rasters in one system stay one group, which must fit together, unless they are to be reprojected anyway.
pub fn groups(rasters: Vec<Raster>, is_reprojected: bool) -> Result<Vec<Vec<Raster>>> {
    let first = rasters.iter().find(|raster| raster.crs.unit != MapUnit::Unknown);
    let is_one_system =
        first.is_none_or(|first| rasters.iter().all(|it| by_place::same_system(&first.crs, it)));
    if is_one_system && !is_reprojected || rasters.iter().any(|raster| raster.origin().is_none()) {
        return Ok(vec![rasters]);
    }
    let mut groups: Vec<Vec<Raster>> = Vec::new();
    for raster in rasters {
        let fits = |group: &[Raster]| {
            let is_stated = |it: &Raster| it.crs.unit != MapUnit::Unknown;
            (is_one_system || is_stated(&group[0]) == is_stated(&raster))
                && by_place::corner(&group[0], &raster).is_ok()
        };
        match groups.iter().position(|group| fits(group)) {
            Some(index) => groups[index].push(raster),
            None if groups.len() == MAX_GROUPS => {
                let cause = format!(
                    "lies on yet another grid, and at most {MAX_GROUPS} are joined; open fewer tiles"
                );
                return Err(Error::file(&raster.path, cause).with_limit(MAX_GROUPS as f64));
            }
            None => groups.push(vec![raster]),
        }
    }
    Ok(groups)
}

fn map_of(raster: &Raster) -> Option<Map> {
    let place = raster.placement?.ground(&raster.crs, raster.size).georeference?;
    Map::at(&place, raster.size).filter(|map| map.bounds().is_some())
}

/// Drops the rasters that lie off `bounds`. One that does not say where it lies stays.
pub fn keep_within(bounds: Bounds, rasters: &mut Vec<Raster>) -> Result<()> {
    let is_within =
        |raster: &Raster| map_of(raster).is_none_or(|map| map.window(bounds, 0.0).is_some());
    let (kept, others): (Vec<_>, Vec<_>) = std::mem::take(rasters).into_iter().partition(is_within);
    if kept.is_empty() {
        let error = crop::apart(bounds, &others.iter().filter_map(map_of).collect::<Vec<_>>());
        let more = (others.len() > 1).then(|| format!("with {} more,", others.len() - 1));
        return Err(more.into_iter().fold(error, Error::within).in_file(&others[0].path));
    }
    *rasters = kept;
    Ok(())
}

/// Keeps whatever looks at a raster's values to those within `bounds`.
pub fn restrict(raster: &mut Raster, bounds: Bounds) {
    if let Some(window) = map_of(raster).and_then(|map| map.window(bounds, 0.0)) {
        raster.restrict(&window.parts(raster.size).map(|(rect, _)| rect).collect::<Vec<_>>());
    }
}
