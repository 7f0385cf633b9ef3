//! An open glTF file: its JSON, its buffers, and the other files that it names.

use std::cell::Cell;
use std::collections::HashMap;
use std::io::Read;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use base64::Engine;
use gltf_json::root::Get;
use gltf_json::{Index, Root};

use super::json::{self, broken};
use crate::formats::fault::{Decoded, Fault};
use crate::formats::objects::reader::Reader;
use crate::formats::text;
use crate::formats::whole::Limit;

const FILE: Limit = Limit { mib: 2048, kind: "a glTF file or one that it names" };
/// Nodes can share meshes and accessors, so a small file can describe a vast scene. It may make
/// this many vertices and triangles, and [`ITEMS_PER_BYTE`] more for each of its bytes.
const FREE_ITEMS: usize = 1 << 23;
const ITEMS_PER_BYTE: usize = 4;

type Bytes = Rc<Vec<u8>>;

/// The JSON and the buffers of a file.
pub struct Contents {
    pub root: Root,
    pub buffers: Vec<Bytes>,
    /// Those of the file and its buffers, each counted once.
    pub bytes: usize,
    items: Cell<usize>,
}

pub struct Document<'a> {
    pub(super) path: &'a Path,
    pub(super) reader: &'a mut Reader,
    pub(super) contents: Rc<Contents>,
    /// The source's texture for each image that has been read.
    pub(super) images: HashMap<usize, u32>,
}

impl<'a> Document<'a> {
    pub fn open(path: &'a Path, reader: &'a mut Reader) -> Decoded<Self> {
        let mut file = FILE.open(path)?;
        let mut bytes = Vec::new();
        file.by_ref().take(16).read_to_end(&mut bytes)?;
        let is_binary = bytes.starts_with(b"glTF");
        if !is_binary && text::decode(&bytes).trim_start().starts_with(|c| c != '{') {
            return Err(broken("it starts as neither JSON nor binary glTF does"));
        }
        file.read_to_end(&mut bytes)?;
        reader.files.push(path.to_owned());
        let (json, binary) = if is_binary { chunks(&bytes)? } else { (&bytes[..], None) };
        let root = json::parse(&text::decode(json))?;
        let binary = binary.map(|bytes| Rc::new(bytes.to_vec()));
        let mut files = HashMap::new();
        let buffer = |buffer: &gltf_json::Buffer| match &buffer.uri {
            Some(uri) => fetch(path, reader, uri, "buffer", &mut files),
            None => binary.clone().ok_or_else(|| broken("a buffer has no data")),
        };
        let buffers = root.buffers.iter().map(buffer).collect::<Decoded<_>>()?;
        let bytes = bytes.len() + files.values().map(|bytes| bytes.len()).sum::<usize>();
        let contents = Contents { root, buffers, bytes, items: Cell::new(0) }.into();
        Ok(Self { path, reader, contents, images: HashMap::new() })
    }

    pub(super) fn note(&mut self, sentence: &str) {
        self.reader.note(format!("{}: {sentence}", self.path.display()));
    }
}

impl Contents {
    /// Counts vertices and triangles, before they are made.
    pub fn spend(&self, items: usize) -> Decoded<()> {
        self.items.set(self.items.get().saturating_add(items));
        let most = FREE_ITEMS + ITEMS_PER_BYTE * self.bytes;
        if self.items.get() > most {
            let cause = format!(
                "repeats its {} bytes into over {most} vertices, triangles and instances",
                self.bytes
            );
            return Err(Fault::new(format_args!(
                "{cause}; split it, or place its models with a table"
            ))
            .with_limit(most as f64));
        }
        Ok(())
    }

    pub fn get<T>(&self, index: Index<T>) -> Decoded<&T>
    where
        Root: Get<T>,
    {
        let kind = std::any::type_name::<T>().rsplit("::").next().unwrap_or_default();
        let missing = || broken(format_args!("{} {index} does not exist", kind.to_lowercase()));
        self.root.get(index).ok_or_else(missing)
    }
}

/// The JSON chunk of a binary file, and its buffer if it has one.
fn chunks(bytes: &[u8]) -> Decoded<(&[u8], Option<&[u8]>)> {
    let chunk = |start: usize| {
        let length = u32::from_le_bytes(*bytes.get(start..)?.first_chunk()?) as usize;
        bytes.get(start + 8..)?.get(..length)
    };
    if bytes.get(4).is_some_and(|&version| version != 2) {
        return Err(Fault::new("is not binary glTF 2.0; export it again"));
    }
    let truncated = || broken("it is truncated");
    let json = chunk(12).ok_or_else(truncated)?;
    let next = 20 + json.len();
    Ok((json, (next < bytes.len()).then(|| chunk(next).ok_or_else(truncated)).transpose()?))
}

/// The bytes of a data URI, or of a file beside the document unless it is `known` already.
pub fn fetch(
    document: &Path,
    reader: &mut Reader,
    uri: &str,
    what: &str,
    known: &mut HashMap<PathBuf, Bytes>,
) -> Decoded<Bytes> {
    if let Some(data) = uri.strip_prefix("data:") {
        let (_, encoded) =
            data.split_once(";base64,").ok_or_else(|| broken("a data URI is not base64"))?;
        return base64::prelude::BASE64_STANDARD.decode(encoded).map(Rc::new).map_err(broken);
    }
    if uri.contains("://") {
        return Err(Fault::new(format!(
            "its {what} {uri} is not a relative path; put it beside the model"
        )));
    }
    let name = percent_encoding::percent_decode_str(uri).decode_utf8_lossy().replace('\\', "/");
    let path = document.with_file_name(name);
    let unreadable =
        |fault: Fault| fault.within(format_args!("cannot open its {what} {}:", path.display()));
    let real = path.canonicalize().map_err(|cause| unreadable(Fault::new(cause)))?;
    if let Some(bytes) = known.get(&real) {
        return Ok(Rc::clone(bytes));
    }
    if let Some(outside) = reader.outside(document, &path)? {
        reader.note(format!(
            "{}: its {what} {} is outside its folder.",
            document.display(),
            outside.display()
        ));
    }
    // A device or a pipe would never end.
    let read = if real.is_file() { FILE.read(&real) } else { Err(Fault::new("it is not a file")) };
    let bytes = Rc::new(read.map_err(unreadable)?);
    known.insert(real, Rc::clone(&bytes));
    reader.files.push(path);
    Ok(bytes)
}
