//! Ops on tensors as formulas for one element.

use smallvec::SmallVec;
use spirel_dialects::{Emit, Mixed, MixedList, ToValue, Values, arith, tensor};
use spirel_ir::affine::{AffineExpr, ExprData};
use spirel_ir::interfaces::{DimList, IndexingMaps, IteratorKind, Structured, ViewMap};
use spirel_ir::{Attr, Block, Body, Builder, Context, Op, OpRef, Trait, Type, Value};

use super::index::{Arithmetic, Point, View};
use super::payload::{LiveValues, Work, is_movable};
use super::sizes::{Sizes, refined};
use super::softmax::Softmax;

/// A concatenation chooses its part by a chain of branches, so a long one is better copied.
const MOST_CONCATENATED: usize = 8;
/// The plan has a bit for each loop of a kernel.
const MOST_LOOPS: usize = 24;

pub(super) struct Producer {
    pub op: Op,
    pub form: Form,
    /// Those of each of its results.
    pub sizes: MixedList,
    pub work: Work,
}

pub(super) enum Form {
    Nest(Box<Nest>),
    /// The op itself, on one element of each tensor among its operands.
    Elementwise,
    Splat(Value),
    Constant(Attr),
    /// Any element will do.
    Undefined,
    View {
        source: Value,
        view: View,
    },
    Pad {
        source: Value,
        low: MixedList,
        source_sizes: MixedList,
        payload: Block,
    },
    /// Each part, with the position along `dim` at which it ends.
    Concat {
        dim: usize,
        parts: SmallVec<[(Value, Mixed); 2]>,
    },
}

/// A structured op, or a `tensor.generate`, whose payload takes the counters of its loops.
pub(super) struct Nest {
    pub lengths: MixedList,
    /// The inputs, then the outputs.
    pub operands: Values,
    pub input_count: usize,
    pub maps: IndexingMaps,
    /// For each dimension of a result, its loop; none if the dimension is always at 0.
    pub result_loops: SmallVec<[Option<usize>; 4]>,
    /// The loops that run for one element of a result.
    pub reductions: DimList,
    pub is_unordered: bool,
    pub payload: Block,
    /// The outputs that are used, or that a used one depends on.
    pub live_outputs: DimList,
    pub softmax: Option<Softmax>,
}

impl Producer {
    /// None for an op that cannot be fused. Ops that compute sizes go where `b` stands.
    pub fn of(b: &mut Builder, op: Op, sizes: &mut Sizes, live: &mut LiveValues) -> Option<Self> {
        let cx = b.cx;
        let this = b.op(op);
        let is_ranked_or_scalar =
            |ty: Type| !ty.is_memref(cx) && (!ty.is_tensor(cx) || ty.rank(cx).is_some());
        let has_movable_payloads = this
            .regions()
            .all(|region| super::payload::has_payload(this) && is_movable(region.block()));
        if !this.operand_types().chain(this.result_types()).all(is_ranked_or_scalar)
            || !has_movable_payloads
        {
            return None;
        }
        let shape = this.result_type().shape(cx).filter(|shape| shape.len() <= MOST_LOOPS)?;
        let operands = Values::from_slice(this.operands());

        let (form, stated) = match this.kind() {
            tensor::Empty::KIND => (Form::Undefined, Mixed::list(shape, &operands)),
            tensor::Splat::KIND => (Form::Splat(operands[0]), Mixed::list(shape, &operands[1..])),
            arith::Constant::KIND => {
                let scalar = arith::Constant(this).value().as_splat(cx)?;
                (Form::Constant(splat_element(cx, scalar)?), Mixed::list(shape, &[]))
            }
            tensor::Generate::KIND => generate(this, Mixed::list(shape, &operands), live),
            tensor::Pad::KIND => pad(b, op, sizes, live),
            tensor::Concat::KIND => concat(b, op, sizes)?,
            tensor::Reshape::KIND => reshape(b, op, sizes),
            // The two choices may differ in their sizes.
            arith::Select::KIND if this.operand_type(0) == Type::I1 => return None,
            _ if this.is_structured() => structured(b, op, sizes, live)?,
            _ if this.has(Trait::Elementwise) && this.has(Trait::NoEffect) => {
                let shaped = operands.iter().find(|&&operand| b.ty(operand).is_tensor(cx))?;
                (Form::Elementwise, sizes.of(b, *shaped))
            }
            _ => view(b, op, sizes)?,
        };
        let work = match &form {
            Form::Nest(nest) => Work::of_payload(b.block(nest.payload), live),
            Form::Pad { payload, .. } => {
                let border = Work::of_payload(b.block(*payload), live);
                Work { arithmetic: border.arithmetic + 2, ..border }
            }
            Form::Concat { parts, .. } => {
                Work { arithmetic: parts.len() as u32, ..Work::default() }
            }
            Form::Elementwise => {
                let mut work = Work::default();
                work.add(b.op(op));
                work
            }
            _ => Work::default(),
        };
        Some(Self { op, form, sizes: refined(b, shape, &stated), work })
    }

    pub fn reduction(&self) -> Option<&Nest> {
        match &self.form {
            Form::Nest(nest) if !nest.reductions.is_empty() => Some(nest),
            _ => None,
        }
    }

    /// Whether the op itself stores nothing, so that it can stay if its result is needed whole.
    pub fn needs_no_kernel(&self) -> bool {
        matches!(self.form, Form::View { .. } | Form::Undefined | Form::Constant(_))
    }
}

/// An attribute that `arith.constant` takes. The parts of a complex number are not one.
fn splat_element(cx: &Context, scalar: Attr) -> Option<Attr> {
    let ty = scalar.ty(cx)?;
    (ty.is_float(cx) || ty.is_signless_int(cx) || ty == Type::INDEX).then_some(scalar)
}

fn mark_yielded(op: OpRef, live: &mut LiveValues) -> Block {
    let payload = op.region(0).block();
    live.mark(payload, payload.last().map(|terminator| terminator.operand(0)));
    payload.id
}

fn generate(op: OpRef, sizes: MixedList, live: &mut LiveValues) -> (Form, MixedList) {
    let nest = Nest {
        lengths: sizes.clone(),
        operands: Values::new(),
        input_count: 0,
        maps: IndexingMaps::new(),
        result_loops: (0..sizes.len()).map(Some).collect(),
        reductions: DimList::new(),
        is_unordered: false,
        payload: mark_yielded(op, live),
        live_outputs: [0].into_iter().collect(),
        softmax: None,
    };
    (Form::Nest(Box::new(nest)), sizes)
}

fn pad(b: &mut Builder, op: Op, sizes: &mut Sizes, live: &mut LiveValues) -> (Form, MixedList) {
    let pad = tensor::Pad(b.op(op));
    let source = pad.source();
    let [low, high] = pad.borders();
    let payload = mark_yielded(pad.0, live);
    let source_sizes = sizes.of(b, source);
    let mut padded = MixedList::new();
    for (dim, &size) in source_sizes.iter().enumerate() {
        let borders = b.add(low[dim], high[dim]);
        padded.push(b.add(size, borders));
    }
    (Form::Pad { source, low, source_sizes, payload }, padded)
}

fn concat(b: &mut Builder, op: Op, sizes: &mut Sizes) -> Option<(Form, MixedList)> {
    let concat = tensor::Concat(b.op(op));
    let dim = concat.dim() as usize;
    let inputs = Values::from_slice(concat.inputs());
    if inputs.len() > MOST_CONCATENATED {
        return None;
    }
    let mut joined = sizes.of(b, *inputs.first()?);
    let mut end = Mixed::Static(0);
    let mut parts = SmallVec::new();
    for input in inputs {
        let length = sizes.of(b, input)[dim];
        end = b.add(end, length);
        parts.push((input, end));
    }
    joined[dim] = end;
    Some((Form::Concat { dim, parts }, joined))
}

fn reshape(b: &mut Builder, op: Op, sizes: &mut Sizes) -> (Form, MixedList) {
    let reshape = tensor::Reshape(b.op(op));
    let source = reshape.source();
    let shape = reshape.shape();
    let stated = reshape.result_type().shape(b.cx).expect("the result is ranked");
    let mut view_sizes = MixedList::new();
    for (dim, &size) in stated.iter().enumerate() {
        view_sizes.push(match size {
            spirel_ir::DYNAMIC => Mixed::Dynamic(size_in_shape(b, shape, dim)),
            size => Mixed::Static(size),
        });
    }
    let source_sizes = sizes.of(b, source);
    let view = sizes.regroup(b, view_sizes.clone(), source_sizes);
    (Form::View { source, view }, view_sizes)
}

fn size_in_shape(b: &mut Builder, shape: Value, dim: usize) -> Value {
    let size = if let Some(listed) = b.defined_by::<tensor::FromElements>(shape) {
        listed.elements()[dim]
    } else {
        let element = b.ty(shape).element(b.cx).expect("a shape is a tensor");
        let dim = Mixed::Static(dim as i64).to_value(b);
        b.simple(tensor::Extract::DEF, element, &[shape, dim])
    };
    if b.ty(size) == Type::INDEX {
        size
    } else {
        b.simple(arith::IndexCast::DEF, Type::INDEX, &[size])
    }
}

fn view(b: &mut Builder, op: Op, sizes: &mut Sizes) -> Option<(Form, MixedList)> {
    let alias = b.alias(b.op(op).result(0))?;
    let source = alias.source;
    let map = alias.map();
    let source_sizes = sizes.of(b, source);
    let only = |dim: usize| dim..dim + 1;
    let (groups, view_sizes) = match map {
        ViewMap::Slice(slice) => {
            let kept_sizes = slice.kept_sizes();
            return Some((Form::View { source, view: View::Slice(slice) }, kept_sizes));
        }
        ViewMap::Identity => {
            let groups = (0..source_sizes.len()).map(|dim| (only(dim), only(dim)));
            (groups.collect(), source_sizes.clone())
        }
        ViewMap::Expand { groups, sizes } => {
            let groups = groups.into_iter().enumerate().map(|(dim, group)| (group, only(dim)));
            (groups.collect(), sizes)
        }
        ViewMap::Collapse { groups } => {
            let mut products = MixedList::new();
            for group in &groups {
                let factors = source_sizes[group.clone()].iter();
                products
                    .push(factors.fold(Mixed::Static(1), |product, &size| b.mul(product, size)));
            }
            let groups = groups.into_iter().enumerate().map(|(dim, group)| (only(dim), group));
            (groups.collect(), products)
        }
        _ => return None,
    };
    let view = View::Regroup { groups, view_sizes: view_sizes.clone(), source_sizes };
    Some((Form::View { source, view }, view_sizes))
}

fn structured(
    b: &mut Builder,
    op: Op,
    sizes: &mut Sizes,
    live: &mut LiveValues,
) -> Option<(Form, MixedList)> {
    let cx = b.cx;
    let structured = Structured::of(b.op(op)).ok()?;
    let input_count = structured.inputs.len();
    let loop_count = structured.iterators.len();
    let result_loops = result_loops(&structured)?;
    let are_simple = structured.maps.iter().all(|map| {
        map.symbols == 0 && map.results.iter().all(|&index| divides_no_negative(cx, index))
    });
    if loop_count > MOST_LOOPS || !are_simple {
        return None;
    }
    let reductions: DimList =
        (0..loop_count).filter(|&dim| !result_loops.contains(&Some(dim))).collect();
    let is_unordered =
        reductions.iter().all(|&dim| structured.iterators[dim] == IteratorKind::Reduction);
    let payload = structured.body().id;
    let live_outputs = mark_outputs(&structured, !reductions.is_empty(), live);
    let operands = Values::from_slice(b.op(op).operands());
    let maps = structured.maps;

    let mut lengths: SmallVec<[Option<Mixed>; 8]> = smallvec::smallvec![None; loop_count];
    for (&operand, map) in operands.iter().zip(&maps) {
        if !b.ty(operand).is_tensor(cx) {
            continue;
        }
        for (index, size) in map.results.iter().zip(sizes.of(b, operand)) {
            let Some(dim) = index.as_dim(cx) else { continue };
            // All operands agree, so any number is better than a value.
            let length = &mut lengths[dim as usize];
            if length.is_none() || size.as_static().is_some() {
                *length = Some(size);
            }
        }
    }
    let lengths: MixedList = lengths.into_iter().collect::<Option<_>>()?;
    let result_sizes =
        result_loops.iter().map(|dim| dim.map_or(Mixed::Static(1), |dim| lengths[dim])).collect();
    let nest = Nest {
        lengths,
        operands,
        input_count,
        maps,
        result_loops,
        reductions,
        is_unordered,
        payload,
        live_outputs,
        softmax: None,
    };
    Some((Form::Nest(Box::new(nest)), result_sizes))
}

/// None unless all outputs have one map, which reaches each of their elements.
fn result_loops(structured: &Structured) -> Option<SmallVec<[Option<usize>; 4]>> {
    let cx = structured.op.cx();
    let output_maps = &structured.maps[structured.inputs.len()..];
    let map = output_maps.first()?;
    if output_maps.iter().any(|other| other != map) {
        return None;
    }
    let mut loops = SmallVec::new();
    for (position, index) in map.results.iter().enumerate() {
        let has_size_one = |&output: &Value| {
            structured.op.ty(output).shape(cx).is_some_and(|shape| shape[position] == 1)
        };
        match index.data(cx) {
            ExprData::Dim(dim) if !loops.contains(&Some(dim as usize)) => {
                loops.push(Some(dim as usize));
            }
            ExprData::Constant(0) if structured.outputs.iter().all(has_size_one) => {
                loops.push(None)
            }
            _ => return None,
        }
    }
    Some(loops)
}

/// Marks what the used results need, and returns the outputs that must be computed for them.
fn mark_outputs(structured: &Structured, is_reduction: bool, live: &mut LiveValues) -> DimList {
    let op = structured.op;
    let payload = structured.body();
    let yielded = payload.last().expect("a payload has a terminator").operands();
    let old_values = &payload.arguments()[structured.inputs.len()..];
    let mut outputs = DimList::new();
    live.mark(payload, None);
    // In a reduction, one output may read what another held after the step before.
    while let Some(output) = (0..yielded.len()).find(|output| {
        let is_read =
            is_reduction && old_values.get(*output).is_some_and(|&old| live.contains(old));
        !outputs.contains(output) && (op.body.is_used(op.result(*output)) || is_read)
    }) {
        outputs.push(output);
        live.mark(payload, Some(yielded[output]));
    }
    outputs.sort_unstable();
    outputs
}

/// Fused index arithmetic divides without a sign.
fn divides_no_negative(cx: &Context, index: AffineExpr) -> bool {
    use spirel_ir::affine::BinaryOp::{Add, Mul};
    fn is_never_negative(cx: &Context, index: AffineExpr) -> bool {
        match index.data(cx) {
            ExprData::Constant(number) => number >= 0,
            ExprData::Dim(_) => true,
            ExprData::Symbol(_) => false,
            ExprData::Binary(_, left, right) => {
                is_never_negative(cx, left) && is_never_negative(cx, right)
            }
        }
    }
    match index.data(cx) {
        ExprData::Binary(Add, left, right) => {
            divides_no_negative(cx, left) && divides_no_negative(cx, right)
        }
        ExprData::Binary(Mul, left, right) => {
            divides_no_negative(cx, left) && right.as_constant(cx).is_some()
        }
        ExprData::Binary(_, _, right) => {
            is_never_negative(cx, index) && right.as_constant(cx) > Some(0)
        }
        _ => true,
    }
}

impl Nest {
    /// Whether the elements of the operand at `position` matter.
    pub fn reads(&self, body: &Body, live: &LiveValues, position: usize) -> bool {
        // A reduction over nothing gives its initial value, even if no step would read that.
        let is_initial_value = !self.reductions.is_empty()
            && (position.checked_sub(self.input_count))
                .is_some_and(|output| self.live_outputs.contains(&output));
        let argument = body.block(self.payload).arguments().get(position);
        is_initial_value || argument.is_some_and(|&argument| live.contains(argument))
    }

    /// The element of the operand at `position` that the iteration `counters` reads.
    pub fn point_of<A: Arithmetic>(
        &self,
        cx: &Context,
        math: &mut A,
        position: usize,
        counters: &[A::Index],
    ) -> Point<A::Index> {
        let point = math.apply_map(cx, &self.maps[position], counters);
        match &self.softmax {
            Some(softmax) if softmax.position == position => {
                softmax.view.source_point(math, &point)
            }
            _ => point,
        }
    }

    /// The counter of each loop for the element at `point`, with `zero` for the reductions.
    pub fn counters<Index: Clone>(&self, point: &[Index], zero: Index) -> Point<Index> {
        let mut counters = Point::from_elem(zero, self.lengths.len());
        for (dim, index) in self.result_loops.iter().zip(point) {
            if let Some(dim) = *dim {
                counters[dim] = index.clone();
            }
        }
        counters
    }
}
