//! What a caller asks of a conversion.

use spirel_ir::grammar::{AddressingModel, Capability, MemoryModel};
use spirel_ir::types::MemRefType;
use spirel_ir::{Context, OpRef, Type};
use spirel_spirv::TargetEnv;

use crate::driver::Table;
use crate::refusal::{Lowered, refuse};
use crate::types::{MemoryLayout, Usage};

#[derive(Clone, Copy)]
pub struct Conversion<'a> {
    pub target: &'a TargetEnv,
    /// An op is converted by the first of these that has a rule for it.
    pub tables: &'a [&'static Table],
    pub type_rules: &'static TypeRules,
    pub legality: Legality,
    pub options: Options,
    pub addressing: AddressingModel,
    /// Whether the target is OpenCL rather than Vulkan.
    pub is_opencl: bool,
    /// Whether a large function goes to several threads. That leaves dead ops, for the caller to remove.
    pub splits_functions: bool,
}

/// The rules for the types that SPIR-V has no one counterpart of.
pub struct TypeRules {
    /// The type that holds the values of a scalar type that the target lacks.
    pub emulate: fn(&Conversion, &Context, Type) -> Option<Type>,
    pub lay_out: fn(&Conversion, &Context, &MemRefType, Usage) -> Lowered<MemoryLayout>,
}

/// Which ops may stay when no rule converts them.
#[derive(Clone, Copy)]
pub enum Legality {
    /// All but those of these dialects: a partial conversion.
    AllBut(&'static [&'static str]),
    /// Only those that are SPIR-V already: a full conversion.
    OnlySpirv,
}

impl Legality {
    pub fn allows(self, op: OpRef) -> bool {
        let dialect = op.def().dialect();
        match self {
            Self::AllBut(illegal) => !illegal.contains(&dialect),
            Self::OnlySpirv => dialect == "spirv",
        }
    }
}

/// The options of MLIR's passes.
#[derive(Clone, Copy)]
pub struct Options {
    /// What `index` becomes: `use-64bit-index`.
    pub index: Type,
    /// `emulate-lt-32-bit-scalar-types`.
    pub emulates_narrow_types: bool,
    /// `emulate-unsupported-float-types`.
    pub emulates_8_bit_floats: bool,
    /// `bool-num-bits`.
    pub bool_bits: i64,
}

impl Default for Options {
    fn default() -> Self {
        Self {
            index: Type::I32,
            emulates_narrow_types: true,
            emulates_8_bit_floats: true,
            bool_bits: 8,
        }
    }
}

impl Conversion<'_> {
    pub fn allows(&self, capability: Capability) -> bool {
        self.target.allows(capability)
    }

    pub fn require(&self, capability: Capability) -> Lowered<()> {
        if !self.allows(capability) {
            refuse!("it needs the capability {capability:?}, which the target lacks");
        }
        Ok(())
    }

    /// The type of the built-in variables that count threads and workgroups: OpenCL's `size_t`.
    pub fn size_type(&self) -> Type {
        if self.addressing == AddressingModel::Physical64 { Type::I64 } else { Type::I32 }
    }

    pub fn memory_model(&self) -> Lowered<MemoryModel> {
        if self.is_opencl {
            return Ok(MemoryModel::OpenCL);
        }
        self.require(Capability::Shader)?;
        Ok(MemoryModel::GLSL450)
    }
}
