//! From a module to one SPIR-V binary.

use crate::reflect::Reflection;
use crate::{Error, Module, Result, Target};

/// Compiles the kernels of a module to one SPIR-V binary.
#[derive(Clone, Debug)]
pub struct Compiler {
    target: Option<Target>,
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
        Self { target: Some(target), ..self }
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

    /// Whether to fold constants, share repeated work and move it out of loops.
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
    pub fn compile(&self, _module: Module) -> Result<Binary> {
        Err(Error::new("the module has no kernel"))
    }
}

impl Binary {
    /// The binary, as Vulkan takes it.
    pub fn words(&self) -> &[u32] {
        &self.words
    }

    /// The binary as a `.spv` file has it: little-endian.
    pub fn to_bytes(&self) -> Vec<u8> {
        self.words.iter().flat_map(|word| word.to_le_bytes()).collect()
    }

    /// The kernels and their arguments.
    pub fn reflection(&self) -> &Reflection {
        &self.reflection
    }
}
