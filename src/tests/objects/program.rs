//! `bake`, and objects in `render` and `bench`, run as a user runs them.

use crate::tests::folder::Folder;
use crate::tests::objects::gltf::folder_with_wall;

const GROUND: &str = "ground.r32 --spacing 20";

fn folder_with_town() -> Folder {
    let folder = folder_with_wall();
    folder.write(
        "ground.r32",
        (0..65 * 65).flat_map(|it| (100.0 + (it % 65) as f32).to_le_bytes()).collect::<Vec<_>>(),
    );
    let rows =
        (0..400).map(|it| format!("wall.gltf,{},{},10\n", 200 + it % 20 * 40, 200 + it / 20 * 40));
    folder.write("town.csv", format!("model,x,z,scale\n{}", rows.collect::<String>()));
    folder
}

#[test]
fn a_table_and_a_scatter_are_baked_drawn_and_timed() {
    let folder = folder_with_town();
    let baked = folder.json(&format!(
        "bake town.csv --scatter wall.gltf=100 --scale 4,8 --terrain {GROUND} -o town.hlod"
    ));
    assert_eq!(baked["objects"], 500);
    assert!(baked["bounds_m"][0][1].as_f64().unwrap() > 99.0);

    let view = format!("{GROUND} --objects town.hlod --size 160x120 --shading plain --validate");
    let render = |flags| {
        folder.json(&format!(
            "render {view} --eye 640,1500,2000 --look-at 640,100,640 -o town.png {flags}"
        ))
    };
    let (merged, full) = (render(""), render("--no-hlod"));
    assert_eq!((&merged["object_originals"], &full["object_originals"]), (&0.into(), &500.into()));
    assert!(
        5 * merged["object_triangles"].as_u64().unwrap()
            < full["object_triangles"].as_u64().unwrap()
    );
    assert_eq!(
        render("--object-lod screen-height --refine-above 9 --hide-below 8")["object_triangles"],
        0
    );

    let bench = folder.json(&format!("bench {view} --paths none --frames 1 --out results"));
    let runs = bench["objects"].as_array().unwrap();
    let variants: Vec<_> = runs.iter().map(|run| run["variant"].as_str().unwrap()).collect();
    assert_eq!(variants, ["hlod", "hlod-cpu", "no-hlod"].repeat(2));
    assert!(
        runs[0]["object_triangles"] == runs[1]["object_triangles"] && runs[2]["originals"] == 500
    );
}

#[test]
fn failures_name_their_cause_and_leave_no_file() {
    let folder = folder_with_town();
    let bake = |flags: &str| format!("bake {flags} --terrain {GROUND} -o town.hlod");
    folder.fails(
        &bake("--scatter wall.gltf=10 --slope 80,90"),
        1,
        &["wall.gltf", "only 0 of 10", "--slope"],
    );
    folder.fails(&bake("--scatter wall.gltf"), 2, &["pine.glb=5000"]);
    folder.fails(&bake("town.csv --texture-size 100"), 2, &["power of two"]);
    folder.fails("bake town.csv -o town.csv", 2, &["must end in .hlod"]);
    folder.json("bake town.csv -o whole.hlod");
    std::fs::remove_file(folder.path("wall paint.png")).unwrap();
    folder.fails(&bake("town.csv"), 1, &["town.csv: row 2", "wall.gltf", "wall paint.png"]);
    assert!(!folder.path("town.hlod").exists());

    let mut bytes = folder.bytes("whole.hlod");
    bytes[100] ^= 1;
    folder.write("damaged.hlod", bytes);
    let render = |name| {
        format!("render {GROUND} --objects {name} --no-hlod --no-cull --size 16x16 -o a.png")
    };
    folder.fails(&render("damaged.hlod"), 1, &["damaged.hlod", "checksum"]);
    folder.fails(&render("gone.hlod"), 1, &["gone.hlod", "cannot open"]);
}

#[test]
fn the_built_in_scene_counts_objects_even_when_it_has_none() {
    let render = |flags| {
        Folder::new().json(&format!(
            "render --terrain-size 257 --size 64x48 --shading plain --no-cull -o a.png {flags}"
        ))
    };
    assert!(render("--trees 120")["object_triangles"].as_u64().unwrap() > 0);
    for flags in ["", "--no-objects"] {
        assert_eq!(render(flags)["object_triangles"], 0);
    }
}
