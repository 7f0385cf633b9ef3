//! The objects' pipelines: shaders/object.{vert,frag} and shaders/object_shadow.{vert,frag}.

use std::sync::Arc;

use super::lists::{Lists, SHADOW_DRAW};
use super::shadow::ShadowMap;
use super::store::Store;
use crate::Result;
use crate::gpu::{Depth, Gpu, Graphics, Pipeline};
use crate::objects::NONE;
use crate::render::view::encoding;
use crate::render::{Shading, View, shaders};

const CUT_OUT_DRAW: usize = 2;
/// The place of `HAS_HOLES` among the terrain's constants.
const HAS_HOLES: usize = 5;

/// What a pipeline is specialised for.
#[derive(Clone, Copy, PartialEq)]
struct Variant {
    draw: usize,
    shading: Shading,
    wireframe: bool,
    reversed_depth: bool,
}

/// Pipelines are kept for good, since a frame in flight may use any of them.
#[derive(Default)]
pub struct Pipelines(Vec<(Variant, Pipeline)>);

impl Pipelines {
    /// The number of the pipeline for one draw of a view, which is made if it is new.
    pub fn prepare(
        &mut self,
        gpu: &Arc<Gpu>,
        store: &Store,
        lists: &Lists,
        view: &View,
        draw: usize,
    ) -> Result<usize> {
        let (settings, reversed_depth) = (&view.settings, view.camera.reversed_depth());
        let variant = if draw == SHADOW_DRAW {
            Variant { draw, shading: Shading::Plain, wireframe: false, reversed_depth: false }
        } else {
            Variant {
                draw,
                shading: settings.shading,
                wireframe: settings.wireframe,
                reversed_depth,
            }
        };
        if let Some(known) = self.0.iter().position(|(known, _)| *known == variant) {
            return Ok(known);
        }
        self.0.push((variant, create(gpu, store, lists, view, variant)?));
        Ok(self.0.len() - 1)
    }

    pub fn get(&self, number: usize) -> &Pipeline {
        &self.0[number].1
    }
}

fn create(
    gpu: &Arc<Gpu>,
    store: &Store,
    lists: &Lists,
    view: &View,
    variant: Variant,
) -> Result<Pipeline> {
    let Variant { draw, shading, wireframe, reversed_depth } = variant;
    let (vertex, fragment, target) = match draw {
        SHADOW_DRAW => {
            (shaders::OBJECT_SHADOW_VERTEX, shaders::OBJECT_SHADOW_FRAGMENT, ShadowMap::target())
        }
        _ => (shaders::OBJECT_VERTEX, shaders::OBJECT_FRAGMENT, view.target),
    };
    let state = Graphics {
        vertex,
        fragment,
        target,
        depth: Depth::Test { reversed: reversed_depth, write: true },
        cull_back_faces: draw == 0,
        blend: false,
        buffers: &[],
        attributes: &[],
    };
    let all = store.objects.directory().materials.iter();
    let mut materials = all.filter(|it| it.draw() == draw.min(CUT_OUT_DRAW));
    let cut_out = draw >= CUT_OUT_DRAW && materials.clone().next().is_some();
    let textured = materials.any(|it| it.image != NONE);
    // An object over a hole is not cut away with the ground.
    let mut terrain = view.atlas.constants;
    terrain[HAS_HOLES] = 0;
    let own = [
        encoding(view.target),
        wireframe.into(),
        shading as u32,
        0,
        0,
        cut_out.into(),
        textured.into(),
    ];
    let sets = [&view.atlas.bindings, &view.bindings, &store.bindings, &lists.bindings];
    Pipeline::graphics(gpu, &state, &sets, &[&terrain[..], &own].concat())
}
