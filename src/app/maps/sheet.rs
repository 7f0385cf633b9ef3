//! A map's pixels, and the terrain under them.

use glam::{DVec2, DVec3, UVec2};

use crate::terrain::grid::Grid;
use crate::{Camera, Error, Result, Terrain};

const MAX_SIDE_PX: f64 = (1 << 20) as f64;
const MAX_PIXELS: f64 = (1_u64 << 36) as f64;
/// The outer pixels' middles would lie on the mesh's very edge, so they are drawn this far inside it.
const INSET_PX: f64 = 0.03;

/// It covers the terrain's cells, to half a sample beyond the outer ones.
pub struct Sheet<'a> {
    pub terrain: &'a Terrain,
    pub size_px: [u32; 2],
}

impl<'a> Sheet<'a> {
    pub fn new(
        terrain: &'a Terrain,
        size_px: Option<[u32; 2]>,
        pixel_m: Option<f64>,
    ) -> Result<Self> {
        if terrain.description().is_endless() {
            return Err(Error::setting(
                "an endless world has no map; `orogen generate` writes a window of it",
            ));
        }
        let samples = UVec2::from(terrain.size()).as_dvec2();
        let fitted = pixel_m
            .map(|it| (samples * DVec2::from(terrain.spacing_m()) / it).round().max(DVec2::ONE));
        let size = fitted.or(size_px.map(|it| UVec2::from(it).as_dvec2())).unwrap_or(samples);
        if size.max_element() > MAX_SIDE_PX || size.element_product() > MAX_PIXELS {
            return Err(Error::setting(format!(
                "a map of {} × {} pixels has a side over 2^20, or more than 2^36 in all; raise --resolution, or crop it with --bounds",
                size.x, size.y
            )));
        }
        Ok(Self { terrain, size_px: size.as_uvec2().into() })
    }

    fn samples_per_px(&self) -> DVec2 {
        UVec2::from(self.terrain.size()).as_dvec2() / UVec2::from(self.size_px).as_dvec2()
    }

    /// The ground under a pixel: its length from north to south, over its width.
    pub fn stretch(&self) -> f64 {
        let pixel_m = self.samples_per_px() * DVec2::from(self.terrain.spacing_m());
        pixel_m.y / pixel_m.x
    }

    /// The column or the row nearest to a pixel's middle.
    pub fn sample(&self, axis: usize, pixel: u32) -> i32 {
        ((f64::from(pixel) + 0.5) * self.samples_per_px()[axis]) as i32
    }

    /// The terrain's, with a pixel for a sample.
    pub fn grid(&self) -> Grid {
        let (mut grid, scale) = (self.terrain.description().grid.clone(), self.samples_per_px());
        [grid.width, grid.height] = self.size_px;
        let place = grid.georeference.get_or_insert_with(|| {
            crate::formats::write::geotiff::unplaced(self.terrain.spacing_m())
        });
        let step = DVec2::from(place.step);
        (place.origin, place.step) = (
            (DVec2::from(place.origin) + step * (scale - 1.0) / 2.0).into(),
            (step * scale).into(),
        );
        grid
    }

    /// It sees some of the pixels, from `first_px` on.
    pub fn camera(&self, first_px: [u32; 2], size_px: [u32; 2]) -> Result<Camera> {
        let [low, high] = self.terrain.bounds_m().map(DVec3::from);
        let (spacing_m, whole_px) =
            (DVec2::from(self.terrain.spacing_m()), UVec2::from(self.size_px).as_dvec2());
        let plan_m = |pixel: DVec2| {
            let inset = pixel + INSET_PX * (1.0 - 2.0 * pixel / whole_px);
            (inset * self.samples_per_px() - 0.5) * spacing_m
        };
        let first = UVec2::from(first_px).as_dvec2();
        let (from_m, to_m) = (plan_m(first), plan_m(first + UVec2::from(size_px).as_dvec2()));
        let (middle_m, half_m) = (from_m.midpoint(to_m), (to_m - from_m) / 2.0);
        // Objects and lines stand over the ground.
        let room_m =
            0.1 * half_m.max_element() + 0.3 * (high.y - low.y) + 10.0 * spacing_m.max_element();
        let eye = DVec3::new(middle_m.x, high.y + room_m, middle_m.y);
        Camera::heading(eye.into(), 0.0, -90.0, 60.0)?.with_orthographic(
            [-half_m.x, half_m.x, -half_m.y, half_m.y],
            0.0,
            high.y - low.y + 1.1 * room_m,
        )
    }
}
