use exr::prelude::{FlatSamples, f16};
use png::ColorType;

use crate::formats::{Encoding, ReadOptions};
use crate::tests::inputs::support::files::{self, pack, png, png16};
use crate::tests::inputs::support::{
    Folder, assert_refused, grid_of, hill_m, hills_m, read, read_with, stored,
};

const SIZE: [u32; 2] = [90, 150];

#[test]
fn grey_reads_the_same_however_a_png_stores_it() {
    let greys = grid_of(SIZE, |x, y| (hill_m(x, y) / 8.0).floor());
    let gamma = png::ScaledFloat::new(0.45455);
    let negative: Vec<u8> = (0..=255).rev().flat_map(|grey| [grey; 3]).collect();
    let images = [
        png(SIZE, ColorType::Grayscale, &pack(&greys, |g| [g as u8]), |png| {
            png.set_source_gamma(gamma)
        }),
        png(SIZE, ColorType::GrayscaleAlpha, &pack(&greys, |g| [g as u8, 200]), |_| {}),
        png(SIZE, ColorType::Rgb, &pack(&greys, |g| [g as u8; 3]), |_| {}),
        png(SIZE, ColorType::Rgba, &pack(&greys, |g| [g as u8, g as u8, g as u8, 255]), |_| {}),
        png(SIZE, ColorType::Indexed, &pack(&greys, |g| [255 - g as u8]), |png| {
            png.set_palette(negative)
        }),
        png(SIZE, ColorType::Rgb, &pack(&greys, |g| [g as u8; 6]), |_| {}),
    ];
    for bytes in images {
        read_with(&Folder::new().write("map.PNG", bytes), &stored(255.0)).assert_heights(&greys);
    }
}

#[test]
fn sixteen_bits_survive_and_can_be_flipped() {
    let folder = Folder::new();
    let path = folder.write("map.png", png16(SIZE, &hills_m(SIZE)));
    read_with(&path, &stored(65535.0)).assert_heights(&hills_m(SIZE));
    let flipped = read_with(&path, &ReadOptions { flip_y: true, ..stored(65535.0) });
    flipped.assert_heights(&grid_of(SIZE, |x, y| hill_m(x, 149 - y)));
    let unscaled = read(&path);
    assert!(unscaled.assumes("`height_range_m`") && unscaled.assumes("`spacing_m`"));
}

#[test]
fn a_transparent_grey_is_no_data() {
    let bytes = png([2, 2], ColorType::Grayscale, &[7, 8, 9, 7], |png| png.set_trns(vec![0, 7]));
    let terrain = read_with(&Folder::new().write("map.png", bytes), &stored(255.0));
    terrain.assert_heights(&[f32::NAN, 8.0, 9.0, f32::NAN]);
}

#[test]
fn packed_colours_are_decoded_when_one_reading_is_plausible() {
    let (folder, size) = (Folder::new(), [64, 64]);
    for (name, per_m, offset_m) in [("Mapbox", 10.0, 10_000.0), ("Terrarium", 256.0, 32_768.0)] {
        let rgb = |height_m: f32| {
            let [_, rgb @ ..] = (((height_m + offset_m) * per_m) as u32).to_be_bytes();
            rgb
        };
        let bytes = png(size, ColorType::Rgb, &pack(&hills_m(size), rgb), |_| {});
        let terrain = read(&folder.write("12/2000/2048.png", bytes));
        terrain.assert_heights(&hills_m(size));
        terrain.assert_spacing([40_075_016.7 / 4096.0 / 64.0; 2]);
        assert!(terrain.assumes(name));
    }
}

#[test]
fn other_colours_need_an_encoding() {
    let folder = Folder::new();
    let path =
        folder.write("photo.png", png([2, 2], ColorType::Rgb, &[250, 0, 0].repeat(4), |_| {}));
    assert_refused(&path, &["`encoding`"]);
    let options = ReadOptions { encoding: Some(Encoding::Terrarium), ..Default::default() };
    read_with(&path, &options).assert_heights(&[31232.0; 4]);
}

#[test]
fn exr_channels_read_in_any_block_layout() {
    use exr::prelude::Encoding as Blocks;
    let heights_m = hills_m(SIZE);
    let floats = || FlatSamples::F32(heights_m.clone());
    let halves = FlatSamples::F16(heights_m.iter().map(|&h| f16::from_f32(h)).collect());
    let alpha = FlatSamples::F16(vec![f16::ONE; heights_m.len()]);
    let images = [
        files::exr(SIZE, vec![("Y", floats())], Blocks::SMALL_LOSSLESS),
        files::exr(SIZE, vec![("R", halves)], Blocks::SMALL_FAST_LOSSLESS),
        files::exr(SIZE, vec![("A", alpha), ("R", floats())], Blocks::FAST_LOSSLESS),
    ];
    for bytes in images {
        let folder = Folder::new();
        read(&folder.write("map.exr", &bytes)).assert_heights(&heights_m);
        assert_refused(&folder.write("cut.exr", &bytes[..bytes.len() / 2]), &["truncated"]);
    }
}

#[test]
fn bad_images_are_refused_with_their_cause() {
    let (folder, good) = (Folder::new(), png16(SIZE, &hills_m(SIZE)));
    assert_refused(&folder.write("cut.png", &good[..good.len() / 2]), &["truncated"]);
    assert_refused(&folder.write("map.tif", &good), &["PNG", "rename"]);
    assert_refused(&folder.write("map.r16", &good), &["PNG", "rename"]);
    assert_refused(&folder.write("empty.png", ""), &["empty;"]);
    assert_refused(&folder.write("page.png", "<!DOCTYPE html><p>Sign in"), &["web page"]);
    assert_refused(&folder.path("absent.png"), &["no such file"]);

    let mut boastful = good;
    boastful[16..24].copy_from_slice([100_000_u32.to_be_bytes(); 2].as_flattened());
    let checksum = crc32fast::hash(&boastful[12..29]);
    boastful[29..33].copy_from_slice(&checksum.to_be_bytes());
    assert_refused(&folder.write("huge.png", boastful), &["claims 100000 × 100000"]);
}

#[test]
fn info_reports_levels_clipping_and_terraces() {
    let folder = Folder::new();
    let greys = grid_of([100, 20], |x, _| x.min(89) as u8);
    folder.write("map.png", png([100, 20], ColorType::Grayscale, &greys, |_| {}));
    let info = folder.json("info map.png --height-range -10,245 --exaggeration=2 --probe 7,3");
    assert_eq!((info["min_m"].as_f64(), info["max_m"].as_f64()), (Some(-20.0), Some(158.0)));
    assert_eq!(info["probes"][0]["height_m"], -6.0);
    assert_eq!(info["distinct_levels"], 90);
    assert!((info["clipped_share"].as_f64().unwrap() - 0.12).abs() < 1e-9);
    assert_eq!(info["will_terrace"], true);
    for flag in
        ["--probe 100,0", "--spacing 0", "--spacing -1", "--exaggeration nan", "--height-range 3,3"]
    {
        folder.fails(&format!("info map.png {flag}"), 2, &[flag.split(' ').next().unwrap()]);
    }
}

#[test]
fn an_interlaced_png_reads_like_any_other() {
    // Of Adam7's passes, a 2 × 2 image has the first, the sixth and the seventh.
    let mut passes = flate2::write::ZlibEncoder::new(Vec::new(), flate2::Compression::fast());
    std::io::Write::write_all(&mut passes, &[0, 10, 0, 20, 0, 30, 40]).unwrap();
    let chunk = |body: Vec<u8>| {
        [&(body.len() as u32 - 4).to_be_bytes()[..], &body, &crc32fast::hash(&body).to_be_bytes()]
            .concat()
    };
    let bytes = [
        b"\x89PNG\r\n\x1a\n".to_vec(),
        chunk([&b"IHDR"[..], &[0, 0, 0, 2, 0, 0, 0, 2, 8, 0, 0, 0, 1]].concat()),
        chunk([b"IDAT".to_vec(), passes.finish().unwrap()].concat()),
        chunk(b"IEND".to_vec()),
    ];
    let terrain = read_with(&Folder::new().write("map.png", bytes.concat()), &stored(255.0));
    terrain.assert_heights(&[10.0, 20.0, 30.0, 40.0]);
}
