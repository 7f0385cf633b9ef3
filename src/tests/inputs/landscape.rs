use serde_json::json;

use crate::tests::inputs::support::files::asc;
use crate::tests::inputs::support::{Folder, grid_of};

#[test]
fn every_exact_layout_is_listed() {
    let folder = Folder::new();
    let report = folder.json("landscape --vertices 1009");
    let layout = |quads, sections, components: u32| {
        json!({"vertices": [1009, 1009], "quads_per_section": quads, "sections_per_component": sections,
            "components": [components, components], "draw_calls": 256})
    };
    // Sections of 7 quads also divide 1008, but need more than 1,024 components.
    assert_eq!(report["layouts"], json!([layout(63, 4, 8), layout(63, 1, 16)]));
    assert_eq!(
        folder.json("landscape --vertices 94x156")["layouts"][0]["components"],
        json!([3, 5])
    );

    let report = folder.json("landscape --vertices 2049");
    assert_eq!(report["layouts"], json!([]));
    assert_eq!(report["nearest"].as_array().unwrap()[..2], [2017, 1009]);
    assert!(report.get("z_scale").is_none());
}

#[test]
fn a_camera_keeps_only_the_components_in_its_view() {
    let folder = Folder::new();
    folder.write(
        "in.asc",
        asc([127; 2], [1000.0; 2], &grid_of([127; 2], |x, y| if x + y == 0 { 256.0 } else { 0.0 })),
    );
    let visible = |camera: &str| {
        let report = folder.json(&format!("landscape in.asc {camera}"));
        assert_eq!(report["z_scale"], 50.0);
        report["layouts"][1]["visible_draw_calls"].as_u64().unwrap()
    };
    assert_eq!(visible("--eye 1890,9000,1890"), 4);
    assert_eq!(visible("--eye 3000,100,3000 --look-at 3000,0,3000"), 1);
    assert_eq!(visible("--eye -10,10,0 --look-at -99,10,0"), 0);
    assert_eq!(visible("--eye 1880,200,-50 --look-at 1880,200,0 --fov 2"), 1);
}
