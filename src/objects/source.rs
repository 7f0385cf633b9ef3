//! What a tree is baked from: models, and the objects that are instances of them.

use std::collections::HashMap;

use glam::{DAffine3, DQuat, DVec3};

use super::{Material, Mesh};
pub use crate::terrain::color::srgb;
use crate::terrain::picture::Picture;

#[derive(Default)]
pub struct Source {
    /// No model is empty, and all its numbers are finite.
    pub models: Vec<Mesh>,
    pub materials: Vec<Material>,
    pub textures: Vec<Picture>,
    pub objects: Vec<Object>,
    /// That of the terrain that the objects were set on.
    pub exaggeration: Option<f64>,
    material_numbers: HashMap<Material, u32>,
}

#[derive(Clone, Copy, Debug)]
pub struct Object {
    pub model: u32,
    /// From the model's space to the world.
    pub transform: DAffine3,
}

impl Object {
    /// Yaw turns counter-clockwise as seen from above.
    pub fn upright(model: u32, position_m: DVec3, yaw_degrees: f64, scale: f64) -> Self {
        let (scale, turn) = (DVec3::splat(scale), DQuat::from_rotation_y(yaw_degrees.to_radians()));
        Self {
            model,
            transform: DAffine3::from_scale_rotation_translation(scale, turn, position_m),
        }
    }
}

impl Source {
    /// The number of a material, which is added if it is new.
    pub fn material(&mut self, material: Material) -> u32 {
        *self.material_numbers.entry(material).or_insert_with(|| {
            self.materials.push(material);
            self.materials.len() as u32 - 1
        })
    }

    pub fn add_model(&mut self, mesh: Mesh) -> u32 {
        self.models.push(mesh);
        self.models.len() as u32 - 1
    }
}
