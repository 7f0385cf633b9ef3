//! What a sample depends on, and the pieces in which samples are made.

use super::recipe::Recipe;

/// Columns and rows made at once: enough to pay for the rivers around them, and still in cache.
pub const TILE: [usize; 2] = [512, 256];

/// Everything that a sample depends on, besides its position.
pub struct World {
    pub recipe: Recipe,
    pub seed: u64,
}

/// A rectangle of samples.
#[derive(Clone, Copy)]
pub struct Area {
    pub min: [i32; 2],
    pub size: [usize; 2],
}
