//! The parts of a frame, for a host that times them.

/// A part of a frame, in the order of recording, but that the adaptive mesher culls before it refines.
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
    /// Occlusion culling, and the grid mesher's final list.
    Cull,
    /// The terrain's depth, for deferred shading.
    Depth,
    /// The placing of plants and stones, and their shadows.
    Plants,
}
