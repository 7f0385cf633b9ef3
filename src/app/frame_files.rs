//! A frame's colour, depth and mesh as PNG, PFM and PLY.

use std::io::{self, Write};
use std::path::Path;

use image::imageops::FilterType;

use crate::store::{cannot_write, write_bytes, write_whole};
use crate::terrain::color::Encoding;
use crate::{Error, Mesh, Picture, Result};

/// An opaque sRGB image. `image` cannot write the chunk that says so.
pub fn png_bytes([width, height]: [u32; 2], pixels: &[[u8; 4]]) -> Result<Vec<u8>> {
    let mut bytes = Vec::new();
    let mut encoder = png::Encoder::new(&mut bytes, width, height);
    encoder.set_color(png::ColorType::Rgb);
    encoder.set_compression(png::Compression::Fast);
    encoder.set_source_srgb(png::SrgbRenderingIntent::Perceptual);
    let rgb: Vec<[u8; 3]> =
        pixels.iter().map(|&[red, green, blue, _]| [red, green, blue]).collect();
    let written =
        encoder.write_header().and_then(|mut writer| writer.write_image_data(rgb.as_flattened()));
    written.map_err(|cause| Error::data(format!("cannot encode a PNG: {cause}")))?;
    Ok(bytes)
}

pub fn resampled(picture: Picture, size_px: [u32; 2]) -> Vec<[u8; 4]> {
    if picture.size == size_px {
        picture
    } else {
        picture.filtered(size_px, Encoding::Srgb, FilterType::Triangle)
    }
    .pixels
}

pub fn write_png(path: &Path, size_px: [u32; 2], pixels: &[[u8; 4]]) -> Result<()> {
    write_bytes(path, &png_bytes(size_px, pixels)?)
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
