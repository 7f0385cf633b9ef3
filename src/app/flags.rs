//! A command's flags by name, for the record of a benchmark and for commands that repeat them.

use std::ffi::OsString;

use clap::parser::ValueSource;
use clap::{ArgMatches, Command};
use serde_json::{Map, Value};

use crate::store::public_name;

/// Every flag that has a value, from the command line, a scene or its default. A switch that is
/// off has none, so that a record does not change when the program gains a switch.
pub fn values(command: &Command, matches: &ArgMatches) -> Map<String, Value> {
    let value = |flag: &clap::Arg| {
        let words: Vec<_> = matches
            .get_raw(flag.get_id().as_str())?
            .map(|word| public_name(word.as_ref()).display().to_string())
            .collect();
        let is_off = !flag.get_action().takes_values() && words == ["false"];
        (!is_off).then(|| (name(flag), words.join(",").into()))
    };
    command
        .get_arguments()
        .filter(|flag| matches.try_contains_id(flag.get_id().as_str()).is_ok())
        .filter_map(value)
        .collect()
}

/// The flags on the command line that `command` has: each one's name, and a word that gives it.
pub fn typed(command: &Command, matches: &ArgMatches) -> Vec<(String, OsString)> {
    let is_typed =
        |id: &&clap::Id| matches.value_source(id.as_str()) == Some(ValueSource::CommandLine);
    let ids: Vec<_> = matches.ids().filter(is_typed).collect();
    let mut words = Vec::new();
    for flag in command.get_arguments().filter(|flag| ids.contains(&flag.get_id())) {
        for value in matches.get_raw(flag.get_id().as_str()).into_iter().flatten() {
            let mut word =
                OsString::from(flag.get_long().map(|long| format!("--{long}")).unwrap_or_default());
            if flag.get_action().takes_values() {
                word.push(if flag.is_positional() { "" } else { "=" });
                word.push(value);
            }
            words.push((name(flag), word));
        }
    }
    words
}

fn name(flag: &clap::Arg) -> String {
    flag.get_long().unwrap_or(flag.get_id().as_str()).to_owned()
}
