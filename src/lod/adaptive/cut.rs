//! Cuts triangles at the terrain's last column and row. The twin of shaders/mesh_cut.comp.

use super::mesh::{AdaptiveMesh, CUT_COST, MeshVertex, TAG_BEYOND_SHIFT, TAG_WEIGHT};

struct Polygon {
    corners: [MeshVertex; CUT_COST as usize],
    count: usize,
}

/// Adds the part of a triangle that lies on the terrain, which ends at `last` half cells.
pub fn add_cut(mesh: &mut AdaptiveMesh, triangle: [u32; 3], last: [i32; 2]) {
    let hub = mesh.vertices[triangle[0] as usize];
    let mut whole = Polygon::empty();
    triangle.into_iter().for_each(|index| whole.push(mesh.vertices[index as usize]));
    let Polygon { mut corners, count } = whole.clipped(0, last[0]).clipped(1, last[1]);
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
}

impl Polygon {
    fn empty() -> Self {
        Self { corners: bytemuck::Zeroable::zeroed(), count: 0 }
    }

    fn push(&mut self, corner: MeshVertex) {
        self.corners[self.count] = corner;
        self.count += 1;
    }

    fn clipped(&self, axis: usize, last: i32) -> Self {
        let mut kept = Self::empty();
        // A triangle that only touches the terrain has left a line.
        for index in (0..self.count).filter(|_| self.count >= 3) {
            let [from, to] = [index, (index + 1) % self.count].map(|index| self.corners[index]);
            let beyond = [from, to].map(|it| (it.place[axis] - last).signum());
            if beyond[0] <= 0 {
                kept.push(from);
            }
            match beyond {
                [-1, 1] => kept.push(crossing(from, to, axis, last)),
                [1, -1] => kept.push(crossing(to, from, axis, last)),
                _ => {}
            }
        }
        kept
    }
}

/// Both triangles on an edge cut it from its inner end, and get the same bits.
fn crossing(inner: MeshVertex, outer: MeshVertex, axis: usize, last: i32) -> MeshVertex {
    let [from, to] = [inner.place, outer.place];
    let steps = last - from[axis];
    let share = steps as f32 / (to[axis] - from[axis]) as f32;
    MeshVertex::fixed(
        [0, 1].map(|i| from[i] + (to[i] - from[i]).signum() * steps),
        inner.morphed_m() + (outer.morphed_m() - inner.morphed_m()) * share,
    )
}
