//! Heights that are their own coordinates show where reprojection takes each sample from.

use glam::DVec2;

use crate::formats::{self, ReadOptions};
use crate::tests::inputs::support::tiff::Tiff;
use crate::tests::inputs::support::{Folder, Terrain, grid_of, hills_m, read, read_with};

fn projected(code: u16, corner: [f64; 2], cell: f64, size: [u32; 2], heights_m: &[f32]) -> Vec<u8> {
    Tiff::new(size).placed(corner, cell, &[[1024, 1], [3072, code]]).bytes(heights_m)
}

fn in_system(code: u16) -> ReadOptions {
    ReadOptions { crs: Some(code), ..ReadOptions::default() }
}

/// Bilinear, at a point of the terrain's map.
fn height_at(terrain: &Terrain, point: [f64; 2]) -> f64 {
    let place = terrain.grid.georeference.as_ref().unwrap();
    let sample = (DVec2::from(point) - DVec2::from(place.origin)) / DVec2::from(place.step);
    let corner = |x: u32, y: u32| {
        f64::from(
            terrain.heights_m
                [((sample.y as u32 + y) * terrain.grid.width + sample.x as u32 + x) as usize],
        )
    };
    let along = |y| corner(0, y) + (corner(1, y) - corner(0, y)) * sample.x.fract();
    along(0) + (along(1) - along(0)) * sample.y.fract()
}

#[test]
fn samples_land_within_a_fiftieth_of_a_cell_of_where_proj_puts_them() {
    // A system, the corner of 200 × 200 cells of 100 m in it, another, and where PROJ 9 puts sample 60, 130 in that.
    let cases = [
        (32632, [400e3, 5100e3], 4326, [7.7882133, 45.9296946], "."),
        (32632, [260e3, 5100e3], 32631, [731_504.56, 5_086_857.97], "."),
        (25832, [400e3, 5100e3], 3857, [866_979.94, 5_769_089.88], "; the datums are taken as one"),
        (
            32232,
            [400e3, 5100e3],
            32632,
            [406_061.95, 5_086_954.51],
            "; the shift of datum is approximate",
        ),
        (
            2056,
            [2620e3, 1100e3],
            32632,
            [404_992.19, 5_087_404.85],
            "; the shift of datum is approximate",
        ),
    ];
    for (from, corner, to, point, datum) in cases {
        for (axis, wanted) in [60.0, 130.0].into_iter().enumerate() {
            let folder = Folder::new();
            let ramp = grid_of([200; 2], |x, y| 1000.0 + [x, y][axis] as f32);
            let path = folder.write("a.tif", projected(from, corner, 100.0, [200; 2], &ramp));
            let terrain = read_with(&path, &in_system(to));
            let found = height_at(&terrain, point) - 1000.0;
            assert!((found - wanted).abs() < 0.02, "{from} to {to}: {found}");
            assert!(
                terrain.assumes(&format!("reprojected to EPSG:{to}{datum}")),
                "{:?}",
                terrain.grid.assumptions
            );
        }
    }
}

#[test]
fn a_mosaic_of_two_zones_keeps_the_samples_of_the_larger_and_has_no_seam() {
    let folder = Folder::new();
    // 6° east is at 732,000 in zone 31 here, and at 268,000 in zone 32.
    folder.write("a.tif", projected(32632, [266e3, 5100e3], 100.0, [60, 80], &[7.0; 4800]));
    folder.write("b.tif", projected(32631, [722e3, 5102e3], 100.0, [100, 100], &hills_m([100; 2])));
    let terrain = read(&folder.path(""));
    assert!(terrain.assumes("EPSG:32632 are reprojected to EPSG:32631."));
    assert_eq!(terrain.grid.georeference.as_ref().unwrap().origin, [722_050.0, 5_101_950.0]);
    let rows: Vec<_> = terrain.heights_m.chunks(terrain.grid.width as usize).collect();
    assert!(
        rows.iter().zip(hills_m([100; 2]).chunks(100)).all(|(row, own)| row[..70] == own[..70])
    );
    assert!(rows[60][90..135].iter().all(|&it| it == 7.0) && rows[0][135].is_nan());

    let bounds = Some("5.95,45.98,6.02,46.0".parse().unwrap());
    let part = read_with(&folder.path(""), &ReadOptions { bounds, ..in_system(4326) });
    assert!(part.grid.width < 60 && part.heights_m.iter().all(|it| it.is_finite()));
}

#[test]
fn a_map_around_a_pole_becomes_a_whole_turn_of_degrees() {
    let folder = Folder::new();
    let path =
        folder.write("a.tif", projected(3031, [-1e5, 1e5], 1000.0, [200; 2], &[5.0; 40_000]));
    let terrain = read_with(&path, &in_system(4326));
    let (place, width) = (terrain.grid.georeference.as_ref().unwrap(), terrain.grid.width);
    assert!((place.step[0] * f64::from(width) - 360.0).abs() < 1e-9);
    assert!(terrain.heights_m.rchunks(width as usize).take(50).flatten().all(|&it| it == 5.0));
}

#[test]
fn systems_with_no_way_between_them_are_refused() {
    let folder = Folder::new();
    let path = folder.write("a.tif", projected(26712, [4e5, 4e6], 30.0, [9; 2], &hills_m([9; 2])));
    let error = formats::open(&[path], &in_system(4326)).err().unwrap().to_string();
    assert!(error.contains("a.tif: is in EPSG:26712") && error.contains("gdalwarp"), "{error}");
}
