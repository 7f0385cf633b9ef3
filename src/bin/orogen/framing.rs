//! The first view of a terrain: its summit, as from a light aircraft.

use glam::{DVec2, DVec3};
use orogen::Terrain;
use orogen::tooling::Address;

/// The camera looks down by this slope, which leaves a third of the picture to the sky.
const DIP: f64 = 0.2;
/// Looking this way, the default sun lights slopes from the side.
const BEST_BEARING_DEGREES: f64 = 335.0;

/// An eye and a point to look at, keeping whichever the user gave.
pub fn complete(
    terrain: &Terrain,
    eye: Option<[f64; 3]>,
    target: Option<[f64; 3]>,
) -> ([f64; 3], [f64; 3]) {
    let summit = summit(terrain);
    let [min, max] = terrain.bounds_m().map(DVec3::from);
    let (extent_m, relief_m) = (max.x.max(max.z), max.y - min.y);
    let cell_m = DVec2::from(terrain.spacing_m()).max_element();
    let distance_m = (3.5 * relief_m).max(220.0 * cell_m).min(0.6 * extent_m).max(1.5 * relief_m);
    let forward = heading(DVec2::new(summit.x, summit.z), DVec2::new(max.x, max.z), distance_m);
    let ahead = DVec3::new(forward.x, -DIP, forward.y) * distance_m;
    // The small or steep terrain that this backs off from is seen from higher up.
    let lift_m = distance_m * (0.03 + 0.5 * (distance_m / extent_m - 0.25).max(0.0));
    let own_target = summit.with_y(summit.y + 0.03 * distance_m + ahead.y);
    let own_eye = own_target - ahead + DVec3::Y * (lift_m - 0.03 * distance_m);
    match (eye, target) {
        (Some(eye), None) if DVec3::from(eye) == summit => (eye, (summit + ahead).into()),
        (Some(eye), target) => (eye, target.unwrap_or(summit.into())),
        (None, Some(target)) => ((DVec3::from(target) + own_eye - own_target).into(), target),
        (None, None) => (own_eye.into(), own_target.into()),
    }
}

/// The direction with ground under the eye and much of it beyond the summit.
fn heading(summit: DVec2, extent_m: DVec2, distance_m: f64) -> DVec2 {
    let direction =
        |turn: f64| DVec2::from_angle((BEST_BEARING_DEGREES - 90.0 + turn).to_radians());
    let score = |turn: f64| {
        let eye = summit - direction(turn) * distance_m;
        let seen = (0..60).map(|i| {
            eye + direction(turn + f64::from(i % 5 - 2) * 20.0)
                * distance_m
                * 0.3
                * f64::from(i / 5 + 1)
        });
        let on_terrain = |point: &DVec2| point.min(extent_m - *point).min_element() >= 0.0;
        seen.filter(on_terrain).count() as f64 - turn.abs() / 30.0
    };
    let turns = (-5..=6).map(|step| f64::from(step) * 30.0);
    direction(turns.max_by(|&a, &b| score(a).total_cmp(&score(b))).unwrap_or(0.0))
}

/// The highest ground that is drawn, to within a node. Ground near the edge counts for less.
fn summit(terrain: &Terrain) -> DVec3 {
    let (layout, [spacing_x, spacing_z]) = (terrain.layout(), terrain.spacing_m());
    let (root, last) = (terrain.description().root, DVec2::from(layout.last.map(f64::from)));
    let centre = |node| {
        let [first, last] =
            layout.span(node, layout.patch_log2, 0).map(|at| DVec2::from(at.map(f64::from)));
        (first + last) / 2.0
    };
    let mut best = (layout.root(), root.max_m);
    // One tile holds a whole level from here up, so a damaged tile further down spoils nothing.
    let level = layout.root_level.saturating_sub(layout.tile_nodes_log2());
    if let Ok(tile) = terrain.tile(Address::new(level, 0, 0)) {
        let side = tile.nodes.width as u32;
        let nodes = (0..).map(|i| Address::new(level, i % side, i / side)).zip(&tile.nodes.values);
        let score = |node, top_m: f32| {
            let off_centre = (centre(node) / last - 0.5).length_squared();
            f64::from(top_m) - off_centre * f64::from(root.max_m - root.min_m + 1e-3)
        };
        let drawn = nodes.filter(|&(node, record)| layout.has_node(node) && record.drawn != 0);
        let tops = drawn.map(|(node, record)| (node, record.max_m));
        best = tops.max_by(|a, b| score(a.0, a.1).total_cmp(&score(b.0, b.1))).unwrap_or(best);
    }
    let plan = centre(best.0);
    DVec3::new(plan.x * spacing_x, f64::from(best.1) * terrain.exaggeration(), plan.y * spacing_z)
}
