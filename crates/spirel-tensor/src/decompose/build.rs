//! Short ways to build the ops that the rules are made of.

use smallvec::SmallVec;
use spirel_dialects::linalg::{self, IteratorType};
use spirel_dialects::{Emit, Mixed, MixedList, ToValue, Values, arith, tensor};
use spirel_ir::affine::AffineMap;
use spirel_ir::interfaces::DimList;
use spirel_ir::types::{Shape, TypeList};
use spirel_ir::{Builder, DYNAMIC, Mapping, Op, Type, Value};

pub fn shape_of<'a>(b: &Builder<'a>, tensor: Value) -> &'a [i64] {
    b.ty(tensor).shape(b.cx).expect("the tensor is ranked")
}

pub fn element_of(b: &Builder, tensor: Value) -> Type {
    b.ty(tensor).element(b.cx).expect("a tensor has elements")
}

pub fn size_of(b: &mut Builder, tensor: Value, dim: usize) -> Mixed {
    match shape_of(b, tensor)[dim] {
        DYNAMIC => {
            let dim = b.index(dim as i64);
            Mixed::Dynamic(tensor::Dim::build(b, Type::INDEX, tensor, dim))
        }
        size => Mixed::Static(size),
    }
}

pub fn sizes_of(b: &mut Builder, tensor: Value) -> MixedList {
    (0..shape_of(b, tensor).len()).map(|dim| size_of(b, tensor, dim)).collect()
}

/// Those of `sizes` that the type `ty` leaves open.
fn dynamic_sizes(b: &mut Builder, ty: Type, sizes: &[Mixed]) -> Values {
    let shape = ty.shape(b.cx).expect("the tensor is ranked");
    let open = shape.iter().zip(sizes).filter(|(stated, _)| **stated == DYNAMIC);
    open.map(|(_, size)| size.to_value(b)).collect()
}

pub fn empty(b: &mut Builder, sizes: &[Mixed], element: Type) -> Value {
    let (shape, dynamic_sizes): (Shape, _) = Mixed::split(sizes);
    tensor::Empty::build(b, b.cx.tensor_type(&shape, element), &dynamic_sizes)
}

/// An empty tensor of the very type and sizes of `model`.
pub fn empty_like(b: &mut Builder, model: Value) -> Value {
    let sizes = sizes_of(b, model);
    empty_of_type(b, b.ty(model), &sizes)
}

/// An empty tensor of the type `ty`, which takes what that leaves open from `sizes`.
pub fn empty_of_type(b: &mut Builder, ty: Type, sizes: &[Mixed]) -> Value {
    let dynamic_sizes = dynamic_sizes(b, ty, sizes);
    tensor::Empty::build(b, ty, &dynamic_sizes)
}

/// `destination` with `number` in each element.
pub fn fill(b: &mut Builder, destination: Value, number: f64) -> Value {
    let element = element_of(b, destination);
    let value = arith::float_constant(b, element, number);
    let ty = b.ty(destination);
    let op = linalg::Fill::build(b, &[ty], &[value], &[destination]);
    b.fill_region(op, 0, &[element; 2], |b, arguments| linalg::Yield::build(b, &arguments[..1]));
    b.op(op).result(0)
}

/// A tensor of the type `ty`, whose elements `element` builds from their indices.
pub fn generate(
    b: &mut Builder,
    ty: Type,
    sizes: &[Mixed],
    element: impl FnOnce(&mut Builder, &[Value]) -> Value,
) -> Value {
    let dynamic_sizes = dynamic_sizes(b, ty, sizes);
    let result = tensor::Generate::build(b, ty, &dynamic_sizes);
    b.fill_region(result, 0, &TypeList::from_elem(Type::INDEX, sizes.len()), |b, indices| {
        let value = element(b, indices);
        tensor::Yield::build(b, value);
    });
    result
}

pub fn extract(b: &mut Builder, tensor: Value, indices: &[Value]) -> Value {
    tensor::Extract::build(b, element_of(b, tensor), tensor, indices)
}

pub fn insert(b: &mut Builder, element: Value, tensor: Value, indices: &[Value]) -> Value {
    tensor::Insert::build(b, b.ty(tensor), element, tensor, indices)
}

/// An integer as one of the type `to`, where one of the two types is `index`.
pub fn index_cast(b: &mut Builder, value: Value, to: Type) -> Value {
    if b.ty(value) == to { value } else { b.simple(arith::IndexCast::DEF, to, &[value]) }
}

/// `others`, with `index` put in at `dim`.
pub fn with_index(others: &[Value], dim: usize, index: Value) -> Values {
    let mut indices = Values::from_slice(others);
    indices.insert(dim, index);
    indices
}

/// An `scf.for` that counts from `first` to below `end`.
pub fn count(
    b: &mut Builder,
    first: i64,
    end: Mixed,
    inits: &[Value],
    body: impl FnOnce(&mut Builder, Value, &[Value]) -> Values,
) -> Values {
    let range = [b.index(first), end.to_value(b), b.index(1)];
    b.for_loop(range, inits, body)
}

/// Copies the region of `op` here, and returns the one value that it yields for these arguments.
pub fn inline_region(b: &mut Builder, op: Op, arguments: &[Value]) -> Value {
    let block = b.op(op).region(0).block();
    let mut mapping = Mapping::default();
    mapping.values.extend(block.arguments().iter().copied().zip(arguments.iter().copied()));
    let mut ops: SmallVec<[Op; 8]> = block.ops().map(|op| op.id).collect();
    let terminator = ops.pop().expect("a block has a terminator");
    let here = b.position;
    for op in ops {
        b.copy_op(None, op, here, &mut mapping);
    }
    mapping.value(b.op(terminator).operand(0))
}

/// An operand of a `linalg.generic`, and the loop that runs along each of its dimensions.
#[derive(Clone)]
pub struct Indexed {
    tensor: Value,
    loops: DimList,
}

impl Indexed {
    pub fn new(tensor: Value, loops: impl IntoIterator<Item = usize>) -> Self {
        Self { tensor, loops: loops.into_iter().collect() }
    }

    /// With the first loops, in order.
    pub fn plain(b: &Builder, tensor: Value) -> Self {
        Self::new(tensor, 0..shape_of(b, tensor).len())
    }
}

/// A `linalg.generic`, whose reductions are the loops that its outputs lack. `body` gets an element
/// of each operand, and builds the new element of each output.
pub fn generic_with_outputs(
    b: &mut Builder,
    inputs: &[Indexed],
    outputs: &[Indexed],
    body: impl FnOnce(&mut Builder, &[Value]) -> Values,
) -> Values {
    let cx = b.cx;
    let operands = || inputs.iter().chain(outputs);
    let loops = operands().flat_map(|operand| &operand.loops).max().map_or(0, |last| last + 1);
    let map = |operand: &Indexed| {
        let results = operand.loops.iter().map(|&dim| cx.affine_dim(dim as u32)).collect();
        cx.map_attr(AffineMap { dims: loops as u32, symbols: 0, results })
    };
    let iterator = |dim| {
        let is_parallel = outputs[0].loops.contains(&dim);
        cx.enum_attr(if is_parallel { IteratorType::Parallel } else { IteratorType::Reduction })
    };
    let maps: Vec<_> = operands().map(map).collect();
    let iterators: Vec<_> = (0..loops).map(iterator).collect();
    let tensors: Values = operands().map(|operand| operand.tensor).collect();
    let elements: TypeList = tensors.iter().map(|&tensor| element_of(b, tensor)).collect();
    let (inputs, outputs) = tensors.split_at(inputs.len());
    let types = b.types_of(outputs);
    let op = linalg::Generic::build(b, &types, inputs, outputs, &maps, &iterators);
    b.fill_region(op, 0, &elements, |b, elements| {
        let yielded = body(b, elements);
        linalg::Yield::build(b, &yielded);
    });
    b.results_of(op)
}

/// The same with one output.
pub fn generic(
    b: &mut Builder,
    inputs: &[Indexed],
    output: Indexed,
    body: impl FnOnce(&mut Builder, &[Value]) -> Value,
) -> Value {
    generic_with_outputs(b, inputs, &[output], |b, elements| {
        Values::from_elem(body(b, elements), 1)
    })[0]
}
