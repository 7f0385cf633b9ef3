//! What a host can choose for objects, and what it hears back.

use crate::objects::ObjectRule;

/// How an [`ObjectRenderer`](crate::ObjectRenderer) streams.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct ObjectOptions {
    /// GPU memory for meshes and textures. By default 512, or a quarter of a small device's memory.
    pub memory_budget_mib: Option<u32>,
    /// Whether everything is loaded and kept, whatever the budget and the views.
    pub resident: bool,
    /// A frame takes no further mesh or texture once it has uploaded this much.
    pub upload_mib_per_frame: u32,
    /// Whether spare memory takes what is not needed yet.
    pub prefetch: bool,
}

impl Default for ObjectOptions {
    fn default() -> Self {
        Self { memory_budget_mib: None, resident: false, upload_mib_per_frame: 8, prefetch: true }
    }
}

/// How one [`ObjectView`](crate::ObjectView) selects. Culling, shading and the place of selection
/// follow the terrain's [`ViewSettings`](crate::ViewSettings).
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct ObjectSettings {
    /// By default, an error of one pixel.
    pub rule: ObjectRule,
    /// Objects cast shadows out to about this far ahead of the camera. With 0 they cast none.
    pub shadow_range_m: f64,
}

impl Default for ObjectSettings {
    fn default() -> Self {
        Self { rule: ObjectRule::Error(1.0), shadow_range_m: 450.0 }
    }
}

/// What one view submitted of the objects.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct ObjectStats {
    /// Objects drawn as they are.
    pub originals: u32,
    /// Proxies drawn.
    pub proxies: u32,
    /// Triangles submitted for the picture, with those that only fill up a cluster.
    pub triangles: u64,
    /// Triangles submitted for the shadow map; 0 if it was kept from an earlier frame.
    pub shadow_triangles: u64,
    /// Distinct vertices that all those triangles name: the fewest runs of the vertex shaders.
    pub vertices: u64,
    /// Draw commands, that of the shadow map included. There are at most four.
    pub draw_calls: u32,
    /// Whether the view's limit on triangles left some out.
    pub limit_hit: bool,
}
