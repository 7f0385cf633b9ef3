//! The `.edits` file: only the samples that differ from the source's. docs/format.md specifies it.

use std::fs::File;
use std::io::Write;
use std::path::Path;

use super::Edited;
use super::ground::Ground;
use super::region::check_heights;
use crate::geom::{Address, Array2, Rect};
use crate::store::container::{Container, ContainerWriter, Kind};
use crate::store::fields::{struct_field, to_bytes};
use crate::store::{ByteSource, cannot_write, write_whole};
use crate::terrain::format::plane_codec;
use crate::terrain::tile::{MASK_DATA, MASK_FILLED, MASK_HOLE, Samples};
use crate::terrain::{Terrain, TileSource};
use crate::{Error, Result};

const EDITS_FILE: Kind = Kind { magic: *b"OROGEDIT", version: 1, name: "edits" };
const CONTENTS: [u8; 4] = *b"EDIT";
const INDEX: [u8; 4] = *b"EIDX";
const MAX_CONTENTS_BYTES: usize = 1 << 20;
/// Samples along the side of a block, as a power of two.
const BLOCK_LOG2: u32 = 7;
const BLOCK_SIDE: usize = 1 << BLOCK_LOG2;
/// What a sample has become. The first has not changed.
const KINDS: [f32; 4] = [f32::NAN, MASK_DATA, MASK_FILLED, MASK_HOLE];

struct Contents {
    /// Tells the terrain that was edited from others.
    fingerprint: u32,
    /// The column and row of each block, and the [`digest`] of what it was.
    blocks: Vec<[u32; 3]>,
}

struct_field!(Contents { fingerprint, blocks });

impl Terrain {
    /// Writes the edits alone, as a small file that appears whole or not at all. It is how an
    /// endless world is saved. Returns the file's length.
    pub fn save_edits(&self, path: impl AsRef<Path>) -> Result<u64> {
        let (path, edited) = (path.as_ref(), Edited::of(self)?.snapshot());
        let mut contents =
            Contents { fingerprint: fingerprint(edited.base())?, blocks: Vec::new() };
        write_whole(path, |out| {
            let failed = |cause| cannot_write(path, cause);
            let (mut file, mut index) =
                (ContainerWriter::new(&mut *out).map_err(failed)?, Vec::new());
            for tile in edited.leaves() {
                for (block, planes) in changed_blocks(&edited, tile)? {
                    let [x, y] = block.map(|line| line as u32);
                    contents.blocks.push([x, y, digest(edited.base(), block)?]);
                    for plane in planes {
                        index.push(
                            file.chunk(&plane_codec::encode(&plane, BLOCK_SIDE)).map_err(failed)?,
                        );
                    }
                }
            }
            file.section(CONTENTS, &to_bytes(&contents)).map_err(failed)?;
            file.indexes(&[(INDEX, &index)]).map_err(failed)?;
            let length = file.finish(&EDITS_FILE).map_err(failed)?;
            out.flush().map(|()| length).map_err(failed)
        })
    }

    /// Makes the edits that [`save_edits`](Self::save_edits) wrote, as one step of
    /// [`undo`](Self::undo). Those of another terrain are refused.
    pub fn load_edits(&self, path: impl AsRef<Path>) -> Result<()> {
        let path = path.as_ref();
        let file = File::open(path).map_err(|cause| Error::io(path, "open", cause))?;
        load(self, Box::new(file), &path.display().to_string())
    }
}

pub fn load(terrain: &Terrain, source: Box<dyn ByteSource>, name: &str) -> Result<()> {
    let (edited, file) = (Edited::of(terrain)?, Container::open(source, name, &EDITS_FILE)?);
    let contents: Contents = (file.section(CONTENTS, MAX_CONTENTS_BYTES)?)
        .ok_or_else(|| file.damaged("the list of edits", "it is missing"))?;
    let cause = format!("these edits were made to another terrain than {}", edited.name());
    if contents.fingerprint != fingerprint(edited.base())? {
        return Err(Error::file(name.as_ref(), cause));
    }
    let layout = edited.description().layout;
    edited.edit(None, |edit| {
        for (number, [x, y, before]) in (0..).zip(contents.blocks) {
            let at = [x, y];
            let damaged = |cause: String| file.damaged(format_args!("block {number}"), cause);
            if (0..2).any(|axis| at[axis] > layout.last[axis] >> BLOCK_LOG2) {
                return Err(damaged("it is off the terrain".to_owned()));
            }
            if digest(edited.base(), [x as i32, y as i32])? != before {
                return Err(Error::file(name.as_ref(), format!("{cause}, or are in it already")));
            }
            let [kinds, bits] = [0, 1].map(|plane| {
                let most = plane_codec::max_bytes(BLOCK_SIDE * BLOCK_SIDE);
                let bytes = file.indexed(INDEX, 2 * number + plane, most)?;
                Ok(Array2 { width: BLOCK_SIDE, values: plane_codec::decode(&bytes, BLOCK_SIDE)? })
            });
            let block = Rect::point(at.map(|line| line as i32)).finer(BLOCK_LOG2);
            let rect = block.within(layout.lines(0));
            let [kinds, bits] = [kinds.map_err(damaged)?, bits.map_err(damaged)?];
            let mut ground = edit.read(rect)?;
            let [kinds, bits] = [kinds, bits].map(|plane| plane.cut(rect.from(block.first)).values);
            overwrite(&mut ground, &kinds, &bits)
                .ok_or_else(|| damaged("a sample is impossible".to_owned()))?;
            edit.write(rect, &ground)?;
        }
        Ok(())
    })
}

fn overwrite(ground: &mut Ground, kinds: &[u32], bits: &[u32]) -> Option<()> {
    for (index, (&kind, &bits)) in kinds.iter().zip(bits).enumerate().filter(|(_, it)| *it.0 != 0) {
        ground.mask.values[index] = *KINDS.get(kind as usize)?;
        ground.heights_m.values[index] = Some(f32::from_bits(bits)).filter(|it| it.is_finite())?;
    }
    check_heights(&ground.heights_m.values).ok()
}

/// Its column and row, then its samples' kinds and their heights' bits.
type Block = ([i32; 2], [Vec<u32>; 2]);

/// Those that a tile answers for and that differ.
fn changed_blocks(edited: &Edited, tile: Address) -> Result<Vec<Block>> {
    let layout = edited.description().layout;
    let (old, new) = (edited.base().tile(tile)?.samples, edited.tile(tile)?.samples);
    let span = Rect::point(tile.point()).finer(layout.tile_log2);
    // The terrain's last column and row have no tile of their own.
    let end = [0, 1].map(|i| span.end[i] + i32::from(span.end[i] == layout.last[i] as i32));
    let own = Rect { end, ..span }.within(layout.lines(0));
    let sample = |samples: &Samples, at| {
        let at = span.grown(1).place(at);
        (samples.mask.as_ref().map_or(MASK_DATA, |mask| mask[at]), samples.heights_m[at])
    };
    let change = |at| {
        let differs = own.contains(at) && sample(&old, at) != sample(&new, at);
        let Some((mask, height_m)) = differs.then(|| sample(&new, at)) else { return (0, 0) };
        (KINDS.iter().position(|&kind| kind == mask).unwrap_or(1) as u32, height_m.to_bits())
    };
    let planes = |block| {
        let planes: (Vec<_>, Vec<_>) =
            Rect::point(block).finer(BLOCK_LOG2).points().map(change).unzip();
        planes.0.iter().any(|&kind| kind != 0).then(|| (block, planes.into()))
    };
    Ok(own.coarser(BLOCK_LOG2).points().filter_map(planes).collect())
}

/// Of the size, and of up to 9 x 9 heights spread over all of the terrain. Neither the patch size
/// nor the file's version changes it.
fn fingerprint(source: &dyn TileSource) -> Result<u32> {
    let (layout, mut hasher) = (source.description().layout, crc32fast::Hasher::new());
    layout.last.iter().for_each(|last| hasher.update(&last.to_le_bytes()));
    let root = source.tile(layout.root())?;
    let [columns, rows] = layout.cells(layout.root_level);
    let step = (columns.max(rows).next_power_of_two() as usize / 8).max(1);
    for [x, y] in Rect::of_size([9; 2]).points() {
        let at = [x, y].map(|line| line as usize * step + 1);
        hasher.update(&root.samples.heights_m[at].to_le_bytes());
    }
    Ok(hasher.finalize())
}

/// Of a block's heights. It keeps old edits from undoing newer ones that were saved in the terrain.
fn digest(source: &dyn TileSource, block: [i32; 2]) -> Result<u32> {
    let (layout, mut hasher) = (source.description().layout, crc32fast::Hasher::new());
    let rect = Rect::point(block).finer(BLOCK_LOG2).within(layout.lines(0));
    let tile = rect.coarser(layout.tile_log2).clamped(Rect::of_size(layout.tiles(0)));
    let heights_m = source.tile(Address::at(0, tile.first))?.samples.heights_m;
    let own = heights_m.cut(rect.from(tile.finer(layout.tile_log2).grown(1).first));
    own.values.iter().for_each(|height_m| hasher.update(&height_m.to_le_bytes()));
    Ok(hasher.finalize())
}
