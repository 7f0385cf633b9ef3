//! A baked terrain: its description, its tiles and their codec, and queries.

mod cache;
pub mod color;
mod description;
pub mod drape;
mod drape_shape;
mod earth;
mod estimate;
pub mod format;
pub mod grid;
mod handle;
pub mod page_table;
pub mod picture;
mod query;
mod ray;
pub mod resident;
mod rows;
mod source;
pub mod tile;
pub mod vertex_bounds;

pub use description::Description;
pub use drape::Drape;
pub use earth::{Bending, Chart, Earth, Graticule};
pub use estimate::Estimate;
pub use handle::Terrain;
pub use picture::Picture;
pub use ray::{Hit, Ray};
pub use rows::TerrainRows;
pub use source::{Outline, Part, TileSource};
