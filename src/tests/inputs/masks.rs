//! No-data that a file states other than by a value of its own, and the codecs of today's COGs.
//!
//! GDAL wrote the files in tests/fixtures/gdal, with the options that their names give.

use std::path::{Path, PathBuf};

use crate::tests::inputs::support::files::{asc, png16};
use crate::tests::inputs::support::tiff::{Field, Tiff};
use crate::tests::inputs::support::{Folder, assert_refused, grid_of, hill_m, hills_m, read};

pub const SIZE: [u32; 2] = [21, 19];

pub fn fixture(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/fixtures/gdal").join(name)
}

pub fn is_masked(x: u32, y: u32) -> bool {
    x < 4 && y < 3
}

#[test]
fn every_codec_and_kind_of_mask_gives_the_same_heights_and_voids() {
    let expected_m =
        grid_of(SIZE, |x, y| if is_masked(x, y) { f32::NAN } else { (100 + 3 * x + 7 * y) as f32 });
    for name in [
        "lerc_floats.tif",
        "lerc_integers.tif",
        "twelve_bits.tif",
        "inner_mask.tif",
        "outer_mask.tif",
        "alpha_band.tif",
        "webp_terrarium.tif",
    ] {
        println!("{name}");
        let terrain = read(&fixture(name));
        terrain.assert_heights(&expected_m);
        terrain.assert_spacing([10.0; 2]);
    }
}

#[test]
fn an_auxiliary_file_gives_the_place_the_scale_and_the_no_data() {
    let folder = Folder::new();
    let xml = r#"<PAMDataset><SRS>PROJCS["P",UNIT["foot",0.3048]]</SRS>
        <GeoTransform> 7.0e+05, 1.0e+02, 0, 9.0e+05, 0, -5.0e+01</GeoTransform>
        <PAMRasterBand band="1"><NoDataValue>7.0E+00</NoDataValue><UnitType>m</UnitType>
        <Offset>-20</Offset><Scale>0.5</Scale></PAMRasterBand></PAMDataset>"#;
    let values = [7.0, 8.0, 90.0, 1000.0];
    let tiff = Tiff { sample: (1, 2), ..Tiff::new([2, 2]) }.bytes(&values);
    for (name, bytes) in [("a.png", png16([2, 2], &values)), ("a.tif", tiff)] {
        folder.write(&format!("{name}.aux.xml"), xml);
        let terrain = read(&folder.write(name, bytes));
        terrain.assert_heights(&[f32::NAN, -16.0, 25.0, 480.0]);
        terrain.assert_spacing([30.48, 15.24]);
        assert_eq!(terrain.grid.georeference.unwrap().origin, [700_050.0, 899_975.0]);
    }
    let xml = r#"<PAMDataset><SRS>EPSG:4326</SRS><GeoTransform>8, 0.25, 0, 0.25, 0, -0.25</GeoTransform>
        <PAMRasterBand band="1"><UnitType>m</UnitType></PAMRasterBand></PAMDataset>"#;
    folder.write("a.png.aux.xml", xml);
    let terrain = read(&folder.path("a.png"));
    terrain.assert_heights(&values);
    assert_eq!(terrain.grid.spacing_m[0].round(), 27_830.0);
    folder.fails("export a.tif -o a.png", 0, &["a.png.aux.xml would override"]);
    folder.write("a.tif.aux.xml", "<PAMDataset><PAMRaster");
    assert!(read(&folder.path("a.tif")).assumes("a.tif.aux.xml"));
}

#[test]
fn a_mask_of_another_size_is_refused_by_name() {
    let folder = Folder::new();
    std::fs::copy(fixture("outer_mask.tif.msk"), folder.path("a.asc.msk")).unwrap();
    let path = folder.write("a.asc", asc([3, 3], [1e3; 2], &hills_m([3, 3])));
    assert_refused(&path, &["a.asc.msk", "another size"]);
}

#[test]
fn a_palette_on_a_map_does_not_replace_its_heights() {
    let tiff = Tiff { sample: (1, 1), ..Tiff::new([2, 2]) }
        .placed([4e5, 4e6], 30.0, &[[1024, 1], [3072, 32631]])
        .with(262, Field::Shorts(vec![3]))
        .with(320, Field::Shorts((0..768).map(|index| 65535 - 80 * index).collect()));
    let values = [3.0, 50.0, 120.0, 255.0];
    read(&Folder::new().write("a.tif", tiff.bytes(&values))).assert_heights(&values);
}

#[test]
fn every_command_warns_of_an_undeclared_mark_and_of_filled_voids() {
    let folder = Folder::new();
    let heights_m = grid_of([17; 2], |x, y| if [x, y] == [8, 9] { f32::NAN } else { hill_m(x, y) });
    let text = asc([17; 2], [1e3; 2], &heights_m);
    folder.write("declared.asc", &text);
    folder.write("bare.asc", text.replace("NODATA_value -9999\n", ""));
    let filling = [
        "export {} -o a.png",
        "export {} -o a.glb",
        "export {} -o a.glb --hlod --texture-size 4",
        "import {} -o a.orogen",
        "render {} -o a.png --size 8x8 --shading plain",
    ];
    for line in filling.into_iter().chain(["info {}", "landscape {}"]) {
        folder.fails(&line.replace("{}", "bare.asc"), 0, &["--nodata -9999"]);
    }
    for line in filling {
        folder.fails(&line.replace("{}", "declared.asc"), 0, &["1 samples", "filled", "--voids"]);
    }
}

#[test]
fn a_collar_of_zeros_is_warned_of_and_a_sea_is_not() {
    let folder = Folder::new();
    let says = |name: &str, shore_m: f32| {
        folder.write(name, asc([3, 2], [1e3; 2], &[0.0, 0.0, 500.0, 0.0, shore_m, 600.0]));
        let output = folder.command(&format!("info {name}")).output().unwrap();
        String::from_utf8_lossy(&output.stderr).contains("--nodata 0")
    };
    assert_eq!([says("warped.asc", 470.0), says("coast.asc", 3.0)], [true, false]);
}
