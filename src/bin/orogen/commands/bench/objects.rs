//! Objects with and without proxies, from fixed cameras, interleaved frame by frame.

use std::sync::Arc;

use glam::{DVec3, Vec3};
use orogen::tooling::host::{Context, FrameReport, Headless, HeadlessOptions};
use orogen::{Camera, ObjectRule, Objects, Result, Selection, Terrain};
use serde::Serialize;

use super::results::Percentiles;
use super::table::Table;
use super::{Args, carry_on};
use crate::commands::render::stage;
use crate::{console, objects};

/// In software, a frame without proxies can take seconds.
const SOFTWARE_FRAMES: u32 = 3;

#[derive(Serialize)]
pub struct ObjectRun {
    pub view: &'static str,
    pub variant: &'static str,
    pub frames: usize,
    pub originals: u32,
    pub proxies: u32,
    pub object_triangles: u64,
    pub object_draw_calls: u32,
    pub limit_hit: bool,
    pub cpu_ms: Percentiles,
    pub gpu_select_ms: Percentiles,
    pub frame_ms: Percentiles,
}

/// Appends a run for each camera and variant, if `--objects` names a file.
pub fn run(
    args: &Args,
    context: &Arc<Context>,
    terrain: &Terrain,
    runs: &mut Vec<ObjectRun>,
) -> Result<()> {
    let named = args.view.objects.objects.as_ref().map(|_| objects::load(&args.view, terrain));
    let Some(mut scene) = named.transpose()?.flatten() else { return Ok(()) };
    let (cameras, rule) =
        (cameras(args, terrain, &scene.objects)?, args.view.objects.rule(args.view.max_error));
    let variants = [
        ("hlod", rule, Selection::Gpu),
        ("hlod-cpu", rule, Selection::Cpu),
        ("no-hlod", ObjectRule::Originals, Selection::Gpu),
    ];
    // A stage for this rule has room for the others too.
    scene.settings.rule = ObjectRule::Originals;
    let (objects, still) = (Some(scene.still()), HeadlessOptions::still(args.view.size));
    let mut headless = stage(
        context,
        terrain,
        &args.view,
        HeadlessOptions { samples: args.view.msaa, objects, ..still },
    )?;
    let frames =
        args.frames.unwrap_or(if context.adapter.is_software() { SOFTWARE_FRAMES } else { 240 });
    let bar = console::progress_bar("objects", u64::from(frames) * cameras.len() as u64);
    for (view, camera) in cameras {
        headless.set_camera(camera);
        let mut timed = variants.map(|_| (Vec::new(), false));
        for frame in 0..frames as usize {
            for index in (0..variants.len()).map(|turn| (turn + frame) % variants.len()) {
                let (_, rule, selection) = variants[index];
                let (report, limit_hit) = time(&mut headless, rule, selection)?;
                timed[index].0.push(report);
                timed[index].1 |= limit_hit;
            }
            bar.inc(1);
        }
        runs.extend(variants.iter().zip(timed).map(|(&(variant, ..), (reports, limit_hit))| {
            let of = |time: fn(&FrameReport) -> f64| Percentiles::of(reports.iter().map(time));
            let counts = reports[0].objects;
            ObjectRun {
                view,
                variant,
                frames: reports.len(),
                originals: counts.originals,
                proxies: counts.proxies,
                object_triangles: counts.triangles,
                object_draw_calls: counts.draw_calls,
                limit_hit,
                cpu_ms: of(|it| it.cpu_ms),
                gpu_select_ms: of(|it| it.gpu.select_ms),
                frame_ms: of(|it| it.frame_ms),
            }
        }));
    }
    Ok(())
}

/// One settled frame, and whether a limit held it back.
fn time(
    headless: &mut Headless,
    rule: ObjectRule,
    selection: Selection,
) -> Result<(FrameReport, bool)> {
    carry_on()?;
    let mut settings = *headless.view.settings();
    (settings.selection, settings.reuse_selection) = (selection, false);
    headless.view.set_settings(settings)?;
    if let Some((_, own)) = &mut headless.objects {
        let mut settings = *own.settings();
        settings.rule = rule;
        own.set_settings(settings)?;
    }
    headless.settle()?;
    // This makes any new pipeline and lights any new tile, untimed.
    headless.select()?;
    let report = headless.draw(0.0)?;
    let is_starved = headless.objects.iter().any(|(renderer, _)| renderer.stats().budget_limit_hit);
    Ok((report, is_starved || report.objects.limit_hit))
}

/// The camera of the flags if there is one; else all objects from above, and the fullest node
/// from nearby.
fn cameras(
    args: &Args,
    terrain: &Terrain,
    objects: &Objects,
) -> Result<Vec<(&'static str, Camera)>> {
    if args.view.eye.or(args.view.look_at).is_some() {
        return Ok(vec![("given", args.view.camera(terrain)?)]);
    }
    let look =
        |eye: DVec3, target: DVec3| Camera::look_at(eye.into(), target.into(), args.view.fov);
    let ([min, max], [width, height]) =
        (objects.bounds_m().map(DVec3::from), args.view.size.map(f64::from));
    let half_m = ((max.x - min.x) * height / width).max(max.z - min.z) / 2.0;
    let top = min.midpoint(max).with_y(max.y);
    let whole =
        look(top + DVec3::Y * (1.0 + half_m / (args.view.fov.to_radians() / 2.0).tan()), top)?;

    let directory = objects.directory();
    let fullest =
        directory.nodes.iter().max_by_key(|it| directory.part(it.originals).map(|it| it.count));
    let middle = fullest.map_or(top, |it| Vec3::from(it.min).midpoint(it.max.into()).into());
    Ok(vec![("whole", whole), ("near", look(middle + DVec3::new(0.0, 300.0, 900.0), middle)?)])
}

/// A title, a note and a table, if there are any runs.
pub fn section(runs: &[ObjectRun]) -> Option<(&'static str, String, Option<Table>)> {
    let header = [
        "view",
        "variant",
        "originals",
        "proxies",
        "triangles",
        "draws",
        "cpu ms",
        "select ms",
        "frame ms",
    ];
    let row = |run: &ObjectRun| {
        let counts = [
            run.originals.into(),
            run.proxies.into(),
            run.object_triangles,
            run.object_draw_calls.into(),
        ];
        let times =
            [run.cpu_ms, run.gpu_select_ms, run.frame_ms].map(|ms| format!("{:.2}", ms.p50));
        let variant = format!("{}{}", run.variant, if run.limit_hit { " (capped)" } else { "" });
        [&[run.view.to_owned(), variant][..], &counts.map(|count| count.to_string()), &times]
            .concat()
    };
    let note = "Counts are the objects' own; times are medians of whole frames, with the terrain.";
    (!runs.is_empty())
        .then(|| ("Objects", note.to_owned(), Some(Table::new(&header, runs.iter().map(row)))))
}
