//! Objects rise and sink with the edits of the ground that they were set on.

use glam::DVec2;

use super::mesh::Placement;
use super::{Objects, Part, Role};
use crate::Result;
use crate::geom::Rect;
use crate::terrain::Terrain;

/// An edited terrain, and the same without its edits.
#[derive(Clone)]
pub struct Footing {
    edited: Terrain,
    source: Terrain,
}

/// The least and the most by which objects have risen.
pub type Lifts = [f32; 2];

impl Footing {
    /// `None` for objects that were set on no terrain.
    pub fn new(objects: &Objects, terrain: &Terrain) -> Option<Self> {
        let edited = terrain.exaggerated(objects.exaggeration()?).ok()?;
        Some(Self { source: edited.unedited(), edited })
    }

    pub fn revision(&self) -> u64 {
        self.edited.source().revision()
    }

    /// Tells the parts whose ground has changed since a revision.
    pub fn has_moved(&self, since: u64) -> impl Fn(&Part) -> bool + use<> {
        let changes = self.edited.source().changes_since(since).into_iter();
        let all = changes.fold(Rect::EMPTY, Rect::union).grown(1);
        let [first, end] =
            [all.first, all.end].map(|at| self.edited.place_m(at.map(f64::from).into()));
        move |part| {
            let [min, max] = [part.min, part.max].map(|[x, _, z]| DVec2::new(x.into(), z.into()));
            let stands = matches!(part.role, Role::Originals | Role::Proxy);
            stands && !all.is_empty() && min.cmple(end).all() && max.cmpge(first).all()
        }
    }

    /// Moves a part's objects, and shrinks those to nothing whose ground has become a hole.
    pub fn settle(&self, part: &Part, placements: &mut [Placement]) -> Result<Lifts> {
        let mut lifts_m = [0.0_f32; 2];
        for Placement { columns, .. } in placements {
            let [x, z] =
                [0, 2].map(|axis| f64::from(part.min[axis]) + f64::from(columns[9 + axis]));
            let cell =
                self.edited.samples_at(DVec2::new(x, z)).clamp(DVec2::ZERO, DVec2::splat(1e9));
            if self.edited.source().revision_in(Rect::point(cell.as_ivec2().into()).corners()) == 0
            {
                continue;
            }
            match (self.source.height_at(x, z)?, self.edited.height_at(x, z)?) {
                (Some(before_m), Some(now_m)) => {
                    let lift_m = (now_m - before_m) as f32;
                    columns[10] += lift_m;
                    lifts_m = [lifts_m[0].min(lift_m), lifts_m[1].max(lift_m)];
                }
                (Some(_), None) => columns[..9].fill(0.0),
                (None, _) => {}
            }
        }
        Ok(lifts_m)
    }
}
