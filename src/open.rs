//! Any input to a terrain: picks the reader, and bakes what needs it.

use std::fs::File;
use std::io::{self, Cursor, Write};
use std::ops::ControlFlow;
use std::path::Path;
use std::sync::Arc;

use tempfile::{SpooledData, SpooledTempFile};

use crate::bake::generator::{Preset, Recipe};
use crate::bake::{BakeOptions, Voids, import, write_drape};
use crate::edit::Edited;
use crate::invent::{Detailed, Endless};
use crate::sources::FileSource;
use crate::store::container::{Container, ContainerWriter};
use crate::store::{ByteSource, cannot_write, open_url, public_name, url_of, write_whole};
use crate::terrain::drape::{DrapeShape, DrapeSource};
use crate::terrain::format::{TERRAIN_FILE, drape_codec};
use crate::terrain::grid::{Grid, MemorySource, RowSource};
use crate::terrain::{Description, Drape, Picture, Terrain, TerrainRows, color};
use crate::{Error, ErrorKind, Result};

/// Heights that have yet to be baked. They are read in strips, so they need not fit in memory.
///
/// ```
/// use std::ops::ControlFlow;
/// use orogen::{BakeOptions, Heights};
///
/// let slope = Heights::from_rows([300, 200], [10.0, 10.0], |row, heights_m| {
///     heights_m.fill(row as f32);
///     Ok(())
/// });
/// let terrain = slope.bake(&BakeOptions::default(), |_share| ControlFlow::Continue(()))?;
/// assert_eq!(terrain.height_at(0.0, 55.0)?, Some(5.5));
/// # Ok::<(), orogen::Error>(())
/// ```
pub struct Heights {
    source: Box<dyn RowSource>,
    /// What errors call them.
    name: String,
    /// One that is read as it is baked, in place of that in the options.
    pub(crate) drape: Option<DrapeSource>,
}

impl Heights {
    /// Reads the description of an elevation file or of a folder of tiles. A URL counts as in
    /// [`Terrain::open`].
    #[cfg(feature = "codecs")]
    pub fn open(path: impl AsRef<Path>) -> Result<Self> {
        let path = path.as_ref();
        let source: Box<dyn RowSource> = match is_terrain_file(path) {
            true => Box::new(TerrainRows::new(Terrain::open(path)?)),
            false => crate::formats::open(&[path.to_owned()], &Default::default())?,
        };
        Ok(Self::new(source, &public_name(path).display().to_string()))
    }

    /// `read_row` fills the row of that number, counted from the north; NaN is no data. Rows are
    /// asked for from north to south, and more than once if any has no-data.
    pub fn from_rows(
        size: [u32; 2],
        spacing_m: [f64; 2],
        read_row: impl FnMut(u32, &mut [f32]) -> io::Result<()> + Send + 'static,
    ) -> Self {
        let grid = MemorySource::new(size, spacing_m, Vec::new()).grid;
        Self::new(Box::new(HostRows { grid, read_row }), "heights")
    }

    /// As [`from_rows`](Self::from_rows), for a raster on a map. `transform` is GDAL's: the easting of the
    /// north-west corner, a cell's width, 0, that corner's northing, 0, and minus a cell's height. `crs` is WKT or
    /// as in `EPSG:4326`, or empty. Spacing and the heights' unit follow as they do for a file.
    #[cfg(feature = "codecs")]
    pub fn from_map(
        size: [u32; 2],
        transform: [f64; 6],
        crs: &str,
        mut read_row: impl FnMut(u32, &mut [f32]) -> io::Result<()> + Send + 'static,
    ) -> Result<Self> {
        use crate::formats::geo::placement;
        let (ground, unit_m) = placement::of_transform(transform, crs, size)?;
        let mut grid = MemorySource::new(size, ground.spacing_m, Vec::new()).grid;
        (grid.georeference, grid.assumptions) = (ground.georeference, ground.reasons);
        let read_row = move |row, heights: &mut [f32]| {
            read_row(row, heights)
                .map(|()| heights.iter_mut().for_each(|it| *it = (f64::from(*it) * unit_m) as f32))
        };
        Ok(Self::new(Box::new(HostRows { grid, read_row }), "heights"))
    }

    pub(crate) fn new(source: Box<dyn RowSource>, name: &str) -> Self {
        Self { source, name: name.to_owned(), drape: None }
    }

    /// Bakes in memory, on all cores. `progress` hears what share is done, and may cancel; the share
    /// starts again if no-data turns up.
    pub fn bake(
        mut self,
        options: &BakeOptions,
        progress: impl Fn(f64) -> ControlFlow<()> + Sync,
    ) -> Result<Terrain> {
        let mut bytes = Cursor::new(Vec::new());
        let written = import(&mut *self.source, self.drape, options, &mut bytes, &progress);
        let written = written.map_err(|error| naming(&self.name, error))?;
        written.map_err(|cause| Error::io(self.name.as_ref(), "bake", cause))?;
        Terrain::from_source(bytes.into_inner(), &self.name)
    }

    /// As [`bake`](Self::bake), but past `most_bytes` to a file of the system's that goes when the
    /// terrain does.
    pub(crate) fn bake_spooled(
        mut self,
        most_bytes: usize,
        options: &BakeOptions,
        progress: impl Fn(f64) -> ControlFlow<()> + Sync,
    ) -> Result<Terrain> {
        let mut out = SpooledTempFile::new(most_bytes);
        let written = import(&mut *self.source, self.drape, options, &mut out, &progress);
        let written = written.map_err(|error| naming(&self.name, error))?;
        written.map_err(|cause| cannot_write(&std::env::temp_dir(), cause))?;
        match out.into_inner() {
            SpooledData::InMemory(bytes) => Terrain::from_source(bytes.into_inner(), &self.name),
            SpooledData::OnDisk(file) => Terrain::from_source(file, &self.name),
        }
    }

    /// As [`bake`](Self::bake), but to an `.orogen` file, which appears whole or not at all. Memory
    /// holds only a few strips. Returns the file's length.
    pub fn bake_to_file(
        mut self,
        path: impl AsRef<Path>,
        options: &BakeOptions,
        progress: impl Fn(f64) -> ControlFlow<()> + Sync,
    ) -> Result<u64> {
        write_whole(path.as_ref(), |file| {
            let written = import(&mut *self.source, self.drape, options, file, &progress);
            let trimmed = written.map_err(|error| naming(&self.name, error))?.and_then(|length| {
                file.flush()?;
                file.get_ref().set_len(length).map(|()| length)
            });
            trimmed.map_err(|cause| cannot_write(path.as_ref(), cause))
        })
    }
}

struct HostRows<F> {
    grid: Grid,
    read_row: F,
}

impl<F: FnMut(u32, &mut [f32]) -> io::Result<()> + Send> RowSource for HostRows<F> {
    fn grid(&self) -> &Grid {
        &self.grid
    }

    fn read_rows(&mut self, first_row: u32, heights_m: &mut [f32]) -> Result<()> {
        for (row, out) in (first_row..).zip(heights_m.chunks_mut(self.grid.width as usize)) {
            (self.read_row)(row, out).map_err(|cause| {
                Error::data(format!("cannot read row {row}: {cause}")).caused_by(cause)
            })?;
        }
        Ok(())
    }
}

impl Terrain {
    /// Opens an `.orogen` file, which takes the same short time at any size. With the feature
    /// `codecs`, any other elevation file or a folder of tiles is read and baked in memory. With the
    /// feature `http`, `path` may be the `http` or `https` URL of an `.orogen` file or a GeoTIFF.
    pub fn open(path: impl AsRef<Path>) -> Result<Self> {
        let path = path.as_ref();
        #[cfg(feature = "codecs")]
        if !is_terrain_file(path) {
            return Heights::open(path)?.bake(&BakeOptions::default(), carry_on);
        }
        if let Some(url) = url_of(path) {
            let name = public_name(path).display().to_string();
            return Self::of_file(Container::open_remote(open_url(url)?, &name, &TERRAIN_FILE)?);
        }
        let file = File::open(path).map_err(|cause| Error::io(path, "open", cause))?;
        Self::from_source(file, &path.display().to_string())
    }

    /// Opens the `.orogen` file that `source` holds. Errors call it `name`.
    pub fn from_source(source: impl ByteSource, name: &str) -> Result<Self> {
        Self::of_file(Container::open(Box::new(source), name, &TERRAIN_FILE)?)
    }

    fn of_file(file: Container) -> Result<Self> {
        FileSource::open(file).map(Edited::new).map(Self::new)
    }

    /// Bakes `size[0] * size[1]` heights, given row by row from the north. NaN is no data:
    /// enclosed voids are filled, and those that reach the edge become holes.
    pub fn from_heights(size: [u32; 2], spacing_m: [f64; 2], heights_m: Vec<f32>) -> Result<Self> {
        if heights_m.len() as u64 != u64::from(size[0]) * u64::from(size[1]) {
            let ([width, height], count) = (size, heights_m.len());
            return Err(Error::setting(format!("{count} heights do not fill {width} x {height}")));
        }
        let source = Box::new(MemorySource::new(size, spacing_m, heights_m));
        Heights::new(source, "heights").bake(&BakeOptions::default(), carry_on)
    }

    /// A generated world that is made as it is seen, and reaches 2²² samples to each side of the
    /// origin. The same seed gives the same ground on any machine. Its errors are estimates.
    ///
    /// ```
    /// let world = orogen::Terrain::endless(orogen::Preset::Hills, 7)?;
    /// assert!(world.height_at(-3.0e7, 2.0e7)?.is_some());
    /// # Ok::<(), orogen::Error>(())
    /// ```
    pub fn endless(preset: Preset, seed: u64) -> Result<Self> {
        Self::of_recipe(&Recipe::of(preset), seed, BakeOptions::default().patch_size)
    }

    pub(crate) fn of_recipe(recipe: &Recipe, seed: u64, patch_size: u32) -> Result<Self> {
        Endless::generated(recipe, seed, patch_size).map(Edited::new).map(Self::new)
    }

    /// An endless world whose height at world position `x`, `z` is the host's to say. The function
    /// is called at samples, from any thread, and must always give one place the same height.
    /// Heights are kept within `range_m`, and NaN is its lower end.
    ///
    /// ```
    /// let dunes = |x: f64, z: f64| (8.0 * (x / 40.0).sin() * (z / 90.0).cos()) as f32;
    /// let desert = orogen::Terrain::from_fn([2.0, 2.0], [-8.0, 8.0], dunes)?;
    /// assert_eq!(desert.height_at(-60.0, 4.0)?, Some(dunes(-60.0, 4.0).into()));
    /// # Ok::<(), orogen::Error>(())
    /// ```
    pub fn from_fn(
        spacing_m: [f64; 2],
        range_m: [f64; 2],
        height_m: impl Fn(f64, f64) -> f32 + Send + Sync + 'static,
    ) -> Result<Self> {
        let patch_size = BakeOptions::default().patch_size;
        Endless::of_function(spacing_m, range_m, patch_size, height_m)
            .map(Edited::new)
            .map(Self::new)
    }

    /// The same terrain with `levels` of invented relief between its samples, each of which halves
    /// the cells. The samples stay where they are. Queries answer for the refined surface, and
    /// both terrains share their edits. The most is 12, or what makes a side of 2²⁹ cells.
    pub fn detailed(&self, levels: u32) -> Result<Self> {
        let coarse = self.coarse().clone();
        match levels {
            0 => coarse,
            _ => Self::over(Box::new(Detailed::new(coarse.clone(), levels)?), Some(coarse)),
        }
        .exaggerated(self.exaggeration())
    }

    /// Writes an `.orogen` file of the newest version, with the edits made so far and the drape, but
    /// without exaggeration or invented detail. `progress` and the result are those of
    /// [`Heights::bake_to_file`]. An endless world has [`save_edits`](Self::save_edits) instead.
    pub fn save(
        &self,
        path: impl AsRef<Path>,
        progress: impl Fn(f64) -> ControlFlow<()> + Sync,
    ) -> Result<u64> {
        let rows = TerrainRows::with_mask(self.snapshot()?);
        Heights::new(Box::new(rows), self.name()).bake_to_file(path, &self.bake_options(), progress)
    }

    /// The source's samples as they are now, for saving them whole.
    pub(crate) fn snapshot(&self) -> Result<Self> {
        if self.description().is_endless() {
            return Err(Error::setting("an endless world cannot be saved whole; save its edits"));
        }
        Edited::of(self).map(Edited::snapshot).map(Self::new)
    }

    /// Those that make this terrain again from its rows.
    pub(crate) fn bake_options(&self) -> BakeOptions {
        let description = self.description();
        BakeOptions {
            patch_size: self.layout().patch_cells(),
            voids: match description.hole_count {
                0 => Voids::Fill,
                holes if holes == description.nodata_count => Voids::Hole,
                _ => Voids::Auto,
            },
            drape: self.drape().cloned(),
            height_curve: description.height_curve.clone(),
        }
    }
}

impl Drape {
    /// Reads a PNG, a JPEG or a TIFF. It lies where its georeference says if `terrain` has one too,
    /// and else is stretched over all of it.
    #[cfg(feature = "codecs")]
    pub fn open(path: impl AsRef<Path>, terrain: &Terrain) -> Result<Self> {
        let (source, _) = crate::formats::open_drape(path.as_ref(), &draped(terrain)?.grid)?;
        Self::bake(source, &path.as_ref().display().to_string())
    }

    /// Stretches an sRGB picture over all of `terrain`, with north at the top.
    pub fn from_picture(picture: Picture, terrain: &Terrain) -> Result<Self> {
        let corners = [[0.0; 2], draped(terrain)?.layout.last.map(f64::from)];
        let shape = DrapeShape { size_px: picture.size, corners };
        let read_rows = move |first_row: u32, out: &mut [[u8; 4]]| {
            let rows = &picture.pixels[first_row as usize * picture.size[0] as usize..];
            out.iter_mut().zip(rows).for_each(|(out, &pixel)| *out = color::premultiplied(pixel));
            Ok(())
        };
        Self::bake(DrapeSource { shape, read_rows: Box::new(read_rows) }, "picture")
    }

    /// Bakes to a file of the system's that goes when the drape does.
    pub(crate) fn bake(mut source: DrapeSource, name: &str) -> Result<Self> {
        let failed = |cause| cannot_write(&std::env::temp_dir(), cause);
        let scratch = tempfile::tempfile().map_err(failed)?;
        let mut file = ContainerWriter::new(&scratch).map_err(failed)?;
        let index = write_drape(&mut source, &mut file)?.map_err(failed)?;
        file.indexes(&[(drape_codec::INDEX, &index)]).map_err(failed)?;
        file.finish(&TERRAIN_FILE).map_err(failed)?;
        let file = Arc::new(Container::open(Box::new(scratch), name, &TERRAIN_FILE)?);
        Self::of(&file)?.ok_or_else(|| file.damaged("the drape", "it is missing"))
    }
}

#[cfg(feature = "codecs")]
impl Picture {
    /// Reads a PNG or a JPEG.
    pub fn open(path: impl AsRef<Path>) -> Result<Self> {
        crate::formats::read_picture(path.as_ref()).map(|(picture, _)| picture)
    }
}

/// That of the samples over which a drape lies.
fn draped(terrain: &Terrain) -> Result<&Description> {
    let description = Some(terrain.coarse().description()).filter(|it| !it.is_endless());
    description.ok_or_else(|| Error::setting("an image cannot be draped over an endless world"))
}

/// The progress function that nobody watches.
pub fn carry_on(_share: f64) -> ControlFlow<()> {
    ControlFlow::Continue(())
}

/// Whether a path names an `.orogen` file.
pub fn is_terrain_file(path: &Path) -> bool {
    public_name(path).extension().is_some_and(|extension| extension.eq_ignore_ascii_case("orogen"))
}

/// Readers name their files themselves; the baker does not know the name.
fn naming(name: &str, error: Error) -> Error {
    if error.kind() == ErrorKind::Data { error.in_file(name) } else { error }
}
