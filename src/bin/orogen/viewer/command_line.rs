//! The `render` command that gives the picture in the window.

use std::ffi::OsString;

use clap::CommandFactory;
use clap::parser::ValueSource;
use orogen::{LodRule, Result};

use super::world::{Controls, World};
use crate::cli::Cli;
use crate::view_args::{QUALITIES, SELECTIONS, SHADINGS, name_of};
use crate::{camera_path, shell};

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
        ("water-level", number(environment.water_level_m)),
        ("contours", number(environment.contour_interval_m)),
        ("exaggeration", number(Some(exaggeration))),
    ];
    let mut words = vec!["render".into()];
    words.extend(typed(&world.arguments, |long| live.iter().all(|(name, _)| *name != long)));
    for (name, value) in live {
        words.extend(value.map(|value| format!("--{name}={value}").trim_end_matches('=').into()));
    }
    words.extend(["-o".into(), "view.png".into()]);
    Ok(shell::command(words))
}

/// The inputs of a `view` command line, and those of its flags that `render` has and `keep` takes.
fn typed(arguments: &[OsString], keep: impl Fn(&str) -> bool) -> Vec<OsString> {
    let (tree, mut words) = (Cli::command(), Vec::new());
    let matches = tree.clone().ignore_errors(true).get_matches_from(arguments);
    let (Some(view), Some(render)) =
        (matches.subcommand_matches("view"), tree.find_subcommand("render"))
    else {
        return words;
    };
    for flag in render.get_arguments().filter(|flag| flag.get_long().is_none_or(&keep)) {
        let id = flag.get_id();
        if view.ids().all(|given| given != id)
            || view.value_source(id.as_str()) != Some(ValueSource::CommandLine)
        {
            continue;
        }
        for value in view.get_raw(id.as_str()).into_iter().flatten() {
            let mut word =
                OsString::from(flag.get_long().map(|long| format!("--{long}")).unwrap_or_default());
            if flag.get_action().takes_values() {
                word.push(if flag.is_positional() { "" } else { "=" });
                word.push(value);
            }
            words.push(word);
        }
    }
    words
}
