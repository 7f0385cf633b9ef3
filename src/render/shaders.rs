//! The embedded SPIR-V, and the names of its bindings and constants. shaders/compiler writes them.

include!("../../shaders/spirv/interface.rs");

/// Panics unless a struct has the fields and offsets of the one of its name in the shaders.
#[cfg(test)]
pub fn assert_same_layout((name, fields): (&str, &[(&str, usize)])) {
    let twin = STRUCTS.iter().find(|(twin, _)| *twin == name);
    assert_eq!(twin.map(|(_, fields)| *fields), Some(fields), "{name}");
}

/// The folder that holds `orogen.glsl`, on the machine that built the crate. A build script passes it to
/// its GLSL compiler; see [`View::set_fragment_shader`](crate::View::set_fragment_shader).
pub const GLSL_INCLUDES: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/shaders/host");
