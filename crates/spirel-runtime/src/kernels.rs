//! The kernels of a program: found by name, compiled once, and loaded once.

use std::sync::{Arc, Mutex, OnceLock};

use rustc_hash::FxHashMap;
use spirel_dialects::gpu;
use spirel_interp::OpKey;
use spirel_ir::{Module, OpRef};

use crate::{
    Binary, Compile, Device, Error, ErrorKind, Kernel, Reason, Result, Selection, lock, name_of,
};

/// The kernels of a module's `gpu.module`s.
pub struct SourceKernels<'a> {
    all: Vec<SourceKernel<'a>>,
    positions: FxHashMap<OpKey, usize>,
    prints: bool,
}

struct SourceKernel<'a> {
    op: OpRef<'a>,
    parent: gpu::Module<'a>,
    /// Its name as `module::kernel`.
    path: String,
    /// Known once it has been launched with no host code.
    own_workgroup_size: OnceLock<[u32; 3]>,
}

/// One kernel, as a device is asked to load it.
pub struct KernelSource<'k, 'a> {
    pub op: OpRef<'a>,
    pub workgroup_size: [u32; 3],
    kernels: &'k Kernels<'a>,
}

/// A kernel and its workgroup size.
type Variant = (OpKey, [u32; 3]);

pub(crate) struct Kernels<'a> {
    module: &'a Module,
    pub sources: SourceKernels<'a>,
    compiler: Box<dyn Compile>,
    /// All kernels at the workgroup sizes that the module states, if they compile together.
    whole: OnceLock<Option<Arc<Binary>>>,
    loaded: Mutex<FxHashMap<Variant, Arc<dyn Kernel>>>,
}

impl<'a> SourceKernels<'a> {
    pub fn of(module: &'a Module) -> Self {
        let mut all = Vec::new();
        let mut prints = false;
        module.op().walk_deep(&mut |op| {
            let Some(parent) = op.cast::<gpu::Module>() else { return };
            op.walk_deep(&mut |inner| prints |= inner.kind() == gpu::Printf::KIND);
            for member in parent.contents().block().ops() {
                if member.cast().is_some_and(gpu::Func::is_kernel) {
                    let path = format!("{}::{}", name_of(op), name_of(member));
                    all.push(SourceKernel {
                        op: member,
                        parent,
                        path,
                        own_workgroup_size: OnceLock::new(),
                    });
                }
            }
        });
        let positions =
            all.iter().enumerate().map(|(at, kernel)| (OpKey::of(kernel.op), at)).collect();
        Self { all, positions, prints }
    }

    pub fn is_empty(&self) -> bool {
        self.all.is_empty()
    }

    /// Whether any of them may print.
    pub fn prints(&self) -> bool {
        self.prints
    }

    /// The kernel `name` or `module::name`, or without a name the only one.
    pub fn find(&self, name: Option<&str>) -> Result<Option<OpRef<'a>>> {
        let is_wanted = |kernel: &&SourceKernel| {
            name.is_none_or(|name| name == kernel.path || name == name_of(kernel.op))
        };
        match *self.all.iter().filter(is_wanted).collect::<Vec<_>>() {
            [] => Ok(None),
            [only] => Ok(Some(only.op)),
            ref several => {
                let paths: Vec<_> = several.iter().map(|kernel| kernel.path.as_str()).collect();
                Err(Error::argument(format!("name the kernel to launch: {}", paths.join(", "))))
            }
        }
    }

    fn get(&self, kernel: OpRef) -> Result<&SourceKernel<'a>> {
        let position = self.positions.get(&OpKey::of(kernel));
        let unknown = || Error::new(ErrorKind::Unsupported, "it is no gpu.func of a gpu.module");
        Ok(&self.all[*position.ok_or_else(unknown)?])
    }
}

impl KernelSource<'_, '_> {
    /// A binary that has the kernel, and its position there.
    pub(crate) fn compiled(&self) -> Result<(Arc<Binary>, usize)> {
        self.kernels.binary_with(self.op, self.workgroup_size)
    }
}

impl<'a> Kernels<'a> {
    pub fn new(module: &'a Module, compiler: Box<dyn Compile>) -> Self {
        Self {
            module,
            sources: SourceKernels::of(module),
            compiler,
            whole: OnceLock::new(),
            loaded: Mutex::default(),
        }
    }

    /// Compiles all kernels now, and fails if one of them could not be launched at any size.
    pub fn compile_all(&self) -> Result<()> {
        /// Stands in for the sizes that only a launch will tell.
        const LIKELY_SIZE: [u32; 3] = [64, 1, 1];
        if !self.sources.is_empty() && self.whole().is_none() {
            self.compile(Selection { kernel: None, workgroup_size: Some(LIKELY_SIZE) })?;
        }
        Ok(())
    }

    /// The workgroup size of a kernel that no host code launches.
    pub fn own_workgroup_size(&self, kernel: OpRef<'a>) -> Result<[u32; 3]> {
        let source = self.sources.get(kernel)?;
        if let Some(&size) = source.own_workgroup_size.get() {
            return Ok(size);
        }
        let size = self
            .compiler
            .workgroup_size(self.module, source.parent, gpu::Func(kernel))
            .map_err(|diagnostic| Error::placed(ErrorKind::Compile, diagnostic))?;
        Ok(*source.own_workgroup_size.get_or_init(|| size))
    }

    pub fn load(
        &self,
        device: &dyn Device,
        op: OpRef<'a>,
        workgroup_size: [u32; 3],
    ) -> Result<Arc<dyn Kernel>> {
        let variant = (OpKey::of(op), workgroup_size);
        // The lock is held while the driver compiles, so that no kernel is built twice.
        let mut loaded = lock(&self.loaded);
        if let Some(kernel) = loaded.get(&variant) {
            return Ok(Arc::clone(kernel));
        }
        let kernel: Arc<dyn Kernel> =
            device.load(&KernelSource { op, workgroup_size, kernels: self })?.into();
        loaded.insert(variant, Arc::clone(&kernel));
        Ok(kernel)
    }

    fn whole(&self) -> Option<&Arc<Binary>> {
        // One kernel that the compiler refuses must not keep the others from running.
        self.whole.get_or_init(|| self.compile(Selection::default()).ok()).as_ref()
    }

    fn binary_with(&self, kernel: OpRef, workgroup_size: [u32; 3]) -> Result<(Arc<Binary>, usize)> {
        let path = &self.sources.get(kernel)?.path;
        if let Some(whole) = self.whole()
            && let Some(position) = whole.find(path, workgroup_size)
        {
            return Ok((Arc::clone(whole), position));
        }
        let binary =
            self.compile(Selection { kernel: Some(path), workgroup_size: Some(workgroup_size) })?;
        let position = binary.find(path, workgroup_size);
        let missing = || Error::new(ErrorKind::Compile, "the compiler has left it out");
        Ok((binary, position.ok_or_else(missing)?))
    }

    fn compile(&self, selection: Selection) -> Result<Arc<Binary>> {
        match self.compiler.compile(self.module, selection) {
            Ok(binary) => Ok(Arc::new(binary)),
            Err(error) => Err(Error { kind: ErrorKind::Compile, reason: Reason::Compiler(error) }),
        }
    }
}
