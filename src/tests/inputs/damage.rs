//! Seeded mutations of good files. Each must be read or refused, and none may panic.

use exr::prelude::{Encoding, FlatSamples};
use fastrand::Rng;

use crate::formats::{self, ReadOptions};
use crate::tests::inputs::support::files::{self, asc, pack, png16};
use crate::tests::inputs::support::tiff::{Field, Tiff};
use crate::tests::inputs::support::{Folder, hills_m};

const SIZE: [u32; 2] = [20, 20];

/// `OROGEN_MUTATIONS` asks for a longer search.
fn mutations(usual: u64) -> u64 {
    std::env::var("OROGEN_MUTATIONS").map_or(usual, |factor| usual * factor.parse::<u64>().unwrap())
}

fn mutated(good: &[u8], seed: u64) -> Vec<u8> {
    const WORDS: [&[u8]; 10] = [
        &[0; 4],
        &[0xff; 4],
        &[0xff, 0x7f],
        b"-",
        b"9e99",
        b"\n",
        b"[",
        b"\"",
        b"nan",
        "é".as_bytes(),
    ];
    let mut random = Rng::with_seed(seed);
    let mut bytes = good.to_vec();
    for _ in 0..random.usize(1..4) {
        // Half of the changes go to the start, where the headers are.
        let limit = if random.bool() { bytes.len().min(500) } else { bytes.len() };
        let at = random.usize(..limit);
        let word = WORDS[random.usize(..WORDS.len())];
        match random.u8(..8) {
            0 => bytes.truncate(at + 1),
            1 => drop(bytes.splice(at..at, word.iter().copied())),
            2 | 3 => bytes[at..].iter_mut().zip(word).for_each(|(byte, new)| *byte = *new),
            4 | 5 => bytes[at] ^= 1 << random.u8(..8),
            _ => bytes[at] = random.u8(..),
        }
    }
    bytes
}

/// Damages `name` again and again, and each time opens `input`.
fn survive(folder: &Folder, input: &str, name: &str, good: &[u8], count: u64) {
    let read = || -> crate::Result<()> {
        let mut source = formats::open(&[folder.path(input)], &ReadOptions::default())?;
        let grid = source.grid().clone();
        assert!(grid.spacing_m.iter().all(|side| side.is_finite() && *side > 0.0), "{grid:?}");
        let mut heights_m = vec![0.0; (grid.width * grid.height.min(40)) as usize];
        source.read_rows(0, &mut heights_m)?;
        assert!(!heights_m.iter().any(|height_m| height_m.is_infinite()));
        Ok(())
    };
    folder.write(name, good);
    read().unwrap();
    for seed in 0..mutations(count) {
        folder.write(name, mutated(good, seed));
        if let Err(error) = read() {
            assert!(error.to_string().contains(input), "seed {seed}: {error}");
        }
    }
}

fn survive_alone(name: &str, good: &[u8], count: u64) {
    survive(&Folder::new(), name, name, good, count);
}

#[test]
fn damaged_tiffs_never_panic() {
    let scaled = r#"<M><Item sample="0" role="scale">0.5</Item><Item sample="0" role="unittype">ft</Item></M>"#;
    let plain =
        Tiff::new(SIZE).placed([7.0, 46.0], 0.001, &[[1024, 2], [2048, 4326], [4099, 9002]]);
    let plain = plain.with(42112, Field::Text(scaled)).with(42113, Field::Text("-9999"));
    for (index, (compression, predictor)) in
        [(1, 1), (5, 2), (8, 3), (32773, 1), (50000, 3)].into_iter().enumerate()
    {
        let [tiled, big_tiff, big_endian] = [index % 2 == 1, index == 2, index > 2];
        let tiff = Tiff { compression, predictor, tiled, big_tiff, big_endian, ..plain.clone() };
        survive_alone("dem.tif", &tiff.bytes(&hills_m(SIZE)), 600);
    }
}

#[test]
fn damaged_text_never_panics() {
    let esri = asc([4, 3], [1000.0; 2], &hills_m([4, 3]));
    let grass = "north: 1:30N\nsouth: 1N\neast: 2E\nwest: 1E\nrows: 2\ncols: 2\nnull: x\nmultiplier: 2\n1,5 x\n* 4";
    for good in [esri.as_bytes(), grass.as_bytes(), &files::utf16(&esri)] {
        survive_alone("dem.asc", good, 1000);
    }
    let folder = Folder::new();
    folder.write("dem.png", png16(SIZE, &hills_m(SIZE)));
    survive(&folder, "dem.png", "dem.pgw", b"30.0\n0.0\n0.0\n-30.0\n500.5\n900.5\n", 300);
    folder.write("dem.asc", esri);
    let wkt = r#"PROJCS["P",GEOGCS["G",UNIT["Degree",0.01]],UNIT["Foot",0.3048],AUTHORITY["EPSG","2222"]],VERTCS["V",UNIT["m",1]]"#;
    survive(&folder, "dem.asc", "dem.prj", wkt.as_bytes(), 500);
}

#[test]
fn damaged_images_and_archives_never_panic() {
    let heights_m = hills_m(SIZE);
    survive_alone("map.png", &png16(SIZE, &heights_m), 300);
    survive_alone("map.raw", &pack(&heights_m, f32::to_le_bytes), 200);
    survive_alone("N00E000.hgt.zip", &files::zip("N00E000.hgt", &vec![1; 2_884_802]), 60);
    for encoding in
        [Encoding::SMALL_LOSSLESS, Encoding::SMALL_FAST_LOSSLESS, Encoding::FAST_LOSSLESS]
    {
        survive_alone(
            "map.exr",
            &files::exr(SIZE, vec![("Y", FlatSamples::F32(heights_m.clone()))], encoding),
            300,
        );
    }
}

#[test]
fn damaged_scenes_never_panic() {
    let folder = Folder::new();
    folder.write("dem.asc", asc(SIZE, [1000.0; 2], &hills_m(SIZE)));
    let good = "inputs = [\"dem.asc\"]\nspacing = [2, 3.5]\n[shape]\nheight-curve = \"0:0,0.5:0.2,1:1\"\nflip_y = true\n";
    for seed in 0..mutations(100) {
        folder.write("scene.toml", mutated(good.as_bytes(), seed));
        let output = folder.command("info scene.toml --terrain-size 9").output().unwrap();
        assert!(matches!(output.status.code(), Some(0 | 1)), "seed {seed}: {output:?}");
    }
}
