//! Reading and writing elements.

use spirel_ir::interfaces::Footprint;
use spirel_ir::prelude::*;

use super::fold::bypass_cast;
use crate::arith::{AtomicRMWKind, combines};
use crate::rules::{
    Alignment, Locality, check_compatible_shapes, check_indices, check_same_element, check_types,
    check_yields,
};
use crate::syntax::{PrefetchHints, parse_indices, parse_memref_type};

const ATOMIC: Constraint = Constraint::new("a signless integer or a float", |cx, ty| {
    ty.is_signless_int(cx) || ty.is_float(cx)
});

ops! {
    family ACCESS;

    shape {
        operands { memref: MEMREF, indices: [INDEX] }
        options { nontemporal: OptionalOr<prop::Bool, 0>, alignment: Option<Alignment> }
        results { result: ANY }
    }
    /// Reads an element.
    op Load = "memref.load" {
        reads: "memref",
        access: ("memref", Footprint::Element),
        types: &[Derived("result", "memref", ELEMENT)],
        syntax: "$memref `[` $indices `]` attr-dict `:` type($memref)",
        verify: |_, op| check_indices(op, Load(op).memref(), Load(op).indices()),
        canonicalize: bypass_cast,
    }

    shape {
        operands { value: ANY, memref: MEMREF, indices: [INDEX] }
        options { nontemporal: OptionalOr<prop::Bool, 0>, alignment: Option<Alignment> }
    }
    /// Writes an element.
    op Store = "memref.store" {
        writes: "memref",
        access: ("memref", Footprint::Element),
        types: &[Derived("value", "memref", ELEMENT)],
        syntax: "$value `,` $memref `[` $indices `]` attr-dict `:` type($memref)",
        verify: |_, op| check_indices(op, Store(op).memref(), Store(op).indices()),
        canonicalize: bypass_cast,
    }

    shape { operands { source: ANY_MEMREF, target: ANY_MEMREF } }
    /// Copies all elements.
    op CopyOp = "memref.copy" {
        reads: "source",
        writes: "target",
        syntax: "$source `,` $target attr-dict `:` type($source) `to` type($target)",
        verify: verify_copy,
    }

    shape {
        operands { value: ATOMIC, memref: MEMREF, indices: [INDEX] }
        props { kind: AtomicRMWKind }
        results { result: ATOMIC }
    }
    /// Combines an element with `value` in one step, and gives what the element was.
    op AtomicRMW = "memref.atomic_rmw" {
        reads: "memref",
        writes: "memref",
        access: ("memref", Footprint::Element),
        types: &[Same("value result"), Derived("value", "memref", ELEMENT)],
        syntax: "$kind $value `,` $memref `[` $indices `]` attr-dict \
                 `:` `(` type($value) `,` type($memref) `)` `->` type($result)",
        verify: verify_atomic,
        canonicalize: bypass_cast,
    }

    shape {
        operands { memref: MEMREF, indices: [INDEX] }
        results { result: ATOMIC }
        regions { atomic_body: ONE_BLOCK }
    }
    /// Replaces an element, in one step, by what its region makes of it.
    op GenericAtomicRMW = "memref.generic_atomic_rmw" {
        reads: "memref",
        writes: "memref",
        access: ("memref", Footprint::Element),
        types: &[Derived("result", "memref", ELEMENT)],
        implicit_terminator: "memref.atomic_yield",
        parse: parse_generic_atomic,
        print: print_generic_atomic,
        verify: verify_generic_atomic,
        verify_regions: check_yields,
    }

    shape { operands { value: ANY } }
    /// Gives the new value of the element.
    op AtomicYield = "memref.atomic_yield" {
        traits: [Pure, Terminator, ReturnLike],
        parents: &["memref.generic_atomic_rmw"],
        syntax: "$value attr-dict `:` type($value)",
    }

    shape {
        operands { memref: MEMREF, indices: [INDEX] }
        props {
            is_write = "isWrite": prop::Bool,
            locality_hint = "localityHint": Locality,
            is_data_cache = "isDataCache": prop::Bool,
        }
    }
    /// Hints that an element is about to be used.
    op Prefetch = "memref.prefetch" {
        // It has no result, so as a mere read it would be dead.
        writes: "memref",
        access: ("memref", Footprint::Element),
        parse: parse_prefetch,
        print: print_prefetch,
        verify: |_, op| check_indices(op, Prefetch(op).memref(), Prefetch(op).indices()),
    }
}

const HINTS: PrefetchHints = PrefetchHints {
    is_write: Prefetch::PROPS.is_write,
    locality: Prefetch::PROPS.locality_hint,
    is_data_cache: Prefetch::PROPS.is_data_cache,
};

/// Reads `%memref[%i] ... : type`, where `middle` reads the dots, and returns the element type.
fn parse_element(
    p: &mut Parser,
    state: &mut OpState,
    middle: impl FnOnce(&mut Parser, &mut OpState) -> Result,
) -> Result<Type> {
    let memref = p.operand()?;
    let indices = parse_indices(p, "[", "]")?;
    middle(p, state)?;
    let (ty, element) = parse_memref_type(p)?;
    state.add_group(p.resolve(memref, ty)?);
    state.add_group(&indices[..]);
    Ok(element)
}

fn print_element(p: &mut Printer, op: OpRef) {
    p.text(" ").value(op.operand(0)).text("[").values(op.operand_group(1)).text("]");
}

fn parse_prefetch(p: &mut Parser, state: &mut OpState) -> Result {
    parse_element(p, state, |p, state| HINTS.parse(p, state)).map(drop)
}

fn print_prefetch(p: &mut Printer, op: OpRef) {
    print_element(p, op);
    HINTS.print(p, op);
}

fn parse_generic_atomic(p: &mut Parser, state: &mut OpState) -> Result {
    let element = parse_element(p, state, |_, _| Ok(()))?;
    state.results.push(element);
    p.plain_region(state, &[])?;
    p.attr_dict(state)
}

fn print_generic_atomic(p: &mut Printer, op: OpRef) {
    print_element(p, op);
    p.text(" : ").ty(op.operand_type(0)).text(" ");
    p.region(op, op.region(0), RegionStyle::LABELLED).attr_dict(op, &[]);
}

fn verify_copy(_: &Verifier, op: OpRef) -> Result {
    check_same_element(op, op.operand(0), op.operand(1))?;
    check_compatible_shapes(op, op.operand(0), op.operand(1))
}

fn verify_atomic(v: &Verifier, op: OpRef) -> Result {
    let atomic = AtomicRMW(op);
    let ty = op.result_type();
    if let Some(combiner) = atomic.kind().combiner() {
        ensure!(
            combines(v.cx, combiner, ty),
            op,
            "cannot apply `{}` to {}",
            combiner.name,
            v.cx.show(ty)
        );
    }
    check_indices(op, atomic.memref(), atomic.indices())
}

fn verify_generic_atomic(_: &Verifier, op: OpRef) -> Result {
    let body = op.region(0).block();
    check_types(op, "the arguments of its body", body.argument_types(), op.result_types())?;
    match body.ops().find(|inner| !inner.effects_satisfy(&|op| op.has(NoEffect))) {
        Some(inner) => Err(inner.error("has an effect, so it cannot be in an atomic update")),
        None => check_indices(op, op.operand(0), op.operand_group(1)),
    }
}
