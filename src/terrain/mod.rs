//! A baked terrain: its description, tiles, file format and queries.

pub mod source;
