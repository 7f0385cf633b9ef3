//! The `render` command and the scene that give the picture in the window.

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::path::Path;

use glam::Vec3Swizzles;

use super::args::Scene;
use super::world::{Controls, World};
use crate::app::earth_args::SWITCH;
use crate::app::pose::Pose;
use crate::app::view_args::{MESHERS, PALETTES, QUALITIES, SELECTIONS, SHADINGS, name_of};
use crate::app::{lighting, shell};
use crate::store::{public_name, url_of};
use crate::{Error, LodRule, Result};

/// A flag and its value, which is empty for a switch that is on. `None` leaves the flag out.
type Live = (&'static str, Option<String>);

fn live_flags(world: &World, [width, height]: [u32; 2]) -> Result<Vec<Live>> {
    let Controls { settings, environment, exaggeration, is_curved } = world.controls;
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
    let north = world.site.north_degrees(camera.eye());
    // A picture's sun is given over its own eye.
    let sun = lighting::sun_at(&world.site, camera.eye.xz(), &environment);
    let place = world
        .site
        .located
        .as_ref()
        .filter(|_| is_curved)
        .and_then(|it| it.place(camera.eye.x, camera.eye.z).ok());
    let pose = match place {
        Some([latitude, longitude]) => vec![
            ("at", format!("{latitude:.8},{longitude:.8}")),
            ("altitude", format!("{:.3}", camera.eye.y / exaggeration)),
            (
                "heading",
                format!("{:.5}", (world.pilot.heading.to_degrees() + north).rem_euclid(360.0)),
            ),
            ("pitch", format!("{:.5}", camera.forward.y.clamp(-1.0, 1.0).asin().to_degrees())),
        ],
        None => {
            vec![("eye", point(camera.eye())), ("look-at", point(world.site.target_of(&camera)))]
        }
    };
    let pose =
        Pose::FLAGS.map(|flag| (flag, pose.iter().find(|it| it.0 == flag).map(|it| it.1.clone())));
    Ok([("fov", number(Some(camera.fov_degrees())))]
        .into_iter()
        .chain(pose)
        .chain([
            (
                "curvature",
                (is_curved || world.site.located.is_some() || world.initial.is_curved)
                    .then(|| name_of(SWITCH, &is_curved).into()),
            ),
            ("refraction", number(world.scene.view.earth.refraction)),
            ("time", None),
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
            ("nature", Some(if environment.nature { "on" } else { "off" }.into())),
            ("detail", Some(world.terrain().description().detail.to_string())),
            ("clock", number(Some(environment.seconds))),
        ])
        .collect())
}

/// What a message must add for a scene or a command, which hold no secrets.
pub fn url_caveat(world: &World) -> &'static str {
    let input = &world.scene.input;
    if input.sources() == input.terrain_paths() { "" } else { ", without the URL's user and query" }
}

/// A scene in the current folder, whose paths are relative if they lie in that.
pub fn scene_text(world: &World, size_px: [u32; 2]) -> Result<String> {
    let (live, Scene { input, view, given, .. }) = (live_flags(world, size_px)?, &world.scene);
    let (here, files) = (
        std::env::current_dir().unwrap_or_default(),
        [view.files(), Vec::from_iter(input.edits.clone())].concat(),
    );
    let path_text = |path: &Path| {
        if let Some(url) = url_of(path) {
            return Ok(url.to_owned());
        }
        let path = std::path::absolute(path).unwrap_or_else(|_| path.to_owned());
        let text = path
            .strip_prefix(&here)
            .unwrap_or(&path)
            .to_str()
            .map(|it| if it.is_empty() { "." } else { it }.to_owned());
        text.ok_or_else(|| Error::file(&path, "has a name that a scene cannot hold"))
    };
    let mut keys: BTreeMap<&str, Vec<String>> = BTreeMap::new();
    for path in input.terrain_paths() {
        keys.entry("inputs").or_default().push(path_text(&path)?);
    }
    let is_kept = |flag: &str| {
        !["inputs", "scene-input"].contains(&flag) && live.iter().all(|it| it.0 != flag)
    };
    for (flag, word) in given.iter().filter(|it| is_kept(&it.0)) {
        let word = word.to_string_lossy();
        let value = word.split_once('=').map_or("", |it| it.1);
        let is_path = files.iter().any(|it| it.as_os_str() == value);
        keys.entry(flag).or_default().push(if is_path {
            path_text(value.as_ref())?
        } else {
            value.into()
        });
    }
    keys.extend(live.iter().filter_map(|(flag, value)| Some((*flag, vec![value.clone()?]))));
    let line = |(key, values): (&&str, &Vec<String>)| match &values[..] {
        [only] if only.is_empty() => format!("{key} = true\n"),
        [only] => format!("{key} = {}\n", serde_json::json!(only)),
        _ => format!("{key} = {}\n", serde_json::json!(values)),
    };
    Ok(keys.iter().map(line).collect())
}

pub fn render_command(world: &World, size_px: [u32; 2]) -> Result<String> {
    let live = live_flags(world, size_px)?;
    let mut words: Vec<OsString> = vec!["render".into()];
    let kept =
        world.scene.typed.iter().filter(|(flag, _)| live.iter().all(|(name, _)| name != flag));
    words.extend(kept.map(|(_, word)| public_name(word.as_ref()).into_os_string()));
    for (name, value) in live {
        words.extend(value.map(|value| format!("--{name}={value}").trim_end_matches('=').into()));
    }
    words.extend(["-o".into(), "view.png".into()]);
    Ok(shell::command(words))
}
