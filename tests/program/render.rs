//! `render` and `devices`.

use std::process::Stdio;

use crate::support::*;

const SMALL: &str = "render dem.tif --size 96x54 --validate --shading plain";

#[test]
fn the_depth_the_mesh_and_the_counts_describe_one_frame() {
    let folder = Folder::new();
    folder.write("flat.r32", 25_f32.to_le_bytes().repeat(9 * 9));
    let camera =
        "--spacing 10 --eye 40,125,20 --look-at 40,0,20 --size 20x20 --shading plain --validate";
    let counts = folder.json(&format!(
        "render flat.r32 {camera} -o a.png --depth a.pfm --mesh a.ply --msaa 4 --mesher grid"
    ));
    assert_eq!([&counts["patches"], &counts["triangles"], &counts["draw_calls"]], [1, 128, 1]);
    let pfm = folder.bytes("a.pfm");
    let depths = pfm.strip_prefix(b"Pf\n20 20\n-1.0\n").unwrap().as_chunks().0;
    let [south, north] = [10, 390].map(|at| f32::from_le_bytes(depths[at]));
    assert!((south - 100.0).abs() < 1e-3 && north == f32::INFINITY, "{south} {north}");
    let ply = folder.bytes("a.ply");
    let body = ply.windows(11).position(|it| it == b"end_header\n").unwrap() + 11;
    assert_eq!(ply.len() - body, 81 * 24 + 128 * 13);
    let last = ply[body + 80 * 24..][..24].as_chunks().0.iter().map(|&it| f64::from_le_bytes(it));
    assert_eq!(last.collect::<Vec<_>>(), [80.0, 25.0, 80.0]);
}

#[test]
fn the_mesher_follows_the_flags_and_the_file() {
    let folder = with_dem();
    folder.write("old.orogen", include_bytes!("../fixtures/v1.orogen"));
    for (flags, mesher) in [
        ("", "adaptive"),
        ("--max-triangles 900", "adaptive"),
        ("--patch-size 16 --mesher adaptive", "adaptive"),
        ("--patch-size 8", "grid"),
        ("--max-patches 900", "grid"),
        ("--lod distance", "grid"),
    ] {
        assert_eq!(folder.json(&format!("{SMALL} {flags} -o a.png"))["mesher"], mesher, "{flags}");
    }
    assert_eq!(folder.json("render old.orogen --size 32x32 -o a.png")["mesher"], "grid");
    folder.json("import old.orogen -o new.orogen");
    assert_eq!(folder.json("render new.orogen --size 32x32 -o a.png")["mesher"], "adaptive");
}

#[test]
fn a_render_scale_changes_what_is_drawn_and_not_the_size_of_the_files() {
    let folder = with_dem();
    let [whole, half] = ["1", "0.5"].map(|scale| {
        let flags = format!("--render-scale {scale} -o {scale}.png --depth {scale}.pfm");
        folder.json(&format!("{SMALL} {flags}"))["triangles"].as_u64().unwrap()
    });
    assert!(half < whole && folder.bytes("1.pfm") == folder.bytes("0.5.pfm"));
    let difference =
        mean_difference(&picture(&folder.path("1.png")), &picture(&folder.path("0.5.png")));
    assert!((0.1..12.0).contains(&difference), "{difference}");
}

#[test]
fn odd_cameras_give_a_picture() {
    let folder = with_dem();
    for camera in [
        "--eye 2000,-500,2000 --look-at 0,900,0",
        "--eye=-1e9,1e9,0 --fov 0.001",
        "--look-at 9,9,9",
    ] {
        folder.json(&format!("{SMALL} {camera} -o a.png"));
        assert_eq!(picture(&folder.path("a.png")).size, [96, 54]);
    }
}

#[test]
fn bad_flags_and_files_get_a_message_and_the_right_code() {
    let folder = with_dem();
    folder.write("grey.png", png([1, 1], png::ColorType::Grayscale, &[9]));
    folder.write("scene.toml", "inputs = 'dem.tif'\nwater_levle = 3\n");
    for (flags, code, words) in [
        ("--max-error nan", 2, "--max-error"),
        ("--max-error 0", 2, "--max-error"),
        ("--patch-size 24", 2, "power of two"),
        ("--lod-range 4", 0, "does nothing"),
        ("--mesher grid --max-triangles 9000", 0, "--max-patches does"),
        ("--mesher adaptive --max-patches 900", 0, "--max-triangles does"),
        ("--max-triangles 99999999", 2, "15000000"),
        ("--mesh m.obj", 0, "will hold .ply"),
        ("--lod radial --lod-range 0.5", 2, "0.85"),
        ("--eye 1,2,3 --look-at 1,2,3", 2, "must differ"),
        ("--device nonesuch", 1, "the devices are llvmpipe"),
        ("--depth nowhere/a.pfm", 1, "nowhere/a.pfm"),
        ("--mesh dem.tif", 1, "is an input"),
        ("--depth ./a.png", 2, "different files"),
        ("--layer missing.png", 1, "missing.png"),
        ("--layer dem.tif", 1, "not a PNG or a JPEG"),
        ("--layer grey.png --layer grey.png", 2, "--splat"),
        ("--layer grey.png --layer grey.png --layer grey.png --splat grey.png", 1, "RGB splat map"),
        ("--drape dem.tif", 1, "8-bit"),
        ("--bands 0:green", 2, "200:#4a7a3a"),
        ("scene.toml", 1, "did you mean 'water-level'"),
    ] {
        folder.fails(&format!("{SMALL} -o a.png {flags}"), code, &[words]);
    }
    folder.fails("render missing.hgt -o a.png", 1, &["missing.hgt"]);
}

#[test]
fn without_a_driver_or_a_display_the_message_says_what_to_do() {
    let folder = with_dem();
    let mut no_driver = folder.command("render dem.tif -o a.png");
    no_driver.env("VK_ICD_FILENAMES", "none.json").env("VK_DRIVER_FILES", "none.json");
    let mut no_display = folder.command("dem.tif");
    no_display.env_remove("DISPLAY").env_remove("WAYLAND_DISPLAY");
    for (mut command, remedy) in [(no_driver, "mesa-vulkan-drivers"), (no_display, "orogen render")]
    {
        let output = command.output().unwrap();
        assert_eq!(output.status.code(), Some(1));
        assert!(String::from_utf8_lossy(&output.stderr).contains(remedy), "{output:?}");
    }
}

#[test]
fn a_closed_standard_output_is_no_failure() {
    let folder = with_dem();
    for line in ["devices", "info dem.tif", "completions bash", "--help"] {
        let (reader, writer) = std::io::pipe().unwrap();
        drop(reader);
        let output = folder.command(line).stdout(writer).stderr(Stdio::piped()).output().unwrap();
        assert!(output.status.success(), "{line}: {output:?}");
    }
}

#[test]
fn a_frame_of_a_path_is_the_same_in_any_range() {
    let folder = with_dem();
    folder.write("path.json", include_bytes!("../fixtures/camera-path-v1.json"));
    let film = "render dem.tif --size 96x54 --quality low --path path.json";
    assert_eq!(folder.json(&format!("{film} -o all.png"))["frames"], 3);
    folder.json(&format!("{film} -o part.png --frame-range 2..3"));
    assert!(folder.bytes("all-00002.png") == folder.bytes("part-00002.png"));
    assert!(folder.bytes("all-00002.png") != folder.bytes("all-00001.png"));
    folder.fails(&format!("{film} -o all.png --drape all-00001.png"), 1, &["is an input"]);
    assert!(!folder.path("part-00001.png").exists());
    folder.fails(&format!("{film} -o part.png --frame-range 2..9"), 1, &["path.json", "3 frames"]);
}
