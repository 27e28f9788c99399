//! The crate's one error type.

use std::fmt::{self, Display};
use std::io;
use std::panic::{RefUnwindSafe, UnwindSafe};
use std::sync::Arc;

use crate::note::{Note, Remedy};

/// The result of anything in this crate that can fail.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// The broad cause of an [`Error`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum ErrorKind {
    /// A rule is malformed, or is not a two-state rule on the 3x3 neighbourhood.
    Rule,
    /// A pattern is malformed, or does not fit its grid.
    Pattern,
    /// An argument is out of range, or conflicts with another.
    Argument,
    /// A file could not be read or written.
    Io,
    /// The grid does not fit in the memory that is available.
    Memory,
    /// A GPU, a display or a cluster is missing or has failed.
    Device,
    /// A [`CancelToken`](crate::CancelToken) stopped the work. Nothing is wrong with the cells.
    Cancelled,
}

/// A failure, with a message that names its cause for the user.
///
/// The message is complete by itself. Where the system, a decoder or a driver failed first, its own
/// error is the [`source`](std::error::Error::source), for a program to look into.
#[derive(Clone, Debug)]
pub struct Error {
    kind: ErrorKind,
    message: Note,
    source: Option<Arc<dyn std::error::Error + Send + Sync>>,
}

// A source is never changed once it is stored, so a panic cannot leave it half made.
impl UnwindSafe for Error {}
impl RefUnwindSafe for Error {}

impl Error {
    /// The broad cause.
    pub fn kind(&self) -> ErrorKind {
        self.kind
    }

    /// An error of a program's own, to report alongside the library's.
    pub fn new(kind: ErrorKind, message: impl Into<String>) -> Self {
        Self { kind, message: message.into().into(), source: None }
    }

    pub(crate) fn rule(message: impl Into<String>) -> Self {
        Self::new(ErrorKind::Rule, message)
    }

    pub(crate) fn pattern(message: impl Into<String>) -> Self {
        Self::new(ErrorKind::Pattern, message)
    }

    pub(crate) fn argument(message: impl Into<String>) -> Self {
        Self::new(ErrorKind::Argument, message)
    }

    pub(crate) fn memory(message: impl Into<String>) -> Self {
        Self::new(ErrorKind::Memory, message)
    }

    pub(crate) fn device(message: impl Into<String>) -> Self {
        Self::new(ErrorKind::Device, message)
    }

    /// Puts a place, such as a file or a line, in front of the message.
    #[must_use]
    pub fn at(mut self, place: impl Display) -> Self {
        self.message.fact = format!("{place}: {}", self.message.fact);
        self
    }

    /// Puts another failure's message in front of this one's.
    pub(crate) fn after(mut self, earlier: &Self) -> Self {
        self.message.fact = format!("{earlier}; {}", self.message.fact);
        self
    }

    /// Puts advice after the message.
    pub(crate) fn advise(mut self, advice: impl Display) -> Self {
        self.message.fact = format!("{}; {advice}", self.message.fact);
        self
    }

    /// Ends the message with advice that each front end words for itself.
    pub(crate) fn with_remedy(mut self, remedy: Remedy) -> Self {
        self.message.remedy = Some(remedy);
        self
    }

    pub(crate) fn caused_by(self, source: impl std::error::Error + Send + Sync + 'static) -> Self {
        Self { source: Some(Arc::new(source)), ..self }
    }

    /// The message, with its remedy apart, for a front end that words that itself.
    pub fn message(&self) -> &Note {
        &self.message
    }

    /// Whether the reader of our output went away, which is no failure of ours.
    pub fn is_closed_pipe(&self) -> bool {
        let source = self.source.as_ref().and_then(|source| source.downcast_ref::<io::Error>());
        source.is_some_and(|source| source.kind() == io::ErrorKind::BrokenPipe)
    }
}

impl Display for Error {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.message.fmt(formatter)
    }
}

impl std::error::Error for Error {
    fn source(&self) -> Option<&(dyn std::error::Error + 'static)> {
        Some(self.source.as_deref()?)
    }
}

impl From<io::Error> for Error {
    fn from(error: io::Error) -> Self {
        let kind = match error.kind() {
            io::ErrorKind::InvalidData => ErrorKind::Pattern,
            _ => ErrorKind::Io,
        };
        Self::new(kind, error.to_string()).caused_by(error)
    }
}

/// Names the place where a result failed.
pub(crate) trait Located<T> {
    /// See [`Error::at`].
    fn at(self, place: impl Display) -> Result<T>;
}

impl<T, E: Into<Error>> Located<T> for Result<T, E> {
    fn at(self, place: impl Display) -> Result<T> {
        self.map_err(|error| error.into().at(place))
    }
}
