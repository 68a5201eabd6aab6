//! ARM's graphs of operations on tensors.

use grammar::Capability;

use super::function::{check_definition, check_types, print_attrs_and_body};
use crate::prelude::*;
use crate::syntax::TRAILING;
use crate::{Requirement, extension};

const GRAPHS: Requirement = extension(&["SPV_ARM_graph"], &[Capability::GraphARM]);

ops! {
    family GRAPH_OPS;

    shape {
        props { sym_name: prop::SymbolName, function_type: prop::Signature }
        options {
            arg_attrs: Option<prop::Dicts>,
            res_attrs: Option<prop::Dicts>,
            entry_point: Option<prop::Bool>,
        }
        regions { contents: ANY_BLOCKS }
    }
    /// A dataflow graph from tensors to tensors.
    op GraphARM = "spirv.ARM.Graph" {
        opcode: Opcode::GraphARM,
        availability: &GRAPHS,
        traits: [Isolated, FunctionLike, DefinesSymbol, AllocationScope],
        parse: parse_graph,
        print: |p, op| print_attrs_and_body(p.text(" ").symbol(GraphARM(op).sym_name()).signature(op), op),
        verify: verify_graph,
    }

    shape {
        props { graph_constant_id: prop::I32 }
        results { output: ARM_TENSOR }
    }
    /// A tensor whose contents the client gives by its number.
    op GraphConstantARM = "spirv.ARM.GraphConstant" {
        opcode: Opcode::GraphConstantARM,
        availability: &GRAPHS,
        traits: [Pure],
        syntax: "attr-dict `:` type($output)",
        verify: |v, op| enclosing_graph(v, op).map(drop),
    }

    shape { props { function = "fn": prop::FlatSymbol, interface: props::Symbols } }
    /// Offers a graph to the client, with the variables of its inputs and outputs.
    op GraphEntryPointARM = "spirv.ARM.GraphEntryPoint" {
        opcode: Opcode::GraphEntryPointARM,
        availability: &GRAPHS,
        syntax: "$function `` custom<Trailing>($interface) attr-dict",
        directives: &[TRAILING],
        verify: in_module,
    }

    shape { operands { value: [ARM_TENSOR] } }
    /// Ends a graph with its outputs.
    op GraphOutputsARM = "spirv.ARM.GraphOutputs" {
        availability: &GRAPHS,
        traits: [Pure, Terminator],
        syntax: "$value attr-dict `:` type($value)",
        verify: verify_outputs,
    }
}

fn parse_graph(p: &mut Parser, state: &mut OpState) -> Result {
    p.prop(state, GraphARM::PROPS.sym_name)?;
    let signature = p.signature(state)?;
    p.attr_dict_with_keyword(state)?;
    p.function_body(state, &signature)
}

fn verify_graph(v: &Verifier, op: OpRef) -> Result {
    let Some(signature) = op.signature() else { return Ok(()) };
    check_definition(v, op, &signature.inputs)?;
    ensure!(!signature.results.is_empty(), op, "needs at least one result");
    match signature.inputs.iter().chain(&signature.results).find(|&&ty| !(ARM_TENSOR.accepts)(v.cx, ty)) {
        Some(&odd) => Err(op.error(format!("takes and gives only `!spirv.arm.tensor`, not {}", v.cx.show(odd)))),
        None => Ok(()),
    }
}

fn enclosing_graph<'a>(v: &'a Verifier, op: OpRef<'a>) -> Result<GraphARM<'a>> {
    let graph = enclosing_function(v, op).ok().and_then(OpRef::cast);
    graph.ok_or_else(|| op.error("must be in a `spirv.ARM.Graph`"))
}

fn verify_outputs(v: &Verifier, op: OpRef) -> Result {
    let results = enclosing_graph(v, op)?.signature().map(|signature| &signature.results[..]);
    check_types(op, "gives", results.unwrap_or_default(), op.operand_types())
}
