//! Orogen for C: the library's calls, with statuses for errors and names for settings.

#![allow(clippy::missing_safety_doc, reason = "the header states the rule for pointers once")]
#![allow(clippy::undocumented_unsafe_blocks, reason = "all rest on that rule")]

mod border;
mod earth;
mod renderer;
mod settings;
mod terrain;

/// The library's version, such as "0.1.0".
#[unsafe(no_mangle)]
pub extern "C" fn orogen_version() -> *const std::ffi::c_char {
    concat!(env!("CARGO_PKG_VERSION"), "\0").as_ptr().cast()
}
