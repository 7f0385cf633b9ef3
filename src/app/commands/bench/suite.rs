//! `bench --suite`: the benchmarks behind docs/performance.md, on terrain of their own.

use clap::{CommandFactory, FromArgMatches};

use super::args::Args;
use super::session;
use crate::app::timings::sections;
use crate::app::{console, flags, shell};
use crate::store::write_bytes;
use crate::{Error, Result};

const ALLOWED: [&str; 5] = ["suite", "out", "label", "device", "validate"];

struct Case {
    folder: &'static str,
    title: &'static str,
    flags: &'static str,
    /// More flags, for a GPU and for a software rasteriser.
    lengths: [&'static str; 2],
    sections: &'static [&'static str],
}

const fn quality(folder: &'static str, title: &'static str, flags: &'static str) -> Case {
    Case { folder, title, flags, lengths: ["--frames 120", "--frames 4"], sections: &["Ratios"] }
}

const CASES: [Case; 6] = [
    Case {
        folder: "small",
        title: "1,201² samples at 2 px",
        flags: "--terrain-size 1201 --size 1920x1080 --max-error 2 --paths ground,flight,overview",
        lengths: ["--frames 120", "--frames 4"],
        sections: &["Ratios", "Frames", "Passes"],
    },
    Case {
        folder: "large",
        title: "8,193² samples at 1 px",
        flags: "--terrain-size 8193 --size 1920x1080",
        lengths: [
            "--frames 120",
            "--frames 4 --rounds 2 --variants gpu,gpu-again,gpu-no-occlusion,cpu,cpu-threads,\
             grid,distance,distance-occlusion",
        ],
        sections: &["Ratios", "Frames", "Passes", "Streaming flight"],
    },
    Case {
        folder: "sweep",
        title: "Selection against size",
        flags: "--terrain-size 33 --size 1920x1080 --paths none --sweep",
        lengths: ["", "--sweep-sizes 513,1025,2049,4097"],
        sections: &[sections::SWEEP],
    },
    quality(
        "low",
        "Low quality",
        "--terrain-size 1201 --paths flight --variants gpu,gpu-lit --quality low",
    ),
    quality(
        "medium",
        "Medium quality",
        "--terrain-size 1201 --paths flight --variants gpu,gpu-lit --quality medium",
    ),
    quality(
        "high",
        "High quality",
        "--terrain-size 1201 --paths flight --variants gpu,gpu-lit --quality high",
    ),
];

/// The page is written again after each case, so that an interrupted suite keeps what it has.
pub fn run(args: &Args, typed: &[String]) -> Result<()> {
    if let Some(name) = typed.iter().find(|name| !ALLOWED.contains(&name.as_str())) {
        let what = if name == "inputs" { "an input".into() } else { format!("--{name}") };
        return Err(Error::setting(format!(
            "--suite makes its own terrain and settings, so it cannot take {what}"
        )));
    }
    let software = args.view.with_device(|context| Ok(context.is_software()))?;
    let path = args.out.join("performance.md");
    let mut page = String::new();
    for (number, case) in (1..).zip(&CASES) {
        console::note(format_args!("{number} of {}: {}", CASES.len(), case.title));
        let words = ["bench", case.flags, case.lengths[usize::from(software)]].join(" ");
        let matches = Args::command()
            .try_get_matches_from(words.split_whitespace())
            .map_err(Error::setting)?;
        let mut own = Args::from_arg_matches(&matches).map_err(Error::setting)?;
        own.out = args.out.join(case.folder);
        own.view.device.clone_from(&args.view.device);
        own.view.objects.no_objects = true;
        own.view.validate = args.view.validate;
        let mut values = flags::values(&Args::command(), &matches);
        values.extend(args.label.clone().map(|label| ("label".into(), label.into())));
        session::run(own, values, |results| {
            if page.is_empty() {
                page = format!("# Orogen benchmark\n\n{}\n", sections::origin_as_markdown(results));
            }
            let command = shell::command(words.split_whitespace());
            let verdict: String = results.verdict.iter().map(|it| format!("- {it}\n")).collect();
            let tables = sections::markdown(results, case.sections);
            page += &format!("\n## {}\n\n`{command}`\n\n{verdict}\n{tables}\n", case.title);
            write_bytes(&path, page.as_bytes())
        })?;
    }
    console::print(page);
    console::note(format_args!("wrote {}", path.display()));
    Ok(())
}

#[cfg(test)]
mod tests {
    use clap::Parser;

    use super::*;

    #[test]
    fn every_case_is_a_valid_command_line() {
        for (case, length) in CASES.iter().flat_map(|case| case.lengths.map(|it| (case, it))) {
            let words = ["bench", case.flags, length].join(" ");
            assert!(Args::try_parse_from(words.split_whitespace()).is_ok(), "{words}");
        }
    }
}
