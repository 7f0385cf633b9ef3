//! Which tiles are resident, and the threads that load them.

mod loader;
mod payload;
mod plan;
mod residency;
mod retries;
mod streamer;

pub use loader::Loader;
pub use payload::{BLOCK_CELLS, Payload};
pub use plan::{Need, Want};
pub use retries::Retries;
pub use streamer::{Event, StreamOptions, Streamed, Streamer};
