//! The kernels of a program: found by name, compiled once, and loaded once.

use std::io::Write;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, Mutex, OnceLock};

use rustc_hash::FxHashMap;
use spirel_dialects::gpu;
use spirel_interp::{Launch, Machine, OpKey};
use spirel_ir::{Context, Module, OpRef, Type};
use spirel_program::{Catalog, Code, WorkgroupSize, stored_variants};

use crate::monitor::{Label, Progress, Reporter};
use crate::{Binary, Compile, Device, Error, ErrorKind, Kernel, Reason, Result, lock, name_of};

/// One kernel, as a device that takes binaries is asked to load it.
pub struct KernelSource<'k> {
    pub cx: &'k Context,
    /// The types of its arguments.
    pub inputs: &'k [Type],
    pub binary: Binary,
}

pub(crate) struct Kernels<'a> {
    module: &'a Module,
    pub catalog: Catalog<'a>,
    compiler: Box<dyn Compile>,
    /// One for each of the catalog's.
    names: Vec<String>,
    /// Each is known once its kernel has been launched with no host code.
    own_sizes: Vec<OnceLock<WorkgroupSize>>,
    /// Those that no host code launches are only compiled ahead, and not loaded.
    compiled: Mutex<FxHashMap<(usize, WorkgroupSize), Binary>>,
    loaded: Mutex<FxHashMap<(KernelId, WorkgroupSize), Arc<Loaded>>>,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum KernelId {
    /// A position in the catalog.
    Listed(usize),
    /// A `gpu.launch`, or a function that is no `gpu.func`. Only the interpreter runs those.
    Other(OpKey),
}

pub(crate) struct Loaded {
    /// `None` for the interpreter, whose machines each translate a kernel for themselves.
    pub kernel: Option<Box<dyn Kernel>>,
    pub label: Label,
}

/// A kernel of the catalog to make ready before it is needed.
struct Job {
    position: usize,
    size: WorkgroupSize,
    is_launched: bool,
}

/// The position of the kernel `name` or `module::name`, or without a name of the only one.
pub fn find_kernel(catalog: &Catalog, name: Option<&str>) -> Result<Option<usize>> {
    match *catalog.named(name).collect::<Vec<_>>() {
        [] => Ok(None),
        [(only, _)] => Ok(Some(only)),
        ref several => {
            let paths: Vec<_> = several.iter().map(|(_, kernel)| kernel.path()).collect();
            Err(Error::argument(format!("name the kernel to launch: {}", paths.join(", "))))
        }
    }
}

/// Whether a binary in the module `top` may print by way of the validation layer.
pub fn kernels_print(top: OpRef) -> bool {
    let imports_printf = |object: gpu::Object| {
        let name = spirel_words::shader::DEBUG_PRINTF.as_bytes();
        memchr::memmem::find(object.bytes(), name).is_some()
    };
    let mut prints = false;
    top.walk_deep(&mut |op| {
        prints |= op.cast::<gpu::Binary>().is_some_and(|it| it.objects().any(imports_printf));
    });
    prints
}

/// The shortest name that tells each kernel from the others: its own, its module's, or both.
fn short_names(catalog: &Catalog) -> Vec<String> {
    let mut with_name = FxHashMap::<&str, usize>::default();
    let mut in_module = FxHashMap::<&str, usize>::default();
    for kernel in catalog.kernels() {
        *with_name.entry(&kernel.name).or_default() += 1;
        *in_module.entry(&kernel.module).or_default() += 1;
    }
    let name = |kernel: &spirel_program::Kernel| {
        if with_name[&*kernel.name] == 1 {
            kernel.name.to_string()
        } else if in_module[&*kernel.module] == 1 {
            kernel.module.to_string()
        } else {
            kernel.path()
        }
    };
    catalog.kernels().iter().map(name).collect()
}

impl<'a> Kernels<'a> {
    pub fn new(module: &'a Module, compiler: Box<dyn Compile>) -> Self {
        let catalog = Catalog::of(module.op());
        Self {
            module,
            compiler,
            names: short_names(&catalog),
            own_sizes: vec![OnceLock::new(); catalog.kernels().len()],
            catalog,
            compiled: Mutex::default(),
            loaded: Mutex::default(),
        }
    }

    /// The kernel that `op` is or launches.
    pub fn id_of(&self, op: OpRef) -> KernelId {
        self.catalog.position_of(op).map_or(KernelId::Other(OpKey::of(op)), KernelId::Listed)
    }

    /// What messages call a kernel, whose op is `op`.
    pub fn name<'s>(&'s self, id: KernelId, op: OpRef<'s>) -> &'s str {
        match (id, op.cast::<gpu::LaunchFunc>()) {
            (KernelId::Listed(position), _) => &self.names[position],
            (_, Some(launch)) => {
                launch.kernel().last().and_then(|name| name.as_str(op.cx())).unwrap_or("")
            }
            // A `gpu.launch` has no name but that of the op.
            _ => op.symbol_name().map_or(op.name(), |_| name_of(op)),
        }
    }

    /// Compiles the kernels at `positions` now, on all cores, and has the driver build those that
    /// host code launches. A `size` overrides all others. Returns the errors, in order; a kernel
    /// that has one gives it again when it is launched.
    pub fn prepare(
        &self,
        device: &dyn Device,
        positions: impl Iterator<Item = usize>,
        size: Option<WorkgroupSize>,
        reporter: Option<Reporter>,
    ) -> Vec<Error> {
        let jobs: Vec<Job> = positions.flat_map(|position| self.jobs(position, size)).collect();
        let total = jobs.len();
        let done = AtomicUsize::new(0);
        let work = |job: Job| {
            let error = self.prepare_one(device, &job).err();
            let done = done.fetch_add(1, Ordering::Relaxed) + 1;
            reporter.inspect(|report| report(Progress::Kernels { done, total }));
            let context = format_args!("cannot load @{}", self.names[job.position]);
            Some(error?.context(context).at(self.catalog.kernels()[job.position].op().loc()))
        };
        // However few its ops, a kernel may take a driver milliseconds, which is worth a thread.
        let weight = if self.compiler.is_parallel() { usize::MAX } else { 0 };
        self.module.cx().map_parallel(jobs, weight, work).into_iter().flatten().collect()
    }

    fn jobs(&self, position: usize, size: Option<WorkgroupSize>) -> Vec<Job> {
        /// Stands in for a size that only a launch will tell, to find what is wrong at any size.
        const LIKELY_SIZE: WorkgroupSize = [64, 1, 1];
        let kernel = &self.catalog.kernels()[position];
        let mut sizes = size.map_or_else(|| kernel.launched_sizes(), |size| vec![size]);
        let is_launched = !kernel.launches.is_empty() && !sizes.is_empty();
        if sizes.is_empty() {
            sizes.push(self.stated_size(position).unwrap_or(LIKELY_SIZE));
        }
        sizes.into_iter().map(|size| Job { position, size, is_launched }).collect()
    }

    fn prepare_one(&self, device: &dyn Device, job: &Job) -> Result<()> {
        let &Job { position, size, is_launched } = job;
        let is_source = matches!(self.catalog.kernels()[position].code, Code::Source { .. });
        if is_source && !is_launched {
            let binary = self.binary(position, size)?;
            lock(&self.compiled).insert((position, size), binary);
        } else {
            let loaded = Arc::new(self.load_listed(device, position, size)?);
            lock(&self.loaded).insert((KernelId::Listed(position), size), loaded);
        }
        Ok(())
    }

    /// The workgroup size of a kernel when no host code launches it.
    pub fn own_size(&self, position: usize) -> Result<WorkgroupSize> {
        if let Some(&size) = self.own_sizes[position].get() {
            return Ok(size);
        }
        let kernel = &self.catalog.kernels()[position];
        let size = match kernel.code {
            Code::Source { function, parent, .. } => self
                .compiler
                .workgroup_size(self.module, parent, function)
                .map_err(|diagnostic| Error::placed(ErrorKind::Compile, diagnostic))?,
            Code::Stored(binary) => read_variants(binary, kernel)?[0].reflection.workgroup_size,
            Code::Foreign(binary) => Binary::foreign(binary, kernel)?.reflection.workgroup_size,
        };
        Ok(*self.own_sizes[position].get_or_init(|| size))
    }

    /// The same for a kernel that has no launch of a constant size. It needs no search for those.
    fn stated_size(&self, position: usize) -> Option<WorkgroupSize> {
        match self.catalog.kernels()[position].code {
            Code::Source { function, parent, .. } => {
                self.compiler.workgroup_size(&Module::empty(function.cx()), parent, function).ok()
            }
            _ => self.own_size(position).ok(),
        }
    }

    /// Runs a launch as it is written, with the subgroups that its binary would have.
    pub fn interpret(
        &self,
        launch: &Launch<'a>,
        machine: &mut Machine<'a>,
        output: &mut dyn Write,
    ) -> Result<()> {
        let usual = machine.subgroup_size;
        let threads = launch.workgroup_size.into_iter().map(i64::from).fold(1, i64::saturating_mul);
        machine.subgroup_size = self.compiler.subgroup_size(launch.kernel, threads, usual);
        let interpreted = machine.interpret(launch, output);
        machine.subgroup_size = usual;
        interpreted.map_err(|diagnostic| Error::of_machine(&mut machine.memory, diagnostic))
    }

    /// The kernel `id`, whose op is `op`, ready for launches of this size.
    pub fn load(
        &self,
        device: &dyn Device,
        id: KernelId,
        op: OpRef,
        size: WorkgroupSize,
    ) -> Result<Arc<Loaded>> {
        // The lock is held while the driver compiles, so that no kernel is built twice.
        let mut all = lock(&self.loaded);
        if let Some(loaded) = all.get(&(id, size)) {
            return Ok(Arc::clone(loaded));
        }
        let unsupported = |message| Err(Error::new(ErrorKind::Unsupported, message));
        let loaded = match id {
            KernelId::Listed(position) => self.load_listed(device, position, size)?,
            KernelId::Other(_) if op.kind() == gpu::LaunchFunc::KIND => {
                return unsupported(
                    "its `gpu.binary` has no such kernel that takes these arguments",
                );
            }
            KernelId::Other(_) if device.target().is_some() => {
                return unsupported("it is no gpu.func of a gpu.module");
            }
            KernelId::Other(_) => {
                let name = self.name(id, op).to_owned();
                Loaded { kernel: None, label: Label { name, description: None, loc: op.loc() } }
            }
        };
        Ok(Arc::clone(all.entry((id, size)).or_insert(Arc::new(loaded))))
    }

    fn load_listed(
        &self,
        device: &dyn Device,
        position: usize,
        size: WorkgroupSize,
    ) -> Result<Loaded> {
        let listed = &self.catalog.kernels()[position];
        let label = Label {
            name: self.names[position].clone(),
            description: listed.description.map(str::to_owned),
            loc: listed.op().loc(),
        };
        if device.target().is_none() && matches!(listed.code, Code::Source { .. }) {
            return Ok(Loaded { kernel: None, label });
        }
        let ahead = lock(&self.compiled).remove(&(position, size));
        let binary = ahead.map_or_else(|| self.binary(position, size), Ok)?;
        let source = KernelSource { cx: self.module.cx(), inputs: &listed.inputs, binary };
        Ok(Loaded { kernel: Some(device.load(source)?), label })
    }

    fn binary(&self, position: usize, size: WorkgroupSize) -> Result<Binary> {
        let kernel = &self.catalog.kernels()[position];
        match kernel.code {
            Code::Source { .. } => {
                let module = self.catalog.isolate(kernel).expect("it has its source");
                let refused =
                    |error| Error { kind: ErrorKind::Compile, reason: Reason::Compiler(error) };
                Binary::new(self.compiler.compile(module, size).map_err(refused)?)
            }
            Code::Stored(binary) => {
                let mut variants = read_variants(binary, kernel)?.into_iter();
                let found = variants.find(|variant| variant.reflection.workgroup_size == size);
                Binary::new(found.ok_or_else(|| {
                    let message = format!("it was not compiled for the workgroup size {size:?}");
                    Error::new(ErrorKind::Unsupported, message)
                })?)
            }
            Code::Foreign(binary) => Binary::foreign(binary, kernel),
        }
    }
}

/// There is at least one.
fn read_variants(
    binary: gpu::Binary,
    kernel: &spirel_program::Kernel,
) -> Result<Vec<spirel_program::Compiled>> {
    stored_variants(binary, kernel)
        .map_err(|diagnostic| Error::placed(ErrorKind::Parse, diagnostic))
}
