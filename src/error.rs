//! The crate's one error type.

use std::fmt::{self, Display};
use std::io;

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
}

/// A failure, with a message that names its cause for the user.
#[derive(Clone, Debug)]
pub struct Error {
    kind: ErrorKind,
    message: String,
    closed_pipe: bool,
}

impl Error {
    /// The broad cause.
    pub fn kind(&self) -> ErrorKind {
        self.kind
    }

    pub(crate) fn new(kind: ErrorKind, message: impl Into<String>) -> Self {
        Self { kind, message: message.into(), closed_pipe: false }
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
    pub(crate) fn at(mut self, place: impl Display) -> Self {
        self.message = format!("{place}: {}", self.message);
        self
    }

    /// Puts advice after the message.
    pub(crate) fn advise(mut self, advice: impl Display) -> Self {
        self.message = format!("{}; {advice}", self.message);
        self
    }

    /// Whether the reader of our output went away, which is no failure of ours.
    pub(crate) fn is_closed_pipe(&self) -> bool {
        self.closed_pipe
    }
}

impl Display for Error {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(&self.message)
    }
}

impl std::error::Error for Error {}

impl From<io::Error> for Error {
    fn from(error: io::Error) -> Self {
        let kind = match error.kind() {
            io::ErrorKind::InvalidData => ErrorKind::Pattern,
            _ => ErrorKind::Io,
        };
        let closed_pipe = error.kind() == io::ErrorKind::BrokenPipe;
        Self { kind, message: error.to_string(), closed_pipe }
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
