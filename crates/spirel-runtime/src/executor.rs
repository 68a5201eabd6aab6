//! The host executor: it steps through host code, and hands launches and copies to the device.

use spirel_interp::{Contents, Launch, Machine, Stop, Transfer, View};
use spirel_ir::OpRef;

use crate::check::{self, Expected};
use crate::interpreter::interpret;
use crate::kernels::{KernelId, Kernels};
use crate::{Device, Error, Monitor, Result, SharedBuffer, Span};

/// One call of a program.
pub(crate) struct Executor<'e, 'a, 'o> {
    pub device: &'e dyn Device,
    pub kernels: &'e Kernels<'a>,
    /// It overrides that of every launch.
    pub workgroup_size: Option<[u32; 3]>,
    pub machine: &'e mut Machine<'a>,
    pub monitor: &'e mut Monitor<'o>,
}

impl<'a> Executor<'_, 'a, '_> {
    /// Runs a host function. Each argument and result is the slots of a value.
    pub fn call(&mut self, function: OpRef<'a>, arguments: &[Vec<i64>]) -> Result<Vec<Vec<i64>>> {
        let entered = self.machine.enter(function, arguments);
        let mut call = self.blame(entered)?;
        loop {
            let stopped = self.machine.run(&mut call, self.monitor.output());
            match self.blame(stopped)? {
                Stop::Launch(launch) => self.launch(self.kernels.id_of(launch.kernel), launch)?,
                Stop::Copy(copy) => self.copy(&copy).map_err(|error| error.at(copy.loc))?,
                Stop::Return(results) => return Ok(results),
            }
        }
    }

    /// Launches the kernel `id`.
    pub fn launch(&mut self, id: KernelId, mut launch: Launch<'a>) -> Result<()> {
        launch.workgroup_size = self.workgroup_size.unwrap_or(launch.workgroup_size);
        if launch.groups.contains(&0) || launch.workgroup_size.contains(&0) {
            return Ok(());
        }
        let name = self.kernels.name(id, launch.kernel);

        // The interpreter goes first, so that a kernel with a fault never reaches the device.
        let written = self.monitor.trial.written_kernels.as_ref();
        let compares = self.monitor.checks
            && self.device.target().is_some()
            && written.is_none_or(|locs| locs.contains(&launch.kernel.loc()));
        let expected = compares
            .then(|| Expected::interpret(self.kernels, self.machine, &launch))
            .transpose()?;

        self.start(id, &launch)
            .map_err(|error| error.context(format_args!("cannot launch @{name}")).at(launch.loc))?;

        match expected {
            Some(_) if check::depends_on_order(launch.kernel) => self.monitor.note(format!(
                "the results of @{name} depend on the order of its atomics, so they were not compared"
            )),
            Some(expected) => expected.compare(&mut self.machine.memory, &launch)?,
            None => {}
        }
        Ok(())
    }

    fn start(&mut self, id: KernelId, launch: &Launch<'a>) -> Result<()> {
        let loaded = self.kernels.load(self.device, id, launch.kernel, launch.workgroup_size)?;
        let times = self.monitor.times_of(&loaded.label);
        match &loaded.kernel {
            Some(kernel) => kernel.launch(launch, self.machine, times, self.monitor),
            None => interpret(self.kernels, launch, self.machine, times, self.monitor),
        }
    }

    fn copy(&mut self, copy: &Transfer) -> Result<()> {
        let memory = &mut self.machine.memory;
        let target = View(&copy.target);
        let source = View(&copy.source);
        let mut is_shared = |view: View| {
            memory
                .get(view.buffer())
                .is_ok_and(|buffer| matches!(buffer.contents, Contents::External(_)))
        };
        // Only a buffer that is shared can be on a device, and a device copies only runs of bytes.
        if (is_shared(source) || is_shared(target))
            && target.buffer() != source.buffer()
            && let Some(to) = target.contiguous_bytes(copy.element)
            && let Some(from) = source.contiguous_bytes(copy.element)
        {
            let target = SharedBuffer::share(memory, target.buffer())?;
            let source = SharedBuffer::share(memory, source.buffer())?;
            return self
                .device
                .copy(Span { buffer: &target, bytes: to }, Span { buffer: &source, bytes: from });
        }
        memory
            .copy(target, source, copy.element)
            .map_err(|message| Error::of_memory(memory, message))
    }

    /// Gives an error of the machine its kind.
    fn blame<T>(&mut self, result: spirel_ir::Result<T>) -> Result<T> {
        result.map_err(|diagnostic| Error::of_machine(&mut self.machine.memory, diagnostic))
    }
}
