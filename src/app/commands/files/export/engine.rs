//! What each editor imports, and what to type into it.

use std::path::{Path, PathBuf};

use serde_json::{Value, json};

use super::report::Report;
use crate::app::commands::files::unreal;
use crate::app::console;
use crate::app::input::value::Names;
use crate::formats::write::Format;
use crate::store::check_output;
use crate::terrain::grid::Grid;
use crate::{Error, Result};

pub const ENGINES: Names<Engine> =
    &[("unreal", Engine::Unreal), ("unity", Engine::Unity), ("godot", Engine::Godot)];

const UNITY_CELLS: [u32; 2] = [32, 4096];
/// The largest width, height and length that Unity's fields take.
const UNITY_MOST_M: [f64; 3] = [100_000.0, 10_000.0, 100_000.0];
const GODOT_MOST_SAMPLES: f64 = 16_384.0;
const GODOT_SPACING_M: std::ops::RangeInclusive<f64> = 0.25..=100.0;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Engine {
    Unreal,
    Unity,
    /// With the Terrain3D add-on, since Godot has no terrain of its own.
    Godot,
}

/// A field of an editor's dialog, and its value.
type Field = (&'static str, Value);

fn extent_m(grid: &Grid) -> [f64; 2] {
    [f64::from(grid.width - 1) * grid.spacing_m[0], f64::from(grid.height - 1) * grid.spacing_m[1]]
}

impl Engine {
    /// `output`, with the best ending added unless it has one that the editor imports.
    pub fn target(self, output: &Path) -> Result<PathBuf> {
        let endings: &[&str] = match self {
            Self::Unreal => &["png", "r16", "raw"],
            Self::Unity => &["raw", "r16"],
            Self::Godot => &["exr", "r16", "raw"],
        };
        match output.extension().map(|ending| ending.to_string_lossy().to_lowercase()) {
            _ if output.is_dir() => check_output(output).map(|()| output.to_owned()),
            None => Ok(output.with_extension(endings[0])),
            Some(ending) if endings.contains(&&*ending) => Ok(output.to_owned()),
            // As in `valley_v1.2`.
            Some(ending) if ending.starts_with(|c: char| c.is_ascii_digit()) => {
                Ok(output.with_added_extension(endings[0]))
            }
            Some(ending) => Err(Error::setting(format_args!(
                "{}: {self:?} does not import heights from a .{ending} file; name a .{} file",
                output.display(),
                endings.join(" or .")
            ))),
        }
    }

    /// The size to resample to.
    pub fn size(self, grid: &Grid) -> [u32; 2] {
        let own = [grid.width, grid.height];
        match self {
            Self::Unreal => unreal::fitted(own),
            Self::Unity => {
                let cells = (grid.width.max(grid.height) - 1).next_power_of_two();
                [cells.clamp(UNITY_CELLS[0], UNITY_CELLS[1]) + 1; 2]
            }
            // It has one spacing for both axes.
            Self::Godot => {
                let [east_m, south_m] = extent_m(grid);
                let least_m = east_m.max(south_m) / (GODOT_MOST_SAMPLES - 1.0);
                let spacing_m = grid.spacing_m[0].min(grid.spacing_m[1]).max(least_m);
                [east_m, south_m].map(|side_m| ((side_m / spacing_m).round() as u32).max(1) + 1)
            }
        }
    }

    /// Adds the steps that import a file of this grid with its true size and heights.
    pub fn advise(self, grid: &Grid, format: Format, range_m: [f64; 2], report: &mut Report) {
        let (place, fields) = match self {
            Self::Unreal => {
                ("Unreal, choose Landscape Mode, New, Import from File", in_unreal(grid, range_m))
            }
            Self::Unity => (
                "Unity, add a Terrain, and choose Terrain Settings, Import Raw",
                in_unity(grid, range_m),
            ),
            Self::Godot => {
                ("Godot, open Terrain3D's tools/importer.tscn", in_godot(grid, format, range_m))
            }
        };
        report.lines.push(format!("In {place}, and enter:"));
        report
            .lines
            .extend(fields.iter().map(|(name, value)| format!("  {name:<24}{}", typed(value))));
        report.json["import_settings"] = fields.into_iter().collect();
    }
}

/// A value as one types it, with no more digits than an editor's field keeps.
fn typed(value: &Value) -> String {
    match value {
        Value::Array(items) => items.iter().map(typed).collect::<Vec<_>>().join(", "),
        Value::String(text) => text.clone(),
        _ => value.as_f64().map_or(value.to_string(), |number| (number as f32).to_string()),
    }
}

fn in_unreal(grid: &Grid, range_m: [f64; 2]) -> Vec<Field> {
    let size = [grid.width, grid.height];
    let mut fields = vec![
        ("Location", json!([0.0, 0.0, unreal::z_location(range_m)])),
        ("Scale", json!(unreal::scale(grid.spacing_m, range_m))),
    ];
    if let Some(layout) = unreal::layouts(size).first() {
        let sections = layout.sections_per_component.isqrt();
        fields.extend([
            ("Section Size", json!(format!("{0}x{0} Quads", layout.quads_per_section))),
            ("Sections Per Component", json!(format!("{sections}x{sections}"))),
            ("Number of Components", json!(layout.components)),
            ("Overall Resolution", json!(size)),
        ]);
    }
    fields
}

fn in_unity(grid: &Grid, [low_m, high_m]: [f64; 2]) -> Vec<Field> {
    let [east_m, south_m] = extent_m(grid);
    let size_m = [east_m, high_m - low_m, south_m];
    if size_m.iter().zip(UNITY_MOST_M).any(|(&side_m, most_m)| side_m > most_m) {
        console::warn_once(
            "a Unity terrain is at most 100,000 wide and 10,000 high; divide Terrain Size and \
             Position by one factor, or export a part.",
        );
    }
    vec![
        ("Depth", json!("Bit 16")),
        ("Resolution", json!(grid.width)),
        ("Byte Order", json!("Windows")),
        ("Flip Vertically", json!("off")),
        ("Terrain Size", json!(size_m)),
        ("Position", json!([0.0, low_m, 0.0])),
    ]
}

fn in_godot(grid: &Grid, format: Format, range_m: [f64; 2]) -> Vec<Field> {
    // The longer side has the smaller error from rounding its count of samples.
    let spacing_m = grid.spacing_m[usize::from(grid.height > grid.width)];
    if !GODOT_SPACING_M.contains(&spacing_m) {
        console::warn_once(
            "Terrain3D's vertices are 0.25 to 100 apart; multiply Vertex Spacing and Import Scale \
             by one factor.",
        );
    }
    let mut fields = vec![
        ("Vertex Spacing", json!(spacing_m)),
        ("Import Scale", json!(1.0)),
        ("Height Offset", json!(0.0)),
    ];
    if format.is_quantised() {
        fields.extend([
            ("R16 Range", json!(range_m)),
            ("R16 Size", json!([grid.width, grid.height])),
        ]);
    }
    fields
}
