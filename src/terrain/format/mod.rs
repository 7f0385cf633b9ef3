//! The `.orogen` file, as docs/format.md specifies it.

pub mod bounds_codec;
pub mod drape_codec;
pub mod plane_codec;
pub mod sections;
pub mod tile_codec;
mod writer;

pub use sections::TERRAIN_FILE;
pub use writer::Writer;
