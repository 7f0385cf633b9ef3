//! Rows in, an `.orogen` file out, holding only a few strips of the terrain at a time.

use std::io::{self, Seek, SeekFrom, Write};

use rayon::prelude::*;

use super::pyramid::Strip;
use super::records::{Measurements, Records};
use super::voids::{Filled, Voids};
use crate::geom::Layout;
use crate::terrain::Description;
use crate::terrain::drape::DrapeSource;
use crate::terrain::format::{Writer, encode_samples};
use crate::terrain::source::{Cover, Grid, RowSource};
use crate::terrain::tile::{COVER_DATA, COVER_FILLED, COVER_HOLE, NodeRecord, Samples};
use crate::{Error, Result};

/// Heights beyond this are no-data markers that the file did not declare, not ground.
const MAX_HEIGHT_M: f32 = 1e12;

#[derive(Clone, Debug)]
pub struct BakeOptions {
    pub patch_size: u32,
    pub voids: Voids,
    /// The curve that the source already applies, to be noted in the file.
    pub height_curve: String,
}

impl Default for BakeOptions {
    fn default() -> Self {
        Self { patch_size: 8, voids: Voids::Auto, height_curve: String::new() }
    }
}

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

/// Bakes `source` into `out` on all cores. `progress` hears how many rows are done; the outer
/// result is that of reading, the inner one that of writing. Returns the file's length, past
/// which `out` may hold the remains of a first attempt.
pub fn import(
    (source, mut drape): (&mut dyn RowSource, Option<DrapeSource>),
    options: &BakeOptions,
    out: &mut (impl Write + Seek + Send),
    progress: &(dyn Fn(u32) + Sync),
) -> Result<io::Result<u64>> {
    let grid = source.grid().clone();
    grid.check_spacing()?;
    let layout = Layout::new([grid.width, grid.height], options.patch_size)?;
    let job = Job { grid, layout, options, progress };
    // Most sources have no voids, and one pass is enough for them.
    let mut outcome = job.run((out, drape.as_mut()), false, &mut |first_row, heights_m, _| {
        source.read_rows(first_row, heights_m)
    });
    if matches!(outcome, Err(Stop::Void)) {
        let mut filled = Filled::new(source, options.voids)?;
        outcome = job.run((out, drape.as_mut()), true, &mut |_, heights_m, cover| {
            filled.next_rows(heights_m, cover)
        });
    }
    match outcome {
        Ok(length) => Ok(Ok(length)),
        Err(Stop::Output(error)) => Ok(Err(error)),
        Err(Stop::Input(error)) => Err(error),
        Err(Stop::Void) => Err(Error::data("the voids could not be filled")),
    }
}

type ReadRows<'a> = dyn FnMut(u32, &mut [f32], &mut [Cover]) -> Result<()> + Send + 'a;

struct Job<'a> {
    grid: Grid,
    layout: Layout,
    options: &'a BakeOptions,
    progress: &'a (dyn Fn(u32) + Sync),
}

/// Rows on their way from the source to level 0.
#[derive(Default)]
struct Batch {
    heights_m: Vec<f32>,
    cover: Vec<Cover>,
}

impl Job<'_> {
    fn run<W: Write + Seek + Send>(
        &self,
        (out, drape): (&mut W, Option<&mut DrapeSource>),
        has_voids: bool,
        read: &mut ReadRows<'_>,
    ) -> Result<u64, Stop> {
        let layout = self.layout;
        out.seek(SeekFrom::Start(0))?;
        let mut writer = Writer::new(out, layout)?;
        let mut records = Records::new(layout);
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
                || self.bake_ready_rows(&mut strips, &mut records, &mut writer),
            );
            fetched?;
            baked?;
            (self.progress)(next_row);
            next_row += rows;
        }
        records.finish();
        description.root = records.root();
        let drape = drape.map(|drape| super::write_drape(drape, &mut writer.file));
        let drape_index = drape.transpose()?.transpose()?;
        Ok(writer.finish(&description, drape_index.as_deref(), |node| records.get(node))?)
    }

    fn bake_ready_rows(
        &self,
        strips: &mut [Strip],
        records: &mut Records,
        writer: &mut Writer<impl Write + Seek>,
    ) -> io::Result<()> {
        let Some((strip, coarser)) = strips.split_first_mut() else {
            return Ok(());
        };
        while strip.rows_wanted() == Some(0) {
            let baked = strip.tiles().map(|(tile, samples)| {
                let measure = || Measurements::of_tile(&self.layout, tile, &samples);
                (tile, encode_samples(&samples, self.grid.quantum), (tile.level == 0).then(measure))
            });
            for (tile, bytes, measurements) in baked.collect::<Vec<_>>() {
                writer.samples(tile, &bytes)?;
                measurements.inspect(|measurements| records.add(measurements));
            }
            strip.advance(coarser.first_mut());
        }
        self.bake_ready_rows(coarser, records, writer)
    }

    fn blank_description(&self) -> Description {
        Description {
            grid: self.grid.clone(),
            layout: self.layout,
            range_m: [f32::MAX, f32::MIN],
            nodata_count: 0,
            hole_count: 0,
            height_curve: self.options.height_curve.clone(),
            root: NodeRecord::EMPTY,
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
        self.cover.resize(if has_voids { count } else { 0 }, Cover::Data);
        if count == 0 {
            return Ok(());
        }
        read(first_row, &mut self.heights_m, &mut self.cover)?;
        if self.heights_m.iter().fold(false, |void, height_m| void | height_m.is_nan()) {
            return Err(Stop::Void);
        }
        let extent = if has_voids {
            let count = |kind| self.cover.iter().filter(|&&cover| cover == kind).count() as u64;
            description.hole_count += count(Cover::Hole);
            description.nodata_count += count(Cover::Hole) + count(Cover::Filled);
            let samples = self.heights_m.iter().zip(&self.cover);
            NodeRecord::of_heights(samples.filter(|(_, c)| **c == Cover::Data).map(|(h, _)| *h))
        } else {
            NodeRecord::of_heights(self.heights_m.iter().copied())
        };
        let [min_m, max_m] = &mut description.range_m;
        (*min_m, *max_m) = (min_m.min(extent.min_m), max_m.max(extent.max_m));
        if *min_m < -MAX_HEIGHT_M || *max_m > MAX_HEIGHT_M {
            let height_m = if *max_m > MAX_HEIGHT_M { *max_m } else { *min_m };
            let remedy = "if it marks missing data, name it with --nodata";
            return Err(Error::data(format!("{height_m:e} m is no height; {remedy}")).into());
        }
        Ok(())
    }

    fn append_to(&self, rows: &mut Samples) {
        rows.heights_m.values.extend_from_slice(&self.heights_m);
        if let Some(plane) = &mut rows.cover {
            plane.values.extend(self.cover.iter().map(|cover| match cover {
                Cover::Data => COVER_DATA,
                Cover::Filled => COVER_FILLED,
                Cover::Hole => COVER_HOLE,
            }));
        }
    }
}
