use crate::formats::{ReadOptions, ZUnit};
use crate::tests::inputs::support::tiff::{Field, Tiff};
use crate::tests::inputs::support::{
    Folder, Terrain, assert_refused, grid_of, hill_m, hills_m, read, read_with,
};

const SIZE: [u32; 2] = [37, 23];
const UTM: &[[u16; 2]] = &[[1024, 1], [3072, 32631]];
const WGS84: &[[u16; 2]] = &[[1024, 2], [2048, 4326]];

fn utm() -> Tiff {
    Tiff::new(SIZE).placed([400_000.0, 4_700_000.0], 30.0, UTM)
}

fn open(tiff: &Tiff, values: &[f32]) -> Terrain {
    read(&Folder::new().write("dem.TIFF", tiff.bytes(values)))
}

#[test]
fn every_layout_gives_the_same_heights() {
    let heights_m = hills_m(SIZE);
    let methods =
        [(1, 1), (32773, 1), (5, 1), (5, 2), (5, 3), (8, 2), (8, 3), (50000, 2), (50000, 3)];
    for (compression, predictor) in methods {
        let samples = [(1, 2), (2, 2), (1, 4), (2, 4), (2, 8), (3, 4), (3, 8)];
        for sample in samples.into_iter().filter(|sample| predictor < 3 || sample.0 == 3) {
            for choice in 0..8 {
                let [big_endian, big_tiff, tiled] = [1, 2, 4].map(|bit| choice & bit != 0);
                let tiff =
                    Tiff { sample, big_endian, big_tiff, tiled, compression, predictor, ..utm() };
                open(&tiff, &heights_m).assert_heights(&heights_m);
            }
        }
    }
}

#[test]
fn a_sparse_tile_is_no_data() {
    let tiff = Tiff { tiled: true, sparse: Some(1), ..utm() }.with(42113, Field::Text("-9999"));
    let expected_m =
        grid_of(SIZE, |x, y| if x / 16 == 1 && y < 16 { f32::NAN } else { hill_m(x, y) });
    open(&tiff, &hills_m(SIZE)).assert_heights(&expected_m);
}

#[test]
fn no_data_is_compared_as_the_stored_type() {
    let cases = [
        ((3, 4), "-9999.9", -9999.9, true),
        ((2, 2), "32767", 32767.0, true),
        ((1, 2), "-9999", 0.0, false),
        ((3, 4), "-3.40282e+38", f32::MIN, true),
    ];
    for (sample, declared, value, is_void) in cases {
        let mut values = hills_m(SIZE);
        values[5] = value;
        let terrain = open(&Tiff { sample, ..utm() }.with(42113, Field::Text(declared)), &values);
        assert_eq!(terrain.heights_m[5].is_nan(), is_void, "{declared}");
    }
}

#[test]
fn scale_and_offset_apply() {
    let items = r#"<GDALMetadata><Item name="OFFSET" sample="0" role="offset">-50</Item>
        <Item name="SCALE" sample="0" role="scale">0.25</Item></GDALMetadata>"#;
    let terrain =
        open(&Tiff { sample: (1, 2), ..utm() }.with(42112, Field::Text(items)), &hills_m(SIZE));
    terrain.assert_heights(&grid_of(SIZE, |x, y| hill_m(x, y) * 0.25 - 50.0));
    assert_eq!(terrain.grid.quantisation.unwrap().step_m, 0.25);

    let as_third_axis = Tiff::new(SIZE)
        .placed([0.0; 2], 30.0, &[[4096, 5703]])
        .with(33550, Field::Doubles(vec![30.0, 30.0, 0.25]))
        .with(33922, Field::Doubles(vec![0.0, 0.0, 0.0, 4e5, 4e6, -50.0]));
    open(&as_third_axis, &hills_m(SIZE)).assert_heights(&terrain.heights_m);
}

#[test]
fn south_up_rows_are_turned_over() {
    let mut matrix = vec![0.0; 16];
    (matrix[0], matrix[3], matrix[5], matrix[7], matrix[15]) = (30.0, 5000.0, 20.0, 9000.0, 1.0);
    let terrain = open(&Tiff::new(SIZE).with(34264, Field::Doubles(matrix)), &hills_m(SIZE));
    terrain.assert_heights(&grid_of(SIZE, |x, y| hill_m(x, 22 - y)));
    assert_eq!(terrain.grid.georeference.unwrap().origin, [5015.0, 9450.0]);
}

#[test]
fn a_point_pixel_is_tied_at_its_centre() {
    for (raster_type, origin) in [(1, [1015.0, 1985.0]), (2, [1000.0, 2000.0])] {
        let tiff = Tiff::new(SIZE).placed([1000.0, 2000.0], 30.0, &[[1025, raster_type]]);
        assert_eq!(open(&tiff, &hills_m(SIZE)).grid.georeference.unwrap().origin, origin);
    }
}

#[test]
fn spacing_is_true_on_the_ground() {
    // At 60° a degree is 55,800 m by 111,412 m, and Mercator doubles lengths.
    let cases: [(_, _, &[[u16; 2]], _, _); 6] = [
        ([10.0, 60.0115], 0.001, WGS84, [55.8, 111.412], "centre latitude"),
        ([10.0, 60.0115], 0.001, &[], [55.8, 111.412], "look like degrees"),
        ([400_000.0, 4_700_000.0], 30.0, WGS84, [30.0; 2], "cannot be"),
        ([0.0, 8_400_083.0], 30.0, &[[1024, 1], [3072, 3857]], [15.0; 2], "Mercator"),
        ([6e6, 2e6], 10.0, &[[1024, 1], [3072, 2227]], [3.048; 2], "feet"),
        ([0.0, 23.0], 1.0, &[], [1.0; 2], "coordinates are taken as metres"),
    ];
    for (corner, cell, keys, spacing_m, assumption) in cases {
        let terrain = open(&Tiff::new(SIZE).placed(corner, cell, keys), &hills_m(SIZE));
        terrain.assert_spacing(spacing_m);
        assert!(terrain.assumes(assumption), "{:?}", terrain.grid.assumptions);
    }
}

#[test]
fn heights_in_feet_become_metres_unless_overridden() {
    let folder = Folder::new();
    let tiff = Tiff::new(SIZE).placed([4e5, 4e6], 30.0, &[[1024, 1], [3072, 32631], [4096, 8228]]);
    let path = folder.write("feet.tif", tiff.bytes(&hills_m(SIZE)));
    read(&path).assert_heights(&grid_of(SIZE, |x, y| (f64::from(hill_m(x, y)) * 0.3048) as f32));
    read_with(&path, &ReadOptions { z_unit: Some(ZUnit::Metre), ..Default::default() })
        .assert_heights(&hills_m(SIZE));
}

#[test]
fn a_world_file_places_a_plain_tiff() {
    let folder = Folder::new();
    folder.write("dem.tfw", "5\r\n0\r\n0\r\n-2,5\r\n400000\r\n4700000\r\n");
    read(&folder.write("dem.tif", Tiff::new(SIZE).bytes(&hills_m(SIZE))))
        .assert_spacing([5.0, 2.5]);
}

#[test]
fn bad_files_are_refused_with_their_cause() {
    let (folder, values) = (Folder::new(), hills_m(SIZE));
    let refuse = |bytes: &[u8], words| assert_refused(&folder.write("bad.tif", bytes), words);
    refuse(&Tiff { compression: 34925, ..utm() }.bytes(&values), &["LZMA", "gdal_translate"]);
    refuse(&utm().bytes(&values)[..3000], &["truncated"]);
    refuse(&utm().with(256, Field::Longs(vec![200_000])).bytes(&values), &["claims more"]);
    refuse(&utm().bytes(&vec![f32::NAN; values.len()]), &["no-data"]);
}
