//! Reading glTF.

use base64::prelude::{BASE64_STANDARD, Engine};
use glam::{DVec3, Vec3};
use serde_json::{Value, json};

use crate::formats::objects::Reader;
use crate::objects::Wrap;
use crate::objects::source::Source;
use crate::tests::folder::Folder;

pub fn png() -> Vec<u8> {
    let mut bytes = Vec::new();
    let mut encoder = png::Encoder::new(&mut bytes, 2, 1);
    encoder.set_color(png::ColorType::Rgb);
    encoder.write_header().unwrap().write_image_data(&[255, 0, 0, 0, 0, 255]).unwrap();
    bytes
}

/// Four positions, their texture coordinates, their colours, and six indices.
fn buffer() -> Vec<u8> {
    let floats: [f32; 20] =
        [0., 0., 0., 1., 0., 0., 1., 1., 0., 0., 1., 0., 0., 0., 1., 0., 1., 1., 0., 1.];
    [
        floats.map(f32::to_le_bytes).as_flattened(),
        &[255, 255, 0, 255].repeat(4),
        &[0, 1, 2, 0, 2, 3],
    ]
    .concat()
}

/// An upright unit square that faces south, with the texture `wall paint.png`.
pub fn document() -> Value {
    let accessor = |offset, kind, shape, count| json!({"bufferView": 0, "byteOffset": offset, "componentType": kind, "type": shape, "count": count});
    let mut colors = accessor(80, 5121, "VEC4", 4);
    colors["normalized"] = true.into();
    let uri = format!("data:application/octet-stream;base64,{}", BASE64_STANDARD.encode(buffer()));
    json!({
        "asset": {"version": "2.0"},
        "scenes": [{"nodes": [0]}],
        "nodes": [{"mesh": 0, "name": "wall"}],
        "meshes": [{"primitives": [{"attributes": {"POSITION": 0, "TEXCOORD_0": 1, "COLOR_0": 2}, "indices": 3, "material": 0}]}],
        "materials": [{"pbrMetallicRoughness": {"baseColorTexture": {"index": 0}}}],
        "textures": [{"source": 0}],
        "images": [{"uri": "wall%20paint.png"}],
        "accessors": [accessor(0, 5126, "VEC3", 4), accessor(48, 5126, "VEC2", 4), colors, accessor(96, 5121, "SCALAR", 6)],
        "bufferViews": [{"buffer": 0, "byteLength": 102}],
        "buffers": [{"byteLength": 102, "uri": uri}],
    })
}

/// The same with its buffer and its image inside.
fn glb() -> Vec<u8> {
    let (mut document, binary) = (document(), [buffer(), png()].concat());
    document["buffers"] = json!([{"byteLength": binary.len()}]);
    document["bufferViews"] = json!([document["bufferViews"][0], {"buffer": 0, "byteOffset": 102, "byteLength": png().len()}]);
    document["images"] = json!([{"bufferView": 1, "mimeType": "image/png"}]);
    let (text, word) = (document.to_string(), |length: usize| (length as u32).to_le_bytes());
    let header =
        [*b"glTF", word(2), word(28 + text.len() + binary.len()), word(text.len()), *b"JSON"];
    [header.as_flattened(), text.as_bytes(), &word(binary.len()), b"BIN\0", &binary].concat()
}

/// A folder with `wall.gltf` and its texture.
pub fn folder_with_wall() -> Folder {
    let folder = Folder::new();
    folder.write("wall paint.png", png());
    folder.write("wall.gltf", document().to_string());
    folder
}

fn read_bytes(name: &str, bytes: impl AsRef<[u8]>) -> crate::Result<Source> {
    let (folder, mut reader) = (folder_with_wall(), Reader::default());
    reader.add(&folder.write(name, bytes), None).map(|()| reader.source)
}

fn read(edit: impl FnOnce(&mut Value)) -> crate::Result<Source> {
    let mut document = document();
    edit(&mut document);
    read_bytes("scene.gltf", document.to_string())
}

#[test]
fn text_and_binary_files_give_the_same_textured_mesh() {
    for source in [read(|_| {}).unwrap(), read_bytes("scene.GLB", glb()).unwrap()] {
        let (_, corners) = source.models[0].triangles().nth(1).unwrap();
        assert_eq!(corners.map(|it| it.position), [[0.0; 3], [1.0, 1.0, 0.0], [0.0, 1.0, 0.0]]);
        assert_eq!(
            (corners[2].uv, corners[2].normal, corners[2].color),
            ([0.0, 1.0], [0.0, 0.0, 1.0], [255, 255, 0, 255])
        );
        assert_eq!(source.textures[0].pixels, [[255, 0, 0, 255], [0, 0, 255, 255]]);
    }
}

#[test]
fn a_material_brings_its_colour_cutout_wrapping_and_texture_transform() {
    let source = read(|it| {
        let moved = json!({"offset": [0.5, 0.25], "rotation": std::f32::consts::FRAC_PI_2, "scale": [2, 3]});
        let texture = json!({"index": 0, "extensions": {"KHR_texture_transform": moved}});
        let pbr = json!({"baseColorFactor": [0.5, 1, 1, 1], "baseColorTexture": texture});
        it["materials"][0] = json!({"pbrMetallicRoughness": pbr, "alphaMode": "MASK", "alphaCutoff": 0.25, "doubleSided": true});
        (it["textures"][0]["sampler"], it["samplers"]) = (0.into(), json!([{"wrapS": 33071, "wrapT": 33648}]));
        it["extensionsRequired"] = json!(["KHR_texture_transform"]);
    })
    .unwrap();
    let (material, corners) = source.models[0].triangles().next().unwrap();
    let material = source.materials[material as usize];
    assert_eq!(
        (material.cutoff, material.two_sided, material.wrap),
        (64, true, [Wrap::Clamp, Wrap::Mirror])
    );
    assert_eq!(corners[0].color, [188, 255, 0, 255]);
    let uvs = corners.map(|it| it.uv.map(|value| (value * 100.0).round()));
    assert_eq!(uvs, [[50.0, 25.0], [50.0, -175.0], [350.0, -175.0]]);
}

#[test]
fn the_meshes_of_one_house_are_one_object_and_copies_share_a_model() {
    let source = read(|it| {
        let mirrored = json!({"mesh": 0, "translation": [0, 0, -0.5], "scale": [1, 1, -1]});
        it["nodes"] = json!([
            {"name": "street", "children": [1, 2], "translation": [100, 0, 0], "scale": [2, 2, 2]},
            {"children": [3, 4]},
            {"children": [5, 6], "translation": [10, 0, 0], "rotation": [0, 0.6, 0, 0.8]},
            {"mesh": 0}, mirrored, {"mesh": 0}, mirrored,
        ]);
    })
    .unwrap();
    let feet: Vec<_> =
        source.objects.iter().map(|it| (it.model, it.transform.translation)).collect();
    assert_eq!(feet, [(0, 100.0 * DVec3::X), (0, 120.0 * DVec3::X)]);
    let facing = source.models[0].triangles().map(|(_, corners)| {
        let [a, b, c] = corners.map(|it| Vec3::from(it.position));
        ((b - a).cross(c - a).z, corners[0].normal[2])
    });
    assert_eq!(facing.collect::<Vec<_>>(), [(1.0, 1.0), (1.0, 1.0), (-1.0, -1.0), (-1.0, -1.0)]);
}

#[test]
fn instances_strips_and_sparse_accessors_are_read() {
    let source = read(|it| {
        it["nodes"][0]["extensions"] =
            json!({"EXT_mesh_gpu_instancing": {"attributes": {"TRANSLATION": 4}}});
        let (indices, values) = (
            json!({"bufferView": 0, "byteOffset": 97, "componentType": 5121}),
            json!({"bufferView": 0, "byteOffset": 80}),
        );
        let sparse = json!({"count": 1, "indices": indices, "values": values});
        it["accessors"]
            .as_array_mut()
            .unwrap()
            .push(json!({"componentType": 5121, "type": "VEC3", "count": 2, "sparse": sparse}));
        it["meshes"][0]["primitives"][0] = json!({"attributes": {"POSITION": 0}, "mode": 5});
    })
    .unwrap();
    let feet: Vec<_> = source.objects.iter().map(|it| it.transform.translation).collect();
    assert_eq!(feet, [DVec3::ZERO, DVec3::new(255.0, 255.0, 0.0)]);
    assert_eq!((source.models.len(), source.models[0].triangles().count()), (1, 2));
}

#[test]
fn a_bad_file_is_refused_with_its_cause() {
    let cases: [(&str, Value, &str); 14] = [
        ("/images/0/uri", "gone.png".into(), "cannot open its texture"),
        ("/images/0/uri", "wall.gltf".into(), "its texture wall.gltf is not a PNG or a JPEG"),
        ("/buffers/0/uri", "gone.bin".into(), "cannot open its buffer"),
        ("/asset/version", "1.0".into(), "is glTF 1.0"),
        ("/nodes/0", json!({"mesh": 0, "scale": [0, 0, 1]}), "empty scene"),
        ("/nodes/0", json!({"mesh": 0, "rotation": [0, 0, 0, 0]}), "NaN"),
        ("/nodes/0", json!({"mesh": 0, "translation": [1e39, 0, 0]}), "NaN or infinite"),
        ("/nodes/0", json!({"mesh": 0, "children": [0]}), "its own ancestor"),
        ("/nodes/0", json!({"mesh": 7}), "mesh 7 does not exist"),
        ("/nodes/0", json!({}), "empty scene"),
        ("/accessors/0/count", u64::MAX.into(), "runs past"),
        ("/accessors/3/byteOffset", 80.into(), "uses vertex 255"),
        ("/accessors/1/count", 3.into(), "differ in length"),
        ("/bufferViews/0/byteLength", 103.into(), "outside its buffer"),
    ];
    for (pointer, value, cause) in cases {
        let error = read(|it| *it.pointer_mut(pointer).unwrap() = value).err().unwrap().to_string();
        assert!(error.contains("scene.gltf: ") && error.contains(cause), "{error}");
    }
    let error = read(|it| it["extensionsRequired"] = json!(["KHR_draco_mesh_compression"]));
    assert!(
        error
            .err()
            .unwrap()
            .to_string()
            .contains("requires the extension KHR_draco_mesh_compression")
    );
}

#[test]
fn what_is_not_drawn_need_not_be_understood() {
    let source = read(|it| {
        it["scenes"] = json!([{"nodes": [0, 1, 2]}, {"name": "empty"}]);
        let scaled = |x: u32, scale| json!({"mesh": 0, "translation": [x, 0, 0], "scale": scale});
        it["nodes"] = json!([{"mesh": 0}, scaled(10, [0, 0, 0]), scaled(20, [1, 1, 0])]);
        let target = json!({"path": "pointer", "extensions": {"KHR_animation_pointer": {}}});
        it["animations"] = json!([{"channels": [{"sampler": 0, "target": target}]}]);
        it["extensionsRequired"] = json!(["KHR_materials_sheen", "KHR_lights_punctual"]);
        it["nodes"][0]["extras"] = json!("a remark");
        it["asset"]["extras"] = json!([1, null]);
    });
    let feet: Vec<_> =
        source.unwrap().objects.iter().map(|it| it.transform.translation.x).collect();
    assert_eq!(feet, [0.0, 20.0]);
}

#[test]
fn a_specular_glossiness_material_keeps_its_diffuse_colour_and_texture() {
    let source = read(|it| {
        let glossy = json!({"diffuseFactor": [0.5, 0, 1, 1], "diffuseTexture": {"index": 0}});
        it["materials"][0] = json!({"extensions": {"KHR_materials_pbrSpecularGlossiness": glossy}});
    })
    .unwrap();
    assert_eq!((source.models[0].vertices[0].color, source.textures.len()), ([188, 0, 0, 255], 1));
}

#[test]
fn a_texture_in_a_format_for_gpus_is_left_out_with_a_note() {
    let (folder, mut document) = (folder_with_wall(), document());
    document["textures"][0] = json!({"extensions": {"KHR_texture_basisu": {"source": 0}}});
    document["extensionsRequired"] = json!(["KHR_texture_basisu"]);
    folder.write("a.gltf", document.to_string());
    folder.fails("bake a.gltf -o a.hlod", 0, &["a.gltf", "textures", "left out"]);
}

#[test]
fn a_small_file_cannot_claim_a_vast_scene() {
    let instanced = |count: u32, nodes: usize| {
        let error = read(|it| {
            let instancing = json!({"EXT_mesh_gpu_instancing": {"attributes": {"TRANSLATION": 4}}});
            it["nodes"] = vec![json!({"mesh": 0, "extensions": instancing}); nodes].into();
            it["scenes"][0]["nodes"] = (0..nodes).collect();
            let zeros = json!({"componentType": 5126, "type": "VEC3", "count": count});
            it["accessors"].as_array_mut().unwrap().push(zeros);
        });
        error.err().unwrap().to_string()
    };
    assert!(instanced(1 << 30, 1).contains("has no data"));
    assert!(instanced(50_000, 1000).contains("repeats its"));
}

#[test]
fn buffers_that_name_one_file_read_it_once() {
    let (folder, mut reader) = (folder_with_wall(), Reader::default());
    folder.write("wall.bin", buffer());
    let mut document = document();
    document["buffers"] = ["wall.bin", "./wall.bin", "wall%2Ebin"]
        .map(|uri| json!({"byteLength": 102, "uri": uri}))
        .into();
    reader.add(&folder.write("scene.gltf", document.to_string()), None).unwrap();
    assert_eq!(reader.files.len(), 3, "{:?}", reader.files);
}

#[test]
fn a_file_outside_the_models_folder_is_named_or_refused() {
    let folder = folder_with_wall();
    let mut document = document();
    document["images"][0]["uri"] = "../wall paint.png".into();
    folder.write("inner/wall.gltf", document.to_string());
    folder.write("inner/town.csv", "model,x,z\n../wall.gltf,0,0\n");
    folder.fails("bake inner/wall.gltf -o a.hlod", 0, &["wall paint.png", "outside"]);
    folder.fails("bake inner/wall.gltf -o a.hlod --confine", 1, &["wall paint.png", "--confine"]);
    folder.fails("bake inner/town.csv -o a.hlod --confine", 1, &["wall.gltf", "outside"]);
    folder.json("bake wall.gltf -o a.hlod --confine");
}

#[test]
fn no_cut_or_changed_file_panics() {
    let (whole, mut random) = (glb(), fastrand::Rng::with_seed(9));
    for length in (0..whole.len()).step_by(7) {
        assert!(read_bytes("cut.glb", &whole[..length]).is_err(), "{length} bytes");
    }
    let digits: Vec<_> = (0..whole.len()).filter(|&at| whole[at].is_ascii_digit()).collect();
    let accepted = (0..300).filter(|_| {
        let mut bytes = whole.clone();
        bytes[digits[random.usize(..digits.len())]] = random.u8(b'0'..=b'9');
        bytes[whole.len() - png().len() - random.usize(1..=102)] = random.u8(..);
        let options = crate::tests::objects::scenes::options();
        let bake = |source: Source| {
            let baked = crate::objects::bake::bake(&source, &options, &|_, _| {});
            baked.is_ok_and(|it| it.write(std::io::Cursor::new(Vec::new()), &|_, _| {}).is_ok())
        };
        read_bytes("changed.glb", bytes).is_ok_and(bake)
    });
    assert!((10..290).contains(&accepted.count()));
}
