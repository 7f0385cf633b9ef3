//! The split rules and the CPU selector. shaders/refine.comp is its twin; docs/lod.md gives the
//! reasoning.

mod params;
mod rule;
mod selector;
#[cfg(test)]
mod tests;

pub use params::{Eye, LodParams, Viewpoint};
pub use rule::LodRule;
pub use selector::{Patch, Selector};
