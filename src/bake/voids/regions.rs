//! Finds the connected regions of no-data row by row, and decides which of them are holes.
//!
//! A run of no-data that touches none in the row above gets the next label. The second pass meets
//! the same runs in the same order, so one verdict per label is all that is kept between passes.

use std::collections::HashMap;
use std::ops::Range;

use crate::terrain::grid::{Mask, UNCOVERED};

/// A void that merely grazes the border is no collar: it may take this share of the shorter side…
const GRAZING_CONTACT: f64 = 0.04;
/// …and this share of the area.
const GRAZING_AREA: f64 = 0.002;

type Run<T> = (Range<usize>, T);

fn void_runs(heights_m: &[f32]) -> impl Iterator<Item = Range<usize>> {
    let mut end = 0;
    std::iter::from_fn(move || {
        let start = end + heights_m[end..].iter().position(|height_m| height_m.is_nan())?;
        end = start + heights_m[start..].iter().take_while(|height_m| height_m.is_nan()).count();
        Some(start..end)
    })
}

fn touching<'a, T>(above: &'a [Run<T>], columns: &Range<usize>) -> &'a [Run<T>] {
    let first = above.partition_point(|(run, _)| run.end <= columns.start);
    let count = above[first..].iter().take_while(|(run, _)| run.start < columns.end).count();
    &above[first..first + count]
}

#[derive(Default)]
struct Region {
    area: usize,
    border_samples: usize,
    uncovered: bool,
    last_row: usize,
}

pub struct RegionSurvey {
    width: usize,
    height: usize,
    row: usize,
    above: Vec<Run<u32>>,
    /// A union-find forest in which a parent's label is never above its child's.
    parents: Vec<u32>,
    /// The regions that may still grow, by their root.
    open: HashMap<u32, Region>,
    is_hole: Vec<bool>,
}

impl RegionSurvey {
    pub fn new(width: usize, height: usize) -> Self {
        let (above, parents, is_hole) = Default::default();
        Self { width, height, row: 0, above, parents, open: HashMap::new(), is_hole }
    }

    pub fn add_row(&mut self, heights_m: &[f32]) {
        let above = std::mem::take(&mut self.above);
        for columns in void_runs(heights_m) {
            let labels = touching(&above, &columns).iter().map(|&(_, label)| label);
            let label = labels.reduce(|a, b| self.join(a, b)).unwrap_or_else(|| self.new_label());
            let root = self.root(label);
            let region = self.open.entry(root).or_default();
            region.area += columns.len();
            region.border_samples += if self.row == 0 || self.row + 1 == self.height {
                columns.len()
            } else {
                usize::from(columns.start == 0) + usize::from(columns.end == self.width)
            };
            let is_uncovered = |height_m: &f32| height_m.to_bits() == UNCOVERED.to_bits();
            region.uncovered |= heights_m[columns.clone()].iter().any(is_uncovered);
            region.last_row = self.row;
            self.above.push((columns, root));
        }
        self.close_regions();
        self.row += 1;
    }

    pub fn into_marker(mut self) -> HoleMarker {
        self.close_regions();
        for (label, &parent) in self.parents.iter().enumerate() {
            self.is_hole[label] = self.is_hole[parent as usize];
        }
        HoleMarker { verdicts: self.is_hole.into_iter(), above: Vec::new() }
    }

    fn close_regions(&mut self) {
        let contact_limit = GRAZING_CONTACT * self.width.min(self.height) as f64;
        let area_limit = GRAZING_AREA * self.width as f64 * self.height as f64;
        for (root, region) in self.open.extract_if(|_, region| region.last_row < self.row) {
            let large =
                region.border_samples as f64 > contact_limit || region.area as f64 > area_limit;
            self.is_hole[root as usize] = region.uncovered || (region.border_samples > 0 && large);
        }
    }

    fn new_label(&mut self) -> u32 {
        let label = self.parents.len() as u32;
        self.parents.push(label);
        self.is_hole.push(false);
        label
    }

    fn root(&mut self, mut label: u32) -> u32 {
        while self.parents[label as usize] != label {
            let grandparent = self.parents[self.parents[label as usize] as usize];
            self.parents[label as usize] = grandparent;
            label = grandparent;
        }
        label
    }

    fn join(&mut self, a: u32, b: u32) -> u32 {
        let (a, b) = (self.root(a), self.root(b));
        let (root, child) = (a.min(b), a.max(b));
        if root != child {
            self.parents[child as usize] = root;
            let absorbed = self.open.remove(&child).unwrap_or_default();
            let region = self.open.entry(root).or_default();
            region.area += absorbed.area;
            region.border_samples += absorbed.border_samples;
            region.uncovered |= absorbed.uncovered;
        }
        root
    }
}

/// Replays the survey's verdicts over the same rows.
pub struct HoleMarker {
    verdicts: std::vec::IntoIter<bool>,
    above: Vec<Run<bool>>,
}

impl HoleMarker {
    pub fn mark_row(&mut self, heights_m: &[f32], mask: &mut [Mask]) {
        let above = std::mem::take(&mut self.above);
        for columns in void_runs(heights_m) {
            let inherited = touching(&above, &columns).first().map(|&(_, is_hole)| is_hole);
            let is_hole = inherited.or_else(|| self.verdicts.next()).unwrap_or(false);
            if is_hole {
                mask[columns.clone()].fill(Mask::Hole);
            }
            self.above.push((columns, is_hole));
        }
    }
}
