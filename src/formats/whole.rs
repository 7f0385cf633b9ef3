//! Files that are read whole, each kind up to its limit.

use std::fs::File;
use std::io::Read;
use std::path::Path;

use super::fault::{Decoded, Fault};

/// The most that a kind of file may hold. docs/limits.md lists them all.
#[derive(Clone, Copy)]
pub struct Limit {
    pub mib: u32,
    /// As in "too large for a table".
    pub kind: &'static str,
}

impl Limit {
    pub fn bytes(self) -> u64 {
        u64::from(self.mib) << 20
    }

    pub fn check(self, bytes: u64) -> Decoded<()> {
        let Self { mib, kind } = self;
        if bytes > self.bytes() {
            let cause =
                format!("is over {mib} MiB, too large for {kind}; check that it is the right file");
            return Err(Fault::new(cause).with_limit(mib));
        }
        Ok(())
    }

    /// Opens a file that is within the limit. A pipe has no length, and is cut just past it.
    pub fn open(self, path: &Path) -> Decoded<std::io::Take<File>> {
        let file = File::open(path)?;
        self.check(file.metadata()?.len())?;
        Ok(file.take(self.bytes() + 1))
    }

    pub fn read(self, path: &Path) -> Decoded<Vec<u8>> {
        let mut bytes = Vec::new();
        self.open(path)?.read_to_end(&mut bytes)?;
        self.check(bytes.len() as u64).map(|()| bytes)
    }
}
