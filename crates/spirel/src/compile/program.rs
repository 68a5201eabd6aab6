//! From a module to a program: host code, and a binary for each of its kernels.

use std::sync::Arc;

use rustc_hash::FxHashMap;
use spirel_dialects::{arith, gpu};
use spirel_ir::builtin::ModuleOp;
use spirel_ir::grammar::Capability;
use spirel_ir::{Attr, Body, Builder, Context, Op, OpRef, Source};
use spirel_program::{Catalog, Code, Compiled, Header, Kernel, WorkgroupSize};
use spirel_spirv::{self as spirv, TARGET_DESCRIPTION, Vce};

use super::refusal;
use crate::{Compiler, Error, ErrorKind, Module, Result};

/// What every Vulkan device has.
const LEAST_PUSH_CONSTANT_BYTES: u32 = 128;

/// One kernel at one workgroup size.
pub(crate) struct KernelBinary {
    pub compiled: Compiled,
    /// The `#spirv.vce` of what it needs.
    vce: Attr,
}

/// The objects of each `gpu.module`, by the address of its contents.
type Objects = FxHashMap<usize, Vec<Attr>>;

impl Compiler {
    /// Compiles a whole program: the result has host code on buffers, weights, and a
    /// `gpu.binary` in the place of each kernel. [`Module::write_bytecode`] stores it, and a device
    /// loads it without compiling anything.
    ///
    /// ```
    /// use spirel::{Compiler, Module};
    ///
    /// let module = Module::parse(
    ///     "func.func @main(%x: tensor<64xf32>) -> tensor<64xf32> {
    ///        %y = math.exp %x : tensor<64xf32>
    ///        return %y : tensor<64xf32>
    ///      }",
    /// )?;
    /// let mut file = Vec::new();
    /// Compiler::new().program(module)?.write_bytecode(&mut file)?;
    /// # Ok::<(), spirel::Error>(())
    /// ```
    pub fn program(&self, module: Module) -> Result<Module> {
        if self.kernel.is_some() {
            let error = Error::new("a program has all its kernels, so none can be chosen");
            return Err(error.with_kind(ErrorKind::Argument));
        }
        if module.is_program()? {
            return Ok(module);
        }
        let mut module = self.prepare_host(module)?;
        let cx = &module.ir.cx().clone();
        let members = module.ir.op().region(0).block();
        if let Some(written) = members.ops().find(|op| op.kind() == spirv::Module::KIND) {
            let reason = "has no host code to launch it, so it cannot be part of a program";
            return Err(refusal(&module, &written.error(reason)));
        }
        if let Some(size) = self.workgroup_size {
            for_each_body(module.ir.contents_mut(), &mut |body| set_launch_sizes(cx, body, size));
        }

        let (mut objects, header) = self.compile_kernels(&module)?;
        for_each_body(module.ir.contents_mut(), &mut |body| put_binaries(cx, body, &mut objects));
        header.attach_to(&mut module.ir);
        Module::verified(module.ir, module.source)
    }

    /// Leaves host code on buffers, and the kernels that it launches, still in their source form.
    pub(crate) fn prepare_host(&self, module: Module) -> Result<Module> {
        let settings = self.settings();
        self.hooks.check_names(&spirel_compiler::steps(&settings))?;
        let mut module = self.with_target(module)?;
        if !module.is_program()? {
            spirel_program::mark_tensor_arguments(&mut module.ir);
            self.hooks.run_known(spirel_compiler::launch_steps(&settings, true), &mut module)?;
        }
        Ok(module)
    }

    /// Runs the steps after those of [`Self::prepare_host`] on a module of one kernel. Its scalars
    /// go in push constants if there is a `push_limit` and they fit in so many bytes: a launch then
    /// needs no buffer for each.
    pub(crate) fn compile_kernel(
        &self,
        ir: spirel_ir::Module,
        source: &Arc<Source>,
        size: WorkgroupSize,
        push_limit: Option<u32>,
    ) -> Result<KernelBinary> {
        let module = Module { ir, source: Arc::clone(source) };
        if let Some(limit) = push_limit.filter(|_| !self.push_constants && takes_scalars(&module))
            && let Ok(binary) = self.run_kernel_steps(module.clone(), size, true)
            && binary.compiled.reflection.push_constant_bytes <= limit
        {
            return Ok(binary);
        }
        self.run_kernel_steps(module, size, self.push_constants)
    }

    fn run_kernel_steps(
        &self,
        mut module: Module,
        size: WorkgroupSize,
        push_constants: bool,
    ) -> Result<KernelBinary> {
        let settings = spirel_compiler::Settings {
            kernel: None,
            workgroup_size: Some(size),
            push_constants,
            ..self.settings()
        };
        self.hooks.run_known(spirel_compiler::kernel_steps(&settings, true), &mut module)?;
        let (lowered, mut reflection) = super::take_output(module, None)?;
        let vce = spirv::Module(lowered.ir.op()).vce_triple();
        let vce = vce.expect("the last step declares the requirements");
        let (words, _) = self.write(&lowered)?;
        let reflection = reflection.kernels.swap_remove(0);
        Ok(KernelBinary { compiled: Compiled { words, reflection }, vce })
    }

    /// Whether several kernels may go through the steps at once.
    pub(crate) fn is_parallel(&self) -> bool {
        self.hooks.observer.is_none() && self.hooks.passes.is_empty()
    }

    fn compile_kernels(&self, module: &Module) -> Result<(Objects, Header)> {
        let cx = module.ir.cx();
        let top = module.ir.op();
        let catalog = Catalog::of(top);
        let mut jobs = Vec::new();
        let mut weight = 0;
        for kernel in catalog.kernels() {
            let Code::Source { function, parent, .. } = kernel.code else { continue };
            let sizes = self.sizes_of(kernel, function).map_err(|error| refusal(module, &error))?;
            jobs.extend(sizes.into_iter().map(|size| (kernel, parent, size)));
            weight += function.contents().body.weight();
        }

        let described = |group: &str, name: &str| {
            let number = top.attr(TARGET_DESCRIPTION)?.entry(cx, group)?.entry(cx, name)?;
            u32::try_from(number.as_int(cx)?).ok()
        };
        let push_limit =
            described("limits", "push_constant_bytes").or(Some(LEAST_PUSH_CONSTANT_BYTES));
        let compile = |(kernel, parent, size): (&Kernel, gpu::Module, WorkgroupSize)| {
            let isolated = catalog.isolate(kernel).expect("it has its source");
            let binary = self.compile_kernel(isolated, &module.source, size, push_limit)?;
            let object = binary.compiled.to_object(cx, kernel, binary.vce);
            Ok((address_of(parent), object, binary.vce))
        };
        let weight = if self.is_parallel() { weight } else { 0 };
        let mut objects = Objects::default();
        let mut needs = Vec::new();
        for compiled in cx.map_parallel(jobs, weight, compile) {
            let (parent, object, vce): (usize, Attr, Attr) = compiled?;
            objects.entry(parent).or_default().push(object);
            needs.extend(Vce::get(cx, vce));
        }

        let requires = Vce::union(cx, &needs);
        let has = |wanted: &dyn Fn(Capability) -> bool| {
            needs.iter().flat_map(|vce| vce.capabilities()).any(wanted)
        };
        let subgroup_size = described("subgroups", "size").filter(|_| has(&is_for_subgroups));
        Ok((objects, Header { requires, subgroup_size }))
    }

    /// The workgroup sizes that a program needs of `kernel`, whose op is `function`.
    fn sizes_of(
        &self,
        kernel: &Kernel,
        function: gpu::Func,
    ) -> spirel_ir::Result<Vec<WorkgroupSize>> {
        if let Some(size) = self.workgroup_size {
            return Ok(vec![size]);
        }
        let mut sizes = kernel.launched_sizes();
        let open = kernel.open_launch();
        if let Some(launch) = open.filter(|_| spirel_compiler::stated_size(function).is_none()) {
            return Err(launch.error(
                "has a workgroup size that only a run will tell, and a program compiles nothing \
                 then; give its kernel `known_block_size`, or pass --workgroup-size",
            ));
        }
        if open.is_some() || sizes.is_empty() {
            let unlaunched = spirel_compiler::Launches::default();
            let own = unlaunched.workgroup_sizes(Attr::UNIT, function)?[0];
            sizes.extend(Some(own).filter(|own| !sizes.contains(own)));
        }
        Ok(sizes)
    }
}

impl Module {
    /// Whether [`Compiler::program`] has made it. That of a later release is an error.
    pub(crate) fn is_program(&self) -> Result<bool> {
        let header = Header::of(self.ir.op());
        Ok(header.map_err(|error| self.error(&error).with_kind(ErrorKind::Parse))?.is_some())
    }
}

/// Whether a kernel of `module` has an argument that is no memref.
fn takes_scalars(module: &Module) -> bool {
    let cx = module.ir.cx();
    let catalog = Catalog::of(module.ir.op());
    catalog.kernels().iter().flat_map(|kernel| &kernel.inputs).any(|ty| !ty.is_memref(cx))
}

/// Whether code that needs `capability` may be made for one size of subgroup.
fn is_for_subgroups(capability: Capability) -> bool {
    capability == Capability::CooperativeMatrixKHR
        || (Capability::GroupNonUniform.0..=Capability::GroupNonUniformQuad.0)
            .contains(&capability.0)
}

fn address_of(module: gpu::Module) -> usize {
    std::ptr::from_ref(module.contents().body).addr()
}

/// Edits the contents of a `builtin.module`, and those of its host functions and inner modules.
fn for_each_body(body: &mut Body, edit: &mut dyn FnMut(&mut Body)) {
    edit(body);
    let holds_host_code = |op: &OpRef| op.kind() == ModuleOp::KIND || op.signature().is_some();
    let holders = body.attached_ops().filter(|op| op.nested().is_some()).filter(holds_host_code);
    for holder in holders.map(|op| op.id).collect::<Vec<Op>>() {
        for_each_body(body.nested_mut(holder), edit);
    }
}

fn set_launch_sizes(cx: &Context, body: &mut Body, size: WorkgroupSize) {
    let launches = body.all_of::<gpu::LaunchFunc>();
    for launch in launches.map(|op| op.id).collect::<Vec<Op>>() {
        let b = &mut Builder::before(cx, body, launch);
        let this = gpu::LaunchFunc(b.op(launch));
        let ty = b.ty(this.block_size_x());
        let first = this.async_dependencies().len() + this.grid_size().len();
        for (position, threads) in (first..).zip(size) {
            let threads = arith::int_constant(b, ty, threads.into());
            b.set_operand(launch, position, threads);
        }
    }
}

fn put_binaries(cx: &Context, body: &mut Body, objects: &mut Objects) {
    let modules = body.all_of::<gpu::Module>();
    let take = |module: gpu::Module| Some((module.id, objects.remove(&address_of(module))?));
    for (module, objects) in modules.filter_map(take).collect::<Vec<_>>() {
        let name = gpu::Module(body.op(module)).sym_name();
        let handler = Some(gpu::SelectObject::make(cx, None));
        gpu::Binary::build(&mut Builder::before(cx, body, module), name, handler, &objects);
        body.erase(module);
    }
}
