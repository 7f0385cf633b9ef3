//! Materials: the base colour, its texture and its cut-out. The rest is not drawn.

use std::collections::hash_map::Entry;
use std::hash::{DefaultHasher, Hash, Hasher};

use glam::{Affine2, Vec4};
use gltf_json::material::AlphaMode;
use gltf_json::texture::WrappingMode;
use gltf_json::validation::Checked;
use gltf_json::{Image, Index};

use super::document::{Document, fetch};
use super::json::{NO_IMAGE, broken};
use crate::formats::fault::{Decoded, Fault};
use crate::formats::picture::decode_picture;
use crate::formats::whole::Limit;
use crate::objects::{Material, Wrap};

const TEXTURES: Limit = Limit { mib: 8192, kind: "a bake, with the others that are decoded" };

/// A material, and what it asks of the vertices that use it.
pub struct Look {
    pub material: u32,
    pub color: Vec4,
    /// The set of texture coordinates, and their transform.
    pub mapping: Option<(u32, Affine2)>,
}

impl Document<'_> {
    pub(super) fn look(&mut self, index: Option<Index<gltf_json::Material>>) -> Decoded<Look> {
        let (contents, fallback) = (self.contents.clone(), gltf_json::Material::default());
        let stated = index.map_or(Ok(&fallback), |index| contents.get(index))?;
        let pbr = &stated.pbr_metallic_roughness;
        let mut color = Vec4::from(pbr.base_color_factor.0);
        let cutoff = match stated.alpha_mode {
            Checked::Valid(AlphaMode::Mask) => stated.alpha_cutoff.unwrap_or_default().0,
            Checked::Valid(AlphaMode::Blend) => {
                self.note("blended materials are drawn solid, and cut out where under half alpha.");
                // Tinted glass would otherwise vanish.
                color.w = 1.0;
                0.5
            }
            _ => 0.0,
        };
        let cutoff = (255.0 * cutoff).ceil() as u8;
        let mut material =
            Material { cutoff, two_sided: stated.double_sided, ..Material::default() };
        let mut mapping = None;
        if let Some(info) = &pbr.base_color_texture {
            let texture = contents.get(info.index)?;
            if texture.source == Index::new(NO_IMAGE) {
                self.note("textures that are not PNG, JPEG or WebP are left out.");
            } else {
                material.image = self.texture(texture.source)?;
            }
            if let Some(sampler) = texture.sampler.map(|it| contents.get(it)).transpose()? {
                material.wrap = [sampler.wrap_s, sampler.wrap_t].map(|mode| match mode {
                    Checked::Valid(WrappingMode::ClampToEdge) => Wrap::Clamp,
                    Checked::Valid(WrappingMode::MirroredRepeat) => Wrap::Mirror,
                    _ => Wrap::Repeat,
                });
            }
            let moved = info.extensions.as_ref().and_then(|it| it.texture_transform.as_ref());
            // The extension's rotation is counter-clockwise in an image whose y runs down.
            let transform = moved.map_or(Affine2::IDENTITY, |it| {
                Affine2::from_scale_angle_translation(
                    it.scale.0.into(),
                    -it.rotation.0,
                    it.offset.0.into(),
                )
            });
            mapping =
                Some((moved.and_then(|it| it.tex_coord).unwrap_or(info.tex_coord), transform));
        }
        Ok(Look { material: self.reader.source.material(material), color, mapping })
    }

    fn texture(&mut self, index: Index<Image>) -> Decoded<u32> {
        if let Some(&known) = self.images.get(&index.value()) {
            return Ok(known);
        }
        let image = self.contents.get(index)?;
        let bytes = match (&image.uri, image.buffer_view) {
            (Some(uri), _) => {
                fetch(self.path, self.reader, uri, "texture", &mut Default::default())?
            }
            (None, Some(view)) => self.contents.view_bytes(view)?.to_vec().into(),
            (None, None) => return Err(broken(format_args!("image {index} has no data"))),
        };
        let mut hasher = DefaultHasher::new();
        bytes.hash(&mut hasher);
        let (key, textures) = ((bytes.len(), hasher.finish()), &mut self.reader.source.textures);
        if let Entry::Vacant(entry) = self.reader.textures.entry(key) {
            let file = image.uri.clone().filter(|uri| !uri.starts_with("data:"));
            let name = file.unwrap_or_else(|| index.to_string());
            let named = |fault: Fault| fault.within(format_args!("its texture {name}"));
            textures.push(decode_picture(&bytes).map_err(named)?.0);
            TEXTURES
                .check(textures.iter().map(|it| 4 * it.pixels.len() as u64).sum())
                .map_err(named)?;
            entry.insert(textures.len() as u32 - 1);
        }
        self.images.insert(index.value(), self.reader.textures[&key]);
        Ok(self.reader.textures[&key])
    }
}
