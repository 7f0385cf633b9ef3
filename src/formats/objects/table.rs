//! Tables of placements, as people and spreadsheets write them.

use std::path::{Path, PathBuf};

use csv::StringRecord;
use glam::{DVec3, Vec3Swizzles};

use super::reader::{Reader, off_terrain};
use crate::advice::Setting;
use crate::formats::fault::{Decoded, Fault};
use crate::formats::text;
use crate::formats::whole::Limit;
use crate::objects::scatter::tile_order;
use crate::objects::source::{Object, Source};
use crate::terrain::Terrain;

const TABLE: Limit = Limit { mib: 1024, kind: "a table" };
const COLUMNS: [&str; 6] = ["model", "x", "z", "y", "yaw", "scale"];
const REQUIRED: usize = 3;
const DELIMITERS: [u8; 4] = *b",;\t|";
/// The header is looked for in this many lines.
const MAX_TITLE_LINES: usize = 50;

struct Header {
    line: usize,
    delimiter: u8,
    /// Where each of [`COLUMNS`] stands.
    places: [Option<usize>; 6],
    names: StringRecord,
}

struct Row {
    line: usize,
    fields: StringRecord,
}

pub fn read(path: &Path, reader: &mut Reader, terrain: Option<&Terrain>) -> Decoded<()> {
    let text = &text::read(path, TABLE)?;
    reader.files.push(path.to_owned());
    let header = Header::find(text)?;
    header.note_unused(path, reader);
    let mut marks = Marks::default();
    header.rows(text).for_each(|row| marks.learn(&header, &row));
    let mut without_y = Vec::new();
    for row in header.rows(text) {
        let placed = place(&header, &row, marks, path, reader, terrain);
        if !placed.map_err(|fault| fault.within(format_args!("row {}:", row.line)))? {
            without_y.push((row.line, reader.source.objects.len() - 1));
        }
    }
    match terrain {
        _ if without_y.is_empty() => {}
        Some(terrain) => set_on_ground(&mut reader.source, terrain, without_y)?,
        None => reader.note(format!(
            "objects with no y stand at 0; {} sets them on the ground.",
            Setting::Terrain
        )),
    }
    Ok(())
}

/// `rows` are lines, each with its object's number.
fn set_on_ground(
    source: &mut Source,
    terrain: &Terrain,
    mut rows: Vec<(usize, usize)>,
) -> Decoded<()> {
    rows.sort_by_key(|&(_, it)| tile_order(terrain, source.objects[it].transform.translation.xz()));
    for (line, object) in rows {
        let DVec3 { x, y, z } = &mut source.objects[object].transform.translation;
        let ground_m = terrain.height_at(*x, *z).map_err(Fault::from)?;
        let in_hole = || {
            Fault::new(format!("row {line}: x {x}, z {z} is off the terrain, in a hole; give a y"))
        };
        *y = ground_m.ok_or_else(in_hole)?;
    }
    source.exaggeration = Some(terrain.exaggeration());
    Ok(())
}

fn records(text: &str, delimiter: u8) -> impl Iterator<Item = StringRecord> {
    let mut builder = csv::ReaderBuilder::new();
    builder.has_headers(false).flexible(true).delimiter(delimiter).trim(csv::Trim::All);
    // Nothing can fail: the text is in memory and is UTF-8, and rows may have any length.
    builder.from_reader(text.as_bytes()).into_records().flatten()
}

/// A column's name without its case, its quotes and a unit after it.
fn column_of(name: &str) -> Option<usize> {
    let name = name.split(['(', '[']).next().unwrap_or(name).to_lowercase();
    let name = name.trim_matches(|letter: char| !letter.is_alphanumeric());
    COLUMNS.iter().position(|&known| known == name)
}

impl Header {
    fn find(text: &str) -> Decoded<Self> {
        let lines = (1..).zip(text.lines()).filter(|(_, line)| !line.trim().is_empty());
        let candidates = lines.take(MAX_TITLE_LINES).flat_map(|(line, content)| {
            DELIMITERS.map(|delimiter| {
                let names = records(content, delimiter).next().unwrap_or_default();
                let place = |column| names.iter().position(|name| column_of(name) == Some(column));
                Self { line, delimiter, places: std::array::from_fn(place), names }
            })
        });
        let found = |header: &Self| header.places[..REQUIRED].iter().flatten().count();
        let best = candidates.min_by_key(|header| REQUIRED - found(header));
        let header = best.ok_or_else(|| Fault::new("is an empty scene: it has no rows"))?;
        let form = "a table starts with the header model,x,z and may add y,yaw,scale";
        if let Some(missing) = (0..REQUIRED).find(|&column| header.places[column].is_none()) {
            return Err(Fault::new(match found(&header) {
                0 => format!("has no header; {form}, and a scene's name ends in .gltf or .glb"),
                _ => format!(
                    "row {}: there is no column '{}'; {form}",
                    header.line, COLUMNS[missing]
                ),
            }));
        }
        let is_twice = |&column: &usize| {
            header.names.iter().filter(|it| column_of(it) == Some(column)).count() > 1
        };
        if let Some(column) = (0..COLUMNS.len()).find(is_twice) {
            let (line, name) = (header.line, COLUMNS[column]);
            return Err(Fault::new(format!(
                "row {line}: two columns are called '{name}'; remove one"
            )));
        }
        Ok(header)
    }

    fn note_unused(&self, path: &Path, reader: &mut Reader) {
        for name in self.names.iter().filter(|name| !name.is_empty() && column_of(name).is_none()) {
            let (file, known) = (path.display(), COLUMNS.join(", "));
            reader.note(format!("{file}: the column '{name}' is ignored; those read are {known}."));
        }
    }

    /// The rows below the header, but for empty ones, comments, code fences and repeated headers.
    fn rows<'a>(&'a self, text: &'a str) -> impl Iterator<Item = Row> + 'a {
        let start: usize = text.split_inclusive('\n').take(self.line).map(str::len).sum();
        let body = &text[start..];
        let rows = records(body, self.delimiter).map(move |fields| {
            // A record's position is where the last one ended, before any blank lines.
            let (byte, line) = fields.position().map_or((0, 0), |it| (it.byte(), it.line()));
            let blank = body.bytes().skip(byte as usize).take_while(|&it| it == b'\n').count();
            Row { line: self.line + line as usize + blank, fields }
        });
        rows.filter(|Row { fields, .. }| {
            let is_comment =
                fields.get(0).is_some_and(|first| first.starts_with('#') || first == "```");
            !fields.iter().all(str::is_empty) && !is_comment && *fields != self.names
        })
    }

    fn field<'a>(&self, row: &'a Row, column: usize) -> &'a str {
        let field = self.places[column].and_then(|place| row.fields.get(place)).unwrap_or("");
        // A quote after a space is not the parser's kind of quote.
        field.strip_prefix('"').and_then(|it| it.strip_suffix('"')).unwrap_or(field)
    }
}

/// Which decimal marks the table is seen to use, where they cannot be marks of thousands.
#[derive(Clone, Copy, Default)]
struct Marks {
    point: bool,
    comma: bool,
}

/// A number in ASCII, without the spaces and apostrophes that group its digits.
fn bare(field: &str) -> String {
    let letters = field.chars().filter(|&it| !it.is_whitespace() && it != '\'' && it != '’');
    let plain = |letter: char| match letter {
        '−' => '-',
        '＋'..='９' => char::from((u32::from(letter) - u32::from('＋')) as u8 + b'+'),
        _ => letter,
    };
    letters.map(plain).collect()
}

/// Whether `mark` divides a whole number into thousands, as in 12,345,678.
fn groups_thousands(number: &str, mark: char) -> bool {
    let mut groups = number.trim_start_matches(['-', '+']).split(mark);
    let leads = groups.next().is_some_and(|it| (1..=3).contains(&it.len()) && !it.starts_with('0'));
    leads && groups.all(|group| group.len() == 3)
}

impl Marks {
    fn learn(&mut self, header: &Header, row: &Row) {
        for number in (1..COLUMNS.len()).map(|column| bare(header.field(row, column))) {
            let Some(last) = number.rfind(['.', ',']) else { continue };
            let mark = char::from(number.as_bytes()[last]);
            if !groups_thousands(&number, mark) {
                *(if mark == '.' { &mut self.point } else { &mut self.comma }) = true;
            }
        }
    }

    fn number(self, field: &str, delimiter: u8) -> Result<f64, String> {
        let number = bare(field);
        let not_a_number = || "is not a finite number".to_owned();
        let Some(last) = number.rfind(['.', ',']) else {
            return text::number(&number).ok_or_else(not_a_number);
        };
        let is_point = number.as_bytes()[last] == b'.';
        let (mark, other) = if is_point { ('.', ',') } else { (',', '.') };
        let (seen, other_seen) =
            if is_point { (self.point, self.comma) } else { (self.comma, self.point) };
        if groups_thousands(&number, mark) {
            if number.matches(mark).count() > 1 || other_seen && !seen {
                return text::number(&number.replace(mark, "")).ok_or_else(not_a_number);
            }
            let is_customary = !other_seen && is_point == (delimiter != b';');
            if !(is_customary || seen && !other_seen) {
                return Err("could be thousands or a fraction; save the table without thousands \
                            separators and with one kind of decimal mark"
                    .into());
            }
        }
        let whole = &number[..last];
        let is_sound = !whole.contains(other) || groups_thousands(whole, other);
        text::number(&number.replace(other, "")).filter(|_| is_sound).ok_or_else(not_a_number)
    }
}

/// Adds a row's object, and returns whether the row gave its height.
fn place(
    header: &Header,
    row: &Row,
    marks: Marks,
    table: &Path,
    reader: &mut Reader,
    terrain: Option<&Terrain>,
) -> Decoded<bool> {
    if row.fields.iter().skip(header.names.len()).any(|field| !field.is_empty()) {
        let remedy = "if it has decimal commas, separate the columns with semicolons";
        return Err(Fault::new(format!(
            "there are more values than the header has columns; {remedy}"
        )));
    }
    let number = |column: usize| {
        let (field, name) = (header.field(row, column), COLUMNS[column]);
        let parsed = (!field.is_empty()).then(|| marks.number(field, header.delimiter));
        parsed.transpose().map_err(|cause| Fault::new(format!("{name} '{field}' {cause}")))
    };
    let required = |column: usize| {
        number(column)?.ok_or_else(|| Fault::new(format!("{} is empty", COLUMNS[column])))
    };
    let (x, z, y) = (required(1)?, required(2)?, number(3)?);
    let (yaw, scale) = (number(4)?.unwrap_or(0.0), number(5)?.unwrap_or(1.0));
    if !(1e-6..=1e6).contains(&scale) {
        return Err(Fault::new(format!(
            "the scale is {scale}; give one above zero, from 1e-6 to 1e6"
        )));
    }
    if let Some(cause) = terrain.and_then(|terrain| off_terrain(terrain, x, z)) {
        return Err(Fault::new(cause));
    }
    let path = model_path(table, header.field(row, 0)).map_err(Fault::new)?;
    if reader.confine {
        reader.outside(table, &path)?;
    }
    let model = reader.model(&path)?;
    reader.source.objects.push(Object::upright(
        model,
        DVec3::new(x, y.unwrap_or(0.0), z),
        yaw,
        scale,
    ));
    Ok(y.is_some())
}

fn model_path(table: &Path, name: &str) -> Result<PathBuf, String> {
    if name.is_empty() {
        return Err("model is empty; name a .glb or .gltf file, relative to the table".into());
    }
    // Tables travel between systems, and / works on all of them.
    Ok(table.with_file_name(name.replace('\\', "/")))
}
