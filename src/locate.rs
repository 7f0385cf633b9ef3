//! From a terrain's georeference to its place on the Earth.

use std::f64::consts::TAU;

use glam::DVec2;

use crate::formats::geo::geodesy::{GEOGRAPHIC, Geodesy, WGS84_M};
use crate::formats::geo::keys::GeoKeys;
use crate::formats::geo::{Crs, MapUnit, from_keys};
use crate::geom::Ellipsoid;
use crate::terrain::{Chart, Earth, Graticule, Terrain};
use crate::{Error, Result};

type Step = Box<dyn Fn(DVec2) -> Option<DVec2> + Send + Sync>;

/// World space as metres or radians of a system, and the ways between that and the ellipsoid.
struct Projected {
    origin: DVec2,
    per_m: DVec2,
    ways: [Step; 2],
    /// For a map that repeats along x: the terrain's middle, and the length of a turn.
    repeat_m: Option<[f64; 2]>,
}

impl Chart for Projected {
    fn place(&self, plan_m: DVec2) -> Option<DVec2> {
        self.ways[0](self.origin + plan_m * self.per_m)
    }

    fn plan_m(&self, place: DVec2) -> Option<DVec2> {
        let plan_m = (self.ways[1](place)? - self.origin) / self.per_m;
        let turns_m =
            |[middle_m, turn_m]: [f64; 2]| turn_m * ((plan_m.x - middle_m) / turn_m).round();
        Some(plan_m - DVec2::X * self.repeat_m.map_or(0.0, turns_m))
    }
}

impl Earth {
    /// Fails unless the terrain has a georeference in a known system. A terrain of another planet lies
    /// on that one's figure, and has no refraction.
    pub fn of(terrain: &Terrain) -> Result<Self> {
        let unplaced = |cause: &str| Error::setting(format!("{} {cause}", terrain.name()));
        let map = (terrain.description().grid.georeference.as_ref())
            .ok_or_else(|| unplaced("does not say where on the Earth it lies"))?;
        let crs = from_keys::crs(GeoKeys::of(map));
        let crs = if map.geographic && crs.geodesy.is_none() { Crs::wgs84() } else { crs };
        let unknown = || unplaced("is in a coordinate system that is not stated or not known");
        let (geodesy, unit) = match (crs.geodesy, crs.unit) {
            (Some(geodesy), MapUnit::Angle(degrees)) => (geodesy, degrees.to_radians()),
            (Some(geodesy), MapUnit::Length(metres)) => (geodesy, metres),
            _ => return Err(unknown()),
        };
        let [equator_m, pole_m] = geodesy.radii_m;
        let is_earth = (equator_m / WGS84_M[0] - 1.0).abs() < 0.01;
        let own = Ellipsoid { equator_m, eccentricity_squared: 1.0 - (pole_m / equator_m).powi(2) };
        // Where the shift of a datum is not known, its own degrees stand for WGS84's.
        let globes = [
            Crs::wgs84().geodesy.filter(|_| is_earth),
            Some(Geodesy { projection: GEOGRAPHIC.into(), ..geodesy.clone() }),
        ];
        let ways = globes
            .iter()
            .flatten()
            .find_map(|globe| geodesy.conversion_to(globe).zip(globe.conversion_to(&geodesy)));
        let (out, back) = ways.ok_or_else(unknown)?;
        let mut chart = Projected {
            origin: DVec2::from(map.origin) * unit,
            per_m: DVec2::from(map.step) * unit / DVec2::from(terrain.spacing_m()),
            ways: [Box::new(move |it| out.apply(it)), Box::new(move |it| back.apply(it))],
            repeat_m: None,
        };
        let middle_m = DVec2::from(terrain.home_m()) / 2.0;
        let middle = chart.place(middle_m).ok_or_else(unknown)?;
        let figure = if is_earth { Ellipsoid::WGS84 } else { own };
        if geodesy.is_mercator() {
            let east = chart.place(middle_m + DVec2::X * 1e4).ok_or_else(unknown)?;
            chart.repeat_m = Some([middle_m.x, 1e4 * TAU / (east.x - middle.x).rem_euclid(TAU)]);
        }
        if !map.geographic {
            return Ok(Self::new(Box::new(chart), figure, terrain));
        }
        // A shift of datum hardly changes across a grid.
        chart.origin = middle - middle_m * chart.per_m;
        let graticule =
            Graticule { origin: chart.origin, radians_per_m: chart.per_m, middle_m: middle_m.x };
        Ok(Self::new(Box::new(graticule), figure, terrain))
    }
}
