//! The system that GeoTIFF's keys describe: by its code, key by key, or as text.

use super::crs::{Crs, MapUnit};
use super::geodesy::{GEOGRAPHIC, Geodesy, WEB_MERCATOR, WGS84_M, radii_m};
use super::keys::{
    GEOGRAPHIC_CRS, GeoKeys, LINEAR_UNIT, MODEL_GEOGRAPHIC, MODEL_TYPE, PROJECTED_CITATION,
    PROJECTED_CRS,
};
use super::method::Method;
use super::{epsg, wkt};

const CITATION: u16 = 1026;
const GEOGRAPHIC_CITATION: u16 = 2049;
const DATUM: u16 = 2050;
const ANGULAR_UNIT: u16 = 2054;
const ANGULAR_UNIT_SIZE: u16 = 2055;
const EQUATORIAL_RADIUS: u16 = 2057;
const POLAR_RADIUS: u16 = 2058;
const INVERSE_FLATTENING: u16 = 2059;
const PRIME_MERIDIAN: u16 = 2061;
const TO_WGS84: u16 = 2062;
const PROJECTION: u16 = 3074;
const METHOD: u16 = 3075;
const LINEAR_UNIT_SIZE: u16 = 3077;

/// Each parameter, and the keys that one method or another keeps it in.
const PARAMETERS: [(&str, &[u16]); 7] = [
    ("lat_1", &[3078]),
    ("lat_2", &[3079]),
    ("lon_0", &[3080, 3084, 3088, 3095]),
    ("lat_0", &[3081, 3085, 3089]),
    ("x_0", &[3082, 3086, 3090]),
    ("y_0", &[3083, 3087, 3091]),
    ("k_0", &[3092, 3093]),
];

pub fn crs(keys: GeoKeys) -> Crs {
    let model = keys.code(MODEL_TYPE);
    let projected = keys.code(PROJECTED_CRS);
    let as_text = keys.text.split_once("ESRI PE String = ").map(|(_, text)| wkt::parse(text).0);
    // ArcGIS states no model for a projection that it gives as text, but does name its base.
    let has_projection = projected.or(keys.code(METHOD)).is_some()
        || as_text.as_ref().is_some_and(|it| matches!(it.unit, MapUnit::Length(_)));
    let is_geographic = model
        .map_or(!has_projection && keys.code(GEOGRAPHIC_CRS).is_some(), |it| {
            it == MODEL_GEOGRAPHIC
        });
    let code = if is_geographic { keys.code(GEOGRAPHIC_CRS) } else { projected };
    let mut crs = match (code, as_text) {
        (None, Some(crs)) if crs.unit != MapUnit::Unknown => return Crs { keys, ..crs },
        (None, _) if !is_geographic && wkt::names_web_mercator(&keys.text) => {
            Crs::from_epsg(WEB_MERCATOR, false)
        }
        (Some(code), _) => Crs::from_epsg(code, is_geographic),
        _ => Crs::default(),
    };
    if is_geographic {
        let size = keys
            .double(ANGULAR_UNIT_SIZE)
            .map(f64::to_degrees)
            .filter(|size| (1e-6..1e3).contains(size));
        let stated = keys.code(ANGULAR_UNIT).and_then(epsg::unit_deg).or(size);
        crs.unit = MapUnit::Angle(stated.or(code.map(epsg::system_unit_deg)).unwrap_or(1.0));
    } else {
        let size = keys.double(LINEAR_UNIT_SIZE).filter(|size| (1e-4..1e5).contains(size));
        let stated = keys.code(LINEAR_UNIT).and_then(epsg::unit_m).or(size);
        crs.unit = stated.map_or(crs.unit, MapUnit::Length);
    }
    let citations =
        [CITATION, if is_geographic { GEOGRAPHIC_CITATION } else { PROJECTED_CITATION }];
    let name = citations.into_iter().find_map(|key| keys.text(key)).unwrap_or_default();
    let name = name.chars().filter(|c| !c.is_control()).take(80).collect();
    let geodesy = crs.geodesy.or_else(|| spelled_out(&keys, crs.unit));
    Crs { name, geodesy, keys, ..crs }
}

fn spelled_out(keys: &GeoKeys, unit: MapUnit) -> Option<Geodesy> {
    let mut projection = match (unit, keys.code(PROJECTION)) {
        (MapUnit::Unknown, _) => return None,
        (MapUnit::Angle(_), _) => GEOGRAPHIC.into(),
        (_, Some(north @ 16_001..=16_060)) => format!("+proj=utm +zone={}", north - 16_000),
        (_, Some(south @ 16_101..=16_160)) => format!("+proj=utm +zone={} +south", south - 16_100),
        (MapUnit::Length(unit_m), _) => {
            let mut method = Method::with_code(keys.code(METHOD)?);
            for (name, places) in PARAMETERS {
                let scale = if name.starts_with(['x', 'y']) { unit_m } else { 1.0 };
                let value = places.iter().find_map(|&key| keys.double(key));
                method.parameters.extend(value.map(|value| (name, value * scale)));
            }
            method.into_projection()
        }
    };
    // EPSG numbers a datum 2,000 above its geographic system.
    let base = keys.code(GEOGRAPHIC_CRS).or_else(|| keys.code(DATUM)?.checked_sub(2000));
    if let Some((base, _)) = base.and_then(Geodesy::of_epsg) {
        projection += base.projection.strip_prefix(GEOGRAPHIC)?;
        return Some(Geodesy { projection, ..base });
    }
    projection
        .extend(keys.double(PRIME_MERIDIAN).filter(|&it| it != 0.0).map(|it| format!(" +pm={it}")));
    let radii_m = keys.double(EQUATORIAL_RADIUS).map_or(WGS84_M, |a| {
        let flattened = radii_m(a, keys.double(INVERSE_FLATTENING).unwrap_or(0.0));
        keys.double(POLAR_RADIUS).map_or(flattened, |b| [a, b])
    });
    Geodesy::new(projection, radii_m, keys.doubles(TO_WGS84).and_then(wkt::shift))
}
