//! The tags that GeoTIFF and GDAL add: position, units, scale and no-data.
//!
//! Many writers get these slightly wrong, so one that cannot be read counts as absent.

use tiff::tags::Tag;

use super::Tiff;
use crate::formats::fault::{Decoded, Fault};
use crate::formats::geo::keys::GeoKeys;
use crate::formats::geo::{self, Placement};
use crate::formats::options::ZUnit;
use crate::formats::pixels::Sample;
use crate::formats::raster::{Meaning, Raster};
use crate::formats::scale::IDENTITY;
use crate::formats::text;
use crate::terrain::grid::Quantisation;

pub const GDAL_METADATA: Tag = Tag::Unknown(42112);

fn doubles(tiff: &mut Tiff, tag: Tag) -> Vec<f64> {
    tiff.get_tag_f64_vec(tag).unwrap_or_default()
}

pub fn nodata(tiff: &mut Tiff) -> Option<f64> {
    tiff.get_tag_ascii_string(Tag::GdalNodata).ok()?.trim().replace(',', ".").parse().ok()
}

/// Sets the raster's placement, vertical unit and meaning.
pub fn describe(tiff: &mut Tiff, raster: &mut Raster) -> Decoded<()> {
    let keys = GeoKeys {
        directory: tiff.get_tag_u16_vec(Tag::GeoKeyDirectoryTag).unwrap_or_default(),
        doubles: doubles(tiff, Tag::GeoDoubleParamsTag),
        text: tiff.get_tag_ascii_string(Tag::GeoAsciiParamsTag).unwrap_or_default(),
    };
    let metadata = tiff.get_tag_ascii_string(GDAL_METADATA).unwrap_or_default();
    raster.z_unit_m = band_item(&metadata, "unittype").and_then(unit_m).or(keys.z_unit_m());
    let vertical = keys.z_unit_m().and_then(|_| vertical_scale(tiff)).unwrap_or(IDENTITY);
    place(tiff, raster, keys)?;

    let [step_m, offset_m] =
        ["scale", "offset"].map(|role| band_item(&metadata, role).and_then(text::number));
    let scale = Quantisation {
        step_m: step_m.unwrap_or(vertical.step_m),
        offset_m: offset_m.unwrap_or(vertical.offset_m),
    };
    if !(1e-12..1e12).contains(&scale.step_m.abs()) || scale.offset_m.abs() > 1e12 {
        return Err(Fault::damaged("its scale or offset is zero or out of range"));
    }
    let is_picture = raster.placement.is_none() && raster.z_unit_m.is_none();
    if scale != IDENTITY {
        raster.meaning = Meaning::Scaled(scale);
    } else if is_picture && matches!(raster.pixels.sample, Sample::U8 | Sample::U16) {
        raster.meaning = Meaning::Relative;
    }
    Ok(())
}

/// Files with a vertical system keep the scale and offset as the third axis of their position.
fn vertical_scale(tiff: &mut Tiff) -> Option<Quantisation> {
    let step_m = *doubles(tiff, Tag::ModelPixelScaleTag).get(2).filter(|&&step| step != 0.0)?;
    let ties = doubles(tiff, Tag::ModelTiepointTag);
    Some(Quantisation { step_m, offset_m: ties.get(5)? - ties.get(2)? * step_m })
}

fn place(tiff: &mut Tiff, raster: &mut Raster, keys: GeoKeys) -> Decoded<()> {
    let to_centre = if keys.pixel_is_point() { 0.0 } else { 0.5 };
    let crs = keys.into_crs();
    let scale = doubles(tiff, Tag::ModelPixelScaleTag);
    let ties = doubles(tiff, Tag::ModelTiepointTag);
    let matrix = doubles(tiff, Tag::ModelTransformationTag);
    let (corner, per_column, per_row) = match (&scale[..], &ties[..], &matrix[..]) {
        (&[dx, dy, ..], &[column, row, _, x, y, ..], _) if dx != 0.0 && dy != 0.0 => {
            ([x - column * dx, y + row * dy], [dx, 0.0], [0.0, -dy])
        }
        (_, _, &[a, b, _, x, d, e, _, y, ..]) => ([x, y], [a, d], [b, e]),
        (&[dx, dy, ..], ..) if [dx, dy].iter().all(|side| (1e-3..1e7).contains(side)) => {
            raster.placement = Some(Placement { crs, ..Placement::unlocated([dx, dy]) });
            return Ok(());
        }
        _ => return Ok(()),
    };
    let first = [0, 1].map(|axis| corner[axis] + to_centre * (per_column[axis] + per_row[axis]));
    geo::place(raster, first, per_column, per_row, crs)
}

/// The text of the first band's `<Item role="...">` in GDAL's metadata.
fn band_item<'a>(metadata: &'a str, role: &str) -> Option<&'a str> {
    metadata.split("<Item").find_map(|item| {
        let (attributes, rest) = item.split_once('>')?;
        let is_wanted =
            attributes.contains(&format!("role=\"{role}\"")) && attributes.contains("sample=\"0\"");
        rest.split('<').next().filter(|_| is_wanted)
    })
}

fn unit_m(name: &str) -> Option<f64> {
    match name.to_lowercase().replace(|c: char| !c.is_ascii_alphabetic(), "").as_str() {
        "m" | "metre" | "metres" | "meter" | "meters" => Some(1.0),
        "ft" | "foot" | "feet" | "internationalfoot" => Some(ZUnit::Foot.metres()),
        "usft" | "ftus" | "footus" | "ussurveyfoot" | "ussurveyfeet" => {
            Some(ZUnit::UsSurveyFoot.metres())
        }
        "dm" | "decimetre" | "decimeter" => Some(0.1),
        "cm" | "centimetre" | "centimeter" => Some(0.01),
        "mm" | "millimetre" | "millimeter" => Some(0.001),
        "km" | "kilometre" | "kilometer" => Some(1000.0),
        _ => None,
    }
}
