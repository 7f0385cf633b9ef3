//! The atlas: a cell of texels for each triangle of a piece, packed into square sheets.
//!
//! A cell has even sides, an even place and a margin of one texel. So neither of the two mips that
//! are used blends a triangle's colours with those of another cell.

use std::collections::VecDeque;

use glam::{UVec2, Vec2, Vec4};

use crate::terrain::color::srgb;

const MARGIN: u32 = 1;

pub struct Cell {
    pub size: [u32; 2],
    texels: Vec<[u8; 4]>,
}

impl Cell {
    /// The texels to use for a length, not counting the margins.
    pub fn inner_side(length_texels: f32, sheet_side: u32) -> u32 {
        (length_texels.ceil() as u32).clamp(2, sheet_side - 2 * MARGIN).next_multiple_of(2)
    }

    /// Each sample is a texel and the colour seen there; at least one has a colour. Those with
    /// none make holes if `is_cut`.
    pub fn new(
        inner: [u32; 2],
        samples: impl Iterator<Item = ([u32; 2], Option<Vec4>)>,
        is_cut: bool,
    ) -> Self {
        let size = inner.map(|side| side + 2 * MARGIN);
        let mut sums = vec![(Vec4::ZERO, 0.0_f32); (size[0] * size[1]) as usize];
        for ([x, y], color) in samples {
            let (sum, count) = &mut sums[((y + MARGIN) * size[0] + x + MARGIN) as usize];
            (*sum, *count) = (*sum + color.unwrap_or_default(), *count + 1.0);
        }
        let colors = spread(size, sums.iter().map(|&(sum, _)| (sum.w > 0.0).then(|| sum / sum.w)));
        let coverage = |&(sum, count): &(Vec4, f32)| (count > 0.0).then(|| sum.w / count);
        let alphas = spread(size, sums.iter().map(coverage));
        let texel =
            |(color, alpha): (Vec4, f32)| srgb(color.with_w(if is_cut { alpha } else { 1.0 }));
        let texels: Vec<_> = colors.into_iter().zip(alphas).map(texel).collect();
        if texels.iter().all(|texel| *texel == texels[0]) {
            return Self { size: [2 * MARGIN; 2], texels: vec![texels[0]; 4] };
        }
        Self { size, texels }
    }

    /// The place, in texels, of a point given as shares of the space within the margins.
    pub fn point(&self, shares: Vec2) -> Vec2 {
        MARGIN as f32 + shares * (UVec2::from(self.size) - 2 * MARGIN).as_vec2()
    }
}

/// Gives each unknown texel the value of the nearest known one.
fn spread<T: Copy + Default>(size: [u32; 2], values: impl Iterator<Item = Option<T>>) -> Vec<T> {
    let (mut values, width): (Vec<_>, _) = (values.collect(), size[0] as usize);
    let mut front: VecDeque<_> = (0..values.len()).filter(|&at| values[at].is_some()).collect();
    while let Some(at) = front.pop_front() {
        let sideways = [(at % width > 0).then(|| at - 1), (at % width < width - 1).then(|| at + 1)];
        let upright = [at.checked_sub(width), Some(at + width).filter(|&it| it < values.len())];
        for next in sideways.into_iter().chain(upright).flatten() {
            if values[next].is_none() {
                values[next] = values[at];
                front.push_back(next);
            }
        }
    }
    values.into_iter().map(Option::unwrap_or_default).collect()
}

/// Fills one sheet after another, in shelves.
pub struct Sheets {
    pub sheets: Vec<Vec<[u8; 4]>>,
    side: u32,
    /// Those of the last sheet, each as its top, its height and its used width.
    shelves: Vec<[u32; 3]>,
}

impl Sheets {
    pub fn new(side: u32) -> Self {
        Self { sheets: Vec::new(), side, shelves: Vec::new() }
    }

    /// Returns the sheet that the cell went to, and its corner there.
    pub fn place(&mut self, cell: &Cell) -> (u32, Vec2) {
        let ([width, height], side) = (cell.size, self.side);
        let suits = |&[_, tall, used]: &[u32; 3]| {
            (height..=height + height / 2).contains(&tall) && used + width <= side
        };
        let shelf = self.shelves.iter().position(suits).unwrap_or_else(|| {
            let mut top = self.shelves.last().map_or(side, |[top, tall, _]| top + tall);
            if top + height > side {
                self.sheets.push(vec![[0; 4]; (side * side) as usize]);
                self.shelves.clear();
                top = 0;
            }
            self.shelves.push([top, height, 0]);
            self.shelves.len() - 1
        });
        let ([top, _, left], sheet) = (self.shelves[shelf], self.sheets.len() - 1);
        self.shelves[shelf][2] += width;
        for (row, texels) in (top..).zip(cell.texels.chunks(width as usize)) {
            self.sheets[sheet][(row * side + left) as usize..][..texels.len()]
                .copy_from_slice(texels);
        }
        (sheet as u32, UVec2::new(left, top).as_vec2())
    }
}
