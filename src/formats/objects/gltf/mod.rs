//! glTF 2.0, as text or binary. The parser checks no index and no length, so each is checked here.

mod accessor;
mod document;
mod json;
mod material;
mod mesh;
mod scene;

use std::path::Path;

pub use self::document::Document;
use super::reader::Reader;
use crate::Result;
use crate::formats::fault::Decoded;

impl Reader {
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
}
