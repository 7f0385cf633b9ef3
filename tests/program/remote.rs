//! Inputs at URLs.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use orogen::{Heights, Terrain};

use crate::server::{Reply, Request, Server};
use crate::support::{Folder, mean_difference, picture, with_dem};

fn with_world() -> Folder {
    let folder = Folder::new();
    folder.json("generate -o w.orogen --size 1025 --seed 3");
    folder
}

#[test]
fn a_url_gives_the_picture_that_its_file_does_from_a_part_of_it() {
    let folder = with_world();
    let file = folder.bytes("w.orogen");
    let server = Server::of_file(file.clone());
    let view = "--size 96x54 --shading plain --eye 8000,30000,40000 --look-at 8000,0,8000";
    folder.json(&format!("render w.orogen -o near.png {view}"));
    folder.json(&format!("render {}/w.orogen?v=1 -o far.png {view}", server.url));
    assert!(folder.bytes("near.png") == folder.bytes("far.png"));
    assert!(server.take_log().bytes < file.len() / 4);
}

#[test]
fn ground_behind_the_eye_is_not_downloaded() {
    let folder = with_world();
    let server = Server::of_file(folder.bytes("w.orogen"));
    let view =
        "--size 320x180 --fov 25 --shading plain --eye 8000,3500,8000 --look-at 16000,1500,9000";
    let bytes = |flags: &str| {
        folder.json(&format!("render {}/w.orogen -o far.png {view} {flags}", server.url));
        server.take_log().bytes
    };
    let (all_around, in_view) = (bytes("--no-cull"), bytes(""));
    assert!(in_view < all_around * 2 / 3, "{in_view} of {all_around}");
    folder.json(&format!("render w.orogen -o near.png {view}"));
    let [near, far] = ["near.png", "far.png"].map(|name| picture(&folder.path(name)));
    assert!(mean_difference(&near, &far) < 0.01);
}

#[test]
fn ground_behind_a_wall_is_not_downloaded_and_a_gap_shows_it_exactly() {
    let bytes_with = |wall_m: f32, gap_rows: u32, view: &str| {
        let folder = Folder::new();
        let read_row = move |row: u32, out: &mut [f32]| {
            let mut random = fastrand::Rng::with_seed(row.into());
            for (column, height_m) in (0..).zip(out) {
                let is_wall = (40..80).contains(&column) && !(236..236 + gap_rows).contains(&row);
                *height_m = random.u8(..60).into();
                *height_m += if is_wall { wall_m } else { 0.0 };
            }
            Ok(())
        };
        let place = [400e3, 10.0, 0.0, 5100e3, 0.0, -10.0];
        let heights = Heights::from_map([1537, 513], place, "EPSG:32632", read_row).unwrap();
        let go_on = |_| std::ops::ControlFlow::Continue(());
        heights.bake_to_file(folder.path("w.orogen"), &Default::default(), go_on).unwrap();
        let server = Server::of_file(folder.bytes("w.orogen"));
        let view = format!("--size 320x180 --shading plain --look-at 9000,0,2380 {view}");
        folder.json(&format!("render w.orogen -o near.png {view}"));
        folder.json(&format!("render {}/w.orogen -o far.png {view}", server.url));
        let [near, far] = ["near.png", "far.png"].map(|name| picture(&folder.path(name)));
        assert!(mean_difference(&near, &far) < 0.001);
        server.take_log().bytes
    };
    let [open, walled, gapped] = [(0.0, 0), (400.0, 0), (400.0, 4)]
        .map(|(wall_m, gap_rows)| bytes_with(wall_m, gap_rows, "--eye 100,200,2380"));
    assert!(walled < open / 2 && walled < gapped && gapped < open, "{walled}, {gapped}, {open}");
    // An eye inside the wall sees through it.
    for view in ["--eye 420,200,2200", "--eye 100,200,2380 --no-occlusion"] {
        assert!(bytes_with(400.0, 0, view) > 2 * walled, "{view}");
    }
}

#[test]
fn opening_takes_two_requests_and_a_tile_one_more() {
    let folder = with_world();
    let server = Server::of_file(folder.bytes("w.orogen"));
    let near = Terrain::open(folder.path("w.orogen")).unwrap();
    let far = Terrain::open(format!("{}/w.orogen", server.url)).unwrap();
    assert_eq!(server.take_log().targets.len(), 2);
    far.set_cache_mib(0);
    let [x, z] = near.spacing_m().map(|spacing_m| 600.5 * spacing_m);
    assert_eq!(far.height_at(x, z).unwrap(), near.height_at(x, z).unwrap());
    assert_eq!(server.take_log().targets.len(), 1);

    // A row of tiles is one request, and the 64 of level 0 make eight rows.
    far.save(folder.path("copy.orogen"), |_| std::ops::ControlFlow::Continue(())).unwrap();
    assert!(server.take_log().targets.len() <= 10);
    assert!(folder.bytes("copy.orogen") == folder.bytes("w.orogen"));
}

#[test]
fn a_geotiff_is_read_through_redirects_short_replies_and_passing_faults() {
    let folder = with_dem();
    let file = folder.bytes("dem.tif");
    let server = Server::new(move |request| match (request.target.as_str(), request.number) {
        (_, 0) => Reply::new(503, "").with("Retry-After", 0),
        ("/the%20d%C3%A9m.tif", _) => Reply::new(302, "").with("Location", "/moved"),
        (_, number) => {
            let first: usize =
                request.headers["range"][6..].split('-').next().unwrap().parse().unwrap();
            let whole = Reply::range(request, &file).body;
            let part = &whole[..whole.len().min(20_000)];
            let range = format!("bytes {first}-{}/{}", first + part.len() - 1, file.len());
            Reply { is_cut: number == 4, ..Reply::new(206, part).with("Content-Range", range) }
        }
    });
    let mut import = folder.command("import -o far.orogen");
    assert!(import.arg(format!("{}/the dém.tif", server.url)).output().unwrap().status.success());
    folder.json("import dem.tif -o near.orogen");
    assert!(folder.bytes("far.orogen") == folder.bytes("near.orogen"));
}

#[test]
fn a_faulty_server_is_named_with_its_fault_and_without_secrets() {
    let folder = with_dem();
    folder.json("import dem.tif -o dem.orogen");
    type Fault = fn(&Request, &[u8]) -> Reply;
    let faults: [(&str, Fault); 9] = [
        ("ignores requests", |_, file| Reply::new(200, file)),
        ("404", |_, _| Reply::new(404, "")),
        ("3600 s", |_, _| Reply::new(429, "").with("Retry-After", 3600)),
        ("cut short", |it, file| Reply { is_cut: it.number > 0, ..Reply::range(it, file) }),
        ("changed", |it, file| Reply::range(it, file).with("ETag", it.number.min(1))),
        ("changed", |it, file| Reply::range(it, file).with("Last-Modified", it.number.min(1))),
        ("changed", |it, file| Reply::range(it, &[file, &vec![0; it.number.min(1)]].concat())),
        ("other bytes", |it, file| Reply::range(it, file).with("Content-Encoding", "gzip")),
        ("other bytes", |_, file| {
            Reply::new(206, &file[..9999])
                .with("Content-Range", format!("bytes 0-9998/{}", file.len()))
        }),
    ];
    for (name, (words, fault)) in
        ["dem.orogen", "dem.tif"].iter().flat_map(|name| faults.map(|it| (name, it)))
    {
        let file = folder.bytes(name);
        let server = Server::new(move |request| fault(request, &file));
        let url = format!("{}/{name}?key=SECRET", server.url.replace("//", "//me:SECRET@"));
        let output = folder.command(&format!("info {url}")).output().unwrap();
        let message = String::from_utf8_lossy(&output.stderr);
        assert_eq!(output.status.code(), Some(1), "{words}: {message}");
        assert!(
            message.contains(words) && message.contains(&format!("{}/{name}", server.url)),
            "{words}: {message}"
        );
        assert!(!message.contains("SECRET"), "{message}");
        assert!(server.take_log().targets.iter().all(|it| it.ends_with("?key=SECRET")));
    }
}

#[test]
fn bytes_that_came_wrong_are_asked_for_again() {
    let folder = with_world();
    let (file, is_garbled) = (folder.bytes("w.orogen"), Arc::new(AtomicBool::new(false)));
    let garbles = Arc::clone(&is_garbled);
    let server = Server::new(move |request| {
        let mut reply = Reply::range(request, &file);
        reply.body[100] ^= u8::from(garbles.swap(false, Relaxed));
        reply
    });
    let terrain = Terrain::open(format!("{}/w.orogen", server.url)).unwrap();
    is_garbled.store(true, Relaxed);
    assert!(terrain.height_at(6000.0, 6000.0).unwrap_err().to_string().contains("checksum"));
    assert!(terrain.height_at(6000.0, 6000.0).unwrap().is_some());
}

#[test]
fn a_large_geotiff_is_imported_again_only_when_it_has_changed() {
    let folder = with_dem();
    folder.json("generate -o new.tif --size 257 --seed 9");
    let (files, is_new) =
        (["dem.tif", "new.tif"].map(|it| folder.bytes(it)), Arc::new(AtomicBool::new(false)));
    let choice = Arc::clone(&is_new);
    let server = Server::new(move |request| {
        let version = usize::from(choice.load(Relaxed));
        Reply::range(request, &files[version]).with("ETag", version)
    });
    folder.write("far.toml", format!("inputs = [\"{}/dem.tif\"]", server.url));
    let is_imported = || {
        let mut render = folder.command("render far.toml -o a.png --size 32x32 --shading plain");
        let output = render.env("OROGEN_MAX_SAMPLES_IN_MEMORY", "1").output().unwrap();
        assert!(output.status.success());
        String::from_utf8_lossy(&output.stderr).contains("importing it once")
    };
    assert!(is_imported() && !is_imported());
    is_new.store(true, Relaxed);
    assert!(is_imported());
}
