//! Paths of keyframes, and films.

use crate::support::*;

const RENDER: &str = "render dem.tif --size 33x18 --shading plain --path a.json";

fn with_keys(times: [f64; 2]) -> Folder {
    let folder = with_dem();
    let keys = [(times[0], 300), (times[1], 500)].map(|(time, x)| serde_json::json!({"time": time, "eye": [x, 900, 3700], "look_at": [2000, 0, 2000]}));
    folder.write("a.json", serde_json::json!({"version": 2, "keyframes": keys}).to_string());
    folder
}

#[test]
fn keyframes_give_thirty_frames_a_second_and_must_come_in_order() {
    let folder = with_dem();
    folder.write("a.json", include_bytes!("../fixtures/camera-path-v2.json"));
    let report = folder.json(&format!("{RENDER} --frame-range 30..31 -o a.png"));
    assert_eq!(report["eye"][0], 400.0);
    folder.fails(&format!("{RENDER} --frame-range 61.. -o a.png"), 1, &["only 61 frames"]);
    with_keys([3.0, 3.0]).fails(
        &format!("{RENDER} -o a.png"),
        1,
        &["a.json", "keyframe 1", "later"],
    );
}

#[cfg(unix)]
#[test]
fn a_film_is_what_ffmpeg_makes_of_all_frames_and_a_failure_keeps_the_old_one() {
    use std::os::unix::fs::PermissionsExt;
    let folder = with_keys([0.0, 0.1]);
    let film = |script: Option<&str>| {
        if let Some(script) = script {
            let path = folder.write("ffmpeg", format!("#!/bin/sh\n{script}\n"));
            std::fs::set_permissions(path, std::fs::Permissions::from_mode(0o755)).unwrap();
        }
        let output = folder
            .command(&format!("{RENDER} -o a.mp4"))
            .env("PATH", folder.path(""))
            .output()
            .unwrap();
        (output.status.success(), String::from_utf8(output.stderr).unwrap())
    };
    assert!(film(None).1.contains("install it"));
    assert!(film(Some("exec /bin/cat")).0);
    assert!(!film(Some("/bin/cat >/dev/null; echo x; exit 1")).0);
    assert_eq!(folder.bytes("a.mp4").len(), 4 * 33 * 18 * 4);
}
