//! Procedural terrain.
