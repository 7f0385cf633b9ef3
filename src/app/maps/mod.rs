//! Maps and answers: the terrain from straight above, its slopes, and what can be seen from a point.

pub mod ortho;
mod sheet;
mod slope;
