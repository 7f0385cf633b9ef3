//! The input flags.
