//! Endless worlds, edits and detail, on the command line.

use orogen::{Region, Terrain};

use crate::support::*;

const SMALL: &str = "--size 96x54 --shading plain --no-objects";

#[test]
fn an_endless_world_shows_the_ground_of_its_generated_window() {
    let folder = Folder::new();
    folder.json("generate --preset hills --seed 4 --origin=-2000000,70 --size 200 -o a.orogen");
    let [endless, window] =
        [("--terrain-size endless --preset hills --seed 4", -2e7, 700.0), ("a.orogen", 0.0, 0.0)]
            .map(|(input, west_m, north_m)| {
                let (x, z) = (west_m + 1000.0, north_m + 1000.0);
                let view =
                    format!("--eye={x},2500,{z} --look-at={x},0,{z} --fov 20 --max-error 0.01");
                folder.json(&format!("render {input} {SMALL} {view} -o a.png --depth a.pfm"));
                let bytes = folder.bytes("a.pfm");
                let depths = bytes.as_rchunks().1.iter().rev().take(96 * 54);
                depths.map(|it| f32::from_le_bytes(*it)).collect::<Vec<_>>()
            });
    assert!(endless.iter().zip(&window).all(|(a, b)| (a - b).abs() < 0.2));
    folder.fails("export --terrain-size endless -o a.tif", 2, &["endless", "--origin"]);
    folder.fails("generate --origin 4194304,0 -o a.tif", 2, &["4194304"]);
}

#[test]
fn edits_lie_over_their_own_terrain_in_every_command() {
    let folder = with_dem();
    let terrain = Terrain::open(folder.path("dem.tif")).unwrap();
    terrain.set_heights(Region { first: [9, 7], size: [1, 1] }, &[7777.0]).unwrap();
    terrain.save_edits(folder.path("a.edits")).unwrap();
    folder.write("a.toml", "inputs = ['dem.tif']\nedits = 'a.edits'");
    folder.json("import a.toml -o b.orogen");
    folder.json("export dem.tif --edits a.edits -o b.tif");
    for input in ["a.toml", "b.orogen", "b.tif"] {
        let info = folder.json(&format!("info {input} --probe 9,7"));
        assert_eq!(info["probes"][0]["height_m"], 7777.0, "{input}");
    }
    folder.fails("info --terrain-size 257 --edits a.edits", 1, &["a.edits", "another terrain"]);
    folder.fails("info dem.tif --edits dem.tif", 1, &["dem.tif", "edits"]);
}

#[test]
fn detail_says_that_it_is_invented() {
    let line = format!("render dem.tif --detail 3 {SMALL} -o a.png");
    let folder = with_dem();
    let output = folder.command(&line).output().unwrap();
    assert!(
        output.status.success() && String::from_utf8_lossy(&output.stderr).contains("invented")
    );
}

#[test]
fn the_sculpt_path_times_its_edits() {
    let line = "bench dem.tif --size 96x54 --frames 3 --rounds 1 --variants gpu --paths sculpt";
    let run = &with_dem().json(line)["runs"][0];
    assert!(run["edit_ms"]["p50"].is_number() && run["measured_error_px"].as_f64().unwrap() <= 1.0);
}
