//! Parts as the GPU holds them. See shaders/include/object_pages.glsl.
//!
//! All pages have one size, so their memory never fragments. A page holds either a cluster, which
//! is a header, up to 64 triangles of one material and their indices, or up to 48 instances.

use std::collections::BTreeMap;

use glam::{Affine3A, UVec3, UVec4, Vec2, Vec3, Vec3A};

pub use super::directory::PAGE_INSTANCES;
use super::mesh::Placement;
use super::{Material, Mesh, NONE, Objects, Part, Role, Vertex};
use crate::Result;
use crate::terrain::Picture;
use crate::terrain::color::Encoding;

pub const CLUSTER_TRIANGLES: u32 = 64;
pub const CLUSTER_CORNERS: usize = 3 * CLUSTER_TRIANGLES as usize;
pub const PAGE_TEXELS: usize = FIRST_INDEX_TEXEL + CLUSTER_CORNERS / 16;
pub const PAGE_BYTES: u64 = size_of::<Page>() as u64;
const HEADER_TEXELS: usize = 3;
const FIRST_INDEX_TEXEL: usize = HEADER_TEXELS + CLUSTER_CORNERS;
/// Positions and texture coordinates have 16 bits.
const STEPS: f32 = 65_535.0;

pub type Page = [[u32; 4]; PAGE_TEXELS];

pub enum Payload {
    Pages(Vec<Page>),
    /// From the largest.
    Mips(Vec<Picture>),
}

/// Reads a part, and merges it if it is a proxy. `settle` may move its objects up or down.
pub fn load(
    objects: &Objects,
    number: u32,
    mut settle: impl FnMut(&Part, &mut [Placement]) -> Result<()>,
) -> Result<Payload> {
    let directory = objects.directory();
    let part = &directory.parts[number as usize];
    let mut placements = || {
        let mut placements = objects.placements(number)?;
        settle(part, &mut placements).map(|()| placements)
    };
    let mut clusters = Clusters { objects, part, open: BTreeMap::new(), pages: Vec::new() };
    match part.role {
        Role::Image => {
            let (bytes, side) = (objects.bytes(number)?, directory.texture_side as usize);
            if bytes.len() != 4 * side * side {
                return Err(objects.damaged(number, "the image has the wrong size"));
            }
            let picture = Picture { size: [side as u32; 2], pixels: bytes.as_chunks().0.to_vec() };
            return Ok(Payload::Mips(picture.mips(Encoding::Srgb).collect()));
        }
        Role::Originals => clusters.pages = instances(objects, &placements()?),
        Role::Model | Role::Piece => {
            clusters.add(&objects.mesh(number)?, Affine3A::from_translation(-Vec3::from(part.min)));
        }
        Role::Proxy => {
            clusters.pages.reserve(part.slots.min(1 << 12) as usize);
            for placement in placements()? {
                if clusters.pages.len() <= part.slots as usize {
                    clusters.add(&*objects.piece(placement.mesh)?, placement.transform());
                }
            }
        }
    }
    let pages = clusters.finish();
    if pages.len() != part.slots as usize {
        return Err(objects.damaged(number, "its size is not the one listed"));
    }
    Ok(Payload::Pages(pages))
}

/// The length of one step of a position within a part's box.
fn step(part: &Part) -> f32 {
    (Vec3::from(part.max) - Vec3::from(part.min)).max_element() / STEPS
}

fn quantise(offset: Vec3, step: f32) -> UVec3 {
    (offset / step + 0.5).min(Vec3::splat(STEPS)).as_uvec3()
}

/// An instance is three rows of a matrix from its model's steps, and where that model lies.
fn instances(objects: &Objects, placements: &[Placement]) -> Vec<Page> {
    let fill = |placements: &[Placement]| {
        let mut page = [[0; 4]; PAGE_TEXELS];
        for (texels, placement) in page.as_chunks_mut::<4>().0.iter_mut().zip(placements) {
            let model = &objects.directory().parts[placement.mesh as usize];
            let (corner, step) = (Vec3::from(model.min), step(model));
            let from_steps =
                Affine3A::from_translation(corner) * Affine3A::from_scale(Vec3::splat(step));
            let columns = (placement.transform() * from_steps).to_cols_array_2d();
            let [x, y, z] = [0, 1, 2].map(|row| columns.map(|column| column[row].to_bits()));
            let extent = quantise(Vec3::from(model.max) - corner, step);
            let first = objects.first_slot(placement.mesh);
            *texels = [x, y, z, [first, model.slots, extent.x | extent.y << 16, extent.z]];
        }
        page
    };
    placements.chunks(PAGE_INSTANCES as usize).map(fill).collect()
}

#[derive(Clone, Copy)]
struct Corner {
    steps: UVec3,
    /// The height in steps, which leaves the part's box if the ground has been edited.
    level: i32,
    normal: u32,
    uv: Vec2,
    color: u32,
}

/// Sorts triangles by material into full pages.
struct Clusters<'a> {
    objects: &'a Objects,
    part: &'a Part,
    open: BTreeMap<u32, Vec<Corner>>,
    pages: Vec<Page>,
}

impl Clusters<'_> {
    /// `transform` leads to the space of the part's lowest corner.
    fn add(&mut self, mesh: &Mesh, transform: Affine3A) {
        let (step, mirrors) = (step(self.part), transform.matrix3.determinant() < 0.0);
        let normals = transform.matrix3.inverse().transpose();
        let corner = |vertex: &Vertex| {
            let offset = transform.transform_point3(vertex.position.into());
            Corner {
                steps: quantise(offset, step),
                level: (offset.y / step + 0.5) as i32,
                normal: octahedral(normals * Vec3A::from(vertex.normal)),
                uv: vertex.uv.into(),
                color: u32::from_le_bytes(vertex.color),
            }
        };
        for group in &mesh.groups {
            let open = self.open.entry(group.material).or_default();
            for &[a, b, c] in &group.triangles {
                let order = if mirrors { [a, c, b] } else { [a, b, c] };
                open.extend(order.map(|index| corner(&mesh.vertices[index as usize])));
                if open.len() == CLUSTER_CORNERS {
                    self.pages.push(cluster(self.objects, self.part.role, group.material, open));
                    open.clear();
                }
            }
        }
    }

    fn finish(mut self) -> Vec<Page> {
        let rest = self.open.iter_mut().filter(|(_, corners)| !corners.is_empty());
        self.pages.extend(
            rest.map(|(&material, corners)| {
                cluster(self.objects, self.part.role, material, corners)
            }),
        );
        self.pages
    }
}

/// Moves corners that have left their part's box back into it. Returns by how many steps the
/// cluster must be lifted for that.
fn bring_into_box(corners: &mut [Corner]) -> i32 {
    let most = STEPS as i32;
    if corners.iter().all(|it| (0..=most + 1).contains(&it.level)) {
        return 0;
    }
    let lift = corners.iter().map(|it| it.level).min().unwrap_or(0);
    corners.iter_mut().for_each(|it| it.steps.y = it.level.saturating_sub(lift).min(most) as u32);
    lift
}

/// The triangles that a page has no use for stay zero, and so have no area.
fn cluster(objects: &Objects, role: Role, material: u32, corners: &mut [Corner]) -> Page {
    let lift = if role == Role::Proxy { bring_into_box(corners) } else { 0 };
    let material: &Material = &objects.directory().materials[material as usize];
    let (mut low, mut high) = (UVec3::MAX, UVec3::ZERO);
    let (mut uv_low, mut uv_high) = (Vec2::INFINITY, Vec2::NEG_INFINITY);
    for corner in &*corners {
        (low, high) = (low.min(corner.steps), high.max(corner.steps));
        (uv_low, uv_high) = (uv_low.min(corner.uv), uv_high.max(corner.uv));
    }
    let uv_step = (uv_high - uv_low) / STEPS;
    let image = if material.image == NONE { NONE } else { objects.first_slot(material.image) };
    let mut page = [[0; 4]; PAGE_TEXELS];
    page[0] = [uv_low.x, uv_low.y, uv_step.x, uv_step.y].map(f32::to_bits);
    page[2] = [image, material.style(), material.draw() as u32, lift as u32];
    for (texel, Corner { steps, normal, uv, color, .. }) in
        page[HEADER_TEXELS..].iter_mut().zip(&*corners)
    {
        let uv = ((uv - uv_low) / uv_step.max(Vec2::splat(1e-30)) + 0.5).as_u16vec2().as_uvec2();
        *texel = [steps.x | steps.y << 16, steps.z | normal << 16, uv.x | uv.y << 16, *color];
    }
    // Each triangle of a proxy has its own normals and colours, which only a shadow can do without.
    let by_position = role == Role::Proxy && material.cutoff == 0;
    let (texels, indices) = page[HEADER_TEXELS..].split_at_mut(CLUSTER_CORNERS);
    let shadow_vertices = write_indices(texels, by_position, indices);
    let picture_vertices = if by_position { CLUSTER_CORNERS as u32 } else { shadow_vertices };
    page[1] = (low | high << 16_u32).extend(picture_vertices | shadow_vertices << 16).into();
    page
}

/// Gives each corner the number of the first that equals it, and returns how many differ. A word
/// holds one corner of four triangles, and three texels the three corners of sixteen.
fn write_indices(corners: &[[u32; 4]], by_position: bool, indices: &mut [[u32; 4]]) -> u32 {
    const EMPTY: u8 = u8::MAX;
    let mask = if by_position { UVec4::new(u32::MAX, 0xffff, 0, 0) } else { UVec4::MAX };
    let key = |corner: u8| UVec4::from(corners[usize::from(corner)]) & mask;
    // Proxies are merged as they stream, and a `HashMap` would take longer than the rest of that.
    let mut table = [EMPTY; 512];
    let mut distinct = 0;
    for corner in 0..CLUSTER_CORNERS as u8 {
        let mix = |hash: u32, word: u32| (hash.rotate_left(5) ^ word).wrapping_mul(0x9e37_79b9);
        let mut slot = key(corner).to_array().into_iter().fold(0, mix) as usize >> 23;
        while table[slot] != EMPTY && key(table[slot]) != key(corner) {
            slot = (slot + 1) % table.len();
        }
        if table[slot] == EMPTY {
            table[slot] = corner;
            distinct += 1;
        }
        let triangle = usize::from(corner / 3);
        let texel = &mut indices[triangle / 16 * 3 + usize::from(corner % 3)];
        texel[triangle / 4 % 4] |= u32::from(table[slot]) << (8 * (triangle % 4));
    }
    distinct
}

/// A direction in two signed bytes: its x and z on the unit octahedron, with the lower half
/// folded outward.
fn octahedral(normal: Vec3A) -> u32 {
    let on_surface = normal / normal.abs().element_sum();
    let plan = Vec2::new(on_surface.x, on_surface.z);
    let folded = (1.0 - Vec2::new(plan.y, plan.x).abs()).copysign(plan);
    let scaled = 127.0 * if on_surface.y < 0.0 { folded } else { plan };
    let bytes = (scaled + Vec2::splat(0.5).copysign(scaled)).as_i8vec2();
    u32::from(bytes.x as u8) | u32::from(bytes.y as u8) << 8
}
