//! The bytes of small files in each format.

use std::io::{Cursor, Write};

use png::{BitDepth, ColorType};

pub fn pack<const N: usize>(values: &[f32], bytes: impl Fn(f32) -> [u8; N]) -> Vec<u8> {
    values.iter().flat_map(|&value| bytes(value)).collect()
}

pub fn hgt(heights_m: &[f32]) -> Vec<u8> {
    pack(heights_m, |h| if h.is_nan() { i16::MIN } else { h as i16 }.to_be_bytes())
}

pub fn zip(name: &str, bytes: &[u8]) -> Vec<u8> {
    let mut archive = zip::ZipWriter::new(Cursor::new(Vec::new()));
    let options = zip::write::SimpleFileOptions::default().compression_level(Some(1));
    archive.start_file(name, options).unwrap();
    archive.write_all(bytes).unwrap();
    archive.finish().unwrap().into_inner()
}

pub fn png(
    size: [u32; 2],
    colour: ColorType,
    data: &[u8],
    adjust: impl FnOnce(&mut png::Encoder<'_, &mut Vec<u8>>),
) -> Vec<u8> {
    let mut bytes = Vec::new();
    let mut encoder = png::Encoder::new(&mut bytes, size[0], size[1]);
    encoder.set_color(colour);
    let is_wide = data.len() == 2 * colour.samples() * (size[0] * size[1]) as usize;
    encoder.set_depth(if is_wide { BitDepth::Sixteen } else { BitDepth::Eight });
    adjust(&mut encoder);
    encoder.write_header().unwrap().write_image_data(data).unwrap();
    bytes
}

pub fn png16(size: [u32; 2], values: &[f32]) -> Vec<u8> {
    png(size, ColorType::Grayscale, &pack(values, |value| (value as u16).to_be_bytes()), |_| {})
}

pub fn exr(
    size: [u32; 2],
    channels: Vec<(&str, exr::prelude::FlatSamples)>,
    encoding: exr::prelude::Encoding,
) -> Vec<u8> {
    use exr::prelude::*;
    let channels = channels.into_iter().map(|(name, samples)| AnyChannel::new(name, samples));
    let size = (size[0] as usize, size[1] as usize);
    let layer = Layer::new(
        size,
        LayerAttributes::default(),
        encoding,
        AnyChannels::sort(channels.collect()),
    );
    let mut bytes = Cursor::new(Vec::new());
    Image::from_layer(layer).write().to_buffered(&mut bytes).unwrap();
    bytes.into_inner()
}

/// An ESRI grid of 30 m cells, whose south-west corner is given.
pub fn asc(size: [u32; 2], corner: [f64; 2], heights_m: &[f32]) -> String {
    let ([width, height], [x, y]) = (size, corner);
    let word = |h: &f32| if h.is_nan() { "-9999".into() } else { h.to_string() };
    let line = |row: &[f32]| row.iter().map(word).collect::<Vec<_>>().join(" ") + "\n";
    let body: String = heights_m.chunks(width as usize).map(line).collect();
    format!(
        "ncols {width}\nnrows {height}\nxllcorner {x}\nyllcorner {y}\ncellsize 30\nNODATA_value -9999\n{body}"
    )
}

pub fn utf16(text: &str) -> Vec<u8> {
    format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect()
}
