//! Reads a scene into keys, values and their lines.

use std::fmt::Display;
use std::path::{Path, PathBuf};

use toml::de::{DeTable, DeValue};

use crate::formats::{SETTINGS, read_text};
use crate::store::url_of;
use crate::{Error, Result};

const BUILT_IN: &str = include_str!("../../../assets/built-in.toml");

/// The id of the positional argument of `InputArgs`, and the key for it in a scene.
pub const INPUTS: &str = "inputs";

pub fn is_scene(path: &Path) -> bool {
    url_of(path).is_none()
        && path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("toml"))
}

pub enum Value {
    Switch(bool),
    Number(String),
    Text(String),
    List(Vec<Value>),
}

pub struct Entry {
    /// Spelled as the long flag is.
    pub key: String,
    pub value: Value,
    line: usize,
}

pub struct Scene {
    path: PathBuf,
    /// What the scene's paths are relative to.
    pub folder: PathBuf,
    pub entries: Vec<Entry>,
}

fn line_at(text: &str, offset: usize) -> usize {
    1 + text.bytes().take(offset).filter(|&byte| byte == b'\n').count()
}

impl Scene {
    pub fn built_in() -> Result<Self> {
        Self::parse(Path::new("built-in.toml"), BUILT_IN)
    }

    pub fn read(path: &Path) -> Result<Self> {
        let scene = Self::parse(path, &read_text(path, SETTINGS)?)?;
        if scene.entries.is_empty() {
            return Err(Error::file(
                path,
                "is empty; a scene needs a line such as inputs = [\"dem.tif\"]",
            ));
        }
        Ok(scene)
    }

    /// The files that any of its keys names, whichever command the key is for.
    pub fn files(&self) -> Vec<PathBuf> {
        let values = self.entries.iter().flat_map(|entry| match &entry.value {
            Value::List(items) => &items[..],
            value => std::slice::from_ref(value),
        });
        let paths = values.filter_map(|value| match value {
            Value::Text(text) => Some(self.folder.join(text.replace('\\', "/"))),
            _ => None,
        });
        paths.filter(|path| path.is_file()).collect()
    }

    pub fn error(&self, entry: &Entry, cause: impl Display) -> Error {
        self.error_at(entry.line, cause)
    }

    fn error_at(&self, line: usize, cause: impl Display) -> Error {
        Error::file(&self.path, format_args!("line {line}: {cause}"))
    }

    fn parse(path: &Path, text: &str) -> Result<Self> {
        let folder = path.parent().unwrap_or(Path::new("")).to_owned();
        let mut scene = Self { path: path.to_owned(), folder, entries: Vec::new() };
        let table = DeTable::parse(text).map_err(|error| {
            let line = line_at(text, error.span().map_or(0, |span| span.start));
            let source = text.lines().nth(line - 1).unwrap_or("");
            scene.error_at(line, format_args!("{}; {}", error.message(), syntax_advice(source)))
        })?;
        scene.add_table(table.get_ref(), text)?;
        scene.entries.sort_by_key(|entry| entry.line);
        Ok(scene)
    }

    /// Tables only group keys for the reader; their names mean nothing.
    fn add_table(&mut self, table: &DeTable<'_>, text: &str) -> Result<()> {
        for (key, value) in table {
            if let DeValue::Table(group) = value.get_ref() {
                self.add_table(group, text)?;
                continue;
            }
            let line = line_at(text, key.span().start);
            let key = key.get_ref().trim().to_lowercase().replace('_', "-");
            let key = if key == "input" { INPUTS.to_owned() } else { key };
            if let Some(twin) = self.entries.iter().find(|entry| entry.key == key) {
                return Err(self.error_at(
                    line,
                    format_args!("{key} is also set on line {}; remove one", twin.line),
                ));
            }
            let value = convert(value.get_ref()).ok_or_else(|| {
                self.error_at(
                    line,
                    format_args!("{key} must be a number, a string, true, false or a list"),
                )
            })?;
            self.entries.push(Entry { key, value, line });
        }
        Ok(())
    }
}

fn convert(value: &DeValue<'_>) -> Option<Value> {
    Some(match value {
        DeValue::Boolean(on) => Value::Switch(*on),
        DeValue::String(text) => Value::Text(text.to_string()),
        DeValue::Float(number) => Value::Number(number.as_str().to_owned()),
        DeValue::Integer(number) => {
            Value::Number(i128::from_str_radix(number.as_str(), number.radix()).ok()?.to_string())
        }
        DeValue::Array(items) => {
            Value::List(items.iter().map(|item| convert(item.get_ref())).collect::<Option<_>>()?)
        }
        DeValue::Datetime(time) => Value::Text(time.to_string()),
        DeValue::Table(_) => return None,
    })
}

fn syntax_advice(line: &str) -> &'static str {
    if line.contains(['“', '”', '‘', '’']) {
        "replace the curly quotes with straight ones"
    } else if line.contains('\u{a0}') {
        "replace the no-break spaces with ordinary ones"
    } else if line.starts_with("```") {
        "remove the code fence"
    } else if line.contains('\\') {
        "write paths with / or put them in 'single quotes'"
    } else {
        "write key = value, with text in quotes, decimals as 1.5 and lists as [1, 2]"
    }
}
