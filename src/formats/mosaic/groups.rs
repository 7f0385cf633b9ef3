//! Sorts tiles into those that lie on one grid, and leaves out those that bounds do not touch.

use super::by_place;
use crate::Error;
use crate::Result;
use crate::formats::crop;
use crate::formats::geo::bounds::{shared, union};
use crate::formats::geo::map::Map;
use crate::formats::geo::route::Route;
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

/// Drops the rasters that lie off the rectangle of their map that holds `bounds`. One that does not say
/// where it lies stays.
pub fn keep_within(bounds: Bounds, rasters: &mut Vec<Raster>) -> Result<()> {
    let maps: Vec<_> = rasters.iter().map(map_of).collect();
    let is_within: Vec<_> = maps
        .iter()
        .map(|map| map.as_ref().is_none_or(|it| it.window(bounds, 0.0).is_some()))
        .collect();
    if !is_within.contains(&true) {
        let error = crop::apart(bounds, &maps.into_iter().flatten().collect::<Vec<_>>());
        let more = (rasters.len() > 1).then(|| format!("with {} more,", rasters.len() - 1));
        return Err(more.into_iter().fold(error, Error::within).in_file(&rasters[0].path));
    }
    let within = maps.iter().zip(&is_within).filter(|(_, is_within)| **is_within);
    let area = within.filter_map(|(map, _)| Some(map.as_ref()?.clip(bounds)?.0)).reduce(union);
    let is_in_corner = |map: &Option<Map>| {
        let map = map.as_ref()?;
        let route = Route::between(&Route::degrees_of(&map.crs), &map.crs)?;
        shared(route.extent(area?)?, map.extent())
    };
    let mut is_kept = maps.iter().zip(is_within).map(|(map, it)| it || is_in_corner(map).is_some());
    rasters.retain(|_| is_kept.next() == Some(true));
    Ok(())
}

/// Keeps whatever looks at a raster's values to those within `bounds`.
pub fn restrict(raster: &mut Raster, bounds: Bounds) {
    if let Some(window) = map_of(raster).and_then(|map| map.window(bounds, 0.0)) {
        raster.restrict(&window.parts(raster.size).map(|(rect, _)| rect).collect::<Vec<_>>());
    }
}
