//! Byte sources, near and distant, the chunked container and safe output. Knows nothing of terrain.

mod bytes;
pub mod container;
pub mod fields;
mod mirror;
#[cfg(feature = "http")]
pub mod net;
mod output;
mod url;

pub use bytes::ByteSource;
pub use fields::Flaw;
pub use mirror::Mirror;
#[cfg(feature = "http")]
pub use net::open_url;
pub use output::{
    abandon_outputs, cannot_write, check_output, refuse_overwriting, scratch_for, write_bytes,
    write_whole,
};
#[cfg(not(feature = "http"))]
pub use url::open_url;
pub use url::{public_name, url_of};
