//! Single runs, from a module and arrays to arrays.

use std::collections::BTreeMap;
use std::io::{self, Write};
use std::num::NonZeroUsize;
use std::time::Duration;

use spirel_runtime as runtime;
use spirel_words::shader;

use super::compiler::{self, Scalars};
use super::errors::{placed, unplaced};
use super::{Argument, Array, Device, OpenDevice};
use crate::{Compiler, Error, ErrorKind, Module, Result};

/// Runs kernels and host functions. It keeps its device open from one run to the next, but
/// compiles and uploads anew each time; a [`Program`](super::Program) does not.
///
/// ```
/// use spirel::run::{Array, Runner};
///
/// let module = spirel::Module::parse(
///     "gpu.module @kernels {
///        gpu.func @scale(%by: f32, %data: memref<4xf32>)
///            kernel attributes {known_block_size = array<i32: 4, 1, 1>} {
///          %i = gpu.global_id x
///          %x = memref.load %data[%i] : memref<4xf32>
///          %y = arith.mulf %x, %by : f32
///          memref.store %y, %data[%i] : memref<4xf32>
///          gpu.return
///        }
///      }",
/// )?;
/// let data = Array::from_slice(&[4], &[1.0f32, 2.0, 3.0, 4.0])?;
/// let outcome = Runner::new().launch(module, [1, 1, 1], &[2.0.into(), data.into()])?;
/// assert_eq!(outcome.arguments[&1].to_vec::<f32>()?, [2.0, 4.0, 6.0, 8.0]);
/// # Ok::<(), spirel::Error>(())
/// ```
pub struct Runner<'a> {
    compiler: Compiler,
    device: Device,
    /// The device as it is opened for kernels that do not print, and for those that do.
    open: [Option<OpenDevice>; 2],
    check: bool,
    time_launches: bool,
    runs: NonZeroUsize,
    specialization: BTreeMap<u32, String>,
    output: Option<&'a mut dyn Write>,
}

/// What a run has left.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Outcome {
    /// The contents of each memref argument afterwards, by its position.
    pub arguments: BTreeMap<usize, Array>,
    /// The results of a host function. A number is an array with no axes.
    pub results: Vec<Array>,
    /// One for each kernel that ran, in the order of their first launches.
    pub timings: Vec<Timing>,
    /// What the user should know about how it ran, a sentence each.
    pub notes: Vec<String>,
}

/// How long the launches of a kernel took: by the device's clock, or in the interpreter.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Timing {
    /// The kernel's name.
    pub kernel: String,
    /// One for each launch, in order.
    pub launches: Vec<Duration>,
}

/// Where a run starts.
#[derive(Clone, Copy)]
enum Start<'s> {
    Function(&'s str),
    Kernel { groups: [u32; 3] },
}

impl Default for Runner<'_> {
    fn default() -> Self {
        Self::new()
    }
}

impl<'a> Runner<'a> {
    /// A runner for [`Device::Any`] that drops what programs print.
    pub fn new() -> Self {
        Self {
            compiler: Compiler::new(),
            device: Device::Any,
            open: [None, None],
            check: false,
            time_launches: true,
            runs: NonZeroUsize::MIN,
            specialization: BTreeMap::new(),
            output: None,
        }
    }

    /// How to compile the kernels. Its [`Compiler::kernel`] is the one that [`Self::launch`] runs.
    #[must_use]
    pub fn compiler(mut self, compiler: Compiler) -> Self {
        self.compiler = compiler;
        self
    }

    /// Where kernels run.
    #[must_use]
    pub fn device(mut self, device: Device) -> Self {
        self.device = device;
        self.close_devices();
        self
    }

    /// Runs the source as it is written in the interpreter first, and fails on a data race, a read
    /// of uninitialized workgroup memory, a divergent barrier, an out-of-bounds access, or results
    /// and printed numbers that differ from the device's by more than rounding.
    #[must_use]
    pub fn check(mut self, check: bool) -> Self {
        self.check = check;
        self
    }

    /// Runs this many times from the same arguments, for [`Outcome::timings`]. Only the first
    /// run prints, is checked and gives results.
    #[must_use]
    pub fn repeat(mut self, times: NonZeroUsize) -> Self {
        self.runs = times;
        self
    }

    /// Whether to fill [`Outcome::timings`], as it does by default. Launches that are not timed
    /// cost less, and may overlap on the device.
    #[must_use]
    pub fn time_launches(mut self, time_launches: bool) -> Self {
        self.time_launches = time_launches;
        self
    }

    /// Sets the specialization constant `id` to a number, `true` or `false`.
    #[must_use]
    pub fn specialize(mut self, id: u32, value: impl ToString) -> Self {
        self.specialization.insert(id, value.to_string());
        self
    }

    /// Where the program's own printing goes.
    #[must_use]
    pub fn print_to(self, output: &'a mut dyn Write) -> Self {
        Self { output: Some(output), ..self }
    }

    /// Launches one kernel of `module` on a grid of workgroups. For a hand-written
    /// `spirv.module`, argument K is binding K.
    pub fn launch(
        &mut self,
        module: Module,
        groups: [u32; 3],
        arguments: &[Argument],
    ) -> Result<Outcome> {
        let device = self.open_for_source(&module)?;
        let wanted = compiler::chosen_kernel(&self.compiler);
        let has_kernel = |module: &Module| {
            let found = runtime::SourceKernels::of(&module.ir).find(wanted);
            found.map(|kernel| kernel.is_some()).map_err(unplaced)
        };
        // A kernel that only the compiler makes has no source to be run or judged by.
        let (module, written) = if has_kernel(&module)? {
            self.prepare(module, &device)?
        } else {
            (compiler::make_kernels(module, &self.compiler, &device)?, None)
        };
        let outcome = if has_kernel(&module)? {
            self.run_source(module, written, &device, Start::Kernel { groups }, arguments)
        } else {
            // It is written in SPIR-V, or else the compiler says what is wrong.
            self.open(false).and_then(|device| {
                let binary = compiler::for_device(&self.compiler, &device).compile(module)?;
                self.run_binary(binary.words(), None, groups, arguments)
            })
        };
        outcome.inspect_err(|_| self.close_devices())
    }

    /// Launches an entry point of a valid SPIR-V binary on Vulkan. Argument K is binding K, or the
    /// Kth binding if there are several sets, and scalar push constants take the last arguments.
    pub fn launch_binary(
        &mut self,
        words: &[u32],
        groups: [u32; 3],
        arguments: &[Argument],
    ) -> Result<Outcome> {
        let entry_point = compiler::chosen_kernel(&self.compiler).map(str::to_owned);
        self.run_binary(words, entry_point.as_deref(), groups, arguments)
            .inspect_err(|_| self.close_devices())
    }

    /// Runs the host function `name`. Its launches, parallel loops and linalg ops go to the device.
    pub fn call(&mut self, module: Module, name: &str, arguments: &[Argument]) -> Result<Outcome> {
        let device = self.open_for_source(&module)?;
        let (module, written) = self.prepare(module, &device)?;
        self.run_source(module, written, &device, Start::Function(name), arguments)
            .inspect_err(|_| self.close_devices())
    }

    /// `module` as `device` takes it, and as it is written if a check must compare the two.
    fn prepare(&self, module: Module, device: &OpenDevice) -> Result<(Module, Option<Module>)> {
        let compares = self.check && device.inner.target().is_some();
        let written = compares
            .then(|| compiler::prepare(module.clone(), &self.compiler, &OpenDevice::interpreter()));
        Ok((compiler::prepare(module, &self.compiler, device)?, written.transpose()?))
    }

    fn run_source(
        &mut self,
        module: Module,
        written: Option<Module>,
        device: &OpenDevice,
        start: Start,
        arguments: &[Argument],
    ) -> Result<Outcome> {
        let scalars = match start {
            Start::Function(_) => Scalars::Pushed,
            // A kernel that is tried alone gets the interface that `compile` would give it.
            Start::Kernel { .. } => Scalars::AsAsked,
        };
        let (program, origin) = compiler::program(module, &self.compiler, device, scalars);
        let kernel = compiler::chosen_kernel(&self.compiler).map(str::to_owned);
        let arguments: Vec<_> = arguments.iter().map(Argument::to_runtime).collect();
        let written = written.map(|module| {
            compiler::program(module, &self.compiler, &OpenDevice::interpreter(), scalars).0
        });
        let run = |program: &runtime::Program, monitor: &mut runtime::Monitor| match start {
            Start::Function(name) => program.call(name, &arguments, monitor),
            Start::Kernel { groups } => {
                program.launch(kernel.as_deref(), groups, &arguments, monitor)
            }
        };
        let entry = match start {
            Start::Function(name) => runtime::Entry::Function(name),
            Start::Kernel { .. } => runtime::Entry::Kernel(kernel.as_deref()),
        };

        let runs = self.runs.get();
        let mut monitor = self.monitor();
        if let Some(reason) = &device.fallback {
            monitor.note(format!("running in the interpreter, because {}", reason.message()));
        }
        let outputs = match &written {
            Some(written) => program.run_checked(written, entry, &run, &mut monitor),
            None => run(&program, &mut monitor),
        };
        let mut outcome = Outcome::read(outputs.map_err(|error| placed(error, &origin))?)?;
        monitor.stop_watching();
        for _ in 1..runs {
            program.reset_globals();
            run(&program, &mut monitor).map_err(|error| placed(error, &origin))?;
        }
        device.wait()?;
        outcome.take_records(&mut monitor);
        Ok(outcome)
    }

    fn run_binary(
        &mut self,
        words: &[u32],
        entry_point: Option<&str>,
        groups: [u32; 3],
        arguments: &[Argument],
    ) -> Result<Outcome> {
        let shader = shader::Shader::decode(words).map_err(|error| {
            let is_malformed = matches!(error, shader::DecodeError::Malformed(_));
            Error::new(error).with_kind(if is_malformed {
                ErrorKind::Parse
            } else {
                ErrorKind::Unsupported
            })
        })?;
        // A check needs the interpreter, which will say that it runs no binary.
        let device = if self.check {
            OpenDevice::interpreter()
        } else {
            self.open(shader.requirements.prints)?
        };
        if let Some(reason) = device.fallback {
            return Err(reason);
        }

        let arguments: Vec<_> = arguments.iter().map(Argument::to_runtime).collect();
        let launch = runtime::ForeignLaunch {
            shader: &shader,
            entry_point,
            groups,
            arguments: &arguments,
            specialization: &self.specialization.clone(),
            runs: self.runs.get(),
        };
        let mut monitor = self.monitor();
        let arrays = device.inner.launch_foreign(&launch, &mut monitor).map_err(unplaced)?;
        device.wait()?;

        let arguments =
            arrays.into_iter().map(|(position, array)| (position, Array::from_runtime(array)));
        let mut outcome = Outcome { arguments: arguments.collect(), ..Outcome::default() };
        outcome.take_records(&mut monitor);
        Ok(outcome)
    }

    fn open_for_source(&mut self, module: &Module) -> Result<OpenDevice> {
        let kernels = runtime::SourceKernels::of(&module.ir);
        // A program with no kernels never loads a driver.
        if !spirel_compiler::may_launch(module.ir.op()) {
            return Ok(OpenDevice::interpreter());
        }
        if let Some(id) = self.specialization.keys().next() {
            let message = format!("there is no specialization constant {id}; only SPIR-V has any");
            return Err(Error::new(message).with_kind(ErrorKind::Argument));
        }
        self.open(kernels.prints())
    }

    fn open(&mut self, prints: bool) -> Result<OpenDevice> {
        let slot = &mut self.open[usize::from(prints)];
        let device = slot.take().map_or_else(|| self.device.open_for(prints), Ok)?;
        Ok(slot.insert(device).clone())
    }

    /// A device that has failed may be lost for good, so the next run opens it again.
    fn close_devices(&mut self) {
        self.open = [None, None];
    }

    fn monitor(&mut self) -> runtime::Monitor<'_> {
        let mut monitor = match &mut self.output {
            Some(output) => runtime::Monitor::new(&mut **output),
            None => runtime::Monitor::new(io::sink()),
        };
        monitor.checks = self.check;
        monitor.times_launches = self.time_launches;
        monitor
    }
}

impl std::fmt::Debug for Runner<'_> {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        f.debug_struct("Runner")
            .field("compiler", &self.compiler)
            .field("device", &self.device)
            .field("check", &self.check)
            .field("runs", &self.runs)
            .finish_non_exhaustive()
    }
}

impl Outcome {
    fn read(outputs: runtime::Outputs) -> Result<Self> {
        let read =
            |array: runtime::DeviceArray| array.read().map(Array::from_runtime).map_err(unplaced);
        let mut outcome = Self::default();
        for result in outputs.results {
            outcome.results.push(read(result)?);
        }
        for (position, argument) in outputs.arguments {
            outcome.arguments.insert(position, read(argument)?);
        }
        Ok(outcome)
    }

    /// The device must have finished.
    fn take_records(&mut self, monitor: &mut runtime::Monitor) {
        self.notes = monitor.notes().to_vec();
        self.timings =
            monitor.take_timings().map(|(kernel, launches)| Timing { kernel, launches }).collect();
    }
}

impl Timing {
    /// The middle one of the times.
    pub fn median(&self) -> Duration {
        let mut times = self.launches.clone();
        times.sort_unstable();
        times.get(times.len() / 2).copied().unwrap_or_default()
    }
}
