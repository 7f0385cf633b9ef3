//! The flags for objects, and the way from them to a scene that can be drawn.

mod nature;
mod shapes;

use std::path::PathBuf;

use clap::{Args, ValueHint};
use serde_json::Value;

use crate::app::console;
use crate::app::input::value::{Names, one_of, within};
use crate::headless::ObjectScene;
use crate::{FrameReport, ObjectOptions, ObjectRule, ObjectSettings, Objects, Result, Terrain};

const OBJECTS: &str = "Objects";

#[derive(Clone, Copy, Debug)]
enum Rule {
    Error,
    ScreenHeight,
}

const RULES: Names<Rule> = &[("error", Rule::Error), ("screen-height", Rule::ScreenHeight)];

#[derive(Args, Clone, Debug)]
pub struct ObjectArgs {
    /// Objects that `orogen bake` made
    #[arg(long, value_name = "F.hlod", value_hint = ValueHint::FilePath, conflicts_with_all = ["trees", "rocks"], help_heading = OBJECTS)]
    pub objects: Option<PathBuf>,
    /// Generated trees for each square kilometre
    #[arg(long, value_name = "N", default_value_t = 0.0, value_parser = within(0.0, 1e6), help_heading = OBJECTS)]
    pub trees: f64,
    /// Generated rocks for each square kilometre
    #[arg(long, value_name = "N", default_value_t = 0.0, value_parser = within(0.0, 1e6), help_heading = OBJECTS)]
    pub rocks: f64,
    /// Draw no objects, whatever the scene asks for
    #[arg(long, conflicts_with_all = ["objects", "trees", "rocks"], help_heading = OBJECTS)]
    pub no_objects: bool,
    /// Draw every original that is in the frustum, and no proxy
    #[arg(long, help_heading = OBJECTS)]
    pub no_hlod: bool,
    /// What makes a proxy give way
    #[arg(long, value_name = "RULE", default_value = "error", value_parser = one_of(RULES), ignore_case = true, help_heading = OBJECTS)]
    object_lod: Rule,
    /// For error: the most that a proxy may differ, in pixels [default: --max-error]
    #[arg(long, value_name = "PX", value_parser = within(1e-6, 1e9), allow_hyphen_values = true, help_heading = OBJECTS)]
    object_error: Option<f64>,
    /// For screen-height: a proxy gives way above this share of the image's height
    #[arg(long, value_name = "SHARE", default_value_t = 0.3, value_parser = within(1e-6, 1e6), allow_hyphen_values = true, help_heading = OBJECTS)]
    refine_above: f64,
    /// For screen-height: the root is hidden below this share of the image's height
    #[arg(long, value_name = "SHARE", default_value_t = 0.01, value_parser = within(0.0, 1e6), allow_hyphen_values = true, help_heading = OBJECTS)]
    hide_below: f64,
    /// Objects cast shadows out to this many metres; 0 for none
    #[arg(long, value_name = "M", default_value_t = ObjectSettings::default().shadow_range_m, value_parser = within(0.0, 1e6), allow_hyphen_values = true, help_heading = OBJECTS)]
    object_shadows: f64,
    /// GPU memory for objects [default: 512, or less on a small device]
    #[arg(long, value_name = "MIB", value_parser = clap::value_parser!(u32).range(1..), help_heading = OBJECTS)]
    object_budget: Option<u32>,
    /// Load all objects and proxies, and keep them
    #[arg(long, conflicts_with = "object_budget", help_heading = OBJECTS)]
    objects_resident: bool,
}

impl ObjectArgs {
    pub fn files(&self) -> Vec<PathBuf> {
        Vec::from_iter(self.objects.clone())
    }

    /// Those that the benchmark times on the built-in terrain.
    pub fn scatter_samples(&mut self) {
        (self.trees, self.rocks) = (120.0, 20.0);
        self.object_error.get_or_insert(2.0);
    }

    pub fn asks_for_objects(&self) -> bool {
        self.objects.is_some() || self.trees > 0.0 || self.rocks > 0.0
    }

    /// The rule that the flags choose, `--no-hlod` aside.
    pub fn rule(&self, max_error_px: f64) -> ObjectRule {
        let Self { refine_above, hide_below, .. } = *self;
        match self.object_lod {
            Rule::Error => ObjectRule::Error(self.object_error.unwrap_or(max_error_px)),
            Rule::ScreenHeight => ObjectRule::ScreenHeight { refine_above, hide_below },
        }
    }
}

/// The objects that the flags ask for, opened or generated.
pub fn load(
    args: &ObjectArgs,
    terrain: &Terrain,
    environment: &crate::Environment,
    max_error_px: f64,
) -> Result<Option<ObjectScene>> {
    let objects = match &args.objects {
        Some(path) => Some(Objects::open(path)?),
        None => nature::grow(&terrain.unedited(), [args.trees, args.rocks], environment)?,
    };
    let Some(objects) = objects else { return Ok(None) };
    warn_of_misfit(&objects, terrain);
    let (mut options, mut settings) = (ObjectOptions::default(), ObjectSettings::default());
    (options.memory_budget_mib, options.resident) = (args.object_budget, args.objects_resident);
    settings.rule = if args.no_hlod { ObjectRule::Originals } else { args.rule(max_error_px) };
    settings.shadow_range_m = args.object_shadows;
    Ok(Some(ObjectScene { objects, options, settings }))
}

fn warn_of_misfit(objects: &Objects, terrain: &Terrain) {
    if let Some(baked) = objects.exaggeration().filter(|&it| it != terrain.exaggeration()) {
        console::note(format_args!(
            "warning: the objects stand on ground exaggerated by {baked}; give --exaggeration \
             {baked}, or bake them again"
        ));
    }
    let ([min, max], [near, far]) = (objects.bounds_m(), terrain.bounds_m());
    if [0, 2].into_iter().any(|axis| max[axis] < near[axis] || min[axis] > far[axis]) {
        console::note("warning: all objects lie off this terrain; were they baked for another?");
    }
}

/// Adds the objects' counts to those of a frame, and warns of any limit that they hit.
pub fn report(scene: Option<&ObjectScene>, frame: &FrameReport, counts: &mut Value) {
    let FrameReport { objects: stats, object_streaming: streaming, .. } = frame;
    counts["object_triangles"] = stats.triangles.into();
    counts["object_shadow_triangles"] = stats.shadow_triangles.into();
    counts["object_vertices"] = stats.vertices.into();
    counts["object_draw_calls"] = stats.draw_calls.into();
    counts["object_originals"] = stats.originals.into();
    counts["object_proxies"] = stats.proxies.into();
    counts["object_resident_mib"] = streaming.resident_mib.into();
    counts["object_budget_limit_hit"] = streaming.budget_limit_hit.into();
    counts["object_limit_hit"] = stats.limit_hit.into();
    if streaming.budget_limit_hit {
        console::note(
            "warning: objects are coarser than asked for, or missing; raise --object-budget",
        );
    }
    if let Some(scene) = scene.filter(|_| stats.limit_hit) {
        let remedy = match scene.settings.rule {
            ObjectRule::Originals => "leave out --no-hlod, or look at fewer objects",
            ObjectRule::ScreenHeight { .. } => "raise --refine-above",
            _ => "raise --object-error",
        };
        console::note(format_args!(
            "warning: too many object triangles, so some are missing; {remedy}"
        ));
    }
}
