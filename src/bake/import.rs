//! Rows in, an `.orogen` file out, holding only a few strips of the terrain at a time.

use std::io::{self, Seek, SeekFrom, Write};
use std::ops::ControlFlow;

use rayon::prelude::*;

use super::pyramid::Strip;
use super::records::{Measurements, Records};
use super::vertex_bounds::{TileErrors, VertexBounds};
use super::voids::{Filled, Voids};
use crate::advice::Setting;
use crate::geom::Layout;
use crate::terrain::drape::DrapeSource;
use crate::terrain::format::Writer;
use crate::terrain::format::tile_codec::encode_samples;
use crate::terrain::grid::{Grid, Mask, RowSource};
use crate::terrain::tile::{MASK_DATA, MASK_FILLED, MASK_HOLE, NodeRecord, Samples};
use crate::terrain::{Description, Drape};
use crate::{Error, ErrorKind, Result};

/// Heights beyond this are no-data markers that the file did not declare, not ground.
pub const MAX_HEIGHT_M: f32 = 1e12;

/// How heights are baked.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct BakeOptions {
    /// Cells along the side of a patch: 8, 16, 32, 64 or 128. The default, 8, draws the least.
    pub patch_size: u32,
    /// What becomes of samples that have no data.
    pub voids: Voids,
    /// A colour image to store with the heights.
    pub drape: Option<Drape>,
    /// The curve that the source already applies, to be noted in the file.
    pub(crate) height_curve: String,
}

impl Default for BakeOptions {
    fn default() -> Self {
        Self { patch_size: 8, voids: Voids::Auto, drape: None, height_curve: String::new() }
    }
}

/// Hears what share of the work is done, and may stop it.
pub type Progress<'a> = dyn Fn(f64) -> ControlFlow<()> + Sync + 'a;

enum Stop {
    /// A source that was taken to be complete has no-data.
    Void,
    Input(Error),
    Output(io::Error),
}

impl From<io::Error> for Stop {
    fn from(error: io::Error) -> Self {
        Self::Output(error)
    }
}

impl From<Error> for Stop {
    fn from(error: Error) -> Self {
        Self::Input(error)
    }
}

/// Bakes `source` into `out` on all cores. `drape` takes the place of that in the options. The outer
/// result is that of reading, the inner one that of writing. Returns the file's length, past
/// which `out` may hold the remains of a first attempt.
pub fn import(
    source: &mut dyn RowSource,
    drape: Option<DrapeSource>,
    options: &BakeOptions,
    out: &mut (impl Write + Seek + Send),
    progress: &Progress<'_>,
) -> Result<io::Result<u64>> {
    let mut drape = drape.or_else(|| Some(options.drape.clone()?.source()));
    let grid = source.grid().clone();
    grid.check_spacing()?;
    let layout = Layout::of_stored([grid.width, grid.height], options.patch_size)?;
    let job = Job { grid, layout, options, progress };
    // Most sources have no voids, and one pass is enough for them.
    let has_mask = source.has_mask();
    let mut outcome = job.run(out, drape.as_mut(), has_mask, &mut |first_row, heights_m, mask| {
        source.read_masked_rows(first_row, heights_m, mask)
    });
    if matches!(outcome, Err(Stop::Void)) {
        let mut filled = Filled::new(source, options.voids)?;
        outcome = job.run(out, drape.as_mut(), true, &mut |_, heights_m, mask| {
            filled.next_rows(heights_m, mask)
        });
    }
    match outcome {
        Ok(length) => Ok(Ok(length)),
        Err(Stop::Output(error)) => Ok(Err(error)),
        Err(Stop::Input(error)) => Err(error),
        Err(Stop::Void) => Err(Error::data("the voids could not be filled")),
    }
}

type ReadRows<'a> = dyn FnMut(u32, &mut [f32], &mut [Mask]) -> Result<()> + Send + 'a;

struct Job<'a> {
    grid: Grid,
    layout: Layout,
    options: &'a BakeOptions,
    progress: &'a Progress<'a>,
}

/// Rows on their way from the source to level 0.
#[derive(Default)]
struct Batch {
    heights_m: Vec<f32>,
    mask: Vec<Mask>,
}

impl Job<'_> {
    fn run<W: Write + Seek + Send>(
        &self,
        out: &mut W,
        drape: Option<&mut DrapeSource>,
        has_voids: bool,
        read: &mut ReadRows<'_>,
    ) -> Result<u64, Stop> {
        let layout = self.layout;
        out.seek(SeekFrom::Start(0))?;
        let mut writer = Writer::new(out, layout)?;
        let mut records = Records::new(layout);
        let mut bounds = VertexBounds::new(layout, self.grid.spacing_m);
        let mut strips: Vec<_> =
            (0..=layout.root_level).map(|level| Strip::new(layout, level, has_voids)).collect();
        let mut description = self.blank_description();
        let (mut batch, mut next_row) = (Batch::default(), 0);
        // Each round reads one batch while it bakes the one before.
        while strips[0].rows_wanted().is_some() {
            batch.append_to(&mut strips[0].rows);
            let wanted = layout.tile_cells() + if next_row == 0 { 2 } else { 0 };
            let rows = wanted.min(self.grid.height - next_row);
            let (fetched, baked) = rayon::join(
                || batch.fetch(read, next_row, rows, has_voids, &mut description),
                || self.bake_ready_rows(&mut strips, &mut records, &mut bounds, &mut writer),
            );
            fetched?;
            baked?;
            if (self.progress)(f64::from(next_row) / f64::from(self.grid.height)).is_break() {
                return Err(Error::new(ErrorKind::Cancelled, "baking was cancelled").into());
            }
            next_row += rows;
        }
        description.root = records.finish()?;
        if description.range_m[0] > description.range_m[1] {
            // Edits have left no sample with data.
            description.range_m = [description.root.min_m, description.root.max_m];
        }
        bounds.finish(&mut writer)?;
        let drape = drape.map(|drape| super::write_drape(drape, &mut writer.file));
        let drape_index = drape.transpose()?.transpose()?;
        Ok(writer.finish(&description, drape_index.as_deref(), |node| records.at(node).copied())?)
    }

    fn bake_ready_rows(
        &self,
        strips: &mut [Strip],
        records: &mut Records,
        bounds: &mut VertexBounds,
        writer: &mut Writer<impl Write + Seek>,
    ) -> io::Result<()> {
        let Some((strip, coarser)) = strips.split_first_mut() else {
            return Ok(());
        };
        while strip.rows_wanted() == Some(0) {
            let baked = strip.tiles().map(|(tile, samples)| {
                let measurements = Measurements::of_tile(&self.layout, tile, &samples);
                let errors = TileErrors::of_tile(&self.layout, tile, &samples);
                (tile, encode_samples(&samples, self.grid.quantisation), measurements, errors)
            });
            let mut row = Vec::new();
            for (tile, bytes, measurements, errors) in baked.collect::<Vec<_>>() {
                writer.samples(tile, &bytes)?;
                records.add(&measurements)?;
                row.push(errors);
            }
            bounds.add_row(&row, writer)?;
            strip.advance(coarser.first_mut());
        }
        self.bake_ready_rows(coarser, records, bounds, writer)
    }

    fn blank_description(&self) -> Description {
        Description {
            grid: self.grid.clone(),
            layout: self.layout,
            origin: [0; 2],
            detail: 0,
            range_m: [f32::MAX, f32::MIN],
            nodata_count: 0,
            hole_count: 0,
            height_curve: self.options.height_curve.clone(),
            root: NodeRecord::EMPTY,
            has_vertex_bounds: true,
        }
    }
}

impl Batch {
    /// Reads rows, and adds them to the description's range and counts.
    fn fetch(
        &mut self,
        read: &mut ReadRows<'_>,
        first_row: u32,
        rows: u32,
        has_voids: bool,
        description: &mut Description,
    ) -> Result<(), Stop> {
        let count = rows as usize * description.grid.width as usize;
        self.heights_m.resize(count, 0.0);
        self.mask.resize(if has_voids { count } else { 0 }, Mask::Data);
        if count == 0 {
            return Ok(());
        }
        read(first_row, &mut self.heights_m, &mut self.mask)?;
        if self.heights_m.iter().fold(false, |void, height_m| void | height_m.is_nan()) {
            return Err(Stop::Void);
        }
        let extent = if has_voids {
            let count = |kind| self.mask.iter().filter(|&&mask| mask == kind).count() as u64;
            description.hole_count += count(Mask::Hole);
            description.nodata_count += count(Mask::Hole) + count(Mask::Filled);
            let samples = self.heights_m.iter().zip(&self.mask);
            NodeRecord::of_heights(samples.filter(|(_, c)| **c == Mask::Data).map(|(h, _)| *h))
        } else {
            NodeRecord::of_heights(self.heights_m.iter().copied())
        };
        let [min_m, max_m] = &mut description.range_m;
        (*min_m, *max_m) = (min_m.min(extent.min_m), max_m.max(extent.max_m));
        if *min_m < -MAX_HEIGHT_M || *max_m > MAX_HEIGHT_M {
            let height_m = if *max_m > MAX_HEIGHT_M { *max_m } else { *min_m };
            let error =
                Error::data(format!("{height_m:e} m is no height")).with_limit(MAX_HEIGHT_M);
            return Err(error
                .advising("if it marks missing data, name it with {}", [Setting::NoData])
                .into());
        }
        Ok(())
    }

    fn append_to(&self, rows: &mut Samples) {
        rows.heights_m.values.reserve_exact(self.heights_m.len());
        rows.heights_m.values.extend_from_slice(&self.heights_m);
        if let Some(plane) = &mut rows.mask {
            plane.values.reserve_exact(self.mask.len());
            plane.values.extend(self.mask.iter().map(|mask| match mask {
                Mask::Data => MASK_DATA,
                Mask::Filled => MASK_FILLED,
                Mask::Hole => MASK_HOLE,
            }));
        }
    }
}
