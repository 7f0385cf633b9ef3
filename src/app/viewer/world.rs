//! The terrain on show: its renderer, its camera and the settings that the user can change.

use super::args::Scene;
use super::keeper::Keeper;
use super::loading::Loaded;
use super::pilot::Pilot;
use super::saving::Saving;
use super::sculpt::Sculpt;
use crate::app::lighting;
use crate::app::marks::{Label, Sight};
use crate::app::site::Site;
use crate::{
    Camera, Environment, Frame, ObjectRenderer, ObjectView, Renderer, RendererOptions, Result,
    Stage, Terrain, View, ViewSettings,
};

/// What keys and the overlay change. It takes effect with the next frame.
#[derive(Clone, Copy, PartialEq)]
pub struct Controls {
    pub settings: ViewSettings,
    pub environment: Environment,
    pub exaggeration: f64,
    pub is_curved: bool,
}

/// Drop it only when the device is idle.
pub struct World {
    objects: Option<(ObjectRenderer, ObjectView)>,
    pub view: View,
    pub renderer: Renderer,
    pub pilot: Pilot,
    pub controls: Controls,
    /// As the flags and the scene set them.
    pub initial: Controls,
    pub home: Pilot,
    pub scene: Scene,
    pub labels: Vec<Label>,
    /// The scene's, but curved as the controls say.
    pub site: Site,
    pub sculpt: Sculpt,
    pub saving: Saving,
    /// Whether the clock runs, which takes a frame for each moment.
    pub has_wind: bool,
}

impl World {
    /// A reload keeps the camera of the world before it, and its controls unless the scene has
    /// changed them.
    pub fn new(
        device: &crate::Device,
        target: crate::Target,
        loaded: Loaded,
        before: Option<&Self>,
    ) -> Result<Self> {
        let Loaded { scene, terrain, surface, marks, objects, camera, is_reload, .. } = loaded;
        let mut options = RendererOptions::default();
        (options.memory_budget_mib, options.ground_colors) = (scene.view.memory_budget, surface);
        let mut renderer = Renderer::new(device, &terrain, &options)?;
        renderer.set_lines(&marks.lines)?;
        let mut view = renderer.create_view(target, scene.view.max_patches)?;
        let (settings, environment) = (scene.view.settings(&terrain), scene.view.environment());
        view.set_settings(settings)?;
        let objects = objects.map(|it| it.stage(device, &view)).transpose()?;
        let (site, exaggeration) = (scene.view.site.clone(), terrain.exaggeration());
        let initial =
            Controls { settings, environment, exaggeration, is_curved: site.curved.is_some() };
        let (home, before) = (Pilot::new(&camera), before.filter(|_| is_reload));
        let kept = before.filter(|before| before.initial == initial);
        let (pilot, controls) =
            (before.map_or(home, |it| it.pilot), kept.map_or(initial, |it| it.controls));
        let mut sculpt = Sculpt::new(&terrain);
        sculpt.is_on = before.is_some_and(|it| it.sculpt.is_on);
        let saving = Saving::new(Keeper::new(&terrain, &scene, camera));
        let has_wind =
            before.map_or(environment.nature && !device.gpu().software, |it| it.has_wind);
        Ok(Self {
            objects,
            view,
            renderer,
            pilot,
            controls,
            initial,
            home,
            scene,
            labels: marks.labels,
            site,
            sculpt,
            saving,
            has_wind,
        })
    }

    pub fn terrain(&self) -> &Terrain {
        self.renderer.terrain()
    }

    /// Objects do not follow the exaggeration, so they show only at the one that was loaded.
    pub fn objects(&self) -> Option<&(ObjectRenderer, ObjectView)> {
        self.objects.as_ref().filter(|_| self.terrain().exaggeration() == self.initial.exaggeration)
    }

    pub fn is_streaming(&self) -> bool {
        !self.renderer.stats().idle
            || self.saving.is_busy()
            || self.objects().is_some_and(|(it, _)| !it.stats().idle)
    }

    pub fn is_windy(&self) -> bool {
        let Controls { settings, environment: it, .. } = &self.controls;
        let can_move = it.nature || it.clouds > 0.0 || it.water_level_m.is_some();
        self.has_wind && can_move && settings.shading == crate::Shading::Lit
    }

    pub fn is_settled(&self) -> bool {
        self.renderer.stats().settled && self.objects().is_none_or(|(it, _)| it.stats().settled)
    }

    pub fn take_load_error(&mut self) -> Option<crate::Error> {
        self.renderer.take_load_error().or_else(|| self.objects.as_mut()?.0.take_load_error())
    }

    /// Hands the controls to the renderer. One that is refused goes back to what it was.
    pub fn apply_controls(&mut self) -> Result<()> {
        let Controls { settings, environment, exaggeration, is_curved } = self.controls;
        let outcomes = [
            self.curve(is_curved),
            self.view.set_settings(settings),
            self.light(environment),
            self.renderer.set_exaggeration(exaggeration),
        ];
        self.controls = Controls {
            settings: *self.view.settings(),
            environment: if outcomes[2].is_ok() {
                environment
            } else {
                *self.renderer.environment()
            },
            exaggeration: self.terrain().exaggeration(),
            is_curved: self.site.curved.is_some(),
        };
        outcomes.into_iter().collect()
    }

    fn curve(&mut self, is_curved: bool) -> Result<()> {
        if is_curved != self.site.curved.is_some() {
            let own = || {
                self.scene
                    .view
                    .site
                    .curved
                    .clone()
                    .map_or_else(|| self.site.earth_to_curve(self.terrain()), Ok)
            };
            self.site.curved = is_curved.then(own).transpose()?;
        }
        self.pilot.eye = self.site.brought_round(self.renderer.terrain(), self.pilot.eye);
        Ok(())
    }

    fn light(&mut self, environment: Environment) -> Result<()> {
        let (earth, environment) =
            lighting::for_camera(&self.site, self.terrain(), &self.pilot.camera()?, environment);
        self.renderer.set_earth(earth.as_ref()).and(self.renderer.set_environment(environment))
    }

    /// Records all of the terrain that comes before the rendering scope.
    ///
    /// # Safety
    ///
    /// Here and below, as for the renderer's own calls.
    pub unsafe fn prepare(
        &mut self,
        buffer: u64,
        frame: Frame,
        size_px: [u32; 2],
        after: impl Fn(Stage),
    ) -> Result<()> {
        self.view.set_camera(
            crate::app::setting_out::fitted(self.pilot.camera()?, self.renderer.terrain()),
            size_px,
        );
        self.saving.keeper.follow(*self.view.camera());
        // SAFETY: the contract is the same.
        unsafe {
            self.renderer.update_in_passes(buffer, frame, &[&self.view], &after)?;
            self.renderer.select_in_passes(buffer, &mut self.view, &after)
        }
    }

    pub unsafe fn prepare_objects(&mut self, buffer: u64, frame: Frame) -> Result<()> {
        let Some((objects, own)) = &mut self.objects else { return Ok(()) };
        // SAFETY: the contract is the same.
        unsafe {
            objects.update(buffer, frame, &self.renderer, &[(&self.view, own)])?;
            objects.select(buffer, &self.renderer, &self.view, own)
        }
    }

    pub unsafe fn draw(&self, buffer: u64) {
        // SAFETY: the contract is the same.
        unsafe {
            self.objects().inspect(|(objects, own)| objects.draw(buffer, own));
            self.renderer.draw(buffer, &self.view);
            self.renderer.draw_sky(buffer, &self.view);
            self.renderer.draw_lines(buffer, &self.view);
        }
    }

    /// Aims the brush at a point of the window, and uses it if the button is down.
    pub fn sculpt(
        &mut self,
        size_px: [u32; 2],
        point_px: Option<[f64; 2]>,
        is_pressed: bool,
        seconds: f64,
    ) -> Result<()> {
        let (camera, terrain) = (self.pilot.camera()?, self.renderer.terrain());
        let aim = |point_px| {
            self.site.ground_along(terrain, camera.eye(), camera.ray(size_px, point_px), true)
        };
        self.sculpt.aim = point_px.filter(|_| self.sculpt.is_on).and_then(aim).map(Into::into);
        self.sculpt.work(terrain, is_pressed, seconds)?;
        if is_pressed {
            self.pilot.keep_above_ground(terrain);
        }
        Ok(())
    }

    /// The ground at a point of the window. A tile that cannot be read counts as none.
    pub fn ground_at(&self, size_px: [u32; 2], point_px: [f64; 2]) -> Option<[f64; 3]> {
        let camera = self.pilot.camera().ok()?;
        self.site.ground_along(self.terrain(), camera.eye(), camera.ray(size_px, point_px), false)
    }

    pub fn sight<'a>(&'a self, camera: &'a Camera, size_px: [u32; 2]) -> Sight<'a> {
        Sight { terrain: self.terrain(), site: &self.site, camera, size_px }
    }
}
