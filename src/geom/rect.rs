//! A rectangle of whole numbers: of samples, cells, nodes or tiles.

/// `end` is one past the last column and row.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Rect {
    pub first: [i32; 2],
    pub end: [i32; 2],
}

impl Rect {
    pub const EMPTY: Self = Self { first: [0; 2], end: [0; 2] };

    pub fn new(first: [i32; 2], size: [usize; 2]) -> Self {
        Self { first, end: [0, 1].map(|axis| first[axis] + size[axis] as i32) }
    }

    /// From the origin.
    pub fn of_size(size: [u32; 2]) -> Self {
        Self { first: [0; 2], end: size.map(|side| side as i32) }
    }

    pub fn point(at: [i32; 2]) -> Self {
        Self::new(at, [1; 2])
    }

    pub fn is_empty(self) -> bool {
        self.end[0] <= self.first[0] || self.end[1] <= self.first[1]
    }

    pub fn size(self) -> [usize; 2] {
        [0, 1].map(|axis| (self.end[axis] - self.first[axis]).max(0) as usize)
    }

    pub fn last(self) -> [i32; 2] {
        self.end.map(|end| end - 1)
    }

    pub fn contains(self, at: [i32; 2]) -> bool {
        (0..2).all(|axis| (self.first[axis]..self.end[axis]).contains(&at[axis]))
    }

    /// The column and row of a point in an array that covers the rectangle.
    #[inline]
    pub fn place(self, at: [i32; 2]) -> [usize; 2] {
        [0, 1].map(|axis| (at[axis] - self.first[axis]) as usize)
    }

    /// Row by row.
    pub fn points(self) -> impl Iterator<Item = [i32; 2]> {
        let Self { first, end } = self;
        (first[1]..end[1]).flat_map(move |y| (first[0]..end[0]).map(move |x| [x, y]))
    }

    /// What is empty stays so.
    pub fn map(self, first: impl Fn(i32) -> i32, end: impl Fn(i32) -> i32) -> Self {
        if self.is_empty() {
            Self::EMPTY
        } else {
            Self { first: self.first.map(first), end: self.end.map(end) }
        }
    }

    pub fn grown(self, by: i32) -> Self {
        self.map(|first| first - by, |end| end + by)
    }

    /// The samples at the corners of these cells.
    pub fn corners(self) -> Self {
        self.map(|first| first, |end| end + 1)
    }

    /// The cells that have one of these samples for a corner.
    pub fn touching(self) -> Self {
        self.map(|first| first - 1, |end| end)
    }

    /// The squares of `2^shift` that hold any of it.
    pub fn coarser(self, shift: u32) -> Self {
        self.map(|first| first >> shift, |end| ((end - 1) >> shift) + 1)
    }

    /// What these squares of `2^shift` hold.
    pub fn finer(self, shift: u32) -> Self {
        self.map(|first| first << shift, |end| end << shift)
    }

    pub fn moved(self, by: [i32; 2]) -> Self {
        let add = |point: [i32; 2]| [point[0] + by[0], point[1] + by[1]];
        Self { first: add(self.first), end: add(self.end) }
    }

    /// As counted from `origin`.
    pub fn from(self, origin: [i32; 2]) -> Self {
        self.moved(origin.map(|line| -line))
    }

    pub fn within(self, other: Self) -> Self {
        let first = [0, 1].map(|axis| self.first[axis].max(other.first[axis]));
        let shared = Self { first, end: [0, 1].map(|axis| self.end[axis].min(other.end[axis])) };
        if shared.is_empty() { Self::EMPTY } else { shared }
    }

    /// The points of `other` that are nearest to this one's.
    pub fn clamped(self, other: Self) -> Self {
        let clamp = |at: [i32; 2]| [0, 1].map(|i| at[i].clamp(other.first[i], other.end[i] - 1));
        if self.is_empty() {
            Self::EMPTY
        } else {
            Self { first: clamp(self.first), end: clamp(self.last()) }.with_last()
        }
    }

    fn with_last(self) -> Self {
        Self { end: self.end.map(|last| last + 1), ..self }
    }

    /// The smallest that holds both.
    pub fn union(self, other: Self) -> Self {
        match (self.is_empty(), other.is_empty()) {
            (true, _) => other,
            (_, true) => self,
            _ => Self {
                first: [0, 1].map(|axis| self.first[axis].min(other.first[axis])),
                end: [0, 1].map(|axis| self.end[axis].max(other.end[axis])),
            },
        }
    }
}
