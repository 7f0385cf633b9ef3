//! The embedded SPIR-V. shaders/compiler makes it from the GLSL of the same names.

use crate::gpu::Shader;

macro_rules! shaders {
    ($($constant:ident $file:literal,)*) => {
        $(pub const $constant: Shader =
            Shader(include_bytes!(concat!("../../shaders/spirv/", $file, ".spv")));)*

        #[cfg(test)]
        const ALL: &[Shader] = &[$($constant),*];
    };
}

shaders!(
    CAPTURE "capture.comp",
    GATHER "gather.comp",
    HORIZON_RAISE "horizon_raise.comp",
    HORIZON_SWEEP "horizon_sweep.comp",
    LIGHT "light.comp",
    OBJECT_EXPAND "object_expand.comp",
    OBJECT_FRAGMENT "object.frag",
    OBJECT_INDEX "object_index.comp",
    OBJECT_SHADOW_FRAGMENT "object_shadow.frag",
    OBJECT_SHADOW_VERTEX "object_shadow.vert",
    OBJECT_TRAVERSE "object_traverse.comp",
    OBJECT_VERTEX "object.vert",
    OVERLAY_FRAGMENT "overlay.frag",
    OVERLAY_VERTEX "overlay.vert",
    REFINE "refine.comp",
    SKY_FRAGMENT "sky.frag",
    SKY_VERTEX "sky.vert",
    TERRAIN_ANALYSIS "terrain_analysis.frag",
    TERRAIN_LIT "terrain_lit.frag",
    TERRAIN_PLAIN "terrain_plain.frag",
    TERRAIN_VERTEX "terrain.vert",
);

#[cfg(test)]
mod tests {
    use std::collections::BTreeMap;

    use super::*;
    use crate::lod::{Eye, LodParams};
    use crate::render::environment::EnvironmentParams;
    use crate::render::passes::light::LightJob;
    use crate::render::passes::occlusion::Occlusion;
    use crate::render::{uniforms, work};

    const OP_NAME: u32 = 5;
    const OP_MEMBER_NAME: u32 = 6;
    const OP_MEMBER_DECORATE: u32 = 72;
    const OFFSET: u32 = 35;

    /// The name and the fields of each struct that has a layout.
    fn structs(shader: Shader) -> Vec<(String, Vec<(String, usize)>)> {
        let words = ash::util::read_spv(&mut std::io::Cursor::new(shader.0)).unwrap();
        let text = |words: &[u32]| {
            String::from_utf8_lossy(bytemuck::cast_slice(words)).trim_end_matches('\0').to_owned()
        };
        let (mut names, mut members, mut fields) =
            (BTreeMap::new(), BTreeMap::new(), BTreeMap::new());
        let mut rest = &words[5..];
        while let Some(&first) = rest.first() {
            match (first & 0xffff, &rest.split_off(..first as usize >> 16).unwrap()[1..]) {
                (OP_NAME, [id, name @ ..]) => _ = names.insert(*id, text(name)),
                (OP_MEMBER_NAME, [id, at, name @ ..]) => _ = members.insert((*id, *at), text(name)),
                (OP_MEMBER_DECORATE, &[id, at, OFFSET, offset]) => {
                    let list: &mut Vec<_> = fields.entry(id).or_default();
                    list.push((members[&(id, at)].clone(), offset as usize));
                }
                _ => {}
            }
        }
        fields.into_iter().map(|(id, fields)| (names[&id].clone(), fields)).collect()
    }

    #[test]
    fn shared_structs_have_the_offsets_of_the_spirv() {
        let compiled: Vec<_> = ALL.iter().copied().flat_map(structs).collect();
        for (name, fields) in [
            LodParams::OFFSETS,
            crate::render::drape::DrapeMap::OFFSETS,
            Eye::OFFSETS,
            LightJob::OFFSETS,
            Occlusion::OFFSETS,
            EnvironmentParams::OFFSETS,
            uniforms::Projection::OFFSETS,
            uniforms::View::OFFSETS,
            work::Counters::OFFSETS,
            work::LevelWork::OFFSETS,
            work::DrawCounters::OFFSETS,
        ]
        .into_iter()
        .chain(crate::render::objects::SHARED_STRUCTS)
        {
            let expected: Vec<_> =
                fields.iter().map(|&(field, at)| (field.to_owned(), at)).collect();
            let twins: Vec<_> = compiled.iter().filter(|(twin, _)| twin == name).collect();
            assert!(!twins.is_empty(), "no shader has {name}");
            twins.iter().for_each(|(_, fields)| assert_eq!(*fields, expected, "{name}"));
        }
    }
}
