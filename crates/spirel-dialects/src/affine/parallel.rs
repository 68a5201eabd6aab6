//! Loop nests whose iterations may run in any order.

use std::iter::repeat_n;

use smallvec::SmallVec;
use spirel_ir::Mixed;
use spirel_ir::affine::{AffineExpr, AffineMap, ExprData, ExprList};
use spirel_ir::interfaces::{LoopLike, LoopRange, LoopRanges};
use spirel_ir::prelude::*;
use spirel_ir::prop_types;
use spirel_ir::types::Shape;

use super::control::plain_bound;
use super::scope::check_inputs;
use crate::arith::{AtomicRMWKind, combines};
use crate::rules::{IntArray, check_count, check_types, typed_int};
use crate::syntax::{Values, parse_induction_vars, print_results_in_parentheses};

pub type ReductionList = SmallVec<[AtomicRMWKind; 4]>;

prop_types! {
    /// How each result is combined from the values of all iterations.
    Reductions<'a>: ReductionList = "an array of kinds of reduction", Full,
        |cx, attr| attr.as_array(cx)?.iter().map(|&kind| reduction_kind(cx, kind)).collect(),
        |cx, kinds| cx.array(kinds.into_iter().map(|kind| cx.int(Type::I64, kind.bits().into())));
    /// For each dimension, how many results of a map are its bounds.
    BoundGroups<'a>: Shape = "dense i32 elements", Full, decode_groups, |cx, lengths| {
        let ty = cx.tensor_type(&[lengths.len() as i64], Type::I32);
        cx.dense(ty, lengths.into_iter().map(|length| cx.int(Type::I32, length)))
    };
}

ops! {
    family PARALLEL;

    shape {
        operands { map_operands: [INDEX] }
        props {
            reductions: Reductions,
            lower_bounds_map = "lowerBoundsMap": prop::Map,
            lower_bounds_groups = "lowerBoundsGroups": BoundGroups,
            upper_bounds_map = "upperBoundsMap": prop::Map,
            upper_bounds_groups = "upperBoundsGroups": BoundGroups,
            steps: IntArray,
        }
        results { outputs: [ANY] }
        regions { contents: ONE_BLOCK }
    }
    /// Runs its body at each point of a grid, and reduces the values that it yields.
    op Parallel = "affine.parallel" {
        traits: [RecursiveEffects, AllocationScope],
        loop_like: &LoopLike {
            induction_vars: |op| Parallel(op).contents().arguments(),
            ranges: |op| Parallel(op).ranges(),
            is_parallel: true,
        },
        implicit_terminator: "affine.yield",
        parse: parse_parallel,
        print: print_parallel,
        verify: verify_parallel,
    }
}

/// The lower or the upper bounds of all dimensions.
pub struct Bounds<'a> {
    pub map: &'a AffineMap,
    pub inputs: &'a [Value],
    lengths: Shape,
}

impl<'a> Bounds<'a> {
    /// For each dimension, the expressions whose greatest or least value is its bound.
    pub fn groups(&self) -> impl Iterator<Item = &'a [AffineExpr]> {
        let mut rest = &self.map.results[..];
        self.lengths.iter().filter_map(move |&length| rest.split_off(..length as usize))
    }
}

impl<'a> Parallel<'a> {
    fn ranges(self) -> Option<LoopRanges> {
        let cx = self.cx();
        let [lower, upper] = self.bounds();
        let mut ranges = LoopRanges::new();
        for ((from, to), step) in lower.groups().zip(upper.groups()).zip(self.steps()) {
            let from = plain_bound(cx, lower.map, from, lower.inputs)?;
            let to = plain_bound(cx, upper.map, to, upper.inputs)?;
            ranges.push(LoopRange::signed(from, to, Mixed::Static(step)));
        }
        Some(ranges)
    }

    /// The lower bounds and the upper bounds.
    pub fn bounds(self) -> [Bounds<'a>; 2] {
        let (lower, upper) = self.map_operands().split_at(self.lower_bounds_map().inputs());
        [
            Bounds {
                map: self.lower_bounds_map(),
                inputs: lower,
                lengths: self.lower_bounds_groups(),
            },
            Bounds {
                map: self.upper_bounds_map(),
                inputs: upper,
                lengths: self.upper_bounds_groups(),
            },
        ]
    }
}

fn reduction_kind(cx: &Context, attr: Attr) -> Option<AtomicRMWKind> {
    let bits = u32::try_from(typed_int(cx, attr, Type::I64)?).ok()?;
    AtomicRMWKind::DEF.is_valid(bits).then(|| AtomicRMWKind::from_bits(bits))
}

fn decode_groups(cx: &Context, attr: Attr) -> Option<Shape> {
    let dense = attr.as_dense(cx).filter(|dense| dense.ty().scalar(cx) == Type::I32)?;
    let count =
        dense.ty().element_count(cx).filter(|&count| count <= spirel_ir::MAX_NESTING as i64)?;
    Some((0..count as usize).map(|at| dense.bits(at) as i64).collect())
}

/// One expression, whose inputs are numbered by their places in `inputs`: dimensions, then symbols.
fn parse_expr(p: &mut Parser, inputs: &mut [Values; 2]) -> Result<AffineExpr> {
    let cx = p.cx;
    let (expr, [dims, symbols]) = p.affine_expr_of_values()?;
    let own = [p.resolve_as(&dims, Type::INDEX)?, p.resolve_as(&symbols, Type::INDEX)?];
    let mut place = |class: usize, at: u32| {
        let all = &mut inputs[class];
        let value = own[class][at as usize];
        all.iter()
            .position(|&known| known == value)
            .unwrap_or_else(|| (all.len(), all.push(value)).0) as u32
    };
    let places = [0, 1]
        .map(|class| (0..own[class].len() as u32).map(|at| place(class, at)).collect::<Vec<_>>());
    Ok(expr.substitute(cx, &mut |leaf| match leaf.data(cx) {
        ExprData::Dim(at) => cx.affine_dim(places[0][at as usize]),
        ExprData::Symbol(at) => cx.affine_symbol(places[1][at as usize]),
        _ => leaf,
    }))
}

/// `(%a + 1, keyword(%b, 2))`. Appends the inputs to the operands.
fn parse_bounds(p: &mut Parser, state: &mut OpState, keyword: &str) -> Result<(AffineMap, Shape)> {
    let mut inputs = <[Values; 2]>::default();
    let mut results = ExprList::new();
    let mut lengths = Shape::new();
    p.list("(", ")", |p| {
        let start = results.len();
        let mut one = |p: &mut Parser| parse_expr(p, &mut inputs).map(|expr| results.push(expr));
        if p.eat(keyword) {
            p.list("(", ")", one)?
        } else {
            one(p)?
        }
        lengths.push((results.len() - start) as i64);
        Ok(())
    })?;
    let map = AffineMap { dims: inputs[0].len() as u32, symbols: inputs[1].len() as u32, results };
    state.operands.extend(inputs.into_iter().flatten());
    Ok((map, lengths))
}

fn parse_parallel(p: &mut Parser, state: &mut OpState) -> Result {
    let cx = p.cx;
    let props = Parallel::PROPS;
    let arguments = parse_induction_vars(p)?;
    let sides = [
        ("=", "max", props.lower_bounds_map, props.lower_bounds_groups),
        ("to", "min", props.upper_bounds_map, props.upper_bounds_groups),
    ];
    for (token, keyword, map_prop, groups_prop) in sides {
        p.expect(token)?;
        let (map, lengths) = parse_bounds(p, state, keyword)?;
        state.set(cx, map_prop, &map);
        state.set(cx, groups_prop, lengths);
    }
    let mut steps = Shape::new();
    let mut reductions = ReductionList::new();
    if p.eat("step") {
        p.list("(", ")", |p| p.integer().map(|step| steps.push(step)))?
    } else {
        steps.resize(arguments.len(), 1)
    }
    if p.eat("reduce") {
        p.list("(", ")", |p| p.enumerant().map(|kind| reductions.push(kind)))?;
    }
    state.set(cx, props.steps, steps);
    state.set(cx, props.reductions, reductions);
    state.results = p.optional_arrow_types()?;
    p.region(state, &arguments)?;
    p.attr_dict(state)
}

fn print_parallel(p: &mut Printer, op: OpRef) {
    let this = Parallel(op);
    p.text(" (").values(this.contents().arguments()).text(")");
    for (bounds, (token, keyword)) in
        this.bounds().into_iter().zip([(" = (", "max("), (" to (", "min(")])
    {
        let (dims, symbols) = bounds.inputs.split_at(bounds.map.dims as usize);
        p.text(token).separated(bounds.groups(), |p, group| {
            let (open, close) = if group.len() == 1 { ("", "") } else { (keyword, ")") };
            p.text(open)
                .separated(group, |p, &expr| p.affine_expr_of_values(expr, dims, symbols))
                .text(close)
        });
        p.text(")");
    }
    if this.steps().iter().any(|&step| step != 1) {
        p.text(" step (").separated(this.steps(), Printer::number).text(")");
    }
    if this.outputs().len() > 0 {
        p.text(" reduce (")
            .separated(this.reductions(), |p, kind| p.text("\"").enumerant(kind).text("\""));
        print_results_in_parentheses(p.text(")"), op);
    }
    let elided: SmallVec<[_; 8]> = op.def().props.iter().map(|prop| prop.name).collect();
    p.text(" ").region(op, this.contents(), RegionStyle::UNLABELLED).attr_dict(op, &elided);
}

fn verify_parallel(v: &Verifier, op: OpRef) -> Result {
    let cx = v.cx;
    let this = Parallel(op);
    let steps = Parallel(op).steps();
    let arguments = this.contents().block().argument_types();
    check_types(op, "its induction variables", arguments, repeat_n(Type::INDEX, steps.len()))?;
    ensure!(steps.iter().all(|&step| step > 0), op, "needs positive steps");
    let inputs = this.lower_bounds_map().inputs() + this.upper_bounds_map().inputs();
    check_count(op, "dimensions and symbols", op.operands().len(), inputs)?;
    for Bounds { map, inputs, lengths } in this.bounds() {
        check_count(op, "bounds", lengths.len(), steps.len())?;
        ensure!(!lengths.contains(&0), op, "needs an expression in each bound");
        check_count(
            op,
            "results in a map of bounds",
            map.results.len(),
            lengths.iter().sum::<i64>() as usize,
        )?;
        check_inputs(op, inputs, map.dims, map.symbols)?;
    }
    check_count(op, "reductions", this.reductions().len(), op.results().len())?;
    for (combiner, ty) in
        this.reductions().into_iter().map(AtomicRMWKind::combiner).zip(op.result_types())
    {
        let applies = combiner.is_none_or(|combiner| combines(cx, combiner, ty));
        ensure!(applies, op, "has a reduction that does not apply to {}", cx.show(ty));
    }
    Ok(())
}
