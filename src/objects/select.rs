//! The switching rules, and the CPU twin of shaders/object_traverse.comp. Both work in `f32`, and
//! choose the same nodes except where rounding decides a tie.

use bytemuck::Zeroable;
use glam::{DVec3, Vec3, Vec4};

use super::{Directory, NONE, Node, state};
use crate::geom::{Bend, Frustum};
use crate::{Error, Result};

/// A node that was open in the last selection closes only this many times farther away.
pub const HYSTERESIS: f32 = 1.125;

/// When a proxy gives way to what it stands for.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum ObjectRule {
    /// When its error would be more than this many pixels.
    Error(f64),
    /// By the share of the image's height that its node takes: `size / (2 tan(fov / 2) distance)`.
    ScreenHeight {
        /// Above this share, a proxy gives way.
        refine_above: f64,
        /// Below this share, a topmost proxy is not drawn at all.
        hide_below: f64,
    },
    /// Always: every original in the frustum is drawn, hidden or not. For comparison only.
    Originals,
}

impl ObjectRule {
    pub(crate) fn check(self) -> Result<()> {
        match self {
            Self::Error(max_px) if !(1e-6..=1e9).contains(&max_px) => {
                Err(Error::setting("the objects' error must be 1e-6 to 1e9 pixels"))
            }
            Self::ScreenHeight { refine_above, hide_below }
                if !((0.0..refine_above).contains(&hide_below) && refine_above >= 1e-6) =>
            {
                Err(Error::setting(format!(
                    "objects must hide at a smaller screen height ({hide_below}) than they refine \
                     at ({refine_above})"
                )))
            }
            _ => Ok(()),
        }
    }
}

shared_struct! {
    /// The box that a shadow map covers. Each row takes a point less the eye to -1..1.
    pub struct ShadowBox {
        rows: [[f32; 4]; 3],
    }
}

shared_struct! {
    pub struct ObjectLodParams {
        /// Points as sums of two floats.
        lod_eye: [[f32; 4]; 2],
        cull_eye: [[f32; 4]; 2],
        /// The x, y and z of the frustum's four inward normals. All zero culls nothing.
        normals: [[f32; 4]; 3],
        /// About the culling eye.
        shadow_box: ShadowBox,
        /// 0 goes by error, 1 by screen height, and 2 draws the originals.
        rule: u32,
        /// The distance within which a node opens, for each metre of its error or size.
        split_scale: f32,
        /// The distance beyond which a topmost proxy is hidden, for each metre of its size.
        hiding_scale: f32,
        casts_shadows: u32,
        /// The least and the most by which edits have lifted any object. Every box grows by them.
        lifts_m: [f32; 2],
        unused: [f32; 2],
        /// About the culling eye.
        bend: Bend,
    }
}

/// A proxy, or a node's originals, and where they may show.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, bytemuck::Pod, Zeroable)]
#[repr(transparent)]
pub struct Batch(u32);

impl Batch {
    pub const IN_VIEW: u32 = 1;
    pub const IN_SHADOW_BOX: u32 = 2;
    const PROXY: u32 = 4;

    #[cfg(test)]
    pub fn node(self) -> u32 {
        self.0 >> 3
    }

    #[cfg(test)]
    pub fn is_proxy(self) -> bool {
        self.0 & Self::PROXY != 0
    }
}

pub fn split_point(point: DVec3) -> [[f32; 4]; 2] {
    let high = point.as_vec3();
    [high, (point - high.as_dvec3()).as_vec3()].map(|part| part.extend(0.0).into())
}

fn relative(node: &Node, eye: [[f32; 4]; 2], [down_m, up_m]: [f32; 2]) -> [Vec3; 2] {
    let [high, low] = eye.map(|part| Vec4::from(part).truncate());
    [(node.min, down_m), (node.max, up_m)]
        .map(|(corner, lift_m)| Vec3::from(corner) + Vec3::Y * lift_m - high - low)
}

fn sum(vector: Vec3) -> f32 {
    vector.x + vector.y + vector.z
}

impl ObjectLodParams {
    /// `focal` is the focal length in pixels, and in heights of the image.
    pub fn new(
        rule: ObjectRule,
        [lod_eye, cull_eye]: [DVec3; 2],
        [focal_px, focal_heights]: [f64; 2],
        frustum: Option<Frustum>,
        shadow_box: Option<ShadowBox>,
    ) -> Self {
        let (rule, split_scale, hiding_scale) = match rule {
            ObjectRule::Error(max_px) => (0, focal_px / max_px, 0.0),
            ObjectRule::ScreenHeight { refine_above, hide_below } => {
                (1, focal_heights / refine_above, focal_heights / hide_below.max(1e-9))
            }
            ObjectRule::Originals => (2, 0.0, 0.0),
        };
        let normals = frustum.map_or([DVec3::ZERO; 4], |frustum| frustum.normals);
        Self {
            lod_eye: split_point(lod_eye),
            cull_eye: split_point(cull_eye),
            normals: [0, 1, 2].map(|axis| normals.map(|normal| normal[axis] as f32)),
            shadow_box: shadow_box.unwrap_or(ShadowBox::zeroed()),
            rule,
            split_scale: split_scale as f32,
            hiding_scale: hiding_scale as f32,
            casts_shadows: shadow_box.is_some().into(),
            ..Self::zeroed()
        }
    }

    pub fn uses_proxy(&self, node: &Node) -> bool {
        self.rule != 2 && node.has_proxy()
    }

    /// Which of [`Batch::IN_VIEW`] and [`Batch::IN_SHADOW_BOX`] a node is.
    pub fn places(&self, node: &Node) -> u32 {
        let own = relative(node, self.cull_eye, self.lifts_m);
        let seen = self.bend.bounds(own);
        let farthest = |axis: Vec3, [low, high]: [Vec3; 2]| sum((axis * low).max(axis * high));
        let faces = |side: usize| farthest(self.normals.map(|axis| axis[side]).into(), seen) >= 0.0;
        let overlaps = |row: &[f32; 4]| {
            let axis = Vec4::from(*row).truncate();
            farthest(axis, own) + row[3] >= -1.0 && farthest(-axis, own) - row[3] >= -1.0
        };
        let casts = self.casts_shadows != 0 && self.shadow_box.rows.iter().all(overlaps);
        u32::from((0..4).all(faces)) * Batch::IN_VIEW + u32::from(casts) * Batch::IN_SHADOW_BOX
    }

    /// A node's squared distance, and the error or the size that the rule weighs against it.
    pub fn measure(&self, node: &Node) -> (f32, f32) {
        let [low, high] = relative(node, self.lod_eye, self.lifts_m);
        if self.rule == 1 {
            let centre = (low + high) * 0.5;
            let size_m = (Vec3::from(node.max) - Vec3::from(node.min)).max_element();
            return (sum(centre * centre), size_m);
        }
        let gap = low.max(-high).max(Vec3::ZERO);
        (sum(gap * gap), node.error_m)
    }

    /// Whether a node lies within `slack` times the distance at which it opens.
    pub fn opens(&self, node: &Node, slack: f32) -> bool {
        let (distance_m2, measure_m) = self.measure(node);
        let reach_m = measure_m * self.split_scale * slack;
        distance_m2 < reach_m * reach_m
    }

    /// Whether a topmost proxy lies beyond `slack` times the distance at which it hides.
    pub fn hides(&self, node: &Node, slack: f32) -> bool {
        let (distance_m2, measure_m) = self.measure(node);
        let reach_m = measure_m * self.hiding_scale * slack;
        self.rule == 1 && distance_m2 > reach_m * reach_m
    }
}

/// Walks the tree as the GPU does, level by level between two lists.
#[derive(Default)]
pub struct ObjectSelector {
    lists: [Vec<u32>; 2],
    /// For each node, twice the number of the last selection that showed it, plus 1 if it opened.
    marks: Vec<u32>,
    batches: Vec<Batch>,
}

impl ObjectSelector {
    pub fn batches(&self) -> &[Batch] {
        &self.batches
    }

    /// `number` rises by one with each selection, from 2.
    pub fn select(
        &mut self,
        directory: &Directory,
        states: &[u32],
        params: &ObjectLodParams,
        number: u32,
    ) {
        self.marks.resize(directory.nodes.len(), 0);
        self.batches.clear();
        let [mut current, mut next] = std::mem::take(&mut self.lists);
        current.push(0);
        while !current.is_empty() {
            for index in current.drain(..) {
                let node = &directory.nodes[index as usize];
                if self.visit((index, node, states[index as usize]), params, number) {
                    next.extend(node.children());
                }
            }
            std::mem::swap(&mut current, &mut next);
        }
        self.lists = [current, next];
    }

    /// Returns whether the node opens.
    fn visit(
        &mut self,
        (index, node, state): (u32, &Node, u32),
        params: &ObjectLodParams,
        number: u32,
    ) -> bool {
        let (places, has) = (params.places(node), |flags: u32| state & flags == flags);
        if places == 0 {
            return false;
        }
        if params.uses_proxy(node) {
            let mark = &mut self.marks[index as usize];
            let was_shown = *mark >> 1 == number - 1;
            let slack = |held: bool| if held { HYSTERESIS } else { 1.0 };
            if has(state::TOPMOST) && params.hides(node, slack(was_shown)) {
                return false;
            }
            let opens = has(state::ORIGINALS | state::CHILDREN)
                && (params.opens(node, slack(was_shown && *mark & 1 == 1)) || !has(state::PROXY));
            *mark = number << 1 | u32::from(opens);
            if !opens {
                if has(state::PROXY) && node.proxy != NONE {
                    self.batches.push(Batch(index << 3 | Batch::PROXY | places));
                }
                return false;
            }
        }
        if has(state::ORIGINALS) && node.originals != NONE {
            self.batches.push(Batch(index << 3 | places));
        }
        true
    }
}
