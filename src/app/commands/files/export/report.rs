//! What an export says of its files.

use serde_json::Value;

use crate::app::console;

pub struct Report {
    pub json: Value,
    /// The first names the main file.
    pub lines: Vec<String>,
}

impl Report {
    pub fn print(&self, as_json: bool) {
        console::print(if as_json { self.json.to_string() } else { self.lines.join("\n") });
    }
}
