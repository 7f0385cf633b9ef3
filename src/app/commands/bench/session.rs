//! One benchmark, from its flags to its files.

use std::path::{Path as FilePath, PathBuf};
use std::sync::Arc;

use serde_json::{Map, Value};

use super::args::Args;
use super::flights::Flights;
use super::paths::{self, STREAMING};
use super::schedule::Schedule;
use super::{interrupt, objects, streaming, sweep, variant};
use crate::app::timings::earlier::Earlier;
use crate::app::timings::results::Results;
use crate::app::timings::{self, trace};
use crate::app::{console, setting_out};
use crate::headless::HeadlessDevice;
use crate::store::{cannot_write, refuse_overwriting};
use crate::{Error, Result, Shading, Terrain};

/// `show` gets the results once they are saved, which they are even if not all could be measured.
pub fn run(
    mut args: Args,
    flags: Map<String, Value>,
    show: impl FnOnce(&Results) -> Result<()>,
) -> Result<()> {
    let shading = *args.view.shading.get_or_insert(Shading::Plain);
    let objects = &args.view.objects;
    let is_bare = args.view.nature.is_none() && !objects.no_objects && !objects.asks_for_objects();
    if args.input.inputs.is_empty() && is_bare && (shading != Shading::Lit || !args.has_flights()) {
        args.view.objects.scatter_samples();
    }
    if !args.has_flights() {
        if !args.sweep && !args.view.objects.asks_for_objects() {
            return Err(Error::setting(
                "--paths none leaves nothing to measure; add --eye, --sweep, --objects or --trees, or name a path",
            ));
        }
        if args.view.selection.is_some() && !args.view.objects.asks_for_objects() {
            return Err(Error::setting(
                "--sweep selects everywhere; leave out --selection, or name a path",
            ));
        }
    }
    let earlier = args.compare.as_deref().map(Earlier::read).transpose()?;
    check_outputs(&args)?;
    let terrain = setting_out::terrain(&mut args.view, &args.input, false)?;
    if args.has_flights() {
        let is_invented = terrain.description().is_invented();
        args.variants = variant::chosen(&args.variants, args.view.selection, shading, is_invented)?;
    }
    interrupt::listen();
    let (mut results, outcome) = args.view.with_device(|context| {
        let mut results = Results::new(context, &terrain, &args.input, &args.view, flags)?;
        let outcome = measure(&args, context, &terrain, &mut results);
        Ok((results, outcome))
    })?;
    // A failed start leaves the files of an earlier benchmark alone.
    if results.is_empty() {
        outcome?;
        return Err(Error::setting(
            "there was nothing to measure: no object stands on this terrain",
        ));
    }
    results.change = earlier.map(|earlier| earlier.compare(&results));
    timings::conclude(&mut results);
    timings::save(&args.out, &results)?;
    args.trace.iter().try_for_each(|path| trace::write(path, &results))?;
    console::note(format_args!("wrote {} in {}", timings::FILES.join(", "), args.out.display()));
    show(&results).and(outcome)
}

fn check_outputs(args: &Args) -> Result<()> {
    let recorded = args.paths.iter().map(PathBuf::from).collect();
    let baseline = Vec::from_iter(args.compare.clone());
    let inputs = [args.input.files(), args.view.files(), recorded, baseline].concat();
    timings::prepare_folder(&args.out, &inputs)?;
    let Some(trace) = &args.trace else { return Ok(()) };
    let folder =
        trace.parent().filter(|it| !it.as_os_str().is_empty()).unwrap_or(FilePath::new("."));
    tempfile::tempfile_in(folder).map_err(|cause| cannot_write(trace, cause))?;
    let is_ours = folder.canonicalize().ok() == args.out.canonicalize().ok()
        && timings::FILES.iter().any(|name| trace.ends_with(name));
    if is_ours || trace.is_dir() {
        return Err(Error::setting(format!("{}: give --trace a name of its own", trace.display())));
    }
    refuse_overwriting(trace, &inputs)
}

fn measure(
    args: &Args,
    context: &Arc<HeadlessDevice>,
    terrain: &Terrain,
    results: &mut Results,
) -> Result<()> {
    let software = context.is_software();
    let paths = paths::all(args, terrain, args.frames.unwrap_or(if software { 8 } else { 240 }))?;
    let scene = args.view.object_scene(terrain)?;
    if !paths.is_empty() {
        let longest = paths.iter().map(|path| path.cameras.len()).max().unwrap_or(1);
        let schedule = Schedule::new(args, software, longest)?;
        results.note("rounds", schedule.rounds);
        results.note("warmup", schedule.warmup);
        Flights::new(args, context, terrain, schedule)?.fly(&paths, results)?;
    }
    if args.paths.iter().any(|name| name == STREAMING) {
        results.streaming = Some(streaming::fly(args, context, terrain)?);
    }
    if let Some(scene) = scene {
        objects::run(args, context, terrain, scene, &mut results.objects)?;
    }
    if args.sweep {
        // The sweep takes the most memory, and if that ends the process, the runs are safe.
        if !results.is_empty() {
            timings::save(&args.out, results)?;
        }
        sweep::run(args, context, results.sweep.insert(Default::default()))?;
    }
    Ok(())
}
