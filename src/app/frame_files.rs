//! A frame's colour, depth and mesh as PNG, PFM and PLY.

use std::io::{self, Write};
use std::path::Path;

use glam::Vec4;
use image::imageops::FilterType;

use crate::store::{cannot_write, write_bytes, write_whole};
use crate::terrain::color::Encoding;
use crate::{Error, Mesh, Picture, Result};

/// An sRGB image. `image` cannot write the chunk that says so.
pub fn png_bytes(
    [width, height]: [u32; 2],
    pixels: &[[u8; 4]],
    has_alpha: bool,
) -> Result<Vec<u8>> {
    let mut bytes = Vec::new();
    let mut encoder = png::Encoder::new(&mut bytes, width, height);
    encoder.set_color(if has_alpha { png::ColorType::Rgba } else { png::ColorType::Rgb });
    encoder.set_compression(png::Compression::Fast);
    encoder.set_source_srgb(png::SrgbRenderingIntent::Perceptual);
    let values: Vec<u8> =
        pixels.iter().flat_map(|it| &it[..3 + usize::from(has_alpha)]).copied().collect();
    let written = encoder.write_header().and_then(|mut writer| writer.write_image_data(&values));
    written.map_err(|cause| Error::data(format!("cannot encode a PNG: {cause}")))?;
    Ok(bytes)
}

/// An edge is mixed with the black of a clear background, in sRGB by multisampling and in light by
/// the filter. That is taken out again.
pub fn resampled(mut picture: Picture, size_px: [u32; 2]) -> Vec<[u8; 4]> {
    let is_filtered = picture.size != size_px;
    if is_filtered {
        picture = picture.filtered(size_px, Encoding::Srgb, FilterType::Triangle);
    }
    let mixed_in = if is_filtered { Encoding::Srgb } else { Encoding::Linear };
    for pixel in picture.pixels.iter_mut().filter(|it| (1..255).contains(&it[3])) {
        let color = mixed_in.decode(*pixel);
        *pixel = mixed_in.encode((color / color.w).min(Vec4::ONE).with_w(color.w));
    }
    picture.pixels
}

pub fn write_png(
    path: &Path,
    size_px: [u32; 2],
    pixels: &[[u8; 4]],
    has_alpha: bool,
) -> Result<()> {
    write_bytes(path, &png_bytes(size_px, pixels, has_alpha)?)
}

/// PFM stores the bottom row first, and a negative scale means little-endian.
pub fn write_pfm(path: &Path, [width, height]: [u32; 2], depths_m: &[f32]) -> Result<()> {
    let mut bytes = format!("Pf\n{width} {height}\n-1.0\n").into_bytes();
    let rows = depths_m.chunks(width as usize).rev();
    bytes.extend(rows.flatten().flat_map(|depth_m| depth_m.to_le_bytes()));
    write_bytes(path, &bytes)
}

pub fn write_ply(path: &Path, mesh: &Mesh) -> Result<()> {
    write_whole(path, |file| ply(file, mesh).map_err(|cause| cannot_write(path, cause)))
}

fn ply(out: &mut impl Write, mesh: &Mesh) -> io::Result<()> {
    let [vertices, faces] = [mesh.vertices.len(), mesh.triangles.len()];
    write!(
        out,
        "ply\nformat binary_little_endian 1.0\nelement vertex {vertices}\n\
         property double x\nproperty double y\nproperty double z\n\
         element face {faces}\nproperty list uchar uint vertex_indices\nend_header\n"
    )?;
    mesh.vertices
        .as_flattened()
        .iter()
        .try_for_each(|value| out.write_all(&value.to_le_bytes()))?;
    mesh.triangles.iter().try_for_each(|triangle| {
        out.write_all(&[3])?;
        out.write_all(triangle.map(u32::to_le_bytes).as_flattened())
    })
}
