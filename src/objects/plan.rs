//! Which parts the views want, most urgent first, as far as the memory goes.

use std::collections::BinaryHeap;

use super::select::HYSTERESIS;
use super::{Capacity, Directory, NONE, Node, ObjectLodParams, state};

/// Parts are kept, and loaded ahead, out to this many times the distance that needs them.
const AHEAD: f32 = 1.15 * HYSTERESIS;

/// One thing to make room for. The order of the fields is that of urgency.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Step {
    /// Whether a picture lacks something without it.
    needed: bool,
    /// Nothing at all is drawn where a topmost proxy is missing, so those come first.
    shows_proxy: bool,
    /// The size of the node's error on screen, as the bits of a float.
    urgency: u32,
    node: u32,
}

pub struct Plan {
    /// In order of urgency, each with whether it is needed now.
    pub parts: Vec<(u32, bool)>,
    pub budget_hit: bool,
    /// For each part, the number of the last plan that held it.
    pub last_wanted: Vec<u64>,
    number: u64,
    steps: BinaryHeap<Step>,
    capacity: Capacity,
    room: Capacity,
}

impl Plan {
    pub fn new(directory: &Directory, capacity: Capacity) -> Self {
        Self {
            parts: Vec::new(),
            budget_hit: false,
            last_wanted: vec![0; directory.parts.len()],
            number: 0,
            steps: BinaryHeap::new(),
            capacity,
            room: capacity,
        }
    }

    pub fn holds(&self, part: u32) -> bool {
        self.last_wanted[part as usize] == self.number
    }

    /// Starts with the root's proxy alone. It never leaves, so there is always something to draw.
    pub fn restart(&mut self, directory: &Directory) {
        self.number += 1;
        self.parts.clear();
        (self.room, self.budget_hit) = (self.capacity, false);
        self.admit(directory, [directory.nodes[0].proxy].into_iter(), true);
    }

    pub fn want_all(&mut self, directory: &Directory) {
        self.restart(directory);
        for node in &directory.nodes {
            self.admit(directory, [node.proxy, node.originals].into_iter(), true);
        }
    }

    /// A node opens only as a whole: its originals and all its children's proxies, or nothing.
    pub fn remake(&mut self, directory: &Directory, states: &[u32], demands: &[ObjectLodParams]) {
        self.restart(directory);
        let step = |node: u32, shows_proxy: bool, above_is_needed: bool| {
            let it = &directory.nodes[node as usize];
            let is_topmost = states[node as usize] & state::TOPMOST != 0;
            let shows_proxy = shows_proxy && is_topmost && it.has_proxy();
            let wants =
                demands.iter().filter_map(|demand| want(demand, it, is_topmost, shows_proxy));
            let (needed, urgency) = wants.max()?;
            Some(Step { needed: needed && above_is_needed, shows_proxy, urgency, node })
        };
        self.steps.extend(step(0, true, true));
        while let Some(Step { needed, shows_proxy, node: index, .. }) = self.steps.pop() {
            let node = &directory.nodes[index as usize];
            let uses_proxy = demands.iter().any(|demand| demand.uses_proxy(node));
            let proxy_of = |node: &Node| if uses_proxy { node.proxy } else { NONE };
            if shows_proxy {
                if self.admit(directory, [proxy_of(node)].into_iter(), needed) {
                    self.steps.extend(step(index, false, needed));
                }
                continue;
            }
            let proxies = node.children().map(|child| proxy_of(&directory.nodes[child as usize]));
            if self.admit(directory, proxies.chain([node.originals]), needed) || !uses_proxy {
                self.steps.extend(node.children().filter_map(|child| step(child, true, needed)));
            }
        }
    }

    /// Adds all of `parts` and what they need, or none. Returns whether they fit.
    fn admit(
        &mut self,
        directory: &Directory,
        parts: impl Iterator<Item = u32>,
        needed: bool,
    ) -> bool {
        let start = self.parts.len();
        for part in parts.flat_map(|part| directory.with_needs(part)) {
            if !self.holds(part) {
                self.last_wanted[part as usize] = self.number;
                self.parts.push((part, needed));
            }
        }
        let cost = Capacity::of(directory, self.parts[start..].iter().map(|&(part, _)| part));
        let fits = self.room.holds(cost);
        if fits {
            self.room.pages -= cost.pages;
            self.room.layers -= cost.layers;
        } else {
            self.budget_hit |= needed;
            for (part, _) in self.parts.drain(start..) {
                self.last_wanted[part as usize] = self.number - 1;
            }
        }
        fits
    }
}

/// Whether a view needs a step now, and how urgently; `None` if it is not even near to.
fn want(
    demand: &ObjectLodParams,
    node: &Node,
    is_topmost: bool,
    shows_proxy: bool,
) -> Option<(bool, u32)> {
    let within = |slack| {
        let hidden = is_topmost && demand.hides(node, slack);
        !demand.uses_proxy(node) || !hidden && (shows_proxy || demand.opens(node, slack))
    };
    let (distance_m2, measure_m) = demand.measure(node);
    let urgency = measure_m.min(1e9) / (distance_m2.sqrt() + 1e-3);
    within(AHEAD).then(|| (within(1.0) && demand.places(node) != 0, urgency.to_bits()))
}
