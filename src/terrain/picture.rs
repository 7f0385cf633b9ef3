//! An image that fits in memory.

use glam::Vec4;
use image::imageops::{self, FilterType};
use image::{ImageBuffer, Rgba};

use super::color::Encoding;
use crate::{Error, Result};

/// An image of four bytes a pixel: red, green, blue and alpha.
#[derive(Clone)]
pub struct Picture {
    pub(crate) size: [u32; 2],
    pub(crate) pixels: Vec<[u8; 4]>,
}

impl Picture {
    /// `pixels` run row by row from the top.
    pub fn new(size: [u32; 2], pixels: Vec<[u8; 4]>) -> Result<Self> {
        let [width, height] = size.map(u64::from);
        if pixels.is_empty() || pixels.len() as u64 != width * height {
            let count = pixels.len();
            return Err(Error::setting(format!("{count} pixels do not make {width} x {height}")));
        }
        Ok(Self { size, pixels })
    }

    /// Width and height.
    pub fn size(&self) -> [u32; 2] {
        self.size
    }

    /// Row by row from the top.
    pub fn pixels(&self) -> &[[u8; 4]] {
        &self.pixels
    }

    /// Filtered in linear light.
    pub(crate) fn resized(&self, size: [u32; 2], encoding: Encoding) -> Self {
        let at = |x: u32, y: u32| self.pixels[y as usize * self.size[0] as usize + x as usize];
        let pixels = if size == self.size {
            self.pixels.clone()
        } else if size.map(|side| 2 * side) == self.size {
            let four = |x, y| [0, 1, 2, 3].map(|corner| at(2 * x + corner % 2, 2 * y + corner / 2));
            (0..size[1])
                .flat_map(|y| (0..size[0]).map(move |x| encoding.mean(four(x, y))))
                .collect()
        } else {
            // The sampler blurs enough, so a picture that grows keeps its edges.
            let grows = size[0] >= self.size[0] && size[1] >= self.size[1];
            return self.filtered(
                size,
                encoding,
                if grows { FilterType::Nearest } else { FilterType::Triangle },
            );
        };
        Self { size, pixels }
    }

    pub(crate) fn filtered(&self, size: [u32; 2], encoding: Encoding, filter: FilterType) -> Self {
        const SCALE: f32 = 65_535.0;
        let at = |x: u32, y: u32| self.pixels[y as usize * self.size[0] as usize + x as usize];
        let light = |x, y| Rgba((encoding.decode(at(x, y)) * SCALE + 0.5).as_u16vec4().to_array());
        let whole = ImageBuffer::from_fn(self.size[0], self.size[1], light);
        let resized = imageops::resize(&whole, size[0], size[1], filter);
        let texel = |pixel: &Rgba<u16>| encoding.encode(Vec4::from(pixel.0.map(f32::from)) / SCALE);
        Self { size, pixels: resized.pixels().map(texel).collect() }
    }

    /// This picture, and then each half as wide down to one pixel.
    pub(crate) fn mips(self, encoding: Encoding) -> impl Iterator<Item = Self> {
        std::iter::successors(Some(self), move |fine| {
            let size = fine.size.map(|side| (side / 2).max(1));
            (size != fine.size).then(|| fine.resized(size, encoding))
        })
    }
}

impl std::fmt::Debug for Picture {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(formatter, "Picture({:?})", self.size)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_chequer_of_any_size_ends_in_the_grey_of_half_the_light() {
        for size in [[8, 8], [30, 14]] {
            let square =
                |at: u32| [[0, 0, 0, 255], [255; 4]][((at % size[0] + at / size[0]) % 2) as usize];
            let picture = Picture::new(size, (0..size[0] * size[1]).map(square).collect()).unwrap();
            let mips: Vec<_> = picture.mips(Encoding::Srgb).collect();
            assert_eq!(mips.len() as u32, size[0].ilog2() + 1);
            assert!(mips[mips.len() - 1].pixels[0][0].abs_diff(188) <= 1, "{size:?}");
        }
    }
}
