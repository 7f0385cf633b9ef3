//! Pictures of the ground as PNG files, with north at the top and a pixel on each corner.

use std::fs::File;
use std::io::{self, Seek, Write};
use std::path::{Path, PathBuf};

use glam::{DVec2, UVec2, Vec3};
use png::{BitDepth, ColorType};
use rayon::prelude::*;

use super::engine::Engine;
use crate::Result;
use crate::app::console;
use crate::app::input::value::Names;
use crate::render::paint::{Lattice, Paint, Painter};
use crate::store::{cannot_write, scratch_for, write_whole};

pub const MAPS: Names<Map> =
    &[("normal", Map::Normal), ("slope", Map::Slope), ("splat", Map::Splat), ("color", Map::Color)];
const MATERIALS: [&str; 4] = ["grass", "forest", "bare", "snow"];
/// Columns and rows that are painted at once.
const BLOCK: UVec2 = UVec2::new(512, 128);

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Map {
    Normal,
    Slope,
    Splat,
    Color,
}

#[derive(Clone, Copy)]
enum Content {
    /// With the sign that green gives to the south.
    Normal(f32),
    Slope,
    Splat,
    /// One of the splat map's channels.
    Weight(usize),
    Color,
}

pub struct MapFile {
    pub path: PathBuf,
    pub legend: String,
    content: Content,
}

/// The files for `maps`, beside the main one.
pub fn files(target: &Path, maps: &[Map], engine: Option<Engine>) -> Vec<MapFile> {
    let file = |ending: &str, content, legend: &str| {
        let mut name = target.file_stem().unwrap_or_default().to_owned();
        name.push(format!("_{ending}.png"));
        MapFile { path: target.with_file_name(name), legend: legend.into(), content }
    };
    let is_unreal = engine == Some(Engine::Unreal);
    let of_map = |&(name, map): &(&str, Map)| match map {
        Map::Normal if is_unreal => {
            vec![file(name, Content::Normal(1.0), "normals, with green to the south")]
        }
        Map::Normal => vec![file(name, Content::Normal(-1.0), "normals, with green to the north")],
        Map::Slope => vec![file(name, Content::Slope, "0 to 65535 for 0° to 90°")],
        // Unreal imports each layer's weights from a file of its own.
        Map::Splat if is_unreal => {
            let weight = |(channel, material)| {
                let legend = format!("the weight of the layer {material}");
                file(&format!("{name}_{material}"), Content::Weight(channel), &legend)
            };
            MATERIALS.into_iter().enumerate().map(weight).collect()
        }
        Map::Splat => {
            vec![file(name, Content::Splat, &format!("RGBA weigh {}", MATERIALS.join(", ")))]
        }
        Map::Color => vec![file(name, Content::Color, "sRGB, with no light baked in")],
    };
    MAPS.iter().filter(|(_, map)| maps.contains(map)).flat_map(of_map).collect()
}

impl Content {
    fn start(self, file: &File, size: UVec2) -> io::Result<png::Writer<&File>> {
        let mut encoder = png::Encoder::new(file, size.x, size.y);
        encoder.set_deflate_compression(png::DeflateCompression::Level(2));
        encoder.set_color(match self {
            Self::Normal(_) | Self::Color => ColorType::Rgb,
            Self::Slope | Self::Weight(_) => ColorType::Grayscale,
            Self::Splat => ColorType::Rgba,
        });
        match self {
            Self::Slope => encoder.set_depth(BitDepth::Sixteen),
            Self::Color => encoder.set_source_srgb(png::SrgbRenderingIntent::Perceptual),
            _ => {}
        }
        Ok(encoder.write_header()?)
    }

    fn put(self, paint: &Paint, bytes: &mut Vec<u8>) {
        let Vec3 { x: east, y: up, z: south } = paint.normal;
        match self {
            Self::Normal(sign) => {
                bytes.extend([east, sign * south, up].map(|it| (127.5 * it + 128.0) as u8));
            }
            Self::Slope => {
                let share = east.hypot(south).atan2(up).to_degrees() / 90.0;
                bytes.extend(((65535.0 * share).round() as u16).to_be_bytes());
            }
            Self::Splat => bytes.extend(paint.shares),
            Self::Weight(channel) => bytes.push(paint.shares[channel]),
            Self::Color => bytes.extend(paint.color),
        }
    }
}

/// Paints the terrain, whose last sample is `last`, once for all the files.
pub fn write(maps: &[MapFile], painter: &Painter, last: [u32; 2], size: [u32; 2]) -> Result<()> {
    let size = UVec2::from(size);
    let failed = |cause: io::Error| cannot_write(&maps[0].path, cause);
    let scratches: io::Result<Vec<_>> = maps.iter().map(|map| scratch_for(&map.path)).collect();
    let scratches = scratches.map_err(failed)?;
    let writers = maps.iter().zip(&scratches).map(|(map, file)| map.content.start(file, size));
    let mut writers = writers.collect::<io::Result<Vec<_>>>().map_err(failed)?;
    let streams = writers.iter_mut().map(|writer| Ok(writer.stream_writer_with_size(1 << 18)?));
    let mut streams = streams.collect::<io::Result<Vec<_>>>().map_err(failed)?;

    let step = UVec2::from(last).as_dvec2() / (size - 1).as_dvec2();
    let bar = console::progress_bar("Painting", size.y.into());
    for top in (0..size.y).step_by(BLOCK.y as usize) {
        bar.set_position(top.into());
        let strips = paint_strip(maps, painter, step, size, top)?;
        for (stream, strip) in streams.iter_mut().zip(strips) {
            stream.write_all(&strip).map_err(failed)?;
        }
    }
    streams.into_iter().try_for_each(|stream| Ok(stream.finish()?)).map_err(failed)?;
    writers.into_iter().try_for_each(|writer| Ok(writer.finish()?)).map_err(failed)?;
    maps.iter().zip(&scratches).try_for_each(|(map, mut scratch)| {
        write_whole(&map.path, |file| {
            let copied = scratch.rewind().and_then(|()| io::copy(&mut scratch, file));
            copied.map(drop).map_err(|cause| cannot_write(&map.path, cause))
        })
    })
}

/// The bytes of each map for the rows of one row of blocks.
fn paint_strip(
    maps: &[MapFile],
    painter: &Painter,
    step: DVec2,
    size: UVec2,
    top: u32,
) -> Result<Vec<Vec<u8>>> {
    let block = |column: u32| {
        let first = UVec2::new(column * BLOCK.x, top);
        painter.paint(Lattice {
            first: first.as_dvec2() * step,
            step,
            size: BLOCK.min(size - first),
        })
    };
    let blocks = (0..size.x.div_ceil(BLOCK.x)).into_par_iter().map(block);
    let blocks = blocks.collect::<Result<Vec<_>>>()?;
    let rows = BLOCK.y.min(size.y - top) as usize;
    let strip = |map: &MapFile| {
        let mut bytes = Vec::new();
        for row in 0..rows {
            let runs = blocks.iter().filter_map(|block| block.chunks(block.len() / rows).nth(row));
            runs.flatten().for_each(|paint| map.content.put(paint, &mut bytes));
        }
        bytes
    };
    Ok(maps.par_iter().map(strip).collect())
}
