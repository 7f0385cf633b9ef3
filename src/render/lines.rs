//! Lines on the ground: shaders/line.vert and shaders/line.frag.

use std::sync::Arc;

use ash::vk::BufferUsageFlags;
use glam::{DVec2, DVec3, Vec3Swizzles};

use super::shaders;
use crate::geom::Aabb;
use crate::gpu::{Buffer, Depth, Gpu, Graphics, Recorder, Target};
use crate::terrain::Terrain;
use crate::{Error, Result};

const MAX_POINTS: usize = 1 << 21;
/// Lines are cut into pieces of a cell, or longer ones if that would add more than this many.
const ADDED_POINTS: f64 = 2e5;

/// A line that follows the ground, such as a track. It has one width in pixels at any distance.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Line {
    /// Each is an x and a z. What lies off the terrain is left out.
    pub points: Vec<[f64; 2]>,
    /// In sRGB.
    pub color: [u8; 3],
    /// From 0.5 to 64.
    pub width_px: f32,
}

impl Line {
    /// A line, with its fields in order.
    pub fn new(points: Vec<[f64; 2]>, color: [u8; 3], width_px: f32) -> Self {
        Self { points, color, width_px }
    }
}

shared_struct! {
    pub struct LinePoint {
        cell: [i32; 2],
        within: [f32; 2],
        /// Those of the piece to the next point. Where a line ends, the width is 0.
        color: u32,
        width_px: f32,
    }
}

#[derive(Default)]
pub struct Lines {
    /// Those that wait for a frame.
    pending: Option<Vec<LinePoint>>,
    /// With the number of pieces.
    pub uploaded: Option<(Buffer, u32)>,
}

impl Lines {
    pub fn set(&mut self, terrain: &Terrain, lines: &[Line]) -> Result<()> {
        let is_sound = |it: &Line| {
            (0.5..=64.0).contains(&it.width_px)
                && it.points.as_flattened().iter().all(|it| it.abs() <= 1e15)
        };
        if !lines.iter().all(is_sound) {
            return Err(Error::setting(
                "a line must be 0.5 to 64 pixels wide, and lie within 1e15 m",
            ));
        }
        let [min, max] = terrain.bounds_m().map(|it| DVec3::from(it).with_y(0.0));
        let on_terrain = |ends: &[[f64; 2]; 2]| {
            let [from, to] = ends.map(|[x, z]| DVec3::new(x, 0.0, z));
            let [enter, leave] = Aabb { min, max }
                .crossing(from, to - from)
                .filter(|it| it[0] < 1.0 && from != to)?;
            Some([enter, leave].map(|share| {
                terrain.samples_at(if share < 1.0 { from.lerp(to, share) } else { to }.xz())
            }))
        };
        let legs = || {
            lines.iter().flat_map(|line| {
                line.points.array_windows().filter_map(on_terrain).map(move |it| (line, it))
            })
        };
        let step =
            (legs().map(|(_, [from, to])| from.distance(to)).sum::<f64>() / ADDED_POINTS).max(1.0);
        let (mut points, mut end) = (Vec::new(), None);
        for (line, [from, to]) in legs() {
            let color = u32::from_le_bytes([line.color[0], line.color[1], line.color[2], 255]);
            let point = |at: DVec2, width_px| LinePoint {
                cell: at.floor().as_ivec2().into(),
                within: (at - at.floor()).as_vec2().into(),
                color,
                width_px,
            };
            points.truncate(points.len() - usize::from(end.replace(to) == Some(from)));
            let pieces = (from.distance(to) / step).ceil().max(1.0);
            points.extend(
                (0..pieces as u32)
                    .map(|piece| point(from.lerp(to, f64::from(piece) / pieces), line.width_px)),
            );
            points.push(point(to, 0.0));
            if points.len() > MAX_POINTS {
                return Err(Error::setting(
                    "the lines have more than 2^21 points on the terrain; simplify them",
                )
                .with_limit(MAX_POINTS as f64));
            }
        }
        self.pending = Some(points);
        Ok(())
    }

    pub fn upload(&mut self, gpu: &Arc<Gpu>, recorder: &mut Recorder<'_>) -> Result<()> {
        let Some(points) = self.pending.take() else { return Ok(()) };
        recorder.retire(self.uploaded.take());
        if !points.is_empty() {
            let buffer = Buffer::local(
                gpu,
                "lines",
                size_of_val(&points[..]) as u64,
                BufferUsageFlags::STORAGE_BUFFER,
            )?;
            recorder.write_buffer(&buffer, 0, &points)?;
            self.uploaded = Some((buffer, points.len() as u32 - 1));
        }
        Ok(())
    }
}

pub fn state(target: Target, reversed: bool) -> Graphics {
    let depth = Depth::Test { reversed, write: false };
    Graphics {
        blend: true,
        ..Graphics::new([shaders::LINE_VERT, shaders::LINE_FRAG], target, depth)
    }
}
