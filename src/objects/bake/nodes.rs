//! The nodes as the file has them: their boxes, and the lists of their originals and proxies.

use std::collections::{BTreeMap, BTreeSet};

use glam::{DAffine3, DVec3, Vec3};
use rayon::prelude::*;

use super::Baked;
use super::proxy::{Member, PieceKey};
use super::tree::transformed;
use crate::geom::Aabb;
use crate::objects::mesh::Placement;
use crate::objects::pages::{CLUSTER_TRIANGLES, PAGE_INSTANCES};
use crate::objects::{Directory, Material, NONE, Node, Part, Role};
use crate::store::fields::to_bytes;

/// A mesh's part, and the way from its space to the world.
type Placed = (u32, DAffine3);
/// Materials, each with a number of triangles.
pub type Groups = Vec<(u32, u32)>;

/// The parts that the meshes were written to.
#[derive(Default)]
pub struct Meshes {
    pub models: BTreeMap<u32, u32>,
    pub pieces: BTreeMap<PieceKey, u32>,
    /// By the number of a piece's part.
    pub groups: BTreeMap<u32, Groups>,
}

pub struct Lists<'a> {
    pub baked: &'a Baked<'a>,
    pub meshes: &'a Meshes,
    /// With all images and meshes in it.
    pub directory: &'a Directory,
}

pub fn blank(role: Role) -> Part {
    let (slots, count, clusters, min, max, needs) = Default::default();
    Part { role, slots, count, clusters, min, max, needs }
}

/// The pages and the images of one mesh made of these groups.
pub fn merged<'a>(
    role: Role,
    materials: &[Material],
    groups: impl Iterator<Item = &'a (u32, u32)>,
) -> Part {
    let mut totals = BTreeMap::<u32, u64>::new();
    groups.for_each(|&(material, count)| *totals.entry(material).or_default() += u64::from(count));
    let (mut part, mut images) = (blank(role), BTreeSet::new());
    for (material, triangles) in totals {
        let material = &materials[material as usize];
        let clusters = triangles.div_ceil(CLUSTER_TRIANGLES.into()) as u32;
        part.clusters[material.draw()] += clusters;
        part.slots += clusters;
        images.extend(Some(material.image).filter(|&image| image != NONE));
    }
    Part { needs: images.into_iter().collect(), ..part }
}

fn union([min, max]: [Vec3; 2], [low, high]: [Vec3; 2]) -> [Vec3; 2] {
    [min.min(low), max.max(high)]
}

impl Lists<'_> {
    /// Every node, with no parts yet.
    pub fn nodes(&self) -> Vec<Node> {
        let cells = &self.baked.tree.cells;
        let own_box = |index: usize| {
            let placed = self.originals(index).chain(self.members(index));
            placed.map(|it| self.bounds(&it)).fold([Vec3::MAX, Vec3::MIN], union)
        };
        let mut boxes: Vec<_> = (0..cells.len()).into_par_iter().map(own_box).collect();
        for (index, cell) in cells.iter().enumerate().rev() {
            boxes[index] = boxes[cell.children.clone()].iter().copied().fold(boxes[index], union);
        }
        let node = |(index, [min, max]): (usize, [Vec3; 2])| Node {
            min: min.into(),
            max: max.into(),
            error_m: self.baked.proxies[index].error_m,
            level: cells[index].level,
            first_child: cells[index].children.start as u32,
            child_count: cells[index].children.len() as u32,
            proxy: NONE,
            originals: NONE,
        };
        boxes.into_iter().enumerate().map(node).collect()
    }

    /// A node's proxy and its originals, each as a part and its bytes unless it is empty.
    pub fn parts(&self, index: usize, node: &Node) -> [Option<(Part, Vec<u8>)>; 2] {
        let to_node = DAffine3::from_translation(-Vec3::from(node.min).as_dvec3());
        let placement = |(mesh, transform): Placed| Placement {
            mesh,
            columns: (to_node * transform).to_cols_array().map(|value| value as f32),
        };
        let members: Vec<_> = self.members(index).map(placement).collect();
        let originals: Vec<_> = self.originals(index).map(placement).collect();
        let groups = members.iter().flat_map(|it| &self.meshes.groups[&it.mesh]);
        let proxy = merged(Role::Proxy, &self.directory.materials, groups);
        [(proxy, &members), (self.instanced(&originals), &originals)].map(|(part, list)| {
            let part = Part { count: list.len() as u32, min: node.min, max: node.max, ..part };
            (!list.is_empty()).then(|| (part, to_bytes(list)))
        })
    }

    fn originals(&self, index: usize) -> impl Iterator<Item = Placed> {
        let Baked { tree, source, .. } = self.baked;
        let items = tree.items[tree.cells[index].own.clone()].iter();
        items
            .map(|it| (self.meshes.models[&it.model], source.objects[it.object as usize].transform))
    }

    /// Growth is about the middle of a piece's foot, which keeps it on the ground.
    fn members(&self, index: usize) -> impl Iterator<Item = Placed> {
        self.baked.proxies[index].members.iter().filter_map(|&Member { object, piece, growth }| {
            let (piece, growth) = (*self.meshes.pieces.get(&piece)?, f64::from(growth));
            let Part { min, max, .. } = self.directory.parts[piece as usize];
            let foot = Vec3::from(min).midpoint(max.into()).with_y(min[1]).as_dvec3();
            let grown = DAffine3::from_translation(foot * (1.0 - growth))
                * DAffine3::from_scale(DVec3::splat(growth));
            Some((piece, self.baked.source.objects[object as usize].transform * grown))
        })
    }

    /// Rounded outward.
    fn bounds(&self, (mesh, transform): &Placed) -> [Vec3; 2] {
        let Part { min, max, .. } = self.directory.parts[*mesh as usize];
        let Aabb { min, max } = transformed([min.into(), max.into()], transform);
        [min.as_vec3().map(f32::next_down), max.as_vec3().map(f32::next_up)]
    }

    fn instanced(&self, originals: &[Placement]) -> Part {
        let (mut clusters, mut needs) = ([0_u32; 3], BTreeSet::new());
        for original in originals {
            let more = self.directory.parts[original.mesh as usize].clusters;
            clusters = [0, 1, 2].map(|draw| clusters[draw].saturating_add(more[draw]));
            needs.extend(self.directory.with_needs(original.mesh));
        }
        let slots = (originals.len() as u32).div_ceil(PAGE_INSTANCES);
        Part { slots, clusters, needs: needs.into_iter().collect(), ..blank(Role::Originals) }
    }
}
