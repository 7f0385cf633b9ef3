//! Writes a baked tree as the parts and the directory of an `.hlod` file.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::io::{self, Seek, Write};

use glam::{DAffine3, DVec3, Vec2, Vec3};

use super::Baked;
use super::atlas::Sheets;
use super::paint::Facet;
use super::proxy::PieceKey;
use super::tree::transformed;
use crate::geom::Aabb;
use crate::hlod::directory::{DIRECTORY, HLOD_FILE, PARTS};
use crate::hlod::mesh::Placement;
use crate::hlod::pages::{CLUSTER_TRIANGLES, PAGE_INSTANCES};
use crate::hlod::{Directory, Group, Material, Mesh, NONE, Node, Part, Role};
use crate::terrain::format::container::{Chunk, ContainerWriter};
use crate::terrain::format::fields::to_bytes;

/// A mesh's part, and the way from its space to the world.
type Placed = (u32, DAffine3);

struct Writer<W> {
    file: ContainerWriter<W>,
    chunks: Vec<Chunk>,
    directory: Directory,
    material_numbers: HashMap<Material, u32>,
    /// For each part that is a mesh, its materials and their triangles.
    groups: HashMap<u32, Vec<(u32, u32)>>,
}

pub fn write(mut baked: Baked<'_>, out: impl Write + Seek) -> io::Result<u64> {
    let (source, texture_side) = (baked.source, baked.texture_side);
    let (object_count, exaggeration) =
        (source.objects.len() as u64, source.exaggeration.unwrap_or(0.0));
    let (materials, parts, nodes, chunks, material_numbers, groups) = Default::default();
    let directory = Directory { object_count, exaggeration, texture_side, materials, parts, nodes };
    let mut writer =
        Writer { file: ContainerWriter::new(out)?, chunks, directory, material_numbers, groups };

    // Textures come first, so that their numbers are those of their parts.
    let sheets = pack(&mut baked);
    for texels in baked.textures.iter().map(|mips| &mips.0[0]).chain(&sheets) {
        writer.part(Part { slots: 1, ..blank(Role::Image) }, texels.as_flattened())?;
    }
    let mut models = vec![NONE; source.models.len()];
    for model in source.objects.iter().map(|object| object.model as usize) {
        if models[model] == NONE {
            let mut mesh = source.models[model].clone();
            for group in &mut mesh.groups {
                group.material = writer.material(source.materials[group.material as usize]);
            }
            models[model] = writer.mesh(Role::Model, &mesh)?;
        }
    }
    let mut pieces = BTreeMap::new();
    for (key, facets) in baked.pieces.iter().filter(|(_, facets)| !facets.is_empty()) {
        let mesh = writer.mesh_of(facets);
        pieces.insert(*key, writer.mesh(Role::Piece, &mesh)?);
    }
    writer.nodes(&baked, &models, &pieces)?;

    let Writer { mut file, chunks, directory, .. } = writer;
    directory.check().map_err(io::Error::other)?;
    file.section(DIRECTORY, &to_bytes(&directory))?;
    file.indexes(&[(PARTS, &chunks)])?;
    file.finish(&HLOD_FILE)
}

/// Puts every cell on a sheet. Pieces of one fineness are drawn together, so they share sheets.
fn pack(baked: &mut Baked<'_>) -> Vec<Vec<[u8; 4]>> {
    let (mut sheets, side) = (Sheets::new(baked.texture_side), baked.texture_side as f32);
    let mut first_use = vec![usize::MAX; baked.source.models.len()];
    for (place, item) in baked.tree.items.iter().enumerate().rev() {
        first_use[item.model as usize] = place;
    }
    baked.pieces.sort_by_key(|(key, _)| (key.fineness, first_use[key.model as usize]));
    for facet in baked.pieces.iter_mut().flat_map(|(_, facets)| facets) {
        let Some(cell) = facet.cell.take() else { continue };
        let (sheet, corner) = sheets.place(&cell);
        facet.material.image = baked.textures.len() as u32 + sheet;
        for vertex in &mut facet.corners {
            vertex.uv = ((Vec2::from(vertex.uv) + corner) / side).into();
        }
    }
    sheets.sheets
}

fn blank(role: Role) -> Part {
    let (slots, count, clusters, min, max, needs) = Default::default();
    Part { role, slots, count, clusters, min, max, needs }
}

impl<W: Write + Seek> Writer<W> {
    fn part(&mut self, part: Part, bytes: &[u8]) -> io::Result<u32> {
        self.chunks.push(self.file.chunk(bytes)?);
        self.directory.parts.push(part);
        Ok(self.chunks.len() as u32 - 1)
    }

    fn material(&mut self, material: Material) -> u32 {
        *self.material_numbers.entry(material).or_insert_with(|| {
            self.directory.materials.push(material);
            self.directory.materials.len() as u32 - 1
        })
    }

    fn mesh_of(&mut self, facets: &[Facet]) -> Mesh {
        let mut groups = BTreeMap::<u32, Vec<[u32; 3]>>::new();
        for (first, facet) in (0..).step_by(3).zip(facets) {
            let triangles = groups.entry(self.material(facet.material)).or_default();
            triangles.push([first, first + 1, first + 2]);
        }
        let group = |(material, triangles)| Group { material, triangles };
        let vertices = facets.iter().flat_map(|facet| facet.corners).collect();
        Mesh { vertices, groups: groups.into_iter().map(group).collect() }
    }

    fn mesh(&mut self, role: Role, mesh: &Mesh) -> io::Result<u32> {
        let groups: Vec<_> =
            mesh.groups.iter().map(|it| (it.material, it.triangles.len() as u32)).collect();
        let [min, max] = mesh.bounds().map(Into::into);
        let part = if role == Role::Model { self.merged(role, groups.iter()) } else { blank(role) };
        let number = self.part(Part { min, max, ..part }, &to_bytes(mesh))?;
        self.groups.insert(number, groups);
        Ok(number)
    }

    /// The pages and the images of one mesh made of these groups.
    fn merged<'a>(&self, role: Role, groups: impl Iterator<Item = &'a (u32, u32)>) -> Part {
        let mut totals = BTreeMap::<u32, u64>::new();
        groups.for_each(|&(material, count)| {
            *totals.entry(material).or_default() += u64::from(count)
        });
        let (mut part, mut images) = (blank(role), BTreeSet::new());
        for (material, triangles) in totals {
            let material = &self.directory.materials[material as usize];
            let clusters = triangles.div_ceil(CLUSTER_TRIANGLES.into()) as u32;
            part.clusters[material.draw()] += clusters;
            part.slots += clusters;
            images.extend(Some(material.image).filter(|&image| image != NONE));
        }
        Part { needs: images.into_iter().collect(), ..part }
    }

    fn instanced(&self, originals: &[Placed]) -> Part {
        let (mut clusters, mut needs) = ([0_u32; 3], BTreeSet::new());
        for &(model, _) in originals {
            let more = self.directory.parts[model as usize].clusters;
            clusters = [0, 1, 2].map(|draw| clusters[draw].saturating_add(more[draw]));
            needs.extend(self.directory.with_needs(model));
        }
        let slots = (originals.len() as u32).div_ceil(PAGE_INSTANCES);
        Part { slots, clusters, needs: needs.into_iter().collect(), ..blank(Role::Originals) }
    }

    /// Children come first, since a node's box holds theirs.
    fn nodes(
        &mut self,
        baked: &Baked<'_>,
        models: &[u32],
        pieces: &BTreeMap<PieceKey, u32>,
    ) -> io::Result<()> {
        let (cells, objects) = (&baked.tree.cells, &baked.source.objects);
        let mut nodes: Vec<Node> = Vec::with_capacity(cells.len());
        for (cell, (members, error_m)) in cells.iter().zip(&baked.proxies).rev() {
            let originals: Vec<Placed> = (baked.tree.items[cell.own.clone()].iter())
                .map(|it| (models[it.model as usize], objects[it.object as usize].transform))
                .collect();
            let merged: Vec<Placed> = (members.iter())
                .filter_map(|it| {
                    let piece = *pieces.get(&it.piece)?;
                    Some((
                        piece,
                        objects[it.object as usize].transform * self.grown(piece, it.growth),
                    ))
                })
                .collect();
            let children = cell.children.clone().map(|child| &nodes[cells.len() - 1 - child]);
            let [min, max] = self.bounds(originals.iter().chain(&merged), children);
            let groups = merged.iter().flat_map(|(piece, _)| &self.groups[piece]);
            let (proxy, instanced) = (self.merged(Role::Proxy, groups), self.instanced(&originals));
            nodes.push(Node {
                min,
                max,
                error_m: *error_m,
                level: cell.level,
                first_child: cell.children.start as u32,
                child_count: cell.children.len() as u32,
                proxy: self.placements(Part { min, max, ..proxy }, &merged)?,
                originals: self.placements(Part { min, max, ..instanced }, &originals)?,
            });
        }
        self.directory.nodes.extend(nodes.into_iter().rev());
        Ok(())
    }

    /// Growth about the middle of a piece's foot, which keeps it on the ground.
    fn grown(&self, piece: u32, growth: f32) -> DAffine3 {
        let Part { min, max, .. } = self.directory.parts[piece as usize];
        let foot = Vec3::from(min).midpoint(max.into()).with_y(min[1]).as_dvec3();
        let growth = f64::from(growth);
        DAffine3::from_translation(foot * (1.0 - growth))
            * DAffine3::from_scale(DVec3::splat(growth))
    }

    /// Rounded outward.
    fn bounds<'a>(
        &self,
        placed: impl Iterator<Item = &'a Placed>,
        children: impl Iterator<Item = &'a Node>,
    ) -> [[f32; 3]; 2] {
        let boxes = placed.map(|(mesh, transform)| {
            let Part { min, max, .. } = self.directory.parts[*mesh as usize];
            let Aabb { min, max } = transformed([min.into(), max.into()], transform);
            [min.as_vec3().map(f32::next_down), max.as_vec3().map(f32::next_up)]
        });
        let boxes = boxes.chain(children.map(|child| [child.min.into(), child.max.into()]));
        let union = |[min, max]: [Vec3; 2], [low, high]: [Vec3; 2]| [min.min(low), max.max(high)];
        boxes.fold([Vec3::MAX, Vec3::MIN], union).map(Into::into)
    }

    fn placements(&mut self, part: Part, placed: &[Placed]) -> io::Result<u32> {
        if placed.is_empty() {
            return Ok(NONE);
        }
        let to_node = DAffine3::from_translation(-Vec3::from(part.min).as_dvec3());
        let placement = |&(mesh, transform): &Placed| Placement {
            mesh,
            columns: (to_node * transform).to_cols_array().map(|value| value as f32),
        };
        let placements: Vec<_> = placed.iter().map(placement).collect();
        self.part(Part { count: placed.len() as u32, ..part }, &to_bytes(&placements))
    }
}
