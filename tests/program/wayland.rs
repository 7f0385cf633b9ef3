//! The real window, on a Wayland compositor without a screen.

use std::fs::File;
use std::process::Command;

use crate::devices::{FALLBACK, default_is_software};
use crate::support::*;

const FRAMES: usize = 30;
const SOCKET: &str = "wayland-test";

struct Compositor {
    _weston: Running,
    folder: Folder,
}

impl Compositor {
    fn start() -> Self {
        let folder = with_dem();
        let mut weston = Command::new("weston");
        weston
            .args(["--backend=headless-backend.so", "--shell=desktop-shell.so", "--no-config"])
            .args(["--idle-time=0", "--socket", SOCKET])
            .env("XDG_RUNTIME_DIR", folder.path(""))
            .stderr(File::create(folder.path("weston.log")).unwrap());
        let mut weston = Running(weston.spawn().expect("weston is needed"));
        eventually("the compositor", || {
            let log = String::from_utf8_lossy(&folder.bytes("weston.log")).into_owned();
            assert!(weston.0.try_wait().unwrap().is_none(), "{log}");
            folder.path(SOCKET).exists().then_some(())
        });
        Self { _weston: weston, folder }
    }

    fn viewer(&self, flags: &str) -> Command {
        let common =
            format!("view dem.tif --validate --size 160x90 --shading plain --frames {FRAMES}");
        self.command(&format!("{common} {flags}"))
    }

    fn command(&self, line: &str) -> Command {
        let mut viewer = self.folder.command(line);
        viewer
            .env("XDG_RUNTIME_DIR", self.folder.path(""))
            .env("WAYLAND_DISPLAY", SOCKET)
            .env_remove("WAYLAND_SOCKET")
            .env_remove("DISPLAY");
        viewer
    }

    /// Runs the viewer to its end, and gives its standard error.
    fn log_of(&self, viewer: &mut Command) -> String {
        viewer
            .stdout(std::process::Stdio::null())
            .stderr(File::create(self.folder.path("log")).unwrap());
        let mut viewer = Running(viewer.spawn().unwrap());
        let status = eventually("the end", || viewer.0.try_wait().unwrap());
        let log = String::from_utf8_lossy(&self.folder.bytes("log")).into_owned();
        assert!(status.success(), "{log}");
        log
    }
}

#[test]
fn only_with_vsync_do_frames_wait_for_the_compositor() {
    let compositor = Compositor::start();
    let trace = |flags| compositor.log_of(compositor.viewer(flags).env("WAYLAND_DEBUG", "client"));
    // A client that keeps the compositor's pace asks for a callback with each buffer.
    let callbacks = |trace: &str| trace.matches(".frame(new id wl_callback").count();
    assert!(callbacks(&trace("")) >= FRAMES);
    let free = trace("--no-vsync");
    assert!(free.matches(".attach(wl_buffer").count() >= FRAMES);
    assert_eq!(callbacks(&free), 0);
}

#[test]
fn in_full_screen_it_outlives_new_swapchains_and_names_a_software_rasteriser_once() {
    let compositor = Compositor::start();
    let faults = "1:zero-size,3:stale-on-acquire,5:stale-on-present";
    let mut viewer = compositor.viewer(&format!("--fullscreen --inject {faults}"));
    let log = compositor.log_of(viewer.env_remove("OROGEN_DEVICE"));
    let expected = usize::from(default_is_software(&compositor.folder));
    assert_eq!(log.matches(FALLBACK).count(), expected, "{log}");
}

#[test]
fn a_played_path_is_timed_frame_by_frame_with_and_without_vsync() {
    let compositor = Compositor::start();
    let folder = &compositor.folder;
    let frame =
        |step| format!(r#"{{"eye": [{}, 1500, 300], "look_at": [2000, 0, 2000]}}"#, 400 * step);
    let frames: Vec<_> = (0..6).map(frame).collect();
    folder.write("path.json", format!(r#"{{"version": 1, "frames": [{}]}}"#, frames.join(",")));
    let counts = |out: &str| -> Vec<String> {
        let rows = String::from_utf8(folder.bytes(&format!("{out}/frames.csv"))).unwrap();
        rows.lines().map(|row| row.split(',').take(6).collect()).collect()
    };
    for (flags, variant, is_fifo) in
        [("", "gpu", true), ("--no-vsync --selection cpu", "cpu", false)]
    {
        let line = format!(
            "view dem.tif --validate --size 160x90 --path path.json --timings shown {flags}"
        );
        compositor.log_of(&mut compositor.command(&line));
        let results: serde_json::Value =
            serde_json::from_slice(&folder.bytes("shown/bench.json")).unwrap();
        assert_eq!(results["device"]["present_mode"] == "fifo", is_fifo);
        assert!(results["runs"][0]["fps"].as_f64().unwrap() > 0.0);
        folder.json(&format!(
            "bench dem.tif --size 160x90 --paths path.json --rounds 1 --variants {variant}"
        ));
        assert_eq!(counts("shown"), counts("orogen-out"));
    }
}
