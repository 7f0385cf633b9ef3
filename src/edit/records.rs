//! Node records around an edit, to the bit as `bake::records` would store them.

use super::ground::{Changes, Ground};
use super::memo::{Memo, Sheet};
use super::overlay::{NODES, Overlay};
use crate::Result;
use crate::bake::records::{
    base_level, cells_around, complete, levels_around, measure_cells, union_of,
};
use crate::geom::{Address, Array2, Rect};
use crate::terrain::tile::{NodeRecord, Samples};

/// The cells' own extents and errors.
#[derive(Default)]
pub struct Cells(Memo<NodeRecord>);

/// Returns the nodes that changed, as [`Cells::update`] does.
pub fn of_leaves(overlay: &mut Overlay, samples: Rect) -> Result<Rect> {
    let (layout, side) = (overlay.layout, overlay.layout.patch_cells() as usize);
    let nodes =
        samples.touching().coarser(layout.patch_log2).within(Rect::of_size(layout.nodes(0)));
    let lines = nodes.finer(layout.patch_log2).corners().grown(1);
    let Ground { heights_m, mask } = Ground::read(overlay, lines)?;
    let samples = Samples { heights_m, smooth_m: None, mask: Some(mask) };
    let records = Array2::from_fn(nodes.size(), |x, y| samples.extent([x * side, y * side], side));
    overlay.write(&NODES, 0, nodes, &records)
}

impl Cells {
    pub fn update(&mut self, overlay: &mut Overlay, level: u32, below: &[Changes]) -> Result<Rect> {
        let (layout, base) = (overlay.layout, base_level(level));
        let (on_terrain, patch_log2) = (Rect::of_size(layout.cells(level)), layout.patch_log2);
        let sheet = Sheet { level, block_log2: layout.tile_log2 - (level - base) };
        let Changes { heights, mask, .. } = below[base as usize];
        let moved = heights.union(mask).touching().coarser(level - base).within(on_terrain);
        self.0.forget(sheet, moved);
        let over =
            |finer: u32| below[finer as usize].nodes.finer(patch_log2).coarser(level - finer);
        let moved =
            levels_around(&layout, level).into_iter().flatten().map(over).fold(moved, Rect::union);
        let nodes =
            moved.grown(1).coarser(patch_log2).union(below[level as usize - 1].nodes.coarser(1));
        let nodes = nodes.within(Rect::of_size(layout.nodes(level)));
        if nodes.is_empty() {
            return Ok(nodes);
        }
        let cells = cells_around(&layout, nodes).within(on_terrain);
        let measured = self.0.get(sheet, cells, NodeRecord::EMPTY, |tile, cells| {
            let tile = &overlay.held(Address::at(base, tile))?.tile;
            Ok(measure_cells(&layout, level, tile.address, &tile.samples, cells))
        })?;
        let record = |at| {
            let own = cells_around(&layout, Rect::point(at)).within(cells).from(cells.first);
            complete(&layout, Address::at(level, at), union_of(&measured, own), |level, nodes| {
                overlay.read(&NODES, level, nodes).map(|records| union_of(&records, records.rect()))
            })
        };
        let values = nodes.points().map(record).collect::<Result<_>>()?;
        overlay.write(&NODES, level, nodes, &Array2 { width: nodes.size()[0], values })
    }
}
