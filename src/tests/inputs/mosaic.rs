use crate::bake::voids::Voids;
use crate::formats::{self, ReadOptions};
use crate::terrain::grid::Mask;
use crate::tests::inputs::support::files::{asc, hgt, pack, png16};
use crate::tests::inputs::support::tiff::Tiff;
use crate::tests::inputs::support::{
    Folder, assert_refused, grid_of, hill_m, hills_m, read, read_with, stored,
};

fn window(left: u32, top: u32, size: [u32; 2]) -> Vec<f32> {
    grid_of(size, |x, y| hill_m(left + x, top + y))
}

#[test]
fn srtm_tiles_share_their_edges_even_across_the_antimeridian() {
    for (first, second, [left, top]) in
        [("N01E010", "N00E010", [0, 1200]), ("S17E179", "S17W180", [1200, 0])]
    {
        let folder = Folder::new();
        folder.write(&format!("{first}.hgt"), hgt(&window(0, 0, [1201; 2])));
        folder.write(&format!("{second}.hgt"), hgt(&window(left, top, [1201; 2])));
        read(&folder.path("")).assert_heights(&hills_m([1201 + left, 1201 + top]));
    }
}

#[test]
fn a_missing_tile_is_a_hole_even_when_enclosed() {
    let folder = Folder::new();
    for (x, y) in (0..9).filter(|&index| index != 4).map(|index| (index % 3, index / 3)) {
        let corner = [5000.0 + 300.0 * f64::from(x), 9000.0 - 240.0 * f64::from(y)];
        folder.write(
            &format!("part{}.asc", 9 - x - 3 * y),
            asc([10, 8], corner, &window(10 * x, 8 * y, [10, 8])),
        );
    }
    let is_missing = |x, y| x / 10 == 1 && y / 8 == 1;
    let terrain = read(&folder.path(""));
    terrain.assert_heights(&grid_of([30, 24], |x, y| {
        if is_missing(x, y) { f32::NAN } else { hill_m(x, y) }
    }));
    assert_eq!(terrain.grid.georeference.unwrap().origin, [5015.0, 9225.0]);

    let mut source = formats::open(&[folder.path("")], &ReadOptions::default()).unwrap();
    let (_, cover) = crate::tests::inputs::voids::fill(source.as_mut(), Voids::Auto, 5);
    assert_eq!(
        cover,
        grid_of([30, 24], |x, y| if is_missing(x, y) { Mask::Hole } else { Mask::Data })
    );
}

#[test]
fn named_tiles_join_whichever_way_they_were_cut() {
    for (shared, counts_north) in [(0, false), (1, false), (0, true), (1, true)] {
        let folder = Folder::new();
        for (x, y) in (0..6).map(|index| (index % 3, index / 3)) {
            let name = format!("Box_X{x}_y{:02}.png", if counts_north { 1 - y } else { y });
            folder.write(&name, png16([32 + shared; 2], &window(32 * x, 32 * y, [32 + shared; 2])));
        }
        read_with(&folder.path(""), &stored(65535.0))
            .assert_heights(&hills_m([96 + shared, 64 + shared]));
    }
}

#[test]
fn a_low_tile_is_not_stretched_by_itself() {
    let folder = Folder::new();
    folder.write("t_x0_y0.r32", pack(&[0.0, 0.5, 0.25, 1.0], f32::to_le_bytes));
    folder.write("t_x1_y0.r32", pack(&[2.0, 30.0, 4.0, 50.0], f32::to_le_bytes));
    read(&folder.path("")).assert_heights(&[0.0, 0.5, 2.0, 30.0, 0.25, 1.0, 4.0, 50.0]);
}

#[test]
fn tiles_that_do_not_fit_are_named() {
    let tile = |x, cell, code| {
        Tiff::new([4, 4]).placed([x, 4e6], cell, &[[1024, 1], [3072, code]]).bytes(&hills_m([4, 4]))
    };
    let misfits = [
        (tile(120.0, 10.0, 32631), "cell sizes"),
        (tile(135.0, 30.0, 32631), "out of line"),
        (Tiff::new([4, 4]).placed([6e5, 3.4e6], 30.0, &[]).bytes(&hills_m([4, 4])), "so far apart"),
        (tile(9e6, 30.0, 32631), "limit"),
    ];
    for (bytes, cause) in misfits {
        let folder = Folder::new();
        folder.write("a.tif", tile(0.0, 30.0, 32631));
        folder.write("b.tif", bytes);
        assert_refused(&folder.path(""), &["a.tif", "b.tif", cause]);
    }
    let folder = Folder::new();
    folder.write("t_x0_y0.png", png16([4, 4], &hills_m([4, 4])));
    folder.write("t_x1_y0.png", png16([4, 5], &hills_m([4, 5])));
    assert_refused(&folder.path(""), &["t_x0_y0.png", "t_x1_y0.png", "4 × 5"]);
}
