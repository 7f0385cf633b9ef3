//! The twin of shaders/include/noise.glsl.

use glam::{DVec3, Mat3, UVec2, UVec4, Vec2Swizzles, Vec3, Vec4, Vec4Swizzles};

use crate::render::environment::{LONGEST_WAVE_M, noise_origin};

const PRIMES: [u32; 3] = [0x8da6_b343, 0xd816_3841, 0xcb1a_b31f];
const THREE_TURNS: Mat3 = Mat3::from_cols_array(&[1.0, 2.0, 2.0, 2.0, 1.0, -2.0, 2.0, -2.0, 1.0]);

pub fn smoothstep(from: f32, to: f32, value: f32) -> f32 {
    let share = ((value - from) / (to - from)).clamp(0.0, 1.0);
    share * share * (3.0 - 2.0 * share)
}

fn hashed(cell: f32, prime: u32) -> UVec2 {
    let seeds = ((UVec2::new(0, 1) + cell as u32) & 255) + 1;
    let seeds = seeds.wrapping_mul(UVec2::splat(prime));
    (seeds ^ seeds >> 15_u32).wrapping_mul(UVec2::splat(0x2c1b_3c6d))
}

fn lattice_noise(point: Vec3) -> Vec4 {
    let cell = point.floor();
    let within = point - cell;
    let [east, up, south] = [0, 1, 2].map(|axis| hashed(cell[axis], PRIMES[axis]));
    let face = east.xyxy() ^ up.xxyy();
    let corners = |depth: u32| {
        face.wrapping_mul(UVec4::splat(depth | 1)).as_ivec4().as_vec4() / 2_147_483_648.0
    };
    let ease = within * within * (3.0 - 2.0 * within);
    let near = corners(south.x);
    let along_z = corners(south.y) - near;
    let values = near + along_z * ease.z;
    let along_y = values.zw() - values.xy();
    let ends = values.xy() + along_y * ease.y;
    let across = |pair: glam::Vec2| pair.x + (pair.y - pair.x) * ease.x;
    let gradient = Vec3::new(
        ends.y - ends.x,
        across(along_y),
        across(along_z.xy().lerp(along_z.zw(), ease.y)),
    );
    (gradient * 6.0 * within * (1.0 - within)).extend(across(ends))
}

pub fn octave_weight(octave: usize, pixel_m: f32) -> f32 {
    smoothstep(1.0, 3.0, LONGEST_WAVE_M as f32 / 3_f32.powi(octave as i32) / pixel_m)
}

/// The gradient in xyz and the value in w.
pub fn octave_noise(octave: usize, place_m: DVec3, pixel_m: f32) -> Vec4 {
    let weight = octave_weight(octave, pixel_m);
    if weight <= 0.0 {
        return Vec4::ZERO;
    }
    let noise = lattice_noise(Vec4::from(noise_origin(octave, place_m)).xyz());
    let gradient = if octave % 2 == 1 { THREE_TURNS * noise.xyz() / 3.0 } else { noise.xyz() };
    weight * gradient.extend(noise.w)
}
