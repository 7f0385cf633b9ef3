//! Baking, streaming and drawing objects, and the terrain's own HLOD export.

mod earth;
mod export;
mod file;
mod gltf;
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
