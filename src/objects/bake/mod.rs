//! From objects to an `.hlod` file.
//!
//! Each model is simplified once for each coarseness that some proxy wants, into a *piece*. A
//! proxy is stored as a list of pieces and merged when it is loaded. So the costly work grows with
//! the number of models, and only the lists grow with the number of objects.

mod atlas;
mod baked;
mod nodes;
mod options;
mod paint;
mod proxy;
mod ray_caster;
mod shape;
mod surface;
mod thin;
mod tree;
mod write;

use std::collections::BTreeSet;
use std::io::{self, Seek, Write};
use std::sync::atomic::{AtomicUsize, Ordering};

use rayon::prelude::*;

pub use self::baked::Baked;
pub use self::options::{Batcher, Options, Progress};
use self::proxy::{PieceKey, Proxy};
use self::surface::{Mipped, Surface};
use self::tree::Tree;
use super::directory::MAX_TEXTURE_SIDE;
use super::source::Source;
use super::{Directory, NONE};
use crate::terrain::color::Encoding;
use crate::{Error, Result};

/// By default, textures shrink until they fit in this much GPU memory.
const TEXTURE_BYTES: u64 = 128 << 20;
const TEXTURE_SIDES: [u32; 2] = [256, 2048];

/// Bakes on all cores.
pub fn bake<'a>(
    source: &'a Source,
    options: &Options,
    progress: &Progress<'_>,
) -> Result<Baked<'a>> {
    let texture_side = texture_side(source, options)?;
    let tree = Tree::new(source, options)?;
    let proxies = proxy::choose_all(&tree, options);
    let keys_of = |proxy: &Proxy| -> BTreeSet<PieceKey> {
        proxy.members.iter().map(|member| member.piece).collect()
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
    /// Returns the file's directory and its length.
    pub fn write(
        self,
        out: impl Write + Seek,
        progress: &Progress<'_>,
    ) -> io::Result<(Directory, u64)> {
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
