//! The public view: one selection, and one pass that draws it.

use std::sync::Arc;
use std::sync::atomic::Ordering;

use ash::vk::Handle;

use super::draw_pass::{DrawPass, Output};
use super::selection::MeshSelection;
use super::shaders::INCLUDE_VERSION;
use super::{ViewSettings, ViewStats};
use crate::geom::Camera;
use crate::gpu::HostShader;
use crate::{Error, Result};

const SPIRV_MAGIC: u32 = 0x0723_0203;

/// The highest descriptor set that a module declares.
fn last_set(spirv: &[u32]) -> u32 {
    const HEADER_WORDS: usize = 5;
    const OP_DECORATE_WITH_VALUE: u32 = 4 << 16 | 71;
    const DESCRIPTOR_SET: u32 = 34;
    let instructions = std::iter::successors(spirv.get(HEADER_WORDS..), |rest| {
        rest.get((rest.first()? >> 16).max(1) as usize..)
    });
    let set = |rest: &[u32]| match *rest {
        [OP_DECORATE_WITH_VALUE, _, DESCRIPTOR_SET, set, ..] => set,
        _ => 0,
    };
    instructions.map(set).max().unwrap_or(0)
}

/// A camera onto a renderer's terrain, made by [`Renderer::create_view`](crate::Renderer).
/// Drop it only when the GPU has finished the frames that used it.
pub struct View {
    pub(crate) selection: MeshSelection,
    pub(crate) pass: DrawPass,
    /// The camera, as tiles and detail are chosen from it.
    pub(super) seer: Camera,
    has_camera: bool,
    was_frozen: bool,
    /// Tells whose view this is.
    pub(super) renderer: Arc<()>,
    /// Its objects' views hold this too.
    pub(super) identity: Arc<()>,
}

impl View {
    pub(super) fn new(selection: MeshSelection, pass: DrawPass, renderer: &Arc<()>) -> Self {
        let (seer, renderer, identity) = (pass.camera, Arc::clone(renderer), Arc::default());
        Self { selection, pass, seer, has_camera: false, was_frozen: false, renderer, identity }
    }

    /// Sets the camera, and the size of the viewport that the host will draw in.
    pub fn set_camera(&mut self, camera: Camera, size_px: [u32; 2]) {
        self.pass.set_camera(camera, size_px.map(|side| side.max(1)));
        (self.seer, self.selection.lent_detail) = (camera.pulled_back(), None);
        self.aim_selection();
        self.has_camera = true;
    }

    /// A frozen camera keeps the size that the view had when it froze.
    fn aim_selection(&mut self) {
        let frozen = self.settings().frozen_camera.map(Camera::pulled_back);
        if !self.has_camera || frozen != Some(self.selection.camera) || !self.was_frozen {
            self.selection.size_px = self.pass.size_px;
        }
        (self.selection.camera, self.was_frozen) = (frozen.unwrap_or(self.seer), frozen.is_some());
        self.selection.is_map =
            self.selection.camera.is_orthographic() || self.seer.is_orthographic();
    }

    /// As [`set_camera`](Self::set_camera), but the view takes its rule, its mesher and its detail from
    /// `leader`, and so draws the very same surface. A shadow cascade needs that, or the ground would
    /// shadow itself. Call it whenever the leader's camera or settings have changed.
    pub fn follow(&mut self, leader: &Self, camera: Camera, size_px: [u32; 2]) -> Result<()> {
        if !Arc::ptr_eq(&self.renderer, &leader.renderer) {
            return Err(Error::setting("a view can follow only a view of its own renderer"));
        }
        let (rule, mesher) = (leader.settings().rule, Some(leader.selection.mesher()));
        self.set_settings(ViewSettings { rule, mesher, ..*self.settings() })?;
        self.set_camera(camera, size_px);
        self.selection.lent_detail = Some(leader.selection.detail());
        Ok(())
    }

    /// The current camera.
    #[expect(clippy::misnamed_getters, reason = "the pass's own camera is fitted to the terrain")]
    pub fn camera(&self) -> &Camera {
        &self.pass.given_camera
    }

    /// Has the terrain drawn with a fragment shader that includes `orogen.glsl`, from
    /// [`GLSL_INCLUDES`](crate::GLSL_INCLUDES). `set_layouts` are the `VkDescriptorSetLayout`s of its
    /// own sets, from set 1 on. Empty `spirv` brings back Orogen's own shading.
    ///
    /// # Safety
    ///
    /// The code is valid for the device, writes the view's colour attachments, and uses no other
    /// descriptors than the include's and these. The layouts outlive the view's use of the shader.
    pub unsafe fn set_fragment_shader(&mut self, spirv: &[u32], set_layouts: &[u64]) -> Result<()> {
        let cause = match spirv {
            [] => None,
            _ if self.pass.output() == Output::Depth => {
                Some("has nothing to write, since the view has no colour")
            }
            _ if spirv[0] != SPIRV_MAGIC => Some("is not SPIR-V"),
            _ if !spirv.contains(&INCLUDE_VERSION) => {
                Some("must call orogen_surface(), and be compiled with this release's orogen.glsl")
            }
            _ if set_layouts.len() > 3 || set_layouts.contains(&0) => {
                Some("may have up to 3 sets, with layouts that are not null")
            }
            _ if last_set(spirv) as usize > set_layouts.len() => {
                Some("has more sets of its own than there are layouts")
            }
            _ => None,
        };
        if let Some(cause) = cause {
            return Err(Error::setting(format!("the fragment shader {cause}")));
        }
        self.pass.host_shader =
            (!spirv.is_empty()).then(|| Arc::new(HostShader::new(spirv, set_layouts)));
        Ok(())
    }

    /// The `VkPipelineLayout` of the next draw, for binding the fragment shader's own sets and for pushing
    /// up to 64 bytes, to the vertex, fragment and compute stages together. Ask after each `select`.
    pub fn pipeline_layout(&self) -> Result<u64> {
        self.pass.terrain.map(|it| it.layout.as_raw()).ok_or_else(unselected)
    }

    /// A pass of depth that follows another view draws from that one's tiles.
    pub(super) fn wants_tiles(&self) -> bool {
        self.selection.lent_detail.is_none() || self.pass.output() != Output::Depth
    }

    /// Changes how this view selects and shades, unless the rule could not keep the mesh closed
    /// or the mesher could not follow it.
    pub fn set_settings(&mut self, settings: ViewSettings) -> Result<()> {
        self.selection.check(&settings)?;
        if let Some(eye) =
            settings.lod_eye.filter(|eye| !eye.iter().all(|value| value.abs() <= 1e15))
        {
            return Err(Error::setting(format!("the LOD eye {eye:?} must lie within 1e15 m"))
                .with_limit(1e15));
        }
        self.selection.settings = settings;
        self.aim_selection();
        self.pass.asked_shading = settings.shading;
        self.pass.wireframe = settings.wireframe;
        self.pass.may_defer = settings.deferred_shading;
        self.pass.has_sky = !settings.transparent_background;
        Ok(())
    }

    /// The current settings.
    pub fn settings(&self) -> &ViewSettings {
        &self.selection.settings
    }

    /// The counts of the newest selection in a frame numbered below `first_unfinished`; for CPU
    /// selection, of the newest of all.
    pub fn stats(&self, first_unfinished: u64) -> ViewStats {
        ViewStats {
            draw_calls: self.pass.draw_calls.load(Ordering::Relaxed),
            plant_draw_calls: self
                .pass
                .plant_draw_calls
                .iter()
                .map(|it| it.load(Ordering::Relaxed))
                .sum(),
            plant_triangles: self
                .pass
                .plants
                .as_ref()
                .map_or(0, |it| it.triangles(first_unfinished)),
            ..self.selection.stats(first_unfinished)
        }
    }
}

pub(super) fn unselected() -> Error {
    Error::setting("the view has no selection to draw; call update and then select first")
}
