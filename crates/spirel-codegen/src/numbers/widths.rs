//! Which numbers a target computes with.

use spirel_ir::grammar::Capability;
use spirel_ir::{Context, FloatKind, Type};
use spirel_spirv::TargetEnv;

/// The optional ones that have an emulation.
#[derive(Clone, Copy)]
pub(crate) struct Widths {
    pub has_int8: bool,
    pub has_int16: bool,
    pub has_int64: bool,
    pub has_float16: bool,
}

impl Widths {
    pub fn of(target: &TargetEnv) -> Self {
        Self {
            has_int8: target.allows(Capability::Int8),
            has_int16: target.allows(Capability::Int16),
            has_int64: target.allows(Capability::Int64),
            has_float16: target.allows(Capability::Float16),
        }
    }

    /// Whether it has integers of exactly this many bits.
    pub fn has_int(self, bits: u32) -> bool {
        match bits {
            8 => self.has_int8,
            16 => self.has_int16,
            32 => true,
            64 => self.has_int64,
            _ => false,
        }
    }

    /// The format of `scalar`, if it is a float that is held in an `f32`.
    pub fn emulated_float(self, cx: &Context, scalar: Type) -> Option<FloatKind> {
        let is_native = scalar == Type::F16 && self.has_float16;
        scalar.float_kind(cx).filter(|format| format.width() < 32 && !is_native)
    }

    /// Whether the integer `scalar` is held in two words.
    pub fn splits(self, cx: &Context, scalar: Type) -> bool {
        !self.has_int64 && matches!(scalar.int_width(cx), Some(33..=64))
    }
}
