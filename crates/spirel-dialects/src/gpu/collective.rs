//! What the threads of a block or of a subgroup do together.

use std::iter::repeat_n;

use spirel_ir::prelude::*;
use spirel_ir::text::{Arg, Directive};
use spirel_ir::types::TypeList;

use super::{AllReduceOperation, BroadcastType, ShuffleMode};
use crate::rules::{INT_OR_FLOAT, check_count, check_types, check_yields, is_power_of_two};
use crate::syntax::{name_as_declared, parse_value, print_results_in_parentheses};

const EXCHANGEABLE: Constraint =
    Constraint::new("an integer or a float, or a fixed vector of rank 1 of those", |cx, ty| {
        let is_row = ty.is_vector(cx) && ty.rank(cx) == Some(1) && !ty.is_scalable(cx);
        (INT_OR_FLOAT.accepts)(cx, if is_row { ty.scalar(cx) } else { ty })
    });

ops! {
    family COLLECTIVE;

    shape {}
    /// Waits for all threads of the block, and lets each see what the others wrote.
    op Barrier = "gpu.barrier" {
        syntax: "attr-dict",
        traits: [SideEffects, Convergent],
    }

    shape {
        operands { value: INT_OR_FLOAT }
        options { op: Option<AllReduceOperation>, uniform: prop::Flag }
        results { result: INT_OR_FLOAT }
        regions { contents: ANY_BLOCKS }
    }
    /// Combines the values of all threads of the block, by `op` or else by its region.
    op AllReduce = "gpu.all_reduce" {
        traits: [Isolated, Convergent],
        types: &[Same("value result")],
        syntax: "custom<Operation>($op) $value (`uniform` $uniform^)? $contents attr-dict \
                 `:` functional-type(operands, results)",
        directives: &[
            Directive { name: "Operation", parse: parse_operation, print: print_operation },
        ],
        verify_regions: verify_all_reduce,
    }

    shape {
        operands { value: EXCHANGEABLE }
        props { op: AllReduceOperation }
        options {
            uniform: prop::Flag,
            cluster_size: Option<prop::I32>,
            cluster_stride: Defaulted<prop::I32, 1>,
        }
        results { result: EXCHANGEABLE }
    }
    /// Combines the values of all lanes of the subgroup, or of each cluster of them.
    op SubgroupReduce = "gpu.subgroup_reduce" {
        traits: [Convergent],
        types: &[Same("value result")],
        syntax: "$op $value (`uniform` $uniform^)? \
                 (`cluster` `(` `size` `=` $cluster_size^ (`,` `stride` `=` $cluster_stride^)? \
                 `)`)? \
                 attr-dict `:` functional-type(operands, results)",
        verify: verify_subgroup_reduce,
    }

    shape {
        operands { value: EXCHANGEABLE, offset: I32, width: I32 }
        props { mode: ShuffleMode }
        results { shuffle_result: EXCHANGEABLE, valid: BOOL }
    }
    /// The value of another lane, and whether that lane is below `width`.
    op Shuffle = "gpu.shuffle" {
        traits: [NoEffect, Convergent],
        types: &[Same("value shuffle_result")],
        syntax: "$mode $value `,` $offset `,` $width attr-dict `:` type($value)",
        names: name_as_declared,
    }

    shape {
        operands { value: EXCHANGEABLE }
        props { offset: prop::I32, width: prop::I32 }
        results { rotate_result: EXCHANGEABLE, valid: BOOL }
    }
    /// The value of the lane that is `offset` further on, in a ring of `width` lanes.
    op Rotate = "gpu.rotate" {
        traits: [NoEffect, Convergent],
        types: &[Same("value rotate_result")],
        syntax: "$value `,` $offset `,` $width attr-dict `:` type($value)",
        names: name_as_declared,
        verify: verify_rotate,
    }

    shape {
        operands { src: ANY, lane: (I32?) }
        props { broadcast_type: BroadcastType }
        results { result: ANY }
    }
    /// The value of one lane, in all lanes. It reads which of them are active.
    op SubgroupBroadcast = "gpu.subgroup_broadcast" {
        traits: [NoEffect, Elementwise, Convergent],
        types: &[Same("result src")],
        syntax: "$src `,` $broadcast_type ($lane^)? attr-dict `:` type($result)",
        verify: verify_broadcast,
    }

    shape {
        operands { laneid: INDEX, args: [ANY] }
        props { warp_size: prop::I64 }
        results { outputs: [ANY] }
        regions { warp_region: ONE_BLOCK }
    }
    /// Runs its region in lane 0 alone, on vectors that are otherwise spread over the lanes.
    op WarpExecuteOnLane0 = "gpu.warp_execute_on_lane_0" {
        traits: [RecursiveEffects, Convergent],
        implicit_terminator: "gpu.yield",
        parse: parse_warp,
        print: print_warp,
        verify: verify_warp,
    }

    shape { operands { values: [ANY] } }
    /// Ends a region, and hands values to the op around it.
    op Yield = "gpu.yield" {
        traits: [Pure, Terminator, ReturnLike],
        syntax: "attr-dict ($values^ `:` type($values))?",
    }
}

fn parse_operation(p: &mut Parser, draft: &mut Draft, _: &[Arg]) -> Result {
    if p.at_operand() { Ok(()) } else { p.prop(draft.state, AllReduce::PROPS.op) }
}

fn print_operation(p: &mut Printer, op: OpRef, _: &[Arg]) {
    if let Some(operation) = AllReduce(op).op() {
        p.text(" ").enumerant(operation);
    }
}

fn verify_all_reduce(v: &Verifier, op: OpRef) -> Result {
    let ty = op.result_type();
    let region = op.region(0);
    match (AllReduce(op).op(), region.entry()) {
        (Some(operation), None) => operation.combining_kind().check(op, ty),
        (None, Some(entry)) => {
            check_types(
                op,
                "the arguments of its region",
                entry.argument_types(),
                repeat_n(ty, 2),
            )?;
            let yields = region
                .blocks()
                .filter_map(|block| block.last())
                .any(|end| end.kind() == Yield::KIND);
            ensure!(yields, op, "needs a `gpu.yield` in its region");
            check_yields(v, op)
        }
        _ => Err(op.error("needs either an operation such as `add`, or a region")),
    }
}

fn verify_subgroup_reduce(v: &Verifier, op: OpRef) -> Result {
    let size = SubgroupReduce(op).cluster_size();
    let stride = SubgroupReduce(op).cluster_stride();
    ensure!(size.is_some() || stride == 1, op, "has a cluster stride, so it needs a cluster size");
    let fits = size.is_none_or(is_power_of_two) && is_power_of_two(stride);
    ensure!(fits, op, "needs powers of two as the size and the stride of a cluster");
    SubgroupReduce(op).op().combining_kind().check(op, op.result_type().scalar(v.cx))
}

fn verify_rotate(_: &Verifier, op: OpRef) -> Result {
    let offset = Rotate(op).offset();
    let width = Rotate(op).width();
    ensure!(is_power_of_two(width), op, "needs a power of two as its width, not {width}");
    ensure!(
        (0..width).contains(&offset),
        op,
        "needs an offset from 0 to {}, not {offset}",
        width - 1
    );
    Ok(())
}

fn verify_broadcast(_: &Verifier, op: OpRef) -> Result {
    let this = SubgroupBroadcast(op);
    let fits = this.lane().is_some() == (this.broadcast_type() == BroadcastType::SpecificLane);
    ensure!(fits, op, "takes a lane with `specific_lane`, and only then");
    Ok(())
}

fn parse_warp(p: &mut Parser, state: &mut OpState) -> Result {
    state.add_group(p.between("(", ")", |p| parse_value(p, Type::INDEX))?);
    p.between("[", "]", |p| p.prop(state, WarpExecuteOnLane0::PROPS.warp_size))?;
    if p.eat("args") {
        let args = p.between("(", ")", |p| {
            let loc = p.loc();
            let names = p.operands()?;
            let types = if p.eat(":") { p.types()? } else { TypeList::new() };
            p.resolve_all(&names, &types, loc)
        })?;
        state.add_group(&args[..]);
    }
    state.results = p.optional_arrow_types()?;
    p.region(state, &[])?;
    p.attr_dict(state)
}

fn print_warp(p: &mut Printer, op: OpRef) {
    let this = WarpExecuteOnLane0(op);
    p.text("(").value(this.laneid()).text(")[").number(this.warp_size()).text("]");
    if let args @ [_, ..] = this.args() {
        p.text(" args(").values(args).text(" : ").types(op.types_of(args)).text(")");
    }
    print_results_in_parentheses(p, op);
    p.text(" ").region(op, this.warp_region(), RegionStyle::LABELLED).attr_dict(op, &["warp_size"]);
}

/// Whether `part` is what each of `lanes` lanes holds of a `whole`.
fn is_distributed(cx: &Context, whole: Type, part: Type, lanes: i64) -> bool {
    let (Some(whole_shape), Some(part_shape)) = (whole.shape(cx), part.shape(cx)) else {
        return false;
    };
    let divides = |(whole, part): (&i64, &i64)| whole.checked_rem(*part) == Some(0);
    whole.is_vector(cx)
        && part.is_vector(cx)
        && (whole.scalar(cx), whole_shape.len()) == (part.scalar(cx), part_shape.len())
        && whole_shape.iter().zip(part_shape).all(divides)
        && whole.element_count(cx)
            == part.element_count(cx).and_then(|count| count.checked_mul(lanes))
}

fn verify_warp(v: &Verifier, op: OpRef) -> Result {
    let cx = v.cx;
    let this = WarpExecuteOnLane0(op);
    let body = op.region(0).block();
    let end = crate::rules::terminator(body);
    let lanes = this.warp_size();
    check_count(op, "arguments in its region", body.arguments().len(), this.args().len())?;
    check_count(op, "values that it yields", end.operands().len(), op.results().len())?;
    let mut pairs = body
        .argument_types()
        .zip(op.types_of(this.args()))
        .chain(end.operand_types().zip(op.result_types()));
    match pairs.find(|&(whole, part)| whole != part && !is_distributed(cx, whole, part, lanes)) {
        Some((whole, part)) => Err(op.error(format!(
            "cannot spread {} over {lanes} lanes as {}",
            cx.show(whole),
            cx.show(part)
        ))),
        None => Ok(()),
    }
}
