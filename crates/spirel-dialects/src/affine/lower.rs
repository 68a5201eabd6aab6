//! The affine dialect in terms of `scf`, `arith`, `memref` and `vector`.

use crate::arith::{self, CmpIPredicate, Overflow};
use crate::{Mixed, ToValue, affine, memref, scf, vector};
use spirel_ir::affine::{AffineExpr, AffineMap, BinaryOp, ExprData};
use spirel_ir::pass::Pass;
use spirel_ir::{Body, Builder, Context, Op, OpDef, OpState, Result, Type, Value, ensure};

use crate::{Emit, Values};
use spirel_ir::rewrite::fold;

pub static LOWER_AFFINE: Pass = Pass::new(
    "lower-affine",
    "Rewrites affine ops as `scf`, `arith`, `memref` and `vector` ops.",
    |run| {
        run.body().for_each_body(&|cx, body| {
            let has_affine = body.may_have(|def| def.dialect() == "affine");
            if has_affine { lower_affine(cx, body, &body.all_ops()) } else { Ok(()) }
        })
    },
);

/// Lowers the affine ops among `ops`, which are in the order of a walk.
pub fn lower_affine(cx: &Context, body: &mut Body, ops: &[Op]) -> Result {
    for &op in ops {
        if body.op(op).def().name.starts_with("affine.") && body.op(op).is_attached() {
            let b = &mut Builder::before(cx, body, op);
            if fold(b, op).is_none() {
                lower(b, op)?;
            }
        }
    }
    Ok(())
}

fn lower(b: &mut Builder, op: Op) -> Result {
    let cx = b.cx;
    let kind = b.op(op).kind();
    let operands = Values::from_slice(b.op(op).operands());
    let types = b.types_of(&b.results_of(op));
    let map = b.op(op).attr("map").and_then(|map| map.as_map(cx));
    let results = match (kind, map) {
        (affine::Apply::KIND, Some(map)) => evaluate_map(b, map, &operands)?,
        (affine::Min::KIND | affine::Max::KIND, Some(map)) => {
            let def = if kind == affine::Min::KIND { arith::MinSI::DEF } else { arith::MaxSI::DEF };
            Values::from_slice(&[extreme(b, def, &map.results, map.dims, &operands)?])
        }
        (_, Some(map)) => access(b, op, map)?,
        (affine::For::KIND, _) => counted_loop(b, op)?,
        (affine::Parallel::KIND, _) => parallel_loop(b, op)?,
        (affine::If::KIND, _) => {
            let condition = condition(b, op)?;
            let branch = scf::If::build(b, &types, condition);
            take_regions(b, op, branch)
        }
        (affine::Yield::KIND, _) => {
            scf::Yield::build(b, &operands);
            Values::new()
        }
        (affine::DelinearizeIndex::KIND, _) => delinearize(b, op),
        _ => {
            let op = affine::LinearizeIndex(b.op(op));
            let indices = Values::from_slice(op.multi_index());
            let basis = op.inner_basis();
            let step = |sum, (&index, &size): (&Value, &Mixed)| {
                let scaled = b.mul(sum, size);
                b.add(scaled, Mixed::Dynamic(index))
            };
            let first = indices.first().map_or(Mixed::Static(0), |&index| Mixed::Dynamic(index));
            Values::from_slice(&[indices.iter().skip(1).zip(&basis).fold(first, step).to_value(b)])
        }
    };
    b.replace_op(op, &results);
    Ok(())
}

/// Builds the results of `map` on its operands.
pub fn evaluate_map(b: &mut Builder, map: &AffineMap, operands: &[Value]) -> Result<Values> {
    map.results.iter().map(|&expr| evaluate(b, expr, map.dims, operands)).collect()
}

fn evaluate(b: &mut Builder, expr: AffineExpr, dims: u32, operands: &[Value]) -> Result<Value> {
    Ok(match expr.data(b.cx) {
        ExprData::Constant(value) => b.index(value),
        ExprData::Dim(at) => operands[at as usize],
        ExprData::Symbol(at) => operands[(dims + at) as usize],
        ExprData::Binary(op, left, right) => {
            let divisor =
                right.as_constant(b.cx).filter(|_| !matches!(op, BinaryOp::Add | BinaryOp::Mul));
            ensure!(
                divisor.is_none_or(|by| by > 0),
                b.loc,
                "an affine expression divides by a number that is not positive"
            );
            let left = evaluate(b, left, dims, operands)?;
            let right = evaluate(b, right, dims, operands)?;
            apply(b, op, left, right)
        }
    })
}

/// The right side of a division is positive, which makes rounding a matter of the left's sign.
fn apply(b: &mut Builder, op: BinaryOp, left: Value, right: Value) -> Value {
    let compare = |b: &mut Builder, predicate, value| {
        let zero = b.index(0);
        arith::cmpi(b, predicate, value, zero)
    };
    let subtract_from = |b: &mut Builder, constant, value| {
        let constant = b.index(constant);
        b.binary(arith::SubI::DEF, constant, value)
    };
    match op {
        BinaryOp::Add => b.binary(arith::AddI::DEF, left, right),
        BinaryOp::Mul => {
            let product = b.binary(arith::MulI::DEF, left, right);
            b.set(product, arith::MulI::PROPS.overflow_flags, Overflow::NSW);
            product
        }
        BinaryOp::Mod => {
            let remainder = b.binary(arith::RemSI::DEF, left, right);
            let is_negative = compare(b, CmpIPredicate::Slt, remainder);
            let raised = b.binary(arith::AddI::DEF, remainder, right);
            arith::select(b, is_negative, raised, remainder)
        }
        BinaryOp::FloorDiv => {
            let is_negative = compare(b, CmpIPredicate::Slt, left);
            let mirrored = subtract_from(b, -1, left);
            let dividend = arith::select(b, is_negative, mirrored, left);
            let quotient = b.binary(arith::DivSI::DEF, dividend, right);
            let mirrored = subtract_from(b, -1, quotient);
            arith::select(b, is_negative, mirrored, quotient)
        }
        BinaryOp::CeilDiv => {
            let is_low = compare(b, CmpIPredicate::Sle, left);
            let negated = subtract_from(b, 0, left);
            let lowered = b.binary_with(arith::SubI::DEF, left, 1);
            let dividend = arith::select(b, is_low, negated, lowered);
            let quotient = b.binary(arith::DivSI::DEF, dividend, right);
            let negated = subtract_from(b, 0, quotient);
            let raised = b.binary_with(arith::AddI::DEF, quotient, 1);
            arith::select(b, is_low, negated, raised)
        }
    }
}

/// The least or the greatest of several expressions.
fn extreme(
    b: &mut Builder,
    def: &'static OpDef,
    exprs: &[AffineExpr],
    dims: u32,
    operands: &[Value],
) -> Result<Value> {
    let values: Values =
        exprs.iter().map(|&expr| evaluate(b, expr, dims, operands)).collect::<Result<_>>()?;
    let extreme = values.into_iter().reduce(|so_far, value| b.binary(def, so_far, value));
    extreme.ok_or_else(|| b.loc.error("this affine map has no result to choose"))
}

fn access(b: &mut Builder, op: Op, map: &AffineMap) -> Result<Values> {
    let source = b.op(op);
    let operands = Values::from_slice(b.op(op).operands());
    let def = match source.kind() {
        affine::Load::KIND => memref::Load::DEF,
        affine::Store::KIND => memref::Store::DEF,
        affine::VectorLoad::KIND => vector::Load::DEF,
        affine::VectorStore::KIND => vector::Store::DEF,
        _ => memref::Prefetch::DEF,
    };
    let mut state =
        OpState { results: source.result_types().collect(), ..OpState::new(def, b.loc) };
    for prop in source.def().props.iter().filter(|prop| prop.name != "map") {
        source
            .attr(prop.name)
            .into_iter()
            .for_each(|value| state.set_named(b.cx, prop.name, value));
    }
    let (leading, inputs) = operands.split_at(operands.len() - map.inputs());
    state.operands = leading.iter().copied().chain(evaluate_map(b, map, inputs)?).collect();
    let new = b.insert(&mut state);
    Ok(b.results_of(new))
}

/// Moves the blocks of one op to another, and returns that one's results.
fn take_regions(b: &mut Builder, from: Op, to: Op) -> Values {
    for at in 0..b.op(from).region_count() {
        let from = b.op(from).region(at).id;
        let to = b.op(to).region(at).id;
        b.move_blocks(from, to, None);
    }
    b.results_of(to)
}

fn counted_loop(b: &mut Builder, op: Op) -> Result<Values> {
    let source = affine::For(b.op(op));
    let inits = Values::from_slice(source.inits());
    let step = source.step();
    let lower =
        (source.lower_bound_map().clone(), Values::from_slice(source.lower_bound_operands()));
    let upper =
        (source.upper_bound_map().clone(), Values::from_slice(source.upper_bound_operands()));
    let lower = extreme(b, arith::MaxSI::DEF, &lower.0.results, lower.0.dims, &lower.1)?;
    let upper = extreme(b, arith::MinSI::DEF, &upper.0.results, upper.0.dims, &upper.1)?;
    let step = b.index(step);
    let types = b.types_of(&inits);
    let new = scf::For::build(b, &types, lower, upper, step, &inits);
    Ok(take_regions(b, op, new))
}

fn condition(b: &mut Builder, op: Op) -> Result<Value> {
    let set = affine::If(b.op(op)).condition().clone();
    let operands = Values::from_slice(b.op(op).operands());
    let zero = b.index(0);
    let mut all = None;
    for constraint in &set.constraints {
        let value = evaluate(b, constraint.expr, set.dims, &operands)?;
        let holds = arith::cmpi(
            b,
            if constraint.is_equality { CmpIPredicate::Eq } else { CmpIPredicate::Sge },
            value,
            zero,
        );
        all = Some(all.map_or(holds, |earlier| b.binary(arith::AndI::DEF, earlier, holds)));
    }
    Ok(all.unwrap_or_else(|| arith::int_constant(b, Type::I1, 1)))
}

fn parallel_loop(b: &mut Builder, op: Op) -> Result<Values> {
    let source = affine::Parallel(b.op(op));
    let bounds = source.bounds().map(|side| {
        (
            side.groups().map(<[_]>::to_vec).collect::<Vec<_>>(),
            side.map.dims,
            Values::from_slice(side.inputs),
        )
    });
    let steps = source.steps();
    let kinds = source.reductions();
    let types = b.types_of(&b.results_of(op));
    let end = source.contents().block().last().expect("a block has a terminator").id;

    let mut limits = [Values::new(), Values::new()];
    for ((limits, (groups, dims, operands)), def) in
        limits.iter_mut().zip(bounds).zip([arith::MaxSI::DEF, arith::MinSI::DEF])
    {
        *limits = groups
            .iter()
            .map(|group| extreme(b, def, group, dims, &operands))
            .collect::<Result<_>>()?;
    }
    let steps: Values = steps.iter().map(|&step| b.index(step)).collect();
    let inits: Values = kinds.iter().zip(&types).map(|(&kind, &ty)| kind.identity(b, ty)).collect();
    let new = scf::Parallel::build(b, &types, &limits[0], &limits[1], &steps, &inits);

    b.go_before(end);
    let yielded = Values::from_slice(b.op(end).operands());
    let reduce = scf::Reduce::build(b, &yielded);
    for (at, (kind, &ty)) in kinds.iter().zip(&types).enumerate() {
        b.add_region(reduce);
        b.fill_region(reduce, at, &[ty, ty], |b, pair| {
            let combined = kind.combiner().map_or(pair[1], |def| b.binary(def, pair[0], pair[1]));
            scf::ReduceReturn::build(b, combined);
        });
    }
    b.erase(end);
    Ok(take_regions(b, op, new))
}

fn delinearize(b: &mut Builder, op: Op) -> Values {
    let source = affine::DelinearizeIndex(b.op(op));
    let mut rest = source.linear_index();
    let mut indices = Values::new();
    for size in source.inner_basis().into_iter().rev() {
        let size = size.to_value(b);
        indices.push(apply(b, BinaryOp::Mod, rest, size));
        rest = apply(b, BinaryOp::FloorDiv, rest, size);
    }
    indices.into_iter().chain([rest]).rev().collect()
}
