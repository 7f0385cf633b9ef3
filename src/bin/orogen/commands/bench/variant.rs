//! The ways of drawing that the benchmark compares.

use orogen::{LodRule, Selection, ViewSettings};

use crate::view_args::{Names, name_of};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Variant {
    Gpu,
    GpuNoOcclusion,
    Cpu,
    CpuDraws,
    Distance,
    Full,
}

pub const VARIANTS: Names<Variant> = &[
    ("gpu", Variant::Gpu),
    ("gpu-no-occlusion", Variant::GpuNoOcclusion),
    ("cpu", Variant::Cpu),
    ("cpu-draws", Variant::CpuDraws),
    ("distance", Variant::Distance),
    ("full", Variant::Full),
];

impl Variant {
    pub fn name(self) -> &'static str {
        name_of(VARIANTS, &self)
    }

    /// `range` is that of the `distance` variant.
    pub fn settings(self, mut settings: ViewSettings, range: f64) -> ViewSettings {
        settings.reuse_selection = false;
        settings.occlusion &= self == Self::Gpu;
        settings.selection = match self {
            Self::Cpu => Selection::Cpu,
            Self::CpuDraws => Selection::CpuDraws,
            _ => Selection::Gpu,
        };
        settings.rule = match self {
            Self::Distance => LodRule::Distance(range),
            Self::Full => LodRule::Full,
            _ => settings.rule,
        };
        settings
    }
}
