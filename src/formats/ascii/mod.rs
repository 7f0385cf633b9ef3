//! ESRI and GRASS ASCII grids.

mod body;
mod header;

use std::fs::File;
use std::io::{Read, Write};
use std::path::Path;

use self::body::{Body, Comma, Index};
use self::header::Header;
pub use self::header::has_header;
use super::geo::{
    Crs, {self},
};
use super::options::ByteOrder;
use super::pixels::{Pixels, Sample};
use super::raster::{Decoded, Fault, Meaning, Raster};
use super::text;
use crate::terrain::grid::Quantisation;

fn start_of(path: &Path) -> Decoded<Vec<u8>> {
    let mut start = Vec::new();
    File::open(path)?.take(1 << 14).read_to_end(&mut start)?;
    Ok(start)
}

pub fn open(path: &Path) -> Decoded<Raster> {
    let narrow: Box<dyn AsRef<Path> + Send + Sync> = match text::utf16_order(&start_of(path)?) {
        Some(unit) => Box::new(narrowed(path, unit)?),
        None => Box::new(path.to_owned()),
    };
    let header = Header::parse(&start_of((*narrow).as_ref())?)?;
    let size = header.size()?;
    let (first, cell) = header.geometry(size)?;
    let index = index_samples((*narrow).as_ref(), header.length as u64, size)?;
    let has_decimal_commas = index.has_commas && index.comma == Comma::Decimal;
    let holds_integers = !index.has_fractions;

    let nodata = header.null_word().and_then(text::number);
    let pixels = Pixels { nodata, ..Pixels::single(Sample::F32, ByteOrder::NATIVE) };
    let null_word = header.null_word().map(String::from);
    let body = Body { path: narrow, width: size[0] as usize, index, null_word };
    let mut raster = Raster::new(path, size, pixels, body);
    raster.holds_integers = holds_integers;
    if let Some(step_m) = header.multiplier()? {
        raster.meaning = Meaning::Scaled(Quantisation { step_m, offset_m: 0.0 });
    }
    if has_decimal_commas {
        raster.notes.push("A comma inside a number is taken as its decimal mark.".into());
    }
    geo::place(&mut raster, first, [cell[0], 0.0], [0.0, -cell[1]], Crs::default())?;
    Ok(raster)
}

/// The count of samples tells decimal commas from commas between numbers.
fn index_samples(path: &Path, start: u64, size: [u32; 2]) -> Decoded<Index> {
    let [width, height] = size;
    let expected = u64::from(width) * u64::from(height);
    let claim = format!("its header claims {width} × {height} = {expected} samples");
    if path.metadata()?.len() < start + 2 * expected - 1 {
        return Err(Fault::truncated(format_args!("{claim}, more than the file can hold")));
    }
    let mut index = Index::build(path, start, size, Comma::Decimal)?;
    if index.words < expected && index.has_commas {
        let split = Index::build(path, start, size, Comma::Separator)?;
        if split.words.abs_diff(expected) < index.words.abs_diff(expected) {
            index = split;
        }
    }
    match index.words {
        words if words < expected => {
            Err(Fault::truncated(format_args!("{claim}, but it holds {words}")))
        }
        words if words > expected => Err(Fault(format!(
            "{claim}, but {words} words follow; correct the header, or remove what is not a sample"
        ))),
        _ => Ok(index),
    }
}

/// A scratch copy of UTF-16 text with one byte to a character, which is all that numbers need.
fn narrowed(path: &Path, unit: fn([u8; 2]) -> u16) -> Decoded<tempfile::TempPath> {
    let mut wide = File::open(path)?;
    let mut copy = tempfile::NamedTempFile::new()?;
    let mut block = Vec::new();
    while (&mut wide).take(1 << 20).read_to_end(&mut block)? > 0 {
        let units =
            block.as_chunks().0.iter().map(|&pair| unit(pair)).filter(|&unit| unit != 0xfeff);
        copy.write_all(&units.map(|unit| u8::try_from(unit).unwrap_or(b'?')).collect::<Vec<_>>())?;
        block.clear();
    }
    Ok(copy.into_temp_path())
}
