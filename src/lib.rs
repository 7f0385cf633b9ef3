//! A GPU-driven terrain renderer for Vulkan, with a bound on the error in pixels, no cracks and
//! no pops.
//!
//! Open a [`Terrain`], lend your [`Device`], and let a [`Renderer`] record into your command
//! buffers, with one [`View`] for each camera. [`Headless`] draws with no host at all, and
//! [`Heights`] bakes files of any size.
//!
//! # Conventions
//!
//! World space is metres, right-handed: x east, y up, z south. Sample (column, row) lies at
//! `x = column * spacing_x`, `z = row * spacing_z`, and row 0 is the northern one. The surface
//! splits each cell along its north-west to south-east diagonal.
//!
//! Vectors are arrays and Vulkan objects are raw handles, so no dependency's version binds you.

// The program is the only user of some private items, and the build that has it finds dead ones.
#![cfg_attr(not(feature = "cli"), allow(dead_code, unused_imports))]

#[macro_use]
mod shared_struct;

mod advice;
#[cfg(feature = "cli")]
mod app;
mod bake;
mod edit;
mod error;
#[cfg(feature = "codecs")]
mod formats;
#[cfg(fuzzing)]
mod fuzzing;
mod geom;
mod gpu;
mod headless;
mod invent;
#[cfg(feature = "codecs")]
mod locate;
mod lod;
mod objects;
mod open;
mod render;
mod sources;
mod store;
mod stream;
mod terrain;
#[cfg(all(test, feature = "cli"))]
mod tests;

#[cfg(feature = "cli")]
pub use app::{Still, Studio, run_program};
pub use bake::generator::Preset;
pub use bake::{BakeOptions, Voids};
pub use edit::{Brush, Region, Stroke};
pub use error::{Error, ErrorKind, Result};
#[cfg(fuzzing)]
pub use fuzzing::fuzz;
pub use geom::Camera;
pub use gpu::{Device, Frame, GetInstanceProcAddr, HostDevice, Target};
pub use headless::{FrameReport, Headless, HeadlessDevice, HeadlessOptions, ObjectScene};
pub use lod::LodRule;
pub use objects::{ObjectRule, Objects};
pub use open::Heights;
pub use render::objects::{ObjectOptions, ObjectRenderer, ObjectSettings, ObjectStats, ObjectView};
pub use render::{
    Band, Environment, GLSL_INCLUDES, GroundColors, Layer, Line, Mesh, Mesher, Palette, Quality,
    Renderer, RendererOptions, Selection, Shading, Stage, StreamStats, View, ViewSettings,
    ViewStats,
};
pub use store::ByteSource;
pub use terrain::{Drape, Earth, Estimate, Hit, Picture, Ray, Terrain};
