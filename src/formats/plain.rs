//! Rows that are stored one after another, uncompressed.

use std::fs::File;
use std::io::SeekFrom;
use std::path::Path;

use rayon::prelude::*;

use super::decoder::{Decoder, Seekable};
use super::fault::Decoded;
use super::pixels::Pixels;

type Opener = Box<dyn Fn() -> Decoded<Box<dyn Seekable>> + Send>;

pub struct PlainRows {
    width: u32,
    /// Bytes before the first row, and after each.
    pub start: u64,
    pub gap: u64,
    open: Opener,
    file: Option<Box<dyn Seekable>>,
    bytes: Vec<u8>,
}

impl PlainRows {
    pub fn new(width: u32, open: Opener) -> Self {
        Self { width, start: 0, gap: 0, open, file: None, bytes: Vec::new() }
    }

    pub fn of_file(path: &Path, width: u32) -> Self {
        let path = path.to_owned();
        Self::new(width, Box::new(move || Ok(Box::new(File::open(&path)?))))
    }
}

impl Decoder for PlainRows {
    fn decode(&mut self, first_row: u32, pixels: &Pixels, values: &mut [f32]) -> Decoded<()> {
        const BATCH: usize = 1 << 15;
        let file = match &mut self.file {
            Some(file) => file,
            closed => closed.insert((self.open)()?),
        };
        let row_bytes = self.width as usize * pixels.bytes();
        self.bytes.resize(values.len() * pixels.bytes(), 0);
        let run_bytes = if self.gap == 0 { self.bytes.len() } else { row_bytes };
        for (row, run) in (u64::from(first_row)..).zip(self.bytes.chunks_mut(run_bytes)) {
            file.seek(SeekFrom::Start(self.start + row * (row_bytes as u64 + self.gap)))?;
            file.read_exact(run)?;
        }
        let batches =
            self.bytes.par_chunks(BATCH * pixels.bytes()).zip(values.par_chunks_mut(BATCH));
        batches.for_each(|(bytes, values)| pixels.convert(bytes, values));
        Ok(())
    }

    fn rest(&mut self) {
        self.file = None;
        self.bytes = Vec::new();
    }
}
