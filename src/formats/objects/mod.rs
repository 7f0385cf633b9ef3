//! Readers of what `orogen bake` takes: glTF scenes and models, and tables of placements.

mod gltf;
mod table;

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use self::gltf::Document;
use super::fault::Decoded;
use crate::objects::source::Source;
use crate::terrain::Terrain;
use crate::{Error, Result};

/// Gathers objects from files. Each model and each image is read once.
#[derive(Default)]
pub struct Reader {
    pub source: Source,
    /// What was assumed or left out, as sentences.
    pub notes: Vec<String>,
    /// Every file that was read.
    pub files: Vec<PathBuf>,
    models: HashMap<PathBuf, u32>,
    /// Textures by the length and the hash of their encoded bytes.
    textures: HashMap<(usize, u64), u32>,
}

impl Reader {
    /// Adds the objects of a `.gltf` or `.glb` scene, or those of a table. A table's objects are
    /// set on `terrain`; a scene's stay where they are, and must lie over it.
    pub fn add(&mut self, path: &Path, terrain: Option<&Terrain>) -> Result<()> {
        let before = self.source.objects.len();
        let read = match super::names::extension(path).as_str() {
            "gltf" | "glb" => Document::open(path, self).and_then(|it| it.add_objects(terrain)),
            _ => table::read(path, self, terrain),
        };
        read.map_err(|fault| fault.in_file(path))?;
        if self.source.objects.len() == before {
            return Err(Error::file(path, "is an empty scene: it places no object"));
        }
        Ok(())
    }

    /// All of a glTF file as one model.
    pub fn model(&mut self, path: &Path) -> Result<u32> {
        self.read_model(path).map_err(|fault| fault.in_file(path))
    }

    fn read_model(&mut self, path: &Path) -> Decoded<u32> {
        if let Some(&known) = self.models.get(path) {
            return Ok(known);
        }
        let model = Document::open(path, self)?.add_as_model()?;
        self.models.insert(path.to_owned(), model);
        Ok(model)
    }

    fn note(&mut self, sentence: String) {
        if !self.notes.contains(&sentence) {
            self.notes.push(sentence);
        }
    }
}

/// Why an object cannot stand at `x`, `z`.
fn off_terrain(terrain: &Terrain, x: f64, z: f64) -> Option<String> {
    let [east_m, _, south_m] = terrain.bounds_m()[1];
    let is_over = (0.0..=east_m).contains(&x) && (0.0..=south_m).contains(&z);
    (!is_over).then(|| {
        format!(
            "x {x}, z {z} is off the terrain, which spans x 0 to {east_m:.1} and z 0 to \
             {south_m:.1}, in metres east and south of its north-west corner"
        )
    })
}
