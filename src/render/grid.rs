//! The one grid of which every patch is an instance, and a mesh made of such grids.

/// Cells across one strip of the grid. Two rows of it fit the smallest vertex caches.
const STRIP_CELLS: u16 = 8;

/// Two triangles a cell, split north-west to south-east, counter-clockwise from above.
pub fn grid_indices(cells: u16) -> Vec<u16> {
    let mut indices = Vec::new();
    for strip in (0..cells).step_by(STRIP_CELLS.into()) {
        for (y, x) in (0..cells).flat_map(|y| (strip..strip + STRIP_CELLS).map(move |x| (y, x))) {
            let (nw, sw) = (y * (cells + 1) + x, (y + 1) * (cells + 1) + x);
            indices.extend([nw, sw, sw + 1, nw, sw + 1, nw + 1]);
        }
    }
    indices
}

/// Patches in world space. Each has its own vertices, and all use the same indices.
pub struct Mesh {
    pub vertices: Vec<[f64; 3]>,
    pub patch_vertices: usize,
    pub patch_indices: Vec<u16>,
}

impl Mesh {
    pub fn empty(patch_cells: u32) -> Self {
        let patch_vertices = (patch_cells as usize + 1).pow(2);
        Self {
            vertices: Vec::new(),
            patch_vertices,
            patch_indices: grid_indices(patch_cells as u16),
        }
    }

    pub fn patches(&self) -> std::slice::Chunks<'_, [f64; 3]> {
        self.vertices.chunks(self.patch_vertices)
    }

    /// The triangles of one of [`Self::patches`], collapsed ones included.
    pub fn triangles<'a>(&'a self, patch: &'a [[f64; 3]]) -> impl Iterator<Item = [[f64; 3]; 3]> {
        let faces = self.patch_indices.as_chunks::<3>().0.iter();
        faces.map(|face| face.map(|index| patch[usize::from(index)]))
    }
}
