//! Ops that say in which buffer a tensor is.

use spirel_ir::prelude::*;

use crate::rules::{
    ANY_TENSOR, check_compatible_shapes, check_count, check_same_element, check_type,
    check_updated_tensors, count_dynamic, shape_of,
};
use crate::syntax::{parse_indices, parse_value};

const TENSOR_OR_MEMREF: Constraint =
    Constraint::new("a tensor or a memref", |cx, ty| ty.is_tensor(cx) || ty.is_memref(cx));

ops! {
    family TENSORS;

    shape {
        operands { dynamic_sizes: [INDEX], copy: (ANY_TENSOR?), size_hint: (INDEX?) }
        options { memory_space: Option<prop::Any> }
        results { result: ANY_TENSOR }
    }
    /// A tensor in a buffer of its own. It equals `copy`, or else has no contents to rely on.
    op AllocTensor = "bufferization.alloc_tensor" {
        traits: [NoEffect],
        parse: parse_alloc,
        print: print_alloc,
        verify: verify_alloc,
    }

    shape { operands { tensor: ANY_TENSOR } }
    /// Says that a tensor is not used again.
    op DeallocTensor = "bufferization.dealloc_tensor" {
        traits: [SideEffects],
        syntax: "$tensor attr-dict `:` type($tensor)",
    }

    shape {
        operands { buffer: ANY_MEMREF }
        options { restrict: prop::Flag, writable: prop::Flag }
        results { result: ANY_TENSOR }
    }
    /// What a buffer holds. With `writable`, updates of the tensor may overwrite the buffer.
    op ToTensor = "bufferization.to_tensor" {
        reads: "buffer",
        syntax: "$buffer (`restrict` $restrict^)? (`writable` $writable^)? attr-dict \
                 `:` type($buffer) `to` type($result)",
        verify: |_, op| check_same_contents(op, ToTensor(op).result(), ToTensor(op).buffer()),
    }

    shape {
        operands { tensor: ANY_TENSOR }
        options { read_only: prop::Flag }
        results { buffer: ANY_MEMREF }
    }
    /// A buffer that holds a tensor.
    op ToBuffer = "bufferization.to_buffer" {
        traits: [Pure],
        syntax: "$tensor (`read_only` $read_only^)? attr-dict `:` type($tensor) `to` type($buffer)",
        verify: |_, op| check_same_contents(op, ToBuffer(op).tensor(), ToBuffer(op).buffer()),
    }

    shape {
        operands { source: ANY_TENSOR, dest: TENSOR_OR_MEMREF }
        options { restrict: prop::Flag, writable: prop::Flag }
        results { result: (ANY_TENSOR?) }
    }
    /// Puts a tensor into a buffer, or into the buffer of another tensor.
    op MaterializeInDestination = "bufferization.materialize_in_destination" {
        writes: "dest",
        updates: "dest",
        syntax: "$source `in` (`restrict` $restrict^)? (`writable` $writable^)? $dest attr-dict \
                 `:` functional-type(operands, results)",
        verify: verify_materialize,
    }
}

fn parse_alloc(p: &mut Parser, state: &mut OpState) -> Result {
    let sizes = parse_indices(p, "(", ")")?;
    let copy = p.eat("copy").then(|| p.between("(", ")", Parser::operand)).transpose()?;
    let mut size_hint = None;
    if p.eat("size_hint") {
        p.expect("=")?;
        size_hint = Some(parse_value(p, Type::INDEX)?);
    }
    p.attr_dict(state)?;
    let ty = p.colon_type()?;
    state.add_group(&sizes[..]);
    state.add_group(copy.map(|copy| p.resolve(copy, ty)).transpose()?);
    state.add_group(size_hint);
    state.results.push(ty);
    Ok(())
}

fn print_alloc(p: &mut Printer, op: OpRef) {
    let alloc = AllocTensor(op);
    p.text("(").values(alloc.dynamic_sizes()).text(")");
    if let Some(copy) = alloc.copy() {
        p.text(" copy(").value(copy).text(")");
    }
    if let Some(size_hint) = alloc.size_hint() {
        p.text(" size_hint=").value(size_hint);
    }
    p.attr_dict(op, &[]).text(" : ").ty(op.result_type());
}

fn verify_alloc(_: &Verifier, op: OpRef) -> Result {
    let alloc = AllocTensor(op);
    let sizes = alloc.dynamic_sizes().len();
    let Some(copy) = alloc.copy() else {
        return check_count(
            op,
            "dynamic sizes",
            sizes,
            count_dynamic(shape_of(op, alloc.result())),
        );
    };
    ensure!(sizes == 0, op, "takes its sizes from `copy`, and no others");
    check_type(op, "`copy`", op.ty(copy), op.result_type())
}

fn check_same_contents(op: OpRef, tensor: Value, buffer: Value) -> Result {
    check_same_element(op, tensor, buffer)?;
    check_compatible_shapes(op, tensor, buffer)
}

fn verify_materialize(v: &Verifier, op: OpRef) -> Result {
    let materialize = MaterializeInDestination(op);
    check_same_contents(op, materialize.source(), materialize.dest())?;
    check_updated_tensors(op)?;
    if op.ty(materialize.dest()).is_memref(v.cx) {
        ensure!(materialize.writable(), op, "must call a memref `writable` to write it");
    } else {
        let has_flag = materialize.restrict() || materialize.writable();
        ensure!(!has_flag, op, "takes `restrict` and `writable` only for a memref");
    }
    Ok(())
}
