//! Everything computed once, before drawing: generated and filled heights, tiles and node records.

mod cell_error;
pub mod curve;
mod drape;
pub mod generator;
mod import;
mod pyramid;
pub mod records;
mod spill;
pub mod square_error;
mod vertex_bounds;
pub mod voids;

pub use drape::write_drape;
pub use import::{BakeOptions, MAX_HEIGHT_M, import};
pub use voids::Voids;
