//! The whole terrain in memory, since the top nodes span it.

use glam::DVec3;

use super::options::HlodOptions;
use crate::Result;
use crate::bake::voids::Filled;
use crate::terrain::grid::{Grid, Mask, RowSource};

pub struct Field {
    pub grid: Grid,
    pub heights_m: Vec<f32>,
    pub mask: Vec<Mask>,
}

impl Field {
    pub fn read(source: &mut dyn RowSource, options: &HlodOptions) -> Result<Self> {
        let grid = source.grid().clone();
        let (width, count) = (grid.width as usize, grid.width as usize * grid.height as usize);
        let (mut heights_m, mut mask) = (vec![0.0; count], vec![Mask::Data; count]);
        let mut filled = Filled::new(source, options.voids)?;
        for (heights_m, mask) in heights_m.chunks_mut(256 * width).zip(mask.chunks_mut(256 * width))
        {
            filled.next_rows(heights_m, mask)?;
        }
        heights_m.iter_mut().for_each(|it| *it = (f64::from(*it) * options.exaggeration) as f32);
        Ok(Self { grid, heights_m, mask })
    }

    pub fn last(&self) -> [u32; 2] {
        [self.grid.width - 1, self.grid.height - 1]
    }

    pub fn index(&self, [column, row]: [u32; 2]) -> usize {
        row as usize * self.grid.width as usize + column as usize
    }

    pub fn position(&self, sample: [u32; 2]) -> DVec3 {
        let [x, z] = [0, 1].map(|axis| f64::from(sample[axis]) * self.grid.spacing_m[axis]);
        DVec3::new(x, self.heights_m[self.index(sample)].into(), z)
    }

    /// From the samples `stride` away on each side.
    pub fn normal(&self, [x, y]: [u32; 2], stride: u32) -> DVec3 {
        let [right, bottom] = self.last();
        let east = self.position([right.min(x + stride), y])
            - self.position([x.saturating_sub(stride), y]);
        let south = self.position([x, bottom.min(y + stride)])
            - self.position([x, y.saturating_sub(stride)]);
        south.cross(east).normalize_or(DVec3::Y)
    }
}
