//! A way to draw a selection: a projection, a target and a shading.

use std::sync::Arc;
use std::sync::atomic::{AtomicU32, Ordering};

use ash::vk;

use super::environment::EnvironmentParams;
use super::nature::{PlantPass, Plants};
use super::passes::deferred::{self, Deferred, TerrainDepth};
use super::passes::{sky, terrain};
use super::scene::{Moment, Scene};
use super::selection::MeshSelection;
use super::shaders::{self, constant, slot};
use super::shadow_map::ShadowMap;
use super::uniforms::Projection;
use super::{Quality, Shading, lines};
use crate::geom::Camera;
use crate::gpu::{
    Bound, Buffer, Commands, Device, Frame, Gpu, Graphics, HostShader, Inputs, Pipelines, Program,
    Recorder, Target,
};
use crate::terrain::Terrain;
use crate::{Error, Result};

/// Small images get the shading data of a larger one, to keep their shadows true.
const LEAST_SHADING_FOCAL_PX: f64 = 800.0;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Output {
    Depth,
    Picture,
    /// A G-buffer, or what the host's shader makes of the same.
    Surface,
}

pub struct DrawPass {
    /// That which draws, and the same as the host gave it.
    pub camera: Camera,
    pub given_camera: Camera,
    /// The last frame's number, its camera, and the one before.
    history: Option<(u64, [Camera; 2])>,
    pub size_px: [u32; 2],
    pub asked_shading: Shading,
    pub host_shader: Option<Arc<HostShader>>,
    pub wireframe: bool,
    pub may_defer: bool,
    pub has_sky: bool,
    pub target: Target,
    has_integers: bool,
    pub object_shadows: ShadowMap,
    pub projection: Buffer,
    pub environment: Buffer,
    /// The selection's and this pass's, as they were last prepared.
    pub inputs: Inputs,
    /// Those that the last draw recorded.
    pub draw_calls: AtomicU32,
    /// For the plants' shadows, and for the plants.
    pub plant_draw_calls: [AtomicU32; 2],
    pub plants: Option<PlantPass>,
    /// Draws the mesh: its colour, or its depth if `deferred` shades it.
    pub terrain: Option<Bound>,
    deferred: Option<Deferred>,
    depth: Option<TerrainDepth>,
    sky: Option<Bound>,
    edge: Option<Bound>,
    edge_vertices: u32,
    /// With its vertices.
    lines: Option<(Bound, u32)>,
    pub pipelines: Pipelines,
}

impl DrawPass {
    pub fn new(device: &Device, target: Target) -> Result<Self> {
        let gpu = device.gpu();
        target.check(gpu)?;
        let camera = Camera::look_at([0.0; 3], [0.0, 0.0, -1.0], 60.0)?;
        Ok(Self {
            camera,
            given_camera: camera,
            history: None,
            host_shader: None,
            size_px: [1; 2],
            asked_shading: Shading::default(),
            wireframe: false,
            may_defer: false,
            has_sky: true,
            target,
            has_integers: target.colors().any(|it| format!("{it:?}").contains("INT")),
            object_shadows: ShadowMap::new(gpu)?,
            projection: Buffer::uniform::<Projection>(gpu)?,
            environment: Buffer::uniform::<EnvironmentParams>(gpu)?,
            inputs: Inputs::default(),
            draw_calls: AtomicU32::new(0),
            terrain: None,
            deferred: None,
            depth: None,
            sky: None,
            edge: None,
            edge_vertices: 0,
            lines: None,
            plants: None,
            plant_draw_calls: Default::default(),
            pipelines: device.pipelines(),
        })
    }

    pub fn set_camera(&mut self, camera: Camera, size_px: [u32; 2]) {
        // Nothing is shaded in a pass of depth alone, so it keeps the more exact eye.
        let is_shaded = self.output() != Output::Depth;
        (self.given_camera, self.size_px) = (camera, size_px);
        self.camera = if is_shaded { camera.pulled_back() } else { camera };
    }

    /// Notes this frame's camera, and returns that of the last frame before it.
    pub fn earlier_camera(&mut self, number: u64) -> Camera {
        let earlier = match self.history {
            Some((last, [_, earlier])) if last == number => earlier,
            history => history.map_or(self.camera, |(_, [last, _])| last),
        };
        self.history = Some((number, [self.camera, earlier]));
        earlier
    }

    pub fn output(&self) -> Output {
        match self.target.colors().count() {
            0 => Output::Depth,
            1 if self.host_shader.is_none() => Output::Picture,
            _ => Output::Surface,
        }
    }

    /// That whose data the pass reads.
    pub fn shading(&self) -> Shading {
        match self.output() {
            Output::Depth => Shading::Plain,
            Output::Picture => self.asked_shading,
            Output::Surface => Shading::Lit,
        }
    }

    /// The distance at which a cell of level 0 is about a pixel wide.
    pub fn texel_distance_m(&self, terrain: &Terrain, quality: Quality) -> f64 {
        let focal_px = self.camera.focal_px(self.size_px).max(LEAST_SHADING_FOCAL_PX);
        let sharpness = match quality {
            Quality::Low => 0.6,
            Quality::Medium => 1.0,
            Quality::High => 1.4,
        };
        sharpness * focal_px * terrain.cell_m().element_product().sqrt()
    }

    fn has_plants(&self, scene: &Scene<'_>, moment: Moment) -> bool {
        scene.environment.nature
            && (self.output(), self.shading()) == (Output::Picture, Shading::Lit)
            && !moment.is_submerged
            && !self.camera.is_orthographic()
    }

    /// Lines need derivatives, and other depths are too coarse to find a point from.
    fn defers(&self, scene: &Scene<'_>) -> bool {
        self.may_defer
            && (self.output(), self.shading()) == (Output::Picture, Shading::Lit)
            && self.camera.has_endless_depth()
            && !(self.wireframe || scene.environment.contour_interval_m.is_some())
            && self.target.samples == 1
    }

    /// Objects cast their shadows too late for it.
    fn is_coarse(&self, scene: &Scene<'_>) -> bool {
        self.defers(scene)
            && scene.quality == Quality::Low
            && !self.object_shadows.has_objects.load(Ordering::Relaxed)
    }

    /// Makes room for the plants of this view, if it has any.
    pub fn lay_out_plants(
        &mut self,
        recorder: &mut Recorder<'_>,
        gpu: &Arc<Gpu>,
        scene: &Scene<'_>,
    ) -> Result<Option<Plants>> {
        self.plant_draw_calls = Default::default();
        let (to_sun, quality) = (scene.to_sun(self.camera.eye, true), scene.quality);
        let wanted = (self.has_plants(scene, scene.moment(&self.given_camera)))
            .then(|| Plants::new(&self.camera, self.size_px, to_sun, quality));
        if let Some(outdated) =
            self.plants.take_if(|it| wanted.is_none_or(|wanted| !it.suits(&wanted, quality)))
        {
            recorder.retire(outdated);
        }
        if let (Some(wanted), None) = (&wanted, &self.plants) {
            self.plants = Some(PlantPass::new(gpu, recorder, wanted, quality)?);
        }
        Ok(wanted)
    }

    /// Adds all that this pass's pipelines are specialised by.
    pub fn specialise(&self, mut inputs: Inputs, scene: &Scene<'_>, moment: Moment) -> Inputs {
        scene.specialise(&mut inputs, moment);
        self.object_shadows.offer(&mut inputs);
        (inputs.is_mirrored, inputs.host_shader) =
            (self.camera.is_mirrored(), self.host_shader.clone());
        let (is_lit, detail) = (self.shading() == Shading::Lit, scene.terrain.description().detail);
        // Under plain shading each vertex finds its slopes, which depth does not need.
        let shading = if self.output() == Output::Depth { Shading::Lit } else { self.shading() };
        inputs
            .constant(constant::ENCODING, encoding(self.target))
            .constant(constant::SHADING, shading as u32)
            .constant(constant::WIREFRAME, self.wireframe)
            .constant(constant::HAS_NATURE, self.has_plants(scene, moment))
            .constant(constant::HAS_TERRAIN_DEPTH, self.defers(scene))
            .constant(constant::SHORT_LEVELS, if is_lit { detail } else { 0 });
        inputs
    }

    /// Those of the mesh, of deferred shading, of the sky, of the block's sides and of lines, as far as they are drawn.
    fn states(&self, scene: &Scene<'_>) -> Result<[Option<Graphics>; 5]> {
        let (target, reversed, count) =
            (self.target, self.camera.reversed_depth(), self.target.colors().count());
        let has_integers = self.has_integers;
        if self.host_shader.is_none() && (has_integers || ![0, 1, 3].contains(&count)) {
            return Err(Error::setting(
                "the terrain writes one colour or a G-buffer of three, and no integers; \
                 change the target, or give the view a fragment shader",
            ));
        }
        let fragment = match self.output() {
            Output::Depth => shaders::TERRAIN_DEPTH_FRAG,
            Output::Picture => terrain::fragment(self.shading()),
            Output::Surface => shaders::TERRAIN_SURFACE_FRAG,
        };
        let forward = Graphics {
            is_hosted: self.output() == Output::Surface,
            // A low sun shines under the terrain's edge.
            cull_back_faces: self.output() != Output::Depth,
            ..terrain::state(target, reversed, scene.mesher, fragment)
        };
        let (defers, has_air) = (self.defers(scene), self.has_air() && !has_integers);
        Ok([
            Some(if defers { deferred::depth_state(scene.mesher) } else { forward }),
            defers.then(|| deferred::shading_state(target, self.is_coarse(scene))),
            (has_air && self.has_sky).then(|| sky::state(target, reversed)),
            (has_air && scene.environment.block_base).then(|| sky::edge_state(target, reversed)),
            scene
                .lines
                .filter(|_| count == 1 && !has_integers)
                .map(|_| lines::state(target, reversed)),
        ])
    }

    /// Whether it may draw the sky.
    pub fn has_air(&self) -> bool {
        self.shading() == Shading::Lit && self.target.colors().count() == 1
    }

    /// Makes every pipeline that a frame can need while only the camera and the sun move.
    pub fn make_pipelines(&mut self, inputs: &Inputs, scene: &Scene<'_>) -> Result<()> {
        for moment in scene.moments() {
            let inputs = self.specialise(inputs.clone(), scene, moment);
            let mut programs: Vec<_> =
                self.states(scene)?.into_iter().flatten().map(Program::Graphics).collect();
            programs.extend(self.defers(scene).then_some(Program::Compute(shaders::STRIPS_COMP)));
            programs.extend(
                self.is_coarse(scene).then_some(Program::Compute(shaders::TERRAIN_COARSE_COMP)),
            );
            if self.has_plants(scene, moment) {
                programs.extend(PlantPass::programs(self.target, self.camera.reversed_depth()));
            }
            programs.into_iter().try_for_each(|it| self.pipelines.prepare(it, &inputs))?;
        }
        Ok(())
    }

    /// Chooses the pipelines of the next draws. `inputs` holds the selection's.
    pub fn choose_pipelines(
        &mut self,
        recorder: &mut Recorder<'_>,
        gpu: &Arc<Gpu>,
        inputs: Inputs,
        scene: &Scene<'_>,
    ) -> Result<()> {
        [self.terrain, self.sky, self.edge] = [None; 3];
        (self.deferred, self.lines) = (None, None);
        let [mesh, shading, sky, edge, lines] = self.states(scene)?;
        self.inputs = self.specialise(inputs, scene, scene.moment(&self.given_camera));
        self.plants.iter().for_each(|plants| plants.offer(&mut self.inputs));
        scene.lines.inspect(|(points, _)| _ = self.inputs.storage(slot::LINE_POINTS, points));
        let is_coarse = self.is_coarse(scene);
        if shading.is_some()
            && self.depth.as_ref().is_none_or(|it| !it.suits(self.size_px, is_coarse))
        {
            recorder.retire(self.depth.replace(TerrainDepth::new(gpu, self.size_px, is_coarse)?));
        }
        self.depth.iter().filter(|_| shading.is_some()).for_each(|it| it.offer(&mut self.inputs));
        let inputs = (self.inputs)
            .uniform(slot::PROJECTION_BLOCK, &self.projection)
            .uniform(slot::ENVIRONMENT_BLOCK, &self.environment);
        if let Some(state) = shading {
            let coarse = || self.pipelines.compute(recorder, shaders::TERRAIN_COARSE_COMP, inputs);
            self.deferred = Some(Deferred {
                coarse: is_coarse.then(coarse).transpose()?,
                strips: self.pipelines.compute(recorder, shaders::STRIPS_COMP, inputs)?,
                shading: self.pipelines.graphics(recorder, state, inputs)?,
            });
        }
        let [low, high] = scene.terrain.bounds_m();
        let earth = scene.earth.filter(|_| !scene.is_map);
        let is_outside = earth.is_none_or(|it| it.turn_m(scene.terrain).is_none())
            && [0, 2].iter().any(|&it| !(low[it]..=high[it]).contains(&self.camera.eye[it]));
        self.edge_vertices = sky::edge_vertices(earth.is_some());
        let mut choose = |state: Option<_>| {
            state.map(|it| self.pipelines.graphics(recorder, it, inputs)).transpose()
        };
        [self.sky, self.edge, self.terrain] =
            [choose(sky)?, choose(edge.filter(|_| is_outside))?, choose(mesh)?];
        self.lines = choose(lines)?.zip(scene.lines.map(|(_, pieces)| 6 * pieces));
        Ok(())
    }

    /// Returns whether shading is deferred, and so there was any depth to draw.
    pub fn draw_depth(&self, commands: Commands<'_>, selection: &MeshSelection) -> bool {
        let Some((depth, pipelines)) = self.depth.as_ref().zip(self.deferred.as_ref()) else {
            return false;
        };
        depth.record(commands, pipelines, || self.draw_mesh(commands, selection));
        true
    }

    pub fn shade_coarsely(&self, commands: Commands<'_>) {
        if let Some((depth, pipelines)) = self.depth.as_ref().zip(self.deferred.as_ref()) {
            depth.shade_coarsely(commands, pipelines);
        }
    }

    pub fn draw(&self, commands: Commands<'_>, selection: &MeshSelection) {
        match &self.deferred {
            Some(deferred) => deferred.shade(commands),
            None => self.draw_mesh(commands, selection),
        }
        let draws =
            commands.count_draws(|commands| self.plants.iter().for_each(|it| it.draw(commands)));
        self.plant_draw_calls[1].store(draws, Ordering::Relaxed);
    }

    /// It comes after the terrain's depth, which hides some of them.
    pub fn place_plants(
        &mut self,
        recorder: &mut Recorder<'_>,
        plots: u32,
        frame: &Frame,
    ) -> Result<()> {
        let Self { plants: Some(plants), pipelines, inputs, .. } = self else { return Ok(()) };
        plants.place(recorder, pipelines, inputs, plots, frame)?;
        plants.choose_pipelines(
            recorder,
            pipelines,
            inputs,
            self.target,
            self.camera.reversed_depth(),
        )?;
        self.plant_draw_calls[0] =
            recorder.commands.count_draws(|it| plants.draw_shadows(it)).into();
        Ok(())
    }

    fn draw_mesh(&self, commands: Commands<'_>, selection: &MeshSelection) {
        if let Some(pipeline) = &self.terrain {
            commands.bind(pipeline);
            let draws = commands.count_draws(|commands| selection.draw(commands));
            self.draw_calls.store(draws, Ordering::Relaxed);
        }
    }

    pub fn draw_lines(&self, commands: Commands<'_>) {
        if let Some((pipeline, vertices)) = &self.lines {
            commands.bind(pipeline);
            commands.draw(*vertices);
        }
    }

    pub fn draw_sky(&self, commands: Commands<'_>) {
        for (pipeline, vertices) in [(&self.sky, 3), (&self.edge, self.edge_vertices)] {
            if let Some(pipeline) = pipeline {
                commands.bind(pipeline);
                commands.draw(vertices);
            }
        }
    }
}

/// `ENCODING` of shaders/include/output.glsl.
fn encoding(target: Target) -> u32 {
    use vk::Format as F;
    match F::from_raw(target.color_format) {
        F::R8G8B8A8_SRGB | F::B8G8R8A8_SRGB | F::A8B8G8R8_SRGB_PACK32 => 0,
        F::R16G16B16A16_SFLOAT | F::R32G32B32A32_SFLOAT | F::B10G11R11_UFLOAT_PACK32 => 2,
        _ => 1,
    }
}
