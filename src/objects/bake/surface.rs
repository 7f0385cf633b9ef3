//! A model as rays see it: its outline, and its colour and normal at any point.

use std::ops::{Add, Mul};

use glam::{Vec2, Vec3A, Vec4};

use super::ray_caster::{Hit, Ray, RayCaster, Triangle};
use crate::objects::source::Source;
use crate::objects::{Material, Vertex, Wrap};
use crate::terrain::color::linear;

/// An outline is measured with this many rays a side.
const OUTLINE_RAYS: usize = 24;

/// A square texture's mips, from the largest.
pub struct Mipped(pub Vec<Vec<[u8; 4]>>);

pub struct Surface<'a> {
    pub triangles: Vec<(Material, [&'a Vertex; 3])>,
    pub min: Vec3A,
    pub max: Vec3A,
    /// The longest side of its box.
    pub size: f32,
    pub has_cutouts: bool,
    /// Whether two-sided triangles are seen from behind. A closed solid has no use for them, and
    /// they would flicker where a thin part of it collapses to two faces back to back.
    pub is_two_sided: bool,
    /// With cut-outs taken as solid.
    pub solid_outline: Outline,
    caster: RayCaster,
    textures: &'a [Mipped],
}

/// What a shape covers, seen along each axis.
#[derive(Clone, Copy, Default)]
pub struct Outline {
    pub areas: Vec3A,
    pub centre: Vec3A,
    /// The part of all three areas that is seen from behind.
    back_area: f32,
}

pub fn positions(corners: [&Vertex; 3]) -> Triangle {
    corners.map(|corner| corner.position.into())
}

pub fn weighted<T: Mul<f32, Output = T> + Add<Output = T>>(values: [T; 3], by: [f32; 3]) -> T {
    let [a, b, c] = values;
    a * by[0] + b * by[1] + c * by[2]
}

impl<'a> Surface<'a> {
    pub fn new(source: &'a Source, textures: &'a [Mipped], model: u32) -> Self {
        let mesh = &source.models[model as usize];
        let resolve = |(material, corners)| (source.materials[material as usize], corners);
        let triangles: Vec<_> = mesh.triangles().map(resolve).collect();
        let [min, max] = mesh.bounds().map(Vec3A::from);
        let mut surface = Self {
            min,
            max,
            size: (max - min).max_element(),
            has_cutouts: triangles.iter().any(|(material, _)| material.cutoff > 0),
            is_two_sided: triangles.iter().any(|(material, _)| material.two_sided),
            solid_outline: Outline::default(),
            caster: RayCaster::new(triangles.iter().map(|&(_, corners)| positions(corners))),
            triangles,
            textures,
        };
        surface.solid_outline = surface.outline_of(&surface.caster);
        let Outline { areas, back_area, .. } = surface.solid_outline;
        surface.is_two_sided &= back_area > 0.01 * areas.element_sum();
        surface
    }

    /// What a ray sees. A front is preferred, since a ray can start inside the model.
    pub fn cast(&self, ray: Ray) -> Option<Hit> {
        let shows = |hit: &Hit| {
            let cutoff = self.triangles[hit.triangle].0.cutoff;
            cutoff == 0 || 255.0 * self.color(hit, 0.0).w >= f32::from(cutoff)
        };
        let front = self.caster.cast(ray, |hit| !hit.from_behind && shows(hit));
        front.or_else(|| self.caster.cast(ray, shows))
    }

    pub fn outline(&self) -> Outline {
        if self.has_cutouts { self.measure(|ray| self.cast(ray)) } else { self.solid_outline }
    }

    /// The outline of other triangles within this model's box.
    pub fn outline_of(&self, caster: &RayCaster) -> Outline {
        self.measure(|ray| caster.cast(ray, |_| true))
    }

    fn measure(&self, cast: impl Fn(Ray) -> Option<Hit>) -> Outline {
        let (extent, middle) = (self.max - self.min, (self.min + self.max) / 2.0);
        let (mut areas, mut moments, mut weights) = (Vec3A::ZERO, Vec3A::ZERO, Vec3A::ZERO);
        let mut back_area = 0.0;
        for axis in 0..3 {
            let [first, second] = [1, 2].map(|step| (axis + step) % 3);
            let area = extent[first] * extent[second] / OUTLINE_RAYS.pow(2) as f32;
            let across = Vec3A::ONE - Vec3A::AXES[axis];
            // A lattice whose rays share no row or column does not miss thin walls and posts.
            for index in 0..OUTLINE_RAYS.pow(2) {
                let mut shares = Vec3A::ZERO;
                shares[first] = (index as f32 + 0.5) / OUTLINE_RAYS.pow(2) as f32;
                shares[second] = ((index as f32 + 0.5) * 0.618_034).fract();
                let point = self.min + extent * shares;
                let direction = Vec3A::AXES[axis] * [1.0, -1.0][index % 2];
                let origin = point - direction * 2.0 * self.size;
                if let Some(hit) = cast(Ray { origin, direction, length: 4.0 * self.size }) {
                    back_area += area * f32::from(hit.from_behind);
                    areas[axis] += area;
                    moments += across * (point - middle) * area;
                    weights += across * area;
                }
            }
        }
        Outline {
            areas,
            back_area,
            centre: middle + moments / weights.max(Vec3A::splat(f32::MIN_POSITIVE)),
        }
    }

    pub fn uv(&self, hit: &Hit) -> Vec2 {
        weighted(self.triangles[hit.triangle].1.map(|corner| corner.uv.into()), hit.weights)
    }

    /// The colour of the vertices alone.
    pub fn tint(&self, hit: &Hit) -> Vec4 {
        weighted(self.triangles[hit.triangle].1.map(|corner| linear(corner.color)), hit.weights)
    }

    /// The normal of the side that was hit.
    pub fn normal(&self, hit: &Hit) -> Vec3A {
        let normals = self.triangles[hit.triangle].1.map(|corner| Vec3A::from(corner.normal));
        weighted(normals, hit.weights) * if hit.from_behind { -1.0 } else { 1.0 }
    }

    /// The mean colour over a square of side `width` around a hit.
    pub fn color(&self, hit: &Hit, width: f32) -> Vec4 {
        let (material, corners) = &self.triangles[hit.triangle];
        let ([a, b, c], [p, q, r]) = (positions(*corners), corners.map(|it| Vec2::from(it.uv)));
        let density = ((q - p).perp_dot(r - p).abs() / (b - a).cross(c - a).length()).sqrt();
        self.tint(hit) * self.texel(material, self.uv(hit), width * density)
    }

    /// The nearest texel of the mip whose texels are no wider than `uv_width`.
    pub fn texel(&self, material: &Material, uv: Vec2, uv_width: f32) -> Vec4 {
        let Some(Mipped(mips)) = self.textures.get(material.image as usize) else {
            return Vec4::ONE;
        };
        let top = mips.len() - 1;
        let mip = (((uv_width * (1 << top) as f32) as u32).max(1).ilog2() as usize).min(top);
        let side = 1 << (top - mip);
        let [x, y] = [0, 1].map(|axis| {
            let share = match material.wrap[axis] {
                Wrap::Repeat => uv[axis] - uv[axis].floor(),
                Wrap::Clamp => uv[axis],
                Wrap::Mirror => 1.0 - (uv[axis].rem_euclid(2.0) - 1.0).abs(),
            };
            ((share * side as f32) as usize).min(side - 1)
        });
        linear(mips[mip][y * side + x])
    }
}
