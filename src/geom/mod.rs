//! Pure maths: quadtree addresses, boxes, frusta and the camera.

mod array2;
mod bounds;
mod camera;
mod layout;
mod lens;
mod rect;

pub use array2::Array2;
pub use bounds::{Aabb, Frustum};
pub use camera::Camera;
pub use layout::{Address, Layout};
pub use rect::Rect;
