//! A camera with an `f64` position, and any projection.

use glam::{DMat3, DMat4, DVec2, DVec3, DVec4};

use super::Frustum;
use super::lens::{Lens, Parts};
use crate::{Error, Result};

/// Positions beyond this many metres would overflow the squares of `f32` distances.
const MAX_COORDINATE_M: f64 = 1e15;
/// An orthographic view is selected and shaded as if from this many times its size away.
const PULL_BACK: f64 = 8.0;
const CORNERS: [DVec2; 4] =
    [DVec2::NEG_ONE, DVec2::new(1.0, -1.0), DVec2::ONE, DVec2::new(-1.0, 1.0)];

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
    /// `None` is centred, and follows the picture's shape.
    lens: Option<Lens>,
    /// A host's row for depth, like those of a lens, and whether it is reversed.
    depth: Option<(DVec4, bool)>,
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
        let (near_m, far_m, lens, depth) = (0.05, None, None, None);
        Ok(Self { eye, right, up, forward, fov_degrees, near_m, far_m, lens, depth })
    }

    /// The heading runs clockwise from the map's north, which is at the top when it looks straight down.
    pub(crate) fn heading(
        eye: [f64; 3],
        heading: f64,
        pitch: f64,
        fov_degrees: f64,
    ) -> Result<Self> {
        if !(heading.is_finite() && pitch.abs() <= 90.0) {
            return Err(Error::setting("the heading must be finite, and the pitch -90 to 90"));
        }
        let [turn, tilt] = [heading, pitch].map(|it| DVec2::from_angle(it.to_radians()));
        let (right, level) = (DVec3::new(turn.x, 0.0, turn.y), DVec3::new(turn.y, 0.0, -turn.x));
        let forward = level * tilt.x + DVec3::Y * tilt.y;
        let checked = Self::look_at(eye, (DVec3::from(eye) + 1e3 * forward).into(), fov_degrees)?;
        Ok(Self { right, up: right.cross(forward), forward, ..checked })
    }

    /// The camera of a host's column-major `matrix`, from world space *minus `origin`* to Vulkan clip
    /// space. It may be perspective or orthographic, jittered, mirrored, or have an oblique near
    /// plane. `is_reversed` says that depth is 1 at the near plane.
    pub fn from_matrix(origin: [f64; 3], matrix: [[f64; 4]; 4], is_reversed: bool) -> Result<Self> {
        let Parts { eye, axes, lens, depth } =
            Parts::of(DMat4::from_cols_array_2d(&matrix), is_reversed)?;
        let (eye, forward) = (DVec3::from(origin) + eye, axes.z_axis);
        let checked = Self::look_at(eye.into(), (eye + forward * 1e3).into(), 60.0)?;
        let camera = Self { right: axes.x_axis, up: axes.y_axis, forward, ..checked }.through(lens);
        // Where the view's axis meets a depth.
        let w = camera.w_row();
        let at_m = |z: f64| (z * w.w - depth.w) / (depth.z - z * w.z);
        let [near_m, far_m] = [is_reversed, !is_reversed].map(|it| at_m(it.into()));
        if is_reversed && !lens.is_orthographic && depth.truncate() == DVec3::ZERO {
            return camera.with_reversed_depth(near_m);
        }
        let far_m = Some(far_m).filter(|it| *it > near_m && it.is_finite());
        Ok(Self { near_m, far_m, depth: Some((depth, is_reversed)), ..camera })
    }

    /// The same camera, off-centre, as for stereo or for a tile of a picture. `window` is the left,
    /// right, bottom and top of the picture, one metre ahead of the eye.
    pub fn with_window(self, window: [f64; 4]) -> Result<Self> {
        let plain = if self.is_orthographic() { self.in_perspective() } else { self };
        Ok(plain.through(Lens::of_window(window, false)?))
    }

    /// The same camera with parallel rays. `window_m` is the left, right, bottom and top of the picture,
    /// from the eye. Depth runs from 0 at `near_m` to 1 at `far_m`; keep those close, since positions
    /// are exact to about a millionth of their distance.
    pub fn with_orthographic(self, window_m: [f64; 4], near_m: f64, far_m: f64) -> Result<Self> {
        if !(far_m > near_m && near_m.abs().max(far_m.abs()) <= 1e9) {
            return Err(Error::setting("depth planes must satisfy near < far, within 1e9 m"));
        }
        let lens = Lens::of_window(window_m, true)?;
        Ok(Self { near_m, far_m: Some(far_m), depth: None, ..self }.through(lens))
    }

    fn in_perspective(self) -> Self {
        Self { near_m: 0.05, far_m: None, lens: None, depth: None, ..self }
    }

    fn through(self, lens: Lens) -> Self {
        let [top, bottom] = [-1.0, 1.0].map(|y| lens.place(DVec2::new(0.0, y)).y.atan());
        let fov_degrees =
            if lens.is_orthographic { 0.0 } else { (top - bottom).abs().to_degrees() };
        Self { lens: Some(lens), fov_degrees, ..self }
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
        if self.is_orthographic() {
            return Err(Error::setting(
                "orthographic depth needs a far plane; reverse it in a matrix of your own",
            ));
        }
        Ok(Self { far_m: None, ..self.with_ordinary_depth(near_m, f64::MAX)? })
    }

    /// The same camera with depth that runs from 0 at `near_m` to 1 at `far_m`. What lies beyond is culled.
    pub fn with_ordinary_depth(self, near_m: f64, far_m: f64) -> Result<Self> {
        if !(near_m > 0.0 && far_m > near_m && far_m.is_finite()) {
            return Err(Error::setting("depth planes must satisfy 0 < near < far"));
        }
        Ok(Self { near_m, far_m: Some(far_m), depth: None, ..self })
    }

    /// The eye's position in world space.
    pub fn eye(&self) -> [f64; 3] {
        self.eye.into()
    }

    /// The unit vector along the view axis.
    pub fn forward(&self) -> [f64; 3] {
        self.forward.into()
    }

    /// The vertical field of view, which is 0 if the camera is orthographic.
    pub fn fov_degrees(&self) -> f64 {
        self.fov_degrees
    }

    /// The column-major matrix from world space *minus the eye* to Vulkan clip space. Geometry
    /// drawn with it meets the terrain's depth.
    pub fn clip_matrix(&self, size_px: [u32; 2]) -> [[f32; 4]; 4] {
        self.clip_from(self.eye, size_px).as_mat4().to_cols_array_2d()
    }

    /// The direction through a point of the image, given in pixels from its top left corner.
    /// Its length along the view axis is 1.
    pub fn ray(&self, size_px: [u32; 2], point_px: [f64; 2]) -> [f64; 3] {
        let aside = self.aside(size_px, clip_of(size_px, point_px));
        (self.forward + if self.is_orthographic() { DVec3::ZERO } else { aside }).into()
    }

    /// Where that ray starts: at the eye, or if the camera is orthographic, on its near plane.
    pub fn ray_origin(&self, size_px: [u32; 2], point_px: [f64; 2]) -> [f64; 3] {
        let start = self.aside(size_px, clip_of(size_px, point_px)) + self.forward * self.near_m;
        (self.eye + if self.is_orthographic() { start } else { DVec3::ZERO }).into()
    }

    /// From world space less `origin`.
    pub(crate) fn clip_from(&self, origin: DVec3, size_px: [u32; 2]) -> DMat4 {
        let [x, y] = self.lens(size_px).sides;
        let rows = [x, y, self.depth_row(), self.w_row()].map(|row| self.in_world(row));
        let rows = DMat4::from_cols(rows[0], rows[1], rows[2], rows[3]);
        rows.transpose() * DMat4::from_translation(origin - self.eye)
    }

    fn lens(&self, size_px: [u32; 2]) -> Lens {
        self.lens.unwrap_or_else(|| {
            let half_y = (self.fov_degrees.to_radians() / 2.0).tan();
            let half_x = half_y * f64::from(size_px[0]) / f64::from(size_px[1]);
            Lens { sides: [DVec4::X / half_x, -DVec4::Y / half_y], is_orthographic: false }
        })
    }

    fn w_row(&self) -> DVec4 {
        if self.is_orthographic() { DVec4::W } else { DVec4::Z }
    }

    fn depth_row(&self) -> DVec4 {
        let past_near = DVec4::Z - DVec4::W * self.near_m;
        match (self.depth, self.far_m) {
            (Some((row, _)), _) => row,
            (None, None) => DVec4::W * self.near_m,
            (None, Some(far_m)) if self.is_orthographic() => past_near / (far_m - self.near_m),
            (None, Some(far_m)) => past_near * (far_m / (far_m - self.near_m)),
        }
    }

    fn in_world(&self, row: DVec4) -> DVec4 {
        (DMat3::from_cols(self.right, self.up, self.forward) * row.truncate()).extend(row.w)
    }

    fn aside(&self, size_px: [u32; 2], clip: DVec2) -> DVec3 {
        let place = self.lens(size_px).place(clip);
        self.right * place.x + self.up * place.y
    }

    /// From the eye toward a point of clip space; if orthographic, toward that on the near plane.
    pub(crate) fn bearing(&self, size_px: [u32; 2], clip: DVec2) -> DVec3 {
        let ahead_m = if self.is_orthographic() { self.near_m } else { 1.0 };
        self.forward + self.aside(size_px, clip) / ahead_m
    }

    /// The same projection, about an eye from which all that it shows is nearly equally far. Selection
    /// and shading measure from an eye, and so serve parallel rays too. A perspective stays as it is.
    pub(crate) fn pulled_back(self) -> Self {
        let (Some(lens @ Lens { is_orthographic: true, .. }), Some(far_m)) =
            (self.lens, self.far_m)
        else {
            return self;
        };
        let middle = lens.place(DVec2::ZERO);
        let radius_m =
            CORNERS.map(|it| lens.place(it).distance(middle)).into_iter().fold(0.0, f64::max);
        // An oblique depth reaches nearer and farther at the sides.
        let row = self.depth_row();
        let tilt_m = radius_m * row.x.hypot(row.y) / row.z.abs();
        let depth_m = far_m - self.near_m + 2.0 * tilt_m;
        let near_m = PULL_BACK * (depth_m + radius_m);
        let step = middle.extend(self.near_m - tilt_m - near_m);
        let moved = |row: DVec4| row.with_w(row.dot(step.extend(1.0)));
        Self {
            eye: self.eye + self.in_world(step.extend(0.0)).truncate(),
            lens: Some(Lens { sides: lens.sides.map(moved), ..lens }),
            depth: Some((moved(row), self.reversed_depth())),
            far_m: Some(near_m + depth_m),
            near_m,
            ..self
        }
    }

    /// Distances along the view axis for the values of a depth buffer, top row first.
    pub(crate) fn view_distances_m(
        &self,
        size_px: [u32; 2],
        depths: impl Iterator<Item = f32>,
    ) -> Vec<f32> {
        let (row, w, lens) = (self.depth_row(), self.w_row(), self.lens(size_px));
        let distance_m = |(index, depth): (u32, f32)| {
            let (depth, mut row) = (f64::from(depth), row);
            if row.x != 0.0 || row.y != 0.0 {
                let point_px =
                    [index % size_px[0], index / size_px[0]].map(|it| f64::from(it) + 0.5);
                let place = lens.place(clip_of(size_px, point_px));
                row += w * (row.x * place.x + row.y * place.y);
            }
            let is_clear = depth == f64::from(!self.reversed_depth());
            if is_clear {
                f32::INFINITY
            } else {
                ((row.w - depth * w.w) / (depth * w.z - row.z)) as f32
            }
        };
        (0..).zip(depths).map(distance_m).collect()
    }

    /// No length in view spans more pixels than it times this over its distance from the eye.
    pub(crate) fn focal_px(&self, size_px: [u32; 2]) -> f64 {
        let farthest_m = self.far_m.filter(|_| self.is_orthographic()).map_or(1.0, |far_m| {
            let [x, y] = self.half_tangents(size_px);
            far_m.hypot(x.hypot(y) * self.near_m)
        });
        self.lens(size_px).px_per_unit(size_px) * farthest_m
    }

    /// The view's frustum, wider by `margin_px` on each side. An orthographic camera must have been
    /// [pulled back](Self::pulled_back).
    pub(crate) fn frustum(&self, size_px: [u32; 2], margin_px: f64) -> Frustum {
        let widened = 1.0 + 2.0 * margin_px / DVec2::from(size_px.map(f64::from));
        let rays = CORNERS.map(|corner| self.bearing(size_px, corner * widened));
        let middle = self.bearing(size_px, DVec2::ZERO);
        // From so far back, a pixel may be less than the rounding.
        let slack = if self.is_orthographic() { 1e-6 } else { 0.0 };
        let normals = [0, 1, 2, 3].map(|side| {
            let normal = rays[side].cross(rays[(side + 1) % 4] - rays[side]).normalize();
            normal * normal.dot(middle).signum() + self.forward * slack
        });
        let (row, w) = (self.depth_row(), self.w_row());
        let far = self.in_world(if self.reversed_depth() { row } else { w - row });
        let far = (far / far.truncate().length()).with_w(far.w / far.truncate().length() * 1.0001);
        Frustum { eye: self.eye, normals, far: Some(far).filter(|it| it.is_finite()) }
    }

    pub(crate) fn reversed_depth(&self) -> bool {
        self.depth.map_or(self.far_m.is_none(), |(_, is_reversed)| is_reversed)
    }

    /// Whether depth is the near distance over the distance.
    pub(crate) fn has_endless_depth(&self) -> bool {
        self.depth.is_none() && self.far_m.is_none()
    }

    /// Whether all rays start at the eye, and are cut no farther ahead than `near_m`.
    pub(crate) fn sees_from_its_eye(&self) -> bool {
        let row = self.depth_row();
        !self.is_orthographic() && row.x.hypot(row.y) <= 1e-3 * row.w.abs() / self.near_m
    }

    pub(crate) fn is_orthographic(&self) -> bool {
        self.lens.is_some_and(|it| it.is_orthographic)
    }

    pub(crate) fn is_mirrored(&self) -> bool {
        self.lens.is_some_and(|it| it.is_mirrored())
    }

    /// The widest that the view reaches from its axis, across and up, for each metre ahead.
    pub(crate) fn half_tangents(&self, size_px: [u32; 2]) -> [f64; 2] {
        let (lens, ahead_m) =
            (self.lens(size_px), if self.is_orthographic() { self.near_m } else { 1.0 });
        (CORNERS.map(|it| lens.place(it).abs()).into_iter().fold(DVec2::ZERO, DVec2::max) / ahead_m)
            .into()
    }
}

fn clip_of(size_px: [u32; 2], point_px: [f64; 2]) -> DVec2 {
    2.0 * DVec2::from(point_px) / DVec2::from(size_px.map(f64::from)) - 1.0
}

#[cfg(test)]
mod tests {
    use super::*;

    const SIZE: [u32; 2] = [400, 200];

    #[test]
    fn a_pixels_ray_projects_back_to_it_at_its_distance() {
        let reversed = Camera::look_at([1e6, 20.0, 3.0], [0.0, -5e5, 7e5], 50.0).unwrap();
        let ordinary = reversed.with_ordinary_depth(1.0, 100.0).unwrap();
        let rolled = ordinary.with_reversed_depth(2.0).unwrap().with_up([1.0, 0.2, 0.0]).unwrap();
        let shifted = ordinary.with_window([0.1, 0.9, -0.7, 0.2]).unwrap();
        let parallel = rolled.with_orthographic([-5.0, 30.0, 2.0, 9.0], -3.0, 40.0).unwrap();
        for camera in [reversed, ordinary, rolled, shifted, parallel] {
            let origin = camera.eye + DVec3::new(30.0, -4.0, 11.0);
            let matrix = camera.clip_from(origin, SIZE);
            let of = |matrix: DMat4, is_reversed| {
                Camera::from_matrix(origin.into(), matrix.to_cols_array_2d(), is_reversed).unwrap()
            };
            let (is_reversed, flip) = (camera.reversed_depth(), DVec3::new(-1.0, 1.0, -1.0));
            let turned = DMat4::from_translation(DVec3::Z) * DMat4::from_scale(flip) * matrix;
            let oblique = DMat4::IDENTITY
                + DMat4::from_cols_array_2d(&[[0.0, 0.0, 0.01, 0.0], [0.0; 4], [0.0; 4], [0.0; 4]]);
            let others = [
                of(3.0 * matrix, is_reversed),
                of(turned, !is_reversed),
                of(oblique * matrix, is_reversed),
            ];
            assert!(others[0].clip_from(origin, SIZE).abs_diff_eq(matrix, 1e-6));
            assert_eq!(others.map(|it| it.is_mirrored()), [false, true, false]);
            [camera].iter().chain(&others).for_each(check_ray);
        }
    }

    fn check_ray(camera: &Camera) {
        let point_px = [100.5, 0.5];
        let point = DVec3::from(camera.ray_origin(SIZE, point_px))
            + 7.0 * DVec3::from(camera.ray(SIZE, point_px));
        let back = camera.pulled_back();
        let [ndc, same] =
            [camera, &back].map(|it| it.clip_from(point, SIZE).project_point3(DVec3::ZERO));
        assert!(ndc.abs_diff_eq(clip_of(SIZE, point_px).extend(same.z), 1e-6), "{ndc} {camera:?}");
        assert!(same.abs_diff_eq(ndc, 1e-6) && back.frustum(SIZE, 0.0).contains(point));
        let distance_m = camera.view_distances_m(SIZE, [ndc.z as f32; 101].into_iter())[100];
        assert!((f64::from(distance_m) - camera.forward.dot(point - camera.eye)).abs() < 1e-3);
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
        let camera = Camera::look_at([0.0; 3], [1.0; 3], 60.0).unwrap();
        let matrix = camera.clip_from(DVec3::ZERO, SIZE).to_cols_array_2d();
        assert!(Camera::from_matrix([0.0; 3], matrix, false).is_err());
        assert!(Camera::from_matrix([0.0; 3], [[1.0; 4]; 4], false).is_err());
        assert!(camera.with_window([1.0, -1.0, -1.0, 1.0]).is_err());
    }
}
