//! SRTM tiles: one degree of big-endian 16-bit metres, named after the south-west corner.

use std::fs::File;
use std::io::{BufReader, Read};
use std::path::Path;

use zip::ZipArchive;
use zip::result::ZipError;

use super::decoder::Seekable;
use super::fault::{Decoded, Fault};
use super::geo::Crs;
use super::geo::placement::north_up;
use super::options::ByteOrder;
use super::pixels::{Pixels, Sample};
use super::plain::PlainRows;
use super::raster::{Raster, checked_size};
use super::raw;
use super::whole::Limit;
use crate::advice::Setting;

/// Far from the equator, tiles of one arc-second have half the columns. All others are square.
const NARROW: [u32; 2] = [1801, 3601];
const USUAL_WIDTHS: [usize; 4] = [1201, 1801, 3601, 7201];
const EXPANDED: Limit = Limit { mib: 1024, kind: "a compressed tile once it is expanded" };

pub const VOID: f64 = -32768.0;

pub fn open(path: &Path) -> Decoded<Raster> {
    let length = path.metadata()?.len();
    let size = size_of_tile(length)?;
    if let Some(width) = truer_width(&raw::middle_of(path, length)?, size[0]) {
        return Err(Fault::truncated(format_args!("it has only some of its rows of {width}")));
    }
    Ok(raster(path, None, size, PlainRows::of_file(path, size[0])))
}

/// A download that stops at a round length, such as 2 MiB, can make a square too. Its rows then
/// follow each other far more smoothly at the width that it should have had.
fn truer_width(excerpt: &[u8], width: u32) -> Option<usize> {
    let samples: Vec<_> = excerpt.as_chunks().0.iter().map(|&it| i16::from_be_bytes(it)).collect();
    let roughness = |width: usize| {
        let steps = samples.iter().zip(samples.get(width..).unwrap_or_default());
        let count = steps.len() as f64;
        steps.map(|(north, &south)| f64::from(north.abs_diff(south))).sum::<f64>() / count
    };
    let mut wider = USUAL_WIDTHS.into_iter().filter(|&usual| usual > width as usize);
    wider.find(|&usual| {
        width.is_multiple_of(2) && 8.0 * roughness(usual) < roughness(width as usize)
    })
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
    EXPANDED.check(length)?;
    let size = size_of_tile(length)?;
    let (archive_path, entry) = (path.to_owned(), name.clone());
    let open = move || expand(open_archive(&archive_path)?.by_name(&entry)?, length);
    Ok(raster(path, Some(name), size, PlainRows::new(size[0], Box::new(open))))
}

pub fn open_gzip(path: &Path) -> Decoded<Raster> {
    let stream = |path: &Path| File::open(path).map(flate2::read::GzDecoder::new);
    let length =
        std::io::copy(&mut stream(path)?.take(EXPANDED.bytes() + 1), &mut std::io::sink())?;
    EXPANDED.check(length)?;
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
    let side = (length / 2).isqrt();
    let fits = |[width, height]: &[u64; 2]| width * height * 2 == length;
    let [width, height] = [NARROW.map(u64::from), [side; 2]].into_iter().find(fits).ok_or_else(|| {
        Fault::new(format_args!(
            "is truncated or is not an SRTM tile: its {length} bytes are no square of 16-bit samples"
        ))
        .advising("download it again, or rename it to .raw and give {}", [Setting::RawSize])
    })?;
    checked_size(width, height)
}

fn raster(path: &Path, entry: Option<&str>, size: [u32; 2], rows: PlainRows) -> Raster {
    let pixels = Pixels { nodata: Some(VOID), ..Pixels::single(Sample::I16, ByteOrder::Big) };
    let mut raster = Raster::new(path, size, pixels, rows);
    raster.vertical.unit_m = Some(1.0);
    let cell_deg = size.map(|side| 1.0 / f64::from(side - 1));
    let file_name = path.file_name().unwrap_or_default().to_string_lossy();
    match entry.and_then(corner).or_else(|| corner(&file_name)) {
        Some([west, south]) => {
            raster.to_map = Some(north_up([west, south + 1.0], cell_deg));
            raster.crs = Crs::wgs84();
        }
        None => {
            raster.notes.push(format!(
                "The name gives no corner such as N42E001, so cells are sized as at the equator; {} overrides.",
                Setting::Spacing
            ));
            raster.set_spacing([111_319.5 * cell_deg[0], 110_574.3 * cell_deg[1]]);
        }
    }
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
