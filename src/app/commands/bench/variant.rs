//! The ways of drawing that the benchmark compares, and which of them differ in one thing.

use crate::app::console;
use crate::app::timings::comparison::Pair;
use crate::app::view_args::{Names, SELECTIONS, name_of};
use crate::{Error, LodRule, Mesher, Result, Selection, Shading, ViewSettings};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Variant {
    Gpu,
    GpuAgain,
    GpuNoOcclusion,
    Cpu,
    CpuThreads,
    Grid,
    CpuGrid,
    CpuDraws,
    Distance,
    DistanceOcclusion,
    Full,
    GpuLit,
    GpuEarth,
}

use Variant::*;

pub const VARIANTS: Names<Variant> = &[
    ("gpu", Gpu),
    ("gpu-again", GpuAgain),
    ("gpu-no-occlusion", GpuNoOcclusion),
    ("cpu", Cpu),
    ("cpu-threads", CpuThreads),
    ("grid", Grid),
    ("cpu-grid", CpuGrid),
    ("cpu-draws", CpuDraws),
    ("distance", Distance),
    ("distance-occlusion", DistanceOcclusion),
    ("full", Full),
    ("gpu-lit", GpuLit),
    ("gpu-earth", GpuEarth),
];

const PAIRS: &[(Variant, Variant, &str)] = &[
    (GpuNoOcclusion, Cpu, "where nodes are selected"),
    (GpuNoOcclusion, CpuThreads, "where nodes are selected"),
    (Cpu, CpuThreads, "the number of threads"),
    (CpuGrid, CpuDraws, "the number of draws"),
    (Gpu, GpuNoOcclusion, "occlusion culling"),
    (Gpu, Grid, "the mesher"),
    (Cpu, CpuGrid, "the mesher"),
    (GpuNoOcclusion, Distance, "the LOD scheme"),
    (Gpu, DistanceOcclusion, "the LOD scheme"),
    (GpuNoOcclusion, Full, "the LOD scheme"),
    (Gpu, GpuLit, "shading"),
    (Gpu, GpuEarth, "curvature"),
    (Gpu, GpuAgain, "nothing: must tie"),
    (Gpu, Full, "scheme and culling: must not tie"),
];

impl Variant {
    pub fn name(self) -> &'static str {
        name_of(VARIANTS, &self)
    }

    pub fn selection(self) -> Selection {
        match self {
            Cpu | CpuGrid => Selection::Cpu,
            CpuThreads => Selection::CpuThreads,
            CpuDraws => Selection::CpuDraws,
            _ => Selection::Gpu,
        }
    }

    pub fn has_range(self) -> bool {
        matches!(self, Distance | DistanceOcclusion)
    }

    /// `range` is that of the distance rule.
    pub fn settings(self, mut settings: ViewSettings, range: f64) -> ViewSettings {
        settings.reuse_selection = false;
        settings.occlusion &= settings.culling
            && matches!(self, Gpu | GpuAgain | GpuLit | GpuEarth | Grid | DistanceOcclusion);
        settings.selection = self.selection();
        if matches!(self, Grid | CpuGrid | CpuDraws | Distance | DistanceOcclusion | Full) {
            settings.mesher = Some(Mesher::Grid);
        }
        match self {
            Distance | DistanceOcclusion => settings.rule = LodRule::Distance(range),
            Full => settings.rule = LodRule::Full,
            GpuLit => settings.shading = Shading::Lit,
            _ => {}
        }
        settings
    }
}

/// Those that `named` lists, or all, in their usual order; but only the ones that select where
/// `selection` says.
pub fn chosen(
    named: &[Variant],
    selection: Option<Selection>,
    shading: Shading,
    is_invented: bool,
) -> Result<Vec<Variant>> {
    let is_default = |variant| match variant {
        GpuLit => shading == Shading::Plain,
        GpuEarth => false,
        // These would fill any memory with invented ground.
        Full | Distance | DistanceOcclusion => !is_invented,
        _ => true,
    };
    let mut variants: Vec<_> = VARIANTS.iter().map(|&(_, variant)| variant).collect();
    variants.retain(|&it| if named.is_empty() { is_default(it) } else { named.contains(&it) });
    let Some(selection) = selection else { return Ok(variants) };
    variants
        .retain(|&it| it.selection() == selection || (it, selection) == (CpuDraws, Selection::Cpu));
    let flag = format!("--selection {}", name_of(SELECTIONS, &selection));
    if variants.is_empty() {
        return Err(Error::setting(format!("{flag} rules out all of --variants; leave one out")));
    }
    let names: Vec<_> = variants.iter().map(|variant| variant.name()).collect();
    console::note(format_args!("note: with {flag}, only these run: {}", names.join(", ")));
    Ok(variants)
}

/// The pairs among `variants`, but for those that `base` makes the same.
pub fn pairs(variants: &[Variant], base: ViewSettings) -> Vec<Pair> {
    let settings = |variant: Variant| variant.settings(base, f64::NAN);
    // Without occlusion culling, `gpu` can stand in for `gpu-no-occlusion`.
    let flown = |wanted: Variant| {
        let twin = Some(Gpu).filter(|_| wanted == GpuNoOcclusion && !settings(Gpu).occlusion);
        [wanted].into_iter().chain(twin).find(|variant| variants.contains(variant))
    };
    let mut pairs: Vec<Pair> = Vec::new();
    for &(a, b, differs) in PAIRS {
        if let (Some(a), Some(b)) = (flown(a), flown(b))
            && (matches!(b, GpuAgain | GpuEarth) || settings(a) != settings(b))
            && pairs.iter().all(|it| (it.a, it.b) != (a.name(), b.name()))
        {
            pairs.push(Pair { a: a.name(), b: b.name(), differs, compares_host: b != Full });
        }
    }
    pairs
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_pair_but_the_two_controls_differs_in_one_setting() {
        let base = ViewSettings { shading: Shading::Plain, ..ViewSettings::default() };
        for &(first, second, differs) in PAIRS {
            let [a, b] = [first, second].map(|variant| variant.settings(base, 2.0));
            let differences = [
                a.selection != b.selection,
                a.occlusion != b.occlusion,
                (a.rule, a.mesher) != (b.rule, b.mesher),
                a.shading != b.shading,
                second == GpuEarth,
            ];
            let count = differences.into_iter().filter(|&differs| differs).count();
            assert_eq!(count == 1, !differs.contains("must"), "{first:?} and {second:?}");
        }
    }

    #[test]
    fn gpu_and_cpu_are_a_pair_only_without_occlusion_culling() {
        let mut base = ViewSettings::default();
        assert!(pairs(&[Gpu, Cpu], base).is_empty());
        base.occlusion = false;
        let names =
            |variants| pairs(variants, base).iter().map(|it| [it.a, it.b]).collect::<Vec<_>>();
        assert_eq!(names(&[Gpu, Cpu]), [["gpu", "cpu"]]);
        assert!(names(&[Gpu, GpuNoOcclusion]).is_empty());
    }
}
