//! Counts the components of a landscape that a camera's frustum keeps.

use glam::DVec3;

use crate::{Error, Result};

/// The inward normals of the planes through the eye. There is no far plane.
pub struct Frustum {
    eye: DVec3,
    normals: [DVec3; 5],
}

impl Frustum {
    pub fn new(eye: [f64; 3], look_at: [f64; 3], fov_deg: f64, image: [u32; 2]) -> Result<Self> {
        let eye = DVec3::from(eye);
        let forward = (DVec3::from(look_at) - eye).try_normalize();
        let forward = forward.ok_or_else(|| Error::setting("--eye and --look-at must differ"))?;
        let right = forward.cross(DVec3::Y).normalize_or(DVec3::X);
        let up = right.cross(forward);
        let tall = forward * (fov_deg.to_radians() / 2.0).tan();
        let wide = tall * f64::from(image[0]) / f64::from(image[1]);
        Ok(Self { eye, normals: [forward, wide + right, wide - right, tall + up, tall - up] })
    }

    fn keeps(&self, min: DVec3, max: DVec3) -> bool {
        let farthest_along = |normal: DVec3| DVec3::select(normal.cmpge(DVec3::ZERO), max, min);
        self.normals.iter().all(|&normal| normal.dot(farthest_along(normal) - self.eye) >= 0.0)
    }
}

/// The height ranges of components that are stretched over a terrain.
pub struct ComponentBoxes {
    components: [u32; 2],
    samples: [u32; 2],
    ranges_m: Vec<[f32; 2]>,
}

impl ComponentBoxes {
    pub fn new(components: [u32; 2], samples: [u32; 2]) -> Self {
        let empty = [f32::INFINITY, f32::NEG_INFINITY];
        Self {
            components,
            samples,
            ranges_m: vec![empty; (components[0] * components[1]) as usize],
        }
    }

    /// Puts every component at height zero.
    pub fn flatten(&mut self) {
        self.ranges_m.fill([0.0; 2]);
    }

    /// The samples under a component along one axis, those on both its edges included.
    fn span(&self, axis: usize, component: u32) -> std::ops::RangeInclusive<usize> {
        let (cells, count) = (self.samples[axis] - 1, self.components[axis]);
        (component * cells / count) as usize..=((component + 1) * cells).div_ceil(count) as usize
    }

    pub fn add_strip(&mut self, first_row: u32, heights_m: &[f32]) {
        for (row, heights_m) in
            (first_row as usize..).zip(heights_m.chunks(self.samples[0] as usize))
        {
            let crossed: Vec<_> =
                (0..self.components[1]).filter(|&z| self.span(1, z).contains(&row)).collect();
            for (x, z) in (0..self.components[0]).flat_map(|x| crossed.iter().map(move |&z| (x, z)))
            {
                let under = &heights_m[self.span(0, x)];
                let range_m = &mut self.ranges_m[(z * self.components[0] + x) as usize];
                *range_m = under.iter().fold(*range_m, |[low, high], &h| [low.min(h), high.max(h)]);
            }
        }
    }

    pub fn count_visible(&self, frustum: &Frustum, spacing_m: [f64; 2], exaggeration: f64) -> u32 {
        let side_m = |axis: usize| {
            spacing_m[axis] * f64::from(self.samples[axis] - 1) / f64::from(self.components[axis])
        };
        let scale = DVec3::new(side_m(0), exaggeration, side_m(1));
        let is_visible = |&(index, &[low_m, high_m]): &(u32, &[f32; 2])| {
            let (x, z) =
                (f64::from(index % self.components[0]), f64::from(index / self.components[0]));
            let (min, max) =
                (DVec3::new(x, low_m.into(), z), DVec3::new(x + 1.0, high_m.into(), z + 1.0));
            low_m <= high_m && frustum.keeps(min * scale, max * scale)
        };
        (0..).zip(&self.ranges_m).filter(is_visible).count() as u32
    }
}
