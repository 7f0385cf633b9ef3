//! The `render` command that gives the picture in the window.

use std::ffi::OsString;

use super::world::{Controls, World};
use crate::app::view_args::{MESHERS, PALETTES, QUALITIES, SELECTIONS, SHADINGS, name_of};
use crate::app::{camera_path, shell};
use crate::{LodRule, Result};

pub fn render_command(world: &World, [width, height]: [u32; 2]) -> Result<String> {
    let Controls { settings, environment, exaggeration } = world.controls;
    let (camera, lod_eye) = (world.pilot.camera()?, settings.frozen_camera.map(|it| it.eye()));
    let point = |[x, y, z]: [f64; 3]| format!("{x:.3},{y:.3},{z:.3}");
    let (rule, max_error, range) = match settings.rule {
        LodRule::Error(max_px) => ("error", Some(max_px), None),
        LodRule::Distance(range) => ("distance", None, Some(range)),
        LodRule::Radial(range) => ("radial", None, Some(range)),
        _ => ("full", None, None),
    };
    let number = |value: Option<f64>| value.map(|value| value.to_string());
    let switch = |on: bool| on.then(String::new);
    let sun = [environment.sun_azimuth_degrees, environment.sun_elevation_degrees];
    let live = [
        ("eye", Some(point(camera.eye()))),
        ("look-at", Some(point(camera_path::look_at(&camera)))),
        ("size", Some(format!("{width}x{height}"))),
        ("lod", Some(rule.into())),
        ("mesher", settings.mesher.map(|it| name_of(MESHERS, &it).into())),
        ("max-error", number(max_error)),
        ("lod-range", number(range)),
        ("lod-eye", settings.lod_eye.or(lod_eye).map(point)),
        ("selection", Some(name_of(SELECTIONS, &settings.selection).into())),
        ("no-occlusion", switch(!settings.occlusion)),
        ("shading", Some(name_of(SHADINGS, &settings.shading).into())),
        ("quality", Some(name_of(QUALITIES, &world.renderer.quality()).into())),
        ("wireframe", switch(settings.wireframe)),
        ("sun", Some(format!("{},{}", sun[0], sun[1]))),
        ("haze", number(Some(environment.haze))),
        ("clouds", number(Some(environment.clouds))),
        ("mist", number(Some(environment.mist))),
        ("snow-line", number(environment.snow_line_m)),
        ("tree-line", number(environment.tree_line_m)),
        ("palette", Some(name_of(PALETTES, &environment.palette).into())),
        ("no-sea", switch(environment.water_level_m.is_none())),
        ("water-level", number(environment.water_level_m)),
        ("contours", number(environment.contour_interval_m)),
        ("exaggeration", number(Some(exaggeration))),
    ];
    let mut words: Vec<OsString> = vec!["render".into()];
    let kept =
        world.scene.typed.iter().filter(|(flag, _)| live.iter().all(|(name, _)| name != flag));
    words.extend(kept.map(|(_, word)| word.clone()));
    for (name, value) in live {
        words.extend(value.map(|value| format!("--{name}={value}").trim_end_matches('=').into()));
    }
    words.extend(["-o".into(), "view.png".into()]);
    Ok(shell::command(words))
}
