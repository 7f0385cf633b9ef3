//! Lays an image over a terrain: where its georeference says, or stretched over all of it.

mod photo;
mod warp;

use std::path::Path;

use glam::{DAffine2, DVec2, UVec2};

use self::photo::Photo;
use super::fault::{Decoded, Fault};
use super::geo::keys::GeoKeys;
use super::geo::{Crs, Relation, from_keys, placement};
use crate::Result;
use crate::terrain::drape::{DrapeShape, DrapeSource};
use crate::terrain::grid::{Georeference, Grid};

/// Opens an image to lay over `grid`. Returns it, and what was assumed.
pub fn open_drape(path: &Path, grid: &Grid) -> Result<(DrapeSource, Option<String>)> {
    let open = || -> Decoded<_> {
        let photo = Photo::open(path)?;
        let last = UVec2::new(grid.width - 1, grid.height - 1).as_dvec2();
        let (source, note) = match (photo.raster.to_map, &grid.georeference) {
            (Some(to_map), Some(ground)) => placed(photo, to_map, ground, last)?,
            _ => stretched(photo, last, grid.spacing_m),
        };
        source.shape.layout().map_err(Fault::new)?;
        Ok((source, note.map(|note| format!("{} {note}.", path.display()))))
    };
    open().map_err(|fault| fault.in_file(path))
}

/// The image's own pixels, with the northern row first.
fn unwarped(mut photo: Photo, corners: [DVec2; 2]) -> DrapeSource {
    photo.raster.south_first =
        photo.raster.to_map.is_some_and(|it| placement::is_upright(it) && it.y_axis.y > 0.0);
    let shape = DrapeShape { size_px: photo.raster.size, corners: corners.map(Into::into) };
    DrapeSource { shape, read_rows: Box::new(move |row, out| photo.read_rows(row, out)) }
}

fn stretched(photo: Photo, last: DVec2, spacing_m: [f64; 2]) -> (DrapeSource, Option<String>) {
    let source = unwarped(photo, [DVec2::ZERO, last]);
    let [across, down] = source.shape.pixel_span();
    let stretch = across * spacing_m[0] / (down * spacing_m[1]);
    let note = format!("has no place on the map and is stretched {stretch:.2}:1 to fit");
    (source, (stretch.ln().abs() > 0.02).then_some(note))
}

fn placed(
    photo: Photo,
    to_map: DAffine2,
    ground: &Georeference,
    last: DVec2,
) -> Decoded<(DrapeSource, Option<String>)> {
    placement::check(to_map)?;
    let own = photo.raster.crs.clone();
    let terrain = from_keys::crs(GeoKeys::of(ground));
    let from_sample = placement::north_up(ground.origin, [ground.step[0], -ground.step[1]]);
    let [to_sample, from_map] = [from_sample, to_map].map(|it| it.inverse());
    let names = format!("{}, and the terrain in {}", own.label(), terrain.label());
    let size = UVec2::from(photo.raster.size).as_dvec2();
    let corners = [DVec2::ZERO, size].map(|corner| to_map.transform_point2(corner - 0.5));
    // A system that is only spelled differently needs no resampling.
    let stays = |convert: &dyn Fn(DVec2) -> Option<DVec2>| {
        corners.iter().all(|&it| {
            convert(it).is_some_and(|moved| from_map.transform_vector2(moved - it).length() < 0.1)
        })
    };
    let (source, note) = match (own.relation_to(&terrain), terrain.relation_to(&own)) {
        (Relation::Different, _) => return Err(irreconcilable(&names, &terrain)),
        (
            Relation::Convertible { convert: out, shifts_datum },
            Relation::Convertible { convert: back, .. },
        ) if !stays(&out) => {
            let to_pixel = move |sample| {
                Some(from_map.transform_point2(back(from_sample.transform_point2(sample))?))
            };
            let to_sample =
                move |pixel| Some(to_sample.transform_point2(out(to_map.transform_point2(pixel))?));
            let datum = if shifts_datum {
                ", with a shift of datum that is good to a few metres"
            } else {
                ""
            };
            (
                warp::warp(photo, Box::new(to_pixel), &to_sample, last)?,
                Some(format!("is in {names}, so it is reprojected{datum}")),
            )
        }
        (relation, _) => {
            let note = matches!(relation, Relation::Unknown)
                .then(|| format!("is in {names}; they are taken to be the same"));
            if placement::is_upright(to_map) {
                let [one, other] = corners.map(|corner| to_sample.transform_point2(corner));
                let [low, high] = [one.min(other), one.max(other)];
                let overlaps = low.cmplt(last).all() && high.cmpgt(DVec2::ZERO).all();
                (overlaps.then(|| unwarped(photo, [low, high])), note)
            } else {
                let to_pixel =
                    move |sample| Some((from_map * from_sample).transform_point2(sample));
                let to_sample = move |pixel| Some((to_sample * to_map).transform_point2(pixel));
                (warp::warp(photo, Box::new(to_pixel), &to_sample, last)?, note)
            }
        }
    };
    let apart = || {
        Fault::new(
            "does not overlap the terrain; check that it shows the same place, and states its coordinate system",
        )
    };
    Ok((source.ok_or_else(apart)?, note))
}

fn irreconcilable(names: &str, terrain: &Crs) -> Fault {
    let target = terrain.epsg.map_or("SYSTEM".into(), |code| format!("EPSG:{code}"));
    Fault::new(format_args!(
        "is in {names}, and Orogen knows no way between their datums or projections; convert it with \
         `gdalwarp -t_srs {target} -dstalpha FILE out.tif`"
    ))
}
