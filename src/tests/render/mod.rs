//! The library: its promises about geometry, streaming and light, its file and its queries.

mod adaptive;
mod baking;
mod culling;
mod edited_data;
mod edited_pictures;
mod faults;
mod file;
mod geometry;
mod light;
mod multisampling;
mod passes;
mod queries;
mod radial;
mod sources;
mod streaming;
mod support;
mod surface;
