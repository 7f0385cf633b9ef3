//! Any part of a text that can only be decoded from its start.

use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom};
use std::path::{Path, PathBuf};

use crate::formats::text;

/// Passes from north to south start again a few times. Any other order gets a decoded copy.
const MAX_RESTARTS: u32 = 4;

pub struct Replay {
    pub path: PathBuf,
    stream: Option<Box<dyn Read + Send + Sync>>,
    position: u64,
    restarts: u32,
    copy: Option<File>,
}

impl Replay {
    pub fn new(path: &Path) -> Self {
        Self { path: path.to_owned(), stream: None, position: 0, restarts: 0, copy: None }
    }

    pub fn whole(&self) -> io::Result<impl Read + Send + use<>> {
        File::open(&self.path).map(text::decoder)
    }

    /// `offset` counts decoded bytes.
    pub fn read_at(&mut self, offset: u64, bytes: &mut [u8]) -> io::Result<()> {
        if self.copy.is_none() && self.restarts > MAX_RESTARTS {
            let mut copy = tempfile::tempfile()?;
            io::copy(&mut self.whole()?, &mut copy)?;
            self.copy = Some(copy);
        }
        if let Some(copy) = &mut self.copy {
            copy.seek(SeekFrom::Start(offset))?;
            return copy.read_exact(bytes);
        }
        let mut stream = match self.stream.take().filter(|_| offset >= self.position) {
            Some(stream) => stream,
            None => {
                self.position = 0;
                self.restarts += 1;
                Box::new(self.whole()?)
            }
        };
        io::copy(&mut stream.by_ref().take(offset - self.position), &mut io::sink())?;
        stream.read_exact(bytes)?;
        self.position = offset + bytes.len() as u64;
        self.stream = Some(stream);
        Ok(())
    }
}
