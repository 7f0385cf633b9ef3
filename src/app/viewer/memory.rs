//! What the viewer remembers from run to run: recent files, and each terrain's bookmarks.

use std::collections::BTreeMap;
use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use crate::app::input::InputArgs;
use crate::formats::{Limit, read_text};
use crate::store::{cannot_write, write_bytes};
use crate::{Error, Result};

const VERSION: u32 = 1;
const MAX_RECENT: usize = 10;
const LIMIT: Limit = Limit { mib: 16, kind: "a list of bookmarks" };

#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct Bookmark {
    pub name: String,
    /// Heights are not exaggerated.
    pub eye: [f64; 3],
    pub forward: [f64; 3],
    pub fov: f64,
}

#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Memory {
    version: u32,
    /// The newest comes first. Each is the files that were opened together.
    pub recent: Vec<Vec<PathBuf>>,
    /// By [`terrain_key`].
    pub bookmarks: BTreeMap<String, Vec<Bookmark>>,
}

fn path() -> Result<PathBuf> {
    let folder = dirs::data_local_dir()
        .ok_or_else(|| Error::setting("there is no home folder to keep bookmarks in"))?;
    Ok(folder.join("orogen").join("viewer.json"))
}

/// The same from any folder, and whichever scene names the terrain.
pub fn terrain_key(input: &InputArgs) -> String {
    let paths = input
        .terrain_paths()
        .into_iter()
        .map(|it| it.canonicalize().unwrap_or(it).display().to_string());
    let names: Vec<_> = paths.collect();
    if names.is_empty() { input.generated_name() } else { names.join("\n") }
}

impl Memory {
    pub fn read() -> Result<Self> {
        let Some(path) = path().ok().filter(|it| it.exists()) else { return Ok(Self::default()) };
        let damaged = |cause| {
            Error::file(
                &path,
                format_args!("{cause}; mend or remove it to keep bookmarks and recent files"),
            )
        };
        let json: serde_json::Value =
            serde_json::from_str(&read_text(&path, LIMIT)?).map_err(damaged)?;
        if json["version"].as_u64() > Some(VERSION.into()) {
            return Err(Error::file(&path, "is from a newer release; upgrade Orogen"));
        }
        serde_json::from_value(json).map_err(damaged)
    }

    /// Starts from the file, which another viewer may have changed. One that cannot be read is left alone.
    pub fn change(&mut self, change: impl FnOnce(&mut Self)) -> Result<()> {
        let (path, mut changed) = (path()?, Self { version: VERSION, ..Self::read()? });
        change(&mut changed);
        let text =
            serde_json::to_vec_pretty(&changed).map_err(|cause| cannot_write(&path, cause))?;
        path.parent()
            .map_or(Ok(()), std::fs::create_dir_all)
            .map_err(|cause| cannot_write(&path, cause))?;
        write_bytes(&path, &text).map(|()| *self = changed)
    }

    pub fn add_recent(&mut self, paths: &[PathBuf]) -> Result<()> {
        let paths: Vec<_> = paths.iter().flat_map(|it| it.canonicalize()).collect();
        if paths.is_empty()
            || paths.iter().any(|it| it.to_str().is_none())
            || self.recent.first() == Some(&paths)
        {
            return Ok(());
        }
        self.change(|Self { recent, .. }| {
            recent.retain(|it| *it != paths);
            recent.insert(0, paths);
            recent.truncate(MAX_RECENT);
        })
    }
}
