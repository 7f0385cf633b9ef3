//! What is selected: an eye, a bound and culling, and the buffers that hold the mesh which they
//! give. Any number of passes may draw it.

use std::sync::Arc;

use ash::vk::IndexType;
use glam::DVec3;

use super::passes::occlusion::Occlusion;
use super::shaders::slot;
use super::stats::CounterRing;
use super::uniforms::SelectionBlock;
use super::work::{Counters, PatchBuffers};
use super::{Selection, ViewSettings, ViewStats};
use crate::geom::{Camera, Layout};
use crate::gpu::{Buffer, Commands, Device, Gpu, Inputs, Pipelines, Recorder};
use crate::lod::{LodParams, Selector, Viewpoint};
use crate::terrain::Terrain;
use crate::{Error, Result};

pub struct MeshSelection {
    pub camera: Camera,
    pub size_px: [u32; 2],
    /// Those about shading mean nothing here.
    pub settings: ViewSettings,
    /// What the buffers hold.
    pub selected: Option<Selected>,
    pub selector: Selector,
    pub counter_ring: CounterRing,
    pub pipelines: Pipelines,
    /// The renderer's, and these buffers.
    pub inputs: Inputs,
    pub uniforms: Buffer,
    /// The counters, then the horizon map.
    pub work: Buffer,
    /// Made on first use.
    pub patches: Option<PatchBuffers>,
    max_patches: u32,
    pub layout: Layout,
}

/// Everything that a selection depends on.
#[derive(Clone, Copy, PartialEq)]
pub struct Selected {
    pub params: LodParams,
    pub occlusion: Option<Occlusion>,
    pub selection: Selection,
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
        let max_patches = PatchBuffers::capacity(terrain.layout(), max_patches);
        Ok(Self {
            camera: Camera::look_at([0.0; 3], [0.0, 0.0, -1.0], 60.0)?,
            size_px: [1; 2],
            settings: ViewSettings::default(),
            selected: None,
            selector: Selector::with_capacity(max_patches as usize),
            counter_ring: CounterRing::new(device.gpu())?,
            pipelines: device.pipelines(),
            inputs,
            uniforms,
            work,
            patches: None,
            max_patches,
            layout: *terrain.layout(),
        })
    }

    pub fn lod_eye(&self) -> DVec3 {
        self.settings.lod_eye.map_or(self.camera.eye, DVec3::from)
    }

    pub fn params(&self, terrain: &Terrain) -> LodParams {
        let from = Viewpoint {
            lod_eye: self.lod_eye(),
            focal_px: self.camera.focal_px(self.size_px),
            // A pixel's margin outweighs all rounding.
            frustum: self.settings.culling.then(|| self.camera.frustum(self.size_px, 1.0)),
        };
        LodParams::new(terrain, self.settings.rule, &from, self.max_patches)
    }

    pub fn wanted(&self, terrain: &Terrain, tiles_version: u64) -> Selected {
        let ViewSettings { selection, culling, occlusion, .. } = self.settings;
        let may_occlude = culling && occlusion && selection == Selection::Gpu;
        let occlusion =
            may_occlude.then(|| Occlusion::new(terrain, &self.camera, self.size_px)).flatten();
        Selected { params: self.params(terrain), occlusion, selection, tiles_version }
    }

    /// Makes the buffers that the settings need.
    pub fn allocate(&mut self, gpu: &Arc<Gpu>, recorder: &mut Recorder<'_>) -> Result<()> {
        if self.patches.is_none() {
            let patches = PatchBuffers::new(gpu, recorder, &self.layout, self.max_patches)?;
            self.patches.insert(patches).offer(&mut self.inputs);
        }
        Ok(())
    }

    /// Draws the mesh with the pipeline that is bound.
    pub fn draw(&self, commands: Commands<'_>) {
        let (Some(selected), Some(buffers)) = (&self.selected, &self.patches) else { return };
        commands.bind_indices((buffers.indices.handle(), 0), IndexType::UINT16);
        commands.bind_vertices(0, (buffers.drawn.handle(), 0));
        let indices = 6 * self.layout.patch_cells().pow(2);
        let patches = 0..self.selector.patches().len() as u32;
        match selected.selection {
            Selection::Gpu => commands.draw_indexed_indirect(&self.work, 0),
            Selection::Cpu | Selection::CpuThreads => commands.draw_indexed(indices, patches),
            Selection::CpuDraws => {
                patches.for_each(|it| commands.draw_indexed(indices, it..it + 1))
            }
        }
    }

    /// All but the draws, which a pass counts.
    pub fn stats(&self, first_unfinished: u64) -> ViewStats {
        let (patches, patch_limit_hit) =
            if self.selected.is_none_or(|it| it.selection == Selection::Gpu) {
                let totals = self.counter_ring.latest(first_unfinished);
                totals.map_or((0, false), |totals| (totals.drawn, totals.limit_hit != 0))
            } else {
                (self.selector.patches().len() as u32, self.selector.limit_hit())
            };
        let triangles = u64::from(patches) * u64::from(2 * self.layout.patch_cells().pow(2));
        ViewStats { patches, triangles, draw_calls: 0, patch_limit_hit }
    }
}
