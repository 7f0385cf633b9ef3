//! The sculpt mode's panel and ring, and the questions about saving.

use std::f64::consts::TAU;

use egui::{
    Align2, Button, Color32, Context, Id, Key, LayerId, Modal, Pos2, ProgressBar, Stroke, Ui,
};
use glam::{DVec2, DVec3, Vec3Swizzles};

use super::controls::{choice, slider};
use crate::app::site::Site;
use crate::app::viewer::saving::Saving;
use crate::app::viewer::sculpt::{TOOLS, radii_m};
use crate::app::viewer::world::World;
use crate::edit::Edited;
use crate::{Camera, Result, Terrain};

const RING_POINTS: u32 = 72;

pub fn panel(egui: &Context, world: &mut World) -> Result<()> {
    let (terrain, sculpt, mut outcome) = (world.renderer.terrain(), &mut world.sculpt, Ok(false));
    let window = egui::Window::new("Sculpt").anchor(Align2::RIGHT_TOP, [-8.0, 94.0]);
    window.default_width(200.0).resizable(false).open(&mut sculpt.is_on).show(egui, |ui| {
        let [least_m, most_m] = radii_m(terrain);
        ui.spacing_mut().slider_width = 84.0;
        choice(ui, TOOLS, &mut sculpt.tool);
        ui.add(slider(&mut sculpt.radius_m, least_m..=most_m, "m radius").logarithmic(true));
        ui.add(slider(&mut sculpt.strength, 0.01..=1.0, "strength").logarithmic(true));
        ui.horizontal(|ui| {
            let [done, undone] = Edited::of(terrain).map_or([0; 2], Edited::steps);
            if ui.add_enabled(done > 0, Button::new("Undo")).clicked() {
                outcome = terrain.undo();
            }
            if ui.add_enabled(undone > 0, Button::new("Redo")).clicked() {
                outcome = terrain.redo();
            }
            if ui.add_enabled(!world.saving.is_busy(), Button::new("Save")).clicked() {
                world.saving.ask();
            }
            ui.weak(if world.saving.keeper.is_unsaved() { "unsaved" } else { "" });
        });
        name_field(ui, &mut world.saving);
        ui.weak("Left button: brush.  Right: look.");
    });
    outcome.map(drop)
}

fn name_field(ui: &mut Ui, saving: &mut Saving) {
    let hint = "The ending says how: .orogen, .edits, .tif, .png, .exr, .r16 or .r32";
    let field = ui.text_edit_singleline(&mut saving.name).on_hover_text(hint);
    let (is_entered, is_asked) =
        ui.input(|it| (it.key_pressed(Key::Enter), it.modifiers.command && it.key_pressed(Key::S)));
    if field.lost_focus() && is_entered || field.has_focus() && is_asked {
        saving.ask();
    }
    if saving.is_busy() {
        ui.add(ProgressBar::new(saving.keeper.share_saved() as f32).text("saving"));
    }
}

/// Asks what must be answered first. `leaving` names what would lose the edits, and is taken if the
/// user thinks better of it.
pub fn questions(egui: &Context, saving: &mut Saving, leaving: &mut Option<&'static str>) {
    if saving.question.is_none() && leaving.is_none() {
        return;
    }
    Modal::new(Id::new("question")).show(egui, |ui| {
        ui.set_width(300.0);
        if let Some(question) = saving.question.clone() {
            ui.label(question);
            ui.horizontal(|ui| {
                ui.button("Replace").clicked().then(|| saving.start());
                saving.question.take_if(|_| ui.button("Cancel").clicked());
            });
        } else if let Some(deed) = *leaving {
            ui.label(format!("Save the edits before {deed}?"));
            name_field(ui, saving);
            ui.horizontal(|ui| {
                ui.button("Save").clicked().then(|| saving.ask());
                ui.button("Discard").clicked().then(|| saving.keeper.discard());
                leaving.take_if(|_| ui.button("Cancel").clicked());
            });
        }
    });
}

/// The brush's rim on the ground, and a fainter ring where it has half its strength.
pub fn ring(
    egui: &Context,
    terrain: &Terrain,
    site: &Site,
    camera: &Camera,
    aim: DVec3,
    radius_m: f64,
) {
    let (painter, screen) = (egui.layer_painter(LayerId::background()), egui.content_rect());
    let project = site.projector(camera, [screen.width() as u32, screen.height() as u32]);
    for (share, alpha) in [(1.0, 255), (0.54, 110)] {
        let on_screen = |step: u32| -> Option<Pos2> {
            let turn = TAU * f64::from(step) / f64::from(RING_POINTS);
            let plan = aim.xz() + DVec2::from_angle(turn) * share * radius_m;
            let height_m = terrain.nearest_height_m(plan.x, plan.y).ok()?;
            let (pixel, _) = project(DVec3::new(plan.x, height_m, plan.y))?;
            Some(egui::pos2(pixel.x as f32, pixel.y as f32)).filter(|_| pixel.length() < 1e6)
        };
        let points: Vec<_> = (0..=RING_POINTS).map(on_screen).collect();
        for (width, color) in
            [(3.5, Color32::from_black_alpha(alpha / 2)), (1.5, Color32::from_white_alpha(alpha))]
        {
            for run in points.split(Option::is_none) {
                painter.line(run.iter().flatten().copied().collect(), Stroke::new(width, color));
            }
        }
    }
}
