//! Reading and setting rectangles of heights, undo, and what has changed.

use super::Edited;
use super::ground::Ground;
use crate::bake::MAX_HEIGHT_M;
use crate::geom::{Array2, Rect};
use crate::terrain::tile::{MASK_DATA, MASK_HOLE};
use crate::terrain::{Description, Terrain, TileSource};
use crate::{Error, Result};

/// The most samples that one call reads or sets.
const MAX_SAMPLES: u32 = 1 << 27;
/// A large rectangle is set in pieces of this many samples a side, as a power of two.
const PIECE_LOG2: u32 = 9;

/// A rectangle of the source's samples. Invented detail does not count.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Region {
    /// The column and row of its north-west sample, which only an endless world has below 0.
    pub first: [i32; 2],
    /// Its columns and rows.
    pub size: [u32; 2],
}

impl Region {
    fn of(rect: Rect, description: &Description) -> Self {
        Self {
            first: rect.from(description.origin).first,
            size: rect.size().map(|side| side as u32),
        }
    }

    /// Among the samples of level 0.
    pub(crate) fn rect(self, description: &Description) -> Result<Rect> {
        let (Self { first, size }, all) =
            (self, Self::of(description.layout.lines(0), description));
        let end = |it: Self, axis: usize| i64::from(it.first[axis]) + i64::from(it.size[axis]);
        if (0..2).any(|i| size[i] == 0 || first[i] < all.first[i] || end(self, i) > end(all, i)) {
            let words = |Self { first: [x, y], size: [width, height] }| {
                format!("{width} x {height} samples from {x},{y}")
            };
            return Err(Error::setting(format!(
                "{} are not within the terrain's {}",
                words(self),
                words(all)
            )));
        }
        if u64::from(size[0]) * u64::from(size[1]) > MAX_SAMPLES.into() {
            let cause = format!("a region has at most {MAX_SAMPLES} samples; take it in parts");
            return Err(Error::setting(cause).with_limit(MAX_SAMPLES));
        }
        Ok(Rect::new(first, size.map(|side| side as usize)).moved(description.origin))
    }
}

pub(super) fn pieces(rect: Rect) -> impl Iterator<Item = Rect> {
    rect.coarser(PIECE_LOG2).points().map(move |at| Rect::point(at).finer(PIECE_LOG2).within(rect))
}

pub(super) fn check_heights(heights_m: &[f32]) -> Result<()> {
    match heights_m.iter().find(|height_m| height_m.abs() > MAX_HEIGHT_M) {
        Some(height_m) => {
            Err(Error::setting(format!("{height_m:e} m is no height")).with_limit(MAX_HEIGHT_M))
        }
        None => Ok(()),
    }
}

impl Terrain {
    /// The stored heights of a region, row by row from the north, not exaggerated. Holes are NaN.
    pub fn heights(&self, region: Region) -> Result<Vec<f32>> {
        let edited = Edited::of(self)?.snapshot();
        let rect = region.rect(edited.description())?;
        let samples = Terrain::new(edited).window(0, rect)?;
        let mut heights_m = samples.heights_m.values;
        let mask = samples.mask.iter().flat_map(|mask| &mask.values);
        heights_m
            .iter_mut()
            .zip(mask)
            .filter(|(_, it)| **it == MASK_HOLE)
            .for_each(|(it, _)| *it = f32::NAN);
        Ok(heights_m)
    }

    /// Sets the stored heights of a region, as one step of [`undo`](Self::undo). NaN makes a hole.
    /// Queries see it at once, in every clone, and renderers at their next update. The source's
    /// file does not change, and after an error nothing has.
    ///
    /// ```
    /// use orogen::{Region, Terrain};
    ///
    /// let plain = Terrain::from_heights([65, 65], [1.0, 1.0], vec![0.0; 65 * 65])?;
    /// let pit = Region { first: [10, 20], size: [2, 2] };
    /// plain.set_heights(pit, &[-3.0; 4])?;
    /// assert_eq!(plain.height_at(10.5, 20.5)?, Some(-3.0));
    /// assert_eq!(plain.changes_since(0), [pit]);
    /// plain.undo()?;
    /// assert_eq!(plain.heights(pit)?, [0.0; 4]);
    /// # Ok::<(), orogen::Error>(())
    /// ```
    pub fn set_heights(&self, region: Region, heights_m: &[f32]) -> Result<()> {
        let edited = Edited::of(self)?;
        let rect = region.rect(edited.description())?;
        let [width, height] = rect.size();
        if heights_m.len() != width * height {
            let count = heights_m.len();
            return Err(Error::setting(format!("{count} heights do not fill {width} x {height}")));
        }
        check_heights(heights_m)?;
        edited.edit(None, |edit| {
            pieces(rect).try_for_each(|piece| {
                let [west, north] = rect.place(piece.first);
                let new =
                    Array2::from_fn(piece.size(), |x, y| heights_m[(north + y) * width + west + x]);
                let mut ground = edit.read(piece)?;
                ground.set(&new.values);
                edit.write(piece, &ground)
            })
        })
    }

    /// Takes back the last edit or [stroke](Self::stroke). Returns `false` if none is left: the
    /// history holds 256 MiB, and the oldest steps make room for new ones.
    pub fn undo(&self) -> Result<bool> {
        Edited::of(self)?.undo()
    }

    /// Makes again what was last undone. Returns `false` if nothing was, or an edit has followed.
    pub fn redo(&self) -> Result<bool> {
        Edited::of(self)?.redo()
    }

    /// A number that rises with every edit, undo and redo. It starts at 0.
    pub fn revision(&self) -> u64 {
        self.source().revision()
    }

    /// Regions that hold every sample that has changed since a [`revision`](Self::revision). They
    /// may overlap. Read the next revision before this call, so that no edit falls between the two.
    pub fn changes_since(&self, revision: u64) -> Vec<Region> {
        let Ok(edited) = Edited::of(self) else { return Vec::new() };
        let changes = edited.changes_since(revision).into_iter();
        changes.map(|rect| Region::of(rect, edited.description())).collect()
    }
}

impl Ground {
    fn set(&mut self, heights_m: &[f32]) {
        let own = self.heights_m.values.iter_mut().zip(&mut self.mask.values);
        for ((height_m, mask), &new_m) in own.zip(heights_m) {
            (*height_m, *mask) =
                if new_m.is_nan() { (*height_m, MASK_HOLE) } else { (new_m, MASK_DATA) };
        }
    }
}
