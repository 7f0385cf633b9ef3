//! Coordinate systems, and where grids lie in them.

mod crs;
pub mod epsg;
pub mod from_keys;
pub mod geodesy;
pub mod keys;
mod method;
pub mod placement;
pub mod wkt;
mod wkt_tree;

pub use self::crs::{Convert, Crs, MapUnit, Relation, Vertical};
pub use self::placement::{Ground, Placement};
