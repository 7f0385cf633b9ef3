//! GPX 1.0 and 1.1: tracks, routes and waypoints. Their elevations are left out.

use glam::DVec2;
use roxmltree::{Document, Node};

use super::shapes::{Shapes, Stroke, checked};
use crate::formats::nests_too_deep;

fn is(node: &Node<'_, '_>, name: &str) -> bool {
    node.tag_name().name().eq_ignore_ascii_case(name)
}

pub fn parse(text: &str) -> Result<Shapes, String> {
    if nests_too_deep(text) {
        return Err("its elements nest too deep".into());
    }
    let document = Document::parse(text).map_err(|cause| format!("is not whole XML: {cause}"))?;
    let root = document.root_element();
    if !is(&root, "gpx") {
        let name = root.tag_name().name();
        return Err(format!(
            "holds <{name}>, not <gpx>; convert it with: ogr2ogr NEW.geojson FILE"
        ));
    }
    let place = |node: Node<'_, '_>| {
        let number = |name: &str| {
            let value = node.attributes().find(|it| it.name().eq_ignore_ascii_case(name))?.value();
            value.trim().replace(',', ".").parse().ok()
        };
        let both = number("lon")
            .zip(number("lat"))
            .ok_or("a point needs a lat and a lon in degrees".into());
        both.and_then(|(longitude, latitude)| checked(longitude, latitude)).map_err(|cause| {
            format!("line {}: {cause}", document.text_pos_at(node.range().start).row)
        })
    };
    let mut shapes = Shapes::default();
    for node in root.descendants() {
        if is(&node, "trkseg") || is(&node, "rte") {
            let points = node.children().filter(|it| is(it, "trkpt") || is(it, "rtept"));
            let mut places: Vec<DVec2> = points.map(place).collect::<Result<_, _>>()?;
            // A track crosses the date line, and does not go round the Earth to avoid it.
            for index in 1..places.len() {
                places[index].x -=
                    360.0 * ((places[index].x - places[index - 1].x) / 360.0).round();
            }
            shapes.strokes.push(Stroke { places, ..Stroke::default() });
        } else if is(&node, "wpt") {
            let name = node.children().find(|it| is(it, "name")).and_then(|it| it.text());
            shapes.points.push((place(node)?, name.unwrap_or_default().into()));
        }
    }
    Ok(shapes)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn segments_routes_and_waypoints_are_read_and_a_bad_point_names_its_line() {
        let text = r#"<?xml version="1.0"?><gpx xmlns="http://www.topografix.com/GPX/1/1">
            <wpt lat="46" lon="7.5"><name><![CDATA[Hütte & Co]]></name></wpt>
            <rte><rtept lat="1" lon="2"/><rtept lat="3" lon="-179"/></rte>
            <trk><name>Day</name><trkseg><trkpt lat=" 45,5 " lon="7"><ele>9</ele></trkpt></trkseg><trkseg/></trk></gpx>"#;
        let shapes = parse(text).unwrap();
        assert_eq!(shapes.points, [(DVec2::new(7.5, 46.0), "Hütte & Co".into())]);
        let places: Vec<_> = shapes.strokes.into_iter().map(|it| it.places).collect();
        assert_eq!(
            places,
            [
                vec![DVec2::new(2.0, 1.0), DVec2::new(181.0, 3.0)],
                vec![DVec2::new(7.0, 45.5)],
                vec![]
            ]
        );
        assert!(
            parse(&text.replace(r#"lat="3""#, r#"lat="NaN""#)).unwrap_err().starts_with("line 3")
        );
        assert!(parse(&text[..200]).unwrap_err().contains("not whole"));
        assert!(parse(&"<gpx>".repeat(100_000)).unwrap_err().contains("too deep"));
        assert!(parse("<kml/>").unwrap_err().contains("<kml>"));
    }
}
