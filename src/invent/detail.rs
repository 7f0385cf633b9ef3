//! A source with levels of invented relief under its own.

use std::num::NonZeroUsize;
use std::sync::Arc;

use lru::LruCache;
use parking_lot::Mutex;

use super::estimate::{self, Field, Glimpse, Limit, parents};
use super::relief::{MAX_RISE, RIM, Source};
use crate::geom::{Address, Array2, Layout, Rect};
use crate::terrain::tile::{NodeRecord, Samples, Tile, lesser};
use crate::terrain::vertex_bounds::VertexBound;
use crate::terrain::{Description, Drape, Outline, Part, Terrain, TileSource};
use crate::{Error, Result};

pub const MAX_DETAIL: u32 = 12;
/// The error that relief is taken to add where the source has none, in cells' widths.
const RELIEF_ERROR: f32 = 0.22;
/// What the source's boxes are raised and lowered by, in cells' widths: for the relief, and for the
/// slopes beside them, which the descendants of the finest vertices now reach.
const HEADROOM: f32 = MAX_RISE + 0.8;
/// A tile of detail depends on the source's samples and bounds no farther away than this.
const REACH: i32 = 12;
const CACHED_BOUNDS: NonZeroUsize = NonZeroUsize::new(64).unwrap();

type Bounds = Arc<Array2<VertexBound>>;

pub fn most_detail(layout: &Layout) -> u32 {
    let fits = (Layout::MAX_SIDE - 1) / layout.last[0].max(layout.last[1]);
    fits.ilog2().min(MAX_DETAIL)
}

pub struct Detailed {
    base: Terrain,
    description: Description,
    levels: u32,
    cell_m: f32,
    /// Those of the source's finest tiles, by address and revision.
    bounds: Mutex<LruCache<(Address, u64), Bounds>>,
}

impl Detailed {
    pub fn new(base: Terrain, levels: u32) -> Result<Self> {
        let (source, layout) = (base.description(), base.layout());
        let most = most_detail(layout);
        if levels > most {
            let cause =
                format!("{} takes at most {most} levels of detail, not {levels}", base.name());
            return Err(Error::setting(cause).with_limit(most));
        }
        let (last, root_level) =
            (layout.last.map(|last| last << levels), layout.root_level + levels);
        let description = Description {
            layout: Layout { last, root_level, ..*layout },
            origin: source.origin.map(|line| line << levels),
            detail: levels,
            ..source.clone()
        };
        let cell_m = (source.grid.spacing_m[0] * source.grid.spacing_m[1]).sqrt() as f32;
        let bounds = Mutex::new(LruCache::new(CACHED_BOUNDS));
        let mut it = Self { base, description, levels, cell_m, bounds };
        it.description.root = it.outline().root;
        Ok(it)
    }

    /// That of the source, if the tile is one of its own.
    fn coarse_tile(&self, address: Address) -> Option<Address> {
        address.level.checked_sub(self.levels).map(|level| Address { level, ..address })
    }

    /// A larger bound gives a larger one, so parents stay over their children.
    fn widened_bound(&self, bound: VertexBound) -> VertexBound {
        let (own_m, added_m) = (1.1 * bound.error_m, RELIEF_ERROR * self.cell_m);
        let error_m = (own_m * own_m + added_m * added_m).sqrt();
        VertexBound { error_m, top_m: bound.top_m + HEADROOM * self.cell_m, ..bound }
    }

    /// `level` is the source's. What is added grows faster than morphing needs, which makes up for
    /// the source's finest boxes having no margin.
    fn widened_node(&self, level: u32, node: NodeRecord) -> NodeRecord {
        let (rise_m, added_m) = (HEADROOM * self.cell_m, RELIEF_ERROR * self.cell_m);
        let error_m = node.error_m + (0..level).fold(added_m, |added_m, _| 1.45 * added_m);
        NodeRecord { min_m: node.min_m - rise_m, max_m: node.max_m + rise_m, error_m, ..node }
    }

    fn widened_tile(&self, mut tile: Tile) -> Tile {
        let level = tile.address.level;
        let nodes = tile.nodes.values.iter_mut().filter(|node| **node != NodeRecord::EMPTY);
        nodes.for_each(|node| *node = self.widened_node(level, *node));
        tile.address.level += self.levels;
        tile
    }

    fn widened(&self, Part { lines, tile, mut bounds }: Part) -> Part {
        let all = bounds.iter_mut().flat_map(|it| &mut it.values);
        all.for_each(|bound| *bound = self.widened_bound(*bound));
        Part { lines, tile: self.widened_tile(tile), bounds }
    }

    /// The source's own, at the corners of some of its cells.
    fn source_bounds(&self, cells: Rect) -> Result<Array2<VertexBound>> {
        let (source, tile_log2) = (self.base.source(), self.base.layout().tile_log2);
        let unknown = VertexBound { error_m: 0.0, top_m: f32::MAX, has_hole: false };
        let mut bounds = Array2::filled(cells.corners().size(), unknown);
        for at in cells.coarser(tile_log2).points().filter(|_| self.description.has_vertex_bounds) {
            let key = (Address::at(0, at), source.revision_of(Address::at(0, at)));
            let held = self.bounds.lock().get(&key).cloned();
            let own = match held {
                Some(own) => own,
                None => source
                    .whole(key.0)?
                    .bounds
                    .map(Arc::new)
                    .ok_or_else(|| Error::data("no bounds"))?,
            };
            let span = Rect::point(at).finer(tile_log2).corners();
            let part = span.within(cells.corners());
            bounds.paste(cells.place(part.first), &own, part.from(span.first));
            self.bounds.lock().put(key, own);
        }
        Ok(bounds)
    }
}

impl Field for Detailed {
    fn layout(&self) -> Layout {
        self.description.layout
    }

    fn samples(&self, level: u32, lines: Rect) -> Result<Glimpse> {
        let (halvings, spacing_m) = (self.levels - level, self.description.grid.spacing_m);
        let around = lines.coarser(halvings).grown(RIM);
        let samples = self.base.window(0, around)?;
        let source = Source { samples, lines: around, spacing_m, levels: self.levels };
        Ok(Glimpse { samples: source.refine(halvings, lines), hidden_m: None })
    }

    fn limits(&self, level: u32, cells: Rect) -> Result<Option<Array2<Limit>>> {
        if level < self.levels {
            return Ok(None);
        }
        let (bounds, heights_m) =
            (self.source_bounds(cells)?, self.base.window(0, cells.corners().grown(1))?.heights_m);
        let odd = (cells.first[0] + cells.first[1]) as usize % 2;
        Ok(Some(Array2::from_fn(cells.size(), |x, y| {
            let [one, other] =
                parents([x + odd, y]).map(|[x, y]| self.widened_bound(bounds[[x - odd, y]]));
            let corners = NodeRecord::of_heights(heights_m.window([x, y], [x + 3, y + 3]));
            let NodeRecord { min_m, max_m, error_m, .. } = self.widened_node(0, corners);
            let top_m = lesser(max_m, lesser(one.top_m, other.top_m));
            Limit::new(lesser(one.error_m, other.error_m), 0.68 * error_m, top_m, -min_m)
        })))
    }
}

impl TileSource for Detailed {
    fn name(&self) -> &str {
        self.base.name()
    }

    fn description(&self) -> &Description {
        &self.description
    }

    fn outline(&self) -> Outline {
        let outline = self.base.outline();
        Outline { root: self.widened_node(self.base.layout().root_level, outline.root), ..outline }
    }

    fn tile(&self, address: Address) -> Result<Tile> {
        match self.coarse_tile(address) {
            Some(own) => self.base.source().tile(own).map(|tile| self.widened_tile(tile)),
            None => estimate::tile(self, address),
        }
    }

    fn whole(&self, address: Address) -> Result<Part> {
        let Some(own) = self.coarse_tile(address) else {
            let part = estimate::whole(self, address)?;
            let bounds = part.bounds.filter(|_| self.description.has_vertex_bounds);
            return Ok(Part { bounds, ..part });
        };
        self.base.source().whole(own).map(|part| self.widened(part))
    }

    fn revision(&self) -> u64 {
        self.base.source().revision()
    }

    fn revision_of(&self, tile: Address) -> u64 {
        let Some(own) = self.coarse_tile(tile) else {
            let shift = self.description.layout.tile_log2 + tile.level;
            return self.revision_in(Rect::point(tile.point()).finer(shift));
        };
        self.base.source().revision_of(own)
    }

    fn revision_in(&self, lines: Rect) -> u64 {
        self.base.source().revision_in(lines.coarser(self.levels).grown(REACH))
    }

    fn changed_part(&self, tile: Address, since: u64) -> Result<Part> {
        match self.coarse_tile(tile) {
            Some(own) => self.base.source().changed_part(own, since).map(|it| self.widened(it)),
            None => self.whole(tile),
        }
    }

    fn changes_since(&self, revision: u64) -> Vec<Rect> {
        let changes = self.base.source().changes_since(revision).into_iter();
        changes.map(|rect| rect.grown(RIM).finer(self.levels)).collect()
    }

    fn unedited(&self) -> Option<Box<dyn TileSource>> {
        Some(Box::new(Self::new(self.base.unedited(), self.levels).ok()?))
    }

    fn while_still(&self, work: &mut dyn FnMut()) {
        self.base.source().while_still(work);
    }

    fn few_samples(&self, lines: Rect) -> Option<Result<Samples>> {
        Some(self.samples(0, lines).map(|it| it.samples))
    }

    fn is_remote(&self) -> bool {
        self.base.source().is_remote()
    }

    fn drape(&self) -> Option<&Drape> {
        self.base.drape()
    }

    fn bytes_read(&self) -> u64 {
        self.base.source().bytes_read()
    }
}
