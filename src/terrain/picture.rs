//! An image that fits in memory.

/// Four bytes a pixel, top row first.
#[derive(Clone)]
pub struct Picture {
    pub size: [u32; 2],
    pub pixels: Vec<[u8; 4]>,
}

impl Picture {
    /// Each new pixel is the mean of the old ones under it, or the nearest old one.
    pub fn resized(&self, size: [u32; 2]) -> Self {
        if size == self.size {
            return self.clone();
        }
        let under = |axis: usize, line: u32| {
            let old = |line| u64::from(line) * u64::from(self.size[axis]) / u64::from(size[axis]);
            old(line) as usize..old(line + 1).max(old(line) + 1) as usize
        };
        let pixel = |at: u32| {
            let (columns, rows) = (under(0, at % size[0]), under(1, at / size[0]));
            let (mut sums, count) = ([0; 4], columns.len() * rows.len());
            for row in rows {
                for pixel in &self.pixels[row * self.size[0] as usize..][columns.clone()] {
                    (0..4).for_each(|channel| sums[channel] += usize::from(pixel[channel]));
                }
            }
            sums.map(|sum| ((sum + count / 2) / count) as u8)
        };
        Self { size, pixels: (0..size[0] * size[1]).map(pixel).collect() }
    }
}

impl std::fmt::Debug for Picture {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(formatter, "Picture({:?})", self.size)
    }
}
