//! The rules, and both meshers on the CPU. docs/lod.md gives the reasoning.

mod adaptive;
mod bulge;
mod params;
mod rule;
mod selector;
#[cfg(test)]
mod tests;

pub use adaptive::{AdaptiveMesh, AdaptiveMesher, MORPH_BAND, MeshVertex, REACH_CELLS, Seeds};
pub use bulge::Bulge;
pub use params::{Eye, LodParams, Viewpoint};
pub use rule::LodRule;
pub use selector::{Patch, Selector};
