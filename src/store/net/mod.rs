//! Everything that touches the network.

mod client;
mod ranges;

pub use client::{Client, Patience, refusal};
pub use ranges::{Remote, open_url};
