//! Coordinate reference systems, as far as spacing, mosaics, drapes and export need them.

use glam::DVec2;

use super::epsg;
use super::geodesy::{GEOGRAPHIC, Geodesy, WEB_MERCATOR, WGS84_M};
use super::keys::GeoKeys;

/// The unit of map coordinates.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum MapUnit {
    #[default]
    Unknown,
    /// This many degrees.
    Angle(f64),
    /// This many metres on the map.
    Length(f64),
}

#[derive(Clone, Debug, Default)]
pub struct Crs {
    pub unit: MapUnit,
    pub epsg: Option<u16>,
    pub name: String,
    pub geodesy: Option<Geodesy>,
    /// The system as it is stored and exported.
    pub keys: GeoKeys,
}

/// What a file says of its third axis.
#[derive(Clone, Copy, Debug, Default)]
pub struct Vertical {
    pub unit_m: Option<f64>,
    /// Values grow downwards.
    pub is_depth: bool,
}

impl Vertical {
    pub fn or(self, other: Self) -> Self {
        Self { unit_m: self.unit_m.or(other.unit_m), is_depth: self.is_depth || other.is_depth }
    }
}

impl MapUnit {
    /// In metres or radians.
    fn size(self) -> f64 {
        match self {
            Self::Unknown => 1.0,
            Self::Angle(degrees) => degrees.to_radians(),
            Self::Length(metres) => metres,
        }
    }
}

impl Crs {
    pub fn wgs84() -> Self {
        Self::from_epsg(4326, true)
    }

    pub fn from_epsg(code: u16, is_geographic: bool) -> Self {
        let known = Geodesy::of_epsg(code)
            .filter(|(it, _)| it.projection.starts_with(GEOGRAPHIC) == is_geographic);
        let (geodesy, unit_m) = known.unzip();
        let unit = match is_geographic {
            true => MapUnit::Angle(epsg::system_unit_deg(code)),
            false => MapUnit::Length(unit_m.unwrap_or(epsg::system_unit_m(code))),
        };
        Self {
            unit,
            epsg: Some(code),
            name: String::new(),
            geodesy,
            keys: GeoKeys::for_epsg(code, is_geographic),
        }
    }

    /// The system with this code, if points can be converted to it.
    pub fn known(code: u16) -> Option<Self> {
        let (geodesy, _) = Geodesy::of_epsg(code)?;
        let is_flat = !geodesy.projection.starts_with("+proj=geocent");
        geodesy.conversion_to(&geodesy).filter(|_| is_flat)?;
        Some(Self::from_epsg(code, geodesy.projection.starts_with(GEOGRAPHIC)))
    }

    /// The change of x in one turn round the globe, where x follows the longitude alone.
    pub fn turn(&self) -> Option<f64> {
        match (self.unit, self.epsg) {
            (MapUnit::Angle(unit_deg), _) => Some(360.0 / unit_deg),
            (MapUnit::Length(unit_m), Some(WEB_MERCATOR | 3395)) => {
                Some(std::f64::consts::TAU * WGS84_M[0] / unit_m)
            }
            _ => None,
        }
    }

    pub fn is(&self, other: &Self) -> bool {
        matches!(self.relation_to(other), Relation::Same)
    }

    pub fn shares_datum_with(&self, other: &Self) -> bool {
        let datum = |crs: &Self| {
            let geodesy = if crs.epsg == Some(WEB_MERCATOR) {
                Self::wgs84().geodesy
            } else {
                crs.geodesy.clone()
            };
            geodesy.map(|it| (it.radii_m, it.shift))
        };
        datum(self) == datum(other)
    }

    /// Metres in a map unit, if that is a foot of some kind.
    pub fn foot_m(&self) -> Option<f64> {
        match self.unit {
            MapUnit::Length(unit_m) if (0.3..0.31).contains(&unit_m) => Some(unit_m),
            _ => None,
        }
    }

    pub fn label(&self) -> String {
        match (self.name.as_str(), self.epsg) {
            ("", None) => "a system with no name".into(),
            ("", Some(code)) => format!("EPSG:{code}"),
            (name, None) => name.into(),
            (name, Some(code)) => format!("{name} (EPSG:{code})"),
        }
    }

    /// How this system's coordinates become those of `other`.
    pub fn relation_to(&self, other: &Self) -> Relation {
        let [from_unit, to_unit] = [self.unit, other.unit].map(MapUnit::size);
        let units_agree = (from_unit / to_unit - 1.0).abs() < 1e-7;
        let codes = self.epsg.zip(other.epsg);
        let geodesies = self.geodesy.as_ref().zip(other.geodesy.as_ref());
        let is_same = codes.is_some_and(|(a, b)| a == b) || geodesies.is_some_and(|(a, b)| a == b);
        if [self.unit, other.unit].contains(&MapUnit::Unknown) || is_same && units_agree {
            return Relation::Same;
        }
        if let Some(conversion) = geodesies.and_then(|(from, to)| from.conversion_to(to)) {
            let shifts_datum = conversion.shifts_datum;
            let convert = move |point: DVec2| Some(conversion.apply(point * from_unit)? / to_unit);
            return Relation::Convertible { convert: Box::new(convert), shifts_datum };
        }
        let planets_differ =
            geodesies.is_some_and(|(a, b)| (a.radii_m[0] - b.radii_m[0]).abs() > 3.0);
        let are_spelled_alike = geodesies
            .is_some_and(|(a, b)| a.projection.split(' ').next() == b.projection.split(' ').next());
        if codes.is_some() || !units_agree || planets_differ || are_spelled_alike {
            return Relation::Different;
        }
        Relation::Unknown
    }
}

pub type Convert = dyn Fn(DVec2) -> Option<DVec2> + Send + Sync;

pub enum Relation {
    /// The same system, or one of them states none.
    Same,
    Convertible {
        convert: Box<Convert>,
        shifts_datum: bool,
    },
    /// There is no way from one to the other here.
    Different,
    /// They have the same unit, and one is described too thinly to tell more.
    Unknown,
}
