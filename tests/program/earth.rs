//! Places, times, maps, viewsheds and overlays, through the program.

use std::ops::ControlFlow;

use orogen::{Heights, Terrain};
use serde_json::Value;

use crate::support::*;

/// On the equator, 0.001° a cell from 10° east and 0.1° north: a plain at 100 m, and from north to south a
/// ridge of 500 m at 10.1505° whose sides slope by 1 in 2.226.
fn with_ridge() -> Folder {
    let read_row = |_, out: &mut [f32]| {
        (0_i16..)
            .zip(out)
            .for_each(|(x, it)| *it = 100.0 + f32::from((10 - (x - 150).abs()).max(0)) * 50.0);
        Ok(())
    };
    let heights =
        Heights::from_map([1100, 200], [10.0, 0.001, 0.0, 0.1, 0.0, -0.001], "EPSG:4326", read_row);
    let folder = Folder::new();
    heights
        .unwrap()
        .bake_to_file(folder.path("ridge.orogen"), &Default::default(), |_| {
            ControlFlow::Continue(())
        })
        .unwrap();
    folder
}

fn numbers(value: &Value) -> Vec<f64> {
    value.as_array().unwrap().iter().map(|it| it.as_f64().unwrap()).collect()
}

#[track_caller]
fn assert_near(found: &[f64], expected: &[f64], slack: f64) {
    assert!(
        found.iter().zip(expected).all(|(a, b)| (a - b).abs() <= slack),
        "{found:?} and {expected:?}"
    );
}

const PLAIN: &str = "render ridge.orogen --size 160x90 --shading plain";

#[test]
fn flags_scenes_and_paths_stand_at_the_same_place() {
    let folder = with_ridge();
    let report = folder.json(&format!(
        "{PLAIN} --at 0.02,10.1 --above-ground 50 --toward 0.02,10.1505 -o flags.png"
    ));
    assert_near(&numbers(&report["at"]), &[0.02, 10.1], 1e-9);
    assert!(report["eye"][1] == 150.0 && report["curvature"] == true);
    folder.write("scene.toml", "inputs = \"ridge.orogen\"\nat = [0.02, 10.1]\naltitude = 150\ntoward = \"0°1.2'N 10°9.03'E\"\n");
    folder.json("render scene.toml --size 160x90 --shading plain -o scene.png");
    // 450 m up and 5,622 m off, less 2.2 m of the Earth's fall.
    let frames = r#"{"version": 2, "frames": [{"at": [0.02, 10.1], "above_ground": 50, "toward": [0.02, 10.1505], "toward_altitude": 600},
        {"at": [0.02, 10.1], "altitude": 150, "heading": 90, "pitch": 4.555}]}"#;
    folder.write("path.json", frames);
    folder.json(&format!("{PLAIN} --path path.json -o path.png"));
    let [eye, target] =
        ["eye", "look_at"].map(|key| report[key].to_string().replace(['[', ']'], ""));
    folder.json(&format!("{PLAIN} --curvature on --eye={eye} --look-at={target} -o again.png"));
    for name in ["scene.png", "path-00000.png", "path-00001.png", "again.png"] {
        assert!(
            mean_difference(&picture(&folder.path("flags.png")), &picture(&folder.path(name)))
                < 0.05,
            "{name}"
        );
    }
    let overridden = folder.json(
        "render scene.toml --size 16x9 --shading plain --eye 0,900,0 --heading 10 -o other.png",
    );
    assert!(overridden["eye"][1] == 900.0 && overridden["curvature"] == false);
}

#[test]
fn a_time_places_the_sun_and_what_cannot_be_placed_says_why() {
    let folder = with_ridge();
    // At this equinox, the sun was over 45.2° east.
    let report =
        folder.json(&format!("{PLAIN} --at 0,10.2 --time 2025-03-20T10:06:30+01:00 -o a.png"));
    assert_near(&numbers(&report["sun"]), &[90.0, 55.0], 0.1);
    folder.write("s.toml", "time = 2025-03-20T10:06:30+01:00");
    assert_eq!(folder.json(&format!("{PLAIN} s.toml --at 0,10.2 -o a.png"))["sun"], report["sun"]);
    folder.json("generate -o bare.png --size 33");
    folder.write("path.json", r#"{"version": 2, "frames": [{"at": [40, 10.1]}]}"#);
    for (arguments, cause) in [
        ("ridge.orogen --time 2025-03-20T10:00", "ambiguous"),
        ("ridge.orogen --at 10.1,0.02", "the latitude comes first"),
        ("ridge.orogen --at 0.5,10.1", "needs an altitude"),
        ("ridge.orogen --altitude 900", "needs 'at'"),
        ("ridge.orogen --path path.json", "path.json: frame 0: 40, 10.1 lies off"),
        ("ridge.orogen --viewshed 0,10.1 --viewshed-range 10", "in metres"),
        ("ridge.orogen --viewshed 3,3", "lies off"),
        ("bare.png --at 1,2", "bare.png does not say where"),
        ("--at 45.98,7.66", "orogen fetch --at=45.98,7.66"),
    ] {
        folder.fails(
            &format!("render {arguments} -o a.png"),
            2 - i32::from(cause.contains("json")),
            &[cause],
        );
    }
}

/// The values of a map, where its pixels' middles lie on the ridge's own samples.
fn values(folder: &Folder, name: &str) -> impl Fn(f64, f64) -> Option<f64> + use<> {
    let map = Terrain::open(folder.path(name)).unwrap();
    let earth = orogen::Earth::of(&map).unwrap();
    move |latitude, longitude| {
        let [x, z] = earth.position(latitude, longitude).unwrap();
        map.height_at(x, z).unwrap()
    }
}

#[test]
fn maps_of_slope_shadow_and_sight_lie_on_their_terrain() {
    let folder = with_ridge();
    assert_eq!(
        numbers(&folder.json("render ridge.orogen --ortho --shading slope -o slope.tif")["size"]),
        [1100.0, 200.0]
    );
    let slope = values(&folder, "slope.tif");
    assert_near(
        &[10.1395, 10.1455, 10.1555].map(|east| slope(0.0005, east).unwrap()),
        &[0.0, 24.187, 24.187],
        1e-2,
    );

    // From the west at 10°, the crest's shadow is 2,836 m long. It is drawn in three tiles.
    folder.json(
        "render ridge.orogen --ortho --shading shadow --sun 270,10 --size 2200x50 -o shadow.tif",
    );
    let light = values(&folder, "shadow.tif");
    assert_near(
        &[10.148, 10.153, 10.174, 10.178, 10.512, 11.09].map(|east| light(0.0, east).unwrap()),
        &[255.0, 0.0, 0.0, 255.0, 255.0, 255.0],
        0.5,
    );

    // From 30 m, the plain's horizon is 21.0 km off.
    folder.json("render ridge.orogen --ortho --viewshed 0.0005,10.5005 --viewshed-height 30 --viewshed-range 50000 -o sight.tif");
    let seen = values(&folder, "sight.tif");
    let along = [10.1455, 10.1525, 10.2505, 10.3305, 10.6805, 10.7005, 11.0505]
        .map(|east| seen(0.0005, east));
    assert_eq!(
        along,
        [Some(0.0), Some(255.0), Some(0.0), Some(255.0), Some(255.0), Some(0.0), None]
    );
    folder.fails("render ridge.orogen --ortho --resolution 0.001 -o a.tif", 2, &["--resolution"]);
}

#[test]
fn a_label_and_a_track_hide_behind_the_ridge_and_show_on_a_map() {
    let folder = with_ridge();
    let track = r#"<trk><trkseg><trkpt lat="-0.05" lon="10.2"/><trkpt lat="0.05" lon="10.2"/></trkseg></trk>"#;
    folder.write(
        "walk.gpx",
        format!(r#"<gpx><wpt lat="0" lon="10.18"><name>Hut</name></wpt>{track}</gpx>"#),
    );
    let draw = |arguments: &str| {
        let both = ["", "--overlay walk.gpx"].map(|overlay| {
            folder.json(&format!("{PLAIN} {arguments} {overlay} -o a.png"));
            picture(&folder.path("a.png"))
        });
        let is_lettered =
            share(&both[1], |color| color == [255; 3]) > share(&both[0], |color| color == [255; 3]);
        (
            is_lettered,
            share(&both[1], |color| color == [235, 50, 35]) > 0.0,
            both[0].pixels == both[1].pixels,
        )
    };
    assert_eq!(draw("--at 0,10.1 --heading 90"), (false, false, true));
    assert_eq!(draw("--at 0,10.1 --altitude 3000 --heading 90 --pitch=-15"), (true, true, false));
    assert!(draw("--ortho").0);
    folder.write("cut.geojson", r#"{"type": "LineString", "coordinates": [[10, 0], "#);
    folder.fails(
        &format!("{PLAIN} --overlay cut.geojson -o a.png"),
        1,
        &["cut.geojson: is not GeoJSON"],
    );
}

#[test]
fn a_flight_above_the_ground_clears_a_ridge() {
    let folder = with_ridge();
    let key = |time, longitude| {
        format!(r#"{{"time": {time}, "at": [0, {longitude}], "above_ground": 200}}"#)
    };
    let keys = [key(0, 10.1005), key(1, 10.2005)].join(",");
    folder.write("path.json", format!(r#"{{"version": 2, "keyframes": [{keys}]}}"#));
    let report = folder.json(&format!("{PLAIN} --path path.json --frame-range 15..16 -o a.png"));
    assert_near(&numbers(&report["eye"])[1..], &[650.0], 1.0);
}

#[test]
fn a_plain_map_has_its_contours_where_the_source_does() {
    let folder = with_ridge();
    let map = "render ridge.orogen --ortho --shading plain";
    folder.json(&format!("{map} -o bare.png"));
    folder.json(&format!("{map} --contours 400 -o lines.png"));
    let [bare, lines] = ["bare.png", "lines.png"].map(|name| picture(&folder.path(name)));
    let is_lined = |x: &usize| lines.pixels[110_000 + x][0] + 10 < bare.pixels[110_000 + x][0];
    assert_eq!((0..1100).filter(is_lined).collect::<Vec<_>>(), [146, 154]);
}

#[test]
fn a_flight_over_a_globe_has_the_sky_of_each_place_and_a_map_its_night() {
    let folder = Folder::new();
    let sea = Heights::from_map(
        [72, 36],
        [-180.0, 5.0, 0.0, 90.0, 0.0, -5.0],
        "EPSG:4326",
        |row, out| {
            out.fill(if row == 35 { 2e3 } else { -4e3 });
            Ok(())
        },
    );
    sea.unwrap()
        .bake_to_file(folder.path("globe.orogen"), &Default::default(), |_| {
            ControlFlow::Continue(())
        })
        .unwrap();
    folder.write(
        "path.json",
        r#"{"version": 2, "frames": [{"at": [0, 0], "pitch": 40}, {"at": [0, 170], "pitch": 40}]}"#,
    );
    let noon = "render globe.orogen --time 2025-03-20T12:07Z";
    assert_eq!(
        folder.json(&format!("{noon} --size 32x18 --path path.json -o sky.png"))["eye"][1],
        2.0
    );
    let bright = |name: &str| share(&picture(&folder.path(name)), |[_, _, blue]| blue > 120);
    // The night has its stars.
    assert!(bright("sky-00000.png") == 1.0 && bright("sky-00001.png") < 0.1);
    folder.json("render globe.orogen --time 2025-03-20T00:07Z --ortho --shading shadow -o day.png");
    let day = picture(&folder.path("day.png"));
    assert!((0.45..0.55).contains(&bright("day.png")) && day.pixels[18 * 72][0] == 255);
    folder.json(&format!("{noon} --ortho -o sea.png"));
    let [red, _, blue, _] = picture(&folder.path("sea.png")).pixels[18 * 72 + 36];
    assert!(red < 128 && blue > red, "the sea glints: {red}, {blue}");
    folder.json(&format!("{noon} --size 32x18 --at 0,0 --altitude 9e6 -o orbit.png"));
    assert!(bright("orbit.png") > 0.1);
}
