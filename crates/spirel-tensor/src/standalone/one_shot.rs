//! The bufferization of `compile`, cut down to what MLIR's pass of that name does.

use rustc_hash::FxHashMap;
use spirel_dialects::{Values, bufferization, func, gpu, tensor};
use spirel_ir::builtin::ModuleOp;
use spirel_ir::pass::{OptionKind, Pass, PassOption};
use spirel_ir::types::FunctionType;
use spirel_ir::{Attr, Body, Builder, Context, Op, OpRef, Position, Result, Type};

use crate::bufferize::{Extent, buffer_type, bufferize};
use crate::buffers::{buffer_of, tensor_of};
use crate::decompose::decompose;

const LAYOUTS: OptionKind =
    OptionKind::Choice(&["infer-layout-map", "identity-layout-map", "fully-dynamic-layout-map"]);
const NO_LAYOUT: &str = "Has no effect: such a memref always has the identity layout.";

const fn ignored(name: &'static str, kind: OptionKind, default: &'static str) -> PassOption {
    PassOption::new(name, kind, default, "Has no effect.")
}

pub static EMPTY_TO_ALLOC_TENSOR: Pass = Pass::new(
    "empty-tensor-to-alloc-tensor",
    "Makes each `tensor.empty` a `bufferization.alloc_tensor`.",
    |run| {
        run.rewrite_each(
            |op| op.kind() == tensor::Empty::KIND,
            |b, op| {
                let ty = b.op(op).result_type();
                let sizes = Values::from_slice(b.op(op).operands());
                let allocation = bufferization::AllocTensor::build(b, ty, &sizes, None, None);
                b.replace_op(op, &[allocation]);
                Ok(())
            },
        )
    },
);

pub static ONE_SHOT_BUFFERIZE: Pass = Pass {
    anchor: Some("builtin.module"),
    options: &[
        PassOption::new(
            "bufferize-function-boundaries",
            OptionKind::Flag,
            "false",
            "Functions take and give memrefs too.",
        ),
        PassOption::new(
            "allow-unknown-ops",
            OptionKind::Flag,
            "false",
            "An op that has no form on memrefs and no region keeps its tensors.",
        ),
        PassOption::new(
            "function-boundary-type-conversion",
            LAYOUTS,
            "infer-layout-map",
            NO_LAYOUT,
        ),
        PassOption::new("unknown-type-conversion", LAYOUTS, "fully-dynamic-layout-map", NO_LAYOUT),
        PassOption::new(
            "allow-return-allocs-from-loops",
            OptionKind::Flag,
            "false",
            "Has no effect: a loop may always yield a new buffer.",
        ),
        ignored("analysis-heuristic", OptionKind::Text, "bottom-up"),
        ignored("buffer-alignment", OptionKind::Number, "64"),
        ignored("check-parallel-regions", OptionKind::Flag, "true"),
        ignored("copy-before-write", OptionKind::Flag, "false"),
        ignored("must-infer-memory-space", OptionKind::Flag, "false"),
        ignored("no-analysis-func-filter", OptionKind::List, ""),
    ],
    ..Pass::new(
        "one-shot-bufferize",
        "Turns tensors into buffers, in place where that is safe. Structured ops stay, and nothing is freed.",
        |run| {
            let keeps_signatures = !run.options.flag("bufferize-function-boundaries");
            let allows_unknown_ops = run.options.flag("allow-unknown-ops");
            run.body().for_each_body(&decompose)?;
            let extent = Extent::TensorsOnly { allows_unknown_ops };
            bufferize_module(run.cx, run.body(), false, extent, keeps_signatures)
        },
    )
};

fn bufferize_module(
    cx: &Context,
    module: &mut Body,
    is_on_device: bool,
    extent: Extent,
    keeps_signatures: bool,
) -> Result {
    let members: Vec<Op> =
        module.entry().into_iter().flat_map(|it| it.ops()).map(|op| op.id).collect();
    let mut functions = Vec::new();
    for member in members {
        match module.op(member).kind() {
            func::Func::KIND | gpu::Func::KIND => functions.push(member),
            kind @ (ModuleOp::KIND | gpu::Module::KIND) => {
                let inner = module.nested_mut(member);
                bufferize_module(cx, inner, kind == gpu::Module::KIND, extent, keeps_signatures)?;
            }
            _ => {}
        }
    }
    let signature =
        |function: OpRef| Some((function.symbol_name()?, function.attr("function_type")?));
    let signatures: Signatures =
        functions.iter().filter_map(|&op| signature(module.op(op))).collect();
    bufferize(cx, module, &functions, is_on_device, extent)?;
    for function in functions.into_iter().filter(|_| keeps_signatures) {
        restore_signature(cx, module, function, &signatures);
    }
    Ok(())
}

/// The `function_type` that each function had, by its name.
type Signatures = FxHashMap<Attr, Attr>;

fn function_type(cx: &Context, signature: Attr) -> &FunctionType {
    signature.as_type(cx).and_then(|ty| ty.as_function(cx)).expect("it is that of a function")
}

/// Has a function that is bufferized take and give tensors again, and pass them in its calls.
fn restore_signature(cx: &Context, module: &mut Body, function: Op, signatures: &Signatures) {
    let signature = signatures[&module.op(function).symbol_name().expect("a function has a name")];
    module.set_attr(function, "function_type", Some(signature));
    let own = function_type(cx, signature);
    let body = module.nested_mut(function);
    let Some(entry) = body.entry().map(|entry| entry.id) else { return };
    let ops = body.all_ops();
    let b = &mut Builder::at_end(cx, body, entry);

    for &op in &ops {
        b.go_before(op);
        if b.op(op).is_return() {
            pass_tensors(b, op, &own.results);
        } else if let Some(&callee) =
            b.op(op).called_symbol().and_then(|name| signatures.get(&name))
        {
            let callee = function_type(cx, callee);
            pass_tensors(b, op, &callee.inputs);
            b.position = Position::after(b.op(op));
            let results: Values = b.op(op).results().collect();
            receive_tensors(b, &results, &callee.results, false);
        }
    }
    b.go_before(ops[0]);
    b.position = Position::start(b, entry);
    receive_tensors(b, &Values::from_slice(b.block(entry).arguments()), &own.inputs, true);
}

/// Gives `op` a tensor for each operand that has one in `types`.
fn pass_tensors(b: &mut Builder, op: Op, types: &[Type]) {
    for (position, &ty) in types.iter().enumerate().filter(|(_, ty)| ty.is_tensor(b.cx)) {
        let tensor = tensor_of(b, ty, b.op(op).operand(position));
        b.set_operand(op, position, tensor);
    }
}

/// Makes each of `values` a tensor if it has one in `types`. Its users keep a buffer.
fn receive_tensors(b: &mut Builder, values: &Values, types: &[Type], are_borrowed: bool) {
    for (&value, &ty) in values.iter().zip(types).filter(|(_, ty)| ty.is_tensor(b.cx)) {
        let stand_in = b.body.placeholder(buffer_type(b.cx, ty));
        b.replace_uses(value, stand_in);
        b.set_type(value, ty);
        let buffer = buffer_of(b, value, are_borrowed);
        b.replace_uses(stand_in, buffer);
    }
}
