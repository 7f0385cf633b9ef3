//! A node's texture: meadow, forest, rock and snow by height and slope, with no light baked in.

use glam::{Vec3, vec3};

use super::Field;
use crate::objects::source::srgb;

/// Land with less relief gets no snow, as in the renderer.
const ALPINE_RELIEF_M: f64 = 2200.0;

fn ramp(from: f32, to: f32, value: f32) -> f32 {
    ((value - from) / (to - from)).clamp(0.0, 1.0)
}

fn ground(field: &Field, sample: [u32; 2], relief_m: f32) -> Vec3 {
    let normal = field.normal(sample, 1).as_vec3();
    let slope = normal.with_y(0.0).length() / normal.y.max(0.05);
    // Slopes that face north are colder.
    let altitude =
        (field.heights_m[field.index(sample)] - field.range_m[0]) / relief_m - 0.1 * normal.z;
    let layers = [
        (vec3(0.16, 0.14, 0.065), ramp(0.3, 0.62, altitude)),
        (vec3(0.03, 0.05, 0.018), ramp(0.1, 0.25, slope) * ramp(0.5, 0.42, altitude)),
        (vec3(0.2, 0.18, 0.155), ramp(0.85, 1.07, slope + 0.36 * ramp(0.42, 0.75, altitude))),
        (vec3(0.8, 0.82, 0.86), ramp(0.69, 0.73, altitude) * ramp(1.1, 0.8, slope)),
    ];
    layers
        .into_iter()
        .fold(vec3(0.1, 0.125, 0.04), |color, (layer, share)| color.lerp(layer, share))
}

/// The outermost texels lie on the first and last samples of `span`.
pub fn png(field: &Field, [first, last]: [[u32; 2]; 2], side: u32) -> image::ImageResult<Vec<u8>> {
    let extent_m = field.position(field.last()).with_y(0.0).max_element();
    let relief_m =
        (field.range_m[1] - field.range_m[0]).max(ALPINE_RELIEF_M.min(extent_m / 8.0) as f32);
    let texel = |index: u32| {
        // Four samples to a texel keep the coarse nodes from sparkling.
        let colors = [[-0.25, -0.25], [0.25, -0.25], [-0.25, 0.25], [0.25, 0.25]].map(|offset| {
            let sample = [0, 1].map(|axis| {
                let share = (f64::from([index % side, index / side][axis]) + offset[axis])
                    / f64::from(side - 1);
                let line = f64::from(first[axis]) + share * f64::from(last[axis] - first[axis]);
                (line.round() as u32).min(field.last()[axis])
            });
            ground(field, sample, relief_m)
        });
        let [red, green, blue, _] = srgb((colors.iter().sum::<Vec3>() / 4.0).extend(1.0));
        [red, green, blue]
    };
    let image = image::RgbImage::from_fn(side, side, |x, y| texel(y * side + x).into());
    let mut bytes = std::io::Cursor::new(Vec::new());
    image.write_to(&mut bytes, image::ImageFormat::Png)?;
    Ok(bytes.into_inner())
}
