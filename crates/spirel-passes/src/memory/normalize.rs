//! Memrefs with a layout as plain ones, whose accesses apply that layout.
//!
//! A type changes everywhere in the module or nowhere, so calls and control flow need no care.

use rustc_hash::{FxHashMap, FxHashSet};
use spirel_dialects::affine::evaluate_map;
use spirel_dialects::{Values, arith, func, memref};
use spirel_ir::affine::{AffineExpr, AffineMap, BinaryOp, ExprData};
use spirel_ir::interfaces::Footprint;
use spirel_ir::pass::Pass;
use spirel_ir::types::{MemRefType, Shape, TypeList};
use spirel_ir::{Body, Builder, Context, DYNAMIC, OpRef, Result, Type};

pub static NORMALIZE: Pass = Pass {
    anchor: Some("builtin.module"),
    ..Pass::new(
        "normalize-memrefs",
        "Gives memrefs of static shape and layout the identity layout, and applies their own in each access. A type stays if any op needs more of it than its elements.",
        |run| {
            let changes = plan(run.op());
            run.body().for_each_body(&|cx, body| apply(cx, body, &changes))
        },
    )
};

/// What a type becomes.
struct Normal {
    ty: Type,
    /// From the old indices to the new ones.
    layout: AffineMap,
}

type Changes = FxHashMap<Type, Normal>;

fn plan(module: OpRef) -> Changes {
    let cx = module.cx();
    let mut found = FxHashSet::default();
    let mut needed_as_they_are = FxHashSet::default();
    module.walk_deep(&mut |op| {
        let signature =
            op.signature().into_iter().flat_map(|it| it.inputs.iter().chain(&it.results));
        let blocks = op.regions().flat_map(|region| region.blocks());
        let types = (op.operand_types().chain(op.result_types()).chain(signature.copied()))
            .chain(blocks.flat_map(|block| block.argument_types()));
        let set = if takes_any_layout(op) { &mut found } else { &mut needed_as_they_are };
        for ty in types {
            set.insert(ty);
            // A type inside another, as in that of a function, is not followed.
            if ty.as_function(cx).is_some() || ty.element(cx).is_some_and(|it| it.is_memref(cx)) {
                ty.data(cx).for_each_part(|part| _ = set.insert(part), |_| ());
            }
        }
    });
    let normal = |&ty: &Type| Some((ty, normalized(cx, ty.as_memref(cx)?)?));
    found.difference(&needed_as_they_are).filter_map(normal).collect()
}

/// Whether `op` only makes, hands on or frees its memrefs, or touches single elements.
fn takes_any_layout(op: OpRef) -> bool {
    match op.kind() {
        memref::Alloc::KIND | memref::Alloca::KIND | memref::Dealloc::KIND => true,
        arith::Select::KIND | func::Call::KIND | func::Return::KIND => true,
        func::Func::KIND => op.callable_region().is_some(),
        _ if op.branches_between_regions() || op.def().successor_operands.is_some() => true,
        _ => op.as_access().is_some_and(|it| matches!(it.def.footprint, Footprint::Element)),
    }
}

fn normalized(cx: &Context, memref: &MemRefType) -> Option<Normal> {
    let layout =
        layout_map(cx, memref).filter(|map| map.symbols == 0 && memref.has_static_shape())?;
    let size = |&index: &AffineExpr| match span(cx, index, &memref.shape)? {
        (0.., greatest) => greatest.checked_add(1),
        _ => None,
    };
    let shape: Shape = layout.results.iter().map(size).collect::<Option<_>>()?;
    Some(Normal { ty: cx.memref_type(&shape, memref.element, None, memref.space), layout })
}

fn layout_map(cx: &Context, memref: &MemRefType) -> Option<AffineMap> {
    if let Some(map) = memref.layout?.as_map(cx) {
        return Some(map.clone());
    }
    let layout =
        memref.strides(cx).filter(|it| it.offset != DYNAMIC && !it.strides.contains(&DYNAMIC))?;
    let terms = (0..).zip(&layout.strides);
    let terms =
        terms.map(|(dim, &stride)| cx.affine_with(BinaryOp::Mul, cx.affine_dim(dim), stride));
    let position =
        terms.fold(cx.affine_constant(layout.offset), |sum, term| cx.affine_add(sum, term));
    Some(AffineMap {
        dims: memref.rank() as u32,
        symbols: 0,
        results: [position].into_iter().collect(),
    })
}

/// The least and the greatest value that `index` can have within `shape`.
fn span(cx: &Context, index: AffineExpr, shape: &[i64]) -> Option<(i64, i64)> {
    let (op, left, right) = match index.data(cx) {
        ExprData::Constant(number) => return Some((number, number)),
        ExprData::Dim(dim) => {
            return Some((0, shape[dim as usize] - 1)).filter(|&(_, last)| last >= 0);
        }
        ExprData::Symbol(_) => return None,
        ExprData::Binary(op, left, right) => (op, span(cx, left, shape)?, span(cx, right, shape)?),
    };
    let divisor = Some(right.0).filter(|&divisor| divisor == right.1 && divisor > 0);
    let ends = match op {
        BinaryOp::Add => [left.0.checked_add(right.0)?, left.1.checked_add(right.1)?],
        BinaryOp::Mul if right.0 == right.1 => {
            [left.0.checked_mul(right.0)?, left.1.checked_mul(right.0)?]
        }
        BinaryOp::Mul => return None,
        BinaryOp::Mod => [0, divisor? - 1],
        BinaryOp::FloorDiv | BinaryOp::CeilDiv => {
            [op.apply(left.0, divisor?)?, op.apply(left.1, divisor?)?]
        }
    };
    Some((ends[0].min(ends[1]), ends[0].max(ends[1])))
}

fn apply(cx: &Context, body: &mut Body, changes: &Changes) -> Result {
    let changed = |&ty: &Type| changes.get(&ty).map_or(ty, |normal| normal.ty);
    for id in body.all_ops() {
        let op = body.op(id);
        if let Some(signature) = op.signature().filter(|_| op.kind() == func::Func::KIND) {
            let inputs: TypeList = signature.inputs.iter().map(changed).collect();
            let results: TypeList = signature.results.iter().map(changed).collect();
            body.set_prop(id, func::Func::PROPS.function_type, cx.function_type(&inputs, &results));
            continue;
        }
        let Some(access) = op.as_access() else { continue };
        let Some(Normal { layout, .. }) = changes.get(&op.ty(access.memref())) else { continue };
        if let Some(own) = access.access_map() {
            let mut index =
                |leaf: AffineExpr| leaf.as_dim(cx).map_or(leaf, |dim| own.results[dim as usize]);
            let results = layout.results.iter().map(|result| result.substitute(cx, &mut index));
            let map = cx.map_attr(AffineMap { results: results.collect(), ..*own });
            body.set_attr(id, "map", Some(map));
        } else {
            let group = access.def.indices_group();
            let indices = Values::from_slice(access.indices());
            let indices = evaluate_map(&mut Builder::before(cx, body, id), layout, &indices)?;
            body.set_operand_group(id, group, &indices);
        }
    }
    for value in body.values() {
        body.set_type(value, changed(&body.ty(value)));
    }
    Ok(())
}
