//! A rectangle of values that may be larger than memory, and is worked on from north to south.

use std::io::{self, Read, Seek, SeekFrom, Write};

use bytemuck::Pod;
use tempfile::SpooledTempFile;

use crate::geom::Array2;

/// A band of rows is in memory, and the rest in the system's temporary folder.
pub struct Spilled<T> {
    pub size: [usize; 2],
    /// The value of what has not been written.
    blank: T,
    least_rows: usize,
    band: Array2<T>,
    first_row: usize,
    store: SpooledTempFile,
    stored_rows: usize,
}

impl<T: Pod> Spilled<T> {
    /// A band takes about `band_bytes`. One that holds all the rows never touches the disk.
    pub fn new(size: [usize; 2], blank: T, band_bytes: usize) -> Self {
        Self {
            size,
            blank,
            least_rows: band_bytes / (size[0] * size_of::<T>()),
            band: Array2 { width: size[0], values: Vec::new() },
            first_row: 0,
            store: SpooledTempFile::new(band_bytes),
            stored_rows: 0,
        }
    }

    pub fn at(&mut self, [x, y]: [usize; 2]) -> io::Result<&mut T> {
        self.hold(y, y)?;
        Ok(&mut self.band[[x, y - self.first_row]])
    }

    /// As [`Array2::window`].
    pub fn window(
        &mut self,
        first: [usize; 2],
        last: [usize; 2],
    ) -> io::Result<impl Iterator<Item = T>> {
        self.hold(first[1], last[1].min(self.size[1] - 1))?;
        let [first, last] = [first, last].map(|[x, y]| [x, y - self.first_row]);
        Ok(self.band.window(first, last))
    }

    fn hold(&mut self, first: usize, last: usize) -> io::Result<()> {
        let width = self.size[0];
        if first >= self.first_row && (last - self.first_row) * width < self.band.values.len() {
            return Ok(());
        }
        let offset = |row: usize| SeekFrom::Start((row * width * size_of::<T>()) as u64);
        self.store.seek(offset(self.first_row))?;
        self.store.write_all(bytemuck::cast_slice(&self.band.values))?;
        self.stored_rows = self.stored_rows.max(self.first_row + self.band.height());

        // Starting no later than the store's end leaves no gap in it.
        self.first_row = first.min(self.stored_rows);
        let end = (last + 1).max(first + self.least_rows).min(self.size[1]);
        self.band.values.clear();
        self.band.values.resize((end - self.first_row) * width, self.blank);
        let stored = (end.min(self.stored_rows) - self.first_row) * width;
        self.store.seek(offset(self.first_row))?;
        self.store.read_exact(bytemuck::cast_slice_mut(&mut self.band.values[..stored]))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn it_holds_what_an_array_in_memory_does_in_any_order() {
        let mut random = fastrand::Rng::with_seed(5);
        let mut spilled = Spilled::new([7, 300], 9_u32, 200);
        let mut whole = Array2::filled([7, 300], 9_u32);
        for step in 0..2000 {
            let at = [random.usize(..7), random.usize(..(step / 4 + 30).min(300))];
            whole[at] = random.u32(..);
            *spilled.at(at).unwrap() = whole[at];
            let first = [random.usize(..7), random.usize(..=at[1])];
            let last = first.map(|line| line + 11);
            assert!(spilled.window(first, last).unwrap().eq(whole.window(first, last)));
        }
        assert!(spilled.band.height() <= 12 && spilled.store.is_rolled());
    }
}
