//! Baking, streaming and drawing objects, and the terrain's own HLOD export.

mod export;
mod file;
#[path = "../support/folder.rs"]
mod folder;
mod gltf;
#[path = "../support/gpu.rs"]
#[allow(dead_code, reason = "each test binary uses a part of it")]
mod gpu;
mod indices;
mod limits;
mod picture;
mod program;
mod scenes;
mod shadows;
mod streaming;
mod table;
mod ties;
mod tree;
