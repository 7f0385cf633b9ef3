//! OpenEXR heightmaps: one channel of the first layer, at full resolution.

use std::fs::File;
use std::io::BufReader;
use std::path::{Path, PathBuf};

use exr::block::UncompressedBlock;
use exr::block::reader::Reader;
use exr::meta::attribute::{AttributeValue, SampleType};
use exr::meta::header::Header;
use rayon::prelude::*;

use super::decoder::{Decoder, MAX_BLOCK_BYTES};
use super::fault::{Decoded, Fault};
use super::options::ByteOrder;
use super::pixels::{Pixels, Sample};
use super::raster::{Raster, checked_size};

/// Orogen's own files hold metres, and keep their spacing in this attribute.
pub const SPACING_ATTRIBUTE: &str = "orogenSpacing";

impl From<exr::error::Error> for Fault {
    fn from(error: exr::error::Error) -> Self {
        match error {
            exr::error::Error::Io(error) => error.into(),
            exr::error::Error::NotSupported(what) => unsupported(&what),
            _ => Self::damaged(format_args!("truncated, or {error}")),
        }
    }
}

fn unsupported(what: &str) -> Fault {
    Fault::new(format!(
        "is a kind of EXR that Orogen does not read ({what}); save it as a flat image with ZIP or PIZ compression"
    ))
}

fn start(path: &Path) -> Decoded<Reader<BufReader<File>>> {
    Ok(exr::block::read(BufReader::new(File::open(path)?), false)?)
}

fn height_channel(header: &Header) -> usize {
    let named = |wanted: &&str| {
        header.channels.list.iter().position(|channel| {
            channel
                .name
                .to_string()
                .rsplit('.')
                .next()
                .is_some_and(|name| name.eq_ignore_ascii_case(wanted))
        })
    };
    ["height", "Y", "R", "Z", "V"].iter().find_map(named).unwrap_or(0)
}

fn own_spacing_m(header: &Header) -> Option<[f64; 2]> {
    let AttributeValue::Text(text) =
        header.own_attributes.other.get(SPACING_ATTRIBUTE.as_bytes())?
    else {
        return None;
    };
    let text = text.to_string();
    let (x, z) = text.split_once(',')?;
    Some([x.parse().ok()?, z.parse().ok()?])
        .filter(|pair| pair.iter().all(|it| (1e-6..1e12).contains(it)))
}

pub fn open(path: &Path) -> Decoded<Raster> {
    let reader = start(path)?;
    let header = reader.headers().first().ok_or_else(|| Fault::damaged("it has no layer"))?;
    let size = checked_size(header.layer_size.0 as u64, header.layer_size.1 as u64)?;
    let channel = height_channel(header);
    let description =
        header.channels.list.get(channel).ok_or_else(|| Fault::damaged("it has no channel"))?;
    if header.deep || header.channels.list.iter().any(|channel| channel.sampling.area() != 1) {
        return Err(unsupported("deep or subsampled channels"));
    }
    let sample = match description.sample_type {
        SampleType::F16 => Sample::F16,
        SampleType::F32 => Sample::F32,
        SampleType::U32 => Sample::U32,
    };
    let block = header.max_block_pixel_size();
    let block_rows = 64_usize.next_multiple_of(block.1.max(1)).min(size[1] as usize);
    let row_bytes =
        block.0.max(size[0] as usize) as u64 * header.channels.bytes_per_pixel.max(4) as u64;
    if row_bytes.saturating_mul(block_rows.max(block.1) as u64) > MAX_BLOCK_BYTES {
        return Err(unsupported("blocks that expand past 1 GiB"));
    }
    if header.chunk_count as u64 * 16 > path.metadata()?.len() {
        return Err(Fault::truncated("its header claims more blocks than the file holds"));
    }
    let mut rows = ExrRows {
        path: path.to_owned(),
        width: size[0] as usize,
        channel,
        block_rows: block_rows as u32,
    };
    let pixels = Pixels::single(sample, ByteOrder::NATIVE);
    // The last rows are the first to go missing, so a truncated file is refused at once.
    let last_block = (size[1] - 1) / rows.block_rows * rows.block_rows;
    rows.decode(last_block, &pixels, &mut vec![0.0; (size[1] - last_block) as usize * rows.width])?;
    let mut raster = Raster::new(path, size, pixels, rows);
    if let Some(spacing_m) = own_spacing_m(header) {
        raster.set_spacing(spacing_m);
        raster.vertical.unit_m = Some(1.0);
    }
    if header.channels.list.len() > 1 {
        raster.notes.push(format!(
            "Heights are taken from channel {}; save one channel to choose another.",
            description.name
        ));
    }
    Ok(raster)
}

struct ExrRows {
    path: PathBuf,
    width: usize,
    channel: usize,
    block_rows: u32,
}

impl Decoder for ExrRows {
    fn block_rows(&self) -> u32 {
        self.block_rows
    }

    fn decode(&mut self, first_row: u32, pixels: &Pixels, values: &mut [f32]) -> Decoded<()> {
        let rows = first_row as usize..first_row as usize + values.len() / self.width;
        let reader = start(&self.path)?;
        let meta = reader.meta_data().clone();
        let chunks = reader.filter_chunks(false, |_, _, block| {
            block.layer == 0
                && block.level.0 + block.level.1 == 0
                && rows.contains(&block.pixel_position.1)
        })?;
        let chunks = chunks.collect::<Result<Vec<_>, _>>()?;
        let blocks = chunks
            .into_par_iter()
            .map(|chunk| UncompressedBlock::decompress_chunk(chunk, &meta, false));
        let misplaced = || Fault::damaged("a block is not where its table says");
        let mut filled = 0;
        for block in blocks.collect::<Result<Vec<_>, _>>()? {
            let channels = &meta.headers[0].channels;
            if block.index.layer != 0
                || block.data.len() != block.index.pixel_size.area() * channels.bytes_per_pixel
            {
                return Err(misplaced());
            }
            for line in block.lines(channels).filter(|line| line.location.channel == self.channel) {
                let (position, count) = (line.location.position, line.location.sample_count);
                if !rows.contains(&position.1) || position.0 + count > self.width {
                    return Err(misplaced());
                }
                let start = (position.1 - rows.start) * self.width + position.0;
                pixels.convert(line.value, &mut values[start..start + count]);
                filled += count;
            }
        }
        if filled == values.len() { Ok(()) } else { Err(misplaced()) }
    }
}
