//! A grid that lies on a planet, and which of its samples an area takes.

use glam::{DVec2, UVec2};

use super::bounds::{Bounds, Extent};
use super::crs::{Crs, MapUnit};
use super::from_keys;
use super::keys::GeoKeys;
use super::placement::{Ground, Placement};
use super::route::Route;
use crate::advice::Setting;
use crate::geom::Rect;
use crate::terrain::grid::{Georeference, Grid};

/// An edge this many cells from a sample lies on it.
pub const ON_SAMPLE: f64 = 1e-6;

#[derive(Clone)]
pub struct Map {
    pub crs: Crs,
    /// As in a [`Georeference`].
    pub origin: DVec2,
    pub step: DVec2,
    pub size: [u32; 2],
}

/// Some samples of a map. On one that circles the globe they may run past its last column, into its first.
#[derive(Clone, Copy)]
pub struct Window {
    pub rect: Rect,
    /// The columns in a turn, if it does so.
    pub turn: Option<i32>,
}

impl Window {
    /// The map's own rectangles, and by how many columns each lies further east in the window.
    pub fn parts(self, size: [u32; 2]) -> impl Iterator<Item = (Rect, i32)> {
        let part =
            move |shift: i32| (self.rect.moved([-shift, 0]).within(Rect::of_size(size)), shift);
        [0].into_iter().chain(self.turn).map(part)
    }
}

impl Map {
    pub fn of_grid(grid: &Grid) -> Option<Self> {
        Self::at(grid.georeference.as_ref()?, [grid.width, grid.height])
    }

    pub fn at(place: &Georeference, size: [u32; 2]) -> Option<Self> {
        let crs = from_keys::crs(GeoKeys::of(place));
        let (origin, step) = (DVec2::from(place.origin), DVec2::from(place.step));
        let is_placed = crs.geodesy.is_some() || matches!(crs.unit, MapUnit::Angle(_));
        let is_sound = origin.is_finite() && step.is_finite() && step.x > 0.0 && step.y < 0.0;
        (is_placed && is_sound).then_some(Self { crs, origin, step, size })
    }

    /// The outer edges of its cells.
    pub fn extent(&self) -> Extent {
        let corner = self.origin - self.step / 2.0;
        let opposite = corner + self.step * UVec2::from(self.size).as_dvec2();
        [corner.min(opposite), corner.max(opposite)]
    }

    /// The same in degrees. `None` if its projection is not known.
    pub fn bounds(&self) -> Option<Bounds> {
        Route::between(&self.crs, &Route::degrees_of(&self.crs))?.extent(self.extent()).map(Bounds)
    }

    /// What `bounds` may have in common with it.
    pub fn clip(&self, bounds: Bounds) -> Option<Bounds> {
        let Bounds([low, high]) = self.bounds()?;
        // An edge bulges between the points of it that are converted.
        let bulge = (high - low) / 100.0;
        bounds.shared(Bounds([low - bulge, high + bulge]))
    }

    /// The fewest samples whose surface holds all that it has of `bounds`, and `margin` more around.
    pub fn window(&self, bounds: Bounds, margin: f64) -> Option<Window> {
        let route = Route::between(&Route::degrees_of(&self.crs), &self.crs)?;
        let [one, other] =
            route.extent(self.clip(bounds)?.0)?.map(|it| (it - self.origin) / self.step);
        let [low, high] = [one.min(other) - margin, one.max(other) + margin];
        let part = |shift: f64| {
            let first = (low - DVec2::X * shift + ON_SAMPLE).floor().as_ivec2();
            let end = ((high - DVec2::X * shift - ON_SAMPLE).ceil() + 1.0).as_ivec2();
            Rect { first: first.into(), end: end.into() }.within(Rect::of_size(self.size))
        };
        let turn = self.crs.turn().map(|turn| turn / self.step.x);
        let shifts =
            turn.map_or(vec![0.0], |turn| (-2..=2).map(|it| f64::from(it) * turn).collect());
        let parts: Vec<_> = shifts.into_iter().map(part).filter(|it| !it.is_empty()).collect();
        let all = parts.iter().copied().reduce(Rect::union)?;
        let whole_turn = turn.filter(|it| (it - it.round()).abs() < 0.05 && *it < 1e9);
        let joined = match (&parts[..], whole_turn.map(|it| it.round() as i32)) {
            (&[west, east], Some(turn)) => {
                Some(Window { rect: west.union(east.moved([turn, 0])), turn: Some(turn) })
            }
            _ => None,
        };
        let joined = joined.filter(|it| it.rect.size()[0] < all.size()[0]);
        Some(joined.unwrap_or(Window { rect: all, turn: None }))
    }

    pub fn cut(&self, window: Window) -> Self {
        let mut origin = self.origin + self.step * DVec2::from(window.rect.first.map(f64::from));
        if let Some(turn) = window.turn.and(self.crs.turn()) {
            origin.x -= turn * (origin.x / turn + 0.5).floor();
        }
        Self { origin, size: window.rect.size().map(|side| side as u32), ..self.clone() }
    }

    pub fn ground(&self) -> Ground {
        Placement { origin: Some(self.origin.into()), step: self.step.into() }
            .ground(&self.crs, self.size)
    }

    /// `grid` as it is on this map: with its size, its spacing, and the reasons for that in place of the old ones.
    /// A `given_m` spacing needs none.
    pub fn applied_to(&self, grid: &Grid, given_m: Option<[f64; 2]>) -> Grid {
        let old_reasons = Self::of_grid(grid).map(|it| it.ground().reasons).unwrap_or_default();
        let Ground { spacing_m, georeference, reasons } = self.ground();
        let mut assumptions = grid.assumptions.clone();
        assumptions.retain(|it| !old_reasons.iter().any(|reason| it.starts_with(reason)));
        assumptions
            .extend(reasons.iter().filter(|_| given_m.is_none()).map(|reason| overridable(reason)));
        let spacing_m = given_m.unwrap_or(spacing_m);
        let [width, height] = self.size;
        Grid { width, height, spacing_m, georeference, assumptions, ..grid.clone() }
    }
}

/// The note for one of the reasons for a spacing.
pub fn overridable(reason: &str) -> String {
    format!("{reason}; {} overrides.", Setting::Spacing)
}
