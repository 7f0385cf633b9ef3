//! Picks the heights out of a folder that also holds other layers of the place, and pictures of it.

use std::path::Path;

use glam::{DVec2, IVec2, UVec2};

use super::mosaic::{misfit, name_index, same_system};
use super::raster::Raster;
use super::web_tile::WebTile;
use crate::Result;

const HEIGHTS: [&str; 9] =
    ["dem", "dtm", "dsm", "dgm", "height", "heights", "elev", "elevation", "z"];
/// With the words of Copernicus's and ALOS's masks, error maps and quick looks.
#[rustfmt::skip]
const DERIVED: [&str; 42] = [
    "slope", "aspect", "hillshade", "shade", "shaded", "hs", "curvature", "roughness", "tri", "tpi",
    "flow", "wear", "deposits", "normal", "normals", "splat", "weight", "ao", "color", "colour",
    "texture", "albedo", "diffuse", "ortho", "preview", "thumb", "thumbnail", "browse", "overview",
    "ql", "mask", "msk", "stk", "num", "edm", "flm", "hem", "wbm", "canopy", "chm", "ndsm", "ndvi",
];
/// Two surveys of one ground agree to within this many of their units on average, and to within
/// this share of its relief.
const MAX_MEAN_DIFFERENCE: [f32; 2] = [1.0, 0.1];

/// What a name says that a file holds. The likelier to be heights sorts first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Layer {
    Heights,
    Unnamed,
    Derived,
}

impl Layer {
    /// In `dem_slope` the derived word counts. An abbreviation could be part of a place's name, so it
    /// counts only at the end.
    fn named(name: &std::ffi::OsStr) -> Self {
        let name = name.to_string_lossy().to_lowercase();
        let words = name.split(|c: char| !c.is_alphabetic()).map(|it| it.trim_end_matches("map"));
        let last = words.clone().rfind(|word| word.len() > 1);
        let is_derived = |word| DERIVED.contains(&word) && (word.len() > 3 || Some(word) == last);
        if words.clone().any(is_derived) {
            Self::Derived
        } else if words.clone().any(|word| HEIGHTS.contains(&word)) {
            Self::Heights
        } else {
            Self::Unnamed
        }
    }

    pub fn of_file(path: &Path) -> Self {
        Self::named(path.file_stem().unwrap_or_default())
    }

    /// By the file's name, or else by its folder's. A folder that holds them all tells none apart.
    fn of(raster: &Raster, is_one_folder: bool) -> Self {
        match Self::of_file(&raster.path) {
            Self::Unnamed if !is_one_folder => {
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

/// The share of `one` that lies within `other`.
fn covered([low, high]: [DVec2; 2], other: [DVec2; 2]) -> f64 {
    let shared = (high.min(other[1]) - low.max(other[0])).max(DVec2::ZERO);
    (shared / (high - low)).element_product()
}

/// Pairs of which one lies mostly within the other, as neighbouring tiles never do. With each is
/// whether it is the inner one; both may be.
fn nested(places: impl Iterator<Item = Option<[DVec2; 2]>>) -> Vec<[(usize, bool); 2]> {
    const MOST_PARTNERS: usize = 8;
    let mut placed: Vec<_> =
        places.enumerate().filter_map(|(index, place)| Some((index, place?))).collect();
    placed.sort_by(|(_, a), (_, b)| a[0].x.total_cmp(&b[0].x));
    let (mut open, mut pairs) = (Vec::<(usize, [DVec2; 2])>::new(), Vec::new());
    for (index, own) in placed {
        open.retain(|(_, other)| other[1].x > own[0].x);
        let all = open.iter().map(|&(other, place)| {
            [(other, covered(place, own) > 0.5), (index, covered(own, place) > 0.5)]
        });
        pairs.extend(all.filter(|pair| pair[0].1 || pair[1].1).take(MOST_PARTNERS));
        open.push((index, own));
    }
    pairs
}

/// Leaves out what is not the terrain, among the rasters that `was_found` in a folder.
pub fn select(
    mut rasters: Vec<Raster>,
    was_found: impl Fn(&Path) -> bool,
    notes: &mut Vec<String>,
) -> Result<Vec<Raster>> {
    let places: Vec<_> = rasters.iter().map(place).collect();
    let is_one_folder = rasters.windows(2).all(|it| it[0].path.parent() == it[1].path.parent());
    let layers: Vec<_> = rasters.iter().map(|it| Layer::of(it, is_one_folder)).collect();
    let found: Vec<_> = rasters.iter().map(|raster| was_found(&raster.path)).collect();
    let zooms: Vec<_> = rasters.iter().map(|raster| Some(WebTile::of(raster)?.zoom)).collect();
    let finest = zooms.iter().flatten().max().copied();
    let all = 0..rasters.len();
    let best = |is_placed: bool| {
        all.clone().filter(|&it| places[it].is_some() == is_placed).map(|it| layers[it]).min()
    };
    let [best_placed, best_unplaced] = [true, false].map(best);
    let has_tiles = best_placed.is_some_and(|layer| layer != Layer::Derived);
    let is_ground = |index: usize| match places[index] {
        None => !has_tiles && Some(layers[index]) == best_unplaced,
        Some(_) => {
            !(has_tiles && layers[index] == Layer::Derived)
                && zooms[index].is_none_or(|zoom| Some(zoom) == finest)
        }
    };
    let mut is_kept: Vec<_> = all.clone().map(|index| !found[index] || is_ground(index)).collect();
    let mut clashes = Vec::new();
    for mut pair in nested(all.map(|it| places[it].filter(|_| is_kept[it] && found[it]))) {
        pair.sort_by_key(|&(index, _)| layers[index]);
        let [(likelier, _), (other, is_within)] = pair;
        let Ok([one, two]) = rasters.get_disjoint_mut([likelier, other]) else { continue };
        if !same_system(&one.crs, two) {
            continue;
        }
        match agree(one, two)? {
            Some(true) => {}
            _ if is_within && layers[likelier] < layers[other] => is_kept[other] = false,
            Some(false) => clashes.push([likelier, other]),
            None => {}
        }
    }
    if let Some([one, other]) = clashes.into_iter().find(|pair| pair.iter().all(|&it| is_kept[it]))
    {
        let cause = "they are different layers of one place; name the files that hold the heights";
        return Err(misfit(&rasters[one], &rasters[other], cause));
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

/// Whether two rasters differ by no more than copies of a tile do. `None` if they are not on one
/// grid, which is judged when they are laid out.
fn agree(one: &mut Raster, other: &mut Raster) -> Result<Option<bool>> {
    const ENOUGH: usize = 1 << 16;
    let Some(offset) = offset(one, other) else { return Ok(None) };
    let [size, other_size] = [&one, &other].map(|it| UVec2::from(it.size).as_ivec2());
    let (first, end) = (offset.max(IVec2::ZERO), size.min(offset.saturating_add(other_size)));
    let mut rows = [size, other_size].map(|size| vec![0.0; size.x as usize]);
    let mut pairs = Vec::new();
    for row in first.y..end.y {
        one.read_rows(row as u32, &mut rows[0])?;
        other.read_rows((row - offset.y) as u32, &mut rows[1])?;
        let pair = |x: i32| [rows[0][x as usize], rows[1][(x - offset.x) as usize]];
        pairs.extend((first.x..end.x).map(pair).filter(|[a, b]| !(a + b).is_nan()));
        if pairs.len() > ENOUGH {
            break;
        }
    }
    one.rest();
    other.rest();
    let values = || pairs.iter().flatten().copied();
    let relief = values().fold(f32::MIN, f32::max) - values().fold(f32::MAX, f32::min);
    let most = MAX_MEAN_DIFFERENCE[0].min(MAX_MEAN_DIFFERENCE[1] * relief).max(0.0);
    let difference: f32 = pairs.iter().map(|[a, b]| (a - b).abs()).sum();
    Ok(Some(difference <= most * pairs.len() as f32))
}

/// Where `other` starts in the samples of `one`, if their cells are alike.
fn offset(one: &Raster, other: &Raster) -> Option<IVec2> {
    let [step, other_step] = [one.placement?, other.placement?].map(|it| DVec2::from(it.step));
    let cells = (DVec2::from(other.origin()?) - DVec2::from(one.origin()?)) / step;
    (other_step / step).abs_diff_eq(DVec2::ONE, 1e-6).then(|| cells.round().as_ivec2())
}
