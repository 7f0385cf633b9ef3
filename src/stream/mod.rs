//! Loading, for things of any kind, and the residency of a pyramid of tiles.

mod loader;
mod plan;
mod planner;
mod pump;
mod residency;
mod retries;
mod streamer;
#[cfg(test)]
mod tests;

pub use plan::{Need, Quadrant, Want};
pub use pump::{Pump, Receiver};
pub use streamer::{StreamOptions, Streamer, TileLoader};
