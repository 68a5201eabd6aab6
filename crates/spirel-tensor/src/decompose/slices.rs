//! An `scf.forall` in which each iteration updates its own slice of some tensors.
//!
//! Each slice is put back where it was taken from, so bufferization updates it in place.

use smallvec::SmallVec;
use spirel_dialects::{Emit, Mixed, MixedList, Values, scf, tensor};
use spirel_ir::types::{Shape, TypeList};
use spirel_ir::{Builder, DYNAMIC, Op, OpDef, OpState, Type, Value};

use super::build::{element_of, sizes_of};

/// For each dimension of a tensor, the one index that a slice has there, or none if it has all.
/// The slice keeps only the dimensions of the latter kind.
pub type Place = SmallVec<[Option<Value>; 4]>;

/// The place of one element.
pub fn element_at(indices: &[Value]) -> Place {
    indices.iter().copied().map(Some).collect()
}

/// The place of the row along `dim` that has these other indices.
pub fn row_at(others: &[Value], dim: usize) -> Place {
    let mut place = element_at(others);
    place.insert(dim, None);
    place
}

/// At each point of a grid, `locate` gives a place in each of `tensors`, and `update` turns the
/// slices there into new ones. No two points may share an element. Returns the updated tensors.
pub fn update_slices<const N: usize>(
    b: &mut Builder,
    grid: &[Mixed],
    tensors: [Value; N],
    locate: impl FnOnce(&mut Builder, &[Value]) -> [Place; N],
    update: impl FnOnce(&mut Builder, &[Value], [Value; N]) -> Values,
) -> Values {
    let sizes = tensors.map(|tensor| sizes_of(b, tensor));
    // A grid of no dimension gets a loop of one step, so that the work is still a kernel's.
    let (upper, dynamic_upper) =
        Mixed::split(if grid.is_empty() { &[Mixed::Static(1)] } else { grid });
    let loops = upper.len();
    let [lower, step] = [0, 1].map(|number| Shape::from_elem(number, loops));
    let types = b.types_of(&tensors);
    let forall =
        scf::Forall::build(b, &types, &[], &dynamic_upper, &[], &tensors, &lower, &upper, &step);
    let mut argument_types = TypeList::from_elem(Type::INDEX, loops);
    argument_types.extend(types);

    b.fill_region(forall, 0, &argument_types, |b, arguments| {
        let point = &arguments[..grid.len()];
        let shared = &arguments[loops..];
        let places = locate(b, point);
        let slices = std::array::from_fn(|at| {
            let kept = places[at].iter().zip(&sizes[at]).filter(|(index, _)| index.is_none());
            let shape: Shape = kept.map(|(_, size)| size.as_static().unwrap_or(DYNAMIC)).collect();
            let ty = b.cx.tensor_type(&shape, element_of(b, shared[at]));
            let op = slice_op(
                b,
                tensor::ExtractSlice::DEF,
                Some(ty),
                &[shared[at]],
                &places[at],
                &sizes[at],
            );
            b.op(op).result(0)
        });
        let updated = update(b, point, slices);
        let terminator = scf::InParallel::build(b);
        b.fill_region(terminator, 0, &[], |b, _| {
            for (at, &slice) in updated.iter().enumerate() {
                let def = tensor::ParallelInsertSlice::DEF;
                slice_op(b, def, None, &[slice, shared[at]], &places[at], &sizes[at]);
            }
        });
    });
    b.results_of(forall)
}

/// An op that takes `tensors`, and then the offsets, the sizes and the strides of `place`.
fn slice_op(
    b: &mut Builder,
    def: &'static OpDef,
    result: Option<Type>,
    tensors: &[Value],
    place: &Place,
    whole_sizes: &[Mixed],
) -> Op {
    let offsets: MixedList =
        place.iter().map(|index| index.map_or(Mixed::Static(0), Mixed::Dynamic)).collect();
    let size =
        |(index, &whole): (&Option<Value>, &Mixed)| index.map_or(whole, |_| Mixed::Static(1));
    let sizes: MixedList = place.iter().zip(whole_sizes).map(size).collect();
    let strides = MixedList::from_elem(Mixed::Static(1), place.len());

    let mut state = OpState::new(def, b.loc);
    state.results.extend(result);
    for &tensor in tensors {
        state.add_group(tensor);
    }
    // All ops on slices have the same properties.
    let props = tensor::ExtractSlice::PROPS;
    for (prop, list) in [
        (props.static_offsets, offsets),
        (props.static_sizes, sizes),
        (props.static_strides, strides),
    ] {
        let (constants, operands) = Mixed::split(&list);
        state.add_group(&operands[..]);
        state.set(b.cx, prop, &constants);
    }
    b.insert(&mut state)
}
