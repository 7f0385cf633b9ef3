//! The `.orogen` file is lossless, keeps opening, and never passes damage off as heights.

use fastrand::Rng;

use crate::terrain::TerrainRows;
use crate::terrain::grid::{MemorySource, RowSource};
use crate::tests::render::support::*;
use crate::{Result, Terrain};

/// 140 x 20 samples of `(column * 7 + row * row) % 50 - 10`, with no data in columns 0 to 4,
/// 1/8 degree apart from 10 E 45 N, under a 3 x 2 drape.
const VERSION_1: &[u8] = include_bytes!("../../../tests/fixtures/v1.orogen");
/// The same, imported again.
const VERSION_2: &[u8] = include_bytes!("../../../tests/fixtures/v2.orogen");

fn heights_m(terrain: &Terrain) -> Result<Vec<f32>> {
    let mut heights_m = vec![0.0; terrain.size().iter().product::<u32>() as usize];
    TerrainRows::new(terrain.clone()).read_rows(0, &mut heights_m).map(|()| heights_m)
}

fn read_all(bytes: &[u8]) -> Result<String> {
    let terrain = Terrain::from_source(bytes.to_vec(), "world.orogen")?;
    let tiles = terrain.layout().all_tiles().map(|tile| {
        terrain.source().whole(tile).and(terrain.source().tile(tile)).map(|it| it.nodes)
    });
    let drape = terrain.drape().map(|drape| drape.tile(drape.layout.root())).transpose()?;
    let sums = drape.iter().flatten().flatten().map(|&value| u64::from(value)).sum::<u64>();
    let tiles = tiles.map(|nodes| Ok(nodes?.values[0])).collect::<Result<Vec<_>>>()?;
    let bits =
        heights_m(&terrain)?.iter().map(|height_m| u64::from(height_m.to_bits())).sum::<u64>();
    Ok(format!("{:?} {tiles:?} {bits} {sums}", terrain.description()))
}

#[test]
fn any_floats_and_any_integers_come_back_exactly() {
    let mut random = Rng::with_seed(1);
    let wild =
        (0..300 * 131).map(|_| (random.f32() - 0.5) * 10_f32.powi(random.i32(-20..9))).collect();
    for mut source in [MemorySource::new([300, 131], [1.0; 2], wild), mountains([129, 260])] {
        assert!(heights_m(&bake(&mut source, 8)).unwrap() == source.heights_m);
    }
}

#[test]
fn the_fixture_of_each_version_opens_whole() {
    [VERSION_1, VERSION_2].into_iter().for_each(assert_opens_whole);
}

fn assert_opens_whole(bytes: &[u8]) {
    let terrain = Terrain::from_source(bytes.to_vec(), "fixture").unwrap();
    assert_eq!(terrain.description().has_vertex_bounds, bytes == VERSION_2);
    assert_eq!(terrain.size(), [140, 20]);
    for (at, height_m) in (0..).zip(heights_m(&terrain).unwrap()) {
        let (column, row) = (at % 140, at / 140);
        let expected_m = (column > 4).then_some(((column * 7 + row * row) % 50 - 10) as f32);
        assert_eq!(Some(height_m).filter(|it| !it.is_nan()), expected_m);
    }
    let place = terrain.description().grid.georeference.clone().unwrap();
    assert_eq!((place.origin, place.step, place.geographic), ([10.0, 45.0], [0.125, -0.125], true));
    let (mut drape, mut pixels) = (terrain.drape().unwrap().clone().source(), [[0; 4]; 6]);
    (drape.read_rows)(0, &mut pixels).unwrap();
    assert_eq!([pixels[0], pixels[5]], [[255, 0, 0, 255], [10, 20, 30, 255]]);
    // The stored records are what today's baker would make of the same heights.
    let bytes = file_of(&mut TerrainRows::new(terrain.clone()), &terrain.bake_options());
    let again = Terrain::from_source(bytes, "again").unwrap();
    for tile in terrain.layout().all_tiles().filter(|tile| tile.level > 0) {
        let [stored, fresh] = [&terrain, &again].map(|it| it.source().tile(tile).unwrap().nodes);
        assert_eq!(stored, fresh, "tile {tile}");
        if terrain.description().has_vertex_bounds {
            let [stored, fresh] =
                [&terrain, &again].map(|it| it.source().whole(tile).unwrap().bounds.unwrap());
            assert!(stored == fresh, "tile {tile}");
        }
    }
}

#[test]
fn a_flipped_bit_or_a_cut_is_refused_by_name_and_trailing_bytes_are_ignored() {
    let (sound, mut random) = (read_all(VERSION_2).unwrap(), Rng::with_seed(2));
    for round in 0..400 {
        let (mut bytes, at) = (VERSION_2.to_vec(), random.usize(..VERSION_2.len()));
        match round {
            0..44 => bytes[round] ^= 1,
            44..100 => bytes.truncate(at),
            _ => bytes[at] ^= 1 << random.u8(..8),
        }
        let message = read_all(&bytes).expect_err(&format!("round {round}, byte {at}")).to_string();
        assert!(message.starts_with("world.orogen: "), "{message}");
    }
    assert_eq!(read_all(&[VERSION_2, b"more"].concat()).unwrap(), sound);
}

#[test]
fn a_newer_version_asks_for_an_upgrade() {
    let mut bytes = VERSION_2.to_vec();
    bytes[8] = 3;
    assert!(read_all(&bytes).unwrap_err().to_string().contains("version 3 is newer"));
}

#[test]
fn version_1_is_drawn_by_the_grid_mesher_and_refuses_the_other_by_name() {
    on_gpu(|context| {
        let terrain = Terrain::from_source(VERSION_1.to_vec(), "v1").unwrap();
        let mut headless = stage(context, &terrain, crate::Shading::Plain);
        headless
            .set_camera(crate::Camera::look_at([7e5, 9e5, 5e5], [7e5, 0.0, 1e5], 60.0).unwrap());
        let stats = headless.draw_settled().unwrap().stats;
        assert!(stats.mesher == crate::Mesher::Grid && stats.patches > 0);
        let settings =
            crate::ViewSettings { mesher: Some(crate::Mesher::Adaptive), ..Default::default() };
        assert!(headless.set_settings(settings).unwrap_err().to_string().contains("version 1"));
    });
}
