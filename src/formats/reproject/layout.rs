//! The grid that reprojected heights get, and where each sheet lies on it.

use glam::{DMat2, DVec2, UVec2};

use crate::advice::Setting;
use crate::formats::geo::bounds::{Extent, shared, union};
use crate::formats::geo::map::{Map, ON_SAMPLE};
use crate::formats::geo::route::{Route, near};
use crate::formats::geo::{Bounds, Crs, MapUnit};
use crate::formats::mosaic::is_too_empty;
use crate::geom::Rect;
use crate::terrain::grid::MAX_SIDE;
use crate::{Error, Result};

pub struct Layout {
    pub map: Map,
    pub rects: Vec<Rect>,
    /// The sheet whose samples are the grid's own.
    pub aligned: Option<usize>,
}

/// The box that some bounds take in the target's system.
pub struct Frame {
    pub extent: Extent,
    /// Those around that box, which may be turned against them.
    pub bounds: Bounds,
}

/// `None` if the bounds miss all maps.
pub fn frame(bounds: Bounds, maps: &[Map], target: &Crs) -> Option<Frame> {
    let degrees = Route::degrees_of(target);
    let used = maps.iter().filter_map(|map| Some(map.clip(bounds)?.0)).reduce(union)?;
    let extent = Route::between(&degrees, target)?.extent(used)?;
    Some(Frame { extent, bounds: Bounds(Route::between(target, &degrees)?.extent(extent)?) })
}

fn samples(map: &Map) -> u64 {
    u64::from(map.size[0]) * u64::from(map.size[1])
}

/// The first of those with the most samples.
pub fn largest(maps: &[Map], counts: impl Fn(&Map) -> bool) -> Option<usize> {
    (0..maps.len())
        .rev()
        .filter(|&index| counts(&maps[index]))
        .max_by_key(|&index| samples(&maps[index]))
}

impl Layout {
    pub fn of(sheets: &[(Map, Route)], crs: Crs, frame: Option<Extent>) -> Result<Self> {
        let off_map = || {
            Error::setting(format_args!("has no ground on the map of {}", crs.label()))
                .advising("give another {}", [Setting::Crs])
        };
        let maps: Vec<_> = sheets.iter().map(|(map, _)| map.clone()).collect();
        let mut aligned = largest(&maps, |map| map.crs.is(&crs));
        let reference = aligned.or(largest(&maps, |_| true)).unwrap_or(0);
        let (own, route) = &sheets[reference];
        let step = if aligned.is_some() {
            own.step
        } else {
            step(own, route, &crs).ok_or_else(off_map)?
        };
        let anchor = if aligned.is_some() { own.origin } else { step / 2.0 };

        let extents = sheets.iter().map(|(map, route)| route.extent(map.extent()));
        let mut extents: Vec<_> = extents.collect::<Option<_>>().ok_or_else(off_map)?;
        let middle = |[low, high]: Extent| low.midpoint(high);
        let centre = middle(extents[reference]);
        let centre = if aligned.is_some() { centre } else { near(centre, 0.0, crs.turn()) };
        let gathered = |it: Extent| {
            it.map(|corner| corner + (near(middle(it), centre.x, crs.turn()) - middle(it)))
        };
        extents.iter_mut().for_each(|extent| *extent = gathered(*extent));
        let mut all = extents.iter().copied().fold(extents[0], union);
        if let Some([low, high]) = frame.map(gathered) {
            all = shared(all, [low - step.abs(), high + step.abs()]).ok_or_else(off_map)?;
        }
        if let Some(turn) = crs.turn().filter(|turn| all[1].x - all[0].x > turn - step.x) {
            for [low, high] in extents.iter_mut().chain([&mut all]) {
                [low.x, high.x] = [-turn / 2.0, turn / 2.0];
            }
            aligned = None;
        }

        // The columns and rows, counted from the anchor, whose centres lie within an extent.
        let lines = |extent: Extent| {
            let [one, other] = extent.map(|corner| (corner - anchor) / step);
            [(one.min(other) - ON_SAMPLE).ceil(), (one.max(other) + ON_SAMPLE).floor() + 1.0]
        };
        let [first, end] = lines(all);
        let size = checked(end - first, maps.iter().map(samples).sum(), &crs)?;
        let rect = |(index, extent): (usize, Extent)| {
            let [low, high] = lines(extent).map(|it| it - first);
            let bulge =
                if aligned == Some(index) { DVec2::ZERO } else { (high - low) / 100.0 + 1.0 };
            Rect { first: (low - bulge).as_ivec2().into(), end: (high + bulge).as_ivec2().into() }
        };
        let rects = extents.into_iter().enumerate().map(rect).collect();
        Ok(Self { map: Map { crs, origin: anchor + first * step, step, size }, rects, aligned })
    }
}

fn checked(size: DVec2, covered: u64, crs: &Crs) -> Result<[u32; 2]> {
    let fits = size.min_element() >= 2.0 && size.max_element() <= MAX_SIDE.into();
    if fits && !is_too_empty(size.as_uvec2().into(), covered) {
        return Ok(size.as_uvec2().into());
    }
    let cause = format!(
        "would span {} × {} samples in {}, where its files have {covered}, and a side must have 2 to {MAX_SIDE}",
        size.x,
        size.y,
        crs.label()
    );
    Err(Error::data(cause)
        .with_limit(MAX_SIDE)
        .advising("give other {} or another {}", [Setting::Bounds, Setting::Crs]))
}

/// Cells as large as the map's own are near its middle: square ones, or in degrees, ones that divide the globe.
fn step(map: &Map, route: &Route, crs: &Crs) -> Option<DVec2> {
    let cell_at = |index: u32| {
        let share = (UVec2::new(index % 4, index / 4).as_dvec2() + 2.5) / 8.0;
        let point = map.origin + map.step * share * (UVec2::from(map.size) - 1).as_dvec2();
        let image = (route.there)(point)?;
        let side = |axis: DVec2| {
            Some(near((route.there)(point + map.step * axis)?, image.x, crs.turn()) - image)
        };
        Some(DMat2::from_cols(side(DVec2::X)?, side(DVec2::Y)?))
    };
    let cells: Vec<_> = (0..16).filter_map(cell_at).collect();
    let median = |length: &dyn Fn(&DMat2) -> f64| {
        let mut lengths: Vec<_> = cells.iter().map(length).filter(|it| it.is_normal()).collect();
        lengths.sort_by(f64::total_cmp);
        lengths.get(lengths.len() / 2).copied()
    };
    if let MapUnit::Angle(unit_deg) = crs.unit {
        let quarter = 90.0 / unit_deg;
        let along = |axis: DVec2| {
            let length = median(&|cell| (cell.inverse() * axis).length_recip())?;
            Some(quarter / (quarter / length).round().max(1.0))
        };
        return Some(DVec2::new(along(DVec2::X)?, -along(DVec2::Y)?));
    }
    let side: f64 =
        format!("{:.2e}", median(&|cell| cell.determinant().abs().sqrt())?).parse().ok()?;
    Some(DVec2::new(side, -side))
}
