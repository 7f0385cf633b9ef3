//! Debian's "combined" shaderc archive lacks glslang and SPIRV-Tools, so they are linked here.

use std::path::PathBuf;

const ARCHIVES: [&str; 8] = [
    "glslang",
    "MachineIndependent",
    "OSDependent",
    "OGLCompiler",
    "GenericCodeGen",
    "SPIRV",
    "SPIRV-Tools-opt",
    "SPIRV-Tools",
];
/// Newer Debian releases ship near-empty archives under some of these names, which collide.
const STUB_BYTES: u64 = 2048;

fn main() {
    let overrides = ["VULKAN_SDK", "SHADERC_LIB_DIR"];
    overrides.iter().for_each(|name| println!("cargo::rerun-if-env-changed={name}"));
    if overrides.iter().any(|name| std::env::var_os(name).is_some()) {
        return;
    }
    let folder = PathBuf::from(format!("/usr/lib/{}-linux-gnu", std::env::consts::ARCH));
    for name in ARCHIVES {
        let archive = folder.join(format!("lib{name}.a"));
        if archive.metadata().is_ok_and(|file| file.len() > STUB_BYTES) {
            println!("cargo::rustc-link-search=native={}", folder.display());
            println!("cargo::rustc-link-lib=static:-bundle,+whole-archive={name}");
        }
    }
}
