//! One camera's share of the renderer: its buffers, pipelines and last selection.

use std::sync::Arc;
use std::sync::atomic::{AtomicU32, Ordering};

use ash::vk;
use glam::DVec3;

use super::atlas::Atlas;
use super::environment::EnvironmentParams;
use super::objects::ShadowMap;
use super::passes::occlusion::{Occlusion, OcclusionPass};
use super::passes::refine::RefinePass;
use super::passes::sky::SkyPass;
use super::passes::terrain::{TerrainPass, Variant};
use super::stats::CounterRing;
use super::work::Work;
use super::{Environment, Quality, Selection, Shading, ViewSettings, ViewStats, uniforms};
use crate::geom::Camera;
use crate::gpu::{Binding, Bindings, Buffer, Gpu, Target};
use crate::lod::{LodParams, Selector, Viewpoint};
use crate::terrain::Terrain;
use crate::{Error, Result};

/// Small images get the shading data of a larger one, to keep their shadows true.
const LEAST_SHADING_FOCAL_PX: f64 = 800.0;

/// A camera onto a renderer's terrain, made by [`Renderer::create_view`](crate::Renderer).
/// Drop it only when the GPU has finished the frames that used it.
pub struct View {
    pub(super) camera: Camera,
    pub(super) size_px: [u32; 2],
    pub(super) settings: ViewSettings,
    /// What the patch list holds.
    pub(super) selected: Option<Selected>,
    pub(super) selector: Selector,
    pub(super) counter_ring: CounterRing,
    /// Those that the last draw recorded.
    pub(super) draw_calls: AtomicU32,
    /// Made on first use, since CPU selection needs none.
    pub(super) compute: Option<(RefinePass, OcclusionPass)>,
    pub(super) terrain_pass: TerrainPass,
    pub(super) sky_pass: SkyPass,
    pub(super) bindings: Bindings,
    pub(super) object_shadows: ShadowMap,
    pub(super) uniforms: Buffer,
    pub(super) scenery: Buffer,
    pub(super) work: Work,
    pub(super) atlas: Arc<Atlas>,
    pub(super) target: Target,
    patch_cells: u32,
}

/// Everything that a selection depends on.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct Selected {
    pub params: LodParams,
    pub occlusion: Option<Occlusion>,
    pub selection: Selection,
    pub tiles_version: u64,
}

impl View {
    pub(super) fn new(
        gpu: &Arc<Gpu>,
        (terrain, atlas): (&Terrain, &Arc<Atlas>),
        target: Target,
        max_patches: Option<u32>,
    ) -> Result<Self> {
        gpu.check_samples(target.samples)?;
        let block = |name, size| {
            Buffer::local(gpu, name, size as u64, vk::BufferUsageFlags::UNIFORM_BUFFER)
        };
        let uniforms = block("view uniforms", size_of::<uniforms::View>())?;
        let scenery = block("scenery uniforms", size_of::<EnvironmentParams>())?;
        let work = Work::new(gpu, terrain.layout(), max_patches)?;
        let [state, lists, drawn] = [&work.state, &work.lists, &work.drawn].map(Binding::Storage);
        let bindings =
            [Binding::Uniform(&uniforms), state, lists, drawn, Binding::Uniform(&scenery)];
        let object_shadows = ShadowMap::new(gpu)?;
        let bindings = [&bindings[..], &object_shadows.bindings()].concat();
        let patch_cells = terrain.layout().patch_cells();
        Ok(Self {
            camera: Camera::look_at([0.0; 3], [0.0, 0.0, -1.0], 60.0)?,
            size_px: [1; 2],
            settings: ViewSettings::default(),
            selected: None,
            selector: Selector::with_capacity(work.max_patches as usize),
            counter_ring: CounterRing::new(gpu)?,
            draw_calls: AtomicU32::new(0),
            compute: None,
            terrain_pass: TerrainPass::new(gpu, patch_cells)?,
            sky_pass: SkyPass::default(),
            bindings: Bindings::new(gpu, &bindings)?,
            atlas: Arc::clone(atlas),
            object_shadows,
            uniforms,
            scenery,
            work,
            target,
            patch_cells,
        })
    }

    /// Sets the camera, and the size of the viewport that the host will draw in.
    pub fn set_camera(&mut self, camera: Camera, size_px: [u32; 2]) {
        (self.camera, self.size_px) = (camera, size_px.map(|side| side.max(1)));
    }

    /// The current camera.
    pub fn camera(&self) -> &Camera {
        &self.camera
    }

    /// Changes how this view selects and shades, unless the rule could not keep the mesh closed.
    pub fn set_settings(&mut self, settings: ViewSettings) -> Result<()> {
        settings.rule.check(self.patch_cells)?;
        if let Some(eye) =
            settings.lod_eye.filter(|eye| !eye.iter().all(|value| value.abs() <= 1e15))
        {
            return Err(Error::setting(format!("the LOD eye {eye:?} must lie within 1e15 m")));
        }
        self.settings = settings;
        Ok(())
    }

    /// The current settings.
    pub fn settings(&self) -> &ViewSettings {
        &self.settings
    }

    /// The counts of the newest selection in a frame numbered below `first_unfinished`; for CPU
    /// selection, of the newest of all.
    pub fn stats(&self, first_unfinished: u64) -> ViewStats {
        let selection = self.selected.map_or(Selection::Gpu, |selected| selected.selection);
        let (patches, patch_limit_hit) = if selection == Selection::Gpu {
            let totals = self.counter_ring.latest(first_unfinished);
            totals.map_or((0, false), |totals| (totals.drawn, totals.limit_hit != 0))
        } else {
            (self.selector.patches().len() as u32, self.selector.limit_hit())
        };
        ViewStats {
            patches,
            triangles: u64::from(patches) * u64::from(2 * self.patch_cells.pow(2)),
            draw_calls: self.draw_calls.load(Ordering::Relaxed),
            patch_limit_hit,
        }
    }

    pub(super) fn selecting_camera(&self) -> &Camera {
        self.settings.frozen_camera.as_ref().unwrap_or(&self.camera)
    }

    pub(super) fn lod_eye(&self) -> DVec3 {
        self.settings.lod_eye.map_or(self.selecting_camera().eye, DVec3::from)
    }

    pub(super) fn params(&self, terrain: &Terrain) -> LodParams {
        let camera = self.selecting_camera();
        let from = Viewpoint {
            lod_eye: self.lod_eye(),
            focal_px: camera.focal_px(self.size_px),
            // A pixel's margin outweighs all rounding.
            frustum: self.settings.culling.then(|| camera.frustum(self.size_px, 1.0)),
        };
        LodParams::new(terrain, self.settings.rule, &from, self.work.max_patches)
    }

    pub(super) fn wanted_selection(&self, terrain: &Terrain, tiles_version: u64) -> Selected {
        let ViewSettings { selection, culling, occlusion, .. } = self.settings;
        let occlusion = (culling && occlusion && selection == Selection::Gpu)
            .then(|| Occlusion::new(terrain, self.selecting_camera(), self.size_px));
        Selected {
            params: self.params(terrain),
            occlusion: occlusion.flatten(),
            selection,
            tiles_version,
        }
    }

    /// The distance at which a cell of level 0 is about a pixel wide.
    pub(super) fn texel_distance_m(&self, terrain: &Terrain, quality: Quality) -> f64 {
        let [spacing_x, spacing_z] = terrain.spacing_m();
        let focal_px = self.camera.focal_px(self.size_px).max(LEAST_SHADING_FOCAL_PX);
        let sharpness = match quality {
            Quality::Low => 0.6,
            Quality::Medium => 1.0,
            Quality::High => 1.4,
        };
        sharpness * focal_px * (spacing_x * spacing_z).sqrt()
    }

    /// Makes whichever pipelines the settings need and the view lacks.
    pub(super) fn prepare(
        &mut self,
        gpu: &Arc<Gpu>,
        quality: Quality,
        environment: &Environment,
    ) -> Result<()> {
        let (contours, water) =
            (environment.contour_interval_m.is_some(), environment.water_level_m.is_some());
        let sets = [&self.atlas.bindings, &self.bindings];
        let then = |last: u32| -> [u32; 7] {
            std::array::from_fn(|i| self.atlas.constants.get(i).copied().unwrap_or(last))
        };
        let ViewSettings { selection, shading, wireframe, .. } = self.settings;
        if selection == Selection::Gpu && self.compute.is_none() {
            let constants = then(self.work.family_capacity);
            let refine = RefinePass::new(gpu, &sets, &constants)?;
            self.compute = Some((refine, OcclusionPass::new(gpu, &sets, &constants)?));
        }
        let (constants, reversed_depth) =
            (then(encoding(self.target)), self.camera.reversed_depth());
        if shading == Shading::Lit {
            self.sky_pass.prepare(
                gpu,
                (&sets, &constants),
                self.target,
                [reversed_depth, water],
            )?;
        }
        let surface = self.atlas.surface_constants;
        let variant =
            Variant { shading, wireframe, contours, quality, reversed_depth, surface, water };
        self.terrain_pass.prepare(gpu, (&sets, &constants), self.target, variant)
    }
}

/// `ENCODING` of shaders/include/output.glsl.
pub(super) fn encoding(target: Target) -> u32 {
    use vk::Format as F;
    match F::from_raw(target.color_format) {
        F::R8G8B8A8_SRGB | F::B8G8R8A8_SRGB | F::A8B8G8R8_SRGB_PACK32 => 0,
        F::R16G16B16A16_SFLOAT | F::R32G32B32A32_SFLOAT | F::B10G11R11_UFLOAT_PACK32 => 2,
        _ => 1,
    }
}
