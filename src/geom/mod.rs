//! Pure maths: quadtree addresses, boxes, frusta, the camera and the ellipsoid.

mod array2;
mod bend;
mod bounds;
mod camera;
mod cubic;
mod ellipsoid;
mod layout;
mod lens;
mod rect;

pub use array2::Array2;
pub use bend::Bend;
pub use bounds::{Aabb, Frustum};
pub use camera::Camera;
pub use cubic::{Cubic, stretches};
pub use ellipsoid::Ellipsoid;
pub use layout::{Address, Layout};
pub use rect::Rect;
