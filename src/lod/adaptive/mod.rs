//! The adaptive mesher on the CPU: level by level, four vertices at a time, with no allocation once
//! warm. shaders/mesh_*.comp are its twins, and docs/lod.md gives the reasoning.

mod cut;
mod level;
mod mesh;
mod mesher;
mod weight;

pub use mesh::{AdaptiveMesh, MeshVertex};
pub use mesher::{AdaptiveMesher, Seeds};
pub use weight::{MORPH_BAND, REACH_CELLS};
