use serde_json::json;

use crate::tests::inputs::support::Folder;
use crate::tests::inputs::support::files::{asc, utf16};

const SCENE: &str =
    "# Höhe\ninputs = [\"data/dem.asc\"]\nexaggeration = 2.5\nspacing = [4, 5]\nflip-y = true\n";

fn folder() -> Folder {
    let folder = Folder::new();
    folder.write("site/data/dem.asc", asc([2, 2], [1000.0; 2], &[10.0, 20.0, 30.0, 40.0]));
    folder
}

#[test]
fn every_way_of_saving_a_scene_reads_the_same() {
    let folder = folder();
    let texts = [
        SCENE.to_owned(),
        format!("\u{feff}{}", SCENE.replace('\n', "\r\n")),
        SCENE.replace("flip-y", "[orientation]\nFlip_Y"),
        SCENE.replace("[4, 5]", "\"4,5\""),
        SCENE.replace("[\"data/dem.asc\"]", r"'data\dem.asc'"),
        format!("{SCENE}chunk-size = 17\nheight-curve = [[0, 0], [1, 1]]\nraw-size = [3, 4]"),
    ];
    let latin1 = SCENE.chars().map(|letter| letter as u8).collect();
    for bytes in texts.map(String::into_bytes).into_iter().chain([utf16(SCENE), latin1]) {
        folder.write("site/scene.TOML", bytes);
        let info = folder.json("info site/scene.TOML --probe 0,0");
        assert_eq!(
            (&info["probes"][0]["height_m"], &info["spacing_m"]),
            (&json!(75.0), &json!([4.0, 5.0]))
        );
    }
}

#[test]
fn the_command_line_overrides_the_scene() {
    let folder = folder();
    folder.write("site/scene.toml", SCENE);
    assert_eq!(folder.json("info --exaggeration 1 site/scene.toml")["max_m"], 40.0);
    folder.write("other.asc", asc([2, 2], [1000.0; 2], &[2.0; 4]));
    assert_eq!(folder.json("info site/scene.toml other.asc")["max_m"], 5.0);
}

#[test]
fn a_scene_with_no_inputs_generates_its_terrain() {
    let folder = Folder::new();
    folder.write(
        "scene.toml",
        "preset = \"canyon\"\nseed = 7\nterrain-size = [40, 30]\nprobe = [[1, 2], [3, 4]]",
    );
    let flags = "info --preset canyon --seed 7 --terrain-size 40x30 --probe 1,2 --probe 3,4";
    assert_eq!(folder.json("info scene.toml"), folder.json(flags));
    assert!(folder.json("info")["width"].as_u64().unwrap() >= 2049);
}

#[test]
fn errors_give_the_line() {
    let folder = folder();
    let cases = [
        ("exaggeration", "exageration", ["line 3", "did you mean 'exaggeration'"]),
        ("2.5", "-1", ["line 3", "not a number from"]),
        ("2.5", "2,5", ["line 3", "decimals as 1.5"]),
        ("true", "\"yes\"", ["line 5", "true or false"]),
        ("dem.asc", "absent.asc", ["line 2", "does not exist"]),
        ("flip-y = true", "output = \"x.png\"", ["line 5", "command line"]),
        ("flip-y = true", "Spacing = 3", ["line", "also set"]),
    ];
    for (from, to, [line, cause]) in cases {
        folder.write("site/scene.toml", SCENE.replace(from, to));
        folder.fails("info site/scene.toml", 1, &["scene.toml", line, cause]);
    }
}
