//! A device under validation, and terrain to draw on it.

use std::sync::Arc;

use crate::bake::BakeOptions;
use crate::bake::generator::{Generator, Recipe};
use crate::headless::{HeadlessDevice, Instance, ValidationLog};
use crate::open::carry_on;
use crate::terrain::grid::{MemorySource, RowSource};

/// Runs `test` on the software rasteriser, or on `OROGEN_DEVICE`, and fails on any validation
/// message, those about leaks included.
pub fn on_gpu(test: impl FnOnce(&Arc<HeadlessDevice>)) {
    let (log, device) = (ValidationLog::default(), std::env::var("OROGEN_DEVICE"));
    let instance = Arc::new(Instance::new(&[], Some(&log)).unwrap());
    test(
        &HeadlessDevice::new(instance, Some(device.as_deref().unwrap_or("llvmpipe")), None)
            .unwrap(),
    );
    log.check().unwrap();
}

/// Eroded mountains, with cells of 16 m.
pub fn mountains(size: [u32; 2]) -> MemorySource {
    let recipe = Recipe { feature_size: 220.0, octaves: 5, ..Recipe::default() };
    let mut generator = Generator::new(&recipe, size, 3).unwrap();
    let mut heights_m = vec![0.0; (size[0] * size[1]) as usize];
    generator.read_rows(0, &mut heights_m).unwrap();
    MemorySource { grid: generator.grid().clone(), heights_m }
}

/// The bytes of an `.orogen` file.
pub fn file_of(source: &mut dyn RowSource, options: &BakeOptions) -> Vec<u8> {
    let mut bytes = std::io::Cursor::new(Vec::new());
    let length =
        crate::bake::import(source, None, options, &mut bytes, &carry_on).unwrap().unwrap();
    bytes.get_ref()[..length as usize].to_vec()
}
