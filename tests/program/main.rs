//! The program and the examples, run as a user runs them.

mod bench;
mod examples;
#[path = "../support/folder.rs"]
mod folder;
mod golden;
mod import;
mod render;
mod support;
mod window;
