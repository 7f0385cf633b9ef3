//! Refines the squares of one level. The twin of `refine` in shaders/mesh_refine.comp.
//!
//! Corners run north-west, south-west, south-east and north-east, and side k leads from corner k to
//! corner k + 1. Positions are in half cells.

use glam::{IVec4, Vec4, Vec4Swizzles};

use super::mesh::{AdaptiveMesh, MeshVertex, TAG_CELL, TAG_HOLE, TAG_LEVEL_SHIFT, TAG_SPLIT_SHIFT};
use super::weight::Scale;
use crate::geom::Address;
use crate::lod::LodParams;
use crate::terrain::page_table::FULL;
use crate::terrain::resident::Resident;
use crate::terrain::vertex_bounds::BoundPacking;

const CORNERS: [IVec4; 2] = [IVec4::new(-1, -1, 1, 1), IVec4::new(-1, 1, 1, -1)];
const SIDES: [IVec4; 2] = [IVec4::new(-1, 0, 1, 0), IVec4::new(0, 1, 0, -1)];

/// A square whose centre exists.
#[derive(Clone, Copy)]
pub struct Square {
    /// Each corner's drawn height less its source height.
    pub lags_m: Vec4,
    pub corners: [u32; 4],
    pub centre: [i32; 2],
    pub slot: u16,
    pub weight: u16,
    pub has_hole: bool,
    pub inside_frustum: bool,
}

/// What refining some squares gives.
#[derive(Default)]
pub struct Refined {
    pub mesh: AdaptiveMesh,
    /// The number of the mesh's first vertex.
    pub first_vertex: u32,
    pub next: Vec<Square>,
    /// How many of those the terrain's edge runs through.
    pub edge_squares: u32,
    /// Triangles that may reach past that edge.
    pub cuts: Vec<[u32; 3]>,
    pub limit_hit: bool,
}

/// Values at a square's nine points.
#[derive(Clone, Copy)]
struct Heights {
    centre_m: f32,
    corners_m: Vec4,
    sides_m: Vec4,
}

/// The centres of a square's quadrants.
struct Children {
    places: [IVec4; 2],
    slot: u16,
    bounds: [u32; 4],
    errors_m: Vec4,
    tops_m: Vec4,
    weights: Vec4,
}

/// The numbers of a square's vertices. Those of midpoints that do not exist mean nothing.
struct Fan {
    hub: u32,
    corners: [u32; 4],
    midpoints: [u32; 4],
}

/// What stays the same throughout one level.
pub struct Level<'a> {
    params: &'a LodParams,
    resident: &'a Resident,
    level: u32,
    is_stopped: bool,
    midpoints: Scale<'a>,
    children: Scale<'a>,
    packing: BoundPacking,
    /// From a square's centre to its corners and its midpoints, in a tile's planes.
    corner_steps: [isize; 4],
    side_steps: [isize; 4],
}

impl<'a> Level<'a> {
    pub fn new(
        params: &'a LodParams,
        resident: &'a Resident,
        level: u32,
        is_stopped: bool,
    ) -> Self {
        let pitch = resident.layout.tile_cells() as i32 + 1;
        let steps = |[x, y]: [IVec4; 2]| (y * pitch + x).to_array().map(|step| step as isize);
        Self {
            params,
            resident,
            level,
            is_stopped,
            midpoints: Scale::of_midpoints(params, level),
            children: Scale::of_children(params, level),
            packing: BoundPacking { base_m: params.top_base_m, step_m: params.top_step_m },
            corner_steps: steps(CORNERS),
            side_steps: steps(SIDES),
        }
    }

    pub fn refine_all(&self, squares: &[Square], into: &mut Refined) {
        squares.iter().for_each(|square| self.refine(square, into));
    }

    /// A square of the coarsest tile, and its corners.
    pub fn seed(&self, centre: [i32; 2], into: &mut Refined) {
        let slot = self.resident.page(self.resident.layout.root()).slot() as u16;
        let (tile, texel) = (self.resident.host_tile(slot), self.texel(centre, self.level));
        let [x, y] = around(centre, CORNERS, 2 << self.level);
        let corners_m = gather(&tile.heights_m, texel, self.corner_steps);
        let corners = [0, 1, 2, 3].map(|k| into.add(MeshVertex::fixed([x[k], y[k]], corners_m[k])));
        let has_hole = BoundPacking::has_hole(tile.bounds[texel]);
        let weight = FULL as u16;
        into.next.push(Square {
            lags_m: Vec4::ZERO,
            corners,
            centre,
            slot,
            weight,
            has_hole,
            inside_frustum: false,
        });
        into.edge_squares += u32::from(self.straddles(centre, 2 << self.level));
    }

    #[inline]
    fn refine(&self, it: &Square, into: &mut Refined) {
        let half_side = 2 << self.level;
        let (tile, texel) = (self.resident.host_tile(it.slot), self.texel(it.centre, self.level));
        let source = Heights {
            centre_m: tile.heights_m[texel],
            corners_m: gather(&tile.heights_m, texel, self.corner_steps).into(),
            sides_m: gather(&tile.heights_m, texel, self.side_steps).into(),
        };
        let (errors_m, tops_m) = self.unpack(gather(&tile.bounds, texel, self.side_steps));
        let places = around(it.centre, SIDES, half_side);
        let errors_m = errors_m + self.midpoints.sag_m;
        let mut weights = self.midpoints.weights(places, errors_m, tops_m).min(self.caps(it));
        if self.is_stopped {
            into.limit_hit |= std::mem::take(&mut weights) != Vec4::ZERO;
        }
        let split = weights.cmpgt(Vec4::ZERO).bitmask();

        let is_odd = (it.centre[0] ^ it.centre[1]) & (2 * half_side) != 0;
        let ends = |corners: Vec4| if is_odd { corners.yw() } else { corners.xz() };
        let bulge = &self.params.bulge;
        let detail_m = 0.5 * (source.centre_m - ends(source.corners_m)).element_sum()
            + bulge.dip_m(it.centre[1], [2 * half_side; 2]);
        let hub_inherited_m = 0.5 * ends(it.lags_m).element_sum();
        let tag = self.level << TAG_LEVEL_SHIFT
            | split << TAG_SPLIT_SHIFT
            | if it.has_hole { TAG_HOLE } else { 0 };
        let height_m = source.centre_m + hub_inherited_m;
        let hub =
            into.add(MeshVertex::new(it.centre, height_m, detail_m, tag | u32::from(it.weight)));
        let mut fan = Fan { hub, corners: it.corners, midpoints: [0; 4] };
        let is_cut = self.straddles(it.centre, half_side);
        if split == 0 {
            return into
                .list(is_cut)
                .extend([0, 1, 2, 3].map(|k| [hub, it.corners[k], it.corners[(k + 1) % 4]]));
        }

        let inherited_m = 0.5 * (it.lags_m + it.lags_m.yzwx());
        let mut details_m = 0.5
            * ((source.sides_m - source.corners_m) + (source.sides_m - source.corners_m.yzwx()));
        if !bulge.is_flat() {
            let [down, across] = SIDES.map(|it| (it * 2 * half_side).as_vec4());
            details_m += bulge.dips_m(places[1], across, down);
        }
        let heights_m = source.sides_m + inherited_m;
        for k in bits(split) {
            let place = places.map(|along| along[k]);
            fan.midpoints[k] =
                into.add(MeshVertex::new(place, heights_m[k], details_m[k], weights[k] as u32));
        }
        let caps = weights.min(weights.wxyz());
        let children = (caps != Vec4::ZERO).then(|| self.children(it.centre, &source, caps));
        let covered = children.as_ref().map_or(0, |it| it.weights.cmpgt(Vec4::ZERO).bitmask());
        fan.add_triangles(split, covered, into.list(is_cut));
        let Some(children) = children.filter(|_| covered != 0) else { return };
        let unfinished = |weights: Vec4| (FULL as f32 - weights) / FULL as f32;
        let lags = Heights {
            centre_m: hub_inherited_m - detail_m * unfinished(Vec4::splat(it.weight.into())).x,
            corners_m: it.lags_m,
            sides_m: inherited_m - details_m * unfinished(weights),
        };
        if self.level > 0 {
            return self.append_children(it, &children, [&source, &lags], &fan, into);
        }
        let heights_m = 0.5 * (source.sides_m + source.sides_m.wxyz())
            + 0.5 * (lags.corners_m + lags.centre_m)
            - bulge.dip_m(it.centre[1], [2; 2]);
        for k in bits(covered) {
            let place = children.places.map(|along| along[k]);
            let tag = tag & TAG_HOLE | TAG_CELL | children.weights[k] as u32;
            let middle =
                into.add(MeshVertex::new(place, heights_m[k], source.cell_details_m()[k], tag));
            let ring = fan.quadrant(k);
            into.list(is_cut).extend([0, 1, 2, 3].map(|i| [middle, ring[i], ring[(i + 1) % 4]]));
        }
    }

    /// A midpoint has no more weight than its square, nor than the fade of a tile beyond it.
    #[inline]
    fn caps(&self, it: &Square) -> Vec4 {
        let layout = &self.resident.layout;
        let mut caps = Vec4::splat(it.weight.into());
        let line = it.centre.map(|half_cells| half_cells as u32 >> (self.level + 1));
        for (side, axis, step) in [(0, 0, -1), (1, 1, 1), (2, 0, 1), (3, 1, -1)] {
            if line[axis].wrapping_add_signed(step) & (layout.tile_cells() - 1) == 0 {
                let mut tile = line.map(|line| line >> layout.tile_log2);
                tile[axis] = tile[axis].wrapping_add_signed(step);
                let beyond = Address::new(self.level, tile[0], tile[1]);
                if layout.has_tile(beyond) {
                    caps[side] = caps[side].min(self.resident.page(beyond).fade() as f32);
                }
            }
        }
        caps
    }

    #[inline]
    fn children(&self, centre: [i32; 2], source: &Heights, caps: Vec4) -> Children {
        let places = around(centre, CORNERS, 1 << self.level);
        let mut it = Children {
            places,
            slot: 0,
            bounds: [0; 4],
            errors_m: source.cell_details_m().abs(),
            tops_m: source.quadrant_tops_m(),
            weights: caps,
        };
        if let Some(finer) = self.level.checked_sub(1) {
            let [x, y] = centre.map(|half_cells| {
                half_cells as u32 >> (self.level + self.resident.layout.tile_log2)
            });
            let page = self.resident.page(Address::new(finer, x, y));
            it.weights = caps.min(Vec4::splat(page.fade() as f32));
            if page.fade() == 0 {
                return it;
            }
            it.slot = page.slot() as u16;
            it.bounds = gather(
                &self.resident.host_tile(it.slot).bounds,
                self.texel(centre, finer),
                self.corner_steps,
            );
            (it.errors_m, it.tops_m) = self.unpack(it.bounds);
            it.errors_m += self.children.sag_m;
        }
        Children {
            weights: it.weights.min(self.children.weights(places, it.errors_m, it.tops_m)),
            ..it
        }
    }

    #[inline]
    fn append_children(
        &self,
        parent: &Square,
        children: &Children,
        [source, lags]: [&Heights; 2],
        fan: &Fan,
        into: &mut Refined,
    ) {
        let half_side = 1 << self.level;
        for k in bits(children.weights.cmpgt(Vec4::ZERO).bitmask()) {
            let centre = children.places.map(|along| along[k]);
            let first = centre.map(|half_cells| (half_cells - half_side) as u32 / 2);
            let last = self.resident.layout.last;
            if first[0] >= last[0] || first[1] >= last[1] {
                continue;
            }
            let lags_m = lags.quadrant(k);
            let containment = if parent.inside_frustum {
                Some(true)
            } else {
                // A child is drawn within its error of the two triangles on its drawn corners.
                let (drawn_m, error_m) = (
                    Vec4::from(source.quadrant(k)) + Vec4::from(lags_m),
                    children.errors_m[k] * self.params.doubt,
                );
                let known_m = if self.params.doubt > 1.0 {
                    f32::MAX
                } else {
                    children.tops_m[k] + Vec4::from(lags_m).max_element()
                };
                let top_m = (drawn_m.max_element() + error_m).min(known_m);
                let span =
                    [first, [0, 1].map(|axis| (first[axis] + half_side as u32).min(last[axis]))];
                self.params.containment_of(span, [drawn_m.min_element() - error_m, top_m])
            };
            let Some(inside_frustum) = containment else { continue };
            into.edge_squares += u32::from(self.straddles(centre, half_side));
            into.next.push(Square {
                lags_m: turned(lags_m, k).into(),
                corners: turned(fan.quadrant(k), k),
                centre,
                slot: children.slot,
                weight: children.weights[k] as u16,
                has_hole: BoundPacking::has_hole(children.bounds[k]),
                inside_frustum,
            });
        }
    }

    /// Where a point lies in the planes of its tile of `level`.
    #[inline]
    fn texel(&self, place: [i32; 2], level: u32) -> usize {
        let cells = self.resident.layout.tile_cells() as usize;
        let [x, y] = place.map(|half_cells| (half_cells as usize >> (level + 1)) & (cells - 1));
        y * (cells + 1) + x
    }

    /// The errors and the tops.
    #[inline]
    fn unpack(&self, bounds: [u32; 4]) -> (Vec4, Vec4) {
        (bounds.map(BoundPacking::error_m).into(), bounds.map(|it| self.packing.top_m(it)).into())
    }

    #[inline]
    fn straddles(&self, [x, y]: [i32; 2], half_side: i32) -> bool {
        let [east, south] = self.params.last.map(|last| 2 * last);
        let is_on_seam =
            self.params.bulge.has_seam != 0 && (x == half_side || x + half_side == east);
        x + half_side > east || y + half_side > south || is_on_seam
    }
}

impl Heights {
    /// From corner k on, anticlockwise.
    #[inline]
    fn quadrant(&self, k: usize) -> [f32; 4] {
        [self.corners_m[k], self.sides_m[k], self.centre_m, self.sides_m[(k + 3) % 4]]
    }

    #[inline]
    fn quadrant_tops_m(&self) -> Vec4 {
        self.corners_m.max(Vec4::splat(self.centre_m)).max(self.sides_m.max(self.sides_m.wxyz()))
    }

    /// The diagonals of two of a square's cells are not the source's, and their centres make up for that.
    #[inline]
    fn cell_details_m(&self) -> Vec4 {
        ((self.sides_m - self.corners_m) + (self.sides_m.wxyz() - self.centre_m))
            * Vec4::new(0.0, 0.5, 0.0, 0.5)
    }
}

impl Fan {
    #[inline]
    fn quadrant(&self, k: usize) -> [u32; 4] {
        [self.corners[k], self.midpoints[k], self.hub, self.midpoints[(k + 3) % 4]]
    }

    /// Those that no child covers. `split` has a bit for each side, and `covered` for each quadrant.
    #[inline]
    fn add_triangles(&self, split: u32, covered: u32, triangles: &mut Vec<[u32; 3]>) {
        // Writing all eight and counting the wanted ones takes no branch.
        let (mut all, mut count) = ([[0; 3]; 9], 0);
        for k in 0..4 {
            let (next, is_split) = ((k + 1) % 4, split >> k & 1);
            all[count] = [
                self.hub,
                self.corners[k],
                if is_split == 1 { self.midpoints[k] } else { self.corners[next] },
            ];
            count += (!covered >> k & 1) as usize;
            all[count] = [self.hub, self.midpoints[k], self.corners[next]];
            count += (is_split & !covered >> next) as usize;
        }
        let end = triangles.len() + count;
        triangles.extend_from_slice(&all[..8]);
        triangles.truncate(end);
    }
}

impl Refined {
    #[inline]
    fn add(&mut self, vertex: MeshVertex) -> u32 {
        self.mesh.vertices.push(vertex);
        self.first_vertex + self.mesh.vertices.len() as u32 - 1
    }

    #[inline]
    fn list(&mut self, is_cut: bool) -> &mut Vec<[u32; 3]> {
        if is_cut { &mut self.cuts } else { &mut self.mesh.triangles }
    }
}

#[inline]
fn around(centre: [i32; 2], directions: [IVec4; 2], distance: i32) -> [IVec4; 2] {
    [0, 1].map(|axis| directions[axis] * distance + centre[axis])
}

#[inline]
fn gather<T: Copy>(plane: &[T], texel: usize, steps: [isize; 4]) -> [T; 4] {
    steps.map(|step| plane[texel.wrapping_add_signed(step)])
}

/// A ring that starts at corner k, made to start at corner 0.
#[inline]
fn turned<T: Copy>(ring: [T; 4], k: usize) -> [T; 4] {
    [0, 1, 2, 3].map(|corner| ring[(corner + 4 - k) % 4])
}

#[inline]
fn bits(mut mask: u32) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let lowest = mask.trailing_zeros() as usize;
        mask &= mask.wrapping_sub(1);
        (lowest < 4).then_some(lowest)
    })
}
