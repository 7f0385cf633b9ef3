//! Byte sources, the chunked container and safe output. Knows nothing of terrain.

mod bytes;
pub mod container;
pub mod fields;
mod output;

pub use bytes::ByteSource;
pub use fields::Flaw;
pub use output::{
    abandon_outputs, cannot_write, check_output, refuse_overwriting, scratch_for, write_bytes,
    write_whole,
};
