//! An image that is cut into slots of one size, which streamed things take turns in.

use std::sync::Arc;

use ash::vk;
use bytemuck::Pod;

use super::{Gpu, Image, Recorder, Region};
use crate::Result;

/// Shaders pass a slot's corner on in 16 bits an axis.
const MAX_EXTENT: u32 = 1 << 14;

/// How slots are arranged: row by row, in a power of two of columns.
#[derive(Clone, Copy, Debug)]
pub struct Slots {
    pub count: u32,
    pub columns_log2: u32,
}

impl Slots {
    /// Whole rows for `wanted` slots of `size` texels, but no more than `most` or than an image holds.
    pub fn new(gpu: &Gpu, size: [u32; 2], wanted: u32, most: u32) -> Self {
        let [most_columns, most_rows] =
            size.map(|side| gpu.limits.max_image_dimension2_d.min(MAX_EXTENT) / side);
        let wanted = wanted.clamp(1, most);
        let squarish = (wanted * size[1] / size[0]).max(1).ilog2() / 2;
        let columns_log2 = wanted.div_ceil(most_rows).next_power_of_two().ilog2().max(squarish);
        let columns_log2 = columns_log2.min(most_columns.ilog2());
        let rows = wanted.div_ceil(1 << columns_log2).min(most >> columns_log2).min(most_rows);
        Self { count: rows << columns_log2, columns_log2 }
    }
}

pub struct PagedAtlas {
    pub image: Image,
    pub slots: Slots,
    slot_size: [u32; 2],
}

impl PagedAtlas {
    /// Shaders may write it if it is `storage`.
    pub fn new(
        gpu: &Arc<Gpu>,
        name: &str,
        slots: Slots,
        slot_size: [u32; 2],
        format: vk::Format,
        storage: bool,
    ) -> Result<Self> {
        let size = [
            slot_size[0] << slots.columns_log2,
            slot_size[1] * (slots.count >> slots.columns_log2),
        ];
        Ok(Self { image: Image::texture(gpu, name, size, format, storage)?, slots, slot_size })
    }

    /// Fills a rectangle of one slot.
    pub fn upload_part<T: Pod>(
        &self,
        recorder: &mut Recorder<'_>,
        slot: u32,
        [first, size]: [[u32; 2]; 2],
        texels: &[T],
    ) -> Result<()> {
        let place = [slot % (1 << self.slots.columns_log2), slot >> self.slots.columns_log2];
        let corner = [0, 1].map(|axis| place[axis] * self.slot_size[axis] + first[axis]);
        recorder.write_texels(&self.image, Region::new(corner, size), texels)
    }

    /// Fills `slots` with equal shares of `texels`.
    pub fn upload<T: Pod>(
        &self,
        recorder: &mut Recorder<'_>,
        slots: &[u32],
        mut texels: &[T],
    ) -> Result<()> {
        let [width, height] = self.slot_size;
        let columns = 1 << self.slots.columns_log2;
        let each = texels.len() / slots.len().max(1);
        // Slots of one row of texels that stand side by side are one rectangle.
        for run in slots.chunk_by(|&a, &b| height == 1 && b == a + 1 && b % columns != 0) {
            let corner = [run[0] % columns * width, run[0] / columns * height];
            let own = texels.split_off(..each * run.len()).unwrap_or_default();
            recorder.write_texels(
                &self.image,
                Region::new(corner, [width * run.len() as u32, height]),
                own,
            )?;
        }
        Ok(())
    }
}
