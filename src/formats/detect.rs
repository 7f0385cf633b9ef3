//! Which files an input means, and which reader each one needs.

use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};

use super::fault::{Decoded, Fault};
use super::geo::sidecar;
use super::names::extension;
use super::options::ReadOptions;
use super::raster::Raster;
use super::{ascii, exr, hgt, png, raw, tiff};
use crate::advice::Setting;
use crate::{Error, Result};

const KNOWN: &str = ".tif, .hgt, .hgt.zip, .asc, .png, .exr, .raw, .r16 and .r32";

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
        }
    }
}

/// The elevation files that `inputs` name, with folders expanded.
pub fn list_files(inputs: &[PathBuf]) -> Result<Vec<PathBuf>> {
    let mut files = Vec::new();
    for input in inputs {
        let found = if input.is_dir() { list_folder(input, 2)? } else { vec![input.clone()] };
        if found.is_empty() {
            return Err(Error::file(
                input,
                format_args!("holds no elevation file; Orogen reads {KNOWN}"),
            ));
        }
        files.extend(found);
    }
    if files.is_empty() {
        return Err(Error::setting("no input was given; name an elevation file or a folder"));
    }
    Ok(files)
}

/// Every file that opening `inputs` reads, those beside the elevation files included.
pub fn files_read(inputs: &[PathBuf]) -> Vec<PathBuf> {
    with_sidecars(list_files(inputs).unwrap_or_else(|_| inputs.to_vec()))
}

/// `files`, and those beside them that reading them may use.
pub fn with_sidecars(mut files: Vec<PathBuf>) -> Vec<PathBuf> {
    let sidecars: Vec<_> = files.iter().flat_map(|path| sidecar::files(path)).collect();
    files.extend(sidecars);
    files
}

/// Subfolders count only where a folder has no file of its own, as in a `zoom/x/y.png` tree.
fn list_folder(folder: &Path, depth: u32) -> Result<Vec<PathBuf>> {
    let entries = folder.read_dir().map_err(|error| Fault::from(error).in_file(folder))?;
    let visible =
        entries.flatten().filter(|entry| !entry.file_name().to_string_lossy().starts_with('.'));
    let mut paths: Vec<_> = visible.map(|entry| entry.path()).collect();
    paths.sort();
    let (folders, mut files): (Vec<_>, Vec<_>) = paths.into_iter().partition(|path| path.is_dir());
    files.retain(|path| Format::from_name(path).is_some());
    if files.is_empty() && depth > 0 {
        for folder in folders {
            files.extend(list_folder(&folder, depth - 1)?);
        }
    }
    Ok(files)
}

/// Opens one file. `alone` is false for a tile of a mosaic.
pub fn open_raster(path: &Path, options: &ReadOptions, alone: bool) -> Result<Raster> {
    let open = || -> Decoded<Raster> {
        let mut raster = match identify(path, options)? {
            Format::Tiff => tiff::open(path)?,
            Format::Png => png::open(path)?,
            Format::Exr => exr::open(path)?,
            Format::Zip => hgt::open_zip(path)?,
            Format::Gzip => hgt::open_gzip(path)?,
            Format::Ascii => ascii::open(path)?,
            Format::Hgt => hgt::open(path)?,
            Format::Raw => raw::open(path, options, alone)?,
        };
        sidecar::apply(&mut raster)?;
        raster.pixels.nodata = options.nodata.or(raster.pixels.nodata);
        raster.south_first ^= options.flip_y;
        raster.rest();
        Ok(raster)
    };
    open().map_err(|fault| fault.in_file(path))
}

fn identify(path: &Path, options: &ReadOptions) -> Decoded<Format> {
    if !path.metadata()?.is_file() {
        return Err(Fault::new("is not a regular file; save the data to a file first"));
    }
    let mut start = Vec::new();
    File::open(path)?.take(512).read_to_end(&mut start)?;
    if start.is_empty() {
        return Err(Fault::new("is empty; download or export it again"));
    }
    if let Some(stand_in) = stand_in(&start) {
        return Err(Fault::new(format!(
            "is {stand_in}, not elevation data; download the real file"
        )));
    }
    match (Format::from_name(path), Format::from_contents(&start)) {
        (Some(named), Some(found)) if named != found => {
            let ((claim, _), (truth, ending)) =
                (named.name_and_extension(), found.name_and_extension());
            Err(Fault::new(format!(
                "is named as {claim} but is {truth}; rename it to end in {ending}"
            )))
        }
        (_, Some(found)) => Ok(found),
        (Some(named @ (Format::Hgt | Format::Raw | Format::Gzip | Format::Ascii)), None) => {
            Ok(named)
        }
        (Some(named), None) => Err(Fault::new(format!(
            "does not start as {} does; check its extension, or export it again",
            named.name_and_extension().0
        ))),
        (None, None) if options.raw_type.is_some() || options.raw_size.is_some() => Ok(Format::Raw),
        (None, None) => Err(Fault::new(format!(
            "is in no format that Orogen reads ({KNOWN}); convert it with \
             `gdal_translate FILE out.tif`"
        ))
        .advising("if it is bare samples, give {}", [Setting::RawType])),
    }
}

/// What failed downloads leave under the wanted file's name.
fn stand_in(start: &[u8]) -> Option<&'static str> {
    let text = start.trim_ascii_start().to_ascii_lowercase();
    if text.starts_with(b"<!doctype html") || text.starts_with(b"<html") {
        return Some("a web page");
    }
    text.starts_with(b"version https://git-lfs").then_some("a Git LFS pointer")
}
