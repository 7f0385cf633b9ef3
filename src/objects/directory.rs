//! What an `.hlod` file says of itself up front: the tree, the materials and the list of parts.

use glam::Vec3;

use super::mesh::{Material, NONE};
use crate::store::Flaw;
use crate::store::container::Kind;
use crate::store::fields::{Field, struct_field};

pub const HLOD_FILE: Kind = Kind { magic: *b"OROHLOD\n", version: 1, name: ".hlod" };
pub const DIRECTORY: [u8; 4] = *b"TREE";
pub const PARTS: [u8; 4] = *b"PART";

/// The most levels that a tree has.
pub const MAX_LEVELS: u32 = 24;
/// The originals that one page of GPU memory holds.
pub const PAGE_INSTANCES: u32 = 48;
pub const MAX_TEXTURE_SIDE: u32 = 4096;
/// No coordinate is larger, so that squared distances stay finite.
pub const MAX_COORDINATE_M: f32 = 1e9;
/// Keeps the table of slots within the 128 MiB that a storage buffer is sure to have.
const MAX_SLOTS: u64 = 1 << 24;

#[derive(Clone, Debug)]
pub struct Directory {
    pub object_count: u64,
    /// That of the terrain that the objects were set on, or 0 if there was none.
    pub exaggeration: f64,
    /// The side of every image, in texels.
    pub texture_side: u32,
    pub materials: Vec<Material>,
    pub parts: Vec<Part>,
    /// Breadth first, from the root.
    pub nodes: Vec<Node>,
}

#[derive(Clone, Copy, Debug)]
pub struct Node {
    /// The box around all that the subtree can draw.
    pub min: [f32; 3],
    pub max: [f32; 3],
    /// The proxy's error. Infinite in a node above the merged levels, which has no proxy.
    pub error_m: f32,
    /// The number of levels below this node.
    pub level: u32,
    pub first_child: u32,
    pub child_count: u32,
    /// Parts, or [`NONE`] where there is nothing to draw.
    pub proxy: u32,
    pub originals: u32,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    /// A texture, or a sheet of an atlas.
    Image,
    /// A mesh that originals are instances of.
    Model,
    /// A simplified model, which proxies are merged from.
    Piece,
    /// Placements of models.
    Originals,
    /// Placements of pieces.
    Proxy,
}

/// A unit of loading.
#[derive(Clone, Debug)]
pub struct Part {
    pub role: Role,
    /// What it takes on the GPU: one layer for an image, nothing for a piece, or else pages.
    pub slots: u32,
    /// The placements that it holds.
    pub count: u32,
    /// The clusters that it adds to each of the three draws, when nothing is culled.
    pub clusters: [u32; 3],
    /// The box of a model in its own space, or of the node of some originals or of a proxy.
    pub min: [f32; 3],
    pub max: [f32; 3],
    /// The models and images that it cannot be drawn without.
    pub needs: Vec<u32>,
}

struct_field!(Directory { object_count, exaggeration, texture_side, materials, parts, nodes });
struct_field!(Node { min, max, error_m, level, first_child, child_count, proxy, originals });
struct_field!(Part { role, slots, count, clusters, min, max, needs });

impl Field for Role {
    fn put(&self, bytes: &mut Vec<u8>) {
        (*self as u32).put(bytes);
    }

    fn take(bytes: &mut &[u8]) -> Result<Self, Flaw> {
        let roles = [Self::Image, Self::Model, Self::Piece, Self::Originals, Self::Proxy];
        roles.get(u32::take(bytes)? as usize).copied().ok_or("a part has an unknown role")
    }
}

impl Node {
    pub fn children(&self) -> std::ops::Range<u32> {
        self.first_child..self.first_child + self.child_count
    }

    pub fn has_proxy(&self) -> bool {
        self.error_m.is_finite()
    }
}

impl Directory {
    pub fn part(&self, number: u32) -> Option<&Part> {
        self.parts.get(number as usize)
    }

    pub fn has_role(&self, number: u32, role: Role) -> bool {
        self.part(number).is_some_and(|part| part.role == role)
    }

    /// A part and all that it needs; nothing for [`NONE`].
    pub fn with_needs(&self, number: u32) -> impl Iterator<Item = u32> + Clone {
        let part = self.part(number);
        part.map(|_| number).into_iter().chain(part.into_iter().flat_map(|it| &it.needs).copied())
    }

    /// Everything else relies on what this checks.
    pub fn check(&self) -> Result<(), Flaw> {
        let require = |holds: bool, flaw| holds.then_some(()).ok_or(flaw);
        let side = self.texture_side;
        require(side.is_power_of_two() && side <= MAX_TEXTURE_SIDE, "its texture size is invalid")?;
        let optional = |number, role| number == NONE || self.has_role(number, role);
        let materials_fit = self.materials.iter().all(|it| optional(it.image, Role::Image));
        require(materials_fit, "a material names no image")?;
        let slots: u64 = self.parts.iter().map(|part| u64::from(part.slots)).sum();
        require(slots <= MAX_SLOTS, "its parts are too large")?;
        require(self.parts.iter().all(|part| self.is_sound(part)), "a part is invalid")?;

        let mut next = 1;
        for (number, node) in self.nodes.iter().enumerate() {
            let end = next + node.child_count as usize;
            let in_order = number < next && node.first_child as usize == next;
            require(in_order && node.child_count <= 4, "its nodes are no tree")?;
            let children = self.nodes.get(next..end).ok_or("a node's children are missing")?;
            let descends = |child: &Node| child.level < node.level && child.error_m <= node.error_m;
            require(node.level < MAX_LEVELS && children.iter().all(descends), "a level is wrong")?;
            require(is_box(node.min, node.max) && node.error_m >= 0.0, "a node's box is invalid")?;
            let parts_fit =
                optional(node.proxy, Role::Proxy) && optional(node.originals, Role::Originals);
            require(parts_fit, "a node names a wrong part")?;
            next = end;
        }
        require(!self.nodes.is_empty(), "it has no nodes")
    }

    fn is_sound(&self, part: &Part) -> bool {
        let slots_fit = match part.role {
            Role::Image => part.slots == 1,
            Role::Piece => part.slots == 0,
            Role::Originals => part.slots == part.count.div_ceil(PAGE_INSTANCES),
            Role::Model | Role::Proxy => true,
        };
        let is_shared =
            |&it: &u32| self.has_role(it, Role::Image) || self.has_role(it, Role::Model);
        let needs_fit = part.needs.iter().all(is_shared) && part.needs.is_sorted_by(|a, b| a < b);
        slots_fit && needs_fit && is_box(part.min, part.max)
    }
}

fn is_box(min: [f32; 3], max: [f32; 3]) -> bool {
    let in_range = min.iter().chain(&max).all(|value| value.abs() <= MAX_COORDINATE_M);
    in_range && Vec3::from(min).cmple(max.into()).all()
}
