//! XYZ lists, binary grids with a header beside them, and files of kinds that are not read.

use crate::tests::inputs::support::files::{asc, hgt, pack, utf16};
use crate::tests::inputs::support::{Folder, assert_refused, grid_of, hill_m, hills_m, read};

const SIZE: [u32; 2] = [5, 4];

fn with_void() -> Vec<f32> {
    grid_of(SIZE, |x, y| if [x, y] == [2, 1] { f32::NAN } else { hill_m(x, y) + 0.5 })
}

#[test]
fn points_make_the_same_grid_in_any_order_and_dialect() {
    let places = grid_of(SIZE, |x, y| [7000.5 + 2.5 * f64::from(x), 9000.0 - 4.0 * f64::from(y)]);
    let mut points: Vec<_> = places.into_iter().zip(with_void()).collect();
    points.retain(|(_, height_m)| !height_m.is_nan());
    fastrand::Rng::with_seed(3).shuffle(&mut points);
    let text = |line: fn(f64, f64, f32) -> String| -> String {
        points.iter().map(|&([x, y], height_m)| line(x, y, height_m)).collect()
    };
    let plain = text(|x, y, z| format!("{x} {y} {z}\n"));
    let texts = [
        format!("X Y Z\n{}", plain.replace('\n', "\r\n")),
        format!("Survey of May\n\nx,y,z\n{}", plain.replace(' ', ",")),
        plain.replace(' ', ";").replace('.', ","),
        plain.replace(' ', ", "),
        format!("id;Northing;Easting;Elevation\n{}", text(|x, y, z| format!("7;{y};{x};{z}\n"))),
        format!("id,N,E,H\n{}", text(|x, y, z| format!("7,{y},{x},{z}\n"))),
        format!("n x y z\n{}", text(|x, y, z| format!("7 {x} {y} {z}\n"))),
        format!("grid_code,POINT_X,POINT_Y\n{}", text(|x, y, z| format!("{z},{x},{y}\n"))),
    ];
    for bytes in texts.map(String::into_bytes).into_iter().chain([utf16(&plain)]) {
        println!("{}", String::from_utf8_lossy(&bytes));
        let terrain = read(&Folder::new().write("a.xyz", bytes));
        terrain.assert_heights(&with_void());
        terrain.assert_spacing([2.5, 4.0]);
        assert_eq!(terrain.grid.georeference.unwrap().origin, [7000.5, 9000.0]);
    }
}

#[test]
fn points_that_are_no_grid_are_refused_with_their_cause() {
    let folder = Folder::new();
    let mut random = fastrand::Rng::with_seed(4);
    let cloud: String = (0..99)
        .map(|_| format!("{:.2} {:.2} 7\n", 90.0 * random.f64(), 90.0 * random.f64()))
        .collect();
    assert_refused(&folder.write("a.xyz", cloud), &["scattered"]);
    let square = "0 0 1\n1 0 2\n0 1 3\n1 1 4\n";
    assert_refused(
        &folder.write("a.xyz", format!("{square}1 0 9\n")),
        &["line 5", "second height"],
    );
    assert_refused(&folder.write("a.xyz", format!("{square}1 two 9\n")), &["line 5", "two"]);
}

#[test]
fn binary_grids_follow_their_header() {
    let folder = Folder::new();
    let place = "ncols 5\nnrows 4\nxllcorner 1000\nyllcorner 2000\ncellsize 30\nNODATA_value -1\n";
    folder.write("a.hdr", format!("{place}byteorder MSBFIRST\n"));
    let floats = pack(&with_void(), |h| if h.is_nan() { -1.0 } else { h }.to_be_bytes());
    let terrain = read(&folder.write("a.flt", &floats));
    terrain.assert_heights(&with_void());
    assert_eq!(terrain.grid.georeference.unwrap().origin, [1015.0, 2105.0]);
    assert_refused(&folder.write("a.flt", &floats[..79]), &["truncated"]);
    assert_refused(&folder.write("alone.flt", &floats), &["no .hdr"]);

    let heights_m = grid_of(SIZE, |x, y| hill_m(x, y) - 1300.0);
    let first = pack(&heights_m, |h| (h as i16).to_le_bytes());
    let with_second_band = |run: usize| {
        first.chunks(run).flat_map(|run| [run, &vec![9; run.len()]].concat()).collect()
    };
    for (layout, run) in [("bil", 10), ("bip", 2), ("bsq", 40)] {
        let header = "BYTEORDER I\nNROWS 4\nNCOLS 5\nNBANDS 2\nNBITS 16\nPIXELTYPE SIGNEDINT\n\
                      SKIPBYTES 3\nULXMAP 5000\nULYMAP 7000\nXDIM 10\nYDIM 20\n";
        folder.write("b.hdr", format!("{header}LAYOUT {layout}"));
        let terrain = read(&folder.write("b.bil", [vec![0; 3], with_second_band(run)].concat()));
        terrain.assert_heights(&heights_m);
        terrain.assert_spacing([10.0, 20.0]);
    }
}

#[test]
fn an_srtm_tile_may_be_any_square() {
    let folder = Folder::new();
    read(&folder.write("N00E020.hgt", hgt(&hills_m([400; 2])))).assert_heights(&hills_m([400; 2]));
    let terrain = read(&folder.write("N00E020.hgt", hgt(&hills_m([301; 2]))));
    terrain.assert_heights(&hills_m([301; 2]));
    assert_eq!(terrain.grid.georeference.unwrap().step, [1.0 / 300.0, -1.0 / 300.0]);
}

#[test]
fn a_cell_size_may_start_with_its_decimal_comma() {
    let text = asc(SIZE, [1e3; 2], &hills_m(SIZE)).replace("cellsize 30", "cellsize ,25");
    read(&Folder::new().write("a.asc", text)).assert_spacing([0.25; 2]);
}

#[test]
fn a_sound_file_of_another_kind_is_named_and_gets_advice_that_fits() {
    let folder = Folder::new();
    let cases: [(&str, &[u8], &str, bool); 7] = [
        ("a.img", b"EHFA_HEADER_TAG\0", "ERDAS", true),
        ("a.tif", b"CDF\x01\0\0", "NetCDF", true),
        ("a.grd", b"[general]\nncols=5\n", "raster package", true),
        ("a.hdr", b"NCOLS 5\nNROWS 4\n", "beside it", false),
        ("a.laz", b"LASF\0\0", "point cloud", false),
        ("a.tif", b"Rar!\x1a\x07", "archive", false),
        ("a.png", b"\xff\xd8\xff\xe0", "JPEG", false),
    ];
    for (name, bytes, kind, gdal_helps) in cases {
        let path = folder.write(name, bytes);
        let message = crate::Heights::open(&path).err().unwrap().to_string();
        assert!(message.contains(kind) && !message.contains("damaged"), "{message}");
        let command = message.split('`').nth(1).and_then(shlex::split).unwrap_or_default();
        assert_eq!(
            command.iter().any(|word| path == std::path::Path::new(word)),
            gdal_helps,
            "{message}"
        );
    }
}
