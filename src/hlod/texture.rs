//! Colours in linear light, and the mips of square images.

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

/// `texels`, and then each half as wide down to one texel. The side is a power of two.
pub fn mips(texels: Vec<[u8; 4]>, side: usize) -> Vec<Vec<[u8; 4]>> {
    let mut levels = vec![texels];
    for level in 0..side.ilog2() as usize {
        let (fine, width) = (&levels[level], side >> level);
        let corners = (0..width / 2).flat_map(|y| (0..width / 2).map(move |x| 2 * (y * width + x)));
        let mean = |corner: usize| {
            let four = [0, 1, width, width + 1].map(|offset| fine[corner + offset]);
            if four == [four[0]; 4] {
                return four[0];
            }
            srgb(blend(four.map(|texel| (linear(texel), 1.0))))
        };
        let coarse = corners.map(mean).collect();
        levels.push(coarse);
    }
    levels
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn mips_average_light_and_ignore_the_colour_of_holes() {
        let (black, white, hole) = ([0, 0, 0, 255], [255; 4], [255, 0, 255, 0]);
        assert_eq!(mips(vec![black, white, white, black], 2)[1], [[188, 188, 188, 255]]);
        assert_eq!(mips(vec![black, black, black, hole], 2)[1], [[0, 0, 0, 191]]);
    }
}
