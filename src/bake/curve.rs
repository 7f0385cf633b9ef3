//! The height curve.
