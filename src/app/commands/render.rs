//! `orogen render`.

use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use serde_json::Value;

use crate::app::film::Film;
use crate::app::input::InputArgs;
use crate::app::input::value::one_of;
use crate::app::stills::Stills;
use crate::app::view_args::ViewArgs;
use crate::app::{camera_path, console, frame_files, setting_out};
use crate::store::refuse_overwriting;
use crate::{Camera, Error, HeadlessDevice, Result, Terrain};

#[derive(clap::Args, Clone)]
pub struct Args {
    /// The picture to write. With --path, the frame's number is added to its name, or an .mp4 file takes all frames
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
    }
}

pub fn run(args: &Args) -> Result<()> {
    let is_film = args.path.is_some() && has_ending(&args.output, "mp4");
    if !is_film && !has_ending(&args.output, "png") {
        return Err(Error::setting(format!(
            "{}: the picture's name must end in .png, or with --path in .mp4",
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
    let flight =
        args.path.as_deref().map(|path| flight(path, args.frame_range.clone())).transpose()?;
    match &flight {
        Some(shots) => check_outputs(args, shots.iter().map(|(number, _)| *number))?,
        None => check_outputs(args, [None].into_iter())?,
    }
    let film = is_film.then(|| Film::start(&args.output, args.view.size)).transpose()?;
    let args = &mut args.clone();
    let terrain = setting_out::terrain(&mut args.view, &args.input, false)?;
    setting_out::add_sea(&mut args.view, &args.input, &terrain);
    let shots = match flight {
        Some(shots) => shots,
        None => vec![(None, args.view.camera(&terrain)?)],
    };
    let report = args.view.with_device(|context| shoot(args, context, &terrain, &shots, film))?;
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

fn flight(path: &Path, range: Option<Range<usize>>) -> Result<Vec<Shot>> {
    let cameras = camera_path::read(path)?;
    let (count, range) = (cameras.len(), range.unwrap_or(0..usize::MAX));
    if range.start >= count || (range.end > count && range.end != usize::MAX) {
        return Err(Error::file(
            path,
            format_args!("has only {count} frames; keep --frame-range within 0..{count}"),
        ));
    }
    Ok((0..).map(Some).zip(cameras).take(range.end).skip(range.start).collect())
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
        let before = std::mem::replace(&mut report, stills.counts(&args.input, shots.len())?);
        if before["mesher"] == "grid" {
            report["mesher"] = "grid".into();
        }
        for (key, _) in before.as_object().into_iter().flatten().filter(|(_, it)| **it == true) {
            report[key] = true.into();
        }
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
