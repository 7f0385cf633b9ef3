//! The terrain as a quadtree of simplified, coloured glTF meshes.

mod color;
mod shape;

use std::collections::HashMap;
use std::io;
use std::path::Path;

use glam::DVec3;
use rayon::prelude::*;
use serde_json::json;

use self::shape::Shape;
use super::glb::Glb;
use crate::bake::voids::{Filled, Voids};
use crate::store::{cannot_write, write_whole};
use crate::terrain::grid::{Grid, Mask, RowSource};
use crate::{Error, Result};

/// This many nodes are made at a time.
const BATCH: usize = 64;

#[derive(Clone, Copy, Debug)]
pub struct HlodOptions {
    /// Samples along the side of a leaf, 3 to 255. Every node starts from a grid of that size.
    pub chunk_size: u32,
    /// Vertices along each side of a node, corners included.
    pub border_vertices: u32,
    /// The share of a grid's triangles that is kept.
    pub kept_share: f64,
    pub texture_side: u32,
    pub voids: Voids,
    pub exaggeration: f64,
}

#[derive(Clone, Copy, Debug, Default)]
pub struct HlodCounts {
    pub nodes: usize,
    pub levels: u32,
    pub triangles: usize,
}

/// The whole terrain, since the top nodes span it.
struct Field {
    grid: Grid,
    heights_m: Vec<f32>,
    cover: Vec<Mask>,
    range_m: [f32; 2],
}

impl Field {
    fn read(source: &mut dyn RowSource, options: &HlodOptions) -> Result<Self> {
        let grid = source.grid().clone();
        let (width, count) = (grid.width as usize, grid.width as usize * grid.height as usize);
        let (mut heights_m, mut cover) = (vec![0.0; count], vec![Mask::Data; count]);
        let mut filled = Filled::new(source, options.voids)?;
        for (heights_m, cover) in
            heights_m.chunks_mut(256 * width).zip(cover.chunks_mut(256 * width))
        {
            filled.next_rows(heights_m, cover)?;
        }
        heights_m.iter_mut().for_each(|it| *it = (f64::from(*it) * options.exaggeration) as f32);
        let range_m =
            [f32::min, f32::max].map(|pick| heights_m.iter().copied().fold(heights_m[0], pick));
        Ok(Self { grid, heights_m, cover, range_m })
    }

    fn last(&self) -> [u32; 2] {
        [self.grid.width - 1, self.grid.height - 1]
    }

    fn index(&self, [column, row]: [u32; 2]) -> usize {
        row as usize * self.grid.width as usize + column as usize
    }

    fn position(&self, sample: [u32; 2]) -> DVec3 {
        let [x, z] = [0, 1].map(|axis| f64::from(sample[axis]) * self.grid.spacing_m[axis]);
        DVec3::new(x, self.heights_m[self.index(sample)].into(), z)
    }

    /// From the samples `reach` away on each side.
    fn normal(&self, [x, y]: [u32; 2], reach: u32) -> DVec3 {
        let [right, bottom] = self.last();
        let east =
            self.position([right.min(x + reach), y]) - self.position([x.saturating_sub(reach), y]);
        let south =
            self.position([x, bottom.min(y + reach)]) - self.position([x, y.saturating_sub(reach)]);
        south.cross(east).normalize_or(DVec3::Y)
    }
}

impl HlodOptions {
    fn check(&self, grid: &Grid) -> Result<()> {
        if !(3..=255).contains(&self.chunk_size) {
            return Err(Error::setting(
                "with --hlod, --chunk-size must be 3 to 255, for 16-bit indices",
            ));
        }
        let cells = f64::from(self.chunk_size - 1);
        let leaves = (f64::from(grid.width - 1) / cells).ceil()
            * (f64::from(grid.height - 1) / cells).ceil();
        let vertices =
            self.kept_share * cells * cells + 4.0 * cells.min(self.border_vertices.into());
        let bytes = 4.0 / 3.0
            * leaves
            * (44.0 * vertices + 2.0 * f64::from(self.texture_side).powi(2) + 1500.0);
        let samples = f64::from(grid.width) * f64::from(grid.height);
        if bytes > 4.2e9 || samples > 1.1e9 {
            return Err(Error::setting(format_args!(
                "this tree needs about {:.1} GB, and {:.1} GB of memory; a .glb file holds 4. Use a \
                 smaller --keep, --texture-size or terrain",
                bytes / 1e9,
                5.0 * samples / 1e9
            )));
        }
        Ok(())
    }
}

/// Writes a `.glb` file. `progress` hears how many of how many nodes are done.
pub fn write_hlod(
    source: &mut dyn RowSource,
    target: &Path,
    options: &HlodOptions,
    progress: &dyn Fn(usize, usize),
) -> Result<HlodCounts> {
    options.check(source.grid())?;
    let (field, cells) = (Field::read(source, options)?, options.chunk_size - 1);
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
            let make = |&address: &[u32; 3]| {
                let shape = Shape::new(&field, address, options);
                color::png(&field, shape.span, options.texture_side)
                    .map(|png| (address, shape, png))
            };
            for made in batch.par_iter().map(make).collect::<Vec<_>>() {
                let (address, shape, png) = made.map_err(|cause| cannot_write(target, cause))?;
                tree.add(address, &shape, &png).map_err(failed)?;
            }
        }
        let empty = "would be empty, as every cell touches a hole; give --voids fill";
        let (root, _) =
            tree.orphans.into_values().next().ok_or_else(|| Error::file(target, empty))?;
        tree.glb.add_root(root);
        tree.glb.finish(file).map_err(failed)?;
        Ok(tree.counts)
    })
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
