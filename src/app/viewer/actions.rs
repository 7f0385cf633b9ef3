//! What each key does.

use std::path::PathBuf;

use winit::window::Fullscreen;

use super::command_line::render_command;
use super::display::Display;
use super::keys::Action;
use super::overlay::Overlay;
use super::recorder::Recorder;
use super::world::World;
use crate::app::view_args::{SELECTIONS, SHADINGS, name_of};
use crate::app::{camera_path, console, frame_files};
use crate::{LodRule, Result, Selection, Shading};

fn switch(label: &str, value: &mut bool) -> String {
    *value = !*value;
    format!("{label} {}", if *value { "on" } else { "off" })
}

/// The first name of this kind that is free in the current folder.
fn free_name(stem: &str, extension: &str) -> PathBuf {
    let mut names =
        (1_u64..).map(|number| PathBuf::from(format!("{stem}-{number:03}.{extension}")));
    names.find(|name| !name.exists()).unwrap_or_default()
}

/// The parts of the viewer that keys act on.
pub struct Session {
    /// Goes before the display, and only once the device is idle.
    pub world: Option<World>,
    pub overlay: Overlay,
    pub display: Display,
    pub recorder: Option<Recorder>,
    pub is_closing: bool,
}

impl Session {
    /// Returns what to tell the user, if anything.
    pub fn act(&mut self, action: Action) -> Result<String> {
        let (window, size_px) = (&self.display.window, self.display.size_px());
        match (action, &mut self.world) {
            (Action::Quit, _) => self.is_closing = true,
            (Action::Overlay, _) => self.overlay.is_shown ^= true,
            (Action::Help, _) => self.overlay.shows_help ^= true,
            (Action::Vsync, _) => return Ok(switch("vsync", &mut self.display.vsync)),
            (Action::Fullscreen, _) => {
                window.set_fullscreen(
                    window.fullscreen().is_none().then_some(Fullscreen::Borderless(None)),
                );
            }
            (_, None) => {}
            (Action::Screenshot, Some(world)) => {
                world.apply_controls()?;
                let (path, (size_px, pixels)) =
                    (free_name("orogen", "png"), self.display.screenshot(world)?);
                frame_files::write_png(&path, size_px, &pixels)?;
                return Ok(format!("saved {}", path.display()));
            }
            (Action::PrintCommand, Some(world)) => {
                console::print(render_command(world, size_px)?);
                return Ok("printed the render command".into());
            }
            (Action::Record, Some(_)) if self.recorder.is_some() => return self.save_recording(),
            (Action::Record, Some(world)) => {
                self.recorder = Some(Recorder::new(world.pilot.camera()?));
                return Ok("recording; R stops".into());
            }
            (action, Some(world)) => return world.act(action, size_px),
        }
        Ok(String::new())
    }

    /// A recording that cannot be saved goes on.
    pub fn save_recording(&mut self) -> Result<String> {
        let Some(Recorder { cameras, .. }) = &self.recorder else { return Ok(String::new()) };
        let (path, frames) = (free_name("orogen-path", "json"), cameras.len());
        camera_path::write(&path, cameras)?;
        self.recorder = None;
        Ok(format!("saved {frames} frames in {}", path.display()))
    }
}

impl World {
    fn act(&mut self, action: Action, size_px: [u32; 2]) -> Result<String> {
        let (terrain, settings) = (self.renderer.terrain(), &mut self.controls.settings);
        match action {
            Action::Camera(mode) => {
                self.pilot.set_mode(mode, terrain);
                return Ok(format!("{mode:?} camera").to_lowercase());
            }
            Action::Home => self.pilot = self.home,
            Action::GoTo(point_px) => {
                if let Some(point) = self.ground_at(size_px, point_px) {
                    self.pilot.go_to(point.into(), self.renderer.terrain());
                }
            }
            Action::Selection => {
                let on_gpu = settings.selection == Selection::Gpu;
                settings.selection = if on_gpu { Selection::Cpu } else { Selection::Gpu };
                return Ok(format!("{} selection", name_of(SELECTIONS, &settings.selection)));
            }
            Action::Occlusion => return Ok(switch("occlusion culling", &mut settings.occlusion)),
            Action::Wireframe => return Ok(switch("wireframe", &mut settings.wireframe)),
            Action::LodColours | Action::NextView => {
                let later =
                    SHADINGS.iter().map(|&(_, it)| it).skip_while(|&it| it != settings.shading);
                let next = match action {
                    Action::NextView => later.into_iter().nth(1),
                    _ => Some(Shading::Lod).filter(|&lod| lod != settings.shading),
                };
                settings.shading = next.unwrap_or_default();
                return Ok(format!("{} view", name_of(SHADINGS, &settings.shading)));
            }
            Action::Freeze => {
                settings.frozen_camera = settings.frozen_camera.xor(Some(self.pilot.camera()?));
                return Ok(format!(
                    "selection {}",
                    settings.frozen_camera.map_or("live", |_| "frozen")
                ));
            }
            Action::ScaleError(factor) => {
                let before_px = if let LodRule::Error(px) = settings.rule { px } else { 1.0 };
                let max_px = (before_px * factor).clamp(1.0 / 16.0, 256.0);
                settings.rule = LodRule::Error(max_px);
                return Ok(format!("error bound {max_px} px"));
            }
            _ => {}
        }
        Ok(String::new())
    }
}
