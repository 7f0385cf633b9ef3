//! Exports for an editor, put back together as that editor does from the values that are printed.

use serde_json::Value;

use crate::formats::{RawType, ReadOptions};
use crate::tests::inputs::support::files::pack;
use crate::tests::inputs::support::tiff::Tiff;
use crate::tests::inputs::support::{Folder, Terrain, grid_of, hills_m, read, read_with, stored};

/// 150 × 90 samples, 4 m and 6 m apart.
const INPUT: &str = "in.r32 --raw-size 150x90 --spacing 4,6";
const EXTENT_M: [f64; 2] = [596.0, 534.0];

fn plane_m(east_m: f64, south_m: f64) -> f64 {
    700.0 + 0.5 * east_m - 0.25 * south_m
}

fn export(flags: &str) -> (Folder, Value) {
    let folder = Folder::new();
    let heights_m = grid_of([150, 90], |x, y| plane_m((4 * x).into(), (6 * y).into()) as f32);
    folder.write("in.r32", pack(&heights_m, f32::to_le_bytes));
    let report = folder.json(&format!("export {INPUT} {flags}"));
    (folder, report)
}

fn numbers<const N: usize>(report: &Value, field: &str) -> [f64; N] {
    std::array::from_fn(|axis| report["import_settings"][field][axis].as_f64().unwrap())
}

/// `place` gives the metres east, up and south of a column, a row and their stored value.
#[track_caller]
fn assert_on_plane(file: &Terrain, tolerance_m: f64, place: impl Fn([f64; 3]) -> [f64; 3]) {
    let lines = grid_of(file.size(), |x, y| [x, y].map(f64::from));
    let mut farthest_m = [0.0_f64; 2];
    for ([column, row], &value) in lines.into_iter().zip(&file.heights_m) {
        let [east_m, up_m, south_m] = place([column, row, value.into()]);
        assert!((up_m - plane_m(east_m, south_m)).abs() < tolerance_m, "{column}, {row}: {up_m}");
        farthest_m = [farthest_m[0].max(east_m), farthest_m[1].max(south_m)];
    }
    assert!((0..2).all(|axis| (farthest_m[axis] - EXTENT_M[axis]).abs() < 4.0 * tolerance_m));
}

#[test]
fn unreal_gets_a_landscape_size_and_lands_at_the_true_height() {
    let (folder, report) = export("--for unreal -o land");
    let file = read_with(&folder.path("land.png"), &stored(65535.0));
    let components = numbers::<2>(&report, "Number of Components");
    assert_eq!(report["import_settings"]["Section Size"], "63x63 Quads");
    assert_eq!(report["import_settings"]["Sections Per Component"], "2x2");
    assert_eq!(file.size(), components.map(|count| 126 * count as u32 + 1));
    let [x, y, z] = numbers(&report, "Scale");
    let [_, _, location_cm] = numbers(&report, "Location");
    assert_on_plane(&file, 0.02, |[column, row, code]| {
        [column * x, location_cm + (code - 32768.0) / 128.0 * z, row * y].map(|cm| cm / 100.0)
    });
    assert_eq!(folder.json(&format!("landscape {INPUT}"))["z_location"], location_cm);
}

#[test]
fn unity_gets_a_power_of_two_plus_one_with_the_southern_row_first() {
    let (folder, report) = export("--for unity -o land");
    let options = ReadOptions { raw_type: Some(RawType::U16), ..stored(65535.0) };
    let file = read_with(&folder.path("land.raw"), &options);
    assert!(file.size() == [257; 2] && report["import_settings"]["Resolution"] == 257);
    let [width_m, height_m, length_m] = numbers(&report, "Terrain Size");
    let [_, base_m, _] = numbers(&report, "Position");
    assert_on_plane(&file, 0.02, |[column, row, code]| {
        let north_m = row / 256.0 * length_m;
        [column / 256.0 * width_m, base_m + code / 65535.0 * height_m, length_m - north_m]
    });
    let flags = report["flags"].as_str().unwrap();
    let info = folder.json(&format!("info land.raw {flags} --probe 0,0"));
    assert!((info["probes"][0]["height_m"].as_f64().unwrap() - 700.0).abs() < 0.02);
    folder.fails(&format!("export {INPUT} --for unity -o land.png"), 2, &["land.png", ".raw"]);
}

#[test]
fn godot_gets_float_metres_on_square_cells() {
    let (folder, report) = export("--for godot -o land");
    let spacing_m = report["import_settings"]["Vertex Spacing"].as_f64().unwrap();
    assert_on_plane(&read(&folder.path("land.exr")), 0.6, |[column, row, height_m]| {
        [column * spacing_m, height_m, row * spacing_m]
    });
}

#[test]
fn an_exr_keeps_every_bit_and_its_spacing_and_is_not_taken_for_shares() {
    let folder = Folder::new();
    let heights_m: Vec<_> = hills_m([70, 300]).iter().map(|it| it / 3001.0).collect();
    folder.write("in.r32", pack(&heights_m, f32::to_le_bytes));
    folder.json("export in.r32 --raw-size 70x300 --z-unit m --spacing 0.1,7 -o out.exr");
    let terrain = read(&folder.path("out.exr"));
    terrain.assert_heights(&heights_m);
    assert!(terrain.grid.spacing_m == [0.1, 7.0] && terrain.grid.assumptions.is_empty());
}

#[test]
fn a_given_spacing_is_written_into_the_file() {
    let folder = Folder::new();
    let systems: [(_, _, &[[u16; 2]], _); 2] = [
        ([5e5, 5e6], 30.0, &[[1024, 1], [3072, 32632]], true),
        ([8.0, 47.0], 0.001, &[[1024, 2], [2048, 4326]], false),
    ];
    for (corner, cell, keys, keeps_place) in systems {
        folder.write(
            "in.tif",
            Tiff::new([40; 2]).placed(corner, cell, keys).bytes(&hills_m([40; 2])),
        );
        for name in ["out.png", "out.exr", "out.tif"] {
            folder.json(&format!("export in.tif --spacing 5,8 -o {name}"));
            read(&folder.path(name)).assert_spacing([5.0, 8.0]);
        }
        let [before, after] =
            ["in.tif", "out.tif"].map(|name| read(&folder.path(name)).grid.georeference.unwrap());
        assert_eq!(before.origin == after.origin, keeps_place);
    }
}

#[test]
fn normal_and_slope_maps_hold_the_planes_own() {
    let normal = glam::DVec3::new(-0.5, 1.0, 0.25).normalize();
    for (flags, green) in [("-o land.png", -normal.z), ("--for unreal -o land", normal.z)] {
        let (folder, report) = export(&format!("{flags} --maps slope,normal,splat"));
        let picture = crate::Picture::open(folder.path("land_normal.png")).unwrap();
        assert_eq!(report["width"], picture.size[0]);
        let expected =
            [normal.x, green, normal.y, 1.0].map(|it| (127.5 * it + 127.5).round() as u8);
        assert!(picture.pixels.iter().all(|&pixel| pixel == expected), "{:?}", picture.pixels[0]);
        let slopes = read_with(&folder.path("land_slope.png"), &stored(90.0)).heights_m;
        assert!(
            slopes.iter().all(|&it| (f64::from(it) - normal.y.acos().to_degrees()).abs() < 0.01)
        );
        assert_eq!(folder.path("land_splat_snow.png").exists(), flags.contains("unreal"));
    }
}
