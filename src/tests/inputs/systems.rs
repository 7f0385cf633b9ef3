//! Coordinate systems: the true spacing, and which way is up.

use crate::tests::inputs::support::tiff::{Field, Tiff};
use crate::tests::inputs::support::{Folder, Terrain, grid_of, read};

const HEIGHTS: [f32; 4] = [10.0, 20.0, 30.0, 50.0];
const MARS: &str = r#"GEOGCS["Mars",DATUM["D",SPHEROID["S",3396190,0]],PRIMEM["P",0],UNIT["Degree",0.0174532925199433]]"#;

/// Two cells a side around `centre`.
fn in_system(prj: &str, [x, y]: [f64; 2], cell: f64) -> Terrain {
    let folder = Folder::new();
    folder.write("a.prj", prj);
    let [west, south] = [x - cell, y - cell];
    let header = format!("ncols 2\nnrows 2\nxllcorner {west}\nyllcorner {south}\ncellsize {cell}");
    read(&folder.write("a.asc", format!("{header}\n10 20\n30 50\n")))
}

fn with_keys(keys: &[[u16; 2]], [x, y]: [f64; 2], cell: f64) -> Terrain {
    let tiff = Tiff::new([2, 2]).placed([x - cell, y + cell], cell, keys);
    read(&Folder::new().write("a.tif", tiff.bytes(&HEIGHTS)))
}

fn on_mars(method: &str, parameters: &str) -> String {
    format!(r#"PROJCS["Any name",{MARS},PROJECTION["{method}"],{parameters}UNIT["Meter",1]]"#)
}

#[test]
fn angles_become_metres_on_their_own_planet() {
    let degree_m = 3_396_190_f64.to_radians();
    let mars = in_system(MARS, [70.0, 60.0], 0.001);
    mars.assert_spacing([degree_m / 2e3, degree_m / 1e3]);
    assert!(mars.assumes("3396.2 km"));
    let in_grads = MARS.replace(r#""Degree",0.0174532925199433"#, r#""Grad",0.015707963267949"#);
    in_system(&in_grads, [70.0, 200.0 / 3.0], 0.001)
        .assert_spacing([0.9 * degree_m / 2e3, 0.9 * degree_m / 1e3]);
}

#[test]
fn a_projection_that_stretches_the_ground_is_corrected_and_says_so() {
    let radius_m = 3_396_190.0;
    let sixty = 60_f64.to_radians();
    let polar = r#"PARAMETER["latitude_of_origin",90],PARAMETER["scale_factor",1],"#;
    let cases = [
        (on_mars("Mercator_1SP", ""), radius_m * sixty.tan().asinh(), [5.0; 2]),
        (on_mars("Equirectangular", ""), radius_m * sixty, [5.0, 10.0]),
        (
            on_mars("Polar_Stereographic", polar),
            -2.0 * radius_m * 15_f64.to_radians().tan(),
            [5.0 * (1.0 + sixty.sin()); 2],
        ),
    ];
    for (prj, northing_m, spacing_m) in cases {
        let terrain = in_system(&prj, [0.0, northing_m], 10.0);
        terrain.assert_spacing(spacing_m);
        assert!(terrain.assumes("multiplied by") && terrain.assumes("`spacing_m`"), "{prj}");
    }
    // At 60° a degree of longitude on WGS84 is 55,800 m, and one of latitude 111,412 m.
    let plate_carree = with_keys(&[[1024, 1], [3072, 4087]], [0.0, 6_378_137.0 * sixty], 10.0);
    plate_carree.assert_spacing([558_000.0 / 111_319.5, 1_114_120.0 / 111_319.5]);
}

#[test]
fn a_projection_that_arcgis_gives_as_text_counts_before_its_base() {
    let text = r#"ESRI PE String = PROJCS["P",GEOGCS["G",UNIT["Degree",0.01745329]],UNIT["Foot",0.3048]]|"#;
    let tiff = Tiff::new([2, 2])
        .placed([40.0, 50.0], 10.0, &[[1024, 32767], [2048, 4326]])
        .with(34737, Field::Text(text));
    read(&Folder::new().write("a.tif", tiff.bytes(&HEIGHTS))).assert_spacing([3.048; 2]);
}

#[test]
fn a_survey_grid_keeps_its_own_metres() {
    let terrain = with_keys(&[[1024, 1], [3072, 32633]], [200_000.0, 5e6], 10.0);
    assert!(terrain.grid.spacing_m == [10.0; 2] && !terrain.assumes("multiplied"));
}

#[test]
fn a_vertical_system_gives_its_unit_to_the_heights_alone() {
    let vertical = r#"VERTCS["V",VDATUM["D"],PARAMETER["Direction",1.0],UNIT["Foot",0.3048]]"#;
    let plain = on_mars("Transverse_Mercator", "");
    let nested = format!("{},{vertical}]", &plain[..plain.len() - 1]);
    let compound = format!(r#"COMPD_CS["C",{plain},{}]"#, vertical.replace("VERTCS", "VERT_CS"));
    for prj in [nested, compound, format!("{plain},{vertical}")] {
        let terrain = in_system(&prj, [900.0; 2], 10.0);
        terrain.assert_spacing([10.0; 2]);
        terrain.assert_heights(&HEIGHTS.map(|feet| (f64::from(feet) * 0.3048) as f32));
    }
}

#[test]
fn depths_lie_below_zero() {
    let plain = on_mars("Transverse_Mercator", "");
    let terrains = [
        with_keys(&[[1024, 1], [3072, 32631], [4096, 5831]], [5e5, 6e6], 10.0),
        in_system(&format!(r#"{plain},VERT_CS["V",UNIT["m",1],AXIS["D",DOWN]]"#), [900.0; 2], 10.0),
        in_system(&format!(r#"{plain},VERTCS["V",PARAMETER["Direction",-1]]"#), [900.0; 2], 10.0),
    ];
    for terrain in terrains {
        terrain.assert_heights(&HEIGHTS.map(|depth_m| -depth_m));
        assert!(terrain.assumes("depths"));
    }
}

#[test]
fn a_surveyed_marsh_is_not_taken_for_a_normalised_heightmap() {
    let folder = Folder::new();
    let heights_m = grid_of([9, 9], |x, y| (x + y) as f32 / 20.0);
    let marsh = Tiff::new([9, 9]).placed([6e5, 5.8e6], 1.0, &[[1024, 1], [3072, 32631]]);
    read(&folder.write("a.tif", marsh.bytes(&heights_m))).assert_heights(&heights_m);
    let edited = Tiff::new([9, 9]).with(33550, Field::Doubles(vec![100.0, 100.0, 0.0]));
    assert!(read(&folder.write("a.tif", edited.bytes(&heights_m))).heights_m[80] > 50.0);
}
