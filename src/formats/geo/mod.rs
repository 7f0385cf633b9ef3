//! Coordinate systems, and where grids lie in them.

pub mod bounds;
mod crs;
pub mod epsg;
pub mod from_keys;
pub mod geodesy;
pub mod keys;
pub mod map;
mod method;
pub mod placement;
pub mod route;
pub mod wkt;
mod wkt_tree;

pub use self::bounds::Bounds;
pub use self::crs::{Convert, Crs, MapUnit, Relation, Vertical};
pub use self::placement::{Ground, Placement};
