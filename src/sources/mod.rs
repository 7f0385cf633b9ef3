//! One [`TileSource`](crate::terrain::TileSource) in each file.

mod file;

pub use file::FileSource;
