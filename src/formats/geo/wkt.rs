//! The system that a `.prj` file describes: well-known text of either version, or ArcInfo's keywords.

use super::crs::{Crs, MapUnit, Vertical};
use super::epsg;
use super::geodesy::{GEOGRAPHIC, Geodesy, WEB_MERCATOR, radii_m};
use super::keys::GeoKeys;
use super::method::{Method, letters, parameter_named};
use super::wkt_tree::Node;
use crate::formats::options::ZUnit;

const PROJECTED: &[&str] = &["projcs", "projcrs", "projectedcrs", "localcs", "engcrs"];
const GEODETIC: &[&str] = &["geogcs", "geogcrs", "geodcrs", "geographiccrs", "geodeticcrs"];

pub fn names_web_mercator(text: &str) -> bool {
    let letters = letters(text);
    ["pseudomercator", "webmercator", "mercatorauxiliarysphere"]
        .iter()
        .any(|name| letters.contains(name))
}

/// PROJ's words for a Helmert shift to WGS84.
pub fn shift(numbers: &[f64]) -> Option<String> {
    let words: Vec<_> = numbers.iter().map(f64::to_string).collect();
    matches!(words.len(), 3 | 7).then(|| format!("+towgs84={}", words.join(",")))
}

pub fn parse(text: &str) -> (Crs, Vertical) {
    if let Some(code) =
        text.trim().to_uppercase().strip_prefix("EPSG:").and_then(|it| it.parse().ok())
    {
        let is_geographic =
            Geodesy::of_epsg(code).is_some_and(|(it, _)| it.projection.starts_with(GEOGRAPHIC));
        return (Crs::from_epsg(code, is_geographic), Vertical::default());
    }
    if !text.contains(['[', '(']) || text.trim_start().to_uppercase().starts_with("PROJECTION ") {
        return parse_keywords(&text.to_uppercase());
    }
    let root = Node::parse(text);
    let vertical = root.find(&["vertcs", "vertcrs", "verticalcrs"]).map(vertical);
    (horizontal(&root).unwrap_or_default(), vertical.unwrap_or_default())
}

fn length_m(node: &Node<'_>) -> Option<f64> {
    node.unit().filter(|size| (1e-4..1e5).contains(size))
}

/// Files round the size of a degree or a grad, which must come out exact.
fn angle_deg(node: &Node<'_>) -> Option<f64> {
    let degrees = node.unit()?.to_degrees();
    let exact = [1.0, 0.9].into_iter().find(|exact| (degrees / exact - 1.0).abs() < 1e-4);
    exact.or(Some(degrees).filter(|size| (1e-6..1e3).contains(size)))
}

fn vertical(node: &Node<'_>) -> Vertical {
    let points_down =
        |axis: &Node<'_>| axis.values.get(1).is_some_and(|it| it.eq_ignore_ascii_case("down"));
    let is_reversed =
        |it: &Node<'_>| letters(it.name()) == "direction" && it.number(1) == Some(-1.0);
    let is_depth = node.all(&["axis"]).any(points_down)
        || node.all(&["parameter"]).any(is_reversed)
        || node.epsg_code().is_some_and(epsg::is_depth);
    Vertical { unit_m: length_m(node), is_depth }
}

fn horizontal(root: &Node<'_>) -> Option<Crs> {
    let projected = root.find(PROJECTED);
    let node = projected.or_else(|| root.find(GEODETIC))?;
    let is_geographic = projected.is_none();
    let code = node.epsg_code().or((node.name() == "GCS_WGS_1984").then_some(4326));
    let code = code.or(names_web_mercator(node.source).then_some(WEB_MERCATOR));
    let mut crs = code.map_or_else(
        || Crs { keys: GeoKeys::for_wkt(node.source), ..Crs::default() },
        |code| Crs::from_epsg(code, is_geographic),
    );
    crs.unit = match is_geographic {
        true => MapUnit::Angle(angle_deg(node).unwrap_or(1.0)),
        false => length_m(node).map_or(crs.unit, MapUnit::Length),
    };
    crs.name = node.name().chars().filter(|c| !c.is_control()).take(80).collect();
    crs.geodesy = crs.geodesy.or_else(|| spelled_out(node, is_geographic));
    Some(crs)
}

fn spelled_out(node: &Node<'_>, is_geographic: bool) -> Option<Geodesy> {
    let mut projection =
        if is_geographic { GEOGRAPHIC.into() } else { method(node)?.into_projection() };
    let meridian =
        node.find(&["primem"]).and_then(|it| Some(it.number(1)? * angle_deg(it).unwrap_or(1.0)));
    projection.extend(meridian.filter(|&it| it != 0.0).map(|it| format!(" +pm={it}")));
    let ellipsoid = node.find(&["spheroid", "ellipsoid"])?;
    let equatorial_m = ellipsoid.number(1)? * length_m(ellipsoid).unwrap_or(1.0);
    let helmert = node
        .find(&["towgs84"])
        .and_then(|it| shift(&(0..8).map_while(|at| it.number(at)).collect::<Vec<_>>()));
    Geodesy::new(projection, radii_m(equatorial_m, ellipsoid.number(2)?), helmert)
}

/// In version 1 the parameters have their system's units, and in version 2 their own.
fn method(system: &Node<'_>) -> Option<Method> {
    let holder = system.all(&["conversion"]).next().unwrap_or(system);
    let mut method = Method::named(holder.all(&["projection", "method"]).next()?.name());
    for parameter in holder.all(&["parameter"]) {
        let Some(name) = parameter_named(parameter.name()) else { continue };
        let unit = match name {
            "k_0" => None,
            "x_0" | "y_0" => length_m(parameter).or(length_m(system)),
            _ => angle_deg(parameter).or_else(|| angle_deg(system.find(GEODETIC)?)),
        };
        method.parameters.insert(name, parameter.number(1)? * unit.unwrap_or(1.0));
    }
    Some(method)
}

fn parse_keywords(text: &str) -> (Crs, Vertical) {
    let value = |keyword: &str| {
        text.lines().find_map(|line| line.trim().strip_prefix(keyword)).map(str::trim)
    };
    let length_m = |name: &str| match name {
        "FEET" => Some(ZUnit::UsSurveyFoot.metres()),
        _ => epsg::named_unit_m(name),
    };
    let unit = match (value("PROJECTION"), value("UNITS")) {
        (Some("GEOGRAPHIC"), Some("DS")) => MapUnit::Angle(1.0 / 3600.0),
        (Some("GEOGRAPHIC"), _) => MapUnit::Angle(1.0),
        (_, units) => units.and_then(length_m).map_or(MapUnit::Unknown, MapUnit::Length),
    };
    (
        Crs { unit, ..Crs::default() },
        Vertical { unit_m: value("ZUNITS").and_then(length_m), is_depth: false },
    )
}
