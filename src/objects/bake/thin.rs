//! Thins out foliage. Loose cards have no edges to collapse, so some are dropped and the others
//! grow to cover as much.

use std::collections::{BTreeMap, HashMap};

use glam::Vec3A;

use super::ray_caster::Triangle;

/// A part grows by at most this share of the error on each side.
const GROWTH: f32 = 0.6;
/// Parts over this share of the model's size are its frame, and all stay.
const MAX_SHARE: f32 = 0.25;

/// `size` is that of the whole model.
pub fn thin(triangles: &[Triangle], size: f32, error: f32) -> Vec<Triangle> {
    let (mut kept, mut owed) = (Vec::new(), 0.5);
    for part in loose_parts(triangles) {
        let corners = part.as_flattened().iter().copied();
        let [min, max] =
            [Vec3A::min, Vec3A::max].map(|pick| corners.clone().fold(part[0][0], pick));
        let width = (max - min).max_element();
        if width > MAX_SHARE * size {
            kept.extend(part);
            continue;
        }
        let growth = 1.0 + 2.0 * GROWTH * error / width;
        owed += growth.powi(-2);
        if owed >= 1.0 {
            owed -= 1.0;
            let grown = |corner| min.midpoint(max).lerp(corner, growth);
            kept.extend(part.iter().map(|triangle| triangle.map(grown)));
        }
    }
    kept
}

/// The sets of triangles that hang together by their corners.
fn loose_parts(triangles: &[Triangle]) -> impl Iterator<Item = Vec<Triangle>> {
    fn root(parents: &mut [usize], mut at: usize) -> usize {
        while parents[at] != at {
            parents[at] = parents[parents[at]];
            at = parents[at];
        }
        at
    }
    let (mut parents, mut first_users) = (Vec::from_iter(0..triangles.len()), HashMap::new());
    for (index, triangle) in triangles.iter().enumerate() {
        for corner in triangle {
            let other = *first_users.entry(corner.to_array().map(f32::to_bits)).or_insert(index);
            let [own, other] = [index, other].map(|it| root(&mut parents, it));
            parents[own] = other;
        }
    }
    let mut parts = BTreeMap::<_, Vec<_>>::new();
    for (index, &triangle) in triangles.iter().enumerate() {
        parts.entry(root(&mut parents, index)).or_default().push(triangle);
    }
    parts.into_values()
}
