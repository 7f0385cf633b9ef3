//! Saves the edits of the terrain on show, and knows whether any are unsaved.

use std::ops::ControlFlow;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use parking_lot::Mutex;

use super::args::Scene;
use super::loading::Stamp;
use super::names::free_name;
use crate::app::commands::files::save_heightmap;
use crate::app::input::InputArgs;
use crate::edit::Edited;
use crate::formats::write::Format;
use crate::open::is_terrain_file;
use crate::store::{cannot_write, refuse_overwriting, write_whole};
use crate::{Camera, Error, Result, Terrain};

/// Clones share everything, so that another thread can save.
#[derive(Clone)]
pub struct Keeper {
    terrain: Terrain,
    input: InputArgs,
    /// Trees and rocks for each square kilometre.
    densities: [f64; 2],
    /// Every file that was read.
    sources: Vec<PathBuf>,
    first_revision: u64,
    state: Arc<Mutex<State>>,
}

struct State {
    /// The last revision that is in a file, or that the user has given up.
    revision: u64,
    written: Vec<(PathBuf, Stamp)>,
    /// Of the save in progress.
    share: f64,
    camera: Camera,
}

impl Keeper {
    pub fn new(terrain: &Terrain, scene: &Scene, camera: Camera) -> Self {
        let state = State { revision: terrain.revision(), written: Vec::new(), share: 0.0, camera };
        let densities = [scene.view.objects.trees, scene.view.objects.rocks];
        let (input, sources) = (scene.input.clone(), scene.files());
        Self {
            terrain: terrain.clone(),
            input,
            densities,
            sources,
            first_revision: terrain.revision(),
            state: Arc::new(state.into()),
        }
    }

    pub fn is_unsaved(&self) -> bool {
        let state = self.state.lock();
        let is_as_opened = || Edited::of(&self.terrain).is_ok_and(|it| it.leaves().is_empty());
        state.revision != self.terrain.revision() && !(state.written.is_empty() && is_as_opened())
    }

    /// Whether it has been edited since it was opened.
    pub fn has_new_edits(&self) -> bool {
        self.first_revision != self.terrain.revision()
    }

    pub fn has_written(&self, files: &[Stamp]) -> bool {
        let state = self.state.lock();
        files.iter().all(|stamp| state.written.iter().any(|it| it.1 == *stamp))
    }

    pub fn discard(&self) {
        self.state.lock().revision = self.terrain.revision();
    }

    pub fn follow(&self, camera: Camera) {
        self.state.lock().camera = camera;
    }

    pub fn share_saved(&self) -> f64 {
        self.state.lock().share
    }

    /// One that no file in `folder` has.
    pub fn new_name(&self, folder: &Path) -> PathBuf {
        if self.input.is_endless() {
            return free_name(&folder.join("endless"), &["edits", "toml"]);
        }
        let source = self.input.terrain_paths().into_iter().next().unwrap_or_default();
        let stem = source.file_stem().map_or("terrain".into(), |it| it.to_string_lossy());
        let stem = stem.split("-edited-").next().unwrap_or_default();
        free_name(&folder.join(format!("{stem}-edited")), &["orogen"])
    }

    /// What to ask before saving under this name, if anything.
    pub fn question(&self, path: &Path) -> Option<String> {
        let (name, is_ours) =
            (path.display(), self.state.lock().written.iter().any(|it| it.0 == path));
        match refuse_overwriting(path, &self.sources) {
            _ if is_ours || !path.exists() => None,
            Ok(()) => Some(format!("{name} exists. Replace it?")),
            Err(_) => Some(format!("{name} is a source of this terrain. Replace it?")),
        }
    }

    /// The name's ending says how. Returns what to tell the user.
    pub fn save(&self, path: &Path) -> Result<String> {
        let (terrain, name) = (&self.terrain, path.display());
        let revision = terrain.revision();
        let progress = |share| {
            self.state.lock().share = share;
            ControlFlow::Continue(())
        };
        _ = progress(0.0);
        let message = if path.extension().is_some_and(|it| it.eq_ignore_ascii_case("edits")) {
            terrain.save_edits(path)?;
            match self.write_scene(path)? {
                Some(scene) => format!("saved {name}; {} opens it", scene.display()),
                None => format!("saved {name}; --edits lays it over this terrain"),
            }
        } else if self.input.is_endless() {
            return Err(Error::setting(format!(
                "{name}: an endless world is saved as an .edits file"
            )));
        } else if is_terrain_file(path) {
            terrain.save(path, progress).map(|_| format!("saved {name}"))?
        } else if let Some(format) = Format::of(path) {
            format!(
                "saved {name}; open it with {}",
                save_heightmap(&terrain.snapshot()?, path, format)?
            )
        } else {
            let endings = ".orogen, .edits, .tif, .png, .exr, .r16 or .r32";
            return Err(Error::setting(format!("{name}: the name must end in {endings}")));
        };
        let mut state = self.state.lock();
        state.revision = revision;
        state.written.push((path.to_owned(), crate::app::cache::stamp(path)));
        Ok(message)
    }

    /// Saves what is unsaved under a new name, when the user cannot be asked.
    pub fn rescue(&self) -> Result<String> {
        if !self.is_unsaved() {
            return Ok(String::new());
        }
        let into = |folder: &Path| self.save(&self.new_name(folder));
        into(Path::new("")).or_else(|_| into(&std::env::temp_dir()))
    }

    /// An endless world has no file, so its edits get a scene beside them, unless one is there.
    fn write_scene(&self, edits: &Path) -> Result<Option<PathBuf>> {
        let scene = edits.with_extension("toml");
        if !self.input.is_endless() || scene.exists() {
            return Ok(None);
        }
        let name = edits.file_name().unwrap_or_default().to_string_lossy();
        let (camera, [trees, rocks]) = (self.state.lock().camera, self.densities);
        let text = format!(
            "{}edits = {}\ntrees = {trees}\nrocks = {rocks}\neye = {:?}\nlook-at = {:?}\n",
            self.input.endless_keys(),
            serde_json::json!(name),
            camera.eye(),
            crate::app::camera_path::look_at(&camera)
        );
        write_whole(&scene, |out| {
            std::io::Write::write_all(out, text.as_bytes()).map_err(|it| cannot_write(&scene, it))
        })?;
        Ok(Some(scene))
    }
}
