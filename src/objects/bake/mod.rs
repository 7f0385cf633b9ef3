//! From objects to an `.hlod` file.
//!
//! Each model is simplified once for each coarseness that some proxy wants, into a *piece*. A
//! proxy is stored as a list of pieces and merged when it is loaded. So the costly work grows with
//! the number of models, and only the lists grow with the number of objects.

mod atlas;
mod nodes;
mod paint;
mod proxy;
mod ray_caster;
mod shape;
mod surface;
mod thin;
mod tree;
mod write;

use std::collections::BTreeSet;
use std::io::{
    Seek, Write, {self},
};
use std::sync::atomic::{AtomicUsize, Ordering};

use rayon::prelude::*;

use self::paint::Facet;
use self::proxy::{Member, PieceKey};
use self::surface::{Mipped, Surface};
use self::tree::Tree;
use super::NONE;
use super::directory::MAX_TEXTURE_SIDE;
use super::source::Source;
use crate::terrain::color::Encoding;
use crate::{Error, Result};

/// By default, textures shrink until they fit in this much GPU memory.
const TEXTURE_BYTES: u64 = 128 << 20;
const TEXTURE_SIDES: [u32; 2] = [256, 2048];

/// How a proxy gets its colours.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Batcher {
    /// From an atlas that is painted for its triangles.
    #[default]
    Atlas,
    /// From the originals' own materials.
    Material,
}

#[derive(Clone, Debug)]
pub struct Options {
    /// A node splits if it is wider than this, or holds more objects than `max_objects`.
    pub chunk_size_m: f64,
    pub max_objects: u32,
    /// Smaller objects are left out of all proxies.
    pub min_object_size_m: f64,
    /// Only this many of the lowest levels get proxies.
    pub merge_levels: u32,
    /// The error of a leaf's proxy, as a share of its objects' mean size. It doubles each level.
    pub proxy_error: f64,
    pub batcher: Batcher,
    /// The side of every texture, a power of two. `None` suits the source.
    pub texture_side: Option<u32>,
}

impl Default for Options {
    fn default() -> Self {
        Self {
            chunk_size_m: 256.0,
            max_objects: 128,
            min_object_size_m: 0.0,
            merge_levels: u32::MAX,
            proxy_error: 1.0 / 16.0,
            batcher: Batcher::Atlas,
            texture_side: None,
        }
    }
}

/// Hears how many of how many steps are done.
pub type Progress<'a> = dyn Fn(usize, usize) + Sync + 'a;

/// A baked tree, ready to be written.
pub struct Baked<'a> {
    source: &'a Source,
    tree: Tree,
    /// For each node, its proxy's members and error.
    proxies: Vec<(Vec<Member>, f32)>,
    /// In the order of their keys.
    pieces: Vec<(PieceKey, Vec<Facet>)>,
    textures: Vec<Mipped>,
    texture_side: u32,
}

/// Bakes on all cores.
pub fn bake<'a>(
    source: &'a Source,
    options: &Options,
    progress: &Progress<'_>,
) -> Result<Baked<'a>> {
    let texture_side = texture_side(source, options)?;
    let tree = Tree::new(source, options)?;
    let proxies = proxy::choose_all(&tree, options);
    let keys_of = |(members, _): &(Vec<Member>, f32)| -> BTreeSet<PieceKey> {
        members.iter().map(|member| member.piece).collect()
    };
    let keys: BTreeSet<_> = proxies.par_iter().flat_map_iter(keys_of).collect();
    let keys = Vec::from_iter(keys);

    let textures: Vec<_> = (source.textures.par_iter())
        .map(|picture| picture.resized([texture_side; 2], Encoding::Srgb))
        .map(|picture| Mipped(picture.mips(Encoding::Srgb).map(|mip| mip.pixels).collect()))
        .collect();
    let done = AtomicUsize::new(0);
    let simplify = |of_one_model: &[PieceKey]| -> Vec<_> {
        let surface = Surface::new(source, &textures, of_one_model[0].model);
        let piece = |&key: &PieceKey| {
            let shape = shape::simplify(&surface, key.fineness, options.batcher);
            let facets = paint::paint(&surface, &shape, options.batcher, texture_side);
            progress(done.fetch_add(1, Ordering::Relaxed) + 1, keys.len());
            (key, facets)
        };
        of_one_model.par_iter().map(piece).collect()
    };
    let pieces = keys.par_chunk_by(|a, b| a.model == b.model).flat_map(simplify).collect();
    Ok(Baked { source, tree, proxies, pieces, textures, texture_side })
}

impl Baked<'_> {
    /// Returns the file's length.
    pub fn write(self, out: impl Write + Seek, progress: &Progress<'_>) -> io::Result<u64> {
        write::write(self, out, progress)
    }
}

fn texture_side(source: &Source, options: &Options) -> Result<u32> {
    if let Some(side) = options.texture_side {
        let fits = side.is_power_of_two() && (16..=MAX_TEXTURE_SIDE).contains(&side);
        let rule = format!("the texture size must be a power of two from 16 to {MAX_TEXTURE_SIDE}");
        return fits.then_some(side).ok_or_else(|| Error::setting(rule));
    }
    let used: BTreeSet<_> =
        source.materials.iter().map(|it| it.image).filter(|&image| image != NONE).collect();
    let largest = used.iter().flat_map(|&image| source.textures[image as usize].size).max();
    let [least, most] = TEXTURE_SIDES;
    let mut side = largest.unwrap_or(0).clamp(least, most).next_power_of_two();
    while side > least && used.len() as u64 * u64::from(side).pow(2) * 16 / 3 > TEXTURE_BYTES {
        side /= 2;
    }
    Ok(side)
}
