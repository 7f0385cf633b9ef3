//! Feeds bytes to the parser that `OROGEN_FUZZ` names. Errors are fine; panics and hangs are not.

use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use crate::formats::objects::Reader;
use crate::objects::{Role, pages};
use crate::terrain::grid::Grid;
use crate::{Objects, Result, Terrain, formats};

static PARSER: LazyLock<String> = LazyLock::new(|| std::env::var("OROGEN_FUZZ").unwrap());
static FOLDER: LazyLock<tempfile::TempDir> = LazyLock::new(|| tempfile::tempdir().unwrap());
static PLAIN: LazyLock<Terrain> =
    LazyLock::new(|| Terrain::from_heights([2; 2], [1e3; 2], vec![0.0; 4]).unwrap());

/// Exists only under `cargo fuzz`.
pub fn fuzz(bytes: &[u8]) {
    let _ = match PARSER.as_str() {
        "orogen" => terrain(bytes),
        "hlod" => objects(bytes),
        "edits" => edits(bytes),
        "csv" => table(bytes),
        "gltf" => Reader::default().add(&saved("gltf", bytes), None),
        "image" => image(bytes),
        "text" => text(bytes),
        "sidecar" => sidecar(bytes),
        other => panic!("there is no parser called {other}"),
    };
}

fn saved(ending: &str, bytes: &[u8]) -> PathBuf {
    let path = FOLDER.path().join(format!("input.{ending}"));
    std::fs::write(&path, bytes).unwrap();
    path
}

/// Formats that are known by their first bytes, as heights and as a drape.
fn image(bytes: &[u8]) -> Result<()> {
    let path = saved(
        if bytes.starts_with(b"II") || bytes.starts_with(b"MM") { "tif" } else { "any" },
        bytes,
    );
    let _ = heights(&path);
    static GRID: LazyLock<Grid> = LazyLock::new(|| {
        let path = saved("tiff", include_bytes!("../tests/fixtures/gdal/inner_mask.tif"));
        formats::open(&[path], &Default::default()).unwrap().grid().clone()
    });
    let (mut drape, _) = formats::open_drape(&path, &GRID)?;
    (drape.read_rows)(0, &mut vec![[0; 4]; drape.shape.size_px[0] as usize])
}

fn text(bytes: &[u8]) -> Result<()> {
    heights(&saved("asc", bytes)).and(heights(&saved("xyz", bytes)))
}

/// Each kind lies beside a raster of its own, so that a refusal of one does not hide another.
fn sidecar(bytes: &[u8]) -> Result<()> {
    const GRID: &[u8] = include_bytes!("../fuzz/seeds/esri.asc");
    let pairs = [
        ("a.asc", GRID, "a.prj"),
        ("b.asc", GRID, "b.asc.aux.xml"),
        ("c.bil", &[7; 4096], "c.hdr"),
        ("d.r8", &[7; 16], "d.wld"),
        ("e.asc", GRID, "e.asc.msk"),
    ];
    let outcomes = pairs.map(|(raster, contents, sidecar)| {
        saved(sidecar, bytes);
        heights(&saved(raster, contents))
    });
    outcomes.into_iter().collect()
}

fn terrain(bytes: &[u8]) -> Result<()> {
    let terrain = Terrain::from_source(bytes.to_vec(), "fuzz")?;
    if let Some(drape) = terrain.drape() {
        drape.tile(drape.layout.root())?;
    }
    crate::terrain::resident::Resident::whole(&terrain)?;
    terrain.raycast([1.0, 99.0, 1.0], [1.0, -0.01, 0.1])?;
    terrain.normal_at(1.0, 1.0).map(drop)
}

/// The terrain is the fixture's.
fn edits(bytes: &[u8]) -> Result<()> {
    let terrain = Terrain::from_heights([200; 2], [2.0; 2], vec![5.0; 200 * 200])?;
    crate::edit::load(&terrain, Box::new(bytes.to_vec()), "fuzz")
}

fn objects(bytes: &[u8]) -> Result<()> {
    let objects = Objects::from_source(bytes.to_vec(), "fuzz")?;
    (0..).zip(&objects.directory().parts).try_for_each(|(number, part)| match part.role {
        Role::Piece => objects.mesh(number).map(drop),
        _ => pages::load(&objects, number, |_, _| Ok(())).map(drop),
    })
}

fn table(bytes: &[u8]) -> Result<()> {
    static MODEL: LazyLock<PathBuf> =
        LazyLock::new(|| saved("gltf", include_bytes!("../fuzz/seeds/triangle.gltf")));
    LazyLock::force(&MODEL);
    Reader::default().add(&saved("csv", bytes), Some(&PLAIN))
}

fn heights(path: &Path) -> Result<()> {
    let mut source = formats::open(&[path.to_owned()], &Default::default())?;
    let rows = source.grid().height.min(8) as usize;
    let mut heights_m = vec![0.0; rows * source.grid().width as usize];
    source.read_rows(0, &mut heights_m)
}
