//! Where a terrain's bytes come from.

use std::fs::File;
use std::io;

/// Random access to the bytes of an `.orogen` file: an asset pack, a network, memory.
///
/// Reads come from several background threads at once, and may block. One that fails is tried
/// again later; until then the ground stays coarser.
pub trait ByteSource: Send + Sync + 'static {
    /// Fills all of `buffer` with the bytes from `offset` on, or fails.
    fn read_at(&self, offset: u64, buffer: &mut [u8]) -> io::Result<()>;
}

impl ByteSource for Vec<u8> {
    fn read_at(&self, offset: u64, buffer: &mut [u8]) -> io::Result<()> {
        let rest = usize::try_from(offset).ok().and_then(|start| self.get(start..));
        io::Read::read_exact(&mut rest.unwrap_or_default(), buffer)
    }
}

#[cfg(unix)]
impl ByteSource for File {
    fn read_at(&self, offset: u64, buffer: &mut [u8]) -> io::Result<()> {
        std::os::unix::fs::FileExt::read_exact_at(self, buffer, offset)
    }
}

#[cfg(windows)]
impl ByteSource for File {
    fn read_at(&self, offset: u64, buffer: &mut [u8]) -> io::Result<()> {
        let mut done = 0;
        while done < buffer.len() {
            let at = offset + done as u64;
            match std::os::windows::fs::FileExt::seek_read(self, &mut buffer[done..], at)? {
                0 => return Err(io::ErrorKind::UnexpectedEof.into()),
                count => done += count,
            }
        }
        Ok(())
    }
}
