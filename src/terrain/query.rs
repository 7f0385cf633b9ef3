//! Heights, normals and rays against the source surface, whatever is being drawn.

use glam::{DVec2, DVec3};

use super::Terrain;
use super::tile::{MASK_DATA, NodeRecord, Samples, Tile};
use crate::Result;
use crate::geom::{Aabb, Address, Array2, Rect};

/// Boxes grow by this much, so that rounding cannot slip a ray between two of them.
const SLACK_M: f64 = 1e-6;

/// The surface over one point of the map.
struct Ground {
    height_m: f64,
    normal: DVec3,
    in_hole: bool,
}

#[derive(Clone, Copy)]
struct Ray {
    origin: DVec3,
    direction: DVec3,
    holes_are_filled: bool,
}

impl Terrain {
    /// The height of the surface at world position `x`, `z`; `None` off the terrain or in a hole.
    /// Like all queries it may wait for a tile to be read, and fails if that fails.
    pub fn height_at(&self, x: f64, z: f64) -> Result<Option<f64>> {
        Ok(self.ground(x, z)?.filter(|ground| !ground.in_hole).map(|ground| ground.height_m))
    }

    /// The unit normal of the source triangle at `x`, `z`; `None` off the terrain or in a hole.
    pub fn normal_at(&self, x: f64, z: f64) -> Result<Option<[f64; 3]>> {
        Ok(self.ground(x, z)?.filter(|ground| !ground.in_hole).map(|ground| ground.normal.into()))
    }

    /// The first point at which a ray meets the surface, from above or below.
    pub fn raycast(&self, origin: [f64; 3], direction: [f64; 3]) -> Result<Option<[f64; 3]>> {
        self.cast(origin, direction, false)
    }

    /// The same. With `holes_are_filled`, no ray passes through one.
    pub(crate) fn cast(
        &self,
        origin: [f64; 3],
        direction: [f64; 3],
        holes_are_filled: bool,
    ) -> Result<Option<[f64; 3]>> {
        let (origin, direction) = (DVec3::from(origin), DVec3::from(direction).normalize());
        if !(origin.is_finite() && direction.is_finite()) {
            return Ok(None);
        }
        let distance_m =
            self.cast_into(self.layout().root(), Ray { origin, direction, holes_are_filled })?;
        Ok(distance_m.map(|distance_m| (origin + direction * distance_m).into()))
    }

    /// The height of the nearest point of the terrain, holes filled.
    pub(crate) fn nearest_height_m(&self, x: f64, z: f64) -> Result<f64> {
        let [[west, lowest_m, north], [east, _, south]] = self.bounds_m();
        let ground = self.ground(x.clamp(west, east), z.clamp(north, south))?;
        Ok(ground.map_or(lowest_m, |ground| ground.height_m))
    }

    fn ground(&self, x: f64, z: f64) -> Result<Option<Ground>> {
        let (layout, place_m) = (self.layout(), DVec2::new(x, z));
        let [first_m, last_m] =
            [[0; 2], layout.last].map(|at| self.place_m(at.map(f64::from).into()));
        if !(place_m.cmpge(first_m).all() && place_m.cmple(last_m).all()) {
            return Ok(None);
        }
        let point = self.samples_at(place_m);
        let cell = [0, 1].map(|axis| (point[axis] as u32).min(layout.last[axis] - 1));
        let [tile_x, tile_y] = cell.map(|line| line >> layout.tile_log2);
        let (address, within) =
            (Address::new(0, tile_x, tile_y), point - DVec2::from(cell.map(f64::from)));
        let tile = match self.held_tile(address) {
            Some(tile) => tile,
            None => {
                match self.source().few_samples(Rect::point(cell.map(|it| it as i32)).corners()) {
                    Some(corners) => return Ok(Some(self.ground_in(&corners?, [0; 2], within))),
                    None => self.tile(address)?,
                }
            }
        };
        Ok(Some(self.ground_in(&tile.samples, self.place_in_tile(cell), within)))
    }

    fn place_in_tile(&self, cell: [u32; 2]) -> [usize; 2] {
        cell.map(|line| (line % self.layout().tile_cells()) as usize + 1)
    }

    /// Cells split along their north-west to south-east diagonal.
    fn ground_in(&self, samples: &Samples, [x, y]: [usize; 2], within: DVec2) -> Ground {
        let corners = |plane: &Array2<f32>| {
            [[x, y], [x + 1, y], [x, y + 1], [x + 1, y + 1]].map(|at| f64::from(plane[at]))
        };
        let [nw, ne, sw, se] = corners(&samples.heights_m).map(|h| h * self.exaggeration());
        let rise =
            DVec2::from(if within.x > within.y { [ne - nw, se - ne] } else { [se - sw, sw - nw] });
        let slope = rise / self.cell_m();
        let in_hole = samples.mask.as_ref().map(corners).is_some_and(|[nw, ne, sw, se]| {
            let (north, south) = (nw + (ne - nw) * within.x, sw + (se - sw) * within.x);
            north + (south - north) * within.y < f64::from(MASK_DATA) / 2.0
        });
        let normal = DVec3::new(-slope.x, 1.0, -slope.y).normalize();
        Ground { height_m: nw + rise.dot(within), normal, in_hole }
    }

    fn cast_into(&self, node: Address, ray: Ray) -> Result<Option<f64>> {
        let (layout, Ray { origin, direction, .. }) = (self.layout(), ray);
        let span = layout.span(node, layout.patch_log2, 0);
        let crosses =
            |extent: &NodeRecord| self.crossing(span, extent, origin, direction).is_some();
        if !layout.has_node(node) || !crosses(&self.outline().root) {
            return Ok(None);
        }
        let (address, place) = layout.tile_of(node);
        let tile = self.tile(address)?;
        let record = tile.nodes.values[place];
        if record.drawn == 0 && !ray.holes_are_filled || !crosses(&record) {
            return Ok(None);
        }
        if node.level == 0 {
            let [[west, north], [east, south]] = span;
            let cells = (north..south).flat_map(|y| (west..east).map(move |x| [x, y]));

            let hits = cells.filter_map(|cell| self.cast_at(&tile, cell, &record, ray));
            return Ok(hits.reduce(f64::min));
        }
        // A ray crosses only one of the two middle quadrants, so this order is near to far.
        let nearest = u32::from(direction.x < 0.0) | u32::from(direction.z < 0.0) << 1;
        for step in 0..4 {
            if let Some(hit) = self.cast_into(node.child(nearest ^ step), ray)? {
                return Ok(Some(hit));
            }
        }
        Ok(None)
    }

    /// The ray's height over the ground is linear on each side of the cell's diagonal.
    fn cast_at(
        &self,
        tile: &Tile,
        cell: [u32; 2],
        extent: &NodeRecord,
        Ray { origin, direction, holes_are_filled }: Ray,
    ) -> Option<f64> {
        let span = [cell, cell.map(|line| line + 1)];
        let [enter, leave] = self.crossing(span, extent, origin, direction)?;
        let start =
            self.samples_at(DVec2::new(origin.x, origin.z)) - DVec2::from(cell.map(f64::from));
        let pace = DVec2::new(direction.x, direction.z) / self.cell_m();
        let diagonal = (start.y - start.x) / (pace.x - pace.y);
        let middle = if diagonal > enter && diagonal < leave { diagonal } else { leave };
        let place = self.place_in_tile(cell);
        let ground =
            |distance_m: f64| self.ground_in(&tile.samples, place, start + pace * distance_m);
        let above_m =
            |distance_m| origin.y + direction.y * distance_m - ground(distance_m).height_m;
        [[enter, middle], [middle, leave]].into_iter().find_map(|[from, to]| {
            let (before_m, after_m) = (above_m(from), above_m(to));
            let share = if before_m == 0.0 { 0.0 } else { before_m / (before_m - after_m) };
            let hit = from + (to - from) * share;
            (before_m * after_m <= 0.0 && (holes_are_filled || !ground(hit).in_hole)).then_some(hit)
        })
    }

    fn crossing(
        &self,
        span: [[u32; 2]; 2],
        extent: &NodeRecord,
        origin: DVec3,
        direction: DVec3,
    ) -> Option<[f64; 2]> {
        let Aabb { min, max } = self.box_over(span, extent);
        Aabb { min: min - SLACK_M, max: max + SLACK_M }.crossing(origin, direction)
    }
}
