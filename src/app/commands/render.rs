//! `orogen render`.

use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use serde_json::Value;

use crate::app::camera_path::CameraPath;
use crate::app::film::Film;
use crate::app::input::InputArgs;
use crate::app::input::value::{one_of, within};
use crate::app::maps::ortho::Map;
use crate::app::stills::{self, Stills};
use crate::app::view_args::{ViewArgs, image_size};
use crate::app::{camera_path, console, frame_files, setting_out};
use crate::store::refuse_overwriting;
use crate::{Camera, Error, HeadlessDevice, Result, Terrain};

/// A map's size until one is given.
const BY_SAMPLES: (&str, [u32; 2]) = ("samples", [0; 2]);

#[derive(clap::Args, Clone)]
#[command(mut_arg("size", |it| it.default_value_if("ortho", "true", BY_SAMPLES.0).value_parser(size)))]
pub struct Args {
    /// The picture to write. With --path, the frame's number is added to its name, or an .mp4 file takes all frames. With --ortho, it may be a .tif file
    #[arg(short, long, value_name = "F.png")]
    output: PathBuf,
    /// What lies around the terrain in a PNG
    #[arg(long = "background", value_name = "KIND", default_value = "sky", value_parser = one_of(&[("sky", false), ("transparent", true)]), action = clap::ArgAction::Set, ignore_case = true)]
    pub is_transparent: bool,
    /// Also write each pixel's distance along the view axis
    #[arg(long, value_name = "F.pfm")]
    depth: Option<PathBuf>,
    /// Also write the frame's terrain triangles
    #[arg(long, value_name = "F.ply")]
    mesh: Option<PathBuf>,
    /// Print the frame's counts as one JSON object
    #[arg(long)]
    json: bool,
    /// Render a camera path, of frames or of keyframes
    #[arg(long, value_name = "F.json")]
    path: Option<PathBuf>,
    /// The frames of the path from A up to but not including B, or A..=B [default: all]
    #[arg(long, value_name = "A..B", requires = "path", value_parser = frame_range)]
    frame_range: Option<Range<usize>>,
    /// Draw a map from straight above, by default one pixel a sample. A .tif file is a GeoTIFF in the terrain's system
    #[arg(long, conflicts_with_all = ["path", "depth", "mesh", "eye", "look_at", "at", "altitude", "above_ground", "heading", "pitch", "toward", "toward_altitude", "toward_above_ground"])]
    ortho: bool,
    /// The metres that a map's pixel spans
    #[arg(long, value_name = "M", conflicts_with = "size", value_parser = within(1e-6, 1e9), allow_hyphen_values = true)]
    resolution: Option<f64>,
    #[command(flatten)]
    pub input: InputArgs,
    #[command(flatten)]
    pub view: ViewArgs,
}

impl Args {
    /// Whether it names any file but `output`.
    pub fn has_files(&self, output: &str) -> bool {
        self.output.as_os_str() != output
            || self.depth.is_some()
            || self.mesh.is_some()
            || self.path.is_some()
            || self.ortho
            || self.resolution.is_some()
            || self.view.size == BY_SAMPLES.1
    }
}

pub fn run(args: &Args) -> Result<()> {
    let report = if args.ortho { map(args.clone())? } else { pictures(args)? };
    let capacity = if report["mesher"] == "grid" { "--max-patches" } else { "--max-triangles" };
    for (limit, remedy) in [("patch", capacity), ("budget", "--memory-budget")] {
        if report[format!("{limit}_limit_hit")] == true {
            console::note(format_args!(
                "warning: the terrain is coarser than asked for; raise {remedy}"
            ));
        }
    }
    if args.json {
        console::print(report);
    }
    Ok(())
}

fn map(mut args: Args) -> Result<Value> {
    let is_png = has_ending(&args.output, "png");
    if !(is_png || has_ending(&args.output, "tif") || has_ending(&args.output, "tiff")) {
        return Err(Error::setting(format!(
            "{}: a map's name must end in .tif or .png",
            args.output.display()
        )));
    }
    check_outputs(&args, [None].into_iter())?;
    let Args { output, resolution, input, view, .. } = &mut args;
    view.earth.curvature = view.earth.curvature.or(view.earth.time.and(Some(true)));
    view.nature.get_or_insert(false);
    let terrain = setting_out::terrain(view, input, false)?;
    setting_out::add_sea(view, input, &terrain);
    let size_px = Some(view.size).filter(|it| *it != BY_SAMPLES.1);
    Map { output, is_png, size_px, pixel_m: *resolution }.write(&terrain, input, view)
}

fn pictures(args: &Args) -> Result<Value> {
    if args.resolution.is_some() || args.view.size == BY_SAMPLES.1 {
        return Err(Error::setting("only a map has a resolution; add --ortho, or give --size WxH"));
    }
    let is_film = args.path.is_some() && has_ending(&args.output, "mp4");
    if !is_film && !has_ending(&args.output, "png") {
        return Err(Error::setting(format!(
            "{}: the picture's name must end in .png, with --path in .mp4, or with --ortho in .tif",
            args.output.display()
        )));
    }
    if is_film && args.is_transparent {
        return Err(Error::setting(
            "an .mp4 file has no transparent background; write .png frames",
        ));
    }
    for (path, format) in [(&args.depth, "pfm"), (&args.mesh, "ply")] {
        let ending = path.as_deref().and_then(Path::extension);
        if let Some(ending) = ending.filter(|it| !it.eq_ignore_ascii_case(format)) {
            console::warn_once(&format!(
                "the .{} file will hold .{format} data.",
                ending.display()
            ));
        }
    }
    let flight = args.path.as_deref().map(camera_path::read).transpose()?;
    let frames = flight.as_ref().map(|it| frames(it, args.frame_range.clone())).transpose()?;
    match frames.clone() {
        Some(frames) => check_outputs(args, frames.map(Some))?,
        None => check_outputs(args, [None].into_iter())?,
    }
    let film = is_film.then(|| Film::start(&args.output, args.view.size)).transpose()?;
    let args = &mut args.clone();
    if let Some(pose) = flight.as_ref().and_then(CameraPath::first_place) {
        // It decides the curvature and the sun's place, whichever frames are drawn.
        args.view.pose = pose;
    }
    let plain = setting_out::plain(&args.view, &args.input)?;
    flight.iter().try_for_each(|it| it.check_first_place(&plain))?;
    let terrain = setting_out::dressed(&plain, &mut args.view, &args.input, false)?;
    setting_out::add_sea(&mut args.view, &args.input, &terrain);
    let ViewArgs { site, earth, .. } = &args.view;
    if site.goes_round(&terrain) && site.curved.is_none() && earth.curvature.is_none() {
        console::note("note: the terrain is drawn flat; --curvature on makes it a globe.");
    }
    let shots: Vec<_> = match flight.zip(frames) {
        Some((path, frames)) => {
            let cameras = path.cameras(frames.clone(), &terrain, &args.view.site)?;
            frames.map(Some).zip(cameras).collect()
        }
        None => vec![(None, args.view.camera(&terrain)?)],
    };
    args.view.with_device(|context| shoot(args, context, &terrain, &shots, film))
}

/// No output may replace an input, or another output.
fn check_outputs(args: &Args, numbers: impl Iterator<Item = Option<usize>>) -> Result<()> {
    let inputs =
        [args.input.files(), args.view.files(), Vec::from_iter(args.path.clone())].concat();
    let outputs = [&args.output].into_iter().chain(&args.depth).chain(&args.mesh);
    let real = |path: &PathBuf| {
        let path = std::path::absolute(path).ok()?;
        Some(path.parent()?.canonicalize().ok()?.join(path.file_name()?))
    };
    let real: Vec<_> = outputs.clone().filter_map(real).collect();
    if (1..real.len()).any(|count| real[..count].contains(&real[count])) {
        return Err(Error::setting("-o, --depth and --mesh must name different files"));
    }
    let mut files = numbers.flat_map(|number| {
        outputs.clone().map(move |it| numbered(it, number.filter(|_| !has_ending(it, "mp4"))))
    });
    files.try_for_each(|file| refuse_overwriting(&file, &inputs))
}

/// A camera, and its frame's number if it is one of a path.
type Shot = (Option<usize>, Camera);

fn frames(path: &CameraPath, range: Option<Range<usize>>) -> Result<Range<usize>> {
    let (count, range) = (path.len(), range.unwrap_or(0..usize::MAX));
    if range.start >= count || (range.end > count && range.end != usize::MAX) {
        return Err(Error::file(
            &path.file,
            format_args!("has only {count} frames; keep --frame-range within 0..{count}"),
        ));
    }
    Ok(range.start..range.end.min(count))
}

/// Writes every shot's files, and returns the last one's counts with any limit that any one hit.
fn shoot(
    args: &Args,
    context: &Arc<HeadlessDevice>,
    terrain: &Terrain,
    shots: &[Shot],
    mut film: Option<Film>,
) -> Result<Value> {
    let mut stills = Stills::new(context, terrain, &args.view)?;
    let (mut report, bar) = (Value::Null, console::progress_bar("rendering", shots.len() as u64));
    let buried = shots.iter().find_map(|(_, camera)| setting_out::buried(terrain, camera.eye()));
    buried.inspect(|it| console::warn_once(&format!("{it}.")));
    for &(number, camera) in shots {
        let seconds = number.unwrap_or(0) as f64 / camera_path::FRAMES_PER_SECOND;
        let pixels = stills.take(&args.view, camera, seconds, args.is_transparent)?;
        stills::add_counts(&mut report, stills.counts(&args.input, &args.view, shots.len())?);
        let (output, size_px) = (numbered(&args.output, number), args.view.size);
        match &mut film {
            Some(film) => film.add(&pixels)?,
            None => frame_files::write_png(&output, size_px, &pixels, args.is_transparent)?,
        }
        if let Some(path) = &args.mesh {
            frame_files::write_ply(&numbered(path, number), &stills.last()?.read_mesh()?)?;
        }
        if let Some(path) = &args.depth {
            frame_files::write_pfm(
                &numbered(path, number),
                size_px,
                &stills.depths_m(&args.view, false)?,
            )?;
        }
        bar.inc(1);
    }
    film.map_or(Ok(()), Film::finish).map(|()| report)
}

fn has_ending(path: &Path, ending: &str) -> bool {
    path.extension().is_some_and(|it| it.eq_ignore_ascii_case(ending))
}

/// `film.png` becomes `film-00012.png`.
fn numbered(path: &Path, number: Option<usize>) -> PathBuf {
    let Some(number) = number else { return path.to_owned() };
    let mut name = path.file_stem().unwrap_or_default().to_owned();
    name.push(format!("-{number:05}."));
    name.push(path.extension().unwrap_or_default());
    path.with_file_name(name)
}

fn size(text: &str) -> Result<[u32; 2], String> {
    if text == BY_SAMPLES.0 { Ok(BY_SAMPLES.1) } else { image_size(text) }
}

fn frame_range(text: &str) -> Result<Range<usize>, String> {
    let parse = || {
        let (start, end) = text.split_once("..")?;
        let end = match end.strip_prefix('=') {
            Some(last) => last.parse::<usize>().ok()?.checked_add(1)?,
            None if end.is_empty() => usize::MAX,
            None => end.parse().ok()?,
        };
        Some(if start.is_empty() { 0 } else { start.parse().ok()? }..end)
    };
    parse()
        .filter(|range| !range.is_empty())
        .ok_or_else(|| "give A..B with A below B, as in 0..100".into())
}
