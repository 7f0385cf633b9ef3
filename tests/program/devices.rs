//! What the program says of the device that it opens.

use std::process::Command;

use crate::support::*;

pub const FALLBACK: &str = "a software rasteriser, which is slow";

/// Whether a machine without a GPU runs the test.
pub fn default_is_software(folder: &Folder) -> bool {
    let listing = folder.json("devices");
    let mut devices = listing["devices"].as_array().unwrap().iter();
    devices.find(|device| device["default"] == true).unwrap()["kind"] == "software"
}

fn warnings(command: &mut Command) -> usize {
    let output = command.output().unwrap();
    assert!(output.status.success(), "{output:?}");
    String::from_utf8_lossy(&output.stderr).matches(FALLBACK).count()
}

#[test]
fn a_software_rasteriser_is_announced_once_unless_it_was_named() {
    let folder = with_dem();
    let expected = usize::from(default_is_software(&folder));
    let render = "render dem.tif --size 32x32 --shading plain --msaa 4 -o a.png --depth a.pfm";
    let bench = "bench dem.tif --size 32x32 --variants gpu,cpu --paths ground --frames 1 --json";
    for line in [render, bench] {
        assert_eq!(warnings(folder.command(line).env_remove("OROGEN_DEVICE")), expected, "{line}");
    }
    assert_eq!(warnings(folder.command(render).env("OROGEN_DEVICE", "")), expected);
    assert_eq!(warnings(&mut folder.command(render)), 0);
    let named = format!("{render} --device 0");
    assert_eq!(warnings(folder.command(&named).env_remove("OROGEN_DEVICE")), 0);
}
