//! From one coordinate system to another, for points and for boxes.

use glam::DVec2;

use super::bounds::{Extent, union};
use super::crs::{Convert, Crs, MapUnit, Relation};
use super::geodesy::{GEOGRAPHIC, Geodesy};

/// A box's image is bounded by that of a lattice with this many cells a side.
const LATTICE: u32 = 32;

pub struct Route {
    pub there: Box<Convert>,
    pub back: Box<Convert>,
    pub shifts_datum: bool,
    /// That of the system where it ends.
    turn: Option<f64>,
    /// The poles' latitudes in the systems where it starts and ends, if those are geographic.
    poles: [Option<f64>; 2],
}

/// The point that is whole turns from `point`, and nearest to `x`.
pub fn near(point: DVec2, x: f64, turn: Option<f64>) -> DVec2 {
    turn.map_or(point, |turn| point.with_x(point.x - turn * ((point.x - x) / turn).round()))
}

impl Route {
    pub fn between(from: &Crs, to: &Crs) -> Option<Self> {
        let convert = |relation| -> Option<(Box<Convert>, bool)> {
            match relation {
                Relation::Same | Relation::Unknown => Some((Box::new(Some), false)),
                Relation::Convertible { convert, shifts_datum } => Some((convert, shifts_datum)),
                Relation::Different => None,
            }
        };
        let (there, shifts_datum) = convert(from.relation_to(to))?;
        let (back, _) = convert(to.relation_to(from))?;
        let poles = [from, to].map(|crs| match crs.unit {
            MapUnit::Angle(unit_deg) => Some(90.0 / unit_deg),
            _ => None,
        });
        Some(Self { there, back, shifts_datum, turn: to.turn(), poles })
    }

    /// Degrees that `crs` has a route to: WGS84's, or failing that, those of its own datum.
    pub fn degrees_of(crs: &Crs) -> Crs {
        if Self::between(crs, &Crs::wgs84()).is_some() {
            return Crs::wgs84();
        }
        let geodesy = crs.geodesy.clone().map(|it| Geodesy { projection: GEOGRAPHIC.into(), ..it });
        Crs { unit: MapUnit::Angle(1.0), geodesy, ..Crs::default() }
    }

    /// The box around the image of a box, as far as it has one. It does not break at the date line.
    pub fn extent(&self, [mut low, mut high]: Extent) -> Option<Extent> {
        if let Some(pole) = self.poles[0] {
            [low.y, high.y] = [low.y.max(-pole), high.y.min(pole)];
        }
        let (mut extent, mut above) = (None, None);
        for row in 0..=LATTICE {
            let shares = (0..=LATTICE)
                .map(|column| DVec2::new(column.into(), row.into()) / f64::from(LATTICE));
            let points = shares.filter_map(|share| (self.there)(low + share * (high - low)));
            let mut previous = None;
            for point in points {
                let point = near(point, previous.or(above).unwrap_or(point.x), self.turn);
                above = if previous.is_none() { Some(point.x) } else { above };
                previous = Some(point.x);
                extent = Some(union(extent.unwrap_or([point; 2]), [point; 2]));
            }
        }
        let Some(pole) = self.poles[1].filter(|_| self.poles[0].is_none()) else { return extent };
        let is_inside = |y: &f64| {
            (self.back)(DVec2::new(0.0, *y))
                .is_some_and(|it| it.cmpge(low).all() && it.cmple(high).all())
        };
        [-pole, pole].into_iter().filter(is_inside).fold(extent, |extent, y| {
            let [low, high] = union(extent?, [DVec2::new(0.0, y); 2]);
            Some([low.with_x(-2.0 * pole), high.with_x(2.0 * pole)])
        })
    }
}
