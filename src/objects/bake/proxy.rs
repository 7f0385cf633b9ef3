//! What goes into each proxy: which objects, and how coarse.

use rayon::prelude::*;

use super::Options;
use super::tree::{Item, Tree};

/// No piece has an error under its size halved this many times.
const MAX_FINENESS: f64 = 8.0;

/// A model, simplified to an error of its size halved `fineness` times.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct PieceKey {
    pub model: u32,
    pub fineness: u8,
}

/// One object of a proxy.
pub struct Member {
    pub object: u32,
    pub piece: PieceKey,
    /// Above 1 if it also stands for neighbours that were left out.
    pub growth: f32,
}

pub struct Proxy {
    pub members: Vec<Member>,
    pub error_m: f32,
}

/// One for each node. No error is less than that of a child.
pub fn choose_all(tree: &Tree, options: &Options) -> Vec<Proxy> {
    let is_kept = |item: &&Item| item.size_m >= options.min_object_size_m;
    let mut allowed_m = vec![0.0_f64; tree.cells.len()];
    for (index, cell) in tree.cells.iter().enumerate().rev() {
        let sizes_m = || tree.items[cell.own.clone()].iter().map(|item| item.size_m);
        let doubled = cell.children.clone().map(|child| 2.0 * allowed_m[child]).reduce(f64::max);
        let of_a_leaf = || options.proxy_error * sizes_m().sum::<f64>() / cell.own.len() as f64;
        let least_m = sizes_m().fold(0.0, f64::max) / MAX_FINENESS.exp2();
        allowed_m[index] = doubled.unwrap_or_else(of_a_leaf).max(least_m);
    }
    // A shallow branch, or one of small objects, is far finer than its parent. Sharing that gap
    // among its levels keeps it from being drawn in needless detail from far away.
    for (index, cell) in tree.cells.iter().enumerate() {
        for child in cell.children.clone() {
            let gap = allowed_m[index] / (2.0 * allowed_m[child]);
            let steps = f64::from(tree.cells[child].level + 2);
            allowed_m[child] *= gap.powf((steps - 1.0) / steps);
        }
    }
    let mut proxies: Vec<_> = (tree.cells.par_iter().zip(allowed_m))
        .map(|(cell, allowed_m)| {
            if cell.level >= options.merge_levels {
                return Proxy { members: Vec::new(), error_m: f32::INFINITY };
            }
            choose(tree.items[cell.subtree.clone()].iter().filter(is_kept), allowed_m)
        })
        .collect();
    for (index, cell) in tree.cells.iter().enumerate().rev() {
        let errors_m = cell.children.clone().chain([index]).map(|node| proxies[node].error_m);
        proxies[index].error_m = errors_m.fold(0.0, f32::max);
    }
    proxies
}

/// Objects smaller than the error are thinned out, and those that stay grow to its size. That
/// keeps the area that they cover, so a distant forest keeps its colour.
fn choose<'a>(items: impl Iterator<Item = &'a Item>, allowed_m: f64) -> Proxy {
    let (mut members, mut error_m) = (Vec::new(), 0.0_f64);
    // Carrying the remainder from each object to its neighbour spreads the survivors evenly. The
    // start differs from node to node, so that sparse nodes are not all rounded the same way.
    let mut owed = None;
    for item in items {
        let share = item.size_m / allowed_m;
        let fineness = share.log2().ceil().clamp(0.0, MAX_FINENESS);
        error_m = error_m.max(if share < 1.0 { allowed_m } else { item.size_m / fineness.exp2() });
        if share < 1.0 {
            let owed = owed.get_or_insert((f64::from(item.object) * 0.618_034).fract());
            *owed += share * share;
            if *owed < 1.0 {
                continue;
            }
            *owed -= 1.0;
        }
        let piece = PieceKey { model: item.model, fineness: fineness as u8 };
        members.push(Member { object: item.object, piece, growth: share.recip().max(1.0) as f32 });
    }
    // A proxy with nothing to show must still give way to its originals.
    Proxy { members, error_m: if error_m > 0.0 { error_m } else { allowed_m } as f32 }
}
