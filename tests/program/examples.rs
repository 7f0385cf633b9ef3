//! The examples, under validation. `cargo test` builds them beside the program.

use std::path::Path;
use std::process::Command;

use crate::support::*;

/// Returns what the example printed.
fn run(folder: &Folder, name: &str, arguments: &[&str]) -> String {
    let mut command =
        Command::new(Path::new(env!("CARGO_BIN_EXE_orogen")).with_file_name("examples").join(name));
    command.current_dir(folder.path("")).args(arguments).env("VK_LOADER_DEBUG", "layer");
    let output = command.env("VALIDATE", "1").output().unwrap();
    let [printed, log] =
        [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
    assert!(output.status.success(), "{log}");
    assert!(
        !printed.contains("Validation Error") && !printed.contains("Validation Warning"),
        "{printed}"
    );
    let is_validated = log
        .lines()
        .any(|line| line.contains("Insert") && line.contains("VK_LAYER_KHRONOS_validation"));
    assert_eq!(is_validated, matches!(name, "headless" | "engine" | "forward"), "{log}");
    printed
}

#[test]
fn the_headless_example_draws_ground_under_sky() {
    let folder = with_dem();
    run(&folder, "headless", &["dem.tif", "a.png"]);
    let sky =
        share(&picture(&folder.path("a.png")), |[red, _, blue]| blue > red + 25 && blue > 150);
    assert!((0.1..0.7).contains(&sky), "{sky}");
}

#[test]
fn the_hosts_tower_is_hidden_alike_under_both_kinds_of_depth() {
    let folder = Folder::new();
    let [reversed, ordinary] = ["reversed", "ordinary"].map(|depth| {
        run(&folder, "forward", &["a.png", depth]);
        picture(&folder.path("a.png"))
    });
    assert!(mean_difference(&reversed, &ordinary) < 0.1);
    let tower_px = |column: usize| {
        reversed
            .pixels
            .iter()
            .skip(column)
            .step_by(800)
            .filter(|it| it[0] > 150 && it[1] == 0)
            .count()
    };
    let [behind_the_hill, in_the_open] = [200, 600].map(tower_px);
    assert!(
        behind_the_hill > 20 && behind_the_hill * 2 < in_the_open,
        "{behind_the_hill} {in_the_open}"
    );
}

#[test]
fn queries_and_a_pack_agree_with_info() {
    let folder = with_dem();
    let middle_m = &folder.json("info dem.tif --probe 128,128")["probes"][0]["height_m"];
    folder.json("import dem.tif -o a.orogen");
    folder.write("pack", [b"other assets", &folder.bytes("a.orogen")[..]].concat());
    for printed in
        [run(&folder, "queries", &["dem.tif"]), run(&folder, "byte_source", &["pack", "12"])]
    {
        assert!(
            printed
                .contains(&format!("Some({:.3}", (middle_m.as_f64().unwrap() * 1e3).floor() / 1e3)),
            "{printed}"
        );
    }
}

#[test]
fn the_engines_cascades_cast_shadows_without_acne() {
    let folder = Folder::new();
    // No slope is as steep as the high sun.
    let [high, low] = ["75", "14"].map(|degrees| {
        run(&folder, "engine", &["a.png", degrees, "shadows"]);
        Vec::from_iter(picture(&folder.path("a.png")).pixels.iter().map(|it| it[0] < 250))
    });
    let count = |shadows: &[bool]| shadows.iter().filter(|&&it| it).count();
    let specks = low.windows(3).filter(|it| *it == [false, true, false]).count();
    assert_eq!(count(&high), 0);
    assert!(
        count(&low) > low.len() / 20 && specks < count(&low) / 200,
        "{specks} of {}",
        count(&low)
    );
}
