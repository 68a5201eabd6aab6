//! The declarations of the grammar-driven ops and type, and their rules.

use spirel_ir::attrs::AttrList;
use spirel_ir::def::Fields;
use spirel_ir::grammar::{Opcode, OpenCl};
use spirel_ir::interfaces::FunctionExit;
use spirel_ir::prelude::*;

use super::syntax::{parse_op, parse_type, print_op, print_type};
use super::{InstructionId, Piece, encode_arguments};

ops! {
    family EXTENDED;

    shape {
        operands { inputs: [ANY] }
        props { opcode: prop::I32, arguments: prop::Array, set: Option<prop::Str> }
        results { result: (ANY?) }
        with { parse: parse_op, print: print_op, verify: verify_op }
    }
    /// Any instruction in a function. Each `unit` among its arguments is its next operand.
    op AnyOp = "spirv.op";
    /// Any instruction that ends a block and names no other block.
    op Exit = "spirv.exit" {
        traits: [Terminator],
        function_exit: FunctionExit::Abort,
    }

    shape {
        props { opcode: prop::I32, arguments: prop::Array, set: Option<prop::Str> }
        options { sym_name: Option<prop::SymbolName>, ty = "type": Option<prop::AnyType> }
    }
    /// Any instruction outside functions. Its result, if it has one, is a symbol.
    op Declare = "spirv.declare" {
        traits: [DefinesSymbol],
        parents: &["spirv.module"],
        parse: parse_op,
        print: print_op,
        verify: verify_declare,
    }

    shape {
        operands { input: ANY }
        results { result: ANY }
    }
    /// Its operand's id, with more decorations or seen as another type. It is no instruction.
    op Alias = "spirv.alias" {
        syntax: "$input attr-dict `:` type($input) `to` type($result)",
    }
}

records! {
    /// `!spirv.type<Sampler>`: any `OpType...` instruction, with its decorations.
    ty AnyType = "spirv.type" { opcode: prop::I32, arguments: prop::Array, decorations: prop::Any }
        with { parse: parse_type, print: print_type, verify: verify_type };
}

impl AnyType<'_> {
    pub fn instruction(self) -> InstructionId {
        InstructionId { set: None, number: self.opcode() as u32 }
    }
}

/// An instruction of `OpenCL.std` that the dialect has no op for.
pub fn call_opencl(b: &mut Builder, instruction: OpenCl, ty: Type, operands: &[Value]) -> Value {
    let marks: AttrList = operands.iter().map(|_| Attr::UNIT).collect();
    let set = Some(b.cx.string("OpenCL.std"));
    let op = AnyOp::build(b, Some(ty), operands, instruction.0.into(), &marks, set);
    b.op(op).result(0)
}

/// The arguments of a `spirv.op`, `spirv.exit` or `spirv.declare`.
pub fn arguments_of(op: OpRef<'_>) -> &[Attr] {
    op.get(AnyOp::PROPS.arguments)
}

/// Checks the arguments, and returns the instruction.
fn verify_arguments(v: &Verifier, op: OpRef) -> Result<InstructionId> {
    let (cx, Some(id)) = (v.cx, InstructionId::of(op)) else { unreachable!("one of the three") };
    let known = id.set.is_some() || id.info(cx).is_some();
    ensure!(known, op, "has the opcode {}, which SPIR-V lacks", id.number);
    let name = id.name(cx).unwrap_or("of this number");
    ensure!(!is_structure(id.opcode()), op, "cannot be {name}, which other ops stand for");
    let pieces = encode_arguments(cx, id.inputs(cx), arguments_of(op))
        .map_err(|why| op.error(format!("{name} {why}")))?;
    let marks = pieces.iter().filter(|piece| matches!(piece, Piece::Operand)).count();
    let count = op.operands().len();
    ensure!(marks == count, op, "has {count} operands, but its arguments place {marks}");
    for symbol in arguments_of(op).iter().filter_map(|argument| argument.as_flat_symbol(cx)) {
        let shown = || cx.show_symbol(symbol);
        ensure!(v.lookup(&[symbol]).is_some(), op, "names `{}`, which is not defined", shown());
    }
    Ok(id)
}

/// Whether functions, blocks and the edges between them are made of this instruction.
fn is_structure(opcode: Opcode) -> bool {
    use Opcode as Op;
    matches!(
        opcode,
        Op::Function
            | Op::FunctionParameter
            | Op::FunctionEnd
            | Op::Label
            | Op::Phi
            | Op::LoopMerge
            | Op::SelectionMerge
            | Op::Branch
            | Op::BranchConditional
            | Op::Switch
    )
}

fn verify_op(v: &Verifier, op: OpRef) -> Result {
    let (typed, _) = verify_arguments(v, op)?.outputs(v.cx);
    ensure!(typed || op.results().len() == 0, op, "has a result, but its instruction has none");
    Ok(())
}

fn verify_declare(v: &Verifier, op: OpRef) -> Result {
    let (typed, named) = verify_arguments(v, op)?.outputs(v.cx);
    let declare = Declare(op);
    ensure!(typed || declare.ty().is_none(), op, "has a type, but its instruction has none");
    ensure!(named || declare.sym_name().is_none(), op, "has a name, but its instruction no result");
    Ok(())
}

fn verify_type(cx: &Context, fields: &Fields) -> Result<(), String> {
    let ty = AnyType(cx, fields);
    let id = ty.instruction();
    let name = ty.instruction().name(cx).unwrap_or_default();
    let pieces = encode_arguments(cx, id.inputs(cx), ty.arguments());
    match pieces.map_err(|why| format!("`Op{name}` {why}"))? {
        pieces if pieces.iter().any(|piece| matches!(piece, Piece::Operand)) => {
            Err("a type cannot depend on a value".into())
        }
        _ => Ok(()),
    }
}
