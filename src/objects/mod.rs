//! Hierarchical LOD for the objects on a terrain: the tree, its file, and what a view needs of it.
//!
//! Each node of a loose quadtree has *originals*, which are instances of models, and a *proxy*,
//! which stands for the node's whole subtree. docs/objects.md is the manual.

#[cfg(feature = "codecs")]
pub mod bake;
mod directory;
mod file;
mod footing;
mod mesh;
pub mod pages;
mod plan;
mod residency;
#[cfg(feature = "codecs")]
pub mod scatter;
mod select;
#[cfg(feature = "codecs")]
pub mod source;
mod streamer;

pub use directory::{Directory, Node, Part, Role};
pub use file::Objects;
pub use mesh::{Group, Material, Mesh, NONE, Vertex, Wrap};
pub use residency::{Capacity, state};
#[cfg(test)]
pub use select::HYSTERESIS;
pub use select::{Batch, ObjectLodParams, ObjectRule, ObjectSelector, ShadowBox, split_point};
pub use streamer::{ObjectStreamer, Streaming, Upload};
