use crate::bake::generator::{Generator, Preset, Recipe};
use crate::tests::inputs::support::{Folder, Terrain, read};

const PRESETS: [Preset; 4] = [Preset::Alpine, Preset::Hills, Preset::Islands, Preset::Canyon];

fn generate(recipe: &Recipe, size: [u32; 2], seed: u64) -> Vec<f32> {
    Terrain::of(&mut Generator::new(recipe, size, seed).unwrap()).unwrap().heights_m
}

#[test]
fn a_sample_depends_only_on_its_position() {
    for recipe in PRESETS.map(Recipe::of) {
        let (large, small) = (generate(&recipe, [700, 400], 5), generate(&recipe, [531, 263], 5));
        assert!(
            large.chunks(700).zip(small.chunks(531)).all(|(large, small)| large[..531] == *small)
        );
    }
}

#[test]
fn the_thread_count_changes_nothing_and_every_setting_does() {
    let folder = Folder::new();
    let bytes = |flags: &str, threads: &str| {
        let mut command = folder.command(&format!("generate -o out.r16 --size 600x300 {flags}"));
        assert!(command.env("RAYON_NUM_THREADS", threads).output().unwrap().status.success());
        folder.bytes("out.r16")
    };
    let plain = bytes("", "1");
    assert!(plain == bytes("", "5"));
    for flags in [
        "--seed 9",
        "--preset hills",
        "--octaves 3",
        "--persistence 0.6",
        "--lacunarity 2.5",
        "--feature-size 99",
    ] {
        assert!(plain != bytes(flags, "2"), "{flags}");
    }
}

#[test]
fn alpine_slopes_are_those_of_real_mountains() {
    let recipe = Recipe::default();
    let heights_m = generate(&recipe, [1500, 1500], 1);
    let slope_deg = |at: usize| {
        let rise_m =
            (heights_m[at + 1] - heights_m[at]).hypot(heights_m[at + 1500] - heights_m[at]);
        (f64::from(rise_m) / recipe.spacing_m[0]).atan().to_degrees()
    };
    let mut slopes: Vec<_> =
        (0..1499 * 1500).step_by(7).filter(|at| at % 1500 < 1499).map(slope_deg).collect();
    slopes.sort_by(f64::total_cmp);
    let percentile = |share: usize| slopes[slopes.len() * share / 100];
    assert!(percentile(3) < 5.0 && (20.0..38.0).contains(&percentile(50)) && percentile(99) < 58.0);
}

#[test]
fn extreme_settings_leave_no_ground_uncarved() {
    for (feature_size, octaves, lacunarity) in
        [(16.0, 16, 1.3), (40.0, 1, 4.0), (300.0, 16, 4.0), (16384.0, 16, 2.0)]
    {
        let recipe = Recipe { feature_size, octaves, lacunarity, ..Recipe::default() };
        let heights_m = generate(&recipe, [600, 300], 2);
        let steepest =
            heights_m.iter().zip(&heights_m[600..]).map(|(a, b)| (a - b).abs()).fold(0.0, f32::max);
        assert!(
            steepest > 0.0 && f64::from(steepest) < 8.0 * recipe.spacing_m[0],
            "{recipe:?}: {steepest}"
        );
    }
}

#[test]
fn a_generated_file_opens_at_its_own_scale() {
    let folder = Folder::new();
    let recipe = Recipe::of(Preset::Islands);
    for name in ["out.png", "out.tif"] {
        folder.json(&format!("generate -o {name} --size 70x40 --seed 4 --preset islands"));
        let terrain = read(&folder.path(name));
        terrain.assert_heights(&generate(&recipe, [70, 40], 4));
        terrain.assert_spacing(recipe.spacing_m);
    }
}

#[test]
fn a_bake_that_outgrows_its_memory_goes_on_in_a_file() {
    use crate::tests::inputs::support::hill_m;
    for most_bytes in [5000, usize::MAX] {
        let heights = crate::Heights::from_rows([300; 2], [1.0; 2], |row, heights_m| {
            (0..).zip(heights_m).for_each(|(column, height_m)| *height_m = hill_m(column, row));
            Ok(())
        });
        let terrain = heights.bake_spooled(most_bytes, &Default::default(), crate::open::carry_on);
        let terrain = terrain.unwrap();
        for [x, z] in [[3, 4], [290, 280]] {
            assert_eq!(terrain.height_at(x.into(), z.into()).unwrap(), Some(hill_m(x, z).into()));
        }
    }
}
