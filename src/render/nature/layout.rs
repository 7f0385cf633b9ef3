//! Where a view's plants are looked for, how far they reach, and where their shadow maps lie.

use std::f64::consts::PI;

use glam::{DMat3, DVec3, Vec3Swizzles};

use super::flora::FLORA;
use crate::geom::Camera;
use crate::render::Quality;

/// Along a plot's side.
const PLOT_CELLS: f64 = 8.0;
/// A plant's number has this many bits in an entry of a list.
const MAX_PLANTS: u32 = 1 << 20;
/// Of trees, of stones and bushes, and of grass: the cell that holds one, the range in focal lengths,
/// and the least and the most of that in metres.
const LAYERS: [(f64, f64, [f64; 2]); 3] =
    [(5.5, 4.2, [400.0, 4400.0]), (1.5, 0.25, [40.0, 300.0]), (0.3, 0.08, [15.0, 90.0])];
/// The radii of the balls in which shadows fall, as shares of the trees' range.
const CASCADES: [f64; 3] = [0.011, 0.065, 0.38];
/// A ball's centre lies this many of its radii ahead of the eye.
const LEAD: f64 = 0.6;
/// A plant has shrunk away where it would be this many pixels high.
const LEAST_PX: f64 = 2.0;
/// A tree is a mesh where it is more pixels high than this.
const MESH_PX: f64 = 200.0;

shared_struct! {
    pub struct PlantLayer {
        /// The first cell of the eye's plot, and its corner less the eye.
        first_cell: [i32; 2],
        corner_m: [f32; 2],
        cell_m: f32,
        range_m: f32,
        first_plot: u32,
        unused: u32,
    }
}

shared_struct! {
    pub struct Plants {
        layers: [PlantLayer; 3],
        models: [[f32; 4]; 8],
        /// Two across the light and one along it, each with the eye's place in the noise of sun flecks.
        sun_axes: [[f32; 4]; 3],
        /// Each ball's centre from the eye in those axes, and one over its radius.
        cascades: [[f32; 4]; 3],
        /// The width and the height of the three maps together.
        shadow_size: [f32; 4],
        plot_count: u32,
        capacity: u32,
        /// How far a metre of a plant's height takes it, and its mesh.
        reach_per_m: f32,
        mesh_reach_per_m: f32,
    }
}

/// The side of one cascade's map.
pub fn shadow_side(quality: Quality) -> u32 {
    match quality {
        Quality::Low => 384,
        Quality::Medium => 768,
        Quality::High => 1344,
    }
}

impl Plants {
    pub fn new(camera: &Camera, size_px: [u32; 2], to_sun: DVec3, quality: Quality) -> Self {
        let focal_px = camera.focal_px(size_px)
            * match quality {
                Quality::Low => 0.5,
                Quality::Medium => 1.0,
                Quality::High => 1.4,
            };
        let (mut plot_count, mut cells) = (0, 0.0);
        let layers = LAYERS.map(|(cell_m, range, [least_m, most_m])| {
            let (range_m, plot_m) =
                ((range * focal_px).clamp(least_m, most_m), PLOT_CELLS * cell_m);
            let (plot, first_plot) = ((camera.eye.xz() / plot_m).floor(), plot_count);
            plot_count += (2 * (range_m / plot_m).ceil() as u32 + 1).pow(2);
            cells += PI * (range_m / cell_m).powi(2);
            PlantLayer {
                first_cell: (plot * PLOT_CELLS).as_i64vec2().as_ivec2().into(),
                corner_m: (plot * plot_m - camera.eye.xz()).as_vec2().into(),
                cell_m: cell_m as f32,
                range_m: range_m as f32,
                first_plot,
                unused: 0,
            }
        });
        let across = to_sun.cross(DVec3::Y).try_normalize().unwrap_or(DVec3::X);
        let axes = [across, across.cross(to_sun), -to_sun];
        let in_axes = DMat3::from_cols(axes[0], axes[1], axes[2]).transpose();
        // A map moves in whole texels, so that shadows do not crawl as the camera does.
        let cascade = |share: f64| {
            let radius_m = share * f64::from(layers[0].range_m);
            let texel_m = 2.0 * radius_m / f64::from(shadow_side(quality));
            let centre_m = in_axes * (camera.eye + camera.forward * LEAD * radius_m);
            let from_eye_m = (centre_m / texel_m).round() * texel_m - in_axes * camera.eye;
            from_eye_m.extend(radius_m.recip()).as_vec4().into()
        };
        // No view of up to a right angle takes in half of the cells within range.
        let [half_x, half_y] = camera.half_tangents(size_px);
        let seen = if half_x.max(half_y) > 1.1 { cells } else { cells / 2.0 };
        Self {
            layers,
            models: FLORA.models,
            sun_axes: axes
                .map(|axis| axis.extend(axis.dot(camera.eye).rem_euclid(256.0)).as_vec4().into()),
            cascades: CASCADES.map(cascade),
            shadow_size: [3, 1, 0, 0].map(|maps| (maps * shadow_side(quality)) as f32),
            plot_count,
            capacity: (seen as u32).next_power_of_two().min(MAX_PLANTS),
            reach_per_m: (focal_px / LEAST_PX) as f32,
            mesh_reach_per_m: (focal_px / MESH_PX) as f32,
        }
    }
}
