//! The parts of a frame, for a host that times them.

/// A part of a frame, in the order of recording. The renderer reports the first five, and a host may
/// use the others for its own calls.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Stage {
    /// The upload of tiles.
    Upload,
    /// Shadows and sky occlusion of tiles that lack them.
    Light,
    /// The upload of the view's uniforms, and of the selection if the CPU made it.
    List,
    /// Refinement and frustum culling.
    Refine,
    /// Occlusion culling, and the draw's final list.
    Cull,
    /// The objects' uploads, selection and shadow map.
    Objects,
    /// The rendering scope.
    Draw,
}

impl Stage {
    /// Every stage's name, in order.
    pub(crate) const NAMES: [&str; 7] =
        ["upload", "light", "list", "refine", "cull", "objects", "draw"];
}
