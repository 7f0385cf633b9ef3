//! A way to draw a selection: a projection, a target and a shading.

use std::sync::Arc;
use std::sync::atomic::{AtomicU32, Ordering};

use ash::vk;

use super::environment::{EnvironmentParams, broad_level};
use super::nature::{PlantPass, Plants};
use super::passes::deferred::{self, Deferred, TerrainDepth};
use super::passes::{sky, terrain};
use super::selection::MeshSelection;
use super::shaders::{self, constant, slot};
use super::shadow_map::ShadowMap;
use super::uniforms::Projection;
use super::{Environment, Mesher, Palette, Quality, Shading, weather};
use crate::Result;
use crate::geom::Camera;
use crate::gpu::{
    Bound, Buffer, Commands, Depth, Device, Frame, Gpu, Inputs, Pipelines, Recorder, Target,
};
use crate::terrain::Terrain;

/// Small images get the shading data of a larger one, to keep their shadows true.
const LEAST_SHADING_FOCAL_PX: f64 = 800.0;

pub struct DrawPass {
    pub camera: Camera,
    pub size_px: [u32; 2],
    pub shading: Shading,
    pub wireframe: bool,
    pub may_defer: bool,
    pub has_sky: bool,
    pub target: Target,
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
    terrain: Option<Bound>,
    deferred: Option<Deferred>,
    depth: Option<TerrainDepth>,
    sky: Option<Bound>,
    edge: Option<Bound>,
    pipelines: Pipelines,
}

impl DrawPass {
    pub fn new(device: &Device, target: Target) -> Result<Self> {
        let gpu = device.gpu();
        gpu.check_samples(target.samples)?;
        Ok(Self {
            camera: Camera::look_at([0.0; 3], [0.0, 0.0, -1.0], 60.0)?,
            size_px: [1; 2],
            shading: Shading::default(),
            wireframe: false,
            may_defer: false,
            has_sky: true,
            target,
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
            plants: None,
            plant_draw_calls: Default::default(),
            pipelines: device.pipelines(),
        })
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

    fn is_submerged(&self, environment: &Environment, terrain: &Terrain) -> bool {
        environment.water_level_m.is_some_and(|it| self.camera.eye.y <= it * terrain.exaggeration())
    }

    /// Makes room for the plants of this view, if it has any.
    pub fn lay_out_plants(
        &mut self,
        recorder: &mut Recorder<'_>,
        gpu: &Arc<Gpu>,
        environment: &Environment,
        quality: Quality,
        terrain: &Terrain,
    ) -> Result<Option<Plants>> {
        self.plant_draw_calls = Default::default();
        let is_wanted = environment.nature
            && self.shading == Shading::Lit
            && !self.is_submerged(environment, terrain);
        let to_sun = environment.lit_by().to_sun();
        let wanted = is_wanted.then(|| Plants::new(&self.camera, self.size_px, to_sun, quality));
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

    /// Chooses the pipelines of the next draws. `inputs` must hold the selection's.
    pub fn prepare(
        &mut self,
        recorder: &mut Recorder<'_>,
        gpu: &Arc<Gpu>,
        selection: &MeshSelection,
        environment: &Environment,
        quality: Quality,
        terrain: &Terrain,
    ) -> Result<()> {
        let is_over_clouds = self.camera.eye.y > weather::cloud_height_m(terrain);
        let is_submerged = self.is_submerged(environment, terrain);
        self.object_shadows.offer(&mut self.inputs);
        self.plants.iter().for_each(|plants| plants.offer(&mut self.inputs));
        let (mesher, reversed) = (selection.mesher(), self.camera.reversed_depth());
        // Lines need derivatives, and ordinary depth is too coarse to find a point from.
        let has_lines = self.wireframe || environment.contour_interval_m.is_some();
        let is_lit = self.shading == Shading::Lit;
        let defers = self.may_defer && is_lit && reversed && !has_lines && self.target.samples == 1;
        [self.terrain, self.sky, self.edge] = [None; 3];
        self.deferred = None;
        if defers && self.depth.as_ref().is_none_or(|it| it.image.size != self.size_px) {
            recorder.retire(self.depth.replace(TerrainDepth::new(gpu, self.size_px)?));
        }
        self.depth.iter().filter(|_| defers).for_each(|depth| depth.offer(&mut self.inputs));
        let inputs = (self.inputs)
            .uniform(slot::PROJECTION_BLOCK, &self.projection)
            .uniform(slot::ENVIRONMENT_BLOCK, &self.environment)
            .constant(constant::ENCODING, encoding(self.target))
            .constant(constant::IS_ADAPTIVE, mesher == Mesher::Adaptive)
            .constant(constant::SHADING, self.shading as u32)
            .constant(constant::QUALITY, quality as u32)
            .constant(constant::WIREFRAME, self.wireframe)
            .constant(constant::CONTOURS, environment.contour_interval_m.is_some())
            .constant(constant::HAS_WATER, environment.water_level_m.is_some())
            .constant(constant::IS_SUBMERGED, is_submerged)
            .constant(constant::HAS_CLOUDS, environment.clouds > 0.0)
            .constant(constant::IS_OVER_CLOUDS, environment.clouds > 0.0 && is_over_clouds)
            .constant(constant::HAS_MIST, environment.mist > 0.0)
            .constant(constant::IS_ARID, environment.palette == Palette::Arid)
            .constant(constant::HAS_NATURE, self.plants.is_some())
            .constant(constant::HAS_TERRAIN_DEPTH, defers)
            .constant(constant::BROAD_LEVEL, broad_level(terrain, environment))
            .constant(constant::SHORT_LEVELS, if is_lit { terrain.description().detail } else { 0 })
            .constant(constant::IS_NIGHT, environment.is_night());
        let mut state =
            terrain::state(self.target, reversed, mesher, terrain::fragment(self.shading));
        if defers {
            self.deferred = Some(Deferred {
                strips: self.pipelines.compute(recorder, shaders::STRIPS_COMP, inputs)?,
                shading: self.pipelines.graphics(
                    recorder,
                    deferred::shading_state(self.target),
                    inputs,
                )?,
            });
            state = deferred::depth_state(mesher);
        }
        self.terrain = Some(self.pipelines.graphics(recorder, state, inputs)?);
        let [low, high] = terrain.bounds_m();
        let is_outside =
            [0, 2].iter().any(|&it| !(low[it]..=high[it]).contains(&self.camera.eye[it]));
        if is_lit && environment.block_base && is_outside {
            self.edge = Some(self.pipelines.graphics(
                recorder,
                sky::edge_state(self.target, reversed),
                inputs,
            )?);
        }
        if is_lit && self.has_sky {
            self.sky = Some(self.pipelines.graphics(
                recorder,
                sky::state(self.target, reversed),
                inputs,
            )?);
        }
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
        let depth = Depth::Test { reversed: self.camera.reversed_depth(), write: true };
        plants.place(recorder, pipelines, inputs, plots, frame)?;
        plants.choose_pipelines(recorder, pipelines, inputs, self.target, depth)?;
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

    pub fn draw_sky(&self, commands: Commands<'_>) {
        for (pipeline, vertices) in [(&self.sky, 3), (&self.edge, 24)] {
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
