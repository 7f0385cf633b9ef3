//! The program and the examples, run as a user runs them.

mod bench;
mod descent;
mod devices;
mod earth;
mod examples;
mod fetch;
mod films;
mod folder;
mod golden;
mod import;
mod living;
mod maps;
mod nature;
#[cfg(unix)]
mod outputs;
mod remote;
mod render;
mod server;
mod support;
mod wayland;
mod weather;
mod window;
