//! The interpreter as a device. It shares the host's memory, and runs each launch at once.

use std::collections::BTreeMap;
use std::time::Instant;

use spirel_interp::{Launch, Machine};
use spirel_target::Description;

use crate::{
    Array, Device, Error, ErrorKind, ForeignLaunch, Kernel, KernelSource, Monitor, Result,
    SharedBuffer, Span, lock, name_of,
};

/// Runs kernels as they are written.
pub struct Interpreter;

/// The machine of each call translates a kernel for itself, so there is nothing to hold.
struct InterpretedKernel;

impl Device for Interpreter {
    fn target(&self) -> Option<&Description> {
        None
    }

    fn load(&self, _: &KernelSource) -> Result<Box<dyn Kernel>> {
        Ok(Box::new(InterpretedKernel))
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
        Err(Error::new(
            ErrorKind::Unsupported,
            "the interpreter runs source-level MLIR; SPIR-V needs a Vulkan device, and cannot be checked",
        ))
    }
}

impl Kernel for InterpretedKernel {
    fn launch<'a>(
        &self,
        launch: &Launch<'a>,
        machine: &mut Machine<'a>,
        monitor: &mut Monitor,
    ) -> Result<()> {
        let started = Instant::now();
        machine
            .interpret(launch, monitor.output())
            .map_err(|diagnostic| Error::of_machine(&mut machine.memory, diagnostic))?;
        // A `gpu.launch` has no name but that of the op.
        let name =
            launch.kernel.symbol_name().map_or(launch.kernel.name(), |_| name_of(launch.kernel));
        if let Some(times) = monitor.times_of(name) {
            lock(times).push(started.elapsed());
        }
        Ok(())
    }
}
