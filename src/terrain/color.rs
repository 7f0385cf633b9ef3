//! Colours in linear light, and the one filter that makes every mip.

use std::sync::LazyLock;

use glam::Vec4;

static LINEAR: LazyLock<[f32; 256]> =
    LazyLock::new(|| std::array::from_fn(|code| decode(code as f32 / 255.0)));
/// The linear values that lie halfway between two codes.
static THRESHOLDS: LazyLock<[f32; 255]> =
    LazyLock::new(|| std::array::from_fn(|code| decode((code as f32 + 0.5) / 255.0)));

fn decode(value: f32) -> f32 {
    if value <= 0.04045 { value / 12.92 } else { ((value + 0.055) / 1.055).powf(2.4) }
}

pub fn linear([red, green, blue, alpha]: [u8; 4]) -> Vec4 {
    let [red, green, blue] = [red, green, blue].map(|code| LINEAR[usize::from(code)]);
    Vec4::new(red, green, blue, f32::from(alpha) / 255.0)
}

pub fn srgb(color: Vec4) -> [u8; 4] {
    let code = |value: f32| THRESHOLDS.partition_point(|&threshold| threshold <= value) as u8;
    [code(color.x), code(color.y), code(color.z), (255.0 * color.w + 0.5) as u8]
}

/// A weighted mean in which a transparent colour counts for next to nothing, so that what lies
/// under a cut-out never shows.
pub fn blend(colors: impl IntoIterator<Item = (Vec4, f32)>) -> Vec4 {
    const FLOOR: f32 = 1e-4;
    let (mut sum, mut total) = (Vec4::ZERO, 0.0);
    for (color, weight) in colors {
        sum += color.with_w(1.0) * weight * (color.w + FLOOR);
        total += weight;
    }
    (sum / sum.w).with_w(sum.w / total - FLOOR)
}

/// What the bytes of a texel mean.
#[derive(Clone, Copy, PartialEq)]
pub enum Encoding {
    Srgb,
    /// sRGB that has been multiplied by the alpha.
    PremultipliedSrgb,
    /// Weights or other numbers.
    Linear,
}

impl Encoding {
    pub fn decode(self, texel: [u8; 4]) -> Vec4 {
        let alpha = u32::from(texel[3]).max(1);
        let straight = |value: u8| ((255 * u32::from(value) + alpha / 2) / alpha).min(255) as u8;
        match self {
            Self::Srgb => linear(texel),
            Self::PremultipliedSrgb => {
                linear(texel.map(straight)).with_w(f32::from(texel[3]) / 255.0)
            }
            Self::Linear => Vec4::from(texel.map(f32::from)) / 255.0,
        }
    }

    pub fn encode(self, color: Vec4) -> [u8; 4] {
        match self {
            Self::Srgb => srgb(color),
            Self::PremultipliedSrgb => premultiplied(srgb(color)),
            Self::Linear => (color * 255.0 + 0.5).as_u8vec4().into(),
        }
    }

    /// The texel of the next mip over these four.
    pub fn mean(self, four: [[u8; 4]; 4]) -> [u8; 4] {
        if four == [four[0]; 4] {
            return four[0];
        }
        let colors = four.map(|texel| self.decode(texel));
        self.encode(match self {
            Self::Linear => colors.into_iter().sum::<Vec4>() / 4.0,
            _ => blend(colors.map(|color| (color, 1.0))),
        })
    }
}

pub fn premultiplied([red, green, blue, alpha]: [u8; 4]) -> [u8; 4] {
    let scaled = |value: u8| ((u16::from(value) * u16::from(alpha) + 127) / 255) as u8;
    [scaled(red), scaled(green), scaled(blue), alpha]
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn mips_average_light_and_ignore_the_colour_of_holes() {
        let [black, white, hole] = [[0, 0, 0, 255], [255; 4], [255, 0, 255, 0]];
        for encoding in [Encoding::Srgb, Encoding::PremultipliedSrgb] {
            assert_eq!(encoding.mean([black, white, white, black]), [188, 188, 188, 255]);
        }
        assert_eq!(Encoding::Srgb.mean([black, black, black, hole]), [0, 0, 0, 191]);
        assert_eq!(Encoding::PremultipliedSrgb.mean([white, white, white, [0; 4]]), [191; 4]);
        assert_eq!(Encoding::Linear.mean([black, white, white, black]), [128, 128, 128, 255]);
    }
}
