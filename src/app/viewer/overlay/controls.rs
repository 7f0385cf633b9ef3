//! The overlay's switches and sliders.

use std::ops::RangeInclusive;

use egui::{CollapsingHeader, Slider, SliderClamping, Ui};

use crate::app::view_args::{MESHERS, Names, PALETTES, QUALITIES, SELECTIONS, SHADINGS};
use crate::app::viewer::pilot::Mode;
use crate::app::viewer::world::World;
use crate::{Environment, LodRule, Mesher, Terrain, ViewSettings};

/// This leaves the longest label clear of the scroll bar.
const SLIDER_WIDTH: f32 = 84.0;
const MODES: Names<Mode> = &[("fly", Mode::Fly), ("orbit", Mode::Orbit), ("walk", Mode::Walk)];

/// The panel that the viewer opens with.
pub fn landscape(ui: &mut Ui, world: &mut World) {
    let (terrain, controls, mut mode) =
        (world.renderer.terrain(), &mut world.controls, world.pilot.mode);
    let environment = &mut controls.environment;
    ui.spacing_mut().slider_width = SLIDER_WIDTH;
    ui.horizontal(|ui| {
        if choice(ui, MODES, &mut mode) {
            world.pilot.set_mode(mode, terrain);
        }
        ui.checkbox(&mut world.sculpt.is_on, "sculpt");
    });
    ui.add(slider(&mut environment.sun_elevation_degrees, -30.0..=90.0, "sun height"));
    ui.add(slider(&mut environment.sun_azimuth_degrees, 0.0..=360.0, "sun bearing"));
    ui.add(slider(&mut environment.clouds, 0.0..=1.0, "clouds"));
    ui.add(slider(&mut environment.mist, 0.0..=1.0, "mist"));
    ui.add(slider(&mut environment.haze, 0.0..=5.0, "haze"));
    ui.horizontal(|ui| {
        ui.checkbox(&mut environment.nature, "nature");
        ui.checkbox(&mut world.has_wind, "wind");
        ui.checkbox(&mut controls.is_curved, "curvature");
    });
    CollapsingHeader::new("Ground").show(ui, |ui| {
        choice(ui, PALETTES, &mut environment.palette);
        heights(ui, environment, terrain);
        let before = controls.exaggeration;
        ui.add(slider(&mut controls.exaggeration, 0.1..=10.0, "exaggeration").logarithmic(true));
        world.pilot.eye.y *= controls.exaggeration / before;
    });
}

/// What goes under the timings.
pub fn technical(ui: &mut Ui, world: &mut World, vsync: &mut bool) {
    let (terrain, controls) = (world.renderer.terrain(), &mut world.controls);
    ui.spacing_mut().slider_width = SLIDER_WIDTH;
    ui.separator();
    choice(ui, SHADINGS, &mut controls.settings.shading);
    detail(ui, &mut controls.settings, world.view.selection.mesher(), terrain);
    let mut quality = world.renderer.quality();
    if choice(ui, QUALITIES, &mut quality) {
        controls.environment.quality = Some(quality);
    }
    ui.checkbox(vsync, "vsync");
}

fn detail(ui: &mut Ui, settings: &mut ViewSettings, mut mesher: Mesher, terrain: &Terrain) {
    let least_radial = LodRule::min_radial_range(terrain.layout().patch_cells());
    ui.horizontal(|ui| {
        for (name, rule) in [
            ("error", LodRule::Error(1.0)),
            ("distance", LodRule::Distance(8.0)),
            ("radial", LodRule::Radial(least_radial)),
            ("full", LodRule::Full),
        ] {
            let is_current =
                std::mem::discriminant(&rule) == std::mem::discriminant(&settings.rule);
            if ui.selectable_label(is_current, name).clicked() && !is_current {
                settings.rule = rule;
                settings.mesher = None;
            }
        }
    });
    match &mut settings.rule {
        LodRule::Error(max_px) => {
            _ = ui.add(slider(max_px, 0.25..=32.0, "pixels").logarithmic(true))
        }
        LodRule::Distance(range) | LodRule::Radial(range) => {
            ui.add(slider(range, least_radial..=64.0, "range").logarithmic(true));
        }
        _ => {}
    }
    if choice(ui, MESHERS, &mut mesher) {
        settings.mesher = Some(mesher);
        if mesher == Mesher::Adaptive && !matches!(settings.rule, LodRule::Error(_)) {
            settings.rule = LodRule::Error(1.0);
        }
    }
    choice(ui, SELECTIONS, &mut settings.selection);
    ui.horizontal(|ui| {
        ui.checkbox(&mut settings.occlusion, "occlusion");
        ui.checkbox(&mut settings.wireframe, "wireframe");
    });
}

fn heights(ui: &mut Ui, environment: &mut Environment, terrain: &Terrain) {
    let [low_m, high_m] = terrain.description().range_m.map(f64::from);
    let relief_m = (high_m - low_m).max(1.0);
    let round_interval_m = 10_f64.powf((relief_m / 15.0).log10().floor());
    for (label, value, start_m, range_m) in [
        (
            "water",
            &mut environment.water_level_m,
            low_m + relief_m / 10.0,
            low_m..=low_m + relief_m,
        ),
        (
            "tree line",
            &mut environment.tree_line_m,
            low_m + 0.4 * relief_m,
            low_m..=low_m + relief_m,
        ),
        (
            "snow line",
            &mut environment.snow_line_m,
            low_m + 0.7 * relief_m,
            low_m..=low_m + 1.2 * relief_m,
        ),
        (
            "contours",
            &mut environment.contour_interval_m,
            round_interval_m,
            relief_m / 500.0..=relief_m / 5.0,
        ),
    ] {
        ui.horizontal(|ui| {
            let mut is_on = value.is_some();
            ui.checkbox(&mut is_on, label);
            *value = is_on.then(|| value.unwrap_or(start_m));
            if let Some(value_m) = value {
                ui.add(slider(value_m, range_m, "m"));
            }
        });
    }
}

/// A value that a flag put outside the range stays there until it is edited.
pub fn slider<'a>(value: &'a mut f64, range: RangeInclusive<f64>, label: &str) -> Slider<'a> {
    let number = |text: &str| text.trim().replace(',', ".").replace('−', "-").parse().ok();
    // 1,500 could be either of two numbers.
    let is_clear = |text: &&str| text.trim().split_once(',').is_none_or(|it| it.1.len() != 3);
    let slider = Slider::new(value, range).text(label).clamping(SliderClamping::Edits);
    slider.custom_parser(move |text| Some(text).filter(is_clear).and_then(number))
}

/// Returns whether the user chose.
pub fn choice<T: Copy + PartialEq>(ui: &mut Ui, names: Names<T>, value: &mut T) -> bool {
    let buttons = |ui: &mut Ui| {
        names
            .iter()
            .filter(|&&(name, option)| ui.selectable_value(value, option, name).changed())
            .count()
    };
    ui.horizontal_wrapped(buttons).inner > 0
}
