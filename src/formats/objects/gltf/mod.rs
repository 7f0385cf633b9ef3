//! glTF 2.0, as text or binary. The parser checks no index and no length, so each is checked here.

mod accessor;
mod material;
mod mesh;
mod scene;

use std::collections::HashMap;
use std::fmt::Display;
use std::path::Path;

use base64::Engine;
use gltf_json::root::Get;
use gltf_json::{Index, Root};

use super::Reader;
use crate::formats::fault::{Decoded, Fault};
use crate::formats::text;

/// An extension that only changes what is not drawn here can be required too.
const EXTENSIONS: [&str; 5] = [
    "KHR_texture_transform",
    "KHR_mesh_quantization",
    "KHR_materials_unlit",
    "KHR_lights_punctual",
    scene::INSTANCING,
];

/// The JSON and the buffers of a file.
struct Contents {
    root: Root,
    buffers: Vec<Vec<u8>>,
}

pub struct Document<'a> {
    path: &'a Path,
    reader: &'a mut Reader,
    contents: std::rc::Rc<Contents>,
    /// The source's texture for each image that has been read.
    images: HashMap<usize, u32>,
}

fn broken(cause: impl Display) -> Fault {
    Fault::new(format!("is not a sound glTF file: {cause}; export it again"))
}

impl<'a> Document<'a> {
    pub fn open(path: &'a Path, reader: &'a mut Reader) -> Decoded<Self> {
        let bytes =
            std::fs::read(path).map_err(|cause| Fault::new(format!("cannot open: {cause}")))?;
        reader.files.push(path.to_owned());
        let (json, binary) =
            if bytes.starts_with(b"glTF") { chunks(&bytes)? } else { (&bytes[..], None) };
        let json = text::decode(json);
        let value: serde_json::Value =
            serde_json::from_str(json.trim_end_matches('\0')).map_err(broken)?;
        check_support(&value)?;
        let root: Root = serde_json::from_value(value).map_err(broken)?;
        let buffer = |buffer: &gltf_json::Buffer| match &buffer.uri {
            Some(uri) => fetch(path, reader, uri, "buffer"),
            None => binary.map(Vec::from).ok_or_else(|| broken("a buffer has no data")),
        };
        let buffers = root.buffers.iter().map(buffer).collect::<Decoded<_>>()?;
        Ok(Self {
            path,
            reader,
            contents: Contents { root, buffers }.into(),
            images: HashMap::new(),
        })
    }

    fn note(&mut self, sentence: &str) {
        self.reader.note(format!("{}: {sentence}", self.path.display()));
    }
}

impl Contents {
    fn get<T>(&self, index: Index<T>) -> Decoded<&T>
    where
        Root: Get<T>,
    {
        let kind = std::any::type_name::<T>().rsplit("::").next().unwrap_or_default();
        let missing = || broken(format_args!("{} {index} does not exist", kind.to_lowercase()));
        self.root.get(index).ok_or_else(missing)
    }
}

/// This comes before parsing, since an extension may leave out what the core requires.
fn check_support(json: &serde_json::Value) -> Decoded<()> {
    let version =
        json["asset"]["version"].as_str().ok_or_else(|| broken("it states no version"))?;
    if !version.starts_with("2.") {
        return Err(Fault::new(format!("is glTF {version}; export it as glTF 2.0")));
    }
    let required = json["extensionsRequired"].as_array().into_iter().flatten();
    match required.filter_map(|name| name.as_str()).find(|name| !EXTENSIONS.contains(name)) {
        Some(name) => Err(Fault::new(format!(
            "requires the extension {name}, which is not supported; export it again without it"
        ))),
        None => Ok(()),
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

/// The bytes of a data URI, or of a file beside the document.
fn fetch(document: &Path, reader: &mut Reader, uri: &str, what: &str) -> Decoded<Vec<u8>> {
    if let Some(data) = uri.strip_prefix("data:") {
        let (_, encoded) =
            data.split_once(";base64,").ok_or_else(|| broken("a data URI is not base64"))?;
        return base64::prelude::BASE64_STANDARD.decode(encoded).map_err(broken);
    }
    if uri.contains("://") {
        return Err(Fault::new(format!(
            "its {what} {uri} is not a relative path; put it beside the model"
        )));
    }
    let name = percent_encoding::percent_decode_str(uri).decode_utf8_lossy().replace('\\', "/");
    let path = document.with_file_name(name);
    // A device or a pipe would never end.
    let read = match path.metadata() {
        Ok(found) if !found.is_file() => Err(std::io::Error::other("it is not a file")),
        _ => std::fs::read(&path),
    };
    let missing = |cause| Fault::new(format!("cannot open its {what} {}: {cause}", path.display()));
    let bytes = read.map_err(missing)?;
    reader.files.push(path);
    Ok(bytes)
}
