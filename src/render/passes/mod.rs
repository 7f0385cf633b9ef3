//! One file for each pass. Their order and the barriers between them are in frame.rs.

pub mod adaptive;
pub mod capture;
pub mod deferred;
pub mod light;
pub mod occlusion;
pub mod refine;
pub mod sky;
pub mod terrain;
