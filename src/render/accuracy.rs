//! The true pixel error of a mesh, measured against the source heights.

use std::sync::Arc;

use glam::{DVec2, DVec3};
use rayon::prelude::*;

use super::Mesh;
use crate::Result;
use crate::geom::{Address, Frustum};
use crate::terrain::Terrain;
use crate::terrain::tile::Tile;

/// In samples. Vertices lie on multiples of 1/1024, so this only absorbs rounding.
const TOLERANCE: f64 = 1e-6;

/// Where the error is seen from.
#[derive(Clone, Copy)]
pub struct Gauge {
    pub eye: DVec3,
    pub focal_px: f64,
    /// Points outside it do not count.
    pub frustum: Option<Frustum>,
}

impl Gauge {
    /// The worst error over the source samples that the mesh covers and its triangles' centroids.
    pub fn worst_error_px(&self, terrain: &Terrain, mesh: &Mesh) -> Result<f64> {
        let patches = mesh.vertices.par_chunks(mesh.patch_vertices);
        let start = || Probe { gauge: self, terrain, tile: None, worst_ratio: 0.0 };
        let probed = patches.try_fold(start, |mut probe, patch| {
            mesh.triangles(patch)
                .try_for_each(|corners| probe.triangle(corners.map(DVec3::from)))?;
            Ok(probe)
        });
        let ratios = probed.map(|probe: Result<Probe<'_>>| Ok(probe?.worst_ratio));
        Ok(ratios.try_reduce(|| 0.0, |a, b| Ok(a.max(b)))?.sqrt() * self.focal_px)
    }
}

struct Probe<'a> {
    gauge: &'a Gauge,
    terrain: &'a Terrain,
    /// The tile that was read last.
    tile: Option<Arc<Tile>>,
    /// The square of error over distance.
    worst_ratio: f64,
}

impl Probe<'_> {
    fn triangle(&mut self, corners: [DVec3; 3]) -> Result<()> {
        let spacing_m = DVec2::from(self.terrain.spacing_m());
        let plan @ [a, b, c] = corners.map(|corner| DVec2::new(corner.x, corner.z) / spacing_m);
        let area = (b - a).perp_dot(c - a);
        if area.abs() < TOLERANCE {
            return Ok(());
        }
        let centroid = (a + b + c) / 3.0;
        let source_m = self.surface_m(centroid)?;
        self.compare(centroid, (corners[0].y + corners[1].y + corners[2].y) / 3.0, source_m);

        let (rise_b, rise_c) = (corners[1].y - corners[0].y, corners[2].y - corners[0].y);
        let gradient = ((b - a).perp() * rise_c - (c - a).perp() * rise_b) / area;
        let (north, south) = (a.y.min(b.y).min(c.y), a.y.max(b.y).max(c.y));
        for row in (north - TOLERANCE).ceil() as u32..=(south + TOLERANCE) as u32 {
            let [west, east] = row_span(plan, row.into());
            for column in (west - TOLERANCE).ceil() as u32..=(east + TOLERANCE) as u32 {
                let point = DVec2::new(column.into(), row.into());
                let source_m = self.sample_m([column, row])?;
                self.compare(point, corners[0].y + gradient.dot(point - a), source_m);
            }
        }
        Ok(())
    }

    fn compare(&mut self, point: DVec2, drawn_m: f64, source_m: f64) {
        let plan_m = point * DVec2::from(self.terrain.spacing_m());
        let source = DVec3::new(plan_m.x, source_m, plan_m.y);
        let ratio = (drawn_m - source_m).powi(2) / source.distance_squared(self.gauge.eye);
        if ratio > self.worst_ratio
            && self.gauge.frustum.is_none_or(|frustum| frustum.contains(source))
        {
            self.worst_ratio = ratio;
        }
    }

    fn surface_m(&mut self, point: DVec2) -> Result<f64> {
        let ([x, y], within) =
            ([point.x as u32, point.y as u32], point - point.as_uvec2().as_dvec2());
        let (middle, long, short) = if within.x > within.y {
            ([x + 1, y], within.x, within.y)
        } else {
            ([x, y + 1], within.y, within.x)
        };
        let (first_m, middle_m) = (self.sample_m([x, y])?, self.sample_m(middle)?);
        Ok(first_m
            + (middle_m - first_m) * long
            + (self.sample_m([x + 1, y + 1])? - middle_m) * short)
    }

    #[inline]
    fn sample_m(&mut self, sample: [u32; 2]) -> Result<f64> {
        let layout = self.terrain.layout();
        let within = |tile: &Tile| {
            let first = [tile.address.x, tile.address.y].map(|line| line << layout.tile_log2);
            let local = [0, 1].map(|axis| sample[axis].wrapping_sub(first[axis]));
            local
                .iter()
                .all(|&line| line <= layout.tile_cells())
                .then(|| f64::from(tile.samples.heights_m[local.map(|line| line as usize + 1)]))
        };
        let mut height_m = self.tile.as_deref().and_then(within);
        if height_m.is_none() {
            let [x, y] =
                [0, 1].map(|axis| sample[axis].min(layout.last[axis] - 1) >> layout.tile_log2);
            height_m = within(self.tile.insert(self.terrain.tile(Address::new(0, x, y))?));
        }
        Ok(height_m.unwrap_or(f64::NAN) * self.terrain.exaggeration())
    }
}

/// Where a row enters and leaves a triangle that reaches it.
fn row_span(corners: [DVec2; 3], row: f64) -> [f64; 2] {
    let (mut west, mut east) = (f64::INFINITY, 0.0_f64);
    for (from, to) in [0, 1, 2].map(|i| (corners[i], corners[(i + 1) % 3])) {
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
        let mut mesh = Mesh::empty(8);
        mesh.vertices.extend((0..81).map(|i| [f64::from(i % 9 * 4), 0.0, f64::from(i / 9 * 12)]));
        let eye = DVec3::new(spike[0].into(), 102.0, f64::from(spike[1] * 3));
        Gauge { eye, focal_px: 500.0, frustum }.worst_error_px(&terrain, &mesh).unwrap()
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
