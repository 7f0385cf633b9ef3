//! From world space to where things are seen on the Earth, both less the eye. The twin of
//! shaders/include/earth.glsl.

use std::f32::consts::{PI, TAU};

use glam::{Vec2, Vec3, Vec3Swizzles, Vec4, Vec4Swizzles};

shared_struct! {
    /// All zeros leave space flat.
    pub struct Bend {
        /// A [`Cubic`](super::Cubic) from world space's plan to that in which sea level is seen, then how far it
        /// holds. A globe has only the slope.
        fit: [[f32; 4]; 5],
        inverse_fit: [[f32; 4]; 5],
        /// The ellipsoid's at the eye: along x, along z, and mixed.
        curvature_per_m: [f32; 3],
        /// Refraction raises a point by this times its squared distance.
        lift_per_m: f32,
        /// Bounds on how fast the slope changes, in plan and in height.
        spread_per_m: [f32; 2],
        /// No length is seen longer than this times itself.
        most_scale: f32,
        /// How far a globe's outer vertices move to close it.
        margin_m: f32,
        /// The sine and the cosine of the eye's.
        latitude: [f32; 2],
        /// A globe's longitude along x, and its latitude along z.
        radians_per_m: [f32; 2],
        /// The equator's radius, and the eccentricity squared.
        figure: [f32; 2],
        /// The z at which the first and the last row are drawn, or [`Bend::NO_POLE_M`].
        poles_m: [f32; 2],
        eye_height_m: f32,
        /// The columns that go once round, if the terrain does.
        period: f32,
        shape: u32,
        unused: u32,
    }
}

impl Bend {
    pub const FLAT: u32 = 0;
    pub const REGION: u32 = 1;
    pub const GLOBE: u32 = 2;
    pub const NO_POLE_M: f32 = 1e30;

    /// Where a point is seen.
    pub fn point(&self, from_eye_m: Vec3) -> Vec3 {
        let seen_m = match self.shape {
            Self::FLAT => return from_eye_m,
            Self::GLOBE => self.on_globe(self.angles(from_eye_m.xz()), from_eye_m.y),
            _ => self.in_region(from_eye_m),
        };
        seen_m + Vec3::Y * (self.lift_per_m * seen_m.xz().length_squared())
    }

    /// A box that holds where all of another is seen.
    #[inline]
    pub fn bounds(&self, corners: [Vec3; 2]) -> [Vec3; 2] {
        if self.shape == Self::FLAT { corners } else { self.bent_bounds(corners) }
    }

    fn bent_bounds(&self, [low, high]: [Vec3; 2]) -> [Vec3; 2] {
        let centre_m = 0.5 * (low + high);
        let half_m = 0.5 * (high - low) + Vec3::new(self.margin_m, 0.0, self.margin_m);
        let (radius_m, slope) = (half_m.length(), Vec4::from(self.fit[0]).abs());
        let plan_m = match self.shape {
            Self::GLOBE => self.angles(centre_m.xz()) / Vec2::from(self.radians_per_m),
            _ => centre_m.xz(),
        };
        let reach_m = plan_m.length() + radius_m + (self.eye_height_m + centre_m.y).abs();
        let spread_m = Vec2::from(self.spread_per_m) * (reach_m * radius_m);
        let level_m = slope.xy() * half_m.x + slope.zw() * half_m.z + spread_m.x;
        let half_m = level_m.extend(half_m.y + spread_m.y).xzy();
        let half_m = half_m.min(Vec3::splat(self.most_scale * radius_m));
        let centre_m = self.point(centre_m);
        [centre_m - half_m, centre_m + half_m]
    }

    fn in_region(&self, from_eye_m: Vec3) -> Vec3 {
        let [a, b, c, d, e] = self.fit.map(Vec4::from);
        let Vec2 { x, y: z } = from_eye_m.xz().clamp(Vec2::splat(-e.z), Vec2::splat(e.z));
        let plan_m = (a.xy() + (b.xy() + c.zw() * x + d.xy() * z) * x + b.zw() * z) * x
            + (a.zw() + (c.xy() + d.zw() * x + e.xy() * z) * z) * z;
        let [along_x, along_z, mixed] = self.curvature_per_m;
        let tilt = Vec2::new(along_x, along_z) * plan_m + mixed * Vec2::new(plan_m.y, plan_m.x);
        let level_m = plan_m + tilt * (self.eye_height_m + from_eye_m.y);
        let upright = (1.0 - tilt.length_squared()).max(0.0).sqrt();
        level_m.extend(from_eye_m.y - tilt.dot(level_m) / (1.0 + upright)).xzy()
    }

    fn angles(&self, plan_m: Vec2) -> Vec2 {
        let Vec2 { x, y } = plan_m * Vec2::from(self.radians_per_m);
        Vec2::new(x - TAU * (x / TAU).round(), y.clamp(-PI, PI))
    }

    fn on_globe(&self, angles: Vec2, rise_m: f32) -> Vec3 {
        let (sines, versines) =
            (angles.map(f32::sin), angles.map(|it| 2.0 * (it / 2.0).sin().powi(2)));
        let ([equator_m, squared], eye) = (self.figure, Vec2::from(self.latitude));
        let change = Vec2::new(eye.y, -eye.x) * sines.y - eye * versines.y;
        let own = eye + change;
        let [eye_squeeze, squeeze] =
            [eye.x, own.x].map(|sine| (1.0 - squared * sine * sine).sqrt());
        let wider_m = equator_m / eye_squeeze * squared * change.x * (own.x + eye.x)
            / (squeeze * (squeeze + eye_squeeze));
        let axial_m = squared * (wider_m * own.x + equator_m / eye_squeeze * change.x);
        let radius_m = equator_m / squeeze + (self.eye_height_m + rise_m);
        let around_m = radius_m * own.y * Vec2::new(sines.x, versines.x);
        Vec3::new(
            around_m.x,
            rise_m + wider_m - radius_m * versines.y - eye.x * axial_m - eye.y * around_m.y,
            eye.y * axial_m - radius_m * sines.y - eye.x * around_m.y,
        )
    }
}
