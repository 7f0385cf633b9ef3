//! What can be seen from a point, sample by sample.

use clap::Args;
use glam::{DVec2, IVec2};

use crate::app::coordinate::{self, Axes};
use crate::app::input::value::within;
use crate::app::site::{Site, place};
use crate::geom::{Ellipsoid, Rect};
use crate::terrain::color::premultiplied;
use crate::terrain::drape::{DrapeShape, DrapeSource};
use crate::terrain::tile::MASK_DATA;
use crate::{Drape, Earth, Error, Result, Terrain};

pub const OVERLAYS: &str = "Overlays";
const MAX_SAMPLES: u64 = 1 << 29;
/// Farther off, a globe's cells are no longer those at the observer.
const GLOBE_RANGE_M: f64 = 1000e3;
const STRIP_ROWS: i32 = 128;
pub const SEEN: u8 = 255;
const HIDDEN: u8 = 0;
/// A hole, or ground that is out of range.
pub const UNKNOWN: u8 = 127;
const SEEN_TINT: [u8; 4] = [255, 170, 0, 140];
const HIDDEN_TINT: [u8; 4] = [20, 30, 70, 130];

#[derive(Args, Clone, Debug)]
pub struct ViewshedArgs {
    /// Colour what can be seen from this place; X,Z in metres if the terrain has no georeference
    #[arg(long, value_name = "LAT,LON", allow_hyphen_values = true, help_heading = OVERLAYS)]
    pub viewshed: Option<String>,
    /// The observer's height over the ground
    #[arg(long, value_name = "M", default_value_t = 2.0, value_parser = within(0.0, 1e5), allow_hyphen_values = true, help_heading = OVERLAYS)]
    viewshed_height: f64,
    /// The height over the ground of what is to be seen
    #[arg(long, value_name = "M", default_value_t = 0.0, value_parser = within(0.0, 1e5), allow_hyphen_values = true, help_heading = OVERLAYS)]
    viewshed_target: f64,
    /// How far the observer looks [default: over the whole terrain, or 1000 km on a globe]
    #[arg(long, value_name = "M", value_parser = within(1e-3, 1e9), allow_hyphen_values = true, help_heading = OVERLAYS)]
    viewshed_range: Option<f64>,
}

pub struct Viewshed {
    samples: Rect,
    values: Vec<u8>,
}

/// One sweep outward. Each sample's horizon is interpolated from the two before it on its line of sight.
struct Sweep<'a> {
    target_m: f64,
    range_m: f64,
    ground: &'a Terrain,
    observer: IVec2,
    eye_m: f64,
    cell_m: DVec2,
    /// What the Earth's curve takes from a height, for each square metre of its distance.
    fall_per_m: f64,
}

impl ViewshedArgs {
    /// On true heights, and on the curved Earth unless `is_flat`.
    pub fn find(
        &self,
        terrain: &Terrain,
        site: &Site,
        refraction: Option<f64>,
        is_flat: bool,
    ) -> Result<Option<Viewshed>> {
        let Some(text) = &self.viewshed else { return Ok(None) };
        let ground = &terrain.coarse().exaggerated(1.0)?;
        if ground.description().is_endless() {
            return Err(Error::setting(
                "an endless world has no viewshed; `orogen generate` writes a window of it",
            ));
        }
        let plan_m = observer_m(text, ground, site)?;
        let last = IVec2::from(ground.layout().last.map(|it| it as i32));
        let observer = ground.samples_at(plan_m).round().as_ivec2().clamp(IVec2::ZERO, last);
        let cell_m = site.cell_m(ground, plan_m);
        let is_globe = site.located.as_ref().is_some_and(|it| it.globe().is_some());
        let range_m =
            self.viewshed_range.unwrap_or(if is_globe { GLOBE_RANGE_M } else { f64::MAX });
        if range_m < cell_m.min_element() && self.viewshed_range.is_some() {
            return Err(Error::setting(format!(
                "--viewshed-range is in metres, and {range_m} is less than a cell of {:.1}",
                cell_m.min_element()
            )));
        }
        let reach = (range_m / cell_m).ceil().min(last.as_dvec2()).as_ivec2();
        let samples = Rect {
            first: (observer - reach).max(IVec2::ZERO).into(),
            end: ((observer + reach).min(last) + 1).into(),
        };
        let [width, height] = samples.size().map(|it| it as u64);
        if width * height > MAX_SAMPLES {
            return Err(Error::setting(format!(
                "a viewshed of {width} × {height} samples has more than 2^29; give a shorter --viewshed-range"
            )));
        }
        let radius_m = site.located.as_ref().map_or(Ellipsoid::WGS84, Earth::figure).equator_m;
        let refraction = refraction
            .unwrap_or(site.located.as_ref().map_or(Earth::REFRACTION, Earth::refraction));
        let DVec2 { x, y: z } = ground.place_m(observer.as_dvec2());
        let eye_m = ground.nearest_height_m(x, z)? + self.viewshed_height;
        let fall_per_m = if is_flat { 0.0 } else { (1.0 - refraction) / (2.0 * radius_m) };
        let sweep = Sweep {
            target_m: self.viewshed_target,
            range_m,
            ground,
            observer,
            eye_m,
            cell_m,
            fall_per_m,
        };
        let mut it = Viewshed { samples, values: vec![UNKNOWN; (width * height) as usize] };
        [1, -1].into_iter().try_for_each(|step| sweep.half(step, &mut it)).map(|()| Some(it))
    }
}

fn observer_m(text: &str, ground: &Terrain, site: &Site) -> Result<DVec2> {
    let naming =
        |cause: &dyn std::fmt::Display| Error::setting(format!("--viewshed {text}: {cause}"));
    if site.located.is_none() {
        return coordinate::locate(text, Axes::World, ground).map_err(|cause| naming(&cause));
    }
    let place = place(text).map_err(|cause| naming(&cause))?;
    let plan_m =
        site.position(ground, place).ok().filter(|&it| site.distance_off_m(ground, it) == 0.0);
    plan_m.ok_or_else(|| naming(&site.off_terrain(ground, place)))
}

impl Sweep<'_> {
    /// The observer's row, and those to the south or to the north.
    fn half(&self, step: i32, into: &mut Viewshed) -> Result<()> {
        let Rect { first, end } = into.samples;
        let width = (end[0] - first[0]) as usize;
        let (mut before, mut now) = (vec![0.0; width], vec![0.0; width]);
        let rows = std::iter::successors(Some(self.observer.y), |row| Some(row + step));
        let rows: Vec<_> = rows.take_while(|row| (first[1]..end[1]).contains(row)).collect();
        for strip in rows.chunk_by(|a, b| a / STRIP_ROWS == b / STRIP_ROWS) {
            let top = strip[0].min(strip[strip.len() - 1]);
            let window = self.ground.window(
                0,
                Rect { first: [first[0], top], end: [end[0], top + strip.len() as i32] },
            )?;
            for &row in strip {
                let (middle, down) = (
                    (self.observer.x - first[0]) as usize,
                    f64::from((row - self.observer.y).abs()),
                );
                for column in (middle..width).chain((0..middle).rev()) {
                    let (across, inner) = (
                        column.abs_diff(middle) as f64,
                        column + usize::from(column < middle) - usize::from(column > middle),
                    );
                    // Slopes are in metres for each step along the longer axis.
                    let (steps, beside) =
                        if across > down { (across, now[inner]) } else { (down, before[column]) };
                    let horizon = if steps <= 1.0 {
                        -1e30
                    } else {
                        beside + (before[inner] - beside) * (across.min(down) / steps)
                    };
                    let (at, distance_m) = (
                        [column, (row - top) as usize],
                        (DVec2::new(across, down) * self.cell_m).length(),
                    );
                    let is_hole = window.mask.as_ref().is_some_and(|it| it[at] < MASK_DATA / 2.0);
                    let rise_m = f64::from(window.heights_m[at])
                        - self.eye_m
                        - self.fall_per_m * distance_m * distance_m;
                    now[column] = if is_hole && steps > 1.0 {
                        horizon
                    } else {
                        horizon.max(rise_m / steps.max(1.0))
                    };
                    if !is_hole && distance_m <= self.range_m {
                        let is_seen = rise_m + self.target_m >= horizon * steps.max(1.0);
                        into.values[(row - first[1]) as usize * width + column] =
                            if is_seen { SEEN } else { HIDDEN };
                    }
                }
                std::mem::swap(&mut before, &mut now);
            }
        }
        Ok(())
    }
}

impl Viewshed {
    pub fn at(&self, sample: [i32; 2]) -> u8 {
        let Rect { first, end } = self.samples;
        let index = || {
            (sample[1] - first[1]) as usize * (end[0] - first[0]) as usize
                + (sample[0] - first[0]) as usize
        };
        if self.samples.contains(sample) { self.values[index()] } else { UNKNOWN }
    }

    /// As tints, over another drape if there is one.
    pub fn drape(self, under: Option<Drape>) -> Result<Drape> {
        let corners =
            [self.samples.first, self.samples.end].map(|it| it.map(|line| f64::from(line) - 0.5));
        let own = DrapeShape { size_px: self.samples.size().map(|it| it as u32), corners };
        let mut under = under.map(Drape::source);
        let shape = under.as_ref().map_or(own, |it| it.shape);
        let [seen, hidden] = [SEEN_TINT, HIDDEN_TINT].map(premultiplied);
        let read_rows = move |first_row: u32, pixels: &mut [[u8; 4]]| {
            pixels.fill([0; 4]);
            under.iter_mut().try_for_each(|it| (it.read_rows)(first_row, pixels))?;
            for (row, line) in (first_row..).zip(pixels.chunks_mut(shape.size_px[0] as usize)) {
                for (column, pixel) in (0..).zip(line) {
                    let place = (DVec2::new(column.into(), row.into()) + 0.5)
                        * DVec2::from(shape.pixel_span());
                    let tint = match self
                        .at((place + DVec2::from(shape.corners[0])).round().as_ivec2().into())
                    {
                        SEEN => seen,
                        HIDDEN => hidden,
                        _ => continue,
                    };
                    let kept = |it: u8| (u16::from(it) * u16::from(255 - tint[3]) / 255) as u8;
                    *pixel =
                        std::array::from_fn(|index| tint[index].saturating_add(kept(pixel[index])));
                }
            }
            Ok(())
        };
        Drape::bake(DrapeSource { shape, read_rows: Box::new(read_rows) }, "the viewshed")
    }
}
