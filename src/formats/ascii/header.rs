//! The header of an ESRI or a GRASS ASCII grid.

use std::collections::HashMap;

use crate::formats::fault::{Decoded, Fault};
use crate::formats::raster::checked_size;
use crate::formats::text;

#[rustfmt::skip]
const KEYS: [&str; 23] = [
    "ncols", "nrows", "xllcorner", "yllcorner", "xllcenter", "yllcenter", "cellsize", "dx", "dy",
    "nodata_value", "north", "south", "east", "west", "rows", "cols", "null", "type", "multiplier",
    "proj", "zone", "byteorder", "nodata",
];

pub struct Header {
    /// Each key's value and line.
    entries: HashMap<&'static str, (String, usize)>,
    /// Bytes before the first sample.
    pub length: usize,
}

/// The known key that starts a line, and the rest of the line.
fn split_key(line: &str) -> Option<(&'static str, &str)> {
    let line = line.trim_start_matches(|c: char| c.is_whitespace() || c == '"');
    let end = line.find(|c: char| !c.is_ascii_alphabetic() && c != '_').unwrap_or(line.len());
    let word = line[..end].to_lowercase().replace("centre", "center");
    let key = KEYS.into_iter().find(|key| *key == word)?;
    let rest = &line[end..];
    let is_padding = |c: char| c.is_whitespace() || ":=;,\"".contains(c);
    let value = rest.trim_start_matches(is_padding);
    let padding = &rest[..rest.len() - value.len()];
    // In "cellsize ,5" and "cellsize;,5" something else separates, so the comma is a decimal mark.
    let starts_with_comma = padding
        .strip_suffix(',')
        .is_some_and(|before| !before.is_empty() && !before.ends_with(','))
        && value.starts_with(|c: char| c.is_ascii_digit())
        && !value.trim_end_matches(is_padding).contains(['.', ',']);
    Some((key, rest[padding.len() - usize::from(starts_with_comma)..].trim_end_matches(is_padding)))
}

/// Whether a file that starts with these bytes is an ASCII grid.
pub fn has_header(start: &[u8]) -> bool {
    let start = text::decode(start);
    start.split(['\n', '\r']).filter_map(split_key).any(|(key, _)| matches!(key, "ncols" | "cols"))
}

impl Header {
    pub fn parse(start: &[u8]) -> Decoded<Self> {
        let mut header = Self { entries: HashMap::new(), length: 0 };
        let mut line_number = 1;
        for bytes in start.split_inclusive(|&byte| byte == b'\n' || byte == b'\r') {
            let line = String::from_utf8_lossy(bytes);
            let word = line
                .split([' ', '\t', ',', ';'])
                .find(|word| !word.is_empty())
                .unwrap_or("")
                .trim();
            if let Some((key, value)) = split_key(&line) {
                if header.entries.insert(key, (value.to_owned(), line_number)).is_some() {
                    return Err(Fault::new(format!(
                        "line {line_number}: {key} is given twice; remove one"
                    )));
                }
            } else if !word.is_empty() && !word.starts_with('#') && !header.entries.is_empty() {
                let is_sample =
                    !word.starts_with(|c: char| c.is_alphabetic()) || word.parse::<f32>().is_ok();
                if is_sample || header.null_word() == Some(word) || super::body::is_void_word(word)
                {
                    break;
                }
                return Err(Fault::new(format!(
                    "line {line_number}: '{word}' is not a key of an ASCII grid's header; correct or remove it"
                )));
            }
            header.length += bytes.len();
            line_number += usize::from(!start[header.length - 1..].starts_with(b"\r\n"));
        }
        Ok(header)
    }

    fn optional(&self, key: &str) -> Decoded<Option<f64>> {
        let Some((value, line)) = self.entries.get(key) else {
            return Ok(None);
        };
        let number = text::number(value).or_else(|| sexagesimal(value));
        number.map(Some).ok_or_else(|| {
            Fault::new(format!("line {line}: {key} is '{value}', not a number; correct it"))
        })
    }

    fn required(&self, keys: &[&str]) -> Decoded<f64> {
        let key = keys.iter().find(|key| self.entries.contains_key(**key)).unwrap_or(&keys[0]);
        self.optional(key)?.ok_or_else(|| {
            Fault::new(format!("its header has no {key} line; add one, or check that it is an ESRI or GRASS ASCII grid"))
        })
    }

    pub fn size(&self) -> Decoded<[u32; 2]> {
        let (width, height) =
            (self.required(&["ncols", "cols"])?, self.required(&["nrows", "rows"])?);
        if [width, height].iter().any(|side| side.fract() != 0.0 || *side < 0.0) {
            return Err(Fault::new(format!(
                "its header gives {width} × {height} samples; both must be positive whole numbers"
            )));
        }
        checked_size(width as u64, height as u64)
    }

    /// The centre of the north-west sample, and the width and height of a cell.
    pub fn geometry(&self, size: [u32; 2]) -> Decoded<([f64; 2], [f64; 2])> {
        let [columns, rows] = size.map(f64::from);
        let (cell, first);
        if self.entries.contains_key("north") {
            let (west, north) = (self.required(&["west"])?, self.required(&["north"])?);
            cell = [
                (self.required(&["east"])? - west) / columns,
                (north - self.required(&["south"])?) / rows,
            ];
            first = [west + cell[0] / 2.0, north - cell[1] / 2.0];
        } else {
            cell = [self.required(&["cellsize", "dx"])?, self.required(&["cellsize", "dy"])?];
            let centre = |corner: &str, centre: &str, side: f64| -> Decoded<f64> {
                let to_centre = if self.entries.contains_key(corner) { side / 2.0 } else { 0.0 };
                Ok(self.required(&[corner, centre])? + to_centre)
            };
            let south = centre("yllcorner", "yllcenter", cell[1])?;
            first = [centre("xllcorner", "xllcenter", cell[0])?, south + cell[1] * (rows - 1.0)];
        }
        if cell[0] <= 0.0 || cell[1] <= 0.0 {
            return Err(Fault::new(format!(
                "its header gives a cell size of {} × {}; it must be above zero",
                cell[0], cell[1]
            )));
        }
        Ok((first, cell))
    }

    /// What stands for no data, which need not be a number.
    pub fn null_word(&self) -> Option<&str> {
        let entry = ["nodata_value", "nodata", "null"].iter().find_map(|key| self.entries.get(key));
        entry.map(|(word, _)| word.as_str())
    }

    pub fn multiplier(&self) -> Decoded<Option<f64>> {
        match self.optional("multiplier")? {
            Some(factor) if !(1e-12..1e12).contains(&factor.abs()) => {
                Err(Fault::new(format!("its multiplier is {factor}; correct or remove it")))
            }
            factor => Ok(factor),
        }
    }
}

/// GRASS writes degrees as `42:30:15N`.
fn sexagesimal(word: &str) -> Option<f64> {
    let word = word.to_uppercase();
    let sign = if word.ends_with(['S', 'W']) { -1.0 } else { 1.0 };
    let parts = word.strip_suffix(['N', 'S', 'E', 'W'])?.split(':').zip([1.0, 60.0, 3600.0]);
    parts.map(|(part, per_degree)| Some(sign * text::number(part)? / per_degree)).sum()
}
