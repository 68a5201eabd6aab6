//! Has all threads of a workgroup reach some ops, so that barriers may stand there.
//!
//! The branches around such an op are dissolved, and its loops run for as long as any thread needs
//! them. A *mask* says which threads would have been there, and guards each op that has an effect.

use rustc_hash::{FxHashMap, FxHashSet};
use spirel_dialects::{Emit, Values, arith, scf, ub};
use spirel_ir::{Block, Builder, Op, OpState, Position, Result, Trait, Type, Value};
use spirel_math::Num;

use super::uniform::{Uniformity, bounds};
use super::workgroup::Workgroup;
use crate::control::count_in_while;

struct Converger<'w, 'a, 'b> {
    workgroup: &'w mut Workgroup<'a, 'b>,
    uniformity: &'w Uniformity,
    targets: FxHashSet<Op>,
    /// The ops that have a target in their regions.
    holders: FxHashSet<Op>,
    masks: FxHashMap<Op, Value>,
}

/// None where all threads are active.
type Mask<'a, 'b> = Option<Num<'a, 'b>>;

/// Returns the mask of each of `targets` that has one.
pub(super) fn converge(
    workgroup: &mut Workgroup,
    targets: &[Op],
    uniformity: &Uniformity,
) -> Result<FxHashMap<Op, Value>> {
    let (entry, holders) = workgroup.build(|b| {
        let around = targets.iter().flat_map(|&op| b.op(op).ancestors());
        (b.entry().expect("the kernel has a body").id, around.map(|op| op.id).collect())
    });
    let targets = targets.iter().copied().collect();
    let mut converger =
        Converger { workgroup, uniformity, targets, holders, masks: FxHashMap::default() };
    converger.block(entry, None)?;
    Ok(converger.masks)
}

impl<'a, 'b> Converger<'_, 'a, 'b> {
    fn build<R>(&self, build: impl FnOnce(&mut Builder<'b>) -> R) -> R {
        self.workgroup.build(build)
    }

    fn block(&mut self, block: Block, mask: Mask<'a, 'b>) -> Result {
        let ops: Vec<Op> = self.build(|b| b.block(block).ops().map(|op| op.id).collect());
        for op in ops {
            self.build(|b| b.go_before(op));
            if self.targets.contains(&op) {
                self.masks.extend(mask.map(|mask| (op, mask.value)));
            } else if self.holders.contains(&op) {
                self.holder(op, mask)?;
            } else if let Some(mask) = mask {
                self.build(|b| guard(b, op, mask.value));
            }
        }
        Ok(())
    }

    fn holder(&mut self, id: Op, mask: Mask<'a, 'b>) -> Result {
        let (kind, stays) = self.build(|b| {
            let op = b.op(id);
            // Under a mask, only a constant is known to be the same in the threads that are off.
            let is_fixed = |counted| bounds(counted).iter().all(|&it| b.constant(it).is_some());
            let is_uniform = mask.is_none() && self.uniformity.decides_alike(op);
            (op.kind(), is_uniform || op.cast().is_some_and(is_fixed))
        });
        match kind {
            _ if stays => {
                self.blocks_of(id).into_iter().flatten().try_for_each(|it| self.block(it, mask))
            }
            scf::If::KIND | scf::IndexSwitch::KIND => self.branch(id, mask),
            scf::For::KIND => {
                let repeated = self.build(|b| count_in_while(b, id));
                self.repeat(repeated, mask)
            }
            scf::While::KIND => self.repeat(id, mask),
            _ => Err(self.build(|b| {
                b.op(id)
                    .error("holds an op of a subgroup, which the target can only emulate elsewhere")
            })),
        }
    }

    /// The block of each region.
    fn blocks_of(&self, op: Op) -> Vec<Option<Block>> {
        self.build(|b| b.op(op).regions().map(|region| Some(region.entry()?.id)).collect())
    }

    /// Moves the ops of `block` before `next`, under `mask`. Returns what its terminator took.
    fn inline(
        &mut self,
        block: Block,
        arguments: &[Value],
        mask: Num<'a, 'b>,
        next: Op,
    ) -> Result<Values> {
        self.block(block, Some(mask))?;
        Ok(self.build(|b| {
            let terminator = b.block(block).last().expect("a block has a terminator").id;
            b.go_before(next);
            b.body.inline_block(block, b.position, arguments);
            let values = Values::from_slice(b.op(terminator).operands());
            b.erase(terminator);
            values
        }))
    }

    /// Runs each region of an `scf.if` or an `scf.index_switch` in turn.
    fn branch(&mut self, id: Op, mask: Mask<'a, 'b>) -> Result {
        let chooser = self.workgroup.num(self.build(|b| b.op(id).operand(0)));
        let cases = self.build(|b| Some(b.op(id).cast::<scf::IndexSwitch>()?.cases().to_vec()));
        let conditions = match cases {
            None => vec![chooser, !chooser],
            Some(cases) => {
                let cases: Vec<_> = cases.into_iter().map(|case| chooser.equals(case)).collect();
                let is_listed =
                    cases.iter().fold(chooser.int(Type::I1, 0), |any, &case| any | case);
                [!is_listed].into_iter().chain(cases).collect()
            }
        };
        let mut results: Option<Values> = None;
        for (block, condition) in self.blocks_of(id).into_iter().zip(conditions) {
            let Some(block) = block else { continue };
            let inner = mask.map_or(condition, |mask| mask & condition);
            let values = self.inline(block, &[], inner, id)?;
            results = Some(match results {
                Some(others) => self.build(|b| choose(b, condition.value, &values, &others)),
                None => values,
            });
        }
        self.build(|b| b.replace_op(id, &results.expect("the first region has a block")));
        Ok(())
    }

    /// Replaces an `scf.while` by one that also carries the mask, and the results of each thread
    /// that is done.
    fn repeat(&mut self, id: Op, mask: Mask<'a, 'b>) -> Result {
        let [Some(before), Some(after)] = self.blocks_of(id)[..] else {
            unreachable!("both regions of a loop have a block")
        };
        self.build(|b| b.go_before(id));
        let is_active = mask.unwrap_or_else(|| self.workgroup.thread.int(Type::I1, 1));
        let count = self.build(|b| b.op(id).results().len());
        let (new, test, body) = self.build(|b| {
            let result_types = b.types_of(&b.results_of(id));
            let mut inits: Values = result_types.iter().map(|&ty| anything(b, ty)).collect();
            inits.insert(0, is_active.value);
            let outputs = b.types_of(&inits);
            inits.extend_from_slice(b.op(id).operands());
            let inputs = b.types_of(&inits);
            let new = scf::While::build(b, &outputs, &inits);
            // The terminators get their operands last.
            let test = b.fill_region(new, 0, &inputs, |b, arguments| {
                (Values::from_slice(arguments), scf::Condition::build(b, arguments[0], &[]))
            });
            let body = b.fill_region(new, 1, &outputs, |b, arguments| {
                (Values::from_slice(arguments), scf::Yield::build(b, &[]))
            });
            (new, test, body)
        });

        let (arguments, condition) = test;
        let is_active = self.workgroup.num(arguments[0]);
        let (kept, carried) = arguments[1..].split_at(count);
        let tested = self.inline(before, carried, is_active, condition)?;
        let goes_on = is_active & self.workgroup.num(tested[0]);
        let results = self.build(|b| choose(b, is_active.value, &tested[1..], kept));
        let any_goes_on = self.workgroup.any(goes_on);
        let operands = [&[any_goes_on.value, goes_on.value], &results[..]].concat();
        self.build(|b| b.set_operands(condition, &operands));

        let (arguments, end) = body;
        let next = self.inline(after, &arguments[1..], self.workgroup.num(arguments[0]), end)?;
        self.build(|b| {
            b.set_operands(end, &[&arguments[..], &next[..]].concat());
            let results = b.results_of(new);
            b.replace_op(id, &results[1..]);
        });
        Ok(())
    }
}

/// Has the op `id` run only where `mask` holds, if it matters whether it does.
fn guard(b: &mut Builder, id: Op, mask: Value) {
    let op = b.op(id);
    if op.has(Trait::Pure) || op.has(Trait::Terminator) || op.has(Trait::Allocates) {
        return;
    }
    let results = b.results_of(id);
    let types = b.types_of(&results);
    let mut state = OpState::new(scf::If::DEF, b.loc);
    state.add_group(mask);
    state.results = types.clone();
    let branch = b.insert(&mut state);
    for (old, new) in results.iter().zip(b.results_of(branch)) {
        b.replace_uses(*old, new);
    }
    b.fill_region(branch, 0, &[], |b, _| {
        let end = scf::Yield::build(b, &results);
        let position = Position::before(b.op(end));
        b.place(id, position);
    });
    b.fill_region(branch, 1, &[], |b, _| {
        let unused: Values = types.iter().map(|&ty| anything(b, ty)).collect();
        scf::Yield::build(b, &unused);
    });
}

/// A value for a thread that is off. An integer may become an index, so it must be a real one.
fn anything(b: &mut Builder, ty: Type) -> Value {
    let is_plain_integer = ty == Type::INDEX || ty.is_signless_int(b.cx);
    if is_plain_integer { arith::int_constant(b, ty, 0) } else { ub::poison(b, ty) }
}

/// `chosen` where `condition` holds, and `others` elsewhere. A branch can give any type.
fn choose(b: &mut Builder, condition: Value, chosen: &[Value], others: &[Value]) -> Values {
    if chosen.is_empty() {
        return Values::new();
    }
    let types = b.types_of(chosen);
    b.if_else(condition, &types, |_, is_then| {
        Values::from_slice(if is_then { chosen } else { others })
    })
}
