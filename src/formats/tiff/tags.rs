//! The tags that GeoTIFF and GDAL add: position, units, scale and no-data.
//!
//! Many writers get these slightly wrong, so one that cannot be read counts as absent.

use glam::DAffine2;
use tiff::tags::Tag;

use super::directory::Tiff;
use crate::formats::fault::Decoded;
use crate::formats::gdal_xml::{self, Metadata};
use crate::formats::geo::keys::GeoKeys;
use crate::formats::geo::{Placement, Vertical, from_keys, placement};
use crate::formats::raster::Raster;
use crate::terrain::grid::Quantisation;

pub const GDAL_METADATA: Tag = Tag::Unknown(42112);

fn doubles(tiff: &mut Tiff, tag: Tag) -> Vec<f64> {
    tiff.get_tag_f64_vec(tag).unwrap_or_default()
}

fn text(tiff: &mut Tiff, tag: Tag) -> String {
    tiff.get_tag_ascii_string(tag).unwrap_or_default()
}

/// Sets the raster's place, units, scale and no-data. Returns what GDAL has noted.
pub fn describe(tiff: &mut Tiff, raster: &mut Raster) -> Decoded<Metadata> {
    let keys = GeoKeys {
        directory: tiff.get_tag_u16_vec(Tag::GeoKeyDirectoryTag).unwrap_or_default(),
        doubles: doubles(tiff, Tag::GeoDoubleParamsTag),
        text: text(tiff, Tag::GeoAsciiParamsTag),
    };
    raster.pixels.nodata = gdal_xml::nodata(&text(tiff, Tag::GdalNodata));
    raster.vertical = Vertical { unit_m: keys.z_unit_m(), is_depth: keys.is_depth() };
    if let Some(scale) = keys.z_unit_m().and_then(|_| vertical_scale(tiff)) {
        raster.set_scale(scale)?;
    }
    place(tiff, raster, keys.pixel_is_point());
    raster.crs = from_keys::crs(keys);

    let xml = text(tiff, GDAL_METADATA);
    let metadata = Metadata::parse(&xml).unwrap_or_else(|fault| {
        let note = format!("GDAL's metadata in {}. It is ignored.", fault.in_file(&raster.path));
        raster.notes.extend((!xml.trim().is_empty()).then_some(note));
        Metadata::default()
    });
    raster.describe(&metadata).map(|()| metadata)
}

/// Files with a vertical system keep the scale and offset as the third axis of their position.
fn vertical_scale(tiff: &mut Tiff) -> Option<Quantisation> {
    let step_m = *doubles(tiff, Tag::ModelPixelScaleTag).get(2).filter(|&&step| step != 0.0)?;
    let ties = doubles(tiff, Tag::ModelTiepointTag);
    Some(Quantisation { step_m, offset_m: ties.get(5)? - ties.get(2)? * step_m })
}

fn place(tiff: &mut Tiff, raster: &mut Raster, pixel_is_point: bool) {
    let scale = doubles(tiff, Tag::ModelPixelScaleTag);
    let ties = doubles(tiff, Tag::ModelTiepointTag);
    let matrix = doubles(tiff, Tag::ModelTransformationTag);
    let stated = match (&scale[..], &ties[..], &matrix[..]) {
        (&[dx, dy, ..], &[column, row, _, x, y, ..], _) if dx != 0.0 && dy != 0.0 => {
            placement::north_up([x - column * dx, y + row * dy], [dx, dy])
        }
        (_, _, &[a, b, _, x, d, e, _, y, ..]) => DAffine2::from_cols_array(&[a, d, b, e, x, y]),
        (&[dx, dy, ..], ..) if [dx, dy].iter().all(|side| (1e-3..1e7).contains(side)) => {
            raster.placement = Some(Placement::unlocated([dx, dy]));
            return;
        }
        _ => return,
    };
    raster.to_map = Some(if pixel_is_point { stated } else { placement::centred(stated) });
}
