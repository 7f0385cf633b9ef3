//! Pictures of the models, which stand in for them from afar. See shaders/include/plant_sprite.glsl.

use std::f32::consts::FRAC_PI_2;

use glam::{Vec2, Vec3, Vec3Swizzles, vec2, vec3};

use super::models::{Corner, Model};
use super::sheet::{MIPS, SIDE, Sheet};

/// From the side to straight above, in equal steps.
pub const VIEWS: usize = 5;

/// `cards` are the mips of each card.
pub fn picture(model: &Model, view: usize, cards: &[Vec<Sheet>]) -> Sheet {
    let (sin, cos) = (FRAC_PI_2 * view as f32 / (VIEWS - 1) as f32).sin_cos();
    let radius = model.radius();
    let half = vec3(radius, 0.5 * cos + radius * sin, 0.5 * sin + radius * cos);
    let project = |corner: Corner| {
        let Vec3 { x, y, z } = corner.point - 0.5 * Vec3::Y;
        let place = 0.5 * vec3(x, z * sin - y * cos, y * sin + z * cos) / half + 0.5;
        Corner { point: place * vec3(SIDE as f32, SIDE as f32, 1.0), ..corner }
    };
    let mut sheet = Sheet::blank();
    for quad in &model.quads {
        let corners = quad.corners.map(|corner| (project(corner), corner.point.y));
        for triangle in [[0, 1, 2], [2, 1, 3]] {
            fill(&mut sheet, triangle.map(|index| corners[index]), &cards[quad.card as usize]);
        }
    }
    sheet
}

/// Each corner comes with its height, since what is under the ground is left out.
fn fill(sheet: &mut Sheet, corners: [(Corner, f32); 3], mips: &[Sheet]) {
    let ([a, b, c], heights) = (corners.map(|it| it.0), Vec3::from(corners.map(|it| it.1)));
    let [first, second, third] = [a, b, c].map(|it| it.point.xy());
    let area = (second - first).perp_dot(third - first);
    let texels = (b.uv - a.uv).perp_dot(c.uv - a.uv) * (SIDE * SIDE) as f32;
    let card = &mips[((0.5 * (texels / area).abs().log2()) as usize).min(MIPS - 1)];
    let [low, high] = [first.min(second).min(third), first.max(second).max(third) + 1.0]
        .map(|it| it.clamp(Vec2::ZERO, Vec2::splat(SIDE as f32)).as_usizevec2());
    for (x, y) in (low.y..high.y).flat_map(|y| (low.x..high.x).map(move |x| (x, y))) {
        let [one, two, three] =
            [first, second, third].map(|it| it - vec2(x as f32, y as f32) - 0.5);
        let weights = vec3(two.perp_dot(three), three.perp_dot(one), one.perp_dot(two)) / area;
        let depth = weights.dot(vec3(a.point.z, b.point.z, c.point.z));
        let texel = &mut sheet.texels[y * SIDE + x];
        if weights.cmpge(Vec3::ZERO).all() && depth > texel.z && weights.dot(heights) > 0.0 {
            let own = card.nearest(a.uv * weights.x + b.uv * weights.y + c.uv * weights.z);
            if own.w > 0.5 {
                *texel = vec3(own.x * weights.dot(vec3(a.shade, b.shade, c.shade)), own.y, depth)
                    .extend(1.0);
            }
        }
    }
}
