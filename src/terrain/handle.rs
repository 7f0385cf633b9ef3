//! The shared handle to a terrain.

use std::fmt;
use std::sync::Arc;

use glam::{DVec2, DVec3};
use parking_lot::Mutex;

use super::cache::TileCache;
use super::tile::{MASK_DATA, NodeRecord, Samples, Tile};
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
    /// Metres between the samples of level 0, and the place of its first.
    cell_m: DVec2,
    corner_m: DVec2,
    cache: TileCache,
    /// The finest tile of each job that reads ahead.
    reading: Mutex<Vec<Address>>,
    /// The terrain under this one's detail.
    coarse: Option<Terrain>,
}

/// An endless world's home is this many of its source's cells wide.
const HOME_CELLS: f64 = 2048.0;
const BOUNDED_RANGE_M: f64 = 100e3;
const MAX_READS_AHEAD: usize = 16;

impl Terrain {
    pub(crate) fn new(source: impl TileSource) -> Self {
        Self::over(Box::new(source), None)
    }

    pub(crate) fn over(source: Box<dyn TileSource>, coarse: Option<Self>) -> Self {
        let &Description { layout, origin, detail, ref grid, .. } = source.description();
        let cell_m = DVec2::from(grid.spacing_m) / f64::from(1 << detail);
        let corner_m = cell_m * DVec2::from(origin.map(|line| f64::from(-line)));
        let cache = TileCache::default();
        let shared =
            Shared { source, layout, cell_m, corner_m, cache, reading: Mutex::default(), coarse };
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

    /// The source's samples from west to east and from north to south.
    pub fn size(&self) -> [u32; 2] {
        self.coarse().layout().last.map(|last| last + 1)
    }

    /// Metres between the source's samples along x and z.
    pub fn spacing_m(&self) -> [f64; 2] {
        self.description().grid.spacing_m
    }

    /// The lowest and highest corner of the box around the terrain, in world space.
    pub fn bounds_m(&self) -> [[f64; 3]; 2] {
        let bounds = self.box_over([[0; 2], self.layout().last], &self.outline().root);
        [bounds.min.into(), bounds.max.into()]
    }

    /// The colour image that came with the heights.
    pub fn drape(&self) -> Option<&Drape> {
        self.source().drape()
    }

    /// Sets the memory for the tiles that queries have read, for all clones. By default it is 32 MiB, and a
    /// sample takes a little over four bytes.
    pub fn set_cache_mib(&self, mib: u32) {
        self.shared.cache.resize(u64::from(mib) << 20);
    }

    /// Metres between the samples of level 0, which are closer than the source's under detail.
    #[inline]
    pub(crate) fn cell_m(&self) -> DVec2 {
        self.shared.cell_m
    }

    /// From a column and a row of level 0 to world space.
    #[inline]
    pub(crate) fn place_m(&self, samples: DVec2) -> DVec2 {
        samples * self.shared.cell_m + self.shared.corner_m
    }

    /// The reverse.
    #[inline]
    pub(crate) fn samples_at(&self, place_m: DVec2) -> DVec2 {
        (place_m - self.shared.corner_m) / self.shared.cell_m
    }

    /// The box over some samples of level 0, in world space.
    pub(crate) fn box_over(&self, span: [[u32; 2]; 2], extent: &NodeRecord) -> Aabb {
        let heights_m = extent.heights_m(self.exaggeration);
        let [min, max] = [0, 1].map(|end| {
            let place_m = self.place_m(span[end].map(f64::from).into());
            DVec3::new(place_m.x, heights_m[end], place_m.y)
        });
        Aabb { min, max }
    }

    /// How far east and south of the origin the ground reaches that first views, camera paths and
    /// scattered objects cover: all of it, unless it is endless.
    pub(crate) fn home_m(&self) -> [f64; 2] {
        let [east_m, _, south_m] = self.bounds_m()[1];
        match self.description().is_endless() {
            true => self.spacing_m().map(|spacing_m| HOME_CELLS * spacing_m),
            false => [east_m, south_m],
        }
    }

    /// How far from an eye the error bound holds. An endless world cannot keep it for ever, and
    /// lets it grow where haze hides the ground.
    pub(crate) fn bounded_range_m(&self, eye: DVec3) -> f64 {
        if !self.description().is_endless() {
            return f64::INFINITY;
        }
        let cells_m = 2.0 * HOME_CELLS * DVec2::from(self.spacing_m()).max_element();
        BOUNDED_RANGE_M.max(cells_m).max(10.0 * (eye.y - self.bounds_m()[1][1]))
    }

    /// Whether the bounds of the tiles under one are estimates.
    pub(crate) fn has_guessed_children(&self, tile: Address) -> bool {
        let description = self.description();
        tile.level <= description.detail
            || description.is_endless() && self.source().revision_of(tile) == 0
    }

    /// This as it was opened. Objects are set on that, and follow the edits when they are drawn.
    pub(crate) fn unedited(&self) -> Self {
        let Some(source) = self.source().unedited() else { return self.clone() };
        let coarse = self.shared.coarse.as_ref().map(Self::unedited);
        Self { exaggeration: self.exaggeration, ..Self::over(source, coarse) }
    }

    /// This without its detail. It need not have the same exaggeration.
    pub(crate) fn coarse(&self) -> &Self {
        self.shared.coarse.as_ref().unwrap_or(self)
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

    /// A tile, from the cache that queries share.
    pub(crate) fn tile(&self, address: Address) -> Result<Arc<Tile>> {
        self.shared.cache.get(self.source(), address)
    }

    /// The same, if it is there.
    pub(crate) fn held_tile(&self, address: Address) -> Option<Arc<Tile>> {
        self.shared.cache.held(&(address, self.source().revision_of(address)))
    }

    /// Has tiles read into the cache, unless too many are under way. A query that waits reports a failure.
    pub(super) fn read_ahead(&self, tiles @ [_, last]: [Address; 2]) {
        let mut reading = self.shared.reading.lock();
        if reading.len() < MAX_READS_AHEAD && !reading.contains(&last) {
            reading.push(last);
            let terrain = self.clone();
            rayon::spawn(move || {
                // The pool would abort on a panic, as of a host's own source.
                let read = || tiles.into_iter().for_each(|it| drop(terrain.tile(it)));
                drop(std::panic::catch_unwind(std::panic::AssertUnwindSafe(read)));
                terrain.shared.reading.lock().retain(|it| *it != last);
            });
        }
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
