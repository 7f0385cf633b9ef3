//! Ground that is made as it is seen: endless worlds, and detail below a source's cells.
//! docs/invented.md describes both.

mod detail;
mod endless;
mod estimate;
mod relief;

pub use detail::{Detailed, MAX_DETAIL, most_detail};
pub use endless::Endless;
