//! Which reader a file needs.

use std::fs::File;
use std::io::Read;
use std::path::Path;

use super::fault::{Decoded, Fault};
use super::names::{beside, extension};
use super::options::ReadOptions;
use super::pixels::Sample;
use super::raster::{Meaning, Raster, checked_size};
use super::tiff::Purpose;
use super::{ascii, bil, exr, foreign, hgt, picture, png, raw, sidecar, tiff, xyz};
use crate::Result;
use crate::advice::Setting;
use crate::store::{open_url, public_name, url_of};

/// Enough to tell a format by.
const START_BYTES: u64 = 2048;

pub const KNOWN: &str =
    ".tif, .hgt, .hgt.zip, .asc, .xyz, .bil, .flt, .png, .webp, .exr, .raw, .r16 and .r32";

#[derive(Clone, Copy, PartialEq)]
enum Format {
    Tiff,
    Png,
    Exr,
    Zip,
    Gzip,
    Ascii,
    Hgt,
    Raw,
    Webp,
    Xyz,
    Bil,
}

impl Format {
    fn from_name(path: &Path) -> Option<Self> {
        Some(match extension(path).as_str() {
            "tif" | "tiff" | "gtiff" | "btf" => Self::Tiff,
            "png" | "pngraw" => Self::Png,
            "exr" => Self::Exr,
            "zip" => Self::Zip,
            "gz" if extension(&path.with_extension("")) == "hgt" => Self::Gzip,
            "asc" => Self::Ascii,
            "webp" => Self::Webp,
            "xyz" => Self::Xyz,
            "bil" | "bip" | "bsq" | "flt" => Self::Bil,
            // GTOPO30 ends in .dem, as another format does.
            "dem" if beside(path, &["hdr"]).is_some() => Self::Bil,
            "hgt" => Self::Hgt,
            "raw" | "r8" | "r16" | "r32" | "f32" => Self::Raw,
            _ => return None,
        })
    }

    fn from_contents(start: &[u8]) -> Option<Self> {
        Some(match start {
            [b'I', b'I', 42 | 43, 0, ..] | [b'M', b'M', 0, 42 | 43, ..] => Self::Tiff,
            [0x89, b'P', b'N', b'G', ..] => Self::Png,
            [0x76, 0x2f, 0x31, 0x01, ..] => Self::Exr,
            [b'P', b'K', 3, 4, ..] => Self::Zip,
            [b'R', b'I', b'F', b'F', _, _, _, _, b'W', b'E', b'B', b'P', ..] => Self::Webp,
            _ if ascii::has_header(start) => Self::Ascii,
            _ => return None,
        })
    }

    fn name_and_extension(self) -> (&'static str, &'static str) {
        match self {
            Self::Tiff => ("a TIFF image", ".tif"),
            Self::Png => ("a PNG image", ".png"),
            Self::Exr => ("an EXR image", ".exr"),
            Self::Zip => ("a zip archive", ".zip"),
            Self::Gzip => ("a gzip file", ".gz"),
            Self::Ascii => ("an ASCII grid", ".asc"),
            Self::Hgt => ("an SRTM tile", ".hgt"),
            Self::Raw => ("a RAW heightmap", ".raw"),
            Self::Webp => ("a WebP image", ".webp"),
            Self::Xyz => ("a list of points", ".xyz"),
            Self::Bil => ("a binary grid", ".bil"),
        }
    }
}

pub fn has_elevation_name(path: &Path) -> bool {
    Format::from_name(path).is_some()
}

/// Opens one file. `alone` is false for a tile of a mosaic.
pub fn open_raster(path: &Path, options: &ReadOptions, alone: bool) -> Result<Raster> {
    let open = || -> Decoded<Raster> {
        let url = url_of(path);
        let format = if url.is_some() { Format::Tiff } else { identify(path, options)? };
        let mut raster = match format {
            Format::Tiff if let Some(url) = url => open_remote(url)?,
            Format::Tiff => tiff::open(path, Purpose::Heights)?,
            Format::Png => png::open(path)?,
            Format::Webp => {
                let raster = picture::open_raster(path)?;
                checked_size(raster.size[0].into(), raster.size[1].into()).map(|_| raster)?
            }
            Format::Exr => exr::open(path)?,
            Format::Zip => hgt::open_zip(path)?,
            Format::Gzip => hgt::open_gzip(path)?,
            Format::Ascii => ascii::open(path)?,
            Format::Xyz => xyz::open(path)?,
            Format::Bil => bil::open(path, options)?,
            Format::Hgt => hgt::open(path)?,
            Format::Raw => raw::open(path, options, alone)?,
        };
        if url.is_none() {
            sidecar::apply(&mut raster)?;
        }
        raster.settle()?;
        // GDAL notes the source's mark beside a tile, though it has written the format's own.
        if matches!(format, Format::Hgt | Format::Zip | Format::Gzip) {
            raster.pixels.nodata = Some(hgt::VOID);
        }
        // A TIFF with no georeference and no unit comes from a paint program or a terrain editor.
        let is_picture = format == Format::Tiff
            && raster.placement.is_none()
            && raster.vertical.unit_m.is_none();
        if is_picture
            && raster.meaning == Meaning::Plain
            && matches!(raster.pixels.sample, Sample::U8 | Sample::U16)
        {
            raster.meaning = Meaning::Relative;
        }
        if raster.meaning == Meaning::Relative && raster.vertical.unit_m.is_some() {
            raster.meaning = Meaning::Plain;
        }
        raster.pixels.nodata = options.nodata.or(raster.pixels.nodata);
        raster.south_first ^= options.flip_y;
        raster.rest();
        Ok(raster)
    };
    open().map_err(|fault| fault.in_file(&public_name(path)))
}

fn open_remote(url: &str) -> Decoded<Raster> {
    let mirror = open_url(url)?;
    let mut start = vec![0; mirror.length().min(START_BYTES) as usize];
    mirror.read_at(0, &mut start)?;
    if Format::from_contents(&start) != Some(Format::Tiff) {
        let cause = "is not a GeoTIFF, nor named as an .orogen file, and only those are read from a \
                     URL; download it, and open that";
        return Err(foreign::stand_in(&start).unwrap_or_else(|| Fault::new(cause)));
    }
    tiff::open_remote(&public_name(url.as_ref()), mirror)
}

fn identify(path: &Path, options: &ReadOptions) -> Decoded<Format> {
    if !path.metadata()?.is_file() {
        return Err(Fault::new("is not a regular file; save the data to a file first"));
    }
    let mut start = Vec::new();
    File::open(path)?.take(START_BYTES).read_to_end(&mut start)?;
    if start.is_empty() {
        return Err(Fault::new("is empty; download or export it again"));
    }
    let other =
        foreign::stand_in(&start).or_else(|| foreign::description(&start, &extension(path)));
    other.map_or(Ok(()), Err)?;
    let foreign = || foreign::refusal(&start, &extension(path));
    match (Format::from_name(path), Format::from_contents(&start)) {
        (Some(Format::Xyz), Some(Format::Ascii)) => Ok(Format::Ascii),
        (Some(named), Some(found)) if named != found => {
            let (claim, _) = named.name_and_extension();
            let (truth, ending) = found.name_and_extension();
            Err(Fault::new(format!(
                "is named as {claim} but is {truth}; rename it to end in {ending}"
            )))
        }
        (_, Some(found)) => Ok(found),
        // Bare samples can start with any bytes.
        (Some(named @ (Format::Hgt | Format::Raw | Format::Gzip | Format::Bil)), None) => Ok(named),
        (None, None) if options.raw_type.is_some() || options.raw_size.is_some() => Ok(Format::Raw),
        _ if let Some(refusal) = foreign() => Err(refusal),
        (Some(Format::Ascii) | None, None) if xyz::has_points(&start) => Ok(Format::Xyz),
        (Some(named @ (Format::Ascii | Format::Xyz)), None) => Ok(named),
        (Some(named), None) => Err(Fault::new(format!(
            "does not start as {} does; check its extension, or export it again",
            named.name_and_extension().0
        ))),
        (None, None) if beside(path, &["hdr"]).is_some() => Ok(Format::Bil),
        (None, None) => Err(Fault::new(format!("is in no format that Orogen reads ({KNOWN})"))
            .advising(
                "export it as a GeoTIFF, or give {} if it is bare samples",
                [Setting::RawType],
            )),
    }
}
