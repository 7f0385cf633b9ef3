//! A small terrain to run commands on, and their pictures.

use std::io::Cursor;
use std::path::Path;
use std::process::Child;
use std::time::{Duration, Instant};

pub use crate::folder::Folder;

/// A process that ends with the test.
pub struct Running(pub Child);

impl Drop for Running {
    fn drop(&mut self) {
        let _ = (self.0.kill(), self.0.wait());
    }
}

/// A folder with mountains of 257 x 257 samples, 16 m apart, in `dem.tif`.
pub fn with_dem() -> Folder {
    let folder = Folder::new();
    folder.json("generate -o dem.tif --size 257 --feature-size 150 --seed 2");
    folder
}

#[derive(Clone)]
pub struct Picture {
    pub size: [u32; 2],
    pub pixels: Vec<[u8; 4]>,
}

pub fn picture(path: &Path) -> Picture {
    let picture = orogen::Picture::open(path).unwrap();
    Picture { size: picture.size(), pixels: picture.pixels().to_vec() }
}

pub fn png([width, height]: [u32; 2], color: png::ColorType, values: &[u8]) -> Vec<u8> {
    let mut bytes = Vec::new();
    let mut encoder = png::Encoder::new(Cursor::new(&mut bytes), width, height);
    encoder.set_color(color);
    encoder.write_header().unwrap().write_image_data(values).unwrap();
    bytes
}

/// In steps of 1/255; infinite for pictures of different sizes.
pub fn mean_difference(a: &Picture, b: &Picture) -> f64 {
    let pairs = a.pixels.as_flattened().iter().zip(b.pixels.as_flattened());
    let total: f64 = pairs.map(|(a, b)| f64::from(a.abs_diff(*b))).sum();
    if a.size == b.size { total / (3 * a.pixels.len()) as f64 } else { f64::INFINITY }
}

pub fn share(picture: &Picture, test: impl Fn([i32; 3]) -> bool) -> f64 {
    let passing = picture.pixels.iter().filter(|&&[r, g, b, _]| test([r, g, b].map(i32::from)));
    passing.count() as f64 / picture.pixels.len() as f64
}

/// Polls until there is an answer. The limit only keeps a failure from hanging.
#[track_caller]
pub fn eventually<T>(what: &str, mut ask: impl FnMut() -> Option<T>) -> T {
    let start = Instant::now();
    loop {
        if let Some(answer) = ask() {
            return answer;
        }
        assert!(start.elapsed() < Duration::from_secs(120), "never happened: {what}");
        std::thread::sleep(Duration::from_millis(40));
    }
}

/// Those of a PFM file, from the top row down.
pub fn depths(path: &Path, [width, height]: [u32; 2]) -> Vec<f32> {
    let bytes = std::fs::read(path).unwrap();
    let rows = bytes.as_rchunks().1.rchunks(width as usize).take(height as usize);
    rows.flatten().map(|it| f32::from_le_bytes(*it)).collect()
}
