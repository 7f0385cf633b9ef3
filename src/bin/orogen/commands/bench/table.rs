//! The results as tables of text.

use super::results::{Device, Results, Run, Streaming};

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

pub fn streaming(flight: &Streaming) -> String {
    let Streaming { first_frame_ms, frame_ms, jump_settle_ms, jump_frames, .. } = flight;
    format!(
        "Streaming flight: first frame after {first_frame_ms:.0} ms; frames {:.2} ms (p95 {:.2}, p99 {:.2}); \
         {:.1} MiB loaded; settled {jump_settle_ms:.0} ms ({jump_frames} frames) after a jump{}.",
        frame_ms.p50,
        frame_ms.p95,
        frame_ms.p99,
        flight.bytes_loaded as f64 / f64::from(1 << 20),
        if flight.budget_limit_hit { ", within a budget that was too small" } else { "" },
    )
}

pub fn summary(results: &Results) -> String {
    let mut parts = vec![device(&results.device)];
    if !results.runs.is_empty() {
        parts.push(format!(
            "{}\nCounts are means; times are medians unless marked.",
            runs(&results.runs).text()
        ));
    }
    parts.extend(results.streaming.as_ref().map(streaming));
    parts.join("\n\n")
}
