//! What a `.prj` file says about units: well-known text of either version, or ArcInfo's keywords.

use super::keys::GeoKeys;
use super::{Crs, MapUnit, epsg};
use crate::formats::options::ZUnit;

pub fn names_web_mercator(text: &str) -> bool {
    let letters = text.to_uppercase().replace(|c: char| !c.is_ascii_alphabetic(), "");
    ["PSEUDOMERCATOR", "WEBMERCATOR", "MERCATORAUXILIARYSPHERE"]
        .iter()
        .any(|name| letters.contains(name))
}

/// The horizontal system, and the metres in the vertical unit if one is stated.
pub fn parse(wkt: &str) -> (Crs, Option<f64>) {
    let text = wkt.to_uppercase();
    if !text.contains('[') {
        return parse_keywords(&text);
    }
    let z_unit_m = node(&text, &["VERTCS[", "VERT_CS[", "VERTCRS["]).and_then(last_unit_m);
    let (unit, body) = if let Some(body) = node(&text, &["PROJCS[", "PROJCRS[", "LOCAL_CS["]) {
        let length = last_unit_m(body).map_or(MapUnit::Unknown, MapUnit::Length);
        (if names_web_mercator(body) { MapUnit::Mercator } else { length }, body)
    } else if let Some(body) = node(&text, &["GEOGCS[", "GEOGCRS[", "GEODCRS["]) {
        (MapUnit::Degree, body)
    } else {
        return (Crs::default(), z_unit_m);
    };
    let crs = match own_code(body) {
        Some(code) if epsg::is_mercator(code) => Crs::from_epsg(code, MapUnit::Mercator),
        Some(code) => Crs::from_epsg(code, unit),
        None if body.starts_with("\"GCS_WGS_1984\"") => Crs::wgs84(),
        None => Crs { unit, epsg: None, keys: GeoKeys::for_wkt(wkt.trim()) },
    };
    (crs, z_unit_m)
}

/// What lies between the brackets of the first node with one of these openings.
fn node<'a>(text: &'a str, openings: &[&str]) -> Option<&'a str> {
    let (_, rest) = openings.iter().find_map(|opening| text.split_once(opening))?;
    let mut depth = 1;
    let end = rest.find(|c| {
        depth += i32::from(c == '[') - i32::from(c == ']');
        depth == 0
    });
    Some(&rest[..end.unwrap_or(rest.len())])
}

/// A system's own unit follows those of its parts.
fn last_unit_m(body: &str) -> Option<f64> {
    let (_, unit) = body.rsplit_once("UNIT[")?;
    let size = unit.split([',', ']']).nth(1)?.trim().parse().ok()?;
    (!unit.starts_with("\"DEG") && (1e-4..1e5).contains(&size)).then_some(size)
}

/// The EPSG code that ends the node itself, and not one of its parts.
fn own_code(body: &str) -> Option<u16> {
    let (_, tail) = body.rsplit_once("[\"EPSG\",")?;
    tail.trim_end()
        .strip_suffix(']')?
        .trim_matches(['"', ' '])
        .parse()
        .ok()
        .filter(|&code| code < 32767)
}

fn parse_keywords(text: &str) -> (Crs, Option<f64>) {
    let value = |keyword: &str| {
        text.lines().find_map(|line| line.trim().strip_prefix(keyword)).map(str::trim)
    };
    let length_m = |name: &str| match name {
        "METERS" | "METER" | "METRES" => Some(1.0),
        "FEET" => Some(ZUnit::UsSurveyFoot.metres()),
        _ => None,
    };
    let unit = match value("PROJECTION") {
        Some("GEOGRAPHIC") => MapUnit::Degree,
        _ => value("UNITS").and_then(length_m).map_or(MapUnit::Unknown, MapUnit::Length),
    };
    (Crs { unit, ..Crs::default() }, value("ZUNITS").and_then(length_m))
}
