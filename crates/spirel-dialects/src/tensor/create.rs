//! New tensors.

use spirel_ir::prelude::*;

use crate::mixed::check_list;
use crate::rules::{
    check_count, check_dimension, check_same_element, check_types, count_dynamic, element_of,
    may_be_equal, shape_of, terminator,
};
use crate::syntax::name_after_op;
use crate::{Mixed, MixedList};

ops! {
    family CREATE;

    shape { operands { dynamic_sizes: [INDEX] } results { result: TENSOR } }
    /// A tensor that has a shape, but no contents to rely on.
    op Empty = "tensor.empty" {
        traits: [Pure],
        syntax: "`(` $dynamic_sizes `)` attr-dict `:` type($result)",
        verify: |_, op| check_sizes(op, op.operands()),
    }

    shape { operands { input: ANY, dynamic_sizes: [INDEX] } results { result: TENSOR } }
    /// A tensor with one value in all elements.
    op Splat = "tensor.splat" {
        traits: [Pure],
        types: &[Derived("input", "result", ELEMENT)],
        syntax: "$input (`[` $dynamic_sizes^ `]`)? attr-dict `:` type($result)",
        names: name_after_op,
        verify: |_, op| check_sizes(op, Splat(op).dynamic_sizes()),
    }

    shape { operands { elements: [ANY] } results { result: TENSOR } }
    /// A tensor of these elements, in row-major order.
    op FromElements = "tensor.from_elements" {
        traits: [Pure],
        types: &[Derived("elements", "result", ELEMENT)],
        syntax: "$elements attr-dict `:` type($result)",
        names: name_after_op,
        verify: verify_from_elements,
    }

    shape { operands { dynamic_extents: [INDEX] } results { result: TENSOR } regions { contents: ONE_BLOCK } }
    /// A tensor whose elements the region computes from their indices.
    op Generate = "tensor.generate" {
        traits: [RecursiveEffects],
        implicit_terminator: "tensor.yield",
        syntax: "$dynamic_extents $contents attr-dict `:` type($result)",
        names: |namer, op| namer.name(op.result(0), "generated"),
        verify: |_, op| check_sizes(op, op.operands()),
        verify_regions: verify_generator,
    }

    shape {
        operands { source: TENSOR, low: [INDEX], high: [INDEX] }
        props { static_low: prop::I64s, static_high: prop::I64s }
        options { nofold: prop::Flag }
        results { result: TENSOR }
        regions { contents: ONE_BLOCK }
    }
    /// A tensor with a border, whose elements the region computes from their indices.
    op Pad = "tensor.pad" {
        traits: [RecursiveEffects],
        implicit_terminator: "tensor.yield",
        syntax: "$source (`nofold` $nofold^)? `low` `` custom<DynamicIndexList>($low, $static_low) \
                 `high` `` custom<DynamicIndexList>($high, $static_high) $contents attr-dict \
                 `:` type($source) `to` type($result)",
        names: |namer, op| namer.name(op.result(0), "padded"),
        verify: verify_pad,
        verify_regions: verify_generator,
    }

    shape { operands { inputs: [TENSOR] } props { dim: prop::I64 } results { result: TENSOR } }
    /// Tensors one after the other along a dimension.
    op Concat = "tensor.concat" {
        traits: [Pure],
        syntax: "`dim` `(` $dim `)` $inputs attr-dict `:` functional-type(operands, results)",
        names: name_after_op,
        verify: verify_concat,
    }

    shape { operands { value: ANY } }
    /// Gives an element of the tensor being made.
    op Yield = "tensor.yield" {
        traits: [Pure, Terminator, ReturnLike],
        parents: &["tensor.generate", "tensor.pad"],
        syntax: "$value attr-dict `:` type($value)",
    }
}

impl Pad<'_> {
    /// The widths of the border before and after the source.
    pub fn borders(self) -> [MixedList; 2] {
        [Mixed::list(self.static_low(), self.low()), Mixed::list(self.static_high(), self.high())]
    }
}

fn check_sizes(op: OpRef, sizes: &[Value]) -> Result {
    check_count(op, "dynamic sizes", sizes.len(), count_dynamic(shape_of(op, op.result(0))))
}

fn verify_from_elements(v: &Verifier, op: OpRef) -> Result {
    let count =
        op.result_type().element_count(v.cx).ok_or_else(|| op.error("needs a static shape"))?;
    check_count(op, "elements", op.operands().len(), count as usize)
}

fn verify_generator(_: &Verifier, op: OpRef) -> Result {
    let block = op.region(0).block();
    let result = op.result(0);
    check_types(
        op,
        "the arguments of its region",
        block.argument_types(),
        shape_of(op, result).iter().map(|_| Type::INDEX),
    )?;
    check_types(
        op,
        "what its region yields",
        terminator(block).operand_types(),
        [element_of(op, result)].into_iter(),
    )
}

fn verify_pad(_: &Verifier, op: OpRef) -> Result {
    let pad = Pad(op);
    let source = shape_of(op, pad.source());
    let result = shape_of(op, pad.result());
    check_same_element(op, pad.source(), pad.result())?;
    check_count(op, "dimensions in its result", result.len(), source.len())?;
    for (constants, operands) in [(pad.static_low(), pad.low()), (pad.static_high(), pad.high())] {
        check_count(op, "widths on each side", constants.len(), source.len())?;
        check_list(op, "widths", constants, operands)?;
    }
    for (dim, &found) in result.iter().enumerate() {
        let parts = [source[dim], pad.static_low()[dim], pad.static_high()[dim]];
        let size = if parts.contains(&DYNAMIC) {
            DYNAMIC
        } else {
            parts.into_iter().fold(0, i64::saturating_add)
        };
        ensure!(
            size == found || size == DYNAMIC,
            op,
            "makes dimension {dim} {size} long, which its result must state"
        );
    }
    Ok(())
}

fn verify_concat(_: &Verifier, op: OpRef) -> Result {
    let concat = Concat(op);
    let result = shape_of(op, concat.result());
    ensure!(!concat.inputs().is_empty(), op, "needs at least one input");
    check_dimension(op, concat.result(), concat.dim())?;
    for &input in concat.inputs() {
        check_same_element(op, input, concat.result())?;
        check_count(op, "dimensions in an input", shape_of(op, input).len(), result.len())?;
    }
    for (dim, &found) in result.iter().enumerate() {
        let sizes = concat.inputs().iter().map(|&input| shape_of(op, input)[dim]);
        if dim as i64 != concat.dim() {
            let mut known = sizes.chain([found]).filter(|&size| size != DYNAMIC);
            let first = known.next();
            ensure!(
                known.all(|size| Some(size) == first),
                op,
                "has different sizes in dimension {dim}"
            );
        } else if sizes.clone().all(|size| size != DYNAMIC) {
            let sum = sizes.fold(0, i64::saturating_add);
            ensure!(
                may_be_equal(sum, found),
                op,
                "makes dimension {dim} {sum} long, but its result has {found}"
            );
        }
    }
    Ok(())
}
