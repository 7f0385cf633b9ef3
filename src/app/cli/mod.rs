//! The commands, and the choice between them.

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use clap::{CommandFactory, FromArgMatches, Parser, Subcommand};

use crate::Result;
use crate::app::commands::{bake, bench, devices, fetch, files, import, render};
use crate::app::{console, flags, scene, viewer};
use crate::store::public_name;

const EXAMPLES: &str = "\
Examples:
  orogen                                   Fly over the built-in terrain
  orogen N46E007.hgt                       Fly over an SRTM tile
  orogen render tiles/ -o view.png         One picture of a folder of tiles
  orogen bench dem.tif --out results       Time GPU against CPU selection
  orogen import big.tif -o big.orogen      Make a file that opens at once
  orogen fetch --at 45.98,7.66 --source aws -o alps.orogen
                                           Download the ground around a place

With no command, `view` is meant. `orogen COMMAND --help` lists a command's flags.";

#[derive(Parser)]
#[command(name = "orogen", version, about, after_help = EXAMPLES)]
pub struct Cli {
    #[command(subcommand)]
    pub command: Command,
}

#[derive(Subcommand)]
pub enum Command {
    /// Fly over the terrain in a window
    View(viewer::Args),
    /// Draw one frame, or a recorded path, without a display
    Render(render::Args),
    /// Time flights over the terrain, and compare GPU with CPU selection
    Bench(bench::Args),
    /// List the Vulkan devices, and what an unusable one lacks
    Devices(devices::Args),
    /// Make a tiled .orogen file, which opens at once and streams
    Import(import::Args),
    /// Download an area's elevation tiles, and make an .orogen file of them
    Fetch(fetch::Args),
    /// Make an .hlod tree of objects from a glTF scene, a table of placements or a scatter
    Bake(bake::Args),
    #[command(flatten)]
    Files(files::Command),
    /// Print a script that completes commands and flags in a shell
    #[command(after_help = "Example:\n  source <(orogen completions bash)")]
    Completions {
        /// The shell to complete for
        shell: clap_complete::Shell,
    },
}

#[cfg(test)]
mod reference;

pub fn run(mut arguments: Vec<OsString>) -> Result<()> {
    let names_a_command = arguments.get(1).is_some_and(|word| {
        ["-h", "--help", "help", "-V", "--version"].iter().any(|known| word == known)
            || Cli::command().find_subcommand(word).is_some()
    });
    if !names_a_command {
        arguments.get(1).map_or(Ok(()), |word| refuse_misspelt_command(word.as_ref()))?;
        arguments.insert(arguments.len().min(1), "view".into());
    }
    let tree = Cli::command();
    let all = tree.clone().get_matches_from(scene::with_scene(tree.clone(), arguments.clone())?);
    let name = all.subcommand_name().unwrap_or_default();
    let command = tree.find_subcommand(name).unwrap_or(&tree);
    let matches = all.subcommand_matches(name).unwrap_or(&all);
    let mut values = flags::values(command, matches);
    // These are stored with timings, which must not keep a URL's secrets.
    for (id, key) in [("inputs", "inputs"), ("scene_input", "scene-input")] {
        if let (Ok(Some(paths)), Some(value)) = (matches.try_get_raw(id), values.get_mut(key)) {
            let names = paths.map(|path| public_name(path.as_ref()).display().to_string());
            *value = names.collect::<Vec<_>>().join(",").into();
        }
    }
    match Cli::from_arg_matches(&all).unwrap_or_else(|error| error.exit()).command {
        Command::View(args) => {
            viewer::run(args, Arc::new(move |dropped| read_scene(&arguments, dropped)), values)
        }
        Command::Render(args) => render::run(&args),
        Command::Bench(args) => {
            let typed: Vec<_> = typed(&arguments, name).into_iter().map(|(name, _)| name).collect();
            bench::run(args, values, &typed)
        }
        Command::Devices(args) => devices::run(&args),
        Command::Import(args) => import::run(&args),
        Command::Fetch(args) => fetch::run(&args),
        Command::Bake(args) => bake::run(&args),
        Command::Files(command) => command.run(),
        Command::Completions { shell } => {
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut Cli::command(), "orogen", &mut script);
            console::print(String::from_utf8_lossy(&script));
            Ok(())
        }
    }
}

fn refuse_misspelt_command(word: &Path) -> Result<()> {
    let (tree, text) = (Cli::command(), word.to_string_lossy().to_lowercase());
    let mut names = tree.get_subcommands().map(clap::Command::get_name);
    match names.find(|name| strsim::osa_distance(name, &text) <= 1).filter(|_| !word.exists()) {
        Some(name) => Err(crate::Error::setting(format!(
            "there is no command or file '{}'; did you mean '{name}'?",
            word.display()
        ))),
        None => Ok(()),
    }
}

/// What `arguments` themselves hold of the flags that `command` has.
fn typed(arguments: &[OsString], command: &str) -> Vec<(String, OsString)> {
    let tree = Cli::command();
    let matches = tree.clone().ignore_errors(true).get_matches_from(arguments);
    let found = tree.find_subcommand(command).zip(matches.subcommand());
    let words = found.map(|(command, (_, matches))| flags::typed(command, matches));
    words
        .into_iter()
        .flatten()
        .map(|(name, word)| (name, public_name(word.as_ref()).into()))
        .collect()
}

fn read_scene(arguments: &[OsString], dropped: &[PathBuf]) -> Result<viewer::Scene> {
    let arguments = match dropped {
        [] => arguments.to_vec(),
        _ => ["orogen", "view", "--"]
            .map(Into::into)
            .into_iter()
            .chain(dropped.iter().map(Into::into))
            .collect(),
    };
    let shared = |words: &[OsString]| {
        typed(words, "render").into_iter().filter(|it| it.0 != "path").collect()
    };
    let (typed, given) =
        (shared(&arguments), shared(&scene::with_scene(Cli::command(), arguments.clone())?));
    match scene::try_parse::<Cli>(arguments)?.command {
        Command::View(viewer::Args { input, view, timings, .. }) => {
            Ok(viewer::Scene { input, view, typed, given, is_timed: timings.is_some() })
        }
        _ => Err(crate::Error::setting("only `view` can be loaded in the window")),
    }
}
