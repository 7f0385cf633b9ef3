//! The one error type of the library.

use std::fmt::{self, Display};
use std::panic::AssertUnwindSafe;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use crate::advice::{Advice, Mention};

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
    /// The host stopped the work from its progress function.
    Cancelled,
}

/// A failure. It displays as a message fit to show to a user, and holds the facts behind that.
#[derive(Clone, Debug)]
pub struct Error(Box<Facts>);

#[derive(Clone, Debug)]
struct Facts {
    kind: ErrorKind,
    path: Option<PathBuf>,
    message: String,
    advice: Option<Advice>,
    limit: Option<f64>,
    cause: Option<Arc<AssertUnwindSafe<Box<dyn std::error::Error + Send + Sync>>>>,
}

/// The result of a fallible call.
pub type Result<T, E = Error> = std::result::Result<T, E>;

impl Error {
    /// What kind of thing went wrong.
    pub fn kind(&self) -> ErrorKind {
        self.0.kind
    }

    /// The file that it concerns, or the name of a byte source.
    pub fn path(&self) -> Option<&Path> {
        self.0.path.as_deref()
    }

    /// The setting to change, such as `memory_budget_mib`.
    pub fn setting_name(&self) -> Option<&str> {
        Some(self.0.advice.as_ref()?.mentions.first()?.setting.name())
    }

    /// The least or the most that was allowed, in the unit that the message gives.
    pub fn limit(&self) -> Option<f64> {
        self.0.limit
    }

    pub(crate) fn new(kind: ErrorKind, message: impl Display) -> Self {
        let message = message.to_string();
        Self(Box::new(Facts { kind, path: None, message, advice: None, limit: None, cause: None }))
    }

    pub(crate) fn setting(message: impl Display) -> Self {
        Self::new(ErrorKind::Setting, message)
    }

    pub(crate) fn data(message: impl Display) -> Self {
        Self::new(ErrorKind::Data, message)
    }

    pub(crate) fn device(message: impl Display) -> Self {
        Self::new(ErrorKind::Device, message)
    }

    pub(crate) fn file(path: &Path, message: impl Display) -> Self {
        Self::data(message).in_file(path)
    }

    /// The failure of `action` on a file, as in "cannot open".
    pub(crate) fn io(path: &Path, action: &str, cause: std::io::Error) -> Self {
        Self::file(path, format_args!("cannot {action}: {cause}")).caused_by(cause)
    }

    /// Names the file, unless one is named already.
    pub(crate) fn in_file(mut self, path: impl AsRef<Path>) -> Self {
        self.0.path.get_or_insert_with(|| path.as_ref().to_owned());
        self
    }

    /// Makes this the failure of a part, such as "row 4:". The file of that part joins the message.
    pub(crate) fn within(mut self, part: impl Display) -> Self {
        let path = self.0.path.take().map(|path| format!("{}: ", path.display()));
        self.0.message = format!("{part} {}{}", path.unwrap_or_default(), self.0.message);
        self
    }

    /// Fills a blank in the message that only a caller has the words for.
    pub(crate) fn replacing(mut self, blank: &str, words: &str) -> Self {
        self.0.message = self.0.message.replace(blank, words);
        self
    }

    pub(crate) fn advising(
        mut self,
        template: &'static str,
        mentions: impl IntoIterator<Item = impl Into<Mention>>,
    ) -> Self {
        self.0.advice = Some(Advice::new(template, mentions));
        self
    }

    pub(crate) fn with_limit(mut self, limit: impl Into<f64>) -> Self {
        self.0.limit = Some(limit.into());
        self
    }

    pub(crate) fn caused_by(
        mut self,
        cause: impl std::error::Error + Send + Sync + 'static,
    ) -> Self {
        self.0.cause = Some(Arc::new(AssertUnwindSafe(Box::new(cause))));
        self
    }

    /// Makes [`Self::worded`] its message for good.
    pub(crate) fn reworded(mut self, word: impl Fn(&Mention) -> String) -> Self {
        self.0.message.extend(self.0.advice.take().map(|it| format!("; {}", it.worded(&word))));
        self
    }

    /// The message, with settings called what `word` calls them.
    pub(crate) fn worded(&self, word: impl Fn(&Mention) -> String) -> String {
        let Facts { path, message, advice, .. } = &*self.0;
        let path: String = path.iter().map(|path| format!("{}: ", path.display())).collect();
        let advice: String = advice.iter().map(|it| format!("; {}", it.worded(&word))).collect();
        format!("{path}{message}{advice}")
    }
}

impl Display for Error {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(&self.worded(Mention::in_library_words))
    }
}

impl std::error::Error for Error {
    fn source(&self) -> Option<&(dyn std::error::Error + 'static)> {
        Some(&***self.0.cause.as_deref()?)
    }
}
