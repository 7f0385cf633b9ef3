//! Labels on a picture in memory.

use egui::Rect;
use egui::epaint::{ImageData, Primitive, Vertex};
use glam::{Vec2, Vec4};

use super::labels::{Label, Sight, apart, lay_out};
use crate::Result;

/// A picture that is higher than this has larger names.
const USUAL_HEIGHT_PX: f32 = 900.0;

#[derive(Default)]
pub struct Lettering {
    /// In pixels.
    triangles: Vec<[Vertex; 3]>,
    atlas: Option<ImageData>,
}

impl Lettering {
    pub fn new(labels: &[Label], sight: &Sight<'_>) -> Result<Self> {
        if labels.is_empty() {
            return Ok(Self::default());
        }
        let is_map = sight.camera.is_orthographic();
        let scale =
            if is_map { 1.0 } else { (sight.size_px[1] as f32 / USUAL_HEIGHT_PX).clamp(1.0, 8.0) };
        let (egui, shapes) = apart(scale, |painter| lay_out(painter, labels, sight))?;
        let clipped = |shape| egui::epaint::ClippedShape { clip_rect: Rect::EVERYTHING, shape };
        let mut triangles = Vec::new();
        for part in egui.tessellate(shapes.into_iter().map(clipped).collect(), scale) {
            let Primitive::Mesh(mesh) = part.primitive else { continue };
            let vertex = |index: u32| {
                let it = mesh.vertices[index as usize];
                Vertex { pos: it.pos * scale, ..it }
            };
            triangles.extend(mesh.triangles().map(|it| it.map(vertex)));
        }
        Ok(Self { triangles, atlas: Some(egui.fonts(|it| it.image()).into()) })
    }

    /// Paints over whole rows of the picture, from `first_row` on.
    pub fn paint(&self, pixels: &mut [[u8; 4]], width: u32, first_row: u32) {
        let Some(ImageData::Color(atlas)) = &self.atlas else { return };
        let (start, end) = (
            Vec2::new(0.0, first_row as f32),
            Vec2::new(width as f32, (first_row as usize + pixels.len() / width as usize) as f32),
        );
        let shares = |bytes: [u8; 4]| Vec4::from(bytes.map(f32::from)) / 255.0;
        for corners in &self.triangles {
            let [a, b, c] = corners.map(|it| Vec2::new(it.pos.x, it.pos.y));
            let [low, high] = [a.min(b).min(c).floor(), a.max(b).max(c).ceil()]
                .map(|it| it.clamp(start, end).as_uvec2());
            for (x, y) in (low.y..high.y).flat_map(|y| (low.x..high.x).map(move |x| (x, y))) {
                // Off the middle, so that no pixel lies on the edge between two triangles.
                let [a, b, c] = [a, b, c]
                    .map(|it| it - Vec2::new(x as f32, y as f32) - Vec2::new(0.5031, 0.5007));
                let weights = [b.perp_dot(c), c.perp_dot(a), a.perp_dot(b)]
                    .map(|it| it / (b - a).perp_dot(c - a));
                if !weights.iter().all(|it| (0.0..=1.0).contains(it)) {
                    continue;
                }
                let mixed = |of: &dyn Fn(&Vertex) -> Vec4| {
                    corners.iter().zip(weights).map(|(it, weight)| of(it) * weight).sum::<Vec4>()
                };
                let uv = mixed(&|it| Vec4::new(it.uv.x, it.uv.y, 0.0, 0.0));
                let [column, row] = [0, 1].map(|axis| {
                    ((uv[axis] * atlas.size[axis] as f32) as usize).min(atlas.size[axis] - 1)
                });
                let over = mixed(&|it| shares(it.color.to_array()))
                    * shares(atlas[(column, row)].to_array());
                let pixel = &mut pixels[(y - first_row) as usize * width as usize + x as usize];
                let under = shares(*pixel);
                let sum = over + (under * under.w).with_w(under.w) * (1.0 - over.w);
                *pixel = ((sum / sum.w.max(1e-6)).with_w(sum.w) * 255.0)
                    .round()
                    .to_array()
                    .map(|it| it as u8);
            }
        }
    }
}
