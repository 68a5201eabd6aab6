//! Ops that the invocations of a workgroup or a subgroup do together.
//!
//! None is `Pure`: which invocations take part depends on where the op stands.

use grammar::{GroupOperation, Version};

use crate::prelude::*;
use crate::{Constant, Module, TargetEnv, Vce};

const UNIFORM_REDUCTION: &str = "$execution_scope $group_operation operands attr-dict `:` type($x)";
const REDUCTION: &str = "$execution_scope $group_operation $value (`cluster_size``(` $cluster_size^ `)`)? attr-dict \
    `:` type($value) (`,` type($cluster_size)^)? `->` type(results)";
const EXCHANGE: &str = "$execution_scope operands attr-dict `:` type(operands)";
const VOTE: &str = "$execution_scope operands attr-dict `:` type($result)";
const QUERY: &str = "$execution_scope $value attr-dict `:` type($value) `,` type($result)";

ops! {
    family GROUP_OPS;

    shape {
        operands { x: INTS }
        props { execution_scope: Scope, group_operation: GroupOperation }
        results { result: INTS }
        with {
            traits: [NoEffect, Convergent],
            types: &[Same("x result")],
            syntax: UNIFORM_REDUCTION,
            verify: verify_scope,
        }
    }
    /// The sum of integers over a whole group.
    op GroupIAdd = "spirv.GroupIAdd" { opcode: Opcode::GroupIAdd }
    /// The product of integers over a whole group.
    op GroupIMulKHR = "spirv.KHR.GroupIMul" { opcode: Opcode::GroupIMulKHR }
    /// The least signed integer of a whole group.
    op GroupSMin = "spirv.GroupSMin" { opcode: Opcode::GroupSMin }
    /// The greatest signed integer of a whole group.
    op GroupSMax = "spirv.GroupSMax" { opcode: Opcode::GroupSMax }
    /// The least unsigned integer of a whole group.
    op GroupUMin = "spirv.GroupUMin" { opcode: Opcode::GroupUMin }
    /// The greatest unsigned integer of a whole group.
    op GroupUMax = "spirv.GroupUMax" { opcode: Opcode::GroupUMax }

    shape {
        operands { x: FLOATS }
        props { execution_scope: Scope, group_operation: GroupOperation }
        results { result: FLOATS }
        with {
            traits: [NoEffect, Convergent],
            types: &[Same("x result")],
            syntax: UNIFORM_REDUCTION,
            verify: verify_scope,
        }
    }
    /// The sum of floats over a whole group.
    op GroupFAdd = "spirv.GroupFAdd" { opcode: Opcode::GroupFAdd }
    /// The product of floats over a whole group.
    op GroupFMulKHR = "spirv.KHR.GroupFMul" { opcode: Opcode::GroupFMulKHR }
    /// The least float of a whole group.
    op GroupFMin = "spirv.GroupFMin" { opcode: Opcode::GroupFMin }
    /// The greatest float of a whole group.
    op GroupFMax = "spirv.GroupFMax" { opcode: Opcode::GroupFMax }

    shape {
        operands { value: VALUE, localid: INTS }
        props { execution_scope: Scope }
        results { result: VALUE }
        with { traits: [NoEffect, Convergent], types: &[Same("value result")], syntax: EXCHANGE }
    }
    /// The value that one invocation of a whole group has.
    op GroupBroadcast = "spirv.GroupBroadcast" {
        opcode: Opcode::GroupBroadcast,
        verify: verify_uniform_broadcast,
    }

    shape {
        operands { predicate: BOOL }
        results { result: FOUR_WORDS }
        with { traits: [Convergent] }
    }
    /// A bit for each invocation of the subgroup whose predicate holds.
    op KHRSubgroupBallot = "spirv.KHR.SubgroupBallot" {
        opcode: Opcode::SubgroupBallotKHR,
        syntax: "$predicate attr-dict `:` type($result)",
    }

    shape {
        operands { value: INTS, cluster_size: (INTEGER?) }
        props { execution_scope: Scope, group_operation: GroupOperation }
        results { result: INTS }
        with { traits: [Convergent], syntax: REDUCTION, verify: verify_reduction }
    }
    /// The sum of integers over the active invocations.
    op GroupNonUniformIAdd = "spirv.GroupNonUniformIAdd" { opcode: Opcode::GroupNonUniformIAdd }
    /// The product of integers over the active invocations.
    op GroupNonUniformIMul = "spirv.GroupNonUniformIMul" { opcode: Opcode::GroupNonUniformIMul }
    /// The least signed integer of the active invocations.
    op GroupNonUniformSMin = "spirv.GroupNonUniformSMin" {
        opcode: Opcode::GroupNonUniformSMin,
        traits: [SignedOp],
    }
    /// The greatest signed integer of the active invocations.
    op GroupNonUniformSMax = "spirv.GroupNonUniformSMax" {
        opcode: Opcode::GroupNonUniformSMax,
        traits: [SignedOp],
    }
    /// The least unsigned integer of the active invocations.
    op GroupNonUniformUMin = "spirv.GroupNonUniformUMin" {
        opcode: Opcode::GroupNonUniformUMin,
        traits: [UnsignedOp],
    }
    /// The greatest unsigned integer of the active invocations.
    op GroupNonUniformUMax = "spirv.GroupNonUniformUMax" {
        opcode: Opcode::GroupNonUniformUMax,
        traits: [UnsignedOp],
    }
    /// The bits that all active invocations have set.
    op GroupNonUniformBitwiseAnd = "spirv.GroupNonUniformBitwiseAnd" {
        opcode: Opcode::GroupNonUniformBitwiseAnd,
    }
    /// The bits that any active invocation has set.
    op GroupNonUniformBitwiseOr = "spirv.GroupNonUniformBitwiseOr" {
        opcode: Opcode::GroupNonUniformBitwiseOr,
    }
    /// The bits that an odd number of active invocations have set.
    op GroupNonUniformBitwiseXor = "spirv.GroupNonUniformBitwiseXor" {
        opcode: Opcode::GroupNonUniformBitwiseXor,
    }

    shape {
        operands { value: FLOATS, cluster_size: (INTEGER?) }
        props { execution_scope: Scope, group_operation: GroupOperation }
        results { result: FLOATS }
        with { traits: [Convergent], syntax: REDUCTION, verify: verify_reduction }
    }
    /// The sum of floats over the active invocations.
    op GroupNonUniformFAdd = "spirv.GroupNonUniformFAdd" { opcode: Opcode::GroupNonUniformFAdd }
    /// The product of floats over the active invocations.
    op GroupNonUniformFMul = "spirv.GroupNonUniformFMul" { opcode: Opcode::GroupNonUniformFMul }
    /// The least float of the active invocations.
    op GroupNonUniformFMin = "spirv.GroupNonUniformFMin" { opcode: Opcode::GroupNonUniformFMin }
    /// The greatest float of the active invocations.
    op GroupNonUniformFMax = "spirv.GroupNonUniformFMax" { opcode: Opcode::GroupNonUniformFMax }

    shape {
        operands { value: BOOLS, cluster_size: (INTEGER?) }
        props { execution_scope: Scope, group_operation: GroupOperation }
        results { result: BOOLS }
        with { traits: [Convergent], syntax: REDUCTION, verify: verify_reduction }
    }
    /// Whether all active invocations have true.
    op GroupNonUniformLogicalAnd = "spirv.GroupNonUniformLogicalAnd" {
        opcode: Opcode::GroupNonUniformLogicalAnd,
    }
    /// Whether any active invocation has true.
    op GroupNonUniformLogicalOr = "spirv.GroupNonUniformLogicalOr" {
        opcode: Opcode::GroupNonUniformLogicalOr,
    }
    /// Whether an odd number of active invocations have true.
    op GroupNonUniformLogicalXor = "spirv.GroupNonUniformLogicalXor" {
        opcode: Opcode::GroupNonUniformLogicalXor,
    }

    shape {
        operands { value: VALUE, id: INTEGER }
        props { execution_scope: Scope }
        results { result: VALUE }
        with { traits: [NoEffect, Convergent], types: &[Same("value result")], syntax: EXCHANGE }
    }
    /// The value of one invocation, which all of them name.
    op GroupNonUniformBroadcast = "spirv.GroupNonUniformBroadcast" {
        opcode: Opcode::GroupNonUniformBroadcast,
        verify: verify_broadcast,
    }

    shape {
        operands { value: SCALARS, id: UNSIGNED }
        props { execution_scope: Scope }
        results { result: SCALARS }
        with {
            traits: [NoEffect, Convergent],
            types: &[Same("value result")],
            syntax: EXCHANGE,
            verify: verify_scope,
        }
    }
    /// The value of invocation `id`.
    op GroupNonUniformShuffle = "spirv.GroupNonUniformShuffle" {
        opcode: Opcode::GroupNonUniformShuffle,
    }
    /// The value of the invocation whose number differs in the bits of `id`.
    op GroupNonUniformShuffleXor = "spirv.GroupNonUniformShuffleXor" {
        opcode: Opcode::GroupNonUniformShuffleXor,
    }
    /// The value of the invocation `id` places before this one.
    op GroupNonUniformShuffleUp = "spirv.GroupNonUniformShuffleUp" {
        opcode: Opcode::GroupNonUniformShuffleUp,
    }
    /// The value of the invocation `id` places after this one.
    op GroupNonUniformShuffleDown = "spirv.GroupNonUniformShuffleDown" {
        opcode: Opcode::GroupNonUniformShuffleDown,
    }

    shape {
        operands { value: SCALARS, delta: UNSIGNED, cluster_size: (UNSIGNED?) }
        props { execution_scope: Scope }
        results { result: SCALARS }
        with { traits: [Convergent] }
    }
    /// The value of the invocation `delta` places further round its cluster.
    op GroupNonUniformRotateKHR = "spirv.GroupNonUniformRotateKHR" {
        opcode: Opcode::GroupNonUniformRotateKHR,
        traits: [NoEffect],
        types: &[Same("value result")],
        syntax: "$execution_scope $value `,` $delta (`,` `cluster_size` `(` $cluster_size^ `)`)? attr-dict `:` type($value) `,` type($delta) (`,` type($cluster_size)^)? `->` type(results)",
        verify: |v, op| check_cluster(v, op, GroupNonUniformRotateKHR(op).cluster_size()),
    }

    shape {
        operands { value: SCALARS, direction: UNSIGNED }
        props { execution_scope: Scope }
        results { result: SCALARS }
        with { traits: [Convergent] }
    }
    /// The value of the neighbour in a quad: across for 0, down for 1, diagonal for 2.
    op GroupNonUniformQuadSwap = "spirv.GroupNonUniformQuadSwap" {
        opcode: Opcode::GroupNonUniformQuadSwap,
        types: &[Same("value result")],
        syntax: "$execution_scope $value $direction attr-dict `:` type(operands)",
        verify: verify_subgroup,
    }

    shape {
        props { execution_scope: Scope }
        results { result: BOOL }
        with { traits: [Convergent] }
    }
    /// True in the first active invocation alone.
    op GroupNonUniformElect = "spirv.GroupNonUniformElect" {
        opcode: Opcode::GroupNonUniformElect,
        syntax: "$execution_scope attr-dict `:` type($result)",
        verify: verify_scope,
    }

    shape {
        operands { predicate: BOOL }
        props { execution_scope: Scope }
        results { result: BOOL }
        with { traits: [Convergent], syntax: VOTE, verify: verify_subgroup }
    }
    /// Whether the predicate holds in all active invocations.
    op GroupNonUniformAll = "spirv.GroupNonUniformAll" { opcode: Opcode::GroupNonUniformAll }
    /// Whether the predicate holds in any active invocation.
    op GroupNonUniformAny = "spirv.GroupNonUniformAny" { opcode: Opcode::GroupNonUniformAny }

    shape {
        operands { value: SCALARS }
        props { execution_scope: Scope }
        results { result: BOOL }
        with { traits: [Convergent] }
    }
    /// Whether all active invocations have the same value.
    op GroupNonUniformAllEqual = "spirv.GroupNonUniformAllEqual" {
        opcode: Opcode::GroupNonUniformAllEqual,
        syntax: QUERY,
        verify: verify_subgroup,
    }

    shape {
        operands { predicate: BOOL }
        props { execution_scope: Scope }
        results { result: FOUR_UNSIGNED }
        with { traits: [Convergent] }
    }
    /// A bit for each active invocation whose predicate holds.
    op GroupNonUniformBallot = "spirv.GroupNonUniformBallot" {
        opcode: Opcode::GroupNonUniformBallot,
        syntax: VOTE,
        verify: verify_scope,
    }

    shape {
        operands { value: FOUR_UNSIGNED }
        props { execution_scope: Scope }
        results { result: UNSIGNED }
        with { traits: [Convergent], syntax: QUERY, verify: verify_scope }
    }
    /// The first invocation in a ballot.
    op GroupNonUniformBallotFindLSB = "spirv.GroupNonUniformBallotFindLSB" {
        opcode: Opcode::GroupNonUniformBallotFindLSB,
    }
    /// The last invocation in a ballot.
    op GroupNonUniformBallotFindMSB = "spirv.GroupNonUniformBallotFindMSB" {
        opcode: Opcode::GroupNonUniformBallotFindMSB,
    }

    shape {
        operands { value: BALLOT }
        props { execution_scope: Scope, group_operation: GroupOperation }
        results { result: UNSIGNED }
        with { traits: [Convergent] }
    }
    /// The number of invocations in a ballot.
    op GroupNonUniformBallotBitCount = "spirv.GroupNonUniformBallotBitCount" {
        opcode: Opcode::GroupNonUniformBallotBitCount,
        syntax: "$execution_scope $group_operation $value attr-dict `:` type($value) `->` type($result)",
        verify: verify_subgroup,
    }
}

/// Every op that has an execution scope has it as its first property.
fn scope_of(op: OpRef) -> Scope {
    GroupNonUniformElect(op).execution_scope()
}

fn verify_scope(_: &Verifier, op: OpRef) -> Result {
    let scope = scope_of(op);
    ensure!(matches!(scope, Scope::Workgroup | Scope::Subgroup), op, "works in a `Workgroup` or a `Subgroup`, not in `{scope:?}`");
    Ok(())
}

fn verify_subgroup(_: &Verifier, op: OpRef) -> Result {
    ensure!(scope_of(op) == Scope::Subgroup, op, "works in a `Subgroup`, not in `{:?}`", scope_of(op));
    Ok(())
}

fn verify_uniform_broadcast(v: &Verifier, op: OpRef) -> Result {
    let axes = types::component_count(v.cx, op.operand_type(1));
    ensure!(axes <= 3, op, "needs a local id of at most 3 components, not {axes}");
    verify_scope(v, op)
}

fn verify_broadcast(v: &Verifier, op: OpRef) -> Result {
    verify_scope(v, op)?;
    if is_constant(op.body, op.operand(1)) {
        return Ok(());
    }
    let module = v.ancestors(op).find_map(OpRef::cast::<Module>);
    let declared = module.and_then(|module| Vce::get(v.cx, module.vce_triple()?)).map(Vce::version);
    let version = declared.unwrap_or_else(|| TargetEnv::new(v.cx, TargetEnv::lookup(v.ancestors(op))).version);
    ensure!(version >= Version::V1_5, op, "needs a constant `id` before SPIR-V 1.5");
    Ok(())
}

fn verify_reduction(v: &Verifier, op: OpRef) -> Result {
    let reduction = GroupNonUniformIAdd(op);
    let operation = reduction.group_operation();
    let size = reduction.cluster_size();
    let is_clustered = operation == GroupOperation::ClusteredReduce;
    ensure!(!is_clustered || size.is_some(), op, "needs a `cluster_size` for a `ClusteredReduce`");
    check_cluster(v, op, size)
}

fn check_cluster(v: &Verifier, op: OpRef, size: Option<Value>) -> Result {
    verify_scope(v, op)?;
    let Some(size) = size else { return Ok(()) };
    ensure!(is_constant(op.body, size), op, "needs a constant as its `cluster_size`");
    if let Some(size) = op.body.defined_by::<Constant>(size).and_then(|it| it.value().as_bits(v.cx)) {
        ensure!(size.is_power_of_two(), op, "needs a power of two as its `cluster_size`, not {size}");
    }
    Ok(())
}
