//! Orogen for C: the library's calls, with statuses for errors and names for settings.

#![allow(clippy::missing_safety_doc, reason = "the header states the rule for pointers once")]
#![allow(clippy::undocumented_unsafe_blocks, reason = "all rest on that rule")]

mod border;
mod renderer;
mod settings;
mod terrain;
