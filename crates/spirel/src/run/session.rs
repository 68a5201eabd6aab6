//! One run of a module: what to call, where its kernels go, and what it leaves.

use std::io::Write;
use std::time::Instant;

use spirel_dialects::{func, gpu};
use spirel_interp::{Launch, Machine, Side};
use spirel_ir::{OpRef, nearest_name};
use spirel_spirv as spirv;

use super::marshal::{name_of, pass_arguments, read_results};
use super::vulkan::{self, Launcher};
use super::{Argument, Device, Failure, Outcome, Settings};
use crate::{Error, Module, Result};

/// Where a run starts.
#[derive(Clone, Copy)]
enum Start {
    Host,
    Kernel { groups: [u32; 3], workgroup_size: [u32; 3] },
}

pub(super) fn launch(
    settings: &Settings,
    module: Module,
    groups: [u32; 3],
    arguments: &[Argument],
    output: &mut dyn Write,
) -> Result<Outcome> {
    let module = prepare(module)?;
    let kernels = kernels(&module);
    let wanted = settings.compiler.kernel.as_deref();
    let is_wanted = |(path, kernel): &&(String, OpRef)| {
        wanted.is_none_or(|name| name == path || name == name_of(*kernel))
    };
    match *kernels.iter().filter(is_wanted).collect::<Vec<_>>() {
        [&(_, kernel)] => {
            let workgroup_size = workgroup_size(settings, &module, kernel)?;
            run(
                settings,
                &module,
                kernel,
                Start::Kernel { groups, workgroup_size },
                arguments,
                output,
            )
        }
        // It is written in SPIR-V, or else the compiler says what is wrong.
        [] => {
            let binary = settings.compiler.compile(module.clone())?;
            vulkan::launch_binary(settings, binary.words(), None, groups, arguments, output)
        }
        ref several => {
            let names: Vec<_> = several.iter().map(|(path, _)| path.as_str()).collect();
            Err(Error::new(format!("name the kernel to launch: {}", names.join(", "))))
        }
    }
}

pub(super) fn call(
    settings: &Settings,
    module: Module,
    name: &str,
    arguments: &[Argument],
    output: &mut dyn Write,
) -> Result<Outcome> {
    let module = prepare(module)?;
    let functions =
        || module.ir.op().region(0).block().ops().filter(|op| op.kind() == func::Func::KIND);
    let Some(function) = functions().find(|&function| name_of(function) == name) else {
        let hint = match nearest_name(name, functions().map(name_of)) {
            Some(near) => format!("; did you mean @{near}?"),
            None if kernels(&module).is_empty() => String::new(),
            None => "; to launch a kernel, give its number of workgroups (--groups)".to_owned(),
        };
        return Err(Error::new(format!("there is no host function @{name}{hint}")));
    };
    run(settings, &module, function, Start::Host, arguments, output)
}

fn prepare(mut module: Module) -> Result<Module> {
    spirel_compiler::prepare_host(&mut module.ir).map_err(|error| module.error(&error))?;
    Ok(module)
}

/// The source-level kernels, each with its name as `module::kernel`.
pub(super) fn kernels(module: &Module) -> Vec<(String, OpRef<'_>)> {
    let mut found = Vec::new();
    module.ir.op().walk_deep(&mut |op| {
        if op.kind() == gpu::Module::KIND {
            let kernels =
                op.region(0).block().ops().filter(|op| op.cast().is_some_and(gpu::Func::is_kernel));
            found.extend(
                kernels.map(|kernel| (format!("{}::{}", name_of(op), name_of(kernel)), kernel)),
            );
        }
    });
    found
}

fn workgroup_size(settings: &Settings, module: &Module, kernel: OpRef) -> Result<[u32; 3]> {
    let abi = kernel
        .attr(spirv::ENTRY_POINT_ABI)
        .and_then(|abi| spirv::EntryPointAbi::get(kernel.cx(), abi)?.workgroup_size());
    let declared = abi
        .or(gpu::Func(kernel).known_block_size())
        .and_then(|sizes| <[i64; 3]>::try_from(sizes).ok());
    match settings.compiler.workgroup_size.or(declared.map(|sizes| sizes.map(|size| size as u32))) {
        Some(size) => Ok(size),
        None => {
            Ok(settings.compiler.compile(module.clone())?.reflection().kernels[0].workgroup_size)
        }
    }
}

fn run(
    settings: &Settings,
    module: &Module,
    function: OpRef,
    start: Start,
    arguments: &[Argument],
    output: &mut dyn Write,
) -> Result<Outcome> {
    let mut session = Session { settings, module, launcher: None, outcome: Outcome::default() };
    let mut machine = Machine::new(module.ir.op(), Box::new(output));
    machine.checks = settings.check;
    let mut result = session.run(machine, function, start, arguments, true);
    for _ in 1..settings.runs() {
        let machine = Machine::new(module.ir.op(), Box::new(std::io::sink()));
        result = result.and_then(|()| session.run(machine, function, start, arguments, false));
    }
    match result {
        Ok(()) => Ok(session.outcome),
        Err(Failure::At(diagnostic)) => Err(module.error(&diagnostic)),
        Err(Failure::Placed(error)) => Err(error),
    }
}

struct Session<'a> {
    settings: &'a Settings,
    module: &'a Module,
    /// Set by the first launch, so that a program with none never loads a driver. The inner `None`
    /// is the interpreter.
    launcher: Option<Option<Launcher<'a>>>,
    outcome: Outcome,
}

impl<'a> Session<'a> {
    fn run(
        &mut self,
        mut machine: Machine<'a>,
        function: OpRef<'a>,
        start: Start,
        arguments: &[Argument],
        keeps: bool,
    ) -> Result<(), Failure> {
        let side = if let Start::Host = start { Side::Host } else { Side::Kernel };
        let passed = pass_arguments(function, side, arguments, &mut machine.memory)?;
        let arguments: Vec<_> = passed.iter().map(|argument| argument.slots.clone()).collect();
        let results = match start {
            Start::Host => machine
                .call(function, &arguments, |machine, launch| self.launch(machine, launch))?,
            Start::Kernel { groups, workgroup_size } => {
                let launch = Launch {
                    kernel: function,
                    groups,
                    workgroup_size,
                    dynamic_bytes: 0,
                    arguments,
                    loc: function.loc(),
                };
                self.launch(&mut machine, launch).map(|()| Vec::new())?
            }
        };
        if keeps {
            self.outcome.results = read_results(function, results, &mut machine.memory)?;
            for (position, argument) in passed.iter().enumerate() {
                self.outcome.arguments.extend(
                    argument.read_back(&mut machine.memory)?.map(|array| (position, array)),
                );
            }
        }
        Ok(())
    }

    fn launch(&mut self, machine: &mut Machine<'a>, mut launch: Launch<'a>) -> Result<(), Failure> {
        launch.workgroup_size =
            self.settings.compiler.workgroup_size.unwrap_or(launch.workgroup_size);
        if self.launcher.is_none() {
            self.launcher = Some(self.open()?);
        }
        if let Some(Some(launcher)) = &mut self.launcher {
            return launcher.launch(machine, &launch, &mut self.outcome);
        }
        let started = Instant::now();
        machine.interpret(&launch)?;
        self.outcome.record(name_of(launch.kernel), started.elapsed());
        Ok(())
    }

    fn open(&mut self) -> Result<Option<Launcher<'a>>> {
        let launcher = match self.settings.device {
            Device::Interpreter => None,
            Device::Vulkan(_) => Some(Launcher::new(self.settings, self.module)?),
            Device::Any => Launcher::new(self.settings, self.module)
                .inspect_err(|error| {
                    self.outcome
                        .note(format!("running in the interpreter, because {}", error.message()))
                })
                .ok(),
        };
        match (&launcher, self.settings.specialization.keys().next()) {
            (None, Some(id)) => Err(Error::new(format!(
                "there is no specialization constant {id} in the interpreter"
            ))),
            _ => Ok(launcher),
        }
    }
}
