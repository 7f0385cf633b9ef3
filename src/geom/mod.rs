//! Pure maths: quadtree addresses, boxes, frusta and the camera.

mod bounds;
mod camera;
mod layout;
mod plane;

pub use bounds::{Aabb, Frustum};
pub use camera::Camera;
pub use layout::{Address, Layout};
pub use plane::Plane;
