//! The terrain as a quadtree of simplified, coloured glTF meshes.

mod field;
mod options;
mod shape;

use std::collections::HashMap;
use std::io;
use std::path::Path;

use image::codecs::png::PngEncoder;
use image::{ColorType, ImageEncoder};
use rayon::prelude::*;
use serde_json::json;

use self::field::Field;
pub use self::options::HlodOptions;
use self::shape::Shape;
use super::glb::{Glb, all_holes};
use crate::Result;
use crate::store::{cannot_write, write_whole};
use crate::terrain::grid::RowSource;

/// This many nodes are made at a time.
const BATCH: usize = 64;

#[derive(Clone, Copy, Debug, Default)]
pub struct HlodCounts {
    pub nodes: usize,
    pub levels: u32,
    pub triangles: usize,
}

/// The sRGB texels over a node, whose outermost lie on its first and last sample.
pub type Texture<'a> = dyn Fn([[u32; 2]; 2]) -> Result<Vec<[u8; 3]>> + Sync + 'a;

/// Writes a `.glb` file. `progress` hears how many of how many nodes are done.
pub fn write_hlod(
    source: &mut dyn RowSource,
    target: &Path,
    options: &HlodOptions,
    texture: &Texture<'_>,
    progress: &dyn Fn(usize, usize),
) -> Result<HlodCounts> {
    options.check(source.grid())?;
    let field = Field::read(source, options)?;
    let cells = options.chunk_size - 1;
    let across = |level: u32| field.last().map(|last| last.div_ceil(cells << level));
    let levels = 1 + across(0).into_iter().fold(1, u32::max).next_power_of_two().ilog2();
    let of_level = |level| {
        let [columns, rows] = across(level);
        (0..columns * rows).map(move |index| [level, index % columns, index / columns])
    };
    let addresses: Vec<[u32; 3]> = (0..levels).flat_map(of_level).collect();
    let failed = |cause| cannot_write(target, cause);
    write_whole(target, |file| {
        let glb = Glb::beside(target).map_err(failed)?;
        let counts = HlodCounts { levels, ..HlodCounts::default() };
        let mut tree = Tree { glb, orphans: HashMap::new(), counts };
        for (done, batch) in (0..).step_by(BATCH).zip(addresses.chunks(BATCH)) {
            progress(done, addresses.len());
            let make = |&address: &[u32; 3]| -> Result<_> {
                let shape = Shape::new(&field, address, options);
                let png = png(&texture(shape.span)?, options.texture_side);
                Ok((address, shape, png.map_err(|cause| cannot_write(target, cause))?))
            };
            for made in batch.par_iter().map(make).collect::<Vec<_>>() {
                let (address, shape, png) = made?;
                tree.add(address, &shape, &png).map_err(failed)?;
            }
        }

        let (root, _) = tree.orphans.into_values().next().ok_or_else(|| all_holes(target))?;
        tree.glb.add_root(root);
        tree.glb.finish(file).map_err(failed)?;
        Ok(tree.counts)
    })
}

fn png(texels: &[[u8; 3]], side: u32) -> image::ImageResult<Vec<u8>> {
    let mut bytes = Vec::new();
    PngEncoder::new(&mut bytes).write_image(
        texels.as_flattened(),
        side,
        side,
        ColorType::Rgb8.into(),
    )?;
    Ok(bytes)
}

struct Tree {
    glb: Glb,
    /// The glTF node and the error of each node that has no parent yet.
    orphans: HashMap<[u32; 3], (usize, f64)>,
    counts: HlodCounts,
}

impl Tree {
    fn add(&mut self, [level, x, y]: [u32; 3], shape: &Shape, png: &[u8]) -> io::Result<()> {
        let child =
            |quadrant: u32| [level.wrapping_sub(1), 2 * x + quadrant % 2, 2 * y + quadrant / 2];
        let (mut children, errors_m): (Vec<_>, Vec<_>) =
            (0..4).filter_map(|quadrant| self.orphans.remove(&child(quadrant))).unzip();
        let error_m = errors_m.into_iter().fold(shape.error_m, f64::max);
        let (name, extras) =
            (format!("hlod_{level}_x{x}_y{y}"), json!({"level": level, "error_m": error_m}));
        if !shape.indices.is_empty() {
            let (indices, material) =
                (self.glb.add_indices(&shape.indices)?, self.glb.add_material(&name, png)?);
            children.insert(
                0,
                self.glb.add_mesh(
                    &format!("{name}_mesh"),
                    &shape.vertices,
                    [indices, material],
                    extras.clone(),
                )?,
            );
        }
        if !children.is_empty() {
            self.orphans
                .insert([level, x, y], (self.glb.add_group(&name, &children, extras), error_m));
            self.counts.nodes += 1;
            self.counts.triangles += shape.indices.len() / 3;
        }
        Ok(())
    }
}
