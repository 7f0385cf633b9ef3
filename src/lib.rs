//! A GPU-driven terrain renderer for Vulkan.

mod bake;
mod error;
#[cfg(feature = "codecs")]
mod formats;
mod output;
mod terrain;

pub use error::{Error, ErrorKind, Result};

/// What the `orogen` program needs beyond the public API. It may change in any release.
#[doc(hidden)]
pub mod tooling {
    pub use crate::bake::{curve, generator, voids};
    pub use crate::output::*;
    pub use crate::terrain::source::*;
    #[cfg(feature = "codecs")]
    pub mod formats {
        pub use crate::formats::*;
    }
}
