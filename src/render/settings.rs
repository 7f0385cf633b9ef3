//! What a host can choose.

use super::GroundColors;
use crate::geom::Camera;
use crate::lod::LodRule;

/// How a [`Renderer`](crate::Renderer) streams.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct RendererOptions {
    /// GPU memory for tiles of heights and of a drape. By default 512, or a quarter of a small device's memory.
    pub memory_budget_mib: Option<u32>,
    /// The most tiles that one frame uploads, and the most that it lights anew.
    pub uploads_per_frame: u32,
    /// How long a new tile takes to morph in. With 0 it appears at once.
    pub fade_seconds: f32,
    /// Whether spare memory takes tiles that are not needed yet.
    pub prefetch: bool,
    /// Whether a settled picture must be the same, to the last bit, however its tiles arrived.
    pub repeatable: bool,
    /// The host's own colours for the ground.
    pub ground_colors: GroundColors,
}

impl Default for RendererOptions {
    fn default() -> Self {
        Self {
            memory_budget_mib: None,
            uploads_per_frame: 24,
            fade_seconds: 0.2,
            prefetch: true,
            repeatable: false,
            ground_colors: GroundColors::default(),
        }
    }
}

/// What makes the mesh.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Mesher {
    /// Decides each vertex. It draws the fewest triangles, and its bound is proved. It needs
    /// [`LodRule::Error`], and cannot draw a version 1 file or use [`Selection::CpuDraws`].
    #[default]
    Adaptive,
    /// Decides whole patches, under any rule. Its bound is measured.
    Grid,
}

/// Where nodes are selected. All choose the same mesh, occlusion culling aside.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Selection {
    /// In compute passes, with one indirect draw.
    #[default]
    Gpu,
    /// On the CPU, with one draw.
    Cpu,
    /// On the CPU, with one draw for each patch, as classic engines do. For comparison only.
    CpuDraws,
    /// On all the CPU's cores, through rayon's current pool, with one draw.
    CpuThreads,
}

/// What the terrain's pixels show.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Shading {
    /// Materials under sun and sky, with shadows, haze and water.
    #[default]
    Lit,
    /// One light on one colour.
    Plain,
    /// A colour for each level of detail, and the outline of each of the grid's patches.
    Lod,
    /// The pixel error: blue at 0, red at the bound, magenta beyond it.
    Error,
    /// Steepness: blue where level, red from 60 degrees.
    Slope,
    /// World-space normals, with each component mapped from -1..1 to 0..1.
    Normals,
    /// White in sun, black in shadow.
    Shadow,
}

/// How one [`View`](crate::View) selects and shades. Any field may change from frame to frame.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct ViewSettings {
    /// By default, an error of one pixel.
    pub rule: LodRule,
    /// `None` is the adaptive mesher wherever that can be used, unless the view was made with a
    /// number of patches.
    pub mesher: Option<Mesher>,
    /// The capacity of the adaptive mesh, as far as the device allows. By default it follows the
    /// picture's size and the bound, and doubles when it is full. A full one makes the terrain coarser, never open.
    pub max_triangles: Option<u32>,
    /// Where nodes are selected.
    pub selection: Selection,
    /// Whether any patch is culled.
    pub culling: bool,
    /// Whether GPU selection also culls patches that the terrain hides.
    pub occlusion: bool,
    /// What the pixels show.
    pub shading: Shading,
    /// Whether triangle edges are drawn over the shading.
    pub wireframe: bool,
    /// Whether [`select`](crate::Renderer::select) may draw the terrain's depth, so that lit shading
    /// runs once a pixel, which is much faster. The host must then set its viewport and scissor
    /// after `select`. It has no effect with multisampling, a far plane, wireframe or contours.
    pub deferred_shading: bool,
    /// Whether the sky is left out, so that a picture is clear around the terrain.
    pub transparent_background: bool,
    /// Choose detail from this point, not from the eye.
    pub lod_eye: Option<[f64; 3]>,
    /// Choose detail and cull with this camera, to look at its selection from elsewhere. It keeps
    /// the size that the view has when it is set.
    pub frozen_camera: Option<Camera>,
    /// Whether a selection is kept while nothing that it depends on changes.
    pub reuse_selection: bool,
}

impl Default for ViewSettings {
    fn default() -> Self {
        Self {
            rule: LodRule::Error(1.0),
            mesher: None,
            max_triangles: None,
            selection: Selection::Gpu,
            culling: true,
            occlusion: true,
            shading: Shading::Lit,
            wireframe: false,
            deferred_shading: false,
            transparent_background: false,
            lod_eye: None,
            frozen_camera: None,
            reuse_selection: true,
        }
    }
}
