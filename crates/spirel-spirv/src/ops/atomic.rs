//! Atomic updates and barriers.

use grammar::MemorySemantics;
use spirel_ir::def::TypeRule;

use crate::prelude::*;

const UPDATE: &str = "$memory_scope $semantics operands attr-dict `:` type($pointer)";
const UPDATED: &[TypeRule] = &[Derived("value", "pointer", POINTEE), Derived("result", "pointer", POINTEE)];
const SPLIT_BARRIER: &str = "$execution_scope $memory_scope $memory_semantics attr-dict";

ops! {
    family ATOMIC_OPS;

    shape {
        operands { pointer: POINTER, value: INTEGER }
        props { memory_scope: Scope, semantics: MemorySemantics }
        results { result: INTEGER }
        with {
            traits: [SideEffects],
            reads: "pointer",
            writes: "pointer",
            types: UPDATED,
            syntax: UPDATE,
            verify: single_ordering,
        }
    }
    /// Adds to an integer in memory, and gives its old value.
    op AtomicIAdd = "spirv.AtomicIAdd" { opcode: Opcode::AtomicIAdd }
    /// Subtracts from an integer in memory, and gives its old value.
    op AtomicISub = "spirv.AtomicISub" { opcode: Opcode::AtomicISub }
    /// Clears bits of an integer in memory, and gives its old value.
    op AtomicAnd = "spirv.AtomicAnd" { opcode: Opcode::AtomicAnd }
    /// Sets bits of an integer in memory, and gives its old value.
    op AtomicOr = "spirv.AtomicOr" { opcode: Opcode::AtomicOr }
    /// Flips bits of an integer in memory, and gives its old value.
    op AtomicXor = "spirv.AtomicXor" { opcode: Opcode::AtomicXor }
    /// Keeps the lesser signed integer in memory, and gives the old value.
    op AtomicSMin = "spirv.AtomicSMin" { opcode: Opcode::AtomicSMin }
    /// Keeps the greater signed integer in memory, and gives the old value.
    op AtomicSMax = "spirv.AtomicSMax" { opcode: Opcode::AtomicSMax }
    /// Keeps the lesser unsigned integer in memory, and gives the old value.
    op AtomicUMin = "spirv.AtomicUMin" { opcode: Opcode::AtomicUMin, traits: [UnsignedOp] }
    /// Keeps the greater unsigned integer in memory, and gives the old value.
    op AtomicUMax = "spirv.AtomicUMax" { opcode: Opcode::AtomicUMax, traits: [UnsignedOp] }

    shape {
        operands { pointer: POINTER, value: NUMBER }
        props { memory_scope: Scope, semantics: MemorySemantics }
        results { result: NUMBER }
        with {
            traits: [SideEffects],
            reads: "pointer",
            writes: "pointer",
            types: UPDATED,
            syntax: UPDATE,
            verify: single_ordering,
        }
    }
    /// Replaces a number in memory, and gives its old value.
    op AtomicExchange = "spirv.AtomicExchange" { opcode: Opcode::AtomicExchange }

    shape {
        operands { pointer: POINTER, value: REAL }
        props { memory_scope: Scope, semantics: MemorySemantics }
        results { result: REAL }
        with {
            traits: [SideEffects],
            reads: "pointer",
            writes: "pointer",
            types: UPDATED,
            syntax: UPDATE,
            verify: single_ordering,
        }
    }
    /// Adds to a float in memory, and gives its old value.
    op EXTAtomicFAdd = "spirv.EXT.AtomicFAdd" {
        opcode: Opcode::AtomicFAddEXT,
        availability: &crate::extension(&["SPV_EXT_shader_atomic_float_add"], &[]),
    }

    shape {
        operands { pointer: POINTER }
        props { memory_scope: Scope, semantics: MemorySemantics }
        results { result: INTEGER }
        with {
            traits: [SideEffects],
            reads: "pointer",
            writes: "pointer",
            types: &[Derived("result", "pointer", POINTEE)],
            syntax: UPDATE,
            verify: single_ordering,
        }
    }
    /// Adds 1 to an integer in memory, and gives its old value.
    op AtomicIIncrement = "spirv.AtomicIIncrement" { opcode: Opcode::AtomicIIncrement }
    /// Subtracts 1 from an integer in memory, and gives its old value.
    op AtomicIDecrement = "spirv.AtomicIDecrement" { opcode: Opcode::AtomicIDecrement }

    shape {
        operands { pointer: POINTER, value: INTEGER, comparator: INTEGER }
        props {
            memory_scope: Scope,
            equal_semantics: MemorySemantics,
            unequal_semantics: MemorySemantics,
        }
        results { result: INTEGER }
        with {
            traits: [SideEffects],
            reads: "pointer",
            writes: "pointer",
            types: &[Derived("result", "pointer", POINTEE), Same("result value comparator")],
            syntax: "$memory_scope $equal_semantics $unequal_semantics operands attr-dict `:` type($pointer)",
            verify: single_ordering,
        }
    }
    /// Stores `value` if memory holds `comparator`, and gives the old value.
    op AtomicCompareExchange = "spirv.AtomicCompareExchange" {
        opcode: Opcode::AtomicCompareExchange,
    }
    /// The older name for a compare and exchange in kernels.
    op AtomicCompareExchangeWeak = "spirv.AtomicCompareExchangeWeak" {
        opcode: Opcode::AtomicCompareExchangeWeak,
    }

    shape {
        props { execution_scope: Scope, memory_scope: Scope, memory_semantics: MemorySemantics }
        with { traits: [SideEffects, Convergent], verify: single_ordering }
    }
    /// Waits for the other invocations in a scope, and orders memory accesses.
    op ControlBarrier = "spirv.ControlBarrier" {
        opcode: Opcode::ControlBarrier,
        syntax: "$execution_scope `,` $memory_scope `,` $memory_semantics attr-dict",
    }
    /// The first half of a barrier: says that this invocation has come.
    op INTELControlBarrierArrive = "spirv.INTEL.ControlBarrierArrive" {
        opcode: Opcode::ControlBarrierArriveINTEL,
        syntax: SPLIT_BARRIER,
    }
    /// The second half of a barrier: waits until all have come.
    op INTELControlBarrierWait = "spirv.INTEL.ControlBarrierWait" {
        opcode: Opcode::ControlBarrierWaitINTEL,
        syntax: SPLIT_BARRIER,
    }

    shape { props { memory_scope: Scope, memory_semantics: MemorySemantics } }
    /// Orders memory accesses, and waits for nobody.
    op MemoryBarrier = "spirv.MemoryBarrier" {
        opcode: Opcode::MemoryBarrier,
        traits: [SideEffects],
        syntax: "$memory_scope `,` $memory_semantics attr-dict",
        verify: single_ordering,
    }
}
