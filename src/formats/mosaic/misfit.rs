//! The error for tiles that make no terrain together.

use crate::Error;
use crate::formats::raster::Raster;

pub fn misfit(one: &Raster, other: &Raster, cause: &str) -> Error {
    let (one, other) = (one.path.display(), other.path.display());
    Error::data(format_args!("{one} and {other} do not fit together: {cause}"))
}
