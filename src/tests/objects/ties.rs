//! Compares two selections. Processors round differently, so they may disagree about a node that
//! lies on a threshold, and then for as long as the hysteresis remembers it.

use glam::{DVec3, Vec3};

use crate::objects::{Batch, Directory, HYSTERESIS, Node, ObjectLodParams, ObjectSelector, state};
use crate::tests::objects::scenes::*;
use crate::{Camera, ObjectRule};

/// Of a distance: about 16 roundings of an `f32`.
const TIE: f32 = 2e-6;

pub fn criteria_of(rule: ObjectRule, camera: &Camera, culling: bool) -> ObjectLodParams {
    let focal_px = camera.focal_px(SIZE);
    let focal = [focal_px, focal_px / f64::from(SIZE[1])];
    let frustum = culling.then(|| camera.frustum(SIZE, 1.0));
    ObjectLodParams::new(rule, [DVec3::from(camera.eye()); 2], focal, frustum, None)
}

/// Follows a run of selections.
pub struct Ties<'a> {
    directory: &'a Directory,
    /// For each node, whether rounding may have decided its last selection.
    in_doubt: Vec<bool>,
}

impl<'a> Ties<'a> {
    pub fn new(directory: &'a Directory) -> Self {
        Self { directory, in_doubt: vec![false; directory.nodes.len()] }
    }

    /// The batches that only one of the next two selections has, and that no tie accounts for.
    pub fn unexplained(
        &mut self,
        params: &ObjectLodParams,
        one: &[Batch],
        other: &[Batch],
    ) -> Vec<Batch> {
        let mut in_doubt = vec![false; self.in_doubt.len()];
        for (index, node) in self.directory.nodes.iter().enumerate() {
            let is_remembered = self.in_doubt[index] && switches(params, node, [1.0, HYSTERESIS]);
            in_doubt[index] |= is_remembered || is_tied(params, node);
            node.children().for_each(|child| in_doubt[child as usize] = in_doubt[index]);
        }
        self.in_doubt = in_doubt;
        let count = |batches: &[Batch], batch| batches.iter().filter(|&&it| it == batch).count();
        let batches = one.iter().chain(other).copied();
        let differing = batches.filter(|&batch| count(one, batch) != count(other, batch));
        differing.filter(|batch| !self.in_doubt[batch.node() as usize]).collect()
    }
}

/// Whether a node's fate changes between two multiples of the rule's distances.
fn switches(params: &ObjectLodParams, node: &Node, [near, far]: [f32; 2]) -> bool {
    let fate = |slack| [params.opens(node, slack), params.hides(node, slack)];
    params.uses_proxy(node) && fate(near * (1.0 - TIE)) != fate(far * (1.0 + TIE))
}

fn is_tied(params: &ObjectLodParams, node: &Node) -> bool {
    let (min, max) = (Vec3::from(node.min), Vec3::from(node.max));
    let margin_m = TIE * (params.measure(node).0.sqrt() + min.distance(max));
    let places = |growth_m: f32| {
        params.places(&Node { min: (min - growth_m).into(), max: (max + growth_m).into(), ..*node })
    };
    places(margin_m) != places(-margin_m)
        || [1.0, HYSTERESIS].into_iter().any(|slack| switches(params, node, [slack; 2]))
}

#[test]
fn only_a_tie_and_its_hysteresis_excuse_a_difference() {
    let objects = baked(&town(&plain(), 3), &options());
    let directory = objects.directory();
    let root = directory.nodes[0];
    let from = |height_m: f64| {
        let camera = Camera::look_at([125.0, height_m, 125.0], [125.0, 0.0, 125.0], 60.0).unwrap();
        criteria_of(ObjectRule::Error(1.0), &camera, true)
    };
    let states = vec![state::PROXY | state::ORIGINALS | state::CHILDREN; directory.nodes.len()];
    let [open, closed] = [20.0, 1e4].map(|height_m| {
        let mut selector = ObjectSelector::default();
        selector.select(directory, &states, &from(height_m), 2);
        selector.batches().to_vec()
    });
    let split_distance_m = f64::from(root.error_m * from(20.0).split_scale);
    let mut ties = Ties::new(directory);
    let excused = [0.9999, 1.0001, 1.05, 1.0, 1.05, 1.13, 1.05].map(|share| {
        let params = from(f64::from(root.max[1]) + share * split_distance_m);
        ties.unexplained(&params, &open, &closed).is_empty()
    });
    assert_eq!(excused, [false, false, false, true, true, false, false]);
}
