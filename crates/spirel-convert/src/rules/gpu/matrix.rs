//! The `gpu.subgroup_mma_*` ops, as KHR cooperative matrices.

use spirel_dialects::gpu::{self, MMAElementwiseOp};
use spirel_ir::Signedness;
use spirel_ir::grammar::{CooperativeMatrixLayout, CooperativeMatrixOperands};

use crate::prelude::*;
use crate::rules::arith::one_to_one;
use crate::rules::memref::Place;

pub fn lower(lw: &mut Lowering, op: OpRef) -> Lowered<Values> {
    let value = match op.kind() {
        gpu::SubgroupMmaLoadMatrix::KIND => {
            let ty = lw.result_type(op)?;
            let (pointer, stride, order) = tile(lw, op, op.operands())?;
            spirv::KHRCooperativeMatrixLoad::build(lw, ty, pointer, stride, order)
        }
        gpu::SubgroupMmaStoreMatrix::KIND => {
            let matrix = lw.operand(op.operand(0))?;
            let (pointer, stride, order) = tile(lw, op, &op.operands()[1..])?;
            spirv::KHRCooperativeMatrixStore::build(lw, pointer, matrix, stride, order);
            return Ok(Values::new());
        }
        gpu::SubgroupMmaCompute::KIND => multiply_add(lw, op)?,
        gpu::SubgroupMmaConstantMatrix::KIND => one_to_one(lw, op, spirv::CompositeConstruct::DEF)?,
        gpu::SubgroupMmaElementwise::KIND => elementwise(lw, gpu::SubgroupMmaElementwise(op))?,
        gpu::SubgroupMmaExtractThreadLocal::KIND => {
            let ty = lw.result_type(op)?;
            let matrix = lw.operand(op.operand(0))?;
            lw.extract(ty, matrix, own_position(op, &op.operands()[1..])?)
        }
        gpu::SubgroupMmaInsertThreadLocal::KIND => {
            let part = lw.operand(op.operand(0))?;
            let matrix = lw.operand(op.operand(1))?;
            lw.insert_at(part, matrix, own_position(op, &op.operands()[2..])?)
        }
        _ => return Err(Refusal::NoRule),
    };
    Ok(one(value))
}

/// The first cell of a tile, the cells from one row to the next, and which way rows run.
fn tile(
    lw: &mut Lowering,
    op: OpRef,
    operands: &[Value],
) -> Lowered<(Value, Value, CooperativeMatrixLayout)> {
    let place = Place::of(lw, operands[0], &operands[1..])?;
    let elements = op.attr("leadDimension").and_then(|lead| lead.as_int(lw.cx)).unwrap_or(0);
    let per_cell = place.numbers_per_cell(lw);
    if elements % per_cell != 0 || i32::try_from(elements).is_err() || place.layout.splits_lanes {
        refuse!("its rows, {elements} elements apart, do not start on whole cells of the buffer");
    }
    if place.layout.class == StorageClass::Function {
        refuse!("a matrix moves to and from buffers and workgroup memory only");
    }
    let order = match op.attr("transpose") {
        Some(_) => CooperativeMatrixLayout::ColumnMajorKHR,
        None => CooperativeMatrixLayout::RowMajorKHR,
    };
    Ok((place.pointer(lw), lw.int(Type::I32, elements / per_cell), order))
}

fn own_position(op: OpRef, indices: &[Value]) -> Lowered<i64> {
    match indices.first().and_then(|&index| op.body.constant_int(index)) {
        Some(position @ 0..=0x7FFF_FFFF) if indices.len() == 1 => Ok(position),
        _ => refuse!("a thread's share of a matrix takes one constant index"),
    }
}

fn multiply_add(lw: &mut Lowering, op: OpRef) -> Lowered {
    use CooperativeMatrixOperands as Operands;
    let cx = lw.cx;
    let result = one_to_one(lw, op, spirv::KHRCooperativeMatrixMulAdd::DEF)?;
    let signs = [
        Operands::MatrixASignedComponentsKHR,
        Operands::MatrixBSignedComponentsKHR,
        Operands::MatrixCSignedComponentsKHR | Operands::MatrixResultSignedComponentsKHR,
    ];
    let is_signed = |matrix: Type| {
        spirv::types::number_in(cx, matrix)
            .signedness(cx)
            .is_some_and(|sign| sign != Signedness::Unsigned)
    };
    let matrices = lw.op(lw.definition(result)).operand_types();
    let signed = matrices.zip(signs).filter_map(|(matrix, sign)| is_signed(matrix).then_some(sign));
    if let Some(signed) = signed.reduce(|all, sign| all | sign) {
        lw.decorate(result, "matrix_operands", cx.enum_attr(signed));
    }
    Ok(result)
}

fn elementwise(lw: &mut Lowering, op: gpu::SubgroupMmaElementwise) -> Lowered {
    use MMAElementwiseOp::*;
    let def = match op.op_type() {
        MulF if let Some(scaled) = scale(lw, *op)? => return Ok(scaled),
        AddF => spirv::FAdd::DEF,
        SubF => spirv::FSub::DEF,
        MulF => spirv::FMul::DEF,
        DivF => spirv::FDiv::DEF,
        AddI => spirv::IAdd::DEF,
        SubI => spirv::ISub::DEF,
        MulI => spirv::IMul::DEF,
        DivS => spirv::SDiv::DEF,
        DivU => spirv::UDiv::DEF,
        NegateF => spirv::FNegate::DEF,
        NegateS => spirv::SNegate::DEF,
        ExtF => spirv::FConvert::DEF,
        MaxF | MinF => refuse!("cooperative matrices have no minimum or maximum"),
    };
    if def.operands.len() != op.operands().len() {
        refuse!("it takes {} matrices, not {}", def.operands.len(), op.operands().len());
    }
    one_to_one(lw, *op, def)
}

/// A product with a matrix that holds one number throughout.
fn scale(lw: &mut Lowering, op: OpRef) -> Lowered<Option<Value>> {
    let &[a, b] = op.operands() else { return Ok(None) };
    let number =
        |matrix| Some(op.body.defined_by::<gpu::SubgroupMmaConstantMatrix>(matrix)?.operand(0));
    let factors = number(a).map(|a| [b, a]).or(number(b).map(|b| [a, b]));
    let Some([matrix, number]) = factors else { return Ok(None) };
    let operands = [lw.operand(matrix)?, lw.operand(number)?];
    Ok(Some(lw.emit(spirv::MatrixTimesScalar::DEF, operands)))
}
