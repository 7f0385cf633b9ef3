//! The library: its promises about geometry, streaming and light, its file and its queries.

mod adaptive;
mod baking;
mod culling;
mod detail;
mod earth;
mod edited_data;
mod edited_pictures;
mod endless;
mod faults;
mod file;
mod geometry;
mod hosting;
mod light;
mod multisampling;
mod passes;
mod projections;
mod queries;
mod radial;
mod sources;
mod streaming;
mod support;
mod surface;

pub use earth::placed;
pub use support::assert_closed;
