//! Advice that mentions settings. The library calls a setting by its own name, and the program by
//! its flag.

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Setting {
    Device,
    MemoryBudget,
    ObjectBudget,
    ObjectsResident,
    ChunkSize,
    Samples,
    LodRange,
    Mesher,
    NoData,
    Spacing,
    HeightRange,
    RawSize,
    RawType,
    ByteOrder,
    Encoding,
    ZUnit,
    Voids,
    Terrain,
    Confine,
    Strides,
    KeptShare,
    TextureSize,
    FeatureSize,
    Octaves,
    Persistence,
    Lacunarity,
    Bounds,
    Crs,
}

/// As a note mentions it. Notes are kept in files as text, so the program finds settings by name.
impl std::fmt::Display for Setting {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(formatter, "`{}`", self.name())
    }
}

impl Setting {
    /// Those that notes mention.
    pub const IN_NOTES: [Self; 9] = [
        Self::Spacing,
        Self::HeightRange,
        Self::RawSize,
        Self::RawType,
        Self::ByteOrder,
        Self::Encoding,
        Self::ZUnit,
        Self::NoData,
        Self::Terrain,
    ];

    /// The name of its field, where it has one.
    pub fn name(self) -> &'static str {
        match self {
            Self::Device => "device",
            Self::MemoryBudget | Self::ObjectBudget => "memory_budget_mib",
            Self::ObjectsResident => "resident",
            Self::ChunkSize => "chunk_size_m",
            Self::Samples => "samples",
            Self::LodRange => "LodRule::Radial",
            Self::Mesher => "mesher",
            Self::NoData => "nodata",
            Self::Spacing => "spacing_m",
            Self::HeightRange => "height_range_m",
            Self::RawSize => "raw_size",
            Self::RawType => "raw_type",
            Self::ByteOrder => "byte_order",
            Self::Encoding => "encoding",
            Self::ZUnit => "z_unit",
            Self::Voids => "voids",
            Self::Terrain => "terrain",
            Self::Confine => "confine",
            Self::Strides => "strides",
            Self::KeptShare => "kept_share",
            Self::TextureSize => "texture_side",
            Self::FeatureSize => "feature_size",
            Self::Octaves => "octaves",
            Self::Persistence => "persistence",
            Self::Lacunarity => "lacunarity",
            Self::Bounds => "bounds",
            Self::Crs => "crs",
        }
    }

    /// This setting with a value to give it.
    pub fn to(self, value: impl ToString) -> Mention {
        Mention { setting: self, value: Some(value.to_string()) }
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct Mention {
    pub setting: Setting,
    pub value: Option<String>,
}

impl From<Setting> for Mention {
    fn from(setting: Setting) -> Self {
        Self { setting, value: None }
    }
}

impl Mention {
    pub fn in_library_words(&self) -> String {
        let value = self.value.iter().map(|value| format!(" = {value}")).collect::<String>();
        format!("{}{value}", self.setting)
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct Advice {
    /// Each `{}` stands for a mention. It is never a user's text, which could hold braces too.
    template: &'static str,
    pub mentions: Vec<Mention>,
}

impl Advice {
    pub fn new(
        template: &'static str,
        mentions: impl IntoIterator<Item = impl Into<Mention>>,
    ) -> Self {
        Self { template, mentions: mentions.into_iter().map(Into::into).collect() }
    }

    pub fn worded(&self, word: impl Fn(&Mention) -> String) -> String {
        let words = self.mentions.iter().map(word).chain([String::new()]);
        self.template.split("{}").zip(words).map(|(text, word)| format!("{text}{word}")).collect()
    }
}
