//! Meshes, materials and placements, as the baker makes them and the file stores them.

use glam::{Affine3A, Vec3};

use crate::store::Flaw;
use crate::store::fields::{Field, struct_field};

/// Stands for no part and no image.
pub const NONE: u32 = u32::MAX;

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Vertex {
    pub position: [f32; 3],
    pub normal: [f32; 3],
    pub uv: [f32; 2],
    /// sRGB with linear alpha. It multiplies the texture, and holds the material's own colour.
    pub color: [u8; 4],
}

/// The triangles of one material, counter-clockwise from the front.
#[derive(Clone, Debug, Default)]
pub struct Group {
    pub material: u32,
    pub triangles: Vec<[u32; 3]>,
}

#[derive(Clone, Debug, Default)]
pub struct Mesh {
    pub vertices: Vec<Vertex>,
    pub groups: Vec<Group>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Wrap {
    #[default]
    Repeat,
    Clamp,
    Mirror,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Material {
    /// A texture while baking, a part in the file, or [`NONE`].
    pub image: u32,
    pub wrap: [Wrap; 2],
    /// Pixels with less alpha than this, out of 255, are cut out.
    pub cutoff: u8,
    pub two_sided: bool,
    /// Whether the image is a sheet of an atlas, whose cells stay apart in two mips only.
    pub atlas: bool,
}

/// A mesh, and the way from its space to that of its node's lowest corner.
#[derive(Clone, Copy, Debug)]
pub struct Placement {
    pub mesh: u32,
    /// Four columns: the three axes, then the origin.
    pub columns: [f32; 12],
}

struct_field!(Vertex { position, normal, uv, color });
struct_field!(Group { material, triangles });
struct_field!(Mesh { vertices, groups });
struct_field!(Placement { mesh, columns });

impl Default for Material {
    fn default() -> Self {
        Self { image: NONE, wrap: [Wrap::Repeat; 2], cutoff: 0, two_sided: false, atlas: false }
    }
}

impl Material {
    /// Everything but the image, as shaders/include/object_style.glsl reads it.
    pub fn style(&self) -> u32 {
        let [wrap_u, wrap_v] = self.wrap.map(|wrap| wrap as u32);
        u32::from(self.cutoff)
            | u32::from(self.two_sided) << 8
            | u32::from(self.atlas) << 9
            | wrap_u << 10
            | wrap_v << 12
    }

    /// Which draw takes this material: solid, two-sided or cut out.
    pub fn draw(&self) -> usize {
        if self.cutoff > 0 { 2 } else { self.two_sided.into() }
    }
}

impl Field for Material {
    fn put(&self, bytes: &mut Vec<u8>) {
        [self.image, self.style()].put(bytes);
    }

    fn take(bytes: &mut &[u8]) -> Result<Self, Flaw> {
        let [image, style] = <[u32; 2]>::take(bytes)?;
        let wrap = |shift: u32| match style >> shift & 3 {
            1 => Wrap::Clamp,
            2 => Wrap::Mirror,
            _ => Wrap::Repeat,
        };
        let (two_sided, atlas) = (style & 1 << 8 != 0, style & 1 << 9 != 0);
        Ok(Self { image, wrap: [10, 12].map(wrap), cutoff: style as u8, two_sided, atlas })
    }
}

impl Mesh {
    /// Each triangle's material and corners.
    pub fn triangles(&self) -> impl Iterator<Item = (u32, [&Vertex; 3])> {
        self.groups.iter().flat_map(move |group| {
            let corners = move |triangle: &[u32; 3]| triangle.map(|i| &self.vertices[i as usize]);
            group.triangles.iter().map(move |triangle| (group.material, corners(triangle)))
        })
    }

    /// The lowest and the highest corner of the box around the vertices.
    pub fn bounds(&self) -> [Vec3; 2] {
        let points = self.vertices.iter().map(|vertex| Vec3::from(vertex.position));
        points.fold([Vec3::INFINITY, Vec3::NEG_INFINITY], |[min, max], point| {
            [min.min(point), max.max(point)]
        })
    }
}

impl Placement {
    pub fn transform(&self) -> Affine3A {
        Affine3A::from_cols_array(&self.columns)
    }
}
