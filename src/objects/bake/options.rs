//! How a tree is baked.

/// How a proxy gets its colours.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Batcher {
    /// From an atlas that is painted for its triangles.
    #[default]
    Atlas,
    /// From the originals' own materials.
    Material,
}

#[derive(Clone, Debug)]
pub struct Options {
    /// A node splits if it is wider than this, or holds more objects than `max_objects`.
    pub chunk_size_m: f64,
    pub max_objects: u32,
    /// Smaller objects are left out of all proxies.
    pub min_object_size_m: f64,
    /// Only this many of the lowest levels get proxies.
    pub merge_levels: u32,
    /// The error of a leaf's proxy, as a share of its objects' mean size. It doubles each level.
    pub proxy_error: f64,
    pub batcher: Batcher,
    /// The side of every texture, a power of two. `None` suits the source.
    pub texture_side: Option<u32>,
}

impl Default for Options {
    fn default() -> Self {
        Self {
            chunk_size_m: 256.0,
            max_objects: 128,
            min_object_size_m: 0.0,
            merge_levels: u32::MAX,
            proxy_error: 1.0 / 16.0,
            batcher: Batcher::Atlas,
            texture_side: None,
        }
    }
}

/// Hears how many of how many steps are done.
pub type Progress<'a> = dyn Fn(usize, usize) + Sync + 'a;
