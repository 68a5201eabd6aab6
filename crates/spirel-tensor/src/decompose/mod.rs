//! Rewrites the ops that fusion and bufferization do not know into the few that they do.
//!
//! Those are structured and elementwise ops, the tensor ops that make, slice and reshape tensors,
//! loops and branches, vector accesses, the ops between a tensor and its buffer, and all on memrefs.

mod attention;
pub mod buffers;
pub mod build;
mod compare;
mod gather;
mod globals;
mod masks;
mod pack;
mod scan;
mod scatter;
mod slices;
mod softmax;
mod sort;
mod top_k;

use spirel_dialects::{Values, arith, bufferization, linalg, llvm, tensor, tm_tensor, ub, vector};
use spirel_ir::pass::Pass;
use spirel_ir::{Body, Builder, Context, Op, OpDef, Result};

pub static DECOMPOSE: Pass = Pass {
    anchor: Some("builtin.module"),
    ..Pass::new(
        "spirel-decompose",
        "Rewrites softmax, pack, gather, scatter, `tm_tensor`, `ml_program` and the like into structured ops, slices and loops.",
        |run| run.body().for_each_body(&decompose),
    )
};

/// Builds what replaces an op, and returns its results. An op that has destinations gets them as
/// tensors, and gives a result for each.
type Rule = fn(&mut Builder, Op) -> Result<Values>;

fn rule_for(def: &OpDef) -> Option<Rule> {
    Some(match def.kind {
        linalg::Softmax::KIND => softmax::decompose,
        linalg::Pack::KIND => pack::pack,
        linalg::Unpack::KIND => pack::unpack,
        tensor::Gather::KIND => gather::gather,
        tensor::Bitcast::KIND => gather::bitcast,
        tensor::Scatter::KIND => scatter::replace_slices,
        tm_tensor::Scatter::KIND => scatter::combine_slices,
        tm_tensor::Attention::KIND => attention::decompose,
        tm_tensor::Scan::KIND => scan::decompose,
        tm_tensor::Sort::KIND => sort::decompose,
        tm_tensor::TopK::KIND => top_k::decompose,
        bufferization::CloneOp::KIND => buffers::clone,
        bufferization::Dealloc::KIND => buffers::dealloc,
        // Bufferization frees each tensor after its last use.
        bufferization::DeallocTensor::KIND => |_, _| Ok(Values::new()),
        llvm::Undef::KIND => undefined,
        llvm::Poison::KIND => poison,
        vector::Mask::KIND => masks::decompose,
        _ => return None,
    })
}

pub fn decompose(cx: &Context, body: &mut Body) -> Result {
    globals::lower(cx, body)?;
    // From the inside out, since a rule may copy the region of its op.
    for op in body.find_ops(|def| rule_for(def).is_some()).into_iter().rev() {
        let found = body.op(op);
        let stays = found.kind() == vector::Mask::KIND && !masks::is_on_tensor(found);
        if let Some(rule) = rule_for(found.def()).filter(|_| !stays) {
            apply(&mut Builder::before(cx, body, op), op, rule)?;
        }
    }
    Ok(())
}

fn apply(b: &mut Builder, op: Op, rule: Rule) -> Result {
    let cx = b.cx;
    let destinations = Values::from_slice(b.op(op).destinations());
    if !destinations.is_empty() {
        read_memrefs_as_tensors(b, op);
    }
    let mut results = rule(b, op)?;
    // From the last, so that the positions of the others hold.
    for (at, &destination) in destinations.iter().enumerate().rev() {
        if b.ty(destination).is_memref(cx) {
            buffers::write_tensor(b, results.remove(at), destination);
        }
    }
    b.replace_op(op, &results);
    Ok(())
}

fn read_memrefs_as_tensors(b: &mut Builder, op: Op) {
    for at in 0..b.op(op).operands().len() {
        let operand = b.op(op).operand(at);
        if b.ty(operand).is_memref(b.cx) {
            let tensor = buffers::read_tensor(b, operand);
            b.set_operand(op, at, tensor);
        }
    }
}

/// Unlike poison, an undefined number may be computed with, so it gets a value.
fn undefined(b: &mut Builder, op: Op) -> Result<Values> {
    let cx = b.cx;
    let ty = b.op(op).result_type();
    let zero = match ty.scalar(cx) {
        _ if ty.is_tensor(cx) => return poison(b, op),
        scalar if scalar.is_float(cx) => arith::float_constant(b, ty, 0.0),
        scalar if scalar.is_signless_int(cx) => arith::int_constant(b, ty, 0),
        _ => return poison(b, op),
    };
    Ok(Values::from_elem(zero, 1))
}

fn poison(b: &mut Builder, op: Op) -> Result<Values> {
    let ty = b.op(op).result_type();
    let is_static_tensor = ty.is_tensor(b.cx) && ty.element_count(b.cx).is_some();
    let value = if is_static_tensor { tensor::Empty::build(b, ty, &[]) } else { ub::poison(b, ty) };
    Ok(Values::from_elem(value, 1))
}
