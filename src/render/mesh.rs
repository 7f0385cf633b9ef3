//! Triangles that have been read back, and the one grid of which every patch is an instance.

use crate::lod::AdaptiveMesh;
use crate::terrain::Terrain;

/// Cells across one strip of the grid. Two rows of it fit the smallest vertex caches.
const STRIP_CELLS: u16 = 8;

/// The terrain's triangles in one frame.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Mesh {
    /// In world space. Vertices that meet are equal to the last bit, but may be listed apart.
    pub vertices: Vec<[f64; 3]>,
    /// Counter-clockwise from above. Some may have no area.
    pub triangles: Vec<[u32; 3]>,
}

impl Mesh {
    #[cfg(test)]
    pub(crate) fn corners(&self) -> impl Iterator<Item = [[f64; 3]; 3]> {
        self.triangles.iter().map(|triangle| triangle.map(|index| self.vertices[index as usize]))
    }

    pub(crate) fn append(&mut self, other: &Self) {
        let first = self.vertices.len() as u32;
        self.vertices.extend_from_slice(&other.vertices);
        self.triangles.extend(other.triangles.iter().map(|it| it.map(|index| first + index)));
    }

    /// Morphs the vertices as the draw does, and leaves out those that no triangle has.
    pub(crate) fn of_adaptive(mesh: &AdaptiveMesh, terrain: &Terrain) -> Self {
        let mut numbers = vec![None; mesh.vertices.len()];
        let mut vertices = Vec::new();
        let mut number = |index: u32| {
            *numbers[index as usize].get_or_insert_with(|| {
                let it = &mesh.vertices[index as usize];
                let plan_m = terrain.place_m(it.place.map(|halves| f64::from(halves) / 2.0).into());
                vertices.push([
                    plan_m.x,
                    f64::from(it.morphed_m()) * terrain.exaggeration(),
                    plan_m.y,
                ]);
                vertices.len() as u32 - 1
            })
        };
        let triangles = mesh.triangles.iter().map(|triangle| triangle.map(&mut number)).collect();
        Self { vertices, triangles }
    }

    /// Patches of `cells` cells a side, whose vertices follow each other.
    pub(crate) fn of_patches(vertices: Vec<[f64; 3]>, cells: u32) -> Self {
        let grid = grid_indices(cells as u16);
        let firsts = (0..vertices.len() as u32).step_by((cells as usize + 1).pow(2));
        let of_patch = |first: u32| {
            grid.as_chunks().0.iter().map(move |it| it.map(|index| first + u32::from(index)))
        };
        Self { triangles: firsts.flat_map(of_patch).collect(), vertices }
    }
}

/// Two triangles a cell, split north-west to south-east, counter-clockwise from above.
pub fn grid_indices(cells: u16) -> Vec<u16> {
    let mut indices = Vec::new();
    for strip in (0..cells).step_by(STRIP_CELLS.into()) {
        for (y, x) in (0..cells).flat_map(|y| (strip..strip + STRIP_CELLS).map(move |x| (y, x))) {
            let [nw, sw] = [y, y + 1].map(|row| row * (cells + 1) + x);
            indices.extend([nw, sw, sw + 1, nw, sw + 1, nw + 1]);
        }
    }
    indices
}
