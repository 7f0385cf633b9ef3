//! The bytes of a TIFF, on a disk or on a server.

use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom};
use std::ops::Range;
use std::path::PathBuf;

use crate::formats::decoder::Seekable;
use crate::store::Mirror;

/// Tags are read a few bytes at a time.
const LEAST_REQUEST_BYTES: u64 = 128 << 10;

#[derive(Clone)]
pub enum TiffFile {
    Local(PathBuf),
    Remote(Mirror),
}

impl TiffFile {
    pub fn length(&self) -> io::Result<u64> {
        match self {
            Self::Local(path) => Ok(path.metadata()?.len()),
            Self::Remote(mirror) => Ok(mirror.length()),
        }
    }

    pub fn open(&self) -> io::Result<Box<dyn Seekable>> {
        Ok(match self {
            Self::Local(path) => Box::new(File::open(path)?),
            Self::Remote(mirror) => Box::new(Reader { mirror: mirror.clone(), offset: 0 }),
        })
    }

    /// A tag that cannot be read counts as absent, but not one whose request has failed.
    pub fn check_requests(&self) -> io::Result<()> {
        if let Self::Remote(mirror) = self { mirror.first_failure() } else { Ok(()) }
    }

    pub fn forget(&self) {
        if let Self::Remote(mirror) = self {
            mirror.forget_all();
        }
    }

    /// Says what is about to be read, so that it takes few requests.
    pub fn expect(&self, ranges: impl Iterator<Item = Range<u64>>) -> io::Result<()> {
        if let Self::Remote(mirror) = self { mirror.fetch(ranges) } else { Ok(()) }
    }
}

struct Reader {
    mirror: Mirror,
    offset: u64,
}

impl Read for Reader {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let count = self.mirror.length().saturating_sub(self.offset).min(buffer.len() as u64);
        if count == 0 {
            return Ok(0);
        }
        if !self.mirror.has(&(self.offset..self.offset + count)) {
            let end = self.offset.saturating_add(count.max(LEAST_REQUEST_BYTES));
            self.mirror.fetch(std::iter::once(self.offset..end))?;
        }
        self.mirror.read_at(self.offset, &mut buffer[..count as usize])?;
        self.offset += count;
        Ok(count as usize)
    }
}

impl Seek for Reader {
    fn seek(&mut self, to: SeekFrom) -> io::Result<u64> {
        let offset = match to {
            SeekFrom::Start(offset) => Some(offset),
            SeekFrom::Current(by) => self.offset.checked_add_signed(by),
            SeekFrom::End(by) => self.mirror.length().checked_add_signed(by),
        };
        self.offset = offset.ok_or(io::ErrorKind::InvalidInput)?;
        Ok(self.offset)
    }
}
