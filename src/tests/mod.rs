//! Tests that span modules and need private items. Those of the program alone are in tests/.

#[path = "../../tests/program/folder.rs"]
mod folder;
pub mod gpu;
mod inputs;
mod memory;
mod objects;
mod render;
