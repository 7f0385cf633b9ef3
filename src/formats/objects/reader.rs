//! What the readers of scenes and tables gather, and the rule for files that those name.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use crate::advice::Setting;
use crate::formats::fault::{Decoded, Fault};
use crate::objects::source::Source;
use crate::terrain::Terrain;

/// Gathers objects from files. Each model and each image is read once.
#[derive(Default)]
pub struct Reader {
    pub source: Source,
    /// What was assumed or left out, as sentences.
    pub notes: Vec<String>,
    /// Every file that was read.
    pub files: Vec<PathBuf>,
    /// Refuses a file that lies outside the folder of the one that names it.
    pub confine: bool,
    pub(super) models: HashMap<PathBuf, u32>,
    /// Textures by the length and the hash of their encoded bytes.
    pub(super) textures: HashMap<(usize, u64), u32>,
}

impl Reader {
    /// Where `path` really is, if that is outside the folder of `document`, which names it.
    pub(super) fn outside(&self, document: &Path, path: &Path) -> Decoded<Option<PathBuf>> {
        let real = |path: &Path| std::path::absolute(path).and_then(|it| it.canonicalize()).ok();
        let places = real(path).zip(real(&document.with_file_name(".")));
        match places.filter(|(file, folder)| !file.starts_with(folder)) {
            Some((file, _)) if self.confine => {
                let cause = format!("names {}, which is outside its folder", file.display());
                Err(Fault::new(cause)
                    .advising("move that file in, or leave out {}", [Setting::Confine]))
            }
            outside => Ok(outside.map(|(file, _)| file)),
        }
    }

    pub(super) fn note(&mut self, sentence: String) {
        if !self.notes.contains(&sentence) {
            self.notes.push(sentence);
        }
    }
}

/// Why an object cannot stand at `x`, `z`.
pub fn off_terrain(terrain: &Terrain, x: f64, z: f64) -> Option<String> {
    let [east_m, _, south_m] = terrain.bounds_m()[1];
    let is_over = (0.0..=east_m).contains(&x) && (0.0..=south_m).contains(&z);
    (!is_over).then(|| {
        format!(
            "x {x}, z {z} is off the terrain, which spans x 0 to {east_m:.1} and z 0 to \
             {south_m:.1}, in metres east and south of its north-west corner"
        )
    })
}
