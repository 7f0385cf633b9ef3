//! GeoTIFF of 32-bit float metres in uncompressed strips, which every GIS and engine plug-in reads.

use std::io::{Seek, Write};
use std::path::Path;

use tiff::TiffResult;
use tiff::encoder::colortype::Gray32Float;
use tiff::encoder::{DirectoryEncoder, TiffEncoder, TiffKind, TiffKindBig, TiffKindStandard};
use tiff::tags::Tag;

use crate::Result;
use crate::formats::geo::keys::GeoKeys;
use crate::formats::summary::for_each_strip;
use crate::formats::tiff::GDAL_METADATA;
use crate::store::cannot_write;
use crate::terrain::grid::{Grid, RowSource};

const NODATA: f32 = f32::MIN;
const IN_METRES: &str =
    r#"<GDALMetadata><Item name="UNITTYPE" sample="0" role="unittype">metre</Item></GDALMetadata>"#;

pub fn write(
    source: &mut dyn RowSource,
    file: impl Write + Seek,
    target: &Path,
    rows_done: &dyn Fn(u32),
) -> Result<()> {
    let Grid { width, height, .. } = *source.grid();
    if u64::from(width) * u64::from(height) * 4 < 4_000_000_000 {
        write_as::<TiffKindStandard>(source, file, target, rows_done)
    } else {
        write_as::<TiffKindBig>(source, file, target, rows_done)
    }
}

fn write_as<Kind: TiffKind>(
    source: &mut dyn RowSource,
    file: impl Write + Seek,
    target: &Path,
    rows_done: &dyn Fn(u32),
) -> Result<()> {
    let failed = |cause| cannot_write(target, cause);
    let grid = source.grid().clone();
    let mut encoder = TiffEncoder::<_, Kind>::new_generic(file).map_err(failed)?;
    let mut image = encoder.new_image::<Gray32Float>(grid.width, grid.height).map_err(failed)?;
    image.rows_per_strip(1).map_err(failed)?;
    write_tags(image.encoder(), &grid).map_err(failed)?;
    let mut stored = Vec::new();
    for_each_strip(source, |first_row, heights_m| {
        rows_done(first_row);
        heights_m.chunks(grid.width as usize).try_for_each(|row| {
            stored.clear();
            stored.extend(
                row.iter().map(|&height_m| if height_m.is_nan() { NODATA } else { height_m }),
            );
            image.write_strip(&stored).map_err(failed)
        })
    })?;
    image.finish().map_err(failed)
}

fn write_tags<W: Write + Seek, Kind: TiffKind>(
    tags: &mut DirectoryEncoder<'_, W, Kind>,
    grid: &Grid,
) -> TiffResult<()> {
    let (origin, step, keys) = match &grid.georeference {
        Some(place) => (place.origin, place.step, GeoKeys::of(place).for_export()),
        None => (
            [0.0; 2],
            [grid.spacing_m[0], -grid.spacing_m[1]],
            GeoKeys::local_metres().for_export(),
        ),
    };
    let corner = [origin[0] - step[0] / 2.0, origin[1] - step[1] / 2.0];
    tags.write_tag(Tag::ModelPixelScaleTag, &[step[0], -step[1], 0.0][..])?;
    tags.write_tag(Tag::ModelTiepointTag, &[0.0, 0.0, 0.0, corner[0], corner[1], 0.0][..])?;
    tags.write_tag(Tag::GeoKeyDirectoryTag, &keys.directory[..])?;
    if !keys.doubles.is_empty() {
        tags.write_tag(Tag::GeoDoubleParamsTag, &keys.doubles[..])?;
    }
    if !keys.text.is_empty() {
        // Keys point into the text by byte, so each byte that is not ASCII is replaced in place.
        let ascii = |byte: u8| if (1..128).contains(&byte) { char::from(byte) } else { '?' };
        tags.write_tag(
            Tag::GeoAsciiParamsTag,
            keys.text.bytes().map(ascii).collect::<String>().as_str(),
        )?;
    }
    tags.write_tag(GDAL_METADATA, IN_METRES)?;
    tags.write_tag(Tag::GdalNodata, format!("{:e}", f64::from(NODATA)).as_str())
}
