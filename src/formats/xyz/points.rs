//! The points of an XYZ file, one to a line, as programs and spreadsheets write them.

use std::io::{BufRead, BufReader, Read};

use crate::formats::fault::{Decoded, Fault};
use crate::formats::text;

const MAX_LINE_BYTES: usize = 4096;
/// The first point is looked for in this many lines.
const MAX_TITLE_LINES: usize = 50;
/// How a word in the names of the columns for x, y and z starts, the surest first.
const NAMES: [&[&str]; 3] = [
    &["x", "lon", "east", "rechts", "e"],
    &["y", "lat", "north", "hoch", "n"],
    &["z", "alt", "elev", "height", "h"],
];

#[derive(Clone, Copy)]
struct Dialect {
    /// `None` is any run of spaces.
    delimiter: Option<char>,
    columns: [usize; 3],
}

fn fields(line: &str, delimiter: Option<char>) -> impl Iterator<Item = &str> {
    let split = line.split(move |c: char| delimiter.map_or(c.is_whitespace(), |it| c == it));
    let fields = split.map(|field| field.trim().trim_matches('"'));
    fields.filter(move |field| delimiter.is_some() || !field.is_empty())
}

impl Dialect {
    /// The one under which `line` is a point, with the columns that `header` names if it does.
    fn of(line: &str, header: &str) -> Option<Self> {
        let header = header.to_lowercase();
        let dialects = [Some(';'), Some('\t'), None, Some(','), Some('|')].map(|delimiter| {
            let names = || fields(header.trim_start_matches(['#', '/', ' ']), delimiter);
            let column = |starts: &[&str]| {
                starts.iter().find_map(|start| {
                    let fits = |word: &str| {
                        if start.len() == 1 { word == *start } else { word.starts_with(start) }
                    };
                    names().position(|name| name.split(|c: char| !c.is_alphabetic()).any(fits))
                })
            };
            let columns = match NAMES.map(column) {
                _ if names().count() != fields(line, delimiter).count() => [0, 1, 2],
                [Some(x), Some(y), z] => {
                    [x, y, z.or((x.max(y) + 1..names().count()).next()).unwrap_or(0)]
                }
                _ => [0, 1, 2],
            };
            Self { delimiter, columns }
        });
        // "1, 2, 3" is not three numbers that end in a decimal comma.
        let is_split_well = |it: &Self| it.delimiter.is_some() || !line.contains(", ");
        dialects.into_iter().filter(is_split_well).find(|dialect| dialect.point(line).is_some())
    }

    fn point(self, line: &str) -> Option<[f64; 3]> {
        let mut point = [None; 3];
        for (column, field) in fields(line, self.delimiter).enumerate() {
            if let Some(axis) = self.columns.iter().position(|&it| it == column) {
                let is_void = || {
                    axis == 2
                        && ["", "*", "na", "null"].iter().any(|it| field.eq_ignore_ascii_case(it))
                };
                let with_comma = || field.replace('−', "-").replacen(',', ".", 1).parse().ok();
                point[axis] = field
                    .parse()
                    .ok()
                    .or_else(with_comma)
                    .or_else(|| is_void().then_some(f64::NAN));
            }
        }
        Some([point[0]?, point[1]?, point[2]?]).filter(|[x, y, _]| x.abs() < 1e12 && y.abs() < 1e12)
    }
}

/// Whether a file that starts with these bytes is a list of points.
pub fn has_points(start: &[u8]) -> bool {
    let mut count = 0;
    // The last line is cut short, so it may fail.
    let _ = read(start, |_| {
        count += 1;
        Ok(())
    });
    count >= 3
}

/// Shows `visit` each point. A height may be NaN.
pub fn read(file: impl Read, mut visit: impl FnMut([f64; 3]) -> Decoded<()>) -> Decoded<()> {
    let mut dialect = None;
    let mut header = String::new();
    for_each_line(BufReader::new(text::decoder(file)), |number, line| {
        let line = line.trim_matches([' ', '\u{1a}', '\0']);
        if line.trim_matches([',', ';', '\t', '`']).is_empty() {
            return Ok(());
        }
        dialect = dialect.or_else(|| Dialect::of(line, &header));
        match dialect.and_then(|dialect| dialect.point(line)) {
            Some(point) => {
                return visit(point).map_err(|fault| fault.within(format_args!("line {number}:")));
            }
            None if dialect.is_none() && number <= MAX_TITLE_LINES => header = line.into(),
            None if line.starts_with('#') || line == header => {}
            None => {
                let shown: String = line.chars().take(40).collect();
                return Err(Fault::new(format_args!(
                    "line {number}: '{}' is not a point; write x, y and a height as plain numbers",
                    shown.escape_debug()
                )));
            }
        }
        Ok(())
    })
}

/// Lines end in either or both of a return and a feed, and are counted from 1.
fn for_each_line(
    mut text: impl BufRead,
    mut visit: impl FnMut(usize, &str) -> Decoded<()>,
) -> Decoded<()> {
    let mut line = Vec::new();
    let mut number = 1;
    let mut last_end = 0;
    while let buffer @ [_, ..] = text.fill_buf()? {
        for part in buffer.split_inclusive(|byte| b"\r\n".contains(byte)) {
            line.extend_from_slice(part);
            if line.len() > MAX_LINE_BYTES {
                return Err(Fault::new(format_args!(
                    "line {number} is far longer than a point; write one point to a line"
                )));
            }
            if let Some(end) = line.pop_if(|byte| b"\r\n".contains(byte)) {
                visit(number, &String::from_utf8_lossy(&line))?;
                number += usize::from(!(line.is_empty() && [last_end, end] == *b"\r\n"));
                last_end = end;
                line.clear();
            }
        }
        let length = buffer.len();
        text.consume(length);
    }
    visit(number, &String::from_utf8_lossy(&line))
}
