//! From a module to one SPIR-V binary.

mod hooks;
mod program;
#[cfg(feature = "wgsl")]
mod wgsl;

use std::sync::Arc;

use spirel_binary::WriteOptions;
use spirel_compiler::{Settings, Step, TargetChoice};

pub use self::hooks::Observer;
use self::hooks::{Hooks, UserPass};
#[cfg(feature = "wgsl")]
pub use self::wgsl::Wgsl;
use crate::reflect::{Reflection, Requirements, requirements_of};
use crate::{Error, ErrorKind, Module, Result, Target, TargetDescription, Tuning};

/// Compiles the kernels of a module to one SPIR-V binary.
///
/// ```
/// use spirel::{Compiler, Module, Target};
///
/// let module = Module::parse(
///     "gpu.module @kernels {
///        gpu.func @clear(%data: memref<?xf32>) kernel {
///          %i = gpu.global_id x
///          %zero = arith.constant 0.0 : f32
///          memref.store %zero, %data[%i] : memref<?xf32>
///          gpu.return
///        }
///      }",
/// )?;
/// let binary = Compiler::new().target(Target::Vulkan1_1).workgroup_size([64, 1, 1]).compile(module)?;
/// assert_eq!(binary.words()[0], 0x0723_0203);
/// assert_eq!(binary.reflection().kernels[0].entry_point, "clear");
/// # Ok::<(), spirel::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Compiler {
    target: Option<TargetDescription>,
    /// Holds where neither `target` nor the module names one.
    pub(crate) default_target: Option<TargetDescription>,
    pub(crate) kernel: Option<String>,
    pub(crate) workgroup_size: Option<[u32; 3]>,
    optimize: bool,
    fast_math: bool,
    f64_as_f32: bool,
    push_constants: bool,
    debug_info: bool,
    pub(crate) tuning: Option<Tuning>,
    hooks: Hooks,
}

/// A SPIR-V binary, and how to launch its kernels.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Binary {
    words: Vec<u32>,
    reflection: Reflection,
    is_for_webgpu: bool,
}

impl Default for Compiler {
    fn default() -> Self {
        Self::new()
    }
}

impl Compiler {
    /// A compiler that optimizes, and takes all else from the module.
    pub fn new() -> Self {
        Self {
            target: None,
            default_target: None,
            kernel: None,
            workgroup_size: None,
            optimize: true,
            fast_math: false,
            f64_as_f32: false,
            push_constants: false,
            debug_info: false,
            tuning: None,
            hooks: Hooks::default(),
        }
    }

    /// The environment to compile for. Without it, the module's `spirv.target_env` holds, or
    /// else [`Target::Vulkan1_3`].
    #[must_use]
    pub fn target(self, target: Target) -> Self {
        self.target_description(TargetDescription::new(target))
    }

    /// The same, for one device or for an environment of your own.
    #[must_use]
    pub fn target_description(self, description: TargetDescription) -> Self {
        Self { target: Some(description), ..self }
    }

    /// Compiles only the kernel `name`, or `module::name`.
    #[must_use]
    pub fn kernel(self, name: impl Into<String>) -> Self {
        Self { kernel: Some(name.into()), ..self }
    }

    /// The workgroup size of all kernels, whatever the module says.
    #[must_use]
    pub fn workgroup_size(self, size: [u32; 3]) -> Self {
        Self { workgroup_size: Some(size), ..self }
    }

    /// Whether to fold constants, do CSE and loop-invariant code motion, unroll small loops
    /// and leave out the names of variables.
    #[must_use]
    pub fn optimize(self, optimize: bool) -> Self {
        Self { optimize, ..self }
    }

    /// Treats all float ops as if they had `fastmath<fast>`.
    #[must_use]
    pub fn fast_math(self, fast_math: bool) -> Self {
        Self { fast_math, ..self }
    }

    /// Has kernels compute `f64` in `f32`, as they must on a device that lacks it. Buffers keep
    /// their 64 bits a number.
    #[must_use]
    pub fn f64_as_f32(self, f64_as_f32: bool) -> Self {
        Self { f64_as_f32, ..self }
    }

    /// Passes scalar arguments in push constants, and not in a buffer each.
    #[must_use]
    pub fn push_constants(self, push_constants: bool) -> Self {
        Self { push_constants, ..self }
    }

    /// Puts names and lines in the binary: those of each op's `loc(...)`, or else its place in the text.
    #[must_use]
    pub fn debug_info(self, debug_info: bool) -> Self {
        Self { debug_info, ..self }
    }

    /// Gives the kernels that `tuning` names their schedules from there.
    #[must_use]
    pub fn tuning(self, tuning: Tuning) -> Self {
        Self { tuning: Some(tuning), ..self }
    }

    /// The names of the steps, in order. Each is a pass of `spirel opt` too. A later release may
    /// have more of them, and the IR between two of them may change.
    pub fn steps() -> Vec<&'static str> {
        let steps = spirel_compiler::steps(&Self::new().settings());
        steps.iter().map(Step::name).collect()
    }

    /// Runs `pass` on the whole module after the step called `step`, even if the settings leave
    /// that step out. Passes after one step run in the order in which they were added.
    ///
    /// A [program](Self::program) has a binary for each kernel. There, and on a device, the steps
    /// from `spirel-gather-kernels` on run once for each kernel, on a module that has only that.
    ///
    /// ```
    /// use spirel::{Compiler, Module};
    ///
    /// let compiler = Compiler::new().pass_after("spirel-gather-kernels", |module| {
    ///     module.rewrite(|rewriter| match rewriter.op().name() {
    ///         "gpu.printf" => Err(rewriter.op().error("is not for a release")),
    ///         _ => Ok(()),
    ///     })
    /// });
    /// let module = Module::parse(
    ///     r#"gpu.module @kernels { gpu.func @greet() kernel { gpu.printf "hi" gpu.return } }"#,
    /// )?;
    /// assert!(compiler.compile(module).is_err());
    /// # Ok::<(), spirel::Error>(())
    /// ```
    #[must_use]
    pub fn pass_after(
        mut self,
        step: impl Into<String>,
        pass: impl Fn(&mut Module) -> Result<()> + Send + Sync + 'static,
    ) -> Self {
        let run: Arc<hooks::PassFn> = Arc::new(pass);
        self.hooks.passes.push(UserPass { after: step.into(), run });
        self
    }

    /// Tells `observer` of each step. Kernels then go through the steps one after another.
    #[must_use]
    pub fn observer(mut self, observer: Arc<dyn Observer>) -> Self {
        self.hooks.observer = Some(observer);
        self
    }

    /// Compiles `module`. Clone it first to keep it.
    pub fn compile(&self, module: Module) -> Result<Binary> {
        let module = self.with_target(module)?;
        let is_for_webgpu = spirel_spirv::states_webgpu(module.ir.op());
        let (lowered, reflection) = self.lower_unverified(module)?;
        let (words, requirements) = self.write(&lowered)?;
        let cx = lowered.ir.cx().clone();
        cx.discard(lowered.ir.body.weight(), lowered);
        Ok(Binary { words, reflection: Reflection { requirements, ..reflection }, is_for_webgpu })
    }

    /// Does all but the writing: the result is a `spirv.module`, and the description of its kernels.
    pub fn lower(&self, module: Module) -> Result<(Module, Reflection)> {
        let (Module { ir, source }, reflection) =
            self.lower_unverified(self.with_target(module)?)?;
        let lowered = Module::verified(ir, source)?;
        let (_, requirements) = self.write(&lowered).unwrap_or_default();
        Ok((lowered, Reflection { requirements, ..reflection }))
    }

    /// Verifies a `spirv.module`, and gives its words and what those need of a device.
    fn write(&self, lowered: &Module) -> Result<(Vec<u32>, Requirements)> {
        let op = lowered.ir.op();
        let options = WriteOptions {
            lines: self.debug_info.then_some(&lowered.source),
            unnamed: self.optimize && !self.debug_info,
        };
        let write = || {
            let words = spirel_binary::write(op, &options)?;
            let requirements = requirements_of(&words);
            Ok((words, requirements))
        };
        let written = op.cx().checked(op.body.weight(), || spirel_ir::verify(op), write);
        written.map_err(|error| refusal(lowered, &error))
    }

    /// Whether the kernels of `module` are for OpenCL, by their binaries or else by their target.
    #[cfg(feature = "run")]
    pub(crate) fn is_for_opencl(&self, module: &Module) -> bool {
        if let Some(is_opencl) = spirel_compiler::has_opencl_binaries(module.ir.op()) {
            return is_opencl;
        }
        match &self.target {
            Some(target) => target.0.api == spirel_target::Api::OpenCl,
            None => spirel_compiler::states_opencl(module.ir.op(), self.kernel.as_deref()),
        }
    }

    pub(crate) fn with_target(&self, module: Module) -> Result<Module> {
        let is_positive = |size: [u32; 3]| size.iter().all(|&n| (1..=i32::MAX as u32).contains(&n));
        if !self.workgroup_size.is_none_or(is_positive) {
            let error = Error::new("a workgroup size needs three positive 32-bit numbers");
            return Err(error.with_kind(ErrorKind::Argument));
        }
        let mut module = Module { ir: spirel_compiler::in_builtin_module(module.ir), ..module };
        let choice = TargetChoice {
            named: self.target.as_ref().map(|target| &target.0),
            device: self.default_target.as_ref().map(|target| &target.0),
            kernel: self.kernel.as_deref(),
        };
        spirel_compiler::set_target(&mut module.ir, choice)
            .map_err(|error| refusal(&module, &error))?;
        if let Some(tuning) = &self.tuning {
            let top = module.ir.op().id;
            let schedules = tuning.to_attr(module.ir.cx());
            module.ir.body.set_attr(top, spirel_compiler::TUNING, Some(schedules));
        }
        Ok(module)
    }

    /// `module` has its target.
    fn lower_unverified(&self, mut module: Module) -> Result<(Module, Reflection)> {
        self.hooks.run(spirel_compiler::steps(&self.settings()), &mut module)?;
        take_output(module, self.kernel.as_deref())
    }

    fn settings(&self) -> Settings<'_> {
        Settings {
            // It is in the module before the steps begin.
            target: "",
            kernel: self.kernel.as_deref(),
            workgroup_size: self.workgroup_size,
            optimize: self.optimize,
            fast_math: self.fast_math,
            f64_as_f32: self.f64_as_f32,
            push_constants: self.push_constants,
        }
    }
}

/// The `spirv.module` that the steps have left, and the description of its kernel `wanted`, or of all.
fn take_output(module: Module, wanted: Option<&str>) -> Result<(Module, Reflection)> {
    let Module { ir, source } = module;
    let cx = ir.cx().clone();
    let (ir, kernels) = spirel_compiler::take_output(ir, wanted)
        .map_err(|error| Error::at(&error, &cx, &source).with_kind(ErrorKind::Compile))?;
    Ok((Module { ir, source }, Reflection::new(kernels)))
}

fn refusal(module: &Module, diagnostic: &spirel_ir::Diagnostic) -> Error {
    module.error(diagnostic).with_kind(ErrorKind::Compile)
}

impl Binary {
    /// The binary, as Vulkan takes it.
    pub fn words(&self) -> &[u32] {
        &self.words
    }

    /// The binary as a `.spv` file has it: little-endian.
    pub fn to_bytes(&self) -> Vec<u8> {
        spirel_binary::to_bytes(&self.words)
    }

    /// The kernels and their arguments.
    pub fn reflection(&self) -> &Reflection {
        &self.reflection
    }
}
