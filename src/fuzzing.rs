//! Feeds bytes to the parser that `OROGEN_FUZZ` names. Errors are fine; panics and hangs are not.

use std::path::PathBuf;
use std::sync::LazyLock;

use crate::formats;
use crate::formats::objects::Reader;
use crate::objects::{Role, pages};
use crate::tooling::{LodParams, Resident, Selector, Viewpoint};
use crate::{LodRule, Objects, Result, Terrain};

static PARSER: LazyLock<String> = LazyLock::new(|| std::env::var("OROGEN_FUZZ").unwrap());
static FOLDER: LazyLock<tempfile::TempDir> = LazyLock::new(|| tempfile::tempdir().unwrap());
static PLAIN: LazyLock<Terrain> =
    LazyLock::new(|| Terrain::from_heights([2; 2], [1e3; 2], vec![0.0; 4]).unwrap());

/// Exists only under `cargo fuzz`.
pub fn fuzz(bytes: &[u8]) {
    let _ = match PARSER.as_str() {
        "orogen" => terrain(bytes),
        "hlod" => objects(bytes),
        "csv" => table(bytes),
        ending => heights(saved(ending, bytes)),
    };
}

fn saved(ending: &str, bytes: &[u8]) -> PathBuf {
    let path = FOLDER.path().join("input").with_extension(ending);
    std::fs::write(&path, bytes).unwrap();
    path
}

fn terrain(bytes: &[u8]) -> Result<()> {
    let terrain = Terrain::from_source(bytes.to_vec(), "fuzz")?;
    if let Some(drape) = terrain.drape() {
        drape.tile(drape.layout.root())?;
    }
    terrain.raycast([1.0, 99.0, 1.0], [1.0, -0.01, 0.1])?;
    terrain.normal_at(1.0, 1.0)?;
    let from = Viewpoint { lod_eye: [9.0; 3].into(), focal_px: 900.0, frustum: None };
    let params = LodParams::new(&terrain, LodRule::Error(1.0), &from, 999);
    Selector::default().select(&params, &Resident::whole(&terrain)?);
    Ok(())
}

fn objects(bytes: &[u8]) -> Result<()> {
    let objects = Objects::from_source(bytes.to_vec(), "fuzz")?;
    (0..).zip(&objects.directory().parts).try_for_each(|(number, part)| match part.role {
        Role::Piece => objects.mesh(number).map(drop),
        _ => pages::load(&objects, number).map(drop),
    })
}

fn table(bytes: &[u8]) -> Result<()> {
    static MODEL: LazyLock<PathBuf> =
        LazyLock::new(|| saved("gltf", include_bytes!("../fuzz/seeds/triangle.gltf")));
    LazyLock::force(&MODEL);
    Reader::default().add(&saved("csv", bytes), Some(&PLAIN))
}

fn heights(path: PathBuf) -> Result<()> {
    if PARSER.as_str() == "gltf" {
        return Reader::default().add(&path, None);
    }
    let mut source = formats::open(&[path], &Default::default())?;
    let rows = source.grid().height.min(8) as usize;
    let mut heights_m = vec![0.0; rows * source.grid().width as usize];
    source.read_rows(0, &mut heights_m)
}
