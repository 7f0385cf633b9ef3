//! Forests, stones and grass, the water's mirror, and what lies around the terrain.

use serde_json::{Value, json};

use crate::support::*;

const SIZE: &str = "--size 96x54 --validate --clouds 0";
/// From 100 m over the middle of a terrain of `slope`.
const DOWN: &str = "--eye 400,200,400 --look-at 400,0,400";

/// 800 m a side, with the height of each row from the north.
fn terrain(height_m: impl Fn(f64) -> f64) -> Folder {
    let row = |row| format!("{} ", height_m(20.0 * f64::from(row))).repeat(41) + "\n";
    let (folder, rows) = (Folder::new(), (0..41).map(row).collect::<String>());
    let header = "ncols 41\nnrows 41\nxllcorner 500000\nyllcorner 4000000\ncellsize 20\n";
    folder.write("a.asc", header.to_owned() + &rows);
    folder
}

/// It faces north, and is 100 m high in the middle.
fn slope(rise: f64) -> Folder {
    terrain(|z_m| 100.0 + rise * (z_m - 400.0))
}

fn shot(folder: &Folder, flags: &str) -> (Value, Picture, Vec<f32>) {
    let quality = if flags.contains("--quality") { "" } else { "--quality low" };
    let report =
        folder.json(&format!("render a.asc {SIZE} {quality} {flags} -o a.png --depth a.pfm"));
    (report, picture(&folder.path("a.png")), depths(&folder.path("a.pfm"), [96, 54]))
}

/// The share of the picture in which something stands more than `height_m` before the bare ground.
fn overgrown(folder: &Folder, flags: &str, height_m: f32) -> f64 {
    let [on, off] =
        ["on", "off"].map(|it| shot(folder, &format!("{flags} --detail 0 --nature {it}")).2);
    on.iter().zip(&off).filter(|(on, off)| *off - *on > height_m).count() as f64 / on.len() as f64
}

#[test]
fn trees_cover_a_slope_but_neither_water_nor_cliffs_nor_the_ground_over_their_line() {
    let (gentle, wooded) = (slope(0.45), format!("{DOWN} --tree-line 900 --snow-line 2000"));
    assert!(overgrown(&gentle, &wooded, 5.0) > 0.25);
    assert_eq!(overgrown(&gentle, &format!("{DOWN} --tree-line=-900 --snow-line 2000"), 6.0), 0.0);
    assert_eq!(overgrown(&gentle, &format!("{wooded} --water-level 190"), 0.5), 0.0);
    let facing = "--eye 400,130,310 --look-at 400,100,400 --tree-line 9000 --snow-line 9000";
    assert_eq!(overgrown(&slope(3.0), facing, 2.0), 0.0);
}

#[test]
fn plants_take_four_draws_are_culled_and_move_only_with_the_clock() {
    let (folder, flags) = (slope(0.45), "--nature on --tree-line 900 --eye 400,102,400 --look-at");
    let [ahead, again, later] =
        ["", "", "--clock 1"].map(|it| shot(&folder, &format!("{flags} 400,102,500 {it}")));
    assert_eq!([&ahead.0["draw_calls"], &ahead.0["plant_draw_calls"]], [1, 4]);
    assert!(ahead.1.pixels == again.1.pixels && ahead.2 != later.2);
    let triangles = |aim: &str| {
        let flags = format!("--nature on --tree-line 900 --eye 400,160,400 --look-at {aim}");
        shot(&folder, &flags).0["plant_triangles"].as_u64().unwrap()
    };
    // Those that cast shadows remain.
    assert!(3 * triangles("400,900,400") < 2 * triangles("400,100,500"));
    assert_eq!(shot(&folder, DOWN).0["plant_draw_calls"], 0);
}

#[test]
fn water_mirrors_the_ground() {
    let flags = "--nature on --water-level 20 --snow-line=-900 --sun 180,40 --fov 20 \
                 --eye 400,30,790 --look-at 400,0,500 --quality medium";
    // The eye sees only water, in which a hill of snow either shows or does not.
    let [open, walled] = [0.0, 0.8]
        .map(|rise| shot(&terrain(|z_m| rise * (200.0 - z_m).max(0.0)), flags).1)
        .map(|it| {
            share(&Picture { pixels: it.pixels[96 * 20..96 * 35].to_vec(), ..it }, |[r, _, b]| {
                r + 25 > b
            })
        });
    assert!(walled > open + 0.3, "{open} {walled}");
}

#[test]
fn the_terrain_has_sides_and_may_stand_on_a_clear_background() {
    let folder = slope(0.45);
    let from_south = "--eye 400,100,2400 --look-at 400,100,400 --fov 30 --background transparent";
    let opaque = |flags: &str| {
        let pixels = shot(&folder, &format!("{from_south} {flags}")).1.pixels;
        assert_eq!(pixels[0][3], 0);
        [pixels[96 * 27 + 48][3] == 255, pixels.iter().any(|it| (1..255).contains(&it[3]))]
    };
    assert_eq!([opaque(""), opaque("--edge open")], [[true, false], [false, false]]);
    assert_eq!([opaque("--msaa 4"), opaque("--render-scale 2")], [[true; 2]; 2]);
    folder.fails(
        &format!("render a.asc {from_south} --path a.json -o a.mp4"),
        2,
        &["transparent", ".png"],
    );
}

#[test]
fn a_frame_is_the_same_whichever_frames_came_before_it() {
    let folder = with_dem();
    let frames = [[300, 900, 3700], [2000, 700, 2400], [3900, 3000, 100], [2010, 690, 2390]]
        .map(|eye| json!({"eye": eye, "look_at": [2000, 300, 2000]}));
    folder.write("a.json", json!({"version": 1, "frames": frames}).to_string());
    for flags in ["--nature on", "--trees 40"] {
        let line = format!("render dem.tif --size 96x54 --validate --path a.json {flags}");
        folder.json(&format!("{line} -o all.png"));
        folder.json(&format!("{line} --frame-range 3.. -o last.png"));
        assert!(folder.bytes("all-00003.png") == folder.bytes("last-00003.png"), "{flags}");
    }
}

#[test]
fn objects_under_water_are_seen_through_it() {
    let (folder, roof) = (slope(0.45), format!("{DOWN} --objects a.hlod"));
    let corners = [-30_f32, 0.0, -30.0, 0.0, 0.0, 30.0, 30.0, 0.0, -30.0];
    folder.write("a.bin", corners.map(f32::to_le_bytes).concat());
    let model = json!({
        "asset": {"version": "2.0"},
        "scenes": [{"nodes": [0]}],
        "nodes": [{"mesh": 0, "translation": [400, 130, 400]}],
        "meshes": [{"primitives": [{"attributes": {"POSITION": 0}, "material": 0}]}],
        "materials": [{"pbrMetallicRoughness": {"baseColorFactor": [0.8, 0.1, 0.1, 1]}}],
        "accessors": [{"bufferView": 0, "componentType": 5126, "count": 3, "type": "VEC3"}],
        "bufferViews": [{"buffer": 0, "byteLength": 36}],
        "buffers": [{"uri": "a.bin", "byteLength": 36}],
    });
    folder.write("a.gltf", model.to_string());
    folder.json("bake a.gltf -o a.hlod");
    let bare = shot(&folder, DOWN).2;
    let blues = ["", "--water-level 170"].map(|flags| {
        let (_, picture, depths) = shot(&folder, &format!("{roof} {flags}"));
        let on_roof = (0..bare.len()).filter(|&it| depths[it] < bare[it] - 2.0);
        let pixels: Vec<_> = on_roof.map(|it| picture.pixels[it]).collect();
        assert!(pixels.len() > 50);
        share(&Picture { pixels, ..picture }, |[r, _, b]| b > r + 10)
    });
    assert!(blues[0] < 0.1 && blues[1] > 0.9, "{blues:?}");
}
