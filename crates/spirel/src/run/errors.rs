//! The runtime's errors as the library's.

use std::sync::Arc;

use spirel_runtime as runtime;

use crate::{Error, ErrorKind};

/// What the places in a program's errors point into.
pub(super) struct Origin {
    pub cx: spirel_ir::Context,
    pub source: Arc<spirel_ir::Source>,
}

/// An error of a program.
pub(super) fn placed(error: runtime::Error, origin: &Origin) -> Error {
    match &error.reason {
        runtime::Reason::At(diagnostic) => {
            Error::at(diagnostic, &origin.cx, &origin.source).with_kind(kind(error.kind))
        }
        _ => unplaced(error),
    }
}

/// An error that has nothing to do with any program's source.
pub(super) fn unplaced(error: runtime::Error) -> Error {
    if let runtime::Reason::Compiler(original) = &error.reason
        && let Some(original) = original.downcast_ref::<Error>()
    {
        return original.clone();
    }
    Error::new(&error).with_kind(kind(error.kind))
}

fn kind(kind: runtime::ErrorKind) -> ErrorKind {
    match kind {
        runtime::ErrorKind::Parse => ErrorKind::Parse,
        runtime::ErrorKind::Compile => ErrorKind::Compile,
        runtime::ErrorKind::Argument => ErrorKind::Argument,
        runtime::ErrorKind::NoDevice => ErrorKind::NoDevice,
        runtime::ErrorKind::Unsupported => ErrorKind::Unsupported,
        runtime::ErrorKind::DeviceLost => ErrorKind::DeviceLost,
        runtime::ErrorKind::OutOfMemory => ErrorKind::OutOfMemory,
        runtime::ErrorKind::Execution => ErrorKind::Execution,
        runtime::ErrorKind::Interrupted => ErrorKind::Interrupted,
        runtime::ErrorKind::Io => ErrorKind::Io,
        runtime::ErrorKind::Other => ErrorKind::Other,
    }
}
