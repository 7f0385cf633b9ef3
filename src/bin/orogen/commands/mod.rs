//! One file for each command.

pub mod files;
