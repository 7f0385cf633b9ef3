//! The panel's files and places: Open, recent files, going to a coordinate, and bookmarks.

use std::path::PathBuf;

use egui::{Align2, Button, CollapsingHeader, Context, Key, TextEdit, Ui};
use egui_file_dialog::{DialogState, FileDialog};
use glam::DVec3;

use super::controls::choice;
use crate::app::coordinate::{self, Axes};
use crate::app::view_args::Names;
use crate::app::viewer::keys::Action;
use crate::app::viewer::memory::{Bookmark, Memory, terrain_key};
use crate::app::viewer::pilot::Pilot;
use crate::app::viewer::world::World;
use crate::{Camera, Result};

const AXES: Names<Axes> =
    &[("x, z", Axes::World), ("lat, lon", Axes::Degrees), ("east, north", Axes::Map)];
const FIELD_WIDTH: f32 = 170.0;

pub struct Places {
    /// What the user has asked for, until the viewer takes it.
    pub to_open: Vec<PathBuf>,
    pub action: Option<Action>,
    /// It is made when it is first opened.
    dialog: Option<FileDialog>,
    memory: Memory,
    /// That of the terrain on show.
    key: String,
    axes: Axes,
    coordinate: String,
    name: String,
    next: usize,
}

impl Places {
    pub fn new() -> Self {
        let (to_open, action, dialog, memory, key, coordinate, name) = Default::default();
        Self { to_open, action, dialog, memory, key, axes: Axes::World, coordinate, name, next: 0 }
    }

    /// Follows a terrain that has been opened.
    pub fn show(&mut self, world: &World) -> Result<()> {
        let key = terrain_key(&world.scene.input);
        if std::mem::replace(&mut self.key, key) != self.key {
            let is_placed = world.terrain().description().grid.georeference.is_some();
            (self.axes, self.next) = (if is_placed { Axes::Degrees } else { Axes::World }, 0);
        }
        self.memory = Memory::read()?;
        self.memory.add_recent(&world.scene.input.inputs)
    }

    pub fn ask_for_files(&mut self) {
        let new = || {
            let dialog =
                FileDialog::new().title("Open elevation files, a folder of tiles or a scene");
            dialog.anchor(Align2::CENTER_CENTER, [0.0; 2]).show_new_folder_button(false)
        };
        self.dialog.get_or_insert_with(new).pick_multiple();
    }

    pub fn is_asking(&self) -> bool {
        self.dialog.as_ref().is_some_and(|it| *it.state() == DialogState::Open)
    }

    pub fn run_dialog(&mut self, egui: &Context) {
        if let Some(dialog) = &mut self.dialog {
            dialog.update(egui);
            self.to_open.extend(dialog.take_picked_multiple().into_iter().flatten());
        }
    }

    pub fn files(&mut self, ui: &mut Ui) {
        ui.horizontal(|ui| {
            ui.button("Open…").clicked().then(|| self.ask_for_files());
            ui.add_enabled_ui(!self.memory.recent.is_empty(), |ui| {
                ui.menu_button("Recent", |ui| {
                    for paths in &self.memory.recent {
                        let Some((first, others)) = paths.split_first() else { continue };
                        let more = if others.is_empty() {
                            String::new()
                        } else {
                            format!(" and {} more", others.len())
                        };
                        let name =
                            format!("{}{more}", first.file_name().unwrap_or_default().display());
                        if ui.button(name).on_hover_text(first.display().to_string()).clicked() {
                            self.to_open.clone_from(paths);
                        }
                    }
                })
            });
            ui.button("Save scene").clicked().then(|| self.action = Some(Action::SaveScene));
        });
    }

    /// Returns what to tell the user, if anything.
    pub fn places(&mut self, ui: &mut Ui, world: &mut World) -> Result<String> {
        let mut outcome = Ok(String::new());
        CollapsingHeader::new("Places").show(ui, |ui| {
            let map = world.terrain().description().grid.georeference.as_ref();
            choice(
                ui,
                &AXES[..map.map_or(1, |it| if it.geographic { 2 } else { 3 })],
                &mut self.axes,
            );
            if field(ui, &mut self.coordinate, "coordinate", "Go") {
                outcome = self.go(world);
            }
            if field(ui, &mut self.name, "name of this view", "Mark") {
                outcome = self.add_bookmark(world);
            }
            for bookmark in self.memory.bookmarks.get(&self.key).cloned().unwrap_or_default() {
                ui.horizontal(|ui| {
                    if ui.small_button("×").on_hover_text("Remove").clicked() {
                        let remove = |all: &mut Memory| {
                            all.bookmarks
                                .entry(self.key.clone())
                                .or_default()
                                .retain(|it| *it != bookmark)
                        };
                        outcome = self
                            .memory
                            .change(remove)
                            .map(|()| format!("removed {}", bookmark.name));
                    }
                    if ui.add(Button::new(&bookmark.name).truncate()).clicked() {
                        outcome = visit(&bookmark, world);
                    }
                });
            }
        });
        outcome
    }

    fn go(&self, world: &mut World) -> Result<String> {
        let terrain = world.renderer.terrain();
        let [x, z] = coordinate::locate(&self.coordinate, self.axes, terrain)?.into();
        world.pilot.travel_to(DVec3::new(x, terrain.nearest_height_m(x, z)?, z), terrain);
        Ok(format!("went to {}: x {x:.1}, z {z:.1}", self.coordinate.trim()))
    }

    pub fn add_bookmark(&mut self, world: &World) -> Result<String> {
        let (camera, mut name) = (world.pilot.camera()?, self.name.trim().to_owned());
        let eye = camera.eye.with_y(camera.eye.y / world.terrain().exaggeration()).into();
        self.memory.change(|all| {
            let own = all.bookmarks.entry(self.key.clone()).or_default();
            if name.is_empty() {
                let mut names = (1..=own.len() + 1).map(|number| format!("view {number}"));
                name = names.find(|name| own.iter().all(|it| it.name != *name)).unwrap_or_default();
            }
            own.push(Bookmark {
                name: name.clone(),
                eye,
                forward: camera.forward(),
                fov: camera.fov_degrees(),
            });
        })?;
        self.name.clear();
        Ok(format!("bookmarked {name}"))
    }

    pub fn next_bookmark(&mut self, world: &mut World) -> Result<String> {
        let all = self.memory.bookmarks.get(&self.key).filter(|it| !it.is_empty());
        let Some(all) = all else { return Ok("this terrain has no bookmarks; M makes one".into()) };
        self.next = self.next % all.len() + 1;
        visit(&all[self.next - 1], world)
    }
}

fn visit(bookmark: &Bookmark, world: &mut World) -> Result<String> {
    let eye = DVec3::from(bookmark.eye) * DVec3::ONE.with_y(world.terrain().exaggeration());
    let target = eye + DVec3::from(bookmark.forward) * 1e3;
    world.pilot = Pilot::new(&Camera::look_at(eye.into(), target.into(), bookmark.fov)?);
    Ok(format!("went to {}", bookmark.name))
}

/// Returns whether the user has pressed the button, or Enter.
fn field(ui: &mut Ui, text: &mut String, hint: &str, deed: &str) -> bool {
    let row = |ui: &mut Ui| {
        let field = ui.add(
            TextEdit::singleline(text).hint_text(hint).char_limit(200).desired_width(FIELD_WIDTH),
        );
        ui.button(deed).clicked() || field.lost_focus() && ui.input(|it| it.key_pressed(Key::Enter))
    };
    ui.horizontal(row).inner
}
