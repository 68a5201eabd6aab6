//! Builds the `linalg.generic` of one stored tensor, with the formulas of all that is inlined in it.

use rustc_hash::FxHashMap;
use smallvec::SmallVec;
use spirel_dialects::arith::{self, CmpIPredicate};
use spirel_dialects::{Emit, Mixed, ToValue, Values, linalg, scf, tensor, ub};
use spirel_ir::affine::AffineMap;
use spirel_ir::types::TypeList;
use spirel_ir::{
    Attr, Block, Builder, DYNAMIC, Mapping, Op, OpDef, OpRef, OpState, Position, Type, Value,
};

use super::Graph;
use super::index::{Arithmetic, Point};
use super::linear::Linear;
use super::payload::LiveValues;
use super::plan::Decision;
use super::producer::{Form, Nest, Producer};
use crate::marks;

/// One element of each result of a producer; none for a result that nothing needs.
type Elements = SmallVec<[Option<Value>; 2]>;

/// The payload, or the body of a loop or a branch in it.
struct Scope {
    /// Where its next op goes, which is before the loop or the branch that is being filled.
    position: Position,
    /// What is in a branch may be out of bounds outside it, so nothing is hoisted out of one.
    is_branch: bool,
    /// By the first result of their op.
    elements: FxHashMap<(Value, Point<Linear>), Elements>,
    quotients: FxHashMap<(Linear, Mixed), [Linear; 2]>,
}

/// What is known of a value in an index. One from outside the payload has no entry.
#[derive(Clone, Copy)]
struct Atom {
    /// The number of its scope.
    depth: usize,
    /// The greatest that it can be, if it is never negative.
    most: Option<i64>,
}

pub(super) struct Emitter<'a, 'b> {
    pub b: &'a mut Builder<'b>,
    graph: &'a Graph,
    plan: &'a [Decision],
    live: &'a LiveValues,
    scopes: Vec<Scope>,
    atoms: FxHashMap<Value, Atom>,
    /// The ops that went into the kernel and do arithmetic.
    fused: SmallVec<[Op; 8]>,
}

/// Builds the kernel of the producer `number` before it, and notes what stands for its results.
pub(super) fn emit_kernel(
    b: &mut Builder,
    graph: &Graph,
    plan: &[Decision],
    live: &LiveValues,
    number: usize,
    replacements: &mut Vec<(Value, Value)>,
) {
    let cx = b.cx;
    let producer = &graph.producers[number];
    let main = graph.producers[plan[number].main].op;
    b.go_before(producer.op);
    b.loc = b.op(main).loc();
    let mut results = b.results_of(producer.op);
    results.retain(|result| b.is_used(*result));
    if results.is_empty() {
        // It runs for its assertion, and a kernel takes its loops from a result.
        results.push(b.op(producer.op).result(0));
    }
    let generic = empty_generic(b, &b.types_of(&results), &producer.sizes);
    let element_types: TypeList = results.iter().map(|&result| element_type(b, result)).collect();
    let payload = b.block_with(b.op(generic).region(0).id, element_types.iter().copied());

    let mut emitter = Emitter {
        b,
        graph,
        plan,
        live,
        scopes: vec![Scope::new(Position::end(payload), false)],
        atoms: FxHashMap::default(),
        fused: SmallVec::new(),
    };
    let mut point = Point::new();
    for (dim, &size) in producer.sizes.iter().enumerate() {
        point.push(if size == Mixed::Static(1) {
            Linear::default()
        } else {
            let counter = linalg::Index::build(emitter.here(), Type::INDEX, dim as i64);
            emitter.counter(counter, size)
        });
    }
    let elements = emitter.compute(producer, &point);
    let mut yielded = Values::new();
    for (&result, &ty) in results.iter().zip(&element_types) {
        // An op that runs only for its assertion has no element to give.
        let element = elements[emitter.b.position(result)];
        yielded.push(element.unwrap_or_else(|| ub::poison(emitter.here(), ty)));
    }
    linalg::Yield::build(emitter.here(), &yielded);

    let others = emitter.fused.iter().filter(|&&op| op != main).count();
    let is_attention =
        graph.producers[plan[number].main].reduction().is_some_and(|it| it.softmax.is_some());
    let name = if is_attention { "attention" } else { b.op(main).name() };
    let description = if others == 0 { name.to_owned() } else { format!("{name} + {others}") };
    b.set_attr(generic, marks::DESCRIPTION, Some(cx.string(&description)));
    replacements.extend(results.into_iter().zip(b.op(generic).results()));
}

/// A `linalg.generic` with no inputs and no payload yet, which makes new tensors of one shape.
fn empty_generic(b: &mut Builder, types: &[Type], sizes: &[Mixed]) -> Op {
    let cx = b.cx;
    let mut outputs = Values::new();
    for &ty in types {
        let shape = ty.shape(cx).expect("a fused tensor is ranked");
        let open = shape.iter().zip(sizes).filter(|&(&stated, _)| stated == DYNAMIC);
        let open: Values = open.map(|(_, size)| size.to_value(b)).collect();
        outputs.push(tensor::Empty::build(b, ty, &open));
    }
    let identity = cx.map_attr(AffineMap::identity(cx, sizes.len() as u32));
    let maps: SmallVec<[Attr; 2]> = types.iter().map(|_| identity).collect();
    let parallel = cx.enum_attr(linalg::IteratorType::Parallel);
    let iterators: SmallVec<[Attr; 4]> = sizes.iter().map(|_| parallel).collect();
    linalg::Generic::build(b, types, &[], &outputs, &maps, &iterators)
}

fn element_type(b: &Builder, tensor: Value) -> Type {
    b.ty(tensor).element(b.cx).expect("a tensor has elements")
}

impl Scope {
    fn new(position: Position, is_branch: bool) -> Self {
        Self {
            position,
            is_branch,
            elements: FxHashMap::default(),
            quotients: FxHashMap::default(),
        }
    }
}

impl<'b> Emitter<'_, 'b> {
    /// The builder, in the innermost scope.
    pub fn here(&mut self) -> &mut Builder<'b> {
        self.b.position = self.innermost().position;
        self.b
    }

    fn innermost(&mut self) -> &mut Scope {
        self.scopes.last_mut().expect("the payload's scope is never left")
    }

    fn atom(&mut self, value: Value, most: Option<i64>) -> Linear {
        self.atoms.insert(value, Atom { depth: self.scopes.len() - 1, most });
        Linear::of(Mixed::Dynamic(value))
    }

    fn counter(&mut self, value: Value, length: Mixed) -> Linear {
        self.atom(value, Some(length.as_static().map_or(i64::MAX, |length| (length - 1).max(0))))
    }

    /// Runs `build` in the outermost scope that has all the values of `indices`.
    fn hoisted<R>(&mut self, indices: &[Linear], build: impl FnOnce(&mut Self) -> R) -> R {
        let values = indices.iter().flat_map(|index| &index.terms);
        let needed = values.filter_map(|(value, _)| Some(self.atoms.get(value)?.depth)).max();
        let pinned = self.scopes.iter().rposition(|scope| scope.is_branch);
        let inner = self.scopes.split_off(needed.max(pinned).unwrap_or(0) + 1);
        let built = build(self);
        self.scopes.extend(inner);
        built
    }

    /// Has `fill` build the contents of `block`, which is of the op `owner` in the innermost scope.
    fn inside(
        &mut self,
        owner: Op,
        block: Block,
        is_branch: bool,
        fill: impl FnOnce(&mut Self) -> Values,
    ) {
        let before_owner = Position::before(self.b.op(owner));
        let after_owner = std::mem::replace(&mut self.innermost().position, before_owner);
        self.scopes.push(Scope::new(Position::end(block), is_branch));
        let yielded = fill(self);
        scf::Yield::build(self.here(), &yielded);
        self.scopes.pop();
        self.innermost().position = after_owner;
    }

    /// The element of `tensor` at `point`. A value that is no tensor is its own element.
    pub fn element(&mut self, tensor: Value, point: &[Linear]) -> Value {
        if !self.b.ty(tensor).is_tensor(self.b.cx) {
            return tensor;
        }
        let graph = self.graph;
        let inlined =
            graph.producer_of(self.b, tensor).filter(|&number| self.plan[number].is_inlined);
        let inlined = inlined.map(|number| &graph.producers[number]);
        let (first, position) = match inlined {
            Some(producer) => (self.b.op(producer.op).result(0), self.b.position(tensor)),
            None => (tensor, 0),
        };
        let key = (first, Point::from(point));
        let known = self.scopes.iter().find_map(|scope| Some(scope.elements.get(&key)?[position]));
        let element = known.unwrap_or_else(|| {
            self.hoisted(point, |this| {
                let elements = match inlined {
                    Some(producer) => this.compute(producer, point),
                    None => [Some(this.load(tensor, point))].into_iter().collect(),
                };
                let element = elements[position];
                this.innermost().elements.insert(key, elements);
                element
            })
        });
        element.expect("a result that is read is live")
    }

    fn load(&mut self, tensor: Value, point: &[Linear]) -> Value {
        let b = self.here();
        let indices: Values = point.iter().map(|index| index.build(b)).collect();
        tensor::Extract::build(b, element_type(b, tensor), tensor, &indices)
    }

    fn compute(&mut self, producer: &Producer, point: &[Linear]) -> Elements {
        if producer.work.arithmetic > 0 && !self.fused.contains(&producer.op) {
            self.fused.push(producer.op);
        }
        let outer_loc = self.b.loc;
        self.b.loc = self.b.op(producer.op).loc();
        let ty = element_type(self.b, self.b.op(producer.op).result(0));
        let only = |element: Value| [Some(element)].into_iter().collect();
        let elements = match &producer.form {
            Form::Nest(nest) => self.nest(producer.op, nest, point),
            Form::Elementwise => self.elementwise(producer.op, point),
            Form::Splat(value) => only(*value),
            Form::Constant(attr) => only(arith::constant(self.here(), *attr)),
            Form::Undefined => only(ub::poison(self.here(), ty)),
            Form::View { source, view } => {
                let point = view.source_point(self, point);
                only(self.element(*source, &point))
            }
            Form::Pad { source, low, source_sizes, payload } => {
                let shifted: Point<Linear> =
                    point.iter().zip(low).map(|(index, &low)| self.subtract(index, low)).collect();
                let is_inside = self.is_inside(&shifted, source_sizes, &producer.sizes);
                only(self.choose(is_inside, ty, |this, is_inside| {
                    if is_inside {
                        this.element(*source, &shifted)
                    } else {
                        this.payload(*payload, Mapping::default(), point, &[0])[0]
                    }
                }))
            }
            Form::Concat { dim, parts } => only(self.concat(*dim, parts, Mixed::Static(0), point)),
        };
        self.b.loc = outer_loc;
        elements
    }

    fn elementwise(&mut self, op: Op, point: &[Linear]) -> Elements {
        let cx = self.b.cx;
        let mut state = OpState::of(self.b.op(op));
        for operand in &mut state.operands {
            *operand = self.element(*operand, point);
        }
        for ty in &mut state.results {
            *ty = ty.element(cx).expect("it gives tensors");
        }
        let scalar = self.here().insert(&mut state);
        self.b.op(scalar).results().map(Some).collect()
    }

    /// Whether `point` is in a box of `sizes`; none if that fills `whole`.
    fn is_inside(&mut self, point: &[Linear], sizes: &[Mixed], whole: &[Mixed]) -> Option<Value> {
        let padded = (0..point.len()).filter(|&dim| sizes[dim] != whole[dim]);
        padded.fold(None, |so_far, dim| {
            let is_below = self.is_below(&point[dim], sizes[dim]);
            Some(
                so_far.map_or(is_below, |so_far| {
                    self.here().binary(arith::AndI::DEF, so_far, is_below)
                }),
            )
        })
    }

    /// Compares without a sign, so that a negative index is not below either.
    fn is_below(&mut self, index: &Linear, bound: Mixed) -> Value {
        let b = self.here();
        let index = index.build(b);
        let bound = bound.to_value(b);
        let is_below = arith::cmpi(b, CmpIPredicate::Ult, index, bound);
        mark_in_range(b, is_below);
        is_below
    }

    /// The element that `arm` gives for the value of `condition`, which holds if there is none.
    fn choose(
        &mut self,
        condition: Option<Value>,
        ty: Type,
        mut arm: impl FnMut(&mut Self, bool) -> Value,
    ) -> Value {
        let Some(condition) = condition else { return arm(self, true) };
        let branch = scf::If::build(self.here(), &[ty], condition);
        for (region, holds) in [(0, true), (1, false)] {
            let block = self.b.block_with(self.b.op(branch).region(region).id, []);
            self.inside(branch, block, true, |this| Values::from_slice(&[arm(this, holds)]));
        }
        self.b.op(branch).result(0)
    }

    fn concat(
        &mut self,
        dim: usize,
        parts: &[(Value, Mixed)],
        start: Mixed,
        point: &[Linear],
    ) -> Value {
        let (&(part, end), rest) = parts.split_first().expect("a concatenation has a part");
        let is_in_first = (!rest.is_empty()).then(|| self.is_below(&point[dim], end));
        self.choose(is_in_first, element_type(self.b, part), |this, is_in_first| {
            if !is_in_first {
                return this.concat(dim, rest, end, point);
            }
            let mut point = Point::from(point);
            point[dim] = this.subtract(&point[dim], start);
            this.element(part, &point)
        })
    }

    fn nest(&mut self, op: Op, nest: &Nest, point: &[Linear]) -> Elements {
        let mut counters = nest.counters(point, Linear::default());
        let computed = if nest.reductions.is_empty() {
            let mut arguments = Mapping::default();
            self.read_operands(nest, 0..nest.operands.len(), &counters, &mut arguments);
            self.payload(nest.payload, arguments, &counters, &nest.live_outputs)
        } else {
            let outputs =
                nest.live_outputs.iter().map(|output| nest.operands[nest.input_count + output]);
            let initial: Values = outputs.map(|output| self.element(output, point)).collect();
            match &nest.softmax {
                Some(softmax) => self.attend(nest, softmax, &mut counters, initial[0]),
                None if self.plan[self.graph.by_op[&op]].is_unrolled => {
                    self.reduce_unrolled(nest, &mut counters, initial)
                }
                None => self.reduce(nest, &nest.reductions, &mut counters, &initial),
            }
        };
        let mut elements = Elements::from_elem(None, self.b.op(op).results().len());
        for (&output, element) in nest.live_outputs.iter().zip(computed) {
            elements[output] = Some(element);
        }
        elements
    }

    /// The loops over `dims`, which carry the live outputs.
    pub fn reduce(
        &mut self,
        nest: &Nest,
        dims: &[usize],
        counters: &mut [Linear],
        carried: &[Value],
    ) -> Values {
        let Some((&dim, inner_dims)) = dims.split_first() else {
            let mut arguments = Mapping::default();
            self.read_operands(nest, 0..nest.input_count, counters, &mut arguments);
            let old_values = &self.b.block(nest.payload).arguments()[nest.input_count..];
            for (&output, &value) in nest.live_outputs.iter().zip(carried) {
                arguments.values.insert(old_values[output], value);
            }
            return self.payload(nest.payload, arguments, counters, &nest.live_outputs);
        };
        let length = nest.lengths[dim];
        if length == Mixed::Static(1) {
            return self.reduce(nest, inner_dims, counters, carried);
        }
        let repeated = self.repeat(length, carried, |this, counter, carried| {
            counters[dim] = counter;
            this.reduce(nest, inner_dims, counters, carried)
        });
        self.b.set_attr(repeated, marks::UNORDERED, nest.is_unordered.then_some(Attr::UNIT));
        self.b.results_of(repeated)
    }

    /// An `scf.for` from 0 to `length`.
    pub fn repeat(
        &mut self,
        length: Mixed,
        carried: &[Value],
        body: impl FnOnce(&mut Self, Linear, &[Value]) -> Values,
    ) -> Op {
        let b = self.here();
        let types = b.types_of(carried);
        let [lower, upper, step] =
            [Mixed::Static(0), length, Mixed::Static(1)].map(|it| it.to_value(b));
        let repeated = scf::For::build(b, &types, lower, upper, step, carried);
        let region = b.op(repeated).region(0).id;
        let block = b.block_with(region, [Type::INDEX].into_iter().chain(types));
        let arguments = Values::from_slice(b.block(block).arguments());
        self.inside(repeated, block, false, |this| {
            let counter = this.counter(arguments[0], length);
            body(this, counter, &arguments[1..])
        });
        repeated
    }

    fn read_operands(
        &mut self,
        nest: &Nest,
        positions: std::ops::Range<usize>,
        counters: &[Linear],
        arguments: &mut Mapping,
    ) {
        for position in positions {
            if nest.reads(self.b, self.live, position) {
                let point = nest.point_of(self.b.cx, self, position, counters);
                let element = self.element(nest.operands[position], &point);
                arguments.values.insert(self.b.block(nest.payload).arguments()[position], element);
            }
        }
    }

    /// Copies the live ops of a payload, and returns what it yields for `outputs`.
    fn payload(
        &mut self,
        payload: Block,
        mut values: Mapping,
        counters: &[Linear],
        outputs: &[usize],
    ) -> Values {
        let block = self.b.block(payload);
        let terminator = block.last().expect("a payload has a terminator").id;
        let ops: SmallVec<[Op; 8]> =
            block.ops().filter(|&op| self.live.needs(op)).map(|op| op.id).collect();
        // The payload's names for the counters: its arguments, or else its `linalg.index` ops.
        let mut named: SmallVec<[(Value, usize); 4]> = SmallVec::new();
        if block.parent().is_some_and(OpRef::is_structured) {
            let counters = block.ops().filter_map(OpRef::cast::<linalg::Index>);
            named.extend(counters.map(|counter| (counter.result(), counter.dim() as usize)));
        } else {
            named.extend(block.arguments().iter().copied().zip(0..));
        }
        for &(value, dim) in named.iter().filter(|(value, _)| self.live.contains(*value)) {
            let counter = counters[dim].build(self.here());
            values.values.insert(value, counter);
        }

        for op in ops {
            if let Some(extract) = self.b.op(op).cast::<tensor::Extract>() {
                let tensor = extract.tensor();
                let result = extract.result();
                let point: Point<Linear> = Values::from_slice(extract.indices())
                    .into_iter()
                    .map(|index| match named.iter().find(|(value, _)| *value == index) {
                        Some(&(_, dim)) => counters[dim].clone(),
                        None => self.opaque_index(index, &values),
                    })
                    .collect();
                let element = self.element(tensor, &point);
                values.values.insert(result, element);
            } else if self.b.op(op).kind() != linalg::Index::KIND {
                let position = self.innermost().position;
                self.b.copy_op(None, op, position, &mut values);
            }
        }
        let yielded = self.b.op(terminator).operands();
        outputs.iter().map(|&output| values.value(yielded[output])).collect()
    }

    /// An index that the payload computes, or takes from outside.
    fn opaque_index(&mut self, index: Value, values: &Mapping) -> Linear {
        let copy = values.value(index);
        match Mixed::of(self.b, copy) {
            Mixed::Dynamic(_) if copy != index && !self.atoms.contains_key(&copy) => {
                self.atom(copy, None)
            }
            number => Linear::of(number),
        }
    }

    /// The quotient and the remainder as two new ops. `most` is the greatest that `index` can be.
    fn build_division(&mut self, index: &Linear, divisor: Mixed, most: Option<i64>) -> [Linear; 2] {
        let key = (index.clone(), divisor);
        if let Some(known) = self.scopes.iter().find_map(|scope| scope.quotients.get(&key)) {
            return known.clone();
        }
        self.hoisted(std::slice::from_ref(index), |this| {
            let b = this.here();
            let dividend = index.build(b);
            let by = divisor.to_value(b);
            let mut divide = |def: &'static OpDef| {
                let result = b.binary(def, dividend, by);
                mark_in_range(b, result);
                result
            };
            let quotient = divide(arith::DivUI::DEF);
            let remainder = divide(arith::RemUI::DEF);
            let divisor = divisor.as_static().filter(|&divisor| divisor > 0);
            let most_quotient =
                most.zip(divisor).map_or(i64::MAX, |(most, divisor)| most / divisor);
            let most_remainder = divisor.map_or(i64::MAX, |divisor| divisor - 1);
            let parts = [
                this.atom(quotient, Some(most_quotient)),
                this.atom(remainder, Some(most_remainder)),
            ];
            this.innermost().quotients.insert(key, parts.clone());
            parts
        })
    }
}

fn mark_in_range(b: &mut Builder, result: Value) {
    let op = b.defining_op(result).expect("it was just built").id;
    b.set_attr(op, marks::IN_RANGE, Some(Attr::UNIT));
}

impl Arithmetic for Emitter<'_, '_> {
    type Index = Linear;

    fn number(&mut self, number: Mixed) -> Linear {
        Linear::of(number.folded(self.b))
    }

    fn add(&mut self, left: &Linear, right: &Linear) -> Linear {
        left.plus(right)
    }

    fn scale(&mut self, index: &Linear, factor: Mixed) -> Linear {
        match (factor.folded(self.b), index.as_constant()) {
            (Mixed::Static(factor), _) => index.times(factor),
            (factor, Some(constant)) => Linear::of(factor).times(constant),
            (Mixed::Dynamic(factor), None) => self.hoisted(std::slice::from_ref(index), |this| {
                let b = this.here();
                let index = index.build(b);
                let product = b.binary(arith::MulI::DEF, index, factor);
                this.atom(product, None)
            }),
        }
    }

    fn divide(&mut self, index: &Linear, divisor: Mixed) -> [Linear; 2] {
        let divisor = divisor.folded(self.b);
        let most = |index: &Linear| index.most(|value| self.atoms.get(&value)?.most);
        let Some(size) = divisor.as_static().filter(|&size| size > 0) else {
            return self.build_division(index, divisor, None);
        };
        let [whole, rest] = index.split(size);
        match most(&rest) {
            Some(most) if most < size => [whole, rest],
            Some(most) => {
                let [quotient, remainder] = self.build_division(&rest, divisor, Some(most));
                [whole.plus(&quotient), remainder]
            }
            // Only the sum is known not to be negative.
            None => self.build_division(index, divisor, most(index)),
        }
    }
}
