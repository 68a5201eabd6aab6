//! Stopping a long call.

/// Does `work`, and asks `should_stop` every few hundredths of a second while this thread runs host
/// code or waits for a device. Once that says so, those fail with
/// [`ErrorKind::Interrupted`](crate::ErrorKind::Interrupted).
///
/// The device still finishes the launches that it has been given, so buffers and globals may be
/// updated in part. `should_stop` must not use the device or anything on it.
///
/// ```
/// use spirel::run::{Device, interruptible};
/// use spirel::{Compiler, ErrorKind, Module};
///
/// let endless = Module::parse("func.func @main() { cf.br ^again  ^again: cf.br ^again }")?;
/// let program = Device::Interpreter.open()?.load(endless, &Compiler::new())?;
/// let error = interruptible(|| true, || program.call("main", &[])).unwrap_err();
/// assert_eq!(error.kind(), ErrorKind::Interrupted);
/// # Ok::<(), spirel::Error>(())
/// ```
pub fn interruptible<T>(should_stop: fn() -> bool, work: impl FnOnce() -> T) -> T {
    spirel_runtime::interruptible(should_stop, work)
}
