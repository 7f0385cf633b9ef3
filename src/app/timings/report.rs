//! report.html: one file, with no script and nothing to fetch.

use base64::prelude::{BASE64_STANDARD, Engine};

use super::chart::{COLORS, Lines};
use super::results::{Point, Results, Run};
use super::sections::{self, Section};
use super::table::{Table, as_html};
use crate::Result;

const STYLE: &str = include_str!("../../../assets/report.css");

pub fn html(results: &Results) -> Result<String> {
    let mut body = vec![element("h1", results.label.as_deref().unwrap_or("Orogen benchmark"))];
    body.extend(results.verdict.iter().map(|sentence| element("p", sentence)));
    body.extend([element("pre", &results.command), element("small", &sections::origin(results))]);
    for Section { title, note, table } in sections::all(results) {
        body.extend([element("h2", title), element("p", &note)]);
        match (title, &results.sweep) {
            (sections::SCALING, _) => body.push(selection_charts(&results.scaling, &[])?),
            (sections::SWEEP, Some(it)) => {
                body.push(selection_charts(&it.by_patches, &it.by_size)?)
            }
            _ => {}
        }
        body.extend(table.map(|table| table.html()));
    }
    for runs in results.runs.chunk_by(|a, b| a.path == b.path) {
        body.push(path(results, runs)?);
    }
    let workload = (results.workload.iter())
        .map(|(name, value)| vec![name.clone(), value.as_str().unwrap_or_default().into()]);
    body.extend([element("h2", "Workload"), Table::new("setting|value", workload).html()]);
    Ok(format!(
        "<!doctype html>\n<html lang=\"en\">\n<meta charset=\"utf-8\">\n\
         <meta name=\"viewport\" content=\"width=device-width\">\n<title>Orogen benchmark</title>\n\
         <style>\n{STYLE}</style>\n{}\n</html>\n",
        body.join("\n")
    ))
}

fn path(results: &Results, runs: &[Run]) -> Result<String> {
    let frames = |run: &Run| {
        let numbers = run.flown.waited.iter().map(|sample| sample.frame as f64);
        numbers.zip(run.each_frame_ms.iter().copied()).collect()
    };
    let series = runs.iter().map(frames).enumerate().collect();
    let chart = Lines { x_label: "frame", x_is_logarithmic: false, series }.svg()?;
    let thumbnail = results.thumbnails.iter().find(|it| it.path == runs[0].path).map(|it| {
        let png = BASE64_STANDARD.encode(&it.png);
        format!("<img alt=\"The middle of the path\" src=\"data:image/png;base64,{png}\">")
    });
    Ok([
        element("h2", &format!("Along {}", runs[0].path)),
        key(runs.iter().map(|run| run.variant).enumerate()),
        format!("<div class=\"row\">{chart}{}</div>", thumbnail.unwrap_or_default()),
        key([(2, "host"), (4, "select"), (0, "draw")].into_iter()),
        bars(runs),
    ]
    .join("\n"))
}

/// Each variant's median times, end to end.
fn bars(runs: &[Run]) -> String {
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

fn selection_charts(by_patches: &[Point], by_size: &[Point]) -> Result<String> {
    let chart = |x_label, points: &[Point], x: fn(&Point) -> u32| {
        let line = |ms: fn(&Point) -> f64| points.iter().map(|it| (x(it).into(), ms(it))).collect();
        let series = vec![
            (0, line(|it| it.gpu_ms)),
            (2, line(|it| it.cpu_ms)),
            (3, line(|it| it.cpu_threads_ms)),
        ];
        let lines = Lines { x_label, x_is_logarithmic: true, series };
        if points.is_empty() { Ok(String::new()) } else { lines.svg() }
    };
    Ok(format!(
        "{}<div class=\"row\">{}{}</div>",
        key([(0, "GPU"), (2, "one core"), (3, "all threads")].into_iter()),
        chart("patches", by_patches, |it| it.patches)?,
        chart("samples along a side", by_size, |it| it.samples)?,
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

fn element(tag: &str, text: &str) -> String {
    format!("<{tag}>{}</{tag}>", as_html(text))
}
