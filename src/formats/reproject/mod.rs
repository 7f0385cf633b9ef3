//! Heights in one coordinate system or several, as one grid in one.

mod layout;

use std::path::PathBuf;

use glam::DVec2;

use super::crop;
use super::fault::WARP;
use super::geo::map::Map;
use super::geo::route::{Route, near};
use super::geo::{Bounds, Crs};
use super::resample::Resampler;
use crate::advice::Setting;
use crate::geom::Rect;
use crate::terrain::grid::{Grid, RowSource, UNCOVERED};
use crate::{Error, Result};

/// Heights on one grid, and the file that errors name for them.
pub struct Sheet {
    pub name: PathBuf,
    pub source: Box<dyn RowSource>,
}

/// Where sheets overlap, the first that has data wins.
struct Reprojected {
    grid: Grid,
    parts: Vec<Part>,
}

struct Part {
    source: Box<dyn RowSource>,
    /// The samples of the grid that it may cover.
    rect: Rect,
    /// `None` if those are its own.
    resampler: Option<Resampler>,
}

/// With no `target`, the system is that of the sheet with the most samples.
pub fn reproject(
    sheets: Vec<Sheet>,
    target: Option<&Crs>,
    bounds: Option<Bounds>,
    spacing_m: Option<[f64; 2]>,
) -> Result<Box<dyn RowSource>> {
    let located = |it: &Sheet| {
        crop::located(it.source.grid(), Setting::Crs).map_err(|error| error.in_file(&it.name))
    };
    let maps = sheets.iter().map(located).collect::<Result<Vec<_>>>()?;
    let target = target.unwrap_or(&maps[layout::largest(&maps, |_| true).unwrap_or(0)].crs).clone();
    let route = |(sheet, map): (&Sheet, &Map)| {
        Route::between(&map.crs, &target)
            .ok_or_else(|| no_route(&map.crs, &target).in_file(&sheet.name))
    };
    let routes = sheets.iter().zip(&maps).map(route).collect::<Result<Vec<_>>>()?;
    let note = note(&maps, &routes, &target);
    let first_name = sheets[0].name.clone();
    let apart = |bounds| crop::apart(bounds, &maps).in_file(&first_name);
    let frame =
        bounds.map(|it| layout::frame(it, &maps, &target).ok_or_else(|| apart(it))).transpose()?;

    let (mut sources, mut placed) = (Vec::new(), Vec::new());
    for ((Sheet { mut source, .. }, mut map), route) in
        sheets.into_iter().zip(maps.clone()).zip(routes)
    {
        if let Some(frame) = &frame {
            let Some(window) = map.window(frame.bounds, 2.0) else { continue };
            source = crop::cut(source, &map, window);
            map = map.cut(window);
        }
        sources.push(source);
        placed.push((map, route));
    }
    if let Some(bounds) = bounds.filter(|_| sources.is_empty()) {
        return Err(apart(bounds));
    }
    let layout = layout::Layout::of(&placed, target, frame.map(|it| it.extent));
    let layout = layout.map_err(|error| error.in_file(&first_name))?;
    let mut grid =
        Grid { quantisation: None, ..layout.map.applied_to(sources[0].grid(), spacing_m) };
    grid.assumptions.push(note);
    let mut parts = Vec::new();
    for (index, (source, (map, route))) in sources.into_iter().zip(placed).enumerate() {
        let resampler = (layout.aligned != Some(index)).then(|| resampler(&layout.map, map, route));
        let resampler = resampler.transpose().map_err(|error| error.in_file(&first_name))?;
        parts.push(Part { source, rect: layout.rects[index], resampler });
    }
    Ok(Box::new(Reprojected { grid, parts }))
}

fn resampler(target: &Map, own: Map, route: Route) -> Result<Resampler> {
    let Map { origin, step, .. } = *target;
    let ([low, high], turn) = (own.extent(), own.crs.turn());
    let to_raster = move |sample: DVec2| {
        let point = near((route.back)(origin + sample * step)?, low.x.midpoint(high.x), turn);
        Some((point - own.origin) / own.step)
    };
    Resampler::new(own.size, Box::new(to_raster))
}

fn no_route(from: &Crs, to: &Crs) -> Error {
    let target = to.epsg.map_or("SYSTEM".into(), |code| format!("EPSG:{code}"));
    Error::data(format_args!(
        "is in {}, and Orogen knows no way from that datum or projection to {}; convert it with \
         `{WARP} -t_srs {target} FILES out.tif`",
        from.label(),
        to.label()
    ))
}

fn note(maps: &[Map], routes: &[Route], target: &Crs) -> String {
    let mut others: Vec<_> =
        maps.iter().filter(|it| !it.crs.is(target)).map(|it| it.crs.label()).collect();
    others.sort();
    others.dedup();
    let datum = if routes.iter().any(|route| route.shifts_datum) {
        "; the shift of datum is approximate, and good to a few metres"
    } else if maps.iter().any(|map| !map.crs.shares_datum_with(target)) {
        "; the datums are taken as one, which is approximate, and good to a metre or two"
    } else {
        ""
    };
    match others.is_empty() {
        true => format!("Heights on several grids are resampled to one, in {}.", target.label()),
        false => format!(
            "Heights in {} are reprojected to {}{datum}.",
            others.join(" and "),
            target.label()
        ),
    }
}

impl Part {
    fn fill(&mut self, rows: Rect, heights_m: &mut [f32]) -> Result<()> {
        if let Some(resampler) = &mut self.resampler {
            return resampler.fill(
                &mut |row, out| self.source.read_rows(row, out),
                self.rect,
                rows,
                heights_m,
            );
        }
        let shared = self.rect.within(rows);
        if shared.is_empty() {
            return Ok(());
        }
        let ([count, height], own_width) = (shared.size(), self.rect.size()[0]);
        let ([own_left, own_top], [left, top]) =
            (self.rect.place(shared.first), rows.place(shared.first));
        let mut own_m = vec![0.0; own_width * height];
        self.source.read_rows(own_top as u32, &mut own_m)?;
        for (row, own) in
            heights_m.chunks_mut(rows.size()[0]).skip(top).zip(own_m.chunks(own_width))
        {
            let pairs = row[left..][..count].iter_mut().zip(&own[own_left..]);
            pairs
                .filter(|(height_m, _)| height_m.is_nan())
                .for_each(|(height_m, own_m)| *height_m = *own_m);
        }
        Ok(())
    }
}

impl RowSource for Reprojected {
    fn grid(&self) -> &Grid {
        &self.grid
    }

    fn read_rows(&mut self, first_row: u32, heights_m: &mut [f32]) -> Result<()> {
        let width = self.grid.width as usize;
        let rows = Rect::new([0, first_row as i32], [width, heights_m.len() / width]);
        heights_m.fill(UNCOVERED);
        self.parts.iter_mut().try_for_each(|part| part.fill(rows, heights_m))
    }

    fn suspected_nodata(&self) -> Option<f32> {
        self.parts.iter().find_map(|part| part.source.suspected_nodata())
    }
}
