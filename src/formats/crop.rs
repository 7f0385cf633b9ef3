//! The part of a terrain that lies within bounds.

use glam::DVec2;

use super::geo::Bounds;
use super::geo::bounds::union;
use super::geo::map::{Map, Window};
use super::geo::route::Route;
use crate::advice::Setting;
use crate::geom::Rect;
use crate::terrain::grid::{Grid, RowSource, UNCOVERED};
use crate::{Error, Result};

const STRIP_SAMPLES: usize = 1 << 22;

struct Cropped {
    source: Box<dyn RowSource>,
    grid: Grid,
    window: Window,
}

pub fn crop(source: Box<dyn RowSource>, bounds: Bounds) -> Result<Box<dyn RowSource>> {
    let map = located(source.grid(), Setting::Bounds)?;
    let window = map.window(bounds, 0.0).filter(|it| it.rect.size().iter().all(|&side| side >= 2));
    let window = window.ok_or_else(|| apart(bounds, std::slice::from_ref(&map)))?;
    let mut cropped = Cropped::new(source, &map, window);
    if Route::degrees_of(&map.crs).epsg.is_none() {
        cropped.grid.assumptions.push(format!(
            "No shift from WGS84 to the datum of {} is known, so the bounds are taken as degrees on that datum.",
            map.crs.label()
        ));
    }
    Ok(Box::new(cropped))
}

/// `map` is that of `source`.
pub fn cut(source: Box<dyn RowSource>, map: &Map, window: Window) -> Box<dyn RowSource> {
    Box::new(Cropped::new(source, map, window))
}

/// The map of a grid, which `setting` needs.
pub fn located(grid: &Grid, setting: Setting) -> Result<Map> {
    Map::of_grid(grid).filter(|map| map.bounds().is_some()).ok_or_else(|| {
        Error::setting("does not say where on Earth it lies, in a north-up grid and a coordinate system that Orogen knows")
            .advising("leave out {}", [setting])
    })
}

/// The error for bounds that miss all `maps`.
pub fn apart(bounds: Bounds, maps: &[Map]) -> Error {
    let own = maps.iter().filter_map(|map| Some(map.bounds()?.0)).reduce(union);
    let own = Bounds(own.unwrap_or_default());
    let swapped = Bounds(bounds.0.map(|it| DVec2::new(it.y, it.x)));
    let remedy = match swapped.shared(own) {
        Some(_) if bounds.shared(own).is_none() => {
            "give {} with each longitude before its latitude"
        }
        _ => "give {} as west, south, east and north",
    };
    Error::setting(format_args!("lies within {own}, and has no ground within {bounds}"))
        .advising(remedy, [Setting::Bounds])
}

impl Cropped {
    fn new(mut source: Box<dyn RowSource>, map: &Map, window: Window) -> Self {
        source.restrict(&window.parts(map.size).map(|(rect, _)| rect).collect::<Vec<_>>());
        let old = source.grid();
        let is_own_spacing = (DVec2::from(map.ground().spacing_m) / DVec2::from(old.spacing_m))
            .abs_diff_eq(DVec2::ONE, 1e-9);
        let grid = map.cut(window).applied_to(old, (!is_own_spacing).then_some(old.spacing_m));
        Self { source, grid, window }
    }
}

impl RowSource for Cropped {
    fn grid(&self) -> &Grid {
        &self.grid
    }

    fn read_rows(&mut self, first_row: u32, heights_m: &mut [f32]) -> Result<()> {
        let Grid { width: old_width, height: old_height, .. } = *self.source.grid();
        let Rect { first: [left, top], .. } = self.window.rect;
        let width = self.grid.width as usize;
        let strip_rows = (STRIP_SAMPLES / old_width as usize).max(1);
        let mut strip = Vec::new();
        heights_m.fill(UNCOVERED);
        let firsts = (top as u32 + first_row..).step_by(strip_rows);
        for (first, rows) in firsts.zip(heights_m.chunks_mut(strip_rows * width)) {
            strip.resize(rows.len() / width * old_width as usize, 0.0);
            self.source.read_rows(first, &mut strip)?;
            for (row, old) in rows.chunks_mut(width).zip(strip.chunks(old_width as usize)) {
                for (part, shift) in self.window.parts([old_width, old_height]) {
                    let old = &old[part.first[0] as usize..part.end[0] as usize];
                    row[(part.first[0] + shift - left) as usize..][..old.len()]
                        .copy_from_slice(old);
                }
            }
        }
        Ok(())
    }

    fn suspected_nodata(&self) -> Option<f32> {
        self.source.suspected_nodata()
    }
}
