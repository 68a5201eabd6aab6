//! Loads, stores and pointer arithmetic.

use grammar::MemoryAccess;
use spirel_ir::text::OperandName;

use crate::Constant;
use spirel_ir::interfaces::ViewLike;

use crate::prelude::*;
use crate::props::Alignment;
use crate::syntax::{AccessProps, print_quoted, quoted};

ops! {
    family MEMORY_OPS;

    shape {
        operands { ptr: POINTER }
        options { memory_access: Option<MemoryAccess>, alignment: Option<Alignment> }
        results { value: VALUE }
    }
    /// Reads through a pointer.
    op Load = "spirv.Load" {
        opcode: Opcode::Load,
        // It may be volatile.
        traits: [SideEffects],
        reads: "ptr",
        types: &[Derived("value", "ptr", POINTEE)],
        parse: parse_load,
        print: print_access,
        verify: verify_access,
    }

    shape {
        operands { ptr: POINTER, value: VALUE }
        options { memory_access: Option<MemoryAccess>, alignment: Option<Alignment> }
    }
    /// Writes through a pointer.
    op Store = "spirv.Store" {
        opcode: Opcode::Store,
        // It may be volatile.
        traits: [SideEffects],
        writes: "ptr",
        types: &[Derived("value", "ptr", POINTEE)],
        parse: parse_store,
        print: print_access,
        verify: verify_access,
    }

    shape {
        operands { target: POINTER, source: POINTER }
        options {
            memory_access: Option<MemoryAccess>,
            alignment: Option<Alignment>,
            source_memory_access: Option<MemoryAccess>,
            source_alignment: Option<Alignment>,
        }
    }
    /// Copies what one pointer points to, to where another does.
    op CopyMemory = "spirv.CopyMemory" {
        opcode: Opcode::CopyMemory,
        // It may be volatile.
        traits: [SideEffects],
        reads: "source",
        writes: "target",
        parse: parse_copy,
        print: print_copy,
        verify: verify_copy,
    }

    shape {
        operands { base_ptr: POINTER, indices: [INTEGER] }
        results { component_ptr: POINTER }
    }
    /// A pointer to a part of what a pointer points to.
    op AccessChain = "spirv.AccessChain" {
        opcode: Opcode::AccessChain,
        traits: [Pure],
        view_like: &ViewLike::OPAQUE,
        syntax: "$base_ptr `[` $indices `]` attr-dict `:` type($base_ptr) `,` type($indices) `->` type(results)",
        verify: |_, op| check_chain(op, AccessChain(op).indices()),
        canonicalize: folds::join_chains,
    }

    shape {
        operands { base_ptr: POINTER, element: INTEGER, indices: [INTEGER] }
        results { result: POINTER }
        with {
            traits: [Pure],
            view_like: &ViewLike::OPAQUE,
            syntax: "$base_ptr `[` $element ($indices^)? `]` attr-dict `:` type($base_ptr) `,` type($element) (`,` type($indices)^)? `->` type($result)",
            verify: |_, op| check_chain(op, PtrAccessChain(op).indices()),
        }
    }
    /// Steps a pointer by `element` whole objects, then into a part of that one.
    op PtrAccessChain = "spirv.PtrAccessChain" { opcode: Opcode::PtrAccessChain }
    /// The same, with the promise that it stays inside its object.
    op InBoundsPtrAccessChain = "spirv.InBoundsPtrAccessChain" {
        opcode: Opcode::InBoundsPtrAccessChain,
    }

    shape {
        operands { ptr: POINTER }
        results { value: VALUE }
    }
    /// Reads a block of memory, spread over the subgroup.
    op INTELSubgroupBlockRead = "spirv.INTEL.SubgroupBlockRead" {
        opcode: Opcode::SubgroupBlockReadINTEL,
        traits: [SideEffects, Convergent],
        reads: "ptr",
        syntax: "$ptr attr-dict `:` type($ptr) `->` type($value)",
        verify: |_, op| check_block(op, op.result_type()),
    }

    shape { operands { ptr: POINTER, value: VALUE } }
    /// Writes a block of memory that is spread over the subgroup.
    op INTELSubgroupBlockWrite = "spirv.INTEL.SubgroupBlockWrite" {
        opcode: Opcode::SubgroupBlockWriteINTEL,
        traits: [SideEffects, Convergent],
        writes: "ptr",
        parse: parse_block_write,
        print: print_block_write,
        verify: |_, op| check_block(op, op.operand_type(1)),
    }
}

/// Loads, stores and copies have these properties in the same place.
const ACCESS: AccessProps = AccessProps(Load::PROPS.memory_access, Load::PROPS.alignment);
const SOURCE_ACCESS: AccessProps =
    AccessProps(CopyMemory::PROPS.source_memory_access, CopyMemory::PROPS.source_alignment);
const ACCESS_NAMES: &[&str] = &["memory_access", "alignment", "source_memory_access", "source_alignment"];

/// `"Function" %name`: a pointer whose pointee type comes later.
struct PointerName<'s>(StorageClass, OperandName<'s>);

impl<'s> PointerName<'s> {
    fn parse(p: &mut Parser<'s>) -> Result<Self> {
        Ok(Self(quoted(p)?, p.operand()?))
    }

    fn resolve(self, p: &mut Parser<'s>, pointee: Type) -> Result<Value> {
        p.resolve(self.1, p.cx.pointer_type(pointee, self.0))
    }
}

/// Writes a pointer operand with its storage class, and returns its pointee type.
fn print_pointer(p: &mut Printer, op: OpRef, index: usize) -> Type {
    let (pointee, class) = op.operand_type(index).as_pointer(p.cx).expect("the op is verified");
    print_quoted(p, class).text(" ").value(op.operand(index));
    pointee
}

fn parse_load(p: &mut Parser, state: &mut OpState) -> Result {
    let pointer = PointerName::parse(p)?;
    ACCESS.parse(p, state)?;
    p.attr_dict(state)?;
    let ty = p.colon_type()?;
    state.operands.push(pointer.resolve(p, ty)?);
    state.results.push(ty);
    Ok(())
}

fn parse_store(p: &mut Parser, state: &mut OpState) -> Result {
    let pointer = PointerName::parse(p)?;
    let () = p.expect(",")?;
    let value = p.operand()?;
    ACCESS.parse(p, state)?;
    let ty = p.colon_type()?;
    state.operands.extend([pointer.resolve(p, ty)?, p.resolve(value, ty)?]);
    p.attr_dict(state)
}

fn print_access(p: &mut Printer, op: OpRef) {
    let ty = print_pointer(p, op, 0);
    if let [_, value] = *op.operands() {
        ACCESS.print(p.text(", ").value(value), op);
        p.text(" : ").ty(ty).attr_dict(op, ACCESS_NAMES);
    } else {
        ACCESS.print(p, op);
        p.attr_dict(op, ACCESS_NAMES).text(" : ").ty(ty);
    }
}

fn verify_access(_: &Verifier, op: OpRef) -> Result {
    check_alignment(op, op.get(ACCESS.0), op.get(ACCESS.1))
}

fn parse_copy(p: &mut Parser, state: &mut OpState) -> Result {
    let target = PointerName::parse(p)?;
    let () = p.expect(",")?;
    let source = PointerName::parse(p)?;
    ACCESS.parse(p, state)?;
    if p.eat(",") {
        SOURCE_ACCESS.parse(p, state)?;
    }
    // MLIR writes the dictionary before the type, and reads it after.
    p.attr_dict(state)?;
    let ty = p.colon_type()?;
    state.operands.extend([target.resolve(p, ty)?, source.resolve(p, ty)?]);
    p.attr_dict(state)
}

fn print_copy(p: &mut Printer, op: OpRef) {
    let ty = print_pointer(p.text(" "), op, 0);
    print_pointer(p.text(", "), op, 1);
    ACCESS.print(p, op);
    // Without flags of its own, the source has those of the target.
    op.get(SOURCE_ACCESS.0).map_or(ACCESS, |_| SOURCE_ACCESS).print(p.text(", "), op);
    p.attr_dict(op, ACCESS_NAMES).text(" : ").ty(ty);
}

fn verify_copy(v: &Verifier, op: OpRef) -> Result {
    let [target, source] = [0, 1].map(|at| op.operand_type(at).pointee(v.cx).unwrap_or(Type::NONE));
    expect_type(op, "the pointee of its source", target, source)?;
    verify_access(v, op)?;
    check_alignment(op, op.get(SOURCE_ACCESS.0), op.get(SOURCE_ACCESS.1))
}

fn check_chain(op: OpRef, indices: &[Value]) -> Result {
    let cx = op.cx();
    let Some((mut ty, class)) = op.operand_type(0).as_pointer(cx) else { return Ok(()) };
    for &index in indices {
        let mut member = 0;
        if ty.as_struct(cx).is_some() {
            let known = op.body.defined_by::<Constant>(index).and_then(|it| it.value().as_int(cx));
            member = known.ok_or_else(|| op.error("needs a `spirv.Constant` to pick a member of a struct"))?;
        }
        let part = u32::try_from(member).ok().and_then(|member| types::member_type(cx, ty, member));
        ty = part.ok_or_else(|| op.error(format!("cannot reach member {member} of {}", cx.show(ty))))?;
    }
    if op.result_type().as_pointer(cx) == Some((ty, class)) {
        return Ok(());
    }
    expect_type(op, "its result", cx.pointer_type(ty, class), op.result_type())
}

/// MLIR reads the storage class, but does not write it. So it is optional.
fn parse_block_write(p: &mut Parser, state: &mut OpState) -> Result {
    let class = if p.at_operand() { None } else { Some(quoted(p)?) };
    let pointer = p.operand()?;
    let () = p.expect(",")?;
    let value = p.operand()?;
    let ty = p.colon_type()?;
    let class = class.or_else(|| Some(p.known_type(pointer)?.as_pointer(p.cx)?.1));
    let class = class.ok_or_else(|| pointer.loc.error("expected a storage class before this pointer"))?;
    state.operands.extend([PointerName(class, pointer).resolve(p, ty.scalar(p.cx))?, p.resolve(value, ty)?]);
    Ok(())
}

fn print_block_write(p: &mut Printer, op: OpRef) {
    p.text(" ").values(op.operands()).text(" : ").ty(op.operand_type(1));
}

fn check_block(op: OpRef, block: Type) -> Result {
    let pointee = op.operand_type(0).pointee(op.cx()).unwrap_or(Type::NONE);
    expect_type(op, "the component of its block", pointee, block.scalar(op.cx()))
}
