//! A TIFF's tags, which the `tiff` crate reads, and the words for the kinds that are not read.

use std::fmt::Display;
use std::io::BufReader;

use tiff::TiffError;
use tiff::tags::Tag;

use crate::formats::decoder::Seekable;
use crate::formats::fault::{Decoded, Fault};

pub type Tiff = tiff::decoder::Decoder<BufReader<Box<dyn Seekable>>>;

/// What a TIFF is opened for.
#[derive(Clone, Copy, PartialEq)]
pub enum Purpose {
    Heights,
    Colours,
}

impl Purpose {
    /// A refusal that GDAL can mend, since it reads the file and writes it plainly.
    pub fn refusal(self, cause: impl Display) -> Fault {
        let options = match self {
            Self::Heights => "-co COMPRESS=DEFLATE -co TILED=YES",
            Self::Colours => "-ot Byte -co COMPRESS=DEFLATE -co TILED=YES",
        };
        Fault::new(format_args!("{cause}; convert it with `gdal_translate {options} FILE out.tif`"))
    }
}

/// A refusal that no one command mends.
pub fn unsupported(cause: impl Display) -> Fault {
    let remedy = "export it again with whole or floating-point numbers, in grey or RGB";
    Fault::new(format_args!("is a kind of TIFF that Orogen does not read ({cause}); {remedy}"))
}

impl From<TiffError> for Fault {
    fn from(error: TiffError) -> Self {
        match error {
            TiffError::IoError(error) => error.into(),
            TiffError::UnsupportedError(cause) => unsupported(cause),
            TiffError::LimitsExceeded => {
                Self::damaged("its header claims more than the file holds")
            }
            _ => Self::damaged(error),
        }
    }
}

pub fn shorts(tiff: &mut Tiff, tag: Tag) -> Decoded<Vec<u16>> {
    Ok(tiff.find_tag_unsigned_vec(tag)?.unwrap_or_default())
}

pub fn short(tiff: &mut Tiff, tag: Tag, default: u16) -> Decoded<u16> {
    Ok(shorts(tiff, tag)?.first().copied().unwrap_or(default))
}
