//! The rule for every output, and the limits on what is read whole.

use std::fs::{self, File, Permissions};
use std::os::unix::fs::{PermissionsExt, symlink};
use std::process::Command;

use crate::support::*;

const BENCH: &str = "bench dem.tif --size 32x18 --variants gpu --frames 1 --rounds 1";
const CAMERAS: &str = r#"{"version": 1, "frames": [{"eye": [0, 900, 0], "look_at": [9, 0, 9]}]}"#;

#[test]
fn no_output_replaces_anything_that_the_command_reads() {
    let folder = with_dem();
    folder.write("photo.png", png([2, 2], png::ColorType::Rgb, &[9; 12]));
    folder.write("photo.pgw", "3000\n0\n0\n-3000\n0\n0\n");
    folder.write("dem.tif.aux.xml", "<PAMDataset/>");
    folder.write("path.json", CAMERAS);
    folder.write("scene.toml", "inputs = 'dem.tif'\nlayer = ['photo.png']\n");
    symlink("dem.tif", folder.path("link.tif")).unwrap();
    fs::hard_link(folder.path("dem.tif"), folder.path("twin.tif")).unwrap();
    folder.json(&format!("{BENCH} --paths flight --out old"));
    for line in [
        "export scene.toml -o photo.png",
        "export dem.tif -o link.tif",
        "export dem.tif -o twin.tif",
        "render dem.tif -o a.png --mesh dem.tif.aux.xml",
        "render dem.tif --drape photo.png -o a.png --depth photo.pgw",
        &format!("{BENCH} --paths path.json --trace path.json"),
        &format!("{BENCH} --out old --compare old/bench.json"),
    ] {
        folder.fails(line, 1, &["is an input"]);
    }
}

#[test]
fn an_output_goes_through_a_link_and_into_a_pipe_and_spares_a_read_only_file() {
    let folder = with_dem();
    folder.json("export dem.tif -o plain.png");
    symlink("real.png", folder.path("link.png")).unwrap();
    folder.json("export dem.tif -o link.png");
    assert!(folder.path("link.png").is_symlink());
    assert!(folder.bytes("real.png") == folder.bytes("plain.png"));

    assert!(Command::new("mkfifo").arg(folder.path("pipe.png")).status().unwrap().success());
    let _writer = Running(folder.command("export dem.tif -o pipe.png").spawn().unwrap());
    assert!(folder.bytes("pipe.png") == folder.bytes("plain.png"));

    fs::set_permissions(folder.write("kept.png", "old"), Permissions::from_mode(0o444)).unwrap();
    folder.fails("export dem.tif -o kept.png", 1, &["read-only"]);
    assert_eq!(folder.bytes("kept.png"), b"old");
}

#[test]
fn a_missing_folder_is_found_before_the_input_is_read() {
    for (command, ending) in
        [("export", "png"), ("import", "orogen"), ("render", "png"), ("bake", "hlod")]
    {
        let line = format!("{command} absent.tif -o nowhere/a.{ending}");
        Folder::new().fails(&line, 1, &["nowhere/a.", "cannot write"]);
    }
}

#[test]
fn ctrl_c_leaves_no_scratch_file() {
    let folder = Folder::new();
    let files = || folder.path("").read_dir().unwrap().count();
    let mut run = Running(folder.command("generate -o a.orogen --size 30000").spawn().unwrap());
    eventually("a scratch file", || (files() > 0).then_some(()));
    Command::new("sh").args(["-c", &format!("kill -INT {}", run.0.id())]).status().unwrap();
    assert_eq!((run.0.wait().unwrap().code(), files()), (Some(130), 0));
}

#[cfg(target_os = "linux")]
#[test]
fn a_result_that_cannot_be_printed_is_a_failure() {
    let full = File::create("/dev/full").unwrap();
    let output = with_dem().command("info dem.tif").stdout(full).output().unwrap();
    assert_eq!(output.status.code(), Some(1));
}

#[test]
fn a_file_past_its_limit_is_refused_unread() {
    let folder = with_dem();
    for (name, line) in [
        ("a.json", "render dem.tif -o a.png --path a.json"),
        ("a.json", "bench dem.tif --compare a.json"),
        ("a.toml", "info a.toml"),
        ("a.csv", "bake a.csv -o a.hlod"),
        ("a.glb", "bake a.glb -o a.hlod"),
        ("a.jpg", "import dem.tif --drape a.jpg -o a.orogen"),
    ] {
        File::create(folder.path(name)).unwrap().set_len(5 << 30).unwrap();
        folder.fails(line, 1, &[name, "is over"]);
    }
}

#[test]
fn a_wrong_camera_path_is_explained_by_line() {
    let folder = with_dem();
    folder.write("path.json", CAMERAS.replace("\"eye\": [0, 900, 0]", "\n\"eye\": [0, 900]"));
    let words = ["path.json", "line 2", "three numbers"];
    folder.fails("render dem.tif -o a.png --path path.json", 1, &words);
}

#[test]
fn a_name_is_no_formula_in_the_table_of_frames() {
    let folder = with_dem();
    folder.write("@sum.json", CAMERAS);
    folder.json(&format!("{BENCH} --paths @sum.json"));
    let table = String::from_utf8(folder.bytes("orogen-out/frames.csv")).unwrap();
    assert!(table.contains("sum.json") && !table.contains(",@"), "{table}");
}

#[test]
fn a_slip_in_a_name_is_called_what_it_is() {
    let folder = with_dem();
    folder.fails("rendr dem.tif", 2, &["did you mean 'render'"]);
    folder.fails("render dem.tif -o no/a.png", 1, &["there is no folder no"]);
    folder.fails("export dem.tif --for unity -o .", 1, &["is a folder"]);
    folder.json("export dem.tif --for unity -o valley_v1.2");
    assert!(folder.path("valley_v1.2.raw").exists());
}
