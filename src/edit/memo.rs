//! Measurements that a file does not store, kept so that the next edit need not repeat them.

use std::num::NonZeroUsize;

use lru::LruCache;

use crate::Result;
use crate::geom::{Address, Array2, Rect};

const BLOCKS: NonZeroUsize = NonZeroUsize::new(512).unwrap();

/// In blocks, each of which is measured in one tile.
pub struct Memo<T>(LruCache<Address, Array2<Option<T>>>);

/// The values of one level, of which a block has `2^block_log2` along each side.
#[derive(Clone, Copy)]
pub struct Sheet {
    pub level: u32,
    pub block_log2: u32,
}

impl<T> Default for Memo<T> {
    fn default() -> Self {
        Self(LruCache::new(BLOCKS))
    }
}

impl<T: Copy> Memo<T> {
    pub fn forget(&mut self, sheet: Sheet, rect: Rect) {
        for (at, span) in sheet.blocks(rect) {
            if let Some(block) = self.0.peek_mut(&Address::at(sheet.level, at)) {
                rect.within(span).points().for_each(|point| block[span.place(point)] = None);
            }
        }
    }

    /// `measure` is given a block's column and row, and the part of it that is wanted.
    pub fn get(
        &mut self,
        sheet: Sheet,
        rect: Rect,
        blank: T,
        mut measure: impl FnMut([i32; 2], Rect) -> Result<Array2<T>>,
    ) -> Result<Array2<T>> {
        let mut values = Array2::filled(rect.size(), blank);
        for (at, span) in sheet.blocks(rect) {
            let new = || Array2::filled(span.size(), None);
            let block = self.0.get_or_insert_mut(Address::at(sheet.level, at), new);
            let part = rect.within(span);
            let unknown = part.points().filter(|&point| block[span.place(point)].is_none());
            let unknown = unknown.map(Rect::point).fold(Rect::EMPTY, Rect::union);
            if !unknown.is_empty() {
                for (point, value) in unknown.points().zip(measure(at, unknown)?.values) {
                    block[span.place(point)] = Some(value);
                }
            }
            for point in part.points() {
                values[rect.place(point)] = block[span.place(point)].unwrap_or(blank);
            }
        }
        Ok(values)
    }
}

impl Sheet {
    fn blocks(self, rect: Rect) -> impl Iterator<Item = ([i32; 2], Rect)> {
        let blocks = rect.coarser(self.block_log2).points();
        blocks.map(move |at| (at, Rect::point(at).finer(self.block_log2)))
    }
}
