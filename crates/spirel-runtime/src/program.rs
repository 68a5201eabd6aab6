//! A program on a device: loaded once, and called many times.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::{Arc, Mutex};

use rustc_hash::{FxHashMap, FxHashSet};
use spirel_dialects::func;
use spirel_interp::{Launch, Machine, Side};
use spirel_ir::{Module, OpRef, nearest_name};
use spirel_program::{Code, Header, takes_tensor};

use crate::executor::Executor;
use crate::globals::Globals;
use crate::initializers::Initializers;
use crate::interrupt::is_interrupted;
use crate::kernels::{KernelId, Kernels, find_kernel};
use crate::marshal::{Arguments, Callee, take_results};
use crate::{
    Argument, Compile, Device, DeviceArray, Error, ErrorKind, Monitor, Reporter, Result,
    input_types, lock, name_of,
};

/// Host functions, their kernels and their globals. Any number of threads may call it at once.
pub struct Program {
    device: Arc<dyn Device>,
    workgroup_size: Option<[u32; 3]>,
    module: IndexedModule,
}

/// What a call has left. The device may still be working on it.
pub struct Outputs {
    pub results: Vec<DeviceArray>,
    /// Each memref argument that was copied and has not been freed, by its position.
    pub arguments: BTreeMap<usize, DeviceArray>,
}

/// Where a run starts: at a host function, or at a kernel as [`Program::launch`] names it.
#[derive(Clone, Copy)]
pub enum Entry<'n> {
    Function(&'n str),
    Kernel(Option<&'n str>),
}

self_cell::self_cell!(
    struct IndexedModule {
        owner: Module,
        #[not_covariant]
        dependent: Parts,
    }
);

/// All that points into the module.
struct Parts<'a> {
    module: OpRef<'a>,
    functions: FxHashMap<&'a str, OpRef<'a>>,
    kernels: Kernels<'a>,
    globals: Globals<'a>,
    initializers: Initializers<'a>,
    /// A call takes one and puts it back, so host code is translated once for each thread.
    idle_machines: Mutex<Vec<Machine<'a>>>,
}

impl Program {
    /// Only for the interpreter may `module` have a `gpu.launch` left. A `workgroup_size` overrides
    /// that of every launch. Kernels that are not prepared are compiled at their first launch.
    pub fn new(
        module: Module,
        device: Arc<dyn Device>,
        compiler: Box<dyn Compile>,
        workgroup_size: Option<[u32; 3]>,
    ) -> Self {
        let module = IndexedModule::new(module, |module| Parts::new(module, compiler));
        Self { device, workgroup_size, module }
    }

    /// Makes ready the kernels `name` or `module::name`, or all, and fails on the first that the
    /// compiler refuses. A device is blamed for a kernel's source only at its launch.
    pub fn prepare_all(&self, name: Option<&str>) -> Result<()> {
        self.module.with_dependent(|_, parts| {
            let positions = parts.kernels.catalog.named(name).map(|(position, _)| position);
            let mut errors = self.prepare(parts, positions, None)?.into_iter();
            errors.find(|error| error.kind == ErrorKind::Compile).map_or(Ok(()), Err)
        })
    }

    /// Makes ready the kernels that the function `name` may launch. One that the compiler refuses
    /// fails only if it is launched.
    pub fn prepare_call(&self, name: &str, reporter: Option<Reporter>) -> Result<()> {
        self.module.with_dependent(|_, parts| {
            let mut positions = parts.launched_by(parts.function(name)?);
            // A kernel whose size only its launch will tell is compiled then.
            positions.retain(|&position| {
                let kernel = &parts.kernels.catalog.kernels()[position];
                kernel.open_launch().is_none() || !matches!(kernel.code, Code::Source { .. })
            });
            self.prepare(parts, positions.into_iter(), reporter).map(drop)
        })
    }

    /// Returns the errors of kernels, but fails on them at once if the program is a compiled one.
    fn prepare(
        &self,
        parts: &Parts,
        positions: impl Iterator<Item = usize>,
        reporter: Option<Reporter>,
    ) -> Result<Vec<Error>> {
        let header = Header::of(parts.module).map_err(|it| Error::placed(ErrorKind::Parse, it))?;
        if header.is_none() && self.device.target().is_none() {
            return Ok(Vec::new());
        }
        if let Some(wanted) = header.as_ref().and_then(|header| header.subgroup_size)
            && let Some(target) = self.device.target()
            && target.subgroups.size != Some(wanted)
        {
            let message = format!("{} lacks subgroups of {wanted} threads", target.name);
            return Err(
                Error::new(ErrorKind::Unsupported, message).context("cannot load the program")
            );
        }
        let mut errors =
            parts.kernels.prepare(&*self.device, positions, self.workgroup_size, reporter);
        if header.is_some() && !errors.is_empty() { Err(errors.swap_remove(0)) } else { Ok(errors) }
    }

    /// The host functions that a caller can run, in order, each with the positions of its memrefs.
    pub fn functions(&self) -> Vec<(&str, Vec<usize>)> {
        let members = self.module().region(0).block().ops();
        let functions = members.filter(|op| {
            op.kind() == func::Func::KIND
                && !op.region(0).is_empty()
                && !spirel_program::is_initializing(*op)
        });
        let memrefs = |function: OpRef| {
            let types = input_types(function).iter().enumerate();
            let memrefs = types
                .filter(|&(at, ty)| ty.is_memref(function.cx()) && !takes_tensor(function, at));
            memrefs.map(|(position, _)| position).collect()
        };
        functions.map(|function| (name_of(function), memrefs(function))).collect()
    }

    pub(crate) fn has_state(&self) -> bool {
        self.module.with_dependent(|_, parts| parts.globals.has_state())
    }

    /// Gives the globals their initial values again. Constants stay on the device.
    pub fn reset_globals(&self) {
        self.module.with_dependent(|_, parts| parts.globals.reset());
    }

    /// Runs the host function `name`.
    pub fn call(
        &self,
        name: &str,
        arguments: &[Argument],
        monitor: &mut Monitor,
    ) -> Result<Outputs> {
        self.module.with_dependent(|_, parts| {
            let function = parts.function(name)?;
            self.initialize(monitor)?;
            self.execute(parts, monitor, |executor| {
                let types = input_types(function);
                let callee = Callee { op: function, name, types, side: Side::Host };
                let passed = Arguments::pass(
                    callee,
                    arguments,
                    executor.device,
                    &mut executor.machine.memory,
                )?;
                let values = executor.call(function, &passed.values)?;
                let memory = &mut executor.machine.memory;
                let results = take_results(function, values, memory, executor.device)?;
                Ok(Outputs { results, arguments: passed.take_back(memory)? })
            })
        })
    }

    /// Launches the kernel `name` or `module::name`, or without a name the only one.
    pub fn launch(
        &self,
        name: Option<&str>,
        groups: [u32; 3],
        arguments: &[Argument],
        monitor: &mut Monitor,
    ) -> Result<Outputs> {
        self.module.with_dependent(|_, parts| {
            let position = parts.kernel(name)?;
            let kernel = &parts.kernels.catalog.kernels()[position];
            let op = kernel.op();
            let callee =
                Callee { op, name: &kernel.name, types: &kernel.inputs, side: Side::Kernel };
            let workgroup_size =
                self.workgroup_size.map_or_else(|| parts.kernels.own_size(position), Ok)?;
            self.execute(parts, monitor, |executor| {
                let passed = Arguments::pass(
                    callee,
                    arguments,
                    executor.device,
                    &mut executor.machine.memory,
                )?;
                let launch = Launch {
                    kernel: op,
                    groups,
                    workgroup_size,
                    dynamic_bytes: 0,
                    arguments: passed.values.clone(),
                    loc: op.loc(),
                };
                executor.launch(KernelId::Listed(position), launch)?;
                let arguments = passed.take_back(&mut executor.machine.memory)?;
                Ok(Outputs { results: Vec::new(), arguments })
            })
        })
    }

    /// Runs the initializers, unless they have run. They are no part of a call, so they are not timed.
    pub(crate) fn initialize(&self, monitor: &mut Monitor) -> Result<()> {
        let times_launches = std::mem::take(&mut monitor.times_launches);
        let finished = self.module.with_dependent(|_, parts| {
            parts.initializers.finish(|initializer| {
                self.execute(parts, monitor, |executor| executor.call(initializer.function, &[]))?;
                initializer.spent_globals.iter().for_each(|&name| parts.globals.release(name));
                Ok(())
            })
        });
        monitor.times_launches = times_launches;
        finished
    }

    pub(crate) fn module(&self) -> OpRef<'_> {
        self.module.borrow_owner().op()
    }

    /// Shows `reader` the function or the kernel at `entry`.
    pub(crate) fn with_entry<T>(
        &self,
        entry: Entry,
        reader: impl FnOnce(OpRef) -> Result<T>,
    ) -> Result<T> {
        self.module.with_dependent(|_, parts| {
            reader(match entry {
                Entry::Function(name) => parts.function(name)?,
                Entry::Kernel(name) => parts.kernels.catalog.kernels()[parts.kernel(name)?].op(),
            })
        })
    }

    pub(crate) fn subgroup_size(&self) -> Option<u32> {
        self.device.target().and_then(|target| target.subgroups.size)
    }

    /// Does `work` in a machine of its own, and submits what that has recorded.
    fn execute<'a, T>(
        &self,
        parts: &Parts<'a>,
        monitor: &mut Monitor,
        work: impl FnOnce(&mut Executor<'_, 'a, '_>) -> Result<T>,
    ) -> Result<T> {
        let _turn = parts.globals.take_turn();
        let mut machine = parts.take_machine();
        monitor.all_weights = parts.globals.weight_bytes;
        let subgroup_size = monitor.trial.subgroup_size.or(self.subgroup_size());
        machine.subgroup_size = subgroup_size.unwrap_or(Machine::SUBGROUP_SIZE);
        machine.checks = monitor.checks && monitor.trial.written_kernels.is_none();
        machine.memory.variation = monitor.trial.variation;
        machine.printed = monitor.trial.printed.take();

        let outputs = work(&mut Executor {
            device: &*self.device,
            kernels: &parts.kernels,
            workgroup_size: self.workgroup_size,
            machine: &mut machine,
            monitor,
        });

        monitor.trial.printed = machine.printed.take();
        machine.memory.clear();
        lock(&parts.idle_machines).push(machine);
        let submitted = self.device.submit();
        outputs.and_then(|outputs| submitted.map(|()| outputs))
    }
}

impl<'a> Parts<'a> {
    fn new(module: &'a Module, compiler: Box<dyn Compile>) -> Self {
        let top = module.op();
        let members =
            top.regions().flat_map(|region| region.blocks()).flat_map(|block| block.ops());
        let functions = members.filter(|op| op.kind() == func::Func::KIND);
        Self {
            module: top,
            functions: functions.map(|function| (name_of(function), function)).collect(),
            kernels: Kernels::new(module, compiler),
            globals: Globals::of(top),
            initializers: Initializers::of(top),
            idle_machines: Mutex::default(),
        }
    }

    fn function(&self, name: &str) -> Result<OpRef<'a>> {
        if let Some(&function) = self.functions.get(name) {
            return Ok(function);
        }
        let hint = match nearest_name(name, self.functions.keys().copied()) {
            Some(near) => format!("; did you mean @{near}?"),
            None if self.kernels.catalog.kernels().is_empty() => String::new(),
            None => "; to launch a kernel, give its number of workgroups (--groups)".to_owned(),
        };
        Err(Error::argument(format!("there is no host function @{name}{hint}")))
    }

    /// The positions of the kernels that `function` and its callees launch.
    fn launched_by(&self, function: OpRef<'a>) -> BTreeSet<usize> {
        let mut launched = BTreeSet::new();
        let mut seen = FxHashSet::from_iter([function.id]);
        let mut pending = vec![function];
        pending.extend(self.initializers.all.iter().map(|initializer| initializer.function));
        while let Some(function) = pending.pop() {
            function.walk_deep(&mut |op| {
                launched.extend(self.kernels.catalog.position_of(op));
                let name = op.called_symbol().and_then(|name| name.as_str(op.cx()));
                let callee = name.and_then(|name| self.functions.get(name));
                pending.extend(callee.filter(|callee| seen.insert(callee.id)));
            });
        }
        launched
    }

    /// A position in the catalog.
    fn kernel(&self, name: Option<&str>) -> Result<usize> {
        find_kernel(&self.kernels.catalog, name)?.ok_or_else(|| match name {
            Some(name) => Error::argument(format!("there is no kernel `{name}`")),
            None => Error::argument("there is no kernel"),
        })
    }

    fn take_machine(&self) -> Machine<'a> {
        let idle = lock(&self.idle_machines).pop();
        idle.unwrap_or_else(|| {
            let mut machine = Machine::new(self.module);
            machine.memory.is_interrupted = Some(is_interrupted);
            self.globals.define_in(&mut machine);
            machine
        })
    }
}
