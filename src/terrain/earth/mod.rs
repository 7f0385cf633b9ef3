//! Where a terrain lies on the Earth, and how it is seen there. docs/earth.md has the reasoning.

mod bending;
mod bent;
mod sight;
mod sun;

use std::f64::consts::{FRAC_PI_2, TAU};
use std::fmt;
use std::sync::Arc;

use glam::{DMat3, DVec2, DVec3, Vec3Swizzles};
use parking_lot::Mutex;

pub use self::bent::Bending;
use super::Terrain;
use crate::geom::Ellipsoid;
use crate::{Error, Result};

/// A grid of degrees that spans more than this is drawn by a globe's formula, and not by a fit.
const REGION_DEGREES: f64 = 20.0;
const REGION_LATITUDE_DEGREES: f64 = 85.0;
/// Refraction fades out between these heights of the eye.
const AIR_M: [f64; 2] = [12e3, 40e3];

/// Between world space's x and z, and longitude and latitude in radians.
pub trait Chart: Send + Sync {
    fn place(&self, plan_m: DVec2) -> Option<DVec2>;
    fn plan_m(&self, place: DVec2) -> Option<DVec2>;
    fn graticule(&self) -> Option<&Graticule> {
        None
    }
}

/// A chart whose columns are meridians, and whose rows are evenly spaced parallels.
#[derive(Clone, Copy, Debug)]
pub struct Graticule {
    pub origin: DVec2,
    pub radians_per_m: DVec2,
    /// Longitudes are taken within half a turn of the terrain's middle.
    pub middle_m: f64,
}

impl Chart for Graticule {
    fn place(&self, plan_m: DVec2) -> Option<DVec2> {
        let place = self.origin + plan_m * self.radians_per_m;
        Some(place.with_y(place.y.clamp(-FRAC_PI_2, FRAC_PI_2)))
    }

    fn plan_m(&self, place: DVec2) -> Option<DVec2> {
        let (plan_m, turn_m) =
            ((place - self.origin) / self.radians_per_m, TAU / self.radians_per_m.x);
        Some(plan_m - DVec2::X * turn_m * ((plan_m.x - self.middle_m) / turn_m).round())
    }

    fn graticule(&self) -> Option<&Graticule> {
        Some(self)
    }
}

/// Where a terrain lies on the WGS84 ellipsoid, and how the air bends light there. A
/// [`Renderer`](crate::Renderer) that is given one draws the terrain curved. Clones are cheap.
///
/// World space stays the terrain's flat map, and y the height over the ellipsoid. What changes is where
/// a point is [seen](Self::seen). Latitudes, longitudes and angles are degrees.
///
/// ```no_run
/// # use orogen::{Earth, Terrain};
/// let terrain = Terrain::open("zermatt.orogen")?;
/// let earth = Earth::of(&terrain)?;
/// let [x, z] = earth.position(45.9833, 7.7853)?;
/// let camera = earth.camera([x, 3140.0, z], 265.0, 5.0, 30.0)?;
/// # Ok::<(), orogen::Error>(())
/// ```
#[derive(Clone)]
pub struct Earth {
    shared: Arc<Shared>,
    refraction: f64,
    sun_place_m: DVec2,
}

struct Shared {
    chart: Box<dyn Chart>,
    figure: Ellipsoid,
    /// The terrain's, along x and z.
    size_m: DVec2,
    /// A frame asks for the same one many times.
    last: Mutex<Option<(bent::Terms, Bending)>>,
}

/// The axes that are level at a point, with z down the map's columns, and the point from the centre.
struct Level {
    axes: DMat3,
    centred_m: DVec3,
    place: DVec2,
}

impl Earth {
    /// The usual coefficient of refraction.
    pub(crate) const REFRACTION: f64 = 0.13;

    pub(crate) fn new(chart: Box<dyn Chart>, figure: Ellipsoid, terrain: &Terrain) -> Self {
        let size_m = DVec3::from(terrain.bounds_m()[1]).xz();
        Self {
            shared: Arc::new(Shared { chart, figure, size_m, last: Mutex::default() }),
            refraction: if figure == Ellipsoid::WGS84 { Self::REFRACTION } else { 0.0 },
            sun_place_m: size_m / 2.0,
        }
    }

    /// The same with another coefficient of refraction, from -1 to 0.9: the Earth's radius over a ray's.
    /// By default it is 0.13. It fades out as the eye rises from 12 to 40 km.
    pub fn with_refraction(&self, coefficient: f64) -> Result<Self> {
        if !(-1.0..=0.9).contains(&coefficient) {
            return Err(Error::setting("the coefficient of refraction must be -1 to 0.9"));
        }
        Ok(Self { refraction: coefficient, ..self.clone() })
    }

    /// The same with the [`Environment`](crate::Environment)'s sun as it stands over `x`, `z`, and its azimuth
    /// from true north there. By default that is the terrain's middle. Elsewhere it stands otherwise.
    pub fn with_sun_over(&self, x: f64, z: f64) -> Result<Self> {
        self.level(DVec3::new(x, 0.0, z))?;
        Ok(Self { sun_place_m: DVec2::new(x, z), ..self.clone() })
    }

    /// The x and z of a place. It may lie off the terrain.
    pub fn position(&self, latitude: f64, longitude: f64) -> Result<[f64; 2]> {
        if !(latitude.abs() <= 90.0 && longitude.abs() <= 360.0) {
            return Err(Error::setting(
                "a latitude must be -90 to 90, and a longitude -360 to 360",
            ));
        }
        let place = DVec2::new(longitude, latitude).map(f64::to_radians);
        // A projection may fold the far side of the Earth onto its map.
        let is_true = |plan_m: &DVec2| {
            let up = |place| Ellipsoid::axes(place).y_axis;
            self.shared.chart.place(*plan_m).is_some_and(|it| up(it).distance(up(place)) < 1e-4)
        };
        self.shared.chart.plan_m(place).filter(is_true).map(Into::into).ok_or_else(|| {
            Error::setting(format!("{latitude}, {longitude} is not on the terrain's map"))
        })
    }

    /// The latitude and the longitude at `x`, `z`.
    pub fn place(&self, x: f64, z: f64) -> Result<[f64; 2]> {
        let place = self.charted(DVec2::new(x, z))?.map(f64::to_degrees);
        Ok([place.y, (place.x + 180.0).rem_euclid(360.0) - 180.0])
    }

    fn charted(&self, plan_m: DVec2) -> Result<DVec2> {
        self.shared.chart.place(plan_m).filter(|it| it.is_finite()).ok_or_else(|| {
            Error::setting(format!(
                "x = {}, z = {} is beyond the terrain's map",
                plan_m.x, plan_m.y
            ))
        })
    }

    fn centred_m(&self, point: DVec3) -> Result<DVec3> {
        Ok(self.shared.figure.centred_m(self.charted(point.xz())?, point.y))
    }

    fn level(&self, point: DVec3) -> Result<Level> {
        const STEP_M: DVec3 = DVec3::new(0.0, 0.0, 500.0);
        let place = self.charted(point.xz())?;
        let mut axes = Ellipsoid::axes(place);
        if self.shared.chart.graticule().is_none() {
            let ground = point.with_y(0.0);
            let down_m = self.centred_m(ground + STEP_M)? - self.centred_m(ground - STEP_M)?;
            let east = axes.y_axis.cross(down_m).normalize_or(axes.x_axis);
            axes = DMat3::from_cols(east, axes.y_axis, east.cross(axes.y_axis));
        }
        Ok(Level { axes, centred_m: self.shared.figure.centred_m(place, point.y), place })
    }

    fn refraction_at(&self, height_m: f64) -> f64 {
        self.refraction * ((AIR_M[1] - height_m) / (AIR_M[1] - AIR_M[0])).clamp(0.0, 1.0)
    }

    /// What refraction raises a point by, for each square metre of its distance.
    fn lift_per_m(&self, level: &Level, height_m: f64) -> f64 {
        let radius_m = self.shared.figure.radii_m(level.place.y).element_product().sqrt();
        self.refraction_at(height_m) / (2.0 * radius_m)
    }

    /// Its chart, if it is drawn as a globe or a part of one.
    pub(crate) fn globe(&self) -> Option<&Graticule> {
        self.shared.chart.graticule().filter(|it| {
            let span = self.shared.size_m * it.radians_per_m;
            span.abs().max_element() > REGION_DEGREES.to_radians()
                || it.origin.y.max(-it.origin.y - span.y) > REGION_LATITUDE_DEGREES.to_radians()
        })
    }

    /// The length of a turn along x, if the terrain goes all the way round.
    pub(crate) fn turn_m(&self, terrain: &Terrain) -> Option<f64> {
        let turn_m = TAU / self.globe()?.radians_per_m.x;
        let gap = (turn_m - self.shared.size_m.x) / terrain.spacing_m()[0];
        (-0.1..1.1).contains(&gap).then_some(turn_m)
    }

    pub(crate) fn is_in_degrees(&self) -> bool {
        self.shared.chart.graticule().is_some()
    }

    /// The ground's length of a metre of world space, along x and along z.
    pub(crate) fn scale_at(&self, plan_m: DVec2) -> Option<DVec2> {
        const STEP_M: f64 = 100.0;
        if let Some(chart) = self.shared.chart.graticule() {
            let latitude = chart.place(plan_m)?.y;
            let radii_m =
                self.shared.figure.radii_m(latitude) * DVec2::new(latitude.cos().max(1e-6), 1.0);
            return Some(radii_m * chart.radians_per_m.abs());
        }
        let along = |axis: DVec3| {
            let [from, to] = [-STEP_M, STEP_M]
                .map(|it| self.centred_m(plan_m.extend(0.0).xzy() + axis * it).ok());
            Some(from?.distance(to?) / (2.0 * STEP_M))
        };
        Some(DVec2::new(along(DVec3::X)?, along(DVec3::Z)?))
    }

    pub(crate) fn refraction(&self) -> f64 {
        self.refraction
    }

    pub(crate) fn sun_place_m(&self) -> DVec2 {
        self.sun_place_m
    }

    pub(crate) fn figure(&self) -> Ellipsoid {
        self.shared.figure
    }

    pub(crate) fn check(&self, terrain: &Terrain) -> Result<()> {
        let size_m = DVec3::from(terrain.bounds_m()[1]).xz();
        let is_own = size_m.abs_diff_eq(self.shared.size_m, 1e-9 * size_m.max_element());
        is_own.then_some(()).ok_or_else(|| Error::setting("the Earth is that of another terrain"))
    }
}

impl PartialEq for Earth {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.shared, &other.shared)
            && (self.refraction, self.sun_place_m) == (other.refraction, other.sun_place_m)
    }
}

impl fmt::Debug for Earth {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let middle_m = self.shared.size_m / 2.0;
        write!(
            formatter,
            "Earth({:?}, {})",
            self.place(middle_m.x, middle_m.y).ok(),
            self.refraction
        )
    }
}
