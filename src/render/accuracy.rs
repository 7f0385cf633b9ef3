//! The true pixel error of a mesh, measured against the source heights.

use std::sync::Arc;

use glam::{DVec2, DVec3, Vec3Swizzles};
use rayon::prelude::*;

use super::{ErrorSpread, Mesh};
use crate::Result;
use crate::geom::{Aabb, Address, Frustum};
use crate::terrain::Terrain;
use crate::terrain::tile::Tile;

/// In samples. Vertices lie on multiples of 1/1024, so this only absorbs rounding.
const TOLERANCE: f64 = 1e-6;

/// Where the error is seen from.
#[derive(Clone, Copy)]
pub struct ErrorMeter {
    pub eye: DVec3,
    pub focal_px: f64,
    /// Points outside it do not count.
    pub frustum: Option<Frustum>,
}

impl ErrorMeter {
    /// The worst error over the source samples that the mesh covers and its triangles' centroids.
    pub fn worst_error_px(&self, terrain: &Terrain, mesh: &Mesh) -> Result<f64> {
        Ok(self.measure::<false>(terrain, mesh)?.worst_px())
    }

    /// That, and the errors of those samples, each counted once. This is the slower.
    pub fn spread(&self, terrain: &Terrain, mesh: &Mesh) -> Result<ErrorSpread> {
        self.measure::<true>(terrain, mesh)
    }

    /// Without `ALL`, only the points that set a new record are added.
    fn measure<const ALL: bool>(&self, terrain: &Terrain, mesh: &Mesh) -> Result<ErrorSpread> {
        let corners = |triangle: &[u32; 3]| {
            triangle.map(|index| {
                let vertex = DVec3::from(mesh.vertices[index as usize]);
                let plan = terrain.samples_at(vertex.xz());
                DVec3::new(plan.x, vertex.y / terrain.exaggeration(), plan.y)
            })
        };
        // The triangles of one tile come together, so that it is decoded once.
        let (mut triangles, range_m) = (mesh.triangles.clone(), terrain.bounded_range_m(self.eye));
        triangles.retain(|triangle| {
            let [a, b, c] = triangle.map(|index| DVec3::from(mesh.vertices[index as usize]));
            Aabb { min: a.min(b).min(c), max: a.max(b).max(c) }.gap(self.eye).length() <= range_m
        });
        let coarsest = coarsest_level(terrain, range_m);
        triangles.par_sort_by_cached_key(|triangle| {
            let (corners, tile_log2) = (corners(triangle), terrain.layout().tile_log2);
            let level = measured_level(corners).min(coarsest);
            (level, [corners[0].z, corners[0].x].map(|at| at as u32 >> (level + tile_log2)))
        });
        let start = || Probe::<ALL> {
            meter: self,
            terrain,
            range_m,
            coarsest,
            level: 0,
            tile: None,
            spread: ErrorSpread::default(),
        };
        let probed = (triangles.par_iter().with_min_len(1 << 12))
            .try_fold(start, |mut probe, it| probe.triangle(corners(it)).map(|()| probe));
        let spreads = probed.map(|probe: Result<Probe<'_, ALL>>| Ok(probe?.spread));
        spreads.try_reduce(ErrorSpread::default, |mut all, part| {
            all.merge(&part);
            Ok(all)
        })
    }
}

/// Every sample of the source is measured, but not all of its detail, nor all of an endless world
/// that has more than 2^14 within range along a line.
fn coarsest_level(terrain: &Terrain, range_m: f64) -> u32 {
    let cells = range_m / DVec2::from(terrain.spacing_m()).min_element();
    let skipped = if cells.is_finite() { (cells as u64 >> 13).max(1).ilog2() } else { 0 };
    terrain.description().detail + skipped
}

/// The level of which a triangle covers 8 to 32 samples.
fn measured_level([a, b, c]: [DVec3; 3]) -> u32 {
    let cells = (b - a).xz().perp_dot((c - a).xz()).abs() as u64;
    (cells / 16).max(1).ilog2() / 2
}

/// Its points are in columns, stored metres and rows of one level.
struct Probe<'a, const ALL: bool> {
    meter: &'a ErrorMeter,
    terrain: &'a Terrain,
    /// Farther points do not count.
    range_m: f64,
    coarsest: u32,
    level: u32,
    /// The tile that was read last.
    tile: Option<Arc<Tile>>,
    spread: ErrorSpread,
}

impl<const ALL: bool> Probe<'_, ALL> {
    fn triangle(&mut self, corners: [DVec3; 3]) -> Result<()> {
        self.level = measured_level(corners).min(self.coarsest);
        self.tile.take_if(|tile| tile.address.level != self.level);
        let corners = corners.map(|it| (it / f64::from(1 << self.level)).with_y(it.y));
        let plan @ [a, b, c] = [corners[0].xz(), corners[1].xz(), corners[2].xz()];
        let area = (b - a).perp_dot(c - a);
        if area.abs() < TOLERANCE {
            return Ok(());
        }
        if self.level == 0 {
            let centroid = (corners[0] + corners[1] + corners[2]) / 3.0;
            let source_m = self.surface_m(centroid.xz())?;
            self.compare(centroid.with_y(source_m), centroid.y, false);
        }

        let (rise_b, rise_c) = (corners[1].y - corners[0].y, corners[2].y - corners[0].y);
        let gradient = ((b - a).perp() * rise_c - (c - a).perp() * rise_b) / area;
        let lines =
            |from: f64, to: f64| [(from + (1.0 - TOLERANCE)) as u32, (to + TOLERANCE) as u32];
        let bottom = a.y.max(b.y).max(c.y);
        let [north, south] = lines(a.y.min(b.y).min(c.y), bottom);
        for row in north..=south {
            let [west, east] = row_span(plan, row.into());
            let start_m = corners[0].y + gradient.dot(DVec2::new(0.0, row.into()) - a);
            // A sample on a southern or an eastern edge counts in the triangle beyond it.
            let counted_below =
                if f64::from(row) < bottom - TOLERANCE { east - TOLERANCE } else { 0.0 };
            self.row(row, lines(west, east), counted_below, |column| {
                start_m + gradient.x * column
            })?;
        }
        Ok(())
    }

    /// Compares a row's samples from the first column to the last with what is drawn there.
    fn row(
        &mut self,
        row: u32,
        [mut column, last]: [u32; 2],
        counted_below: f64,
        drawn_m: impl Fn(f64) -> f64,
    ) -> Result<()> {
        while column <= last {
            let [x, y] = self.fetch([column, row])?;
            let Some(tile) = self.tile.take() else { break };
            let heights_m = &tile.samples.heights_m;
            let run_m =
                &heights_m.row(y)[x..(heights_m.width - 1).min(x + (last - column) as usize + 1)];
            for (at, &source_m) in (column..).zip(run_m) {
                self.compare(
                    DVec3::new(at.into(), source_m.into(), row.into()),
                    drawn_m(at.into()),
                    f64::from(at) < counted_below,
                );
            }
            column += run_m.len() as u32;
            self.tile = Some(tile);
        }
        Ok(())
    }

    #[inline]
    fn compare(&mut self, source: DVec3, drawn_m: f64, is_counted: bool) {
        let plan_m = self.terrain.place_m(source.xz() * f64::from(1 << self.level));
        let error_m = (drawn_m - source.y) * self.terrain.exaggeration();
        let source = DVec3::new(plan_m.x, source.y * self.terrain.exaggeration(), plan_m.y);
        let squared_m2 = source.distance_squared(self.meter.eye);
        let squared_px_m = (error_m * self.meter.focal_px).powi(2);
        if (ALL && is_counted || squared_px_m > self.spread.worst_squared_px() * squared_m2)
            && squared_m2 <= self.range_m * self.range_m
            && self.meter.frustum.is_none_or(|frustum| frustum.contains(source))
        {
            self.spread.add_squared(squared_px_m / squared_m2, is_counted);
        }
    }

    fn surface_m(&mut self, point: DVec2) -> Result<f64> {
        let ([x, y], within) =
            (self.fetch(point.as_uvec2().into())?, point - point.as_uvec2().as_dvec2());
        let (middle, long, short) = if within.x > within.y {
            ([x + 1, y], within.x, within.y)
        } else {
            ([x, y + 1], within.y, within.x)
        };
        // The tile's rim holds the far corners of a cell at its edge.
        let height_m =
            |at| self.tile.as_ref().map_or(f64::NAN, |tile| tile.samples.heights_m[at].into());
        let (first_m, middle_m) = (height_m([x, y]), height_m(middle));
        Ok(first_m + (middle_m - first_m) * long + (height_m([x + 1, y + 1]) - middle_m) * short)
    }

    /// Makes `tile` one that holds a sample, and returns the sample's place in its planes.
    #[inline]
    fn fetch(&mut self, [column, row]: [u32; 2]) -> Result<[usize; 2]> {
        let tile_log2 = self.terrain.layout().tile_log2;
        let place = |tile: Address| {
            [column.wrapping_sub(tile.x << tile_log2), row.wrapping_sub(tile.y << tile_log2)]
        };
        let held = self.tile.as_ref().map(|tile| place(tile.address));
        let [x, y] = match held.filter(|&[x, y]| x.max(y) <= 1 << tile_log2) {
            Some(place) => place,
            None => {
                let last = self.terrain.layout().cells(self.level);
                let [x, y] =
                    [column.min(last[0] - 1) >> tile_log2, row.min(last[1] - 1) >> tile_log2];
                place(self.tile.insert(self.terrain.tile(Address::new(self.level, x, y))?).address)
            }
        };
        Ok([x.min(1 << tile_log2) as usize + 1, y.min(1 << tile_log2) as usize + 1])
    }
}

/// Where a row enters and leaves a triangle that reaches it.
fn row_span(corners: [DVec2; 3], row: f64) -> [f64; 2] {
    let (mut west, mut east) = (f64::INFINITY, 0.0_f64);
    let [a, b, c] = corners;
    for (from, to) in [(a, b), (b, c), (c, a)] {
        let share = (row - from.y) / (to.y - from.y);
        if (to.y - from.y).abs() > TOLERANCE && (-TOLERANCE..=1.0 + TOLERANCE).contains(&share) {
            let x = from.x + (to.x - from.x) * share.clamp(0.0, 1.0);
            (west, east) = (west.min(x), east.max(x));
        }
    }
    [west, east]
}

#[cfg(test)]
mod tests {
    use super::*;

    /// One flat patch of 8 x 8 cells, each four samples wide, over ground with one spike.
    fn error_px(spike: [u32; 2], frustum: Option<Frustum>) -> f64 {
        let mut heights_m = vec![0.0; 33 * 33];
        heights_m[(spike[1] * 33 + spike[0]) as usize] = 2.0;
        let terrain = Terrain::from_heights([33; 2], [1.0, 3.0], heights_m).unwrap();
        let vertices = (0..81).map(|i| [f64::from(i % 9 * 4), 0.0, f64::from(i / 9 * 12)]);
        let mesh = Mesh::of_patches(vertices.collect(), 8);
        let eye = DVec3::new(spike[0].into(), 102.0, f64::from(spike[1] * 3));
        ErrorMeter { eye, focal_px: 500.0, frustum }.worst_error_px(&terrain, &mesh).unwrap()
    }

    #[test]
    fn a_spike_between_vertices_is_measured_wherever_it_stands() {
        for spike in [[0, 0], [5, 7], [6, 6], [32, 9], [13, 32], [32, 32]] {
            assert!((error_px(spike, None) - 10.0).abs() < 1e-9, "{spike:?}");
        }
    }

    #[test]
    fn a_spike_outside_the_frustum_does_not_count() {
        let camera = crate::Camera::look_at([20.0, 5.0, 50.0], [30.0, 0.0, 50.0], 60.0).unwrap();
        assert_eq!(error_px([5, 7], Some(camera.frustum([100; 2], 0.0))), 0.0);
    }
}
