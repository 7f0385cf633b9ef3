//! Compiles shaders/*.{vert,frag,comp} to shaders/spirv/, with their interface as Rust. Run it with
//! `cargo run --release -p orogen-shaders` after changing any GLSL.
//!
//! Each version of shaderc emits other bytes, so freshness is judged by a list of digests of the
//! sources and of the SPIR-V made from them, not by compiling again.

mod host;
mod interface;

use std::error::Error;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use shaderc::{
    CompilationArtifact, CompileOptions, Compiler, EnvVersion, ResolvedInclude, ShaderKind,
    TargetEnv,
};

type Result<T> = std::result::Result<T, Box<dyn Error>>;

const DIGESTS: &str = "spirv/digests.txt";
const VERSION: &str = "include/version.glsl";

fn root() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("..")
}

/// The files of a folder under shaders/, as sorted paths from there.
fn files(folder: &str) -> Result<Vec<String>> {
    let mut names = Vec::new();
    for entry in fs::read_dir(root().join(folder))? {
        let entry = entry?;
        let name = format!("{folder}{}", entry.file_name().to_string_lossy());
        if entry.file_type()?.is_file() && name != DIGESTS {
            names.push(name);
        }
    }
    names.sort();
    Ok(names)
}

fn options(folder: &str) -> Result<CompileOptions<'_>> {
    let mut options = CompileOptions::new()?;
    options.set_target_env(TargetEnv::Vulkan, EnvVersion::Vulkan1_1 as u32);
    options.set_warnings_as_errors();
    options.set_include_callback(move |name, _, _, _| {
        let content = fs::read_to_string(root().join(folder).join(name));
        let content = content.map_err(|cause| cause.to_string())?;
        Ok(ResolvedInclude { resolved_name: name.to_owned(), content })
    });
    Ok(options)
}

/// Names stay in the output: the interface is made from them, and drivers optimise for themselves.
fn compile(name: &str) -> Result<CompilationArtifact> {
    let kind = match name.rsplit('.').next() {
        Some("vert") => ShaderKind::Vertex,
        Some("frag") => ShaderKind::Fragment,
        Some("comp") => ShaderKind::Compute,
        _ => return Err(format!("{name} is not a .vert, .frag or .comp file").into()),
    };
    let options = options(if name.starts_with("example") { "host" } else { "include" })?;
    let source = fs::read_to_string(root().join(name))?;
    Ok(Compiler::new()?.compile_into_spirv(&source, kind, name, "main", Some(&options))?)
}

/// FNV-1a.
fn digest(bytes: &[u8]) -> u64 {
    let step = |hash: u64, &byte: &u8| (hash ^ u64::from(byte)).wrapping_mul(0x0100_0000_01b3);
    bytes.iter().fold(0xcbf2_9ce4_8422_2325_u64, step)
}

/// Of each source and each output.
fn digests() -> Result<String> {
    let mut list = String::new();
    for name in [files("")?, files("include/")?, files("host/")?, files("spirv/")?].concat() {
        list += &format!("{:016x} {name}\n", digest(&fs::read(root().join(&name))?));
    }
    Ok(list)
}

/// A number that changes with any include, by which a host's shader is known to be stale.
fn write_version() -> Result<u32> {
    let names = files("include/")?.into_iter().filter(|name| name != VERSION);
    let sources: Vec<_> =
        names.map(|it| fs::read(root().join(it))).collect::<std::io::Result<_>>()?;
    let version = digest(&sources.concat()) as u32 | 1 << 31;
    let text =
        format!("// Written by shaders/compiler.\nconst uint OROGEN_VERSION = {version}u;\n");
    Ok(fs::write(root().join(VERSION), text).map(|()| version)?)
}

fn run() -> Result<()> {
    let version = format!("\npub const INCLUDE_VERSION: u32 = {};\n", write_version()?);
    let (whole, options) = ("#version 450\n#include \"orogen.glsl\"\n", options("include")?);
    let flat = Compiler::new()?.preprocess(whole, "host", "main", Some(&options))?;
    fs::write(root().join("host/orogen.glsl"), host::include(&flat.as_text()))?;
    let mut interface = interface::Interface::default();
    for name in files("")? {
        let code = compile(&name)?;
        // The examples bind their own.
        if !name.starts_with("example") {
            interface.add(&name, code.as_binary())?;
        }
        fs::write(root().join(format!("spirv/{name}.spv")), code.as_binary_u8())?;
    }
    fs::write(root().join("spirv/interface.rs"), interface.rust() + &version)?;
    Ok(fs::write(root().join(DIGESTS), digests()?)?)
}

fn main() -> ExitCode {
    run()
        .inspect_err(|error| eprintln!("{error}"))
        .map_or(ExitCode::FAILURE, |()| ExitCode::SUCCESS)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_committed_spirv_is_fresh() {
        let committed = fs::read_to_string(root().join(DIGESTS)).unwrap();
        let advice = "stale SPIR-V: run `cargo run --release -p orogen-shaders`";
        assert_eq!(committed, digests().unwrap(), "{advice}");
    }

    #[test]
    fn a_hosts_shader_for_vulkan_1_3_has_no_constant_that_chooses_a_matrix() {
        let mut options = options("host").unwrap();
        options.set_target_env(TargetEnv::Vulkan, EnvVersion::Vulkan1_3 as u32);
        let source = fs::read_to_string(root().join("example_material.frag")).unwrap();
        let (compiler, kind) = (Compiler::new().unwrap(), ShaderKind::Fragment);
        let code =
            compiler.compile_into_spirv_assembly(&source, kind, "host", "main", Some(&options));
        let text = code.unwrap().as_text();
        assert!(text.contains("OpSpecConstantOp %") && !text.contains("OpSpecConstantOp %mat"));
    }

    #[test]
    fn every_shader_compiles() {
        for name in files("").unwrap() {
            assert!(!compile(&name).unwrap().is_empty(), "{name}");
        }
    }
}
