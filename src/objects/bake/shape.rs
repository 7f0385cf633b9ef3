//! The triangles of a simplified model, without their colours.
//!
//! Collapsing edges shrinks a model once the error nears its size. So the coarsest pieces are plain
//! solids with the model's own outline areas, and finer ones grow to make up the area that they lost.

use std::collections::HashMap;

use glam::{Vec3, Vec3A};
use meshopt::{DecodePosition, SimplifyOptions};

use super::Batcher;
use super::ray_caster::{Hit, RayCaster, Triangle};
use super::surface::{Outline, Surface, positions};
use super::thin::thin;

/// The simplifier's estimate is a mean over an area, so it gets only this share of the error.
const TOLERANCE: f32 = 0.7;
/// Growth may move a point by this share of the error.
const GROWTH: f32 = 0.6;
/// A loss of area below this share cannot be told from the noise of measuring it.
const AREA_NOISE: f32 = 0.03;
/// A piece with no more triangles than this is never thinned.
const FEW_TRIANGLES: usize = 128;

pub struct Shape {
    pub triangles: Vec<Triangle>,
    pub error: f32,
    /// The factor that it is to be scaled by, once it is painted.
    pub growth: f32,
    /// Whether it is a closed solid that only has the model's bulk.
    pub is_stand_in: bool,
}

struct Point([f32; 3]);

impl DecodePosition for Point {
    fn decode_position(&self) -> [f32; 3] {
        self.0
    }
}

pub fn simplify(surface: &Surface<'_>, fineness: u8, batcher: Batcher) -> Shape {
    let error = surface.size / f32::from(fineness).exp2();
    let solid = (fineness <= 2).then(|| stand_in(surface, fineness, error)).flatten();
    let is_stand_in = solid.is_some();
    let (mut triangles, growth) =
        solid.map_or_else(|| collapse(surface, error, batcher), |it| (it, 1.0));
    triangles.retain(|&[a, b, c]| (b - a).cross(c - a).try_normalize().is_some());
    Shape { triangles, error, growth, is_stand_in }
}

/// Lowers the tolerance until growth can restore the area. Returns that growth too.
fn collapse(surface: &Surface<'_>, error: f32, batcher: Batcher) -> (Vec<Triangle>, f32) {
    // An atlas can show colours anywhere. Without one, they need edges between them.
    let keeps_colors = batcher == Batcher::Material;
    let (points, colors, indices) = weld(surface, keeps_colors);
    let options =
        SimplifyOptions::ErrorAbsolute | SimplifyOptions::Prune | SimplifyOptions::Permissive;
    let (locks, weights) = (vec![false; points.len()], [f32::from(keeps_colors); 3]);
    let area = surface.solid_outline.areas.element_sum();
    let most_growth = 1.0 + GROWTH * error / surface.size;
    let with_growth = |triangles: Vec<Triangle>| {
        let lack = area
            / surface.outline_of(&RayCaster::new(triangles.iter().copied())).areas.element_sum();
        (lack <= most_growth.powi(2) + AREA_NOISE)
            .then(|| (triangles, lack.sqrt().clamp(1.0, most_growth)))
    };
    let attempt = |step: i32| {
        let kept = meshopt::simplify_with_attributes_and_locks_decoder(
            &indices,
            &points,
            colors.as_flattened(),
            &weights,
            size_of::<[f32; 3]>(),
            &locks,
            0,
            TOLERANCE * error * 0.7_f32.powi(step),
            options,
            None,
        );
        let corners = |triangle: &[u32; 3]| triangle.map(|it| Vec3A::from(points[it as usize].0));
        with_growth(kept.as_chunks().0.iter().map(corners).collect())
    };
    let whole = || surface.triangles.iter().map(|&(_, corners)| positions(corners)).collect();
    let collapsed = (0..16).find_map(attempt).unwrap_or_else(|| (whole(), 1.0));
    let is_stuck = collapsed.0.len() > FEW_TRIANGLES.max(surface.triangles.len() / 2);
    let thinned =
        |step: i32| with_growth(thin(&collapsed.0, surface.size, error * 0.6_f32.powi(step)));
    is_stuck.then(|| (0..4).find_map(thinned)).flatten().unwrap_or(collapsed)
}

/// Joins the corners that have one position, and one colour too if colours matter.
fn weld(surface: &Surface<'_>, keeps_colors: bool) -> (Vec<Point>, Vec<[f32; 3]>, Vec<u32>) {
    let (mut points, mut colors, mut indices) = (Vec::new(), Vec::new(), Vec::new());
    let mut known = HashMap::new();
    for (triangle, (_, corners)) in surface.triangles.iter().enumerate() {
        for (index, corner) in corners.iter().enumerate() {
            let weights = [0, 1, 2].map(|other| f32::from(other == index));
            let seen = || surface.color(&Hit { triangle, weights, from_behind: false }, 0.0);
            let color = if keeps_colors { seen().truncate().powf(0.5) } else { Vec3::ZERO };
            // Adding zero makes -0 and 0 one key.
            let key = (corner.position.map(|it| (it + 0.0).to_bits()), (16.0 * color).as_u8vec3());
            indices.push(*known.entry(key).or_insert_with(|| {
                points.push(Point(corner.position));
                colors.push(color.into());
                points.len() as u32 - 1
            }));
        }
    }
    (points, colors, indices)
}

/// A box or a pyramid, if either is within the error.
fn stand_in(surface: &Surface<'_>, fineness: u8, error: f32) -> Option<Vec<Triangle>> {
    let [min, max] = bulk(surface, surface.outline());
    let extent = surface.max - surface.min;
    let sides = (max - min).y * (max - min).with_y(0.0).element_sum();
    let is_blocky = sides >= 0.6 * extent.y * (extent.x + extent.z);
    let gap = (min - surface.min).max(surface.max - max).max_element();
    match fineness {
        0 => Some(pyramid(min, max)),
        1 if !is_blocky && max.y - min.y > 0.5 * extent.y => Some(pyramid(min, max)),
        2 if is_near(surface, &pyramid(min, max), error) => Some(pyramid(min, max)),
        // Cut-outs would keep all their many cards if they were collapsed.
        _ if fineness == 1 || gap <= error && (is_blocky || surface.has_cutouts) => {
            Some(cuboid(min, max))
        }
        _ => None,
    }
}

/// Whether the corners of a model and of a convex solid each lie within `error` of the other.
fn is_near(surface: &Surface<'_>, solid: &[Triangle], error: f32) -> bool {
    let points = || surface.triangles.iter().flat_map(|&(_, corners)| positions(corners));
    solid.iter().all(|face @ &[a, b, c]| {
        let normal = (b - a).cross(c - a).normalize_or_zero();
        points().all(|point| normal.dot(point - a) <= error)
            && face.iter().all(|corner| points().any(|point| point.distance(*corner) <= error))
    })
}

/// The box that covers as much as the model does, from above and from the sides.
fn bulk(surface: &Surface<'_>, Outline { areas, centre, .. }: Outline) -> [Vec3A; 2] {
    let extent = (surface.max - surface.min).max(Vec3A::splat(1e-4 * surface.size));
    let (side_area, girth) = (areas.x + areas.z, extent.x + extent.z);
    let from_above = (areas.y / (extent.x * extent.z)).sqrt();
    let share = from_above.max(side_area / (girth * extent.y)).clamp(1e-3, 1.0);
    let half = (extent * share).with_y(side_area / (girth * share)) / 2.0;
    let centre = centre.min(surface.max - half).max(surface.min + half);
    [centre - half, centre + half]
}

fn cuboid(min: Vec3A, max: Vec3A) -> Vec<Triangle> {
    const FACES: [[u8; 4]; 6] =
        [[0, 4, 6, 2], [1, 3, 7, 5], [0, 1, 5, 4], [2, 6, 7, 3], [0, 2, 3, 1], [4, 5, 7, 6]];
    let corner =
        |bits: u8| Vec3A::from([0, 1, 2].map(|it| [min, max][usize::from(bits >> it & 1)][it]));
    FACES
        .iter()
        .map(|face| face.map(corner))
        .flat_map(|[a, b, c, d]| [[a, b, c], [a, c, d]])
        .collect()
}

/// Four triangles that cover as much as the box does.
fn pyramid(min: Vec3A, max: Vec3A) -> Vec<Triangle> {
    /// The circumradius of an equilateral triangle of area 1.
    const RADIUS: f32 = 0.877;
    /// A box's mean width is 4 / pi and that triangle's is 1.451, and its sides are half empty.
    const HEIGHT: f32 = 1.755;
    let (extent, foot) = (max - min, ((min + max) / 2.0).with_y(min.y));
    let [a, b, c] = [0.0_f32, 120.0, 240.0].map(|degrees| {
        let (sin, cos) = degrees.to_radians().sin_cos();
        foot + RADIUS * extent * Vec3A::new(cos, 0.0, -sin)
    });
    let apex = foot + HEIGHT * extent.y * Vec3A::Y;
    vec![[a, b, apex], [b, c, apex], [c, a, apex], [c, b, a]]
}
