//! Scratch folders, sample terrains and ways to run the program.

pub mod files;
pub mod tiff;

use std::path::Path;

use crate::formats::{self, ReadOptions};
use crate::terrain::grid::{Grid, RowSource};
pub use crate::tests::folder::Folder;

pub struct Terrain {
    pub grid: Grid,
    pub heights_m: Vec<f32>,
}

impl Terrain {
    pub fn of(source: &mut dyn RowSource) -> crate::Result<Self> {
        let grid = source.grid().clone();
        let mut heights_m = vec![0.0; grid.width as usize * grid.height as usize];
        source.read_rows(0, &mut heights_m)?;
        Ok(Self { grid, heights_m })
    }

    pub fn size(&self) -> [u32; 2] {
        [self.grid.width, self.grid.height]
    }

    pub fn assumes(&self, words: &str) -> bool {
        self.grid.assumptions.iter().any(|sentence| sentence.contains(words))
    }

    #[track_caller]
    pub fn assert_heights(&self, expected_m: &[f32]) {
        assert_eq!(self.heights_m.len(), expected_m.len());
        for (index, (got, wanted)) in self.heights_m.iter().zip(expected_m).enumerate() {
            assert!(
                got == wanted || (got.is_nan() && wanted.is_nan()),
                "sample {index}: {got}, not {wanted}"
            );
        }
    }

    #[track_caller]
    pub fn assert_spacing(&self, expected_m: [f64; 2]) {
        let agrees =
            |axis: usize| (self.grid.spacing_m[axis] / expected_m[axis] - 1.0).abs() < 1e-4;
        assert!(agrees(0) && agrees(1), "{:?}, not {expected_m:?}", self.grid.spacing_m);
    }
}

pub fn read(path: &Path) -> Terrain {
    read_with(path, &ReadOptions::default())
}

/// Reads a terrain, and holds its reader to the promises of `RowSource` and `Quantisation`.
pub fn read_with(path: &Path, options: &ReadOptions) -> Terrain {
    let mut source = formats::open(&[path.to_owned()], options).unwrap();
    let terrain = Terrain::of(source.as_mut()).unwrap();
    let [width, height] = terrain.size().map(|side| side as usize);
    let mut random = fastrand::Rng::with_seed(1);
    for _ in 0..4 {
        let first = random.usize(..height);
        let mut heights_m = vec![0.0; random.usize(1..=height - first) * width];
        source.read_rows(first as u32, &mut heights_m).unwrap();
        let expected_m = &terrain.heights_m[first * width..][..heights_m.len()];
        Terrain { grid: terrain.grid.clone(), heights_m }.assert_heights(expected_m);
    }
    if let Some(quantisation) = terrain.grid.quantisation {
        let restored =
            terrain.heights_m.iter().map(|&h| quantisation.height_m(quantisation.code(h)));
        terrain.assert_heights(&restored.collect::<Vec<_>>());
    }
    terrain
}

/// Options under which a heightmap's stored values are its heights.
pub fn stored(full_scale: f64) -> ReadOptions {
    ReadOptions { height_range_m: Some([0.0, full_scale]), ..ReadOptions::default() }
}

#[track_caller]
pub fn assert_refused(path: &Path, words: &[&str]) {
    let opened = formats::open(&[path.to_owned()], &ReadOptions::default());
    let Err(error) = opened.and_then(|mut source| Terrain::of(source.as_mut())) else {
        panic!("{} was read", path.display());
    };
    let message = error.to_string();
    assert!(message.contains(path.to_str().unwrap()), "{message}");
    assert!(words.iter().all(|word| message.contains(word)), "{message}");
}

/// Whole metres from about 200 to 1800, with no symmetry.
pub fn hill_m(column: u32, row: u32) -> f32 {
    let (x, z) = (column as f32, row as f32);
    (1000.0
        + 500.0 * (0.031 * x + 0.4).sin() * (0.023 * z).cos()
        + 300.0 * (0.011 * x - 0.05 * z).sin())
    .round()
}

pub fn grid_of<T>([width, height]: [u32; 2], value: impl Fn(u32, u32) -> T) -> Vec<T> {
    (0..width * height).map(|index| value(index % width, index / width)).collect()
}

pub fn hills_m(size: [u32; 2]) -> Vec<f32> {
    grid_of(size, hill_m)
}
