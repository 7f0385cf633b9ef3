//! The map of the shadows that objects cast near the camera. See shaders/include/object_shadow.glsl.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering};

use ash::vk::{self, ImageLayout};
use bytemuck::Zeroable;
use glam::DVec3;

use super::shaders::{constant, slot};
use crate::Result;
use crate::geom::Camera;
use crate::gpu::{Buffer, Commands, Gpu, Image, Inputs, Owned, Target, Usage, sampler};
use crate::objects::{ObjectLodParams, ShadowBox};

/// Every device can both draw to this format and sample it.
const FORMAT: vk::Format = vk::Format::D16_UNORM;
/// The shadowed ball's centre lies this many of its radii ahead of the eye.
const LEAD: f64 = 0.7;

shared_struct! {
    pub struct ObjectShadow {
        rows: [[f32; 4]; 3],
        texel_m: f32,
        /// 0 where the view has no such shadows.
        strength: f32,
        unused: [f32; 2],
    }
}

/// Every view has one, since the terrain's shaders read it whether or not there are objects.
pub struct ShadowMap {
    image: Image,
    sampler: Owned<vk::Sampler>,
    uniforms: Buffer,
    is_new: bool,
    /// Until its view has objects, shading does not look for their shadows.
    pub(super) has_objects: AtomicBool,
    /// How often it has been drawn. Several object views may take turns at one map.
    version: AtomicU64,
}

/// Everything that the map's contents depend on. The hysteresis is not among it, since a second
/// selection by the same params chooses what the first did.
#[derive(Clone, Copy, PartialEq)]
pub struct Casters {
    pub params: ObjectLodParams,
    /// The CPU and the GPU each keep their own hysteresis.
    pub on_cpu: bool,
    pub states_version: u64,
}

/// One drawing of the map.
#[derive(Clone, Copy)]
pub struct DrawnShadows {
    casters: Casters,
    version: u64,
}

/// Where a shadow map lies in the world. Shadows fall within a ball, from a box twice as deep.
#[derive(Clone, Copy)]
pub struct Aim {
    centre: DVec3,
    /// Two across the light, then along it.
    axes: [DVec3; 3],
    radius_m: f64,
}

impl Aim {
    pub fn about(&self, eye: DVec3) -> ShadowBox {
        let row = |axis: usize| {
            let scaled = self.axes[axis] / (self.radius_m * [1.0, 1.0, 2.0][axis]);
            scaled.extend(scaled.dot(eye - self.centre)).as_vec4().into()
        };
        ShadowBox { rows: [0, 1, 2].map(row) }
    }
}

impl ShadowMap {
    pub fn new(gpu: &Arc<Gpu>) -> Result<Self> {
        let side = if gpu.software { 1024 } else { 2048 };
        Ok(Self {
            image: Image::depth_map(gpu, [side; 2], FORMAT)?,
            sampler: sampler(gpu, vk::Filter::NEAREST, vk::SamplerAddressMode::CLAMP_TO_EDGE, 0.0)?,
            uniforms: Buffer::uniform::<ObjectShadow>(gpu)?,
            is_new: true,
            has_objects: false.into(),
            version: AtomicU64::new(0),
        })
    }

    pub fn offer(&self, inputs: &mut Inputs) {
        inputs
            .sampled(slot::OBJECT_SHADOW_MAP, &self.image, *self.sampler)
            .constant(constant::HAS_OBJECTS, self.has_objects.load(Ordering::Relaxed))
            .uniform(slot::OBJECT_SHADOW_BLOCK, &self.uniforms);
    }

    /// A transfer that turns these shadows off, until objects are selected for the view.
    pub fn reset(&mut self, commands: Commands<'_>) {
        if std::mem::take(&mut self.is_new) {
            let states = [
                Usage::NOTHING.in_layout(ImageLayout::UNDEFINED),
                Usage::DRAW.in_layout(ImageLayout::GENERAL),
            ];
            commands.transition(self.image.raw(), states[0], states[1]);
        }
        commands.update(&self.uniforms, &[ObjectShadow::zeroed()]);
    }

    pub fn target() -> Target {
        Target::depth_map(FORMAT)
    }

    fn texel_m(&self, radius_m: f64) -> f64 {
        2.0 * radius_m / f64::from(self.image.size[0])
    }

    /// The map moves in whole texels, so that shadows do not crawl as the camera does.
    pub(super) fn aim(&self, camera: &Camera, to_sun: DVec3, range_m: f64) -> Aim {
        let radius_m = range_m / (1.0 + LEAD);
        let across = to_sun.cross(DVec3::Y).try_normalize().unwrap_or(DVec3::X);
        let axes = [across, across.cross(to_sun), -to_sun];
        let (wanted, texel_m) =
            (camera.eye + camera.forward * LEAD * radius_m, self.texel_m(radius_m));
        let centre =
            axes.iter().map(|axis| axis * (axis.dot(wanted) / texel_m).round() * texel_m).sum();
        Aim { centre, axes, radius_m }
    }

    pub(super) fn upload(&self, commands: Commands<'_>, aim: &Aim, eye: DVec3) {
        let (rows, texel_m) = (aim.about(eye).rows, self.texel_m(aim.radius_m) as f32);
        commands.update(
            &self.uniforms,
            &[ObjectShadow { rows, texel_m, strength: 1.0, unused: [0.0; 2] }],
        );
    }

    /// Whether `drawn` is still in the map, and shows `casters`.
    pub(super) fn still_holds(&self, drawn: DrawnShadows, casters: Option<Casters>) -> bool {
        drawn.version == self.version.load(Ordering::Relaxed) && Some(drawn.casters) == casters
    }

    /// Clears the map, and lets `draw` record the casters.
    pub(super) fn record(
        &self,
        commands: Commands<'_>,
        casters: Casters,
        draw: impl FnOnce(),
    ) -> DrawnShadows {
        commands.draw_depth(&self.image, 1.0, draw);
        DrawnShadows { casters, version: self.version.fetch_add(1, Ordering::Relaxed) + 1 }
    }
}
