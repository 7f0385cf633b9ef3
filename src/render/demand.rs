//! Which tiles a view wants. A demand is drawn wide, so that it holds for many frames.

use glam::{DVec2, DVec3};
use parking_lot::Mutex;

use super::skyline::{Margins, Skyline};
use super::{Mesher, Quality, Shading, View};
use crate::geom::{Aabb, Address, Bend, Frustum};
use crate::lod::{Bulge, LodParams, LodRule, MORPH_BAND, REACH_CELLS};
use crate::stream::{Need, Quadrant, Want};
use crate::terrain::resident::Resident;
use crate::terrain::tile::NodeRecord;
use crate::terrain::vertex_bounds::VertexBound;
use crate::terrain::{Earth, Terrain};

const SLACK_CELLS: f64 = 16.0;
const SLACK_RADIANS: f64 = 0.15;
/// Lighting a sample reads its own level this many cells around.
const LIGHT_MARGIN_CELLS: u32 = 33;
/// Invented tiles cost more than those of a file, so out of view they are needed only to keep
/// within this many bounds. Spare slots take the rest.
const UNSEEN_BOUNDS: f32 = 6.0;
/// The same for tiles that come over a network, whose demand is also drawn narrower.
const REMOTE_UNSEEN_BOUNDS: f32 = 24.0;
const REMOTE_SLACK_RADIANS: f64 = 0.01;
/// An eye that has gone this many times its slack at once has been put in a new place.
const JUMP_SLACKS: f64 = 16.0;
const TALLEST_PLANT_M: f64 = 32.0;

pub struct ViewDemand {
    params: LodParams,
    /// The Earth about the eye that draws.
    seer: Option<(Bend, Bulge)>,
    terms: Terms,
    lod_eye: DVec3,
    eye: DVec3,
    forward: DVec3,
    /// Where tiles are too dear to take the cone around it. With it comes the way up.
    frustum: Option<(Frustum, DVec3)>,
    /// Only an eye that has not moved since it was placed has one, since moving uncovers ground.
    pub skyline: Option<Mutex<Skyline>>,
    slack_m: f64,
    slack_radians: f64,
    bounded_range_m: f64,
}

/// What a demand must be drawn again for, however little it changes.
#[derive(Clone, Copy, PartialEq)]
struct Terms {
    rule: LodRule,
    mesher: Mesher,
    focal_px: f64,
    exaggeration: f64,
    texel_distance_m: f64,
    is_lit: bool,
    /// Whether the mesh may be coarser where it is out of view.
    favours_view: bool,
    /// An orthographic view needs nothing that it does not show, and neither turns nor moves for free.
    is_orthographic: bool,
    /// The tangents of the angles from the view's axis to its sides, and to its top or bottom.
    spread: DVec2,
}

impl Terms {
    fn of(view: &View, terrain: &Terrain, quality: Quality) -> Self {
        // The error view compares with the source, so it wants the finest tiles that fit, or
        // that can be made in good time.
        let boost = match view.pass.shading() {
            Shading::Error if terrain.description().is_invented() => 2.0,
            Shading::Error => 1e6,
            _ => 1.0,
        };
        Self {
            rule: view.settings().rule,
            mesher: view.selection.mesher(),
            focal_px: view.selection.detail().focal_px,
            exaggeration: terrain.exaggeration(),
            texel_distance_m: view.pass.texel_distance_m(terrain, quality) * boost,
            is_lit: view.pass.shading() == Shading::Lit,
            is_orthographic: view.seer.is_orthographic(),
            favours_view: (terrain.description().is_invented()
                || terrain.source().is_remote()
                || view.seer.is_orthographic())
                && view.settings().culling
                && view.settings().frozen_camera.is_none(),
            spread: view.seer.half_tangents(view.pass.size_px).into(),
        }
    }
}

impl ViewDemand {
    pub fn new(view: &View, terrain: &Terrain, earth: Option<&Earth>, quality: Quality) -> Self {
        let (eye, lod_eye, [min, max]) =
            (view.seer.eye, view.selection.lod_eye(), terrain.bounds_m());
        let bounds = Aabb { min: min.into(), max: max.into() };
        let away_m = bounds.gap(eye).length().min(bounds.gap(lod_eye).length());
        let terms = Terms::of(view, terrain, quality);
        let is_narrow =
            terms.favours_view && terrain.source().is_remote() && !terms.is_orthographic;
        let slack_radians = if is_narrow { REMOTE_SLACK_RADIANS } else { SLACK_RADIANS };
        Self {
            frustum: is_narrow.then(|| (view.seer.frustum(view.pass.size_px, 1.0), view.seer.up)),
            skyline: None,
            params: view.selection.params(terrain, earth),
            seer: view.selection.bent_by(earth).map(|it| {
                let bending = it.bending(terrain, eye);
                (bending.bend, Bulge::new(it, terrain, &bending, eye))
            }),
            terms,
            lod_eye,
            eye,
            forward: view.seer.forward,
            slack_m: (SLACK_CELLS * terrain.cell_m().min_element())
                .max(away_m / if terms.is_orthographic { 1e3 } else { 20.0 }),
            slack_radians: if terms.is_orthographic { 1e-3 } else { slack_radians },
            bounded_range_m: terrain.bounded_range_m(lod_eye),
        }
    }

    /// Takes over the skyline of the view's `last` demand, or starts one from the `resident` tiles.
    pub fn after(
        mut self,
        last: Option<Self>,
        view: &View,
        terrain: &Terrain,
        tiles: impl Iterator<Item = Address>,
        resident: &Resident,
    ) -> Self {
        let Some(margins) = self.margins(view) else { return self };
        self.skyline = match last {
            Some(Self { eye, terms, skyline: Some(skyline), .. })
                if eye == self.eye && terms.exaggeration == self.terms.exaggeration =>
            {
                skyline.lock().set_margins(margins);
                Some(skyline)
            }
            Some(last) if last.eye == self.eye && last.terms == self.terms => None,
            Some(last)
                if last.eye != self.eye
                    && last.eye.distance(self.eye) < JUMP_SLACKS * self.slack_m =>
            {
                None
            }
            _ => {
                let mut skyline = Skyline::new(terrain, self.eye, margins);
                if let Some(skyline) = &mut skyline {
                    tiles.for_each(|tile| skyline.add(tile, resident.page(tile).slot(), resident));
                }
                skyline.map(Mutex::new)
            }
        };
        self
    }

    /// `None` for a view that can have no skyline.
    fn margins(&self, view: &View) -> Option<Margins> {
        let is_globe = self.seer.as_ref().is_some_and(|(bend, _)| bend.shape == Bend::GLOBE);
        let is_possible = self.frustum.is_some()
            && !is_globe
            && self.terms.mesher == Mesher::Adaptive
            && view.settings().occlusion
            && view.seer.sees_from_its_eye()
            && view.selection.lod_eye() == view.seer.eye;
        is_possible.then(|| Margins {
            slope: 3.0 * self.terms.exaggeration / f64::from(self.params.split_per_error),
            clearance_m: 1.01 * view.seer.near_m * self.terms.spread.extend(1.0).length(),
            plants_m: if view.pass.plants.is_some() { TALLEST_PLANT_M } else { 0.0 },
        })
    }

    /// Whether this still asks for all that the view needs.
    pub fn covers(&self, view: &View, terrain: &Terrain, quality: Quality) -> bool {
        self.eye.distance(view.seer.eye) <= if self.skyline.is_some() { 0.0 } else { self.slack_m }
            && self.lod_eye.distance(view.selection.lod_eye()) <= self.slack_m
            && self.forward.distance(view.seer.forward) <= self.slack_radians
            && self.frustum.is_none_or(|(_, up)| up.distance(view.seer.up) <= self.slack_radians)
            && self.terms == Terms::of(view, terrain, quality)
            && self.skyline.iter().all(|it| Some(it.lock().margins()) == self.margins(view))
    }

    pub fn want(&self, terrain: &Terrain, tile: Address, quadrant: &Quadrant) -> Want {
        let mut geometry = self.geometry(terrain, tile, quadrant);
        let (shading, in_view) = self.shading(terrain, tile, LIGHT_MARGIN_CELLS, &quadrant.nodes);
        let unseen = match self.frustum {
            _ if self.terms.is_orthographic => f32::INFINITY,
            Some(_) => REMOTE_UNSEEN_BOUNDS,
            None => UNSEEN_BOUNDS,
        };
        let least = if self.terms.favours_view && !in_view { unseen } else { 1.0 };
        if self.frustum.is_some()
            && in_view
            && self.terms.mesher == Mesher::Adaptive
            && geometry > 1.0
        {
            geometry = self.geometry_by_parts(terrain, tile, quadrant);
        }
        let is_hidden = |margin_cells| {
            in_view && self.skyline.as_ref().is_some_and(|it| it.lock().hides(tile, margin_cells))
        };
        let least = if geometry > least && is_hidden(REACH_CELLS) { unseen } else { least };
        let (need, urgency) = match () {
            () if geometry > least => (Need::Geometry, geometry / least),
            () if shading > 1.0 && in_view && !is_hidden(LIGHT_MARGIN_CELLS) => {
                (Need::Shading, shading)
            }
            () => (Need::Spare, geometry.max(shading)),
        };
        Want { need, urgency, in_view }
    }

    fn geometry(&self, terrain: &Terrain, tile: Address, quadrant: &Quadrant) -> f32 {
        let Quadrant { nodes, vertices, .. } = quadrant;
        match self.terms.mesher {
            Mesher::Adaptive => {
                let layout = terrain.layout();
                let span = layout.span(tile, layout.tile_log2, REACH_CELLS << tile.level);
                self.of_vertices(terrain, tile.level, span, *vertices)
            }
            Mesher::Grid => {
                let bounds = bounds(terrain, tile, terrain.layout().margin(tile.level + 1), nodes);
                self.urgency(
                    self.params.split_distance_m(tile.level + 1, nodes).into(),
                    self.params.least_distance_m(self.lod_eye, &bounds),
                )
            }
        }
    }

    /// A tile's worst vertex is seldom its nearest, and may be out of view.
    fn geometry_by_parts(&self, terrain: &Terrain, tile: Address, quadrant: &Quadrant) -> f32 {
        let (layout, Quadrant { nodes, vertices, part_errors_m }) = (terrain.layout(), quadrant);
        let cells_log2 = layout.tile_log2 - Quadrant::SIDE_PARTS_LOG2;
        let urgency = |(index, error_m): (usize, &f32)| {
            let part = Address::at(tile.level, Quadrant::part(tile.point(), index));
            let [first, last] = layout.span(part, cells_log2, REACH_CELLS << tile.level);
            let span = [[0, 1].map(|axis| first[axis].min(last[axis])), last];
            let (_, in_view) = self.sight(&terrain.box_over(span, nodes), 1.0);
            let vertices = VertexBound { error_m: error_m.min(vertices.error_m), ..*vertices };
            let urgency = self.of_vertices(terrain, tile.level, span, vertices);
            if in_view { urgency } else { urgency / REMOTE_UNSEEN_BOUNDS }
        };
        part_errors_m.iter().enumerate().map(urgency).fold(0.0, f32::max)
    }

    /// The urgency of a level's vertices within a span of samples.
    fn of_vertices(
        &self,
        terrain: &Terrain,
        level: u32,
        span: [[u32; 2]; 2],
        bound: VertexBound,
    ) -> f32 {
        let extent = NodeRecord { min_m: f32::MIN, max_m: bound.top_m, ..NodeRecord::EMPTY };
        let error_m = bound.error_m + self.params.bulge.sag_m(2 * level + 2);
        self.urgency(
            (error_m * self.params.split_per_error / (1.0 - MORPH_BAND)).into(),
            self.params.bulge.least_distance_m(self.lod_eye, &terrain.box_over(span, &extent)),
        )
    }

    /// Whether pixels of this view may be shaded from a tile.
    pub fn shades(&self, terrain: &Terrain, tile: Address, extent: &NodeRecord) -> bool {
        let (urgency, in_view) = self.shading(terrain, tile, 1, extent);
        in_view && urgency > 1.0 || tile == terrain.layout().root()
    }

    fn shading(
        &self,
        terrain: &Terrain,
        tile: Address,
        margin_cells: u32,
        extent: &NodeRecord,
    ) -> (f32, bool) {
        let bounds = bounds(terrain, tile, margin_cells << tile.level, extent);
        let is_short = self.terms.is_lit && tile.level < terrain.description().detail;
        self.sight(&bounds, f64::from(1 << tile.level) * if is_short { 0.5 } else { 1.0 })
    }

    /// How much a tile of colours is wanted whose pixels are `cells` of the terrain wide.
    pub fn want_colour(&self, bounds: &Aabb, cells: f64) -> Want {
        let (urgency, in_view) = self.sight(bounds, cells);
        let is_seen = urgency > 1.0 && in_view && self.terms.is_lit;
        Want { need: if is_seen { Need::Shading } else { Need::Spare }, urgency, in_view }
    }

    /// The urgency of texels that are `cells` wide, and whether they may be in view.
    fn sight(&self, bounds: &Aabb, cells: f64) -> (f32, bool) {
        let split_distance_m = self.terms.texel_distance_m * cells;
        let corners = [bounds.min, bounds.max].map(|it| it - self.eye);
        let ([min, max], distance_m) = match &self.seer {
            Some((bend, bulge)) => (
                bend.bounds(corners.map(|it| it.as_vec3())).map(DVec3::from),
                bulge.least_distance_m(self.eye, bounds),
            ),
            None => (corners, bounds.gap(self.eye).length()),
        };
        let (offset, radius_m) = (min.midpoint(max), min.distance(max) / 2.0);
        let size_radians = ((radius_m + self.slack_m) / offset.length()).asin();
        let cone_radians = self.terms.spread.length().atan() + 1.1 * self.slack_radians;
        // The size is NaN while the eye is inside the tile's sphere.
        let in_view = size_radians.is_nan()
            || offset.angle_between(self.forward) < cone_radians + size_radians;
        // The ground in a tile's margin may be in view above it or below it.
        let half_m = (max - min) / 2.0 + DVec3::Y * radius_m / 4.0;
        let slack_m = self.slack_m + 1.5 * self.slack_radians * (offset.length() + radius_m);
        let faces = |normal: &DVec3| normal.dot(offset) + normal.abs().dot(half_m) + slack_m >= 0.0;
        let in_view = in_view && self.frustum.is_none_or(|(it, _)| it.normals.iter().all(faces));
        (self.urgency(split_distance_m, distance_m), in_view)
    }

    /// Above 1 if the eye can come within reach while this demand stands.
    fn urgency(&self, split_distance_m: f64, distance_m: f64) -> f32 {
        let beyond = ((distance_m - self.slack_m) / self.bounded_range_m).max(1.0);
        let (distance_m, near_m) = (distance_m * beyond * beyond, self.slack_m * 1e-3);
        let ratio = (1.001 * split_distance_m + self.slack_m + near_m) / (distance_m + near_m);
        if split_distance_m > 0.0 { ratio.min(1e36) as f32 } else { 0.0 }
    }
}

fn bounds(terrain: &Terrain, tile: Address, margin: u32, extent: &NodeRecord) -> Aabb {
    let span = terrain.layout().span(tile, terrain.layout().tile_log2, margin);
    terrain.box_over(span, extent)
}
