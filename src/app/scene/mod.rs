//! Scene files: TOML whose keys are the commands' long flags.
//!
//! A scene's settings become arguments and go through the same parser as the command line, so a
//! new flag is a scene key with no further work.

mod file;
mod setting;

use std::ffi::OsString;
use std::path::PathBuf;

use clap::parser::ValueSource;
use clap::{Arg, ArgMatches, Command, Parser};

use self::file::INPUTS;
pub use self::file::{Scene, is_scene};
use crate::{Error, Result};

/// Parses a command line and the scene that it names.
pub fn try_parse<Cli: Parser>(arguments: Vec<OsString>) -> Result<Cli> {
    Cli::try_parse_from(with_scene(Cli::command(), arguments)?).map_err(refusal)
}

pub fn refusal(error: clap::Error) -> Error {
    Error::setting(setting::gist(&error))
}

fn takes_input(command: &Command) -> bool {
    command.get_arguments().any(|argument| argument.get_id() == INPUTS)
}

/// `arguments`, with a flag added for each setting of the scene that they do not override.
pub fn with_scene(mut tree: Command, mut arguments: Vec<OsString>) -> Result<Vec<OsString>> {
    // The scene may supply what the command line lacks, so this first look forgives everything.
    let matches = tree.clone().ignore_errors(true).try_get_matches_from(&arguments).ok();
    tree.build();
    let Some((name, given)) = matches.as_ref().and_then(ArgMatches::subcommand) else {
        return Ok(arguments);
    };
    let Some(command) = tree.find_subcommand(name).filter(|command| takes_input(command)) else {
        return Ok(arguments);
    };
    let inputs: Vec<&PathBuf> = given.get_many(INPUTS).into_iter().flatten().collect();
    let scene = match inputs.iter().filter(|path| is_scene(path)).collect::<Vec<_>>()[..] {
        [] if inputs.is_empty() => Scene::built_in()?,
        [] => return Ok(arguments),
        [path] => Scene::read(path)?,
        [_, second, ..] => {
            return Err(Error::setting(format_args!(
                "{} is a second scene; give only one",
                second.display()
            )));
        }
    };
    let is_given =
        |flag: &Arg| given.value_source(flag.get_id().as_str()) == Some(ValueSource::CommandLine);
    let clash = |a: &Arg, b: &Arg| command.get_arg_conflicts_with(a).contains(&b);
    let is_overridden = |flag: &Arg| {
        let mut typed = command.get_arguments().filter(|other| is_given(other));
        typed.any(|other| other == flag || clash(flag, other) || clash(other, flag))
    };
    let mut added = Vec::new();
    for entry in &scene.entries {
        let own = setting::find_flag(command, &entry.key);
        let others = || tree.get_subcommands().filter(|command| takes_input(command));
        let flag = own.or_else(|| others().find_map(|other| setting::find_flag(other, &entry.key)));
        let flag =
            flag.ok_or_else(|| scene.error(entry, setting::unknown(&entry.key, others())))?;
        let words = setting::arguments(flag, &entry.value, &scene.folder);
        let words =
            words.map_err(|cause| scene.error(entry, format_args!("{}: {cause}", entry.key)))?;
        if own.is_some_and(|flag| !is_overridden(flag)) {
            added.extend(words);
        }
    }
    let end_of_flags = arguments.iter().position(|word| word == "--").unwrap_or(arguments.len());
    let after_name = arguments.iter().skip(1).position(|word| word == name).map(|index| index + 2);
    let at = after_name.unwrap_or(end_of_flags);
    arguments.splice(at..at, added);
    Ok(arguments)
}
