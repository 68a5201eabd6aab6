//! Reads of small constant tensors.

use spirel_dialects::{arith, tensor};
use spirel_ir::types::row_major_strides;

use crate::driver::Table;
use crate::prelude::*;

pub static TENSOR: Table = Table::new(lower);

/// The most elements of a constant tensor that is copied to a variable in order to index it.
const LARGEST_TABLE: i64 = 64;

fn lower(lw: &mut Lowering, op: OpRef) -> Lowered<Values> {
    rules! { lw, op,
        tensor::Extract => extract(lw, op),
    }
}

/// Only memory can be indexed by a value, so the constant is stored first.
fn extract(lw: &mut Lowering, op: tensor::Extract) -> Lowered {
    let cx = lw.cx;
    let ty = lw.result_type(*op);
    let source = op.ty(op.tensor());
    let is_constant = op.body.defined_by::<arith::Constant>(op.tensor()).is_some();
    match source.element_count(cx).filter(|_| is_constant) {
        // Such a constant has become its only element.
        Some(1) => return Ok(lw.value_as(op.tensor(), ty)),
        Some(..=LARGEST_TABLE) => {}
        _ => refuse!("only a constant tensor of at most {LARGEST_TABLE} elements can be indexed"),
    }
    let table = lw.operand(op.tensor());
    let variable = lw.variable(lw.ty(table), None);
    spirv::Store::build(lw, variable, table);
    let strides = row_major_strides(source.shape(cx).expect("a constant has a shape"));
    let index = lw.linearize(op.indices(), &strides, 0);
    let pointer = cx.pointer_type(ty, StorageClass::Function);
    let pointer = lw.simple(spirv::AccessChain::DEF, pointer, &[variable, index]);
    Ok(lw.load(pointer))
}
