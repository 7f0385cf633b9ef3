use crate::tests::inputs::support::files::{asc, pack};
use crate::tests::inputs::support::tiff::{Field, Tiff};
use crate::tests::inputs::support::{Folder, grid_of, hill_m, hills_m, read, read_with, stored};

const SIZE: [u32; 2] = [50, 31];

#[test]
fn the_printed_flags_restore_integer_heights_exactly() {
    let folder = Folder::new();
    let heights_m = grid_of(SIZE, |x, y| hill_m(x, y) - 1200.0);
    folder.write("in.asc", asc(SIZE, [1000.0; 2], &heights_m));
    for name in ["out.png", "out.r16", "out.r32", "out.tif"] {
        let report = folder.json(&format!("export in.asc -o {name}"));
        folder.json(&format!("export {name} {} -o back.tif", report["flags"].as_str().unwrap()));
        let terrain = read(&folder.path("back.tif"));
        terrain.assert_heights(&heights_m);
        terrain.assert_spacing([30.0; 2]);
    }
}

#[test]
fn floats_use_all_sixteen_bits() {
    let folder = Folder::new();
    let heights_m = grid_of([40, 40], |x, y| hill_m(x, y) / 7.0);
    folder.write("in.r32", pack(&heights_m, f32::to_le_bytes));
    let range_m = &folder.json("export in.r32 -o out.png --exaggeration 2")["height_range_m"];
    let step_m = (range_m[1].as_f64().unwrap() - range_m[0].as_f64().unwrap()) as f32 / 65535.0;
    let restored_m = read(&folder.path("out.png")).heights_m;
    assert!(restored_m.iter().zip(heights_m).all(|(got, h)| (got - 2.0 * h).abs() < 0.52 * step_m));
    let codes = read_with(&folder.path("out.png"), &stored(65535.0)).heights_m;
    assert!(codes.contains(&0.0) && codes.contains(&65535.0));
}

#[test]
fn a_geotiff_keeps_its_place_and_its_no_data() {
    let folder = Folder::new();
    let mut heights_m = hills_m(SIZE);
    heights_m[333] = f32::NAN;
    let keys = [[1024, 2], [1025, 2], [2048, 4326]];
    let tiff = Tiff::new(SIZE).placed([7.0, 46.0], 0.125, &keys).with(42113, Field::Text("nan"));
    let before = read(&folder.write("in.tif", tiff.bytes(&heights_m))).grid;
    folder.json("export in.tif -o out.tif");
    let after = read(&folder.path("out.tif"));
    after.assert_heights(&heights_m);
    assert_eq!(after.grid.spacing_m, before.spacing_m);
    assert_eq!(after.grid.georeference.unwrap().origin, [7.0, 46.0]);
    folder.json("export in.tif -o filled.png");
    assert!((read(&folder.path("filled.png")).heights_m[333] - hill_m(33, 6)).abs() < 2.0);
}

#[test]
fn a_landscape_size_is_resampled_over_the_same_ground() {
    let folder = Folder::new();
    folder.write(
        "in.asc",
        asc([64, 43], [1000.0; 2], &grid_of([64, 43], |x, y| (2 * x + 3 * y) as f32)),
    );
    folder.json("export in.asc -o out.tif --landscape 127");
    let terrain = read(&folder.path("out.tif"));
    terrain.assert_heights(&grid_of([127; 2], |x, y| (x + y) as f32));
    terrain.assert_spacing([15.0, 10.0]);
    folder.fails("export in.asc -o out.png --landscape 1025", 2, &["1009"]);
}

#[test]
fn a_failure_harms_neither_the_input_nor_an_older_output() {
    let folder = Folder::new();
    folder.json("generate -o tile_x0_y0.png --size 9");
    let original = folder.bytes("tile_x0_y0.png");
    folder.fails("export . -o ./tile_x0_y0.png", 1, &["is an input"]);
    folder.write(
        "bad.asc",
        asc([2, 200], [0.0; 2], &grid_of([2, 200], |_, y| y as f32 + 2.0)).replace("201", "?"),
    );
    folder.fails("export bad.asc -o tile_x0_y0.png", 1, &["bad.asc", "line 206"]);
    folder.fails("export tile_x0_y0.png -o nowhere/out.r16", 1, &["cannot write"]);
    assert_eq!(folder.bytes("tile_x0_y0.png"), original);
    assert_eq!(folder.path("").read_dir().unwrap().count(), 2);
}
