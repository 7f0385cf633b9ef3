//! The envelope of a file: a header, checksummed chunks, and a directory of named sections.

use std::fmt::Display;
use std::io::{self, Seek, SeekFrom, Write};
use std::ops::Range;

use super::fields::{Field, struct_field, to_bytes};
use super::{ByteSource, Mirror};
use crate::{Error, Result};

const HEADER_BYTES: usize = 44;
const MAX_DIRECTORY_BYTES: usize = 1 << 16;
/// A distant file's indexes and sections lie at its end, and take less than this share of most files.
const TAIL_SHARE: u64 = 256;
const TAIL_BYTES: Range<u64> = 32 << 10..1 << 20;
/// What the tail does not hold of an index is read in pages of this size.
const INDEX_PAGE_BYTES: u64 = 64 << 10;
/// A longer chunk is read only once its reader has checked its length.
const MAX_READ_AHEAD_BYTES: u32 = 1 << 20;

/// An index, and a place in it.
pub type Entry = ([u8; 4], u64);

/// One kind of file, and the newest version of it.
pub struct Kind {
    pub magic: [u8; 8],
    pub version: u32,
    pub name: &'static str,
}

/// Where some bytes lie. The checksum covers their offset too, so a pointer cannot be bent.
#[derive(Clone, Copy, Debug, Default)]
pub struct Chunk {
    pub offset: u64,
    pub length: u32,
    pub checksum: u32,
}

impl Chunk {
    pub const BYTES: usize = 16;
}

struct Header {
    magic: [u8; 8],
    version: u32,
    /// A digest of all checksums, which tells this file from any that replaces it.
    identity: u32,
    file_length: u64,
    directory: Chunk,
}

struct Section {
    tag: [u8; 4],
    chunk: Chunk,
}

struct_field!(Chunk { offset, length, checksum });
struct_field!(Header { magic, version, identity, file_length, directory });
struct_field!(Section { tag, chunk });

/// A fuzzer cannot forge checksums, and would never get past them.
fn is_sound(offset: u64, bytes: &[u8], expected: u32) -> bool {
    cfg!(fuzzing) || checksum(offset, bytes) == expected
}

fn checksum(offset: u64, bytes: &[u8]) -> u32 {
    let mut hasher = crc32fast::Hasher::new();
    hasher.update(&offset.to_le_bytes());
    hasher.update(bytes);
    hasher.finalize()
}

pub struct ContainerWriter<W> {
    out: W,
    length: u64,
    digest: crc32fast::Hasher,
    sections: Vec<Section>,
    identity: u32,
}

impl<W: Write + Seek> ContainerWriter<W> {
    /// The header stays zero until [`Self::finish`], so an unfinished file never looks whole.
    pub fn new(mut out: W) -> io::Result<Self> {
        out.write_all(&[0; HEADER_BYTES])?;
        let (length, digest) = (HEADER_BYTES as u64, crc32fast::Hasher::new());
        Ok(Self { out, length, digest, sections: Vec::new(), identity: 0 })
    }

    pub fn chunk(&mut self, bytes: &[u8]) -> io::Result<Chunk> {
        let length = bytes.len().try_into().map_err(io::Error::other)?;
        let chunk = Chunk { offset: self.length, length, checksum: checksum(self.length, bytes) };
        self.out.write_all(bytes)?;
        self.length += u64::from(length);
        self.digest.update(&chunk.checksum.to_le_bytes());
        Ok(chunk)
    }

    pub fn section(&mut self, tag: [u8; 4], bytes: &[u8]) -> io::Result<()> {
        let chunk = self.chunk(bytes)?;
        self.sections.push(Section { tag, chunk });
        Ok(())
    }

    /// Writes tables of chunks, which readers look up one entry at a time. Call it once, after
    /// the last chunk that they point to.
    pub fn indexes(&mut self, tables: &[([u8; 4], &[Chunk])]) -> io::Result<()> {
        self.identity = self.digest.clone().finalize();
        for (tag, chunks) in tables {
            let mut bytes = Vec::with_capacity(chunks.len() * Chunk::BYTES);
            for chunk in *chunks {
                Chunk { checksum: chunk.checksum ^ self.identity, ..*chunk }.put(&mut bytes);
            }
            self.section(*tag, &bytes)?;
        }
        Ok(())
    }

    /// Returns the file's length.
    pub fn finish(mut self, kind: &Kind) -> io::Result<u64> {
        let directory = self.chunk(&to_bytes(&self.sections))?;
        let Kind { magic, version, .. } = *kind;
        let (identity, file_length) = (self.identity, self.length);
        let mut header = to_bytes(&Header { magic, version, identity, file_length, directory });
        checksum(0, &header).put(&mut header);
        self.out.seek(SeekFrom::Start(0))?;
        self.out.write_all(&header)?;
        Ok(file_length)
    }
}

enum Source {
    Near(Box<dyn ByteSource>),
    Remote(Mirror),
}

impl Source {
    fn read_at(&self, offset: u64, buffer: &mut [u8]) -> io::Result<()> {
        match self {
            Self::Near(source) => source.read_at(offset, buffer),
            Self::Remote(mirror) => mirror.read_at(offset, buffer),
        }
    }
}

pub struct Container {
    source: Source,
    name: String,
    header: Header,
    sections: Vec<Section>,
}

impl Container {
    pub fn open(source: Box<dyn ByteSource>, name: &str, kind: &Kind) -> Result<Self> {
        Self::new(Source::Near(source), name, kind)
    }

    pub fn open_remote(mirror: Mirror, name: &str, kind: &Kind) -> Result<Self> {
        Self::new(Source::Remote(mirror), name, kind)
    }

    fn new(source: Source, name: &str, kind: &Kind) -> Result<Self> {
        let header = read_header(&source, kind).map_err(|cause| named(name, cause))?;
        if let Source::Remote(mirror) = &source {
            let end = header.file_length;
            let tail_bytes = (end / TAIL_SHARE).clamp(TAIL_BYTES.start, TAIL_BYTES.end);
            let tail = std::iter::once(end.saturating_sub(tail_bytes)..end);
            mirror.fetch(tail).map_err(|cause| named(name, cause))?;
        }
        let mut file = Self { source, name: name.to_owned(), header, sections: Vec::new() };
        let directory = file.read(file.header.directory, MAX_DIRECTORY_BYTES);
        let sections = directory.and_then(|bytes| Ok(Vec::take(&mut &bytes[..])?));
        file.sections = sections.map_err(|cause| file.damaged("the directory", cause))?;
        Ok(file)
    }

    pub fn name(&self) -> &str {
        &self.name
    }

    pub fn is_remote(&self) -> bool {
        matches!(self.source, Source::Remote(_))
    }

    pub fn find(&self, tag: [u8; 4]) -> Option<Chunk> {
        self.sections.iter().find(|section| section.tag == tag).map(|section| section.chunk)
    }

    /// The leading fields of a section, or `None` if the file has no such section.
    pub fn section<T: Field>(&self, tag: [u8; 4], max_bytes: usize) -> Result<Option<T>> {
        let parse = |chunk| Ok(T::take(&mut &self.read(chunk, max_bytes)?[..])?);
        self.find(tag).map(parse).transpose().map_err(|cause: String| {
            self.damaged(format_args!("section {}", tag.escape_ascii()), cause)
        })
    }

    /// The bytes that entry `number` of an index points to.
    pub fn indexed(&self, tag: [u8; 4], number: u64, max_bytes: usize) -> Result<Vec<u8>, String> {
        self.read_ahead(&[(tag, number)], &[])?;
        self.read(self.chunk_of((tag, number))?, max_bytes)
    }

    /// Brings the `needed` chunks of a distant file all at once. If that takes any request, those
    /// that are `likely` to be needed next come with them.
    pub fn read_ahead(&self, needed: &[Entry], likely: &[Entry]) -> Result<(), String> {
        let Source::Remote(mirror) = &self.source else { return Ok(()) };
        let locate = |entries: &[Entry]| -> Result<Vec<Range<u64>>, String> {
            let places = entries.iter().filter_map(|&entry| self.place_of(entry));
            let pages = places.filter(|place| !mirror.has(place)).map(|Range { start, end }| {
                start - start % INDEX_PAGE_BYTES..(end | (INDEX_PAGE_BYTES - 1)).saturating_add(1)
            });
            mirror.fetch(pages).map_err(describe)?;
            let chunks = entries.iter().map(|&entry| self.chunk_of(entry));
            let bytes = |Chunk { offset, length, .. }| {
                offset..offset.saturating_add(length.min(MAX_READ_AHEAD_BYTES).into())
            };
            chunks.map(|chunk| chunk.map(bytes)).collect()
        };
        if locate(needed)?.iter().all(|bytes| mirror.has(bytes)) {
            return Ok(());
        }
        mirror.fetch(locate(&[needed, likely].concat())?).map_err(describe)
    }

    fn place_of(&self, (tag, number): Entry) -> Option<Range<u64>> {
        let place = number * Chunk::BYTES as u64;
        let index = self.find(tag).filter(|index| place < index.length.into())?;
        let start = index.offset.checked_add(place)?;
        Some(start..start.checked_add(Chunk::BYTES as u64)?)
    }

    fn chunk_of(&self, entry: Entry) -> Result<Chunk, String> {
        let place = self.place_of(entry).ok_or("the index has no entry for it")?;
        let mut bytes = [0; Chunk::BYTES];
        self.source.read_at(place.start, &mut bytes).map_err(describe)?;
        let chunk = Chunk::take(&mut &bytes[..])?;
        Ok(Chunk { checksum: chunk.checksum ^ self.header.identity, ..chunk })
    }

    fn read(&self, chunk: Chunk, max_bytes: usize) -> Result<Vec<u8>, String> {
        let end = chunk.offset.checked_add(chunk.length.into());
        if chunk.length as usize > max_bytes || end.is_none_or(|end| end > self.header.file_length)
        {
            return Err("its size or place is impossible".to_owned());
        }
        let mut bytes = vec![0; chunk.length as usize];
        self.source.read_at(chunk.offset, &mut bytes).map_err(describe)?;
        if !is_sound(chunk.offset, &bytes, chunk.checksum) {
            if let Source::Remote(mirror) = &self.source {
                mirror.forget(chunk.offset..chunk.offset + u64::from(chunk.length));
            }
            return Err("its checksum is wrong".to_owned());
        }
        Ok(bytes)
    }

    /// The error for a part of this file that cannot be used.
    pub fn damaged(&self, part: impl Display, cause: impl Display) -> Error {
        let remedy = if self.is_remote() { "" } else { "; restore the file or make it again" };
        named(&self.name, format_args!("cannot read {part}: {cause}{remedy}"))
    }
}

fn read_header(source: &Source, kind: &Kind) -> Result<Header, String> {
    let mut bytes = [0; HEADER_BYTES];
    source.read_at(0, &mut bytes).map_err(describe)?;
    let (header, name) = (Header::take(&mut &bytes[..])?, kind.name);
    let (fields, mut stored_checksum) = bytes.split_at(HEADER_BYTES - 4);
    if header.magic != kind.magic {
        return Err(format!("not a finished {name} file: it does not start like one"));
    }
    if header.version > kind.version {
        let (found, known) = (header.version, kind.version);
        return Err(format!(
            "{name} version {found} is newer than version {known}, which this release reads; \
             upgrade Orogen"
        ));
    }
    if !is_sound(0, fields, u32::take(&mut stored_checksum)?) {
        return Err("the header's checksum is wrong; restore the file or make it again".to_owned());
    }
    Ok(header)
}

fn describe(error: io::Error) -> String {
    match error.kind() {
        io::ErrorKind::UnexpectedEof => "the file is truncated".to_owned(),
        _ => error.to_string(),
    }
}

fn named(name: &str, cause: impl Display) -> Error {
    Error::file(name.as_ref(), cause)
}
