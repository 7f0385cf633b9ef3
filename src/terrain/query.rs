//! Heights and normals of the source surface, whatever is being drawn.

use glam::{DVec2, DVec3};
use rayon::prelude::*;

use super::Terrain;
use super::tile::{MASK_DATA, Samples};
use crate::geom::{Address, Array2, Rect};
use crate::{Error, Result};

/// Fewer points than this are cheaper to invent one by one than their tile is.
const FEW_POINTS: usize = 64;
/// A place that is meant to lie on the edge may round to just beyond it.
const EDGE_SLACK_CELLS: f64 = 1e-6;
const MAX_FIELD_SAMPLES: u64 = 1 << 28;
const STRIP_SAMPLES: u64 = 1 << 20;

/// The surface over one point of the map.
pub struct Ground {
    pub height_m: f64,
    slope: DVec2,
    pub in_hole: bool,
}

impl Ground {
    pub fn normal(&self) -> DVec3 {
        DVec3::new(-self.slope.x, 1.0, -self.slope.y).normalize()
    }

    fn height(self) -> Option<f64> {
        (!self.in_hole).then_some(self.height_m)
    }
}

impl Terrain {
    /// The height of the surface at world position `x`, `z`; `None` off the terrain or in a hole.
    /// Like all queries it may wait for a tile to be read, and fails if that fails.
    pub fn height_at(&self, x: f64, z: f64) -> Result<Option<f64>> {
        Ok(self.ground(x, z)?.and_then(Ground::height))
    }

    /// The unit normal of the source triangle at `x`, `z`; `None` off the terrain or in a hole.
    pub fn normal_at(&self, x: f64, z: f64) -> Result<Option<[f64; 3]>> {
        Ok(self.ground(x, z)?.filter(|ground| !ground.in_hole).map(|ground| ground.normal().into()))
    }

    /// [`height_at`](Self::height_at) for many points of `[x, z]`, on all cores. Each tile is read once,
    /// however they are scattered.
    pub fn heights_at(&self, points: &[[f64; 2]]) -> Result<Vec<Option<f64>>> {
        let shift = self.layout().tile_log2;
        let keyed = |(index, &point): (usize, &[f64; 2])| {
            self.cell_at(point.into()).map(|([x, y], _)| ([y >> shift, x >> shift], index))
        };
        let mut order: Vec<_> = points.par_iter().enumerate().filter_map(keyed).collect();
        order.par_sort_unstable_by_key(|it| it.0);
        let of_tile = |group: &[([u32; 2], usize)]| {
            let [y, x] = group[0].0;
            let is_few = group.len() < FEW_POINTS && self.description().is_invented();
            let tile = (!is_few).then(|| self.tile(Address::new(0, x, y))).transpose()?;
            let height_m =
                |&(_, index): &(_, usize)| match (&tile, self.cell_at(points[index].into())) {
                    (Some(tile), Some((cell, within))) => {
                        Ok(self.ground_in(&tile.samples, self.place_in_tile(cell), within).height())
                    }
                    _ => self.height_at(points[index][0], points[index][1]),
                };
            group.iter().map(height_m).collect::<Result<Vec<_>>>()
        };
        let found: Vec<_> =
            order.par_chunk_by(|a, b| a.0 == b.0).map(of_tile).collect::<Result<_>>()?;
        let mut heights_m = vec![None; points.len()];
        order
            .iter()
            .zip(found.into_iter().flatten())
            .for_each(|(it, found)| heights_m[it.1] = found);
        Ok(heights_m)
    }

    /// The heights of a grid in world space, row by row from the north, for a physics engine. It starts at
    /// `corner_m`, an `[x, z]`. They are exaggerated, and NaN where there is no ground.
    pub fn heightfield(
        &self,
        corner_m: [f64; 2],
        spacing_m: [f64; 2],
        [columns, rows]: [u32; 2],
    ) -> Result<Vec<f32>> {
        let count = u64::from(columns) * u64::from(rows);
        if count > MAX_FIELD_SAMPLES || !corner_m.iter().chain(&spacing_m).all(|it| it.is_finite())
        {
            let rule =
                "a heightfield needs a finite corner and spacing, and has at most 2^28 samples";
            return Err(Error::setting(rule).with_limit(MAX_FIELD_SAMPLES as f64));
        }
        let point = |index: u64| {
            let place = [index % u64::from(columns), index / u64::from(columns)];
            [0, 1].map(|axis| corner_m[axis] + spacing_m[axis] * place[axis] as f64)
        };
        let mut heights_m = Vec::with_capacity(count as usize);
        for first in (0..count).step_by(STRIP_SAMPLES as usize) {
            let points: Vec<_> = (first..count.min(first + STRIP_SAMPLES)).map(point).collect();
            heights_m.extend(
                self.heights_at(&points)?.into_iter().map(|it| it.map_or(f32::NAN, |it| it as f32)),
            );
        }
        Ok(heights_m)
    }

    /// The height of the nearest point of the terrain, holes filled.
    pub(crate) fn nearest_height_m(&self, x: f64, z: f64) -> Result<f64> {
        let [[west, lowest_m, north], [east, _, south]] = self.bounds_m();
        let ground = self.ground(x.clamp(west, east), z.clamp(north, south))?;
        Ok(ground.map_or(lowest_m, |ground| ground.height_m))
    }

    /// The cell of level 0 that holds a place, and how far across it that lies.
    pub(super) fn cell_at(&self, place_m: DVec2) -> Option<([u32; 2], DVec2)> {
        let layout = self.layout();
        let given = self.samples_at(place_m);
        let point = given.max(DVec2::ZERO).min(layout.last.map(f64::from).into());
        if !given.abs_diff_eq(point, EDGE_SLACK_CELLS) {
            return None;
        }
        let cell = [0, 1].map(|axis| (point[axis] as u32).min(layout.last[axis] - 1));
        Some((cell, point - DVec2::from(cell.map(f64::from))))
    }

    fn ground(&self, x: f64, z: f64) -> Result<Option<Ground>> {
        let Some((cell, within)) = self.cell_at(DVec2::new(x, z)) else { return Ok(None) };
        let [tile_x, tile_y] = cell.map(|line| line >> self.layout().tile_log2);
        let address = Address::new(0, tile_x, tile_y);
        let tile = match self.held_tile(address) {
            Some(tile) => tile,
            None => {
                match self.source().few_samples(Rect::point(cell.map(|it| it as i32)).corners()) {
                    Some(corners) => return Ok(Some(self.ground_in(&corners?, [0; 2], within))),
                    None => self.tile(address)?,
                }
            }
        };
        Ok(Some(self.ground_in(&tile.samples, self.place_in_tile(cell), within)))
    }

    pub(super) fn place_in_tile(&self, cell: [u32; 2]) -> [usize; 2] {
        cell.map(|line| (line % self.layout().tile_cells()) as usize + 1)
    }

    /// Cells split along their north-west to south-east diagonal.
    pub(super) fn ground_in(&self, samples: &Samples, [x, y]: [usize; 2], within: DVec2) -> Ground {
        let corners = |plane: &Array2<f32>| {
            [[x, y], [x + 1, y], [x, y + 1], [x + 1, y + 1]].map(|at| f64::from(plane[at]))
        };
        let [nw, ne, sw, se] = corners(&samples.heights_m).map(|h| h * self.exaggeration());
        let rise =
            DVec2::from(if within.x > within.y { [ne - nw, se - ne] } else { [se - sw, sw - nw] });
        let slope = rise / self.cell_m();
        let in_hole = samples.mask.as_ref().map(corners).is_some_and(|[nw, ne, sw, se]| {
            let (north, south) = (nw + (ne - nw) * within.x, sw + (se - sw) * within.x);
            north + (south - north) * within.y < f64::from(MASK_DATA) / 2.0
        });
        Ground { height_m: nw + rise.dot(within), slope, in_hole }
    }
}
