//! Rays and lines of sight against the source surface.

use std::sync::Arc;

use glam::{DVec2, DVec3, Vec3Swizzles};
use rayon::prelude::*;

use super::Terrain;
use super::tile::{NodeRecord, Tile};
use crate::geom::{Aabb, Address};
use crate::{Error, Result};

const RAY_RULE: &str = "needs a finite origin, a direction, and a range of 0 or more";

/// Boxes grow by this much, so that rounding cannot slip a ray between two of them.
const SLACK_M: f64 = 1e-6;

/// A half-line, or a part of one.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Ray {
    /// Where it starts, in world space.
    pub origin: [f64; 3],
    /// It may have any length but 0.
    pub direction: [f64; 3],
    /// How far it reaches, which may be infinite.
    pub range_m: f64,
}

impl Ray {
    /// A ray, with its fields in order.
    pub fn new(origin: [f64; 3], direction: [f64; 3], range_m: f64) -> Self {
        Self { origin, direction, range_m }
    }
}

/// Where a ray meets the ground.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Hit {
    /// In world space.
    pub point: [f64; 3],
    /// From the ray's origin.
    pub distance_m: f64,
    /// The ground's unit normal. It points up, even for a ray from below.
    pub normal: [f64; 3],
}

/// One ray's way down the tree.
struct Cast<'a> {
    terrain: &'a Terrain,
    origin: DVec3,
    /// Of length 1.
    direction: DVec3,
    range_m: f64,
    holes_are_filled: bool,
}

impl Terrain {
    /// The first point at which a ray meets the surface, from above or below. [`hit`](Self::hit) tells more.
    pub fn raycast(&self, origin: [f64; 3], direction: [f64; 3]) -> Result<Option<[f64; 3]>> {
        self.cast(origin, direction, false)
    }

    /// Where a ray first meets the surface, from above or below. One that starts on the ground, to within a
    /// thousandth of a cell or at most a centimetre, starts that far over it, and so does not hit itself.
    pub fn hit(&self, ray: Ray) -> Result<Option<Hit>> {
        let cast =
            Cast::new(self, ray).ok_or_else(|| Error::setting(format!("a ray {RAY_RULE}")))?;
        let (found, touch_m) = (cast.run()?, self.touch_m());
        let may_be_own = found.is_some_and(|it| {
            it.distance_m <= touch_m || cast.direction.dot(it.normal.into()) >= 0.0
        });
        let ground_m =
            if may_be_own { self.height_at(ray.origin[0], ray.origin[2])? } else { None };
        match ground_m.filter(|ground_m| (ground_m - cast.origin.y).abs() <= touch_m) {
            Some(ground_m) => Cast { origin: cast.origin.with_y(ground_m + touch_m), ..cast }.run(),
            None => Ok(found),
        }
    }

    /// [`hit`](Self::hit) for many rays, on all cores. Rays that start near each other go together, so that
    /// they share their tiles.
    pub fn hits(&self, rays: &[Ray]) -> Result<Vec<Option<Hit>>> {
        let tile = |ray: &Ray| {
            (self.samples_at(DVec3::from(ray.origin).xz()).as_uvec2() >> self.layout().tile_log2)
                .to_array()
        };
        let mut order: Vec<_> = (0..rays.len()).collect();
        order.par_sort_by_cached_key(|&index| {
            let [x, y] = tile(&rays[index]);
            (y / 8, x, y)
        });
        if let Some(index) = rays.par_iter().position_first(|&it| Cast::new(self, it).is_none()) {
            return Err(Error::setting(format!("ray {index} {RAY_RULE}")));
        }
        let found: Vec<_> =
            order.par_iter().map(|&index| self.hit(rays[index])).collect::<Result<_>>()?;
        let mut hits = vec![None; rays.len()];
        order.into_iter().zip(found).for_each(|(index, hit)| hits[index] = hit);
        Ok(hits)
    }

    /// Whether no ground crosses the straight line between two points. Either may lie on the ground.
    pub fn sees(&self, from: [f64; 3], to: [f64; 3]) -> Result<bool> {
        let [from, to] = [from, to].map(|it| DVec3::from(it) + DVec3::Y * self.touch_m());
        Ok(from == to
            || self.hit(Ray::new(from.into(), (to - from).into(), from.distance(to)))?.is_none())
    }

    /// As [`raycast`](Self::raycast). With `holes_are_filled`, no ray passes through one.
    pub(crate) fn cast(
        &self,
        origin: [f64; 3],
        direction: [f64; 3],
        holes_are_filled: bool,
    ) -> Result<Option<[f64; 3]>> {
        let ray = Ray::new(origin, direction, f64::INFINITY);
        Ok(self.first_hit(ray, holes_are_filled)?.map(|hit| hit.point))
    }

    /// A ray with no direction meets nothing.
    pub(super) fn first_hit(&self, ray: Ray, holes_are_filled: bool) -> Result<Option<Hit>> {
        Cast::new(self, ray).map_or(Ok(None), |cast| Cast { holes_are_filled, ..cast }.run())
    }

    pub(super) fn touch_m(&self) -> f64 {
        (self.spacing_m()[0] * 1e-3).min(0.01)
    }
}

impl<'a> Cast<'a> {
    fn new(terrain: &'a Terrain, Ray { origin, direction, range_m }: Ray) -> Option<Self> {
        let (origin, direction) = (DVec3::from(origin), DVec3::from(direction).try_normalize()?);
        (origin.is_finite() && range_m >= 0.0).then_some(Self {
            terrain,
            origin,
            direction,
            range_m,
            holes_are_filled: false,
        })
    }

    fn run(&self) -> Result<Option<Hit>> {
        self.enter(self.terrain.layout().root(), &self.terrain.outline().root, &mut None)
    }

    /// `held` is the tile of the node's siblings, once one of them has needed it.
    fn enter(
        &self,
        node: Address,
        above: &NodeRecord,
        held: &mut Option<Arc<Tile>>,
    ) -> Result<Option<Hit>> {
        let layout = self.terrain.layout();
        let span = layout.span(node, layout.patch_log2, 0);
        if !layout.has_node(node) || self.crossing(span, above).is_none() {
            return Ok(None);
        }
        let (address, place) = layout.tile_of(node);
        let tile = match held {
            Some(tile) => tile,
            None => held.insert(self.terrain.tile(address)?),
        };
        let record = tile.nodes.values[place];
        let Some(ends_m) =
            self.crossing(span, &record).filter(|_| record.drawn != 0 || self.holes_are_filled)
        else {
            return Ok(None);
        };
        if node.level == 0 {
            return Ok(self.walk(tile, span, ends_m));
        }
        // A ray crosses only one of the two middle quadrants, so this order is near to far.
        let nearest = u32::from(self.direction.x < 0.0) | u32::from(self.direction.z < 0.0) << 1;
        let held = &mut None;
        let mut hits = (0..4).map(|step| self.enter(node.child(nearest ^ step), &record, held));
        hits.find_map(Result::transpose).transpose()
    }

    /// Tries the cells of a leaf that lie under the ray, a column or a row of them at a time.
    fn walk(&self, tile: &Tile, [first, last]: [[u32; 2]; 2], ends_m: [f64; 2]) -> Option<Hit> {
        let [from, to] =
            ends_m.map(|it| self.terrain.samples_at(self.origin.xz() + self.direction.xz() * it));
        let (way, slack) = (to - from, 2.0 * SLACK_M / self.terrain.cell_m().min_element());
        let (along, across) = if way.x.abs() >= way.y.abs() { (0, 1) } else { (1, 0) };
        let cells = |axis: usize, [a, b]: [f64; 2]| {
            ((a.min(b) - slack) as u32).max(first[axis])
                ..((a.max(b) + slack) as u32 + 1).min(last[axis])
        };
        let lines = cells(along, [from[along], to[along]]);
        (0..lines.len() as u32).find_map(|step| {
            let line = if self.direction.xz()[along] < 0.0 {
                lines.end - 1 - step
            } else {
                lines.start + step
            };
            let ends = [f64::from(line) - slack, f64::from(line + 1) + slack].map(|at| {
                let share = if way[along] == 0.0 { 0.0 } else { (at - from[along]) / way[along] };
                from[across] + way[across] * share.clamp(0.0, 1.0)
            });
            let cell = |other| if along == 0 { [line, other] } else { [other, line] };
            let hits = cells(across, ends).filter_map(|other| self.meet(tile, cell(other)));
            hits.min_by(|a, b| a.distance_m.total_cmp(&b.distance_m))
        })
    }

    /// The ray's height over the ground is linear on each side of the cell's diagonal.
    fn meet(&self, tile: &Tile, cell: [u32; 2]) -> Option<Hit> {
        let Self { terrain, origin, direction, .. } = *self;
        let place = terrain.place_in_tile(cell);
        let corners =
            NodeRecord::of_heights(tile.samples.heights_m.window(place, place.map(|it| it + 1)));
        let [enter, leave] = self.crossing([cell, cell.map(|line| line + 1)], &corners)?;
        let start = terrain.samples_at(origin.xz()) - DVec2::from(cell.map(f64::from));
        let pace = direction.xz() / terrain.cell_m();
        let diagonal = (start.y - start.x) / (pace.x - pace.y);
        let middle = if diagonal > enter && diagonal < leave { diagonal } else { leave };
        let ground =
            |distance_m: f64| terrain.ground_in(&tile.samples, place, start + pace * distance_m);
        let above_m =
            |distance_m| origin.y + direction.y * distance_m - ground(distance_m).height_m;
        [[enter, middle], [middle, leave]].into_iter().find_map(|[from, to]| {
            let (before_m, after_m) = (above_m(from), above_m(to));
            let share = if before_m == 0.0 { 0.0 } else { before_m / (before_m - after_m) };
            let distance_m = from + (to - from) * share;
            (before_m * after_m <= 0.0 && (self.holes_are_filled || !ground(distance_m).in_hole))
                .then(|| Hit {
                    point: (origin + direction * distance_m).into(),
                    distance_m,
                    normal: ground((from + to) / 2.0).normal().into(),
                })
        })
    }

    fn crossing(&self, span: [[u32; 2]; 2], extent: &NodeRecord) -> Option<[f64; 2]> {
        let Aabb { min, max } = self.terrain.box_over(span, extent);
        let [enter, leave] = Aabb { min: min - SLACK_M, max: max + SLACK_M }
            .crossing(self.origin, self.direction)?;
        (enter <= self.range_m).then_some([enter, leave.min(self.range_m)])
    }
}
