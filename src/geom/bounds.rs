//! Boxes and view frusta.

use glam::{DVec3, DVec4};

/// An axis-aligned box in world space.
#[derive(Clone, Copy, Debug)]
pub struct Aabb {
    pub min: DVec3,
    pub max: DVec3,
}

impl Aabb {
    pub fn centre(&self) -> DVec3 {
        (self.min + self.max) / 2.0
    }

    /// The shortest step from `point` into the box, without signs.
    pub fn gap(&self, point: DVec3) -> DVec3 {
        (self.min - point).max(point - self.max).max(DVec3::ZERO)
    }

    /// Where a ray enters and leaves the box, in lengths of `direction`, not before its origin.
    pub fn crossing(&self, origin: DVec3, direction: DVec3) -> Option<[f64; 2]> {
        let (mut enter, mut leave) = (0.0_f64, f64::INFINITY);
        for axis in 0..3 {
            let [low, high] = [self.min[axis], self.max[axis]].map(|side| side - origin[axis]);
            if direction[axis] != 0.0 {
                let [a, b] = [low / direction[axis], high / direction[axis]];
                (enter, leave) = (enter.max(a.min(b)), leave.min(a.max(b)));
            } else if low > 0.0 || high < 0.0 {
                return None;
            }
        }
        (enter <= leave).then_some([enter, leave])
    }
}

/// The four sides of a view. They meet at the eye, so no near plane is needed to cull what lies
/// behind it.
#[derive(Clone, Copy, Debug)]
pub struct Frustum {
    pub eye: DVec3,
    /// Unit normals that point inward.
    pub normals: [DVec3; 4],
    /// The far plane's inward normal, and its distance from the eye.
    pub far: Option<DVec4>,
}

impl Frustum {
    pub fn contains(&self, point: DVec3) -> bool {
        self.normals.iter().all(|normal| normal.dot(point - self.eye) >= 0.0)
            && self.far.is_none_or(|far| far.dot((point - self.eye).extend(1.0)) >= 0.0)
    }
}
