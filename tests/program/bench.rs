//! `bench`: its counts and its files, never its times.

use std::process::{Command, Stdio};

use serde_json::Value;

use crate::support::*;

#[test]
fn every_variant_is_flown_and_reported() {
    let folder = with_dem();
    folder.write("<b>&.json", include_bytes!("../fixtures/camera-path-v1.json"));
    let flags = "dem.tif --size 160x90 --frames 2 --validate --paths ground,<b>&.json";
    let results = folder.json(&format!("bench {flags},streaming --out old"));
    let runs = results["runs"].as_array().unwrap();
    assert_eq!((runs.len(), &results["device"]["software"]), (12, &Value::Bool(true)));
    let [gpu, unoccluded, cpu, draws, distance, full] = &runs[..6] else { unreachable!() };
    let number = |run: &Value, key: &str| run[key].as_f64().unwrap();
    assert!(number(gpu, "patches") < number(unoccluded, "patches"));
    assert_eq!(
        [&cpu["patches"], &draws["patches"], &draws["draw_calls"]],
        [&unoccluded["patches"]; 3]
    );
    assert_eq!([gpu, cpu].map(|run| number(run, "draw_calls")), [1.0; 2]);
    assert!(
        (0.3..=1.0).contains(&number(gpu, "measured_error_px"))
            && number(full, "measured_error_px") < 1e-3
    );
    assert!(
        number(distance, "measured_error_px") <= 1.0
            && number(distance, "triangles") < number(full, "triangles")
    );
    assert!(number(&results["streaming"], "bytes_loaded") > 0.0);
    assert_eq!(
        String::from_utf8(folder.bytes("old/frames.csv")).unwrap().lines().count(),
        1 + 12 * 2
    );

    let more = "--variants cpu --out new --compare old/bench.json --sweep --sweep-sizes 65,257";
    let results = folder.json(&format!("bench {flags} {more}"));
    assert_eq!(results["comparison"]["runs"][1]["triangles"], 1.0);
    assert_eq!(results["sweep"]["by_size"][1]["samples"], 257);
    assert!(results["sweep"]["by_patches"].as_array().unwrap().len() > 3);
    let report = String::from_utf8(folder.bytes("new/report.html")).unwrap();
    assert!(
        report.contains("&lt;b&gt;&amp;.json")
            && !report.contains("<b>")
            && !report.contains("<script")
    );
    assert_eq!(report.matches("<svg").count(), 4);
    folder.fails("bench dem.tif --compare dem.tif", 1, &["dem.tif", "not a bench.json"]);
}

#[test]
fn ctrl_c_keeps_the_finished_runs() {
    let folder = with_dem();
    let line = "bench dem.tif --size 64x36 --frames 2 --variants gpu --paths ground --sweep --sweep-sizes 65,2049 --out out";
    let mut bench = folder.command(line).stdout(Stdio::null()).spawn().unwrap();
    eventually("the first run", || folder.path("out/bench.json").exists().then_some(()));
    assert!(
        Command::new("sh")
            .args(["-c", &format!("kill -INT {}", bench.id())])
            .status()
            .unwrap()
            .success()
    );
    assert_eq!(bench.wait().unwrap().code(), Some(1));
    let results: Value = serde_json::from_slice(&folder.bytes("out/bench.json")).unwrap();
    assert_eq!(results["runs"][0]["frames"], 2);
}
