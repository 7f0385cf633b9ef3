//! Writes a baked tree as the parts and the directory of an `.hlod` file.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::io::{self, Seek, Write};

use glam::Vec2;
use rayon::prelude::*;

use super::atlas::Sheets;
use super::nodes::{Groups, Lists, Meshes, blank, merged};
use super::paint::Facet;
use super::{Baked, Progress};
use crate::objects::directory::{DIRECTORY, HLOD_FILE, PARTS};
use crate::objects::{Directory, Group, Material, Mesh, NONE, Part, Role};
use crate::store::container::{Chunk, ContainerWriter};
use crate::store::fields::to_bytes;

/// The lists of this many nodes are made at a time.
const BATCH: usize = 64;

struct Writer<W> {
    file: ContainerWriter<W>,
    chunks: Vec<Chunk>,
    directory: Directory,
    material_numbers: HashMap<Material, u32>,
}

pub fn write(
    mut baked: Baked<'_>,
    out: impl Write + Seek,
    progress: &Progress<'_>,
) -> io::Result<(Directory, u64)> {
    let (source, texture_side) = (baked.source, baked.texture_side);
    let (object_count, exaggeration) =
        (source.objects.len() as u64, source.exaggeration.unwrap_or(0.0));
    let (materials, parts, nodes, chunks, material_numbers) = Default::default();
    let directory = Directory { object_count, exaggeration, texture_side, materials, parts, nodes };
    let mut writer =
        Writer { file: ContainerWriter::new(out)?, chunks, directory, material_numbers };

    // Textures come first, so that their numbers are those of their parts.
    let sheets = pack(&mut baked);
    for texels in baked.textures.iter().map(|mips| &mips.0[0]).chain(&sheets) {
        writer.part(Part { slots: 1, ..blank(Role::Image) }, texels.as_flattened())?;
    }
    let meshes = writer.meshes(&baked)?;
    writer.nodes(&baked, &meshes, progress)?;

    let Writer { mut file, chunks, directory, .. } = writer;
    directory.check().map_err(io::Error::other)?;
    file.section(DIRECTORY, &to_bytes(&directory))?;
    file.indexes(&[(PARTS, &chunks)])?;
    Ok((directory, file.finish(&HLOD_FILE)?))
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

    fn meshes(&mut self, Baked { source, pieces, .. }: &Baked<'_>) -> io::Result<Meshes> {
        let groups = |mesh: &Mesh| -> Groups {
            mesh.groups.iter().map(|it| (it.material, it.triangles.len() as u32)).collect()
        };
        let boxed = |part: Part, mesh: &Mesh| {
            let [min, max] = mesh.bounds().map(Into::into);
            Part { min, max, ..part }
        };
        let mut meshes = Meshes::default();
        for model in source.objects.iter().map(|object| object.model).collect::<BTreeSet<_>>() {
            let mut mesh = source.models[model as usize].clone();
            for group in &mut mesh.groups {
                group.material = self.material(source.materials[group.material as usize]);
            }
            let part = merged(Role::Model, &self.directory.materials, groups(&mesh).iter());
            meshes.models.insert(model, self.part(boxed(part, &mesh), &to_bytes(&mesh))?);
        }
        for (key, facets) in pieces.iter().filter(|(_, facets)| !facets.is_empty()) {
            let mesh = self.mesh_of(facets);
            let number = self.part(boxed(blank(Role::Piece), &mesh), &to_bytes(&mesh))?;
            meshes.pieces.insert(*key, number);
            meshes.groups.insert(number, groups(&mesh));
        }
        Ok(meshes)
    }

    fn nodes(
        &mut self,
        baked: &Baked<'_>,
        meshes: &Meshes,
        progress: &Progress<'_>,
    ) -> io::Result<()> {
        let mut nodes = Lists { baked, meshes, directory: &self.directory }.nodes();
        for (first, batch) in (0..).step_by(BATCH).zip(nodes.chunks_mut(BATCH)) {
            progress(first, baked.tree.cells.len());
            let lists = Lists { baked, meshes, directory: &self.directory };
            let parts =
                batch.par_iter().enumerate().map(|(at, node)| lists.parts(first + at, node));
            for (parts, node) in parts.collect::<Vec<_>>().into_iter().zip(batch) {
                let [proxy, originals] =
                    parts.map(|it| it.map_or(Ok(NONE), |(part, bytes)| self.part(part, &bytes)));
                (node.proxy, node.originals) = (proxy?, originals?);
            }
        }
        self.directory.nodes = nodes;
        Ok(())
    }
}
