//! The flags that `view`, `render` and `bench` share.

use std::sync::Arc;

use clap::Args;

use crate::app::earth_args::{EarthArgs, SWITCH};
use crate::app::input::value::{one_of, within};
use crate::app::marks::Marks;
use crate::app::pose::{CAMERA, Pose, numbers, point};
use crate::app::site::Site;
use crate::app::surface_args::SurfaceArgs;
use crate::app::viewshed::{OVERLAYS, Viewshed, ViewshedArgs};
use crate::app::{console, framing, shell};
use crate::headless::{HeadlessDevice, Instance, ValidationLog};
use crate::{
    Camera, Environment, GroundColors, LodRule, Mesher, Palette, Quality, Result, Selection,
    Shading, Terrain, ViewSettings,
};

const DETAIL: &str = "Level of detail";
const PICTURE: &str = "Picture";
const DEVICE: &str = "Device";

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Rule {
    Error,
    Distance,
    Radial,
    Full,
}

pub use crate::app::input::value::Names;

pub const RULES: Names<Rule> = &[
    ("error", Rule::Error),
    ("distance", Rule::Distance),
    ("radial", Rule::Radial),
    ("full", Rule::Full),
];
pub const MESHERS: Names<Mesher> = &[("adaptive", Mesher::Adaptive), ("grid", Mesher::Grid)];
pub const SELECTIONS: Names<Selection> =
    &[("gpu", Selection::Gpu), ("cpu", Selection::Cpu), ("cpu-threads", Selection::CpuThreads)];
pub const QUALITIES: Names<Quality> =
    &[("low", Quality::Low), ("medium", Quality::Medium), ("high", Quality::High)];
pub const PALETTES: Names<Palette> = &[("temperate", Palette::Temperate), ("arid", Palette::Arid)];
const EDGES: Names<bool> = &[("block", true), ("open", false)];
pub const SHADINGS: Names<Shading> = &[
    ("lit", Shading::Lit),
    ("plain", Shading::Plain),
    ("lod", Shading::Lod),
    ("error", Shading::Error),
    ("slope", Shading::Slope),
    ("normals", Shading::Normals),
    ("shadow", Shading::Shadow),
];

pub fn name_of<T: PartialEq>(names: Names<T>, value: &T) -> &'static str {
    names.iter().find(|(_, named)| named == value).map_or("", |(name, _)| name)
}

#[derive(Args, Clone, Debug)]
pub struct ViewArgs {
    #[command(flatten)]
    pub pose: Pose,
    /// Vertical field of view
    #[arg(long, value_name = "DEG", default_value_t = 60.0, value_parser = within(1e-3, 179.0), allow_hyphen_values = true, help_heading = CAMERA)]
    pub fov: f64,
    /// Image size in pixels
    #[arg(long, value_name = "WxH", default_value = "1280x720", value_parser = image_size, help_heading = CAMERA)]
    pub size: [u32; 2],

    /// The most that the drawn surface may differ from the source, in pixels
    #[arg(long, value_name = "PX", default_value_t = 1.0, value_parser = within(1e-6, 1e9), allow_hyphen_values = true, help_heading = DETAIL)]
    pub max_error: f64,
    /// What makes the mesh [default: adaptive; grid for another --lod, for --patch-size or --max-patches, and for a version 1 file]
    #[arg(long, value_name = "KIND", value_parser = one_of(MESHERS), ignore_case = true, help_heading = DETAIL)]
    pub mesher: Option<Mesher>,
    /// Where nodes are selected [default: gpu; for bench, each in turn]
    #[arg(long, value_name = "WHERE", value_parser = one_of(SELECTIONS), ignore_case = true, help_heading = DETAIL)]
    pub selection: Option<Selection>,
    /// What makes a node split
    #[arg(long, value_name = "RULE", default_value = "error", value_parser = one_of(RULES), ignore_case = true, help_heading = DETAIL)]
    pub lod: Rule,
    /// Split within this many node sides [default: 8 for distance, the least possible for radial]
    #[arg(long, value_name = "R", value_parser = within(1e-6, 1e9), allow_hyphen_values = true, help_heading = DETAIL)]
    pub lod_range: Option<f64>,
    /// Cells along a patch's side: 8, 16, 32, 64 or 128 [default: 8, or that of an .orogen file]
    #[arg(long, value_name = "N", value_parser = patch_size, help_heading = DETAIL)]
    pub patch_size: Option<u32>,
    /// Choose detail from this point, not from the eye
    #[arg(long, value_name = "X,Y,Z", value_parser = point, allow_hyphen_values = true, help_heading = DETAIL)]
    pub lod_eye: Option<[f64; 3]>,
    /// Turn off all culling
    #[arg(long, help_heading = DETAIL)]
    pub no_cull: bool,
    /// Turn off occlusion culling only
    #[arg(long, help_heading = DETAIL)]
    pub no_occlusion: bool,
    /// Capacity of the grid mesher's patch buffer [default: enough for any ordinary view at 4K]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..), help_heading = DETAIL)]
    pub max_patches: Option<u32>,
    /// Capacity of the adaptive mesh [default: enough for any ordinary view of this size and bound]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..=15_000_000), help_heading = DETAIL)]
    pub max_triangles: Option<u32>,
    /// GPU memory for terrain tiles [default: 512, or less on a small device]
    #[arg(long, value_name = "MIB", value_parser = clap::value_parser!(u32).range(1..), help_heading = DETAIL)]
    pub memory_budget: Option<u32>,

    /// What the pixels show [default: lit; for bench, plain]
    #[arg(long, value_name = "VIEW", value_parser = one_of(SHADINGS), ignore_case = true, help_heading = PICTURE)]
    pub shading: Option<Shading>,
    /// How much work shading does [default: high on a GPU, medium in software]
    #[arg(long, value_name = "LEVEL", value_parser = one_of(QUALITIES), ignore_case = true, help_heading = PICTURE)]
    pub quality: Option<Quality>,
    /// Draw at this share of the size, from 0.25 to 2, and resample. The bound counts the drawn pixels
    #[arg(long, value_name = "K", default_value_t = 1.0, value_parser = within(0.25, 2.0), allow_hyphen_values = true, help_heading = PICTURE)]
    pub render_scale: f64,
    /// Samples per pixel
    #[arg(long, value_name = "N", default_value_t = 1, value_parser = samples, help_heading = PICTURE)]
    pub msaa: u32,
    /// Degrees; the azimuth runs clockwise from north [default: 235,26]
    #[arg(long, value_name = "AZIMUTH,ELEVATION", value_parser = sun, allow_hyphen_values = true, help_heading = PICTURE)]
    pub sun: Option<[f64; 2]>,
    /// Thickness of the air: 0 is none, 1 a clear day
    #[arg(long, value_name = "K", default_value_t = 1.0, value_parser = within(0.0, 1e3), allow_hyphen_values = true, help_heading = PICTURE)]
    pub haze: f64,
    /// Invented detail, forests, rocks, grass and clouds together [default: on in the viewer and the built-in scene, unless the ground has colours or objects of yours]
    #[arg(long, value_name = "STATE", value_parser = one_of(SWITCH), ignore_case = true, help_heading = PICTURE)]
    pub nature: Option<bool>,
    /// Whether the terrain's sides are closed, as those of a block
    #[arg(long, value_name = "KIND", default_value = "block", value_parser = one_of(EDGES), action = clap::ArgAction::Set, ignore_case = true, help_heading = PICTURE)]
    pub edge: bool,
    /// Share of the sky that clouds cover, from 0 to 1 [default: 0.3 with nature, else 0]
    #[arg(long, value_name = "SHARE", value_parser = within(0.0, 1.0), allow_hyphen_values = true, help_heading = PICTURE)]
    pub clouds: Option<f64>,
    /// The seconds for which wind has moved clouds, waves and plants. It runs on through a path
    #[arg(long, value_name = "S", default_value_t = 0.0, value_parser = within(0.0, 1e9), allow_hyphen_values = true, help_heading = PICTURE)]
    pub clock: f64,
    /// How far mist fills the valleys, from 0 to 1
    #[arg(long, value_name = "SHARE", default_value_t = 0.0, value_parser = within(0.0, 1.0), allow_hyphen_values = true, help_heading = PICTURE)]
    pub mist: f64,
    /// Height at which snow begins, in the source's metres [default: by the terrain's range]
    #[arg(long, value_name = "M", value_parser = within(-1e9, 1e9), allow_hyphen_values = true, help_heading = PICTURE)]
    pub snow_line: Option<f64>,
    /// Height at which forest ends, in the source's metres [default: by the terrain's range]
    #[arg(long, value_name = "M", value_parser = within(-1e9, 1e9), allow_hyphen_values = true, help_heading = PICTURE)]
    pub tree_line: Option<f64>,
    /// The colours of natural ground
    #[arg(long, value_name = "NAME", default_value = "temperate", value_parser = one_of(PALETTES), ignore_case = true, help_heading = PICTURE)]
    pub palette: Palette,
    /// Draw no sea unless --water-level asks for one
    #[arg(long, help_heading = PICTURE)]
    pub no_sea: bool,
    /// Height of still water, in the source's metres [default: the sea's, if the terrain has one]
    #[arg(long, value_name = "M", value_parser = within(-1e9, 1e9), allow_hyphen_values = true, help_heading = PICTURE)]
    pub water_level: Option<f64>,
    /// Draw a contour line every so many of the source's metres
    #[arg(long, value_name = "M", value_parser = within(1e-6, 1e9), allow_hyphen_values = true, help_heading = PICTURE)]
    pub contours: Option<f64>,
    /// Draw the triangles' edges
    #[arg(long, help_heading = PICTURE)]
    pub wireframe: bool,

    #[command(flatten)]
    pub earth: EarthArgs,
    /// What those flags come to, once the terrain is known.
    #[arg(skip)]
    pub site: Site,
    /// A GPX or GeoJSON file of tracks, lines and named points to draw on the ground; give any number
    #[arg(long, value_name = "FILE", value_hint = clap::ValueHint::FilePath, help_heading = OVERLAYS)]
    pub overlay: Vec<std::path::PathBuf>,
    #[command(flatten)]
    pub viewshed: ViewshedArgs,
    #[command(flatten)]
    pub surface: SurfaceArgs,
    #[command(flatten)]
    pub objects: crate::app::objects::ObjectArgs,

    /// Part of a device's name, or its index in `orogen devices` [default: a discrete GPU]
    #[arg(long, value_name = "NAME|INDEX", help_heading = DEVICE)]
    pub device: Option<String>,
    /// Run under the Vulkan validation layer, and fail on any message
    #[arg(long, help_heading = DEVICE)]
    pub validate: bool,
}

impl ViewArgs {
    /// The files that these flags read.
    pub fn files(&self) -> Vec<std::path::PathBuf> {
        [self.surface.files(), self.objects.files(), self.overlay.clone()].concat()
    }

    pub fn marks(&self, terrain: &Terrain) -> Result<Marks> {
        Marks::load(&self.overlay, terrain, &self.site)
    }

    pub fn find_viewshed(&self, terrain: &Terrain) -> Result<Option<Viewshed>> {
        self.viewshed.find(
            terrain,
            &self.site,
            self.earth.refraction,
            self.earth.curvature == Some(false),
        )
    }

    /// With the viewshed over them.
    pub fn ground_colors(&self, terrain: &Terrain) -> Result<GroundColors> {
        let mut colors = self.surface.load(terrain)?;
        if let Some(viewshed) = self.find_viewshed(terrain)? {
            if self.shading.is_some_and(|it| it != Shading::Lit) {
                console::warn_once("only lit shading shows a viewshed.");
            }
            colors.drape =
                Some(viewshed.drape(colors.drape.take().or_else(|| terrain.drape().cloned()))?);
        }
        Ok(colors)
    }

    pub fn object_scene(&self, terrain: &Terrain) -> Result<Option<crate::ObjectScene>> {
        crate::app::objects::load(&self.objects, terrain, &self.environment(), self.max_error)
    }

    pub fn camera(&self, terrain: &Terrain) -> Result<Camera> {
        self.pose.camera(terrain, &self.site, self.fov, |eye, target| {
            let from_space =
                framing::from_space(terrain, &self.site, target).filter(|_| eye.is_none());
            from_space.unwrap_or_else(|| {
                framing::complete(terrain, eye, target, self.environment().sun_azimuth_degrees)
            })
        })
    }

    /// The size at which a picture of `size_px` is drawn.
    pub fn scaled(&self, size_px: [u32; 2]) -> [u32; 2] {
        size_px.map(|side| ((f64::from(side) * self.render_scale).round() as u32).max(1))
    }

    pub fn rule(&self, terrain: &Terrain) -> LodRule {
        let least_radial = LodRule::min_radial_range(terrain.layout().patch_cells());
        match self.lod {
            Rule::Error => LodRule::Error(self.max_error),
            Rule::Distance => LodRule::Distance(self.lod_range.unwrap_or(8.0)),
            Rule::Radial => LodRule::Radial(self.lod_range.unwrap_or(least_radial)),
            Rule::Full => LodRule::Full,
        }
    }

    pub fn settings(&self, terrain: &Terrain) -> ViewSettings {
        self.warn_of_idle_flags();
        if !terrain.description().has_vertex_bounds && self.mesher != Some(Mesher::Grid) {
            let name = terrain.name();
            let remedy = shell::command(["import", name, "-o", "NEW.orogen"]);
            console::note_once(format!(
                "note: {name} is a version 1 file, which only the slower grid mesher draws; for the adaptive one, run: {remedy}"
            ));
        }
        ViewSettings {
            rule: self.rule(terrain),
            mesher: self.mesher.or(self.patch_size.and(Some(Mesher::Grid))),
            max_triangles: self.max_triangles,
            deferred_shading: true,
            selection: self.selection.unwrap_or_default(),
            culling: !self.no_cull,
            occlusion: !self.no_occlusion,
            shading: self.shading.unwrap_or_default(),
            wireframe: self.wireframe,
            lod_eye: self.lod_eye,
            ..ViewSettings::default()
        }
    }

    fn warn_of_idle_flags(&self) {
        let is_grid = self.mesher.map_or(
            self.lod != Rule::Error || self.patch_size.or(self.max_patches).is_some(),
            |mesher| mesher == Mesher::Grid,
        );
        let has_range = matches!(self.lod, Rule::Distance | Rule::Radial);
        for (is_idle, sentence) in [
            (
                self.max_triangles.is_some() && is_grid,
                "--max-triangles does not limit the grid mesher; --max-patches does.",
            ),
            (
                self.max_patches.is_some() && !is_grid,
                "--max-patches does not limit the adaptive mesher; --max-triangles does.",
            ),
            (
                self.lod_range.is_some() && !has_range,
                "--lod-range does nothing without --lod distance or --lod radial.",
            ),
        ] {
            if is_idle {
                console::warn_once(sentence);
            }
        }
    }

    pub fn environment(&self) -> Environment {
        let mut environment = Environment::default();
        if let Some([azimuth, elevation]) = self.sun {
            (environment.sun_azimuth_degrees, environment.sun_elevation_degrees) =
                (azimuth, elevation);
        }
        environment.haze = self.haze;
        environment.water_level_m = self.water_level;
        environment.contour_interval_m = self.contours;
        environment.quality = self.quality;
        (environment.nature, environment.block_base) = (self.nature == Some(true), self.edge);
        environment.clouds = self.clouds.unwrap_or(if environment.nature { 0.3 } else { 0.0 });
        (environment.mist, environment.seconds) = (self.mist, self.clock);
        (environment.snow_line_m, environment.tree_line_m) = (self.snow_line, self.tree_line);
        environment.palette = self.palette;
        environment
    }

    /// Runs `work`, then fails if the validation layer was asked for and spoke, even while
    /// everything was being dropped.
    pub fn validated<T>(
        &self,
        work: impl FnOnce(Option<&ValidationLog>) -> Result<T>,
    ) -> Result<T> {
        let log = ValidationLog::default();
        let outcome = work(self.validate.then_some(&log))?;
        log.check().map(|()| outcome)
    }

    /// Runs `work` on the chosen device, with no window.
    pub fn with_device<T>(
        &self,
        work: impl FnOnce(&Arc<HeadlessDevice>) -> Result<T>,
    ) -> Result<T> {
        self.validated(|log| {
            let instance = Arc::new(Instance::new(&[], log)?);
            work(&crate::app::device::open(instance, self.device.as_deref(), None)?)
        })
    }
}

fn sun(text: &str) -> Result<[f64; 2], String> {
    let angles: [f64; 2] = numbers(text, "235,26")?;
    (angles[1].abs() <= 90.0)
        .then_some(angles)
        .ok_or_else(|| "the elevation must be -90 to 90".into())
}

pub fn image_size(text: &str) -> Result<[u32; 2], String> {
    let side = |text: &str| text.trim().parse().ok().filter(|side| (1..=65_536).contains(side));
    let size = text
        .split_once(['x', 'X', '×'])
        .and_then(|(width, height)| Some([side(width)?, side(height)?]));
    size.ok_or_else(|| "give WxH, as in 1920x1080, with each side from 1 to 65536".into())
}

fn power_of_two(text: &str, least: u32, most: u32) -> Result<u32, String> {
    let fits = |number: &u32| number.is_power_of_two() && (least..=most).contains(number);
    text.trim()
        .parse()
        .ok()
        .filter(fits)
        .ok_or(format!("give a power of two from {least} to {most}"))
}

pub fn patch_size(text: &str) -> Result<u32, String> {
    power_of_two(text, 8, 128)
}

fn samples(text: &str) -> Result<u32, String> {
    power_of_two(text, 1, 64)
}
