//! Folders as they are downloaded: other layers, previews, web tiles and tiles of several widths.

use png::ColorType;

use crate::formats::{Encoding, ReadOptions};
use crate::tests::inputs::support::files::{asc, pack, png, png16};
use crate::tests::inputs::support::tiff::Tiff;
use crate::tests::inputs::support::{
    Folder, assert_refused, grid_of, hill_m, hills_m, read, read_with, stored,
};

fn packed(size: [u32; 2], values: &[f32], code: impl Fn(f32) -> i32) -> Vec<u8> {
    let rgb = |value| {
        let [_, rgb @ ..] = code(value).to_be_bytes();
        rgb
    };
    png(size, ColorType::Rgb, &pack(values, rgb), |_| {})
}

#[test]
fn the_heights_are_picked_from_among_other_layers_and_previews() {
    let size = [8, 6];
    let layer = |value| asc(size, [1e3; 2], &[value; 48]);
    let folder = Folder::new();
    folder.write("aspect.asc", layer(270.0));
    folder.write("dem_slope.asc", layer(12.0));
    folder.write("valley.asc", asc(size, [1e3; 2], &hills_m(size)));
    folder.write("photo.png", png([2, 2], ColorType::Rgb, &[250, 0, 0].repeat(4), |_| {}));
    let terrain = read(&folder.path(""));
    terrain.assert_heights(&hills_m(size));
    assert!(terrain.assumes("left out"));
    folder.write("rainfall.asc", layer(800.0));
    assert_refused(&folder.path(""), &["rainfall.asc", "valley.asc", "different layers"]);
}

#[test]
fn a_layer_of_another_extent_is_never_taken_for_heights() {
    let (size, corner) = ([12, 10], [1e3; 2]);
    let with = |name: &str, part_size: [u32; 2], part_corner, values: &[f32]| {
        let folder = Folder::new();
        folder.write("valley.asc", asc(size, corner, &hills_m(size)));
        folder.write(name, asc(part_size, part_corner, values));
        folder
    };
    // Within the terrain, around it, and beside it.
    for (side, at) in [(4, [1090.0, 1060.0]), (30, [700.0; 2]), (4, [1360.0, 1e3])] {
        let values = vec![200.0; side * side];
        let terrain = read(&with("hillshade.asc", [side as u32; 2], at, &values).path(""));
        terrain.assert_heights(&hills_m(size));
        assert!(terrain.assumes("left out"));
    }
    for (side, at) in [(4, [1090.0, 1060.0]), (30, [700.0; 2])] {
        let folder = with("rain.asc", [side as u32; 2], at, &vec![-800.0; side * side]);
        assert_refused(&folder.path(""), &["rain.asc", "valley.asc", "different layers"]);
    }
    let crop_m = grid_of([4; 2], |column, row| hill_m(column + 3, row + 4));
    read(&with("crop.asc", [4; 2], [1090.0, 1060.0], &crop_m).path(""))
        .assert_heights(&hills_m(size));
}

#[test]
fn the_name_of_a_folder_that_holds_every_layer_does_not_count() {
    let (folder, size, corner) = (Folder::new(), [12, 10], [1e3; 2]);
    folder.write("slope study/valley.asc", asc(size, corner, &hills_m(size)));
    folder.write("slope study/hillshade.asc", asc(size, corner, &[200.0; 120]));
    read(&folder.path("slope study")).assert_heights(&hills_m(size));
}

#[test]
fn web_tiles_join_whether_rows_count_from_the_north_or_the_south() {
    let places = [false, true].map(|is_tms| {
        let folder = Folder::new();
        for [x, y] in [[0, 0], [0, 1], [1, 0], [1, 1]] {
            let heights_m = grid_of([32; 2], |column, row| hill_m(32 * x + column, 32 * y + row));
            let name = format!("10/{}/{}.png", 530 + x, if is_tms { 663 - y } else { 360 + y });
            folder.write(&name, packed([32; 2], &heights_m, |h| (h as i32 + 32768) << 8));
        }
        folder.write("9/265/180.png", packed([32; 2], &[5.0; 1024], |h| (h as i32 + 32768) << 8));
        let terrain = read(&folder.path(""));
        terrain.assert_heights(&hills_m([64; 2]));
        assert_eq!(terrain.assumes("TMS"), is_tms);
        terrain.grid.georeference.unwrap().origin.map(f64::round)
    });
    assert_eq!(places[0], places[1]);
}

#[test]
fn names_may_give_y_before_x() {
    let folder = Folder::new();
    for (x, y) in (0..6).map(|index| (index % 3, index / 3)) {
        let heights_m = grid_of([17; 2], |column, row| hill_m(16 * x + column, 16 * y + row));
        folder.write(&format!("Max_y{y}_x{x}.png"), png16([17; 2], &heights_m));
    }
    read_with(&folder.path(""), &stored(65535.0)).assert_heights(&hills_m([49, 33]));
}

#[test]
fn tiles_that_narrow_with_latitude_join_on_the_finer_columns() {
    let folder = Folder::new();
    let ramp_m = |longitude: f32, row: u32| 100.0 + 1200.0 * longitude + row as f32;
    for (north, columns, first_row) in [(61.0, 6, 0), (60.0, 12, 12)] {
        let keys = [[1024, 2], [1025, 2], [2048, 4326]];
        let cell = vec![1.0 / f64::from(columns), 1.0 / 12.0, 0.0];
        let tiff = Tiff::new([columns, 12])
            .placed([8.0, north], 1.0, &keys)
            .with(33550, crate::tests::inputs::support::tiff::Field::Doubles(cell));
        let values = grid_of(tiff.size, |x, y| ramp_m(x as f32 / columns as f32, first_row + y));
        folder.write(&format!("N{north}.tif"), tiff.bytes(&values));
    }
    let terrain = read(&folder.path(""));
    assert_eq!(terrain.size(), [12, 24]);
    let expected_m =
        grid_of([12, 24], |x, y| ramp_m(x.min(if y < 12 { 10 } else { 11 }) as f32 / 12.0, y));
    assert!(
        terrain.heights_m.iter().zip(expected_m).all(|(got, wanted)| (got - wanted).abs() < 1e-3)
    );
}

#[test]
fn gsi_tiles_are_signed_and_have_a_colour_for_no_data() {
    let bytes = packed([2, 2], &[-150.0, 377_600.0, -8_388_608.0, 25.0], |code| code as i32);
    let options = ReadOptions { encoding: Some(Encoding::Gsi), ..Default::default() };
    read_with(&Folder::new().write("a.png", bytes), &options).assert_heights(&[
        -1.5,
        3776.0,
        f32::NAN,
        0.25,
    ]);

    // Mapbox's packing makes a sea bed of these colours, and the name puts them in Japan.
    let heights_m = grid_of([64; 2], |x, y| (hill_m(x, y) / 2.0).round());
    let bytes = packed([64; 2], &heights_m, |height_m| 100 * height_m as i32);
    read(&Folder::new().write("12/3626/1617.png", bytes)).assert_heights(&heights_m);
}

#[test]
fn a_mapbox_tile_near_japan_is_not_taken_for_gsis() {
    let name = "12/3626/1617.png";
    let mapbox = |height_m: f32| (10.0 * height_m) as i32 + 100_000;
    let coast_m = grid_of([64; 2], |x, _| 12.0 * x as f32 - 465.0);
    let with_black_edge_m = grid_of([64; 2], |x, y| if x < 2 { -1e4 } else { (460 + y) as f32 });
    for heights_m in [coast_m, with_black_edge_m] {
        let bytes = packed([64; 2], &heights_m, mapbox);
        read(&Folder::new().write(name, bytes)).assert_heights(&heights_m);
    }
    let plain = packed([64; 2], &grid_of([64; 2], |x, _| (2000 + x) as f32), |code| code as i32);
    assert_refused(&Folder::new().write("plain.png", plain), &["more than one packing"]);
}

#[test]
fn heights_are_kept_whatever_their_names_and_neighbours() {
    let size = [8, 6];
    let half = |is_north: bool| {
        grid_of(size, |x, y| if (y < 3) == is_north { hill_m(x, y) } else { f32::NAN })
    };
    let folder = Folder::new();
    folder.write("north_dem.asc", asc(size, [1e3; 2], &half(true)));
    folder.write("Mt_Tri_south.asc", asc(size, [1e3; 2], &half(false)));
    folder.write("canopy_height.asc", asc(size, [1e3; 2], &[12.0; 48]));
    let mut random = fastrand::Rng::with_seed(1);
    let mut point = || format!("{:.2} {:.2} 7\n", 90.0 * random.f64(), 90.0 * random.f64());
    folder.write("benchmarks.xyz", (0..99).map(|_| point()).collect::<String>());
    read(&folder.path("")).assert_heights(&hills_m(size));
}
