//! The library: its promises about geometry, streaming and light, its file and its queries.

mod culling;
mod faults;
mod file;
mod geometry;
mod light;
mod multisampling;
mod queries;
mod radial;
mod streaming;
mod support;
mod surface;
