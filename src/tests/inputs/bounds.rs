//! Cropping to bounds.

use crate::formats::{self, ReadOptions};
use crate::tests::inputs::support::tiff::Tiff;
use crate::tests::inputs::support::{Folder, grid_of, hill_m, hills_m, read, read_with};

const DEGREES: &[[u16; 2]] = &[[1024, 2], [2048, 4326]];

fn within(bounds: &str) -> ReadOptions {
    ReadOptions { bounds: Some(bounds.parse().unwrap()), ..ReadOptions::default() }
}

#[test]
fn a_crop_has_the_samples_around_its_bounds_and_reads_no_other_tile() {
    let folder = Folder::new();
    let tiff = |corner| {
        Tiff { tiled: true, compression: 8, ..Tiff::new([64, 64]) }.placed(corner, 0.25, DEGREES)
    };
    let mut bytes = tiff([0.0, 60.0]).bytes(&hills_m([64, 64]));
    // The first tile and the last are ruined, and so is the file that lies apart.
    let length = bytes.len();
    bytes[2048..2100].fill(0xff);
    bytes[length - 200..].fill(0xff);
    folder.write("a.tif", bytes);
    folder.write(
        "b.tif",
        [&tiff([100.1, 0.0]).bytes(&hills_m([64, 64]))[..2048], &[0xff; 20_000]].concat(),
    );
    for (bounds, [left, top], size) in
        [("4.5,57,7,59", [17, 3], [12, 10]), ("4.625,44.625,5.125,45.125", [18, 59], [3, 3])]
    {
        let part = read_with(&folder.path(""), &within(bounds));
        assert_eq!(part.size(), size);
        part.assert_heights(&grid_of(size, |x, y| hill_m(left + x, top + y)));
        let origin = [0.125 + 0.25 * f64::from(left), 59.875 - 0.25 * f64::from(top)];
        assert_eq!(part.grid.georeference.unwrap().origin, origin);
    }
    let part = read_with(&folder.path(""), &within("4.5,57,7,59"));
    part.assert_spacing([14_783.0, 27_844.0]);
    assert!(part.assumes("58.00°") && !part.assumes("52.00°"));
}

#[test]
fn bounds_across_the_date_line_join_both_ends_of_a_globe() {
    let folder = Folder::new();
    let path = folder.write(
        "a.tif",
        Tiff::new([72, 36]).placed([-180.0, 90.0], 5.0, DEGREES).bytes(&hills_m([72, 36])),
    );
    let part = read_with(&path, &within("170,0,-170,10"));
    part.assert_heights(&grid_of([6, 4], |x, y| hill_m((69 + x) % 72, 15 + y)));
    assert_eq!(part.grid.georeference.unwrap().origin, [167.5, 12.5]);
    read_with(&path, &within("-180,-90,180,90")).assert_heights(&read(&path).heights_m);
}

#[test]
fn bounds_that_cannot_crop_are_refused_with_the_cause() {
    let folder = Folder::new();
    let utm = Tiff::new([50, 50]).placed([4e5, 51e5], 100.0, &[[1024, 1], [3072, 32632]]);
    let placed = folder.write("a.tif", utm.bytes(&hills_m([50, 50])));
    let bare = folder.write("b.tif", Tiff::new([50, 50]).bytes(&hills_m([50, 50])));
    assert_eq!(read_with(&placed, &within("-170,-80,170,80")).size(), [50, 50]);
    for (path, bounds, words) in [
        (&placed, "10,10,11,11", "a.tif: lies within 7.70"),
        (&placed, "45,7,47,8", "longitude before its latitude"),
        (&bare, "7,45,8,47", "b.tif: does not say where on Earth"),
    ] {
        let error = formats::open(std::slice::from_ref(path), &within(bounds)).err().unwrap();
        assert!(error.to_string().contains(words), "{error}");
    }
    for text in ["", "1,2,3", "1,2,3,nan", "45,100,46,101", "7,46,8,45", "1,42,-1,43", "7,45,7,46"]
    {
        assert!(text.parse::<formats::geo::Bounds>().is_err(), "{text}");
    }
}

#[test]
fn a_cropped_mosaic_of_turned_tiles_equals_the_cropped_whole() {
    // Far north and far from its meridian, the map's north is turned by 14°.
    let placed = |[left, top]: [u32; 2], side: u32| {
        let corner = [1000e3 + 100.0 * f64::from(left), 7900e3 - 100.0 * f64::from(top)];
        let heights_m = grid_of([side; 2], |x, y| hill_m(left + x, top + y));
        Tiff::new([side; 2]).placed(corner, 100.0, &[[1024, 1], [3072, 32632]]).bytes(&heights_m)
    };
    let (tiles, whole) = (Folder::new(), Folder::new());
    for at in 0..400 {
        tiles.write(&format!("{at}.tif"), placed([at % 20 * 8, at / 20 * 8], 8));
    }
    let bounds = within("22.68,70.567,22.94,70.653");
    let wanted = read_with(&whole.write("a.tif", placed([0, 0], 160)), &bounds);
    let part = read_with(&tiles.path(""), &bounds);
    assert!(part.size() == wanted.size() && part.size()[0] < 150);
    part.assert_heights(&wanted.heights_m);
}
