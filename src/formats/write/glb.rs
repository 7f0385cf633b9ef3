//! The binary glTF container. Its JSON comes first, so the buffer waits in a scratch file.

use std::fs::File;
use std::io::{self, BufWriter, Seek, Write};
use std::path::Path;

use serde_json::{Value, json};

use crate::Error;
use crate::advice::Setting;
use crate::store::scratch_for;

const FLOAT: u32 = 5126;
const UNSIGNED_SHORT: u32 = 5123;
const CLAMP_TO_EDGE: u32 = 33071;
const ARRAY_BUFFER: u32 = 34962;
const ELEMENT_ARRAY_BUFFER: u32 = 34963;

pub fn all_holes(target: &Path) -> Error {
    Error::file(target, "would be empty, as every cell touches a hole")
        .advising("give {}", [Setting::Voids.to("fill")])
}

pub struct Vertices {
    pub positions: Vec<[f32; 3]>,
    pub normals: Vec<[f32; 3]>,
    pub uvs: Vec<[f32; 2]>,
}

pub struct Glb {
    buffer: BufWriter<File>,
    buffer_bytes: usize,
    views: Vec<Value>,
    accessors: Vec<Value>,
    images: Vec<Value>,
    materials: Vec<Value>,
    meshes: Vec<Value>,
    nodes: Vec<Value>,
    roots: Vec<usize>,
}

impl Glb {
    /// The material that has no texture.
    pub const PLAIN: usize = 0;

    pub fn beside(target: &Path) -> io::Result<Self> {
        let buffer = BufWriter::new(scratch_for(target)?);
        let (views, accessors, images, meshes, nodes, roots) = Default::default();
        let materials =
            vec![json!({"name": "ground", "pbrMetallicRoughness": {"metallicFactor": 0}})];
        Ok(Self {
            buffer,
            buffer_bytes: 0,
            views,
            accessors,
            images,
            materials,
            meshes,
            nodes,
            roots,
        })
    }

    /// Pads the buffer, so that the next view starts aligned.
    fn add_view(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.views
            .push(json!({"buffer": 0, "byteOffset": self.buffer_bytes, "byteLength": bytes.len()}));
        let padded = bytes.len().next_multiple_of(4);
        self.buffer.write_all(bytes)?;
        self.buffer.write_all(&[0; 3][..padded - bytes.len()])?;
        self.buffer_bytes += padded;
        Ok(self.views.len() - 1)
    }

    fn add_accessor(
        &mut self,
        bytes: &[u8],
        target: u32,
        mut accessor: Value,
    ) -> io::Result<usize> {
        let view = self.add_view(bytes)?;
        self.views[view]["target"] = target.into();
        accessor["bufferView"] = view.into();
        self.accessors.push(accessor);
        Ok(self.accessors.len() - 1)
    }

    /// Adds a matt material whose texture is this PNG file.
    pub fn add_material(&mut self, name: &str, png: &[u8]) -> io::Result<usize> {
        let (view, texture) = (self.add_view(png)?, json!({"index": self.images.len()}));
        self.images.push(json!({"name": name, "bufferView": view, "mimeType": "image/png"}));
        let look = json!({"baseColorTexture": texture, "metallicFactor": 0});
        self.materials.push(json!({"name": name, "pbrMetallicRoughness": look}));
        Ok(self.materials.len() - 1)
    }

    fn add_vectors<const N: usize>(&mut self, vectors: &[[f32; N]]) -> io::Result<usize> {
        let extreme = |pick: fn(f32, f32) -> f32| -> Vec<f32> {
            (0..N)
                .filter_map(|axis| vectors.iter().map(|vector| vector[axis]).reduce(pick))
                .collect()
        };
        let accessor = json!({
            "componentType": FLOAT,
            "type": format!("VEC{N}"),
            "count": vectors.len(),
            "min": extreme(f32::min),
            "max": extreme(f32::max),
        });
        let words: Vec<_> =
            vectors.as_flattened().iter().map(|value| value.to_le_bytes()).collect();
        self.add_accessor(words.as_flattened(), ARRAY_BUFFER, accessor)
    }

    /// Adds indices, and gives their accessor.
    pub fn add_indices(&mut self, indices: &[u16]) -> io::Result<usize> {
        let accessor =
            json!({"componentType": UNSIGNED_SHORT, "type": "SCALAR", "count": indices.len()});
        let words: Vec<_> = indices.iter().map(|index| index.to_le_bytes()).collect();
        self.add_accessor(words.as_flattened(), ELEMENT_ARRAY_BUFFER, accessor)
    }

    /// Adds a mesh, and gives the node that shows it.
    pub fn add_mesh(
        &mut self,
        name: &str,
        vertices: &Vertices,
        [indices, material]: [usize; 2],
        extras: Value,
    ) -> io::Result<usize> {
        let attributes = json!({
            "POSITION": self.add_vectors(&vertices.positions)?,
            "NORMAL": self.add_vectors(&vertices.normals)?,
            "TEXCOORD_0": self.add_vectors(&vertices.uvs)?,
        });
        self.nodes.push(json!({"name": name, "mesh": self.meshes.len()}));
        let primitive = json!({"attributes": attributes, "indices": indices, "material": material});
        self.meshes.push(json!({"name": name, "primitives": [primitive], "extras": extras}));
        Ok(self.nodes.len() - 1)
    }

    pub fn add_group(&mut self, name: &str, children: &[usize], extras: Value) -> usize {
        self.nodes.push(json!({"name": name, "children": children, "extras": extras}));
        self.nodes.len() - 1
    }

    pub fn add_root(&mut self, node: usize) {
        self.roots.push(node);
    }

    pub fn finish(self, file: &mut impl Write) -> io::Result<()> {
        let mut document = json!({
            "asset": {"version": "2.0", "generator": "Orogen"},
            "scene": 0,
            "scenes": [{"nodes": self.roots}],
            "nodes": self.nodes,
            "meshes": self.meshes,
            "materials": self.materials,
            "accessors": self.accessors,
            "bufferViews": self.views,
            "buffers": [{"byteLength": self.buffer_bytes}],
        });
        // An empty list is not allowed.
        if !self.images.is_empty() {
            let texture = |image| json!({"source": image, "sampler": 0});
            document["textures"] = (0..self.images.len()).map(texture).collect();
            document["samplers"] = json!([{"wrapS": CLAMP_TO_EDGE, "wrapT": CLAMP_TO_EDGE}]);
            document["images"] = self.images.into();
        }
        let mut text = document.to_string().into_bytes();
        text.resize(text.len().next_multiple_of(4), b' ');
        let word =
            |length: usize| u32::try_from(length).map(u32::to_le_bytes).map_err(io::Error::other);
        let total = word(28 + text.len() + self.buffer_bytes)?;
        file.write_all([*b"glTF", word(2)?, total, word(text.len())?, *b"JSON"].as_flattened())?;
        file.write_all(&text)?;
        file.write_all([word(self.buffer_bytes)?, *b"BIN\0"].as_flattened())?;
        let mut buffer = self.buffer.into_inner()?;
        buffer.rewind()?;
        io::copy(&mut buffer, file).map(drop)
    }
}
