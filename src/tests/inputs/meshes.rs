use std::collections::HashMap;

use glam::Vec3;
use serde_json::Value;

use crate::tests::inputs::support::files::asc;
use crate::tests::inputs::support::{Folder, grid_of, hill_m, hills_m};

struct Mesh {
    stride: usize,
    positions: Vec<Vec3>,
    normals: Vec<Vec3>,
    uvs: Vec<f32>,
    indices: Vec<usize>,
}

fn meshes(glb: &[u8]) -> Vec<Mesh> {
    let json_bytes = u32::from_le_bytes(glb[12..16].try_into().unwrap()) as usize;
    let document: Value = serde_json::from_slice(&glb[20..20 + json_bytes]).unwrap();
    let number = |value: &Value| value.as_u64().unwrap() as usize;
    let bytes = |accessor: &Value| {
        let view = &document["bufferViews"]
            [number(&document["accessors"][number(accessor)]["bufferView"])];
        &glb[28 + json_bytes + number(&view["byteOffset"])..][..number(&view["byteLength"])]
    };
    let mesh = |mesh: &Value| {
        let primitive = &mesh["primitives"][0];
        let floats = |name: &str| -> Vec<f32> {
            bytes(&primitive["attributes"][name])
                .as_chunks()
                .0
                .iter()
                .map(|&word| f32::from_le_bytes(word))
                .collect()
        };
        let vectors = |name| floats(name).chunks(3).map(Vec3::from_slice).collect();
        let indices = bytes(&primitive["indices"])
            .as_chunks()
            .0
            .iter()
            .map(|&word| u16::from_le_bytes(word).into());
        Mesh {
            stride: number(&mesh["extras"]["stride"]),
            positions: vectors("POSITION"),
            normals: vectors("NORMAL"),
            uvs: floats("TEXCOORD_0"),
            indices: indices.collect(),
        }
    };
    document["meshes"].as_array().unwrap().iter().map(mesh).collect()
}

/// The area in plan of the triangles, each of which must face up.
fn area_m2(mesh: &Mesh) -> f32 {
    let area = |corners: &[usize]| {
        let [a, b, c] = [0, 1, 2].map(|corner| mesh.positions[corners[corner]]);
        (b - a).cross(c - a).y / 2.0
    };
    mesh.indices.chunks(3).map(area).inspect(|&area| assert!(area > 0.0)).sum()
}

#[test]
fn chunks_cover_the_terrain_and_agree_where_they_meet() {
    let folder = Folder::new();
    folder.write("in.asc", asc([30, 25], [1000.0; 2], &hills_m([30, 25])));
    folder.json("export in.asc -o out.glb --chunk-size 13 --strides 1,3,4");
    let meshes = meshes(&folder.bytes("out.glb"));
    assert_eq!(meshes.len(), 3 * 2 * 3);
    let mut normals = HashMap::new();
    for mesh in &meshes {
        assert_eq!(mesh.positions.len(), (12 / mesh.stride + 1).pow(2));
        for ((position, &normal), uv) in
            mesh.positions.iter().zip(&mesh.normals).zip(mesh.uvs.chunks(2))
        {
            let (x, z) = (position.x as u32 / 30, position.z as u32 / 30);
            assert_eq!(position.y, hill_m(x, z));
            assert_eq!(uv, [x as f32 / 29.0, z as f32 / 24.0]);
            assert!(normal.is_normalized() && normal.y > 0.0);
            assert_eq!(*normals.entry((x, z)).or_insert(normal), normal);
        }
    }
    let tangent = Vec3::new(60.0, hill_m(13, 12) - hill_m(11, 12), 0.0);
    assert!(normals[&(12, 12)].dot(tangent).abs() < 1e-3);
    for stride in [1, 3, 4] {
        let total_m2: f32 = meshes.iter().filter(|mesh| mesh.stride == stride).map(area_m2).sum();
        assert_eq!(total_m2, 29.0 * 24.0 * 900.0);
    }
}

#[test]
fn holes_get_no_triangles() {
    let folder = Folder::new();
    let heights_m = grid_of([9, 9], |x, y| if x < 2 { f32::NAN } else { hill_m(x, y) });
    folder.write("in.asc", asc([9, 9], [1000.0; 2], &heights_m));
    folder.json("export in.asc -o out.glb --chunk-size 5");
    assert_eq!(
        meshes(&folder.bytes("out.glb")).iter().map(area_m2).sum::<f32>(),
        6.0 * 8.0 * 900.0
    );
}

#[test]
fn impossible_chunks_are_refused_with_values_that_work() {
    let folder = Folder::new();
    folder.fails(
        "export -o out.glb --chunk-size 13 --strides 1,5",
        2,
        &["stride 5", "1,2,3,4,6,12"],
    );
    folder.fails(
        "export -o out.glb --chunk-size 257 --strides 1",
        2,
        &["65,535", "255", "from 2,4,8"],
    );
    folder.fails("export -o out.glb --strides 0", 2, &["stride 0"]);
}
