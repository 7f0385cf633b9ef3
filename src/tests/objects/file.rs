//! The `.hlod` file: old ones stay readable, and damaged ones are refused.

use crate::Objects;
use crate::objects::bake::Options;
use crate::objects::{Role, pages};
use crate::tests::gpu::on_gpu;
use crate::tests::objects::scenes::*;

const VERSION_1: &[u8] = include_bytes!("../../../tests/fixtures/town-v1.hlod");

fn read_all(bytes: Vec<u8>) -> crate::Result<()> {
    let objects = Objects::from_source(bytes, "town.hlod")?;
    (0..).zip(&objects.directory().parts).try_for_each(|(number, part)| match part.role {
        Role::Piece => objects.mesh(number).map(drop),
        _ => pages::load(&objects, number, |_, _| Ok(())).map(drop),
    })
}

/// Makes the fixture of a new version. Those of older versions are never made again.
#[test]
#[ignore = "writes a fixture"]
fn write_fixture() {
    let options = Options { chunk_size_m: 48.0, texture_side: Some(32), ..options() };
    std::fs::write("tests/fixtures/town-new.hlod", file_of(&town(&plain(), 3), &options)).unwrap();
}

#[test]
fn a_version_1_file_draws_what_it_was_baked_from() {
    read_all(VERSION_1.to_vec()).unwrap();
    on_gpu(|context| {
        let (terrain, old) = (plain(), Objects::from_source(VERSION_1.to_vec(), "v1").unwrap());
        let [old, new] = [old, baked(&town(&terrain, 3), &options())].map(|objects| {
            let mut headless = stage(context, &terrain, scene(&objects));
            look(&mut headless, [125.0, 40.0, 175.0], [125.0, 0.0, 125.0]);
            shoot(&mut headless)
        });
        assert_eq!((old.stats.originals, new.stats.originals), (9, 9));
        let differs = |(a, b): &(&f32, &f32)| (*a - *b).abs() > 0.01;
        assert!(old.depths_m.iter().zip(&new.depths_m).filter(differs).count() < 20);
    });
}

#[test]
fn a_changed_byte_or_a_missing_end_is_refused_by_name() {
    let mut random = fastrand::Rng::with_seed(5);
    for place in (0..44).chain((0..400).map(|_| random.usize(..VERSION_1.len()))) {
        let mut bytes = VERSION_1.to_vec();
        bytes[place] ^= 0x10;
        for damaged in [bytes, VERSION_1[..place].to_vec()] {
            let error = read_all(damaged).expect_err(&format!("byte {place}"));
            assert!(error.to_string().starts_with("town.hlod: "), "{error}");
        }
    }
}

#[test]
fn a_newer_version_and_another_kind_of_file_are_named() {
    let mut newer = VERSION_1.to_vec();
    newer[8] = 2;
    assert!(read_all(newer).unwrap_err().to_string().contains(".hlod version 2 is newer"));
    assert!(
        read_all(vec![b'x'; 100]).unwrap_err().to_string().contains("not a finished .hlod file")
    );
}

#[test]
fn an_impossible_directory_is_refused_even_with_a_right_checksum() {
    let sound = Objects::from_source(VERSION_1.to_vec(), "v1").unwrap().directory().clone();
    let edits: [fn(&mut crate::objects::Directory); 9] = [
        |it| it.nodes[0].first_child = 0,
        |it| it.nodes[0].child_count += 1,
        |it| it.nodes[0].level = 0,
        |it| it.nodes[1].min[0] = f32::NAN,
        |it| it.nodes[1].proxy = 0,
        |it| it.nodes.clear(),
        |it| it.materials[0].image = 1 << 20,
        |it| it.parts.last_mut().unwrap().needs.push(1 << 20),
        |it| it.texture_side = 0,
    ];
    assert_eq!(sound.check(), Ok(()));
    for (index, edit) in edits.iter().enumerate() {
        let mut directory = sound.clone();
        edit(&mut directory);
        assert!(directory.check().is_err(), "edit {index}");
    }
}
