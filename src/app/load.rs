//! From the input flags to a terrain: opened as it is, baked for this run, or baked to the cache.

use std::ops::ControlFlow;
use std::path::{Path, PathBuf};

use crate::app::input::InputArgs;
use crate::app::nodata::{Watched, nodata_warning};
use crate::app::{cache, console, wording};
use crate::bake::BakeOptions;
use crate::bake::voids::Voids;

use crate::edit::Edited;
use crate::formats::Sheet;
use crate::geom::Rect;
use crate::open::{Heights, is_terrain_file};
use crate::store::public_name;
use crate::terrain::TerrainRows;
use crate::terrain::grid::{Grid, RowSource, nodata_mark};
use crate::{Error, Result, Terrain, formats};

/// Larger inputs are imported to the cache. Smaller ones are baked anew each time.
const MAX_SAMPLES_IN_MEMORY: u64 = 100_000_000;
/// A larger bake waits in a temporary file, so that it does not stand beside its tiles on the device.
const MAX_BAKED_BYTES: usize = 32 << 20;

/// The terrain with its edits and its detail, exaggerated. What was assumed while reading it is
/// printed.
pub fn terrain(input: &InputArgs, patch_size: Option<u32>) -> Result<Terrain> {
    refined(&edited(input, patch_size)?, input.detail.unwrap_or(0), input.exaggeration())
}

pub fn refined(plain: &Terrain, detail: u32, exaggeration: f64) -> Result<Terrain> {
    let terrain = plain.detailed(detail)?;
    if terrain.description().detail > 0 {
        let [source_m, finest_m] = [terrain.spacing_m()[1], terrain.cell_m().y]
            .map(|it| format!("{it:.*}", (2.0 - it.log10()).max(0.0) as usize));
        console::note_once(format!(
            "note: relief finer than the samples' {source_m} m is invented, down to {finest_m} m."
        ));
    }
    terrain.exaggerated(exaggeration)
}

/// The same with no detail, and not exaggerated.
pub fn edited(input: &InputArgs, patch_size: Option<u32>) -> Result<Terrain> {
    let terrain = match baked_file(input)? {
        None if input.is_endless() => endless(input, patch_size)?,
        Some(path) if !input.is_reshaped() => open_baked(&path, input, patch_size)?,
        _ => bake(input, patch_size)?,
    };
    note_credit(&terrain.description().grid);
    note_voids(&terrain);
    if let Some(path) = &input.edits {
        terrain.load_edits(path)?;
        Edited::of(&terrain)?.forget_history();
    }
    Ok(terrain)
}

fn endless(input: &InputArgs, patch_size: Option<u32>) -> Result<Terrain> {
    if input.height_curve.is_some() {
        return Err(Error::setting("an endless world takes no --height-curve"));
    }
    Terrain::of_recipe(&input.recipe(), input.seed(), bake_options(input, patch_size).patch_size)
}

/// The heights with the curve and the edits applied, but not exaggerated, and with no-data still
/// NaN. What was assumed while reading them is printed.
pub fn rows(input: &InputArgs) -> Result<Box<dyn RowSource>> {
    rows_of(input, baked(input)?.as_ref())
}

/// The same, given what [`baked`] has returned.
pub fn rows_of(input: &InputArgs, baked: Option<&Terrain>) -> Result<Box<dyn RowSource>> {
    if input.detail.is_some_and(|levels| levels > 0) {
        console::note_once("note: --detail is invented for drawing, and is left out here.".into());
    }
    match input.edits.is_some() && !input.is_endless() {
        true => Ok(Box::new(TerrainRows::with_mask(edited(input, None)?))),
        false => unedited_rows(input, baked),
    }
}

fn unedited_rows(input: &InputArgs, baked: Option<&Terrain>) -> Result<Box<dyn RowSource>> {
    let source = open_rows(input, baked)?;
    note_assumptions(&source.grid().assumptions);
    note_credit(source.grid());
    Ok(source)
}

fn open_rows(input: &InputArgs, baked: Option<&Terrain>) -> Result<Box<dyn RowSource>> {
    let options = input.read_options();
    if let Some(terrain) = baked {
        warn_of_mark(terrain);
        let source = Box::new(TerrainRows::new(terrain.clone()));
        return formats::reshape(vec![Sheet { name: terrain.name().into(), source }], &options);
    }
    let source: Box<dyn RowSource> = match &input.sources()[..] {
        [] => Box::new(input.generator()?),
        paths => Box::new(Watched::new(formats::open(paths, &options)?)),
    };
    match &input.height_curve {
        Some(curve) => curve.shape(source, options.height_range_m),
        None => Ok(source),
    }
}

/// The input's `.orogen` file, opened, if it is one. It is whole, whatever the bounds.
pub fn baked(input: &InputArgs) -> Result<Option<Terrain>> {
    baked_file(input)?.map(|path| open_baked(&path, input, None)).transpose()
}

/// The `.orogen` file that the input names, if it names one.
fn baked_file(input: &InputArgs) -> Result<Option<PathBuf>> {
    let paths = input.sources();
    if paths.is_empty() && input.is_reshaped() {
        return Err(Error::setting(
            "a generated terrain lies nowhere on Earth; name an input, or leave out --bounds and --crs",
        ));
    }
    if let Some(path) = paths.iter().find(|it| it.extension().is_some_and(|it| it == "edits")) {
        return Err(Error::file(
            &public_name(path),
            "holds edits alone; name their terrain, and give this with --edits",
        ));
    }
    match paths.iter().find(|path| is_terrain_file(path)) {
        Some(path) if paths.len() > 1 => Err(Error::file(
            &public_name(path),
            "cannot be part of a mosaic; import the tiles' sources together",
        )),
        path => Ok(path.cloned()),
    }
}

/// Opens an `.orogen` file, unless a flag asks for something other than what was baked into it.
fn open_baked(path: &Path, input: &InputArgs, patch_size: Option<u32>) -> Result<Terrain> {
    let terrain = Terrain::open(path)?;
    let path = &public_name(path);
    let (description, reading) = (terrain.description(), input.read_options());
    let curve = input.height_curve.as_ref().map(ToString::to_string);
    let patch_size = patch_size.filter(|&size| size != terrain.layout().patch_cells());
    let curve = curve.filter(|curve| *curve != description.height_curve);
    let spacing_m = reading.spacing_m.filter(|&spacing_m| spacing_m != terrain.spacing_m());
    let stored_values_change = reading.height_range_m.is_some()
        || reading.z_unit.is_some()
        || reading.nodata.is_some()
        || reading.flip_y
        || reading.encoding.is_some()
        || reading.raw_size.is_some()
        || reading.raw_type.is_some()
        || reading.byte_order.is_some();
    let voids_differ = match input.voids {
        Some(Voids::Fill) => description.hole_count > 0,
        Some(Voids::Hole) => description.hole_count < description.nodata_count,
        _ => false,
    };
    let (source, flags) = match (patch_size, curve, spacing_m) {
        (_, Some(curve), _) => ("SOURCE".into(), format!("--height-curve {curve}")),
        (_, _, Some([x, z])) => ("SOURCE".into(), format!("--spacing {x},{z}")),
        _ if stored_values_change || voids_differ => ("SOURCE".into(), "INPUT-FLAGS".to_owned()),
        (Some(size), ..) => (path.display().to_string(), format!("--patch-size {size}")),
        _ => return Ok(terrain),
    };
    let remedy = format!("orogen import {source} {flags} -o NEW.orogen");
    Err(Error::file(path, format_args!("was baked with other settings; import it again: {remedy}")))
}

pub fn bake_options(input: &InputArgs, patch_size: Option<u32>) -> BakeOptions {
    let defaults = BakeOptions::default();
    BakeOptions {
        patch_size: patch_size.unwrap_or(defaults.patch_size),
        voids: input.voids.unwrap_or(defaults.voids),
        height_curve: input.height_curve.as_ref().map(ToString::to_string).unwrap_or_default(),
        ..defaults
    }
}

/// The input's rows, ready to bake. What an `.orogen` file was baked with is kept, its drape included.
pub fn heights(
    input: &InputArgs,
    source: Box<dyn RowSource>,
    baked: Option<&Terrain>,
    patch_size: Option<u32>,
) -> (Heights, BakeOptions) {
    let (asked, grid) = (bake_options(input, patch_size), source.grid().clone());
    let mut heights = Heights::new(source, &name(input));
    let Some(terrain) = baked else { return (heights, asked) };
    let mut options = BakeOptions { patch_size: asked.patch_size, ..terrain.bake_options() };
    if let Some(drape) = options.drape.take_if(|_| input.is_reshaped()) {
        match window_in(&terrain.description().grid, &grid) {
            Some(samples) => heights.drape = drape.cut(samples),
            None => console::warn_once(
                "The stored drape is not reprojected; give its image with --drape.",
            ),
        }
    }
    (heights, options)
}

/// The samples of `whole` that `part` is, if it was only cut from that.
fn window_in(whole: &Grid, part: &Grid) -> Option<Rect> {
    let (old, new) = whole.georeference.as_ref().zip(part.georeference.as_ref())?;
    let first =
        [0, 1].map(|axis| ((new.origin[axis] - old.origin[axis]) / old.step[axis]).round() as i32);
    let rect = Rect::new(first, [part.width as usize, part.height as usize]);
    let is_inside = rect.within(Rect::of_size([whole.width, whole.height])) == rect;
    (is_inside && old.step == new.step && old.geo_keys == new.geo_keys).then_some(rect)
}

/// What to call the input in messages and titles.
pub fn name(input: &InputArgs) -> String {
    match &input.terrain_paths()[..] {
        [] if input.is_endless() => "endless world".to_owned(),
        [] => "generated terrain".to_owned(),
        [only] => only.display().to_string(),
        [first, others @ ..] => format!("{} and {} more", first.display(), others.len()),
    }
}

/// Bakes to a file, with a progress bar. Returns the file's length.
pub fn import(heights: Heights, options: &BakeOptions, target: &Path) -> Result<u64> {
    let length = heights.bake_to_file(target, options, progress("importing"))?;
    // A pipe cannot be read back.
    if target.is_file() {
        note_voids(&Terrain::open(target)?);
    }
    Ok(length)
}

fn progress(label: &str) -> impl Fn(f64) -> ControlFlow<()> + use<> {
    let bar = console::progress_bar(label, 1000);
    move |share| {
        bar.set_position((1e3 * share) as u64);
        ControlFlow::Continue(())
    }
}

fn bake(input: &InputArgs, patch_size: Option<u32>) -> Result<Terrain> {
    let options = bake_options(input, patch_size);
    let name = name(input);
    let files = formats::files_read(&input.terrain_paths());
    let entry =
        cache::Entry::of(&format!("{} {options:?}", input.baking_key()), &files, &input.sources())?;
    if let Some(terrain) = entry.as_ref().and_then(cache::Entry::open) {
        note_assumptions(&terrain.description().grid.assumptions);
        return Ok(terrain);
    }
    let baked = baked(input)?;
    let source = unedited_rows(input, baked.as_ref())?;
    let samples = u64::from(source.grid().width) * u64::from(source.grid().height);
    let (heights, options) = heights(input, source, baked.as_ref(), patch_size);
    let limit =
        std::env::var("OROGEN_MAX_SAMPLES_IN_MEMORY").ok().and_then(|text| text.parse().ok());
    if samples <= limit.unwrap_or(MAX_SAMPLES_IN_MEMORY) {
        return heights.bake_spooled(MAX_BAKED_BYTES, &options, progress("baking"));
    }
    let no_cache =
        || Error::data(format!("{name} is too large for memory; run `orogen import` on it"));
    let path = entry.ok_or_else(no_cache)?.make_room()?;
    console::note(format_args!("note: {name} is large; importing it once to {}", path.display()));
    heights.bake_to_file(&path, &options, progress("importing"))?;
    Terrain::open(path)
}

pub fn note_assumptions(assumptions: &[String]) {
    assumptions.iter().for_each(|it| console::note_once(format!("note: {}", wording::reword(it))));
}

pub fn note_credit(grid: &Grid) {
    if !grid.credit.is_empty() {
        console::note_once(format!("note: credit: {}", grid.credit));
    }
}

fn note_voids(terrain: &Terrain) {
    let description = terrain.description();
    warn_of_mark(terrain);
    note_filled(description.nodata_count - description.hole_count);
}

fn warn_of_mark(terrain: &Terrain) {
    let mark = nodata_mark(terrain.description().range_m);
    mark.inspect(|&mark| console::warn_once(&nodata_warning(mark)));
}

pub fn note_filled(count: u64) {
    if count > 0 {
        console::note_once(format!(
            "note: {count} samples with no data are filled from their surroundings; --voids hole \
             leaves holes, but not in a PNG, EXR or RAW heightmap."
        ));
    }
}
