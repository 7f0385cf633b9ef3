//! `export --hlod`.

use std::collections::BTreeSet;

use glam::{Vec3, Vec3Swizzles};
use serde_json::Value;

use crate::tests::folder::Folder;

const SIZE: [usize; 2] = [81, 50];

fn height_m(x: usize, z: usize) -> f32 {
    100.0
        + 20.0 * (x as f32 / 7.0).sin() * (z as f32 / 5.0).cos()
        + if (x, z) == (41, 21) { 90.0 } else { 0.0 }
}

struct Glb(Value, Vec<u8>);

impl Glb {
    fn view(&self, index: &Value) -> &[u8] {
        let view = &self.0["bufferViews"][number(index)];
        &self.1[number(&view["byteOffset"])..][..number(&view["byteLength"])]
    }

    fn triangles(&self, node: &Value) -> Vec<[Vec3; 3]> {
        let primitive = &self.0["meshes"][number(&node["mesh"])]["primitives"][0];
        let bytes =
            |accessor: &Value| self.view(&self.0["accessors"][number(accessor)]["bufferView"]);
        let points: Vec<[f32; 3]> = bytes(&primitive["attributes"]["POSITION"])
            .chunks(12)
            .map(bytemuck::pod_read_unaligned)
            .collect();
        let triangle = |it: &[u8]| {
            bytemuck::pod_read_unaligned::<[u16; 3]>(it).map(|at| points[usize::from(at)].into())
        };
        bytes(&primitive["indices"]).chunks(6).map(triangle).collect()
    }

    /// The triangles and the error of a node.
    fn named(&self, name: &str) -> (Vec<[Vec3; 3]>, f32) {
        let nodes = self.0["nodes"].as_array().unwrap();
        let group = nodes.iter().find(|node| node["name"] == name).unwrap();
        (
            self.triangles(&nodes[number(&group["children"][0])]),
            group["extras"]["error_m"].as_f64().unwrap() as f32,
        )
    }
}

fn number(value: &Value) -> usize {
    value.as_u64().unwrap() as usize
}

fn export(flags: &str) -> (Value, Glb) {
    let folder = Folder::new();
    let heights =
        (0..SIZE[0] * SIZE[1]).flat_map(|at| height_m(at % SIZE[0], at / SIZE[0]).to_le_bytes());
    folder.write("hills.r32", heights.collect::<Vec<_>>());
    let report = folder.json(&format!("export hills.r32 --raw-size 81x50 --spacing 10 -o hills.glb --hlod --chunk-size 33 --texture-size 16 {flags}"));
    let bytes = folder.bytes("hills.glb");
    let (json, rest) =
        bytes[20..].split_at(bytemuck::pod_read_unaligned::<u32>(&bytes[12..16]) as usize);
    (report, Glb(serde_json::from_slice(json).unwrap(), rest[8..].to_vec()))
}

#[test]
fn every_node_covers_its_samples_within_its_error() {
    let (report, glb) = export("--border-vertices 9");
    assert_eq!((number(&report["nodes"]), number(&report["levels"])), (6 + 2 + 1, 3));
    assert!(glb.view(&glb.0["images"][8]["bufferView"]).starts_with(b"\x89PNG"));
    for (name, columns, rows) in [
        ("hlod_2_x0_y0", 0..81, 0..50),
        ("hlod_1_x1_y0", 64..81, 0..50),
        ("hlod_0_x1_y0", 32..65, 0..33),
    ] {
        let (triangles, error_m) = glb.named(name);
        let miss_m = |(x, z): (usize, usize)| {
            let point = Vec3::new(10.0 * x as f32, height_m(x, z), 10.0 * z as f32);
            let under = triangles.iter().filter_map(|&[a, b, c]| {
                let weights = Vec3::from(
                    [(b, c), (c, a), (a, b)].map(|(p, q)| (point - p).xz().perp_dot((q - p).xz())),
                );
                (weights.min_element() >= 0.0 && weights != Vec3::ZERO)
                    .then(|| weights.dot(Vec3::new(a.y, b.y, c.y)) / weights.element_sum())
            });
            under.map(|drawn_m| (drawn_m - point.y).abs()).reduce(f32::max).expect("a gap")
        };
        let worst_m =
            rows.flat_map(|z| columns.clone().map(move |x| (x, z))).map(miss_m).fold(0.0, f32::max);
        assert!(worst_m > 0.0 && worst_m <= error_m + 1e-3, "{name}: {worst_m} against {error_m}");
        assert!(triangles.len() <= 2 * 32 * 32 / 4);
    }
    assert!(
        glb.named("hlod_0_x1_y0").1 < 20.0 && glb.named("hlod_2_x0_y0").1 > 70.0,
        "only coarse nodes lose the spike"
    );
}

#[test]
fn neighbours_share_as_many_border_vertices_as_were_asked_for() {
    for count in [2, 7, 33] {
        let (_, glb) = export(&format!("--border-vertices {count}"));
        let [west, east] = ["hlod_0_x0_y0", "hlod_0_x1_y0"].map(|name| {
            let corners =
                glb.named(name).0.into_iter().flatten().filter(|corner| corner.x == 320.0);
            corners.map(|corner| corner.to_array().map(f32::to_bits)).collect::<BTreeSet<_>>()
        });
        assert!(west == east && west.len() == count, "{count}: {}", west.len());
    }
}
