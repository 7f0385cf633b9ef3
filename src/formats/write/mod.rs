//! Heightmaps and meshes for other tools, written in strips.

mod exr;
pub mod geotiff;
mod glb;
mod heightmap;
mod hlod;
mod mesh;
mod prepare;

pub use self::heightmap::{Format, Storage, lossless_range_m, write_heightmap};
pub use self::hlod::{HlodCounts, HlodOptions, write_hlod};
pub use self::mesh::{ChunkLayout, MeshCounts, write_meshes};
pub use self::prepare::{Adjustments, prepared};
