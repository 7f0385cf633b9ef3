//! Rays against triangles, through a hierarchy of boxes.

use glam::Vec3A;

const LEAF_TRIANGLES: usize = 4;

pub type Triangle = [Vec3A; 3];

#[derive(Clone, Copy)]
pub struct Ray {
    pub origin: Vec3A,
    /// A unit vector.
    pub direction: Vec3A,
    pub length: f32,
}

#[derive(Clone, Copy)]
pub struct Hit {
    pub triangle: usize,
    /// Of the triangle's three corners.
    pub weights: [f32; 3],
    pub from_behind: bool,
}

/// Stored depth first, so a walk needs no stack.
struct Branch {
    min: Vec3A,
    max: Vec3A,
    /// Where the walk goes on if it misses this box.
    next: usize,
    /// Empty unless this is a leaf.
    leaf: std::ops::Range<usize>,
}

pub struct RayCaster {
    triangles: Vec<(Triangle, usize)>,
    branches: Vec<Branch>,
}

impl RayCaster {
    pub fn new(triangles: impl Iterator<Item = Triangle>) -> Self {
        let mut caster = Self { triangles: triangles.zip(0..).collect(), branches: Vec::new() };
        caster.build(0..caster.triangles.len());
        caster
    }

    fn build(&mut self, span: std::ops::Range<usize>) {
        let (index, triangles) = (self.branches.len(), &mut self.triangles[span.clone()]);
        let corners = triangles.iter().flat_map(|(corners, _)| *corners);
        let (min, max) = corners.fold((Vec3A::MAX, Vec3A::MIN), |(min, max), corner| {
            (min.min(corner), max.max(corner))
        });
        let is_leaf = triangles.len() <= LEAF_TRIANGLES;
        let leaf = if is_leaf { span.clone() } else { 0..0 };
        self.branches.push(Branch { min, max, next: 0, leaf });
        if !is_leaf {
            let (axis, half) = ((max - min).max_position(), triangles.len() / 2);
            let place = |([a, b, c], _): &(Triangle, usize)| (a + b + c)[axis];
            triangles.select_nth_unstable_by(half, |a, b| place(a).total_cmp(&place(b)));
            self.build(span.start..span.start + half);
            self.build(span.start + half..span.end);
        }
        self.branches[index].next = self.branches.len();
    }

    /// The nearest hit that `counts` accepts.
    pub fn cast(&self, mut ray: Ray, counts: impl Fn(&Hit) -> bool) -> Option<Hit> {
        let pace = ray.direction.recip().clamp(Vec3A::splat(-1e20), Vec3A::splat(1e20));
        let (mut index, mut nearest) = (0, None);
        while let Some(branch) = self.branches.get(index) {
            let [a, b] = [branch.min, branch.max].map(|side| (side - ray.origin) * pace);
            // The margin keeps a flat box from being missed by rounding.
            if a.min(b).max_element().max(0.0) > 1.0001 * a.max(b).min_element().min(ray.length) {
                index = branch.next;
                continue;
            }
            for &(corners, triangle) in &self.triangles[branch.leaf.clone()] {
                if let Some((distance, hit)) = meet(&ray, corners, triangle)
                    && counts(&hit)
                {
                    (ray.length, nearest) = (distance, Some(hit));
                }
            }
            index += 1;
        }
        nearest
    }
}

/// Möller and Trumbore's test.
fn meet(ray: &Ray, [a, b, c]: Triangle, triangle: usize) -> Option<(f32, Hit)> {
    let (to_b, to_c, from_a) = (b - a, c - a, ray.origin - a);
    let (across, along) = (ray.direction.cross(to_c), from_a.cross(to_b));
    let facing = to_b.dot(across);
    let [u, v, distance] =
        [from_a.dot(across), ray.direction.dot(along), to_c.dot(along)].map(|it| it / facing);
    let weights = [1.0 - u - v, u, v];
    let meets = weights.iter().all(|&it| it >= -1e-5) && (0.0..ray.length).contains(&distance);
    meets.then_some((distance, Hit { triangle, weights, from_behind: facing < 0.0 }))
}
