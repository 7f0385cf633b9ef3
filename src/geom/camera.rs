//! A perspective camera with an `f64` position.

use glam::{DMat4, DVec3, DVec4};

use super::Frustum;
use crate::{Error, Result};

/// Positions beyond this many metres would overflow the squares of `f32` distances.
const MAX_COORDINATE_M: f64 = 1e15;

/// Where a view is seen from. Depth is reversed and has no far plane, unless
/// [`Camera::with_ordinary_depth`] says otherwise.
///
/// ```
/// let camera = orogen::Camera::look_at([500.0, 80.0, 0.0], [500.0, 80.0, -1.0], 60.0)?;
/// assert_eq!(camera.ray([640, 360], [320.0, 180.0]), [0.0, 0.0, -1.0]);
/// # Ok::<(), orogen::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Camera {
    pub(crate) eye: DVec3,
    pub(crate) right: DVec3,
    pub(crate) up: DVec3,
    pub(crate) forward: DVec3,
    fov_degrees: f64,
    pub(crate) near_m: f64,
    far_m: Option<f64>,
}

impl Camera {
    /// A camera at `eye` that looks at `target`, with y up and the given vertical field of view.
    /// Looking straight down, north is at the top of the image.
    pub fn look_at(eye: [f64; 3], target: [f64; 3], fov_degrees: f64) -> Result<Self> {
        if !eye.iter().chain(&target).all(|value| value.abs() <= MAX_COORDINATE_M) {
            return Err(Error::setting("the camera's coordinates must lie within 1e15 m"));
        }
        if !(1e-3..=179.0).contains(&fov_degrees) {
            return Err(Error::setting("the field of view must be 0.001 to 179 degrees"));
        }
        let eye = DVec3::from(eye);
        let forward = (DVec3::from(target) - eye)
            .try_normalize()
            .ok_or_else(|| Error::setting("the eye and the point that it looks at must differ"))?;
        let right = forward.cross(DVec3::Y).try_normalize().unwrap_or(DVec3::X);
        let up = right.cross(forward);
        Ok(Self { eye, right, up, forward, fov_degrees, near_m: 0.05, far_m: None })
    }

    /// The same camera, rolled so that `up` points toward the top of the image.
    pub fn with_up(self, up: [f64; 3]) -> Result<Self> {
        let right = self.forward.cross(up.into()).try_normalize();
        let right = right.ok_or_else(|| Error::setting("up must not lie along the view axis"))?;
        Ok(Self { right, up: right.cross(self.forward), ..self })
    }

    /// The same camera with depth that runs from 1 at `near_m` to 0 at infinity. By default the
    /// near plane is at 0.05 m.
    pub fn with_reversed_depth(self, near_m: f64) -> Result<Self> {
        Ok(Self { far_m: None, ..self.with_ordinary_depth(near_m, f64::MAX)? })
    }

    /// The same camera with depth that runs from 0 at `near_m` to 1 at `far_m`.
    pub fn with_ordinary_depth(self, near_m: f64, far_m: f64) -> Result<Self> {
        if !(near_m > 0.0 && far_m > near_m && far_m.is_finite()) {
            return Err(Error::setting("depth planes must satisfy 0 < near < far"));
        }
        Ok(Self { near_m, far_m: Some(far_m), ..self })
    }

    /// The eye's position in world space.
    pub fn eye(&self) -> [f64; 3] {
        self.eye.into()
    }

    /// The unit vector along the view axis.
    pub fn forward(&self) -> [f64; 3] {
        self.forward.into()
    }

    /// The vertical field of view.
    pub fn fov_degrees(&self) -> f64 {
        self.fov_degrees
    }

    /// The column-major matrix from world space *minus the eye* to Vulkan clip space. Geometry
    /// drawn with it meets the terrain's depth.
    pub fn clip_matrix(&self, size_px: [u32; 2]) -> [[f32; 4]; 4] {
        let [half_x, half_y] = self.half_tangents(size_px);
        let depth = match self.far_m {
            None => DVec4::new(0.0, 0.0, 0.0, self.near_m),
            Some(far_m) => self.forward.extend(-self.near_m) * far_m / (far_m - self.near_m),
        };
        let (x, y) = ((self.right / half_x).extend(0.0), (-self.up / half_y).extend(0.0));
        let rows = DMat4::from_cols(x, y, depth, self.forward.extend(0.0));
        rows.transpose().as_mat4().to_cols_array_2d()
    }

    /// The direction through a point of the image, given in pixels from its top left corner.
    /// Its length along the view axis is 1.
    pub fn ray(&self, size_px: [u32; 2], point_px: [f64; 2]) -> [f64; 3] {
        let focal_px = self.focal_px(size_px);
        let [x, y] =
            [0, 1].map(|axis| (point_px[axis] - f64::from(size_px[axis]) / 2.0) / focal_px);
        (self.forward + self.right * x - self.up * y).into()
    }

    /// Distance along the view axis for a value of the depth buffer.
    pub(crate) fn view_distance_m(&self, depth: f32) -> f32 {
        let depth = f64::from(depth);
        match self.far_m {
            None => (self.near_m / depth) as f32,
            Some(_) if depth >= 1.0 => f32::INFINITY,
            Some(far_m) => (self.near_m * far_m / (far_m - depth * (far_m - self.near_m))) as f32,
        }
    }

    pub(crate) fn focal_px(&self, size_px: [u32; 2]) -> f64 {
        f64::from(size_px[1]) / 2.0 / self.half_tangents(size_px)[1]
    }

    /// The view's frustum, wider by `margin_px` on each side.
    pub(crate) fn frustum(&self, size_px: [u32; 2], margin_px: f64) -> Frustum {
        let margin = margin_px / self.focal_px(size_px);
        let [x, y] = self.half_tangents(size_px).map(|tangent| self.forward * (tangent + margin));
        let normals = [x + self.right, x - self.right, y + self.up, y - self.up];
        Frustum { eye: self.eye, normals: normals.map(DVec3::normalize) }
    }

    pub(crate) fn reversed_depth(&self) -> bool {
        self.far_m.is_none()
    }

    /// Tangents of half the horizontal and half the vertical field of view.
    pub(crate) fn half_tangents(&self, size_px: [u32; 2]) -> [f64; 2] {
        let vertical = (self.fov_degrees.to_radians() / 2.0).tan();
        [vertical * f64::from(size_px[0]) / f64::from(size_px[1]), vertical]
    }
}

#[cfg(test)]
mod tests {
    use glam::{Mat4, Vec3};

    use super::*;

    #[test]
    fn a_pixels_ray_projects_back_to_it_at_its_distance() {
        let reversed = Camera::look_at([1e6, 20.0, 3.0], [0.0, -5e5, 7e5], 50.0).unwrap();
        let ordinary = reversed.with_ordinary_depth(1.0, 100.0).unwrap();
        let rolled = ordinary.with_reversed_depth(2.0).unwrap().with_up([1.0, 0.2, 0.0]).unwrap();
        for camera in [reversed, ordinary, rolled] {
            let point = DVec3::from(camera.ray([400, 200], [100.0, 150.0])) * 7.0;
            let matrix = Mat4::from_cols_array_2d(&camera.clip_matrix([400, 200]));
            let ndc = matrix.project_point3(point.as_vec3());
            assert!(ndc.abs_diff_eq(Vec3::new(-0.5, 0.5, ndc.z), 1e-5), "{ndc}");
            assert!((camera.view_distance_m(ndc.z) - 7.0).abs() < 1e-4);
        }
    }

    #[test]
    fn north_is_up_when_looking_straight_down() {
        let camera = Camera::look_at([5.0, 9.0, 5.0], [5.0, 0.0, 5.0], 60.0).unwrap();
        assert_eq!((camera.up, camera.right), (DVec3::NEG_Z, DVec3::X));
    }

    #[test]
    fn a_camera_without_a_direction_is_refused() {
        assert!(Camera::look_at([1.0; 3], [1.0; 3], 60.0).is_err());
        assert!(Camera::look_at([f64::NAN; 3], [1.0; 3], 60.0).is_err());
        assert!(Camera::look_at([0.0; 3], [1.0; 3], 0.0).is_err());
    }
}
