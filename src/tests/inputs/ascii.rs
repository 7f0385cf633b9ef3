use crate::tests::inputs::support::files::{asc, utf16};
use crate::tests::inputs::support::{Folder, assert_refused, read};

const HEIGHTS_M: [f32; 6] = [10.5, -2.25, 300.0, f32::NAN, 1200.75, 6.0];

fn clean() -> String {
    asc([3, 2], [1000.0, 2000.0], &HEIGHTS_M)
}

#[test]
fn every_way_of_saving_a_grid_reads_the_same() {
    let clean = clean();
    let grass = "north: 2060\nsouth: 2000\neast: 1090\nwest: 1000\nrows: 2\ncols: 3\n";
    let texts = [
        clean.replace('\n', "\r\n"),
        clean.replace('\n', "\r"),
        clean.replace('\n', "  \n\n"),
        clean.replace(' ', "\t"),
        clean.replace(' ', ","),
        clean.replace(' ', ", "),
        clean.replace('.', ","),
        clean.replace('.', ",").replace(' ', ";"),
        clean.to_uppercase(),
        format!("\u{feff}{}", clean.trim_end()),
        format!("Survey of the north field\n{clean}\u{1a}"),
        clean.replace("-2.25 300\n-9999 ", "-2.25\n300 *\n"),
        clean.replace("-9999", "nan"),
        clean.replace("cellsize 30", "dx 30\ndy 3e1"),
        clean
            .replace("xllcorner 1000", "xllcenter 1015")
            .replace("yllcorner 2000", "yllcentre 2015"),
        format!("{grass}10.5 -2.25 300\n* 1200.75 6\n"),
        format!("{grass}null: x\nmultiplier: 0.25\n42 -9 1200 x 4803 24\n"),
    ];
    for bytes in texts.map(String::into_bytes).into_iter().chain([utf16(&clean)]) {
        println!("{:?}", String::from_utf8_lossy(&bytes));
        let terrain = read(&Folder::new().write("grid.ASC", bytes));
        terrain.assert_heights(&HEIGHTS_M);
        terrain.assert_spacing([30.0; 2]);
        assert_eq!(terrain.grid.georeference.unwrap().origin, [1015.0, 2045.0]);
    }
}

#[test]
fn a_prj_file_gives_the_units() {
    let folder = Folder::new();
    let path = folder.write("grid.asc", clean());
    let prj = r#"PROJCS["Array2",GEOGCS["G",UNIT["Degree",0.0174532925199433]],UNIT["Foot",0.3048]],
        VERTCS["V",UNIT["Meter",1.0]]"#;
    folder.write("grid.PRJ", prj);
    let terrain = read(&path);
    terrain.assert_spacing([9.144; 2]);
    terrain.assert_heights(&HEIGHTS_M);
}

#[test]
fn grass_degrees_may_have_minutes_and_seconds() {
    let text = "north: 0:00:36N\nsouth: 0:00:36S\neast: 77:59:24W\nwest: 78:00:36W\nrows: 2\ncols: 2\n5 6 7 8";
    read(&Folder::new().write("grid.txt", text)).assert_spacing([1113.195, 1105.743]);
}

#[test]
fn bad_grids_are_refused_with_their_cause() {
    let folder = Folder::new();
    let refuse = |from, to, words| {
        assert_refused(&folder.write("bad.asc", clean().replace(from, to)), words)
    };
    refuse(" 6\n", "", &["truncated", "holds 5"]);
    refuse(" 6\n", " 6 7", &["7 words"]);
    refuse("1200.75", "1,200.75", &["line 8", "1,200.75"]);
    refuse("nrows 2", "nrows 200000", &["more than the file can hold"]);
    refuse("nrows 2", "nrows two", &["line 2", "two"]);
    refuse("cellsize 30\n", "", &["cellsize"]);
    refuse("cellsize 30", "cellsize 0", &["above zero"]);
    refuse("cellsize", "celsize", &["line 5", "celsize"]);
    assert_refused(&folder.write("void.asc", asc([2, 2], [0.0; 2], &[f32::NAN; 4])), &["no-data"]);
}
