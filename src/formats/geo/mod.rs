//! Where a grid lies, and from that the true distance between its samples.

mod epsg;
pub mod keys;
pub mod sidecar;
mod wkt;

use std::f64::consts::PI;

use self::keys::GeoKeys;
use super::fault::{Decoded, Fault};
use super::options::ReadOptions;
use super::raster::Raster;
use crate::advice::Setting;
use crate::terrain::grid::Georeference;

const WGS84_RADIUS_M: f64 = 6_378_137.0;
const WGS84_FLATTENING: f64 = 1.0 / 298.257_223_563;

/// The unit of map coordinates.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum MapUnit {
    #[default]
    Unknown,
    Degree,
    /// This many metres on the ground.
    Length(f64),
    /// A metre at the equator, and less towards the poles.
    Mercator,
}

/// A coordinate reference system, as far as spacing and export need one.
#[derive(Clone, Debug, Default)]
pub struct Crs {
    pub unit: MapUnit,
    pub epsg: Option<u16>,
    pub keys: GeoKeys,
}

impl Crs {
    pub fn wgs84() -> Self {
        Self::from_epsg(4326, MapUnit::Degree)
    }

    fn from_epsg(code: u16, unit: MapUnit) -> Self {
        Self { unit, epsg: Some(code), keys: GeoKeys::for_epsg(code, unit == MapUnit::Degree) }
    }

    /// Metres in a map unit, if that is a foot of some kind.
    pub fn foot_m(&self) -> Option<f64> {
        match self.unit {
            MapUnit::Length(unit_m) if (0.3..0.31).contains(&unit_m) => Some(unit_m),
            _ => None,
        }
    }
}

/// The map position of a grid whose rows run from north to south.
#[derive(Clone, Debug)]
pub struct Placement {
    /// The centre of the north-west sample, unless only the spacing is known.
    pub origin: Option<[f64; 2]>,
    /// The change per column and per row; the second is negative.
    pub step: [f64; 2],
    pub crs: Crs,
}

impl Placement {
    pub fn new(origin: [f64; 2], step: [f64; 2], crs: Crs) -> Self {
        Self { origin: Some(origin), step, crs }
    }

    pub fn unlocated(spacing_m: [f64; 2]) -> Self {
        let crs = Crs { unit: MapUnit::Length(1.0), ..Crs::default() };
        Self { origin: None, step: [spacing_m[0], -spacing_m[1]], crs }
    }
}

/// Places a raster by the centre of its first stored sample and the moves per column and per row.
pub fn place(
    raster: &mut Raster,
    first: [f64; 2],
    per_column: [f64; 2],
    per_row: [f64; 2],
    crs: Crs,
) -> Decoded<()> {
    let lengths = [per_column, per_row].map(|[x, y]| x.hypot(y));
    if !lengths.iter().all(|length| (1e-12..1e8).contains(length))
        || !first.iter().all(|c| c.abs() < 1e12)
    {
        return Err(Fault::damaged("its cell size or origin is zero or out of range"));
    }
    let mut placement = Placement::new(first, [lengths[0], -lengths[1]], crs);
    if per_column[1].abs() > 1e-6 * lengths[0]
        || per_row[0].abs() > 1e-6 * lengths[1]
        || per_column[0] < 0.0
    {
        if !matches!(placement.crs.unit, MapUnit::Length(_) | MapUnit::Unknown) {
            return Err(Fault::new(
                "is rotated or mirrored on the map; straighten it with `gdalwarp FILE out.tif`",
            ));
        }
        raster.notes.push("The grid is rotated or mirrored on the map, and is shown as stored; `gdalwarp` turns it north-up.".into());
        placement.origin = None;
    } else if per_row[1] > 0.0 {
        raster.south_first = true;
        placement.origin = Some([first[0], first[1] + per_row[1] * f64::from(raster.size[1] - 1)]);
    }
    raster.placement = Some(placement);
    Ok(())
}

/// Places a web map tile by the zoom, x and y at the end of its path.
pub fn tile_placement(
    raster: &Raster,
    options: &ReadOptions,
    notes: &mut Vec<String>,
) -> Placement {
    let path = std::path::absolute(&raster.path).unwrap_or_default().with_extension("");
    let path = path.to_string_lossy();
    let words = path.trim_end_matches("@2x").rsplit(['/', '\\', '-', '_', '.']);
    let numbers: Vec<u32> = words.map_while(|word| word.parse().ok()).take(3).collect();
    let mut note = |sentence: &str| {
        notes.extend(
            options
                .spacing_m
                .is_none()
                .then(|| format!("{sentence}; {} overrides.", Setting::Spacing)),
        )
    };
    match numbers[..] {
        [y, x, zoom @ 0..=24] if x.max(y) < 1 << zoom && raster.size[0] == raster.size[1] => {
            note("The name is read as a web map tile's zoom, x and y");
            let half_world = PI * WGS84_RADIUS_M;
            let side = 2.0 * half_world / f64::from(1 << zoom);
            // Some services add a border of one or two pixels from the neighbouring tiles.
            let inner = 1 << raster.size[0].ilog2();
            let border = if matches!(raster.size[0] - inner, 2 | 4) {
                (raster.size[0] - inner) / 2
            } else {
                0
            };
            let step = side / f64::from(raster.size[0] - 2 * border);
            let along =
                |tile: u32| f64::from(tile) * side + (0.5 - f64::from(border)) * step - half_world;
            Placement::new(
                [along(x), -along(y)],
                [step, -step],
                Crs::from_epsg(3857, MapUnit::Mercator),
            )
        }
        _ => {
            note("The name gives no zoom, x and y, so samples are taken as 30 m apart");
            Placement::unlocated([30.0; 2])
        }
    }
}

/// The ground spacing in metres, and the georeference if there is one.
pub fn ground(
    placement: Option<&Placement>,
    size: [u32; 2],
    options: &ReadOptions,
    notes: &mut Vec<String>,
) -> ([f64; 2], Option<Georeference>) {
    let mut note = |sentence: &str| {
        notes.extend(
            options
                .spacing_m
                .is_none()
                .then(|| format!("{sentence}; {} overrides.", Setting::Spacing)),
        );
    };
    let Some(Placement { origin, step, crs }) = placement else {
        note("The file has no horizontal scale, so samples are taken as 1 m apart");
        return (options.spacing_m.unwrap_or([1.0; 2]), None);
    };
    let first = origin.unwrap_or([0.0; 2]);
    let last = [0, 1].map(|axis| first[axis] + step[axis] * f64::from(size[axis] - 1));
    let fits_globe = first[0] >= -361.0
        && last[0] <= 361.0
        && first[1] <= 90.0 - step[1]
        && last[1] >= -90.0 + step[1];
    let (unit, keys) = match crs.unit {
        MapUnit::Degree if !fits_globe => {
            note(
                "The coordinate system claims degrees, but the coordinates cannot be, so they are taken as metres",
            );
            (MapUnit::Length(1.0), GeoKeys::default())
        }
        MapUnit::Unknown
            if origin.is_some() && fits_globe && looks_like_degrees(first, last, *step) =>
        {
            note("No coordinate system is stated, and the coordinates look like degrees on WGS84");
            (MapUnit::Degree, Crs::wgs84().keys)
        }
        MapUnit::Unknown => {
            note("No horizontal unit is stated, so coordinates are taken as metres");
            (MapUnit::Length(1.0), crs.keys.clone())
        }
        unit => (unit, crs.keys.clone()),
    };
    let centre = (first[1] + last[1]) / 2.0;
    let unit_m = match unit {
        MapUnit::Degree => {
            note(&format!("Degrees become metres at the centre latitude, {centre:.2}°"));
            degree_m(centre.clamp(-89.99, 89.99))
        }
        MapUnit::Mercator => {
            let scale = 1.0 / (centre / WGS84_RADIUS_M).clamp(-8.0, 8.0).cosh();
            note(&format!(
                "Mercator metres are multiplied by {scale:.4}, their true length at the centre"
            ));
            [scale; 2]
        }
        MapUnit::Length(unit_m) => [unit_m; 2],
        MapUnit::Unknown => [1.0; 2],
    };
    let georeference = origin.map(|origin| Georeference {
        origin,
        step: *step,
        geographic: unit == MapUnit::Degree,
        geo_keys: keys.directory,
        geo_doubles: keys.doubles,
        geo_text: keys.text,
    });
    (options.spacing_m.unwrap_or([step[0] * unit_m[0], -step[1] * unit_m[1]]), georeference)
}

/// Local grids in metres also have small coordinates, but their cells are larger or they start at 0.
fn looks_like_degrees(first: [f64; 2], last: [f64; 2], step: [f64; 2]) -> bool {
    let starts_at_zero = first[0].abs() <= step[0] && last[1].abs().min(first[1].abs()) <= -step[1];
    let circles_globe = (last[0] - first[0] - 360.0).abs() <= 1.5 * step[0] && last[1] < -50.0;
    step[0] < 0.005 || (step[0] < 0.1 && !starts_at_zero) || circles_globe
}

/// Metres in a degree of longitude and of latitude.
fn degree_m(latitude_deg: f64) -> [f64; 2] {
    let (sin, cos) = latitude_deg.to_radians().sin_cos();
    let eccentricity_squared = WGS84_FLATTENING * (2.0 - WGS84_FLATTENING);
    let squeeze = 1.0 - eccentricity_squared * sin * sin;
    let normal_radius_m = WGS84_RADIUS_M / squeeze.sqrt();
    let meridian_radius_m = normal_radius_m * (1.0 - eccentricity_squared) / squeeze;
    [normal_radius_m * cos, meridian_radius_m].map(f64::to_radians)
}
