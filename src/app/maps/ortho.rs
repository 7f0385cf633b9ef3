//! `orogen render --ortho`: a map of any size, drawn tile by tile and written row by row.

use std::path::Path;

use serde_json::{Value, json};
use tiff::encoder::colortype::{Gray8, Gray32Float, RGBA8};

use super::sheet::Sheet;
use super::slope;
use crate::app::input::InputArgs;
use crate::app::marks::{Lettering, Sight};
use crate::app::stills::{self, Stills};
use crate::app::view_args::ViewArgs;
use crate::app::viewshed::UNKNOWN;
use crate::app::{console, frame_files};
use crate::formats::write::geotiff::{NODATA, write_map};
use crate::store::write_whole;
use crate::{Error, Quality, Result, Shading, Terrain};

const TILE_PX: u32 = 1024;
const STRIP_PIXELS: u32 = 1 << 25;
const MAX_PNG_PIXELS: u64 = 1 << 28;

pub struct Map<'a> {
    pub output: &'a Path,
    pub is_png: bool,
    pub size_px: Option<[u32; 2]>,
    pub pixel_m: Option<f64>,
}

impl Map<'_> {
    /// Returns what the `json` flag prints.
    pub fn write(&self, terrain: &Terrain, input: &InputArgs, view: &ViewArgs) -> Result<Value> {
        let sheet = &Sheet::new(terrain, self.size_px, self.pixel_m)?;
        let ([width, height], grid, target) = (sheet.size_px, &sheet.grid(), self.output);
        if self.is_png && u64::from(width) * u64::from(height) > MAX_PNG_PIXELS {
            return Err(Error::setting(format!(
                "{width} × {height} pixels are more than a PNG's 2^28; write a .tif file"
            )));
        }
        if self.is_png && !(0.95..1.05).contains(&sheet.stretch()) {
            console::note(format_args!(
                "note: the picture is {:.2} times as wide as its ground's shape; --resolution M gives square pixels.",
                sheet.stretch()
            ));
        }
        let bar = console::progress_bar("mapping", height.into());
        let (mut report, unknown) = (json!({}), Some(UNKNOWN.into()));
        let view = &self.without_marks_in_numbers(view);
        let viewshed = view.shading.is_none() && !self.is_png;
        if let Some(viewshed) = viewshed.then(|| view.find_viewshed(terrain)).transpose()?.flatten()
        {
            write_whole(target, |file| {
                write_map::<Gray8>(grid, unknown, file, target, &mut |row, values| {
                    let row = sheet.sample(1, row);
                    (0..)
                        .zip(values)
                        .for_each(|(x, it)| *it = viewshed.at([sheet.sample(0, x), row]));
                    Ok(())
                })
            })?;
        } else if view.shading == Some(Shading::Slope) && !self.is_png {
            write_whole(target, |file| {
                write_map::<Gray32Float>(
                    grid,
                    Some(NODATA.into()),
                    file,
                    target,
                    &mut |row, degrees| {
                        bar.set_position(row.into());
                        slope::row(sheet, &view.site, row, degrees)
                    },
                )
            })?;
        } else {
            report = view.with_device(|context| {
                let tile_px = [width.min(TILE_PX), height.min(TILE_PX).min(STRIP_PIXELS / width)];
                let view = ViewArgs {
                    size: tile_px,
                    edge: false,
                    quality: view.quality.or(Some(Quality::High)),
                    ..view.clone()
                };
                let mut strips =
                    Strips::new(sheet, Stills::new(context, terrain, &view)?, view, input)?;
                self.write_picture(&mut strips, &|row| bar.set_position(row.into()))
                    .map(|()| strips.report)
            })?;
        }
        report["size"] = json!(sheet.size_px);
        Ok(report)
    }

    fn without_marks_in_numbers(&self, view: &ViewArgs) -> ViewArgs {
        let (mut view, has_viewshed) = (view.clone(), view.viewshed.viewshed.is_some());
        let is_shaded = matches!(view.shading, Some(Shading::Slope | Shading::Shadow));
        if !self.is_png && (is_shaded || view.shading.is_none() && has_viewshed) {
            if !view.overlay.is_empty()
                || view.contours.is_some()
                || view.wireframe
                || is_shaded && has_viewshed
            {
                console::warn_once(
                    "this GeoTIFF holds numbers, so nothing is drawn over them; a .png file or --shading lit gives a picture.",
                );
            }
            (view.overlay, view.contours, view.wireframe) = (Vec::new(), None, false);
            view.viewshed.viewshed.take_if(|_| is_shaded);
        }
        view
    }

    fn write_picture(&self, strips: &mut Strips<'_>, begin_row: &dyn Fn(u32)) -> Result<()> {
        let (size_px, grid, target) = (strips.sheet.size_px, &strips.sheet.grid(), self.output);
        let is_grey = strips.view.shading == Some(Shading::Shadow);
        let mut each = |row, take: &mut dyn FnMut(&[[u8; 4]])| {
            begin_row(row);
            strips.row(row).map(take)
        };
        if self.is_png {
            let mut pixels = Vec::new();
            (0..size_px[1]).try_for_each(|row| each(row, &mut |it| pixels.extend(it)))?;
            return frame_files::write_png(target, size_px, &pixels, true);
        }
        let grey = |&[light, .., alpha]: &[u8; 4]| {
            if alpha < 128 { UNKNOWN } else { light + u8::from(light == UNKNOWN) }
        };
        write_whole(target, |file| match is_grey {
            true => {
                write_map::<Gray8>(grid, Some(UNKNOWN.into()), file, target, &mut |row, values| {
                    each(row, &mut |pixels| {
                        values.iter_mut().zip(pixels).for_each(|(it, pixel)| *it = grey(pixel))
                    })
                })
            }
            false => write_map::<RGBA8>(grid, None, file, target, &mut |row, values| {
                each(row, &mut |pixels| values.copy_from_slice(pixels.as_flattened()))
            }),
        })
    }
}

/// The picture, a row of tiles at a time.
struct Strips<'a> {
    sheet: &'a Sheet<'a>,
    input: &'a InputArgs,
    /// Its size is a tile's.
    view: ViewArgs,
    stills: Stills,
    lettering: Lettering,
    pixels: Vec<[u8; 4]>,
    report: Value,
}

impl<'a> Strips<'a> {
    fn new(
        sheet: &'a Sheet<'a>,
        mut stills: Stills,
        view: ViewArgs,
        input: &'a InputArgs,
    ) -> Result<Self> {
        let (terrain, size_px) = (sheet.terrain, sheet.size_px);
        let sight =
            Sight { terrain, site: &view.site, camera: &sheet.camera([0; 2], size_px)?, size_px };
        let lettering = Lettering::new(&std::mem::take(&mut stills.marks.labels), &sight)?;
        Ok(Self { sheet, input, view, stills, lettering, pixels: Vec::new(), report: Value::Null })
    }

    /// Rows must be asked for in order.
    fn row(&mut self, row: u32) -> Result<&[[u8; 4]]> {
        let ([tile_width, tile_height], width) = (self.view.size, self.sheet.size_px[0]);
        if row.is_multiple_of(tile_height) {
            self.pixels.resize((width * tile_height) as usize, [0; 4]);
            for column in (0..width).step_by(tile_width as usize) {
                let tile = self.stills.take(
                    &self.view,
                    self.sheet.camera([column, row], self.view.size)?,
                    0.0,
                    true,
                )?;
                for (line, part) in
                    self.pixels.chunks_mut(width as usize).zip(tile.chunks(tile_width as usize))
                {
                    line[column as usize..]
                        .iter_mut()
                        .zip(part)
                        .for_each(|(it, pixel)| *it = *pixel);
                }
                stills::add_counts(
                    &mut self.report,
                    self.stills.counts(self.input, &self.view, 1)?,
                );
            }
            self.lettering.paint(&mut self.pixels, width, row);
        }
        Ok(&self.pixels[(row % tile_height * width) as usize..][..width as usize])
    }
}
