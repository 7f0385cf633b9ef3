//! Stored values to metres. Guesses are made over all the files, so that tiles cannot disagree.

use std::ops::ControlFlow;

use super::options::{ReadOptions, ZUnit};
use super::raster::{IDENTITY, Meaning, Raster};
use crate::advice::Setting;
use crate::geom::Rect;
use crate::terrain::grid::Quantisation;
use crate::{Error, Result};

/// The map from each raster's values to metres.
pub fn choose(
    rasters: &mut [Raster],
    extent_m: f64,
    options: &ReadOptions,
    notes: &mut Vec<String>,
) -> Result<Vec<Quantisation>> {
    let may_be_shares = |raster: &Raster| {
        raster.meaning == Meaning::Plain
            && !raster.holds_integers
            && raster.vertical.unit_m.is_none()
            && !is_surveyed(raster)
    };
    let undecided = options.height_range_m.is_none()
        && options.z_unit.is_none()
        && rasters.iter().all(may_be_shares);
    let mut are_shares = survey(rasters, undecided);
    // Some paint programs leave an alpha channel that is zero throughout.
    if are_shares.is_err()
        && rasters.iter().all(|it| it.pixels.alpha.is_some() && it.meaning == Meaning::Relative)
    {
        rasters.iter_mut().for_each(|raster| raster.pixels.alpha = None);
        notes.push("Every pixel is transparent, so the alpha channel is ignored.".into());
        are_shares = survey(rasters, undecided);
    }
    let are_shares = are_shares?;
    let scale = |raster: &Raster| {
        let full_scale = raster.pixels.full_scale();
        let spanning = |[low_m, high_m]: [f64; 2]| Quantisation {
            step_m: (high_m - low_m) / full_scale,
            offset_m: low_m,
        };
        match (options.height_range_m, raster.meaning) {
            (Some(_), _) if raster.pixels.packing.is_some() => {
                Err(Error::file(&raster.path, "holds packed heights in metres")
                    .advising("leave out {}", [Setting::HeightRange]))
            }
            (Some(range_m), _) => Ok(spanning(range_m)),
            (None, Meaning::Scaled(scale)) => Ok(in_metres(scale, raster, options, notes)),
            (None, meaning)
                if options.z_unit.is_some() || (meaning == Meaning::Plain && !are_shares) =>
            {
                Ok(in_metres(IDENTITY, raster, options, notes))
            }
            (None, _) => {
                let relief_m = default_relief_m(extent_m);
                notes.push(format!(
                    "The file has no vertical scale, so stored 0 to {full_scale} is taken as 0 to \
                     {relief_m} m; {} overrides, and {} reads the values as lengths.",
                    Setting::HeightRange,
                    Setting::ZUnit
                ));
                Ok(spanning([0.0, relief_m]))
            }
        }
    };
    rasters.iter().map(scale).collect()
}

/// Whether a raster lies somewhere on a map. A terrain editor's starts at the origin, if anywhere.
fn is_surveyed(raster: &Raster) -> bool {
    let bounds = raster.placement.and_then(|placement| placement.bounds(raster.size));
    let is_off_origin =
        |[low, high]: [glam::DVec2; 2]| low.abs().min(high.abs()).cmpgt(high - low).any();
    bounds.is_some_and(|bounds| {
        is_off_origin(bounds)
            || raster.crs.geodesy.is_some()
                && !bounds[0].abs().min(bounds[1].abs()).abs_diff_eq(glam::DVec2::ZERO, 1.0)
    })
}

/// Refuses an input with no valid sample. If `undecided`, also tells whether all values lie in 0
/// to 1 and are not all 0. Ordinary terrain settles both in its first rows.
fn survey(rasters: &mut [Raster], undecided: bool) -> Result<bool> {
    // Filters that resample a normalised heightmap overshoot a little.
    const SHARES: std::ops::RangeInclusive<f32> = -0.05..=1.05;
    let (mut any_valid, mut any_relief) = (false, false);
    for raster in rasters.iter_mut() {
        let flow = raster.scan(|values| {
            for value in values.iter().filter(|value| !value.is_nan()) {
                if !undecided || !SHARES.contains(value) {
                    return ControlFlow::Break(());
                }
                any_valid = true;
                any_relief |= *value != 0.0;
            }
            ControlFlow::Continue(())
        })?;
        if flow.is_break() {
            return Ok(false);
        }
    }
    if !any_valid {
        let others = if rasters.len() > 1 { ", as in the other tiles" } else { "" };
        let is_cropped = rasters[0].windows != [Rect::of_size(rasters[0].size)];
        let part = if is_cropped { " within the bounds" } else { "" };
        let cause = format!("every sample{part} is no-data{others}");
        return Err(Error::file(&rasters[0].path, cause)
            .advising("check the export, or give the right {}", [Setting::NoData]));
    }
    Ok(any_relief)
}

fn in_metres(
    scale: Quantisation,
    raster: &Raster,
    options: &ReadOptions,
    notes: &mut Vec<String>,
) -> Quantisation {
    let unit_m =
        options.z_unit.map(ZUnit::metres).or(raster.vertical.unit_m).unwrap_or_else(|| {
            // Surveys that measure the map in feet nearly always measure heights in feet too.
            let feet = raster.crs.foot_m();
            let unit = if feet.is_some() { "feet, like the coordinates" } else { "metres" };
            notes.push(format!(
                "No vertical unit is stated, so heights are taken as {unit}; {} overrides.",
                Setting::ZUnit
            ));
            feet.unwrap_or(1.0)
        });
    let mut upward_m = unit_m;
    if raster.vertical.is_depth {
        notes.push(format!(
            "The vertical system counts depths, so values are negated; {} overrides.",
            Setting::HeightRange
        ));
        upward_m = -unit_m;
    }
    // Adding zero turns -0 into 0.
    Quantisation { step_m: scale.step_m * upward_m, offset_m: scale.offset_m * upward_m + 0.0 }
}

/// Relief that looks like hills on a terrain of this extent, to two digits.
fn default_relief_m(extent_m: f64) -> f64 {
    let relief_m = (0.15 * extent_m).min(4000.0);
    format!("{relief_m:.1e}").parse().unwrap_or(relief_m)
}
