//! What a conversion is asked to do.

use spirel_ir::Type;
use spirel_ir::grammar::{AddressingModel, Capability, MemoryModel};
use spirel_spirv::TargetEnv;

use crate::refusal::{Lowered, refuse};
use crate::rules::Dialect;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Mode {
    /// Converts what MLIR's pass does, to the same ops, and keeps the rest.
    Partial,
    /// Gives MLIR's ops too, but nothing may remain.
    Complete,
    /// Nothing may remain, and the result is lean, exact, and valid for Vulkan or OpenCL.
    Exact,
}

#[derive(Clone, Copy)]
pub struct Settings<'a> {
    pub target: &'a TargetEnv,
    pub mode: Mode,
    /// Whose rules apply.
    pub dialects: &'static [Dialect],
    /// Dialects of which not even a partial conversion may keep an op.
    pub mandatory: &'static [&'static str],
    /// What `index` becomes.
    pub index: Type,
    /// Whether 32 bits stand in for a narrower type that the target lacks.
    pub widens_narrow_types: bool,
    /// Whether an 8-bit float becomes an integer that holds its bits.
    pub keeps_floats_as_bits: bool,
    /// The bits that an `i1` takes in memory.
    pub bool_bits: i64,
    /// Whether the target is OpenCL rather than Vulkan.
    pub opencl: bool,
}

impl<'a> Settings<'a> {
    pub fn new(target: &'a TargetEnv, mode: Mode, dialects: &'static [Dialect]) -> Self {
        Self {
            target,
            mode,
            dialects,
            mandatory: &[],
            index: Type::I32,
            widens_narrow_types: true,
            keeps_floats_as_bits: mode != Mode::Exact,
            bool_bits: 8,
            opencl: target.allows(Capability::Kernel),
        }
    }

    pub fn is_exact(&self) -> bool {
        self.mode == Mode::Exact
    }

    pub fn allows(&self, capability: Capability) -> bool {
        self.target.allows(capability)
    }

    pub fn require(&self, capability: Capability) -> Lowered<()> {
        if !self.allows(capability) {
            refuse!("it needs the capability {capability:?}, which the target lacks");
        }
        Ok(())
    }

    /// Whether addresses, and with them OpenCL's built-in variables, have 64 bits.
    pub fn has_wide_addresses(&self) -> bool {
        self.index == Type::I64 || self.is_exact() && self.allows(Capability::Int64)
    }

    /// The models of a `spirv.module` for the target.
    pub fn models(&self) -> Lowered<(AddressingModel, MemoryModel)> {
        if self.opencl {
            let addressing = if self.has_wide_addresses() {
                AddressingModel::Physical64
            } else {
                AddressingModel::Physical32
            };
            return Ok((addressing, MemoryModel::OpenCL));
        }
        self.require(Capability::Shader)?;
        let addressing =
            if !self.is_exact() && self.allows(Capability::PhysicalStorageBufferAddresses) {
                AddressingModel::PhysicalStorageBuffer64
            } else {
                AddressingModel::Logical
            };
        Ok((addressing, MemoryModel::GLSL450))
    }
}
