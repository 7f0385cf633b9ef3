//! Node records: measured tile by tile, then raised so that the mesh stays closed.

use std::io;
use std::ops::RangeInclusive;

use super::cell_error::Block;
use super::spill::Spilled;
use crate::geom::{Address, Array2, Layout};
use crate::terrain::tile::{MORPH_BAND, NodeRecord, Samples};

/// What each level's records keep in memory.
const BAND_BYTES: usize = 8 << 20;

/// Cells wider than a tile are measured against this level, plus its own error. Level 5 needs
/// a thousandth of the samples in memory, and overstates the error by about a sixth. Past 2³²
/// samples a coarser one keeps that memory from growing.
pub fn summary_level(layout: &Layout) -> u32 {
    let fits = |&level: &u32| layout.cells(level).map(u64::from).iter().product::<u64>() <= 1 << 22;
    (5..7).find(fits).unwrap_or(7)
}

/// What one tile of level 0 adds to the records.
pub struct Measurements {
    nodes: Vec<(Address, NodeRecord)>,
    /// The tile's first cell on the summary level, its cells there, and their corners.
    summary_first: [usize; 2],
    summary_cells: Array2<NodeRecord>,
    summary_heights_m: Array2<f32>,
}

pub struct Records {
    layout: Layout,
    /// From level 1 up; the root stands alone if it is on level 0.
    levels: Vec<Spilled<NodeRecord>>,
    summary_cells: Array2<NodeRecord>,
    pub summary_heights_m: Array2<f32>,
}

impl Measurements {
    pub fn of_tile(layout: &Layout, tile: Address, samples: &Samples) -> Self {
        let [first, last] = layout.span(tile, layout.tile_log2, 0);
        let lines = [0, 1].map(|axis| (first[axis]..=last[axis]).collect());
        let block = Block { heights_m: &samples.heights_m, first: 1, lines };
        let size = [0, 1].map(|axis| (last[axis] - first[axis]).div_ceil(2) as usize);
        let mut extents = Array2::from_fn(size, |x, y| samples.extent([2 * x, 2 * y], 2));
        let (mut nodes, mut summary_cells) =
            (Vec::new(), Array2::filled([1, 1], NodeRecord::EMPTY));
        let summary_level = summary_level(layout);
        for level in 1..=layout.tile_log2 {
            let cells = with_errors(&extents, &block.cell_errors_m(1 << level));
            if level <= layout.root_level {
                gather(layout, level, first.map(|line| line >> level), &cells, &mut nodes);
            }
            if level == summary_level {
                summary_cells = cells;
            }
            extents = halve(&extents);
        }
        let corners = [summary_cells.width + 1, summary_cells.height() + 1];
        let at = |line: usize| (line << summary_level) + 1;
        let summary_heights_m = Array2::from_fn(corners, |x, y| samples.heights_m[[at(x), at(y)]]);
        let summary_first = first.map(|line| (line >> summary_level) as usize);
        Self { nodes, summary_first, summary_cells, summary_heights_m }
    }
}

impl Records {
    pub fn new(layout: Layout) -> Self {
        let records = |level| {
            Spilled::new(
                layout.nodes(level).map(|side| side as usize),
                NodeRecord::EMPTY,
                BAND_BYTES,
            )
        };
        let cells = layout.cells(summary_level(&layout));
        Self {
            layout,
            levels: (1..=layout.root_level).map(records).collect(),
            summary_cells: Array2::filled(cells.map(|side| side as usize), NodeRecord::EMPTY),
            summary_heights_m: Array2::filled(cells.map(|side| side as usize + 1), 0.0),
        }
    }

    pub fn add(&mut self, tile: &Measurements) -> io::Result<()> {
        paste(&tile.summary_cells, &mut self.summary_cells, tile.summary_first);
        paste(&tile.summary_heights_m, &mut self.summary_heights_m, tile.summary_first);
        self.merge(&tile.nodes)
    }

    /// Completes the records once every tile has been added, and returns the root's.
    pub fn finish(&mut self) -> io::Result<NodeRecord> {
        self.measure_wide_cells()?;
        (2..=self.layout.root_level).try_for_each(|level| self.raise(level))?;
        match self.levels.last_mut() {
            Some(top) => top.at([0, 0]).copied(),
            None => Ok(self
                .summary_cells
                .values
                .iter()
                .copied()
                .fold(NodeRecord::EMPTY, NodeRecord::union)),
        }
    }

    /// The record of a node above level 0.
    pub fn at(&mut self, node: Address) -> io::Result<&mut NodeRecord> {
        self.levels[node.level as usize - 1].at([node.x as usize, node.y as usize])
    }

    fn merge(&mut self, nodes: &[(Address, NodeRecord)]) -> io::Result<()> {
        nodes.iter().try_for_each(|&(node, part)| self.at(node).map(|it| *it = it.union(part)))
    }

    fn measure_wide_cells(&mut self) -> io::Result<()> {
        let layout = self.layout;
        let summary_level = summary_level(&layout);
        let lines = [0, 1].map(|axis| {
            let lines = 0..=layout.cells(summary_level)[axis];
            lines.map(|line| layout.sample(axis, summary_level, line.into())).collect()
        });
        let block = Block { heights_m: &self.summary_heights_m, first: 0, lines };
        let (mut extents, mut nodes) = (halve(&self.summary_cells), Vec::new());
        for level in summary_level + 1..=layout.root_level {
            if level > layout.tile_log2 {
                let errors_m = block.cell_errors_m(1 << (level - summary_level));
                gather(&layout, level, [0; 2], &with_errors(&extents, &errors_m), &mut nodes);
            }
            extents = halve(&extents);
        }
        self.merge(&nodes)
    }

    /// Makes each node of a level outreach its children, and the nodes that touch it a whole
    /// patch's worth of levels down. See docs/grid.md.
    fn raise(&mut self, level: u32) -> io::Result<()> {
        let patch = self.layout.patch_cells() as usize;
        let [below @ .., children, this] = &mut self.levels[..level as usize] else {
            return Ok(());
        };
        let far_level = (below.len() + 1).checked_sub(self.layout.patch_log2 as usize);
        let mut far_below = far_level.map(|at| &mut below[at]);
        let [width, height] = this.size;
        for node in (0..height).flat_map(|y| (0..width).map(move |x| [x, y])) {
            let own = children.window(node.map(|line| 2 * line), node.map(|line| 2 * line + 1))?;
            let first = node.map(|line| (line * patch).saturating_sub(1));
            let last = node.map(|line| (line + 1) * patch);
            let touching = far_below.as_mut().map(|plane| plane.window(first, last)).transpose()?;
            let finer = own
                .chain(touching.into_iter().flatten())
                .fold(NodeRecord::EMPTY, NodeRecord::union);
            let error_m = finer.error_m / (1.0 - MORPH_BAND);
            let record = this.at(node)?;
            *record = record.union(NodeRecord { error_m, drawn: 0, ..finer });
        }
        Ok(())
    }
}

/// Lists, for each node that lies on `cells` or within one cell of them, what they add to it.
fn gather(
    layout: &Layout,
    level: u32,
    first_cell: [u32; 2],
    cells: &Array2<NodeRecord>,
    nodes: &mut Vec<(Address, NodeRecord)>,
) {
    let shift = layout.patch_log2;
    let reach = |axis: usize, count: usize| -> RangeInclusive<u32> {
        let last = ((first_cell[axis] + count as u32) >> shift).min(layout.nodes(level)[axis] - 1);
        first_cell[axis].saturating_sub(1) >> shift..=last
    };
    for y in reach(1, cells.height()) {
        for x in reach(0, cells.width) {
            let local = |axis: usize, cell: u32| cell.saturating_sub(first_cell[axis]) as usize;
            let first = [0, 1].map(|axis| local(axis, ([x, y][axis] << shift).saturating_sub(1)));
            let last = [0, 1].map(|axis| local(axis, ([x, y][axis] + 1) << shift));
            let part = cells.window(first, last).fold(NodeRecord::EMPTY, NodeRecord::union);
            nodes.push((Address::new(level, x, y), part));
        }
    }
}

fn with_errors(extents: &Array2<NodeRecord>, errors_m: &Array2<f32>) -> Array2<NodeRecord> {
    let add =
        |(cell, error_m): (&NodeRecord, _)| NodeRecord { error_m: cell.error_m + error_m, ..*cell };
    let values = extents.values.iter().zip(&errors_m.values).map(add).collect();
    Array2 { width: extents.width, values }
}

fn halve(cells: &Array2<NodeRecord>) -> Array2<NodeRecord> {
    let (width, height) = (cells.width, cells.height());
    Array2::from_fn([width.div_ceil(2), height.div_ceil(2)], |x, y| {
        let (east, south) = ((2 * x + 1).min(width - 1), (2 * y + 1).min(height - 1));
        let north = cells[[2 * x, 2 * y]].union(cells[[east, 2 * y]]);
        north.union(cells[[2 * x, south]]).union(cells[[east, south]])
    })
}

fn paste<T: Copy>(piece: &Array2<T>, whole: &mut Array2<T>, [x, y]: [usize; 2]) {
    for row in 0..piece.height() {
        whole.values[(y + row) * whole.width + x..][..piece.width].copy_from_slice(piece.row(row));
    }
}
