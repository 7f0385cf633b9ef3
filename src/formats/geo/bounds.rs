//! An area as people give it: west, south, east and north, in degrees.

use std::fmt::{self, Display};
use std::str::FromStr;

use glam::DVec2;

use super::geodesy::{WGS84_M, degree_m};

/// The lowest coordinates, then the highest.
pub type Extent = [DVec2; 2];

/// The eastern edge lies past 180° if the area crosses the date line.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Bounds(pub Extent);

pub fn union([low, high]: Extent, other: Extent) -> Extent {
    [low.min(other[0]), high.max(other[1])]
}

pub fn shared([low, high]: Extent, other: Extent) -> Option<Extent> {
    Some([low.max(other[0]), high.min(other[1])]).filter(|[low, high]| low.cmplt(*high).all())
}

impl Bounds {
    /// The box around a circle, whose centre is a longitude and a latitude.
    pub fn around(centre: DVec2, radius_m: f64) -> Self {
        let reach_deg = radius_m / degree_m(centre.y, WGS84_M)[1];
        let across_deg = match centre.y.abs() + reach_deg < 90.0 {
            true => {
                (reach_deg.to_radians().sin() / centre.y.to_radians().cos()).asin().to_degrees()
            }
            false => return Self::new(-180.0, centre.y - reach_deg, 360.0, centre.y + reach_deg),
        };
        Self::new(
            centre.x - across_deg,
            centre.y - reach_deg,
            2.0 * across_deg,
            centre.y + reach_deg,
        )
    }

    fn new(west: f64, south: f64, width: f64, north: f64) -> Self {
        let west = west - 360.0 * ((west + 180.0) / 360.0).floor();
        Self([DVec2::new(west, south.max(-90.0)), DVec2::new(west + width, north.min(90.0))])
    }

    pub fn size_deg(self) -> DVec2 {
        self.0[1] - self.0[0]
    }

    /// The box around what this has in common with `other`, in whichever turn of the globe that is given.
    pub fn shared(self, other: Self) -> Option<Self> {
        let turned = (-2..=2).map(|turns| other.0.map(|it| it + DVec2::X * f64::from(360 * turns)));
        turned.filter_map(|other| shared(self.0, other)).reduce(union).map(Self)
    }
}

impl FromStr for Bounds {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let numbers: Option<Vec<f64>> = text.split(',').map(|it| it.trim().parse().ok()).collect();
        let Some(&[west, south, east, north]) = numbers.as_deref() else {
            return Err("give west, south, east and north in degrees, as in 7.5,45.9,7.9,46.1");
        };
        let are_within = |pair: [f64; 2], most: f64| pair.iter().all(|it| it.abs() <= most);
        if !are_within([west, east], 360.0) || !are_within([south, north], 90.0) {
            return Err(
                "these are not degrees in the order west, south, east, north: latitudes end at ±90, and longitudes at ±360",
            );
        }
        if south >= north {
            return Err("south must be less than north; the order is west, south, east, north");
        }
        let width = if west < east { east - west } else { east - west + 360.0 };
        if width <= 0.0 || west >= east && width > 180.0 {
            return Err(
                "west must be less than east, unless the area crosses the date line, as 179,-17,-179,-16 does",
            );
        }
        Ok(Self::new(west, south, width.min(360.0), north))
    }
}

impl Display for Bounds {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let [[west, south], [east, north]] =
            self.0.map(|it| ((it * 1e4).round() / 1e4 + 0.0).to_array());
        write!(formatter, "{west},{south},{east},{north}")
    }
}
