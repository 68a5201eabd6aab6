//! What an op needs, apart from what its types need.

use spirel_ir::def::Cases;
use spirel_ir::grammar::{Capability as Cap, Dim, ImageFormat, Opcode, Version};
use spirel_ir::prelude::*;

use super::{Require, Requirement, capability, enumerant_requirements, extension, version};
use crate::extended::{InstructionId, arguments_of};
use crate::types;

/// What every op of a kind needs.
pub fn def_requirement(def: &OpDef) -> &'static Requirement {
    def.availability.unwrap_or_else(|| match def.encoding {
        Some(Encoding::Core(opcode)) => {
            opcode.info().map_or(&Requirement::ALWAYS, |info| info.availability())
        }
        Some(Encoding::Glsl(_)) => &const { capability(&[Cap::Shader]) },
        Some(Encoding::OpenCl(_)) => &const { capability(&[Cap::Kernel]) },
        None => &Requirement::ALWAYS,
    })
}

/// Whether [`op_requirements`] looks at more of this op than its kind and its enumerants.
pub fn needs_vary_with_operands(op: OpRef) -> bool {
    rule_for_types(op.def()).is_some() || InstructionId::of(op).is_some()
}

/// Asks for all that an op needs by its kind, its enumerants, and the types that it works on.
pub fn op_requirements(op: OpRef, require: &mut Require) {
    require(def_requirement(op.def()));
    for attr in op.props().iter().flatten() {
        if let AttrData::Enum(def, bits) = *attr.view(op.cx())
            && let Cases::Grammar(kind, _) = def.cases
        {
            enumerant_requirements(kind, bits, require);
        }
    }
    if let Some(id) = InstructionId::of(op) {
        super::instruction_requirements(op.cx(), id, arguments_of(op), require);
        // These describe memory, and are the type of no operand or result.
        for ty in arguments_of(op).iter().filter_map(|argument| argument.as_type(op.cx())) {
            super::type_requirements(op.cx(), ty, None, require);
        }
    }
    rule_for_types(op.def()).and_then(|rule| rule(op)).iter().for_each(require);
}

fn rule_for_types(def: &OpDef) -> Option<fn(OpRef) -> Option<Requirement>> {
    const INTEGER_DOTS: std::ops::RangeInclusive<Opcode> = Opcode::SDot..=Opcode::SUDotAccSat;
    const ATOMICS: std::ops::RangeInclusive<Opcode> = Opcode::AtomicLoad..=Opcode::AtomicXor;
    let Some(Encoding::Core(opcode)) = def.encoding else { return None };
    Some(match opcode {
        Opcode::Select => select,
        Opcode::Dot => float_dot,
        Opcode::ImageRead | Opcode::ImageWrite => image_without_format,
        Opcode::AtomicFAddEXT => atomic_float_add,
        Opcode::AtomicFMinEXT | Opcode::AtomicFMaxEXT => atomic_float_extreme,
        _ if INTEGER_DOTS.contains(&opcode) => integer_dot,
        _ if ATOMICS.contains(&opcode) => wide_atomic,
        _ => return None,
    })
}

fn select(op: OpRef) -> Option<Requirement> {
    let whole_composite =
        op.operand_type(0) == Type::I1 && types::is_composite(op.cx(), op.result_type());
    whole_composite.then_some(version(Version::V1_4))
}

fn float_dot(op: OpRef) -> Option<Requirement> {
    (op.result_type() == Type::BF16)
        .then_some(extension(&["SPV_KHR_bfloat16"], &[Cap::BFloat16DotProductKHR]))
}

fn integer_dot(op: OpRef) -> Option<Requirement> {
    Some(capability(match types::as_vector(op.cx(), op.operand_type(0)) {
        None => &[Cap::DotProductInput4x8BitPacked],
        Some((element, 4)) if element.int_width(op.cx()) == Some(8) => {
            &[Cap::DotProductInput4x8Bit]
        }
        Some(_) => &[Cap::DotProductInputAll],
    }))
}

fn image_without_format(op: OpRef) -> Option<Requirement> {
    let image = types::as_image(op.cx(), op.operand_type(0))?;
    // A kernel's images never state a format.
    let needs: &[Cap] = match op.results().len() {
        0 => &[Cap::StorageImageWriteWithoutFormat, Cap::Kernel],
        _ => &[Cap::StorageImageReadWithoutFormat, Cap::Kernel],
    };
    (image.format == ImageFormat::Unknown && image.dim != Dim::SubpassData)
        .then_some(capability(needs))
}

fn wide_atomic(op: OpRef) -> Option<Requirement> {
    let width = op.operand_type(0).pointee(op.cx())?.int_width(op.cx());
    (width == Some(64)).then_some(capability(&[Cap::Int64Atomics]))
}

fn atomic_float_add(op: OpRef) -> Option<Requirement> {
    Some(match op.result_type() {
        Type::F16 => extension(&["SPV_EXT_shader_atomic_float16_add"], &[Cap::AtomicFloat16AddEXT]),
        Type::F32 => capability(&[Cap::AtomicFloat32AddEXT]),
        _ => capability(&[Cap::AtomicFloat64AddEXT]),
    })
}

fn atomic_float_extreme(op: OpRef) -> Option<Requirement> {
    Some(capability(match op.result_type() {
        Type::F16 => &[Cap::AtomicFloat16MinMaxEXT],
        Type::F32 => &[Cap::AtomicFloat32MinMaxEXT],
        _ => &[Cap::AtomicFloat64MinMaxEXT],
    }))
}
