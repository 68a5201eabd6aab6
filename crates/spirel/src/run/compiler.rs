//! Where the runtime meets the compiler. Neither knows the other.

use std::sync::Arc;

use spirel_dialects::gpu;
use spirel_program::Compiled;
use spirel_runtime as runtime;

use super::OpenDevice;
use super::errors::Origin;
use crate::{Compiler, Module, Result};

/// How kernels get their scalar arguments.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Scalars {
    /// As the compiler's settings say.
    AsAsked,
    /// In push constants if they fit. A launch then needs no buffer for each, so a loop can use the
    /// same descriptor sets throughout.
    Pushed,
}

/// Compiles the kernels of one program.
struct KernelCompiler {
    compiler: Compiler,
    source: Arc<spirel_ir::Source>,
    /// The bytes of push constants that scalars may fill; `None` leaves them as asked.
    push_constant_limit: Option<u32>,
}

/// Leaves host code on buffers, and kernels. The interpreter takes the module as it is written.
pub(super) fn prepare(module: Module, compiler: &Compiler, device: &OpenDevice) -> Result<Module> {
    match device.inner.target() {
        Some(_) => make_kernels(module, compiler, device),
        None => compiler.with_target(module),
    }
}

/// Runs the compiler's steps as far as kernels, whatever the device.
pub(super) fn make_kernels(
    module: Module,
    compiler: &Compiler,
    device: &OpenDevice,
) -> Result<Module> {
    for_device(compiler, device).prepare_host(module)
}

pub(super) fn chosen_kernel(compiler: &Compiler) -> Option<&str> {
    compiler.kernel.as_deref()
}

/// `compiler`, for `device` unless it or the module names a target.
pub(super) fn for_device(compiler: &Compiler, device: &OpenDevice) -> Compiler {
    let mut compiler = compiler.clone();
    compiler.default_target = device.target();
    compiler
}

/// A [prepared](prepare) module on a device.
pub(super) fn program(
    module: Module,
    compiler: &Compiler,
    device: &OpenDevice,
    scalars: Scalars,
) -> (runtime::Program, Origin) {
    let (ir, kernels, origin) = split(module, compiler, device, scalars);
    let device = Arc::clone(&device.inner);
    (runtime::Program::new(ir, device, kernels, compiler.workgroup_size), origin)
}

/// What the runtime takes of a prepared module, and what its errors will point into.
pub(super) fn split(
    module: Module,
    compiler: &Compiler,
    device: &OpenDevice,
    scalars: Scalars,
) -> (spirel_ir::Module, Box<dyn runtime::Compile>, Origin) {
    let Module { ir, source } = module;
    let origin = Origin { cx: ir.cx().clone(), source: Arc::clone(&source) };
    let limit = device.inner.target().and_then(|target| target.limits.push_constant_bytes);
    let kernels = KernelCompiler {
        compiler: compiler.clone(),
        source,
        push_constant_limit: limit.filter(|_| scalars == Scalars::Pushed),
    };
    (ir, Box::new(kernels), origin)
}

impl runtime::Compile for KernelCompiler {
    fn compile(
        &self,
        module: spirel_ir::Module,
        size: [u32; 3],
    ) -> Result<Compiled, runtime::CompileError> {
        let limit = self.push_constant_limit;
        Ok(self.compiler.compile_kernel(module, &self.source, size, limit)?.compiled)
    }

    fn is_parallel(&self) -> bool {
        self.compiler.is_parallel()
    }

    fn subgroup_size(&self, kernel: spirel_ir::OpRef, threads: i64, usual: u32) -> u32 {
        spirel_compiler::subgroup_size(kernel, threads, usual)
    }

    fn workgroup_size(
        &self,
        module: &spirel_ir::Module,
        parent: gpu::Module,
        kernel: gpu::Func,
    ) -> spirel_ir::Result<[u32; 3]> {
        let launches = spirel_compiler::Launches::of(module.op());
        Ok(launches.workgroup_sizes(parent.sym_name(), kernel)?[0])
    }
}
