//! `import`, `.orogen` inputs and the cache.

use crate::support::*;

const SHOT: &str = "--size 96x54 --shading plain --validate -o";

#[test]
fn an_imported_file_has_the_same_heights_and_picture_as_its_source() {
    let folder = with_dem();
    folder.json("import dem.tif -o a.orogen");
    folder.json("generate -o b.orogen --size 257 --feature-size 150 --seed 2");
    folder.json("import a.orogen --patch-size 32 -o c.orogen");
    for input in ["dem.tif", "a.orogen", "b.orogen", "c.orogen"] {
        folder.json(&format!("export {input} -o {input}.r32"));
        assert!(folder.bytes(&format!("{input}.r32")) == folder.bytes("dem.tif.r32"), "{input}");
    }
    let info = |input| folder.json(&format!("info {input} --verify --probe 200,31"));
    assert_eq!(info("a.orogen"), info("dem.tif"));
    folder.json(&format!("render dem.tif {SHOT} source.png"));
    folder.json(&format!("render a.orogen {SHOT} imported.png"));
    assert!(folder.bytes("source.png") == folder.bytes("imported.png"));
    let advice = "orogen import a.orogen --patch-size 16";
    folder.fails(&format!("render a.orogen --patch-size 16 {SHOT} a.png"), 1, &[advice]);
}

#[test]
fn a_drape_is_stored_and_survives_another_import() {
    let folder = with_dem();
    folder.write("photo.png", png([2, 2], png::ColorType::Rgb, &[200, 0, 0].repeat(4)));
    folder.json("import dem.tif --drape photo.png -o a.orogen");
    folder.json("import a.orogen --patch-size 16 -o b.orogen");
    folder.json("render b.orogen --eye 2000,3000,2000 --look-at 2000,0,2000 --size 32x32 --haze 0 --validate -o a.png");
    assert_eq!(share(&picture(&folder.path("a.png")), |[red, green, _]| red > green), 1.0);
}

#[test]
fn a_damaged_tile_is_named_by_render_and_by_verify() {
    let folder = with_dem();
    folder.json("import dem.tif -o a.orogen");
    let mut bytes = folder.bytes("a.orogen");
    bytes[500] ^= 1;
    folder.write("a.orogen", bytes);
    for line in
        ["info a.orogen --verify".into(), format!("render a.orogen --lod full {SHOT} a.png")]
    {
        folder.fails(&line, 1, &["a.orogen", "tile 0,0 of level 0", "checksum"]);
    }
    assert!(!folder.path("a.png").exists());
}

#[test]
fn a_killed_import_keeps_the_older_file() {
    let folder = with_dem();
    folder.json("import dem.tif -o a.orogen");
    let before = folder.bytes("a.orogen");
    let mut import = folder.command("generate -o a.orogen --size 9000").spawn().unwrap();
    let is_partial = |path: &std::path::PathBuf| path.extension().is_some_and(|it| it == "partial");
    let partial = eventually("a scratch file with data", || {
        let paths = folder.path("").read_dir().unwrap().map(|entry| entry.unwrap().path());
        paths.filter(is_partial).find(|path| path.metadata().unwrap().len() > 0)
    });
    import.kill().unwrap();
    import.wait().unwrap();
    assert!(folder.bytes("a.orogen") == before);
    std::fs::rename(partial, folder.path("b.orogen")).unwrap();
    folder.fails("info b.orogen", 1, &["not a finished"]);
}

#[test]
fn a_large_input_is_cached_once_and_again_when_it_changes() {
    let folder = with_dem();
    let imports = |flags: &str| {
        let mut command = folder.command(&format!("render dem.tif {flags} {SHOT} a.png"));
        let output = command.env("OROGEN_MAX_SAMPLES_IN_MEMORY", "1000").output().unwrap();
        assert!(output.status.success(), "{output:?}");
        (
            String::from_utf8_lossy(&output.stderr).contains("importing it once"),
            folder.bytes("a.png"),
        )
    };
    let (first, second) = (imports(""), imports("--exaggeration 1"));
    assert_eq!([first.0, second.0, first.1 == second.1], [true, false, true]);
    folder.json("generate -o dem.tif --size 200 --seed 5");
    let third = imports("");
    assert!(third.0 && third.1 != first.1);
    let copies: Vec<_> = folder.path("cache/orogen").read_dir().unwrap().flatten().collect();
    assert_eq!(copies.len(), 1);

    let mut damaged = std::fs::read(copies[0].path()).unwrap();
    damaged[100..20_000].fill(0);
    std::fs::write(copies[0].path(), damaged).unwrap();
    assert!(imports("") == third, "a damaged copy is made again");
}

#[cfg(target_os = "linux")]
#[test]
fn the_largest_world_is_generated_within_two_gibibytes() {
    let folder = Folder::new();
    let generate = folder.command("generate -o a.orogen --size 262145");
    let mut capped = std::process::Command::new("sh");
    capped.args(["-c", r#"ulimit -d 2097152 && exec "$@""#, "sh"]).current_dir(folder.path(""));
    capped.arg(generate.get_program()).args(generate.get_args()).env("RAYON_NUM_THREADS", "2");
    let mut run = Running(capped.spawn().unwrap());
    eventually("the first row of tiles", || {
        assert_eq!(run.0.try_wait().unwrap(), None);
        let files = folder.path("").read_dir().unwrap().flatten();
        files.flat_map(|file| file.metadata()).find(|file| file.len() > 0)
    });
}
