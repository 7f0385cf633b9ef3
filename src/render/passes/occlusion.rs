//! Occlusion culling against a horizon map, and the draw's final list: shaders/horizon_*.comp and
//! shaders/gather.comp. docs/lod.md says why it never changes a pixel.

use std::mem::offset_of;

use glam::{DVec2, DVec3, Vec4};

use crate::Result;
use crate::geom::{Bend, Camera};
use crate::gpu::{Buffer, Inputs, Pipelines, Recorder};
use crate::render::shaders;
use crate::render::work::{BINS, Counters, RINGS};
use crate::terrain::Terrain;

/// From higher over the summit than this share of the relief, too little is hidden to pay.
const MAX_ALTITUDE: f64 = 0.25;
/// As in shaders/horizon_sweep.comp.
const SWEPT_BINS_PER_GROUP: u32 = 8;

shared_struct! {
    pub struct Occlusion {
        /// The view's direction in plan.
        forward: [f32; 2],
        /// Scale and offset from the tangent of a bearing to a bin.
        bin_map: [f32; 2],
        /// Scale and offset from the logarithm of a distance to a ring.
        ring_map: [f32; 2],
        slope_slack: f32,
        /// No point of the near plane is farther from the eye.
        clearance_m: f32,
        /// A bit for each edge of the terrain that the eye is beyond: west, north, east and south.
        open_edges: u32,
        /// Whether any ray can get under the ground.
        has_leaks: u32,
        unused: [f32; 2],
    }
}

impl Occlusion {
    /// `None` where the horizon would not be conservative, or would not pay.
    pub fn new(terrain: &Terrain, camera: &Camera, size_px: [u32; 2], bend: &Bend) -> Option<Self> {
        let plan = |vector: DVec3| DVec2::new(vector.x, vector.z);
        let forward = plan(camera.forward).try_normalize()?;
        let [right_px, bottom_px] = size_px.map(|side| f64::from(side) + 2.0);
        let corners = [[-2.0, -2.0], [right_px, -2.0], [-2.0, bottom_px], [right_px, bottom_px]];
        let rays = corners.map(|corner| DVec3::from(camera.ray(size_px, corner)));
        let clearance_m =
            1.01 * camera.near_m * rays.map(DVec3::length).into_iter().fold(0.0, f64::max);
        let [min, max] = terrain.bounds_m().map(DVec3::from);
        let eye = plan(camera.eye);
        let margins_m = Vec4::from(((eye - plan(min)).as_vec2(), (plan(max) - eye).as_vec2()));
        // On the Earth an edge may bow inward, and a ray leave the terrain and come back.
        let bow_m = bend.spread_per_m[0] * plan(max - min).max_element().powi(2) as f32 / 8.0;
        let open_edges = margins_m.cmple(Vec4::splat(clearance_m as f32 + bow_m)).bitmask();
        let has_holes = terrain.outline().has_holes;
        let knows_its_holes = !has_holes || terrain.description().has_vertex_bounds;
        let all_rays_go_ahead =
            rays.iter().all(|&ray| plan(ray).dot(forward) > 0.05 * ray.length());
        let low_enough = camera.eye.y < max.y + MAX_ALTITUDE * (max.y - min.y);
        let is_upright = bend.shape != Bend::GLOBE;
        if !(knows_its_holes
            && all_rays_go_ahead
            && low_enough
            && is_upright
            && camera.sees_from_its_eye())
        {
            return None;
        }
        let tangents = rays.map(|ray| forward.perp_dot(plan(ray)) / forward.dot(plan(ray)));
        let widest = tangents.into_iter().map(f64::abs).fold(0.0, f64::max);
        let nearest = terrain.cell_m().min_element().log2();
        let farthest = (plan(max).max(eye) - plan(min).min(eye))
            .length()
            .min(4.0 * terrain.bounded_range_m(camera.eye))
            .log2();
        let per_doubling = f64::from(RINGS) / (farthest - nearest);
        let half_bins = f64::from(BINS) / 2.0;
        Some(Self {
            forward: forward.as_vec2().into(),
            bin_map: [(half_bins / widest) as f32, half_bins as f32],
            ring_map: [per_doubling as f32, (-nearest * per_doubling) as f32],
            slope_slack: (0.5 / camera.focal_px(size_px) + 1e-5) as f32,
            clearance_m: clearance_m as f32,
            open_edges,
            has_leaks: (has_holes || open_edges != 0).into(),
            unused: [0.0; 2],
        })
    }
}

/// Raises the horizon with the selected patches.
pub fn raise(
    recorder: &mut Recorder<'_>,
    pipelines: &mut Pipelines,
    inputs: &Inputs,
    counters: &Buffer,
) -> Result<()> {
    pipelines.compute(recorder, shaders::HORIZON_RAISE_COMP, inputs)?;
    recorder.commands.dispatch_indirect(counters, offset_of!(Counters, block_groups));
    Ok(())
}

/// Carries the horizon outward.
pub fn sweep(
    recorder: &mut Recorder<'_>,
    pipelines: &mut Pipelines,
    inputs: &Inputs,
) -> Result<()> {
    pipelines.compute(recorder, shaders::HORIZON_SWEEP_COMP, inputs)?;
    recorder.commands.dispatch([BINS / SWEPT_BINS_PER_GROUP, 1]);
    Ok(())
}

/// Lists the patches to draw, which without `use_horizon` are all that were selected.
pub fn gather(
    recorder: &mut Recorder<'_>,
    pipelines: &mut Pipelines,
    inputs: &Inputs,
    counters: &Buffer,
    use_horizon: bool,
) -> Result<()> {
    let pipeline = pipelines.compute(recorder, shaders::GATHER_COMP, inputs)?;
    recorder.commands.push(&pipeline, &u32::from(use_horizon));
    recorder.commands.dispatch_indirect(counters, offset_of!(Counters, patch_groups));
    Ok(())
}
