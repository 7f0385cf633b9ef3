//! The shared handle to a terrain.

use std::fmt;
use std::sync::Arc;

use super::cache::TileCache;
use super::tile::{MASK_DATA, Samples, Tile};
use super::vertex_bounds::BoundPacking;
use super::{Description, Drape, Outline, TileSource};
use crate::geom::{Aabb, Address, Array2, Layout, Rect};
use crate::{Error, Result};

/// A heightfield, ready to draw and to query. Tiles are read when they are needed, so its size
/// does not matter. Clones are cheap and share everything; any thread may use one.
///
/// ```
/// let ramp = orogen::Terrain::from_heights([2, 2], [10.0, 10.0], vec![0.0, 4.0, 0.0, 4.0])?;
/// assert_eq!(ramp.height_at(5.0, 5.0)?, Some(2.0));
/// assert_eq!(ramp.height_at(-1.0, 5.0)?, None);
/// assert!(ramp.raycast([0.0, 1.0, 5.0], [1.0, 0.0, 0.0])?.is_some());
/// # Ok::<(), orogen::Error>(())
/// ```
#[derive(Clone)]
pub struct Terrain {
    shared: Arc<Shared>,
    exaggeration: f64,
}

struct Shared {
    source: Box<dyn TileSource>,
    /// A copy that is read with no dynamic call.
    layout: Layout,
    cache: TileCache,
}

impl Terrain {
    pub(crate) fn new(source: impl TileSource) -> Self {
        let layout = source.description().layout;
        let shared = Shared { source: Box::new(source), layout, cache: TileCache::default() };
        Self { shared: Arc::new(shared), exaggeration: 1.0 }
    }

    /// The same terrain with its stored heights multiplied by `factor`.
    pub fn exaggerated(&self, factor: f64) -> Result<Self> {
        if !(1e-6..=1e6).contains(&factor) {
            return Err(Error::setting("the exaggeration must be 1e-6 to 1e6"));
        }
        Ok(Self { shared: Arc::clone(&self.shared), exaggeration: factor })
    }

    /// The factor on the stored heights.
    pub fn exaggeration(&self) -> f64 {
        self.exaggeration
    }

    /// Samples from west to east and from north to south.
    pub fn size(&self) -> [u32; 2] {
        self.layout().last.map(|last| last + 1)
    }

    /// Metres between samples along x and z.
    pub fn spacing_m(&self) -> [f64; 2] {
        self.description().grid.spacing_m
    }

    /// The lowest and highest corner of the box around the terrain, in world space.
    pub fn bounds_m(&self) -> [[f64; 3]; 2] {
        let heights_m = self.outline().root.heights_m(self.exaggeration);
        let bounds = Aabb::over([[0; 2], self.layout().last], self.spacing_m(), heights_m);
        [bounds.min.into(), bounds.max.into()]
    }

    /// The colour image that came with the heights.
    pub fn drape(&self) -> Option<&Drape> {
        self.source().drape()
    }

    pub(crate) fn source(&self) -> &dyn TileSource {
        &*self.shared.source
    }

    pub(crate) fn description(&self) -> &Description {
        self.source().description()
    }

    pub(crate) fn outline(&self) -> Outline {
        self.source().outline()
    }

    pub(crate) fn packing(&self) -> BoundPacking {
        BoundPacking::new(&self.outline().root, self.spacing_m())
    }

    pub(crate) fn layout(&self) -> &Layout {
        &self.shared.layout
    }

    pub(crate) fn name(&self) -> &str {
        self.source().name()
    }

    /// A tile, from the small cache that queries share.
    pub(crate) fn tile(&self, address: Address) -> Result<Arc<Tile>> {
        self.shared.cache.get(self.source(), address)
    }

    /// The heights and the mask of a rectangle of a level. Past the terrain, its edge repeats.
    pub(crate) fn window(&self, level: u32, rect: Rect) -> Result<Samples> {
        let layout = self.layout();
        let inside = rect.clamped(layout.lines(level));
        let (mut heights_m, mut mask) = (Array2::filled(inside.size(), 0.0), None);
        let tiles = inside.coarser(layout.tile_log2).clamped(Rect::of_size(layout.tiles(level)));
        for at in tiles.points() {
            let tile = self.tile(Address::at(level, at))?;
            let span = Rect::point(at).finer(layout.tile_log2).corners().grown(1);
            let part = inside.within(span);
            let (first, part) = (inside.place(part.first), part.from(span.first));
            heights_m.paste(first, &tile.samples.heights_m, part);
            if let Some(own) = &tile.samples.mask {
                let blank = || Array2::filled(inside.size(), MASK_DATA);
                mask.get_or_insert_with(blank).paste(first, own, part);
            }
        }
        let whole = |plane: Array2<f32>| match inside == rect {
            true => plane,
            false => plane.cut_repeating(rect.from(inside.first)),
        };
        Ok(Samples { heights_m: whole(heights_m), smooth_m: None, mask: mask.map(whole) })
    }
}

impl fmt::Debug for Terrain {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "Terrain({}, {:?})", self.name(), self.size())
    }
}
