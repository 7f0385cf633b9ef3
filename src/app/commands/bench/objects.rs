//! Objects with and without proxies, from fixed cameras, interleaved frame by frame.

use std::sync::Arc;

use glam::{DVec3, Vec3};

use super::args::Args;
use super::interrupt::carry_on;
use super::schedule::turns;
use super::stage;
use crate::app::console;
use crate::app::timings::results::ObjectRun;
use crate::app::timings::statistics::Percentiles;
use crate::headless::{FrameReport, Headless, HeadlessDevice, ObjectScene};
use crate::{Camera, ObjectRule, Objects, Result, Selection, Terrain};

/// In software, a frame without proxies can take seconds.
const SOFTWARE_FRAMES: u32 = 3;

/// Appends a run for each camera and variant.
pub fn run(
    args: &Args,
    context: &Arc<HeadlessDevice>,
    terrain: &Terrain,
    mut scene: ObjectScene,
    runs: &mut Vec<ObjectRun>,
) -> Result<()> {
    let cameras = cameras(args, terrain, &scene.objects)?;
    let rule = args.view.objects.rule(args.view.max_error);
    let chosen = args.view.selection.unwrap_or_default();
    let mut variants = vec![
        ("hlod", rule, Selection::Gpu),
        ("hlod-cpu", rule, if chosen == Selection::Gpu { Selection::Cpu } else { chosen }),
        ("no-hlod", ObjectRule::Originals, chosen),
    ];
    variants.retain(|&(_, rule, selection)| {
        (rule == ObjectRule::Originals || !args.view.objects.no_hlod)
            && args.view.selection.is_none_or(|chosen| chosen == selection)
    });
    // A stage for this rule has room for the others too.
    scene.settings.rule = ObjectRule::Originals;
    let mut options = stage::options(args, terrain)?;
    options.objects = Some(scene.still());
    let mut headless = crate::app::stills::stage(context, terrain, &args.view, options)?;
    let frames = args.frames.unwrap_or(if context.is_software() { SOFTWARE_FRAMES } else { 240 });
    let bar = console::progress_bar("objects", u64::from(frames) * cameras.len() as u64);
    for (view, camera) in cameras {
        headless.set_camera(camera);
        let mut timed = vec![(Vec::new(), false); variants.len()];
        for frame in 0..frames as usize {
            for index in turns(frame, variants.len()) {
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
                cpu_ms: of(|it| it.times.cpu_ms),
                gpu_select_ms: of(|it| it.times.gpu.select_ms),
                frame_ms: of(|it| it.times.frame_ms),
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
    // This makes any new pipeline, untimed.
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
    if args.view.pose.is_given() {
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
