//! `orogen bench`: timed flights, with the variants interleaved frame by frame.

mod chart;
mod compare;
mod flights;
mod objects;
mod paths;
mod report;
mod results;
mod streaming;
mod sweep;
mod table;
mod variant;

use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use orogen::tooling::host::Context;
use orogen::tooling::{cannot_write, write_bytes};
use orogen::{Error, Result, Shading, Terrain};

use crate::input::InputArgs;
use crate::input::value::one_of;
use crate::view_args::ViewArgs;
use crate::{console, load};
use flights::Flights;
use paths::Path;
use results::Results;
use variant::{VARIANTS, Variant};

const STREAMING: &str = "streaming";

static INTERRUPTED: AtomicBool = AtomicBool::new(false);

#[derive(clap::Args, Clone)]
pub struct Args {
    /// The folder for bench.json, frames.csv and report.html
    #[arg(long, short, value_name = "DIR", default_value = "orogen-out")]
    out: PathBuf,
    /// What to compare [default: all]
    #[arg(long, value_name = "A,B,...", value_delimiter = ',', value_parser = one_of(VARIANTS))]
    variants: Vec<Variant>,
    /// Any of ground, flight, overview, streaming and recorded paths' files; or none
    #[arg(
        long,
        value_name = "A,B,...",
        value_delimiter = ',',
        default_value = "ground,flight,overview,streaming"
    )]
    paths: Vec<String>,
    /// Timed frames on each path [default: 240, in software 16; all of a recorded path]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..=1_000_000))]
    frames: Option<u32>,
    /// Untimed frames before each path [default: 30, in software 1]
    #[arg(long, value_name = "N")]
    warmup: Option<u32>,
    /// Also time selection against the patch count and the terrain's size, on generated terrain
    #[arg(long)]
    sweep: bool,
    /// The sweep's terrain sizes; the patch count is swept on the largest
    #[arg(long, value_name = "N,...", value_delimiter = ',', default_value = "513,1025,2049,4097,8193", value_parser = clap::value_parser!(u32).range(33..=32_769))]
    sweep_sizes: Vec<u32>,
    /// Show the ratios to an earlier run
    #[arg(long, value_name = "OLD.json", value_hint = clap::ValueHint::FilePath)]
    compare: Option<PathBuf>,
    /// Print bench.json, not a table
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    input: InputArgs,
    #[command(flatten)]
    view: ViewArgs,
}

pub fn run(mut args: Args) -> Result<()> {
    args.view.shading.get_or_insert(Shading::Plain);
    args.variants = VARIANTS
        .iter()
        .map(|&(_, it)| it)
        .filter(|it| args.variants.is_empty() || args.variants.contains(it))
        .collect();
    let old = args.compare.as_deref().map(compare::Old::read).transpose()?;
    std::fs::create_dir_all(&args.out).map_err(|cause| cannot_write(&args.out, cause))?;
    tempfile::tempfile_in(&args.out).map_err(|cause| cannot_write(&args.out, cause))?;
    let terrain = load::terrain(&args.input, args.view.patch_size)?;
    // Without a handler, Ctrl-C still ends the program; it only loses the finished runs.
    let _ = ctrlc::set_handler(|| {
        if INTERRUPTED.swap(true, Ordering::Relaxed) {
            std::process::exit(1);
        }
    });
    let (mut results, outcome) = args.view.with_device(|context| {
        let mut results = Results::new(&args, context, &terrain);
        let outcome = measure(&args, context, &terrain, &mut results);
        Ok((results, outcome))
    })?;
    results.comparison = old.map(|old| old.compare(&results));
    // A failed start leaves the files of an earlier benchmark alone.
    if outcome.is_ok()
        || !results.runs.is_empty()
        || results.sweep.is_some()
        || !results.objects.is_empty()
    {
        let json = save(&args, &results)?;
        console::print(if args.json { json } else { table::summary(&results) });
        console::note(format_args!(
            "wrote bench.json, frames.csv and report.html in {}",
            args.out.display()
        ));
    }
    outcome
}

/// Writes the three files, and returns the JSON.
fn save(args: &Args, results: &Results) -> Result<String> {
    let json = serde_json::to_string_pretty(results).map_err(Error::data)?;
    write_bytes(&args.out.join("bench.json"), json.as_bytes())?;
    write_bytes(&args.out.join("frames.csv"), results.frames_csv().as_bytes())?;
    write_bytes(&args.out.join("report.html"), report::html(results)?.as_bytes())?;
    Ok(json)
}

fn measure(
    args: &Args,
    context: &Arc<Context>,
    terrain: &Terrain,
    results: &mut Results,
) -> Result<()> {
    let frames = args.frames.unwrap_or(if context.adapter.is_software() { 16 } else { 240 });
    let names = args.paths.iter().filter(|&name| name != STREAMING && name != "none");
    let paths: Vec<_> =
        names.map(|name| Path::new(name, args, terrain, frames)).collect::<Result<_>>()?;
    if !paths.is_empty() {
        Flights::new(args, context, terrain, &paths)?.fly(results)?;
    }
    if args.paths.iter().any(|name| name == STREAMING) {
        results.streaming = Some(streaming::fly(args, context, terrain, frames)?);
    }
    objects::run(args, context, terrain, &mut results.objects)?;
    if args.sweep {
        // The sweep takes the most memory, and if that ends the process, the runs are safe.
        save(args, results)?;
        sweep::run(args, context, results.sweep.insert(Default::default()))?;
    }
    Ok(())
}

/// Fails once Ctrl-C has been pressed.
fn carry_on() -> Result<()> {
    if INTERRUPTED.load(Ordering::Relaxed) {
        return Err(Error::data("the benchmark was interrupted; any finished runs were kept"));
    }
    Ok(())
}
