//! Tracks, lines and named points on the ground, from GPX and GeoJSON.

mod geojson;
mod gpx;
mod labels;
mod lettering;
mod shapes;

use std::path::{Path, PathBuf};

use glam::DVec2;

pub use self::labels::{Label, Sight, lay_out, lay_out_seen, seen};
pub use self::lettering::Lettering;
use self::shapes::Shapes;
use crate::app::console;
use crate::app::site::Site;
use crate::formats::{Limit, read_text};
use crate::{Earth, Error, Line, Result, Terrain};

const OVERLAY: Limit = Limit { mib: 64, kind: "an overlay" };
const COLORS: [[u8; 3]; 4] = [[235, 50, 35], [255, 205, 30], [40, 130, 255], [225, 70, 220]];
const WIDTH_PX: f32 = 3.0;
/// A line that is straight in degrees is followed in steps no longer than this, and of no more than so many.
const STEP_DEGREES: f64 = 0.1;
const MAX_STEPS: f64 = 4e6;

#[derive(Clone, Default)]
pub struct Marks {
    pub lines: Vec<Line>,
    pub labels: Vec<Label>,
}

fn parse(text: &str) -> Result<Shapes, String> {
    match text.trim_start().chars().next() {
        Some('<') => gpx::parse(text.trim_start()),
        Some('{') => geojson::parse(text),
        Some(_) => Err("is neither GPX nor GeoJSON; convert it with: ogr2ogr -t_srs EPSG:4326 NEW.geojson FILE".into()),
        None => Err("is empty".into()),
    }
}

impl Marks {
    pub fn load(paths: &[PathBuf], terrain: &Terrain, site: &Site) -> Result<Self> {
        let mut marks = Self::default();
        for (path, color) in paths.iter().zip(COLORS.into_iter().cycle()) {
            let shapes =
                parse(&read_text(path, OVERLAY)?).map_err(|cause| Error::file(path, cause))?;
            marks.add(path, shapes, color, terrain, site)?;
        }
        Ok(marks)
    }

    fn add(
        &mut self,
        path: &Path,
        shapes: Shapes,
        color: [u8; 3],
        terrain: &Terrain,
        site: &Site,
    ) -> Result<()> {
        let earth = site.earth(terrain)?;
        let first = shapes
            .strokes
            .iter()
            .flat_map(|it| &it.places)
            .chain(shapes.points.iter().map(|it| &it.0))
            .next();
        let first = *first.ok_or_else(|| Error::file(path, "has no tracks, lines or points"))?;
        let legs = shapes.strokes.iter().flat_map(|it| it.places.array_windows());
        let step_degrees =
            STEP_DEGREES.max(legs.map(|&[from, to]| from.distance(to)).sum::<f64>() / MAX_STEPS);
        let (mut shows, is_on) =
            (false, |plan_m: &[f64; 2]| site.distance_off_m(terrain, (*plan_m).into()) == 0.0);
        for stroke in &shapes.strokes {
            for points in on_map(&earth, &stroke.places, step_degrees) {
                shows |= points.iter().any(is_on)
                    || points
                        .array_windows()
                        .any(|&[a, b]| is_on(&DVec2::from(a).midpoint(b.into()).into()));
                self.lines.push(Line::new(
                    points,
                    stroke.color.unwrap_or(color),
                    stroke.width_px.unwrap_or(WIDTH_PX),
                ));
            }
        }
        let placed = |(place, text): (DVec2, String)| {
            Some((earth.position(place.y, place.x).ok().filter(is_on)?, text))
        };
        let (points, texts): (Vec<_>, Vec<_>) =
            shapes.points.into_iter().filter_map(placed).unzip();
        shows |= !points.is_empty();
        let ground = terrain.coarse().exaggerated(1.0)?;
        for ((height_m, [x, z]), text) in
            ground.heights_at(&points)?.into_iter().zip(points).zip(texts)
        {
            let height_m = height_m.map_or_else(|| ground.nearest_height_m(x, z), Ok)?;
            self.labels.push(Label::new([x, site.floor_m(&ground, height_m), z].into(), &text));
        }
        if !shows {
            console::warn_once(&format!(
                "nothing of {} is on the terrain: its first place, at latitude and longitude {}.",
                path.display(),
                site.off_terrain(terrain, first)
            ));
        }
        Ok(())
    }
}

/// The runs of a line that the map can hold. One ends where the map is cut.
fn on_map(earth: &Earth, places: &[DVec2], step_degrees: f64) -> Vec<Vec<[f64; 2]>> {
    let between = places.array_windows().flat_map(|&[from, to]| {
        let way = to - from;
        let steps = (way.length() / step_degrees).ceil().max(1.0);
        (0..steps as u32).map(move |step| from + way * (f64::from(step) / steps))
    });
    let position = |it: DVec2| earth.position(it.y, it.x % 360.0).ok();
    let points: Vec<_> = between.chain(places.last().copied()).map(position).collect();
    let is_joined = |a: &Option<[f64; 2]>, b: &Option<[f64; 2]>| {
        a.zip(*b).is_some_and(|(a, b)| (a[0] - b[0]).abs() < earth.figure().equator_m / 2.0)
    };
    let runs = points.chunk_by(is_joined).filter(|run| run.len() > 1);
    runs.map(|run| run.iter().flatten().copied().collect()).collect()
}
