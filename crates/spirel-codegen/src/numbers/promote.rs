//! MLIR's passes that move arithmetic to a wider float, between `arith.extf` and `arith.truncf`.

use spirel_dialects::{Values, arith, math, vector};
use spirel_ir::pass::{OptionKind, Pass, PassOption, PassRun};
use spirel_ir::{Builder, FloatKind, Op, OpRef, OpState, Result, Type, TypeData, ensure};

const TARGET_TYPE: PassOption =
    PassOption::new("target-type", OptionKind::Text, "f32", "The float to compute in.");

pub(crate) static EMULATE_UNSUPPORTED_FLOATS: Pass = Pass {
    options: &[
        PassOption::new(
            "source-types",
            OptionKind::List,
            "",
            "The floats that have no arithmetic.",
        ),
        TARGET_TYPE,
    ],
    ..Pass::new(
        "arith-emulate-unsupported-floats",
        "Computes the `arith` ops, and the sums and products of `vector`, on some floats in a wider one.",
        |run| {
            let sources = floats_named(run, "source-types")?;
            promote(run, &is_arithmetic, &|scalar| sources.contains(&scalar))
        },
    )
};

pub(crate) static EXTEND_MATH: Pass = Pass {
    options: &[
        PassOption::new(
            "extra-types",
            OptionKind::List,
            "",
            "The floats that have math functions, besides `f32` and `f64`.",
        ),
        TARGET_TYPE,
    ],
    ..Pass::new(
        "math-extend-to-supported-types",
        "Computes the `math` ops but `fma` on other floats in a wider one.",
        |run| {
            let mut supported = floats_named(run, "extra-types")?;
            supported.extend([Type::F32, Type::F64]);
            supported.extend(floats_named(run, TARGET_TYPE.name)?);
            let is_function =
                |op: OpRef| op.def().dialect() == "math" && op.kind() != math::Fma::KIND;
            promote(run, &is_function, &|scalar| !supported.contains(&scalar))
        },
    )
};

fn is_arithmetic(op: OpRef) -> bool {
    match op.kind() {
        arith::Constant::KIND
        | arith::Select::KIND
        | arith::Bitcast::KIND
        | arith::ExtF::KIND
        | arith::TruncF::KIND
        | arith::ScalingExtF::KIND
        | arith::ScalingTruncF::KIND => false,
        vector::FMA::KIND
        | vector::Reduction::KIND
        | vector::MultiDimReduction::KIND
        | vector::Scan::KIND
        | vector::Contraction::KIND
        | vector::OuterProduct::KIND => {
            // A mask holds exactly one op.
            op.parent().is_none_or(|parent| parent.kind() != vector::Mask::KIND)
        }
        _ => op.def().dialect() == "arith",
    }
}

fn floats_named(run: &PassRun, option: &str) -> Result<Vec<Type>> {
    let float = |name| match FloatKind::from_name(name) {
        Some(kind) => Ok(run.cx.intern_type(TypeData::Float(kind))),
        None => Err(run.op().error(format!("cannot take `{name}` in `{option}`: it is no float"))),
    };
    run.options.list(option).map(float).collect()
}

/// Rebuilds each op that `applies` with the target type in place of the floats that `is_source`.
fn promote(
    run: &mut PassRun,
    applies: &(impl Fn(OpRef) -> bool + Sync),
    is_source: &(impl Fn(Type) -> bool + Sync),
) -> Result {
    let [target] = floats_named(run, TARGET_TYPE.name)?[..] else {
        return Err(run.op().error("needs one float as its `target-type`"));
    };
    ensure!(!is_source(target), run.op(), "cannot compute in a type that has no arithmetic");
    run.body().for_each_body(&|cx, body| {
        let is_promoted = |ty: Type| ty.scalar(cx).is_float(cx) && is_source(ty.scalar(cx));
        for id in body.all_ops() {
            let op = body.op(id);
            let mut promoted =
                op.operand_types().chain(op.result_types()).filter(|&ty| is_promoted(ty));
            let Some(first) = promoted.next().filter(|_| applies(op)) else { continue };
            ensure!(
                promoted
                    .chain([first])
                    .all(|ty| ty.scalar(cx).bit_width(cx) < target.bit_width(cx)),
                op,
                "cannot be computed in {}, which is no wider than its own floats",
                cx.show(target)
            );
            rebuild(&mut Builder::before(cx, body, id), id, target, is_promoted);
        }
        Ok(())
    })
}

fn rebuild(b: &mut Builder, op: Op, target: Type, is_promoted: impl Fn(Type) -> bool) {
    let cx = b.cx;
    // As in MLIR, a later pass may drop a narrowing that is widened again.
    let flags = Some(arith::FastMath::CONTRACT);
    let mut state = OpState::of(b.op(op));
    let old_types = state.results.clone();
    for operand in &mut state.operands {
        if is_promoted(b.ty(*operand)) {
            *operand = arith::ExtF::build(b, b.ty(*operand).with_element(cx, target), *operand);
            b.set(*operand, arith::ExtF::PROPS.fastmath, flags);
        }
    }
    for ty in state.results.iter_mut().filter(|ty| is_promoted(**ty)) {
        *ty = ty.with_element(cx, target);
    }
    let new = b.insert(&mut state);
    let mut results: Values = b.op(new).results().collect();
    for (result, ty) in results.iter_mut().zip(old_types).filter(|(_, ty)| is_promoted(*ty)) {
        *result = arith::TruncF::build(b, ty, *result);
        b.set(*result, arith::TruncF::PROPS.fastmath, flags);
    }
    b.replace_op(op, &results);
}
