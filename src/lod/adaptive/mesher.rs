//! Walks the levels, on one thread or on all, and stops where the buffers would overflow.

use rayon::prelude::*;

use super::cut::add_cut;
use super::level::{Level, Refined, Square};
use super::mesh::{AdaptiveMesh, CUT_CORNERS, cut_cost};
use crate::geom::Layout;
use crate::lod::{Bulge, LodParams};
use crate::terrain::resident::Resident;

/// Fewer squares than this are refined sooner than they are handed to another thread.
const SQUARES_PER_TASK: usize = 512;
/// A few tasks for each thread even out their lengths.
const TASKS_PER_THREAD: usize = 4;
/// A task numbers its own vertices from here, until it is known where they go.
const UNPLACED: u32 = 1 << 31;

/// The squares of the coarsest tile, which always exist.
pub struct Seeds {
    pub count: u32,
    /// Those that the terrain's edge runs through.
    pub on_edge: u32,
    cut_cost: u32,
}

impl Seeds {
    pub fn count(layout: &Layout) -> u32 {
        layout.cells(layout.root_level + 1).iter().product()
    }

    pub fn of(layout: &Layout, bulge: &Bulge) -> Self {
        let (count, side_log2) = (Self::count(layout), layout.root_level + 1);
        let [whole_columns, whole_rows] = layout.last.map(|last| last >> side_log2);
        let on_seam =
            bulge.has_seam * (1 + u32::from(whole_columns << side_log2 == layout.last[0]));
        let on_edge = count - whole_columns.saturating_sub(on_seam) * whole_rows;
        Self { count, on_edge, cut_cost: cut_cost(bulge) }
    }

    /// The room that they need, unrefined.
    pub fn least_capacity(&self) -> u32 {
        5 * self.count + 4 * self.cut_cost * self.on_edge
    }
}

#[derive(Default)]
pub struct AdaptiveMesher {
    current: Vec<Square>,
    all: Refined,
    /// One for each task of a level that several threads refine.
    parts: Vec<Refined>,
    squares: u32,
}

impl AdaptiveMesher {
    /// Makes room for any mesh of up to `capacity` triangles.
    pub fn reserve(&mut self, capacity: usize) {
        fn fit<T>(list: &mut Vec<T>, count: usize) {
            list.reserve(count.saturating_sub(list.len()));
        }
        fit(&mut self.current, capacity / 4);
        fit(&mut self.all.next, capacity / 4);
        fit(&mut self.all.mesh.vertices, capacity);
        fit(&mut self.all.mesh.triangles, capacity + 8);
        fit(&mut self.all.cuts, capacity / CUT_CORNERS as usize + 8);
    }

    /// The last mesh, finest first, which is roughly near to far.
    pub fn mesh(&self) -> &AdaptiveMesh {
        &self.all.mesh
    }

    pub fn squares(&self) -> u32 {
        self.squares
    }

    /// Whether the last mesh was coarser than the bound asks, for lack of room.
    pub fn limit_hit(&self) -> bool {
        self.all.limit_hit
    }

    /// The host must hold every resident tile.
    pub fn select(&mut self, params: &LodParams, resident: &Resident) {
        self.select_in_tasks(params, resident, 1);
    }

    /// Gives the same mesh in the same order as [`Self::select`].
    pub fn select_on_all_threads(&mut self, params: &LodParams, resident: &Resident) {
        // Waking the pool costs about as much as a few thousand squares do.
        if (1..4000).contains(&self.squares) {
            return self.select(params, resident);
        }
        // Inside the pool, the levels follow each other with no thread going to sleep.
        rayon::scope(|_| {
            self.select_in_tasks(params, resident, TASKS_PER_THREAD * rayon::current_num_threads());
        });
    }

    fn select_in_tasks(&mut self, params: &LodParams, resident: &Resident, most_tasks: usize) {
        let root_level = resident.layout.root_level;
        clear(&mut self.all, 0);
        self.squares = 0;
        let [columns, rows] = resident.layout.cells(root_level + 1).map(|count| count as i32);
        let root = Level::new(params, resident, root_level, false);
        for index in 0..columns * rows {
            let centre =
                [index % columns, index / columns].map(|line| (2 * line + 1) << (root_level + 1));
            root.seed(centre, &mut self.all);
        }
        let (mut is_stopped, cut_cost) = (false, cut_cost(&params.bulge));
        for level in (0..=root_level).rev() {
            std::mem::swap(&mut self.current, &mut self.all.next);
            self.all.next.clear();
            self.squares += self.current.len() as u32;
            let Refined { mesh, cuts, edge_squares, .. } = &mut self.all;
            let used =
                mesh.triangles.len().max(mesh.vertices.len()) + cut_cost as usize * cuts.len();
            let load = self.current.len() + (cut_cost * std::mem::take(edge_squares)) as usize;
            is_stopped |= used + load * if level == 0 { 12 } else { 16 } > params.capacity as usize;
            let level = Level::new(params, resident, level, is_stopped);
            match most_tasks.min(self.current.len() / SQUARES_PER_TASK) {
                0 | 1 => level.refine_all(&self.current, &mut self.all),
                tasks => self.refine_in_parallel(&level, tasks),
            }
        }
        let Refined { mesh, cuts, .. } = &mut self.all;
        cuts.iter().for_each(|&triangle| add_cut(mesh, triangle, params));
        mesh.triangles.reverse();
    }

    fn refine_in_parallel(&mut self, level: &Level<'_>, tasks: usize) {
        self.parts.resize_with(tasks.max(self.parts.len()), Refined::default);
        let shares = self.current.par_chunks(self.current.len().div_ceil(tasks));
        let parts = &mut self.parts[..shares.len()];
        shares.zip(&mut *parts).for_each(|(squares, part)| {
            // Neighbouring parts share cache lines, so each is filled away from the others.
            let mut own = std::mem::take(part);
            clear(&mut own, UNPLACED);
            level.refine_all(squares, &mut own);
            *part = own;
        });
        let Refined {
            mesh: AdaptiveMesh { vertices, triangles },
            next,
            cuts,
            edge_squares,
            limit_hit,
            ..
        } = &mut self.all;
        let first_vertex = vertices.len() as u32;
        // Each part, and what turns the numbers of its vertices into the mesh's.
        let placed = || {
            parts.iter().scan(first_vertex, |first, part| {
                let shift = std::mem::replace(first, *first + part.mesh.vertices.len() as u32)
                    .wrapping_sub(UNPLACED);
                Some((
                    part,
                    move |index: u32| {
                        if index >= UNPLACED { index.wrapping_add(shift) } else { index }
                    },
                ))
            })
        };
        let join_squares = || {
            for (part, place) in placed() {
                next.extend(
                    part.next.iter().map(|it| Square { corners: it.corners.map(place), ..*it }),
                );
                *edge_squares += part.edge_squares;
                *limit_hit |= part.limit_hit;
            }
        };
        let join_mesh = || {
            for (part, place) in placed() {
                vertices.extend_from_slice(&part.mesh.vertices);
                triangles.extend(part.mesh.triangles.iter().map(|it| it.map(place)));
                cuts.extend(part.cuts.iter().map(|it| it.map(place)));
            }
        };
        rayon::join(join_squares, join_mesh);
    }
}

fn clear(it: &mut Refined, first_vertex: u32) {
    it.mesh.vertices.clear();
    it.mesh.triangles.clear();
    it.next.clear();
    it.cuts.clear();
    (it.first_vertex, it.edge_squares, it.limit_hit) = (first_vertex, 0, false);
}
