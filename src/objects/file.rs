//! An open `.hlod` file.

use std::fmt;
use std::path::Path;
use std::sync::{Arc, Mutex, PoisonError};

use lru::LruCache;

use super::directory::{DIRECTORY, HLOD_FILE, PARTS};
use super::mesh::Placement;
use super::{Directory, Mesh, Role};
use crate::store::ByteSource;
use crate::store::container::Container;
use crate::store::fields::Field;
use crate::{Error, Result};

const MAX_CHUNK_BYTES: usize = 1 << 30;
/// The most vertices that the cache of pieces holds.
const MAX_CACHED_VERTICES: usize = 1 << 20;

/// The objects that stand on a terrain, as an `.hlod` file holds them. Meshes and textures are read
/// when they are needed. Clones are cheap and share everything; any thread may use one.
#[derive(Clone)]
pub struct Objects(Arc<Shared>);

struct Shared {
    file: Container,
    directory: Directory,
    /// Where each part's slots start in one long table, and then that table's length.
    first_slots: Vec<u32>,
    pieces: Mutex<Pieces>,
}

struct Pieces {
    meshes: LruCache<u32, Arc<Mesh>>,
    vertices: usize,
}

impl Objects {
    /// Opens an `.hlod` file.
    pub fn open(path: impl AsRef<Path>) -> Result<Self> {
        let path = path.as_ref();
        let file = std::fs::File::open(path).map_err(|cause| Error::io(path, "open", cause))?;
        Self::from_source(file, &path.display().to_string())
    }

    /// Opens the `.hlod` file that `source` holds. Errors call it `name`.
    pub fn from_source(source: impl ByteSource, name: &str) -> Result<Self> {
        let file = Container::open(Box::new(source), name, &HLOD_FILE)?;
        let directory = file.section::<Directory>(DIRECTORY, MAX_CHUNK_BYTES)?;
        let directory = directory.ok_or_else(|| file.damaged("the tree", "it is missing"))?;
        directory.check().map_err(|flaw| file.damaged("the tree", flaw))?;
        let mut first_slots = vec![0];
        for (number, part) in directory.parts.iter().enumerate() {
            first_slots.push(first_slots[number] + part.slots);
        }
        let pieces = Mutex::new(Pieces { meshes: LruCache::unbounded(), vertices: 0 });
        Ok(Self(Arc::new(Shared { file, directory, first_slots, pieces })))
    }

    /// The number of objects.
    pub fn count(&self) -> u64 {
        self.directory().object_count
    }

    /// The lowest and highest corner of the box around the objects, in world space.
    pub fn bounds_m(&self) -> [[f64; 3]; 2] {
        let root = &self.directory().nodes[0];
        [root.min, root.max].map(|corner| corner.map(f64::from))
    }

    /// The exaggeration of the terrain that the objects were set on, if they were. They follow
    /// its edits, but not a later change of this.
    pub fn exaggeration(&self) -> Option<f64> {
        Some(self.directory().exaggeration).filter(|&factor| factor > 0.0)
    }

    pub(crate) fn directory(&self) -> &Directory {
        &self.0.directory
    }

    pub(crate) fn name(&self) -> &str {
        self.0.file.name()
    }

    /// A part's place in the table of all slots. Any number past the parts gives the table's end.
    pub(crate) fn first_slot(&self, part: u32) -> u32 {
        self.0.first_slots[(part as usize).min(self.directory().parts.len())]
    }

    pub(super) fn damaged(&self, part: u32, cause: impl fmt::Display) -> Error {
        self.0.file.damaged(format_args!("part {part}"), cause)
    }

    pub(super) fn bytes(&self, part: u32) -> Result<Vec<u8>> {
        let bytes = self.0.file.indexed(PARTS, part.into(), MAX_CHUNK_BYTES);
        bytes.map_err(|cause| self.damaged(part, cause))
    }

    fn parse<T: Field>(&self, part: u32) -> Result<T> {
        T::take(&mut &self.bytes(part)?[..]).map_err(|flaw| self.damaged(part, flaw))
    }

    /// A model or a piece, whose indices and materials all exist.
    pub(crate) fn mesh(&self, part: u32) -> Result<Mesh> {
        let mesh: Mesh = self.parse(part)?;
        let is_sound = mesh.groups.iter().all(|group| {
            let mut indices = group.triangles.as_flattened().iter();
            (group.material as usize) < self.directory().materials.len()
                && indices.all(|&index| (index as usize) < mesh.vertices.len())
        });
        is_sound.then_some(mesh).ok_or_else(|| self.damaged(part, "an index is out of range"))
    }

    /// Many proxies share a piece, so it is kept. The lock is not held during a read.
    pub(super) fn piece(&self, part: u32) -> Result<Arc<Mesh>> {
        let cache = || self.0.pieces.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(known) = cache().meshes.get(&part) {
            return Ok(Arc::clone(known));
        }
        let piece = Arc::new(self.mesh(part)?);
        let Pieces { meshes, vertices } = &mut *cache();
        *vertices += piece.vertices.len();
        *vertices -= meshes.put(part, Arc::clone(&piece)).map_or(0, |twin| twin.vertices.len());
        while *vertices > MAX_CACHED_VERTICES
            && let Some((_, oldest)) = meshes.pop_lru()
        {
            *vertices -= oldest.vertices.len();
        }
        Ok(piece)
    }

    /// The placements of some originals or of a proxy, whose meshes all exist.
    pub(crate) fn placements(&self, part: u32) -> Result<Vec<Placement>> {
        let (placements, directory) = (self.parse::<Vec<Placement>>(part)?, self.directory());
        let is_sound = directory.part(part).is_some_and(|listed| {
            let is_known = |it: &Placement| match listed.role {
                Role::Proxy => directory.has_role(it.mesh, Role::Piece),
                _ => directory.has_role(it.mesh, Role::Model),
            };
            placements.len() == listed.count as usize && placements.iter().all(is_known)
        });
        is_sound.then_some(placements).ok_or_else(|| self.damaged(part, "a placement is invalid"))
    }
}

impl fmt::Debug for Objects {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "Objects({}, {})", self.name(), self.count())
    }
}
