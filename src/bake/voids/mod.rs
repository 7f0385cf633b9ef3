//! Heights for samples that have no data.
