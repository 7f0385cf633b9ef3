//! ESRI and GRASS ASCII grids.

mod body;
mod header;
mod replay;

use std::io::Read;
use std::path::Path;

use self::body::{Body, Comma, Index};
use self::header::Header;
pub use self::header::has_header;
use self::replay::Replay;
use super::fault::{Decoded, Fault};
use super::geo::placement::north_up;
use super::options::ByteOrder;
use super::pixels::{Pixels, Sample};
use super::raster::{Meaning, Raster};
use super::text;
use crate::terrain::grid::Quantisation;

pub fn open(path: &Path) -> Decoded<Raster> {
    let file = Replay::new(path);
    let mut start = Vec::new();
    file.whole()?.take(1 << 14).read_to_end(&mut start)?;
    let header = Header::parse(&start)?;
    let size = header.size()?;
    let (first, cell) = header.geometry(size)?;
    let index = index_samples(&file, header.length as u64, size)?;
    let has_decimal_commas = index.has_commas && index.comma == Comma::Decimal;
    let holds_integers = !index.has_fractions;

    let nodata = header.null_word().and_then(text::number);
    let pixels = Pixels { nodata, ..Pixels::single(Sample::F32, ByteOrder::NATIVE) };
    let null_word = header.null_word().map(String::from);
    let body = Body { file, width: size[0] as usize, index, null_word };
    let mut raster = Raster::new(path, size, pixels, body);
    raster.holds_integers = holds_integers;
    if let Some(step_m) = header.multiplier()? {
        raster.meaning = Meaning::Scaled(Quantisation { step_m, offset_m: 0.0 });
    }
    if has_decimal_commas {
        raster.notes.push("A comma inside a number is taken as its decimal mark.".into());
    }
    raster.to_map = Some(north_up(first, cell));
    Ok(raster)
}

/// The count of samples tells decimal commas from commas between numbers.
fn index_samples(file: &Replay, start: u64, size: [u32; 2]) -> Decoded<Index> {
    let [width, height] = size;
    let expected = u64::from(width) * u64::from(height);
    let claim = format!("its header claims {width} × {height} = {expected} samples");
    if file.path.metadata()?.len() < start + 2 * expected - 1 {
        return Err(Fault::truncated(format_args!("{claim}, more than the file can hold")));
    }
    let mut index = Index::build(file, start, size, Comma::Decimal)?;
    if index.words < expected && index.has_commas {
        let split = Index::build(file, start, size, Comma::Separator)?;
        if split.words.abs_diff(expected) < index.words.abs_diff(expected) {
            index = split;
        }
    }
    match index.words {
        words if words < expected => {
            Err(Fault::truncated(format_args!("{claim}, but it holds {words}")))
        }
        words if words > expected => Err(Fault::new(format!(
            "{claim}, but {words} words follow; correct the header, or remove what is not a sample"
        ))),
        _ => Ok(index),
    }
}
