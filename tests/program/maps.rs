//! The pictures that `export` paints on the CPU, against what the renderer draws.

use crate::support::*;

/// Straight down on the middle of `dem.tif`, with pixels as wide as its cells.
const FROM_ABOVE: &str = "--size 240x240 --fov 2.2 --eye 2048,101000,2048.5 --look-at 2048,0,2048 \
                          --haze 0 --sun 180,80 --quality high --max-error 0.05";

/// How far the ground with `flags` is from the same ground with `drape` over it.
fn difference(folder: &Folder, flags: &str, drape: &str) -> f64 {
    folder.json(&format!("render dem.tif {FROM_ABOVE} {flags} -o own.png"));
    let water = flags.find("--water-level").map_or("", |at| &flags[at..]);
    folder.json(&format!("render dem.tif {FROM_ABOVE} {water} --drape {drape} -o draped.png"));
    mean_difference(&picture(&folder.path("own.png")), &picture(&folder.path("draped.png")))
}

#[test]
fn a_colour_map_that_is_draped_looks_like_the_ground_that_it_was_painted_from() {
    let folder = with_dem();
    folder.write("red.png", png([2, 1], png::ColorType::Rgb, &[200, 30, 0, 150, 30, 90]));
    folder.write("blue.png", png([1, 1], png::ColorType::Rgb, &[20, 60, 220]));
    folder.write("weights.png", png([2, 1], png::ColorType::Rgb, &[255, 0, 0, 0, 130, 0]));
    let info = folder.json("info dem.tif");
    let [low_m, high_m] = ["min_m", "max_m"].map(|key| info[key].as_f64().unwrap());
    let middle_m = low_m.midpoint(high_m);
    let cases = [
        String::new(),
        format!("--bands {low_m}:#204080,{middle_m}:#e0c040 --band-blend 60"),
        "--layer red.png --layer blue.png --layer-size 900 --splat weights.png".into(),
        "--drape red.png".into(),
        format!("--water-level {}", low_m.midpoint(middle_m)),
    ];
    for (number, flags) in cases.iter().enumerate() {
        folder.json(&format!("export dem.tif -o {number}.r16 --maps color {flags}"));
        let own = difference(&folder, flags, &format!("{number}_color.png"));
        assert!(own < 3.5, "{flags}: {own}");
    }
    let other = difference(&folder, "", "4_color.png");
    assert!(other > 10.0, "the test must tell maps apart: {other}");
}

#[test]
fn a_splat_map_sums_to_one_and_has_snow_and_forest_where_the_colours_do() {
    let folder = with_dem();
    folder.json("export dem.tif -o a.r16 --maps splat,color --map-size 600x300");
    let [splat, color] = ["a_splat.png", "a_color.png"].map(|name| picture(&folder.path(name)));
    assert_eq!(splat.size, [600, 300]);
    let mut counts = [0; 4];
    for (weights, &[red, green, _, _]) in splat.pixels.iter().zip(&color.pixels) {
        assert_eq!(weights.iter().map(|&it| u32::from(it)).sum::<u32>(), 255);
        let Some(material) = weights.iter().position(|&it| it == 255) else { continue };
        let is_fitting = [green > 70, red < 100 && green > red, red < 200, red == 255][material];
        assert!(is_fitting, "material {material} is {red}, {green}");
        counts[material] += 1;
    }
    assert!(counts.iter().all(|&count| count > 100), "{counts:?}");
}
