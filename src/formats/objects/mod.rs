//! Readers of objects: glTF scenes and models, and tables of placements.

mod gltf;
mod reader;
mod table;

use std::path::Path;

use self::gltf::Document;
pub use self::reader::Reader;
use crate::terrain::Terrain;
use crate::{Error, Result};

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
}
