//! Node records: measured tile by tile, then raised so that the mesh stays closed.

use std::io;

use super::cell_error::Block;
use super::spill::Spilled;
use crate::geom::{Address, Array2, Layout, Rect};
use crate::terrain::tile::{MORPH_BAND, NodeRecord, Samples};

/// What each level's records keep in memory.
const BAND_BYTES: usize = 8 << 20;

/// A level's cells are measured against the one this many levels down, plus that one's own error,
/// so that a record follows from a few tiles however large the terrain is.
const DEPTH: u32 = 5;

/// The level against which the cells of `level` are measured.
pub fn base_level(level: u32) -> u32 {
    level.saturating_sub(DEPTH)
}

/// What one tile adds to the records.
pub struct Measurements(Vec<(Address, NodeRecord)>);

pub struct Records {
    layout: Layout,
    /// From level 1 up.
    levels: Vec<Spilled<NodeRecord>>,
    /// The root's record, if it is on level 0.
    leaf: NodeRecord,
}

impl Measurements {
    pub fn of_tile(layout: &Layout, tile: Address, samples: &Samples) -> Self {
        if layout.root_level == 0 {
            return Self(vec![(tile, samples.extent([0; 2], layout.patch_cells() as usize))]);
        }
        let (mut nodes, mut extents) = (Vec::new(), None);
        let levels =
            (tile.level + 1..=layout.root_level).filter(|&it| base_level(it) == tile.level);
        for level in levels {
            let cells = cells_over(layout, level, tile);
            let side = 1 << (level - tile.level);
            let finer = extents.as_ref().map(halve).unwrap_or_else(|| {
                Array2::from_fn(cells.size(), |x, y| samples.extent([x * side, y * side], side))
            });
            let errors_m = cell_errors_m(layout, level, tile, samples, cells);
            let measured = with_errors(extents.insert(finer), &errors_m);
            let reached = cells.grown(1).coarser(layout.patch_log2);
            for at in reached.within(Rect::of_size(layout.nodes(level))).points() {
                let part = cells_around(layout, Rect::point(at)).within(cells).from(cells.first);
                nodes.push((Address::at(level, at), union_of(&measured, part)));
            }
        }
        Self(nodes)
    }
}

/// The cells of `level` that lie over a tile of its base level.
pub fn cells_over(layout: &Layout, level: u32, tile: Address) -> Rect {
    let cells = Rect::point(tile.point()).finer(layout.tile_log2 - (level - tile.level));
    cells.within(Rect::of_size(layout.cells(level)))
}

/// The cells under some nodes and within one of them, which their records answer for.
pub fn cells_around(layout: &Layout, nodes: Rect) -> Rect {
    nodes.finer(layout.patch_log2).grown(1)
}

/// Measures some of [`cells_over`] a tile, to the same bits as when all are measured.
pub fn measure_cells(
    layout: &Layout,
    level: u32,
    tile: Address,
    samples: &Samples,
    cells: Rect,
) -> Array2<NodeRecord> {
    let all = cells_over(layout, level, tile);
    let (side, [west, north]) = (1 << (level - tile.level), all.place(cells.first));
    let extent = |x, y| samples.extent([(west + x) * side, (north + y) * side], side);
    // The column between two cells is rounded as the eastern one's.
    let wider = Rect { end: [cells.end[0] + 1, cells.end[1]], ..cells }.within(all);
    let errors_m = cell_errors_m(layout, level, tile, samples, wider);
    with_errors(&Array2::from_fn(cells.size(), extent), &errors_m)
}

fn cell_errors_m(
    layout: &Layout,
    level: u32,
    tile: Address,
    samples: &Samples,
    cells: Rect,
) -> Array2<f32> {
    let shift = level - tile.level;
    let fine = cells.finer(shift).corners().within(layout.lines(tile.level));
    let lines = [0, 1].map(|axis| {
        let lines = fine.first[axis]..fine.end[axis];
        lines.map(|line| layout.sample(axis, tile.level, line.into())).collect()
    });
    let first = Rect::point(tile.point()).finer(layout.tile_log2).grown(1).place(fine.first);
    Block { heights_m: &samples.heights_m, first, lines }.cell_errors_m(1 << shift)
}

/// The nodes of a finer level that lie over [`cells_around`] some nodes of `level`.
pub fn nodes_around(layout: &Layout, level: u32, nodes: Rect, finer: u32) -> Rect {
    let cells = cells_around(layout, nodes).within(Rect::of_size(layout.cells(level)));
    let under = cells.finer(level - finer).coarser(layout.patch_log2);
    under.within(Rect::of_size(layout.nodes(finer)))
}

/// The levels whose [`nodes_around`] a node its record depends on: its base level, and the one a
/// whole patch's worth of levels down.
pub fn levels_around(layout: &Layout, level: u32) -> [Option<u32>; 2] {
    [DEPTH, layout.patch_log2].map(|down| level.checked_sub(down).filter(|&finer| finer > 0))
}

/// A node's record, from the union of its measured cells and the unions of finer records. It
/// outreaches its children, and the nodes that touch it a patch's worth down. See docs/grid.md.
pub fn complete<E>(
    layout: &Layout,
    node: Address,
    cells: NodeRecord,
    mut union: impl FnMut(u32, Rect) -> Result<NodeRecord, E>,
) -> Result<NodeRecord, E> {
    if node.level == 1 {
        return Ok(cells);
    }
    let own = Rect::point(node.point());
    let [base, touching] = levels_around(layout, node.level).map(|finer| {
        finer.map(|finer| union(finer, nodes_around(layout, node.level, own, finer))).transpose()
    });
    let record = base?.map_or(cells, |base| NodeRecord {
        error_m: cells.error_m + base.error_m,
        drawn: base.drawn,
        ..cells.union(base)
    });
    let children = own.finer(1).within(Rect::of_size(layout.nodes(node.level - 1)));
    let finer = union(node.level - 1, children)?.union(touching?.unwrap_or(NodeRecord::EMPTY));
    Ok(record.union(NodeRecord { error_m: finer.error_m / (1.0 - MORPH_BAND), drawn: 0, ..finer }))
}

pub fn union_of(records: &Array2<NodeRecord>, part: Rect) -> NodeRecord {
    records.rows(part).flatten().copied().fold(NodeRecord::EMPTY, NodeRecord::union)
}

impl Records {
    pub fn new(layout: Layout) -> Self {
        let records = |level| {
            let size = layout.nodes(level).map(|side| side as usize);
            Spilled::new(size, NodeRecord::EMPTY, BAND_BYTES)
        };
        let levels = (1..=layout.root_level).map(records).collect();
        Self { layout, levels, leaf: NodeRecord::EMPTY }
    }

    pub fn add(&mut self, Measurements(nodes): &Measurements) -> io::Result<()> {
        nodes.iter().try_for_each(|&(node, part)| self.at(node).map(|it| *it = it.union(part)))
    }

    /// Completes the records once every tile has been added, and returns the root's.
    pub fn finish(&mut self) -> io::Result<NodeRecord> {
        let layout = self.layout;
        for level in 2..=layout.root_level {
            for at in Rect::of_size(layout.nodes(level)).points() {
                let node = Address::at(level, at);
                let cells = *self.at(node)?;
                let record =
                    complete(&layout, node, cells, |level, nodes| self.union(level, nodes));
                *self.at(node)? = record?;
            }
        }
        self.at(layout.root()).copied()
    }

    /// The record of a node above level 0, or of the root.
    pub fn at(&mut self, node: Address) -> io::Result<&mut NodeRecord> {
        match node.level as usize {
            0 => Ok(&mut self.leaf),
            level => self.levels[level - 1].at([node.x as usize, node.y as usize]),
        }
    }

    fn union(&mut self, level: u32, nodes: Rect) -> io::Result<NodeRecord> {
        let [first, last] = [nodes.first, nodes.last()].map(|at| at.map(|line| line as usize));
        let records = self.levels[level as usize - 1].window(first, last)?;
        Ok(records.fold(NodeRecord::EMPTY, NodeRecord::union))
    }
}

fn with_errors(extents: &Array2<NodeRecord>, errors_m: &Array2<f32>) -> Array2<NodeRecord> {
    let record = |x, y| NodeRecord { error_m: errors_m[[x, y]], ..extents[[x, y]] };
    Array2::from_fn([extents.width, extents.height()], record)
}

fn halve(cells: &Array2<NodeRecord>) -> Array2<NodeRecord> {
    let (width, height) = (cells.width, cells.height());
    Array2::from_fn([width.div_ceil(2), height.div_ceil(2)], |x, y| {
        let (east, south) = ((2 * x + 1).min(width - 1), (2 * y + 1).min(height - 1));
        let north = cells[[2 * x, 2 * y]].union(cells[[east, 2 * y]]);
        north.union(cells[[2 * x, south]]).union(cells[[east, south]])
    })
}
