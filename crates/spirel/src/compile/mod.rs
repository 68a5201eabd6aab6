//! From a module to one SPIR-V binary.

mod entry_points;
mod globals;
mod interface;
mod kernels;
mod search;
mod written;

use spirel_binary::WriteOptions;
use spirel_ir::grammar::Version;
use spirel_ir::{Attr, Context, Loc};
use spirel_spirv::passes::{lower_abi_attrs, update_vce};
use spirel_spirv::{self as spirv, TargetEnv, TargetEnvAttr, Vce};
use spirel_tensor::{Sequential, offload};

use self::search::Contents;
use crate::reflect::{Kernel, Reflection};
use crate::{Error, Module, Result, Target, TargetDescription};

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
    push_constants: bool,
}

/// A SPIR-V binary, and how to launch its kernels.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Binary {
    words: Vec<u32>,
    reflection: Reflection,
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
            push_constants: false,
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

    /// Whether to fold constants, share repeated work, move it out of loops, unroll small loops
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

    /// Passes scalar arguments in push constants, and not in a buffer each.
    #[must_use]
    pub fn push_constants(self, push_constants: bool) -> Self {
        Self { push_constants, ..self }
    }

    /// Compiles `module`. Clone it first to keep it.
    pub fn compile(&self, module: Module) -> Result<Binary> {
        let (lowered, reflection) = self.lower_unverified(module)?;
        let op = lowered.ir.op();
        let options = WriteOptions { unnamed: self.optimize, ..WriteOptions::default() };
        let words = op.cx().checked(
            op.body.weight(),
            || spirel_ir::verify(op),
            || spirel_binary::write(op, &options),
        );
        Ok(Binary { words: words.map_err(|error| lowered.error(&error))?, reflection })
    }

    /// Does all but the writing: the result is a `spirv.module`, and the description of its kernels.
    pub fn lower(&self, module: Module) -> Result<(Module, Reflection)> {
        let (Module { ir, source }, reflection) = self.lower_unverified(module)?;
        Ok((Module::verified(ir, source)?, reflection))
    }

    fn lower_unverified(&self, module: Module) -> Result<(Module, Reflection)> {
        let Module { ir, source } = module;
        let is_positive = |size: [u32; 3]| size.iter().all(|&n| (1..=i32::MAX as u32).contains(&n));
        if !self.workgroup_size.is_none_or(is_positive) {
            return Err(Error::new("a workgroup size needs three positive 32-bit numbers"));
        }
        let cx = ir.cx().clone();
        let (lowered, kernels) =
            self.lower_ir(&cx, ir).map_err(|error| Error::at(&error, &cx, &source))?;
        Ok((Module { ir: lowered, source }, Reflection::new(kernels)))
    }

    fn lower_ir(
        &self,
        cx: &Context,
        mut ir: spirel_ir::Module,
    ) -> spirel_ir::Result<(spirel_ir::Module, Vec<Kernel>)> {
        offload(&mut ir, Sequential::Offload)?;
        let mut contents = Contents::take_from(&mut ir.body);
        let written: Vec<_> = contents
            .units
            .extract_if(.., |unit| unit.module.op().kind() == spirv::Module::KIND)
            .collect();
        let target =
            self.target_env(cx, written.iter().chain(&contents.units).find_map(|unit| unit.target));
        let (module, kernels) =
            match written.into_iter().map(|unit| unit.module).collect::<Vec<_>>() {
                modules if modules.is_empty() => {
                    let (prepared, kernels) = self.prepare_kernels(cx, contents, &target)?;
                    let mut module = spirel_convert::lower_kernels(prepared, &target)?;
                    let id = module.op().id;
                    lower_abi_attrs(&mut module.body, id, &target)?;
                    // From 1.3 on, storage buffers need no extension.
                    update_vce(&mut module.body, id, &target, target.version.min(Version::V1_3))?;
                    (module, kernels)
                }
                modules => self.complete(cx, modules, &target)?,
            };
        match &self.kernel {
            _ if !kernels.is_empty() => Ok((module, kernels)),
            Some(name) => Err(Loc::UNKNOWN.error(format!("there is no kernel `{name}`"))),
            None => Err(Loc::UNKNOWN.error(
                "there is no kernel: no `gpu.func`, `gpu.launch`, parallel loop or entry point",
            )),
        }
    }

    fn target_env(&self, cx: &Context, stated: Option<Attr>) -> TargetEnv {
        let named = || {
            let usual = TargetDescription::new(Target::default());
            let target = &self.target.as_ref().or(self.default_target.as_ref()).unwrap_or(&usual).0;
            let extensions = target.extensions.iter().map(String::as_str);
            TargetEnvAttr::of(
                cx,
                Vce::of(cx, target.spirv_version, target.capabilities.iter().copied(), extensions),
            )
        };
        TargetEnv::new(cx, Some(stated.filter(|_| self.target.is_none()).unwrap_or_else(named)))
    }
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
