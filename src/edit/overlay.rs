//! The edited tiles over a source's, read and written as one plane for each level.

use std::num::NonZeroUsize;
use std::sync::Arc;

use lru::LruCache;
use rustc_hash::FxHashMap;

use crate::geom::{Address, Array2, Layout, Rect};
use crate::terrain::tile::{MASK_DATA, NodeRecord, Tile};
use crate::terrain::vertex_bounds::VertexBound;
use crate::terrain::{Part, TileSource};
use crate::{Error, Result};

/// Edited tiles of all levels. Each takes about 300 KiB.
const MAX_TILES: u32 = 12_288;
/// Tiles of the source that are kept for the next edit, which is likely to be near the last.
const READ_TILES: NonZeroUsize = NonZeroUsize::new(256).unwrap();

#[derive(Clone)]
pub struct Held {
    pub tile: Tile,
    /// Empty if the terrain has none.
    pub bounds: Array2<VertexBound>,
}

pub type Tiles = FxHashMap<Address, Arc<Held>>;
type Reversal = Box<dyn FnOnce(&mut Tiles) + Send + Sync>;

#[derive(Clone, Copy, PartialEq)]
enum Kind {
    Samples,
    Bounds,
    Nodes,
}

/// One of the arrays of a tile.
pub struct Plane<T> {
    kind: Kind,
    /// What a tile without it holds.
    absent: T,
    get: fn(&Held) -> Option<&Array2<T>>,
    get_mut: fn(&mut Held) -> &mut Array2<T>,
}

pub const HEIGHTS: Plane<f32> = Plane {
    kind: Kind::Samples,
    absent: 0.0,
    get: |it| Some(&it.tile.samples.heights_m),
    get_mut: |it| &mut it.tile.samples.heights_m,
};
pub const SMOOTH: Plane<f32> = Plane {
    kind: Kind::Samples,
    absent: 0.0,
    get: |it| it.tile.samples.smooth_m.as_ref().or(Some(&it.tile.samples.heights_m)),
    get_mut: |it| {
        let samples = &mut it.tile.samples;
        samples.smooth_m.get_or_insert_with(|| samples.heights_m.clone())
    },
};
pub const MASK: Plane<f32> = Plane {
    kind: Kind::Samples,
    absent: MASK_DATA,
    get: |it| it.tile.samples.mask.as_ref(),
    get_mut: |it| {
        let size = [it.tile.samples.heights_m.width; 2];
        it.tile.samples.mask.get_or_insert_with(|| Array2::filled(size, MASK_DATA))
    },
};
pub const BOUNDS: Plane<VertexBound> = Plane {
    kind: Kind::Bounds,
    absent: VertexBound::NONE,
    get: |it| Some(&it.bounds),
    get_mut: |it| &mut it.bounds,
};
pub const NODES: Plane<NodeRecord> = Plane {
    kind: Kind::Nodes,
    absent: NodeRecord::EMPTY,
    get: |it| Some(&it.tile.nodes),
    get_mut: |it| &mut it.tile.nodes,
};

pub struct Overlay {
    pub base: Arc<dyn TileSource>,
    pub layout: Layout,
    pub edited: Tiles,
    read: LruCache<Address, Arc<Held>>,
    /// Since the last [`Self::keep`] or [`Self::revert`]: the samples of each tile that were
    /// written, and whether it is new; and how to take the writes back.
    written: FxHashMap<Address, (Rect, bool)>,
    reversals: Vec<Reversal>,
}

impl Kind {
    fn stride_log2(self, layout: &Layout) -> u32 {
        if self == Self::Nodes { layout.tile_nodes_log2() } else { layout.tile_log2 }
    }

    /// What the array of a tile covers.
    fn span(self, layout: &Layout, tile: [i32; 2]) -> Rect {
        let cells = Rect::point(tile).finer(self.stride_log2(layout));
        match self {
            Self::Samples => cells.corners().grown(1),
            Self::Bounds => cells.corners(),
            Self::Nodes => cells,
        }
    }

    fn extent(self, layout: &Layout, level: u32) -> Rect {
        match self {
            Self::Samples => layout.lines(level),
            Self::Bounds => Rect::of_size(layout.cells(level + 1)).finer(1).corners(),
            Self::Nodes => Rect::of_size(layout.nodes(level)),
        }
    }

    /// What a write to `rect` covers, with the copies of the terrain's edge.
    fn reach(self, layout: &Layout, level: u32, mut rect: Rect) -> Rect {
        for axis in (0..2).filter(|_| self == Self::Samples) {
            rect.first[axis] -= i32::from(rect.first[axis] == 0);
            if rect.end[axis] == layout.lines(level).end[axis] {
                rect.end[axis] += layout.tile_cells() as i32 + 1;
            }
        }
        rect
    }
}

impl Overlay {
    pub fn new(base: Arc<dyn TileSource>, edited: Tiles) -> Self {
        let (layout, read) = (base.description().layout, LruCache::new(READ_TILES));
        Self { base, layout, edited, read, written: FxHashMap::default(), reversals: Vec::new() }
    }

    pub fn held(&mut self, address: Address) -> Result<&Arc<Held>> {
        if let Some(held) = self.edited.get(&address) {
            return Ok(held);
        }
        self.read.try_get_or_insert(address, || {
            let Part { tile, bounds, .. } = self.base.whole(address)?;
            Ok(Arc::new(Held {
                tile,
                bounds: bounds.unwrap_or(Array2 { width: 0, values: Vec::new() }),
            }))
        })
    }

    /// Past the terrain, its edge repeats.
    pub fn read<T: Copy>(&mut self, plane: &Plane<T>, level: u32, rect: Rect) -> Result<Array2<T>> {
        let (layout, kind) = (self.layout, plane.kind);
        let inside = rect.clamped(kind.extent(&layout, level));
        let mut values = Array2::filled(inside.size(), plane.absent);
        let tiles = inside.coarser(kind.stride_log2(&layout));
        for at in tiles.clamped(Rect::of_size(layout.tiles(level))).points() {
            let span = kind.span(&layout, at);
            let part = inside.within(span);
            if let Some(own) = (plane.get)(self.held(Address::at(level, at))?) {
                values.paste(inside.place(part.first), own, part.from(span.first));
            }
        }
        Ok(if inside == rect { values } else { values.cut_repeating(rect.from(inside.first)) })
    }

    /// Writes to every tile that has a copy of `rect`. Returns the part of it that changed.
    pub fn write<T: Copy + PartialEq + Send + Sync + 'static>(
        &mut self,
        plane: &Plane<T>,
        level: u32,
        rect: Rect,
        values: &Array2<T>,
    ) -> Result<Rect> {
        let (layout, kind, mut changed) = (self.layout, plane.kind, Rect::EMPTY);
        let reach = kind.reach(&layout, level, rect);
        let tiles = reach.grown(2).coarser(kind.stride_log2(&layout));
        for at in tiles.within(Rect::of_size(layout.tiles(level))).points() {
            let (address, span) = (Address::at(level, at), kind.span(&layout, at));
            let part = reach.within(span);
            if part.is_empty() {
                continue;
            }
            let (new, own) = (values.cut_repeating(part.from(rect.first)), part.from(span.first));
            let differing = match (plane.get)(self.held(address)?) {
                Some(old) => differing(old.rows(own), &new),
                None => differing(std::iter::repeat(&vec![plane.absent; new.width][..]), &new),
            };
            if !differing.is_empty() {
                self.put(plane, address, differing.moved(own.first), new.cut(differing))?;
                changed = changed.union(differing.moved(part.first).clamped(rect));
            }
        }
        Ok(changed)
    }

    fn put<T: Copy + Send + Sync + 'static>(
        &mut self,
        plane: &Plane<T>,
        address: Address,
        part: Rect,
        new: Array2<T>,
    ) -> Result<()> {
        let is_new = !self.edited.contains_key(&address);
        if is_new && self.edited.len() >= MAX_TILES as usize {
            let cause = format!(
                "edits cover {MAX_TILES} tiles, the most; unless the world is endless, save all of it and open that"
            );
            return Err(Error::setting(cause).with_limit(MAX_TILES));
        }
        let held = match self.edited.remove(&address) {
            Some(held) => held,
            None => Arc::clone(self.held(address)?),
        };
        self.read.pop(&address);
        let (get_mut, first) = (plane.get_mut, part.first.map(|line| line as usize));
        let values = get_mut(Arc::make_mut(self.edited.entry(address).or_insert(held)));
        let (lines, is_new) = self.written.entry(address).or_insert((Rect::EMPTY, is_new));
        if !*is_new {
            let old = values.cut(part);
            self.reversals.push(Box::new(move |tiles| {
                if let Some(held) = tiles.get_mut(&address) {
                    get_mut(Arc::make_mut(held)).paste(first, &old, old.rect());
                }
            }));
        }
        values.paste(first, &new, new.rect());
        *lines = lines.union(match plane.kind {
            Kind::Samples => part.from([1; 2]),
            Kind::Bounds => part,
            Kind::Nodes => Rect::EMPTY,
        });
        Ok(())
    }

    /// Ends an edit. Returns the tiles that it wrote, and which of their samples.
    pub fn keep(&mut self) -> impl Iterator<Item = (Address, Rect)> {
        self.reversals.clear();
        self.written.drain().map(|(tile, (lines, _))| (tile, lines))
    }

    /// Ends an edit that failed, as if it had never begun.
    pub fn revert(&mut self) {
        self.reversals.drain(..).rev().for_each(|reverse| reverse(&mut self.edited));
        for (tile, _) in self.written.drain().filter(|(_, (_, is_new))| *is_new) {
            self.edited.remove(&tile);
        }
    }
}

/// The smallest part of `new` that holds all its differences.
fn differing<'a, T: Copy + PartialEq + 'a>(
    old: impl Iterator<Item = &'a [T]>,
    new: &Array2<T>,
) -> Rect {
    let in_row = |(y, (old, new)): (i32, (&[T], &[T]))| {
        let first = old.iter().zip(new).position(|(old, new)| old != new)?;
        let last = old.iter().zip(new).rposition(|(old, new)| old != new)?;
        Some(Rect::new([first as i32, y], [last + 1 - first, 1]))
    };
    (0..)
        .zip(old.zip(new.values.chunks(new.width)))
        .filter_map(in_row)
        .fold(Rect::EMPTY, Rect::union)
}
