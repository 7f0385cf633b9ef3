//! `orogen fetch`, against a server of tiles.

use std::f64::consts::PI;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use serde_json::Value;

use crate::server::{Reply, Request, Server};
use crate::support::{Folder, png};

const SIDE: u32 = 64;
/// It takes 3 × 3 tiles at zoom 10, around 533, 364.
const ALPS: &str = "--bounds 7.2,45.7,8.0,46.2 --zoom 10";
/// Four grey pixels.
const LOSSY_WEBP: &[u8] = b"RIFF\x24\0\0\0WEBPVP8 \x18\0\0\0P\x01\0\x9d\x01\x2a\x02\0\x02\0\x02\0\x34\x25\xa4\0\x04t\0\0\xe4\x40\0\0";

/// It has no seam at the date line.
fn ground_m(latitude: f64, longitude: f64) -> f64 {
    2000.0 + 1000.0 * (10.0 * longitude).to_radians().sin() + 20.0 * latitude
}

fn address(request: &Request) -> [f64; 3] {
    let numbers: Vec<f64> = request.target.split(['/', '.']).flat_map(str::parse).collect();
    let [zoom, x, y] = numbers[..] else { panic!("{}", request.target) };
    assert!(
        x < zoom.exp2() && y < zoom.exp2() && request.headers["user-agent"].starts_with("orogen/")
    );
    [zoom, x, y]
}

fn pixels([zoom, x, y]: [f64; 3], border: u32, code: impl Fn(f64) -> f64) -> Vec<u8> {
    let whole = SIDE + 2 * border;
    let pixel = |index: u32| {
        let share = |tile: f64, pixel: u32| {
            (tile + (f64::from(pixel) - f64::from(border) + 0.5) / f64::from(SIDE)) / zoom.exp2()
        };
        let latitude = (PI - 2.0 * PI * share(y, index / whole)).sinh().atan().to_degrees();
        let height_m = ground_m(latitude, 360.0 * share(x, index % whole) - 180.0);
        let [_, rgb @ ..] = (code(height_m).round() as u32).to_be_bytes();
        rgb
    };
    (0..whole * whole).flat_map(pixel).collect()
}

fn terrarium(height_m: f64) -> f64 {
    (height_m + 32768.0) * 256.0
}

fn rgb_png(side: u32, pixels: &[u8]) -> Reply {
    Reply::new(200, png([side; 2], png::ColorType::Rgb, pixels))
}

fn tile(request: &Request) -> Reply {
    rgb_png(SIDE, &pixels(address(request), 0, terrarium))
}

fn fetch(server: &Server, flags: &str) -> String {
    format!(
        "fetch --source {}/{{z}}/{{x}}/{{y}}.png?key=SECRET --encoding terrarium -o a.orogen {flags}",
        server.url
    )
}

/// `info` of the file, whose surface must be right at these latitudes and longitudes.
#[track_caller]
fn checked(folder: &Folder, input: &str, places: &[[f64; 2]], tolerance_m: f64) -> Value {
    let probes: String =
        places.iter().map(|[lat, lon]| format!(" --probe-at {lat},{lon}")).collect();
    let info = folder.json(&format!("info {input}{probes}"));
    for (index, &[lat, lon]) in places.iter().enumerate() {
        let height_m = info["probes"][index]["height_m"].as_f64().unwrap();
        assert!((height_m - ground_m(lat, lon)).abs() < tolerance_m, "{lat},{lon}: {height_m}");
    }
    info
}

#[test]
fn an_area_lies_where_it_should_keeps_its_credit_and_has_a_hole_for_a_missing_tile() {
    let folder = Folder::new();
    let server =
        Server::new(
            |it| if it.target.contains("/533/364") { Reply::new(404, "no") } else { tile(it) },
        );
    let report = folder.json(&fetch(&server, &format!("{ALPS} --credit ©Somebody")));
    assert_eq!([&report["tiles"], &report["missing_tiles"]], [9, 1]);
    let log = server.take_log();
    assert!(log.targets.len() == 9 && log.connections <= 4);
    assert!(!folder.bytes("a.orogen").windows(6).any(|it| it == b"SECRET"));
    // A cell's shift would be 0.3 m.
    let info = checked(&folder, "a.orogen", &[[45.7, 7.2], [46.2, 8.0], [45.75, 7.6]], 0.02);
    assert!(info["width"].as_u64() < Some(150) && info["nodata_count"] == SIDE * SIDE);

    folder.json("import a.orogen --bounds 7.3,45.72,7.9,46.15 -o b.orogen");
    let info = folder.json("info b.orogen --probe-at 45.95,7.55");
    assert!(info["credit"] == "©Somebody" && info["probes"][0]["height_m"].is_null());
    folder.fails(
        "render b.orogen -o b.png --size 32x32 --shading plain",
        0,
        &["credit: ©Somebody"],
    );
    folder.fails("info b.orogen --probe-at 10,10", 2, &["b.orogen", "off the terrain"]);
}

#[test]
fn each_kind_of_tile_gives_the_same_ground() {
    let webp = |request: &Request| {
        let (mut bytes, pixels) = (Vec::new(), pixels(address(request), 0, terrarium));
        let encoder = image::codecs::webp::WebPEncoder::new_lossless(&mut bytes);
        encoder.encode(&pixels, SIDE, SIDE, image::ExtendedColorType::Rgb8).unwrap();
        Reply::new(200, bytes)
    };
    let gsi_with_a_void = |request: &Request| {
        let mut pixels = pixels(address(request), 0, |height_m| 100.0 * height_m);
        if request.target.contains("/533/364") {
            pixels[..3].copy_from_slice(&[128, 0, 0]);
        }
        rgb_png(SIDE, &pixels)
    };
    let bordered_from_the_south = |request: &Request| {
        let [zoom, x, y] = address(request);
        rgb_png(SIDE + 2, &pixels([zoom, x, zoom.exp2() - 1.0 - y], 1, |it| 10.0 * (it + 1e4)))
    };
    for (answer, encoding, row, voids) in [
        (webp as fn(&Request) -> Reply, "terrarium", "{y}", 0),
        (gsi_with_a_void, "gsi", "{y}", 1),
        (bordered_from_the_south, "mapbox", "{-y}", 0),
    ] {
        let (folder, server) = (Folder::new(), Server::new(answer));
        folder.json(&fetch(&server, ALPS).replace("terrarium", encoding).replace("{y}", row));
        let info = checked(&folder, "a.orogen", &[[45.7, 7.2], [46.2, 8.0], [45.75, 7.6]], 0.06);
        assert_eq!(info["nodata_count"], voids, "{encoding}");
    }
}

#[test]
fn a_tile_that_would_give_wrong_ground_is_refused_and_not_kept() {
    let odd_ones = [
        (png([SIDE; 2], png::ColorType::Grayscale, &[130; 64 * 64]), "8-bit RGB"),
        (LOSSY_WEBP.to_vec(), "lossy"),
        (rgb_png(2, &[130; 12]).body, "pixels a side"),
    ];
    for (odd, words) in odd_ones {
        let (folder, is_sent) = (Folder::new(), AtomicBool::new(false));
        let server = Server::new(move |request| match is_sent.swap(true, Relaxed) {
            false => Reply::new(200, odd.clone()),
            true => tile(request),
        });
        folder.fails(&fetch(&server, ALPS), 1, &[words]);
        folder.json(&fetch(&server, ALPS));
    }
}

#[test]
fn larger_tiles_than_expected_are_held_to_the_limit() {
    let large = rgb_png(1024, &vec![130; 3 << 20]).body;
    let server = Server::new(move |_| Reply::new(200, large.clone()));
    Folder::new().fails(&fetch(&server, "--bounds 0,40,10,50 --zoom 10"), 2, &["--allow-large"]);
    assert!(server.take_log().targets.len() < 50);
}

#[test]
fn areas_across_the_date_line_and_wide_ones_are_baked_in_degrees() {
    let (folder, server) = (Folder::new(), Server::new(tile));
    for (flags, places, tolerance_m) in [
        (
            "--bounds 179.5,-17,-179.4,-16 --zoom 9",
            [[-16.5, 179.6], [-16.1, 180.0], [-16.9, -179.5]],
            0.02,
        ),
        (
            "--at -16.5,-179.9 --radius 50 --zoom 9",
            [[-16.5, 179.65], [-16.06, 180.0], [-16.5, -179.45]],
            0.02,
        ),
        ("--bounds -180,-90,180,90 --zoom 3", [[80.0, -179.6], [-80.0, 179.6], [0.0, 9.0]], 5.0),
    ] {
        folder.json(&fetch(&server, flags));
        let info = checked(&folder, "a.orogen", &places, tolerance_m);
        assert!(info["georeference"]["geographic"] == true && info["nodata_count"] == 0, "{info}");
    }
    let bounds = &folder.json("info a.orogen")["bounds"];
    assert!((bounds[2].as_f64().unwrap() - bounds[0].as_f64().unwrap() - 360.0).abs() < 1e-9);
}

#[test]
fn a_broken_download_writes_nothing_and_goes_on_where_it_stopped() {
    let (folder, is_mended) = (Folder::new(), Arc::new(AtomicBool::new(false)));
    let state = Arc::clone(&is_mended);
    let server = Server::new(move |request| match request.number {
        _ if request.target.contains("/534/365") && !state.load(Relaxed) => {
            Reply::new(200, "<html>")
        }
        0 => Reply { is_cut: true, ..tile(request) },
        _ => tile(request),
    });
    folder.fails(
        &fetch(&server, ALPS),
        1,
        &["9 tiles", "/10/534/365.png: is not a PNG", "goes on"],
    );
    assert!(!folder.path("a.orogen").exists());
    is_mended.store(true, Relaxed);
    server.take_log();
    assert_eq!(folder.json(&fetch(&server, ALPS))["cached_tiles"], 8);
    assert!(server.take_log().targets.iter().all(|it| it.contains("/534/365")));
    checked(&folder, "a.orogen", &[[45.7, 7.2], [45.7, 8.0]], 0.02);
}

#[test]
fn a_server_that_asks_for_a_pause_gets_it() {
    let (folder, asked) = (Folder::new(), std::sync::OnceLock::new());
    let server =
        Server::new(move |request| match asked.get_or_init(std::time::Instant::now).elapsed() {
            _ if request.number == 0 => Reply::new(429, "").with("Retry-After", 1),
            // Too soon. A slow machine can only be later.
            waited if waited.as_secs() < 1 => Reply::new(403, ""),
            _ => tile(request),
        });
    folder.fails(&fetch(&server, "--bounds 7.5,45.9,7.6,46 --zoom 8"), 0, &["waiting 1 s"]);
}

#[test]
fn what_cannot_be_fetched_is_refused_before_any_request() {
    let (folder, server) = (Folder::new(), Server::new(|_| Reply::new(404, "")));
    for (flags, words) in [
        ("--bounds 0,40,10,50 --zoom 12", "--allow-large"),
        ("--bounds -180,-80,180,80 --zoom 24 --allow-large", "262145"),
        ("--bounds 7,45,8,46", "--zoom"),
        ("--bounds 7,46,8,45 --zoom 9", "south must be less"),
        ("--bounds 8,45,7,46 --zoom 9", "west must be less"),
        ("--bounds 7,86,8,89 --zoom 9", "85.05"),
    ] {
        folder.fails(&fetch(&server, flags), 2, &[words]);
    }
    folder.fails(&fetch(&server, &format!("{ALPS} --crs EPSG:26712")), 1, &["knows no way"]);
    folder.fails("fetch --at 46,7 -o a.orogen", 2, &["--source", "aws"]);
    let flags = "--at 46,7 --zoom 9 -o a.orogen";
    folder.fails(
        &format!("fetch {flags} --source {}/a.png --encoding gsi", server.url),
        2,
        &["{z}"],
    );
    folder.fails(
        &format!("fetch {flags} --source {}/{{z}}/{{x}}/{{y}}", server.url),
        2,
        &["--encoding"],
    );
    assert_eq!(folder.json(&fetch(&server, &format!("{ALPS} --dry-run")))["tiles"], 9);
    assert!(server.take_log().targets.is_empty());
    folder.fails(&fetch(&server, ALPS), 1, &["has no tile within 7.2,45.7,8,46.2"]);
}

#[test]
fn bounds_download_only_their_part_of_a_baked_file_and_keep_its_drape() {
    let (folder, tiles) = (Folder::new(), Server::new(tile));
    folder.json(&fetch(&tiles, "--bounds 0,40,11,48 --zoom 9"));
    let halves: Vec<u8> = (0..400 * 400)
        .flat_map(|at| if at % 400 < 200 { [255, 0, 0] } else { [0, 0, 255] })
        .collect();
    folder.write("halves.png", png([400; 2], png::ColorType::Rgb, &halves));
    folder.json("import a.orogen --drape halves.png -o b.orogen");
    let server = Server::of_file(folder.bytes("b.orogen"));
    folder.write(
        "s.toml",
        format!("inputs = [\"{}/b.orogen\"]\nbounds = [9, 44, 9.5, 44.5]", server.url),
    );
    folder.json("import s.toml -o c.orogen");
    assert!(server.take_log().bytes < folder.bytes("b.orogen").len() / 4);
    checked(&folder, "c.orogen", &[[44.0, 9.0], [44.5, 9.5]], 0.02);
    folder.json(
        "render c.orogen -o c.png --size 64x64 --eye 20000,30000,28000 --look-at 20000,0,27000",
    );
    let picture = crate::support::picture(&folder.path("c.png"));
    assert!(crate::support::share(&picture, |[red, green, blue]| blue > red.max(green) + 60) > 0.9);
}
