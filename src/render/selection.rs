//! What is selected: an eye, a bound and culling, and the buffers that hold the mesh which they
//! give. Any number of passes may draw it.

use std::sync::Arc;

use ash::vk::IndexType;
use bytemuck::Zeroable;
use glam::DVec3;

use super::mesh_buffers::MeshBuffers;
use super::passes::occlusion::Occlusion;
use super::shaders::{self, constant, slot};
use super::stats::CounterRing;
use super::uniforms::SelectionBlock;
use super::work::{Counters, PatchBuffers};
use super::{Mesher, Selection, ViewSettings, ViewStats};
use crate::advice::Setting;
use crate::geom::{Bend, Camera, Layout};
use crate::gpu::{Buffer, Commands, Device, Gpu, Inputs, Pipelines, Program, Recorder, Shader};
use crate::lod::{AdaptiveMesher, LodParams, LodRule, Selector, Viewpoint};
use crate::terrain::{Earth, Terrain};
use crate::{Error, Result};

pub struct MeshSelection {
    pub camera: Camera,
    pub size_px: [u32; 2],
    /// That of another selection, which this one follows.
    pub lent_detail: Option<Detail>,
    /// Whether it is culled and drawn flat even on the Earth, as an orthographic view is.
    pub is_map: bool,
    /// Those about shading mean nothing here.
    pub settings: ViewSettings,
    /// What the buffers hold.
    pub selected: Option<Selected>,
    pub selector: Selector,
    pub adaptive_mesher: AdaptiveMesher,
    pub counter_ring: CounterRing,
    pub pipelines: Pipelines,
    /// The renderer's, and these buffers.
    pub inputs: Inputs,
    pub uniforms: Buffer,
    /// The counters, then the horizon map.
    pub work: Buffer,
    /// Each mesher's, made on first use.
    pub patches: Option<PatchBuffers>,
    pub mesh: Option<MeshBuffers>,
    max_patches: Option<u32>,
    /// The default capacity has grown to this, in the frame of this number.
    grown_capacity: u32,
    grown_in: u64,
    pub layout: Layout,
    has_vertex_bounds: bool,
    gpu: Arc<Gpu>,
}

/// What decides a mesh's detail, besides its rule.
#[derive(Clone, Copy)]
pub struct Detail {
    pub eye: DVec3,
    pub focal_px: f64,
    area_px: f64,
}

/// Everything that a selection depends on.
#[derive(Clone, Copy, PartialEq)]
pub struct Selected {
    pub params: LodParams,
    pub occlusion: Option<Occlusion>,
    pub selection: Selection,
    pub mesher: Mesher,
    pub tiles_version: u64,
}

impl MeshSelection {
    pub fn new(
        device: &Device,
        terrain: &Terrain,
        mut inputs: Inputs,
        max_patches: Option<u32>,
    ) -> Result<Self> {
        if max_patches == Some(0) {
            return Err(
                Error::setting("the patch buffer must hold at least one patch").with_limit(1)
            );
        }
        let uniforms = Buffer::uniform::<SelectionBlock>(device.gpu())?;
        let work = Counters::buffer(device.gpu())?;
        inputs.uniform(slot::SELECTION_BLOCK, &uniforms).storage(slot::WORK, &work);
        Ok(Self {
            camera: Camera::look_at([0.0; 3], [0.0, 0.0, -1.0], 60.0)?,
            size_px: [1; 2],
            lent_detail: None,
            is_map: false,
            settings: ViewSettings::default(),
            selected: None,
            selector: Selector::default(),
            adaptive_mesher: AdaptiveMesher::default(),
            counter_ring: CounterRing::new(device.gpu())?,
            pipelines: device.pipelines(),
            inputs,
            uniforms,
            work,
            patches: None,
            mesh: None,
            grown_capacity: 0,
            grown_in: 0,
            max_patches,
            layout: *terrain.layout(),
            has_vertex_bounds: terrain.description().has_vertex_bounds,
            gpu: Arc::clone(device.gpu()),
        })
    }

    /// Refuses settings that name a mesher which cannot follow them.
    pub fn check(&self, settings: &ViewSettings) -> Result<()> {
        settings.rule.check(self.layout.patch_cells())?;
        match self.objection(settings).filter(|_| settings.mesher == Some(Mesher::Adaptive)) {
            Some(cause) => Err(Error::setting(format!("the adaptive mesher {cause}"))
                .advising("use {}", [Setting::Mesher.to("grid")])),
            None => Ok(()),
        }
    }

    fn objection(&self, settings: &ViewSettings) -> Option<&'static str> {
        if !self.has_vertex_bounds {
            Some("needs data that a version 1 file has only once it is imported again")
        } else if !matches!(settings.rule, LodRule::Error(_)) {
            Some("follows the error rule alone")
        } else {
            (settings.selection == Selection::CpuDraws)
                .then_some("has no patches to draw one by one")
        }
    }

    pub fn mesher(&self) -> Mesher {
        let suits_grid = self.max_patches.is_some() || self.objection(&self.settings).is_some();
        self.settings.mesher.unwrap_or(if suits_grid { Mesher::Grid } else { Mesher::Adaptive })
    }

    pub fn detail(&self) -> Detail {
        self.lent_detail.unwrap_or_else(|| Detail {
            eye: self.settings.lod_eye.map_or(self.camera.eye, DVec3::from),
            focal_px: self.camera.focal_px(self.size_px),
            area_px: f64::from(self.size_px[0]) * f64::from(self.size_px[1]),
        })
    }

    pub fn lod_eye(&self) -> DVec3 {
        self.detail().eye
    }

    /// Makes every pipeline that a selection with these settings can need.
    pub fn make_pipelines(&mut self) -> Result<()> {
        let (mut inputs, occludes) =
            (self.inputs.clone(), self.settings.culling && self.settings.occlusion);
        let capacity = PatchBuffers::capacity(&self.layout, self.max_patches);
        inputs.constant(
            constant::FAMILY_CAPACITY,
            PatchBuffers::family_capacity(&self.layout, capacity),
        );
        let (always, for_horizon): (&[Shader], &[Shader]) = match self.mesher() {
            _ if self.settings.selection != Selection::Gpu => return Ok(()),
            Mesher::Adaptive => (
                &[shaders::MESH_SEED_COMP, shaders::MESH_REFINE_COMP, shaders::MESH_CUT_COMP],
                &[shaders::MESH_KEPT_COMP, shaders::MESH_HORIZON_COMP, shaders::HORIZON_SWEEP_COMP],
            ),
            Mesher::Grid => (
                &[shaders::REFINE_COMP, shaders::GATHER_COMP],
                &[shaders::HORIZON_RAISE_COMP, shaders::HORIZON_SWEEP_COMP],
            ),
        };
        let cases = [[false, false], [true, false], [true, true]];
        for [uses_horizon, has_leaks] in cases.into_iter().filter(|it| occludes || !it[0]) {
            for is_finest in [false, true] {
                inputs
                    .constant(constant::USES_HORIZON, uses_horizon)
                    .constant(constant::HAS_LEAKS, has_leaks)
                    .constant(constant::IS_FINEST, is_finest);
                let mut all = always.iter().chain(for_horizon.iter().filter(|_| uses_horizon));
                all.try_for_each(|&it| self.pipelines.prepare(Program::Compute(it), &inputs))?;
            }
        }
        Ok(())
    }

    /// The Earth on which it is culled and drawn.
    pub fn bent_by<'a>(&self, earth: Option<&'a Earth>) -> Option<&'a Earth> {
        earth.filter(|_| !self.is_map)
    }

    /// The Earth that its mesh is made for.
    fn meshed_for<'a>(&self, earth: Option<&'a Earth>) -> Option<&'a Earth> {
        earth.filter(|_| !self.is_map || self.lent_detail.is_some())
    }

    /// Has its next pipelines made for an Earth, or for none.
    pub fn specialise(&mut self, earth: Option<&Earth>) {
        let [bent, meshed] = [self.bent_by(earth), self.meshed_for(earth)]
            .map(|it| it.map_or(Bend::FLAT, Earth::shape));
        self.inputs.constant(constant::EARTH, bent).constant(constant::BULGE, meshed);
    }

    /// About the culling eye.
    pub fn bend(&self, terrain: &Terrain, earth: Option<&Earth>) -> Bend {
        self.bent_by(earth).map_or(Bend::zeroed(), |it| it.bending(terrain, self.camera.eye).bend)
    }

    pub fn params(&self, terrain: &Terrain, earth: Option<&Earth>) -> LodParams {
        let Detail { eye: lod_eye, focal_px, area_px } = self.detail();
        let from = Viewpoint {
            lod_eye,
            focal_px,
            // A pixel's margin outweighs all rounding.
            frustum: self.settings.culling.then(|| self.camera.frustum(self.size_px, 1.0)),
        };
        let (rule, layout) = (self.settings.rule, &self.layout);
        let params = |max_patches| {
            let flat = LodParams::new(terrain, rule, &from, max_patches);
            let meshed =
                self.meshed_for(earth).map_or(flat, |it| flat.on_earth(it, terrain, lod_eye));
            LodParams { bend: self.bend(terrain, earth), ..meshed }
        };
        let (Mesher::Adaptive, LodRule::Error(max_px)) = (self.mesher(), rule) else {
            return params(PatchBuffers::capacity(layout, self.max_patches));
        };
        let params = params(0);
        let area = area_px / max_px.powi(2);
        let usual =
            MeshBuffers::usual_capacity(from.focal_px / max_px, from.frustum.and(Some(area)));
        let capacity = MeshBuffers::capacity(
            &self.gpu,
            layout,
            &params.bulge,
            self.settings.max_triangles.unwrap_or(usual.max(self.grown_capacity)),
        );
        LodParams { capacity, ..params }
    }

    /// Doubles a default capacity that was too small, and returns whether it did.
    pub fn grow_if_full(&mut self, number: u64, first_unfinished: u64) -> bool {
        let Some(Selected { params, mesher: Mesher::Adaptive, .. }) = self.selected else {
            return false;
        };
        let affordable = MeshBuffers::affordable(&self.gpu);
        let doubled = MeshBuffers::capacity(
            &self.gpu,
            &self.layout,
            &params.bulge,
            affordable.min(2 * params.capacity),
        );
        // Counts from before the last growth say nothing.
        let grows = self.settings.max_triangles.is_none()
            && doubled > params.capacity.max(self.grown_capacity)
            && first_unfinished > self.grown_in
            && self.stats(first_unfinished).patch_limit_hit;
        if grows {
            self.grown_capacity = doubled;
            self.grown_in = number;
        }
        grows
    }

    pub fn wanted(&self, terrain: &Terrain, earth: Option<&Earth>, tiles_version: u64) -> Selected {
        let ViewSettings { selection, culling, occlusion, .. } = self.settings;
        let may_occlude = culling && occlusion && selection == Selection::Gpu;
        let params = self.params(terrain, earth);
        let occlusion = may_occlude
            .then(|| Occlusion::new(terrain, &self.camera, self.size_px, &params.bend))
            .flatten();
        Selected { params, occlusion, selection, mesher: self.mesher(), tiles_version }
    }

    /// Makes the buffers that a selection needs.
    pub fn allocate(&mut self, recorder: &mut Recorder<'_>, wanted: &Selected) -> Result<()> {
        let capacity = wanted.params.capacity;
        if wanted.mesher == Mesher::Grid && self.patches.is_none() {
            let capacity = PatchBuffers::capacity(&self.layout, self.max_patches);
            let patches = PatchBuffers::new(&self.gpu, recorder, &self.layout, capacity)?;
            self.patches.insert(patches).offer(&mut self.inputs);
            self.selector = Selector::with_capacity(capacity as usize);
        } else if wanted.mesher == Mesher::Adaptive
            && self.mesh.as_ref().is_none_or(|it| it.capacity < capacity)
        {
            let larger = MeshBuffers::new(&self.gpu, capacity)?;
            larger.offer(&mut self.inputs);
            recorder.retire(self.mesh.replace(larger));
        }
        Ok(())
    }

    /// Draws the mesh with the pipeline that is bound.
    pub fn draw(&self, commands: Commands<'_>) {
        let Some(selected) = &self.selected else { return };
        let (indices, instances) = match (selected.mesher, &self.mesh, &self.patches) {
            (Mesher::Adaptive, Some(buffers), _) => {
                commands.bind_indices(buffers.indices.at(0), IndexType::UINT32);
                commands.bind_vertices(buffers.vertices.at(0));
                (3 * self.adaptive_mesher.mesh().triangles.len() as u32, 0..1)
            }
            (Mesher::Grid, _, Some(buffers)) => {
                commands.bind_indices(buffers.indices.at(0), IndexType::UINT16);
                commands.bind_vertices(buffers.drawn.at(0));
                (6 * self.layout.patch_cells().pow(2), 0..self.selector.patches().len() as u32)
            }
            _ => return,
        };
        match selected.selection {
            Selection::Gpu => commands.draw_indexed_indirect(&self.work, 0),
            Selection::Cpu | Selection::CpuThreads => commands.draw_indexed(indices, instances),
            Selection::CpuDraws => {
                instances.for_each(|it| commands.draw_indexed(indices, it..it + 1))
            }
        }
    }

    /// All but the draws, which a pass counts.
    pub fn stats(&self, first_unfinished: u64) -> ViewStats {
        let none = ViewStats { mesher: self.mesher(), ..ViewStats::default() };
        let Some(selected) = self.selected.filter(|it| it.selection != Selection::Gpu) else {
            return self
                .counter_ring
                .latest(first_unfinished)
                .map_or(none, |totals| totals.stats());
        };
        let none = ViewStats { mesher: selected.mesher, ..none };
        if selected.mesher == Mesher::Adaptive {
            let it = &self.adaptive_mesher;
            let triangles = it.mesh().triangles.len() as u64;
            return ViewStats {
                patches: it.squares(),
                triangles,
                patch_limit_hit: it.limit_hit(),
                ..none
            };
        }
        let patches = self.selector.patches().len() as u32;
        let triangles = u64::from(patches) * u64::from(2 * self.layout.patch_cells().pow(2));
        ViewStats { patches, triangles, patch_limit_hit: self.selector.limit_hit(), ..none }
    }
}
