//! `bench`: its counts and its files, never its times.

use std::process::{Command, Stdio};

use serde_json::Value;

use crate::support::*;

const SMALL: &str = "bench dem.tif --size 96x54 --frames 2 --rounds 2";

fn list<'a>(results: &'a Value, key: &str) -> &'a [Value] {
    results[key].as_array().unwrap_or_else(|| panic!("there is no list {key}"))
}

fn names(results: &Value, list_key: &str, key: &str) -> Vec<String> {
    list(results, list_key).iter().map(|it| it[key].as_str().unwrap().to_owned()).collect()
}

fn number(of: &Value, key: &str) -> f64 {
    of[key].as_f64().unwrap_or_else(|| panic!("{key} is not a number in {of}"))
}

fn text(folder: &Folder, name: &str) -> String {
    String::from_utf8(folder.bytes(name)).unwrap()
}

#[test]
fn every_variant_is_flown_and_reported() {
    let folder = with_dem();
    let flags = "--size 160x90 --frames 2 --rounds 2 --validate --paths ground,streaming";
    let results = folder.json(&format!("bench dem.tif {flags} --out out --trace trace.json"));
    let runs = list(&results, "runs");
    let count = |variant: &str, key: &str| {
        number(runs.iter().find(|run| run["variant"] == variant).unwrap(), key)
    };
    assert!(count("gpu", "triangles") < count("gpu-no-occlusion", "triangles"));
    assert!(count("distance-occlusion", "triangles") < count("distance", "triangles"));
    for variant in ["cpu", "cpu-threads"] {
        assert_eq!(count(variant, "triangles"), count("gpu-no-occlusion", "triangles"));
        assert_eq!([count("gpu", "draw_calls"), count(variant, "draw_calls")], [1.0; 2]);
    }
    assert_eq!(count("cpu-draws", "draw_calls"), count("cpu-draws", "patches"));
    let worst_px = count("gpu", "measured_error_px");
    assert!((0.3..=1.0).contains(&worst_px) && count("full", "measured_error_px") < 1e-3);
    assert!((0.05..worst_px).contains(&count("gpu", "measured_error_p99_px")));
    assert!(count("distance", "measured_error_px") <= worst_px);
    assert!(count("distance", "triangles") < count("full", "triangles"));
    for run in runs {
        assert!(number(run, "fps") > 0.0 && number(&run["passes_ms"]["draw"], "p99") > 0.0);
        assert_eq!(run["shading"] == "lit", run["variant"] == "gpu-lit");
    }
    assert!(number(&results["streaming"], "bytes_loaded") > 0.0);
    assert_eq!(text(&folder, "out/frames.csv").lines().count(), 1 + runs.len() * 2 * 2);

    for it in list(&results, "comparisons") {
        let [low, ratio, high] = ["low", "ratio", "high"].map(|key| number(it, key));
        let verdict = if low > 1.0 {
            &it["a"]
        } else if high < 1.0 {
            &it["b"]
        } else {
            &"tie".into()
        };
        assert!(low <= ratio && ratio <= high && it["verdict"] == *verdict, "{it}");
        if it["figure"] == "triangles" {
            let [a, b] = ["a", "b"].map(|side| count(it[side].as_str().unwrap(), "triangles"));
            assert!((ratio * a / b - 1.0).abs() < 1e-9, "{it}");
        }
    }
    let compared = names(&results, "comparisons", "b");
    assert!(runs[1..].iter().all(|run| compared.iter().any(|name| run["variant"] == **name)));

    let trace: Value = serde_json::from_slice(&folder.bytes("trace.json")).unwrap();
    let spans = names(&trace, "traceEvents", "name");
    assert!(
        ["record", "submit", "refine", "draw"].iter().all(|it| spans.contains(&it.to_string()))
    );
}

#[test]
fn the_table_opens_and_ends_with_the_verdict() {
    let folder = with_dem();
    let output = folder
        .command(&format!("{SMALL} --paths flight --variants gpu-no-occlusion,cpu"))
        .output()
        .unwrap();
    let table = String::from_utf8(output.stdout).unwrap();
    let paragraphs: Vec<_> = table.trim_end().split("\n\n").collect();
    assert!(
        paragraphs[0].starts_with("GPU selection against CPU selection on one core"),
        "{table}"
    );
    assert!(paragraphs[0].contains("In selection alone, from"), "{table}");
    assert!(paragraphs[0].starts_with(paragraphs[paragraphs.len() - 1]), "{table}");
}

#[test]
fn a_comparison_says_how_the_workloads_differ_and_names_stay_text() {
    let folder = with_dem();
    folder.write("=<b>&.json", include_bytes!("../fixtures/camera-path-v1.json"));
    let line = format!("{SMALL} --variants cpu --paths ground,=<b>&.json");
    folder.json(&format!("{line} --out old"));
    let same = folder.json(&format!("{line} --out new --compare old/bench.json --label <script>"));
    assert_eq!(same["comparison"]["caveats"], serde_json::json!([]));
    assert_eq!(same["comparison"]["runs"][1]["triangles"], 1.0);
    let report = text(&folder, "new/report.html");
    assert!(report.contains("&lt;b&gt;&amp;.json") && report.contains("&lt;script&gt;"));
    assert!(!report.contains("<b>") && !report.contains("<script"));
    assert!(text(&folder, "new/frames.csv").contains("cpu,./=<b>&.json,"));

    folder.json("generate -o dem.tif --size 257 --seed 9");
    let other = folder.json(&format!("{line} --out new --compare old/bench.json --haze 2"));
    let caveats = other["comparison"]["caveats"].to_string();
    assert!(
        caveats.contains("haze was 1 and is 2") && caveats.contains("terrain-digest"),
        "{caveats}"
    );
    folder.fails("bench dem.tif --compare dem.tif", 1, &["dem.tif", "not a bench.json"]);
}

#[test]
fn view_flags_are_honoured_or_refused() {
    let folder = with_dem();
    let results = folder
        .json(&format!("{SMALL} --paths ground --selection cpu --eye 900,2000,900 --trees 20"));
    assert_eq!(names(&results, "runs", "variant"), ["cpu", "cpu-grid", "cpu-draws"].repeat(2));
    assert_eq!(names(&results, "runs", "path"), [["given"; 3], ["ground"; 3]].concat());
    assert_eq!(names(&results, "objects", "variant"), ["hlod-cpu", "no-hlod"]);
    assert!(number(&results["objects"][1], "originals") > 0.0);

    let still = folder.json(&format!("{SMALL} --paths none --eye 900,2000,900 --variants gpu"));
    assert_eq!(names(&still, "runs", "path"), ["given"]);

    let before = folder.bytes("orogen-out/bench.json");
    folder.fails("bench dem.tif --paths none", 2, &["nothing to measure"]);
    folder.fails("bench dem.tif --selection cpu --variants gpu", 2, &["--selection cpu"]);
    folder.fails("bench dem.tif --suite", 2, &["--suite", "an input"]);
    folder.fails("bench --suite --size 64x64", 2, &["--suite", "--size"]);
    folder.fails("bench dem.tif --trace dem.tif", 1, &["is an input"]);
    folder.fails("bench dem.tif --frames 9000 --rounds 1000 --paths ground", 2, &["limit"]);
    assert_eq!(folder.bytes("orogen-out/bench.json"), before);
}

#[test]
fn the_sweep_times_selection_against_both_sizes() {
    let folder = with_dem();
    let results =
        folder.json("bench dem.tif --size 160x90 --paths none --sweep --sweep-sizes 257,65");
    assert_eq!(results["sweep"]["by_size"][1]["samples"], 257);
    let patches = list(&results["sweep"], "by_patches").iter().map(|it| number(it, "patches"));
    assert!(patches.len() > 3 && patches.is_sorted());
    assert_eq!(text(&folder, "orogen-out/report.html").matches("<svg").count(), 2);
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
