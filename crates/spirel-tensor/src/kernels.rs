//! Moves the loops that are to be launched into kernels, one for all that are alike.
//!
//! Two loops are alike if they differ only in the values that they take from outside, and in a few
//! constant offsets, as the steps of an unrolled recurrence do. Those become arguments.

use rustc_hash::FxHashMap;
use smallvec::SmallVec;
use spirel_dialects::{Emit, Mixed, ToValue, Values, arith, gpu, memref};
use spirel_ir::{
    Attr, Body, Builder, Context, Mapping, Op, OpKind, OpRef, OpState, Position, Trait, Type, Value,
};

use crate::launch::lengths_of;
use crate::marks;
use crate::nest::{captures, marked_nests, ops_of};
use crate::outline::Outliner;

/// Each takes a word of the push constants.
const MOST_OFFSET_ARGUMENTS: usize = 6;

#[derive(PartialEq, Eq, Hash)]
enum Token {
    Op(OpKind, Attr),
    Property(Option<Attr>),
    Type(Type),
    /// By the order in which the values of the loop are met.
    Value(usize),
    Constant(Attr),
    /// A constant that may differ.
    Offset,
    Count(usize),
}

/// One loop in a host function.
struct Instance {
    host: Op,
    nest: Op,
    /// The values from outside that are no constants.
    inputs: Vec<Value>,
    offsets: Vec<i64>,
}

/// An argument that stands for the offsets at some places. It is passed in multiples of `unit`, so
/// that the kernel still knows how its accesses are aligned.
struct OffsetArgument {
    places: SmallVec<[usize; 2]>,
    unit: i64,
}

/// Outlines the marked loops of all `hosts`, and says whether there was one.
pub fn outline_nests(outliner: &mut Outliner, hosts: &[Op]) -> bool {
    let mut groups: Vec<Vec<Instance>> = Vec::new();
    let mut group_of = FxHashMap::<Vec<Token>, usize>::default();
    for &host in hosts {
        let body = outliner.body.nested_mut(host);
        for nest in marked_nests(body) {
            remove_deallocations(body, nest);
            let (tokens, instance) = describe(body, host, nest);
            let group = *group_of.entry(tokens).or_insert(groups.len());
            groups.resize_with(groups.len().max(group + 1), Vec::new);
            groups[group].push(instance);
        }
    }
    // A module goes after its function, and after those that it has already.
    let mut positions = FxHashMap::<Op, Position>::default();
    let has_nests = !groups.is_empty();
    for group in groups.into_iter().flat_map(split_if_too_varied) {
        let host = group[0].host;
        let position =
            *positions.entry(host).or_insert_with(|| Position::after(outliner.body.op(host)));
        outline_group(outliner, &group, position);
    }
    has_nests
}

/// A thread's own memory lasts as long as the thread.
fn remove_deallocations(body: &mut Body, nest: Op) {
    for op in ops_of(body.op(nest)) {
        if body.op(op).kind() == memref::Dealloc::KIND {
            body.erase(op);
        }
    }
}

/// The number, if operand `position` of `op` is a constant that only moves an access.
fn offset_at(op: OpRef, position: usize) -> Option<i64> {
    let is_index = op
        .as_access()
        .is_some_and(|access| op.operand_range(access.def.indices_group()).contains(&position));
    let is_offset =
        op.operand_type(position) == Type::INDEX && (is_index || op.kind() == arith::AddI::KIND);
    op.body
        .constant_int(op.operand(position))
        .filter(|&offset| is_offset && i32::try_from(offset).is_ok())
}

fn is_constant(body: &Body, value: Value) -> bool {
    body.defining_op(value).is_some_and(|op| op.has(Trait::ConstantLike))
}

fn describe(body: &Body, host: Op, nest: Op) -> (Vec<Token>, Instance) {
    let mut inputs = captures(body.op(nest));
    inputs.retain(|&value| !is_constant(body, value));
    let mut numbers: FxHashMap<Value, usize> = inputs.iter().copied().zip(0..).collect();
    let mut tokens: Vec<Token> = inputs.iter().map(|&input| Token::Type(body.ty(input))).collect();
    let mut offsets = Vec::new();
    for op in ops_of(body.op(nest)).into_iter().map(|op| body.op(op)) {
        // The description of a nest may differ, and its other attributes do not.
        tokens.push(Token::Op(op.kind(), if op.id == nest { Attr::UNIT } else { op.attrs() }));
        tokens.extend(op.props().iter().map(|&property| Token::Property(property)));
        tokens.extend(op.segments().iter().map(|&length| Token::Count(length as usize)));
        let blocks = op.regions().flat_map(|region| region.blocks());
        let counts = op
            .regions()
            .map(|region| region.blocks().count())
            .chain(blocks.clone().map(|block| block.ops().count()));
        tokens.extend(
            counts.chain(op.successors().iter().map(|block| block.index())).map(Token::Count),
        );
        for (position, &operand) in op.operands().iter().enumerate() {
            let token = if let Some(offset) = offset_at(op, position) {
                offsets.push(offset);
                Token::Offset
            } else if let Some(value) = body.constant(operand) {
                tokens.push(Token::Type(body.ty(operand)));
                Token::Constant(value)
            } else {
                let next = numbers.len();
                Token::Value(*numbers.entry(operand).or_insert(next))
            };
            tokens.push(token);
        }
        for value in op.results().chain(blocks.flat_map(|block| block.arguments()).copied()) {
            let next = numbers.len();
            tokens.push(Token::Value(*numbers.entry(value).or_insert(next)));
            tokens.push(Token::Type(body.ty(value)));
        }
    }
    (tokens, Instance { host, nest, inputs, offsets })
}

/// The places whose offsets differ within `group`. Those that always agree share an argument.
fn offset_arguments(group: &[Instance]) -> Vec<OffsetArgument> {
    let mut arguments: Vec<OffsetArgument> = Vec::new();
    let mut by_column = FxHashMap::<Vec<i64>, usize>::default();
    for place in 0..group[0].offsets.len() {
        let column: Vec<i64> = group.iter().map(|instance| instance.offsets[place]).collect();
        if column.iter().all(|&offset| offset == column[0]) {
            continue;
        }
        let unit = 1 << column.iter().fold(0, |bits, offset| bits | offset).trailing_zeros();
        let argument = *by_column.entry(column).or_insert(arguments.len());
        if argument == arguments.len() {
            arguments.push(OffsetArgument { places: SmallVec::new(), unit });
        }
        arguments[argument].places.push(place);
    }
    arguments
}

fn split_if_too_varied(group: Vec<Instance>) -> Vec<Vec<Instance>> {
    if offset_arguments(&group).len() <= MOST_OFFSET_ARGUMENTS {
        return vec![group];
    }
    let mut parts: Vec<Vec<Instance>> = Vec::new();
    let mut part_of = FxHashMap::<Vec<i64>, usize>::default();
    for instance in group {
        let part = *part_of.entry(instance.offsets.clone()).or_insert(parts.len());
        parts.resize_with(parts.len().max(part + 1), Vec::new);
        parts[part].push(instance);
    }
    parts
}

fn outline_group(outliner: &mut Outliner, group: &[Instance], position: Position) {
    let cx = outliner.cx;
    let arguments = offset_arguments(group);
    let first = &group[0];
    let host = outliner.body.op(first.host);
    let name = host.symbol_name().and_then(|name| name.as_str(cx)).unwrap_or("host");
    let name = cx.string(&format!("{name}_kernel"));
    let kernel = kernel_of(cx, host.nested().expect("a function is isolated"), first, &arguments);
    let path = outliner.add_kernel(kernel, None, name, position);

    for instance in group {
        let b = &mut Builder::before(cx, outliner.body.nested_mut(instance.host), instance.nest);
        let mut operands = Values::from_slice(&instance.inputs);
        operands
            .extend(arguments.iter().map(|it| b.index(instance.offsets[it.places[0]] / it.unit)));
        let one = b.index(1);
        gpu::LaunchFunc::build(
            b,
            None,
            &[],
            one,
            one,
            one,
            one,
            one,
            one,
            None,
            None,
            None,
            None,
            &operands,
            None,
            &path,
        );
        b.erase(instance.nest);
    }
}

/// A kernel, as yet without a name, in which one thread runs all of the loop.
fn kernel_of(
    cx: &Context,
    host: &Body,
    instance: &Instance,
    arguments: &[OffsetArgument],
) -> OpState {
    let nest = host.op(instance.nest);
    let mut body = Body::new(cx);
    let root = body.add_root();
    let entry = body.add_block(root);
    let b = &mut Builder { cx, body: &mut body, position: Position::end(entry), loc: nest.loc() };
    let mut mapping = Mapping::default();
    for &input in &instance.inputs {
        mapping.values.insert(input, b.add_argument(entry, host.ty(input), host.value_loc(input)));
    }
    let mut offset_of_place = FxHashMap::default();
    for argument in arguments {
        let units = Mixed::Dynamic(b.add_argument(entry, Type::INDEX, nest.loc()));
        let offset = b.mul(units, Mixed::Static(argument.unit)).to_value(b);
        offset_of_place.extend(argument.places.iter().map(|&place| (place, offset)));
    }
    for constant in captures(nest).into_iter().filter(|&value| is_constant(host, value)) {
        let op = host.defining_op(constant).expect("it is a constant");
        b.body.copy_op(Some(host), op.id, Position::end(entry), &mut mapping);
    }
    let copy = b.body.copy_op(Some(host), nest.id, Position::end(entry), &mut mapping);
    b.set_attrs(copy, Attr::EMPTY_DICT);
    gpu::Return::build(b, &[]);

    let mut place = 0;
    for op in ops_of(b.op(copy)) {
        for position in 0..b.op(op).operands().len() {
            if offset_at(b.op(op), position).is_some() {
                if let Some(&offset) = offset_of_place.get(&place) {
                    b.set_operand(op, position, offset);
                }
                place += 1;
            }
        }
    }

    let types: Vec<Type> = b.block(entry).argument_types().collect();
    let mut state = OpState::new(gpu::Func::DEF, nest.loc());
    state.set(cx, gpu::Func::PROPS.function_type, cx.function_type(&types, &[]));
    state.attrs = cx.dict([
        cx.named(gpu::KERNEL_ATTR, Attr::UNIT),
        cx.named(marks::UNSCHEDULED, Attr::UNIT),
        cx.named(marks::DESCRIPTION, cx.string(&description(nest))),
    ]);
    state.nested = Some(Box::new(body));
    state
}

/// What a nest computes and the lengths of its loops, such as `linalg.matmul + 2, 128x512`.
fn description(nest: OpRef) -> String {
    let computes = nest.attr(marks::DESCRIPTION).and_then(|text| text.as_str(nest.cx()));
    let show =
        |length: Mixed| length.as_static().map_or("?".to_owned(), |length| length.to_string());
    let lengths: Vec<String> = lengths_of(nest).into_iter().map(show).collect();
    format!("{}, {}", computes.unwrap_or("a loop"), lengths.join("x"))
}
