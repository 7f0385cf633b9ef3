//! Changes to a terrain while it is in use. docs/editing.md describes them.
//!
//! Edited tiles are copies that lie over the source's. An edit writes level 0, and all that the
//! bake derives is then made again, level by level, as far as it really changes.

mod bounds;
mod brush;
mod derive;
mod file;
mod ground;
mod history;
mod memo;
mod overlay;
mod records;
mod region;
mod source;

pub use brush::{Brush, MAX_RADIUS, Stroke};
#[cfg(any(test, fuzzing))]
pub use file::load;
pub use region::Region;
pub use source::Edited;
