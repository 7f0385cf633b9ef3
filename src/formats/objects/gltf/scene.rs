//! The node hierarchy, and its division into objects.
//!
//! A subtree is one object if its meshes are few and overlap enough: a house with its door and
//! roof is one, and a street is not.

use std::collections::hash_map::Entry;
use std::collections::{HashMap, HashSet};
use std::ops::Range;

use glam::{DAffine3, DMat3, DMat4, DQuat, DVec3, Vec3};
use gltf_json::{Index, Node};

use super::document::{Contents, Document};
use super::json::{INSTANCING, broken};
use super::mesh::append;
use crate::formats::fault::{Decoded, Fault};
use crate::formats::objects::reader::off_terrain;
use crate::objects::Mesh;
use crate::objects::source::Object;
use crate::terrain::Terrain;

/// A use of a mesh takes the memory of this many vertices.
const ITEMS_PER_USE: usize = 8;
const MAX_DEPTH: usize = 256;
const MAX_UNIT_MESHES: usize = 64;
/// An object is at most this many times as large as its largest mesh.
const MAX_UNIT_SPREAD: f64 = 1.9;

/// One use of a mesh.
struct Use {
    node: Index<Node>,
    mesh: usize,
    to_world: DAffine3,
    bounds: [DVec3; 2],
}

#[derive(Default)]
struct Walk {
    meshes: HashMap<usize, (Mesh, [Vec3; 2])>,
    uses: Vec<Use>,
    /// Runs of `uses`, one for each object.
    units: Vec<Range<usize>>,
    visited: HashSet<usize>,
    has_hidden: bool,
}

fn label(contents: &Contents, index: Index<Node>) -> String {
    let name = contents.root.get(index).and_then(|node| node.name.as_ref());
    name.map_or(format!("node {index}"), |name| format!("node {index} ('{name}')"))
}

impl Document<'_> {
    pub fn add_as_model(mut self) -> Decoded<u32> {
        let (walk, mut whole) = (self.walk()?, Mesh::default());
        self.contents.spend(walk.items(&walk.uses))?;
        walk.uses.iter().for_each(|it| append(&mut whole, &walk.meshes[&it.mesh].0, it.to_world));
        if whole.groups.is_empty() {
            return Err(Fault::new("is an empty scene: it has no triangles"));
        }
        Ok(self.reader.source.add_model(whole))
    }

    pub fn add_objects(mut self, terrain: Option<&Terrain>) -> Decoded<()> {
        let (walk, mut models) = (self.walk()?, HashMap::new());
        for unit in walk.units.iter().map(|unit| &walk.uses[unit.clone()]) {
            let [min, max] = unit[0].bounds;
            let centre = min.midpoint(max);
            if let Some(cause) = terrain.and_then(|it| off_terrain(it, centre.x, centre.z)) {
                return Err(Fault::new(format!(
                    "{}: {cause}",
                    label(&self.contents, unit[0].node)
                )));
            }
            let (transform, from_world) = (unit[0].to_world, unit[0].to_world.inverse());
            let parts = || unit.iter().map(|it| (it.mesh, from_world * it.to_world));
            // Copies of an object differ by rounding alone, so they share a model.
            let grain = 1e-5
                * f64::from(
                    (walk.meshes[&unit[0].mesh].1[1] - walk.meshes[&unit[0].mesh].1[0])
                        .max_element(),
                );
            let rounded = |(mesh, to_first): (usize, DAffine3)| {
                let axes = to_first.matrix3.to_cols_array().map(|it| (it * 1e5).round() as i64);
                (mesh, axes, (to_first.translation / grain).round().as_i64vec3())
            };
            let model = match models.entry(parts().map(rounded).collect::<Vec<_>>()) {
                Entry::Occupied(known) => *known.get(),
                Entry::Vacant(entry) => {
                    self.contents.spend(walk.items(unit))?;
                    let mut whole = Mesh::default();
                    parts().for_each(|(mesh, to_first)| {
                        append(&mut whole, &walk.meshes[&mesh].0, to_first)
                    });
                    *entry.insert(self.reader.source.add_model(whole))
                }
            };
            self.reader.source.objects.push(Object { model, transform });
        }
        Ok(())
    }

    fn walk(&mut self) -> Decoded<Walk> {
        let (contents, mut walk) = (self.contents.clone(), Walk::default());
        let scene = contents.root.scene.map(|index| contents.get(index)).transpose()?;
        let mut scenes = scene.into_iter().chain(&contents.root.scenes);
        for &node in scenes.find(|it| !it.nodes.is_empty()).iter().flat_map(|it| &it.nodes) {
            self.visit(node, DAffine3::IDENTITY, 0, &mut walk)?;
        }
        if walk.has_hidden {
            self.note("meshes with a zero scale are left out.");
        }
        Ok(walk)
    }

    fn visit(
        &mut self,
        index: Index<Node>,
        above: DAffine3,
        depth: usize,
        walk: &mut Walk,
    ) -> Decoded<()> {
        let contents = self.contents.clone();
        let (node, first_use, first_unit) =
            (contents.get(index)?, walk.uses.len(), walk.units.len());
        if !walk.visited.insert(index.value()) || depth > MAX_DEPTH {
            let cause = "has two parents, is its own ancestor, or lies too deep";
            return Err(broken(format_args!("{} {cause}", label(&contents, index))));
        }
        let to_world = above * local_transform(node);
        if let Some(mesh) = node.mesh {
            if let Entry::Vacant(entry) = walk.meshes.entry(mesh.value()) {
                let read = self.mesh(mesh)?;
                let bounds = read.bounds();
                entry.insert((read, bounds));
            }
            for instance in instances(&contents, node)? {
                let added = walk.add(index, mesh.value(), to_world * instance);
                added
                    .map_err(|cause| Fault::new(format!("{} {cause}", label(&contents, index))))?;
            }
        }
        for &child in node.children.iter().flatten() {
            self.visit(child, to_world, depth + 1, walk)?;
        }
        if is_one_object(&walk.uses[first_use..]) {
            walk.units.truncate(first_unit);
            walk.units.push(first_use..walk.uses.len());
        }
        Ok(())
    }
}

/// A mesh that is squashed flat still shows, so it is given a trace of depth. One that is squashed
/// to a line or a point is how an animation hides it.
fn with_depth(mut to_world: DAffine3) -> Option<DAffine3> {
    if !to_world.inverse().is_finite() {
        let DMat3 { x_axis: x, y_axis: y, z_axis: z } = to_world.matrix3;
        let across = DMat3::from_cols(y.cross(z), z.cross(x), x.cross(y));
        let area = across.to_cols_array().into_iter().map(f64::abs).fold(0.0, f64::max);
        to_world.matrix3 += across * (1e-4 / area.sqrt());
    }
    to_world.inverse().is_finite().then_some(to_world)
}

impl Walk {
    /// The vertices and triangles of these uses together.
    fn items(&self, uses: &[Use]) -> usize {
        let items = |mesh: &Mesh| {
            mesh.vertices.len() + mesh.groups.iter().map(|it| it.triangles.len()).sum::<usize>()
        };
        uses.iter().map(|it| items(&self.meshes[&it.mesh].0)).sum()
    }

    fn add(
        &mut self,
        node: Index<Node>,
        mesh: usize,
        to_world: DAffine3,
    ) -> Result<(), &'static str> {
        if !to_world.is_finite() {
            return Err("has a transform that is NaN or infinite, or lies under one; mend it");
        }
        let Some(to_world) = with_depth(to_world) else {
            self.has_hidden = true;
            return Ok(());
        };
        let (read, bounds) = &self.meshes[&mesh];
        if !read.groups.is_empty() {
            let [min, max] = bounds.map(DVec3::from);
            let centre = to_world.transform_point3(min.midpoint(max));
            let half = to_world.matrix3.abs() * (max - min) / 2.0;
            self.units.push(self.uses.len()..self.uses.len() + 1);
            self.uses.push(Use { node, mesh, to_world, bounds: [centre - half, centre + half] });
        }
        Ok(())
    }
}

fn is_one_object(uses: &[Use]) -> bool {
    if !(2..=MAX_UNIT_MESHES).contains(&uses.len()) {
        return false;
    }
    let size = |[min, max]: [DVec3; 2]| (max - min).max_element();
    let boxes = || uses.iter().map(|it| it.bounds);
    let whole = boxes().fold(uses[0].bounds, |[a, b], [c, d]| [a.min(c), b.max(d)]);
    size(whole) <= MAX_UNIT_SPREAD * boxes().map(size).fold(0.0, f64::max)
}

fn local_transform(node: &Node) -> DAffine3 {
    if let Some(columns) = node.matrix {
        return DAffine3::from_mat4(DMat4::from_cols_array(&columns.map(f64::from)));
    }
    let vector = |values: [f32; 3]| Vec3::from(values).as_dvec3();
    trs(
        node.translation.map_or(DVec3::ZERO, vector),
        node.rotation.unwrap_or_default().0.map(f64::from),
        node.scale.map_or(DVec3::ONE, vector),
    )
}

fn trs(translation: DVec3, rotation: [f64; 4], scale: DVec3) -> DAffine3 {
    DAffine3::from_scale_rotation_translation(
        scale,
        DQuat::from_array(rotation).normalize(),
        translation,
    )
}

/// The transforms of a node's copies of its mesh, within the node.
fn instances(contents: &Contents, node: &Node) -> Decoded<Vec<DAffine3>> {
    let Some(extension) = node.extensions.as_ref().and_then(|it| it.others.get(INSTANCING)) else {
        return Ok(vec![DAffine3::IDENTITY]);
    };
    let accessor = |name: &str| {
        extension["attributes"][name]
            .as_u64()
            .map(|it| Index::new(it.try_into().unwrap_or(u32::MAX)))
    };
    let vectors = |name| accessor(name).map_or(Ok(Vec::new()), |index| contents.read::<3>(index));
    let (translations, scales) = (vectors("TRANSLATION")?, vectors("SCALE")?);
    let rotations =
        accessor("ROTATION").map_or(Ok(Vec::new()), |index| contents.read::<4>(index))?;
    let instance = |index: usize| {
        trs(
            translations.get(index).map_or(DVec3::ZERO, |&it| it.into()),
            rotations.get(index).copied().unwrap_or([0.0, 0.0, 0.0, 1.0]),
            scales.get(index).map_or(DVec3::ONE, |&it| it.into()),
        )
    };
    let count = translations.len().max(rotations.len()).max(scales.len());
    contents.spend(ITEMS_PER_USE * count)?;
    Ok((0..count).map(instance).collect())
}
