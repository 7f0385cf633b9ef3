use std::io::Write;

use crate::formats::{ByteOrder, RawType, ReadOptions};
use crate::tests::inputs::support::files::{hgt, pack, zip};
use crate::tests::inputs::support::{
    Folder, assert_refused, grid_of, hill_m, hills_m, read, read_with, stored,
};

const SIZE: [u32; 2] = [64, 64];

#[test]
fn a_raw_layout_is_guessed_and_stated() {
    let (folder, heights_m) = (Folder::new(), hills_m(SIZE));
    let bytes = grid_of(SIZE, |x, y| (hill_m(x, y) / 8.0).floor());
    let cases = [
        (pack(&bytes, |h| [h as u8]), 255.0, &bytes, "u8"),
        (pack(&heights_m, |h| (h as u16).to_le_bytes()), 65535.0, &heights_m, "little-endian"),
        (pack(&heights_m, |h| (h as u16).to_be_bytes()), 65535.0, &heights_m, "big-endian"),
        (pack(&heights_m, f32::to_le_bytes), 1.0, &heights_m, "f32"),
    ];
    for (file, full_scale, expected_m, guess) in cases {
        let terrain = read_with(&folder.write("map.RAW", file), &stored(full_scale));
        terrain.assert_heights(expected_m);
        assert!(terrain.assumes(guess) && terrain.assumes("`raw_size`"), "{guess}");
    }
}

#[test]
fn flags_override_every_guess() {
    let heights_m = grid_of([5, 3], |x, y| hill_m(x, y) - 2000.0);
    let options = ReadOptions {
        raw_size: Some([5, 3]),
        raw_type: Some(RawType::I16),
        byte_order: Some(ByteOrder::Big),
        spacing_m: Some([2.0, 3.0]),
        ..Default::default()
    };
    let terrain = read_with(&Folder::new().write("map.bin", hgt(&heights_m)), &options);
    terrain.assert_heights(&heights_m);
    assert!(!terrain.assumes("RAW") && !terrain.assumes("`spacing_m`"));
}

#[test]
fn a_length_that_does_not_fit_is_refused_unless_the_name_explains_it() {
    let folder = Folder::new();
    assert_refused(&folder.write("map.r16", [1; 30]), &["30 bytes", "`raw_size`"]);
    assert_eq!(read(&folder.write("map_5x3.r16", [1; 30])).size(), [5, 3]);
}

#[test]
fn only_floats_within_zero_to_one_are_stretched() {
    let folder = Folder::new();
    let mut values = grid_of(SIZE, |x, y| hill_m(x, y) / 2000.0);
    let shares = read(&folder.write("map.r32", pack(&values, f32::to_le_bytes)));
    assert!(shares.assumes("`height_range_m`") && shares.heights_m[0] > 5.0 * values[0]);
    values[4095] = 2.0;
    read(&folder.write("map.r32", pack(&values, f32::to_le_bytes))).assert_heights(&values);
}

#[test]
fn srtm_tiles_are_placed_by_name_however_they_are_packed() {
    let folder = Folder::new();
    let heights_m =
        grid_of([1201; 2], |x, y| if (x, y) == (9, 4) { f32::NAN } else { hill_m(x, y) });
    let tile = hgt(&heights_m);
    let mut gzip = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast());
    gzip.write_all(&tile).unwrap();
    let files = [
        ("s34w071.HGT", tile.clone()),
        ("download.zip", zip("a/S34W071.hgt", &tile)),
        ("S34W071.hgt.gz", gzip.finish().unwrap()),
    ];
    for (name, bytes) in files {
        let terrain = read(&folder.write(name, bytes));
        terrain.assert_heights(&heights_m);
        terrain.assert_spacing([77.435, 92.428]);
        assert_eq!(terrain.grid.georeference.unwrap().origin, [-71.0, -33.0]);
    }
    assert_refused(&folder.write("N00E000.hgt", &tile[..2_000_000]), &["truncated"]);
}

#[test]
fn a_zip_that_expands_past_its_tile_is_refused() {
    let folder = Folder::new();
    let mut bomb = zip("N00E000.hgt", &vec![0; 30_000_000]);
    assert_refused(&folder.write("honest.hgt.zip", &bomb), &["no square"]);
    for at in 0..bomb.len() - 4 {
        if bomb[at..at + 4] == 30_000_000_u32.to_le_bytes() {
            bomb[at..at + 4].copy_from_slice(&2_884_802_u32.to_le_bytes());
        }
    }
    assert_refused(&folder.write("lying.hgt.zip", &bomb), &["expand"]);
    assert_refused(&folder.write("cut.hgt.zip", &bomb[..bomb.len() / 2]), &["truncated"]);
}
