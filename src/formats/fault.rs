//! Why a file cannot be read. The file's name is added later.

use std::fmt::Display;
use std::io::ErrorKind;
use std::path::Path;

use crate::Error;
use crate::advice::Mention;

/// Resamples heights smoothly, and leaves no-data around them where GDAL would leave zeros.
pub const WARP: &str = "gdalwarp -r bilinear -ot Float32 -dstnodata nan";

/// An error that the decoders' own errors convert to, which the public one must not promise.
#[derive(Debug)]
pub struct Fault(Error);

pub type Decoded<T> = std::result::Result<T, Fault>;

impl Fault {
    pub fn new(message: impl Display) -> Self {
        Self(Error::data(message))
    }

    pub fn damaged(cause: impl Display) -> Self {
        Self::new(format_args!("is damaged ({cause}); download or export it again"))
    }

    pub fn truncated(cause: impl Display) -> Self {
        Self::new(format_args!("is truncated ({cause}); download or export it again"))
    }

    pub fn advising(
        self,
        template: &'static str,
        mentions: impl IntoIterator<Item = impl Into<Mention>>,
    ) -> Self {
        Self(self.0.advising(template, mentions))
    }

    pub fn with_limit(self, limit: impl Into<f64>) -> Self {
        Self(self.0.with_limit(limit))
    }

    pub fn within(self, part: impl Display) -> Self {
        Self(self.0.within(part))
    }

    /// Names the file, also for `FILE` in a command that the message advises.
    pub fn in_file(self, path: &Path) -> Error {
        let name = path.to_string_lossy();
        let quoted = shlex::try_quote(&name).unwrap_or("FILE".into());
        let output = if path.ends_with("out.tif") { "out2.tif" } else { "out.tif" };
        self.0.replacing(" FILE out.tif`", &format!(" {quoted} {output}`")).in_file(path)
    }
}

impl From<Error> for Fault {
    fn from(error: Error) -> Self {
        Self(error)
    }
}

impl From<std::io::Error> for Fault {
    fn from(error: std::io::Error) -> Self {
        let Self(worded) = match error.kind() {
            ErrorKind::UnexpectedEof => Self::truncated("it ends before its data does"),
            ErrorKind::InvalidData | ErrorKind::InvalidInput | ErrorKind::Other => {
                Self::damaged(&error)
            }
            // A request has failed, and says why.
            ErrorKind::NotConnected => Self::new(&error),
            ErrorKind::NotFound => Self::new("cannot open: no such file; check the path"),
            _ => {
                Self::new(format_args!("cannot read: {error}; check the path and its permissions"))
            }
        };
        Self(worded.caused_by(error))
    }
}
