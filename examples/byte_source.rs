//! A terrain inside an asset pack: `cargo run --release --example byte_source -- PACK OFFSET`.
//! Any `.orogen` file is a pack with its terrain at offset 0.

use std::fs::File;
use std::io;

use orogen::{ByteSource, Terrain};

struct PackEntry {
    pack: File,
    start: u64,
}

impl ByteSource for PackEntry {
    fn read_at(&self, offset: u64, buffer: &mut [u8]) -> io::Result<()> {
        self.pack.read_at(self.start.saturating_add(offset), buffer)
    }
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let [_, path, start] = &std::env::args().collect::<Vec<_>>()[..] else {
        return Err("give a pack, and the offset of the .orogen file within it".into());
    };
    let terrain =
        Terrain::from_source(PackEntry { pack: File::open(path)?, start: start.parse()? }, path)?;
    let ([width, height], [east, _, south]) = (terrain.size(), terrain.bounds_m()[1]);
    println!(
        "{width} x {height} samples; the middle is at {:?}",
        terrain.height_at(east / 2.0, south / 2.0)?
    );
    Ok(())
}
