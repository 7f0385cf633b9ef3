//! The real window, on a virtual X server.

use std::collections::HashSet;
use std::fs::File;
use std::io::{BufRead, BufReader};
use std::process::{Command, Stdio};
use std::sync::{Arc, Mutex};

use crate::server::{Reply, Server};
use crate::support::*;

const START: &str =
    "--validate --size 640x400 --shading plain --eye 300,900,3700 --look-at 2000,300,2000";

struct Session {
    viewer: Running,
    display: String,
    window: String,
    folder: Folder,
    server: Running,
}

impl Session {
    fn start(folder: Folder, flags: &str) -> Self {
        let mut server = Command::new("Xvfb");
        server.args([
            "-displayfd",
            "1",
            "-screen",
            "0",
            "900x600x24",
            "-nolisten",
            "tcp",
            "-noreset",
        ]);
        let mut server = Running(server.stdout(Stdio::piped()).spawn().expect("Xvfb is needed"));
        let number =
            BufReader::new(server.0.stdout.take().unwrap()).lines().next().unwrap().unwrap();
        let (display, log) = (format!(":{number}"), File::create(folder.path("log")).unwrap());
        let mut viewer = folder.command(&format!("{flags} {START}"));
        viewer
            .env("DISPLAY", &display)
            .env_remove("WAYLAND_DISPLAY")
            .env("WINIT_X11_SCALE_FACTOR", "1");
        let viewer = Running(viewer.stdout(log.try_clone().unwrap()).stderr(log).spawn().unwrap());
        Self { viewer, display, window: String::new(), folder, server }
    }

    fn focused(mut self) -> Self {
        let find =
            || String::from_utf8(self.tool("xdotool search --onlyvisible --name Orogen")).ok();
        self.window =
            eventually("a window", || find().filter(|id| !id.is_empty())).trim().to_owned();
        self.xdo(&format!("windowfocus --sync {}", self.window));
        self
    }

    fn tool(&self, line: &str) -> Vec<u8> {
        let mut words = line.split_whitespace();
        Command::new(words.next().unwrap())
            .args(words)
            .env("DISPLAY", &self.display)
            .output()
            .unwrap()
            .stdout
    }

    fn xdo(&self, line: &str) {
        self.tool(&format!("xdotool {line}"));
    }

    fn log(&self) -> String {
        String::from_utf8(self.folder.bytes("log")).unwrap()
    }

    /// Returns the `count`th line that holds `words`.
    #[track_caller]
    fn hears(&self, words: &str, count: usize) -> String {
        eventually(words, || {
            self.log().lines().filter(|line| line.contains(words)).nth(count - 1).map(Into::into)
        })
    }

    fn pixels(&self) -> Picture {
        let dump = self.tool(&format!("xwd -silent -id {}", self.window));
        let field = |index: usize| u32::from_be_bytes(dump.as_chunks().0[index]);
        let pixels = dump[(field(0) + 12 * field(19)) as usize..].as_chunks().0.iter();
        Picture {
            size: [field(4), field(5)],
            pixels: pixels.map(|&[b, g, r, _]| [r, g, b, 255]).collect(),
        }
    }

    /// Waits until the window shows what `render` makes of these flags.
    #[track_caller]
    fn shows(&self, flags: &str) {
        self.folder.json(&format!("render {flags} -o expected.png"));
        let expected = picture(&self.folder.path("expected.png"));
        eventually(flags, || (mean_difference(&self.pixels(), &expected) < 0.3).then_some(()));
    }

    /// The flags of the command that the C key prints, when it is pressed for the `count`th time.
    fn command(&self, count: usize) -> String {
        self.xdo("key c");
        self.hears("orogen render", count).replace("orogen render", "").replace("-o view.png", "")
    }

    #[track_caller]
    fn exits(&mut self, code: i32) {
        let status = eventually("the end", || self.viewer.0.try_wait().unwrap());
        assert_eq!(status.code(), Some(code), "{}", self.log());
    }
}

#[test]
fn keys_and_resizing_change_the_picture_and_escape_ends_it() {
    let mut session = Session::start(with_dem(), "dem.tif --no-overlay").focused();
    session.shows(&format!("dem.tif {START}"));
    session.xdo("key g x l");
    session.hears("cpu selection", 1);
    session.shows(&format!("dem.tif --wireframe {}", START.replace("plain", "lod")));
    session.xdo(&format!("windowsize --sync {} 500 333 key r f w r", session.window));
    session.hears("orogen-path-001.json", 1);
    let mut presses = 1..;
    let flags = eventually("a move", || {
        Some(session.command(presses.next()?)).filter(|flags| !flags.contains("--eye=300.000"))
    });
    assert!(
        flags.contains("--size=500x333") && flags.contains("--lod-eye=300.000,900.000,3700.000"),
        "{flags}"
    );
    session.xdo("key f p k k");
    session.hears("keyframe 2 in orogen-keys-001.json", 1);
    session.hears("saved orogen-001.png", 1);
    let saved = picture(&session.folder.path("orogen-001.png"));
    eventually("the screenshot", || {
        (mean_difference(&session.pixels(), &saved) < 0.3).then_some(())
    });
    session.shows(&flags.replace("--lod-eye=300.000,900.000,3700.000", ""));
    session.xdo("key Escape");
    session.exits(0);
    session
        .folder
        .json("bench dem.tif --size 32x32 --variants gpu --frames 1 --paths orogen-path-001.json,orogen-keys-001.json");
}

#[test]
fn the_overlay_takes_clicks_and_hides() {
    let mut session = Session::start(with_dem(), "dem.tif").focused();
    let dark =
        |session: &Session| share(&session.pixels(), |color| color.iter().all(|&it| it < 50));
    eventually("the panel", || (0.1..0.3).contains(&dark(&session)).then_some(()));
    session.xdo("key i");
    eventually("the timings", || (0.25..0.6).contains(&dark(&session)).then_some(()));
    let mut count = 0;
    // The "lod" button.
    eventually("the click", || {
        session.xdo("mousemove 100 257 sleep 0.3 click 1 sleep 0.3");
        count += 1;
        session.command(count).contains("--shading=lod").then_some(())
    });
    session.xdo("key h");
    session.shows(&format!("dem.tif {}", START.replace("plain", "lod")));
    session.xdo("mousemove 450 300 click --repeat 2 --delay 1 1");
    assert!(!session.command(count + 1).contains("--eye=300.000"));
    session.xdo("key Escape");
    session.exits(0);
}

#[test]
fn a_changed_source_reloads_and_a_broken_one_keeps_the_old_terrain() {
    let mut session = Session::start(with_dem(), "dem.tif --no-overlay").focused();
    session.shows(&format!("dem.tif {START}"));
    session.xdo("mousemove 450 300 click --repeat 2 --delay 1 1");
    let moved = session.command(1);
    session.folder.json("generate -o dem.tif --size 257 --feature-size 90 --seed 8");
    session.hears("opened dem.tif", 1);
    session.shows(&moved);
    session.folder.write("dem.tif", "no longer a TIFF");
    session.hears("warning: dem.tif", 1);
    assert_eq!(session.command(2), moved);
    session.xdo("key Escape");
    session.exits(0);
}

#[test]
fn a_dropped_file_opens_and_its_damaged_tiles_warn_once() {
    let folder = with_dem();
    folder.json("import dem.tif -o a.orogen");
    let mut bytes = folder.bytes("a.orogen");
    (bytes[500], bytes[40_000]) = (!bytes[500], !bytes[40_000]);
    folder.write("a.orogen", bytes);
    let mut session = Session::start(folder, "dem.tif --inject 1:drop=a.orogen").focused();
    session.hears("opened a.orogen", 1);
    session.hears("stays coarser", 1);
    session.xdo("key p");
    session.hears("saved", 1);
    session.xdo("key Escape");
    session.exits(0);
    assert_eq!(session.log().matches("warning").count(), 1);
}

#[test]
fn it_outlives_a_zero_size_and_a_stale_swapchain_but_not_a_lost_surface_or_device() {
    let passing = "1:zero-size,1:zero-size,3:stale-on-acquire,5:stale-on-present";
    for (faults, code, words) in [
        (passing, 0, ""),
        ("2:lost-surface", 1, "surface was lost"),
        ("2:lost-device", 1, "device has been lost"),
    ] {
        let mut session = Session::start(
            with_dem(),
            &format!("view dem.tif --frames 9 --msaa 4 --inject {faults}"),
        );
        session.exits(code);
        assert!(session.log().contains(words), "{}", session.log());
    }
}

#[test]
fn sculpting_is_undone_saved_and_never_lost() {
    let mut session = Session::start(with_dem(), "dem.tif --no-overlay").focused();
    let (source, plain) = (session.folder.bytes("dem.tif"), format!("dem.tif {START}"));
    session.shows(&plain);
    let before = session.pixels();
    let stroke = |session: &Session, count: usize| {
        session.xdo("key b mousemove 320 280 mousedown 1");
        eventually("a hill", || (mean_difference(&session.pixels(), &before) > 1.5).then_some(()));
        session.xdo("mouseup 1 key b");
        session.hears("sculpting off", count);
    };
    stroke(&session, 1);
    session.xdo("key ctrl+z");
    session.shows(&plain);
    session.xdo("key ctrl+y ctrl+s");
    session.hears("saved dem-edited-001.orogen", 1);
    session.shows(&format!("dem-edited-001.orogen {START}"));
    session.xdo("key ctrl+z");
    session.shows(&plain);
    stroke(&session, 2);
    session.xdo("key Escape");
    session.command(1);
    session.tool(&format!("kill -TERM {}", session.viewer.0.id()));
    session.exits(143);
    session.folder.json("info dem-edited-002.orogen --verify");
    assert!(session.folder.bytes("dem.tif") == source);
}

#[test]
fn edits_outlive_a_changed_source_and_a_lost_display() {
    let mut session = Session::start(with_dem(), "dem.tif --no-overlay").focused();
    session.shows(&format!("dem.tif {START}"));
    let before = session.pixels();
    session.xdo("key b mousemove 320 280 mousedown 1");
    eventually("a hill", || (mean_difference(&session.pixels(), &before) > 1.5).then_some(()));
    session.xdo("mouseup 1 key b");
    session.hears("sculpting off", 1);
    let before = session.pixels();
    session.folder.json("generate -o dem.tif --size 257 --seed 8");
    eventually("a question", || (mean_difference(&session.pixels(), &before) > 9.0).then_some(()));
    session.server.0.kill().unwrap();
    // Xlib exits, or winit panics, whichever meets the loss first.
    assert!(!eventually("the end", || session.viewer.0.try_wait().unwrap()).success());
    session.folder.json("info dem-edited-001.orogen --verify");
    assert!(!session.log().contains("opened"));
}

#[test]
fn bookmarks_outlive_the_viewer_and_a_saved_scene_gives_the_view_again() {
    let (folder, file) = (Folder::new(), "data/orogen/viewer.json");
    folder.write(file, include_bytes!("../fixtures/viewer-v1.json"));
    let mut session = Session::start(folder, "--terrain-size 129 --no-overlay").focused();
    session.shows(&format!("--terrain-size 129 {START}"));
    session.xdo("key m n");
    session.hears("went to north face", 1);
    let flags = session.command(1);
    assert!(flags.contains("--eye=700.000,2500.000,100.000") && flags.contains("--fov=40"));
    session.xdo("key x u");
    session.hears("saved orogen-scene-001.toml", 1);
    session.shows("orogen-scene-001.toml");
    session.xdo("key Escape");
    session.exits(0);
    let kept = String::from_utf8(session.folder.bytes(file)).unwrap();
    assert!(["north face", "view 1", "gone.tif"].iter().all(|it| kept.contains(it)), "{kept}");
}

#[test]
fn an_opened_file_is_recent_and_damaged_bookmarks_are_left_alone() {
    let (folder, file) = (with_dem(), "data/orogen/viewer.json");
    let mut session = Session::start(folder, "dem.tif --no-overlay").focused();
    session.shows(&format!("dem.tif {START}"));
    assert!(String::from_utf8(session.folder.bytes(file)).unwrap().contains("dem.tif"));
    session.folder.write(file, "{\"bookmarks\": ");
    session.xdo("key m");
    session.hears("viewer.json", 1);
    session.xdo("key Escape");
    session.exits(0);
    assert_eq!(session.folder.bytes(file), b"{\"bookmarks\": ");
}

#[test]
fn a_key_straight_after_a_click_counts_and_escape_closes_a_menu_first() {
    let mut session = Session::start(with_dem(), "dem.tif").focused();
    eventually("a terrain", || {
        session.folder.path("data/orogen/viewer.json").exists().then_some(())
    });
    session.command(1);
    eventually("the Save scene button", || {
        session.xdo("mousemove 160 55 click 1");
        session.folder.path("orogen-scene-001.toml").exists().then_some(())
    });
    session.xdo("mousemove 95 55 click 1 key Escape");
    eventually("the keys again", || {
        session.xdo("key c");
        (session.log().matches("orogen render").count() > 1).then_some(())
    });
    session.xdo("mousemove 160 55 click 1 key m");
    session.hears("bookmarked", 1);
    session.xdo("key Escape");
    session.exits(0);
}

#[test]
fn the_window_answers_while_the_ground_under_the_pointer_waits_for_a_server() {
    let folder = Folder::new();
    let heights_m = (0..2049 * 2049).map(|at| (at % 7) as f32).collect();
    let terrain = orogen::Terrain::from_heights([2049; 2], [1.5; 2], heights_m).unwrap();
    terrain.save(folder.path("w.orogen"), |_| std::ops::ControlFlow::Continue(())).unwrap();
    // Once there is a list, requests go on it and get no answer.
    let (file, held) = (folder.bytes("w.orogen"), Arc::new(Mutex::new(None::<Vec<String>>)));
    let list = Arc::clone(&held);
    let server = Server::new(move |request| {
        let range = request.headers["range"].clone();
        if list.lock().unwrap().as_mut().map(|it| it.push(range)).is_some() {
            std::thread::sleep(std::time::Duration::MAX);
        }
        Reply::range(request, &file)
    });
    let session =
        Session::start(folder, &format!("{}/w.orogen --max-error 9", server.url)).focused();
    eventually("a picture", || {
        session.xdo("key p");
        session.log().contains("saved orogen-001.png").then_some(())
    });
    *held.lock().unwrap() = Some(Vec::new());
    let ranges = || held.lock().unwrap().clone().unwrap();
    session.xdo(&format!("mousemove --window {} 330 230", session.window));
    eventually("a request", || ranges().pop());
    // A frame comes between the two.
    for count in [1, 2] {
        session.xdo("key k");
        session.hears("keyframe", count);
    }
    // A window that waited would have answered only after the request had been tried again.
    let ranges = ranges();
    assert_eq!(ranges.iter().collect::<HashSet<_>>().len(), ranges.len(), "{ranges:?}");
}

#[test]
fn a_remote_terrain_gets_the_labels_and_the_cursor_that_its_file_does() {
    let shown = |is_remote: bool, flags: &str| {
        let folder = Folder::new();
        let read_row = |_, out: &mut [f32]| {
            (0..).zip(out).for_each(|(x, it)| *it = if x == 100 { 300.0 } else { 0.0 });
            Ok(())
        };
        let place = [10.0, 2e-4, 0.0, 0.04, 0.0, -2e-4];
        let heights = orogen::Heights::from_map([200; 2], place, "EPSG:4326", read_row).unwrap();
        let go_on = |_| std::ops::ControlFlow::Continue(());
        heights.bake_to_file(folder.path("w.orogen"), &Default::default(), go_on).unwrap();
        folder.write(
            "a.gpx",
            r#"<gpx version="1.1"><wpt lat="0.02" lon="10.016"><name>Before the wall</name></wpt>
            <wpt lat="0.022" lon="10.022"><name>Behind it</name></wpt></gpx>"#,
        );
        let server = Server::of_file(folder.bytes("w.orogen"));
        let prefix = if is_remote { format!("{}/", server.url) } else { String::new() };
        let session = Session::start(folder, &format!("{prefix}w.orogen {flags}")).focused();
        session.xdo(&format!("mousemove --window {} 400 280", session.window));
        session
    };
    let [near, far] = [false, true].map(|is_remote| shown(is_remote, "--overlay a.gpx"));
    let bare = shown(false, "");
    eventually("the same picture, with a label", || {
        let [near, far, bare] = [&near, &far, &bare].map(Session::pixels);
        // Further up, the button for recent files differs.
        let differing = |other: &Picture| {
            near.pixels.iter().zip(&other.pixels).skip(640 * 100).filter(|(a, b)| a != b).count()
        };
        (differing(&far) == 0 && (500..5000).contains(&differing(&bare))).then_some(())
    });
}
