//! `orogen info`: the size, scale and statistics of an input.

use glam::DVec2;
use rayon::prelude::*;
use serde_json::json;

use crate::app::coordinate::{self, Axes};
use crate::app::input::InputArgs;
use crate::app::{console, load, wording};
use crate::formats::geo::Bounds;
use crate::formats::geo::map::Map;
use crate::formats::{MAX_LEVELS, Summary};
use crate::geom::Rect;
use crate::terrain::Description;
use crate::terrain::grid::{Grid, nodata_mark};
use crate::{Error, Result, Terrain};

/// A larger .orogen file is described from its header alone.
const MAX_SAMPLES_TO_SCAN: u64 = 1 << 27;
const MAX_SAMPLES_TO_DOWNLOAD: u64 = 5 << 20;

#[derive(clap::Args)]
pub struct InfoArgs {
    /// Also give the height of this sample; may be repeated
    #[arg(long, value_name = "COL,ROW", value_parser = parse_probe, allow_hyphen_values = true)]
    probe: Vec<[u32; 2]>,
    /// Also give the height of the surface at this place; may be repeated
    #[arg(long, value_name = "LAT,LON", allow_hyphen_values = true)]
    probe_at: Vec<String>,
    /// Also check every tile of an .orogen file against its checksum
    #[arg(long)]
    verify: bool,
    /// Print one JSON object
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    input: InputArgs,
}

fn parse_probe(text: &str) -> Result<[u32; 2], &'static str> {
    let pair = text
        .split_once(',')
        .and_then(|(column, row)| Some([column.trim().parse().ok()?, row.trim().parse().ok()?]));
    pair.ok_or("give a column and a row, counted from 0, as in 12,340")
}

struct Report {
    grid: Grid,
    summary: Summary,
    /// Whether the levels and the clipped share are known.
    is_scanned: bool,
    exaggeration: f64,
    suspected_nodata: Option<f32>,
    probes: Vec<([u32; 2], f32)>,
    places: Vec<Place>,
}

struct Place {
    /// Longitude and latitude.
    degrees: DVec2,
    /// Its column and row, with their fractions.
    sample: DVec2,
    height_m: Option<f64>,
}

/// The surface has filled voids, so it takes the baked terrain.
fn places(InfoArgs { probe_at, input, .. }: &InfoArgs) -> Result<Vec<Place>> {
    if probe_at.is_empty() {
        return Ok(Vec::new());
    }
    let terrain = load::edited(input, None)?.exaggerated(input.exaggeration())?;
    let place = |text: &String| {
        let located = coordinate::locate(text, Axes::Degrees, &terrain);
        let place_m =
            located.map_err(|error| error.within("--probe-at:").in_file(load::name(input)))?;
        let height_m = terrain.height_at(place_m.x, place_m.y)?;
        let degrees = coordinate::degrees(text).unwrap_or_default();
        Ok(Place { degrees, sample: terrain.samples_at(place_m), height_m })
    };
    probe_at.iter().map(place).collect()
}

pub fn run(arguments: &InfoArgs) -> Result<()> {
    let baked = load::baked(&arguments.input)?;
    if let Some(terrain) = baked.as_ref().filter(|_| arguments.verify) {
        verify(terrain)?;
    }
    let places = places(arguments)?;
    let mut source = load::rows_of(&arguments.input, baked.as_ref())?;
    let grid = source.grid().clone();
    let Grid { width, height, .. } = grid;
    if let Some([column, row]) = arguments.probe.iter().find(|[x, y]| *x >= width || *y >= height) {
        return Err(Error::setting(format_args!(
            "--probe {column},{row} is outside the terrain, whose last sample is {},{}",
            width - 1,
            height - 1
        )));
    }
    let mut probes: Vec<_> = arguments.probe.iter().map(|&sample| (sample, f32::NAN)).collect();
    let bar = console::progress_bar("Reading", height.into());
    let mut probe = |first_row: u32, strip: &[f32]| {
        bar.set_position(first_row.into());
        for ([column, row], height_m) in probes.iter_mut().filter(|([_, row], _)| *row >= first_row)
        {
            let index = (*row - first_row) as usize * width as usize + *column as usize;
            *height_m = strip.get(index).copied().unwrap_or(*height_m);
        }
    };
    let is_remote = baked.as_ref().is_some_and(|it| it.source().is_remote());
    let most_samples = if is_remote { MAX_SAMPLES_TO_DOWNLOAD } else { MAX_SAMPLES_TO_SCAN };
    let is_huge =
        u64::from(width) * u64::from(height) > most_samples && !arguments.input.is_reshaped();
    let unscanned = baked.as_ref().filter(|_| is_huge).map(Terrain::description);
    let summary =
        if let Some(&Description { range_m: [min_m, max_m], nodata_count, .. }) = unscanned {
            let mut strip = vec![0.0; width as usize];
            let samples = arguments.probe.iter().map(|it| Rect::point(it.map(|line| line as i32)));
            source.restrict(&samples.collect::<Vec<_>>());
            for &[_, row] in &arguments.probe {
                source.read_rows(row, &mut strip)?;
                probe(row, &strip);
            }
            Summary { min_m, max_m, nodata_count, count_at_min: 0, count_at_max: 0, levels: None }
        } else {
            Summary::of(source.as_mut(), probe)?
        };
    bar.finish_and_clear();
    let report = Report {
        grid,
        summary,
        is_scanned: unscanned.is_none(),
        exaggeration: arguments.input.exaggeration(),
        suspected_nodata: source.suspected_nodata().or(nodata_mark([summary.min_m, summary.max_m])),
        probes,
        places,
    };
    for warning in report.warnings() {
        console::warn_once(&warning);
    }
    if arguments.json {
        console::print(report.json())
    } else {
        report.print()
    }
    Ok(())
}

/// Reads and decodes every tile.
fn verify(terrain: &Terrain) -> Result<()> {
    let heights = terrain.layout().all_tiles().map(|tile| (tile, None));
    let colours = terrain
        .drape()
        .into_iter()
        .flat_map(|drape| drape.layout.all_tiles().map(move |tile| (tile, Some(drape))));
    let tiles: Vec<_> = heights.chain(colours).collect();
    let bar = console::progress_bar("Verifying", tiles.len() as u64);
    let failure = tiles.chunks(256).find_map(|batch| {
        let heights = batch.iter().filter(|(_, drape)| drape.is_none()).map(|(tile, _)| *tile);
        terrain.source().expect(&heights.collect::<Vec<_>>()).err().or_else(|| {
            batch.par_iter().find_map_first(|&(tile, drape)| {
                bar.inc(1);
                drape.map_or_else(
                    || terrain.source().tile(tile).err(),
                    |drape| drape.tile(tile).err(),
                )
            })
        })
    });
    bar.finish_and_clear();
    failure.map_or(Ok(()), Err)?;
    console::note(format_args!("note: all {} tiles are sound.", tiles.len()));
    Ok(())
}

impl Report {
    fn shown_m(&self, height_m: f32) -> f64 {
        f64::from(height_m) * self.exaggeration
    }

    fn bounds(&self) -> Option<Bounds> {
        Map::of_grid(&self.grid)?.bounds()
    }

    fn sample_count(&self) -> u64 {
        u64::from(self.grid.width) * u64::from(self.grid.height)
    }

    /// The shares of the valid samples that lie on a flat floor and under a flat ceiling.
    fn clipped_shares(&self) -> [f64; 2] {
        let Summary { min_m, max_m, count_at_min, count_at_max, nodata_count, .. } = self.summary;
        // Every terrain has one lowest and one highest sample, which is no sign of clipping.
        let share = |count: u64| {
            if count > 1 { count as f64 / (self.sample_count() - nodata_count) as f64 } else { 0.0 }
        };
        [share(count_at_min), if max_m > min_m { share(count_at_max) } else { 0.0 }]
    }

    /// Whether there are no more levels than 8 bits hold, and each is used many times over.
    fn will_terrace(&self) -> bool {
        let valid = self.sample_count() - self.summary.nodata_count;
        self.summary
            .levels
            .is_some_and(|levels| (2..=256).contains(&levels) && valid > 4 * levels as u64)
    }

    fn warnings(&self) -> Vec<String> {
        let Summary { min_m, max_m, levels, .. } = self.summary;
        let mut warnings = Vec::new();
        if let Some(levels) = levels.filter(|_| self.will_terrace()) {
            let step_m = (self.shown_m(max_m) - self.shown_m(min_m)) / (levels - 1) as f64;
            warnings.push(format!(
                "There are only {levels} levels, as in 8-bit data, so slopes will terrace in steps \
                 of about {step_m:.2} m; export with 16 bits or as floats."
            ));
        }
        let ceiling = self.clipped_shares()[1];
        if ceiling > 0.01 && !self.will_terrace() {
            warnings.push(format!(
                "{:.1}% of the samples lie at the very top, so summits may be clipped.",
                100.0 * ceiling
            ));
        }
        warnings.extend(self.suspected_nodata.map(crate::app::nodata::nodata_warning));
        warnings
    }

    fn json(&self) -> serde_json::Value {
        let probe = |&([column, row], height_m): &([u32; 2], f32)| json!({"col": column, "row": row, "height_m": (!height_m.is_nan()).then(|| self.shown_m(height_m))});
        let place = |Place { degrees, sample, height_m }: &Place| json!({"lat": degrees.y, "lon": degrees.x, "col": sample.x, "row": sample.y, "height_m": height_m});
        let georeference = self.grid.georeference.as_ref().map(|place| {
            json!({"origin": place.origin, "step": place.step, "geographic": place.geographic})
        });
        json!({
            "width": self.grid.width,
            "height": self.grid.height,
            "spacing_m": self.grid.spacing_m,
            "min_m": self.shown_m(self.summary.min_m),
            "max_m": self.shown_m(self.summary.max_m),
            "nodata_count": self.summary.nodata_count,
            "distinct_levels": self.summary.levels,
            "clipped_share": self.is_scanned.then(|| self.clipped_shares().iter().sum::<f64>()),
            "will_terrace": self.will_terrace(),
            "georeference": georeference,
            "bounds": self.bounds().map(|Bounds([low, high])| [low.x, low.y, high.x, high.y]),
            "credit": Some(&self.grid.credit).filter(|it| !it.is_empty()),
            "assumptions": self.grid.assumptions.iter().map(|it| wording::reword(it)).collect::<Vec<_>>(),
            "warnings": self.warnings(),
            "probes": self.probes.iter().map(probe).chain(self.places.iter().map(place)).collect::<Vec<_>>(),
        })
    }

    fn print(&self) {
        let line = |label: &str, text: String| console::print(format_args!("{label:<10} {text}"));
        let Grid { width, height, spacing_m: [x_m, z_m], .. } = self.grid;
        let Summary { min_m, max_m, nodata_count, levels, .. } = self.summary;
        line("Size", format!("{width} × {height} samples"));
        line("Spacing", format!("{} × {} m", x_m as f32, z_m as f32));
        let (across_km, down_km) =
            (f64::from(width - 1) * x_m / 1e3, f64::from(height - 1) * z_m / 1e3);
        line("Extent", format!("{across_km:.3} × {down_km:.3} km"));
        if let Some(place) = &self.grid.georeference {
            let unit = if place.geographic { "degrees" } else { "map units" };
            line("North-west", format!("{:.6}, {:.6} {unit}", place.origin[0], place.origin[1]));
        }
        self.bounds().inspect(|bounds| line("Bounds", bounds.to_string()));
        line(
            "Heights",
            format!("{} to {} m", self.shown_m(min_m) as f32, self.shown_m(max_m) as f32),
        );
        if self.is_scanned {
            line(
                "Levels",
                levels.map_or(format!("more than {MAX_LEVELS}"), |count| count.to_string()),
            );
            let [floor, ceiling] = self.clipped_shares().map(|share| 100.0 * share);
            line("Clipped", format!("{floor:.2}% at the bottom, {ceiling:.2}% at the top"));
        }
        let percent = 100.0 * nodata_count as f64 / self.sample_count() as f64;
        line("No data", format!("{nodata_count} samples ({percent:.2}%)"));
        if !self.grid.credit.is_empty() {
            line("Credit", self.grid.credit.clone());
        }
        for &([column, row], height_m) in &self.probes {
            let text = if height_m.is_nan() {
                "no data".into()
            } else {
                format!("{} m", self.shown_m(height_m) as f32)
            };
            line(&format!("{column},{row}"), text);
        }
        for Place { degrees, height_m, .. } in &self.places {
            let text = height_m.map_or("no data".into(), |it| format!("{it:.2} m"));
            line(&format!("{},{}", degrees.y as f32, degrees.x as f32), text);
        }
    }
}
