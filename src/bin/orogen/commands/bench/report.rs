//! report.html: one file, with no script and nothing to fetch.

use base64::prelude::{BASE64_STANDARD, Engine};
use orogen::Result;

use super::chart::{COLORS, Lines};
use super::results::{Results, Run};
use super::sweep::{Point, Sweep};
use super::table::{self, Table};

const STYLE: &str = include_str!("../../../../../assets/report.css");

pub fn html(results: &Results) -> Result<String> {
    let settings = results.settings.as_object().into_iter().flatten();
    let settings = settings.map(|(key, value)| {
        vec![key.clone(), value.as_str().map_or(value.to_string(), Into::into)]
    });
    let mut body = vec![
        element("h1", "Orogen benchmark"),
        element(
            "p",
            &format!("Version {} on {}.", results.version, table::device(&results.device)),
        ),
        element("pre", &results.command),
        grid(&Table::new(&["setting", "value"], settings)),
    ];
    for runs in results.runs.chunk_by(|a, b| a.path == b.path) {
        body.push(path(results, runs)?);
    }
    for (title, text, rows) in table::extras(results) {
        body.extend([element("h2", title), element("p", &text)]);
        if let Some(sweep) = results.sweep.as_ref().filter(|_| title == table::SWEEP) {
            body.push(sweep_charts(sweep)?);
        }
        body.extend(rows.as_ref().map(grid));
    }
    Ok(format!(
        "<!doctype html>\n<html lang=\"en\">\n<meta charset=\"utf-8\">\n\
         <meta name=\"viewport\" content=\"width=device-width\">\n<title>Orogen benchmark</title>\n\
         <style>\n{STYLE}</style>\n{}\n</html>\n",
        body.join("\n")
    ))
}

fn path(results: &Results, runs: &[Run]) -> Result<String> {
    let frames =
        |run: &Run| run.reports.iter().map(|(frame, it)| (*frame as f64, it.frame_ms)).collect();
    let series = runs.iter().map(frames).enumerate().collect();
    let chart = Lines { x_label: "frame", x_is_logarithmic: false, series, mark: None }.svg()?;
    let thumbnail = results.thumbnails.iter().find(|it| it.path == runs[0].path).map(|it| {
        let png = BASE64_STANDARD.encode(&it.png);
        format!("<img alt=\"The middle of the path\" src=\"data:image/png;base64,{png}\">")
    });
    Ok([
        element("h2", &runs[0].path),
        key(runs.iter().map(|run| run.variant).enumerate()),
        format!("<div class=\"row\">{chart}{}</div>", thumbnail.unwrap_or_default()),
        grid(&table::runs(runs)),
        element("p", table::RUNS_NOTE),
        key([(2, "host"), (4, "select"), (0, "draw")].into_iter()),
        passes(runs),
    ]
    .join("\n"))
}

/// Each variant's median times, end to end.
fn passes(runs: &[Run]) -> String {
    let parts =
        |run: &Run| [(2, run.cpu_ms.p50), (4, run.gpu_select_ms.p50), (0, run.gpu_draw_ms.p50)];
    let total_ms = |run| parts(run).iter().map(|(_, ms)| ms).sum::<f64>();
    let longest_ms = runs.iter().map(total_ms).fold(1e-9, f64::max);
    let bar = |run| {
        let piece = |(color, ms): (usize, f64)| {
            let (color, percent) = (css(color), 100.0 * ms / longest_ms);
            format!("<i title=\"{ms:.3} ms\" style=\"background:{color};width:{percent:.2}%\"></i>")
        };
        format!("<div>{}</div>", parts(run).map(piece).concat())
    };
    let rows: String = runs.iter().map(|run| element("span", run.variant) + &bar(run)).collect();
    format!("<div class=\"passes\">{rows}</div>")
}

fn sweep_charts(sweep: &Sweep) -> Result<String> {
    let chart = |x_label, points: &[Point], x: fn(&Point) -> u32, mark: Option<u32>| {
        let line = |ms: fn(&Point) -> f64| points.iter().map(|it| (x(it).into(), ms(it))).collect();
        let series = vec![(0, line(|it| it.gpu_ms)), (2, line(|it| it.cpu_ms))];
        Lines { x_label, x_is_logarithmic: true, series, mark: mark.map(f64::from) }.svg()
    };
    Ok(format!(
        "{}<div class=\"row\">{}{}</div>",
        key([(0, "GPU path"), (2, "CPU path")].into_iter()),
        chart("patches", &sweep.by_patches, |it| it.patches, sweep.crossover_patches)?,
        chart("samples along a side", &sweep.by_size, |it| it.samples, None)?,
    ))
}

fn key<'a>(entries: impl Iterator<Item = (usize, &'a str)>) -> String {
    let entry =
        |(color, name)| format!("<span><i style=\"background:{}\"></i>{name}</span>", css(color));
    format!("<p class=\"key\">{}</p>", entries.map(entry).collect::<Vec<_>>().join(" "))
}

fn css(color: usize) -> String {
    let [red, green, blue] = COLORS[color % COLORS.len()];
    format!("#{red:02x}{green:02x}{blue:02x}")
}

fn grid(Table(rows): &Table) -> String {
    let row = |(index, cells): (usize, &Vec<String>)| {
        let tag = if index == 0 { "th" } else { "td" };
        format!("<tr>{}</tr>\n", cells.iter().map(|cell| element(tag, cell)).collect::<String>())
    };
    format!(
        "<div class=\"table\"><table>\n{}</table></div>",
        rows.iter().enumerate().map(row).collect::<String>()
    )
}

/// All text from outside the program passes through here, so it stays text.
fn element(tag: &str, text: &str) -> String {
    let text = text.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;");
    format!("<{tag}>{text}</{tag}>")
}
