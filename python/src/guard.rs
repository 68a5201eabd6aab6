//! The way from Python into the library: no interpreter lock, Ctrl-C heard, and one kind of error.

use std::cell::{Cell, RefCell};
use std::panic::{AssertUnwindSafe, catch_unwind};

use pyo3::prelude::*;
use spirel::ErrorKind;

thread_local! {
    static IS_INSIDE: Cell<bool> = const { Cell::new(false) };
    /// What a signal handler has raised during the work.
    static RAISED: RefCell<Option<PyErr>> = const { RefCell::new(None) };
}

/// Does `work` while other Python threads run. All that may take one of the library's locks goes
/// through here, because a thread that holds such a lock may ask Python for its signals.
pub fn detached<T: Send>(
    py: Python,
    work: impl FnOnce() -> spirel::Result<T> + Send,
) -> PyResult<T> {
    if IS_INSIDE.replace(true) {
        return Err(raise(py, "other", "a signal handler cannot use spirel during a call"));
    }
    let outcome = py
        .detach(|| catch_unwind(AssertUnwindSafe(|| spirel::run::interruptible(has_signal, work))));
    IS_INSIDE.set(false);
    if let Some(raised) = RAISED.take() {
        return Err(raised);
    }
    match outcome {
        Ok(result) => result.map_err(|error| convert(py, &error)),
        Err(panic) => {
            let text = panic.downcast_ref::<String>().map(String::as_str);
            let text = text.or(panic.downcast_ref::<&str>().copied()).unwrap_or("a panic");
            Err(raise(py, "internal", &format!("this is a bug in spirel: {text}")))
        }
    }
}

/// Runs Python's signal handlers, and says whether one has raised.
fn has_signal() -> bool {
    let raised = Python::try_attach(|py| py.check_signals().err()).flatten();
    let has_raised = raised.is_some();
    RAISED.set(raised);
    has_raised
}

/// A `spirel.Error` that has no place in any source.
pub fn raise(py: Python, kind: &str, message: &str) -> PyErr {
    build(py, |error_type| error_type.call1((kind, message)))
}

fn convert(py: Python, error: &spirel::Error) -> PyErr {
    let location = error.location().map(|place| (&place.file, place.line, place.column));
    let details = (kind_name(error.kind()), error.message(), location, error.to_string());
    build(py, |error_type| error_type.call1(details))
}

fn build<'py>(
    py: Python<'py>,
    call: impl FnOnce(Bound<'py, PyAny>) -> PyResult<Bound<'py, PyAny>>,
) -> PyErr {
    let error_type = py.import("spirel._error").and_then(|module| module.getattr("Error"));
    error_type.and_then(call).map_or_else(|failure| failure, PyErr::from_value)
}

fn kind_name(kind: ErrorKind) -> &'static str {
    match kind {
        ErrorKind::Io => "io",
        ErrorKind::Parse => "parse",
        ErrorKind::Invalid => "invalid",
        ErrorKind::Compile => "compile",
        ErrorKind::Argument => "argument",
        ErrorKind::NoDevice => "no_device",
        ErrorKind::Unsupported => "unsupported",
        ErrorKind::DeviceLost => "device_lost",
        ErrorKind::OutOfMemory => "out_of_memory",
        ErrorKind::Execution => "execution",
        _ => "other",
    }
}
