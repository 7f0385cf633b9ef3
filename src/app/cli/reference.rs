//! Keeps docs/cli.md in step with `--help`. `OROGEN_BLESS=1` writes it anew.

use clap::{Arg, Command, CommandFactory};

use super::Cli;

const MARK: &str = "<!-- The rest is written by src/app/cli/reference.rs. -->\n";

fn shown(command: &Command) -> impl Iterator<Item = &Arg> {
    command.get_arguments().filter(|flag| !flag.is_hide_set() && flag.get_id() != "help")
}

fn table<'a>(flags: impl Iterator<Item = &'a Arg>) -> String {
    let row = |flag: &Arg| {
        let mut meaning = flag.get_help().map(ToString::to_string).unwrap_or_default();
        if flag.get_action().takes_values() {
            let choices: Vec<_> = flag
                .get_possible_values()
                .iter()
                .map(|it| format!("`{}`", it.get_name()))
                .collect();
            let defaults: Vec<_> =
                flag.get_default_values().iter().map(|it| it.to_string_lossy()).collect();
            if !defaults.is_empty() {
                meaning += &format!(" [default: {}]", defaults.join(","));
            }
            if !choices.is_empty() {
                meaning += &format!(". One of {}", choices.join(", "));
            }
        }
        let short = flag.get_short().map(|short| format!("-{short}, ")).unwrap_or_default();
        let name = format!("{short}{flag}").replace(['<', '>'], "").replace('|', "\\|");
        format!("| `{name}` | {} |\n", meaning.replace('|', "\\|"))
    };
    let rows: String = flags.map(row).collect();
    if rows.is_empty() { rows } else { format!("\n| Argument | Meaning |\n|---|---|\n{rows}") }
}

fn markdown() -> String {
    let mut tree = Cli::command();
    tree.build();
    let view = tree.find_subcommand("view").unwrap();
    let mut headings: Vec<_> = shown(view).filter_map(Arg::get_help_heading).collect();
    headings.dedup();
    let is_shared = |flag: &Arg| flag.get_help_heading().is_some_and(|it| headings.contains(&it));
    let mut text = "\n## Commands\n".to_owned();
    for command in tree.get_subcommands().filter(|command| command.get_name() != "help") {
        text += &format!("\n### `{}`\n\n{}.\n", command.get_name(), command.get_about().unwrap());
        let has =
            |heading: &&&str| shown(command).any(|flag| flag.get_help_heading() == Some(heading));
        let link =
            |heading: &&str| format!("[{heading}](#{})", heading.to_lowercase().replace(' ', "-"));
        let groups: Vec<_> = headings.iter().filter(has).map(link).collect();
        if !groups.is_empty() {
            text += &format!("It also takes these flags: {}.\n", groups.join(", "));
        }
        text += &table(shown(command).filter(|flag| !is_shared(flag)));
    }
    text += "\n## Shared flags\n";
    for &heading in &headings {
        let flags = table(shown(view).filter(|flag| flag.get_help_heading() == Some(heading)));
        text += &format!("\n### {heading}\n{flags}");
    }
    text
}

#[test]
fn the_reference_matches_the_help() {
    let path = concat!(env!("CARGO_MANIFEST_DIR"), "/docs/cli.md");
    let page = std::fs::read_to_string(path).unwrap();
    let expected = format!("{}{MARK}{}", page.split_once(MARK).unwrap().0, markdown());
    if std::env::var_os("OROGEN_BLESS").is_some() {
        return std::fs::write(path, expected).unwrap();
    }
    assert!(page == expected, "docs/cli.md is stale; run the tests with OROGEN_BLESS=1");
}
