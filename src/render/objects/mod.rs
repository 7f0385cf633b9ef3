//! Objects on the terrain: their GPU memory, selection, shadows and draws.

mod draw;
mod lists;
mod renderer;
mod settings;
mod shadow;
mod store;
mod view;
mod work;

pub use renderer::ObjectRenderer;
pub use settings::{ObjectOptions, ObjectSettings, ObjectStats};
pub use shadow::ShadowMap;
pub use view::ObjectView;

/// The structs that these shaders share, for the test of their offsets.
#[cfg(test)]
pub const SHARED_STRUCTS: [(&str, &[(&str, usize)]); 7] = [
    crate::objects::ObjectLodParams::OFFSETS,
    crate::objects::ShadowBox::OFFSETS,
    shadow::ObjectShadow::OFFSETS,
    store::ObjectNode::OFFSETS,
    work::ObjectCounters::OFFSETS,
    work::ObjectFrame::OFFSETS,
    work::ObjectDrawCounters::OFFSETS,
];
