//! A GPU-driven terrain renderer for Vulkan, with a bound on the error in pixels, no cracks and
//! no pops.
//!
//! Open a [`Terrain`], lend your [`Device`], and let a [`Renderer`] record into your command
//! buffers, with one [`View`] for each camera.
//!
//! # Conventions
//!
//! World space is metres, right-handed: x east, y up, z south. Sample (column, row) lies at
//! `x = column * spacing_x`, `z = row * spacing_z`, and row 0 is the northern one. The surface
//! splits each cell along its north-west to south-east diagonal.
//!
//! Vectors are arrays and Vulkan objects are raw handles, so no dependency's version binds you.

#[macro_use]
mod shared_struct;

mod bake;
mod error;
#[cfg(feature = "codecs")]
mod formats;
mod geom;
mod gpu;
mod hlod;
mod host;
mod lod;
mod open;
mod output;
mod render;
mod stream;
mod terrain;

pub use error::{Error, ErrorKind, Result};
pub use geom::Camera;
pub use gpu::{Device, Frame, GetInstanceProcAddr, HostDevice, Target};
pub use hlod::{ObjectRule, Objects};
pub use lod::LodRule;
pub use render::objects::{ObjectOptions, ObjectRenderer, ObjectSettings, ObjectStats, ObjectView};
pub use render::{
    Environment, Quality, Renderer, RendererOptions, Selection, Shading, StreamStats, View,
    ViewSettings, ViewStats,
};
pub use terrain::{ByteSource, Terrain};

/// What the `orogen` program and the tests need beyond the public API. This module, and every
/// other item that the documentation hides, may change in any release.
#[doc(hidden)]
pub mod tooling {
    pub use crate::bake::{BakeOptions, curve, generator, voids};
    pub use crate::geom::{Aabb, Address, Frustum, Layout};
    pub use crate::lod::{Criteria, Patch, Selector, Viewpoint};
    pub use crate::open::{bake_drape, bake_in_memory, import_to_file, is_terrain_file};
    pub use crate::output::*;
    pub use crate::render::{
        ErrorSpread, Gauge, Mesh, OVERLAY_FRAGMENT, OVERLAY_VERTEX, Stage, Surface, slot_bytes,
    };
    pub use crate::terrain::drape::{Drape, DrapeShape, DrapeSource};
    pub use crate::terrain::picture::Picture;
    pub use crate::terrain::resident::Resident;
    pub use crate::terrain::source::*;
    pub use crate::terrain::{Description, TerrainRows};

    #[cfg(feature = "codecs")]
    pub mod formats {
        pub use crate::formats::*;
    }

    pub mod gpu {
        pub use crate::gpu::*;
    }

    pub mod hlod {
        pub use crate::hlod::*;
    }

    pub mod host {
        pub use crate::host::*;
    }
}
