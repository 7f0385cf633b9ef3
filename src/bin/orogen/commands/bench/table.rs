//! The results as tables of text.

use super::compare::{Comparison, Ratios};
use super::results::{Device, Results, Run, Streaming};
use super::sweep::{Point, Sweep};

pub const RUNS_NOTE: &str = "Counts are means; times are medians unless marked.";
pub const SWEEP: &str = "Selection sweep";

/// Rows of cells under a header. The first two columns are names, and the others numbers.
pub struct Table(pub Vec<Vec<String>>);

impl Table {
    pub fn new(header: &[&str], rows: impl Iterator<Item = Vec<String>>) -> Self {
        Self(
            std::iter::once(header.iter().map(|&cell| cell.to_owned()).collect())
                .chain(rows)
                .collect(),
        )
    }

    pub fn text(&self) -> String {
        let width =
            |column: usize| self.0.iter().map(|row| row[column].chars().count()).max().unwrap_or(0);
        let line = |row: &Vec<String>| {
            let cells =
                row.iter().enumerate().map(|(column, cell)| match (column, width(column)) {
                    (0 | 1, width) => format!("{cell:<width$}"),
                    (_, width) => format!("{cell:>width$}"),
                });
            cells.collect::<Vec<_>>().join("  ")
        };
        self.0.iter().map(line).collect::<Vec<_>>().join("\n")
    }
}

pub fn runs(runs: &[Run]) -> Table {
    let header = [
        "path",
        "variant",
        "patches",
        "triangles",
        "draws",
        "error px",
        "cpu ms",
        "select ms",
        "draw ms",
        "frame ms",
        "p95",
        "p99",
    ];
    let row = |run: &Run| {
        let capped = if run.patch_limit_hit || run.budget_limit_hit { " (capped)" } else { "" };
        let mut cells = vec![run.path.clone(), format!("{}{capped}", run.variant)];
        cells.extend(
            [run.patches, run.triangles, run.draw_calls].map(|count| format!("{count:.0}")),
        );
        cells.push(format!("{:.2}", run.measured_error_px));
        cells.extend([run.cpu_ms.p50, run.gpu_select_ms.p50].map(|ms| format!("{ms:.3}")));
        cells.extend(
            [run.gpu_draw_ms.p50, run.frame_ms.p50, run.frame_ms.p95, run.frame_ms.p99]
                .map(|ms| format!("{ms:.2}")),
        );
        cells
    };
    Table::new(&header, runs.iter().map(row))
}

pub fn device(Device { name, software, driver }: &Device) -> String {
    let caveat =
        if *software { "; a software rasteriser, whose times say little about a GPU" } else { "" };
    format!("{name} ({driver}){caveat}")
}

fn streaming(flight: &Streaming) -> String {
    let Streaming { first_frame_ms, frame_ms, jump_settle_ms, jump_frames, .. } = flight;
    format!(
        "First frame after {first_frame_ms:.0} ms; frames {:.2} ms (p95 {:.2}, p99 {:.2}); \
         {:.1} MiB loaded; settled {jump_settle_ms:.0} ms ({jump_frames} frames) after a jump{}.",
        frame_ms.p50,
        frame_ms.p95,
        frame_ms.p99,
        flight.bytes_loaded as f64 / f64::from(1 << 20),
        if flight.budget_limit_hit { ", within a budget that was too small" } else { "" },
    )
}

/// A title, a paragraph and perhaps a table.
type Section = (&'static str, String, Option<Table>);

fn sweep(Sweep { by_patches, by_size, crossover_patches }: &Sweep) -> Section {
    let header = ["sweep", "samples", "error px", "patches", "gpu ms", "of it host", "cpu ms"];
    let row = |name: &str, it: &Point| {
        let counts = [
            name.into(),
            it.samples.to_string(),
            format!("{:.3}", it.max_error_px),
            it.patches.to_string(),
        ];
        counts
            .into_iter()
            .chain([it.gpu_ms, it.gpu_host_ms, it.cpu_ms].map(|ms| format!("{ms:.3}")))
            .collect()
    };
    let rows = by_patches
        .iter()
        .map(|it| row("patches", it))
        .chain(by_size.iter().map(|it| row("size", it)));
    let verdict = crossover_patches.map_or_else(
        || "No crossover: the CPU path is the quicker at the largest count.".into(),
        |patches| format!("Crossover: the GPU path is the quicker from {patches} patches up."),
    );
    (
        SWEEP,
        format!("{verdict} Times are medians of the host's plus the device's."),
        Some(Table::new(&header, rows)),
    )
}

fn comparison(Comparison { caveats, runs }: &Comparison) -> Section {
    let row = |Ratios { variant, path, triangles, frame_time: [low, middle, high] }: &Ratios| {
        let ratios = [triangles, middle, low, high].map(|ratio| format!("{ratio:.2}"));
        [path.clone(), (*variant).into()].into_iter().chain(ratios).collect()
    };
    let header = ["path", "variant", "triangles", "frame time", "p10", "p90"];
    let text = format!("New over old, frame by frame; below 1 is better. {}", caveats.join(" "));
    ("Comparison", text, Some(Table::new(&header, runs.iter().map(row))))
}

/// What was measured besides the runs.
pub fn extras(results: &Results) -> impl Iterator<Item = Section> {
    let flight = results.streaming.as_ref().map(|it| ("Streaming flight", streaming(it), None));
    let objects = super::objects::section(&results.objects);
    [
        flight,
        objects,
        results.sweep.as_ref().map(sweep),
        results.comparison.as_ref().map(comparison),
    ]
    .into_iter()
    .flatten()
}

pub fn summary(results: &Results) -> String {
    let mut parts = vec![device(&results.device)];
    if !results.runs.is_empty() {
        parts.push(format!("{}\n{RUNS_NOTE}", runs(&results.runs).text()));
    }
    for (title, text, rows) in extras(results) {
        parts.push(format!("{title}. {text}"));
        parts.extend(rows.map(|rows| rows.text()));
    }
    parts.join("\n\n")
}
