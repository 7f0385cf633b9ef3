//! Pictures from the view flags, one after another, each as a new renderer would draw it.

use std::sync::Arc;

use glam::Vec3Swizzles;
use serde_json::{Value, json};

use crate::app::input::InputArgs;
use crate::app::marks::{Lettering, Marks, Sight};
use crate::app::view_args::{MESHERS, ViewArgs, name_of};
use crate::app::{console, frame_files, lighting, objects, setting_out};
use crate::{
    Camera, Environment, Error, FrameReport, Headless, HeadlessDevice, HeadlessOptions, Mesher,
    ObjectScene, Picture, Result, Shading, Terrain, ViewSettings,
};

pub struct Stills {
    /// It keeps its tiles for the next picture.
    last: Option<(Headless, FrameReport)>,
    /// For depths that the picture's own samples do not give.
    depth_stage: Option<Headless>,
    pub marks: Marks,
    options: HeadlessOptions,
    terrain: Terrain,
    context: Arc<HeadlessDevice>,
}

/// A renderer for stills, set up by the view flags.
pub fn stage(
    context: &Arc<HeadlessDevice>,
    terrain: &Terrain,
    view: &ViewArgs,
    mut options: HeadlessOptions,
) -> Result<Headless> {
    options.max_patches = view.max_patches.or(options.max_patches);
    options.renderer.memory_budget_mib = view.memory_budget.or(options.renderer.memory_budget_mib);
    let mut headless = Headless::new(context, terrain, &options)?;
    headless.set_settings(view.settings(terrain))?;
    headless.set_environment(view.environment())?;
    headless.set_earth(view.site.curved.as_ref())?;
    Ok(headless)
}

impl Stills {
    pub fn new(context: &Arc<HeadlessDevice>, terrain: &Terrain, view: &ViewArgs) -> Result<Self> {
        let mut options =
            HeadlessOptions { samples: view.msaa, ..HeadlessOptions::new(view.scaled(view.size)) };
        options.renderer.ground_colors = view.ground_colors(terrain)?;
        options.objects = view.object_scene(terrain)?.map(ObjectScene::still);
        Ok(Self {
            last: None,
            depth_stage: None,
            marks: view.marks(terrain)?,
            options,
            terrain: terrain.clone(),
            context: Arc::clone(context),
        })
    }

    /// The flags that cannot change from one picture to the next.
    pub fn key(view: &ViewArgs) -> String {
        let scatter = view
            .objects
            .asks_for_objects()
            .then(|| (Environment { seconds: 0.0, ..view.environment() }, view.max_error));
        let sizes = (view.scaled(view.size), view.msaa, view.max_patches, view.memory_budget);
        let earth = (view.earth.curvature, view.earth.refraction);
        let viewshed = view.viewshed.viewshed.as_ref().map(|_| (&view.viewshed, earth));
        format!("{:?}", (sizes, &view.surface, &view.objects, scatter, &view.overlay, viewshed))
    }

    /// `seconds` are added to the clock.
    pub fn take(
        &mut self,
        view: &ViewArgs,
        camera: Camera,
        seconds: f64,
        is_transparent: bool,
    ) -> Result<Vec<[u8; 4]>> {
        let Self { last, marks, options, terrain, context, .. } = self;
        let environment = Environment { seconds: view.clock + seconds, ..view.environment() };
        let (earth, environment) = lighting::for_camera(&view.site, terrain, &camera, environment);
        let take = |mut headless: Headless| {
            headless.set_settings(ViewSettings {
                transparent_background: is_transparent,
                ..view.settings(terrain)
            })?;
            headless.set_environment(environment)?;
            headless.set_earth(earth.as_ref())?;
            headless.set_camera(setting_out::fitted(camera, terrain));
            draw(&mut headless).map(|frame| (headless, frame))
        };
        let new = || {
            let mut headless = stage(context, terrain, view, options.clone())?;
            headless.set_lines(&marks.lines).map(|()| headless)
        };
        let taken = on_kept_or_new(last.take().map(|it| it.0), options, new, take)?;
        let picture = Picture::new(options.size_px, last.insert(taken).0.read_color()?)?;
        let mut pixels = frame_files::resampled(picture, view.size);
        let sight = Sight { terrain, site: &view.site, camera: &camera, size_px: view.size };
        Lettering::new(&marks.labels, &sight)?.paint(&mut pixels, view.size[0], 0);
        Ok(pixels)
    }

    pub fn last(&mut self) -> Result<&mut Headless> {
        self.last.as_mut().map(|it| &mut it.0).ok_or_else(untaken)
    }

    /// Those of the last picture. They may need a second renderer, with a memory budget of its own. Unless
    /// it `has_room`, that takes the first one's place, so ask for them last.
    pub fn depths_m(&mut self, view: &ViewArgs, has_room: bool) -> Result<Vec<f32>> {
        if self.options.samples == 1 && self.options.size_px == view.size {
            return self.last()?.read_depth_m();
        }
        let last = self.last()?;
        let (camera, environment) = (*last.view().camera(), *last.renderer().environment());
        let earth = last.renderer().earth().cloned();
        self.last.take_if(|_| !has_room);
        let mut settings = view.settings(&self.terrain);
        // Only lit ground has plants.
        settings.shading = if environment.nature { settings.shading } else { Shading::Plain };
        let take = |mut headless: Headless| {
            headless.set_settings(settings)?;
            headless.set_environment(environment)?;
            headless.set_earth(earth.as_ref())?;
            headless.set_camera(camera);
            draw(&mut headless).map(|frame| (headless, frame))
        };
        let options = HeadlessOptions { samples: 1, size_px: view.size, ..self.options.clone() };
        let new = || stage(&self.context, &self.terrain, view, options.clone());
        let (mut taken, _) = on_kept_or_new(self.depth_stage.take(), &options, new, take)?;
        let depths_m = taken.read_depth_m();
        self.depth_stage = has_room.then_some(taken);
        depths_m
    }

    /// What the `json` flag prints of the last picture.
    pub fn counts(&self, input: &InputArgs, view: &ViewArgs, frames: usize) -> Result<Value> {
        let (headless, frame) = self.last.as_ref().ok_or_else(untaken)?;
        let (mut counts, camera) = (counts(headless, frame, frames), headless.view().camera());
        let ground = if camera.is_orthographic() { camera.eye.with_y(0.0) } else { camera.eye };
        let sun = view.earth.sun_from(&self.terrain, &view.site, ground)?;
        counts["sun"] = json!(sun.unwrap_or_else(|| lighting::sun_at(
            &view.site,
            ground.xz(),
            &view.environment()
        )));
        counts["look_at"] = json!(view.site.target_of(camera));
        counts["curvature"] = view.site.curved.is_some().into();
        if let Some(Ok(place)) =
            view.site.located.as_ref().map(|it| it.place(camera.eye.x, camera.eye.z))
        {
            counts["at"] = json!(place);
        }
        if self.options.objects.is_some() || input.inputs.is_empty() {
            objects::report(self.options.objects.as_ref(), frame, &mut counts);
        }
        Ok(counts)
    }
}

/// Replaces the counts of earlier pictures, but keeps any limit that one of them hit.
pub fn add_counts(report: &mut Value, counts: Value) {
    let before = std::mem::replace(report, counts);
    if before["mesher"] == "grid" {
        report["mesher"] = "grid".into();
    }
    for (key, _) in before.as_object().into_iter().flatten().filter(|(_, it)| **it == true) {
        report[key] = true.into();
    }
}

fn untaken() -> Error {
    Error::setting("no picture has been taken")
}

fn counts(headless: &Headless, FrameReport { stats, .. }: &FrameReport, frames: usize) -> Value {
    let (streaming, layout) = (headless.renderer().stats(), headless.renderer().terrain().layout());
    let camera = headless.view().camera();
    json!({
        "mesher": name_of(MESHERS, &stats.mesher),
        "patches": stats.patches, "triangles": stats.triangles, "draw_calls": stats.draw_calls,
        "patch_limit_hit": stats.patch_limit_hit, "resident_mib": streaming.resident_mib,
        "budget_limit_hit": streaming.budget_limit_hit, "patch_size": layout.patch_cells(),
        "nodes": layout.node_count(), "levels": layout.root_level + 1,
        "eye": camera.eye(), "frames": frames,
        "plant_triangles": stats.plant_triangles, "plant_draw_calls": stats.plant_draw_calls,
    })
}

/// The grid mesher takes far less memory for a triangle, so it draws what outgrows the adaptive mesh,
/// unless the user has said what to use.
fn draw(headless: &mut Headless) -> Result<FrameReport> {
    let frame = headless.draw_settled()?;
    let mut settings = *headless.view().settings();
    let is_free = settings.mesher.is_none() && settings.max_triangles.is_none();
    if !(is_free && frame.stats.patch_limit_hit && frame.stats.mesher == Mesher::Adaptive) {
        return Ok(frame);
    }
    settings.mesher = Some(Mesher::Grid);
    console::warn_once(
        "the adaptive mesh outgrows this device, so the grid mesher draws, whose bound is not proved; --mesher adaptive draws coarser ground instead.",
    );
    headless.set_settings(settings)?;
    headless.draw_settled()
}

/// Which tiles a full budget leaves out depends on those that came before, so a new renderer draws then.
fn on_kept_or_new(
    kept: Option<Headless>,
    options: &HeadlessOptions,
    new: impl FnOnce() -> Result<Headless>,
    take: impl Fn(Headless) -> Result<(Headless, FrameReport)>,
) -> Result<(Headless, FrameReport)> {
    let again = |mut it: Headless| it.restart(options.objects.as_ref()).and_then(|()| take(it));
    let taken = kept.map(again).transpose()?.filter(|it| !it.0.renderer().stats().budget_limit_hit);
    taken.map_or_else(|| take(new()?), Ok)
}
