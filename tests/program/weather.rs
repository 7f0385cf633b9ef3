//! Clouds, mist, night, snow, the sea and the palettes.

use crate::support::*;

const AHEAD: &str = "--eye 300,900,3700 --look-at 2000,800,2000";
const DOWN: &str = "--eye 2000,1300,2000 --look-at 2000,0,2000 --fov 110";

fn shot(folder: &Folder, flags: &str) -> Picture {
    folder.json(&format!("render {flags} --size 96x54 --quality low --validate -o a.png"));
    picture(&folder.path("a.png"))
}

fn mean(picture: &Picture, rows: std::ops::Range<usize>) -> [f64; 3] {
    let pixels = &picture.pixels[96 * rows.start..96 * rows.end];
    [0, 1, 2].map(|i| pixels.iter().map(|it| f64::from(it[i])).sum::<f64>() / pixels.len() as f64)
}

#[test]
fn clouds_whiten_the_sky_and_shade_the_ground_and_mist_veils_only_that() {
    let folder = with_dem();
    let [clear, cloudy, misty] = ["", "--clouds 1", "--mist 1"]
        .map(|flags| shot(&folder, &format!("dem.tif {AHEAD} {flags}")));
    let (sky, ground) = (|it| mean(it, 0..10), |it| mean(it, 44..54));
    assert!(sky(&cloudy)[2] - sky(&cloudy)[0] < 0.7 * (sky(&clear)[2] - sky(&clear)[0]));
    assert!(ground(&cloudy)[1] < 0.9 * ground(&clear)[1]);
    assert!(ground(&misty)[2] > ground(&clear)[2] + 15.0 && sky(&misty) == sky(&clear));
}

#[test]
fn dusk_and_night_are_dark_but_not_black() {
    let folder = with_dem();
    let [day, dusk, night] = [40, -5, -30].map(|degrees| {
        mean(&shot(&folder, &format!("dem.tif {DOWN} --sun 90,{degrees}")), 0..54)[1]
    });
    assert!([dusk, night].iter().all(|it| (10.0..0.6 * day).contains(it)), "{day} {dusk} {night}");
}

#[test]
fn the_lines_and_the_palette_change_the_ground() {
    let folder = with_dem();
    let of = |flags| mean(&shot(&folder, &format!("dem.tif {DOWN} --sun 0,90 {flags}")), 0..54);
    let (usual, arid) = (of("--snow-line 9000"), of("--palette arid"));
    assert!(of("--snow-line=-900")[2] > usual[2] + 50.0);
    assert!(of("--snow-line 9000 --tree-line=-900")[1] > usual[1] + 2.0);
    assert!(arid[0] > arid[1] + 10.0 && usual[1] > usual[0]);
}

#[test]
fn a_sea_at_zero_is_water_from_above_and_from_below() {
    let folder = Folder::new();
    let rows = "0 0 0 0 0 0 0 50 90\n".repeat(9);
    folder.write(
        "a.asc",
        format!("ncols 9\nnrows 9\nxllcorner 500000\nyllcorner 4000000\ncellsize 100\n{rows}"),
    );
    let view = |flags| mean(&shot(&folder, &format!("a.asc --fov 20 {flags}")), 0..54);
    let down = "--eye 300,200,400 --look-at 300,0,400";
    let [sea, land, under] =
        [down.to_owned(), format!("{down} --no-sea"), format!("{down} --water-level 210")]
            .map(view);
    assert!(
        sea[2] > sea[0] + 15.0 && land[2] < land[0] && under[2] > under[0] + 15.0,
        "{sea:?} {land:?} {under:?}"
    );
}

#[test]
fn an_eye_under_the_ground_is_told_so_and_a_tiny_terrain_is_not_cut() {
    let folder = with_dem();
    let line = "render dem.tif --size 32x18 --shading plain -o a.png";
    let output = folder.command(&format!("{line} --eye 900,-5,900")).output().unwrap();
    assert!(String::from_utf8_lossy(&output.stderr).contains("under the ground"));
    let small = "--spacing 0.0016 --exaggeration 0.0001 --eye 0.2,0.08,0.2 --look-at 0.2,0,0.2";
    folder.json(&format!("{line} {small} --depth a.pfm"));
    let depths = depths(&folder.path("a.pfm"), [32, 18]).into_iter();
    assert!(depths.clone().all(f32::is_finite) && depths.fold(1.0, f32::min) < 0.05);
}
