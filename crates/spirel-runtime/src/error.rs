//! Why something could not be run.

use std::fmt;

use spirel_interp::{Cause, Memory};
use spirel_ir::{Diagnostic, Loc};

use crate::CompileError;

pub type Result<T, E = Error> = std::result::Result<T, E>;

#[derive(Debug)]
pub struct Error {
    pub kind: ErrorKind,
    pub reason: Reason,
}

/// The kinds of the public error that running can give, which documents them.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ErrorKind {
    Parse,
    Compile,
    Argument,
    NoDevice,
    Unsupported,
    DeviceLost,
    OutOfMemory,
    Execution,
    Interrupted,
    Io,
    Other,
}

#[derive(Debug)]
pub enum Reason {
    Message(String),
    /// A message with its place in the program's source.
    At(Diagnostic),
    /// What [`Compile`](crate::Compile) has said, for its owner to take back.
    Compiler(CompileError),
}

impl Error {
    pub(crate) fn new(kind: ErrorKind, message: impl fmt::Display) -> Self {
        Self { kind, reason: Reason::Message(message.to_string()) }
    }

    pub(crate) fn argument(message: impl fmt::Display) -> Self {
        Self::new(ErrorKind::Argument, message)
    }

    pub(crate) fn execution(message: impl fmt::Display) -> Self {
        Self::new(ErrorKind::Execution, message)
    }

    pub(crate) fn placed(kind: ErrorKind, diagnostic: Diagnostic) -> Self {
        Self { kind, reason: Reason::At(diagnostic) }
    }

    /// An error that the machine with this `memory` has just reported.
    pub(crate) fn of_machine(memory: &mut Memory, diagnostic: Diagnostic) -> Self {
        Self::placed(kind_of_failure(memory), diagnostic)
    }

    /// An error that `memory` has just reported.
    pub(crate) fn of_memory(memory: &mut Memory, message: String) -> Self {
        Self::new(kind_of_failure(memory), message)
    }

    /// Says what was being done, unless the error has a place of its own.
    pub(crate) fn context(mut self, doing: impl fmt::Display) -> Self {
        if let Reason::Message(message) = &mut self.reason {
            *message = format!("{doing}: {message}");
        }
        self
    }

    /// Puts it at `loc`, unless it has a place of its own.
    pub(crate) fn at(self, loc: Loc) -> Self {
        match self.reason {
            Reason::Message(message) => Self::placed(self.kind, loc.error(message)),
            _ => self,
        }
    }
}

fn kind_of_failure(memory: &mut Memory) -> ErrorKind {
    match memory.take_cause() {
        None => ErrorKind::Execution,
        Some(Cause::Unsupported) => ErrorKind::Unsupported,
        Some(Cause::OutOfMemory) => ErrorKind::OutOfMemory,
        Some(Cause::Interrupted) => ErrorKind::Interrupted,
        Some(Cause::Storage(error)) => {
            error.downcast_ref::<Error>().map_or(ErrorKind::Other, |error| error.kind)
        }
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match &self.reason {
            Reason::Message(message) => f.write_str(message),
            Reason::At(diagnostic) => f.write_str(diagnostic.message()),
            Reason::Compiler(error) => error.fmt(f),
        }
    }
}

impl std::error::Error for Error {}
