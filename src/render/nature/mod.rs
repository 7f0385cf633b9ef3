//! Forests, stones and grass. Nothing of them is stored: each frame places those in view from the
//! cover that the ground is painted with. See shaders/include/plants.glsl.

mod cards;
mod flora;
mod images;
mod layout;
mod models;
mod pass;
mod sheet;
mod sprites;

pub use images::FloraImages;
pub use layout::Plants;
pub use pass::PlantPass;
