//! The results as titled tables, which the terminal, the report and the Markdown all show.

use super::comparison::ALL_PATHS;
use super::results::{
    Change, Comparison, Figure, ObjectRun, Point, Results, Run, RunChange, Streaming, Sweep,
};
use super::statistics::{Ratio, rounded};
use super::table::{Table, as_markdown};
use super::verdict;
use crate::headless::PASSES;

pub const SWEEP: &str = "Selection sweep";
pub const SCALING: &str = "Selection alone";

pub struct Section {
    pub title: &'static str,
    pub note: String,
    pub table: Option<Table>,
}

impl Section {
    fn new(title: &'static str, note: &str, table: Table) -> Self {
        Self { title, note: note.into(), table: Some(table) }
    }
}

/// The device, the computer and the build, in one line.
pub fn origin(Results { version, label, device, machine, build, .. }: &Results) -> String {
    let label = label.iter().map(|label| format!("{label}: ")).collect::<String>();
    let commit = build.commit.iter().map(|commit| format!(" ({commit})")).collect::<String>();
    let mode = device.present_mode.iter().map(|it| format!(", presenting in {it} mode"));
    format!(
        "{label}Orogen {version}{commit} on {} ({}){}; {} threads of {}; {}.",
        device.name,
        device.driver,
        mode.collect::<String>(),
        machine.threads,
        machine.cpu,
        machine.os,
    )
}

pub fn all(results: &Results) -> Vec<Section> {
    let Results { runs, scaling, streaming, objects, sweep, change, .. } = results;
    let sections = [
        (!results.comparisons.is_empty()).then(|| ratios(results)),
        (!runs.is_empty()).then(|| frames(runs)),
        (!runs.is_empty()).then(|| passes(runs)),
        runs.iter().any(|run| run.edit_ms.is_some()).then(|| edits(runs)),
        (!scaling.is_empty()).then(|| selection(SCALING, scaling.iter().map(|it| ("patches", it)))),
        streaming.as_ref().map(streaming_flight),
        (!objects.is_empty()).then(|| object_runs(objects)),
        sweep.as_ref().map(|Sweep { by_patches, by_size, .. }| {
            let by_patches = by_patches.iter().map(|it| ("patches", it));
            selection(SWEEP, by_patches.chain(by_size.iter().map(|it| ("size", it))))
        }),
        change.as_ref().map(since_earlier),
    ];
    sections.into_iter().flatten().collect()
}

/// The tables scroll the verdict out of a terminal, so it stands at both ends.
pub fn text(results: &Results) -> String {
    let mut parts = vec![results.verdict.join("\n"), origin(results)];
    for Section { title, note, table } in all(results) {
        parts.push(format!("{title}. {note}"));
        parts.extend(table.map(|table| table.text()));
    }
    parts.extend(
        [verdict::on_device(results), verdict::on_selection(results)].map(|it| it.join("\n")),
    );
    parts.retain(|part| !part.is_empty());
    parts.join("\n\n")
}

/// The sections with these titles.
pub fn markdown(results: &Results, titles: &[&str]) -> String {
    let sections = all(results).into_iter().filter(|section| titles.contains(&section.title));
    let parts = sections.flat_map(|Section { title, note, table }| {
        [format!("**{title}.** {}", as_markdown(&note))]
            .into_iter()
            .chain(table.map(|it| it.markdown()))
    });
    parts.collect::<Vec<_>>().join("\n\n")
}

pub fn origin_as_markdown(results: &Results) -> String {
    as_markdown(&origin(results))
}

fn ratio_cell(ratio: Ratio) -> String {
    let tie = match ratio {
        _ if ratio.is_undecided() => "unsure ",
        _ if ratio.is_tie() => "tie ",
        _ => "",
    };
    format!("{tie}{} ({})", rounded(ratio.ratio), ratio.interval())
}

fn ratios(results: &Results) -> Section {
    let lists =
        [&results.overall_comparisons, &results.comparisons, &results.sustained_comparisons];
    let all = || lists.into_iter().flatten();
    let row = |first: &Comparison| {
        let is_beside =
            |it: &&Comparison| (it.a, it.b, &it.path) == (first.a, first.b, &first.path);
        let cell = |figure| {
            let found = all().filter(is_beside).find(|it| it.figure == figure);
            found.map(|it| ratio_cell(it.ratio)).unwrap_or_default()
        };
        let pair = match first.path == ALL_PATHS {
            true => [format!("{} over {}", first.b, first.a), first.differs.into()],
            false => Default::default(),
        };
        let times = [Figure::FrameMs, Figure::SustainedMs, Figure::CpuMs].map(cell);
        [&pair[..], &[first.path.clone(), rounded(first.ratio.ratio)], &times].concat()
    };
    let heads = |list: &'_ [Comparison]| -> Vec<usize> {
        (0..list.len()).filter(|&index| list[index].figure == Figure::Triangles).collect()
    };
    let rows = heads(lists[0]).into_iter().map(|index| &lists[0][index]).flat_map(|overall| {
        let paths = heads(lists[1]).into_iter().map(|index| &lists[1][index]);
        let paths: Vec<_> = paths.filter(|it| (it.a, it.b) == (overall.a, overall.b)).collect();
        let shown = if paths.len() > 1 { paths } else { Vec::new() };
        std::iter::once(overall).chain(shown).map(row)
    });
    Section::new(
        "Ratios",
        "The first variant's triangles or time over the second's, with 95% intervals.",
        Table::new("pair|what differs|path||triangles|frame time|sustained|host time", rows),
    )
}

fn names(run: &Run) -> [String; 2] {
    let capped = if run.patch_limit_hit || run.budget_limit_hit { " (capped)" } else { "" };
    [run.path.clone(), format!("{}{capped}", run.variant)]
}

fn frames(runs: &[Run]) -> Section {
    let row = |run: &Run| {
        let counts = [run.patches, run.triangles, run.draw_calls].map(|it| format!("{it:.0}"));
        let errors = run.error.map(|it| [it.worst_px, it.p99_px].map(|px| format!("{px:.2}")));
        let times = [run.frame_ms.p50, run.frame_ms.p95, run.frame_ms.p99, run.fps].map(rounded);
        [&names(run)[..], &counts, &errors.unwrap_or_default(), &times].concat()
    };
    Section::new(
        "Frames",
        "Counts are means. Frame times are latencies; fps is sustained, with frames in flight.",
        Table::new(
            "path|variant||patches|triangles|draws|worst px|p99 px|frame ms|p95|p99|fps",
            runs.iter().map(row),
        ),
    )
}

fn passes(runs: &[Run]) -> Section {
    let is_used = |pass: &&str| runs.iter().any(|run| run.passes_ms[pass].p50 > 0.0);
    let passes: Vec<_> = PASSES.into_iter().filter(is_used).collect();
    let row = |run: &Run| {
        let device_ms = passes.iter().map(|pass| run.passes_ms[pass].p50);
        let all_ms = [run.cpu_ms.p50, run.submit_ms.p50].into_iter().chain(device_ms);
        names(run).into_iter().chain(all_ms.map(|ms| format!("{ms:.3}"))).collect()
    };
    Section::new(
        "Passes",
        "Median milliseconds: the host's recording and submission, then the device's passes.",
        Table::new(
            &format!("path|variant||host|submit|{}", passes.join("|")),
            runs.iter().map(row),
        ),
    )
}

fn edits(runs: &[Run]) -> Section {
    let row = |run: &Run| {
        let (edit, frame_ms) = (run.edit_ms.as_ref()?, run.frame_ms.p50);
        let figures = [edit.p50, edit.p99, frame_ms, edit.p50 / frame_ms];
        Some(names(run).into_iter().chain(figures.map(|it| format!("{it:.3}"))).collect())
    };
    Section::new(
        "Edits",
        "Milliseconds from a dab of 64 x 64 samples until the frame that shows it is recorded.",
        Table::new("path|variant||median|99%|frame|share of a frame", runs.iter().filter_map(row)),
    )
}

fn streaming_flight(flight: &Streaming) -> Section {
    let Streaming {
        frames, seconds, first_frame_ms, frame_ms, jump_settle_ms, jump_frames, ..
    } = flight;
    let note = format!(
        "First frame after {first_frame_ms:.0} ms; {frames} frames in {seconds:.1} s, of {:.2} ms \
         (p95 {:.2}, p99 {:.2}); {:.1} MiB loaded; settled {jump_settle_ms:.0} ms ({jump_frames} \
         frames) after a jump{}.",
        frame_ms.p50,
        frame_ms.p95,
        frame_ms.p99,
        flight.bytes_loaded as f64 / f64::from(1 << 20),
        if flight.budget_limit_hit { ", within a budget that was too small" } else { "" },
    );
    Section { title: "Streaming flight", note, table: None }
}

fn selection<'a>(
    title: &'static str,
    points: impl Iterator<Item = (&'a str, &'a Point)>,
) -> Section {
    let row = |(name, it): (&str, &Point)| {
        let case =
            [name.into(), it.samples.to_string(), rounded(it.max_error_px), it.patches.to_string()];
        let times = [it.gpu_ms, it.gpu_host_ms, it.cpu_ms, it.cpu_threads_ms].map(rounded);
        [&case[..], &times, &[it.cpu_over_gpu, it.cpu_threads_over_gpu].map(ratio_cell)].concat()
    };
    let header =
        "by||samples|bound px|patches|gpu|of it host|cpu|threads|cpu over gpu|threads over gpu";
    let note = "Median milliseconds of the host plus the device, with nothing drawn.";
    Section::new(title, note, Table::new(header, points.map(row)))
}

fn object_runs(runs: &[ObjectRun]) -> Section {
    let row = |run: &ObjectRun| {
        let variant = format!("{}{}", run.variant, if run.limit_hit { " (capped)" } else { "" });
        let counts: [u64; 4] = [
            run.originals.into(),
            run.proxies.into(),
            run.object_triangles,
            run.object_draw_calls.into(),
        ];
        let times = [run.cpu_ms, run.gpu_select_ms, run.frame_ms].map(|ms| rounded(ms.p50));
        [&[run.view.into(), variant][..], &counts.map(|count| count.to_string()), &times].concat()
    };
    Section::new(
        "Objects",
        "Only these frames have objects. Counts are the objects' own; times are medians of whole \
         frames, with the terrain.",
        Table::new(
            "view|variant||originals|proxies|triangles|draws|cpu ms|select ms|frame ms",
            runs.iter().map(row),
        ),
    )
}

fn since_earlier(Change { caveats, runs, .. }: &Change) -> Section {
    let row = |run: &RunChange| {
        let [low, _, high] = run.frame_time.map(rounded);
        let figures = [rounded(run.triangles), ratio_cell(run.frame_ms), low, high];
        [&[run.path.clone(), run.variant.into()][..], &figures].concat()
    };
    let note = format!(
        "New over old, frame by frame; below 1 is better. The two did not take turns, so the \
         interval leaves out how the machine drifted. {}",
        caveats.join(" ")
    );
    let table = Table::new("path|variant||triangles|frame time|p10|p90", runs.iter().map(row));
    Section::new("Comparison", note.trim_end(), table)
}
