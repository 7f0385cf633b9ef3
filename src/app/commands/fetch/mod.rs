//! `orogen fetch`: downloads the web map tiles of an area, and bakes them.

mod download;
mod service;

use std::path::PathBuf;
use std::sync::Arc;

use glam::DVec2;
use serde_json::json;

use self::download::{Counts, Download};
use self::service::{MAX_ZOOM, Service};
use super::import;
use crate::app::input::{ENCODINGS, VOID_MODES, value};
use crate::app::{console, coordinate, load};
use crate::formats::geo::Bounds;
use crate::formats::tile_set::{MAX_LATITUDE_DEG, TileSet};
use crate::formats::{self, EARTHLY_M, Encoding, ReadOptions, Sheet};
use crate::store::check_output;
use crate::terrain::format::sections::MAX_CREDIT_BYTES;
use crate::terrain::grid::{Grid, RowSource};
use crate::{BakeOptions, Error, Heights, Result, Terrain, Voids};

/// The default zoom keeps to this many samples, and more than the second number take a flag.
const USUAL_SAMPLES: u64 = 1 << 26;
const LARGE_SAMPLES: u64 = 1 << 28;
/// What hilly ground takes in a PNG.
const BYTES_PER_SAMPLE: f64 = 1.5;
/// A wider area is baked in degrees, since only those make a globe.
const WIDEST_MERCATOR_DEG: f64 = 20.0;

const EXAMPLES: &str = "\
Examples:
  orogen fetch --at 45.98,7.66 --source aws -o zermatt.orogen
  orogen fetch --bounds 138.6,35.25,138.85,35.45 --source gsi -o fuji.orogen";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// The .orogen file to write
    #[arg(short, long, value_name = "F.orogen")]
    output: PathBuf,
    /// The area, in WGS84 degrees
    #[arg(
        long,
        value_name = "W,S,E,N",
        allow_hyphen_values = true,
        required_unless_present = "at"
    )]
    bounds: Option<Bounds>,
    /// The area's centre, in place of --bounds
    #[arg(long, value_name = "LAT,LON", value_parser = place, allow_hyphen_values = true, conflicts_with = "bounds")]
    at: Option<DVec2>,
    /// How far the area reaches from --at
    #[arg(long, value_name = "KM", default_value_t = 30.0, value_parser = value::within(0.01, 20_000.0), allow_hyphen_values = true, conflicts_with = "bounds")]
    radius: f64,
    /// aws, mapterhorn, gsi, gsi-5m, or a URL with {z}/{x}/{y}
    #[arg(long, value_name = "NAME|URL")]
    source: Option<String>,
    /// The tiles' zoom; each step halves the cells [default: a named source's own detail, or less for a large area]
    #[arg(long, value_name = "Z", value_parser = clap::value_parser!(u32).range(0..=i64::from(MAX_ZOOM)))]
    zoom: Option<u32>,
    /// How heights are packed in a URL's tiles
    #[arg(long, value_parser = value::one_of(ENCODINGS), ignore_case = true)]
    encoding: Option<Encoding>,
    /// Whom to credit for the tiles [default: what a named source asks for, or a URL's host]
    #[arg(long, value_name = "TEXT", value_parser = credit)]
    credit: Option<String>,
    /// Reproject to this system [default: EPSG:3857, or EPSG:4326 past 20° or across the date line]
    #[arg(long, value_name = "EPSG:N", value_parser = value::crs)]
    crs: Option<u16>,
    /// Fill no-data or leave holes [default: auto, which leaves missing tiles as holes]
    #[arg(long, value_name = "MODE", value_parser = value::one_of(VOID_MODES), ignore_case = true)]
    voids: Option<Voids>,
    /// Download more than 268 million samples
    #[arg(long)]
    allow_large: bool,
    /// Say the size, and download nothing
    #[arg(long)]
    dry_run: bool,
    /// Print one JSON object
    #[arg(long)]
    json: bool,
}

fn place(text: &str) -> Result<DVec2, &'static str> {
    coordinate::degrees(text).ok_or("give a latitude and a longitude, as in 45.98,7.66")
}

fn credit(text: &str) -> Result<String, String> {
    let is_plain = text.len() <= MAX_CREDIT_BYTES && !text.contains(char::is_control);
    is_plain
        .then(|| text.to_owned())
        .ok_or(format!("give one line of at most {MAX_CREDIT_BYTES} bytes"))
}

pub fn run(args: &Args) -> Result<()> {
    import::check_name(&args.output)?;
    check_output(&args.output)?;
    let service = Service::new(args.source.as_deref(), args.encoding)?;
    let around = || Bounds::around(args.at.unwrap_or_default(), 1e3 * args.radius);
    let bounds = args.bounds.unwrap_or_else(around);
    let set = choose_tiles(&service, bounds, args.zoom)?;
    let (expected_side, download) = (service.side, Arc::new(Download::new(service, set)?));
    let size = checked_size(set, expected_side, args.allow_large || args.dry_run)?;
    // What could not be baked is refused before it is downloaded.
    rows(args, &download, bounds, expected_side)?;
    let mut report = announce(&download, &size);
    if args.dry_run {
        if args.json {
            console::print(report);
        }
        return Ok(());
    }
    let Counts { downloaded, missing, first } = download.run(&|side| {
        if side != expected_side {
            let size = checked_size(set, side, args.allow_large)?;
            console::note(format_args!(
                "note: its tiles have {side} pixels a side, so it is {size}."
            ));
        }
        Ok(())
    })?;
    let name = download.service.name();
    let (_, side) = first.ok_or_else(|| {
        let cause = format!(
            "has no tile within {bounds} at zoom {}; check the URL, the area and the zoom",
            set.zoom
        );
        Error::file(name.as_ref(), cause)
    })?;
    if missing > 0 {
        let fate = if args.voids == Some(Voids::Fill) { "filled" } else { "holes" };
        console::note(format_args!(
            "note: the source lacks {missing} of the {} tiles, and those are {fate}.",
            set.count()
        ));
    }
    let (grid, length) = bake(args, rows(args, &download, bounds, side)?, &name)?;
    if !args.json {
        import::report(&args.output, &grid, length, false);
        return Ok(());
    }
    let written = json!({
        "output": args.output.display().to_string(), "width": grid.width, "height": grid.height, "bytes": length,
        "downloaded_tiles": downloaded, "missing_tiles": missing, "credit": grid.credit,
    });
    written.as_object().into_iter().flatten().for_each(|(key, value)| report[key] = value.clone());
    console::print(report);
    Ok(())
}

fn samples(set: TileSet, side: u32) -> u64 {
    set.count().saturating_mul(u64::from(side).pow(2))
}

fn estimated_bytes(set: TileSet, side: u32) -> u64 {
    (BYTES_PER_SAMPLE * samples(set, side) as f64) as u64
}

fn choose_tiles(service: &Service, bounds: Bounds, zoom: Option<u32>) -> Result<TileSet> {
    let refuse = |cause: String| Error::setting(cause).in_file(service.name());
    let is_usual = |zoom: &u32| {
        TileSet::covering(bounds, *zoom)
            .is_none_or(|set| samples(set, service.side) <= USUAL_SAMPLES)
    };
    let zoom = zoom.or_else(|| (0..=service.usual_zoom?).rfind(is_usual));
    let zoom = zoom.ok_or_else(|| refuse("needs --zoom; 12 has cells of about 30 m".into()))?;
    if zoom > service.last_zoom {
        return Err(refuse(format!("ends at zoom {}; lower --zoom", service.last_zoom)));
    }
    let limit = format!("web map tiles end at {MAX_LATITUDE_DEG:.2}° north and south");
    let set = TileSet::covering(bounds, zoom)
        .ok_or_else(|| refuse(format!("has nothing within {bounds}: {limit}")))?;
    if bounds.0.iter().any(|corner| corner.y.abs() > MAX_LATITUDE_DEG + 0.01) {
        console::note(format_args!("note: {limit}, and so does the terrain."));
    }
    Ok(set)
}

/// The size in words, if tiles have `side`. What is too large is refused.
fn checked_size(set: TileSet, side: u32, may_be_large: bool) -> Result<String> {
    let bytes = indicatif::HumanBytes(estimated_bytes(set, side));
    let size = format!("{} tiles at zoom {}, about {bytes}", set.count(), set.zoom);
    set.samples(side).map_err(|error| error.within(format_args!("{size}, is too large:")))?;
    if samples(set, side) > LARGE_SAMPLES && !may_be_large {
        let cause = format!(
            "the area takes {size}; take a smaller one or a lower --zoom, or give --allow-large"
        );
        return Err(Error::setting(cause).with_limit(LARGE_SAMPLES as f64));
    }
    Ok(size)
}

fn announce(download: &Download, size: &str) -> serde_json::Value {
    let Download { service, set, .. } = download;
    let cached = set.tiles().filter(|&tile| download.is_cached(tile)).count();
    let resumed =
        if cached > 0 { format!("; {cached} of them are in the cache") } else { String::new() };
    console::note(format_args!("{size}, from {}{resumed}", service.name()));
    let bytes = estimated_bytes(*set, service.side);
    json!({"zoom": set.zoom, "tiles": set.count(), "cached_tiles": cached, "estimated_bytes": bytes})
}

/// No tile is read until its rows are.
fn rows(
    args: &Args,
    download: &Arc<Download>,
    bounds: Bounds,
    side: u32,
) -> Result<Box<dyn RowSource>> {
    let Service { encoding, ref credit, .. } = download.service;
    let (name, set, download) = (download.service.name(), download.set, Arc::clone(download));
    let credit = args.credit.as_ref().unwrap_or(credit).clone();
    let source = set.open(side, encoding, &credit, Box::new(move |tile| download.read(tile)))?;
    let needs_degrees =
        bounds.size_deg().max_element() > WIDEST_MERCATOR_DEG || bounds.0[1].x > 180.0;
    let crs = args.crs.or(needs_degrees.then_some(4326));
    let options = ReadOptions { bounds: Some(bounds), crs, ..ReadOptions::default() };
    formats::reshape(vec![Sheet { name: name.into(), source }], &options)
}

fn bake(args: &Args, source: Box<dyn RowSource>, name: &str) -> Result<(Grid, u64)> {
    let grid = source.grid().clone();
    load::note_assumptions(&grid.assumptions);
    let options = BakeOptions { voids: args.voids.unwrap_or_default(), ..BakeOptions::default() };
    let length = load::import(Heights::new(source, name), &options, &args.output)?;
    load::note_credit(&grid);
    if args.output.is_file() {
        let [low_m, high_m] = Terrain::open(&args.output)?.description().range_m;
        if !EARTHLY_M.contains(&low_m) || !EARTHLY_M.contains(&high_m) {
            console::warn_once(&format!(
                "Heights run from {low_m} to {high_m} m, as none on Earth do; check --encoding."
            ));
        }
    }
    Ok((grid, length))
}
