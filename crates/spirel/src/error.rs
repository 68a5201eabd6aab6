//! Errors, with their place in the source.

use std::fmt;

use spirel_ir::{Context, Diagnostic, FilePosition, Loc, Source};

/// The result of all that can fail here.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Why something failed. It displays as `FILE:LINE:COLUMN: error: MESSAGE` with a source excerpt.
#[derive(Clone, Debug)]
pub struct Error(Box<Details>);

#[derive(Clone, Debug)]
struct Details {
    kind: ErrorKind,
    message: String,
    location: Option<Location>,
    rendered: String,
}

/// What sort of failure an [`Error`] is, for a program to match on.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum ErrorKind {
    /// A file cannot be read or written.
    Io,
    /// Text, bytecode, JSON or a binary is malformed.
    Parse,
    /// The IR is well formed, but breaks a rule of one of its ops.
    Invalid,
    /// A pass or the compiler refuses valid IR, as when the target lacks what it needs.
    Compile,
    /// What the caller gave does not fit: a name, an option, or the count, type or shape of arguments.
    Argument,
    /// There is no driver, or no such device.
    NoDevice,
    /// The device lacks a feature that a kernel needs, or a launch exceeds one of its limits.
    Unsupported,
    /// The device has failed for good. Open it again.
    DeviceLost,
    /// The host or the device has no memory left for a buffer.
    OutOfMemory,
    /// A running program failed: an assertion, an access out of bounds, or a fault that a check found.
    Execution,
    /// A call or a wait has given up, as `run::interruptible` has asked.
    Interrupted,
    /// None of the others, such as an error made by [`Error::new`].
    Other,
}

/// A place in a source.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Location {
    /// The name that the source was read under.
    pub file: String,
    /// Counted from 1.
    pub line: usize,
    /// In bytes, counted from 1.
    pub column: usize,
}

impl Location {
    pub(crate) fn of(loc: Loc, cx: &Context, source: &Source) -> Option<Self> {
        let Some(offset) = loc.offset(cx) else {
            // Bytecode has no lines, but its ops remember those of the file that they came from.
            let FilePosition { file, line, column } = loc.attr(cx)?.file_position(cx)?;
            let file = String::from_utf8_lossy(file).into_owned();
            return Some(Self { file, line: line as usize, column: column as usize });
        };
        let (line, column) = source.line_and_column(offset);
        Some(Self { file: source.name().to_owned(), line, column })
    }
}

impl Error {
    /// An error that has no place in any source.
    pub fn new(message: impl fmt::Display) -> Self {
        let rendered = format!("error: {message}");
        let message = message.to_string();
        Self(Box::new(Details { kind: ErrorKind::Other, message, location: None, rendered }))
    }

    pub(crate) fn at(diagnostic: &Diagnostic, cx: &Context, source: &Source) -> Self {
        Self(Box::new(Details {
            kind: ErrorKind::Other,
            message: diagnostic.message().to_owned(),
            location: Location::of(diagnostic.loc(), cx, source),
            rendered: diagnostic.render(cx, source).trim_end().to_owned(),
        }))
    }

    pub(crate) fn with_kind(mut self, kind: ErrorKind) -> Self {
        self.0.kind = kind;
        self
    }

    /// What sort of failure it is.
    pub fn kind(&self) -> ErrorKind {
        self.0.kind
    }

    /// What is wrong, without the place and the excerpt.
    pub fn message(&self) -> &str {
        &self.0.message
    }

    /// Where it is wrong, if that is a place in the source.
    pub fn location(&self) -> Option<&Location> {
        self.0.location.as_ref()
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(&self.0.rendered)
    }
}

impl std::error::Error for Error {}
