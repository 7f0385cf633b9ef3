//! Everything that a frame's selection depends on, but for the resident tiles. The GPU reads
//! these very structs.

use bytemuck::Zeroable;
use glam::{DVec2, DVec3, Vec3, Vec3Swizzles, Vec4};

use super::LodRule;
use super::bulge::Bulge;
use crate::geom::{Aabb, Address, Bend, Frustum, Layout};
use crate::terrain::page_table::FULL;
use crate::terrain::tile::{MORPH_BAND, NodeRecord};
use crate::terrain::vertex_bounds::BoundPacking;
use crate::terrain::{Earth, Terrain};

const RADIAL_MORPH_BAND: f32 = 1.0 / 32.0;
/// A split distance that no distance approaches, and that 26 doublings do not overflow.
const ENDLESS_M: f64 = 1e30;

shared_struct! {
    /// A position, split so that `f32` offsets from it keep their precision anywhere.
    pub struct Eye {
        /// The nearest sample of the terrain, and the way from there to the eye.
        anchor: [i32; 2],
        offset_m: [f32; 2],
        /// The height as a sum of two floats.
        height_m: [f32; 2],
        unused: [f32; 2],
    }
}

shared_struct! {
    pub struct LodParams {
        lod_eye: Eye,
        cull_eye: Eye,
        /// The x, y and z of the frustum's four inward normals. All zero culls nothing.
        normals: [[f32; 4]; 3],
        /// The far plane's inward normal and its distance, or zeros.
        far_plane: [f32; 4],
        last: [i32; 2],
        spacing_m: [f32; 2],
        exaggeration: f32,
        /// A node's split distance is its error times the first, plus the second doubled for each level.
        split_per_error: f32,
        leaf_split_m: f32,
        /// The weight that the whole split distance would give, were it not clamped.
        weight_scale: f32,
        radial: u32,
        /// No selection has more patches than this.
        patch_limit: u32,
        /// Whether nodes that lie wholly in a hole are left out.
        skip_holes: u32,
        /// No adaptive mesh has more triangles than this, nor more vertices.
        capacity: u32,
        /// Those of the terrain's [`BoundPacking`].
        top_base_m: f32,
        top_step_m: f32,
        /// Culling takes errors to be this many times their size, since some are guesses.
        doubt: f32,
        unused: f32,
        bulge: Bulge,
        /// About the culling eye.
        bend: Bend,
    }
}

/// Where detail is chosen from, and what is kept.
#[derive(Clone, Copy, Debug)]
pub struct Viewpoint {
    pub lod_eye: DVec3,
    pub focal_px: f64,
    pub frustum: Option<Frustum>,
}

impl Eye {
    pub fn new(terrain: &Terrain, position: DVec3) -> Self {
        let (plan_m, last) = (position.xz(), terrain.layout().last.map(f64::from));
        let anchor = terrain.samples_at(plan_m).round().clamp(DVec2::ZERO, last.into());
        let high_m = position.y as f32;
        Self {
            anchor: anchor.as_ivec2().into(),
            offset_m: (plan_m - terrain.place_m(anchor)).as_vec2().into(),
            height_m: [high_m, (position.y - f64::from(high_m)) as f32],
            unused: [0.0; 2],
        }
    }
}

impl LodParams {
    pub fn new(terrain: &Terrain, rule: LodRule, from: &Viewpoint, max_patches: u32) -> Self {
        let (layout, spacing_m) = (terrain.layout(), terrain.cell_m().to_array());
        let side_m = spacing_m[0].max(spacing_m[1]) * f64::from(layout.patch_cells());
        let (split_per_error, leaf_split_m) = match rule {
            LodRule::Error(max_px) => (terrain.exaggeration() * from.focal_px / max_px, 0.0),
            LodRule::Distance(range) | LodRule::Radial(range) => (0.0, range * side_m),
            LodRule::Full => (0.0, ENDLESS_M),
        };
        let radial = matches!(rule, LodRule::Radial(_));
        let normals = from.frustum.map_or([DVec3::ZERO; 4], |frustum| frustum.normals);
        let [columns, rows] = layout.nodes(0);
        let packing = terrain.packing();
        Self {
            lod_eye: Eye::new(terrain, from.lod_eye),
            cull_eye: Eye::new(terrain, from.frustum.map_or(DVec3::ZERO, |frustum| frustum.eye)),
            normals: [0, 1, 2].map(|axis| normals.map(|normal| normal[axis] as f32)),
            far_plane: from.frustum.and_then(|it| it.far).unwrap_or_default().as_vec4().into(),
            last: layout.last.map(|line| line as i32),
            spacing_m: spacing_m.map(|spacing_m| spacing_m as f32),
            exaggeration: terrain.exaggeration() as f32,
            split_per_error: split_per_error.min(ENDLESS_M) as f32,
            leaf_split_m: leaf_split_m.min(ENDLESS_M) as f32,
            weight_scale: FULL as f32 / if radial { RADIAL_MORPH_BAND } else { MORPH_BAND },
            radial: radial.into(),
            patch_limit: if u64::from(max_patches) >= u64::from(columns) * u64::from(rows) {
                u32::MAX
            } else {
                max_patches
            },
            skip_holes: from.frustum.is_some().into(),
            capacity: 0,
            top_base_m: packing.base_m,
            top_step_m: packing.step_m,
            doubt: if terrain.description().is_invented() { 2.0 } else { 1.0 },
            unused: 0.0,
            bulge: Bulge::zeroed(),
            bend: Bend::zeroed(),
        }
    }

    /// The same with the bound held against the curved ground.
    pub fn on_earth(self, earth: &Earth, terrain: &Terrain, lod_eye: DVec3) -> Self {
        let bending = earth.bending(terrain, lod_eye);
        Self {
            split_per_error: self.split_per_error / bending.least_scale.max(0.1) as f32,
            bulge: Bulge::new(earth, terrain, &bending, lod_eye).with_foot(
                earth,
                terrain,
                lod_eye,
                self.split_per_error,
            ),
            ..self
        }
    }

    /// For tiles that were packed before the terrain's last edit.
    pub fn packed_with(self, packing: BoundPacking) -> Self {
        Self { top_base_m: packing.base_m, top_step_m: packing.step_m, ..self }
    }

    /// The distance within which a node splits.
    #[inline]
    pub fn split_distance_m(&self, level: u32, record: &NodeRecord) -> f32 {
        (record.error_m + self.bulge.sag_m(2 * level)) * self.split_per_error
            + self.leaf_split_m * (1 << level) as f32
    }

    /// No node inside `bounds` is nearer than this, as the rule measures distance.
    pub fn least_distance_m(&self, lod_eye: DVec3, bounds: &Aabb) -> f64 {
        let gap = bounds.gap(lod_eye);
        if self.radial != 0 { gap.x.hypot(gap.z) } else { gap.length() }
    }

    /// A node's split weight, were its children resident. `margin` is that of its level.
    #[inline]
    pub fn weight(&self, layout: &Layout, node: Address, margin: u32, record: &NodeRecord) -> u32 {
        let gap = if self.radial != 0 {
            let shift = node.level + layout.patch_log2 - 1;
            let centre = [node.x, node.y].map(|line| (2 * line + 1) << shift);
            self.relative(&self.lod_eye, centre, 0.0).with_y(0.0)
        } else {
            let [first, last] = layout.span(node, layout.patch_log2, margin);
            let min = self.relative(&self.lod_eye, first, record.min_m);
            let max = self.relative(&self.lod_eye, last, record.max_m);
            min.max(-max).max(Vec3::ZERO)
        };
        let (distance_m, split_distance_m) =
            (gap.length(), self.split_distance_m(node.level, record));
        if distance_m >= split_distance_m {
            return 0;
        }
        (((1.0 - distance_m / split_distance_m) * self.weight_scale) as u32).min(FULL)
    }

    /// `None` for a node outside the frustum; otherwise whether it is wholly inside.
    #[inline]
    pub fn containment(&self, layout: &Layout, node: Address, record: &NodeRecord) -> Option<bool> {
        self.containment_of(layout.span(node, layout.patch_log2, 0), [record.min_m, record.max_m])
    }

    /// The same for the box over some samples.
    #[inline]
    pub fn containment_of(
        &self,
        [first, last]: [[u32; 2]; 2],
        heights_m: [f32; 2],
    ) -> Option<bool> {
        let min = self.relative(&self.cull_eye, first, heights_m[0]);
        let max = self.relative(&self.cull_eye, last, heights_m[1]);
        let [min, max] = self.bend.bounds([min, max]);
        let (mut farthest, mut nearest) = (Vec4::ZERO, Vec4::ZERO);
        for (axis, normals) in self.normals.into_iter().map(Vec4::from).enumerate() {
            let (low, high) = (normals * min[axis], normals * max[axis]);
            farthest += low.max(high);
            nearest += low.min(high);
        }
        let far = Vec4::from(self.far_plane);
        let (low, high) = (far.truncate() * min, far.truncate() * max);
        let [some, all] =
            [low.max(high), low.min(high)].map(|it| it.x + it.y + it.z + far.w >= 0.0);
        (farthest.cmpge(Vec4::ZERO).all() && some).then(|| nearest.cmpge(Vec4::ZERO).all() && all)
    }

    #[inline]
    fn relative(&self, eye: &Eye, sample: [u32; 2], height_m: f32) -> Vec3 {
        let along = |i: usize| {
            (sample[i] as i32 - eye.anchor[i]) as f32 * self.spacing_m[i] - eye.offset_m[i]
        };
        let up = height_m * self.exaggeration - eye.height_m[0] - eye.height_m[1];
        Vec3::new(along(0), up, along(1))
    }
}
