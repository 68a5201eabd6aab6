//! Single runs, from a module and arrays to arrays.

use std::collections::BTreeMap;
use std::io::{self, Write};
use std::num::NonZeroUsize;

use spirel_runtime as runtime;
use spirel_words::shader;

use super::compiler::{self, Scalars};
use super::errors::{placed, unplaced};
use super::reflected;
use super::{Argument, Array, Device, OpenDevice, Outcome, Progress};
use crate::reflect::Reflection;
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
    /// Each device that it has opened, and whether that was for kernels that print.
    open: Vec<((Device, bool), OpenDevice)>,
    check: bool,
    time_launches: bool,
    runs: NonZeroUsize,
    timed_runs: NonZeroUsize,
    on_progress: Option<&'a (dyn Fn(Progress) + Sync)>,
    specialization: BTreeMap<u32, String>,
    output: Option<&'a mut dyn Write>,
}

/// Where a run starts.
#[derive(Clone, Copy)]
enum Start<'s> {
    Function(&'s str),
    Kernel { name: &'s str, groups: [u32; 3] },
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
            open: Vec::new(),
            check: false,
            time_launches: true,
            runs: NonZeroUsize::MIN,
            timed_runs: NonZeroUsize::MAX,
            on_progress: None,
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

    /// Times the launches of only the last so many runs of a module, and not of all.
    #[must_use]
    pub fn timed_runs(mut self, runs: NonZeroUsize) -> Self {
        self.timed_runs = runs;
        self
    }

    /// Tells `report` how far a module has been loaded. Any thread may call it.
    #[must_use]
    pub fn on_progress(self, report: &'a (dyn Fn(Progress) + Sync)) -> Self {
        Self { on_progress: Some(report), ..self }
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
        let kernel_in = |module: &Module, name| {
            let catalog = spirel_program::Catalog::of(module.ir.op());
            let found = runtime::find_kernel(&catalog, name).map_err(unplaced)?;
            Ok(found.map(|position| catalog.kernels()[position].path()))
        };
        // The compiler may add kernels for the host code, so the choice is made before that.
        let own_kernel = kernel_in(&module, wanted)?;
        let (module, written) = if own_kernel.is_some() {
            self.prepare(module, &device)?
        } else {
            // A kernel that only the compiler makes has no source to be run or judged by.
            (compiler::make_kernels(module, &self.compiler, &device)?, None)
        };
        let outcome = if let Some(name) = &kernel_in(&module, own_kernel.as_deref().or(wanted))? {
            self.run_source(module, written, &device, Start::Kernel { name, groups }, arguments)
        } else {
            // It is written in SPIR-V, or else the compiler says what is wrong.
            let chosen = self.device.for_module(&module, &self.compiler);
            self.open(chosen, false).and_then(|device| {
                let binary = compiler::for_device(&self.compiler, &device).compile(module)?;
                self.run_binary(binary.words(), None, groups, arguments)
            })
        };
        outcome.inspect_err(|_| self.close_devices())
    }

    /// Launches an entry point of a valid SPIR-V binary. Argument K is binding K, or the Kth
    /// binding if there are several sets, and scalar push constants take the last arguments. On
    /// OpenCL it is parameter K.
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

    /// The same for a binary that `reflection` describes. The arguments are then those of the kernel
    /// that it was compiled from, and the sizes that it leaves open are taken from their arrays.
    pub fn launch_reflected(
        &mut self,
        words: &[u32],
        reflection: &Reflection,
        groups: [u32; 3],
        arguments: &[Argument],
    ) -> Result<Outcome> {
        let kernel = reflected::find_kernel(reflection, compiler::chosen_kernel(&self.compiler))?;
        let name = &kernel.entry_point;
        // Only a hand-written module has such constants, and that leaves no size to the host.
        if !self.specialization.is_empty() {
            return self
                .run_binary(words, Some(name), groups, arguments)
                .inspect_err(|_| self.close_devices());
        }
        let module = reflected::module_of(words, &decode(words)?, kernel)?;
        let device = self.open_for_source(&module)?;
        let (module, written) = self.prepare(module, &device)?;
        self.run_source(module, written, &device, Start::Kernel { name, groups }, arguments)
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
        let arguments: Vec<_> = arguments.iter().map(Argument::to_runtime).collect();
        let written = written.map(|module| {
            compiler::program(module, &self.compiler, &OpenDevice::interpreter(), scalars).0
        });
        let run = |program: &runtime::Program,
                   arguments: &[runtime::Argument],
                   monitor: &mut runtime::Monitor| {
            match start {
                Start::Function(name) => program.call(name, arguments, monitor),
                Start::Kernel { name, groups } => {
                    program.launch(Some(name), groups, arguments, monitor)
                }
            }
        };
        let entry = match start {
            Start::Function(name) => runtime::Entry::Function(name),
            Start::Kernel { name, .. } => runtime::Entry::Kernel(Some(name)),
        };
        let place = |error| placed(error, &origin);

        let on_progress = self.on_progress;
        let report = |progress| _ = on_progress.map(|it| it(Progress::from_runtime(progress)));
        match entry {
            runtime::Entry::Function(name) => program.prepare_call(name, Some(&report)),
            // A check may find a fault in the source of a kernel that the compiler would refuse.
            runtime::Entry::Kernel(_) if self.check => Ok(()),
            runtime::Entry::Kernel(name) => program.prepare_all(name),
        }
        .map_err(place)?;

        let runs = self.runs.get();
        let timed_runs = if self.time_launches { runs.min(self.timed_runs.get()) } else { 0 };
        let mut monitor = self.monitor();
        monitor.reporter = Some(&report);
        monitor.times_launches = timed_runs == runs;
        if let Some(reason) = &device.fallback {
            monitor.note(format!("running in the interpreter, because {}", reason.message()));
        }
        let first = |program: &_, monitor: &mut runtime::Monitor| run(program, &arguments, monitor);
        let outputs = match &written {
            Some(written) => program.run_checked(written, entry, &first, &mut monitor),
            None => first(&program, &mut monitor),
        };
        let mut outcome = Outcome::read(outputs.map_err(place)?)?;

        monitor.stop_watching();
        let mut kept = if runs > 1 { keep_on(device, &arguments)? } else { Vec::new() };
        for remaining in (1..runs).rev() {
            monitor.times_launches = remaining <= timed_runs;
            program.reset_globals();
            run(&program, &reuse(&mut kept, &arguments), &mut monitor).map_err(place)?;
        }
        device.wait()?;
        outcome.take_records(&mut monitor, timed_runs, Some(&origin));
        Ok(outcome)
    }

    fn run_binary(
        &mut self,
        words: &[u32],
        entry_point: Option<&str>,
        groups: [u32; 3],
        arguments: &[Argument],
    ) -> Result<Outcome> {
        let shader = decode(words)?;
        // A check needs the interpreter, which will say that it runs no binary.
        let device = if self.check {
            OpenDevice::interpreter()
        } else {
            let needs = &shader.requirements;
            self.open(self.device.for_api(needs.is_for_opencl()), needs.prints)?
        };
        if let Some(reason) = device.fallback {
            return Err(reason);
        }

        let arguments: Vec<_> = arguments.iter().map(Argument::to_runtime).collect();
        let launch = runtime::ForeignLaunch {
            shader: &shader,
            entry_point,
            groups,
            workgroup_size: self.compiler.workgroup_size,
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
        outcome.take_records(&mut monitor, launch.runs, None);
        Ok(outcome)
    }

    fn open_for_source(&mut self, module: &Module) -> Result<OpenDevice> {
        // What a later release has stored is refused as such, before anything else in it is.
        module.is_program()?;
        // A program with no kernels never loads a driver.
        if !spirel_compiler::may_launch(module.ir.op()) {
            return Ok(OpenDevice::interpreter());
        }
        if let Some(id) = self.specialization.keys().next() {
            let message = format!("there is no specialization constant {id}; only SPIR-V has any");
            return Err(Error::new(message).with_kind(ErrorKind::Argument));
        }
        let device = self.device.for_module(module, &self.compiler);
        self.open(device, runtime::kernels_print(module.ir.op()))
    }

    fn open(&mut self, device: Device, prints: bool) -> Result<OpenDevice> {
        if let Some((_, open)) = self.open.iter().find(|(key, _)| *key == (device, prints)) {
            return Ok(open.clone());
        }
        let open = device.open_for(prints)?;
        self.open.push(((device, prints), open.clone()));
        Ok(open)
    }

    /// A device that has failed may be lost for good, so the next run opens it again.
    fn close_devices(&mut self) {
        self.open.clear();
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

/// A copy on the device of each argument that is a sizeable array, for the later runs.
fn keep_on(
    device: &OpenDevice,
    arguments: &[runtime::Argument],
) -> Result<Vec<Option<runtime::DeviceArray>>> {
    /// A smaller one may be a number or a vector, which the host would have to read back.
    const LEAST_BYTES: usize = 1024;
    let keep = |argument: &runtime::Argument| match argument {
        runtime::Argument::Array(array) if array.bytes.len() >= LEAST_BYTES => {
            runtime::DeviceArray::upload(&*device.inner, array).map(Some).map_err(unplaced)
        }
        _ => Ok(None),
    };
    arguments.iter().map(keep).collect()
}

/// `arguments`, with their `kept` copies in the place of those that no run has written to.
fn reuse<'r>(
    kept: &'r mut [Option<runtime::DeviceArray>],
    arguments: &'r [runtime::Argument],
) -> Vec<runtime::Argument<'r>> {
    let choose = |(copy, given): (&'r mut Option<runtime::DeviceArray>, &'r runtime::Argument)| {
        copy.take_if(|copy| copy.has_changed());
        copy.as_ref().map_or_else(|| given.borrowed(), runtime::Argument::Resident)
    };
    kept.iter_mut().zip(arguments).map(choose).collect()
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

fn decode(words: &[u32]) -> Result<shader::Shader> {
    shader::Shader::decode(words).map_err(|error| {
        let is_malformed = matches!(error, shader::DecodeError::Malformed(_));
        Error::new(error).with_kind(if is_malformed {
            ErrorKind::Parse
        } else {
            ErrorKind::Unsupported
        })
    })
}
