//! Picks the heights out of a folder that also holds other layers of the place, and pictures of it.

use std::collections::BTreeMap;
use std::path::Path;

use glam::DVec2;

use super::mosaic::{misfit, name_index};
use super::raster::Raster;
use super::web_tile::WebTile;
use crate::Result;

const HEIGHTS: [&str; 9] =
    ["dem", "dtm", "dsm", "dgm", "height", "heights", "elev", "elevation", "z"];
/// With the words of Copernicus's and ALOS's masks, error maps and quick looks.
#[rustfmt::skip]
const DERIVED: [&str; 38] = [
    "slope", "aspect", "hillshade", "shade", "shaded", "hs", "curvature", "roughness", "tri", "tpi",
    "flow", "wear", "deposits", "normal", "normals", "splat", "weight", "ao", "color", "colour",
    "texture", "albedo", "diffuse", "ortho", "preview", "thumb", "thumbnail", "browse", "overview",
    "ql", "mask", "msk", "stk", "num", "edm", "flm", "hem", "wbm",
];
/// Two surveys of one ground agree to within this many of their units, on average.
const MAX_MEAN_DIFFERENCE: f64 = 1.0;

/// What a name says that a file holds. The likelier to be heights sorts first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Layer {
    Heights,
    Unnamed,
    Derived,
}

impl Layer {
    /// In `dem_slope` the derived word counts.
    fn named(name: &std::ffi::OsStr) -> Self {
        let name = name.to_string_lossy().to_lowercase();
        let has = |list: &[&str]| {
            name.split(|c: char| !c.is_alphabetic())
                .any(|word| list.contains(&word.trim_end_matches("map")))
        };
        [(Self::Derived, &DERIVED[..]), (Self::Heights, &HEIGHTS)]
            .into_iter()
            .find(|(_, list)| has(list))
            .map_or(Self::Unnamed, |(layer, _)| layer)
    }

    pub fn of_file(path: &Path) -> Self {
        Self::named(path.file_stem().unwrap_or_default())
    }

    /// By the file's name, or else by its folder's.
    fn of(raster: &Raster) -> Self {
        match Self::of_file(&raster.path) {
            Self::Unnamed => {
                Self::named(raster.path.parent().and_then(Path::file_name).unwrap_or_default())
            }
            layer => layer,
        }
    }
}

/// The rectangle that a raster takes on the map, or among numbered tiles.
fn place(raster: &Raster) -> Option<[DVec2; 2]> {
    let numbered = name_index(raster).map(|index| DVec2::from(index.map(f64::from)));
    let on_map = raster.placement.and_then(|placement| placement.bounds(raster.size));
    // Terrain editors give every tile of a set the same origin, so a number comes first.
    numbered
        .map(|corner| [corner, corner + 1.0])
        .or(on_map)
        .or_else(|| Some(WebTile::of(raster)?.bounds()))
}

/// Whether each covers most of the other.
fn coincide([low, high]: [DVec2; 2], [other_low, other_high]: [DVec2; 2]) -> bool {
    let shared = (high.min(other_high) - low.max(other_low)).max(DVec2::ZERO).element_product();
    shared > 0.8 * (high - low).element_product().max((other_high - other_low).element_product())
}

/// Sets of rasters that show the same ground. Those with no place are one set.
fn stacks(places: &[Option<[DVec2; 2]>]) -> Vec<Vec<usize>> {
    let mut placed: Vec<_> =
        places.iter().enumerate().filter_map(|(index, place)| Some((index, (*place)?))).collect();
    placed.sort_by(|(_, a), (_, b)| a[0].x.total_cmp(&b[0].x));
    let mut firsts: Vec<(usize, [DVec2; 2])> = Vec::new();
    let mut stacks = BTreeMap::<_, Vec<_>>::new();
    for (index, own @ [low, high]) in placed {
        let mut near = firsts
            .iter()
            .rev()
            .take_while(|(_, other)| low.x - other[0].x < (high.x - low.x) / 4.0);
        let first = near.find(|(_, other)| coincide(own, *other)).map(|&(first, _)| first);
        firsts.extend(first.is_none().then_some((index, own)));
        stacks.entry(first.unwrap_or(index)).or_default().push(index);
    }
    stacks
        .into_values()
        .chain([(0..places.len()).filter(|&index| places[index].is_none()).collect()])
        .collect()
}

/// Leaves out what is not the terrain, among the rasters that `was_found` in a folder.
pub fn select(
    mut rasters: Vec<Raster>,
    was_found: impl Fn(&Path) -> bool,
    notes: &mut Vec<String>,
) -> Result<Vec<Raster>> {
    let places: Vec<_> = rasters.iter().map(place).collect();
    let layers: Vec<_> = rasters.iter().map(Layer::of).collect();
    let zooms: Vec<_> = rasters.iter().map(|raster| Some(WebTile::of(raster)?.zoom)).collect();
    let finest = zooms.iter().flatten().max().copied();
    let has_tiles = places
        .iter()
        .zip(&layers)
        .any(|(place, &layer)| place.is_some() && layer != Layer::Derived);
    let mut is_kept = vec![true; rasters.len()];
    for stack in stacks(&places) {
        let best = stack.iter().map(|&index| layers[index]).min();
        for &index in stack.iter().filter(|&&index| was_found(&rasters[index].path)) {
            let is_stray = has_tiles && places[index].is_none();
            is_kept[index] = Some(layers[index]) == best
                && !is_stray
                && zooms[index].is_none_or(|zoom| Some(zoom) == finest);
        }
        let twins: Vec<_> = stack
            .into_iter()
            .filter(|&it| is_kept[it] && places[it].is_some() && was_found(&rasters[it].path))
            .collect();
        for pair in twins.windows(2) {
            if let Ok([one, other]) = rasters.get_disjoint_mut([pair[0], pair[1]])
                && disagree(one, other)?
            {
                return Err(misfit(
                    one,
                    other,
                    "they are different layers of one place; name the files that hold the heights",
                ));
            }
        }
    }
    let (kept, others): (Vec<_>, Vec<_>) =
        rasters.into_iter().zip(is_kept).partition(|(_, is_kept)| *is_kept);
    if let [(first, _), more @ ..] = &others[..] {
        let more =
            if more.is_empty() { " is".into() } else { format!(" and {} more are", more.len()) };
        notes.push(format!(
            "{}{more} left out, as another layer, a coarser zoom or a picture with no place; name the files to choose otherwise.",
            first.path.display()
        ));
    }
    Ok(kept.into_iter().map(|(raster, _)| raster).collect())
}

/// Whether two rasters on one grid differ by more than copies of a tile do. Others are judged
/// when they are laid out.
fn disagree(one: &mut Raster, other: &mut Raster) -> Result<bool> {
    const ENOUGH: usize = 1 << 16;
    if one.size != other.size
        || one.origin().is_none()
        || one.origin() != other.origin()
        || name_index(one).is_some()
    {
        return Ok(false);
    }
    let mut rows = [(); 2].map(|()| vec![0.0; one.size[0] as usize]);
    let mut differences = Vec::new();
    for row in 0..one.size[1] {
        one.read_rows(row, &mut rows[0])?;
        other.read_rows(row, &mut rows[1])?;
        differences.extend(
            rows[0]
                .iter()
                .zip(&rows[1])
                .map(|(a, b)| f64::from(a - b).abs())
                .filter(|it| !it.is_nan()),
        );
        if differences.len() > ENOUGH {
            break;
        }
    }
    one.rest();
    other.rest();
    Ok(differences.iter().sum::<f64>() > MAX_MEAN_DIFFERENCE * differences.len() as f64)
}
