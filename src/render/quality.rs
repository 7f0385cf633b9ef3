//! The quality levels.

/// How much work shading does. It changes how far plants reach, but not the terrain's mesh.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Quality {
    /// Coarser shadows and half the close-up detail. Deferred shading does one pixel in four.
    Low,
    /// The default on a software rasteriser.
    Medium,
    /// Sharper distant slopes and shadows. The default on a GPU.
    High,
}
