//! The shape of the crate, read from its source: which way imports run, and what is public.

mod api;
mod imports;
mod modules;
mod wording;
