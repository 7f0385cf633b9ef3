//! Undoes a TIFF chunk's compression.

use std::io::Read;

use tiff::tags::Tag;
use weezl::{BitOrder, LzwStatus};

use super::directory::{Purpose, Tiff, short, shorts, unsupported};
use super::image_codec::{self, Canvas};
use crate::formats::fault::{Decoded, Fault};
use crate::formats::png::DEFLATE_RATIO;

const LERC_PARAMETERS: Tag = Tag::Unknown(50674);

#[derive(PartialEq)]
pub enum Compression {
    None,
    Lzw,
    Deflate,
    PackBits,
    Zstd,
    /// With the method that its blobs are compressed with in turn.
    Lerc(Box<Self>),
    /// With the tables that all chunks share, and whether they hold luma and chroma.
    Jpeg {
        tables: Vec<u8>,
        is_ycbcr: bool,
    },
    Webp,
}

impl Compression {
    pub fn of(tiff: &mut Tiff, purpose: Purpose) -> Decoded<Self> {
        let refuse = |name| {
            purpose.refusal(format_args!("is compressed with {name}, which Orogen does not decode"))
        };
        Ok(match short(tiff, Tag::Compression, 1)? {
            1 => Self::None,
            5 => Self::Lzw,
            8 | 32946 => Self::Deflate,
            32773 => Self::PackBits,
            50000 => Self::Zstd,
            34887 => Self::Lerc(Box::new(match shorts(tiff, LERC_PARAMETERS)?[..] {
                [_, 1, ..] => Self::Deflate,
                [_, 2, ..] => Self::Zstd,
                _ => Self::None,
            })),
            7 if short(tiff, Tag::BitsPerSample, 1)? == 8 => Self::Jpeg {
                tables: tiff.get_tag_u8_vec(Tag::JPEGTables).unwrap_or_default(),
                is_ycbcr: short(tiff, Tag::PhotometricInterpretation, 1)? == 6,
            },
            50001 => Self::Webp,
            7 => return Err(refuse("12-bit JPEG")),
            6 => return Err(refuse("old-style JPEG")),
            2..=4 => return Err(refuse("a fax method")),
            34925 => return Err(refuse("LZMA")),
            50002 | 52546 => return Err(refuse("JPEG XL")),
            other => return Err(unsupported(format_args!("compression method {other}"))),
        })
    }

    pub fn has_predictor(&self) -> bool {
        matches!(self, Self::Lzw | Self::Deflate | Self::Zstd)
    }

    /// The most that the method can expand its data.
    pub fn largest_ratio(&self) -> u64 {
        match self {
            Self::None => 1,
            Self::Lzw | Self::Jpeg { .. } => 4096,
            Self::Deflate => DEFLATE_RATIO,
            Self::PackBits => 128,
            Self::Zstd => 1 << 16,
            // These hold a flat tile of any size in a few dozen bytes.
            Self::Lerc(_) | Self::Webp => 1 << 20,
        }
    }

    /// Fills the canvas from the start of the chunk.
    pub fn expand(&self, packed: &[u8], canvas: Canvas<'_>) -> Decoded<()> {
        match self {
            Self::None | Self::Deflate | Self::Zstd => drain(self.stream(packed)?, canvas.bytes),
            Self::Lzw => expand_lzw(packed, canvas.bytes),
            Self::PackBits => expand_packbits(packed, canvas.bytes).ok_or_else(short_chunk),
            Self::Jpeg { tables, is_ycbcr } => image_codec::jpeg(tables, packed, *is_ycbcr, canvas),
            Self::Webp => image_codec::webp(packed, canvas),
            Self::Lerc(outer) => {
                let mut blob = Vec::new();
                let mut stream = outer.stream(packed)?.take(canvas.most_packed_bytes());
                stream.read_to_end(&mut blob).map_err(Fault::damaged)?;
                image_codec::lerc(&blob, canvas)
            }
        }
    }

    fn stream<'a>(&self, packed: &'a [u8]) -> Decoded<Box<dyn Read + 'a>> {
        Ok(match self {
            Self::Deflate => Box::new(flate2::bufread::ZlibDecoder::new(packed)),
            Self::Zstd => Box::new(zstd::Decoder::with_buffer(packed)?.single_frame()),
            _ => Box::new(packed),
        })
    }
}

fn short_chunk() -> Fault {
    Fault::damaged("a strip or tile holds fewer samples than the header claims")
}

fn drain(mut stream: impl Read, bytes: &mut [u8]) -> Decoded<()> {
    stream.read_exact(bytes).map_err(Fault::damaged)?;
    // One more read reaches the checksum.
    stream.read(&mut [0]).map(drop).map_err(Fault::damaged)
}

fn expand_lzw(mut packed: &[u8], mut bytes: &mut [u8]) -> Decoded<()> {
    let mut decoder = match packed {
        // Before TIFF 6, codes started at the other end of a byte.
        [0, second, ..] if second & 1 == 1 => weezl::decode::Decoder::new(BitOrder::Lsb, 8),
        _ => weezl::decode::Decoder::with_tiff_size_switch(BitOrder::Msb, 8),
    };
    loop {
        let step = decoder.decode_bytes(packed, bytes);
        (packed, bytes) = (&packed[step.consumed_in..], &mut bytes[step.consumed_out..]);
        if bytes.is_empty() {
            return Ok(());
        }
        if !matches!(step.status.map_err(Fault::damaged)?, LzwStatus::Ok) {
            return Err(short_chunk());
        }
    }
}

fn expand_packbits(mut packed: &[u8], mut bytes: &mut [u8]) -> Option<()> {
    while !bytes.is_empty() {
        let control = *packed.split_off_first()? as i8;
        let length = (usize::from(control.unsigned_abs()) + 1).min(bytes.len());
        match control {
            0.. => bytes.split_off_mut(..length)?.copy_from_slice(packed.split_off(..length)?),
            -128 => {}
            _ => bytes.split_off_mut(..length)?.fill(*packed.split_off_first()?),
        }
    }
    Some(())
}
