//! The terrain's draw: shaders/terrain.vert and shaders/terrain_*.frag.

use std::sync::Arc;

use ash::vk;

use crate::Result;
use crate::gpu::{Bindings, Buffer, Commands, Depth, Gpu, Graphics, Pipeline, Staging, Target};
use crate::lod::Patch;
use crate::render::mesh::grid_indices;
use crate::render::work::Work;
use crate::render::{Quality, Selection, Shading, shaders};

/// What a pipeline is specialised for.
#[derive(Clone, Copy, PartialEq)]
pub struct Variant {
    pub shading: Shading,
    pub wireframe: bool,
    pub contours: bool,
    pub quality: Quality,
    pub reversed_depth: bool,
    pub surface: [u32; 3],
    pub water: bool,
}

pub struct TerrainPass {
    indices: Buffer,
    index_count: u32,
    /// Until the first frame uploads them.
    waiting_indices: Option<Vec<u16>>,
    /// Kept for good, since a frame in flight may use any of them.
    pipelines: Vec<(Variant, Pipeline)>,
    current: usize,
}

impl TerrainPass {
    pub fn new(gpu: &Arc<Gpu>, patch_cells: u32) -> Result<Self> {
        let grid = grid_indices(patch_cells as u16);
        let size = size_of_val(&grid[..]) as u64;
        Ok(Self {
            indices: Buffer::local(gpu, "patch grid", size, vk::BufferUsageFlags::INDEX_BUFFER)?,
            index_count: grid.len() as u32,
            waiting_indices: Some(grid),
            pipelines: Vec::new(),
            current: 0,
        })
    }

    pub fn upload(&mut self, commands: Commands<'_>, staging: &mut Staging) -> Result<()> {
        if let Some(grid) = &self.waiting_indices {
            commands.copy(staging.put(grid)?, (&self.indices, 0), self.indices.size);
            self.waiting_indices = None;
        }
        Ok(())
    }

    /// Chooses the pipeline of the next draws, making it if it is new. `constants` ends with the
    /// target's encoding.
    pub fn prepare(
        &mut self,
        gpu: &Arc<Gpu>,
        (sets, constants): (&[&Bindings], &[u32]),
        target: Target,
        variant: Variant,
    ) -> Result<()> {
        if let Some(known) = self.pipelines.iter().position(|(known, _)| *known == variant) {
            self.current = known;
            return Ok(());
        }
        let Variant { shading, wireframe, contours, quality, reversed_depth, surface, water } =
            variant;
        let (stride, input_rate) = (size_of::<Patch>() as u32, vk::VertexInputRate::INSTANCE);
        let state = Graphics {
            vertex: shaders::TERRAIN_VERTEX,
            fragment: match shading {
                Shading::Lit => shaders::TERRAIN_LIT,
                Shading::Plain => shaders::TERRAIN_PLAIN,
                _ => shaders::TERRAIN_ANALYSIS,
            },
            target,
            depth: Depth::Test { reversed: reversed_depth, write: true },
            cull_back_faces: true,
            blend: false,
            buffers: &[vk::VertexInputBindingDescription { binding: 0, stride, input_rate }],
            attributes: &[vk::VertexInputAttributeDescription::default()
                .format(vk::Format::R32G32B32A32_UINT)],
        };
        let own = [wireframe.into(), shading as u32, quality as u32, contours.into()];
        let pipeline = Pipeline::graphics(
            gpu,
            &state,
            sets,
            &[constants, &own, &surface, &[water.into()]].concat(),
        )?;
        self.current = self.pipelines.len();
        self.pipelines.push((variant, pipeline));
        Ok(())
    }

    /// `cpu_patches` counts only when the CPU selected.
    pub fn draw(
        &self,
        commands: Commands<'_>,
        work: &Work,
        selection: Selection,
        cpu_patches: u32,
    ) {
        commands.bind(&self.pipelines[self.current].1);
        commands.bind_indices((self.indices.handle(), 0), vk::IndexType::UINT16);
        commands.bind_vertices(0, (work.drawn.handle(), 0));
        match selection {
            Selection::Gpu => commands.draw_indexed_indirect(&work.state, 0),
            Selection::Cpu | Selection::CpuThreads => {
                commands.draw_indexed(self.index_count, 0..cpu_patches);
            }
            Selection::CpuDraws => {
                (0..cpu_patches)
                    .for_each(|patch| commands.draw_indexed(self.index_count, patch..patch + 1));
            }
        }
    }
}
