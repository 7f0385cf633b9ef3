//! Square chunks of terrain as glTF meshes, at several levels of detail.

use std::collections::HashMap;
use std::io;
use std::path::Path;

use glam::DVec3;
use serde_json::json;

use super::glb::{Glb, Vertices, all_holes};
use crate::advice::Setting;
use crate::bake::voids::{Filled, Voids};
use crate::store::{cannot_write, write_whole};
use crate::terrain::grid::{Grid, Mask, RowSource};
use crate::{Error, Result};

/// 255² is the last square of at most 65,535 vertices.
const MAX_VERTICES_A_SIDE: u32 = 255;

/// The size of a chunk, and the sample strides of its levels of detail.
#[derive(Clone, Debug)]
pub struct ChunkLayout {
    cells: u32,
    strides: Vec<u32>,
}

#[derive(Clone, Copy, Debug, Default)]
pub struct MeshCounts {
    pub chunks: usize,
    pub meshes: usize,
    pub filled: u64,
}

impl ChunkLayout {
    /// `size` counts samples a side, those on the shared edges included.
    pub fn new(size: u32, strides: &[u32]) -> Result<Self> {
        let cells = size.max(2) - 1;
        let divides = |stride: u32| stride > 0 && cells.is_multiple_of(stride);
        let fits = |stride: u32| cells / stride < MAX_VERTICES_A_SIDE;
        if let Some(&stride) = strides.iter().find(|&&stride| !divides(stride) || !fits(stride)) {
            let usable = (1..=cells).filter(|&stride| divides(stride) && fits(stride));
            let usable = usable.map(|stride| stride.to_string()).collect::<Vec<_>>().join(",");
            let strides = Setting::Strides.to(format!("from {usable}"));
            if !divides(stride) {
                let cause =
                    format!("stride {stride} does not divide {cells}, the chunk size less one");
                return Err(Error::setting(cause).advising("use {}", [strides]));
            }
            let vertices = u64::from(cells / stride + 1).pow(2);
            let size = Setting::ChunkSize.to((MAX_VERTICES_A_SIDE - 1) * stride + 1);
            return Err(Error::setting(format_args!(
                "at stride {stride} a chunk has {vertices} vertices, past the 65,535 of 16-bit indices"
            )).with_limit(u16::MAX).advising("use {} or less, or {}", [size, strides]));
        }
        let mut strides = strides.to_vec();
        strides.sort_unstable();
        strides.dedup();
        Ok(Self { cells, strides })
    }

    fn check_file_size(&self, grid: &Grid) -> Result<()> {
        let chunks = |side: u32| f64::from((side - 1).div_ceil(self.cells));
        let mesh_bytes = |stride: &u32| 32.0 * f64::from(self.cells / stride + 1).powi(2) + 1200.0;
        let bytes = chunks(grid.width)
            * chunks(grid.height)
            * self.strides.iter().map(mesh_bytes).sum::<f64>();
        if bytes > 4.2e9 {
            return Err(Error::setting(format_args!(
                "these meshes need {:.1} GB, and a .glb file holds 4",
                bytes / 1e9
            ))
            .with_limit(4)
            .advising("use larger {} or a smaller terrain", [Setting::Strides]));
        }
        Ok(())
    }
}

/// The rows of one row of chunks, and one more on each side for normals.
struct Band {
    grid: Grid,
    exaggeration: f64,
    first_row: u32,
    heights_m: Vec<f32>,
    mask: Vec<Mask>,
}

impl Band {
    fn advance(&mut self, filled: &mut Filled<'_>, top: u32, cells: u32) -> Result<()> {
        let width = self.grid.width as usize;
        let (first_row, end_row) = (top.saturating_sub(1), self.grid.height.min(top + cells + 2));
        let dropped = (first_row - self.first_row) as usize * width;
        self.heights_m.drain(..dropped);
        self.mask.drain(..dropped);
        let (kept, length) = (self.mask.len(), (end_row - first_row) as usize * width);
        self.heights_m.resize(length, 0.0);
        self.mask.resize(length, Mask::Data);
        self.first_row = first_row;
        filled.next_rows(&mut self.heights_m[kept..], &mut self.mask[kept..])
    }

    /// A chunk that overhangs the terrain keeps its count of vertices, and piles the spare ones
    /// on the edge.
    fn clamp(&self, column: u32, row: u32) -> [u32; 2] {
        [column.min(self.grid.width - 1), row.min(self.grid.height - 1)]
    }

    fn index(&self, [column, row]: [u32; 2]) -> usize {
        (row - self.first_row) as usize * self.grid.width as usize + column as usize
    }

    fn position(&self, column: u32, row: u32) -> DVec3 {
        let sample = self.clamp(column, row);
        let [x, z] = [0, 1].map(|axis| f64::from(sample[axis]) * self.grid.spacing_m[axis]);
        DVec3::new(x, f64::from(self.heights_m[self.index(sample)]) * self.exaggeration, z)
    }

    /// Normals come from the full-resolution terrain, so they agree across chunks and strides.
    fn vertices(&self, samples: &[[u32; 2]]) -> Vertices {
        let normal = |&[x, y]: &[u32; 2]| {
            let east = self.position(x + 1, y) - self.position(x.saturating_sub(1), y);
            let south = self.position(x, y + 1) - self.position(x, y.saturating_sub(1));
            south.cross(east).normalize_or(DVec3::Y).as_vec3().to_array()
        };
        let last = [self.grid.width - 1, self.grid.height - 1];
        Vertices {
            positions: samples
                .iter()
                .map(|&[x, y]| self.position(x, y).as_vec3().to_array())
                .collect(),
            normals: samples.iter().map(normal).collect(),
            uvs: samples
                .iter()
                .map(|sample| [0, 1].map(|axis| sample[axis] as f32 / last[axis] as f32))
                .collect(),
        }
    }

    /// Two triangles for each cell that has an area and touches no hole, split north-west to
    /// south-east and counter-clockwise from above.
    fn indices(&self, samples: &[[u32; 2]], side: usize) -> Vec<u16> {
        let is_drawn = |corners: &[usize; 4]| {
            let [north_west, _, _, south_east] = corners.map(|corner| samples[corner]);
            let has_area = north_west[0] != south_east[0] && north_west[1] != south_east[1];
            has_area
                && corners
                    .iter()
                    .all(|&corner| self.mask[self.index(samples[corner])] != Mask::Hole)
        };
        let cells = (0..side - 1).flat_map(|row| row * side..(row + 1) * side - 1);
        let cells =
            cells.map(|first| [first, first + 1, first + side, first + side + 1]).filter(is_drawn);
        cells
            .flat_map(|[nw, ne, sw, se]| [nw, sw, se, nw, se, ne].map(|corner| corner as u16))
            .collect()
    }
}

struct Builder<'a> {
    glb: Glb,
    layout: &'a ChunkLayout,
    /// The accessor that all complete meshes of a stride share.
    shared_indices: HashMap<u32, usize>,
    counts: MeshCounts,
}

impl Builder<'_> {
    fn add_chunk(&mut self, band: &Band, [x, y]: [u32; 2]) -> io::Result<()> {
        let cells = self.layout.cells;
        let name = format!("chunk_x{x}_y{y}");
        let mut levels = Vec::new();
        for (level, &stride) in self.layout.strides.iter().enumerate() {
            let along = |chunk: u32| (chunk * cells..=(chunk + 1) * cells).step_by(stride as usize);
            let samples: Vec<_> = along(y)
                .flat_map(|row| along(x).map(move |column| band.clamp(column, row)))
                .collect();
            let side = (cells / stride + 1) as usize;
            let indices = band.indices(&samples, side);
            if indices.is_empty() {
                continue;
            }
            let is_complete = indices.len() == 6 * (side - 1).pow(2);
            let shared = self.shared_indices.get(&stride).filter(|_| is_complete).copied();
            let accessor = shared.map_or_else(|| self.glb.add_indices(&indices), Ok)?;
            self.shared_indices.extend(is_complete.then_some((stride, accessor)));
            let extras = json!({"chunk": [x, y], "stride": stride});
            levels.push(self.glb.add_mesh(
                &format!("{name}_LOD{level}"),
                &band.vertices(&samples),
                [accessor, Glb::PLAIN],
                extras,
            )?);
        }
        if !levels.is_empty() {
            let group = self.glb.add_group(&name, &levels, json!({"chunk": [x, y]}));
            self.glb.add_root(group);
            self.counts.chunks += 1;
            self.counts.meshes += levels.len();
        }
        Ok(())
    }
}

/// Writes a `.glb` file with one mesh for each chunk and stride.
pub fn write_meshes(
    source: &mut dyn RowSource,
    target: &Path,
    layout: &ChunkLayout,
    voids: Voids,
    exaggeration: f64,
) -> Result<MeshCounts> {
    let failed = |cause| cannot_write(target, cause);
    let grid = source.grid().clone();
    layout.check_file_size(&grid)?;
    let [across, down] = [grid.width, grid.height].map(|side| (side - 1).div_ceil(layout.cells));
    write_whole(target, |file| {
        let glb = Glb::beside(target).map_err(failed)?;
        let mut builder =
            Builder { glb, layout, shared_indices: HashMap::new(), counts: MeshCounts::default() };
        let mut filled = Filled::new(source, voids)?;
        let mut band =
            Band { grid, exaggeration, first_row: 0, heights_m: Vec::new(), mask: Vec::new() };
        for y in 0..down {
            band.advance(&mut filled, y * layout.cells, layout.cells)?;
            (0..across).try_for_each(|x| builder.add_chunk(&band, [x, y])).map_err(failed)?;
        }
        if builder.counts.meshes == 0 {
            return Err(all_holes(target));
        }
        builder.glb.finish(file).map_err(failed)?;
        Ok(MeshCounts { filled: filled.count, ..builder.counts })
    })
}
