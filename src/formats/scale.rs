//! Stored values to metres. Guesses are made over all the files, so that tiles cannot disagree.

use std::ops::ControlFlow;

use super::geo::tile_placement;
use super::options::{Encoding, ReadOptions, ZUnit};
use super::pixels::Sample;
use super::raster::{Meaning, Raster};
use crate::advice::Setting;
use crate::terrain::grid::Quantisation;
use crate::{Error, Result};

pub const IDENTITY: Quantisation = Quantisation { step_m: 1.0, offset_m: 0.0 };
/// From below the deepest trench to above the highest summit.
const EARTHLY_M: std::ops::Range<f32> = -12_000.0..9_500.0;

impl Encoding {
    fn scale(self) -> Quantisation {
        match self {
            Self::Mapbox => Quantisation { step_m: 0.1, offset_m: -10_000.0 },
            Self::Terrarium => Quantisation { step_m: 1.0 / 256.0, offset_m: -32_768.0 },
        }
    }
}

/// Decides whether colour images are grey or hold packed heights.
pub fn unpack_colours(
    rasters: &mut [Raster],
    options: &ReadOptions,
    notes: &mut Vec<String>,
) -> Result<()> {
    let is_packable =
        |raster: &Raster| raster.meaning == Meaning::Colour && raster.pixels.sample == Sample::U8;
    if options.encoding.is_some()
        && let Some(other) = rasters.iter().find(|raster| !is_packable(raster))
    {
        return Err(Error::file(&other.path, "is not an 8-bit RGB image")
            .advising("leave out {}", [Setting::Encoding]));
    }
    let mut packable: Vec<_> = rasters.iter_mut().filter(|raster| is_packable(raster)).collect();
    let encoding = match options.encoding {
        None if !packable.is_empty() => guess_encoding(&mut packable, notes)?,
        stated => stated,
    };
    for raster in rasters.iter_mut().filter(|raster| raster.meaning == Meaning::Colour) {
        let encoding = encoding.filter(|_| is_packable(raster));
        raster.pixels.packed = encoding.is_some();
        raster.meaning = encoding.map_or(Meaning::Relative, |known| Meaning::Scaled(known.scale()));
        if encoding.is_some() {
            raster.z_unit_m = Some(1.0);
            if raster.placement.is_none() {
                raster.placement = Some(tile_placement(raster, options, notes));
            }
        }
    }
    Ok(())
}

/// `None` means grey.
fn guess_encoding(
    rasters: &mut [&mut Raster],
    notes: &mut Vec<String>,
) -> Result<Option<Encoding>> {
    const ENOUGH_COLOURED: u64 = 1 << 20;
    let mut readings =
        [(Encoding::Mapbox, "Mapbox terrain-RGB", 0), (Encoding::Terrarium, "Terrarium", 0)];
    let (mut total, mut coloured) = (0_u64, 0_u64);
    let mut first_coloured = None;
    for raster in rasters {
        raster.pixels.packed = true;
        let flow = raster.scan(|codes| {
            for &code in codes.iter().filter(|code| !code.is_nan()) {
                let [_, red, green, blue] = (code as u32).to_be_bytes();
                total += 1;
                // Dithering and colour conversion leave grey a level or two off.
                coloured += u64::from(red.abs_diff(green).max(red.abs_diff(blue)) > 2);
                for (encoding, _, misfits) in &mut readings {
                    *misfits +=
                        u64::from(!EARTHLY_M.contains(&encoding.scale().height_m(code.into())));
                }
            }
            if coloured > ENOUGH_COLOURED {
                ControlFlow::Break(())
            } else {
                ControlFlow::Continue(())
            }
        })?;
        first_coloured = first_coloured.or((coloured > 0).then(|| raster.path.clone()));
        if flow.is_break() {
            break;
        }
    }
    let Some(path) = first_coloured else {
        return Ok(None);
    };
    // The two readings exclude each other, and real tiles have a few broken pixels.
    let plausible = readings.iter().find(|(_, _, misfits)| misfits * 200 <= total);
    let Some(&(encoding, name, _)) = plausible else {
        return Err(Error::file(
            &path,
            "is in colour, and no known packing gives heights found on Earth",
        )
        .advising(
            "give {}, {} or {}, or export the heights as greyscale",
            ["mapbox", "terrarium", "gsi"].map(|name| Setting::Encoding.to(name)),
        ));
    };
    notes.push(format!(
        "Colours are read as {name} heights, the only plausible reading; {} overrides.",
        Setting::Encoding
    ));
    Ok(Some(encoding))
}

/// The map from each raster's values to metres.
pub fn choose(
    rasters: &mut [Raster],
    extent_m: f64,
    options: &ReadOptions,
    notes: &mut Vec<String>,
) -> Result<Vec<Quantisation>> {
    let may_be_shares = |raster: &Raster| {
        raster.meaning == Meaning::Plain && !raster.holds_integers && raster.z_unit_m.is_none()
    };
    let undecided = options.height_range_m.is_none()
        && options.z_unit.is_none()
        && rasters.iter().all(may_be_shares);
    let are_shares = survey(rasters, undecided)?;
    let scale = |raster: &Raster| {
        let full_scale = raster.pixels.sample.full_scale();
        let spanning = |[low_m, high_m]: [f64; 2]| Quantisation {
            step_m: (high_m - low_m) / full_scale,
            offset_m: low_m,
        };
        match (options.height_range_m, raster.meaning) {
            (Some(_), _) if raster.pixels.packed => {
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
                     {relief_m} m; {} overrides.",
                    Setting::HeightRange
                ));
                Ok(spanning([0.0, relief_m]))
            }
        }
    };
    rasters.iter().map(scale).collect()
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
        let cause = format!("every sample is no-data{others}");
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
    let unit_m = options.z_unit.map(ZUnit::metres).or(raster.z_unit_m).unwrap_or_else(|| {
        // Surveys that measure the map in feet nearly always measure heights in feet too.
        let feet = raster.placement.as_ref().and_then(|placement| placement.crs.foot_m());
        let unit = if feet.is_some() { "feet, like the coordinates" } else { "metres" };
        notes.push(format!(
            "No vertical unit is stated, so heights are taken as {unit}; {} overrides.",
            Setting::ZUnit
        ));
        feet.unwrap_or(1.0)
    });
    Quantisation { step_m: scale.step_m * unit_m, offset_m: scale.offset_m * unit_m }
}

/// Relief that looks like hills on a terrain of this extent, to two digits.
fn default_relief_m(extent_m: f64) -> f64 {
    let relief_m = (0.15 * extent_m).min(4000.0);
    format!("{relief_m:.1e}").parse().unwrap_or(relief_m)
}
