//! Gives a simplified shape the look of its model, by looking at the model through each triangle.

use glam::{Vec2, Vec3A, Vec4};

use super::Batcher;
use super::atlas::Cell;
use super::ray_caster::{Hit, Ray, Triangle};
use super::shape::Shape;
use super::surface::{Surface, positions, weighted};
use crate::objects::{Material, NONE, Vertex};
use crate::terrain::color::{blend, srgb};

/// A triangle of a piece.
pub struct Facet {
    /// With a cell, texture coordinates count that cell's texels.
    pub corners: [Vertex; 3],
    pub material: Material,
    pub cell: Option<Cell>,
}

/// What one ray through a triangle saw.
struct Sample {
    /// Of the triangle's corners.
    weights: [f32; 3],
    texel: [u32; 2],
    seen: Option<(Hit, Vec4)>,
}

/// A triangle laid flat: its longest edge runs along the bottom of a rectangle of texels.
struct Canvas {
    corners: Triangle,
    normal: Vec3A,
    /// How far along that edge the third corner stands.
    apex: f32,
    texels: [u32; 2],
    texel_width: f32,
}

pub fn paint(surface: &Surface<'_>, shape: &Shape, batcher: Batcher, side: u32) -> Vec<Facet> {
    let foot = surface.min.midpoint(surface.max).with_y(surface.min.y);
    let facet = |&triangle: &Triangle| {
        let canvas = Canvas::new(triangle, shape.error, side);
        let mut samples = canvas.look(surface, shape);
        if samples.iter().all(|sample| sample.seen.is_none()) {
            if surface.has_cutouts && !shape.is_stand_in {
                return None;
            }
            samples = vec![canvas.nearest(surface)];
        }
        let mut facet = canvas.plain_facet(surface, &samples);
        match batcher {
            Batcher::Atlas => canvas.fill_cell(surface, shape, &samples, &mut facet),
            Batcher::Material => canvas.borrow_material(surface, &samples, &mut facet),
        }
        facet.material.two_sided &= surface.is_two_sided;
        if shape.is_stand_in {
            (facet.material.two_sided, facet.material.cutoff) = (false, 0);
        }
        for corner in &mut facet.corners {
            corner.position = foot.lerp(corner.position.into(), shape.growth).into();
        }
        Some(facet)
    };
    shape.triangles.iter().filter_map(facet).collect()
}

fn hits(samples: &[Sample]) -> impl Iterator<Item = (&Sample, &Hit, Vec4)> + Clone {
    samples.iter().filter_map(|it| it.seen.as_ref().map(|(hit, color)| (it, hit, *color)))
}

/// A value for each corner, from the samples near it.
fn at_corners(samples: &[Sample], value: impl Fn(&Hit, Vec4) -> Vec4) -> [Vec4; 3] {
    [0, 1, 2].map(|corner| {
        let terms = hits(samples)
            .map(|(sample, hit, color)| (value(hit, color), sample.weights[corner].powi(2) + 1e-3));
        let (sum, total) = terms.fold((Vec4::ZERO, 0.0), |(sum, total), (value, weight)| {
            (sum + value * weight, total + weight)
        });
        sum / total
    })
}

/// The value that most items have; among equals, the greatest.
fn commonest<T: Ord + Copy + Default>(items: impl Iterator<Item = T>) -> T {
    let mut items: Vec<T> = items.collect();
    items.sort_unstable();
    items.chunk_by(PartialEq::eq).max_by_key(|run| run.len()).map_or(T::default(), |run| run[0])
}

impl Canvas {
    fn new(mut corners: Triangle, texel_width: f32, texture_side: u32) -> Self {
        let edge = |start: &usize| corners[*start].distance_squared(corners[(start + 1) % 3]);
        let longest = (0..3).max_by(|a, b| edge(a).total_cmp(&edge(b))).unwrap_or(0);
        corners.rotate_left(longest);
        let (base, rise) = (corners[1] - corners[0], corners[2] - corners[0]);
        let lengths = [base.length(), base.cross(rise).length() / base.length()];
        Self {
            corners,
            normal: base.cross(rise).normalize_or(Vec3A::Y),
            apex: rise.dot(base) / base.length_squared(),
            texels: lengths.map(|length| Cell::inner_side(length / texel_width, texture_side)),
            texel_width,
        }
    }

    fn look(&self, surface: &Surface<'_>, shape: &Shape) -> Vec<Sample> {
        // A stand-in has few faces, and each must get the mean of much of the model.
        let least_rays: u32 = if shape.is_stand_in { 16 } else { 4 };
        let per_texel = self.texels.map(|texels| least_rays.div_ceil(texels).max(2));
        let [across, up] = [0, 1].map(|axis| self.texels[axis] * per_texel[axis]);
        let depth = if shape.is_stand_in { 2.0 * surface.size } else { 1.5 * shape.error };
        let width = self.corners[0].distance(self.corners[1]) / across as f32;
        let sample = |index: u32| {
            let (column, row) = (index % across, index / across);
            let (x, y) = ((column as f32 + 0.5) / across as f32, (row as f32 + 0.5) / up as f32);
            let along = x - self.apex * y;
            let weights = [1.0 - along - y, along, y];
            weights.iter().all(|&weight| weight >= 0.0).then(|| {
                let origin = weighted(self.corners, weights) + self.normal * depth;
                let hit =
                    surface.cast(Ray { origin, direction: -self.normal, length: 2.0 * depth });
                let seen = hit.map(|hit| (hit, surface.color(&hit, width).with_w(1.0)));
                Sample { weights, texel: [column / per_texel[0], row / per_texel[1]], seen }
            })
        };
        (0..across * up).filter_map(sample).collect()
    }

    /// For a triangle through which nothing is seen: the model's nearest triangle.
    fn nearest(&self, surface: &Surface<'_>) -> Sample {
        const MOST_TRIED: usize = 4096;
        let (weights, count) = ([1.0 / 3.0; 3], surface.triangles.len());
        let gap = |index: &usize| {
            let centre = weighted(positions(surface.triangles[*index].1), weights);
            centre.distance_squared(weighted(self.corners, weights))
        };
        let tried = (0..count).step_by(count.div_ceil(MOST_TRIED));
        let triangle = tried.min_by(|a, b| gap(a).total_cmp(&gap(b))).unwrap_or(0);
        let hit = Hit { triangle, weights, from_behind: false };
        Sample { weights, texel: [0; 2], seen: Some((hit, surface.color(&hit, 0.0).with_w(1.0))) }
    }

    /// A white facet with the model's normals.
    fn plain_facet(&self, surface: &Surface<'_>, samples: &[Sample]) -> Facet {
        let normals = at_corners(samples, |hit, _| surface.normal(hit).extend(0.0));
        let corners = [0, 1, 2].map(|corner| Vertex {
            position: self.corners[corner].into(),
            normal: Vec3A::from_vec4(normals[corner]).normalize_or(self.normal).into(),
            uv: [0.0; 2],
            color: [u8::MAX; 4],
        });
        Facet { corners, material: Material::default(), cell: None }
    }

    fn fill_cell(
        &self,
        surface: &Surface<'_>,
        shape: &Shape,
        samples: &[Sample],
        facet: &mut Facet,
    ) {
        let is_cut = surface.has_cutouts && !shape.is_stand_in;
        let seen = samples.iter().map(|it| (it.texel, it.seen.map(|(_, color)| color)));
        let cell = Cell::new(self.texels, seen, is_cut);
        for (corner, shares) in
            facet.corners.iter_mut().zip([[0.0; 2], [1.0, 0.0], [self.apex, 1.0]])
        {
            corner.uv = cell.point(shares.into()).into();
        }
        let cutoff = if is_cut { 128 } else { 0 };
        facet.material = Material { cutoff, two_sided: true, atlas: true, ..Material::default() };
        facet.cell = Some(cell);
    }

    /// Takes the commonest material, with the mapping of the commonest triangle carried across or
    /// with a single texel, whichever looks more like the model.
    fn borrow_material(&self, surface: &Surface<'_>, samples: &[Sample], facet: &mut Facet) {
        let original = commonest(hits(samples).map(|(_, hit, _)| hit.triangle));
        let (material, corners) = surface.triangles[original];
        let (mut uvs, mut tints) = ([Vec2::ZERO; 3], at_corners(samples, |_, color| color));
        if material.image != NONE {
            let mean = blend(hits(samples).map(|(.., color)| (color, 1.0)));
            let tint_for = |texel: Vec4| (mean / texel.max(Vec4::splat(1e-4))).min(Vec4::ONE);
            let texel_at = |uv: Vec2| surface.texel(&material, uv, 0.0);
            let miss = |texel: Vec4| (texel * tint_for(texel)).distance_squared(mean);
            let own =
                hits(samples).filter(|(_, hit, _)| surface.triangles[hit.triangle].0 == material);
            let scored = own.map(|(_, hit, _)| surface.uv(hit)).map(|uv| (miss(texel_at(uv)), uv));
            let (_, single) = scored.min_by(|a, b| a.0.total_cmp(&b.0)).unwrap_or_default();
            let flat = ([single; 3], [tint_for(texel_at(single)); 3]);
            let carried = self.corners.map(|point| carry(corners, point));
            let mapped = (carried, at_corners(samples, |hit, _| surface.tint(hit)));
            let misfit = |look| self.misfit(surface, &material, samples, look);
            let maps = carried.iter().all(|uv| uv.is_finite())
                && (material.cutoff > 0 || misfit(mapped) < misfit(flat));
            (uvs, tints) = if maps { mapped } else { flat };
        }
        for ((corner, uv), tint) in facet.corners.iter_mut().zip(uvs).zip(tints) {
            (corner.uv, corner.color) = (uv.into(), srgb(tint));
        }
        facet.material = material;
    }

    /// How far a facet with these coordinates and tints would be from what the rays saw, when a
    /// pixel is as wide as the error.
    fn misfit(
        &self,
        surface: &Surface<'_>,
        material: &Material,
        samples: &[Sample],
        (uvs, tints): ([Vec2; 3], [Vec4; 3]),
    ) -> f32 {
        let stretch =
            |i: usize| uvs[i].distance(uvs[2]) / self.corners[i].distance(self.corners[2]);
        let uv_width = self.texel_width * stretch(0).max(stretch(1));
        let miss = |(sample, _, color): (&Sample, _, Vec4)| {
            let texel = surface.texel(material, weighted(uvs, sample.weights), uv_width);
            (texel * weighted(tints, sample.weights) - color).truncate().length_squared()
        };
        hits(samples).map(miss).sum()
    }
}

/// A triangle's texture coordinates, continued over its plane to the spot nearest `point`.
fn carry(corners: [&Vertex; 3], point: Vec3A) -> Vec2 {
    let [a, b, c] = positions(corners);
    let normal = (b - a).cross(c - a);
    let weight = |(from, to): (Vec3A, Vec3A)| (to - from).cross(point - from).dot(normal);
    let weights = [(b, c), (c, a), (a, b)].map(|edge| weight(edge) / normal.length_squared());
    weighted(corners.map(|corner| corner.uv.into()), weights)
}
