//! What the Earth's shape adds to the choice of a mesh. The twin of shaders/include/bulge.glsl.

use std::f64::consts::FRAC_PI_2;

use bytemuck::Zeroable;
use glam::{DVec2, DVec3, IVec4, Vec4};

use crate::geom::{Aabb, Bend};
use crate::terrain::{Bending, Earth, Terrain};

shared_struct! {
    /// All zeros are flat ground.
    pub struct Bulge {
        /// How far the middle of an edge of one half cell lies under the curve, along x and along z.
        dips_m: [f32; 2],
        /// A globe's at its first row, and the step of a half cell.
        latitudes: [f32; 2],
        /// A globe's, without signs.
        radians_per_m: [f32; 2],
        /// The eye's angles from the north pole and from the south pole.
        to_poles: [f32; 2],
        /// The factors of the two terms of the haversine formula.
        chords_m2: [f32; 2],
        /// Once round a globe.
        period_m: f32,
        /// The most that one cell's triangles stray from the curved ground, in stored metres.
        sag_m: f32,
        /// The strip along a globe's seam reaches down to this stored height.
        foot_m: f32,
        has_seam: u32,
        shape: u32,
        unused: u32,
    }
}

impl Bulge {
    pub fn new(earth: &Earth, terrain: &Terrain, bending: &Bending, eye: DVec3) -> Self {
        let (cell_m, bend, exaggeration) =
            (terrain.cell_m(), &bending.bend, terrain.exaggeration());
        let sag_m = cell_m.max_element().powi(2) * bending.curvature_per_m / 4.0 / exaggeration;
        let fall_per_m =
            f64::from(bend.curvature_per_m[0] - 2.0 * bend.lift_per_m) / 8.0 / exaggeration;
        let dips_m =
            |scale: DVec2| ((scale * cell_m / 2.0).powf(2.0) * fall_per_m).as_vec2().into();
        let [x, _, _, z] = bend.fit[0].map(f64::from);
        let region = Self {
            dips_m: dips_m(DVec2::new(x, z)),
            sag_m: sag_m as f32,
            shape: bend.shape,
            ..Self::zeroed()
        };
        let Some(globe) = earth.globe() else { return region };
        let (figure, radians_per_m) = (earth.figure(), globe.radians_per_m.abs());
        let latitude =
            (globe.origin.y + eye.z * globe.radians_per_m.y).clamp(-FRAC_PI_2, FRAC_PI_2);
        let (low_m, least_radius_m) = (terrain.bounds_m()[0][1].min(0.0), figure.radii_m(0.0).y);
        let chord_m2 = 4.0 * (least_radius_m + low_m).max(0.0) * (least_radius_m + eye.y).max(0.0);
        Self {
            dips_m: dips_m(radians_per_m * figure.equator_m),
            latitudes: [globe.origin.y as f32, (globe.radians_per_m.y * cell_m.y / 2.0) as f32],
            radians_per_m: radians_per_m.as_vec2().into(),
            to_poles: [(FRAC_PI_2 - latitude) as f32, (FRAC_PI_2 + latitude) as f32],
            chords_m2: [(chord_m2 * latitude.cos()) as f32, chord_m2 as f32],
            period_m: (std::f64::consts::TAU / radians_per_m.x) as f32,
            has_seam: earth.turn_m(terrain).is_some().into(),
            ..region
        }
    }

    /// The same with a strip that reaches under the seam's other side, which lies within some bounds of the
    /// ground. Where no hole can show the strip, it is deep enough for a side that is still far too coarse.
    pub fn with_foot(
        self,
        earth: &Earth,
        terrain: &Terrain,
        eye: DVec3,
        split_per_error: f32,
    ) -> Self {
        const BOUNDS: f64 = 4.0;
        let (radius_m, outline) =
            (earth.figure().equator_m / terrain.exaggeration(), terrain.outline());
        let farthest_m = eye.y.max(0.0) + earth.figure().equator_m / 4.0;
        let least_m = if outline.has_holes { 0.0 } else { radius_m / 50.0 };
        let depth_m =
            (BOUNDS * farthest_m / f64::from(split_per_error)).clamp(least_m, radius_m / 4.0);
        Self { foot_m: outline.root.min_m - depth_m as f32, ..self }
    }

    #[inline]
    pub fn is_flat(&self) -> bool {
        self.shape == Bend::FLAT
    }

    /// The most that the triangles which a vertex splits stray from the curved ground.
    #[inline]
    pub fn sag_m(&self, generation: u32) -> f32 {
        self.sag_m * (1_u64 << generation) as f32
    }

    /// How far the middles of straight edges lie under the curved ground. Their lengths are in half cells.
    #[inline]
    pub fn dips_m(&self, y: IVec4, across: Vec4, down: Vec4) -> Vec4 {
        let latitudes = self.latitudes[0] + self.latitudes[1] * y.as_vec4();
        let x = latitudes * latitudes;
        let widths = across * (1.0 - x * (0.5 - x * (0.041_667 - x * 0.001_389)));
        widths * widths * self.dips_m[0] + down * down * self.dips_m[1]
    }

    #[inline]
    pub fn dip_m(&self, y: i32, span: [i32; 2]) -> f32 {
        if self.is_flat() {
            return 0.0;
        }
        self.dips_m(IVec4::splat(y), Vec4::splat(span[0] as f32), Vec4::splat(span[1] as f32)).x
    }

    /// No point of a box is nearer than this, which on a globe is through the globe.
    pub fn least_distance_m(&self, eye: DVec3, bounds: &Aabb) -> f64 {
        if self.shape != Bend::GLOBE {
            return bounds.gap(eye).length();
        }
        let [x, z] = [0, 2]
            .map(|axis| [bounds.min, bounds.max].map(|it| Vec4::splat((it - eye)[axis] as f32)));
        f64::from(self.least_distances_m2(x, z).x.sqrt()).hypot(bounds.gap(eye).y)
    }

    /// The least squared distances in plan to boxes whose sides lie this far east and south of the eye.
    #[inline]
    pub fn least_distances_m2(
        &self,
        [west_m, east_m]: [Vec4; 2],
        [north_m, south_m]: [Vec4; 2],
    ) -> Vec4 {
        let (across_m, down_m) = (west_m.max(-east_m), north_m.max(-south_m));
        if self.shape != Bend::GLOBE {
            let [across_m, down_m] = [across_m, down_m].map(|it| it.max(Vec4::ZERO));
            return across_m * across_m + down_m * down_m;
        }
        let least_sines = |angles: Vec4| {
            let x = angles.clamp(Vec4::ZERO, Vec4::splat(1.3));
            x * (1.0 - x * x * (1.0 / 6.0))
        };
        let ([per_x, per_z], [north, south]) = (self.radians_per_m, self.to_poles);
        let x = least_sines(across_m.min(self.period_m - east_m.max(-west_m)) * (0.5 * per_x));
        let z = least_sines(down_m * (0.5 * per_z));
        let to_pole = (north + north_m * per_z).min(south - south_m * per_z);
        self.chords_m2[0] * least_sines(to_pole) * x * x + self.chords_m2[1] * z * z
    }
}
