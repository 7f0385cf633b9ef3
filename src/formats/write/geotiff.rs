//! GeoTIFF in uncompressed strips, which every GIS and engine plug-in reads: float metres, or a map.

use std::io::{Seek, Write};
use std::path::Path;

use tiff::TiffResult;
use tiff::encoder::colortype::{ColorType, Gray32Float};
use tiff::encoder::{
    DirectoryEncoder, TiffEncoder, TiffKind, TiffKindBig, TiffKindStandard, TiffValue,
};
use tiff::tags::Tag;

use crate::Result;
use crate::formats::geo::keys::GeoKeys;
use crate::formats::summary::for_each_strip;
use crate::formats::tiff::GDAL_METADATA;
use crate::store::cannot_write;
use crate::terrain::grid::{Georeference, Grid, RowSource};

pub const NODATA: f32 = f32::MIN;
const IN_METRES: &str =
    r#"<GDALMetadata><Item name="UNITTYPE" sample="0" role="unittype">metre</Item></GDALMetadata>"#;

pub fn write(
    source: &mut dyn RowSource,
    file: impl Write + Seek,
    target: &Path,
    rows_done: &dyn Fn(u32),
) -> Result<()> {
    let Grid { width, height, .. } = *source.grid();
    if is_small(width, height) {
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
    write_tags(image.encoder(), &grid, Some(NODATA.into())).map_err(failed)?;
    image.encoder().write_tag(GDAL_METADATA, IN_METRES).map_err(failed)?;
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

fn is_small(width: u32, height: u32) -> bool {
    u64::from(width) * u64::from(height) * 4 < 4_000_000_000
}

/// Fills the row of that number. They are asked for in order.
pub type FillRow<'a, Color> = dyn FnMut(u32, &mut [<Color as ColorType>::Inner]) -> Result<()> + 'a;

/// A fourth channel is alpha.
pub fn write_map<Color: ColorType<Inner: Copy + Default>>(
    grid: &Grid,
    nodata: Option<f64>,
    file: impl Write + Seek,
    target: &Path,
    fill_row: &mut FillRow<'_, Color>,
) -> Result<()>
where
    [Color::Inner]: TiffValue,
{
    match is_small(grid.width, grid.height) {
        true => write_map_as::<Color, TiffKindStandard>(grid, nodata, file, target, fill_row),
        false => write_map_as::<Color, TiffKindBig>(grid, nodata, file, target, fill_row),
    }
}

fn write_map_as<Color: ColorType<Inner: Copy + Default>, Kind: TiffKind>(
    grid: &Grid,
    nodata: Option<f64>,
    file: impl Write + Seek,
    target: &Path,
    fill_row: &mut FillRow<'_, Color>,
) -> Result<()>
where
    [Color::Inner]: TiffValue,
{
    const UNASSOCIATED_ALPHA: u16 = 2;
    let (failed, channels) = (|cause| cannot_write(target, cause), Color::BITS_PER_SAMPLE.len());
    let mut encoder = TiffEncoder::<_, Kind>::new_generic(file).map_err(failed)?;
    let mut image = encoder.new_image::<Color>(grid.width, grid.height).map_err(failed)?;
    image.rows_per_strip(1).map_err(failed)?;
    write_tags(image.encoder(), grid, nodata).map_err(failed)?;
    if channels == 4 {
        image.encoder().write_tag(Tag::ExtraSamples, UNASSOCIATED_ALPHA).map_err(failed)?;
    }
    let mut values = vec![Default::default(); grid.width as usize * channels];
    for row in 0..grid.height {
        fill_row(row, &mut values)?;
        image.write_strip(&values).map_err(failed)?;
    }
    image.finish().map_err(failed)
}

/// That which is written for a grid that has none.
pub fn unplaced([x, z]: [f64; 2]) -> Georeference {
    let GeoKeys { directory: geo_keys, doubles: geo_doubles, text: geo_text } =
        GeoKeys::local_metres();
    Georeference {
        origin: [0.0; 2],
        step: [x, -z],
        geographic: false,
        geo_keys,
        geo_doubles,
        geo_text,
    }
}

fn write_tags<W: Write + Seek, Kind: TiffKind>(
    tags: &mut DirectoryEncoder<'_, W, Kind>,
    grid: &Grid,
    nodata: Option<f64>,
) -> TiffResult<()> {
    let place = grid.georeference.clone().unwrap_or_else(|| unplaced(grid.spacing_m));
    let (origin, step, keys) = (place.origin, place.step, GeoKeys::of(&place).for_export());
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
    let text =
        |value: f64| if value.abs() < 1e9 { value.to_string() } else { format!("{value:e}") };
    nodata.map_or(Ok(()), |value| tags.write_tag(Tag::GdalNodata, text(value).as_str()))
}
