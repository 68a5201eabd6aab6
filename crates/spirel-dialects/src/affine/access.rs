//! Reading and writing at indices that a map gives.

use spirel_ir::interfaces::Footprint;
use spirel_ir::prelude::*;

use super::scope::check_inputs;
use crate::rules::{Locality, RANKED_VECTOR, check_count, check_same_element, shape_of};
use crate::syntax::{PrefetchHints, parse_memref_type};

ops! {
    family ACCESS;

    shape {
        operands { memref: MEMREF, indices: [INDEX] }
        props { map: prop::Map }
        results { result: ANY }
        with {
            reads: "memref",
            access_map: access_map,
            parse: parse_access,
            print: print_access,
            verify: verify_access,
        }
    }
    /// Reads an element.
    op Load = "affine.load" {
        types: &[Derived("result", "memref", ELEMENT)],
        access: ("memref", Footprint::Element),
    }
    /// Reads a box of elements along the trailing dimensions.
    op VectorLoad = "affine.vector_load" { access: ("memref", Footprint::Vector(|op| op.result_type())) }

    shape {
        operands { value: ANY, memref: MEMREF, indices: [INDEX] }
        props { map: prop::Map }
        with {
            writes: "memref",
            access_map: access_map,
            parse: parse_access,
            print: print_access,
            verify: verify_access,
        }
    }
    /// Writes an element.
    op Store = "affine.store" {
        types: &[Derived("value", "memref", ELEMENT)],
        access: ("memref", Footprint::Element),
    }
    /// Writes a box of elements along the trailing dimensions.
    op VectorStore = "affine.vector_store" { access: ("memref", Footprint::Vector(|op| op.ty(VectorStore(op).value()))) }

    shape {
        operands { memref: MEMREF, indices: [INDEX] }
        props {
            map: prop::Map,
            is_write = "isWrite": prop::Bool,
            locality_hint = "localityHint": Locality,
            is_data_cache = "isDataCache": prop::Bool,
        }
    }
    /// Hints that an element is about to be used.
    op Prefetch = "affine.prefetch" {
        // It has no result, so as a mere read it would be dead.
        writes: "memref",
        access: ("memref", Footprint::Element),
        access_map: access_map,
        parse: parse_access,
        print: print_access,
        verify: verify_access,
    }
}

const HINTS: PrefetchHints = PrefetchHints {
    is_write: Prefetch::PROPS.is_write,
    locality: Prefetch::PROPS.locality_hint,
    is_data_cache: Prefetch::PROPS.is_data_cache,
};

/// The parts that all ops of this family have. In each, the map is the first property.
pub struct Access<'a> {
    pub memref: Value,
    pub map: &'a spirel_ir::affine::AffineMap,
    pub inputs: &'a [Value],
    /// What is read or written.
    pub value: Option<Value>,
}

impl<'a> Access<'a> {
    /// `op` must be of this family.
    pub fn of(op: OpRef<'a>) -> Self {
        let (stored, rest) = op.operands().split_at(usize::from(is_store(op.def())));
        let value = stored.first().copied().or(op.results().next());
        Self { memref: rest[0], map: Load(op).map(), inputs: &rest[1..], value }
    }
}

fn access_map(op: OpRef<'_>) -> &spirel_ir::affine::AffineMap {
    Access::of(op).map
}

fn is_store(def: &OpDef) -> bool {
    matches!(def.kind, Store::KIND | VectorStore::KIND)
}

fn moves_vector(def: &OpDef) -> bool {
    matches!(def.kind, VectorLoad::KIND | VectorStore::KIND)
}

fn parse_access(p: &mut Parser, state: &mut OpState) -> Result {
    let def = state.def;
    let stored = is_store(def)
        .then(|| p.operand().and_then(|value| p.expect(",").map(|()| value)))
        .transpose()?;
    let memref = p.operand()?;
    let (map, inputs) = p.affine_map_of_values("[", "]")?;
    state.set(p.cx, Load::PROPS.map, &map);
    if def.kind == Prefetch::KIND {
        HINTS.parse(p, state)?
    } else {
        p.attr_dict(state)?
    }
    let (memref_type, element) = parse_memref_type(p)?;
    let ty = if moves_vector(def) { p.expect(",").and_then(|()| p.ty())? } else { element };
    state.operands.extend(stored.map(|value| p.resolve(value, ty)).transpose()?);
    state.operands.push(p.resolve(memref, memref_type)?);
    state.operands.extend(p.resolve_as(&inputs, Type::INDEX)?);
    state.results.extend(def.results.iter().map(|_| ty));
    Ok(())
}

fn print_access(p: &mut Printer, op: OpRef) {
    let Access { memref, map, inputs, value } = Access::of(op);
    p.text(" ").values(&op.operands()[..op.operands().len() - inputs.len()]);
    p.text("[").affine_map_of_values(map, inputs).text("]");
    let Some(value) = value else { return HINTS.print(p, op) };
    p.attr_dict(op, &["map"]).text(" : ").ty(op.ty(memref));
    if moves_vector(op.def()) {
        p.text(", ").ty(op.ty(value));
    }
}

fn verify_access(v: &Verifier, op: OpRef) -> Result {
    let Access { memref, map, inputs, value } = Access::of(op);
    check_count(op, "indices", map.results.len(), shape_of(op, memref).len())?;
    check_inputs(op, inputs, map.dims, map.symbols)?;
    let Some(vector) = value.filter(|_| moves_vector(op.def())) else { return Ok(()) };
    let ty = op.ty(vector);
    ensure!(
        (RANKED_VECTOR.accepts)(v.cx, ty),
        op,
        "needs {}, not {}",
        RANKED_VECTOR.what,
        v.cx.show(ty)
    );
    check_same_element(op, memref, vector)
}
