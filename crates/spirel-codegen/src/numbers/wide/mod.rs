//! Integers of twice the width that a target has.
//!
//! Each op works on two halves. Where control flow or a call carries such a number, it is a vector
//! of both, the low one first, as in MLIR. An integer that does not fill its high half may have
//! anything in the spare bits.

mod ops;
mod packing;

use rustc_hash::FxHashMap;
use spirel_dialects::{Values, func, memref, scf};
use spirel_ir::grammar::StorageClass;
use spirel_ir::pass::{OptionKind, Pass, PassOption};
use spirel_ir::types::TypeList;
use spirel_ir::{Body, Builder, Context, Op, OpRef, Result, Trait, Type, Value, ensure};
use spirel_math::SharedBuilder;

use self::packing::Splitting;
use super::Widths;
use crate::cells::split_into_cells;
use crate::control::count_in_while;
use crate::vector::legalize_wide_vectors;
use crate::views::storage_class;

pub(crate) static EMULATE_WIDE_INT: Pass = Pass {
    options: &[PassOption::new(
        "widest-int-supported",
        OptionKind::Number,
        "32",
        "The width of a half: 2, 4, 8, 16 or 32.",
    )],
    ..Pass::new(
        "arith-emulate-wide-int",
        "Computes on integers of twice a width as pairs of halves, which functions take and give as vectors. Other ops, such as loads, keep the wide type.",
        |run| {
            let width = run.options.number("widest-int-supported");
            ensure!(
                matches!(width, 2 | 4 | 8 | 16 | 32),
                run.op(),
                "cannot split integers into halves of {width} bits, only of 2, 4, 8, 16 or 32"
            );
            let splitting = Splitting { half: run.cx.int_type(width as u32), is_kernel: false };
            split_functions(run.cx, &mut run.module.body, splitting);
            Ok(())
        },
    )
};

/// Splits the integers in all ops of `body` that have a body of their own.
fn split_functions(cx: &Context, body: &mut Body, splitting: Splitting) {
    let owners = body.attached_ops().filter(|op| op.nested().is_some());
    for owner in owners.map(|op| op.id).collect::<Vec<_>>() {
        let function = body.op(owner).cast::<func::Func>();
        let signature = function.and_then(|function| function.signature());
        let is_function = signature.is_some();
        if let Some(signature) = signature {
            let [inputs, results]: [TypeList; 2] = [&signature.inputs, &signature.results]
                .map(|types| types.iter().map(|&ty| splitting.packed_type(cx, ty)).collect());
            let signature = cx.type_attr(cx.function_type(&inputs, &results));
            body.set_attr(owner, "function_type", Some(signature));
        }
        let nested = body.nested_mut(owner);
        split_functions(cx, nested, splitting);
        split(cx, nested, splitting, is_function);
    }
}

/// Leaves in a flattened kernel only the integers and the atomics of over 32 bits that the target
/// has. `has_atomics` says whether it has those in a storage class.
pub(crate) fn emulate_wide_integers(
    cx: &Context,
    body: &mut Body,
    widths: Widths,
    has_atomics: impl Fn(StorageClass) -> bool,
) -> Result {
    let is_wide = |ty: Type| {
        let element = ty.as_memref(cx).map_or(ty, |memref| memref.element);
        matches!(element.scalar(cx).int_width(cx), Some(33..=64))
    };
    if !body.has_type(is_wide) {
        return Ok(());
    }
    let needs_words = |buffer: Value| {
        let memref = body.ty(buffer).as_memref(cx).filter(|_| is_wide(body.ty(buffer)));
        let Some(class) = memref.and_then(|memref| storage_class(cx, memref.space)) else {
            return false;
        };
        let is_atomic = |op: OpRef| {
            matches!(op.kind(), memref::AtomicRMW::KIND | memref::GenericAtomicRMW::KIND)
        };
        !widths.has_int64 || !has_atomics(class) && body.users(buffer).any(is_atomic)
    };
    for buffer in body.values().filter(|&value| needs_words(value)).collect::<Vec<_>>() {
        split_into_cells(cx, body, buffer, Type::I32)?;
    }
    if !widths.has_int64 {
        legalize_wide_vectors(cx, body, widths)?;
        split(cx, body, Splitting { half: Type::I32, is_kernel: true }, true);
    }
    Ok(())
}

/// What becomes of an op that has a wide operand or result.
#[derive(Clone, Copy, PartialEq)]
enum Role {
    /// It is replaced by ops on halves.
    Computes,
    /// It hands vectors of halves on.
    Carries,
    /// It keeps its types.
    Stays,
}

/// The state of one walk.
struct Splitter<'a, 'b> {
    b: &'a SharedBuilder<'b>,
    cx: &'b Context,
    splitting: Splitting,
    /// The type that each value had before the walk.
    original: Vec<Type>,
    halves: FxHashMap<Value, [Value; 2]>,
    /// What stands for each result that is not wide. Uses move only after the walk.
    replacements: FxHashMap<Value, Value>,
}

/// `packs_signature` says that the arguments of `body` and what it returns are vectors of halves.
fn split(cx: &Context, body: &mut Body, splitting: Splitting, packs_signature: bool) {
    let is_wide = |ty| splitting.is_wide(cx, ty);
    let Some(entry) = body.entry().map(|entry| entry.id) else { return };
    let loops = body.all_of::<scf::For>();
    let loops: Vec<Op> = loops.filter(|op| is_wide(op.ty(op.step()))).map(|op| op.id).collect();
    for op in loops {
        count_in_while(&mut Builder::before(cx, body, op), op);
    }

    let original: Vec<_> = body.values().map(|value| body.ty(value)).collect();
    let mut work = Vec::new();
    let mut packed = Values::new();
    body.walk(&mut |op| {
        let role = role_of(op, splitting, packs_signature);
        if role == Role::Carries {
            packed.extend(op.results());
            packed.extend(op.regions().flat_map(|region| region.arguments()).copied());
            let successors = op.successors().iter().map(|&block| body.block(block));
            packed.extend(successors.flat_map(|block| block.arguments()).copied());
        }
        if op.operand_types().chain(op.result_types()).any(is_wide) {
            work.push((op.id, role));
        }
    });
    if packs_signature {
        packed.extend_from_slice(body.block(entry).arguments());
    }
    for value in packed {
        body.set_type(value, splitting.packed_type(cx, original[value.index()]));
    }

    let b = &SharedBuilder::new(Builder::at_end(cx, body, entry));
    let mut splitter = Splitter {
        b,
        cx,
        splitting,
        original,
        halves: FxHashMap::default(),
        replacements: FxHashMap::default(),
    };
    for &(op, role) in &work {
        b.borrow_mut().go_before(op);
        match role {
            Role::Computes => splitter.compute(op),
            Role::Carries | Role::Stays => splitter.supply_operands(op, role),
        }
    }
    let replaced = work.into_iter().filter(|&(_, role)| role == Role::Computes);
    splitter.finish(replaced.map(|(op, _)| op).collect());
}

fn role_of(op: OpRef, splitting: Splitting, packs_signature: bool) -> Role {
    let is_scf = |op: OpRef| op.def().dialect() == "scf" && op.branches_between_regions();
    match op.kind() {
        func::Call::KIND => Role::Carries,
        func::Return::KIND if packs_signature => Role::Carries,
        _ if is_scf(op) || op.def().successor_operands.is_some() => Role::Carries,
        _ if !op.has(Trait::Terminator) && ops::can_compute(op, splitting) => Role::Computes,
        _ => Role::Stays,
    }
}

impl Splitter<'_, '_> {
    fn is_wide(&self, old: Value) -> bool {
        self.splitting.is_wide(self.cx, self.original[old.index()])
    }

    /// Gives an op that stays its wide operands in the form that it takes.
    fn supply_operands(&mut self, id: Op, role: Role) {
        let b = self.b.borrow();
        let op = b.op(id);
        let operands = Values::from_slice(op.operands());
        // What a switch compares is not handed on.
        let is_flag = op.def().successor_operands.is_some() && op.def().operands.len() > 1;
        drop(b);
        for (at, old) in operands.into_iter().enumerate().filter(|&(_, old)| self.is_wide(old)) {
            let ty = self.original[old.index()];
            let is_carried = role == Role::Carries && !(is_flag && at == 0);
            let wanted = if is_carried { self.splitting.packed_type(self.cx, ty) } else { ty };
            if self.b.borrow().ty(old) != wanted || self.halves.contains_key(&old) {
                let wide = self.wide(old);
                let new = if is_carried { packing::pack(wide) } else { packing::join(wide, ty) };
                self.b.borrow_mut().set_operand(id, at, new.value);
            }
        }
    }

    /// Erases the `replaced` ops.
    fn finish(self, replaced: Vec<Op>) {
        for &op in replaced.iter().rev() {
            self.b.borrow_mut().go_before(op);
            let results = self.b.borrow().op(op).results();
            for old in results.filter(|&old| self.b.borrow().is_used(old)) {
                let new = if self.is_wide(old) {
                    // A block that comes before the one that dominates it has taken it whole.
                    packing::join(self.wide(old), self.original[old.index()]).value
                } else {
                    let later = |value: &Value| self.replacements.get(value).copied();
                    // In a block that never runs, a value may be defined by itself.
                    let chain = std::iter::successors(Some(old), later);
                    chain.take(self.replacements.len() + 1).last().expect("it starts with one")
                };
                self.b.borrow_mut().replace_uses(old, new);
            }
            self.b.borrow_mut().erase(op);
        }
    }
}
