//! Small pictures that must not change unnoticed. `OROGEN_BLESS=1` writes them anew.

use std::path::Path;

use crate::support::*;

/// Drivers differ by less, in steps of 1/255.
const TOLERANCE: f64 = 1.5;

#[test]
fn the_pictures_match_the_golden_ones() {
    let folder = with_dem();
    let common = "render dem.tif --size 160x90 --quality medium --eye 300,900,3700 --look-at 2000,300,2000 --validate";
    for (name, flags) in [
        ("noon", "--sun 200,55 --msaa 4"),
        ("dusk", "--sun 80,4 --water-level 150"),
        ("lod", "--shading lod --max-error 3"),
        ("slope", "--shading slope --contours 100"),
        ("error", "--shading error --max-error 3"),
    ] {
        folder.json(&format!("{common} {flags} -o a.png"));
        let golden = Path::new(env!("CARGO_MANIFEST_DIR")).join(format!("tests/golden/{name}.png"));
        if std::env::var_os("OROGEN_BLESS").is_some() {
            std::fs::copy(folder.path("a.png"), &golden).unwrap();
        }
        let difference = mean_difference(&picture(&folder.path("a.png")), &picture(&golden));
        assert!(difference < TOLERANCE, "{name} differs by {difference}");
    }
}
