//! The uniform blocks of a selection and of a pass. See shaders/include/view.glsl.

use glam::DVec2;

use super::passes::occlusion::Occlusion;
use crate::geom::{Bend, Camera};
use crate::lod::{Eye, LodParams, LodRule};
use crate::terrain::Terrain;

shared_struct! {
    pub struct Projection {
        /// From world space less the eye.
        clip_from_world: [[f32; 4]; 4],
        /// The same for the camera of the frame before.
        earlier_clip_from_world: [[f32; 4]; 4],
        eye: Eye,
        /// That eye less the host's.
        eye_shift_m: [f32; 4],
        /// What clip-space x and y add to a pixel's ray, and the ray at the centre.
        pixel_rays: [[f32; 4]; 3],
        focal_px: f32,
        /// Out to this distance, shading reads level 0.
        texel_distance_m: f32,
        max_error_px: f32,
        far_depth: f32,
        samples_per_m: [f32; 2],
        near_m: f32,
        unused: f32,
        bend: Bend,
    }
}

shared_struct! {
    pub struct SelectionBlock {
        params: LodParams,
        occlusion: Occlusion,
    }
}

impl Projection {
    /// The cameras are the one that draws, the same as the host gave it, and that of the frame before.
    pub fn new(
        terrain: &Terrain,
        [camera, given, earlier]: [&Camera; 3],
        size_px: [u32; 2],
        texel_distance_m: f64,
        rule: LodRule,
        bend: Bend,
    ) -> Self {
        let [x, y, centre] =
            [DVec2::X, DVec2::Y, DVec2::ZERO].map(|it| camera.bearing(size_px, it));
        let rays = [x - centre, y - centre, centre];
        Self {
            clip_from_world: camera.clip_matrix(size_px),
            earlier_clip_from_world: earlier
                .clip_from(camera.eye, size_px)
                .as_mat4()
                .to_cols_array_2d(),
            eye: Eye::new(terrain, camera.eye),
            eye_shift_m: (camera.eye - given.eye).as_vec3().extend(0.0).into(),
            pixel_rays: rays.map(|ray| ray.as_vec3().extend(0.0).into()),
            focal_px: camera.focal_px(size_px) as f32,
            texel_distance_m: texel_distance_m as f32,
            max_error_px: if let LodRule::Error(max_px) = rule { max_px as f32 } else { 1.0 },
            far_depth: if camera.reversed_depth() { 0.0 } else { 1.0 },
            samples_per_m: terrain.cell_m().recip().as_vec2().into(),
            near_m: camera.near_m as f32,
            unused: 0.0,
            bend,
        }
    }
}
