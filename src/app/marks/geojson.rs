//! GeoJSON: points with their names, lines, and the outlines of polygons.

use glam::DVec2;
use serde::Deserialize;
use serde_json::{Map, Value};

use super::shapes::{Shapes, Stroke, checked};

const NAMES: [&str; 3] = ["name", "title", "label"];

/// A collection, a feature or a geometry.
#[derive(Deserialize)]
#[serde(expecting = "a GeoJSON object")]
struct Object {
    #[serde(rename = "type")]
    kind: String,
    #[serde(default, alias = "geometries")]
    features: Vec<Object>,
    geometry: Option<Box<Object>>,
    #[serde(default)]
    coordinates: Value,
    properties: Option<Map<String, Value>>,
}

pub fn parse(text: &str) -> Result<Shapes, String> {
    let root: Object =
        serde_json::from_str(text).map_err(|cause| format!("is not GeoJSON: {cause}"))?;
    let mut shapes = Shapes::default();
    add(&root, &Map::new(), &mut shapes).map(|()| shapes)
}

fn add(object: &Object, inherited: &Map<String, Value>, shapes: &mut Shapes) -> Result<(), String> {
    let properties = object.properties.as_ref().unwrap_or(inherited);
    let property = |name: &str| {
        properties
            .iter()
            .find(|(key, value)| key.eq_ignore_ascii_case(name) && !value.is_null())
            .map(|it| it.1)
    };
    let (depth, is_line) = match object.kind.to_lowercase().as_str() {
        "featurecollection" | "feature" | "geometrycollection" => {
            return object
                .features
                .iter()
                .chain(object.geometry.as_deref())
                .try_for_each(|it| add(it, properties, shapes));
        }
        "point" => (0, false),
        "multipoint" => (1, false),
        "linestring" => (0, true),
        "multilinestring" | "polygon" => (1, true),
        "multipolygon" => (2, true),
        _ => return Err(format!("is not GeoJSON: there is no type {:?}", object.kind)),
    };
    let misshapen = || {
        format!(
            "the coordinates of a {} are not numbers, nested as that type has them",
            object.kind
        )
    };
    let place = |position: &Value| -> Result<DVec2, String> {
        let (longitude, latitude) =
            position[0].as_f64().zip(position[1].as_f64()).ok_or_else(misshapen)?;
        checked(longitude, latitude)
    };
    let mut parts = vec![&object.coordinates];
    for _ in 0..depth {
        let lists: Option<Vec<_>> = parts.iter().map(|it| it.as_array()).collect();
        parts = lists.ok_or_else(misshapen)?.into_iter().flatten().collect();
    }
    let name = NAMES.into_iter().find_map(property);
    let name =
        name.map_or(String::new(), |it| it.as_str().map_or_else(|| it.to_string(), Into::into));
    for part in parts.into_iter().filter(|it| it.as_array().is_none_or(|list| !list.is_empty())) {
        if !is_line {
            shapes.points.push((place(part)?, name.chars().take(200).collect()));
            continue;
        }
        shapes.strokes.push(Stroke {
            places: part
                .as_array()
                .ok_or_else(misshapen)?
                .iter()
                .map(place)
                .collect::<Result<_, _>>()?,
            color: property("stroke").and_then(Value::as_str).and_then(color),
            width_px: property("stroke-width")
                .and_then(Value::as_f64)
                .map(|it| it.clamp(1.0, 32.0) as f32),
        });
    }
    Ok(())
}

fn color(text: &str) -> Option<[u8; 3]> {
    let [red, green, blue, _] = egui::Color32::from_hex(text.trim()).ok()?.to_srgba_unmultiplied();
    Some([red, green, blue])
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_geometry_is_read_with_its_name_and_its_stroke() {
        let text = r##"{"type": "FeatureCollection", "features": [
            {"type": "Feature", "properties": {"NAME": "Dom", "label": 1}, "geometry": {"type": "MultiPoint", "coordinates": [[7, 46, 4545]]}},
            {"type": "Feature", "properties": null, "geometry": null},
            {"type": "Feature", "properties": {"stroke": "#0f0", "stroke-width": 5}, "geometry": {"type": "GeometryCollection", "geometries": [
                {"type": "MultiPolygon", "coordinates": [[[[1, 2], [3, 4]]]]}, {"type": "LineString", "coordinates": []}]}}]}"##;
        let places = vec![DVec2::new(1.0, 2.0), DVec2::new(3.0, 4.0)];
        let strokes = vec![Stroke { places, color: Some([0, 255, 0]), width_px: Some(5.0) }];
        assert_eq!(
            parse(text),
            Ok(Shapes { strokes, points: vec![(DVec2::new(7.0, 46.0), "Dom".into())] })
        );
        for (bad, cause) in
            [("[46, 120]", "swapped"), ("[512000, 4720150]", "ogr2ogr"), ("7", "nested")]
        {
            assert!(
                parse(&text.replace("[7, 46, 4545]", bad)).unwrap_err().contains(cause),
                "{bad}"
            );
        }
    }
}
