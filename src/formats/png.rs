//! PNG heightmaps. Stored values are used as they are: gamma and colour profiles are ignored.
//!
//! `image` decodes a picture whole, 512 MiB for 16,385² samples, where `png` gives a row at a time.

use std::fs::File;
use std::io::{BufReader, Cursor, Read, Write};
use std::path::{Path, PathBuf};

use png::{BitDepth, ColorType, DecodingError, Transformations};

use super::decoder::{Decoder, MAX_BLOCK_BYTES, Seekable};
use super::fault::{Decoded, Fault};
use super::options::ByteOrder;
use super::pixels::{Pixels, Sample};
use super::plain::PlainRows;
use super::raster::{Meaning, Raster, checked_size};
use crate::terrain::grid::Quantisation;

/// Text chunks in which Orogen's own files keep their scale, as two numbers each.
pub const RANGE_KEYWORD: &str = "orogen height-range";
pub const SPACING_KEYWORD: &str = "orogen spacing";
/// Deflate cannot shrink data by more than this.
pub const DEFLATE_RATIO: u64 = 1032;

type Reader = png::Reader<BufReader<File>>;

impl From<DecodingError> for Fault {
    fn from(error: DecodingError) -> Self {
        match error {
            DecodingError::IoError(error) => error.into(),
            _ => Self::damaged(error),
        }
    }
}

pub fn open(path: &Path) -> Decoded<Raster> {
    let data_bytes = image_data_bytes(path)?;
    let reader = start(path)?;
    let info = reader.info();
    let size = checked_size(info.width.into(), info.height.into())?;
    if info.raw_row_length() as u64 * u64::from(info.height) > data_bytes * DEFLATE_RATIO {
        return Err(Fault::damaged(format_args!(
            "its header claims {} × {} pixels, more than {data_bytes} bytes can hold",
            info.width, info.height
        )));
    }
    let (colour, depth) = reader.output_color_type();
    let sample = if depth == BitDepth::Sixteen { Sample::U16 } else { Sample::U8 };
    let mut pixels =
        Pixels { channels: colour.samples(), ..Pixels::single(sample, ByteOrder::Big) };
    if info.color_type == ColorType::Grayscale && info.bit_depth as u8 >= 8 {
        // The transparent grey is how GIS programs declare no-data in a PNG.
        let number =
            |bytes: &[u8]| bytes.iter().fold(0.0, |sum, &byte| sum * 256.0 + f64::from(byte));
        pixels.nodata = info.trns.as_deref().map(number);
    } else if matches!(colour, ColorType::GrayscaleAlpha | ColorType::Rgba) {
        pixels.alpha = Some(pixels.channels - 1);
    }
    let rows = PngRows { path: path.to_owned(), width: size[0], stream: None, unpacked: None };
    let mut raster = Raster::new(path, size, pixels, rows);
    raster.meaning = if pixels.channels >= 3 { Meaning::Colour } else { Meaning::Relative };
    let pair = |keyword: &str| {
        let chunk = info.uncompressed_latin1_text.iter().find(|chunk| chunk.keyword == keyword)?;
        let (first, second) = chunk.text.split_once(',')?;
        Some([first.parse::<f64>().ok()?, second.parse().ok()?])
            .filter(|pair| pair.iter().all(|number| number.abs() < 1e12))
    };
    if let Some([low_m, high_m]) = pair(RANGE_KEYWORD).filter(|[low, high]| low != high)
        && raster.meaning == Meaning::Relative
    {
        let step_m = (high_m - low_m) / pixels.full_scale();
        raster.meaning = Meaning::Scaled(Quantisation { step_m, offset_m: low_m });
        raster.vertical.unit_m = Some(1.0);
    }
    let spacing_m = pair(SPACING_KEYWORD).filter(|[x, z]| x.min(*z) >= 1e-6);
    spacing_m.inspect(|&spacing_m| raster.set_spacing(spacing_m));
    Ok(raster)
}

/// Walks the chunks, so that a truncated file is refused before any of it is decoded.
fn image_data_bytes(path: &Path) -> Decoded<u64> {
    let mut file = BufReader::with_capacity(64, File::open(path)?);
    file.seek_relative(8)?;
    let mut total = 0;
    loop {
        let mut header = [[0; 4]; 2];
        file.read_exact(header.as_flattened_mut())?;
        let length = u32::from_be_bytes(header[0]);
        match &header[1] {
            b"IEND" => return Ok(total),
            b"IDAT" => total += u64::from(length),
            _ => {}
        }
        file.seek_relative(i64::from(length) + 4)?;
    }
}

fn start(path: &Path) -> Decoded<Reader> {
    let mut decoder = png::Decoder::new(BufReader::with_capacity(1 << 16, File::open(path)?));
    decoder.set_transformations(Transformations::EXPAND);
    decoder.set_ignore_iccp_chunk(true);
    Ok(decoder.read_info()?)
}

fn next_row(reader: &mut Reader) -> Decoded<&[u8]> {
    Ok(reader.next_row()?.ok_or_else(|| Fault::truncated("rows are missing"))?.data())
}

/// Decodes the whole image once, for reading in any order.
fn unpack(path: &Path) -> Decoded<Box<dyn Seekable>> {
    let mut reader = start(path)?;
    if !reader.info().interlaced {
        let mut rows = tempfile::spooled_tempfile(16 << 20);
        for _ in 0..reader.info().height {
            rows.write_all(next_row(&mut reader)?)?;
        }
        return Ok(Box::new(rows));
    }
    let length = reader.output_buffer_size().filter(|&length| length as u64 <= MAX_BLOCK_BYTES);
    let too_large =
        || Fault::new("is interlaced and expands past 1 GiB; save it without interlacing");
    let mut image = vec![0; length.ok_or_else(too_large)?];
    reader.next_frame(&mut image)?;
    Ok(Box::new(Cursor::new(image)))
}

struct PngRows {
    path: PathBuf,
    width: u32,
    /// A reader and the row that it gives next, for as long as rows are asked for in order.
    stream: Option<(Reader, u32)>,
    unpacked: Option<PlainRows>,
}

impl Decoder for PngRows {
    fn decode(&mut self, first_row: u32, pixels: &Pixels, values: &mut [f32]) -> Decoded<()> {
        if first_row == 0 && self.unpacked.is_none() {
            self.stream = Some((start(&self.path)?, 0)).filter(|(png, _)| !png.info().interlaced);
        }
        let Some((mut reader, _)) = self.stream.take().filter(|&(_, next)| next == first_row)
        else {
            let path = self.path.clone();
            let rows = || PlainRows::new(self.width, Box::new(move || unpack(&path)));
            return self.unpacked.get_or_insert_with(rows).decode(first_row, pixels, values);
        };
        for row in values.chunks_mut(self.width as usize) {
            let bytes = next_row(&mut reader)?;
            if pixels.sample == Sample::U16 && pixels.channels >= 3 && !is_grey(bytes, pixels) {
                return Err(Fault::new(
                    "has 16-bit colours, which hold no known packing; export the heights as greyscale",
                ));
            }
            pixels.convert(bytes, row);
        }
        self.stream = Some((reader, first_row + (values.len() / self.width as usize) as u32));
        Ok(())
    }

    fn rest(&mut self) {
        (self.stream, self.unpacked) = (None, None);
    }
}

fn is_grey(bytes: &[u8], pixels: &Pixels) -> bool {
    let near = |a: u8, b: u8| a.abs_diff(b) <= 2;
    bytes.chunks_exact(pixels.bytes()).all(|rgb| near(rgb[0], rgb[2]) && near(rgb[0], rgb[4]))
}
