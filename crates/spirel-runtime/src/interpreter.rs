//! The interpreter as a device. It shares the host's memory, and runs each launch at once.

use std::collections::BTreeMap;
use std::time::Instant;

use spirel_interp::{Launch, Machine};
use spirel_target::Description;

use crate::kernels::Kernels;
use crate::{
    Array, Device, Error, ErrorKind, ForeignLaunch, Kernel, KernelSource, Monitor, Result,
    SharedBuffer, Span, Times, lock,
};

/// Runs kernels as they are written.
pub struct Interpreter;

impl Device for Interpreter {
    fn target(&self) -> Option<&Description> {
        None
    }

    fn load(&self, _: KernelSource) -> Result<Box<dyn Kernel>> {
        Err(runs_no_binary())
    }

    fn upload(&self, bytes: &[u8]) -> Result<SharedBuffer> {
        Ok(SharedBuffer::on_host(bytes.to_vec()))
    }

    fn copy(&self, target: Span, source: Span) -> Result<()> {
        target.copy_on_host(source)
    }

    fn submit(&self) -> Result<()> {
        Ok(())
    }

    fn wait(&self) -> Result<()> {
        Ok(())
    }

    fn launch_foreign(
        &self,
        _: &ForeignLaunch,
        _: &mut Monitor,
    ) -> Result<BTreeMap<usize, Array<'static>>> {
        Err(runs_no_binary())
    }
}

fn runs_no_binary() -> Error {
    Error::new(
        ErrorKind::Unsupported,
        "the interpreter runs source-level MLIR; SPIR-V needs a Vulkan device, and cannot be checked",
    )
}

/// Runs a kernel as it is written. Its time goes to `times`.
pub(crate) fn interpret<'a>(
    kernels: &Kernels<'a>,
    launch: &Launch<'a>,
    machine: &mut Machine<'a>,
    times: Option<Times>,
    monitor: &mut Monitor,
) -> Result<()> {
    let started = Instant::now();
    kernels.interpret(launch, machine, monitor.output())?;
    if let Some(times) = times {
        lock(&times).push(started.elapsed());
    }
    Ok(())
}
