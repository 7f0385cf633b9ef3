//! `orogen bench`: timed flights, on which the variants take turns. docs/benchmark.md is the manual.

mod accuracy;
mod args;
mod flights;
mod interrupt;
mod objects;
mod paths;
mod schedule;
mod sculpt;
mod session;
mod stage;
mod streaming;
mod suite;
mod sweep;
mod variant;

use serde_json::{Map, Value};

pub use self::args::Args;
use crate::Result;
use crate::app::console;
use crate::app::timings::{self, sections};

/// `flags` are the values of all flags, and `typed` the names of those on the command line.
pub fn run(args: Args, flags: Map<String, Value>, typed: &[String]) -> Result<()> {
    if args.suite {
        return suite::run(&args, typed);
    }
    let as_json = args.json;
    session::run(args, flags, |results| {
        console::print(if as_json { timings::json(results)? } else { sections::text(results) });
        Ok(())
    })
}
