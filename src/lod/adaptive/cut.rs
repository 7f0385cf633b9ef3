//! Cuts triangles at the terrain's last column and row. The twin of shaders/mesh_cut.comp.

use super::mesh::{AdaptiveMesh, CUT_CORNERS, MeshVertex, TAG_BEYOND_SHIFT, TAG_WEIGHT};
use crate::lod::{Bulge, LodParams};

struct Polygon {
    corners: [MeshVertex; CUT_CORNERS as usize],
    count: usize,
}

/// Adds the part of a triangle that lies on the terrain, and a strip under a side of it on a globe's seam.
pub fn add_cut(mesh: &mut AdaptiveMesh, triangle: [u32; 3], params: &LodParams) {
    let (last, bulge) = (params.last.map(|last| 2 * last), &params.bulge);
    let hub = mesh.vertices[triangle[0] as usize];
    let mut whole = Polygon::empty();
    triangle.into_iter().for_each(|index| whole.push(mesh.vertices[index as usize]));
    let Polygon { mut corners, count } =
        whole.clipped(0, last[0], bulge).clipped(1, last[1], bulge);
    if count < 3 {
        return;
    }
    let beyond =
        (0..2).map(|axis| u32::from(corners[0].place[axis] > hub.place[axis]) << axis).sum::<u32>();
    corners[0].tag =
        corners[0].tag & TAG_WEIGHT | hub.tag & !TAG_WEIGHT | beyond << TAG_BEYOND_SHIFT;
    let first = mesh.vertices.len() as u32;
    mesh.vertices.extend(&corners[..count]);
    mesh.triangles.extend((2..count as u32).map(|index| [first, first + index - 1, first + index]));
    let is_seam = |ends: &[usize; 2]| {
        let [from, to] = ends.map(|end| corners[end].place[0]);
        bulge.has_seam != 0 && from == to && [0, last[0]].contains(&from)
    };
    if let Some(ends) = (0..count).map(|index| [index, (index + 1) % count]).find(is_seam) {
        mesh.vertices.extend(ends.map(|end| {
            let foot = MeshVertex::fixed(corners[end].place, bulge.foot_m);
            MeshVertex { tag: foot.tag | corners[0].tag & !TAG_WEIGHT, ..foot }
        }));
        let ([from, to], foot) = (ends.map(|end| first + end as u32), first + count as u32);
        mesh.triangles.extend([[foot, to, from], [foot, foot + 1, to]]);
    }
}

impl Polygon {
    fn empty() -> Self {
        Self { corners: bytemuck::Zeroable::zeroed(), count: 0 }
    }

    fn push(&mut self, corner: MeshVertex) {
        self.corners[self.count] = corner;
        self.count += 1;
    }

    fn clipped(&self, axis: usize, last: i32, bulge: &Bulge) -> Self {
        let mut kept = Self::empty();
        // A triangle that only touches the terrain has left a line.
        for index in (0..self.count).filter(|_| self.count >= 3) {
            let [from, to] = [index, (index + 1) % self.count].map(|index| self.corners[index]);
            let beyond = [from, to].map(|it| (it.place[axis] - last).signum());
            if beyond[0] <= 0 {
                kept.push(from);
            }
            match beyond {
                [-1, 1] => kept.push(crossing(from, to, axis, last, bulge)),
                [1, -1] => kept.push(crossing(to, from, axis, last, bulge)),
                _ => {}
            }
        }
        kept
    }
}

/// Both triangles on an edge cut it from its inner end, and get the same bits.
fn crossing(
    inner: MeshVertex,
    outer: MeshVertex,
    axis: usize,
    last: i32,
    bulge: &Bulge,
) -> MeshVertex {
    let [from, to] = [inner.place, outer.place];
    let steps = last - from[axis];
    let share = steps as f32 / (to[axis] - from[axis]) as f32;
    let dip_m = bulge.dip_m((from[1] + to[1]) / 2, [0, 1].map(|i| to[i] - from[i]));
    MeshVertex::fixed(
        [0, 1].map(|i| from[i] + (to[i] - from[i]).signum() * steps),
        inner.morphed_m() + (outer.morphed_m() - inner.morphed_m()) * share
            - 4.0 * share * (1.0 - share) * dip_m,
    )
}
