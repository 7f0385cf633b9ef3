//! The one error type of the library.

use std::fmt::{self, Display};
use std::path::Path;

/// What kind of thing went wrong.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum ErrorKind {
    /// A setting or an argument is out of range.
    Setting,
    /// A file or byte source cannot be read or written, or its contents are damaged.
    Data,
    /// Vulkan failed, or the device lacks something.
    Device,
}

/// A failure, with a message fit to show to a user.
#[derive(Clone, Debug)]
pub struct Error {
    kind: ErrorKind,
    message: String,
    names_a_file: bool,
}

/// The result of a fallible call.
pub type Result<T, E = Error> = std::result::Result<T, E>;

impl Error {
    /// What kind of thing went wrong.
    pub fn kind(&self) -> ErrorKind {
        self.kind
    }

    #[doc(hidden)]
    pub fn setting(message: impl Display) -> Self {
        Self::new(ErrorKind::Setting, message)
    }

    #[doc(hidden)]
    pub fn data(message: impl Display) -> Self {
        Self::new(ErrorKind::Data, message)
    }

    #[doc(hidden)]
    pub fn file(path: &Path, cause: impl Display) -> Self {
        Self { names_a_file: true, ..Self::data(format_args!("{}: {cause}", path.display())) }
    }

    #[doc(hidden)]
    pub fn device(message: impl Display) -> Self {
        Self::new(ErrorKind::Device, message)
    }

    pub(crate) fn names_a_file(&self) -> bool {
        self.names_a_file
    }

    fn new(kind: ErrorKind, message: impl Display) -> Self {
        let message = message.to_string();
        Self { kind, message, names_a_file: false }
    }
}

impl Display for Error {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(&self.message)
    }
}

impl std::error::Error for Error {}
