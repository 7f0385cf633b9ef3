//! What each key does.

use winit::window::Fullscreen;

use super::command_line::{render_command, scene_text, url_caveat};
use super::display::Display;
use super::keys::Action;
use super::loading::Loaded;
use super::names::free_name;
use super::overlay::Overlay;
use super::recorder::Recorder;
use super::sculpt::TOOLS;
use super::world::World;
use crate::app::marks::Lettering;
use crate::app::view_args::{SELECTIONS, SHADINGS, name_of};
use crate::app::{camera_path, console, frame_files};
use crate::store::write_bytes;
use crate::{LodRule, Result, Selection, Shading};

const KEYFRAME_SECONDS: f64 = 4.0;

fn switch(label: &str, value: &mut bool) -> String {
    *value = !*value;
    format!("{label} {}", if *value { "on" } else { "off" })
}

/// The parts of the viewer that keys act on.
pub struct Session {
    /// Goes before the display, and only once the device is idle.
    pub world: Option<World>,
    pub overlay: Overlay,
    pub display: Display,
    pub recorder: Option<Recorder>,
    /// Those so far, and their file.
    pub keyframes: Option<(std::path::PathBuf, Vec<crate::Camera>)>,
    pub is_closing: bool,
    /// What is to happen once no edit is unsaved.
    pub leaving: Option<Leaving>,
}

pub enum Leaving {
    Quit,
    Open(Box<Loaded>),
}

impl Session {
    /// Returns what to tell the user, if anything.
    pub fn act(&mut self, action: Action) -> Result<String> {
        let (window, size_px) = (&self.display.window, self.display.size_px());
        match (action, &mut self.world) {
            (Action::Quit, Some(world)) if world.saving.question.is_some() => {
                world.saving.question = None
            }
            (Action::Quit, _) if self.overlay.leaving.is_some() => self.overlay.leaving = None,
            (Action::Open, _) => self.overlay.places.ask_for_files(),
            (Action::Quit, _) if self.overlay.shows_help => self.overlay.shows_help = false,
            (Action::Quit, _) => self.leave(Leaving::Quit),
            (Action::Overlay, _) => self.overlay.is_shown ^= true,
            (Action::Timings, _) => self.overlay.shows_timings ^= true,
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
                let (path, (size_px, mut pixels)) =
                    (free_name("orogen".as_ref(), &["png"]), self.display.screenshot(world)?);
                Lettering::new(&world.labels, &world.sight(world.view.camera(), size_px))?.paint(
                    &mut pixels,
                    size_px[0],
                    0,
                );
                frame_files::write_png(&path, size_px, &pixels, false)?;
                return Ok(format!("saved {}", path.display()));
            }
            (Action::SaveScene, Some(world)) => {
                let path = free_name("orogen-scene".as_ref(), &["toml"]);
                write_bytes(&path, scene_text(world, size_px)?.as_bytes())?;
                let lack = if world.saving.keeper.has_new_edits() {
                    ", without the new edits"
                } else {
                    ""
                };
                return Ok(format!("saved {}{lack}{}", path.display(), url_caveat(world)));
            }
            (Action::Bookmark, Some(world)) => return self.overlay.places.add_bookmark(world),
            (Action::NextBookmark, Some(world)) => return self.overlay.places.next_bookmark(world),
            (Action::PrintCommand, Some(world)) => {
                console::print(render_command(world, size_px)?);
                return Ok(format!("printed the render command{}", url_caveat(world)));
            }
            (Action::Record, Some(_)) if self.recorder.is_some() => return self.save_recording(),
            (Action::Record, Some(world)) => {
                self.recorder = Some(Recorder::new(world.pilot.camera()?));
                return Ok("recording; R stops".into());
            }
            (Action::Keyframe, Some(world)) => {
                let new = || (free_name("orogen-keys".as_ref(), &["json"]), Vec::new());
                let (path, cameras) = self.keyframes.get_or_insert_with(new);
                cameras.push(world.pilot.camera()?);
                camera_path::write(path, cameras, &world.site, Some(KEYFRAME_SECONDS))?;
                return Ok(format!("saved keyframe {} in {}", cameras.len(), path.display()));
            }
            (action, Some(world)) => return world.act(action, size_px),
        }
        Ok(String::new())
    }

    pub fn leave(&mut self, leaving: Leaving) {
        self.overlay.leaving = Some(match &leaving {
            Leaving::Quit => "quitting",
            Leaving::Open(loaded) if loaded.is_reload => "loading the changed files",
            Leaving::Open(_) => "opening another terrain",
        });
        self.leaving = Some(leaving);
    }

    /// What was waiting, if it would lose nothing now and has not been cancelled.
    pub fn take_leaving(&mut self) -> Option<Leaving> {
        self.leaving.take_if(|_| self.overlay.leaving.is_none());
        let mut saving = self.world.iter().map(|world| &world.saving);
        if saving.any(|it| it.is_busy() || it.keeper.is_unsaved()) {
            return None;
        }
        self.overlay.leaving = None;
        self.leaving.take()
    }

    /// Saves all that would be lost, when the window has to go.
    pub fn save_all(&mut self) -> Result<()> {
        let mut outcomes = self.world.as_mut().map_or(Vec::new(), |world| world.saving.finish());
        outcomes.push(self.save_recording());
        outcomes.into_iter().try_for_each(|it| it.map(|message| self.overlay.tell(Ok(message))))
    }

    /// A recording that cannot be saved goes on.
    fn save_recording(&mut self) -> Result<String> {
        let Some(Recorder { cameras, .. }) = &self.recorder else { return Ok(String::new()) };
        let (path, frames) = (free_name("orogen-path".as_ref(), &["json"]), cameras.len());
        let site = self.world.as_ref().map(|it| it.site.clone()).unwrap_or_default();
        camera_path::write(&path, cameras, &site, None)?;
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
            Action::Home => {
                self.pilot = self.home;
                self.pilot.eye.y *= terrain.exaggeration() / self.initial.exaggeration;
            }
            Action::GoTo(point_px) => {
                if let Some(point) = self.ground_at(size_px, point_px) {
                    let point = self.site.beside(terrain, point.into(), self.pilot.eye);
                    self.pilot.go_to(point, terrain);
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
            _ => return self.sculpting(action),
        }
        Ok(String::new())
    }

    fn sculpting(&mut self, action: Action) -> Result<String> {
        let (terrain, sculpt) = (self.renderer.terrain(), &mut self.sculpt);
        match action {
            Action::Sculpt => return Ok(switch("sculpting", &mut sculpt.is_on)),
            Action::Undo => {
                return Ok(if terrain.undo()? { "undone" } else { "nothing to undo" }.into());
            }
            Action::Redo => {
                return Ok(if terrain.redo()? { "redone" } else { "nothing to redo" }.into());
            }
            Action::Save => {
                self.saving.ask();
                return Ok(String::new());
            }
            Action::NextTool => sculpt.tool = TOOLS[(sculpt.tool as usize + 1) % TOOLS.len()].1,
            Action::ScaleBrush(factor) => sculpt.scale_radius(factor, terrain),
            Action::ScaleStrength(factor) => {
                sculpt.strength = (sculpt.strength * factor).clamp(0.01, 1.0)
            }
            _ => {}
        }
        let (tool, radius_m, strength) =
            (name_of(TOOLS, &sculpt.tool), sculpt.radius_m, sculpt.strength);
        Ok(format!("{tool} brush, radius {radius_m:.1} m, strength {strength:.2}"))
    }
}
