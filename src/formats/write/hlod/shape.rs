//! One node's mesh: a grid with fewer vertices on its border, simplified, and then measured.

use glam::{DVec2, UVec2};
use meshopt::{DecodePosition, SimplifyOptions};

use super::field::Field;
use super::options::HlodOptions;
use crate::formats::write::glb::Vertices;
use crate::terrain::grid::Mask;

pub struct Shape {
    pub vertices: Vertices,
    pub indices: Vec<u16>,
    /// Its first and last sample.
    pub span: [[u32; 2]; 2],
    /// The largest vertical distance to a source sample under it.
    pub error_m: f64,
}

struct Point([f32; 3]);

impl DecodePosition for Point {
    fn decode_position(&self) -> [f32; 3] {
        self.0
    }
}

impl Shape {
    pub fn new(field: &Field, [level, x, y]: [u32; 3], options: &HlodOptions) -> Self {
        let (side, stride) = ((options.chunk_size - 1) << level, 1 << level);
        let first = [x * side, y * side];
        let last = [0, 1].map(|axis| field.last()[axis].min(first[axis] + side));
        let [columns, rows] = [0, 1].map(|axis| {
            (first[axis]..last[axis]).step_by(stride).chain([last[axis]]).collect::<Vec<_>>()
        });
        let samples: Vec<_> =
            rows.iter().flat_map(|&row| columns.iter().map(move |&it| [it, row])).collect();
        let is_ground = |index: u32| field.mask[field.index(samples[index as usize])] != Mask::Hole;
        let mut grid = grid([columns.len() as u32, rows.len() as u32], options.border_vertices);
        grid.retain(|triangle| triangle.iter().all(|&index| is_ground(index)));

        let origin = field.position(first);
        let point = |&sample: &[u32; 2]| Point((field.position(sample) - origin).as_vec3().into());
        let points: Vec<_> = samples.iter().map(point).collect();
        let target = 3 * (grid.len() as f64 * options.kept_share).ceil() as usize;
        let lock = SimplifyOptions::LockBorder;
        let mut kept =
            meshopt::simplify_decoder(grid.as_flattened(), &points, target, 1.0, lock, None);
        let samples = meshopt::optimize_vertex_fetch(&mut kept, &samples);

        let corners =
            kept.as_chunks::<3>().0.iter().map(|it| it.map(|index| samples[index as usize]));
        let error_m = corners.map(|corners| error_m(field, corners)).fold(0.0, f64::max);
        // The border runs through the middle of the outermost texels, so neighbours agree there.
        let texels = f64::from(options.texture_side);
        let uv = |&sample: &[u32; 2]| {
            let [at, first, last] = [sample, first, last].map(|it| UVec2::from(it).as_dvec2());
            ((0.5 + (at - first) / (last - first) * (texels - 1.0)) / texels).as_vec2().into()
        };
        let vertices = Vertices {
            positions: samples.iter().map(|&it| field.position(it).as_vec3().into()).collect(),
            normals: samples
                .iter()
                .map(|&it| field.normal(it, stride as u32).as_vec3().into())
                .collect(),
            uvs: samples.iter().map(uv).collect(),
        };
        let indices = kept.into_iter().map(|index| index as u16).collect();
        Self { vertices, indices, span: [first, last], error_m }
    }
}

/// The triangles of a grid whose sides have only `border_vertices` vertices. Which those are
/// depends on a side's length alone, so neighbours of one level share them.
fn grid([width, height]: [u32; 2], border_vertices: u32) -> Vec<[u32; 3]> {
    let snap = |at: u32, count: u32| {
        let (cells, steps) = (count - 1, border_vertices.clamp(2, count) - 1);
        let kept = (0..=steps).map(|step| (2 * step * cells + steps) / (2 * steps));
        // A tie goes outward, which keeps the triangles at the corners from turning over.
        kept.min_by_key(|&it| (it.abs_diff(at), it.min(cells - it))).unwrap_or(at)
    };
    let vertex = |x: u32, y: u32| {
        let column = if y == 0 || y == height - 1 { snap(x, width) } else { x };
        let row = if x == 0 || x == width - 1 { snap(y, height) } else { y };
        row * width + column
    };
    let cells = (0..height - 1).flat_map(|y| (0..width - 1).map(move |x| (x, y)));
    let corners = cells
        .map(|(x, y)| [vertex(x, y), vertex(x + 1, y), vertex(x, y + 1), vertex(x + 1, y + 1)]);
    let triangles = corners.flat_map(|[nw, ne, sw, se]| [[nw, sw, se], [nw, se, ne]]);
    triangles.filter(|[a, b, c]| a != b && b != c && c != a).collect()
}

fn error_m(field: &Field, corners: [[u32; 2]; 3]) -> f64 {
    let [a, b, c] = corners.map(UVec2::from);
    let (low, high) = (a.min(b).min(c), a.max(b).max(c));
    let ([a, b, c], heights_m) =
        ([a, b, c].map(|it| it.as_dvec2()), corners.map(|it| field.position(it).y));
    let area = (b - a).perp_dot(c - a);
    let mut worst_m = 0.0_f64;
    for sample in (low.y..=high.y).flat_map(|y| (low.x..=high.x).map(move |x| [x, y])) {
        let point = DVec2::from(sample.map(f64::from));
        let weights =
            [(b, c), (c, a), (a, b)].map(|(from, to)| (to - from).perp_dot(point - from) / area);
        let is_under = area != 0.0 && weights.iter().all(|&weight| weight >= 0.0);
        if is_under && field.mask[field.index(sample)] != Mask::Hole {
            let height_m: f64 = weights.iter().zip(heights_m).map(|(weight, it)| weight * it).sum();
            worst_m = worst_m.max((height_m - field.position(sample).y).abs());
        }
    }
    worst_m
}
