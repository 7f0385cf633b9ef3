//! The library's advice in the program's words, which are flags.

use crate::Error;
use crate::advice::{Mention, Setting};

pub fn explain(error: &Error) -> String {
    error.worded(as_flag)
}

pub fn as_flag(Mention { setting, value }: &Mention) -> String {
    let flag = match setting {
        Setting::Device => "--device",
        Setting::MemoryBudget => "--memory-budget",
        Setting::ObjectBudget => "--object-budget",
        Setting::ObjectsResident => "--objects-resident",
        Setting::ChunkSize => "--chunk-size",
        Setting::Samples => "--msaa",
        Setting::LodRange => "--lod-range",
        Setting::NoData => "--nodata",
    };
    value.as_ref().map_or_else(|| flag.to_owned(), |value| format!("{flag} {value}"))
}
