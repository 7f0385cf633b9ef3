//! The split rules and the CPU selector. shaders/refine.comp is its twin; docs/lod.md gives the
//! reasoning.

mod criteria;
mod rule;
mod selector;

pub use criteria::{Criteria, Eye, Viewpoint};
pub use rule::LodRule;
pub use selector::{Patch, Selector};
