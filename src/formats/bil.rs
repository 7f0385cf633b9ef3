//! ESRI's binary grids: BIL, BIP, BSQ and FLT, whose layout is in a `.hdr` file beside them.

use std::collections::HashMap;
use std::path::Path;

use glam::DAffine2;

use super::fault::{Decoded, Fault};
use super::geo::placement::north_up;
use super::names::{beside, extension};
use super::options::{ByteOrder, ReadOptions};
use super::pixels::{Pixels, Sample};
use super::plain::PlainRows;
use super::raster::{Raster, checked_size};
use super::{gdal_xml, raw, sidecar, text};
use crate::advice::Setting;

/// Values by their keys, both in lower case.
struct Header(HashMap<String, String>);

pub fn open(path: &Path, options: &ReadOptions) -> Decoded<Raster> {
    let missing = || {
        Fault::new("has no .hdr file beside it to give its size; fetch that too").advising(
            "or rename it to .raw and give {} and {}",
            [Setting::RawSize, Setting::RawType],
        )
    };
    let header_path = beside(path, &["hdr"]).ok_or_else(missing)?;
    let text = text::read(&header_path, text::SETTINGS).map_err(sidecar::failed(&header_path))?;
    if text.starts_with("ENVI") {
        let cause = "has an ENVI header, which Orogen does not read";
        return Err(Fault::new(format_args!(
            "{cause}; convert it with `gdal_translate FILE out.tif`"
        )));
    }
    let header = Header::parse(&text);
    let (mut raster, length) = header
        .raster(path)
        .map_err(|fault| fault.within(format_args!("{}:", header_path.display())))?;
    let found = path.metadata()?.len();
    if found < length {
        return Err(Fault::truncated(format_args!(
            "its header claims {length} bytes, but it has {found}"
        )));
    }
    let stated = header
        .word("byteorder")
        .map(|word| if word.starts_with('m') { ByteOrder::Big } else { ByteOrder::Little });
    raster.pixels.order = match options.byte_order.or(stated) {
        Some(order) => order,
        None if raster.pixels.sample.bytes() == 1 => ByteOrder::Little,
        None => {
            let is_big = raw::looks_big_endian(&raw::middle_of(path, found)?, raster.pixels.sample);
            let (order, name) =
                if is_big { (ByteOrder::Big, "big") } else { (ByteOrder::Little, "little") };
            raster.notes.push(format!("The header gives no byte order, so samples are taken as {name}-endian; {} overrides.", Setting::ByteOrder));
            order
        }
    };
    Ok(raster)
}

impl Header {
    fn parse(text: &str) -> Self {
        let entry = |line: &str| {
            let mut words =
                line.split([' ', '\t', '=', ';', '"', '\u{a0}']).filter(|word| !word.is_empty());
            Some((words.next()?.to_lowercase(), words.next()?.to_lowercase()))
        };
        Self(text.lines().filter_map(entry).collect())
    }

    fn word(&self, key: &str) -> Option<&str> {
        self.0.get(key).map(String::as_str)
    }

    /// The value of the first of `keys` that is there.
    fn number(&self, keys: &[&str]) -> Decoded<Option<f64>> {
        let parse = |(key, word)| {
            text::number(word).ok_or_else(|| {
                Fault::new(format_args!("{key} is '{word}', not a number; correct it"))
            })
        };
        keys.iter().find_map(|key| Some((key, self.word(key)?))).map(parse).transpose()
    }

    fn count(&self, key: &str, default: Option<u64>) -> Decoded<u64> {
        match self.number(&[key])? {
            Some(count) if count.fract() == 0.0 && (0.0..=f64::from(u32::MAX)).contains(&count) => {
                Ok(count as u64)
            }
            Some(count) => {
                Err(Fault::new(format_args!("{key} is {count}, not a count; correct it")))
            }
            None => {
                default.ok_or_else(|| Fault::new(format_args!("there is no {key} line; add one")))
            }
        }
    }

    /// The first band, and the bytes that the file needs for it.
    fn raster(&self, path: &Path) -> Decoded<(Raster, u64)> {
        let size = checked_size(self.count("ncols", None)?, self.count("nrows", None)?)?;
        let [width, height] = size.map(u64::from);
        let bands = self.count("nbands", Some(1))?.clamp(1, 1 << 16);
        let nodata = self.word("nodata_value").or(self.word("nodata")).and_then(gdal_xml::nodata);
        let sample = self.sample(path, (width * height * bands).max(1), nodata)?;
        let ending = extension(path);
        let layout = self.word("layout").unwrap_or(&ending);
        let channels = if layout == "bip" { bands } else { 1 };
        let row_bytes = width * channels * sample.bytes() as u64;
        let band_row_bytes = self.count("bandrowbytes", Some(row_bytes))?.max(row_bytes);
        let stride = match layout {
            "bsq" => band_row_bytes,
            "bip" => self.count("totalrowbytes", Some(row_bytes))?,
            _ => self.count("totalrowbytes", Some(bands * band_row_bytes))?,
        };
        let mut rows = PlainRows::of_file(path, size[0]);
        rows.start = self.count("skipbytes", Some(0))?;
        rows.gap = stride.saturating_sub(row_bytes);
        let length = (height - 1)
            .saturating_mul(row_bytes + rows.gap)
            .saturating_add(rows.start + row_bytes);
        let pixels = Pixels {
            channels: channels as usize,
            nodata,
            ..Pixels::single(sample, ByteOrder::Little)
        };
        let mut raster = Raster::new(path, size, pixels, rows);
        raster.to_map = self.to_map(size)?;
        if bands > 1 {
            raster.notes.push(format!("Heights are taken from the first of {bands} bands; `gdal_translate -b N` picks another."));
        }
        Ok((raster, length))
    }

    /// What the header leaves out is judged as GDAL judges it.
    fn sample(&self, path: &Path, count: u64, nodata: Option<f64>) -> Decoded<Sample> {
        let is_flt = extension(path) == "flt";
        let by_length = 8 * (path.metadata()?.len() / count).max(1);
        let bits = self.count("nbits", Some(if is_flt { 32 } else { by_length }))?;
        let is_unstated_float = is_flt || !self.0.contains_key("nbits") && bits >= 32;
        let usual = if is_unstated_float {
            "float"
        } else if nodata.is_some_and(|it| it < 0.0) && bits > 8 {
            "signed"
        } else {
            "unsigned"
        };
        let kind = self.word("pixeltype").unwrap_or(usual);
        Ok(match (kind.as_bytes()[0], bits) {
            (b'f', 32) => Sample::F32,
            (b'f', 64) => Sample::F64,
            (b's', 8) => Sample::I8,
            (b's', 16) => Sample::I16,
            (b's', 32) => Sample::I32,
            (b'u', 8) => Sample::U8,
            (b'u', 16) => Sample::U16,
            (b'u', 32) => Sample::U32,
            _ => {
                return Err(Fault::new(format_args!(
                    "Orogen does not read {bits}-bit samples of type {kind}; export the grid with 8, 16 or 32 bits"
                )));
            }
        })
    }

    fn to_map(&self, size: [u32; 2]) -> Decoded<Option<DAffine2>> {
        let Some((width, height)) = self
            .number(&["xdim", "cellsize", "dx"])?
            .zip(self.number(&["ydim", "cellsize", "dy"])?)
        else {
            return Ok(None);
        };
        let west = self.number(&["xllcorner"])?.map(|edge| edge + width / 2.0);
        let south = self.number(&["yllcorner"])?.map(|edge| edge + height / 2.0);
        let north =
            self.number(&["yllcenter"])?.or(south).unwrap_or(0.0) + height * f64::from(size[1] - 1);
        let first = [
            self.number(&["ulxmap", "xllcenter"])?.or(west).unwrap_or(0.0),
            self.number(&["ulymap"])?.unwrap_or(north),
        ];
        Ok(Some(north_up(first, [width, height])))
    }
}
