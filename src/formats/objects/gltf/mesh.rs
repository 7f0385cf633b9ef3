//! Meshes: triangles with normals, colours and texture coordinates.

use std::collections::HashMap;

use glam::{DAffine3, DVec2, DVec3, DVec4, Vec3};
use gltf_json::Index;
use gltf_json::mesh::{Mode, Primitive, Semantic};
use gltf_json::validation::Checked;

use super::document::Document;
use super::json::broken;
use crate::formats::fault::Decoded;
use crate::objects::source::srgb;
use crate::objects::{Group, Mesh, Vertex};

impl Document<'_> {
    /// The result is empty if the mesh has no triangle with an area.
    pub(super) fn mesh(&mut self, index: Index<gltf_json::Mesh>) -> Decoded<Mesh> {
        let (contents, mut mesh) = (self.contents.clone(), Mesh::default());
        for primitive in &contents.get(index)?.primitives {
            self.add_primitive(primitive, &mut mesh)?;
        }
        Ok(mesh)
    }

    fn add_primitive(&mut self, primitive: &Primitive, mesh: &mut Mesh) -> Decoded<()> {
        let Some(positions) = self.attribute::<3>(primitive, Semantic::Positions, None)? else {
            return Ok(());
        };
        let (count, look) = (Some(positions.len()), self.look(primitive.material)?);
        let normals = self.attribute::<3>(primitive, Semantic::Normals, count)?;
        let colors = self.attribute::<4>(primitive, Semantic::Colors(0), count)?;
        let (set, to_image) = look.mapping.unzip();
        let uvs = set.map(|set| self.attribute::<2>(primitive, Semantic::TexCoords(set), count));
        let uvs = uvs.transpose()?.flatten();
        let vertex = |index: usize, facing: Vec3| {
            let normal = normals.as_ref().map_or(facing, |all| DVec3::from(all[index]).as_vec3());
            let uv = uvs.as_ref().map_or(DVec2::ZERO, |all| all[index].into()).as_vec2();
            let color = colors.as_ref().map_or(DVec4::ONE, |all| all[index].into()).as_vec4();
            Vertex {
                position: DVec3::from(positions[index]).as_vec3().into(),
                normal: normal.normalize_or(facing).into(),
                uv: to_image.unwrap_or_default().transform_point2(uv).into(),
                color: srgb(color * look.color),
            }
        };

        let (mut group, mut known) =
            (Group { material: look.material, ..Group::default() }, HashMap::new());
        let triangles = self.triangles(primitive, positions.len())?;
        let corners = 3 * triangles.len();
        self.contents.spend(
            triangles.len()
                + if normals.is_some() { corners.min(positions.len()) } else { corners },
        )?;
        for triangle in triangles {
            let [a, b, c] = triangle.map(|index| DVec3::from(positions[index]));
            let Some(facing) = (b - a).cross(c - a).try_normalize() else { continue };
            // Without normals a mesh is flat-shaded, so its triangles share no vertex.
            let owner = normals.is_none().then_some(group.triangles.len());
            group.triangles.push(triangle.map(|index| {
                *known.entry((index, owner)).or_insert_with(|| {
                    mesh.vertices.push(vertex(index, facing.as_vec3()));
                    mesh.vertices.len() as u32 - 1
                })
            }));
        }
        mesh.groups.extend((!group.triangles.is_empty()).then_some(group));
        Ok(())
    }

    fn attribute<const N: usize>(
        &self,
        primitive: &Primitive,
        semantic: Semantic,
        count: Option<usize>,
    ) -> Decoded<Option<Vec<[f64; N]>>> {
        let accessor = primitive.attributes.get(&Checked::Valid(semantic));
        let values = accessor.map(|&index| self.contents.read(index)).transpose()?;
        if values.as_ref().zip(count).is_some_and(|(values, count)| values.len() != count) {
            return Err(broken("the attributes of a mesh differ in length"));
        }
        Ok(values)
    }

    fn triangles(&mut self, primitive: &Primitive, vertices: usize) -> Decoded<Vec<[usize; 3]>> {
        let indices: Vec<usize> = match primitive.indices {
            Some(accessor) => {
                self.contents.read(accessor)?.iter().map(|&[it]| it as usize).collect()
            }
            None => (0..vertices).collect(),
        };
        if let Some(index) = indices.iter().find(|&&index| index >= vertices) {
            return Err(broken(format_args!("a mesh of {vertices} vertices uses vertex {index}")));
        }
        let pick = |places: [usize; 3]| places.map(|place| indices[place]);
        let starts = 0..indices.len().saturating_sub(2);
        Ok(match primitive.mode {
            Checked::Valid(Mode::Triangles) => indices.as_chunks().0.to_vec(),
            Checked::Valid(Mode::TriangleStrip) => {
                starts.map(|i| pick([i, i + 1 + i % 2, i + 2 - i % 2])).collect()
            }
            Checked::Valid(Mode::TriangleFan) => starts.map(|i| pick([i + 1, i + 2, 0])).collect(),
            _ => {
                self.note("points and lines are left out.");
                Vec::new()
            }
        })
    }
}

/// Adds `part` to `whole`. A mirrored part keeps its fronts outward.
pub fn append(whole: &mut Mesh, part: &Mesh, transform: DAffine3) {
    let (first, mirrors) = (whole.vertices.len() as u32, transform.matrix3.determinant() < 0.0);
    let normals = transform.matrix3.inverse().transpose();
    whole.vertices.extend(part.vertices.iter().map(|vertex| Vertex {
        position: transform.transform_point3(Vec3::from(vertex.position).into()).as_vec3().into(),
        normal:
            (normals * Vec3::from(vertex.normal).as_dvec3()).normalize_or_zero().as_vec3().into(),
        ..*vertex
    }));
    let moved =
        |&[a, b, c]: &[u32; 3]| if mirrors { [a, c, b] } else { [a, b, c] }.map(|it| first + it);
    whole.groups.extend(part.groups.iter().map(|group| Group {
        material: group.material,
        triangles: group.triangles.iter().map(moved).collect(),
    }));
}
