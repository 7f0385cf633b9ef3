//! The public view: one selection, and one pass that draws it.

use std::sync::Arc;
use std::sync::atomic::Ordering;

use super::draw_pass::DrawPass;
use super::selection::MeshSelection;
use super::{ViewSettings, ViewStats};
use crate::geom::Camera;
use crate::{Error, Result};

/// A camera onto a renderer's terrain, made by [`Renderer::create_view`](crate::Renderer).
/// Drop it only when the GPU has finished the frames that used it.
pub struct View {
    pub(crate) selection: MeshSelection,
    pub(crate) pass: DrawPass,
    /// Tells whose view this is.
    pub(super) renderer: Arc<()>,
    /// Its objects' views hold this too.
    pub(super) identity: Arc<()>,
}

impl View {
    /// Sets the camera, and the size of the viewport that the host will draw in.
    pub fn set_camera(&mut self, camera: Camera, size_px: [u32; 2]) {
        self.pass.camera = camera;
        self.pass.size_px = size_px.map(|side| side.max(1));
        self.selection.camera = self.settings().frozen_camera.unwrap_or(camera);
        self.selection.size_px = self.pass.size_px;
    }

    /// The current camera.
    pub fn camera(&self) -> &Camera {
        &self.pass.camera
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
        self.selection.camera = settings.frozen_camera.unwrap_or(self.pass.camera);
        self.pass.shading = settings.shading;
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
