//! Writes a heightmap, and says how to restore its scale.

use std::path::Path;

use serde_json::json;

use super::engine::Engine;
use super::report::Report;
use crate::Result;
use crate::app::commands::files::unreal;
use crate::app::console;
use crate::formats::Summary;
use crate::formats::write::{self, Adjustments, Format, Storage};
use crate::terrain::grid::{Grid, RowSource};
use crate::terrain::{Terrain, TerrainRows};

pub struct Heightmap<'a> {
    pub target: &'a Path,
    pub format: Format,
    /// What the 16-bit formats span.
    pub range_m: [f64; 2],
    pub engine: Option<Engine>,
}

/// Writes a terrain's stored heights. Returns the flags that open the file again.
pub fn save_heightmap(terrain: &Terrain, target: &Path, format: Format) -> Result<String> {
    let mut source = TerrainRows::new(terrain.clone());
    let summary = Summary::of(&mut source, |_, _| {})?;
    let fill = summary.nodata_count > 0 && format != Format::GeoTiff;
    let adjustments = Adjustments { fill, exaggeration: 1.0, is_respaced: false, size: None };
    let mut rows = write::prepared(&mut source, adjustments)?;
    let range_m = write::lossless_range_m([summary.min_m, summary.max_m], rows.grid().quantisation);
    let report = Heightmap { target, format, range_m, engine: None }.write(rows.as_mut())?;
    let holes =
        if format == Format::GeoTiff && terrain.outline().has_holes { " --voids hole" } else { "" };
    Ok(format!("{}{holes}", report.json["flags"].as_str().unwrap_or_default()))
}

impl Heightmap<'_> {
    pub fn write(&self, source: &mut dyn RowSource) -> Result<Report> {
        let Self { target, format, range_m, engine } = *self;
        let grid @ Grid { width, height, spacing_m, .. } = source.grid().clone();
        let storage = Storage {
            format,
            range_m,
            south_first: engine == Some(Engine::Unity),
            // Godot takes the red channel as it is, and picture editors show Y as grey.
            exr_channel: if engine == Some(Engine::Godot) { "R" } else { "Y" },
        };
        let bar = console::progress_bar("Writing", height.into());
        write::write_heightmap(source, target, storage, &|rows| bar.set_position(rows.into()))?;
        bar.finish_and_clear();

        let [low_m, high_m] = if format.is_quantised() { range_m } else { [0.0, 1.0] };
        let mut flags =
            format!("--height-range={low_m},{high_m} --spacing={},{}", spacing_m[0], spacing_m[1]);
        if matches!(format, Format::R16 | Format::R32) {
            flags += &format!(" --raw-size={width}x{height}");
        }
        flags += if storage.south_first { " --flip-y" } else { "" };
        let stored = match format.is_quantised() {
            true => format!("0 to 65535 for {low_m} to {high_m} m"),
            false => "heights in metres".into(),
        };
        let mut report = Report {
            json: json!({
                "output": target.to_string_lossy(),
                "width": width,
                "height": height,
                "spacing_m": spacing_m,
                "height_range_m": [low_m, high_m],
                "flags": flags,
                "unreal_scale": (engine == Some(Engine::Unreal)).then(|| unreal::scale(spacing_m, range_m)),
            }),
            lines: vec![
                format!("Wrote {}: {width} × {height} samples, {stored}", target.display()),
                format!("Restore with: {flags}"),
            ],
        };
        engine.inspect(|engine| engine.advise(&grid, format, range_m, &mut report));
        Ok(report)
    }
}
