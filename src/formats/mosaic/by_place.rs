//! Lays tiles out by their georeference.

use glam::DVec2;

use super::misfit::misfit;
use crate::Result;
use crate::formats::fault::WARP;
use crate::formats::geo::{Crs, MapUnit, Placement, Relation};
use crate::formats::raster::Raster;

/// How far, in cells, a sample may lie from where the mosaic puts it. Headers round their numbers.
const TOLERANCE: f64 = 0.05;

fn located(raster: &Raster) -> Option<([f64; 2], &Placement)> {
    raster.placement.as_ref().and_then(|placement| Some((placement.origin?, placement)))
}

/// Each tile's corner in samples from the first tile's, or `None` if the files do not say.
pub fn corners(rasters: &[Raster]) -> Result<Option<Vec<[i64; 2]>>> {
    let Some(places) = rasters.iter().map(located).collect::<Option<Vec<_>>>() else {
        return Ok(None);
    };
    let (anchor, reference) = places[0];
    // Terrain editors give every tile of a set the same origin, and number the files instead.
    if places.iter().all(|(origin, _)| *origin == anchor)
        && rasters.iter().all(|raster| super::by_name::index(raster).is_some())
    {
        return Ok(None);
    }
    let mut corners =
        rasters.iter().map(|it| corner(&rasters[0], it)).collect::<Result<Vec<_>>>()?;
    if let MapUnit::Angle(unit_deg) = rasters[0].crs.unit {
        join_across_antimeridian(
            &mut corners,
            rasters,
            (360.0 / unit_deg / reference.step[0]).round() as i64,
        );
    }
    Ok(Some(corners))
}

/// Where `raster` starts in the samples of `first`, if it lies on that grid.
pub fn corner(first: &Raster, raster: &Raster) -> Result<[i64; 2]> {
    let refuse = |cause: String| {
        let remedy = format!("bring them to one grid with `{WARP} FILES out.tif`");
        misfit(first, raster, &format!("{cause}; {remedy}"))
    };
    let places = located(first).zip(located(raster)).filter(|_| same_system(&first.crs, raster));
    let Some(((anchor, reference), (origin, placement))) = places else {
        let [one, other] = [first, raster].map(|it| it.crs.label());
        return Err(refuse(format!("their coordinate systems are {one} and {other}")));
    };
    let drift = |axis: usize| {
        (placement.step[axis] / reference.step[axis] - 1.0) * f64::from(raster.size[axis])
    };
    if drift(0).abs().max(drift(1).abs()) > TOLERANCE {
        let cell =
            |placement: &Placement| format!("{} × {}", placement.step[0], -placement.step[1]);
        return Err(refuse(format!(
            "their cell sizes are {} and {}",
            cell(reference),
            cell(placement)
        )));
    }
    let offset = [0, 1].map(|axis| (origin[axis] - anchor[axis]) / reference.step[axis]);
    let [x, y] = offset.map(|cells| (cells - cells.round()).abs());
    if x.max(y) > TOLERANCE {
        return Err(refuse(format!("their grids are {:.2} of a cell out of line", x.max(y))));
    }
    Ok(offset.map(|cells| cells.round().clamp(-1e15, 1e15) as i64))
}

/// Systems that are spelled differently are one if they agree on where a tile lies.
pub fn same_system(reference: &Crs, raster: &Raster) -> bool {
    let Some((origin, placement)) = located(raster) else { return true };
    let [origin, step] = [origin, placement.step].map(DVec2::from);
    let codes_differ = reference.epsg.zip(raster.crs.epsg).is_some_and(|(a, b)| a != b);
    match raster.crs.relation_to(reference) {
        Relation::Same | Relation::Unknown => true,
        Relation::Different => false,
        Relation::Convertible { convert, .. } => {
            !codes_differ
                && convert(origin).is_some_and(|moved| ((moved - origin) / step).length() < 0.5)
        }
    }
}

/// Moves the western tiles one turn east, where that closes a gap of more than half the globe.
fn join_across_antimeridian(corners: &mut [[i64; 2]], rasters: &[Raster], turn: i64) {
    let span =
        |(corner, raster): (&[i64; 2], &Raster)| (corner[0], corner[0] + i64::from(raster.size[0]));
    let mut spans: Vec<_> = corners.iter().zip(rasters).map(span).collect();
    spans.sort_unstable();
    if let Some(gap) = spans.windows(2).find(|pair| pair[1].0 - pair[0].1 > turn / 2) {
        corners
            .iter_mut()
            .filter(|corner| corner[0] < gap[1].0)
            .for_each(|corner| corner[0] += turn);
    }
}
