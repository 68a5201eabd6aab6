//! The `gpu.subgroup_mma_*` ops, as KHR cooperative matrices.

use spirel_dialects::gpu::{self, MMAElementwiseOp};
use spirel_ir::Signedness;
use spirel_ir::grammar::{CooperativeMatrixLayout, CooperativeMatrixOperands};

use crate::prelude::*;
use crate::rules::memref::Buffer;

/// The part of a memref that a matrix is loaded from or stored to. To make one builds nothing.
struct Tile {
    buffer: Buffer,
    /// The cells from one row to the next.
    stride: i64,
    order: CooperativeMatrixLayout,
}

impl Tile {
    fn new(lw: &mut Lowering, memref: Value, leading: i64, is_transposed: bool) -> Lowered<Self> {
        let layout = lw.lay_out(memref)?;
        let buffer = Buffer::new(lw, memref, layout)?;
        let per_cell = layout.numbers_per_cell(lw);
        if leading % per_cell != 0 || i32::try_from(leading).is_err() || layout.splits_lanes {
            refuse!(
                "its rows, {leading} elements apart, do not start on whole cells of the buffer"
            );
        }
        if layout.class == StorageClass::Function {
            refuse!("a matrix moves to and from buffers and workgroup memory only");
        }
        let order = if is_transposed {
            CooperativeMatrixLayout::ColumnMajorKHR
        } else {
            CooperativeMatrixLayout::RowMajorKHR
        };
        Ok(Self { buffer, stride: leading / per_cell, order })
    }
}

pub fn load(lw: &mut Lowering, op: gpu::SubgroupMmaLoadMatrix) -> Lowered {
    let tile = Tile::new(lw, op.src_memref(), op.lead_dimension(), op.transpose())?;
    let ty = lw.result_type(*op);
    let pointer = tile.buffer.element(lw, op.indices()).pointer(lw);
    let stride = lw.int(Type::I32, tile.stride);
    Ok(spirv::KHRCooperativeMatrixLoad::build(lw, ty, pointer, stride, tile.order))
}

pub fn store(lw: &mut Lowering, op: gpu::SubgroupMmaStoreMatrix) -> Lowered<()> {
    let tile = Tile::new(lw, op.dst_memref(), op.lead_dimension(), op.transpose())?;
    let matrix = lw.operand(op.src());
    let pointer = tile.buffer.element(lw, op.indices()).pointer(lw);
    let stride = lw.int(Type::I32, tile.stride);
    spirv::KHRCooperativeMatrixStore::build(lw, pointer, matrix, stride, tile.order);
    Ok(())
}

pub fn extract(lw: &mut Lowering, op: gpu::SubgroupMmaExtractThreadLocal) -> Lowered {
    let position = own_position(lw, op.indices())?;
    let ty = lw.result_type(*op);
    let matrix = lw.operand(op.matrix());
    Ok(lw.extract(ty, matrix, position))
}

pub fn insert(lw: &mut Lowering, op: gpu::SubgroupMmaInsertThreadLocal) -> Lowered {
    let position = own_position(lw, op.indices())?;
    let part = lw.operand(op.value());
    let matrix = lw.operand(op.matrix());
    Ok(lw.insert_at(part, matrix, position))
}

/// The position that the old `indices` name among the elements that a thread holds.
fn own_position(lw: &Lowering, indices: &[Value]) -> Lowered<i64> {
    match indices.first().and_then(|&index| lw.old.constant_int(index)) {
        Some(position @ 0..=0x7FFF_FFFF) if indices.len() == 1 => Ok(position),
        _ => refuse!("a thread's share of a matrix takes one constant index"),
    }
}

pub fn multiply_add(lw: &mut Lowering, op: gpu::SubgroupMmaCompute) -> Value {
    use CooperativeMatrixOperands as Operands;
    let cx = lw.cx;
    let result = lw.one_to_one(*op, spirv::KHRCooperativeMatrixMulAdd::DEF);
    // The instruction takes integers for unsigned unless told otherwise, whatever their type.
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
    result
}

pub fn elementwise(lw: &mut Lowering, op: gpu::SubgroupMmaElementwise) -> Lowered {
    use MMAElementwiseOp::*;
    let def = match op.op_type() {
        MulF if let Some(scaled) = scale(lw, op) => return Ok(scaled),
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
    Ok(lw.one_to_one(*op, def))
}

/// A product with a matrix that holds one number throughout.
fn scale(lw: &mut Lowering, op: gpu::SubgroupMmaElementwise) -> Option<Value> {
    let &[left, right] = op.args() else { return None };
    let only_number =
        |matrix| Some(op.body.defined_by::<gpu::SubgroupMmaConstantMatrix>(matrix)?.value());
    let factors = match only_number(left) {
        Some(number) => [right, number],
        None => [left, only_number(right)?],
    };
    let factors = factors.map(|factor| lw.operand(factor));
    Some(lw.emit(spirv::MatrixTimesScalar::DEF, factors))
}
