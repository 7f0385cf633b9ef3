//! The loose quadtree. A node holds what lies within half its side around its square.

use std::ops::Range;

use glam::{DAffine3, DVec2, DVec3, Vec3, Vec3Swizzles};
use rayon::prelude::*;

use super::Options;
use crate::geom::Aabb;
use crate::objects::directory::{MAX_COORDINATE_M, MAX_LEVELS};
use crate::objects::source::Source;
use crate::{Error, Result};

/// An object, as the tree sees it.
#[derive(Clone, Copy)]
pub struct Item {
    pub object: u32,
    pub model: u32,
    pub bounds: Aabb,
    /// The longest side of its model's box, times its greatest stretch.
    pub size_m: f64,
}

pub struct Cell {
    corner_m: DVec2,
    side_m: f64,
    depth: u32,
    /// The number of levels below it.
    pub level: u32,
    /// The items of its subtree, which start with its own.
    pub subtree: Range<usize>,
    pub own: Range<usize>,
    pub children: Range<usize>,
}

pub struct Tree {
    /// Breadth first.
    pub cells: Vec<Cell>,
    /// Neighbours in this list are neighbours on the ground.
    pub items: Vec<Item>,
}

/// The box around a box that has been moved.
pub fn transformed([min, max]: [Vec3; 2], transform: &DAffine3) -> Aabb {
    let (min, max) = (min.as_dvec3(), max.as_dvec3());
    let centre = transform.transform_point3((min + max) / 2.0);
    let half = transform.matrix3.abs() * ((max - min) / 2.0);
    Aabb { min: centre - half, max: centre + half }
}

impl Tree {
    pub fn new(source: &Source, options: &Options) -> Result<Self> {
        let mut items = items(source)?;
        let (min, max) = items.iter().fold((DVec3::MAX, DVec3::MIN), |(min, max), item| {
            (min.min(item.bounds.min), max.max(item.bounds.max))
        });
        // Halving the root leads to the chunk size exactly.
        let chunks = (max - min).xz().max_element() / options.chunk_size_m;
        let (corner_m, side_m) = (min.xz(), options.chunk_size_m * chunks.log2().ceil().exp2());
        items
            .par_sort_by_cached_key(|item| morton((item.bounds.centre().xz() - corner_m) / side_m));

        let (subtree, own) = (0..items.len(), 0..items.len());
        let root = Cell { corner_m, side_m, depth: 0, level: 0, subtree, own, children: 0..0 };
        let mut tree = Self { cells: vec![root], items };
        let mut index = 0;
        while index < tree.cells.len() {
            tree.split(index, options);
            index += 1;
        }
        for index in (0..tree.cells.len()).rev() {
            let levels = tree.cells[index].children.clone().map(|it| tree.cells[it].level + 1);
            tree.cells[index].level = levels.max().unwrap_or(0);
        }
        Ok(tree)
    }

    fn split(&mut self, index: usize, options: &Options) {
        let first_child = self.cells.len();
        let Cell { corner_m, side_m, depth, ref subtree, .. } = self.cells[index];
        let (mut start, items) = (subtree.start, &mut self.items[subtree.clone()]);
        let too_much = side_m > options.chunk_size_m || items.len() > options.max_objects as usize;
        if too_much && depth + 1 < MAX_LEVELS {
            let side_m = side_m / 2.0;
            let child_corner = |quadrant: u8| {
                corner_m + side_m * DVec2::from([quadrant & 1, quadrant >> 1].map(f64::from))
            };
            let home = |item: &Item| {
                let Aabb { min, max } = item.bounds;
                let quadrant = item.bounds.centre().xz().cmpge(corner_m + side_m).bitmask() as u8;
                let centre = child_corner(quadrant) + side_m / 2.0;
                let reach_m = (max.xz() - centre).max(centre - min.xz()).max_element();
                (reach_m <= side_m).then_some(quadrant)
            };
            items.sort_by_key(home);
            self.cells[index].own.end = start + items.partition_point(|it| home(it).is_none());
            for run in items.chunk_by(|a, b| home(a) == home(b)) {
                let subtree = start..start + run.len();
                start = subtree.end;
                self.cells.extend(home(&run[0]).map(|quadrant| Cell {
                    corner_m: child_corner(quadrant),
                    side_m,
                    depth: depth + 1,
                    level: 0,
                    own: subtree.clone(),
                    subtree,
                    children: 0..0,
                }));
            }
        }
        self.cells[index].children = first_child..self.cells.len();
    }
}

fn items(source: &Source) -> Result<Vec<Item>> {
    if source.objects.is_empty() {
        return Err(Error::data("the scene is empty: there is no object to bake"));
    }
    let boxes: Vec<_> = source.models.iter().map(|model| model.bounds()).collect();
    let item = |(number, object): (usize, &crate::objects::source::Object)| {
        let [min, max] = boxes[object.model as usize];
        let bounds = transformed([min, max], &object.transform);
        let axes = object.transform.matrix3.to_cols_array_2d();
        let stretch = axes.map(|axis| DVec3::from(axis).length()).into_iter().fold(0.0, f64::max);
        let size_m = stretch * f64::from((max - min).max_element());
        // A tenth of the file's range leaves room for proxies, which can be larger.
        let most = f64::from(MAX_COORDINATE_M) / 10.0;
        let reach = bounds.min.abs().max(bounds.max.abs()).max(min.abs().max(max.abs()).as_dvec3());
        if !(reach.cmple(DVec3::splat(most)).all() && size_m >= 1e-6) {
            return Err(Error::data(format!(
                "object {} is under a micrometre in size, or over {most:e} m from the origin",
                number + 1
            )));
        }
        Ok(Item { object: number as u32, model: object.model, bounds, size_m })
    };
    source.objects.par_iter().enumerate().map(item).collect()
}

/// The place of a point of the unit square along the Z-order curve.
fn morton(point: DVec2) -> u64 {
    let spread = |share: f64| {
        let line = ((share * f64::from(1 << MAX_LEVELS)) as u64).min((1 << MAX_LEVELS) - 1);
        (0..MAX_LEVELS).map(|bit| (line >> bit & 1) << (2 * bit)).sum::<u64>()
    };
    spread(point.x) | spread(point.y) << 1
}
