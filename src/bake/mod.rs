//! Everything computed once, before drawing: generated and filled heights, tiles and node records.

pub mod curve;
pub mod generator;
pub mod voids;
