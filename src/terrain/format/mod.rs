//! The `.orogen` file, as docs/format.md specifies it.

pub mod container;
pub mod drape_codec;
pub mod fields;
mod plane_codec;
mod reader;
mod sections;
mod tile_codec;
mod writer;

pub use reader::Reader;
pub use tile_codec::encode_samples;
pub use writer::Writer;

use container::Kind;

pub const TERRAIN_FILE: Kind = Kind { magic: *b"OROGEN\r\n", version: 1, name: ".orogen" };

/// Why some bytes make no sense. The caller adds which file and which part of it.
pub type Flaw = &'static str;
