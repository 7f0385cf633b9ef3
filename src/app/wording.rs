//! The library's advice in the program's words, which are flags.

use crate::Error;
use crate::advice::{Mention, Setting};

pub fn explain(error: &Error) -> String {
    error.worded(as_flag)
}

/// A note of the library's, with flags for the settings that it mentions.
pub fn reword(note: &str) -> String {
    Setting::IN_NOTES.into_iter().fold(note.to_owned(), |note, setting| {
        let flag = as_flag(&setting.into());
        note.replace(&format!("{setting} ="), &flag).replace(&setting.to_string(), &flag)
    })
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
        Setting::Mesher => "--mesher",
        Setting::NoData => "--nodata",
        Setting::Spacing => "--spacing",
        Setting::HeightRange => "--height-range",
        Setting::RawSize => "--raw-size",
        Setting::RawType => "--raw-type",
        Setting::ByteOrder => "--byte-order",
        Setting::Encoding => "--encoding",
        Setting::ZUnit => "--z-unit",
        Setting::Voids => "--voids",
        Setting::Terrain => "--terrain",
        Setting::Confine => "--confine",
        Setting::Strides => "--strides",
        Setting::KeptShare => "--keep",
        Setting::TextureSize => "--texture-size",
        Setting::FeatureSize => "--feature-size",
        Setting::Octaves => "--octaves",
        Setting::Persistence => "--persistence",
        Setting::Lacunarity => "--lacunarity",
        Setting::Bounds => "--bounds",
        Setting::Crs => "--crs",
    };
    value.as_ref().map_or_else(|| flag.to_owned(), |value| format!("{flag} {value}"))
}
