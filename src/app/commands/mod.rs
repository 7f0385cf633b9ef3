//! One file or folder for each command.

pub mod bake;
pub mod bench;
pub mod devices;
pub mod fetch;
pub mod files;
pub mod import;
pub mod render;
