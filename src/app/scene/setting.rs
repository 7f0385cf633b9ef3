//! Turns one key of a scene into command-line arguments.

use std::ffi::OsString;
use std::path::Path;

use clap::{Arg, ArgAction, Command, ValueHint};

use super::file::{INPUTS, Value, is_scene};
use crate::store::url_of;

/// Opening a scene must not decide which files are written or what is printed.
const COMMAND_LINE_ONLY: &[&str] = &[
    "output",
    "out",
    "for",
    "maps",
    "depth",
    "mesh",
    "json",
    "timings",
    "trace",
    "suite",
    "help",
    "version",
    "scene-input",
];

pub fn find_flag<'a>(command: &'a Command, key: &str) -> Option<&'a Arg> {
    if COMMAND_LINE_ONLY.contains(&key) {
        return None;
    }
    let long = if key == INPUTS { "scene-input" } else { key };
    command.get_arguments().find(|flag| flag.get_long() == Some(long))
}

/// Why `key` is refused, with the nearest key that exists.
pub fn unknown<'a>(key: &str, commands: impl Iterator<Item = &'a Command>) -> String {
    if COMMAND_LINE_ONLY.contains(&key) {
        return format!("{key} cannot be set in a scene; give --{key} on the command line");
    }
    let longs = commands.flat_map(Command::get_arguments).filter_map(Arg::get_long);
    let keys = longs.filter(|long| !COMMAND_LINE_ONLY.contains(long)).chain([INPUTS]);
    let scored = keys.map(|known| (strsim::jaro_winkler(key, known), known));
    match scored.max_by(|a, b| a.0.total_cmp(&b.0)).filter(|(likeness, _)| *likeness > 0.75) {
        Some((_, nearest)) => format!("unknown key '{key}'; did you mean '{nearest}'?"),
        None => format!(
            "unknown key '{key}'; the keys are inputs and the long flags in `orogen view --help`"
        ),
    }
}

/// The arguments that give `flag` this value, checked by the flag's own parser.
pub fn arguments(flag: &Arg, value: &Value, folder: &Path) -> Result<Vec<OsString>, String> {
    let long = flag.get_long().unwrap_or_default();
    if !flag.get_action().takes_values() {
        return match value {
            Value::Switch(on) => Ok(on.then(|| format!("--{long}").into()).into_iter().collect()),
            _ => Err("write true or false, without quotes".into()),
        };
    }
    let repeats = matches!(flag.get_action(), ArgAction::Append);
    let occurrences = match value {
        Value::List(items) if items.is_empty() => {
            return Err("the list is empty; fill it or remove the line".into());
        }
        Value::List(items) if repeats && !matches!(items[0], Value::Number(_)) => {
            items.iter().collect()
        }
        _ => vec![value],
    };
    let argument = |value: &Value| {
        let mut word = OsString::from(format!("--{long}="));
        if long == "scene-input" || flag.get_value_hint() == ValueHint::FilePath {
            word.push(path(value, folder, long == "scene-input")?);
        } else {
            // A pair is a size, such as 1920x1080, for the flags that do not take it with a comma.
            let spelled = spell(value, ",");
            let as_size = |cause| check(flag, spell(value, "x")).map_err(|_| cause);
            word.push(check(flag, spelled).or_else(as_size)?);
        }
        Ok(word)
    };
    occurrences.into_iter().map(argument).collect()
}

fn path(value: &Value, folder: &Path, is_input: bool) -> Result<OsString, String> {
    let Value::Text(text) = value else {
        return Err("write each path in quotes".into());
    };
    if is_input && url_of(text.as_ref()).is_some() {
        return Ok(text.into());
    }
    // Scenes travel between systems, and / works on all of them.
    let path = folder.join(text.replace('\\', "/"));
    if is_input && is_scene(&path) {
        return Err("a scene cannot hold another scene; name the elevation files".into());
    }
    if is_input && (text.is_empty() || !path.exists()) {
        return Err(format!(
            "'{}' does not exist; paths are relative to the scene",
            path.display()
        ));
    }
    Ok(path.into())
}

/// A value as the command line spells it. Lists within a list are points, such as `0.5:0.2`.
fn spell(value: &Value, separator: &str) -> String {
    match value {
        Value::Switch(on) => on.to_string(),
        Value::Number(text) | Value::Text(text) => text.clone(),
        Value::List(items) => {
            items.iter().map(|item| spell(item, ":")).collect::<Vec<_>>().join(separator)
        }
    }
}

fn check(flag: &Arg, text: String) -> Result<String, String> {
    let alone = Arg::new("value")
        .long("value")
        .value_parser(flag.get_value_parser().clone())
        .value_delimiter(flag.get_value_delimiter())
        .ignore_case(flag.is_ignore_case_set());
    let parsed = Command::new("scene")
        .arg(alone)
        .try_get_matches_from(["scene", &format!("--value={text}")]);
    parsed.map(|_| text).map_err(|error| gist(&error).replace(" for '--value <value>'", ""))
}

/// A clap error in one line, without its label and its advice on usage.
pub fn gist(error: &clap::Error) -> String {
    let text = error.to_string();
    let lines: Vec<_> = text.lines().take_while(|line| !line.is_empty()).map(str::trim).collect();
    lines.join(" ").trim_start_matches("error: ").to_owned()
}
