//! `orogen bake`.

use std::path::{Path, PathBuf};

use serde_json::json;

use crate::app::input::InputArgs;
use crate::app::input::value::{one_of, within};
use crate::app::view_args::Names;
use crate::app::{console, load};
use crate::formats::objects::Reader;
use crate::objects::bake::{Batcher, Options, bake};
use crate::objects::scatter::Scatter;
use crate::objects::{Directory, Node};
use crate::store::{cannot_write, check_output, refuse_overwriting, write_whole};
use crate::{Error, Result, Terrain};

const TREE: &str = "Tree";
const SCATTER: &str = "Scatter";
const BATCHERS: Names<Batcher> = &[("atlas", Batcher::Atlas), ("material", Batcher::Material)];
const MAX_SCATTERED: u32 = 20_000_000;

const EXAMPLES: &str = "\
Examples:
  orogen bake city.glb -o city.hlod
  orogen bake towns.csv --terrain dem.tif -o towns.hlod
  orogen bake --scatter pine.glb=50000 --slope 5,35 --terrain dem.tif -o forest.hlod";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES, mut_arg("inputs", as_terrain_flag))]
pub struct Args {
    /// A .gltf or .glb scene, or a table with the columns model,x,z and optional y,yaw,scale
    #[arg(value_name = "SOURCE", required_unless_present = "scatter")]
    sources: Vec<PathBuf>,
    /// The .hlod file to write
    #[arg(short, long, value_name = "F.hlod")]
    output: PathBuf,
    /// Refuse a model or a table that names a file outside its own folder
    #[arg(long)]
    confine: bool,
    /// Print one JSON object
    #[arg(long)]
    json: bool,

    /// A node splits if it is wider than this
    #[arg(long, value_name = "M", default_value_t = Options::default().chunk_size_m, value_parser = within(1e-3, 1e9), allow_hyphen_values = true, help_heading = TREE)]
    chunk_size: f64,
    /// A node splits if it holds more objects than this
    #[arg(long, value_name = "N", default_value_t = Options::default().max_objects, value_parser = clap::value_parser!(u32).range(1..), help_heading = TREE)]
    max_objects: u32,
    /// Leave smaller objects out of the proxies
    #[arg(long, value_name = "M", default_value_t = 0.0, value_parser = within(0.0, 1e9), allow_hyphen_values = true, help_heading = TREE)]
    min_object_size: f64,
    /// Make proxies for the lowest N levels only [default: all]
    #[arg(long, value_name = "N", help_heading = TREE)]
    merge_levels: Option<u32>,
    /// The error of the finest proxies, as a share of their objects' size; it doubles each level
    #[arg(long, value_name = "SHARE", default_value_t = Options::default().proxy_error, value_parser = within(0.004, 4.0), allow_hyphen_values = true, help_heading = TREE)]
    proxy_error: f64,
    /// Where proxies get their colours: a painted atlas, or the original materials
    #[arg(long, default_value = "atlas", value_parser = one_of(BATCHERS), ignore_case = true, help_heading = TREE)]
    batcher: Batcher,
    /// The side of every texture, a power of two [default: the largest, within 256 to 2048]
    #[arg(long, value_name = "N", help_heading = TREE)]
    texture_size: Option<u32>,

    /// Strew this many of a model over the terrain, by --seed; may be repeated
    #[arg(long, value_name = "MODEL=COUNT", value_parser = model_and_count, help_heading = SCATTER)]
    scatter: Vec<(PathBuf, u32)>,
    /// The slopes to strew on, in degrees
    #[arg(long, value_name = "A,B", default_value = "0,35", value_parser = span(0.0, 90.0), allow_hyphen_values = true, help_heading = SCATTER)]
    slope: [f64; 2],
    /// The heights to strew on, in the source's metres [default: all]
    #[arg(long, value_name = "A,B", value_parser = span(-1e9, 1e9), allow_hyphen_values = true, help_heading = SCATTER)]
    height: Option<[f64; 2]>,
    /// The scale of strewn objects, or the range to draw it from
    #[arg(long, value_name = "A[,B]", default_value = "1", value_parser = span(1e-6, 1e6), allow_hyphen_values = true, help_heading = SCATTER)]
    scale: [f64; 2],
    /// Gather strewn objects in groves of this radius; 0 spreads them evenly
    #[arg(long, value_name = "M", default_value_t = 0.0, value_parser = within(0.0, 1e9), allow_hyphen_values = true, help_heading = SCATTER)]
    grove_radius: f64,

    #[command(flatten, next_help_heading = "Input")]
    terrain: InputArgs,
}

/// The input of other commands is a flag here, since the objects take its place.
fn as_terrain_flag(input: clap::Arg) -> clap::Arg {
    let help =
        "The terrain to set objects on; may be repeated [default for --scatter: the built-in one]";
    input.long("terrain").num_args(1).help(help)
}

fn model_and_count(text: &str) -> Result<(PathBuf, u32), String> {
    let parse = || {
        let (model, count) = text.rsplit_once('=').filter(|(model, _)| !model.is_empty())?;
        Some((
            model.into(),
            count.trim().parse().ok().filter(|it| (1..=MAX_SCATTERED).contains(it))?,
        ))
    };
    parse().ok_or_else(|| {
        format!("give a model and a count of 1 to {MAX_SCATTERED}, as in pine.glb=5000")
    })
}

fn span(least: f64, most: f64) -> impl Fn(&str) -> Result<[f64; 2], String> + Clone {
    move |text| {
        let ((low, high), number) =
            (text.split_once(',').unwrap_or((text, text)), within(least, most));
        let ends = [number(low)?, number(high)?];
        (ends[0] <= ends[1]).then_some(ends).ok_or_else(|| "give the smaller number first".into())
    }
}

pub fn run(args: &Args) -> Result<()> {
    let output = &args.output;
    if !output.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("hlod")) {
        let name = output.display();
        return Err(Error::setting(format!("{name}: the output's name must end in .hlod")));
    }
    check_output(output)?;
    let has_terrain = !args.terrain.inputs.is_empty() || !args.scatter.is_empty();
    let terrain = has_terrain.then(|| load::terrain(&args.terrain, None)).transpose()?;
    let terrain = terrain.as_ref().map(Terrain::unedited);
    let reader = gather(args, terrain.as_ref())?;
    load::note_assumptions(&reader.notes);
    refuse_overwriting(output, &[reader.files, args.terrain.files()].concat())?;

    let options = Options {
        chunk_size_m: args.chunk_size,
        max_objects: args.max_objects,
        min_object_size_m: args.min_object_size,
        merge_levels: args.merge_levels.unwrap_or(u32::MAX),
        proxy_error: args.proxy_error,
        batcher: args.batcher,
        texture_side: args.texture_size,
    };
    let bar = console::progress_bar("simplifying", 1);
    let progress = |done: usize, total: usize| {
        bar.set_length(total as u64);
        bar.set_position(done as u64);
    };
    let baked = bake(&reader.source, &options, &progress)?;
    bar.set_prefix("writing");
    bar.reset();
    let (directory, bytes) = write_whole(output, |file| {
        baked.write(file, &progress).map_err(|it| cannot_write(output, it))
    })?;
    bar.finish_and_clear();
    report(&directory, output, bytes, args.json);
    Ok(())
}

fn gather(args: &Args, terrain: Option<&Terrain>) -> Result<Reader> {
    let mut reader = Reader::default();
    reader.confine = args.confine;
    args.sources.iter().try_for_each(|path| reader.add(path, terrain))?;
    let Some(terrain) = terrain else { return Ok(reader) };
    for (path, count) in &args.scatter {
        let scatter = Scatter {
            count: *count,
            tries_each: 200,
            seed: args.terrain.seed(),
            slope_degrees: args.slope,
            height_m: args.height.unwrap_or([f64::MIN, f64::MAX]),
            scale: args.scale,
            grove_radius_m: args.grove_radius,
        };
        let model = reader.model(path)?;
        let found = scatter.strew(&mut reader.source, model, terrain)?;
        if found < *count {
            let cause = format!("only {found} of {count} found a place; widen --slope or --height");
            return Err(Error::file(path, cause));
        }
    }
    Ok(reader)
}

fn report(directory: &Directory, output: &Path, bytes: u64, as_json: bool) {
    let Directory { object_count, nodes, .. } = directory;
    let level = |level: u32| {
        let nodes = || nodes.iter().filter(move |node| node.level == level);
        let clusters = |node: &Node| directory.part(node.proxy).map_or(0, |it| u64::from(it.slots));
        let error_m = nodes().filter(|it| it.has_proxy()).map(|it| it.error_m).reduce(f32::max);
        let triangles = nodes().map(clusters).sum::<u64>()
            * u64::from(crate::objects::pages::CLUSTER_TRIANGLES);
        json!({"nodes": nodes().count(), "proxy_triangles": triangles, "max_error_m": error_m})
    };
    let (levels, [min, max]): (Vec<_>, _) =
        ((0..=nodes[0].level).map(level).collect(), [nodes[0].min, nodes[0].max]);
    if as_json {
        return console::print(json!({
            "output": output.to_string_lossy(), "objects": object_count, "nodes": nodes.len(),
            "levels": levels, "bounds_m": [min, max], "texture_size": directory.texture_side, "bytes": bytes,
        }));
    }
    console::print(format_args!(
        "{}: {object_count} objects in {} nodes on {} levels, in {:.1} MiB",
        output.display(),
        nodes.len(),
        levels.len(),
        bytes as f64 / f64::from(1 << 20)
    ));
}
