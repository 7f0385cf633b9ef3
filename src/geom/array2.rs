//! A rectangle of values, stored row by row.

use std::ops::{Index, IndexMut};

use super::Rect;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Array2<T> {
    pub width: usize,
    pub values: Vec<T>,
}

impl<T: Copy> Array2<T> {
    pub fn filled([width, height]: [usize; 2], value: T) -> Self {
        Self { width, values: vec![value; width * height] }
    }

    pub fn from_fn([width, height]: [usize; 2], mut value: impl FnMut(usize, usize) -> T) -> Self {
        let mut values = Vec::with_capacity(width * height);
        for y in 0..height {
            values.extend((0..width).map(|x| value(x, y)));
        }
        Self { width, values }
    }

    pub fn height(&self) -> usize {
        self.values.len() / self.width
    }

    pub fn row(&self, y: usize) -> &[T] {
        &self.values[y * self.width..][..self.width]
    }

    pub fn rect(&self) -> Rect {
        Rect::new([0; 2], [self.width, self.height()])
    }

    /// The rows of a part that lies inside.
    pub fn rows(&self, part: Rect) -> impl Iterator<Item = &[T]> {
        let columns = part.first[0] as usize..part.end[0] as usize;
        (part.first[1]..part.end[1]).map(move |y| &self.row(y as usize)[columns.clone()])
    }

    /// A copy of a part that lies inside.
    pub fn cut(&self, part: Rect) -> Self {
        let [width, height] = part.size();
        let mut values = Vec::with_capacity(width * height);
        self.rows(part).for_each(|row| values.extend_from_slice(row));
        Self { width, values }
    }

    /// As [`Self::cut`], but the edges repeat as far as `part` reaches.
    pub fn cut_repeating(&self, part: Rect) -> Self {
        if part.within(self.rect()) == part {
            return self.cut(part);
        }
        let last = self.rect().last();
        let line = |axis: usize, at: usize| (part.first[axis] + at as i32).clamp(0, last[axis]);
        Self::from_fn(part.size(), |x, y| self[[line(0, x) as usize, line(1, y) as usize]])
    }

    /// Copies a part of `other` so that it starts at `first`.
    pub fn paste(&mut self, first: [usize; 2], other: &Self, part: Rect) {
        for (y, row) in (first[1]..).zip(other.rows(part)) {
            self.values[y * self.width + first[0]..][..row.len()].copy_from_slice(row);
        }
    }

    /// All values but the outermost.
    pub fn without_rim(&self) -> Vec<T> {
        (1..self.height() - 1).map(|y| &self.row(y)[1..self.width - 1]).collect::<Vec<_>>().concat()
    }

    /// The values from `first` to `last`, both included, as far as the plane reaches.
    pub fn window(&self, first: [usize; 2], last: [usize; 2]) -> impl Iterator<Item = T> {
        let columns = first[0]..last[0].min(self.width - 1) + 1;
        (first[1]..last[1].min(self.height() - 1) + 1)
            .flat_map(move |y| self.row(y)[columns.clone()].iter().copied())
    }
}

impl<T> Index<[usize; 2]> for Array2<T> {
    type Output = T;

    fn index(&self, [x, y]: [usize; 2]) -> &T {
        &self.values[y * self.width + x]
    }
}

impl<T> IndexMut<[usize; 2]> for Array2<T> {
    fn index_mut(&mut self, [x, y]: [usize; 2]) -> &mut T {
        &mut self.values[y * self.width + x]
    }
}
