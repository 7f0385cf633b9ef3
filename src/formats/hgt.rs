//! SRTM tiles: one degree of big-endian 16-bit metres, named after the south-west corner.

use std::fs::File;
use std::io::{BufReader, Read};
use std::path::Path;

use zip::ZipArchive;
use zip::result::ZipError;

use super::fault::{Decoded, Fault};
use super::geo::{Crs, Placement};
use super::options::ByteOrder;
use super::pixels::{Pixels, Sample};
use super::raster::{Raster, Seekable};
use super::raw::PlainRows;
use crate::advice::Setting;

/// Three arc-seconds, one, and one with half the columns, as far from the equator.
const SIZES: [[u32; 2]; 3] = [[1201, 1201], [3601, 3601], [1801, 3601]];
const LARGEST_BYTES: u64 = 3601 * 3601 * 2;

pub fn open(path: &Path) -> Decoded<Raster> {
    let size = size_of_tile(path.metadata()?.len())?;
    Ok(raster(path, None, size, PlainRows::of_file(path, size[0])))
}

pub fn open_zip(path: &Path) -> Decoded<Raster> {
    let mut archive = open_archive(path)?;
    let is_tile = |name: &&str| name.to_lowercase().ends_with(".hgt") && !name.contains("__MACOSX");
    let names: Vec<_> = archive.file_names().filter(is_tile).map(String::from).collect();
    let [name] = names.as_slice() else {
        return Err(Fault::new(format!(
            "holds {} .hgt tiles, and only a zip of exactly one is read; unzip it and open what is inside",
            names.len()
        )));
    };
    let length = archive.by_name(name)?.size();
    let size = size_of_tile(length)?;
    let (archive_path, entry) = (path.to_owned(), name.clone());
    let open = move || expand(open_archive(&archive_path)?.by_name(&entry)?, length);
    Ok(raster(path, Some(name), size, PlainRows::new(size[0], Box::new(open))))
}

pub fn open_gzip(path: &Path) -> Decoded<Raster> {
    let stream = |path: &Path| File::open(path).map(flate2::read::GzDecoder::new);
    let length = std::io::copy(&mut stream(path)?.take(LARGEST_BYTES + 1), &mut std::io::sink())?;
    let size = size_of_tile(length)?;
    let gzip_path = path.to_owned();
    let open = move || expand(stream(&gzip_path)?, length);
    Ok(raster(path, None, size, PlainRows::new(size[0], Box::new(open))))
}

fn open_archive(path: &Path) -> Decoded<ZipArchive<BufReader<File>>> {
    Ok(ZipArchive::new(BufReader::new(File::open(path)?))?)
}

impl From<ZipError> for Fault {
    fn from(error: ZipError) -> Self {
        match error {
            ZipError::Io(error) => error.into(),
            ZipError::InvalidArchive(_) => Self::damaged(format_args!("truncated, or an {error}")),
            _ => {
                Self::new(format!("cannot be unzipped here ({error}); unzip it and open the .hgt"))
            }
        }
    }
}

/// Large tiles go to a scratch file, so that a row of them does not fill the memory.
fn expand(stream: impl Read, length: u64) -> Decoded<Box<dyn Seekable>> {
    let mut tile = tempfile::spooled_tempfile(4 << 20);
    if std::io::copy(&mut stream.take(length + 1), &mut tile)? != length {
        return Err(Fault::damaged(format_args!(
            "it does not expand to its tile's {length} bytes"
        )));
    }
    Ok(Box::new(tile))
}

fn size_of_tile(length: u64) -> Decoded<[u32; 2]> {
    SIZES.into_iter().find(|[width, height]| u64::from(width * height * 2) == length).ok_or_else(
        || {
            let cause =
                if length > LARGEST_BYTES { "is too large for" } else { "is truncated or is not" };
            Fault::new(format!(
            "{cause} an SRTM tile: it holds {length} bytes, where 1201² samples take 2884802 and \
             3601² take {LARGEST_BYTES}"
)).advising("download it again, or rename it to .raw and give {}", [Setting::RawSize])
        },
    )
}

fn raster(path: &Path, entry: Option<&str>, size: [u32; 2], rows: PlainRows) -> Raster {
    let pixels = Pixels { nodata: Some(-32768.0), ..Pixels::single(Sample::I16, ByteOrder::Big) };
    let mut raster = Raster::new(path, size, pixels, rows);
    raster.z_unit_m = Some(1.0);
    let step = [1.0 / f64::from(size[0] - 1), -1.0 / f64::from(size[1] - 1)];
    let file_name = path.file_name().unwrap_or_default().to_string_lossy();
    raster.placement = Some(match entry.and_then(corner).or_else(|| corner(&file_name)) {
        Some([west, south]) => Placement::new([west, south + 1.0], step, Crs::wgs84()),
        None => {
            let note = format!(
                "The name gives no corner such as N42E001, so cells are sized as at the \
                        equator; {} overrides.",
                Setting::Spacing
            );
            raster.notes.push(note);
            Placement::unlocated([111_319.5 * step[0], -110_574.3 * step[1]])
        }
    });
    raster
}

/// Longitude and latitude from a name that contains, say, `S09W078`.
fn corner(name: &str) -> Option<[f64; 2]> {
    name.to_ascii_uppercase().as_bytes().windows(7).find_map(|word| {
        let degrees = |part: &[u8], positive: u8, negative: u8| {
            let digit =
                |sum: f64, &c: &u8| Some(sum * 10.0 + f64::from(char::from(c).to_digit(10)?));
            let value = part[1..].iter().try_fold(0.0, digit)?;
            (part[0] == positive).then_some(value).or((part[0] == negative).then_some(-value))
        };
        let (south, west) = (degrees(&word[..3], b'N', b'S')?, degrees(&word[3..], b'E', b'W')?);
        ((-90.0..90.0).contains(&south) && west.abs() <= 180.0).then_some([west, south])
    })
}
