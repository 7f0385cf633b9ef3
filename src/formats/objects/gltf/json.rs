//! A file's JSON, brought to the core form that the parser knows.

use std::fmt::Display;

use gltf_json::Root;
use serde_json::{Value, json};

use crate::formats::fault::{Decoded, Fault};

pub const INSTANCING: &str = "EXT_mesh_gpu_instancing";
/// The source of a texture whose only image is in a format that is not read.
pub const NO_IMAGE: u32 = u32::MAX;
/// How the names start of extensions that are read, or that change only what is not drawn here.
const EXTENSIONS: [&str; 17] = [
    "KHR_texture_transform",
    "KHR_mesh_quantization",
    "KHR_texture_basisu",
    "EXT_texture_",
    "MSFT_texture_",
    "MSFT_packing_",
    INSTANCING,
    "KHR_materials_",
    "EXT_materials_",
    "ADOBE_materials_",
    "KHR_lights_",
    "EXT_lights_",
    "KHR_animation_",
    "KHR_xmp",
    "KHR_node_hoverability",
    "KHR_node_selectability",
    "CESIUM_primitive_outline",
];

/// Each takes up to a few hundred bytes while it is parsed, however short its text.
const MAX_VALUES: usize = 1 << 24;

pub fn broken(cause: impl Display) -> Fault {
    Fault::new(format!("is not a sound glTF file: {cause}; export it again"))
}

pub fn parse(text: &str) -> Decoded<Root> {
    if text.bytes().filter(|byte| b",[{".contains(byte)).count() > MAX_VALUES {
        let cause = format!("has more than {MAX_VALUES} values in its JSON; export it in parts");
        return Err(Fault::new(cause).with_limit(MAX_VALUES as f64));
    }
    let mut json: Value = serde_json::from_str(text.trim_end_matches('\0')).map_err(broken)?;
    let version =
        json["asset"]["version"].as_str().ok_or_else(|| broken("it states no version"))?;
    if !version.starts_with("2.") {
        return Err(Fault::new(format!("is glTF {version}; export it as glTF 2.0")));
    }
    let mut required =
        json["extensionsRequired"].as_array().into_iter().flatten().filter_map(Value::as_str);
    if let Some(name) = required.find(|name| !EXTENSIONS.iter().any(|it| name.starts_with(it))) {
        let cause = format!("requires the extension {name}, which is not supported");
        return Err(Fault::new(format_args!("{cause}; export it again without it")));
    }
    // What is not drawn need not be understood.
    for unused in ["animations", "skins", "cameras"] {
        json[unused] = json!([]);
    }
    drop_extras(&mut json);
    for scene in objects(&mut json, "scenes").filter(|it| it["nodes"].is_null()) {
        scene["nodes"] = json!([]);
    }
    for texture in objects(&mut json, "textures").filter(|it| it["source"].is_null()) {
        let source = &texture["extensions"]["EXT_texture_webp"]["source"];
        texture["source"] = source.as_u64().unwrap_or(NO_IMAGE.into()).into();
    }
    objects(&mut json, "materials").for_each(diffuse_as_base_colour);
    serde_json::from_value(json).map_err(broken)
}

/// They may hold anything, and the parser takes only objects.
fn drop_extras(json: &mut Value) {
    match json {
        Value::Object(members) => {
            members.remove("extras");
            members.values_mut().for_each(drop_extras);
        }
        Value::Array(items) => items.iter_mut().for_each(drop_extras),
        _ => {}
    }
}

fn objects<'a>(json: &'a mut Value, list: &str) -> impl Iterator<Item = &'a mut Value> + use<'a> {
    json.get_mut(list)
        .and_then(Value::as_array_mut)
        .into_iter()
        .flatten()
        .filter(|it| it.is_object())
}

fn diffuse_as_base_colour(material: &mut Value) {
    let glossy = &material["extensions"]["KHR_materials_pbrSpecularGlossiness"];
    if !glossy.is_object() {
        return;
    }
    let factor = |name: &str, at: usize| glossy[name][at].as_f64().unwrap_or(1.0);
    // A metal has no diffuse colour, and shows that of its reflection.
    let is_metal =
        (0..3).all(|at| factor("diffuseFactor", at) < 0.04) && glossy["specularFactor"].is_array();
    let rgb = if is_metal { "specularFactor" } else { "diffuseFactor" };
    let colour = [factor(rgb, 0), factor(rgb, 1), factor(rgb, 2), factor("diffuseFactor", 3)];
    material["pbrMetallicRoughness"] =
        json!({"baseColorFactor": colour, "baseColorTexture": glossy["diffuseTexture"]});
}
