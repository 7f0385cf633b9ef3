//! Which parts hold which slots, and what each node can therefore show.

use super::pages::PAGE_BYTES;
use super::{Directory, NONE, Objects, Role};

/// The flags of a node, as shaders/include/object_work.glsl also has them.
pub mod state {
    /// The proxy can be drawn.
    pub const PROXY: u32 = 1;
    /// The node's own originals can be drawn.
    pub const ORIGINALS: u32 = 2;
    /// The proxies of all children can be drawn.
    pub const CHILDREN: u32 = 4;
    /// No proxy above stands for this node.
    pub const TOPMOST: u32 = 8;
}

/// An amount of GPU memory, in its two kinds of slot.
#[derive(Clone, Copy, Debug, Default)]
pub struct Capacity {
    pub pages: u32,
    pub layers: u32,
}

impl Capacity {
    /// What `parts` take. None may be named twice.
    pub fn of(directory: &Directory, parts: impl Iterator<Item = u32>) -> Self {
        parts.fold(Self::default(), |Self { pages, layers }, number| {
            match &directory.parts[number as usize] {
                part if part.role == Role::Image => Self { pages, layers: layers + 1 },
                part => Self { pages: pages + part.slots, layers },
            }
        })
    }

    pub fn holds(self, other: Self) -> bool {
        self.pages >= other.pages && self.layers >= other.layers
    }

    pub fn bytes(self, directory: &Directory) -> u64 {
        let layer_bytes = 16 * u64::from(directory.texture_side).pow(2) / 3;
        u64::from(self.pages) * PAGE_BYTES + u64::from(self.layers) * layer_bytes
    }
}

pub struct Residency {
    objects: Objects,
    /// The page or layer of each of the file's slots; only those of resident parts mean anything.
    table: Vec<u32>,
    is_resident: Vec<bool>,
    /// Free pages, and free layers. The last is taken first.
    free: [Vec<u32>; 2],
    pub states: Vec<u32>,
    pub used: Capacity,
}

impl Residency {
    pub fn new(objects: &Objects, capacity: Capacity) -> Self {
        let directory = objects.directory();
        let mut states = vec![state::TOPMOST; directory.nodes.len()];
        for node in directory.nodes.iter().filter(|node| node.has_proxy()) {
            node.children().for_each(|child| states[child as usize] = 0);
        }
        Self {
            objects: objects.clone(),
            table: vec![0; objects.first_slot(NONE) as usize],
            is_resident: vec![false; directory.parts.len()],
            free: [capacity.pages, capacity.layers].map(|count| (0..count).rev().collect()),
            states,
            used: Capacity::default(),
        }
    }

    pub fn holds(&self, part: u32) -> bool {
        self.is_resident[part as usize]
    }

    /// Which free list serves a part.
    pub fn pool(&self, part: u32) -> usize {
        self.objects.directory().has_role(part, Role::Image).into()
    }

    fn span(&self, part: u32) -> std::ops::Range<usize> {
        self.objects.first_slot(part) as usize..self.objects.first_slot(part + 1) as usize
    }

    pub fn has_room_for(&self, part: u32) -> bool {
        self.free[self.pool(part)].len() >= self.span(part).len()
    }

    /// Gives slots to a part that there is room for, and returns them.
    pub fn place(&mut self, part: u32) -> &[u32] {
        let (span, pool) = (self.span(part), self.pool(part));
        let kept = self.free[pool].len() - span.len();
        for (entry, slot) in
            self.table[span.clone()].iter_mut().zip(self.free[pool].drain(kept..).rev())
        {
            *entry = slot;
        }
        *[&mut self.used.pages, &mut self.used.layers][pool] += span.len() as u32;
        self.is_resident[part as usize] = true;
        &self.table[span]
    }

    /// Those of a resident part.
    pub fn slots(&self, part: u32) -> &[u32] {
        &self.table[self.span(part)]
    }

    pub fn evict(&mut self, part: u32) {
        let (span, pool) = (self.span(part), self.pool(part));
        *[&mut self.used.pages, &mut self.used.layers][pool] -= span.len() as u32;
        self.free[pool].extend(self.table[span].iter().rev());
        self.is_resident[part as usize] = false;
    }

    /// Works out every node's flags anew, and returns the range of those that changed.
    pub fn refresh_states(&mut self) -> std::ops::Range<usize> {
        let directory = self.objects.directory();
        let can_draw = |part| directory.with_needs(part).all(|it| self.is_resident[it as usize]);
        let (mut start, mut end) = (0, 0);
        for (index, node) in directory.nodes.iter().enumerate().rev() {
            let mut children = node.children().map(|child| self.states[child as usize]);
            let flags = (self.states[index] & state::TOPMOST)
                + u32::from(can_draw(node.proxy)) * state::PROXY
                + u32::from(can_draw(node.originals)) * state::ORIGINALS
                + u32::from(children.all(|flags| flags & state::PROXY != 0)) * state::CHILDREN;
            if std::mem::replace(&mut self.states[index], flags) != flags {
                (start, end) = (index, end.max(index + 1));
            }
        }
        start..end
    }
}
