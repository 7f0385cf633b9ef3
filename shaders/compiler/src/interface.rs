//! Writes each shader's bindings, specialisation constants and struct layouts as named Rust items.

use std::collections::BTreeMap;
use std::fmt::Write;

use heck::ToShoutySnakeCase;
use spirq::ReflectConfig;
use spirq::ty::{DescriptorType, Type};
use spirq::var::Variable;

/// The most storage buffers that every device lets one stage use.
const MAX_STORAGE_BUFFERS: usize = 4;

#[derive(Default)]
pub struct Interface {
    shaders: String,
    bindings: Numbering,
    constants: Numbering,
    structs: BTreeMap<String, Vec<(String, usize)>>,
}

/// Each number's name and Rust type, which must be the same in all shaders.
#[derive(Default)]
struct Numbering(BTreeMap<u32, (String, &'static str)>);

impl Numbering {
    fn add(&mut self, number: u32, name: &str, kind: &'static str) -> Result<(), String> {
        let entry = (name.to_shouty_snake_case(), kind);
        let mut others = self.0.iter();
        if let Some((other, (known, _))) =
            others.find(|&(&other, known)| (other == number) != (known.0 == entry.0))
        {
            return Err(format!("{} is number {number}, and {known} is number {other}", entry.0));
        }
        self.0.insert(number, entry);
        Ok(())
    }

    fn rust(&self, module: &str) -> String {
        let line = |(number, (name, kind)): (&u32, &(String, &str))| {
            format!("    pub const {name}: crate::gpu::{kind} = crate::gpu::{kind}({number});\n")
        };
        format!("\npub mod {module} {{\n{}}}\n", self.0.iter().map(line).collect::<String>())
    }
}

/// The reflection cannot evaluate every `OpSpecConstantOp`, and none is part of the interface. It
/// also misses an image that is only passed to a function, so each argument gets a load.
fn reflectable(code: &[u32]) -> Vec<u32> {
    const HEADER_WORDS: usize = 5;
    const OP_SPEC_CONSTANT_OP: u32 = 52;
    const OP_FUNCTION_CALL: u32 = 57;
    const OP_LOAD: u32 = 61;
    let (header, mut rest) = code.split_at(HEADER_WORDS);
    let mut kept = header.to_vec();
    while let Some(first) = rest.first() {
        let instruction;
        (instruction, rest) = rest.split_at((first >> 16) as usize);
        if first & 0xffff != OP_SPEC_CONSTANT_OP {
            kept.extend(instruction);
        }
        if first & 0xffff == OP_FUNCTION_CALL {
            kept.extend(instruction[4..].iter().flat_map(|&id| [4 << 16 | OP_LOAD, 0, 0, id]));
        }
    }
    kept
}

impl Interface {
    pub fn add(&mut self, file: &str, code: &[u32]) -> Result<(), String> {
        self.reflect(file, code).map_err(|cause| format!("{file}: {cause}"))
    }

    fn reflect(&mut self, file: &str, code: &[u32]) -> Result<(), String> {
        let code = reflectable(code);
        let entries = ReflectConfig::new().spv(code).reflect().map_err(|it| it.to_string())?;
        let (mut bindings, mut constants) = (Vec::new(), Vec::new());
        let mut storage_buffers = 0;
        for variable in &entries[0].vars {
            match variable {
                Variable::Descriptor { name, desc_bind, desc_ty, ty, .. } => {
                    // With its number as a `VkDescriptorType`.
                    let (kind, raw) = match desc_ty {
                        DescriptorType::UniformBuffer() => ("UniformSlot", 6),
                        DescriptorType::StorageBuffer(_) => ("StorageSlot", 7),
                        DescriptorType::CombinedImageSampler() => ("SampledSlot", 1),
                        DescriptorType::StorageImage(_) => ("WrittenSlot", 3),
                        other => return Err(format!("{other:?} cannot be bound")),
                    };
                    let name = ty.as_struct().and_then(|block| block.name()).or(name.as_deref());
                    self.bindings.add(desc_bind.bind(), name.unwrap_or_default(), kind)?;
                    bindings.push((desc_bind.bind(), raw));
                    storage_buffers += usize::from(kind == "StorageSlot");
                    self.add_structs(ty)?;
                }
                Variable::SpecConstant { name, spec_id, .. } => {
                    self.constants.add(
                        *spec_id,
                        name.as_deref().unwrap_or_default(),
                        "Constant",
                    )?;
                    constants.push(*spec_id);
                }
                Variable::PushConstant { ty, .. } => self.add_structs(ty)?,
                _ => {}
            }
        }
        if storage_buffers > MAX_STORAGE_BUFFERS {
            return Err(format!("it uses more than {MAX_STORAGE_BUFFERS} storage buffers"));
        }
        bindings.sort_unstable();
        constants.sort_unstable();
        let _ = writeln!(
            self.shaders,
            "pub const {}: crate::gpu::Shader = crate::gpu::Shader {{\n    name: {file:?},\n    \
             code: include_bytes!(\"{file}.spv\"),\n    bindings: &{bindings:?},\n    \
             constants: &{constants:?},\n}};",
            file.to_shouty_snake_case()
        );
        Ok(())
    }

    fn add_structs(&mut self, ty: &Type) -> Result<(), String> {
        match ty {
            Type::Array(array) => self.add_structs(&array.element_ty),
            Type::Struct(it) => {
                let name = it.name().unwrap_or_default();
                let fields: Vec<_> = (it.members.iter())
                    .map(|it| (it.name.clone().unwrap_or_default(), it.offset.unwrap_or(0)))
                    .collect();
                if self.structs.insert(name.into(), fields.clone()).is_some_and(|it| it != fields) {
                    return Err(format!("{name} has another layout elsewhere"));
                }
                it.members.iter().try_for_each(|member| self.add_structs(&member.ty))
            }
            _ => Ok(()),
        }
    }

    pub fn rust(&self) -> String {
        let layouts =
            self.structs.iter().map(|(name, fields)| format!("    ({name:?}, &{fields:?}),\n"));
        format!(
            "// Written by shaders/compiler.\n\n{}{}{}\n#[cfg(test)]\n\
             const STRUCTS: &[(&str, &[(&str, usize)])] = &[\n{}];\n",
            self.shaders,
            self.bindings.rust("slot"),
            self.constants.rust("constant"),
            layouts.collect::<String>(),
        )
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_number_has_one_name_and_a_name_one_number() {
        let mut numbering = Numbering::default();
        assert_eq!(
            [numbering.add(6, "HAS_WATER", ""), numbering.add(6, "HAS_WATER", "")],
            [Ok(()), Ok(())]
        );
        assert!(
            numbering.add(6, "ENCODING", "").is_err() && numbering.add(7, "HAS_WATER", "").is_err()
        );
    }
}
